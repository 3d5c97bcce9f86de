"""Batched interval arithmetic that trusts only IEEE 754."""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import Any

import numpy as np
from flint import arb, fmpq

from exactev.arithmetic import kernels
from exactev.arithmetic.rationals import from_float, nearest_float
from exactev.arithmetic.rounding import HUGE, ONE, TINY, UNIT, ZERO, Floats, Mask, above, below, down, sum_below, up

LONGEST_PRODUCT = 64  # higher powers go through exp and log

_NUMPY = (np.ndarray, np.float64)

# Once glibc has freed a block this large it keeps smaller ones for reuse. Until then it returns each temporary of
# 10,000 elements to the system, and page faults take most of the time. The block itself is never touched.
np.empty(1 << 21)


class Intervals:
    """Closed intervals [lo, hi] of real numbers. The ends are float64 arrays or scalars of one shape, and broadcast.

    The result of an operation holds its value at every real point of the arguments where it has one. So domains are
    clipped: log [-1, 2] is [-inf, log 2] and 1/[0, 2] is [1/2, inf]. Where no point has a value, the result is some
    interval. Ends may be infinite but members are not, so 0 * [1, inf] is 0. No end is NaN, lo is never +inf and hi
    never -inf. Rounding never takes an end across zero.

    Ends are shared between results, so never write to them. The caller silences numpy, as `budget.answering` does.
    """

    __slots__ = ("hi", "lo")

    def __init__(self, lo: Floats, hi: Floats) -> None:
        self.lo: Floats = lo if type(lo) in _NUMPY else np.float64(lo)
        self.hi: Floats = hi if type(hi) in _NUMPY else np.float64(hi)

    @staticmethod
    def point(values: Floats) -> Intervals:
        """Finite floats, taken as exact. Operations on points do half the work."""
        values = np.asarray(values, np.float64)[()]
        return Intervals(values, values)

    @staticmethod
    def around(values: Floats) -> Intervals:
        """Holds every real whose nearest float is given."""
        x = np.asarray(values, np.float64)[()]
        return Intervals(below(x, 0, lambda: x <= 0), above(x, 0, lambda: x >= 0))

    @staticmethod
    def of_rational(value: fmpq) -> Intervals:
        x, bottom = np.float64(nearest_float(value)), int(value.q)
        if bottom.bit_count() == 1 and (value.height_bits() <= 53 or (math.isfinite(x) and from_float(x) == value)):
            return Intervals(x, x)
        return Intervals(below(x, 0, lambda: value < 0), above(x, 0, lambda: value > 0))

    @staticmethod
    def of_ball(ball: arb) -> Intervals:
        return Intervals(*ends_of(ball))

    @staticmethod
    def approximately(lo: Floats, hi: Floats, units: float) -> Intervals:
        """From ends that a `Kernel` with this error gave."""
        return Intervals(below(lo, units, lambda: lo < ZERO), above(hi, units, lambda: hi > ZERO))

    def balls(self) -> list[arb]:
        """A ball around each, row by row."""
        ends = zip(self.lo.ravel().tolist(), self.hi.ravel().tolist(), strict=True)
        return [arb(low).union(arb(high)) for low, high in ends]

    def __repr__(self) -> str:
        return f"Intervals({self.lo.tolist()}, {self.hi.tolist()})"

    @property
    def shape(self) -> tuple[int, ...]:
        return self.lo.shape  # type: ignore[no-any-return]

    def __getitem__(self, index: Any) -> Intervals:
        lo = self.lo[index]
        return Intervals(lo, lo if self.lo is self.hi else self.hi[index])

    def __neg__(self) -> Intervals:
        lo = -self.hi
        return Intervals(lo, lo if self.lo is self.hi else -self.lo)

    def __abs__(self) -> Intervals:
        if self.lo is self.hi:
            return Intervals.point(abs(self.lo))
        return Intervals(np.maximum(np.maximum(self.lo, -self.hi), ZERO), self.magnitude())

    def __add__(self, other: Intervals) -> Intervals:
        lo = self.lo + other.lo
        return Intervals(down(lo), up(lo if self.lo is self.hi and other.lo is other.hi else self.hi + other.hi))

    def __sub__(self, other: Intervals) -> Intervals:
        lo = self.lo - other.hi
        return Intervals(down(lo), up(lo if self.lo is self.hi and other.lo is other.hi else self.hi - other.lo))

    def __mul__(self, other: Intervals) -> Intervals:
        lo, hi = _extreme_products(self, other)
        return Intervals(
            below(lo, 0, lambda: ((self.lo < ZERO) & (other.hi > ZERO)) | ((self.hi > ZERO) & (other.lo < ZERO))),
            above(hi, 0, lambda: ((self.hi > ZERO) & (other.hi > ZERO)) | ((self.lo < ZERO) & (other.lo < ZERO))),
        )

    def __truediv__(self, other: Intervals) -> Intervals:
        return self * other.reciprocal()

    def reciprocal(self) -> Intervals:
        lo, hi = np.reciprocal(self.hi), np.reciprocal(self.lo)
        if np.count_nonzero(self.excludes_zero()) < lo.size:
            lo = np.where((self.lo < ZERO) & (self.hi >= ZERO) | (self.hi == ZERO), -math.inf, lo)[()]
            hi = np.where((self.lo <= ZERO) & (self.hi > ZERO) | (self.lo == ZERO), math.inf, hi)[()]
        return Intervals(below(lo, 0, lambda: self.lo < ZERO), above(hi, 0, lambda: self.hi > ZERO))

    def power(self, exponent: fmpq) -> Intervals:
        """0^0 is 1, and a fractional power has a value only for a base >= 0."""
        numerator, denominator = int(exponent.p), int(exponent.q)
        if denominator == 1:
            return self._integer_power(numerator)
        if denominator == 2 and abs(numerator) <= LONGEST_PRODUCT:
            return self.sqrt()._integer_power(numerator)
        return (self.log() * Intervals.of_rational(exponent)).exp()

    def _integer_power(self, n: int) -> Intervals:
        if n < 0:
            return self._integer_power(-n).reciprocal()
        if n <= 1:
            return self if n else Intervals.point(np.ones(self.shape))
        base = self if n % 2 else abs(self)  # on which the power is increasing
        if n > LONGEST_PRODUCT:
            return base._signed_power(Intervals.of_rational(fmpq(n)))
        lo = kernels.integer_power(base.lo, n)
        hi = lo if base.lo is base.hi else kernels.integer_power(base.hi, n)
        units = n - 1 if n > 2 else 0
        return Intervals(below(lo, units, lambda: base.lo < ZERO), above(hi, units, lambda: base.hi > ZERO))

    def _signed_power(self, exponent: Intervals) -> Intervals:
        """sign(x) |x|^exponent, which is increasing."""
        ends = np.abs(np.array((self.lo, self.hi)))
        sizes = (Intervals(np.minimum(ends, HUGE), ends).log() * exponent).exp()
        most = np.where(ends > 0, sizes.hi, 0.0)
        return Intervals(
            np.where(self.lo < ZERO, -most[0], sizes.lo[0]), np.where(self.hi < ZERO, -sizes.lo[1], most[1])
        )

    def sqrt(self) -> Intervals:
        base = self.clip(0.0, math.inf)
        return Intervals(down(np.sqrt(base.lo)), up(np.sqrt(base.hi)))

    def exp(self) -> Intervals:
        value = self.increasing(kernels.exp)
        # Staying on the right side of 1 keeps the sign of 1 - exp x.
        return Intervals(np.maximum(value.lo, self.lo >= ZERO), np.minimum(value.hi, ONE / (self.hi <= ZERO)))

    def log(self) -> Intervals:
        return self.increasing(kernels.log)

    def increasing(self, function: kernels.Kernel) -> Intervals:
        """The image under an increasing function."""
        return Intervals.approximately(*function.at_ends(self.lo, self.hi), function.units)

    def decreasing(self, function: kernels.Kernel) -> Intervals:
        return Intervals.approximately(*function.at_ends(self.hi, self.lo), function.units)

    def clip(self, least: float, most: float) -> Intervals:
        """Each member moved to the nearest point of [least, most]."""
        lo = _clipped(self.lo, least, most)
        return Intervals(lo, lo if self.lo is self.hi else _clipped(self.hi, least, most))

    def minimum(self, other: Intervals) -> Intervals:
        return Intervals(np.minimum(self.lo, other.lo), np.minimum(self.hi, other.hi))

    def maximum(self, other: Intervals) -> Intervals:
        return Intervals(np.maximum(self.lo, other.lo), np.maximum(self.hi, other.hi))

    def hull(self, other: Intervals) -> Intervals:
        return Intervals(np.minimum(self.lo, other.lo), np.maximum(self.hi, other.hi))

    def intersect(self, other: Intervals) -> Intervals:
        """Where the two are disjoint, lo > hi: test for that before any further operation."""
        return Intervals(np.maximum(self.lo, other.lo), np.minimum(self.hi, other.hi))

    def where(self, mask: Mask, other: Intervals) -> Intervals:
        """These where the mask holds, and elsewhere the others."""
        return Intervals(np.where(mask, self.lo, other.lo), np.where(mask, self.hi, other.hi))

    def sum(self, axis: int, keepdims: bool = False) -> Intervals:
        # The axis trades places with a new last one, of length 1.
        lo, hi = (end[..., None].swapaxes(axis - (axis < 0), -1) for end in (self.lo, self.hi))
        lo, hi = sum_below(lo), -sum_below(-hi)
        return Intervals(lo, hi) if keepdims else Intervals(lo.squeeze(axis), hi.squeeze(axis))

    def midpoint(self) -> Floats:
        """A finite member: the middle if there is one, else 0 or a point at least 1 beyond the finite end."""
        middle = self.lo * 0.5 + self.hi * 0.5
        if np.count_nonzero(np.isfinite(middle)) < middle.size:
            rightwards = np.clip(2 * self.lo + 1, 0.0, HUGE)
            leftwards = np.clip(2 * self.hi - 1, -HUGE, 0.0)
            middle = np.where(np.isfinite(middle), middle, np.where(self.hi == math.inf, rightwards, leftwards))
        return np.minimum(np.maximum(middle, self.lo), self.hi)  # halving a subnormal rounds

    def magnitude(self) -> Floats:
        """The largest size of a member."""
        return np.maximum(-self.lo, self.hi)

    def excludes_zero(self) -> Mask:
        return (self.lo > ZERO) | (self.hi < ZERO)


