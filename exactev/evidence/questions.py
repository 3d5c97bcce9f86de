"""Asking for suprema under one deadline, and bounding their ratio when that fails."""

from __future__ import annotations

import math
from collections.abc import Collection
from contextlib import suppress
from typing import TYPE_CHECKING, Any

from flint import arb

from exactev.analysis.places import at_point
from exactev.budget import MORE_TIME, answering
from exactev.constants import compare
from exactev.constants.enclosure import float_bounds
from exactev.errors import OutOfTime, Unable, Undecided
from exactev.evidence.checks import check_likelihood
from exactev.evidence.edges import Edge, at_levels
from exactev.evidence.frame import Frame
from exactev.evidence.guards import Guard, check_order
from exactev.evidence.supremum import Supremum
from exactev.evidence.table import highest_places, table_candidates
from exactev.evidence.value import float_pair
from exactev.formula import stated
from exactev.formula.graph import TRUE, Node
from exactev.proof.candidates import Candidate, contenders
from exactev.proof.failure import UNKNOWN, LogBounds, bounds_on, intersected
from exactev.proof.goals import Problem, StatedProblem
from exactev.proof.tree import Proof
from exactev.solver.bounds import RoughBounds, outline_box
from exactev.solver.engine import Engine
from exactev.writing.decimals import outward_mpf

if TYPE_CHECKING:
    from exactev.evidence.local_search import LocalSearch

SECONDS_FOR_BOUNDS = 0.25
_SHARE_FOR_CLIMBS = 0.1  # of the timeout
_GRACE_SECONDS = 0.5  # for climbs, after the timeout
_PATIENT_SECONDS = 1.0


def seconds_to_reserve(timeout: float) -> float:
    """The part of a timeout that is kept for saying what is known, should the question stay undecided."""
    return max(0.0, timeout * _SHARE_FOR_CLIMBS - _GRACE_SECONDS) if timeout < math.inf else 0.0


