"""Exact rationals: sizes, conversions and simple representatives."""

import math
from collections.abc import Iterable
from functools import reduce

from flint import fmpq, fmpq_poly, fmpz

from exactev.errors import Unable

MAX_EXACT_BITS = 1 << 22  # FLINT aborts the process on numbers that outgrow memory, so sizes are checked first
_ZERO = fmpz(0)


def bit_size(value: fmpq) -> int:
    return int(value.height_bits())


def nearest_float(value: fmpq) -> float:
    """Round to nearest, or to an infinity past the range of floats."""
    try:
        return int(value.p) / int(value.q)
    except OverflowError:
        return math.inf if value > 0 else -math.inf


def from_float(value: float) -> fmpq:
    """The exact binary value of a float."""
    if not math.isfinite(value):
        raise Unable("a number in the working is past the range of floats")
    return fmpq(*value.as_integer_ratio())


def rational_sign(value: fmpq) -> int:
    return 0 if not value else 1 if value.p > _ZERO else -1  # several times quicker than comparing the rational


def simplest_between(lower: fmpq, upper: fmpq) -> fmpq:
    """The rational of least denominator in the closed interval, by continued fractions."""
    if lower <= 0 <= upper:
        return fmpq(0)
    if upper < 0:
        return -simplest_between(-upper, -lower)
    terms = []
    while lower.ceil() > upper:
        whole = lower.floor()
        terms.append(whole)
        lower, upper = 1 / (upper - whole), 1 / (lower - whole)
    value = fmpq(lower.ceil())
    for whole in reversed(terms):
        value = whole + 1 / value
    return value


def height(polynomial: fmpq_poly) -> int:
    """The bits of its longest numerator and of its denominator."""
    return int(polynomial.numer().height_bits() + polynomial.denom().bit_length())


def common_measure(rationals: Iterable[fmpq]) -> fmpq:
    """The largest rational of which each is a whole multiple."""
    return reduce(fmpq.gcd, rationals, fmpq(0))


def prime_powers(value: fmpq) -> list[tuple[fmpz, int]]:
    """The primes of a rational with their exponents, which are negative for the denominator."""
    return [(prime, side * count) for side, whole in ((1, value.p), (-1, value.q)) for prime, count in whole.factor()]
