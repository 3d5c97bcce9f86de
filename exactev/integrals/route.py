"""The choice between a closed form and quadrature."""

from exactev.formula.algebra import add, factors_of, mul
from exactev.formula.graph import ZERO, Node
from exactev.integrals.closed import closed_integral
from exactev.integrals.quadrature import certified_integral

MOST_SEPARATE_TERMS = 200


def integral(formula: Node, variable: str, lower: Node, upper: Node) -> Node:
    """The integral, which may be INFINITY, of a smooth formula that is analytic and not negative between the ends."""
    if formula == ZERO:
        return ZERO
    return (
        closed_integral(formula, variable, lower, upper)
        or _term_by_term(formula, variable, lower, upper)
        or certified_integral(formula, variable, lower, upper)
    )


def _term_by_term(formula: Node, variable: str, lower: Node, upper: Node) -> Node | None:
    """The closed form of a mixture: a sum, perhaps times other factors, of which each term has one."""
    factors = factors_of(formula)
    for mixture in factors:
        if mixture.op == "add" and mixture.names and len(mixture.args) <= MOST_SEPARATE_TERMS:
            rest = [factor for factor in factors if factor is not mixture]
            parts = [closed_integral(mul(term, *rest), variable, lower, upper) for term in mixture.args]
            if all(parts):
                return add(*filter(None, parts))
    return None
