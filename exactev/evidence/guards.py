"""Cheap checks of every answer against the formula as it was stated.

Floats look for a point that contradicts the answer, among its maximizers and points scattered around them. Exact
arithmetic must then confirm the contradiction, so a guard can miss a fault but never invents one.
"""

import math
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from functools import cache
from typing import Any

import numpy as np

from exactev.analysis.places import at_point
from exactev.arithmetic.rationals import from_float
from exactev.budget import answering
from exactev.constants import enclose
from exactev.constants.enclosure import float_bounds
from exactev.constants.points import from_floats
from exactev.errors import Undecided
from exactev.evidence.floats import AtFloats
from exactev.evidence.frame import Frame
from exactev.evidence.images import Point, value_at
from exactev.formula import stated
from exactev.formula.algebra import NoValue, subtract
from exactev.formula.graph import MINUS_INFINITY, ROW_OPS, Node, kept_on_node, number, walk
from exactev.formula.programs import Floats
from exactev.formula.rewrite import restate, transform
from exactev.formula.rows import rows_of
from exactev.proof.candidates import Candidate
from exactev.region.first_cell import conjuncts
from exactev.region.spans import Span, complement
from exactev.solver.engine import Engine
from exactev.writing.text import to_text

FAULT = "this is a fault in exactev"
_MOST_POINTS, _FEWEST_POINTS = 96, 3
_EFFORT = 4000  # points times rows
_DEAR_OPS = ("gamma", "loggamma", "erf", "erfc")
_MOST_NODES = 600  # a longer formula is checked with its like terms gathered
_MOST_WRITTEN_OUT = 2000
_MOST_WINNERS = 4
_SHARES = np.linspace(0.01, 0.99, 15)
_TOLERANCE = 1e-8
_SECONDS_TO_CONFIRM = 0.5


class GuardFailure(Undecided):
    """An answer contradicted its own likelihood, and was withheld."""

    def __str__(self) -> str:
        return f"{super().__str__()}; {FAULT}, so please report the question"


@contextmanager
def _confirming() -> Iterator[None]:
    """A suspicion that cannot be confirmed quickly is dropped."""
    try:
        with suppress(NoValue), answering(_SECONDS_TO_CONFIRM):
            yield
    except GuardFailure:
        raise
    except Undecided:
        pass


