"""Quadratics that lie above log f on each box, and the part of the box where they may reach the incumbent."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from exactev.arithmetic.intervals import Intervals
from exactev.arithmetic.rounding import ZERO, Floats, down, up
from exactev.formula.algebra import add, terms_of
from exactev.formula.graph import Node
from exactev.formula.sums import distributed
from exactev.interval.boxes import Boxes
from exactev.interval.expansion import Expansion
from exactev.interval.quadratic import Quadratic, ellipsoid, improved_multipliers
from exactev.interval.squares import Squares, as_square, without_denominators
from exactev.interval.taylor_models import centred

_PASSES = 3  # of the multipliers, each of which gives valid bounds
_ELEMENTS = 12_000  # boxes times rows in one pass, so that the arrays stay in the processor's cache
_MOST_BOXES = 1024


class _Contraction(NamedTuple):
    """For each box a bound on log f where that reaches the incumbent, the sides left, and each side's blame."""

    upper: Floats
    lo: Floats
    hi: Floats
    blame: Floats


class _Cube:
    """What is proved so far of a batch of boxes, in the coordinates of their Taylor models."""

    def __init__(self, upper: Floats, size: int, incumbent: Floats) -> None:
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

    def contraction(self, lo: Floats, hi: Floats, blame: Floats) -> _Contraction:
        centre, radius = centred(Intervals(lo, hi))
        steps = Intervals(self.low.T.clip(-1, 1), np.maximum(self.low, self.high).T.clip(-1, 1))
        is_bounded = radius < 1e300
        kept = Intervals.point(centre) + Intervals.point(np.where(is_bounded, radius, 0.0)) * steps
        lo, hi = np.where(is_bounded, np.maximum(lo, kept.lo), lo), np.where(is_bounded, np.minimum(hi, kept.hi), hi)
        is_empty = (self.low > self.high).any(0) | (lo > hi).any(1)
        return _Contraction(np.where(is_empty, -np.inf, self.upper), lo, hi, np.nan_to_num(blame.T))


class Majorant:
    """Of rest - sum w u^2. The squares are bounded one observation at a time, each with its least weight on the box."""

    def __init__(self, rest: Node, squares: Sequence[tuple[Node, Node]], names: Sequence[str]) -> None:
        self._rest, self._weights = rest, [weight for weight, _ in squares]
        self._expansion = Expansion([*[residual for _, residual in squares], *self._weights, rest], names)
        self._batch = max(1, min(_MOST_BOXES, _ELEMENTS // self._expansion.rows))

    @staticmethod
    def all_of(objective: Node, names: Sequence[str]) -> list["Majorant"]:
        """With the residuals cleared of denominators, if they have any, and as they are."""
        terms = terms_of(distributed(objective))
        squares = {term: square for term in terms if (square := as_square(term)) is not None}
        rest = add(*[term for term in terms if term not in squares])
        forms = [without_denominators(*square) for square in squares.values()], list(squares.values())
        return [Majorant(rest, form, names) for form in forms[forms[0] == forms[1] :]]

    def contract(self, boxes: Boxes, level: float, *, bounds_log_f: bool = True, excess: Floats | None = None) -> Boxes:
        """What is left of the boxes where the formula may reach the level, with each box's `excess` added to it."""
        if not len(boxes):
            return boxes
        levels = np.full(len(boxes), level) if excess is None else down(level - excess)
        batches = [slice(start, start + self._batch) for start in range(0, len(boxes), self._batch)]
        parts = [self._contract(boxes.lo[batch], boxes.hi[batch], levels[batch]) for batch in batches]
        upper, lo, hi, blame = map(np.concatenate, zip(*parts, strict=True))
        is_left = (upper >= levels) & (upper > -np.inf)
        upper = upper if excess is None else up(upper + excess)
        blame *= np.nan_to_num((hi - lo) / (boxes.hi - boxes.lo))
        return Boxes(lo, hi, np.minimum(upper, boxes.upper) if bounds_log_f else boxes.upper, blame)[is_left]

    def _contract(self, lo: Floats, hi: Floats, incumbent: Floats) -> _Contraction:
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
        varying = iter(models[len(self._weights) :])
        weights = [next(varying).range if x.names else self._expansion.constant(x) for x in self._weights]
        squares = Squares(weights, models[: len(weights)], size, self._expansion.row_axis)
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
        return cube.contraction(lo, hi, blame + squares.blame())
