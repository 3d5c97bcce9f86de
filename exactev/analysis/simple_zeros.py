"""The quick way to a simple zero: Newton's method in floats, and one step of interval Newton to prove it."""

import math

import numpy as np

from exactev.arithmetic.rationals import nearest_float
from exactev.constants.root import Root
from exactev.formula.derivative import derivative
from exactev.formula.graph import Node
from exactev.formula.programs import Program

_MOST_STEPS = 30
_SETTLED = 2.0**-27  # a Newton step this small leaves an error of about its square


class Newton:
    """For a formula that is analytic wherever its zeros are sought."""

    def __init__(self, formula: Node, variable: str) -> None:
        self.formula, slope = formula, derivative(formula, variable)
        self._program, self._slopes = Program([formula, slope], [variable]), Program([slope], [variable])

    def value(self, point: float) -> float:
        return self._program.at([point])[0]

    def approximate(self, lower: float, upper: float, rising: bool, start: float) -> tuple[float, float] | None:
        """A point between the ends where the formula seems to cross zero in this direction, and the slope there."""
        point = start
        for _ in range(_MOST_STEPS):
            value, slope = self._program.at([point])
            if math.isnan(value):
                return None
            lower, upper = (lower, point) if (value > 0) == rising else (point, upper)
            step = value / slope if 0 < (slope if rising else -slope) < math.inf else math.nan
            if abs(step) <= _SETTLED * abs(point):
                return point - step, slope
            point = point - step if lower < point - step < upper else between_floats(lower, upper)
        return None

    def zero(self, lower: float, upper: float, rising: bool, start: float | None = None) -> Node | None:
        """A zero strictly between the ends, if one is found at once."""
        start = start if start is not None and lower < start < upper else between_floats(lower, upper)
        found = self.approximate(lower, upper, rising, start) if lower < start < upper else None
        if found is None or not lower < found[0] < upper:
            return None
        root = Root.near([self.formula], self._slopes, np.array(found[:1]), np.array([[1 / found[1]]]))
        if root is None or not (lower < nearest_float(root.box[0][0]) and nearest_float(root.box[0][1]) < upper):
            return None
        return root.coordinates[0]


def between_floats(lower: float, upper: float) -> float:
    """The middle, or a stride towards an infinite end."""
    if math.isfinite(lower) == math.isfinite(upper):
        return lower / 2 + upper / 2 if math.isfinite(lower) else 0.0
    return lower + max(1.0, 3 * abs(lower)) if math.isfinite(lower) else upper - max(1.0, 3 * abs(upper))
