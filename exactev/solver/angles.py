"""Waves of one angle that is any formula in the parameter: they repeat in the angle, though not in the parameter."""

import math
from contextlib import suppress
from dataclasses import replace

from exactev.analysis.places import at_point
from exactev.constants.enclosure import float_bounds
from exactev.errors import Unable
from exactev.formula import stated
from exactev.formula.algebra import NoValue, add, scale
from exactev.formula.functions import WAVES
from exactev.formula.graph import INFINITY, PI, TRUE, Node, name, walk
from exactev.formula.rewrite import replace as replace_parts
from exactev.formula.rewrite import restate
from exactev.region.line import solve_condition
from exactev.region.spans import Span, samples
from exactev.solver.bounds import float_span, outline, value_range
from exactev.solver.envelopes import envelope_and_wave, positive_tops
from exactev.solver.outcome import Candidate, Move, Problem, Solver
from exactev.solver.windows import CREST, oscillates

_ANGLE = "the angle"
_MANY_TURNS = 50
_MOST_SAMPLES = 4


def _angle_of(wave: Node) -> tuple[Node, Node] | None:
    """The angle, and the formula with a name put for it, if the parameter occurs nowhere else."""
    parts = walk(wave, into=lambda part: part.op not in WAVES)
    angle = next((part.args[0] for part in parts if part.op in WAVES and part.names), None)
    if angle is None or angle.rows:
        return None
    repeating = replace_parts(wave, {Node(op, (angle,)): Node(op, (name(_ANGLE),)) for op in WAVES}, build=restate)
    return (angle, repeating) if repeating.names == {_ANGLE} else None


def has_many_crests(problem: Problem, span: Span) -> bool:
    """Whether interval arithmetic lets some angle make many turns in the span."""
    angles = [part.args[0] for part in walk(problem.formula) if part.op in WAVES and part.names]
    ranges = [value_range(angle, problem.names, [float_span(span)]) for angle in angles]
    return any(most - least > _MANY_TURNS * math.tau for least, most in ranges)


def turns_often(solver: Solver, problem: Problem) -> bool:
    """Whether the angle gets so large that listing every crest is hopeless."""
    found, span = _angle_of(envelope_and_wave(problem.formula)[1]), outline(problem, problem.names[0])
    if found is None or span is None or problem.integers or oscillates(problem.condition):
        return False
    if not has_many_crests(problem, span):
        return False
    return any(float_bounds(top.value)[0] > _MANY_TURNS * math.tau for top in _tops(solver, problem, _size(found[0])))


def _size(angle: Node) -> Node:
    """A likelihood whose logarithm is the angle's size."""
    return stated.exp(Node("abs", (angle,)))


def by_the_angle(solver: Solver, problem: Problem) -> list[Candidate] | None:
    """No point is above the crest of the wave, so one that is on it settles a problem with a constant envelope.

    Where an envelope grows without bound and so does the angle, which then passes crests without end, so does f.
    """
    envelope, wave = envelope_and_wave(problem.formula)
    if problem.integers or oscillates(problem.condition) or (found := _angle_of(wave)) is None:
        return None
    angle, repeating = found
    if envelope.names:
        rises = [_infinite(solver, problem, formula) for formula in (envelope, _size(angle))]
        ends = [top for top in rises[0] if top in rises[1] and len(top.moves) == 1]
        crest = Move(problem.names[0], name(CREST))
        both = [replace(top, moves=(crest, replace(top.moves[0], variable=CREST))) for top in ends]
        return both if both and positive_tops(solver, Problem(repeating, TRUE, (_ANGLE,))) else None
    crests = positive_tops(solver, Problem(stated.mul(envelope, repeating), TRUE, (_ANGLE,)))
    points = [_on_crest(solver, problem, angle, crest) for crest in crests]
    return [point for point in points if point] if crests and all(points) else None


def _tops(solver: Solver, problem: Problem, formula: Node) -> list[Candidate]:
    return [] if oscillates(formula) else solver.solve(Problem(formula, problem.condition, problem.names))


def _infinite(solver: Solver, problem: Problem, formula: Node) -> list[Candidate]:
    """The ends at which the formula tends to infinity."""
    return [top for top in _tops(solver, problem, formula) if top.value == INFINITY and top.kind == "limit"]


def _on_crest(solver: Solver, problem: Problem, angle: Node, crest: Candidate) -> Candidate | None:
    """A point of the region where the angle is whole turns from the crest, looked for beside a few samples."""
    variable, phase = problem.names[0], crest.moves[0].target
    spans = solve_condition(problem.condition, variable) if crest.attained else []
    for start in [x for span in spans for x in [span.sample(), *samples(span, integer=False)][:_MOST_SAMPLES]]:
        with suppress(Unable, NoValue):
            turns = (float_bounds(at_point({variable: start}).value(angle))[0] - float_bounds(phase)[0]) / math.tau
            for count in (math.floor(turns), math.floor(turns) + 1) if math.isfinite(turns) else ():
                level = stated.equal(angle, add(phase, scale(2 * count, PI)))
                for span in solve_condition(stated.all_of(problem.condition, level), variable)[:1]:
                    return replace(crest, moves=(Move(variable, span.sample()),), marked=True)
    return None
