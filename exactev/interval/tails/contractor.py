"""Drops unbounded boxes by their expansions, and hands those whose sides conflict over to other charts."""

import numpy as np

from exactev.interval.boxes import Boxes, Ruler
from exactev.interval.chart import Chart
from exactev.interval.findings import Findings
from exactev.interval.tails.blow_up import BlowUp, Side
from exactev.interval.tails.bounds import row_terms, tail_bound
from exactev.interval.tails.monomials import Monomial

_ELEMENTS = 200_000  # boxes times rows in one pass
_FAR = 4.0  # from which a bounded side is expanded too, or a third of that if the box's bound is poor
_SHALLOW = 0.5  # the depth in e-folds from which a box is expanded
_DEEP, _DEEPER = 2.5, 6.0  # and from which it is blown up, if its bound is infinite, or finite


class Tails:
    def __init__(self, chart: Chart, findings: Findings, ruler: Ruler, may_blow_up: bool) -> None:
        self._chart, self._findings, self._ruler, self._may_blow_up = chart, findings, ruler, may_blow_up
        self._terms = row_terms(chart.objective)
        self._is_logarithmic = np.array([x in chart.logarithmic for x in chart.names])
        self.handed_over: list[tuple[BlowUp, Boxes]] = []

    def __call__(self, boxes: Boxes) -> Boxes:
        """A side that is far out, though bounded, is taken to reach infinity too."""
        (first, last), origin, by_side = self._chart.sides, self._ruler.origin, self._ruler.depths(boxes)
        is_far = by_side >= np.where(boxes.upper > self._findings.incumbent + self._chart.rows, _FAR / 3, _FAR)[:, None]
        rises = np.isinf(boxes.hi) | (np.isinf(last) & (boxes.lo > origin) & is_far)
        falls = np.isinf(boxes.lo) | (np.isinf(first) & (boxes.hi < origin) & is_far)
        directions, depths = rises.astype(int) - falls, np.where(rises | falls, by_side, np.inf).min(axis=1)
        is_open = (np.isinf(boxes.hi - boxes.lo) == (rises | falls)).all(axis=1)
        lo, hi = np.where(falls, -np.inf, boxes.lo), np.where(rises, np.inf, boxes.hi)
        is_tail = np.isfinite(depths) & (depths >= _SHALLOW)
        is_left, most = np.ones(len(boxes), dtype=bool), 1 + _ELEMENTS // self._chart.rows
        for pattern in np.unique(directions[is_tail], axis=0):
            alike = np.flatnonzero(is_tail & (directions == pattern).all(axis=1))
            for places in np.split(alike, range(most, len(alike), most)):
                group = boxes[places]
                reaches = np.where(self._is_logarithmic, 0.0, self._ruler.distances(group))
                upper, conflicts = tail_bound(self._terms, self._chart.names, lo[places], hi[places], pattern, reaches)
                boxes.upper[places] = np.fmin(group.upper, upper)
                is_left[places] = boxes.upper[places] >= self._findings.incumbent
                deep = places[
                    is_left[places] & (depths[places] >= np.where(upper < np.inf, _DEEPER, _DEEP)) & is_open[places]
                ]
                if len(deep) and conflicts and self._may_blow_up:
                    first, second = self._conflicting_sides(conflicts, pattern)
                    self.handed_over += [(BlowUp(first, second), boxes[deep]), (BlowUp(second, first), boxes[deep])]
                    is_left[deep] = False
        return boxes[is_left]

    def _conflicting_sides(self, conflicts: list[Monomial], pattern: np.ndarray) -> list[Side]:
        """The innermost conflict comes first. A depth that stands against an exponential is itself taken in logarithms."""
        quotient, axes, ruler = conflicts[0], np.flatnonzero(pattern).tolist(), self._ruler
        sides = [quotient.directions().index(way) for way in (1, -1)]
        found = []
        for side in sides:
            axis, is_lesser = axes[side], not quotient.rates[side] and any(quotient.rates[other] for other in sides)
            unit = float(is_lesser) if self._is_logarithmic[axis] else float(ruler.units[axis])
            found.append(Side(axis, int(pattern[axis]), float(ruler.origin[axis]), unit))
        return found
