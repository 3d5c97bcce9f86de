"""Functions of `Intervals`, under its contract. Each is bounded by its values at the ends and at its extrema."""

import math
from functools import cache, partial

import numpy as np
from flint import arb

from exactev import budget
from exactev.arithmetic import ball_kernels, kernels, sinusoids
from exactev.arithmetic.balls import ball_polygamma
from exactev.arithmetic.corners import each_box, monotonic_bounds
from exactev.arithmetic.intervals import Intervals
from exactev.arithmetic.rounding import Floats, Mask, above, below

_TWO = Intervals.point(2.0)
_TWO_OVER_ROOT_PI = Intervals.around(1.1283791670955126)
_FAR = 1e150
_PHASE_ERROR = 2.0**-50
# A bracket of the point where loggamma is least, and a lower bound on it there.
_GAMMA_TROUGH = (1.461632144968362, 1.461632144968363)
_LEAST_LOGGAMMA = -0.12148629053584964

exp = Intervals.exp
log = Intervals.log


def softplus(x: Intervals) -> Intervals:
    return x.increasing(kernels.softplus)


def sigmoid(x: Intervals) -> Intervals:
    return x.increasing(kernels.sigmoid).clip(0.0, 1.0)


def sinh(x: Intervals) -> Intervals:
    return x.increasing(kernels.sinh)


def cosh(x: Intervals) -> Intervals:
    return abs(x).increasing(kernels.cosh).clip(1.0, math.inf)


def tanh(x: Intervals) -> Intervals:
    return x.increasing(kernels.tanh).clip(-1.0, 1.0)


def asinh(x: Intervals) -> Intervals:
    return x.increasing(ball_kernels.asinh)


def acosh(x: Intervals) -> Intervals:
    return x.clip(1.0, math.inf).increasing(ball_kernels.acosh)


def atanh(x: Intervals) -> Intervals:
    return x.clip(-1.0, 1.0).increasing(ball_kernels.atanh)


def asin(x: Intervals) -> Intervals:
    return x.clip(-1.0, 1.0).increasing(ball_kernels.asin)


def acos(x: Intervals) -> Intervals:
    return x.clip(-1.0, 1.0).decreasing(ball_kernels.acos)


def atan(x: Intervals) -> Intervals:
    return x.increasing(ball_kernels.atan)


def sin(x: Intervals) -> Intervals:
    return _sinusoid(x, sinusoids.sin, 0.25)


def cos(x: Intervals) -> Intervals:
    return _sinusoid(x, sinusoids.cos, 0.0)


def tan(x: Intervals) -> Intervals:
    first, last = _phases(x, math.pi, 0.5)
    return _whole_where((np.ceil(first) <= last) & (x.lo < x.hi), x.increasing(ball_kernels.tan))


def erf(x: Intervals) -> Intervals:
    return x.increasing(ball_kernels.erf).clip(-1.0, 1.0)


def erfc(x: Intervals) -> Intervals:
    return x.decreasing(ball_kernels.erfc).clip(0.0, 2.0)


def logerfc(x: Intervals) -> Intervals:
    return x.decreasing(ball_kernels.logerfc)


def erfinv(x: Intervals) -> Intervals:
    return x.clip(-1.0, 1.0).increasing(ball_kernels.erfinv)


def erfc_hazard(order: int, x: Intervals) -> Intervals:
    """h = -(log erfc)', or h'. Both rise, as the normal hazard is convex (Sampford), and h' lies in (0, 2)."""
    left = _hazard_at(order, x.lo)
    right = left if x.lo is x.hi else _hazard_at(order, x.hi)
    return Intervals(np.where(x.lo < -_FAR, 0.0, left.lo), np.where(x.hi > _FAR, 2.0 if order else math.inf, right.hi))


def _hazard_at(order: int, ends: Floats) -> Intervals:
    x = Intervals.point(np.clip(ends, -_FAR, _FAR))
    square, scaled = x * x, abs(x).decreasing(ball_kernels.erfcx)
    if np.any(ends < 0):
        mirrored = exp(square) * _TWO - scaled
        scaled = mirrored.where(ends < 0, scaled)
    hazard = _TWO_OVER_ROOT_PI / scaled
    if not order:
        return hazard
    # 1 - h'/2 is the variance of a truncated normal, which for x > 0 is under 1/(2 x^2). That serves far out.
    slope, least = hazard * (hazard - x * _TWO), (_TWO - square.reciprocal()).lo
    return Intervals(np.maximum(slope.lo, np.where(ends > 1, least, 0.0)), np.minimum(slope.hi, 2.0))


def loggamma(x: Intervals) -> Intervals:
    """For x > 0, where it is convex."""
    ends = _between_ends(x.clip(0.0, math.inf), ball_kernels.loggamma)
    holds_least = (x.lo <= _GAMMA_TROUGH[1]) & (x.hi >= _GAMMA_TROUGH[0])
    return Intervals(np.where(holds_least, _LEAST_LOGGAMMA, ends.lo), ends.hi)


