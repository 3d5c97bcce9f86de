"""What a likelihood set knows of the likelihood at its own ends."""

from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property

from exactev.constants import compare
from exactev.constants.enclosure import float_bounds
from exactev.constants.symmetries import by_own_equations
from exactev.errors import Unable
from exactev.formula import stated
from exactev.formula.graph import Node
from exactev.proof.candidates import Candidate, contenders
from exactev.region.spans import Span, complement
from exactev.solver.engine import Engine


@dataclass(frozen=True)
class Edge:
    """`spans` are exactly the values of `subject` at which the supremum of log f on `region` is at least `level`."""

    formula: Node
    region: Node
    names: tuple[str, ...]
    subject: Node
    spans: tuple[Span, ...]
    level: Node

    @cached_property
    def level_bounds(self) -> tuple[float, float]:
        return float_bounds(self.level)

    def is_level(self, engine: Engine, value: Node) -> bool:
        """Whether the constant is proved to be the level.

        A value that log f takes or approaches outside the set is at most the level, and its supremum at a closed end
        of the set is at least the level. So a number that is both is the level.
        """
        gaps = stated.any_of(*[gap.condition(self.subject) for gap in complement(list(self.spans))])
        outside = self._highest(engine, gaps)
        if value not in outside and not any(_proved_equal(value, other) for other in outside):
            return False
        ends = [span.lower for span in self.spans if not span.lower_open]
        ends += [span.upper for span in self.spans if not span.upper_open]
        at_ends = (self._highest(engine, stated.equal(self.subject, end)) for end in ends)
        return any(tops and all(_proved_equal(value, top) for top in tops) for tops in at_ends)

    def _highest(self, engine: Engine, condition: Node) -> list[Node]:
        """Values of log f where the condition holds, among which is its supremum; none if that is not found."""
        with suppress(Unable):
            found = engine.supremum(self.formula, stated.all_of(self.region, condition), self.names)[0]
            return [candidate.value for candidate in contenders(found)]
        return []


def _proved_equal(first: Node, second: Node) -> bool:
    with suppress(Unable):
        return compare(first, second) == 0
    return False


def at_levels(engine: Engine, candidate: Candidate, edges: Iterable[Edge]) -> Candidate:
    """The candidate, with its value written as the level of a likelihood set if it is one."""
    low, high = float_bounds(candidate.value)
    for edge in edges:
        if high < edge.level_bounds[0] or edge.level_bounds[1] < low:
            continue
        if by_own_equations(candidate.value) == edge.level or edge.is_level(engine, candidate.value):
            return replace(candidate, value=edge.level)
    return candidate
