"""Rough bounds that hold for any stated formula: for tails, and for questions that stay undecided."""

import math
from collections.abc import Sequence
from contextlib import suppress

import numpy as np
from flint import fmpq

from exactev.analysis.places import at_point, logarithm_at
from exactev.arithmetic.intervals import Intervals
from exactev.arithmetic.rationals import from_float
from exactev.constants.enclosure import float_bounds
from exactev.constants.points import from_floats
from exactev.errors import Unable
from exactev.formula import stated
from exactev.formula.algebra import NoValue
from exactev.formula.functions import defined
from exactev.formula.graph import MINUS_ONE, RELATIONS, ZERO, Node, kept_on_node, notes_on, number
from exactev.formula.programs import Floats, Program
from exactev.proof.goals import Problem
from exactev.region.first_cell import conjuncts
from exactev.region.line import is_plain, solve_condition
from exactev.region.spans import LINE, Span, hull

_MOST_BOXES = 512
_ROUNDS = 200


@kept_on_node
def _value(node: Node) -> Node:
    """A formula whose interval value holds the stated one's."""
    node = defined(node)
    op, args = node.op, node.args
    if not node.names and not node.rows:
        with suppress(NoValue):
            return at_point({}).value(node)
        return ZERO
    if op == "piecewise":
        return Node("hull", tuple(map(_value, args[1::2])))
    if op == "lookup":
        return Node("hull", tuple(map(_value, args[1:])))
    if op == "product" or (op == "pow" and args[1].op != "number"):
        size = Node("exp", (_log_size(node),))
        plainly_positive = op == "pow" and args[0].op == "number" and args[0].data > 0
        return size if plainly_positive else Node("hull", (size, Node("mul", (MINUS_ONE, size))))
    if op == "deferred":
        raise Unable("a limit has no interval form")
    return Node(op, tuple(map(_value, args)), node.data)


def _log_size(node: Node) -> Node:
    """A formula whose interval value holds log |node|."""
    node = defined(node)
    op, args = node.op, node.args
    if op == "mul":
        return Node("add", tuple(map(_log_size, args)))
    if op == "product":
        return Node("total", (_log_size(args[0]),), node.data)
    if op == "exp":
        return _value(args[0])
    if op == "pow":
        return Node("mul", (_value(args[1]), _log_size(args[0])))
    return Node("log", (Node("abs", (_value(node),)),))


def _log_ceiling(node: Node) -> Node:
    """A formula whose interval value reaches at least as high as log |node|."""
    if node.op == "mul":
        return Node("add", tuple(map(_log_ceiling, node.args)))
    if node.op == "piecewise" and (cases := [case for case in node.args[1::2] if case != ZERO]):
        return Node("max", tuple(map(_log_ceiling, cases)))
    return _log_size(node)


def value_range(formula: Node, names: Sequence[str], box: Sequence[tuple[float, float]]) -> tuple[float, float]:
    """Bounds on a stated formula throughout a box."""
    return Program([_value(formula)], names).row_range(*zip(*box, strict=True))


def least_by_row(formula: Node, names: Sequence[str], box: Sequence[tuple[float, float]]) -> Floats:
    """The same lower bound, for each row."""
    least = Program([_value(formula)], names).on_intervals([Intervals(*side) for side in box])[0].lo
    return np.broadcast_to(np.ravel(least), formula.rows)  # one bound may serve them all


def halved(lo: Floats, hi: Floats) -> tuple[Floats, Floats]:
    """Each box cut across the side that is widest for its distance from zero."""
    centres = Intervals(lo, hi).midpoint()
    axis = (np.minimum(hi - lo, 2 + 2 * abs(centres)) / (1 + abs(centres)) ** 1.1).argmax(axis=1)
    cut = np.arange(lo.shape[1]) == axis[:, None]
    return np.concatenate([lo, np.where(cut, centres, lo)]), np.concatenate([np.where(cut, centres, hi), hi])


