"""Floats by their logarithms, for numbers such as 1 + exp(-10^13). They prove nothing, and NaN stands for no value."""

from __future__ import annotations

from typing import Any, NamedTuple

import numpy as np

_LOG_OF_ZERO = -1e200
_NEGLIGIBLE = 1e-11  # the share of a sum below which a part is kept aside, and what is left of it counts as zero
_COARSE = 1e6  # a size that leaves a float few digits for the number, so that a difference may be all noise
_ROUNDING = 1e-14
_LOG_OF_CEILING = 230.0


class Magnitude(NamedTuple):
    """sign * exp(size) * (1 + excess). The excess is too small for a float to hold, and shows when the rest cancels."""

    sign: Any
    size: Any
    excess: Magnitude | None = None

    @staticmethod
    def of(values: Any) -> Magnitude:
        return Magnitude(np.sign(values), np.maximum(np.log(np.abs(values)), _LOG_OF_ZERO))

    @property
    def rounded(self) -> Magnitude:
        return Magnitude(self.sign, self.size)

    def floats(self) -> Any:
        """Past 1e100 only the order is kept, so that x exp(-x) is still small."""
        beyond = np.log(np.maximum(self.size - _LOG_OF_CEILING, 0) + np.e)
        return self.sign * np.exp(np.clip(self.size, -700, _LOG_OF_CEILING)) * beyond

    def negated(self) -> Magnitude:
        return Magnitude(-self.sign, self.size, self.excess)

    def times(self, other: Magnitude) -> Magnitude:
        return Magnitude(self.sign * other.sign, self.size + other.size, _sum(self.excess, other.excess))

    def plus(self, other: Magnitude, keeps_excess: bool = False) -> Magnitude:
        size = np.maximum(self.size, other.size)
        first, second = (x.sign * np.exp(np.maximum(x.size - size, -50)) for x in (self, other))
        both = first + second
        is_coarse = size > _COARSE
        is_left = ~(np.abs(both) <= np.where(is_coarse, 0.05, _NEGLIGIBLE))
        total = Magnitude(np.sign(both) * is_left, np.maximum(size + np.log(np.abs(both) * is_left), _LOG_OF_ZERO))
        if not keeps_excess and is_left.all():
            return total
        aside = _sum(*[x.excess and x.excess.times(x.rounded) for x in (self, other)]) or ZERO
        if keeps_excess:
            smaller = Magnitude(self.sign * other.sign * total.sign, np.minimum(self.size, other.size))
            aside = aside.plus(smaller.only(np.abs(first * second) < _NEGLIGIBLE))
        else:
            aside = choose(is_coarse & (aside.sign == 0), UNKNOWN, aside)
        excess = Magnitude(aside.sign * total.sign, aside.size - total.size).only(is_left) if keeps_excess else None
        return choose(is_left, total, aside)._replace(excess=excess)

    def only(self, where: Any) -> Magnitude:
        return Magnitude(self.sign * where, np.where(where, self.size, _LOG_OF_ZERO))

    def power(self, exponent: float) -> Magnitude:
        sign = self.sign**exponent if exponent != -1 else 1 / self.sign
        excess = self.excess and self.excess.times(Magnitude.of(exponent))
        return Magnitude(sign + 0 * sign, self.size * exponent, excess)  # 0 * oo is NaN

    def log(self) -> Magnitude:
        main = Magnitude.of(np.where((self.sign > 0) & (np.abs(self.size) < 1e99), self.size, np.nan))
        return (
            main
            if self.excess is None
            else choose(np.abs(self.size) < _ROUNDING, self.excess.only(self.sign > 0), main)
        )

    def exp(self, keeps_excess: bool = False) -> Magnitude:
        is_tiny = self.size < np.log(_NEGLIGIBLE)
        size = self.floats() * ~is_tiny
        return Magnitude(1 + 0 * size, size, self.only(is_tiny) if keeps_excess else None)


def _sum(first: Magnitude | None, second: Magnitude | None) -> Magnitude | None:
    return first.plus(second) if first and second else first or second


def choose(where: Any, first: Magnitude, second: Magnitude) -> Magnitude:
    """The first where the mask holds, and else the second."""
    excess = choose(where, first.excess or ZERO, second.excess or ZERO) if first.excess or second.excess else None
    return Magnitude(np.where(where, first.sign, second.sign), np.where(where, first.size, second.size), excess)


ZERO = Magnitude(np.float64(0), np.float64(_LOG_OF_ZERO))
UNKNOWN = Magnitude(np.float64("nan"), np.float64("nan"))
