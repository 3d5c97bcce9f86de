"""Goals that ask only for a point: to evaluate f there, or to show that a region has one."""

import math
from contextlib import suppress
from dataclasses import replace

import numpy as np
from flint import fmpq

from exactev.analysis.places import at_point
from exactev.arithmetic.intervals import Intervals
from exactev.constants.points import from_floats
from exactev.errors import Unable
from exactev.formula import stated
from exactev.formula.algebra import NoValue, add, scale, subtract
from exactev.formula.graph import INFINITY, MINUS_INFINITY, ONE, ZERO, Node
from exactev.formula.programs import Program
from exactev.proof.candidates import Candidate
from exactev.proof.goals import FindPoint, Problem
from exactev.solver.bounds import halved
from exactev.solver.reductions.faces import on_faces
from exactev.solver.rules import Attempt, Declined, Lemma, Verdict, rule
from exactev.solver.smooth import Smooth

_ROUNDS = 60
_MOST_BOXES = 20_000


@rule("evaluation", "With no parameter left, f is evaluated under the conventions.", final=True)
def evaluation(problem: Problem) -> Verdict:
    resolver = at_point({})
    with suppress(NoValue):
        if resolver.holds(problem.condition):
            sign, size = resolver.likelihood(problem.formula)
            return [Candidate(size, (), "point") if sign > 0 else Candidate(MINUS_INFINITY, (), "zero")]
    return []


@rule("feasibility", "A region has a point just when the constant 1 has a maximizer on it.", final=True)
def feasibility(goal: FindPoint) -> Attempt:
    return (yield Problem(ONE, goal.condition, goal.names, goal.integers))


@rule("constant", "Where f is constant, or infinite throughout, any point of the cell is a maximizer.")
def constant(smooth: Smooth) -> Attempt:
    if smooth.objective == INFINITY:
        anywhere = yield Lemma(replace(smooth.problem.with_incumbent(-math.inf), formula=stated.exp(ZERO)))
        return [replace(candidate, value=INFINITY) for candidate in anywhere]
    found = None if smooth.objective.names or smooth.problem.kept else at_sample(smooth)
    return Declined("f varies, or no point of the cell is at hand") if found is None else found


def _member(smooth: Smooth, point: dict[str, Node]) -> list[Candidate] | None:
    return None if smooth.violated(point) else [Candidate.at(point, smooth.objective, "plateau")]


def at_sample(smooth: Smooth) -> list[Candidate] | None:
    integers = smooth.problem.integers
    spans = {x: smooth.cell.span(x).whole_part() if x in integers else smooth.cell.span(x) for x in smooth.names}
    point = {x: span.sample(x in integers) for x, span in spans.items() if span is not None}
    if len(point) < len(spans):
        return []
    # A simplex misses the centre of its box, but not the points towards a corner.
    corner = {x: span.lower for x, span in spans.items() if span and span.lower.op != "infinity" and x not in integers}
    nearer = {x: add(end, scale(fmpq(1, len(point) + 1), subtract(point[x], end))) for x, end in corner.items()}
    return _member(smooth, point) or _member(smooth, point | nearer)


@rule(
    "subdivision",
    "A cell on which f is constant is empty if interval arithmetic shows a constraint to fail on each box of a cover. "
    "Otherwise a point is looked for in the boxes and on the faces.",
    final=True,
)
def subdivision(smooth: Smooth) -> Attempt:
    if smooth.objective.names:
        return Declined("f varies")
    margins = Program([side.margin for side in smooth.constraints], smooth.names)
    lo, hi = (corner[None] for corner in smooth.float_ends())
    strict = np.array([side.strict for side in smooth.constraints])
    for _ in range(_ROUNDS):
        most = margins.intervals(lo, hi).hi
        possible = np.where(strict, most > 0, most >= 0).all(axis=1)
        lo, hi = lo[possible], hi[possible]
        if not len(lo):
            return []
        centres = Intervals(lo, hi).midpoint()
        for centre in centres[(margins.intervals(centres).lo > 0).all(axis=1)][:3]:
            if (found := _member(smooth, from_floats(smooth.names, centre))) is not None:
                return found
        if len(lo) > _MOST_BOXES:
            break
        lo, hi = halved(lo, hi)
    closed_sides = [side for side in smooth.constraints if not side.strict]
    found = [candidate for candidate in (yield from on_faces(smooth, closed_sides, -math.inf)) if candidate.attained]
    if not found:
        raise Unable("a region could be shown neither to have a point nor to be empty")
    return found