def gamma(x: Intervals) -> Intervals:
    """Between two poles it keeps its sign, and its size is log-convex."""
    pole = np.minimum(np.floor(x.lo), 0.0)  # the one at or before the interval
    troughs = np.array([_gamma_trough(p) for p in pole.ravel().tolist()]).reshape(*pole.shape, 3)
    size = _between_ends(x, ball_kernels.gamma_size)
    least = np.where((x.lo <= troughs[..., 1]) & (x.hi >= troughs[..., 0]), troughs[..., 2], size.lo)
    negative = pole % 2 == 1
    value = Intervals(np.where(negative, -size.hi, least), np.where(negative, -least, size.hi))
    crosses = (x.hi > pole + 1) | (pole < -(2.0**52))  # beyond that, pole + 1 may round
    return _whole_where((pole < 0) & (x.lo < x.hi) & crosses, value)


def polygamma(order: int, x: Intervals) -> Intervals:
    """For x > 0. Past order 0 it is completely monotonic up to its sign."""
    if order > kernels.HIGHEST_POLYGAMMA:
        bounds = partial(monotonic_bounds, partial(ball_polygamma, order), [(-1) ** order], [(0, math.inf)])
        return each_box(bounds, [x], *((0.0, math.inf) if order % 2 else (-math.inf, 0.0)))
    x = x.clip(0.0, math.inf)
    if order == 0:
        return x.increasing(ball_kernels.digamma)
    size = x.decreasing(kernels.polygamma_size(order))
    return size if order % 2 else -size


def share(a: Intervals, b: Intervals) -> Intervals:
    """a/(a + b). For a, b >= 0 it is 1/(1 + b/a), which rises with a and falls with b."""
    lo = below(1 / (1 + abs(b.hi / a.lo)), 3, lambda: False)
    hi = np.minimum(above(1 / (1 + abs(b.lo / a.hi)), 3, lambda: a.hi > 0), 1.0)
    monotonic = (a.lo >= 0) & (b.lo >= 0)
    if np.count_nonzero(monotonic) == monotonic.size:
        return Intervals(lo, hi)
    plain = a / (a + b)
    return Intervals(np.where(monotonic, lo, plain.lo), np.where(monotonic, hi, plain.hi))


def _whole_where(mask: Mask, x: Intervals) -> Intervals:
    return Intervals(np.where(mask, -math.inf, x.lo), np.where(mask, math.inf, x.hi))


def _between_ends(x: Intervals, function: kernels.Kernel) -> Intervals:
    """The hull of the values at the two ends."""
    left, right = function.at_ends(x.lo, x.hi)
    return Intervals.approximately(np.minimum(left, right), np.maximum(left, right), function.units)


def _phases(x: Intervals, period: float, start: float) -> tuple[Floats, Floats]:
    """Bounds on x / period - start, for the nearest float to a period and 0 <= start <= 1/2."""
    # The period, the quotient and the two sums cost under 5 of the 8 units of (1 + its size) that are allowed.
    first, last = x.lo / period - start, x.hi / period - start
    return first - (abs(first) + 1) * _PHASE_ERROR, last + (abs(last) + 1) * _PHASE_ERROR


def _sinusoid(x: Intervals, function: kernels.Kernel, peak: float) -> Intervals:
    """A function that is 1 at this share of each turn, -1 half a turn later, and monotonic in between."""
    ends = _between_ends(x, function)
    if x.lo is x.hi:
        return ends.clip(-1.0, 1.0)
    first, last = _phases(x, 2 * math.pi, peak)
    is_wide = x.lo < x.hi
    # Rounding is monotone and keeps whole numbers, so it loses none that lies between the two.
    has_peak, has_trough = is_wide & (np.ceil(first) <= last), is_wide & (np.ceil(first - 0.5) <= last - 0.5)
    return Intervals(
        np.where(has_trough, -1.0, np.maximum(ends.lo, -1.0))[()],
        np.where(has_peak, 1.0, np.minimum(ends.hi, 1.0))[()],
    )


def _gamma_trough(pole: float) -> tuple[float, float, float]:
    """A bracket of the point where |gamma| is least between this pole and the next, and a lower bound on it there."""
    return _bisect_digamma(pole) if pole > -200 else (-math.inf, math.inf, 0.0)  # the least is then under 1e-370


@cache
def _bisect_digamma(pole: float) -> tuple[float, float, float]:
    left, right = (pole, pole + 1) if pole else (1.0, 2.0)
    with budget.precision(128):
        for _ in range(40):
            middle = (left + right) / 2
            slope = arb(middle).digamma()
            if not (slope < 0 or slope > 0):
                break
            left, right = (middle, right) if slope < 0 else (left, middle)
        # log |gamma| is convex, so it lies above its tangent at the left end, which falls.
        least = abs(arb(left).gamma()) * (arb(left).digamma() * (arb(right) - left)).exp()
        return left, right, float(Intervals.of_ball(least).lo)
