"""A question as stated, split into cases in which each parameter is plainly real or plainly an integer."""

from contextlib import suppress
from dataclasses import replace

from flint import arb

from exactev.analysis.places import AtPoint, at_point
from exactev.arithmetic.balls import ball_sign
from exactev.constants import compare
from exactev.errors import Unable, Undecided
from exactev.formula import stated
from exactev.formula.algebra import NoValue, add, divide, scale
from exactev.formula.derivative import derivative
from exactev.formula.evaluate import ball
from exactev.formula.graph import MINUS_INFINITY, ONE, PI, ZERO, Node, name, number
from exactev.formula.rational import atoms_of
from exactev.formula.rewrite import substitute
from exactev.proof.candidates import UNREACHED, Candidate, Move, contenders
from exactev.proof.failure import UNKNOWN, bounds_on, with_bounds
from exactev.proof.goals import FindPoint, Problem, StatedProblem
from exactev.region.first_cell import conjuncts, interior
from exactev.region.lattice import LatticeCase
from exactev.region.lattice import lattice_cases as cases_of
from exactev.solver.reductions.oscillation import PEAK, TURNS
from exactev.solver.rules import Attempt, Lemma, Working, rule

_MOST_PUNCTURES = 20


@rule(
    "lattice cases",
    "Each parameter is on a lattice that the conditions name, or off all of them. A best point that falls on a lattice "
    "which its case leaves out is removed. A path avoids the lattice if its coordinate is a rational function that is "
    "not constant, or moves in steps of a rational multiple of pi.",
    final=True,
)
def lattice_cases(question: StatedProblem) -> Attempt:
    found = yield from _in_all_cases(question)
    if not found and len(question.names) > 1 and question.formula != ONE:  # cells where f is zero offer nothing
        with suppress(Unable):
            found = yield from _zeros(question)
    if not all(x.proved for x in found) and not all(x.proved for x in contenders(found)):
        raise Unable(UNREACHED)
    return found


def _zeros(question: StatedProblem) -> Working[list[Candidate]]:
    """Points of a region where f is nowhere positive. Its edge may lack values, so the inside is tried too."""
    for region in (question.condition, interior(question.condition)):
        points = yield from _in_all_cases(StatedProblem(ONE, region, question.names))
        zeros = [replace(x, value=MINUS_INFINITY, kind="zero") for x in points if _has_value(question.formula, x)]
        if zeros or not points:
            return zeros
    return []


def _has_value(formula: Node, candidate: Candidate) -> bool:
    with suppress(NoValue):
        return (point := candidate.point()) is not None and bool(at_point(point).likelihood(formula))
    return False


def _in_all_cases(question: StatedProblem) -> Working[list[Candidate]]:
    found: list[Candidate] = []
    cases = cases_of(question.condition)
    for case in cases:
        problem = Problem(case.rescaled(question.formula), case.condition, question.names, case.integers)
        try:
            if case.punctured:
                offered = yield from _off_the_lattice(problem, case)
            else:
                offered = (
                    yield problem if problem.formula != ONE else FindPoint(case.condition, problem.names, case.integers)
                )
        except Undecided as error:
            lower, upper = bounds_on(problem, error) if not case.punctured else UNKNOWN
            raise with_bounds(error, question, (lower, upper if len(cases) == 1 else UNKNOWN[1])) from None
        moves = [Move(variable, at_point({}).value(value)) for variable, value in case.originals().items()]
        found += [candidate.after(*moves) for candidate in offered]
    return found


def _off_the_lattice(problem: Problem, case: LatticeCase) -> Working[list[Candidate]]:
    for _ in range(_MOST_PUNCTURES):
        found = []
        for candidate in contenders((yield problem)):
            found.append((yield from _moved_off(problem, case, candidate)))
        met = [(hole, candidate) for candidate in contenders(found) for hole in _punctures_met(candidate, case)]
        # A hole that is already out is approached through points beside it, which are off the lattice.
        holes = [hole for hole, candidate in met if not (candidate.outside and hole in conjuncts(problem.condition))]
        if not holes:
            return found
        problem = problem.also(*holes)
    raise Unable("the best points keep falling on whole numbers that the hypothesis leaves out")


def _moved_off(problem: Problem, case: LatticeCase, candidate: Candidate) -> Working[Candidate]:
    """Another point of the same plateau, if the one that stands for it is left out."""
    for hole in _punctures_met(candidate, case) if candidate.non_isolated else ():
        variable, value = hole.args
        step = 1 / max(abs(slope) for _, slope, _ in case.punctured) / 101
        for beside in (add(value, number(step)), add(value, number(-step))):
            for other in (yield Lemma(problem.also(stated.equal(variable, beside)))):
                if other.attained == candidate.attained and compare(other.value, candidate.value) == 0:
                    return replace(other, non_isolated=True, doubt=candidate.doubt)
    return candidate


def _on_the_path(candidate: Candidate, variable: str) -> Node:
    """A coordinate as a formula in those that tend somewhere."""
    at_rest: dict[str, Node] = {}
    try:
        for move in reversed(candidate.moves):
            at_rest[move.variable] = name(move.variable) if move.side else substitute(move.target, at_rest)
    except NoValue:
        raise Unable("a path has no value at its own coordinates") from None
    return at_rest[variable]


def _sweeps(value: Node, candidate: Candidate, case: LatticeCase) -> bool:
    """A rational function of real coordinates that is not constant is on the lattice only here and there.

    Of points a multiple of pi apart, at most one is.
    """
    if value.names == {TURNS}:
        step = divide(derivative(value, TURNS), PI)
        return step.op == "number" and step != ZERO
    reals = {move.variable for move in candidate.moves} - case.integers - {TURNS, PEAK}
    if not value.names <= reals or any(atom.names and atom.op != "name" for atom in atoms_of(value)):
        return False
    spots = [{x: arb(start + place).sqrt() for place, x in enumerate(sorted(value.names))} for start in (2.1, 5.3)]
    return bool(ball_sign(ball(value, spots[0]) - ball(value, spots[1])))


def _punctures_met(candidate: Candidate, case: LatticeCase) -> list[Node]:
    """Conditions that take out the lattice points on which a candidate of an off-lattice case lies."""
    if candidate.kind == "edge of a likelihood set":  # f nears that value on an open set, which no lattice fills
        return []
    holes = []
    point = candidate.point()
    for variable, slope, shift in case.punctured:
        value = _on_the_path(candidate, variable) if point is None else point[variable]
        if value.names and not _sweeps(value, candidate, case):
            raise Unable("it is not known whether a path avoids whole numbers")
        if not value.names and AtPoint().is_whole(add(scale(slope, value), number(shift))):
            holes += [stated.unequal(name(variable), value)]
    return holes
