"""Exact values that the constants may take, the simplest first. Counterexamples are sought among them."""

from __future__ import annotations

import heapq
from collections import deque
from collections.abc import Iterator
from itertools import count, islice, takewhile, zip_longest
from random import Random

from exactev.analysis.places import at_point
from exactev.budget import check_time
from exactev.formula import stated
from exactev.formula.graph import Node, number
from exactev.formula.rewrite import restate, substitute
from exactev.region.first_cell import conjuncts
from exactev.region.line import solve_condition
from exactev.region.spans import Span, samples, whole_parts
from exactev.symbolic.constants import Constants, over_reals, whole_names

Point = dict[str, Node]
_SIMPLE_VALUES = 40


class Trials:
    """`is_exhausted` says that `simplest` has given every point of the domain."""

    def __init__(self, constants: Constants) -> None:
        self._names, self._domain = constants.names, constants.domain
        self._integers = whole_names(constants.domain)
        self._order = count()
        self._pending: list[tuple[int, int, Point, Iterator[Node]]] = []
        self._open({}, 0)

    @property
    def is_exhausted(self) -> bool:
        return not self._pending

    def simplest(self, steps: int) -> Iterator[Point]:
        """The next points, by the sum of their coordinates' places in order of simplicity."""
        for _ in range(steps):
            if not self._pending:
                return
            check_time()
            rank, _, start, values = heapq.heappop(self._pending)
            if (value := next(values, None)) is not None:
                heapq.heappush(self._pending, (rank + 1, next(self._order), start, values))
                point = {**start, self._names[len(start)]: value}
                if len(point) < len(self._names):
                    self._open(point, rank)
                elif at_point(point).holds(self._domain):
                    yield point

    def scattered(self, draws: int) -> Iterator[Point]:
        """Points ever farther out and nearer to the ends, the same in every run."""
        chooser = Random(0)
        for draw in range(draws):
            check_time()
            point: Point = {}
            for variable in self._names:
                pools = [samples(span, variable in self._integers) for span in self._spans(point)]
                pool = [value for values in pools for value in values[: 4 + 40 * draw // draws]]
                if not pool:
                    break
                point[variable] = chooser.choice(pool)
            if len(point) == len(self._names) and at_point(point).holds(self._domain):
                yield point

    def simpler(self, point: Point, variable: str) -> Iterator[Point]:
        """The points that have a simpler value of one coordinate."""
        start = dict(islice(point.items(), self._names.index(variable)))
        for value in takewhile(point[variable].__ne__, islice(self._members(start), _SIMPLE_VALUES)):
            if at_point(changed := {**point, variable: value}).holds(self._domain):
                yield changed

    def _open(self, start: Point, rank: int) -> None:
        heapq.heappush(self._pending, (rank, -next(self._order), start, self._members(start)))

    def _members(self, start: Point) -> Iterator[Node]:
        members = _whole_members if self._names[len(start)] in self._integers else _real_members
        return filter(None, (value for row in zip_longest(*map(members, self._spans(start))) for value in row))

    def _spans(self, start: Point) -> list[Span]:
        """What the earlier coordinates leave of the next one."""
        variable = self._names[len(start)]
        known = {*start, variable}
        parts = [part for part in conjuncts(over_reals(self._domain)) if variable in part.names and part.names <= known]
        spans = solve_condition(substitute(stated.all_of(*parts), start, build=restate), variable)
        return whole_parts(spans) if variable in self._integers else spans


def _whole_members(span: Span) -> Iterator[Node]:
    """All of them, from the one nearest to zero."""
    start = span.lower if span.lower.rough > 0 else span.upper if span.upper.rough < 0 else number(0)
    yield start
    for step in count(1):
        beside = [value for side in (1, -1) if span.holds(value := number(start.data + side * step))]
        if not beside:
            return
        yield from beside


def _real_members(span: Span) -> Iterator[Node]:
    """The closed ends, then a simple number in the span and in each part that those before it leave."""
    if span.is_point:
        yield span.lower
        return
    yield from islice(samples(span, False), 2 - span.lower_open - span.upper_open)
    parts = deque([span])
    while True:
        part = parts.popleft()
        inner = part.sample()
        yield inner
        parts += [Span(inner, part.upper), Span(part.lower, inner)]
