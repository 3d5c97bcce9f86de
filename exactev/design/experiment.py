"""An experiment: the chance of its outcomes as a formula, and the sets of its parameters, outcomes and sizes."""

from __future__ import annotations

import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

from exactev.analysis.places import at_point
from exactev.budget import check_time
from exactev.errors import InvalidInput, Unable
from exactev.evidence.building import read_member
from exactev.evidence.frame import Frame
from exactev.formula import stated
from exactev.formula.algebra import negate
from exactev.formula.graph import MINUS_INFINITY, ONE, Node, name, number
from exactev.formula.rewrite import restate, substitute
from exactev.proof.candidates import contenders
from exactev.region.first_cell import conjuncts
from exactev.region.lattice import lattice_cases
from exactev.region.line import solve_condition
from exactev.region.spans import Span, hull, span_between, union, whole_count, whole_parts
from exactev.solver.engine import Engine

Point = Mapping[str, Node]
Rows = dict[tuple[int, ...], list[Span]]  # for values of all outcomes but the last, the spans of the last
MOST_OUTCOMES = 4_000_000


def put(node: Node, values: Point) -> Node:
    """A stated formula or condition, with values for some of its names."""
    return substitute(node, values, build=restate)


def is_possible(condition: Node, names: Sequence[str]) -> bool:
    return bool(Engine().supremum(ONE, condition, tuple(names))[0])


def first_points(condition: Node, names: tuple[str, ...], most: int) -> list[Point]:
    """So many points where the condition holds; fewer only if they are all."""
    points: list[Point] = []
    while len(points) < most and (found := Engine().supremum(ONE, condition, names)[0]):
        point = next(filter(None, [candidate.point() for candidate in found if candidate.attained]), None)
        if point is None:
            raise Unable("no point of the hypothesis was found")
        points.append({x: point[x] for x in names})
        condition = stated.all_of(condition, stated.any_of(*[stated.unequal(name(x), point[x]) for x in names]))
    return points


def typical_points(condition: Node, names: tuple[str, ...]) -> list[Point]:
    """At most one, at which to check a total. A wrong formula may still sum to 1 at an end, or where a scale is 1."""
    points = first_points(condition, names, 3)
    if len(names) > 1:  # the first points may differ in one coordinate only
        apart = [stated.unequal(name(x), value) for x in names for value in (ONE, *[point[x] for point in points])]
        points += first_points(stated.all_of(condition, *apart), names, 1)
    return points[-1:]


def whole_numbers(span: Span) -> range:
    return range(int(span.lower.data.p), int(span.upper.data.p) + 1)


def whole_span(first: int, last: int) -> Span:
    return Span(number(first), number(last), False, False)


def runs(spans: list[Span]) -> list[Span]:
    """The same whole numbers, in as few spans with whole ends as can be."""
    found: list[Span] = []
    for span in whole_parts(union(spans)):
        if found and span.lower.data == found[-1].upper.data + 1:
            found[-1] = replace(found[-1], upper=span.upper, upper_open=span.upper_open)
        else:
            found.append(span)
    return found


@dataclass(frozen=True)
class Experiment:
    """`support` is the condition on the outcomes. Until `of_size` fixes them, all may mention the sizes."""

    formula: Node
    frame: Frame
    outcomes: tuple[str, ...]
    support: Node
    size: tuple[tuple[str, Node], ...] = ()

    def of_size(self, size: Point) -> Experiment:
        frame = replace(self.frame, space=put(self.frame.space, size))
        return Experiment(
            put(self.formula, size), frame, self.outcomes, put(self.support, size), (*self.size, *size.items())
        )

    @cached_property
    def are_counts(self) -> bool:
        cases = lattice_cases(self.support)
        kinds = {x in case.integers for case in cases for x in self.outcomes}
        if any(case.scales for case in cases) or (kinds != {True} and (len(kinds) > 1 or len(self.outcomes) > 1)):
            raise InvalidInput(
                'the outcomes must be counts, as in {"k": "0..n"}, or one continuous statistic, as in {"x": "reals"}'
            )
        return kinds == {True}

    @cached_property
    def box(self) -> tuple[Span, ...]:
        """The range of each outcome."""
        return tuple(map(self._range, self.outcomes))

    def _range(self, outcome: str) -> Span:
        parts = [part for part in conjuncts(self.support) if outcome in part.names]
        if all(part.names == {outcome} for part in parts):
            spans = self._solved(stated.all_of(*parts), outcome)
            found = hull(spans) if spans else None
        else:
            lower, upper = (self._highest(side) for side in (stated.negate(name(outcome)), name(outcome)))
            lower = MINUS_INFINITY if lower.op == "infinity" else negate(lower)
            found = span_between(lower, upper, lower.op == "infinity", upper.op == "infinity")
        if found is None:
            raise InvalidInput(f"{outcome} has no possible value{self.where({})}; check the ends of its set")
        return found

    def _highest(self, formula: Node) -> Node:
        candidates = contenders(Engine().supremum(stated.exp(formula), self.support, self.outcomes)[0])
        return max([each.value for each in candidates], key=lambda value: value.rough, default=MINUS_INFINITY)

    def _solved(self, condition: Node, outcome: str) -> list[Span]:
        spans = solve_condition(condition, outcome, integer=self.are_counts)
        return runs(spans) if self.are_counts else spans

    @property
    def count(self) -> float:
        """At least the number of outcomes."""
        return math.prod(map(whole_count, self.box)) if self.are_counts else math.inf

    @cached_property
    def rows(self) -> Rows:
        """All outcomes. Only the last may have no end."""
        return self.rows_in(self.box)

    def rows_in(self, box: Sequence[Span]) -> Rows:
        counts = list(map(whole_count, box)) if len(box) > 1 else []
        if math.prod(counts) > MOST_OUTCOMES:
            raise Unable(f"there are more than {MOST_OUTCOMES:,} outcomes to go through")
        bounded = [span.condition(name(x)) for x, span in zip(self.outcomes, box, strict=True)]
        return dict(self._rows((), conjuncts(stated.all_of(self.support, *bounded))))

    def _rows(self, start: tuple[int, ...], parts: Sequence[Node]) -> Iterator[tuple[tuple[int, ...], list[Span]]]:
        check_time()
        outcome = self.outcomes[len(start)]
        spans = self._solved(stated.all_of(*[part for part in parts if part.names == {outcome}]), outcome)
        if not all(at_point({}).holds(part) for part in parts if not part.names):
            return
        if len(start) + 1 == len(self.outcomes):
            yield start, spans
            return
        for value in (value for span in spans for value in whole_numbers(span)):
            later = [put(part, {outcome: number(value)}) for part in parts if part.names - {outcome}]
            yield from self._rows((*start, value), later)

    def point(self, at: Any) -> Point:
        """A point of the parameters, as the user gives it."""
        return read_member(at, self.frame)

    def values(self, outcome: Sequence[int]) -> Point:
        """The first outcomes by name."""
        return dict(zip(self.outcomes, map(number, outcome), strict=False))

    def where(self, point: Point) -> str:
        """For a message."""
        values = {**dict(self.size), **point}
        return f" at {self.frame.point_text(values)}" if values else ""


def is_finite(rows: Rows) -> bool:
    return not any(span.is_unbounded for spans in rows.values() for span in spans)