class Question:
    """The suprema that one answer needs. Those that were found count in the bounds of an answer that was not."""

    def __init__(
        self, engine: Engine, typed: Node, formula: Node, frame: Frame, given: Node, edges: Collection[Edge]
    ) -> None:
        self.engine, self.formula, self.frame, self.given = engine, formula, frame, given
        self._typed, self._edges = typed, edges
        self._found: dict[Node, Supremum] = {}
        self._proved_bounds: dict[Node, LogBounds] = {}
        self._sought: tuple[Node, ...] = ()
        self._has_no_ceiling = False
        self._searches: list[LocalSearch] = []

    def seek(self, *hypotheses: Node) -> tuple[Node, ...]:
        """Say that the answer is the supremum on one hypothesis, or the ratio of those on two."""
        self._sought = hypotheses
        return hypotheses

    def _region(self, hypothesis: Node) -> Node:
        return stated.all_of(self.frame.space, self.given, hypothesis)

    def _from_the_whole(self, hypothesis: Node) -> tuple[list[Candidate], Proof | None] | None:
        """The maximizers over the whole space that lie in the hypothesis, if there are any."""
        with suppress(Unable):
            whole = self._found.get(TRUE) or self.supremum(TRUE)
            candidates = contenders(whole.candidates)
            points = [candidate.point() if candidate.attained else None for candidate in candidates]
            held = [
                x for x, point in zip(candidates, points, strict=True) if point and at_point(point).holds(hypothesis)
            ]
            if len(held) < len(candidates):
                tops = [x for x in held if all(compare(x.value, other.value) >= 0 for other in candidates)]
                may_attain_limits = self.frame.hidden and not all(points)  # as a profile may, within the hypothesis
                held = [] if may_attain_limits or any(candidate.non_isolated for candidate in candidates) else tops
            return (held, whole.proof) if held else None
        return None

    def supremum(self, hypothesis: Node, *, after_the_whole: bool = False) -> Supremum:
        """Solving the whole space first pays where the question covers it anyway."""
        found = self._from_the_whole(hypothesis) if after_the_whole and len(self.frame.variables) > 1 else None
        candidates, proof = found or self._solve(hypothesis)
        if hypothesis == self.given == TRUE and all(candidate.kind == "zero" for candidate in candidates):
            check_likelihood(self.engine, self.formula, self.frame)  # a ready model is not checked beforehand
        if self._edges:
            at_edges = {x: at_levels(self.engine, x, self._edges) for x in contenders(candidates)}
            candidates = [at_edges.get(candidate, candidate) for candidate in candidates]
        answer = Supremum(self._typed, self.frame, hypothesis, self.given, candidates, proof)
        if self.frame.labels is None and found is None:  # the whole space's maximizers have been checked
            self.guard(hypothesis).check_supremum(answer.logarithm, contenders(candidates))
            if hypothesis != TRUE and TRUE in self._found:
                check_order(answer.logarithm, self._found[TRUE].logarithm)
        self._found[hypothesis] = answer
        return answer

    def guard(self, hypothesis: Node) -> Guard:
        return Guard(self._typed, self.formula, self.frame, self._region(hypothesis))

    def _solve(self, hypothesis: Node) -> tuple[list[Candidate], Proof | None]:
        if self.frame.labels is not None:
            places = self.frame.places_in(stated.all_of(self.given, hypothesis))
            return table_candidates(self.formula, highest_places(self.formula, places)), None
        goal = StatedProblem(self.formula, self._region(hypothesis), self.frame.variables)
        try:
            proof = self.engine.prove(goal)
        except Undecided as error:
            self._proved_bounds[hypothesis] = bounds_on(goal, error)
            raise
        return proof.candidates, proof

    def local_search(self, hypothesis: Node) -> LocalSearch:
        from exactev.evidence.local_search import LocalSearch  # a question that is answered globally never needs it

        within = stated.all_of(self.given, hypothesis)
        self._searches.append(LocalSearch(self.formula, self.frame, within, self.supremum))
        return self._searches[-1]

    def add_best(self, undecided: Undecided) -> None:
        """Tell the best point that climbing has found."""
        if self._searches:
            search = max(self._searches, key=lambda search: search.height)
            undecided.best, undecided.local = search.best, search.local

    def correct_advice(self, undecided: Undecided) -> None:
        """A search that has long had a best point, and no upper bound, is held up by a tail or a singularity."""
        if self._has_no_ceiling and self.frame.timeout >= _PATIENT_SECONDS and str(undecided).endswith(MORE_TIME):
            advice = "; f could not be bounded towards an end or a singular point of the space, so narrow the space"
            undecided.args = (str(undecided).removesuffix(MORE_TIME) + advice,)

    def log_bounds(self) -> LogBounds:
        """Bounds on the answer sought. Call this after the deadline's block has ended: it takes time of its own."""
        sides = [intersected(self._log_bounds(x), self._proved_bounds.get(x, UNKNOWN)) for x in self._sought]
        were_searched = [self._proved_bounds.get(x, UNKNOWN) != UNKNOWN for x in self._sought]
        self._has_no_ceiling = any(was and side[1] == math.inf for was, side in zip(were_searched, sides, strict=True))
        return _difference(*sides) if len(sides) == 2 else sides[0] if sides else (-math.inf, math.inf)

    def _log_bounds(self, hypothesis: Node) -> LogBounds:
        bounds = None
        with suppress(Undecided), answering(SECONDS_FOR_BOUNDS):
            if hypothesis in self._found:
                return float_bounds(self._found[hypothesis].logarithm)
            problem = Problem(self.formula, self._region(hypothesis), self.frame.variables)
            bounds = RoughBounds(problem)
            bounds.improve(outline_box(problem))
        lower, upper = (-math.inf, math.inf) if bounds is None else (bounds.lower, bounds.upper)
        search, seconds = self.local_search(hypothesis), max(SECONDS_FOR_BOUNDS, self.frame.timeout * _SHARE_FOR_CLIMBS)
        with suppress(Undecided), answering(seconds / len(self._sought)):
            search.improve_best()
        lower = max(lower, search.height)
        with suppress(OutOfTime), answering(SECONDS_FOR_BOUNDS):
            if self.frame.labels is None:
                self.guard(hypothesis).check_bounds(lower, upper)
        return lower, upper


def _difference(first: LogBounds, second: LogBounds) -> LogBounds:
    return _difference_below(first[0], second[1]), -_difference_below(second[0], first[1])


def _difference_below(first: float, second: float) -> float:
    """Rounded down. It is infinite only where an operand is, and never by overflow."""
    difference = first - second
    if math.isnan(difference):
        return -math.inf
    return difference if math.inf in (first, -second) else math.nextafter(difference, -math.inf)


def exp_bounds(lower: float = -math.inf, upper: float = math.inf, *, at_most: float = math.inf) -> tuple[Any, Any]:
    """Two `mpmath.mpf` around the exponentials."""
    ends = []
    with answering():
        for side, end in enumerate((min(lower, at_most), min(upper, at_most))):
            if abs(end) < 1e18:
                ends.append(outward_mpf(arb(end).exp())[side])
            elif math.isinf(end) or (end > 0) == bool(side):
                ends.append(float_pair(0.0, math.inf)[end > 0])
            else:
                ends.append(outward_mpf(arb(math.copysign(1e18, end)).exp())[side])
    return ends[0], ends[1]


def one_minus(bounds: tuple[Any, Any] | None) -> tuple[Any, Any]:
    from mpmath import fsub

    lower, upper = bounds or float_pair(0.0, 1.0)
    return fsub(1, upper, prec=128, rounding="f"), fsub(1, lower, prec=128, rounding="c")
