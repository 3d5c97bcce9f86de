"""A stated formula's logarithm on many boxes of sizes and outcomes at once."""

import itertools
import math
from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from exactev.analysis.places import has_whole_coefficients
from exactev.arithmetic.intervals import Intervals
from exactev.constants.enclosure import float_bounds
from exactev.design.cases import Answers, DecisionTree, Question
from exactev.design.experiment import Experiment
from exactev.formula.algebra import NoValue, scale, split_coefficient, terms_of
from exactev.formula.derivative import derivative
from exactev.formula.graph import MINUS_INFINITY, Node
from exactev.formula.programs import Floats, Program
from exactev.formula.resolve import Resolver
from exactev.formula.signs import NEGATIVE, NULL, POSITIVE
from exactev.region.spans import Span

_HALF = Intervals.point(np.float64(0.5))
_POWERS = 2.0 ** np.arange(-40, 51)
_MOST_ZOOMS = 24
_LARGEST_WHOLE = 2.0**52  # beyond it, a float may stand for another whole number than the one meant


class Expansion(NamedTuple):
    """For each box, the value at its centre and the slopes throughout it. Where nothing is known they are infinite."""

    centre: Intervals
    slopes: Intervals

    def range(self, lo: Floats, hi: Floats) -> Intervals:
        """By the mean value theorem."""
        reach = (Intervals.point(hi) - Intervals.point(lo)) * _HALF
        change = (Intervals.point(np.where(hi > lo, self.slopes.magnitude(), 0.0)) * reach).sum(1).hi
        found = self.centre + Intervals(-change, change)
        is_infinite = np.isinf(self.centre.lo) & (self.centre.lo == self.centre.hi)
        return Intervals(*[np.where(is_infinite, self.centre.lo, end) for end in (found.lo, found.hi)])


class OnBoxes:
    """`task` gives a smooth formula or an infinity. A box has sides for `fixed`, which are points, then for `names`."""

    def __init__(
        self, task: Callable[[Resolver], Node], fixed: Sequence[str], names: Sequence[str], integers: frozenset[str]
    ) -> None:
        self._tree, self._names, self._all, self._integers = DecisionTree(task), names, (*fixed, *names), integers
        self._programs: dict[tuple[Node, ...], Program] = {}

    def expansion(self, lo: Floats, hi: Floats) -> Expansion:
        centre, slopes = (
            Intervals(np.full(shape, -np.inf), np.full(shape, np.inf))
            for shape in (len(lo), (len(lo), len(self._names)))
        )
        is_rounded = (np.maximum(-lo, hi) > _LARGEST_WHOLE) & [x in self._integers for x in self._all]
        pending: list[tuple[Answers, np.ndarray]] = [((), np.flatnonzero(~is_rounded.any(1)))]
        while pending:
            answers, rows = pending.pop()
            found = self._tree.after(answers)
            if isinstance(found, Question):
                sides = zip((True, False), self._answer(found, lo[rows], hi[rows]), strict=True)
                pending += [((*answers, answer), rows[where]) for answer, where in sides if where.any()]
            elif isinstance(found, NoValue):
                continue
            elif found.op == "infinity":
                centre.lo[rows] = centre.hi[rows] = found.rough
                slopes.lo[rows] = slopes.hi[rows] = 0.0
            else:
                middle = (Intervals.point(lo[rows]) + Intervals.point(hi[rows])) * _HALF
                is_point = lo[rows] == hi[rows]
                ends = [np.where(is_point, lo[rows], end) for end in (middle.lo, middle.hi)]
                value = self._enclose((found,), *ends)
                centre.lo[rows], centre.hi[rows] = value.lo[:, 0], value.hi[:, 0]
                if len(wide := rows[~is_point.all(1)]):
                    value = self._enclose(tuple(derivative(found, x) for x in self._names), lo[wide], hi[wide])
                    slopes.lo[wide], slopes.hi[wide] = value.lo, value.hi
        return Expansion(centre, slopes)

    def _enclose(self, nodes: tuple[Node, ...], lo: Floats, hi: Floats) -> Intervals:
        if nodes not in self._programs:
            self._programs[nodes] = Program(nodes, self._all)
        return self._programs[nodes].intervals(lo, hi)

    def _answer(self, question: Question, lo: Floats, hi: Floats) -> tuple[np.ndarray, np.ndarray]:
        """The boxes for which it is yes throughout, and those for which it is no."""
        node, mask = question.node, question.mask
        if mask is None and has_whole_coefficients(node, self._integers):
            return np.ones(len(lo), bool), np.zeros(len(lo), bool)
        if mask is not None:
            node = scale(math.lcm(*[int(split_coefficient(term)[0].q) for term in terms_of(node)]), node)
        value = self._enclose((node,), lo, hi)[:, 0]
        if mask is None:
            return np.zeros(len(lo), bool), np.ceil(value.lo) > value.hi
        if has_whole_coefficients(node, self._integers):  # this undoes the outward rounding, and so finds exact zeros
            value = Intervals(np.ceil(value.lo), np.floor(value.hi))
        signs = NEGATIVE * ~(value.lo >= 0) + NULL * ~value.excludes_zero() + POSITIVE * ~(value.hi <= 0)
        return signs & ~mask == 0, signs & mask == 0


def log_chances(experiment: Experiment, formula: Node, sizes: Sequence[str] = ()) -> OnBoxes:
    """Of a formula in the outcomes and the sizes, which is 0 outside the support."""

    def task(resolver: Resolver) -> Node:
        return resolver.likelihood(formula)[1] if resolver.holds(experiment.support) else MINUS_INFINITY

    return OnBoxes(task, sizes, experiment.outcomes, integers_of(experiment, sizes))


def integers_of(experiment: Experiment, sizes: Sequence[str]) -> frozenset[str]:
    return frozenset((*sizes, *experiment.outcomes * experiment.are_counts))


def bulk(chances: OnBoxes, sizes: Sequence[int], box: Sequence[Span], are_counts: bool, depth: float) -> Floats:
    """A guess at a box outside which the log chance is `depth` below its top, as (outcomes, 2). It proves nothing."""
    steps = {1: 65, 2: 25}.get(len(box), 9)
    ends = np.array([(float_bounds(span.lower)[0], float_bounds(span.upper)[1]) for span in box])
    for _ in range(_MOST_ZOOMS):
        grids = [_grid(lower, upper, steps, are_counts) for lower, upper in ends]
        points = np.array(list(itertools.product(*[[size] for size in sizes], *grids)), dtype=float)
        heights = chances.expansion(points, points).centre.lo.reshape(list(map(len, grids)))
        heights = heights + sum(np.ix_(*[np.log(np.gradient(x)) if len(x) > 1 else np.zeros(1) for x in grids]))
        kept = np.argwhere(heights >= heights.max() - depth)
        narrower = [
            (grid[max(first - 1, 0)], grid[min(last + 1, len(grid) - 1)])
            for grid, first, last in zip(grids, kept.min(0), kept.max(0), strict=True)
        ]
        widths, ends = np.diff(ends), np.array(narrower)
        if (np.diff(ends) >= 0.7 * widths).all():
            break
    return ends


def _grid(lower: float, upper: float, steps: int, is_whole: bool) -> Floats:
    if math.isfinite(upper - lower):
        grid = np.linspace(lower, upper, steps)
    else:
        origin = next(filter(math.isfinite, (lower, upper, 0.0)))
        grid = np.clip(origin + np.concatenate([-_POWERS, [0.0], _POWERS]), lower, upper)
    return np.unique(np.rint(grid) if is_whole else grid)
