"""Concave problems: a stationary point is the global maximum, and a direction that never falls shows there is none."""

from contextlib import suppress
from dataclasses import dataclass, replace

from exactev.analysis.systems import System
from exactev.constants.points import rough
from exactev.errors import Unable
from exactev.formula.algebra import add, scale
from exactev.formula.graph import ONE, Node, name
from exactev.formula.programs import Floats
from exactev.formula.rewrite import substitute
from exactev.formula.rows import unroll
from exactev.proof.candidates import Candidate, contenders, moves_to
from exactev.proof.goals import FindPoint, Problem
from exactev.proof.steps import Concavity, Nesting
from exactev.region.first_cell import sole_cell
from exactev.solver.concave_program import concave_program
from exactev.solver.recession import Direction, endless_direction
from exactev.solver.reductions.eliminate import Elimination, boundaries
from exactev.solver.reductions.nested import with_outer_maximum
from exactev.solver.reductions.reparametrise import in_coordinates
from exactev.solver.rules import Attempt, Declined, Lemma, Working, rule
from exactev.solver.smooth import Smooth
from exactev.solver.stationary import monotone
from exactev.solver.terminal.points import at_sample

_STEPS_BEFORE_DOUBT = 24


@dataclass(frozen=True)
class Ascent:
    """Newton's method in floats on a concave domain: where it began and stopped, and its next step if unfinished."""

    domain: Smooth
    system: System
    start: dict[str, Node]
    point: Floats
    step: Floats | None

    def recession_direction(self) -> tuple[Direction, int] | None:
        return endless_direction(
            self.domain, self.start, [self.point] if self.step is None else [self.step, self.point]
        )


def ascend(domain: Smooth) -> Working[Ascent]:
    inner = at_sample(domain) or (yield FindPoint(domain.problem.condition, domain.names))
    start = inner[0].point() if inner else None
    if start is None:
        raise Unable("no point was found to start from")
    system = System.gradient_of(domain.steady, domain.names)
    return Ascent(domain, system, start, *system.climb(rough(start, domain.names), _STEPS_BEFORE_DOUBT))


@rule(
    "concave maximum",
    "Let log f be concave on a convex domain, by composition rules. A stationary point in the cell, proved by "
    "Krawczyk's test or interval Newton, is the maximum. If log f is bounded below along a ray, it never falls in "
    "that rational direction, and the supremum is at the far end of each such line.",
)
def concave_maximum(smooth: Smooth) -> Attempt:
    if smooth.concave_domain is None:
        return Declined("log f is not seen to be concave")
    yield Concavity(smooth.names, smooth.objective, smooth.cell.condition())
    ascent = yield from ascend(smooth.concave_domain)
    found = _proved_near(smooth, ascent.system, ascent.point) if ascent.step is None else None
    if found is None and (way := ascent.recession_direction()) is not None:
        return (yield from _along(smooth, *way))
    found = found or _proved_near(smooth, ascent.system, ascent.system.climb(ascent.point, 500)[0])
    return found or Declined("no stationary point was proved in the cell")


@rule(
    "concave program",
    "Let log f, or the fit that a dispersion weighs, be concave where some linear formulas are positive in every row, "
    "and have no value where one is negative. Under linear constraints, a strict local maximum is then the only one. "
    "A barrier method proposes the point and its active constraints.",
)
def concave_under_rows(problem: Problem) -> Attempt:
    if (program := concave_program(problem)) is None:
        return Declined("log f is not concave under many linear constraints")
    if program.nested is not None:
        yield Nesting(program.names, program.objective)
    yield Concavity(program.names, program.objective, problem.condition)
    best, face = program.maximum()
    with suppress(Unable):  # so that it is written as under other hypotheses, and ties are seen
        if face is not None and len(same := contenders((yield Lemma(face)))) == 1 and same[0].attained:
            best = replace(best, value=same[0].value, moves=same[0].moves)
    return [best] if program.nested is None else (yield from with_outer_maximum(program.nested, [best]))


def _proved_near(smooth: Smooth, system: System, approximation: Floats) -> list[Candidate] | None:
    root = system.certify(approximation)
    point = {} if root is None else dict(zip(root.names, root.coordinates, strict=True))
    return None if root is None or smooth.violated(point) else [Candidate.at(point, substitute(smooth.steady, point))]


def _along(smooth: Smooth, direction: Direction, rise: int) -> Attempt:
    """In sheared coordinates, where the direction is that of one parameter."""
    pivot = max(range(len(direction)), key=lambda place: abs(direction[place]))
    lead = smooth.names[pivot]
    change = {
        variable: add(name(variable + "'"), scale(share / direction[pivot], name(lead)))
        for variable, share in zip(smooth.names, direction, strict=True)
        if share and variable != lead
    }
    problem = in_coordinates(smooth.on(smooth.cell.condition()), change, ONE)
    if (cell := sole_cell(problem.condition)) is not None:
        sheared = Smooth.of(problem, cell, substitute(unroll(smooth.objective), change))
        if (sides := boundaries(sheared, lead)) is not None:
            way = rise if direction[pivot] > 0 else -rise
            found = yield from Elimination(sheared, monotone(lead, way), sides).run()
            return [candidate.after(*moves_to(change)) for candidate in found]
    return Declined("the constraints could not be followed along a direction in which log f never falls")
