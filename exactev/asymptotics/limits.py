"""One-sided limits."""

from collections.abc import Callable

from exactev import constants
from exactev.asymptotics.coefficients import NOUGHT, to_node
from exactev.asymptotics.expansion import expansions
from exactev.asymptotics.series import Lead, Lost
from exactev.errors import Unable
from exactev.formula import algebra
from exactev.formula.graph import INFINITY, MINUS_INFINITY, ZERO, Node


def limit(formula: Node, variable: str, end: Node, side: int, sign: Callable[[Node], int] = constants.sign) -> Node:
    """The limit as the variable tends to `end` from above (side 1) or below (side -1), or `Unable`.

    The formula must be smooth, and analytic beside the end. Other names are held fixed, and `sign` gives the proved
    sign of a coefficient that holds them; whatever it raises passes through.
    """
    if formula.op == "exp" and variable in formula.names:  # the exponent needs fewer terms than its exponential
        exponent = limit(formula.args[0], variable, end, side, sign)
        return {INFINITY: INFINITY, MINUS_INFINITY: ZERO}.get(exponent) or algebra.exp(exponent)
    for series in expansions(formula, variable, end, side, sign):
        try:
            trend = series.trend()
            if isinstance(trend, Lead):
                trend.require(NOUGHT)
                return INFINITY if trend.sign > 0 else MINUS_INFINITY
            if trend[1].is_steady():
                return to_node(trend[0])
        except Lost:
            continue
    raise Unable(f"found no limit in {variable} at an end: the formula oscillates there, or too many terms cancel")
