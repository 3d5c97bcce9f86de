"""Taylor models of the second order, in batches: a polynomial on a box, a remainder, and a range.

The box is written centre + radius * e, with each e_j in [-1, 1]. At every point where a formula has a value, that value
is within `remainder` of the polynomial in e, and in `range`. Arrays have an axis for the boxes and one for the rows.
"""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from functools import cached_property, reduce
from operator import add
from typing import TypeVar

import numpy as np

from exactev.arithmetic.intervals import Intervals
from exactev.arithmetic.rounding import TINY, UNIT, ZERO, Floats, Mask

Key = TypeVar("Key")
Terms = dict[tuple[int, ...], Floats]  # by the axes of the monomial, ascending; () is the constant
Blame = dict[int, Floats]
LARGE = 1e100  # stands for infinity in heuristics
_INFLATION = 1 + 2.0**-36


def rounded_up(bound: Floats) -> Floats:
    """Of sums and products of positive floats, which passed up to 100,000 roundings in turn."""
    return bound * _INFLATION + TINY


def centred(value: Intervals) -> tuple[Floats, Floats]:
    """A finite member, and a radius that reaches both ends from it."""
    if value.lo is value.hi:
        return value.lo, ZERO
    centre = (value.lo + value.hi) * 0.5
    centre = centre if np.isfinite(centre).all() else value.midpoint()
    return centre, rounded_up(np.maximum(value.hi - centre, centre - value.lo))


def _sum(parts: Iterable[Floats]) -> Floats:
    listed = list(parts)
    return reduce(add, listed) if listed else ZERO


def _gather(into: dict[Key, Floats], parts: Mapping[Key, Floats], weight: Floats | None = None) -> dict[Key, Floats]:
    for key, part in parts.items():
        part = part if weight is None else part * weight
        into[key] = into[key] + part if key in into else part
    return into