class Guard:
    """For the answers about one likelihood on one region."""

    def __init__(self, typed: Node, grouped: Node, frame: Frame, region: Node) -> None:
        self.formula = typed if typed is grouped or _size(typed)[0] <= _MOST_NODES else grouped
        self.frame, self.names, self.region = frame, frame.variables, region

    def check_supremum(self, logarithm: Node, candidates: Sequence[Candidate]) -> None:
        """Each point that is said to attain a value does, in the region; and no point around them beats them all."""
        if logarithm.rough == np.inf:
            return
        claims = [x for x in candidates if x.attained and x.value != MINUS_INFINITY][:_MOST_WINNERS]
        points, at = self._around(claims or candidates[:1], len(claims))
        slack: Any = _TOLERANCE
        if self.region.has("integer", "!="):  # scattered points then fall right on the edges, so they get no slack
            slack = np.where(np.arange(len(points))[:, None] < len(claims), _TOLERANCE, 0.0)
        heights = self._heights(at, len(points), slack)
        for claim, height in zip(claims, heights[: len(claims)].tolist(), strict=True):
            value = float_bounds(claim.value)[1]
            if not abs(height - value) <= _TOLERANCE * (10 + abs(value)):
                self._confirm_claim(claim)
        self._check_heights(points[len(claims) :], heights[len(claims) :], float_bounds(logarithm)[1])

    def check_bounds(self, lower: float, upper: float) -> None:
        if lower > upper:
            raise GuardFailure("the bounds on a supremum are out of order")
        if upper < np.inf:
            points, at = self._around([], 0)
            self._check_heights(points, self._heights(at, len(points)), upper)

    def check_set(
        self, engine: Engine, subject: Node, parts: list[tuple[Span, bool]], level: Node, candidates: list[Candidate]
    ) -> None:
        """The set holds the image of each maximizer and of each point above the level. Each of its pieces reaches the
        level, and no gap between two pieces does."""
        claims = [candidate for candidate in candidates if candidate.attained][:_MOST_WINNERS]
        points, at = self._around(claims or candidates[:1], len(claims))
        values = (at.value(subject) * np.ones((len(points), 1)))[:, 0]
        is_high = self._heights(at, len(points)) > float_bounds(level)[1]
        is_high[: len(claims)] = True
        spans = [span for span, _ in parts]
        ends = np.array([[float_bounds(span.lower)[0], float_bounds(span.upper)[1]] for span in spans]).reshape(-1, 2)
        room = _TOLERANCE * abs(values)
        held = (ends[:, :1] <= values + room) & (values - room <= ends[:, 1:]) & is_high
        for place in np.flatnonzero(is_high & np.isfinite(values) & ~held.any(axis=0))[:2]:
            with _confirming():
                point = claims[place].point() or {} if place < len(claims) else from_floats(self.names, points[place])
                value = value_at(subject, point)
                if value and _exceeds(self._logarithm(point), level) and not any(x.holds(value) for x in spans):
                    raise GuardFailure(f"the likelihood set left out {self.frame.point_text(point)}")
        unwitnessed = [part for part, points_in in zip(parts, held, strict=True) if not points_in.any()]
        for span, is_whole in unwitnessed[:_MOST_WINNERS]:
            self._check_slice(engine, subject, span.sample(is_whole), level, is_in=True)
        if len(spans) > 1:
            for gap in [gap for gap in complement(spans) if not (gap.is_unbounded or gap.is_point)][:_MOST_WINNERS]:
                self._check_slice(engine, subject, gap.sample(), level, is_in=False)
        if subject.op == "name":
            self._check_own_conditions(subject.data, [span for span, is_whole in parts if not is_whole], ends)

    def _check_own_conditions(self, variable: str, spans: list[Span], ends: Floats) -> None:
        """From end to end, a parameter's set satisfies the region's conditions on that parameter alone."""
        own = stated.all_of(*[part for part in conjuncts(self.region) if part.names == {variable}])
        if not own.args or not spans:
            return
        inner = (ends.clip(-1e9, 1e9) @ np.array([1 - _SHARES, _SHARES])).reshape(-1, 1)
        for value in inner[~AtFloats({variable: inner}).holds(own, _TOLERANCE)][:2].tolist():
            with _confirming():
                point = {variable: number(from_float(value))}
                if any(span.holds(point[variable]) for span in spans) and at_point(point).holds(own) is False:
                    raise GuardFailure(f"the likelihood set held {variable} = {value:.6g}, outside {to_text(own)}")

    def _check_slice(self, engine: Engine, subject: Node, value: Node, level: Node, *, is_in: bool) -> None:
        with _confirming():
            found = engine.supremum(self.formula, stated.all_of(stated.equal(subject, value), self.region), self.names)
            heights = [candidate.value for candidate in found[0]]
            if all(_exceeds(level, x) for x in heights) if is_in else any(_exceeds(x, level) for x in heights):
                raise GuardFailure(f"the likelihood set {'held' if is_in else 'left out'} the value {to_text(value)}")

    def _around(self, candidates: Sequence[Candidate], kept: int) -> tuple[Floats, AtFloats]:
        """The ends of the first so many candidates' paths, and then points at all scales around the first."""
        centres = [_rough_point(candidate, self.names) for candidate in candidates] or [[0.0] * len(self.names)]
        centre = [x if math.isfinite(x) else 0.0 for x in centres[0]]
        count = min(_MOST_POINTS, max(_FEWEST_POINTS, _EFFORT // _size(self.formula)[1]))
        points = _steps(len(self.names), count, kept).copy("F")
        columns = {x: points[:, place : place + 1] for place, x in enumerate(self.names)}
        for column, middle in zip(columns.values(), centre, strict=True):  # quicker than broadcasting
            column *= 1 + abs(middle)
            column += middle
        if self.region.has("integer"):
            points[kept::2] = np.rint(points[kept::2])
        if kept > 1 or (kept and centre != centres[0]):
            points[:kept] = centres[:kept]
        return points, AtFloats(columns)

    def _heights(self, at: AtFloats, count: int, slack: Any = 0.0) -> Floats:
        """log f, or -oo outside the region."""
        heights, is_inside = np.empty((count, 1)), np.empty((count, 1), dtype=bool)
        heights[:], is_inside[:] = at.log_size(self.formula), at.holds(self.region, slack)
        heights[~is_inside] = -np.inf
        return heights[:, 0]

    def _check_heights(self, points: Floats, heights: Floats, upper: float) -> None:
        is_above = heights > (upper + _TOLERANCE * (10 + abs(upper)) if upper > -np.inf else upper)
        if np.count_nonzero(is_above):
            with _confirming():
                point = from_floats(self.names, points[np.argmax(np.where(is_above, heights, -np.inf))])
                if float_bounds(self._logarithm(point))[0] > upper:
                    raise GuardFailure(f"the supremum that was found is beaten at {self.frame.point_text(point)}")

    def _confirm_claim(self, claim: Candidate) -> None:
        with _confirming():
            point = claim.point() or {}
            if set(self.names) <= set(point):
                height = self._logarithm(point)
                if _exceeds(height, claim.value) or _exceeds(claim.value, height):
                    where = self.frame.point_text({x: point[x] for x in self.names})
                    raise GuardFailure(f"the supremum that was found is not taken at its maximizer, {where}")

    def _logarithm(self, point: Point) -> Node:
        """log f at a point, exactly and row by row; -oo outside the region."""
        resolver = at_point(point)
        if resolver.holds(self.region) is False:
            return MINUS_INFINITY
        is_short = _size(self.formula)[1] <= _MOST_WRITTEN_OUT
        sign, size = resolver.likelihood(
            transform(self.formula, _written_out, build=restate) if is_short else self.formula
        )
        return size if sign > 0 and resolver.holds(self.region) else MINUS_INFINITY


def check_order(part: Node, whole: Node) -> None:
    if float_bounds(part)[0] > float_bounds(whole)[1]:
        raise GuardFailure("the supremum on a hypothesis came out above that on the whole space")


def _written_out(node: Node) -> Node:
    if node.op not in ROW_OPS:
        return node
    rows = list(rows_of(node.args[0], build=restate)) or [node.args[0]] * node.data
    return stated.add(*rows) if node.op == "total" else stated.mul(*rows)


def _exceeds(first: Node, second: Node) -> bool:
    """By enclosures alone."""
    if "infinity" in (first.op, second.op):
        return float_bounds(first)[0] > float_bounds(second)[1] or (first.op != "infinity" and second.data < 0)
    return bool(enclose(subtract(first, second)) > 0)


def _rough_point(candidate: Candidate, names: tuple[str, ...]) -> list[float]:
    point: dict[str, Any] = {}
    for move in reversed(candidate.moves):
        target = move.target
        if target.names:
            known = {x: np.float64(point.get(x, np.nan)) for x in target.names}
            point[move.variable] = AtFloats(known).value(target).item()
        else:
            point[move.variable] = target.rough if target.op in ("number", "infinity") else float(enclose(target))
    return [point.get(x, np.nan) for x in names]


@kept_on_node
def _size(formula: Node) -> tuple[int, int]:
    """Its nodes, and the effort of evaluating it at one point."""
    nodes = walk(formula)
    rows = max((node.data for node in nodes if node.op in ROW_OPS), default=1)
    return len(nodes), rows * (_EFFORT // 12 if formula.has(*_DEAR_OPS) else 1)


@cache
def _steps(size: int, count: int, still: int) -> Floats:
    """So many of no length; then in many directions, from 1/100 to 300 long. Every other one moves one coordinate."""
    places = np.arange(count)[:, None]
    directions = np.sin((places + 1.0) ** 2 * np.arange(1, size + 1))
    directions[1::2] *= places[1::2] // 2 % size == np.arange(size)
    directions *= np.geomspace(0.01, 300, count)[:, None] / np.linalg.norm(directions, axis=1, keepdims=True)
    return np.asfortranarray(np.concatenate([np.zeros((still, size)), directions]))
