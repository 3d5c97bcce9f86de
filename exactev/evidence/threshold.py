"""Asking the engine whether, and where, log f reaches a level."""

from dataclasses import dataclass

from exactev.constants import compare
from exactev.constants.enclosure import float_bounds
from exactev.errors import Unable
from exactev.formula.graph import Node, name
from exactev.proof.candidates import UNREACHED, Candidate, contenders
from exactev.proof.goals import Problem
from exactev.region.spans import Span, complement, whole_parts
from exactev.solver.engine import Engine


@dataclass(frozen=True)
class Threshold:
    """A level of log f on a problem's region."""

    engine: Engine
    problem: Problem
    level: Node

    def candidates(self, *conditions: Node) -> list[Candidate]:
        """The candidates for the supremum where the conditions hold too, but for those plainly below the level."""
        incumbent = float_bounds(self.level)[0]
        problem = self.problem.also(*conditions).with_incumbent(incumbent)
        return [x for x in contenders(self.engine.solve(problem)) if float_bounds(x.value)[1] >= incumbent]

    def check_tails(self, variable: str, runs: list[Span]) -> None:
        """f is below the level at each whole number outside the runs, but may tend to it as those grow."""
        tails = [gap for gap in whole_parts(complement(runs)) if gap.is_unbounded]
        if any(self.reaching(tail.condition(name(variable))) for tail in tails):
            raise Unable(f"f tends to the level of the set as {variable} grows without end; bound its space")

    def reaching(self, *conditions: Node) -> list[Candidate]:
        """Those that are proved to reach the level. If there is none, the supremum is below it."""
        candidates = [x for x in self.candidates(*conditions) if compare(x.value, self.level) >= 0]
        if candidates and not any(candidate.proved for candidate in candidates):
            raise Unable(UNREACHED)
        return [candidate for candidate in candidates if candidate.proved]
