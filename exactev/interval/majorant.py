"""Quadratics that lie above log f on each box, and the part of the box where they may reach the incumbent."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from exactev.arithmetic.intervals import Intervals
from exactev.arithmetic.rounding import ZERO, Floats
from exactev.formula.algebra import add, terms_of
from exactev.formula.graph import Node
from exactev.formula.sums import distributed
from exactev.interval.expansion import Expansion
from exactev.interval.quadratic import Quadratic, ellipsoid, improved_multipliers
from exactev.interval.squares import Squares, as_square
from exactev.interval.taylor_models import centred

_PASSES = 3  # of the multipliers, each of which gives valid bounds
_ELEMENTS = 12_000  # boxes times rows in one pass, so that the arrays stay in the processor's cache
_MOST_BOXES = 1024


class Contraction(NamedTuple):
    """For each box a bound on log f where that reaches the incumbent, the sides left, and each side's blame."""

    upper: Floats
    lo: Floats
    hi: Floats
    blame: Floats


class _Cube:
    """What is proved so far of a batch of boxes, in the coordinates of their Taylor models."""

    def __init__(self, upper: Floats, size: int, incumbent: float) -> None:
        self.upper, self._incumbent = upper, incumbent
        self.low, self.high = -np.ones((size, len(upper))), np.ones((size, len(upper)))
        self.multipliers = np.zeros((size, len(upper)))

    def under(self, quadratic: Quadratic) -> Floats:
        """Take in a quadratic that lies above log f. Returns about where it is highest."""
        found = ellipsoid(quadratic, self.multipliers)
        self.upper = np.fmin(self.upper, np.fmin(found.height, quadratic.termwise_bound()))
        low, high = found.sides(self._incumbent)
        self.low, self.high = np.fmax(self.low, low), np.fmin(self.high, high)
        self.multipliers = improved_multipliers(self.multipliers, found)
        return np.fmax(np.fmin(found.centre, 1.5), -1.5)

    def contraction(self, lo: Floats, hi: Floats, blame: Floats) -> Contraction:
        centre, radius = centred(Intervals(lo, hi))
        steps = Intervals(self.low.T.clip(-1, 1), np.maximum(self.low, self.high).T.clip(-1, 1))
        is_bounded = radius < 1e300
        kept = Intervals.point(centre) + Intervals.point(np.where(is_bounded, radius, 0.0)) * steps
        lo, hi = np.where(is_bounded, np.maximum(lo, kept.lo), lo), np.where(is_bounded, np.minimum(hi, kept.hi), hi)
        is_empty = (self.low > self.high).any(0) | (lo > hi).any(1)
        return Contraction(np.where(is_empty, -np.inf, self.upper), lo, hi, np.nan_to_num(blame.T))


class Majorant:
    """Squares with negative weights are bounded one observation at a time. The rest has one Taylor model."""

    def __init__(self, objective: Node, names: Sequence[str]) -> None:
        terms = terms_of(distributed(objective))
        squares = {term: square for term in terms if (square := as_square(term)) is not None}
        self._rest = add(*[term for term in terms if term not in squares])
        outputs = [residual for _, residual in squares.values()] + [self._rest] * bool(self._rest.names)
        self._expansion = Expansion(outputs, names)
        self._weights = [self._expansion.constant(weight) for weight, _ in squares.values()]
        self._batch = max(1, min(_MOST_BOXES, _ELEMENTS // self._expansion.rows))

    def contract(self, lo: Floats, hi: Floats, incumbent: float) -> Contraction:
        starts = range(0, len(lo), self._batch)
        parts = [self._contract(lo[at : at + self._batch], hi[at : at + self._batch], incumbent) for at in starts]
        return Contraction(*map(np.concatenate, zip(*parts, strict=True)))

    def _contract(self, lo: Floats, hi: Floats, incumbent: float) -> Contraction:
        count, size = lo.shape
        models = self._expansion.on(lo, hi)
        blame = np.zeros((size, count))
        if self._rest.names:
            model = models.pop()
            upper = model.range.hi.ravel()
            constant = np.broadcast_to(model.terms[()], model.radius.shape)
            rest = Quadratic.of(model.terms | {(): constant}, size).raised(np.ravel(model.remainder))
            for axis, part in model.blame.items():
                blame[axis] = np.ravel(part)
        else:
            upper = np.full(count, np.max(self._expansion.constant(self._rest).hi))
            rest = Quadratic.of({(): upper}, size)
        if not models:
            cube = _Cube(upper, size, incumbent)
            for _ in range(_PASSES):
                cube.under(rest)
            return cube.contraction(lo, hi, blame)
        squares = Squares(self._weights, models, size, self._expansion.row_axis)
        cube = _Cube(Quadratic.of({(): upper}, size).raised(squares.range_bound()).constant, size, incumbent)
        sizes = squares.typical
        for _ in range(_PASSES):
            highest = cube.under(rest.plus(squares.linearised(*squares.minorants(sizes, squares.nonlinear))))
            sizes = 0.25 * sizes + 0.75 * np.abs(squares.at(highest))
        # The residuals of the linear fit are the multipliers of a bound that sees the quadratic terms too.
        multipliers = cube.multipliers
        shares, _ = squares.minorants(sizes, squares.remainder)
        fit = rest.plus(squares.linearised(shares, ZERO))
        for _ in range(_PASSES):
            found = ellipsoid(fit, multipliers)
            multipliers = improved_multipliers(multipliers, found)
        dual = squares.dual(shares * squares.at(found.centre))
        cube.upper = np.fmin(cube.upper, rest.plus(dual).termwise_bound())
        return cube.contraction(lo, hi, blame + squares.blame(sizes))
