"""Exact values that the constants may take, the simplest first. Counterexamples are sought among them."""

from __future__ import annotations

import heapq
from collections import deque
from collections.abc import Iterator
from contextlib import suppress
from itertools import count, islice, takewhile, zip_longest
from random import Random

from exactev.analysis.places import at_point
from exactev.budget import check_time
from exactev.errors import InvalidInput
from exactev.formula import stated
from exactev.formula.graph import Node, number
from exactev.formula.rewrite import restate, substitute
from exactev.region.first_cell import conjuncts
from exactev.region.line import solve_condition
from exactev.region.spans import Span, samples, whole_parts
from exactev.symbolic.constants import Constants, over_reals, whole_names
from exactev.symbolic.definitions import is_observation
from exactev.symbolic.substitution import statistics_of

Point = dict[str, Node]
_SIMPLE_VALUES, _SAMPLES, _LARGEST_SAMPLE = 40, 5, 12


class Trials:
    """`is_exhausted` says that `simplest` has given every point of the domain."""

    def __init__(self, constants: Constants) -> None:
        self._constants, self._chooser = constants, Random(0)
        self._names = tuple(x for x in constants.names if x not in constants.statistics)
        self._domain = stated.all_of(*[part for part in conjuncts(constants.domain) if part.names <= {*self._names}])
        self._integers = whole_names(constants.domain)
        self._order = count()
        self._pending: list[tuple[int, int, Point, Iterator[Node]]] = []
        if self._names:
            self._open({}, 0)

    @property
    def is_exhausted(self) -> bool:
        return not self._pending and not self._constants.statistics

    def simplest(self, steps: int) -> Iterator[Point]:
        """The next points, by the sum of their coordinates' places in order of simplicity."""
        if not self._names:
            yield from self._admissible({})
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
                else:
                    yield from self._admissible(point)

    def scattered(self, draws: int) -> Iterator[Point]:
        """Points ever farther out and nearer to the ends, the same in every run."""
        for draw in range(draws):
            check_time()
            point: Point = {}
            for variable in self._names:
                pools = [samples(span, variable in self._integers) for span in self._spans(point)]
                pool = [value for values in pools for value in values[: 4 + 40 * draw // draws]]
                if not pool:
                    break
                point[variable] = self._chooser.choice(pool)
            if len(point) == len(self._names):
                yield from self._admissible(point)

    def simpler(self, point: Point, variable: str) -> Iterator[Point]:
        """The points that have a simpler value of one coordinate."""
        if self._constants.statistics:
            return
        start = dict(islice(point.items(), self._names.index(variable)))
        for value in takewhile(point[variable].__ne__, islice(self._members(start), _SIMPLE_VALUES)):
            yield from self._admissible({**point, variable: value})

    def _admissible(self, point: Point) -> Iterator[Point]:
        """The point, if it is in the domain. Statistics are those of small samples, as not all values of them occur."""
        if not at_point(point).holds(self._domain):
            return
        sizes = {
            x: at_point(point).value(each.size).rough
            for each in self._constants.statistics.values()
            for x in filter(is_observation, each.names)
        }
        if not sizes:
            yield point
        elif max(sizes.values()) <= _LARGEST_SAMPLE:
            pools = {x: self._observations(x, point) for x in sizes}
            for _ in range(_SAMPLES if all(pools.values()) else 0):
                drawn = {x: self._chooser.choices(pools[x], k=int(size)) for x, size in sizes.items()}
                with suppress(InvalidInput):
                    whole = point | statistics_of(self._constants, point, drawn)
                    if at_point(whole).holds(self._constants.stated_domain):
                        yield whole

    def _observations(self, variable: str, point: Point) -> list[Node]:
        support = substitute(self._constants.supports[variable], point, build=restate)
        members = _members_of(solve_condition(over_reals(support), variable), variable in whole_names(support))
        return [value for value in islice(members, _SAMPLES) if at_point({variable: value}).holds(support)]

    def _open(self, start: Point, rank: int) -> None:
        heapq.heappush(self._pending, (rank, -next(self._order), start, self._members(start)))

    def _members(self, start: Point) -> Iterator[Node]:
        return _members_of(self._spans(start), self._names[len(start)] in self._integers)

    def _spans(self, start: Point) -> list[Span]:
        """What the earlier coordinates leave of the next one."""
        variable = self._names[len(start)]
        known = {*start, variable}
        parts = [part for part in conjuncts(over_reals(self._domain)) if variable in part.names and part.names <= known]
        spans = solve_condition(substitute(stated.all_of(*parts), start, build=restate), variable)
        return whole_parts(spans) if variable in self._integers else spans


def _members_of(spans: list[Span], is_whole: bool) -> Iterator[Node]:
    rows = zip_longest(*map(_whole_members, whole_parts(spans)) if is_whole else map(_real_members, spans))
    return filter(None, (value for row in rows for value in row))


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
