"""An envelope times an oscillating factor is at most the product of their suprema. That bound is the supremum once a
point or a path is shown to reach it."""

import math
from contextlib import suppress
from dataclasses import replace

from exactev.analysis.phases import possible_rational_zeros
from exactev.analysis.places import at_point
from exactev.constants.enclosure import float_bounds
from exactev.errors import Unable
from exactev.formula import stated
from exactev.formula.algebra import NoValue, add, divide, scale
from exactev.formula.derivative import derivative
from exactev.formula.functions import WAVES
from exactev.formula.graph import INFINITY, MINUS_INFINITY, PI, TRUE, ZERO, Node, name, number, walk
from exactev.formula.rewrite import replace as replace_parts
from exactev.formula.rewrite import restate
from exactev.proof.candidates import Candidate, Move
from exactev.proof.goals import Problem
from exactev.proof.steps import (
    Envelope,
)
from exactev.region.line import solve_condition
from exactev.region.spans import Span, samples
from exactev.solver.bounds import float_span, value_range
from exactev.solver.cases import Case, best_of
from exactev.solver.line import Line, Univariate
from exactev.solver.reductions.periodic import PEAK, along_peaks, envelope_and_oscillation, one_period, oscillates
from exactev.solver.rules import Attempt, Declined, Lemma, Working, rule

_ANGLE = "the angle"
_MANY_TURNS = 50
_MOST_SAMPLES = 4
_THEOREM = "f is at most the supremum of its envelope times that of its oscillating factor."


@rule(
    "envelope",
    _THEOREM + " If the factor is periodic and the envelope highest at infinity, that is approached along the peaks. "
    "Integers do as well if the period is a rational multiple of pi, as their phases are dense (Kronecker); by "
    "Lindemann-Weierstrass only a few can be right on a peak, and those are evaluated. If the factor is periodic in an "
    "angle that turns often, a point whose angle is on a peak is a maximizer, and stands for the others.",
)
def envelope_bound(goal: Univariate) -> Attempt:
    problem, found = goal.problem, None
    if not oscillates(problem.formula) or goal.span is None or oscillates(problem.condition):
        return Declined("f does not oscillate on a plain region")
    with suppress(Unable):
        found = yield from _at_far_peaks(problem)
    if found is None and (yield from _turns_often(problem, goal.span)):
        found = yield from _by_the_angle(problem)
    return (yield from _concluded(problem, found))


@rule("peak of an angle", "The last case of the envelope rule, however often the angle turns.")
def peak_of_angle(goal: Univariate) -> Attempt:
    if (goal.span and goal.span.is_point) or oscillates(goal.problem.condition):
        return Declined("the region is a point, or oscillates")
    return (yield from _concluded(goal.problem, (yield from _by_the_angle(goal.problem))))


def _concluded(problem: Problem, found: list[Candidate] | None) -> Attempt:
    if found is None:
        return Declined("f was not shown to reach the bound of its envelope")
    yield Envelope(problem.names, *envelope_and_oscillation(problem.formula))
    return found


def positive_maxima(problem: Problem) -> Working[list[Candidate]]:
    """Of another function than f."""
    return [candidate for candidate in (yield Lemma(problem)) if candidate.value != MINUS_INFINITY]


def _at_far_peaks(problem: Problem) -> Working[list[Candidate] | None]:
    envelope, factor = envelope_and_oscillation(problem.formula)
    repeating = one_period(Problem(factor, TRUE, problem.names))
    if repeating is None:
        return None
    period = repeating[1]
    if problem.integers and divide(period, PI).op != "number":
        return None
    spans = solve_condition(problem.condition, problem.names[0], integer=bool(problem.integers))
    ends = [end for span in spans for end in (span.lower, span.upper) if end.op == "infinity"]
    maxima = (
        (yield from positive_maxima(Problem(envelope, problem.condition, problem.names, problem.integers)))
        if ends
        else []
    )
    if envelope.names:
        maxima = [best for best in maxima if best.value == INFINITY and best.moves[0].target in ends] or maxima
        ends = [best.moves[0].target for best in maxima]
    if not maxima or any(end.op != "infinity" for end in ends):
        return None
    peaks = yield from positive_maxima(Problem(factor, TRUE, problem.names))
    if not peaks or (problem.integers and any(peak.kind == "point" for peak in peaks)):
        return None  # the value at a lone point need not be approached
    if maxima[0].value != INFINITY and (
        yield from positive_maxima(Problem(stated.negate(factor), TRUE, problem.names))
    ):
        return None  # two negative factors might do better
    met = [] if envelope.names else (yield from _at_integer_peaks(problem, factor, period))
    if met is None:
        return None
    heights = zip(ends, maxima if envelope.names else maxima[:1] * len(ends), strict=True)
    return met + [_far_peak(problem, peak, period, end, best.value) for end, best in heights for peak in peaks]


