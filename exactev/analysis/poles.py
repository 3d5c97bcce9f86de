"""The commonest infinite limits, read off at once: a rational function plus multiples of logarithms of such."""

from flint import fmpq, fmpq_poly

from exactev.formula.algebra import add, split_coefficient, terms_of
from exactev.formula.graph import INFINITY, MINUS_INFINITY, Node
from exactev.formula.rational import univariate

_DEGREE = 12


def infinite_limit(formula: Node, variable: str, end: Node, side: int) -> Node | None:
    """The limit at a rational or infinite end, if the formula is of this kind and the limit is infinite."""
    if end.op not in ("number", "infinity"):
        return None
    logarithmic, rational = fmpq(0), []
    for term in terms_of(formula):
        weight, rest = split_coefficient(term)
        if rest.op == "log" and rest.names:
            leading = _leading(rest.args[0], variable, end, side)
            if leading is None:
                return None
            logarithmic += weight * leading[0]
        elif term.names:
            rational.append(term)
    growth = _leading(add(*rational), variable, end, side) if rational else (0, fmpq(0))
    if growth is None:
        return None
    direction = growth[1] if growth[0] > 0 else logarithmic
    return None if not direction else INFINITY if direction > 0 else MINUS_INFINITY


def _leading(node: Node, variable: str, end: Node, side: int) -> tuple[int, fmpq] | None:
    """n and c such that the formula is like c X^n, for X the distance to zero from an infinite end, or one over the
    distance to a finite one."""
    fraction = univariate(node, variable, _DEGREE)
    if fraction is None or fraction[0].is_zero() or fraction[1].is_zero():
        return None
    terms = []
    for polynomial in fraction:
        if end.op == "infinity":
            terms.append((polynomial.degree(), polynomial.leading_coefficient() * end.data ** polynomial.degree()))
        elif value := polynomial(end.data):
            terms.append((0, value))
        else:
            shifted = polynomial(fmpq_poly([end.data, side])).coeffs()
            terms.append(next((-degree, value) for degree, value in enumerate(shifted) if value))
    return terms[0][0] - terms[1][0], terms[0][1] / terms[1][1]
