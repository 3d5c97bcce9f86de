"""A parameter that enters a likelihood only through a sum of distances, which can then stand in its place."""

from bisect import bisect_left
from dataclasses import dataclass, replace

from flint import fmpq

from exactev.constants import compare
from exactev.evidence.images import infinity
from exactev.formula import stated
from exactev.formula.algebra import add, scale, subtract
from exactev.formula.distances import SUM, Distances, as_distances, sums_of_distances
from exactev.formula.graph import INFINITY, Node, name, number
from exactev.formula.rewrite import replace as replace_parts
from exactev.formula.rewrite import restate
from exactev.proof.goals import Problem
from exactev.region.spans import Span, union


@dataclass(frozen=True)
class InDistances:
    """The same problem in the sum, which takes every value from its least on as the parameter runs over the line."""

    problem: Problem
    distances: Distances

    @staticmethod
    def of(problem: Problem) -> "InDistances | None":
        sums = sums_of_distances(problem.formula)
        distances = as_distances(sums[0]) if len(sums) == 1 else None
        if distances is None or not distances.is_positive or problem.integers:
            return None
        formula = replace_parts(problem.formula, {sums[0]: name(SUM)}, build=restate)
        if distances.variable in formula.names | problem.condition.names:
            return None
        least = stated.at_most(_at(distances, distances.medians()[0]), name(SUM))
        names = tuple(SUM if x == distances.variable else x for x in problem.names)
        condition = stated.all_of(least, problem.condition)
        return InDistances(replace(problem, formula=formula, condition=condition, names=names), distances)

    def preimage(self, sums: list[Span]) -> list[Span]:
        """The sum is least between the medians, and rises strictly on each side of them."""
        first, last = self.distances.medians()
        found = [Span(number(first), number(last), False, False) for x in sums if x.holds(_at(self.distances, first))]
        for span in sums:
            left, right = ([self._inverse(end, side) for end in (span.lower, span.upper)] for side in (-1, 1))
            found += [Span(left[1], left[0], span.upper_open, span.lower_open)]
            found += [Span(right[0], right[1], span.lower_open, span.upper_open)]
        return union(found)

    def _inverse(self, value: Node, side: int) -> Node:
        if value == INFINITY:
            return infinity(side)
        distances = self.distances
        place = bisect_left(distances.knots, distances.medians()[side > 0])
        knots = distances.knots[place::side]
        passed = max(1, bisect_left(knots, 0, key=lambda knot: compare(_at(distances, knot), value)))
        near = knots[passed - 1]
        far = knots[passed] if passed < len(knots) else near + side
        height = _at(distances, near)
        return add(
            number(near), scale((far - near) / (_at(distances, far).data - height.data), subtract(value, height))
        )


def _at(distances: Distances, x: fmpq) -> Node:
    return distances.line(number(x), lambda knot: bool(x >= knot))
