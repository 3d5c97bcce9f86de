"""Batched forms of the upper incomplete gamma function and its derivatives, by the trapezoidal rule.

Let U(a, x) be the integral over t > 1 of t^(a - 1) exp(-x (t - 1)). With u = x (t - 1) = exp v and L = log t, its
derivative of orders (k, l) is (-1)^l x^(-l - 1) times the integral over all v of L^k u^(l + 1) exp((a - 1) L - u).
Moving v by an imaginary d multiplies the integral of the size by at most sec(d)^N, for N = |a - 1| + 2k + l + 1. See
`trapezoids` for the error that follows.
"""

import math
from collections.abc import Callable
from functools import lru_cache, partial

import numpy as np
from flint import fmpq

from exactev.arithmetic import elementary, kernels
from exactev.arithmetic.cauchy import Orders
from exactev.arithmetic.intervals import Intervals
from exactev.arithmetic.rounding import Floats, Mask
from exactev.arithmetic.trapezoids import STEPS, batches, by_corners

_HIGHEST_ORDER = 3
_LEAST_X, _MOST_X = 2.0**-30, 2.0**40
_POWERS = np.arange(_HIGHEST_ORDER + 1)


def _degree(a: Floats) -> Floats:
    return abs(a - 1) + (2 * _HIGHEST_ORDER + 1)


def _sums(a: Floats, x: Floats, step: float, degree: int) -> tuple[Floats, Floats, Floats]:
    """The integrals by point, k and l, each point's divided by exp(shift); the shifts; and relative errors."""
    first, last = math.log(min(x.min(), 1.0) / degree) - 16, math.log(2 * degree + 60)
    v = np.arange(math.floor(first / step), math.ceil(last / step) + 1) * step
    u, logs = kernels.exp.at(v), kernels.softplus.at(v - kernels.log.at(x)[:, None])
    exponents = (a - 1)[:, None] * logs + (v - u)
    shifts = exponents.max(axis=1)
    by_k = [kernels.exp.at(exponents - shifts[:, None])]
    by_l = [np.full(u.shape, step)]
    for _ in range(_HIGHEST_ORDER):
        by_k.append(by_k[-1] * logs)
        by_l.append(by_l[-1] * u)
    weights, powers = np.stack(by_k, axis=1), np.stack(by_l, axis=1)
    # Before the first node the terms are geometric to within 5e-7. After the last, each is under half the one before.
    before = weights[..., :1] * powers[0] / np.expm1(step * (1 + _POWERS[:, None] + _POWERS))
    sums = weights @ powers + before
    tails = (1e-6 * before + 2 * weights[..., -1:] * powers[-1]) / sums
    # In units: L is within 7 |log x| + |v - log x| + 10, and an exponent within 4 (|v| + u) and 14 more than that times
    # |a - 1| L. Doubling that pays for the shift. The sum over the nodes costs their count, and the rule itself 8.
    of_logs = 8 * abs(kernels.log.at(x)) + abs(first) + 24
    units = 2 * (of_logs * (abs(a - 1) * logs[:, -1] + _HIGHEST_ORDER) + 4 * (abs(first) + u[-1])) + len(v) + 32
    return sums, shifts, (tails + units[:, None, None] * 2.0**-53) * 1.01


@lru_cache(maxsize=4)  # a formula asks for several derivatives at the same corners
def _integrals(shapes: bytes, points: bytes) -> tuple[Intervals, Floats]:
    a, x = np.frombuffer(shapes), np.frombuffer(points)
    sums, errors = np.empty((2, len(a), len(_POWERS), len(_POWERS)))
    shifts = np.empty(len(a))
    for batch, step, degree in batches(_degree(a), x):
        sums[batch], shifts[batch], errors[batch] = _sums(a[batch], x[batch], step, degree)
    return Intervals.point(sums) * (Intervals.point(1.0) + Intervals(-errors, errors)), shifts


def _log_u(a: Floats, x: Floats) -> Intervals:
    integrals, shifts = _integrals(a.tobytes(), x.tobytes())
    return (integrals[:, 0, 0] / Intervals.point(x)).log() + Intervals.point(shifts)


def _log_q(a: Floats, x: Floats) -> Intervals:
    shape, point = Intervals.point(a), Intervals.point(x)
    return _log_u(a, x) + shape * point.log() - point - elementary.loggamma(shape)


def _moment_size(orders: Orders, a: Floats, x: Floats) -> Intervals:
    integrals = _integrals(a.tobytes(), x.tobytes())[0]
    return integrals[:, orders[0], orders[1]] / (integrals[:, 0, 0] * Intervals.point(x).power(fmpq(orders[1])))


def _serves(a: Floats, x: Floats) -> Mask:
    return (_degree(a) <= STEPS[-1][1]) & (x >= _LEAST_X) & (x <= _MOST_X)


_by_corners = partial(by_corners, _serves)
log_u = partial(_by_corners, _log_u)


def log_q(slow: Callable[..., Intervals], a: Intervals, x: Intervals) -> Intervals:
    """The logarithm of the regularized function. Beside 0 the sum of its terms would have too few digits."""
    return _by_corners(_log_q, slow, a, x, lambda least_a, lo: (least_a > 0) & (lo < -1e-5)).clip(-math.inf, 0.0)


def moment(slow: Callable[..., Intervals], orders: Orders, a: Intervals, x: Intervals) -> Intervals:
    """A derivative of U, over U."""
    if sum(orders) > _HIGHEST_ORDER:
        return slow(orders, a, x)
    size = _by_corners(partial(_moment_size, orders), lambda *box: abs(slow(orders, *box)), a, x)
    return -size if orders[1] % 2 else size
