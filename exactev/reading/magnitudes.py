"""Rough sizes of constants, to refuse those that no precision could enclose. No answer rests on these sizes."""

import math
from collections.abc import Callable
from functools import reduce

from flint import arb, fmpz

from exactev import budget
from exactev.errors import InvalidInput
from exactev.formula.evaluate import ball_function
from exactev.formula.functions import FUNCTIONS
from exactev.formula.graph import Node
from exactev.reading.limits import MAX_EXPONENT_DIGITS

_BITS = 256
_OPERATIONS: dict[str, Callable[..., arb]] = {
    "pi": arb.pi,
    "add": lambda *terms: sum(terms),
    "mul": lambda *factors: math.prod(factors),
    "pow": pow,
    "abs": abs,
    "gamma": arb.gamma,
    "min": lambda *values: reduce(arb.min, values),
    "max": lambda *values: reduce(arb.max, values),
    "piecewise": lambda *cases: reduce(arb.union, cases[1::2]),
}


class Magnitudes:
    """Balls for the constants of one formula. A constant whose size is not known passes every check."""

    def __init__(self) -> None:
        self._balls: dict[Node, arb] = {}

    def check(self, node: Node, digits: int, role: str) -> None:
        """Refuse a constant beyond 10^digits."""
        if not node.names and not (node.op == "number" and node.data.height_bits() <= 3 * digits):
            with budget.precision(_BITS):
                _check(self._ball(node), digits, role)

    def check_power(self, base: Node, exponent: Node) -> None:
        self.check(exponent, MAX_EXPONENT_DIGITS, "an exponent")
        if not base.names and not exponent.names:
            with budget.precision(_BITS):
                logarithm = self._ball(exponent) * self._ball(base).abs_upper().log()
                _check(logarithm, MAX_EXPONENT_DIGITS, "the logarithm of a power")

    def is_nonzero(self, node: Node) -> bool:
        """True only if proved."""
        with budget.precision(_BITS):
            return not node.names and bool(abs(self._ball(node)) > 0)

    def _ball(self, node: Node) -> arb:
        if node.op == "number":
            return arb(node.data)
        if node not in self._balls:
            parts = [self._ball(part) for part in node.args]
            if node.op in FUNCTIONS:
                self._balls[node] = ball_function(node)(*parts)
            elif node.op == "algebraic":
                self._balls[node] = node.data.enclose(_BITS)
            else:
                self._balls[node] = _OPERATIONS[node.op](*parts) if node.op in _OPERATIONS else arb.nan()
        return self._balls[node]


def _check(ball: arb, digits: int, role: str) -> None:
    if ball.is_finite() and ball.abs_upper() > arb(fmpz(10) ** digits):
        raise InvalidInput(f"{role} is beyond 10^{digits}, too large to work with; rescale the problem")
