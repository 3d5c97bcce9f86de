"""The supremum of a stated formula where a condition holds: the one call that everything above is built on."""

from contextlib import suppress
from dataclasses import replace
from typing import Any

from exactev.analysis.places import at_point
from exactev.budget import check_time
from exactev.constants import compare
from exactev.errors import Unable
from exactev.formula import stated
from exactev.formula.algebra import NoValue, add
from exactev.formula.functions import WAVES
from exactev.formula.graph import FALSE, MINUS_INFINITY, ONE, Node, number
from exactev.region.first_cell import conjuncts, interior
from exactev.region.lattice import LatticeCase, lattice_cases
from exactev.region.line import solve_condition
from exactev.region.spans import LINE, Span
from exactev.solver.angles import by_the_angle
from exactev.solver.bounds import outline
from exactev.solver.changes import about_narrow_feature
from exactev.solver.line import Line
from exactev.solver.outcome import UNREACHED, Candidate, Move, Problem, Step, contenders
from exactev.solver.piece import Piece
from exactev.solver.punctures import punctures_met
from exactev.solver.several import solve_known_cell, solve_several
from exactev.solver.smooth import Smooth
from exactev.solver.tails import by_windows, with_endless_waves
from exactev.solver.windows import (
    one_for_each_family,
    one_period,
    oscillates,
    with_waves_in_sight,
)

_DEEPEST = 60
_MOST_REMEMBERED = 256
_MOST_PUNCTURES = 20


