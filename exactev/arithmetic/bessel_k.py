"""Batched forms of the Bessel function K and its derivatives in x, by the trapezoidal rule.

The derivative of order l is (-1)^l/2 times the integral over all t of cosh(t)^l cosh(nu t) exp(-x cosh t). Moving t by
an imaginary d at most puts x cos d for x, which multiplies it by at most sec(d)^N for N = x + |nu| + l + 1.
"""

import math
from collections.abc import Callable
from functools import lru_cache, partial

import numpy as np

from exactev.arithmetic import kernels
from exactev.arithmetic.cauchy import Orders
from exactev.arithmetic.intervals import Intervals
from exactev.arithmetic.rounding import UNIT, Floats, Mask
from exactev.arithmetic.trapezoids import STEPS, batches, by_corners

_HIGHEST_ORDER = 3
_LEAST_X = 2.0**-20  # so that no exponent errs by as much as a hundredth


def _degree(order: Floats, x: Floats) -> Floats:
    return x + order + (_HIGHEST_ORDER + 1)


def _serves(order: Floats, x: Floats) -> Mask:
    return (_degree(order, x) <= STEPS[-1][1]) & (x >= _LEAST_X)


def _sums(order: Floats, x: Floats, step: float, degree: int) -> tuple[Floats, Floats, Floats]:
    """The integrals by point and l, each point's divided by exp(shift); the shifts; and relative errors."""
    t = np.arange(math.ceil(math.acosh(1 + (2 * degree + 60) / x.min()) / step) + 1) * step
    cosh = kernels.cosh.at(t)
    growth, decay = order[:, None] * t, x[:, None] * cosh
    shifts = (growth - decay).max(axis=1)
    weights = sum(kernels.exp.at(side * growth - decay - shifts[:, None]) for side in (1, -1))
    powers = [np.where(t, step / 2, step / 4)]
    for _ in range(_HIGHEST_ORDER + 1):
        powers.append(powers[-1] * cosh)
    sums = weights @ np.stack(powers, axis=1)
    # An exponent is within 8 x cosh t + 4 nu t + |shift| units, and the sum with one more power weighs the first
    # part. The powers, the sum over the nodes and the rule cost their count and 32. Past the last node each term is
    # under half the one before.
    units = 8 * x[:, None] * sums[:, 1:] / sums[:, :-1] + (4 * growth[:, -1] + abs(shifts))[:, None] + len(t) + 32
    tails = 2 * np.asarray(weights)[:, -1:] * np.array([power[-1] for power in powers[:-1]]) / sums[:, :-1]
    return sums[:, :-1], shifts, (units * UNIT + tails) * 1.02


@lru_cache(maxsize=4)  # a formula asks for several derivatives at the same corners
def _integrals(orders: bytes, points: bytes) -> tuple[Intervals, Floats]:
    order, x = np.frombuffer(orders), np.frombuffer(points)
    (sums, errors), shifts = np.empty((2, len(x), _HIGHEST_ORDER + 1)), np.empty(len(x))
    for batch, step, degree in batches(_degree(order, x), x):
        sums[batch], shifts[batch], errors[batch] = _sums(order[batch], x[batch], step, degree)
    return Intervals.point(sums) * (Intervals.point(1.0) + Intervals(-errors, errors)), shifts


def _log_at(order: Floats, x: Floats) -> Intervals:
    integrals, shifts = _integrals(order.tobytes(), x.tobytes())
    return integrals[:, 0].log() + Intervals.point(shifts)


def _moment_size(count: int, order: Floats, x: Floats) -> Intervals:
    integrals = _integrals(order.tobytes(), x.tobytes())[0]
    return integrals[:, count] / integrals[:, 0]


def log_k(slow: Callable[..., Intervals], order: Intervals, x: Intervals) -> Intervals:
    return by_corners(_serves, _log_at, slow, abs(order), x)


def moment(slow: Callable[..., Intervals], orders: Orders, order: Intervals, x: Intervals) -> Intervals:
    """A derivative of K, over K."""
    if orders[0] or orders[1] > _HIGHEST_ORDER:
        return slow(orders, order, x)
    size = by_corners(_serves, partial(_moment_size, orders[1]), lambda *box: abs(slow(orders, *box)), abs(order), x)
    return -size if orders[1] % 2 else size
