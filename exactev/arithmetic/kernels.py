"""Functions of float arrays with a proved relative error, built from + - * /, frexp and ldexp.

Errors are in units of u = 2^-53, to first order; `rounding.below` pays for the rest.
"""

import math
from collections.abc import Callable
from functools import cache
from typing import NamedTuple

import numpy as np
from flint import arb, fmpq

from exactev import budget
from exactev.arithmetic.rounding import ONE, SMALL, ZERO, Floats, constants

CHUNK = 8192  # elements of one pass: its temporaries stay in the processor's cache


class Kernel(NamedTuple):
    """`approximate` maps a vector to values within `units` of the truth, and leaves its argument unchanged.

    A value too small for that comes as any float of its sign under `rounding.SMALL`, so 0 is exact. One past
    `rounding.HUGE` may come as infinite. At an end of the domain the value is the limit.
    """

    approximate: Callable[[Floats], Floats]
    units: float

    def at(self, x: Floats) -> Floats:
        flat = x.ravel()
        if flat.size <= CHUNK:
            return self.approximate(flat).reshape(x.shape)[()]
        values = np.empty(flat.size)
        for start in range(0, flat.size, CHUNK):
            budget.check_time()
            values[start : start + CHUNK] = self.approximate(flat[start : start + CHUNK])
        return values.reshape(x.shape)

    def at_ends(self, lo: Floats, hi: Floats) -> tuple[Floats, Floats]:
        if lo is hi:
            values = self.at(lo)
            return values, values
        if 2 * lo.size > CHUNK:
            return self.at(lo), self.at(hi)
        values = self.at(np.array((lo, hi)))
        return values[0], values[1]


def kernel(units: float) -> Callable[[Callable[[Floats], Floats]], Kernel]:
    return lambda approximate: Kernel(approximate, units)


def horner(x: Floats, coefficients: tuple[Floats, ...]) -> Floats:
    """The polynomial with no constant term and these coefficients, highest first."""
    value = x * coefficients[0]
    for coefficient in coefficients[1:]:
        value += coefficient
        value *= x
    return value


def integer_power(x: Floats, exponent: int) -> Floats:
    """Within exponent - 1 units. No partial power underflows or overflows unless the result does."""
    value = x
    for bit in bin(exponent)[3:]:
        value = value * value
        if bit == "1":
            value *= x
    return value


_TWO, _LN2, _ROOT_HALF = constants(2.0, 0.6931471805599453, math.sqrt(0.5))

_EXP_BITS = 11
_EXP_STEPS = 1 << _EXP_BITS
# log 2 as a head of 29 bits, whose product with an integer under 2^22 is exact, and the nearest float to the rest.
_LN2_HEAD, _LN2_TAIL = float.fromhex("0x1.62e42ffp-1"), -4.2009150726810846e-11
_STEP_HEAD, _STEP_TAIL, _PER_STEP = constants(_LN2_HEAD / _EXP_STEPS, _LN2_TAIL / _EXP_STEPS, _EXP_STEPS / _LN2)
_EXP_LEAST, _EXP_MOST = constants(-700.0, 710.0)  # beyond them exp is under SMALL, or overflows
_EXP_MASK, _EXP_SHIFT = np.array(_EXP_STEPS - 1, np.int32), np.array(_EXP_BITS, np.int32)
_EXPM1 = constants(1 / 6, 1 / 2, 1.0)


@cache
def _powers_of_two() -> Floats:
    """2^(j/2048), from fixed-point integers that are right to 100 bits."""
    step = 2 << 128
    for _ in range(_EXP_BITS):
        step = math.isqrt(step << 128)
    powers = [1 << 128]
    for _ in range(_EXP_STEPS - 1):
        powers.append(powers[-1] * step >> 128)
    return np.ldexp([float(power) for power in powers], -128)


@kernel(2.4)
def exp(x: Floats) -> Floats:
    # x = k log(2)/2048 + r with |r| < 1.7e-4, and exp x = T + T (exp r - 1) for T = 2^(k/2048). The table and the last
    # sum cost 1 each, the remainder r^4/24 costs 0.32, and every other rounding is relative to r: under 0.01 in all.
    r = np.maximum(x, _EXP_LEAST)
    np.minimum(r, _EXP_MOST, out=r)
    steps = np.rint(r * _PER_STEP)
    r -= steps * _STEP_HEAD
    r -= steps * _STEP_TAIL
    k = steps.astype(np.int32)
    table = _powers_of_two().take(k & _EXP_MASK)
    value = horner(r, _EXPM1)
    value *= table
    value += table
    return np.ldexp(value, k >> _EXP_SHIFT)


_LOG_STEPS, _TWICE_LOG_STEPS = constants(256.0, 512.0)
_ATANH = constants(2 / 5, 2 / 3)