def _clipped(x: Floats, least: float, most: float) -> Floats:
    x = np.maximum(x, least)
    return x if most == math.inf else np.minimum(x, most)


def ends_of(ball: arb) -> tuple[float, float]:
    """Floats below and above it."""
    return (_float_below(ball), -_float_below(-ball)) if ball.is_finite() else (-math.inf, math.inf)


def _float_below(ball: arb) -> float:
    end = ball.lower()
    bound = float(end)
    while not arb(bound) <= end:
        bound = math.nextafter(bound, -math.inf)
    return bound


def _extreme_products(a: Intervals, b: Intervals) -> tuple[Floats, Floats]:
    """The least and greatest products of ends, rounded to nearest. NaN stands for 0."""
    # fmin and fmax skip the NaN of 0 * inf. Its 0 comes from b's other end too, unless that is also infinite.
    if a.lo is not a.hi and (b.lo is b.hi or not b.lo.ndim):
        a, b = b, a
    signed = not a.lo.ndim and (a.lo > 0 or a.hi < 0)
    if a.lo is a.hi:
        first = a.lo * b.lo
        if b.lo is b.hi:
            return first, first
        second = a.lo * b.hi
        if signed:
            return (first, second) if a.lo > 0 else (second, first)
        return np.fmin(first, second), np.fmax(first, second)
    if signed:
        for_lo, for_hi = (b.lo, b.hi) if a.lo > 0 else (b.hi, b.lo)
        return np.fmin(a.lo * for_lo, a.hi * for_lo), np.fmax(a.lo * for_hi, a.hi * for_hi)
    first, second = a.lo * b.lo, a.lo * b.hi
    lo, hi = np.fmin(first, second), np.fmax(first, second)
    first, second = a.hi * b.lo, a.hi * b.hi
    if not lo.ndim:
        return np.fmin(np.fmin(lo, first), second), np.fmax(np.fmax(hi, first), second)
    return np.fmin(np.fmin(lo, first, lo), second, lo), np.fmax(np.fmax(hi, first, hi), second, hi)


