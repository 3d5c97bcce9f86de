"""The quick way to a simple zero: Newton's method in floats, and one step of interval Newton to prove it."""

import math

import numpy as np
from flint import arb, arb_mat

from exactev.arithmetic.intervals import Intervals
from exactev.arithmetic.rationals import from_float
from exactev.budget import WORKING_BITS, precision
from exactev.constants.root import Root
from exactev.formula.derivative import derivative
from exactev.formula.evaluate import Program, ball
from exactev.formula.graph import Node

_MOST_STEPS = 30
_SETTLED = 2.0**-27  # a Newton step this small leaves an error of about its square
_SLOPE_BITS = 64
_ROWS_FOR_INTERVALS = 100  # from here on, numpy's intervals are quicker than balls


class Newton:
    """For a formula that is analytic wherever its zeros are sought."""

    def __init__(self, formula: Node, variable: str) -> None:
        self.formula, self.variable, self._slope = formula, variable, derivative(formula, variable)
        self._program = Program([formula, self._slope], [variable])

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
        point, rough_slope = found
        with precision(WORKING_BITS + _SLOPE_BITS):
            value = ball(self.formula, {self.variable: arb(point)})
            radius = 2 * float(value.abs_upper()) / abs(rough_slope) + 2 * math.ulp(point)
            low, high = point - radius, point + radius
            if not lower < low < high < upper:
                return None
            slope = self._slope_between(low, high)
            image = point - value / slope
            # By the mean value theorem the formula is monotone between low and high, and changes sign in the image.
            if not ((slope > 0 if rising else slope < 0) and arb(low) < image < arb(high)):
                return None
            root = Root([self.formula], [self.variable], ((from_float(low), from_float(high)),), rising)
            root.start_from([image], arb_mat([[slope]]))
        return root.coordinates[0]

    def _slope_between(self, low: float, high: float) -> arb:
        if self._program.rows < _ROWS_FOR_INTERVALS:
            with precision(_SLOPE_BITS):
                return ball(self._slope, {self.variable: arb(low).union(arb(high))})
        slopes: Intervals = Program([self._slope], [self.variable]).intervals(np.array([[low]]), np.array([[high]]))
        return arb(slopes.lo.item()).union(arb(slopes.hi.item()))


def between_floats(lower: float, upper: float) -> float:
    """The middle, or a stride towards an infinite end."""
    if math.isfinite(lower) == math.isfinite(upper):
        return lower / 2 + upper / 2 if math.isfinite(lower) else 0.0
    return lower + max(1.0, 3 * abs(lower)) if math.isfinite(lower) else upper - max(1.0, 3 * abs(upper))
