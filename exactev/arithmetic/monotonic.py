"""Bounds on the logarithm and the derivatives of an absolutely monotonic function, from values at corners."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache, partial

from flint import acb, arb

from exactev.arithmetic.balls import UNKNOWN, two_to
from exactev.arithmetic.cauchy import Orders, by_differences, holomorphic_derivative
from exactev.arithmetic.corners import Limits, accurately, extreme_corners, is_within
from exactev.budget import precision

__all__ = ["AbsolutelyMonotonic", "Orders", "raised"]


def raised(orders: Orders, place: int) -> Orders:
    return (*orders[:place], orders[place] + 1, *orders[place + 1 :])


def squares(low: arb, high: arb) -> tuple[arb, arb]:
    """The exact ends of the square of an interval."""
    with precision(2 * max(low.bits(), high.bits()) + 2):
        ends = [abs(end) if not end.is_finite() else end * end for end in (low, high)]
    return arb(0) if low < 0 < high else min(ends), max(ends)


@dataclass(frozen=True)
class AbsolutelyMonotonic:
    """A positive function F, no derivative of which is negative once each variable is turned to its `direction`.

    F must be a sum or an integral whose weights a move of any variable in its direction shifts upwards in likelihood
    ratio order, and each derivative over F (a moment) the mean of an increasing function of the index. A moment then
    rises in every direction, but for that of a differentiated variable in `powers`: there x^order times it rises.
    """

    value: Callable[..., arb]
    directions: tuple[int, ...]
    limits: Limits
    powers: tuple[int, ...] = ()
    squared: int | None = None  # the variable that is the square of its argument
    continued: Callable[..., acb] | None = None  # F on complex balls, for where the last variable is below 0

    def log_bounds(self, lows: list[arb], highs: list[arb]) -> tuple[arb, arb]:
        if self._is_continued(lows):
            return (self.value(*map(arb.union, lows, highs)).log(),) * 2
        least, most = map(self._log_at, self._corners(lows, highs))
        return least, most

    def moment_bounds(self, orders: Orders, lows: list[arb], highs: list[arb]) -> tuple[arb, arb]:
        if self.continued and self._is_continued(lows):
            box = list(map(arb.union, lows, highs))
            return (holomorphic_derivative(self.continued, orders, box) / self.value(*box),) * 2
        first, last = self._corners(lows, highs)
        least = self._size_at(orders, first) / self._slack(orders, first, last)
        most = self._size_at(orders, last) * self._slack(orders, last, first)
        least = least.nonnegative_part() if least.is_finite() else arb(0)
        return (least, most) if math.prod(map(pow, self.directions, orders)) > 0 else (-most, -least)

    def complex_log(self, *args: acb) -> acb:
        """No Taylor coefficient is negative, so on a polydisc F changes most at the real point farthest on."""
        variables = [z * z if at == self.squared else z for at, z in enumerate(args)]
        centre = [z.real.mid() for z in variables]
        centre = [arb(least) if x < least else x for x, (least, _) in zip(centre, self.limits, strict=True)]
        reaches = [(z - x).abs_upper() for z, x in zip(variables, centre, strict=True)]
        farthest = [x + direction * reach for x, direction, reach in zip(centre, self.directions, reaches, strict=True)]
        farthest = [
            x.upper() if direction > 0 else x.lower() for x, direction in zip(farthest, self.directions, strict=True)
        ]
        pairs = zip(farthest, self.directions, self.limits, strict=True)
        if not all(x < most if direction > 0 else x > least for x, direction, (least, most) in pairs):
            return UNKNOWN
        middle = self._log_at(centre)
        change = (self._log_at(farthest) - middle).expm1().abs_upper()
        # |log(1 + w)| <= -log(1 - |w|)
        spread = arb(0, 1) * (-change).log1p()
        return acb(middle + spread, spread) if change < 1 else UNKNOWN

    def _is_continued(self, lows: list[arb]) -> bool:
        return self.continued is not None and lows[-1] < 0

    def _corners(self, lows: list[arb], highs: list[arb]) -> tuple[list[arb], list[arb]]:
        if self.squared is not None:
            lows, highs = lows.copy(), highs.copy()
            lows[self.squared], highs[self.squared] = squares(lows[self.squared], highs[self.squared])
        return extreme_corners(self.directions, lows, highs)

    def _log_at(self, point: list[arb]) -> arb:
        return accurately(_logarithm(self), *point) if is_within(point, self.limits) else arb.nan()

    def _size_at(self, orders: Orders, point: list[arb]) -> arb:
        return abs(accurately(_moment(self, orders), *point)) if is_within(point, self.limits) else arb.nan()

    def _slack(self, orders: Orders, corner: list[arb], opposite: list[arb]) -> arb:
        """The factor by which a moment may pass its value at a corner. Along `powers` both the derivative and F rise,
        so the change in F will do; so will the change in x^order."""
        places = [at for at in self.powers if orders[at] and corner[at] != opposite[at]]
        if not places:
            return arb(1)
        moved = [opposite[at] if at in places else x for at, x in enumerate(corner)]
        changes = [
            abs(self._log_at(moved) - self._log_at(corner)),
            abs(sum((orders[at] * (corner[at] / opposite[at]).log() for at in places), arb(0))),
        ]
        return min([change.upper() for change in changes if change.is_finite()], default=arb.nan()).exp()


@cache
def _logarithm(function: AbsolutelyMonotonic) -> Callable[..., arb]:
    return lambda *point: function.value(*point).log()


@cache
def _moment(function: AbsolutelyMonotonic, orders: Orders) -> Callable[..., arb]:
    return partial(_moment_at, function, orders)


def _moment_at(function: AbsolutelyMonotonic, orders: Orders, *point: arb) -> arb:
    """No Taylor coefficient is negative, so on a polydisc F is greatest in size at the real point farthest on."""
    radii, shrink = [], 4 * (1 + sum(map(abs, point)))
    for x, direction, (least, most) in zip(point, function.directions, function.limits, strict=True):
        room = most - x if direction > 0 else x - least
        if not room > 0:
            return arb.nan()
        mantissa, exponent = ((room if room < 1 else arb(1)) / shrink).lower().man_exp()
        radii.append(direction * two_to(int(exponent) + mantissa.bit_length() - 1))
    size = function.value(*[x + radius * bool(order) for x, radius, order in zip(point, radii, orders, strict=True)])
    return by_differences(function.value, orders, point, radii, size) / function.value(*point)
