"""Balls and intervals for a function that is bounded on a box by its values at exact points, such as corners."""

import math
from collections.abc import Callable, Sequence
from functools import lru_cache

import numpy as np
from flint import arb, ctx

from exactev.arithmetic.intervals import Intervals
from exactev.budget import check_time, precision

# From the exact lower and upper ends of a box, which may be infinite, a ball whose lower end is below the function and
# one whose upper end is above it. One that is not finite is no bound.
Bounds = Callable[[list[arb], list[arb]], tuple[arb, arb]]
Limits = Sequence[tuple[float, float]]  # the closure of a domain that is a box
_INTERVAL_BITS = 56
_FLOAT_BITS = 45
_MOST_SPARE_BITS = 1100


def accurately(function: Callable[..., arb], *point: arb) -> arb:
    """The value at an exact point, with more precision if Arb loses digits. Neighbouring boxes share corners."""
    return _remembered(function, ctx.prec, tuple([x.man_exp() for x in point]))


@lru_cache(maxsize=1 << 13)
def _remembered(function: Callable[..., arb], wanted: int, point: tuple[tuple[int, int], ...]) -> arb:
    size = max(abs(mantissa.bit_length() + int(exponent)) for mantissa, exponent in point)
    spare = min(size, _MOST_SPARE_BITS)  # exp(x) needs as many more bits as x has before its point, log(1 + x) after
    for bits in (wanted + 20, 2 * wanted + 100 + 2 * spare, 4 * wanted + 400 + 2 * spare):
        check_time()
        with precision(bits):
            value = function(*map(arb, point))
        if value.is_finite() and value.rel_accuracy_bits() >= wanted:
            break
    return value


def is_within(point: Sequence[arb], limits: Limits) -> bool:
    return all(x.is_finite() and least <= x <= most for x, (least, most) in zip(point, limits, strict=True))


def extreme_corners(directions: Sequence[int], lows: list[arb], highs: list[arb]) -> tuple[list[arb], list[arb]]:
    """Where a function that rises in these directions is least, and where it is greatest."""
    pairs = [(low, high)[::direction] for direction, low, high in zip(directions, lows, highs, strict=True)]
    return [least for least, _ in pairs], [most for _, most in pairs]


def monotonic_bounds(
    function: Callable[..., arb], directions: Sequence[int], limits: Limits, lows: list[arb], highs: list[arb]
) -> tuple[arb, arb]:
    least, most = (
        accurately(function, *corner) if is_within(corner, limits) else arb.nan()
        for corner in extreme_corners(directions, lows, highs)
    )
    return least, most


def on_balls(bounds: Bounds, args: Sequence[arb]) -> arb:
    if not all(x.is_finite() for x in args):
        return arb.nan()
    least, most = bounds(
        [x if x.is_exact() else x.lower() for x in args], [x if x.is_exact() else x.upper() for x in args]
    )
    return least.union(most) if least.is_finite() and most.is_finite() else arb.nan()


def each_box(bounds: Bounds, args: Sequence[Intervals], least: float = -math.inf, most: float = math.inf) -> Intervals:
    """One box at a time, for a function whose values lie between `least` and `most`."""
    ends = np.broadcast_arrays(*[x.lo for x in args], *[x.hi for x in args])
    boxes = list(zip(*[end.ravel().tolist() for end in ends], strict=True))
    found = {}
    with precision(_INTERVAL_BITS):
        for box in dict.fromkeys(boxes):
            check_time()
            below, above = bounds(list(map(arb, box[: len(args)])), list(map(arb, box[len(args) :])))
            found[box] = max(Intervals.of_ball(below).lo, least), min(Intervals.of_ball(above).hi, most)
    table = np.array([found[box] for box in boxes], np.float64).reshape(*ends[0].shape, 2)
    return Intervals(table[..., 0][()], table[..., 1][()])


def through_balls(function: Callable[..., arb], *args: Intervals) -> Intervals:
    """What Arb makes of a ball around each box."""
    return each_box(lambda lows, highs: (function(*map(arb.union, lows, highs)),) * 2, args)


def through_arb(function: Callable[..., arb], point: Sequence[float]) -> float:
    """An approximation at a point: NaN, rather than the middle of a wide ball."""
    for bits in (64, 256) if all(map(math.isfinite, point)) else ():
        with precision(bits):
            value = function(*map(arb, point))
        if value.rel_accuracy_bits() >= _FLOAT_BITS:
            return float(value)
    return math.nan