def _far_peak(problem: Problem, peak: Candidate, period: Node, end: Node, height: Node) -> Candidate:
    value = INFINITY if INFINITY in (height, peak.value) else add(height, peak.value)
    moves = (Move(problem.names[0], end, -end.data),) if problem.integers else along_peaks(peak.moves[0], period, end)
    return Candidate(value, moves, "limit")


def _at_integer_peaks(problem: Problem, factor: Node, period: Node) -> Working[list[Candidate] | None]:
    """The few whole numbers of the region that may be right on a peak. None if they are not known to be few."""
    if not problem.integers:
        return None
    variable = problem.names[0]
    suspects = set()
    for _, (part, result) in Line(factor, variable, integer=False).parts(Span(ZERO, period)):
        if not part.is_point and not isinstance(result, NoValue) and result[0] > 0:
            if (zeros := possible_rational_zeros(derivative(result[1], variable), variable)) is None:
                return None
            suspects |= {int(zero.p) for zero in zeros if zero.q == 1}
    pins = [stated.equal(name(variable), number(whole)) for whole in sorted(suspects)]
    return (yield from best_of([Case(problem.also(pin)) for pin in pins], problem.incumbent))


def _angle_of(factor: Node) -> tuple[Node, Node] | None:
    """The angle, and the formula with a name put for it, if the parameter occurs nowhere else."""
    parts = walk(factor, into=lambda part: part.op not in WAVES)
    angle = next((part.args[0] for part in parts if part.op in WAVES and part.names), None)
    if angle is None or angle.rows:
        return None
    repeating = replace_parts(factor, {Node(op, (angle,)): Node(op, (name(_ANGLE),)) for op in WAVES}, build=restate)
    return (angle, repeating) if repeating.names == {_ANGLE} else None


def has_many_peaks(problem: Problem, span: Span) -> bool:
    """Whether interval arithmetic lets some angle make many turns in the span."""
    angles = [part.args[0] for part in walk(problem.formula) if part.op in WAVES and part.names]
    ranges = [value_range(angle, problem.names, [float_span(span)]) for angle in angles]
    return any(most - least > _MANY_TURNS * math.tau for least, most in ranges)


def _turns_often(problem: Problem, span: Span) -> Working[bool]:
    """Whether the angle gets so large that listing every peak is hopeless."""
    found = _angle_of(envelope_and_oscillation(problem.formula)[1])
    if found is None or problem.integers or not has_many_peaks(problem, span):
        return False
    return any(
        float_bounds(best.value)[0] > _MANY_TURNS * math.tau for best in (yield from _maxima(problem, _size(found[0])))
    )


def _size(angle: Node) -> Node:
    """A likelihood whose logarithm is the angle's size."""
    return stated.exp(Node("abs", (angle,)))


def _by_the_angle(problem: Problem) -> Working[list[Candidate] | None]:
    """No point is above the peak of the factor, so one that is on it settles a problem with a constant envelope.

    Where an envelope grows without bound and so does the angle, which then passes peaks without end, so does f.
    """
    envelope, factor = envelope_and_oscillation(problem.formula)
    if problem.integers or (found := _angle_of(factor)) is None:
        return None
    angle, repeating = found
    if envelope.names:
        rises = (yield from _maxima(problem, envelope)), (yield from _maxima(problem, _size(angle)))
        ends = [x for x in rises[0] if x in rises[1] and (x.value, x.kind, len(x.moves)) == (INFINITY, "limit", 1)]
        peak = Move(problem.names[0], name(PEAK))
        both = [replace(best, moves=(peak, replace(best.moves[0], variable=PEAK))) for best in ends]
        return both if both and (yield from positive_maxima(Problem(repeating, TRUE, (_ANGLE,)))) else None
    peaks = yield from positive_maxima(Problem(stated.mul(envelope, repeating), TRUE, (_ANGLE,)))
    points = [_on_peak(problem, angle, peak) for peak in peaks]
    return [point for point in points if point] if peaks and all(points) else None


def _maxima(problem: Problem, formula: Node) -> Working[list[Candidate]]:
    return [] if oscillates(formula) else (yield Lemma(Problem(formula, problem.condition, problem.names)))


def _on_peak(problem: Problem, angle: Node, peak: Candidate) -> Candidate | None:
    """A point of the region where the angle is whole turns from the peak, looked for beside a few samples."""
    variable, phase = problem.names[0], peak.moves[0].target
    spans = solve_condition(problem.condition, variable) if peak.attained else []
    for start in [x for span in spans for x in [span.sample(), *samples(span, integer=False)][:_MOST_SAMPLES]]:
        with suppress(Unable, NoValue):
            turns = (float_bounds(at_point({variable: start}).value(angle))[0] - float_bounds(phase)[0]) / math.tau
            for count in (math.floor(turns), math.floor(turns) + 1) if math.isfinite(turns) else ():
                level = stated.equal(angle, add(phase, scale(2 * count, PI)))
                for span in solve_condition(stated.all_of(problem.condition, level), variable)[:1]:
                    return replace(peak, moves=(Move(variable, span.sample()),), non_isolated=True)
    return None
