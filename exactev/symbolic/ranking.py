"""Which of the engine's candidates is the highest in a case."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import islice, permutations
from typing import NamedTuple

from exactev.asymptotics import limit
from exactev.errors import Unable
from exactev.formula import stated
from exactev.formula.algebra import NoValue, add, divide, mul, scale, subtract
from exactev.formula.derivative import derivative
from exactev.formula.forms import singular_parts
from exactev.formula.graph import INFINITY, MINUS_INFINITY, Node, name
from exactev.formula.rational import cancel
from exactev.formula.resolve import Resolver
from exactev.formula.rewrite import substitute
from exactev.formula.signs import NEGATIVE, NON_NEGATIVE, NULL
from exactev.solver.outcome import Candidate
from exactev.symbolic.case import Case, Fork, explore
from exactev.symbolic.emptiness import functions_in
from exactev.symbolic.logarithms import normal_form, same

Point = dict[str, Node]
_MOST_PATHS = 7


class Segment(NamedTuple):
    """One parameter runs from `start` to `end`, upwards if `way` is 1. `point` gives the others as formulas in it."""

    variable: str
    start: Node
    end: Node
    way: int
    point: Point


@dataclass(frozen=True)
class Ranking:
    """For the candidates of this stated formula, which has these parameters, in this case."""

    case: Case
    formula: Node
    names: tuple[str, ...]

    def highest(self, candidates: Iterable[Candidate]) -> list[Node]:
        """Values of log f whose largest is the supremum. There are several only if no closed form tells them apart."""
        resolver = Resolver(self.case)
        live = [rival for rival in candidates if rival.value != MINUS_INFINITY and resolver.holds(rival.where)]
        if any(rival.value == INFINITY and rival.proved and not rival.unsolved for rival in live):
            return [INFINITY]
        if stuck := next((rival.unsolved for rival in live if rival.unsolved), None):
            raise Unable(f"the best {', '.join(stuck)} has no closed form in the constants; put numbers in")
        if all(rival.value != INFINITY for rival in live):
            live = self._unbeaten(live)
        if not all(rival.proved for rival in live):
            raise Unable("the highest point found is not proved to be in the region; put numbers in")
        return [rival.value for rival in live] or [MINUS_INFINITY]

    def _unbeaten(self, live: list[Candidate]) -> list[Candidate]:
        for beats in (self._equals, self._exceeds, self._is_uphill):
            for rival in sorted(live, key=lambda rival: rival.proved):
                if any(other is not rival and beats(other, rival) for other in live):
                    live = [other for other in live if other is not rival]
        return live

    def _equals(self, first: Candidate, second: Candidate) -> bool:
        return same(self.case, first.value, second.value)

    def _exceeds(self, first: Candidate, second: Candidate) -> bool:
        """By algebra. The case is split only on a polynomial, as any other condition says no more than a maximum."""
        gap = normal_form(self.case, subtract(first.value, second.value))
        found = self.case.survey(gap)
        if found.doubt is not None and functions_in(found.doubt):
            return not found.signs & NEGATIVE
        return self.case.decide(gap, NON_NEGATIVE)

    def _is_uphill(self, top: Candidate, bottom: Candidate) -> bool:
        """Whether log f never falls along some path from one to the other, whichever way round they lie."""
        verdicts = explore(self.case, lambda part: replace(self, case=part)._has_path(top, bottom))
        return all(verdict for _, verdict in verdicts)

    def _has_path(self, top: Candidate, bottom: Candidate) -> bool:
        with suppress(NoValue, Unable):
            for path in islice(self._paths(self._place(bottom), self._place(top)), _MOST_PATHS):
                level: Node | None = bottom.value
                for segment in path:
                    level = level and self._climb(level, segment)
                if level is not None and same(self.case, level, top.value):
                    return True
        return False

    def _paths(self, start: Point, end: Point) -> Iterator[list[Segment]]:
        """The straight line, if its slopes are numbers; then the paths that move one parameter at a time."""
        ways = {x: way for x in self.names if (way := self._direction(start[x], end[x]))}
        if len(ways) > 1 and all(value.op != "infinity" for value in (*start.values(), *end.values())):
            lead = next(iter(ways))
            slopes = {x: cancel(divide(subtract(end[x], start[x]), subtract(end[lead], start[lead]))) for x in ways}
            if not any(slope.names for slope in slopes.values()):
                line = {x: add(start[x], mul(slopes[x], subtract(name(lead), start[lead]))) for x in ways}
                yield [Segment(lead, start[lead], end[lead], ways[lead], start | line)]
        for order in permutations(ways):
            yield [
                Segment(x, start[x], end[x], ways[x], start | {done: end[done] for done in order[:step]})
                for step, x in enumerate(order)
            ]

    def _place(self, candidate: Candidate) -> Point:
        """Where the candidate is, or tends to. It only proposes a path, whose ends are checked."""
        point: Point = {}
        for move in reversed(candidate.moves):
            if move.variable in self.names:
                if any(x in point and point[x].op == "infinity" for x in move.target.names):
                    raise Unable("a coordinate follows another to infinity")
                point[move.variable] = substitute(move.target, point)
        if len(point) < len(self.names):
            raise Unable("a coordinate is not known")
        return point

    def _direction(self, start: Node, end: Node) -> int:
        if start == end:
            return 0
        if "infinity" in (start.op, end.op):
            return int(end.data if end.op == "infinity" else -start.data)
        return self.case.sign(subtract(end, start))

    def _climb(self, level: Node, segment: Segment) -> Node | None:
        """The limit of log f at the end of a segment, if it starts at this level and never falls. Else None."""
        variable, start, end, way, point = segment
        others = {x: value for x, value in point.items() if x != variable}
        if any(value.op == "infinity" for value in others.values()):
            return None
        lower, upper = (start, end)[::way]
        between = stated.all_of(stated.less(lower, name(variable)), stated.less(name(variable), upper))
        parts = [part for part, holds in explore(self.case, lambda part: Resolver(part).holds(between)) if holds]
        with suppress(Fork, NoValue, Unable):
            path = self._rising(parts, others, variable, way)
            if path is not None and same(self.case, self._limit(path, variable, start, way), level):
                return self._limit(path, variable, end, -way)
        return None

    def _rising(self, parts: Sequence[Case], others: Point, variable: str, way: int) -> Node | None:
        """log f, if it is one smooth formula in all the parts, with a score that never points backwards."""
        pieces = {Resolver(part, others).likelihood(self.formula) for part in parts}
        if len(pieces) != 1:
            return None
        ((sign, path),) = pieces
        if sign <= 0:
            return None
        slope = scale(way, derivative(path, variable))
        return None if any(part.signs(slope) & NEGATIVE for part in parts) else path

    def _limit(self, path: Node, variable: str, end: Node, side: int) -> Node:
        at_end = {variable: end}
        if end.op != "infinity":
            with suppress(NoValue):
                if not any(self.case.signs(substitute(part, at_end)) & NULL for part in singular_parts(path)):
                    return substitute(path, at_end)
        end = self.case.reduced(end)
        return limit(self.case.reduced(path), variable, end, side, self.case.sign)
