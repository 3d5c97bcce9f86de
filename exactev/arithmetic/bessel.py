"""Batched forms of F = 0F1(; nu + 1; x^2/4), the Bessel function I without its power of x, for nu > -1.

F is the product of 1 + x^2/j^2 over the zeros j of J(nu, .), which rise with nu. So the quotient F'/(x F), the sum of
2/(x^2 + j^2), falls with |x| and with nu.
"""

import math
from collections.abc import Callable
from functools import lru_cache, partial

import numpy as np
from flint import arb, arb_series, ctx

from exactev.arithmetic.ball_kernels import from_arb
from exactev.arithmetic.corners import Bounds, each_box, monotonic_bounds
from exactev.arithmetic.hypergeometric import hypergeometric
from exactev.arithmetic.intervals import Intervals
from exactev.arithmetic.kernels import Kernel
from exactev.arithmetic.monotonic import AbsolutelyMonotonic, squares
from exactev.arithmetic.rounding import Floats
from exactev.arithmetic.taylor import SHORTEST, UNITS, tabulated
from exactev.budget import precision

_LIMITS = ((-1, math.inf), (0, math.inf))
_HIGHEST_TABULATED = 200
_FAR = 1e30  # beyond it log F is x, and the quotient 1/x, to far less than a unit


def _scaled_i(order: arb, square: arb) -> arb:
    return hypergeometric([], order + 1, square / 4)


def _quotient(order: arb, square: arb) -> arb:
    return _scaled_i(order + 1, square) / (2 * (order + 1) * _scaled_i(order, square))


SCALED_I = AbsolutelyMonotonic(_scaled_i, (-1, 1), _LIMITS, powers=(1,), squared=1)


def quotient_bounds(lows: list[arb], highs: list[arb]) -> tuple[arb, arb]:
    least, most = squares(lows[1], highs[1])
    return monotonic_bounds(_quotient, (-1, -1), _LIMITS, [lows[0], least], [highs[0], most])


def _series(is_logarithm: bool, order: float, x: arb_series) -> arb_series:
    centre, length = x[0], x.prec
    if not centre.is_exact():
        # Each 2/(x^2 + j^2) is a product of two geometric series in h/(x +- ij), and they add up to at most their sum
        # at 0. Twice integrated, the same bounds log F.
        size = centre.abs_lower()
        scale = (size * size if is_logarithm else 1) / (2 * (arb(order) + 1))
        return arb_series([arb(0, 1) * (n + 1) * scale / size**n for n in range(length)], prec=length)
    with precision(2 * ctx.prec + length * max(0, math.frexp(float(centre))[1])):  # the recurrence cancels
        nu, square = arb(order), centre * centre
        start, weight = centre * _quotient(nu, square), (2 * nu + 1) / x
        ratio = arb_series([start], prec=1)
        for _ in range(length - 1):  # Riccati's equation for F'/F gives one more coefficient each time
            ratio = (1 - ratio * (ratio + weight)).integral() + start
        return ratio.integral() + _scaled_i(nu, square).log() if is_logarithm else ratio / x


@lru_cache(maxsize=64)
def _kernel(is_logarithm: bool, order: float) -> Kernel:
    def value(x: float) -> arb | float:
        if x > _FAR:
            return x if is_logarithm else 1 / x
        square = arb(x) * x
        return _scaled_i(arb(order), square).log() if is_logarithm else _quotient(arb(order), square)

    return tabulated(from_arb(value), partial(_series, is_logarithm, order))


def _at(kernel: Callable[[float], Kernel], orders: Floats, x: Floats) -> Floats:
    if orders.size == 1:
        return kernel(orders.item()).at(x * np.ones(orders.shape))
    orders, x = np.broadcast_arrays(orders, x)
    values = np.empty(x.shape)
    for order in np.unique(orders).tolist():
        values[orders == order] = kernel(order).at(x[orders == order])
    return values


def _batched(is_logarithm: bool, bounds: Bounds, order: Intervals, x: Intervals) -> Intervals:
    """By tables, where a few orders serve many intervals."""
    count = np.broadcast(order.lo, x.lo).size
    is_served = count >= SHORTEST and order.lo.min() > -1 and order.hi.max() <= _HIGHEST_TABULATED
    if not is_served or len(np.unique([order.lo, order.hi])) > min(32, 2 * count // SHORTEST):
        return each_box(bounds, (order, x), 0.0)
    size, kernel = abs(x), partial(_kernel, is_logarithm)
    for_least, for_most = (size.lo, size.hi) if is_logarithm else (size.hi, size.lo)
    least = _at(kernel, order.hi, for_least)
    is_point = order.lo is order.hi and size.lo is size.hi
    return Intervals.approximately(least, least if is_point else _at(kernel, order.lo, for_most), UNITS)


log_scaled_i = partial(_batched, True, SCALED_I.log_bounds)
quotient = partial(_batched, False, quotient_bounds)


def ratio(order: Intervals, x: Intervals) -> Intervals:
    """F'/F. For nu >= -1/2 it is the mean of a tilted distribution on [-1, 1], and so rises from -1 to 1."""
    if not np.all(order.lo >= -0.5):
        return x * quotient(order, x)
    left, right = (Intervals.point(np.clip(end, -1e300, 1e300)) for end in (x.lo, x.hi))
    below = left * quotient(order, left)
    above = below if x.lo is x.hi else right * quotient(order, right)
    return Intervals(np.where(x.lo < -1e300, -1.0, below.lo), np.where(x.hi > 1e300, 1.0, above.hi)).clip(-1.0, 1.0)