class Engine:
    """Solves problems, and remembers lines and results for later questions about the same likelihood."""

    def __init__(self) -> None:
        self.steps: list[Step] = []
        self._lines: dict[tuple[Node, str, bool], Line] = {}
        self._solved: dict[Problem, tuple[list[Candidate], list[Step]]] = {}
        self._failed: dict[Problem, str] = {}
        self._depth = 0

    def supremum(self, formula: Node, condition: Node, names: tuple[str, ...]) -> tuple[list[Candidate], list[Step]]:
        """Candidates of which the highest is the supremum (none if the region is empty), and the steps taken."""
        self.steps = []
        found = [candidate for case in lattice_cases(condition) for candidate in self._in_case(formula, case, names)]
        if not found and len(names) > 1 and formula != ONE:  # cells where f is zero offer nothing
            with suppress(Unable):
                found = self._zeros(formula, condition, names)
        if not all(rival.proved for rival in found) and not all(rival.proved for rival in contenders(found)):
            raise Unable(UNREACHED)
        return found, self.steps

    def _zeros(self, formula: Node, condition: Node, names: tuple[str, ...]) -> list[Candidate]:
        """Points of a region where f is nowhere positive. Its edge may lack values, so the inside is tried too."""
        for region in (condition, interior(condition)):
            points = [point for case in lattice_cases(region) for point in self._in_case(ONE, case, names)]
            zeros = [replace(x, value=MINUS_INFINITY, kind="zero") for x in points if _has_value(formula, x)]
            if zeros or not points:
                return zeros
        return []

    def _in_case(self, formula: Node, case: LatticeCase, names: tuple[str, ...]) -> list[Candidate]:
        problem = Problem(case.rescaled(formula), case.condition, names, case.integers)
        for _ in range(_MOST_PUNCTURES):
            found = self.solve(problem)
            if case.punctured:
                found = [self._off_the_lattice(problem, case, candidate) for candidate in contenders(found)]
            rivals = contenders(found) if case.punctured else []
            met = [(hole, rival) for rival in rivals for hole in punctures_met(rival, case)]
            # A hole that is already out is approached through points beside it, which are off the lattice.
            holes = [hole for hole, rival in met if not (rival.outside and hole in conjuncts(problem.condition))]
            if not holes:
                originals = {variable: at_point({}).value(value) for variable, value in case.originals().items()}
                return [candidate.after(*map(Move, originals, originals.values())) for candidate in found]
            problem = problem.also(*holes)
        raise Unable("the best points keep falling on whole numbers that the hypothesis leaves out")

    def _off_the_lattice(self, problem: Problem, case: LatticeCase, candidate: Candidate) -> Candidate:
        """Another point of the same plateau, if the marked one falls on a point that is left out."""
        for hole in punctures_met(candidate, case) if candidate.marked else ():
            variable, value = hole.args
            step = 1 / max(abs(slope) for _, slope, _ in case.punctured) / 101
            for beside in (add(value, number(step)), add(value, number(-step))):
                for rival in self.solve(problem.also(stated.equal(variable, beside))):
                    if rival.attained == candidate.attained and compare(rival.value, candidate.value) == 0:
                        return replace(rival, marked=True)
        return candidate

    def solve(self, problem: Problem, smooth: Smooth | None = None) -> list[Candidate]:
        check_time()
        if problem.condition == FALSE:
            return []
        if problem in self._solved:
            self.steps += self._solved[problem][1]
            return self._solved[problem][0]
        if problem in self._failed:
            raise Unable(self._failed[problem])
        if self._depth > _DEEPEST:
            raise Unable("the problem splits into cases too deeply")
        start = len(self.steps)
        self._depth += 1
        try:
            found = self._route(problem, smooth)
        except Unable as reason:
            _make_room(self._failed)
            self._failed[problem] = str(reason)
            raise
        finally:
            self._depth -= 1
        found = contenders(found) if self._depth else found
        if problem.formula == ONE:  # looking for any point is no part of the working
            del self.steps[start:]
        _make_room(self._solved)
        self._solved[problem] = found, self.steps[start:]
        return found

    def _route(self, problem: Problem, smooth: Smooth | None) -> list[Candidate]:
        if smooth is not None and len(problem.names) > 1:
            return solve_known_cell(self, smooth)
        if smooth is not None and not smooth.objective.has(*WAVES):
            with suppress(Unable):
                span = smooth.cell.span(problem.names[0])
                piece = Piece(problem.names[0], span, smooth.objective)
                found = piece.candidates(span, False, problem.floor)
                self.steps.append(piece.step())
                return found
        if not problem.names:
            return _at_the_point(problem)
        if len(problem.names) > 1 or problem.kept:
            return solve_several(self, problem)
        return self._on_line(with_waves_in_sight(problem))

    def _on_line(self, problem: Problem) -> list[Candidate]:
        line = self.line(problem)

        def on_span(span: Span) -> list[Candidate]:
            spans = solve_condition(problem.condition, line.variable, span, line.integer)
            return line.candidates(spans, problem.floor, self.steps)

        if (repeating := one_period(problem)) is not None:
            windows, period = repeating
            self.steps.append(Step("period", problem.names, (period,), problem.condition, "periodicity"))
            return one_for_each_family(contenders([rival for span in windows for rival in on_span(span)]), period)
        if (found := about_narrow_feature(self, problem)) is not None:
            return found
        span = outline(problem, line.variable) if any(map(oscillates, (problem.formula, problem.condition))) else None
        if span is not None and (found := with_endless_waves(self, problem, span, on_span)) is not None:
            return found
        try:
            return on_span(LINE)
        except Unable:
            span = outline(problem, line.variable) or LINE
            found = None if span.is_point else by_the_angle(self, problem) or by_windows(self, problem, span, on_span)
            if found is None:
                raise
            return found

    def line(self, problem: Problem) -> Line:
        key = problem.formula, problem.names[0], bool(problem.integers)
        _make_room(self._lines)
        self._lines[key] = self._lines.pop(key) if key in self._lines else Line(*key)
        return self._lines[key]


def _make_room(memory: dict[Any, Any]) -> None:
    if len(memory) >= _MOST_REMEMBERED:
        del memory[next(iter(memory))]


def _at_the_point(problem: Problem) -> list[Candidate]:
    resolver = at_point({})
    with suppress(NoValue):
        if resolver.holds(problem.condition):
            sign, size = resolver.likelihood(problem.formula)
            return [Candidate(size, (), "point") if sign > 0 else Candidate(MINUS_INFINITY, (), "zero")]
    return []


def _has_value(formula: Node, candidate: Candidate) -> bool:
    with suppress(NoValue):
        return (point := candidate.point()) is not None and bool(at_point(point).likelihood(formula))
    return False
