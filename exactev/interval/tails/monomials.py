"""Products of exp(a L) L^p over the unbounded sides of a box, each of which has a depth L >= 0."""

from __future__ import annotations

import math
from fractions import Fraction
from functools import cache
from typing import NamedTuple

from exactev.arithmetic.intervals import Intervals

Rate = int | Fraction

_LARGEST_RATE = 1e200  # rates are exact, and may be past the range of floats


class Monomial(NamedTuple):
    rates: tuple[Rate, ...]
    powers: tuple[int, ...]

    @staticmethod
    def one(size: int) -> Monomial:
        return Monomial((0,) * size, (0,) * size)

    @staticmethod
    def depth(side: int, size: int) -> Monomial:
        return Monomial((0,) * size, tuple(int(place == side) for place in range(size)))

    @staticmethod
    def exponential(rates: list[Rate]) -> Monomial:
        return Monomial(tuple(rates), (0,) * len(rates))

    @property
    def weight(self) -> float:
        """Orders monomials roughly by their growth."""
        return float(min(max(sum(self.rates), -_LARGEST_RATE), _LARGEST_RATE)) + sum(self.powers) / 64

    def directions(self) -> list[int]:
        """For each side, 1 if the monomial grows along it, -1 if it decays, else 0."""
        return [(a > 0) - (a < 0) or (p > 0) - (p < 0) for a, p in zip(self.rates, self.powers, strict=True)]


@cache
def times(first: Monomial, second: Monomial, sign: int = 1) -> Monomial:
    """The product, or with a sign of -1 the quotient."""
    rates = tuple(a + sign * b for a, b in zip(first.rates, second.rates, strict=True))
    return Monomial(rates, tuple(p + sign * q for p, q in zip(first.powers, second.powers, strict=True)))


def _peak(rate: Rate, power: int) -> float:
    """The greatest value of exp(-rate L) L^power, rounded well up, for a positive rate and power."""
    if rate < 1 / _LARGEST_RATE:
        return math.inf
    return max(1.0001 * math.prod([power / (float(min(rate, _LARGEST_RATE)) * math.e)] * power), 1e-30)


@cache
def values(monomial: Monomial) -> Intervals:
    """All that it takes."""
    least, most = 1.0, 1.0
    for rate, power in zip(monomial.rates, monomial.powers, strict=True):
        least *= 1 / _peak(rate, -power) if power < 0 < rate else float(power == 0 and rate >= 0)
        most *= _peak(-rate, power) if rate < 0 < power else 1.0 if power == 0 and rate <= 0 else math.inf
        least, most = min(least, 1e200), max(most, 1e-200)  # so that many sides neither overflow nor underflow
    return Intervals(least, most)


def ratio(first: Monomial, second: Monomial) -> Intervals:
    return values(times(first, second, -1))


def dominates(first: Monomial, second: Monomial) -> bool:
    return bool(ratio(second, first).hi < math.inf)


def above_all(monomials: list[Monomial]) -> Monomial:
    """An exponential that dominates each of them."""
    size = len(monomials[0].rates)
    rates = [max(x.rates[side] + Fraction(x.powers[side] > 0, 4) for x in monomials) for side in range(size)]
    return Monomial.exponential(list(rates))