class RoughBounds:
    def __init__(self, problem: Problem) -> None:
        self.problem = problem
        self._height = Program([_log_ceiling(problem.formula)], problem.names)
        self._gaps: dict[Node, Program] = {}
        self.lower, self.upper = -math.inf, math.inf

    def _may_hold(self, condition: Node, lo: Floats, hi: Floats) -> np.ndarray:
        if condition.op in ("and", "or"):
            verdicts = np.array([self._may_hold(part, lo, hi) for part in condition.args], dtype=bool).reshape(
                -1, len(lo)
            )
            return np.asarray(verdicts.all(axis=0) if condition.op == "and" else verdicts.any(axis=0))
        if condition.op not in RELATIONS or condition.op == "!=":
            return np.ones(len(lo), dtype=bool)
        if condition not in self._gaps:
            self._gaps[condition] = Program([_value(side) for side in condition.args], self.problem.names)
        sides = self._gaps[condition].intervals(lo, hi)
        return np.asarray(
            (sides.lo[:, 0] <= sides.hi[:, 1]) & ((condition.op != "==") | (sides.lo[:, 1] <= sides.hi[:, 0]))
        )

    def ceiling(self, box: Sequence[tuple[float, float]]) -> float:
        """A bound on log |f| throughout the box."""
        lo, hi = np.array(box).T
        return float(self._height.intervals(lo[None, :], hi[None, :]).hi[0, 0])

    def improve(self, box: Sequence[tuple[float, float]], goal: float | None = None, rounds: int = _ROUNDS) -> None:
        """Narrow `lower` and `upper` on log f in the box, by halving the highest parts. Stop once `upper` is below the
        goal; with no goal, sample points for `lower` too. The bounds hold whenever this is interrupted."""
        lo, hi = (np.array([[sides[end] for sides in box]]) for end in (0, 1))
        set_aside = -math.inf
        for _ in range(rounds):
            possible = self._may_hold(self.problem.condition, lo, hi)
            lo, hi = lo[possible], hi[possible]
            heights = self._height.intervals(lo, hi).hi[:, 0]
            self.upper = min(self.upper, float(heights.max(initial=set_aside)))
            if not len(lo) or (goal is not None and self.upper < goal):
                return
            order = np.argsort(-heights)
            set_aside = float(heights[order[_MOST_BOXES:]].max(initial=set_aside))
            lo, hi = lo[order[:_MOST_BOXES]], hi[order[:_MOST_BOXES]]
            if goal is None:
                self._sample(Intervals(lo, hi).midpoint())
            lo, hi = halved(lo, hi)

    def _sample(self, centres: Floats) -> None:
        points = np.concatenate([centres, np.rint(centres)])
        points = points[self._may_hold(self.problem.condition, points, points)]
        heights = self._height.intervals(points).lo[:, 0]
        whole = (points == np.rint(points)).all(axis=1)
        for chosen in (heights, np.where(whole, heights, -np.inf)) if len(points) else ():
            if chosen.max() > self.lower:
                point = from_floats(self.problem.names, points[chosen.argmax()])
                with suppress(Unable):
                    height = logarithm_at(self.problem.formula, self.problem.condition, point)
                    self.lower = max(self.lower, float_bounds(height)[0])


def outline(problem: Problem, variable: str) -> Span | None:
    """A span that holds the variable's values in the region, from its plain bounds alone. None if they leave none."""
    notes, key = notes_on(problem.condition), (outline, variable)
    if key not in notes:
        own = [part for part in conjuncts(problem.condition) if part.names == {variable} and is_plain(part)]
        spans = solve_condition(stated.all_of(*own), variable)
        notes[key] = hull(spans) if spans else None
    return notes[key]  # type: ignore[no-any-return]


def float_span(span: Span) -> tuple[float, float]:
    return float_bounds(span.lower)[0], float_bounds(span.upper)[1]


def outline_box(problem: Problem) -> list[tuple[float, float]]:
    return [float_span(outline(problem, variable) or LINE) for variable in problem.names]


def past(end: float, side: int, unit: fmpq) -> Node:
    """A multiple of the unit that is at least one unit beyond the end, on this side."""
    return number(((side * from_float(end) / unit).ceil() + 1) * side * unit)
