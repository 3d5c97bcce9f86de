"""The two places where input holds a polynomial in a bound variable: CRootOf, and the map of an ImageSet."""

from collections.abc import Sequence
from functools import lru_cache

from flint import fmpq, fmpq_poly

from exactev import budget
from exactev.errors import InvalidInput
from exactev.formula.graph import ONE, ZERO, Node, is_integer, name
from exactev.reading.builder import Builder
from exactev.reading.limits import MAX_ROOT_DEGREE

VARIABLE = name(" ")  # no parameter can have this name


def real_root(terms: Sequence[tuple[int, fmpq]], index: Node) -> Node:
    """sympy's CRootOf, from (degree, coefficient) pairs: real roots come first, ascending."""
    roots = _real_roots(tuple(terms))
    if not (is_integer(index) and 0 <= index.data < len(roots)):
        raise InvalidInput(f"this CRootOf is not real: its polynomial has {len(roots)} real roots, numbered from 0")
    return roots[int(index.data.p)]


@lru_cache(maxsize=8)  # an exact answer often names the same root many times
def _real_roots(terms: tuple[tuple[int, fmpq], ...]) -> list[Node]:
    from exactev.constants.algebraic import real_roots  # here, so that other input does not wait for it to load

    polynomial = fmpq_poly()
    for degree, coefficient in terms:
        if degree > MAX_ROOT_DEGREE:
            raise InvalidInput(f"a CRootOf has a degree above {MAX_ROOT_DEGREE:,}; give a decimal instead")
        polynomial[degree] += coefficient
    if polynomial.degree() < 1 or polynomial.gcd(polynomial.derivative()).degree() > 0:
        raise InvalidInput("CRootOf needs a polynomial that is not constant and has no repeated factor")
    with budget.answering():
        return real_roots(polynomial)


def monomials(polynomial: Node) -> list[tuple[int, fmpq]]:
    """The (degree, coefficient) pairs of a multiplied-out polynomial in `VARIABLE`."""
    return [_monomial(term) for term in (polynomial.args if polynomial.op == "add" else (polynomial,))]


def _monomial(term: Node) -> tuple[int, fmpq]:
    if term.op == "number":
        return 0, term.data
    coefficient, power = term.args if term.op == "mul" and len(term.args) == 2 else (ONE, term)
    base, degree = power.args if power.op == "pow" else (power, ONE)
    if not (coefficient.op == "number" and base == VARIABLE and is_integer(degree) and degree.data >= 0):
        raise InvalidInput("CRootOf needs a multiplied-out polynomial with rational coefficients, such as x^5 - x - 1")
    return int(degree.data.p), coefficient.data


def slope_and_offset(builder: Builder, node: Node) -> tuple[Node, Node]:
    """a and b, for a node that is written as a * VARIABLE + b."""
    if node == VARIABLE:
        return ONE, ZERO
    varying = [part for part in node.args if VARIABLE.data in part.names]
    if not varying:
        return ZERO, node
    if node.op == "add":
        slopes, offsets = zip(*[slope_and_offset(builder, term) for term in node.args], strict=True)
        return builder.add(slopes), builder.add(offsets)
    if node.op == "mul" and len(varying) == 1:
        others = [factor for factor in node.args if factor is not varying[0]]
        slope, offset = slope_and_offset(builder, varying[0])
        return builder.mul([slope, *others]), ZERO if offset == ZERO else builder.mul([offset, *others])
    raise InvalidInput("only a linear ImageSet, such as that of 2*n + 1, can be read; state the set as a relation")