@cache
def _logarithms() -> Floats:
    """The nearest floats to log(1 + j/256), placed so that j from -76 to 256 is the index."""
    with budget.precision(100):
        return np.array([float(arb(1 + j / 256).log()) for j in (*range(257), *range(-76, 0))])


def _log1p(t: Floats) -> Floats:
    """log(1 + t) for -0.293 < t <= 1, within 6.2 units."""
    # With c = j/256 nearest to t it is T + P, for T = log(1 + c), P = 2 atanh s and s = (t - c)/(2 + c + t), whose
    # numerator is exact. As |s| < 0.0014, P costs 3 for two sums and a quotient and 0.1 for the rest, its remainder
    # included. T and the last sum cost 1 each, and |P| and |T| are at most 1.01 and 2.01 times the result.
    scaled = t * _LOG_STEPS
    j = np.rint(scaled)
    s = scaled - j
    scaled += j + _TWICE_LOG_STEPS
    s /= scaled
    value = horner(s * s, _ATANH)
    value *= s
    s += s
    value += s
    value += _logarithms().take(j.astype(np.intp))
    return value


@kernel(6.2)
def log(x: Floats) -> Floats:
    # x = 2^e m with m within a factor sqrt 2 of 1. If e is not 0 the result is at least |log m| and |e log 2|/2, and
    # dwarfs P above. Then log m costs 2.1, e log 2 costs 2 (0.31 + 1), and their sum 1.
    m, e = np.frexp(x)
    regular = (m > ZERO) & (m < ONE)
    if np.count_nonzero(regular) < x.size:
        return np.where(regular, log.approximate(np.where(regular, x, ONE)), np.where(x > 0, math.inf, -math.inf))
    doubled = (m < _ROOT_HALF).astype(np.int32)
    e -= doubled
    value = _log1p(np.ldexp(m, doubled) - ONE)
    value += e * _LN2
    return value


@kernel(9.6)
def softplus(x: Floats) -> Floats:
    # log1p does not magnify the 2.4 of exp, and adds 6.2. The sum of two positive terms adds 1.
    return _log1p(exp.approximate(-np.abs(x))) + np.maximum(x, ZERO)


@kernel(4.4)
def sigmoid(x: Floats) -> Floats:
    return ONE / (ONE + exp.approximate(-np.maximum(x, _EXP_LEAST)))


@kernel(4.0)
def cosh(x: Floats) -> Floats:
    # The smaller term costs 3.4 and is at most half of the sum, which costs 1.
    growth = exp.approximate(np.abs(x))
    return (growth + ONE / growth) / _TWO


_SINH = constants(*(1 / math.factorial(n) for n in range(19, 1, -2)))


@kernel(4.4)
def sinh(x: Floats) -> Floats:
    # From 1 on, the difference costs at most (2.4 e + 3.4/e)/(e - 1/e) + 1. Below 1, the series after its first term
    # is under 0.15 of the result and costs 5 of its own size; the last sum adds 1 and the remainder 0.001.
    size = np.abs(x)
    growth = exp.approximate(size)
    return np.where(size < ONE, x + x * horner(x * x, _SINH), np.copysign((growth - ONE / growth) / _TWO, x))


@kernel(9.5)
def tanh(x: Floats) -> Floats:
    x = np.minimum(np.maximum(x, -20.0), 20.0)  # 1 - tanh 20 is 0.08 units
    return sinh.approximate(x) / cosh.approximate(x)


HIGHEST_POLYGAMMA = 8
_SHIFTS = np.arange(13.0)[:, None]


@cache
def polygamma_size(order: int) -> Kernel:
    """order! times the sum of (x + k)^-s over k >= 0, for s = order + 1 from 2 to 9 and x >= 0."""
    s = order + 1
    series = constants(
        *(float(fmpq.bernoulli(n) * math.comb(s + n - 2, n) / order) for n in range(16, 0, -2)),
    )

    def approximate(x: Floats) -> Floats:
        # Twelve terms cost 3s - 1 each and pass six sums. The rest is Euler-Maclaurin, whose remainder is under its
        # first omitted term, 0.01 units; it costs at most 3s + 3 and passes one sum. The factorial costs 1, and so
        # do terms that underflow while the result does not.
        inverses = ONE / (x + _SHIFTS)
        head = np.add.reduce(np.add.reduce(integer_power(inverses[:12], s).reshape(3, 4, x.size)))
        w = inverses[12]
        tail = integer_power(w, order) * (1 / order + (w / _TWO + horner(w * w, series)))
        return np.maximum((head + tail) * math.factorial(order), SMALL / 2)

    return Kernel(approximate, 3 * s + 7)