class TaylorModel:
    """`blame` shares the remainder out among the axes. It only guides the choice of a cut."""

    def __init__(self, terms: Terms, remainder: Floats, blame: Blame, natural: Intervals) -> None:
        """`remainder` must include the rounding of the terms. Where it is infinite or NaN, so may they be."""
        sizes = {key[0]: np.abs(part) for key, part in terms.items() if len(key) == 1}
        linear, quadratic = _sum(sizes.values()), _sum(np.abs(part) for key, part in terms.items() if len(key) > 1)
        remainder, constant = rounded_up(remainder), terms[()]
        reach = rounded_up(linear + quadratic + remainder + 2 * UNIT * np.abs(constant))
        is_finite = reach < 1e300
        reach = reach if is_finite.all() else np.where(is_finite, reach, np.nan)
        hi = np.fmin(natural.hi, constant + reach)
        self.range = Intervals(np.minimum(np.fmax(natural.lo, constant - reach), hi), hi)
        self.centre, self.radius = centred(self.range)
        self._influence = _gather(sizes, blame)
        if not (is_useful := is_finite & (remainder < self.radius)).all():  # the range alone says more
            terms = {key: np.where(is_useful, part, ZERO if key else self.centre) for key, part in terms.items()}
            linear, quadratic = np.where(is_useful, linear, ZERO), np.where(is_useful, quadratic, ZERO)
            remainder = np.where(is_useful, remainder, self.radius)
            self._influence = {axis: np.fmin(part, LARGE) for axis, part in self._influence.items()}
            whole = np.minimum(self.radius, LARGE)
            blame = {
                axis: np.where(is_useful, blame.get(axis, ZERO), part * whole) for axis, part in self.shares.items()
            }
            self._influence = {axis: np.where(is_useful, part, blame[axis]) for axis, part in self._influence.items()}
        self.terms, self.remainder, self.blame = terms, remainder, blame
        self.linear_size, self.higher_size = linear, quadratic

    @staticmethod
    def coordinate(side: Intervals, axis: int) -> TaylorModel:
        centre, radius = centred(side)
        return TaylorModel({(): centre, (axis,): radius}, ZERO, {}, side)

    @cached_property
    def shares(self) -> Blame:
        """How much of the variation is due to each axis."""
        return _gather({}, self._influence, 1 / (_sum(self._influence.values()) + TINY))

    @cached_property
    def magnitude(self) -> Floats:
        """Bounds the polynomial, so that a sum or product of its terms errs by at most UNIT times this."""
        return np.abs(self.terms[()]) + self.linear_size + self.higher_size

    @cached_property
    def _beyond_linear(self) -> Floats:
        """Bounds the value less `centre` and the linear terms."""
        return np.abs(self.terms[()] - self.centre) + self.higher_size + self.remainder

    @property
    def _is_linear(self) -> bool:
        """In one coordinate, so that the cubic terms of its products are few."""
        return len(self.terms) == 2

    def _linear(self) -> list[tuple[int, Floats]]:
        return sorted([(key[0], part) for key, part in self.terms.items() if len(key) == 1], key=lambda pair: pair[0])

    def __mul__(self, other: TaylorModel) -> TaylorModel:
        """xy = ay + bx - ab + (x - a)(y - b), about the centres a and b.

        Of the last product, the linear terms of x times those of y are kept. If x is linear, as a coefficient of a
        curve is, so are its products with the constant and quadratic terms of y: they may cancel over the rows.
        """
        if other._is_linear and not self._is_linear:
            return other * self
        a, b = self.centre, other.centre
        terms: Terms = {(): -a * b}
        _gather(_gather(terms, other.terms, a), self.terms, b)
        kept: Terms = {
            key: part for key, part in other.terms.items() if len(key) == 1 or (self._is_linear and len(key) == 2)
        }
        kept_size, left = other.linear_size, other._beyond_linear
        if self._is_linear:
            kept[()] = other.terms[()] - b
            cubic = _sum(np.abs(part) for key, part in other.terms.items() if len(key) == 3)
            kept_size, left = kept_size + left, other.remainder + cubic
        for axis, slope in self._linear():
            products: Terms = {tuple(sorted((axis, *key))): part for key, part in kept.items()}
            _gather(terms, products, slope)
        a, b = np.abs(a), np.abs(b)
        rounding = a * (other.magnitude + b) + b * self.magnitude + self.linear_size * kept_size
        mine, theirs = self._beyond_linear * other.radius, self.linear_size * left
        remainder = a * other.remainder + b * self.remainder + mine + theirs + 8 * UNIT * rounding
        blame = _gather(_gather({}, other.blame, a), self.blame, b)
        _gather(blame, self.shares, np.fmin((2 * mine + theirs) / 3, LARGE))
        _gather(blame, other.shares, np.fmin((mine + 2 * theirs) / 3, LARGE))
        return TaylorModel(terms, remainder, blame, self.range * other.range)

    def composed(
        self, series: Sequence[Intervals], third: Intervals, is_smooth: Mask, natural: Intervals
    ) -> TaylorModel:
        """A function of this, from three Taylor coefficients at `centre` and the next over `range` (Lagrange)."""
        (value, value_radius), (slope, slope_radius), (curvature, curvature_radius) = map(centred, series)
        terms: Terms = {(): value - slope * self.centre}
        _gather(terms, self.terms, slope)
        linear = self._linear()
        for place, (j, part) in enumerate(linear):
            weighted = part * curvature
            products: Terms = {(j, k): later + later for k, later in linear[place + 1 :]}
            _gather(terms, products | {(j, j): part}, weighted)
        slope, curvature, radius = np.abs(slope), np.abs(curvature), self.radius
        rounding = np.abs(value) + slope * (self.magnitude + np.abs(self.centre)) + curvature * self.linear_size**2
        error = curvature * self._beyond_linear * (radius + self.linear_size)
        error = (
            error + value_radius + (slope_radius + (curvature_radius + third.magnitude() * radius) * radius) * radius
        )
        error = error if is_smooth.all() else np.where(is_smooth, error, np.inf)
        blame = _gather(_gather({}, self.blame, np.fmin(slope, LARGE)), self.shares, np.fmin(error, LARGE))
        return TaylorModel(terms, slope * self.remainder + error + 5 * UNIT * rounding, blame, natural)

    def total(self, axis: int) -> TaylorModel:
        """Over the rows, which lie along this axis."""
        rows = self.radius.shape[axis]

        def over_rows(part: Floats) -> Floats:
            part = np.atleast_2d(part)
            return np.add.reduce(part, axis, keepdims=True) if part.shape[axis] == rows else part * rows

        remainder = over_rows(self.remainder + rows * UNIT * self.magnitude) * (1 + 4 * rows * UNIT)
        terms = {key: over_rows(part) for key, part in self.terms.items()}
        blame = {key: over_rows(part) for key, part in self.blame.items()}
        return TaylorModel(terms, remainder, blame, self.range.sum(axis, keepdims=True))


def weighted_sum(parts: Sequence[tuple[Intervals | None, TaylorModel]], constant: Intervals | None) -> TaylorModel:
    """A weight of None is 1."""
    value, remainder = (ZERO, ZERO) if constant is None else centred(constant)
    terms: Terms = {} if constant is None else {(): value}
    blame: Blame = {}
    magnitude, ranges = np.abs(value), [] if constant is None else [constant]
    for factor, model in parts:
        weight, radius = (None, ZERO) if factor is None else centred(factor)
        size = None if weight is None else np.abs(weight)
        _gather(terms, model.terms, weight)
        _gather(blame, model.blame, size)
        magnitude = magnitude + (model.magnitude if size is None else size * model.magnitude)
        remainder = remainder + (model.remainder if size is None else size * model.remainder)
        remainder = remainder if radius is ZERO else remainder + radius * (model.magnitude + model.remainder)
        ranges.append(model.range if factor is None else model.range * factor)
    return TaylorModel(terms, remainder + (len(parts) + 1) * UNIT * magnitude, blame, reduce(add, ranges))


def from_range(arguments: Sequence[TaylorModel], natural: Intervals) -> TaylorModel:
    """For a function of which nothing is used but its range."""
    blame: Blame = {}
    for argument in arguments:
        _gather(blame, argument.shares)
    return TaylorModel({(): ZERO}, np.full(natural.shape, np.inf), blame, natural)
