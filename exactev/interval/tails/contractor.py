"""Drops unbounded boxes by their expansions, and hands those whose sides conflict over to other charts."""

from collections.abc import Callable

import numpy as np

from exactev.arithmetic.rounding import Floats
from exactev.interval.boxes import Boxes, Ruler
from exactev.interval.chart import Chart
from exactev.interval.findings import Findings
from exactev.interval.tails.blow_up import LEAST_DEPTH, BlowUp, Side
from exactev.interval.tails.monomials import Monomial

TailBound = Callable[[Floats, Floats, np.ndarray, Floats, float], tuple[Floats, list[Monomial]]]  # as `tail_bound`
_ELEMENTS = 200_000  # boxes times rows in one pass
_FAR = 1.0  # from which a bounded side is expanded too
_SHALLOW = 0.5  # the depth in e-folds from which a box is expanded
_DEEP, _DEEPER = 2.0, 6.0  # and from which it is blown up, or if its bound is finite and a depth itself is in conflict


class Tails:
    def __init__(self, chart: Chart, findings: Findings, ruler: Ruler, may_blow_up: bool, bound: TailBound) -> None:
        self._chart, self._findings, self._ruler, self._may_blow_up = chart, findings, ruler, may_blow_up
        self._bound = bound
        self._is_logarithmic = np.array([x in chart.logarithmic for x in chart.names])
        self._calls = 0
        self.handed_over: list[tuple[BlowUp, Boxes]] = []

    def __call__(self, boxes: Boxes) -> Boxes:
        """A bounded box that is far out is bounded too, as if its far sides reached infinity."""
        (first, last), origin, depths = self._chart.sides, self._ruler.origin, self._ruler.depths(boxes)
        is_open, is_poor = ~boxes.bounded, boxes.upper > self._findings.incumbent + self._chart.rows
        is_far = (depths >= _FAR) & ~is_open[:, None]
        self._calls += 1
        if self._calls % 2:  # with the others as they are, since along a ridge they may not all be let go
            is_far &= depths == np.where(is_far, depths, 0).max(axis=1, keepdims=True)
        rises = np.isinf(boxes.hi) | (np.isinf(last) & (boxes.lo > origin) & is_far)
        falls = np.isinf(boxes.lo) | (np.isinf(first) & (boxes.hi < origin) & is_far)
        directions, depth = rises.astype(int) - falls, np.where(rises | falls, depths, np.inf).min(axis=1)
        lo, hi = np.where(falls, -np.inf, boxes.lo), np.where(rises, np.inf, boxes.hi)
        reaches = self._ruler.reaches(boxes)
        is_tail, is_left = np.isfinite(depth) & (depth >= _SHALLOW), np.ones(len(boxes), dtype=bool)
        boxes.blame[is_tail & is_poor & (depth >= _DEEP)] = np.nan  # Taylor models are lost so far out
        most = 1 + _ELEMENTS // self._chart.rows
        for pattern in np.unique(directions[is_tail], axis=0):
            alike = np.flatnonzero(is_tail & (directions == pattern).all(axis=1))
            for group in np.split(alike, range(most, len(alike), most)):
                upper, conflicts = self._bound(lo[group], hi[group], pattern, reaches[group], self._findings.incumbent)
                boxes.upper[group] = np.fmin(boxes.upper[group], upper)
                is_left[group] = boxes.upper[group] >= self._findings.incumbent
                is_early = bool(conflicts) and any(conflicts[0].powers)
                deep = group[
                    is_left[group]
                    & is_open[group]
                    & (depth[group] >= np.where(is_early & (upper < np.inf), _DEEPER, _DEEP))
                ]
                if len(deep) and conflicts and self._may_blow_up:
                    one, other = self._conflicting_sides(conflicts, pattern)
                    deep = deep[np.minimum(*[side.least_depths(boxes[deep]) for side in (one, other)]) >= LEAST_DEPTH]
                    self.handed_over += [(BlowUp(one, other), boxes[deep]), (BlowUp(other, one), boxes[deep])]
                    is_left[deep] = False
        return boxes[is_left]

    def _conflicting_sides(self, conflicts: list[Monomial], pattern: np.ndarray) -> list[Side]:
        """Of the innermost conflict. A depth that stands against an exponential is itself taken in logarithms."""
        quotient, axes, ruler = conflicts[0], np.flatnonzero(pattern).tolist(), self._ruler
        sides = [quotient.directions().index(way) for way in (1, -1)]
        found = []
        for side in sides:
            axis, is_lesser = axes[side], not quotient.rates[side] and any(quotient.rates[other] for other in sides)
            unit = float(is_lesser) if self._is_logarithmic[axis] else float(ruler.units[axis])
            found.append(Side(axis, int(pattern[axis]), float(ruler.origin[axis]), unit))
        return found