def stack(parts: Sequence[Intervals], axis: int) -> Intervals:
    """Join along a new axis, after broadcasting."""
    lo = np.stack(np.broadcast_arrays(*(part.lo for part in parts)), axis)
    if all(part.lo is part.hi for part in parts):
        return Intervals(lo, lo)
    return Intervals(lo, np.stack(np.broadcast_arrays(*(part.hi for part in parts)), axis))


def matmul(matrices: Floats, other: Intervals) -> Intervals:
    """(..., k, n) @ (..., n, m) for exact floats on the left, where an entry that is not finite stands for any real.

    Unlike other operations it may take an end across zero, by TINY.
    """
    positive, negative = np.maximum(matrices, 0.0), np.minimum(matrices, 0.0)
    size, finite = other.magnitude(), np.isfinite(matrices)
    # Each term passes a product and at most n sums, in any order, fused or not. TINY pays for every underflow.
    error = (np.abs(matrices) @ size) * (1.001 * UNIT * (matrices.shape[-1] + 1)) + TINY
    lo = positive @ other.lo + negative @ other.hi - error
    hi = positive @ other.hi + negative @ other.lo + error
    if np.isfinite(hi - lo).all() and finite.all() and np.isfinite(size).all():
        return Intervals(down(lo), up(hi))
    left = Intervals(np.where(finite, matrices, -math.inf), np.where(finite, matrices, math.inf))
    return (left[..., None] * other[..., None, :, :]).sum(-2)
