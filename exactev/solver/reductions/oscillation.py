"""Endless oscillation: relax, then show a witness.

With its phase set free, an envelope times a periodic factor is at most the product of their suprema. That bound is the
supremum if a point or a path reaches it. Otherwise it may show that a window holds the supremum.
"""

import math
from contextlib import suppress
from dataclasses import replace
from typing import NamedTuple

from exactev.analysis.phases import possible_rational_zeros
from exactev.analysis.places import at_point
from exactev.constants.enclosure import float_bounds
from exactev.errors import Unable
from exactev.formula import stated
from exactev.formula.algebra import NoValue, add, divide, mul, scale
from exactev.formula.derivative import derivative
from exactev.formula.functions import PERIODIC
from exactev.formula.graph import INFINITY, MINUS_INFINITY, PI, TRUE, ZERO, Node, name, number
from exactev.formula.rewrite import replace as replace_parts
from exactev.formula.rewrite import restate, substitute
from exactev.proof.candidates import Candidate, Move, moves_to
from exactev.proof.goals import Problem
from exactev.proof.steps import Divergence, Envelope
from exactev.region.line import solve_condition
from exactev.region.spans import LINE, Span, samples
from exactev.solver.bounds import RoughBounds, float_span, outline
from exactev.solver.cases import Case, best_of, equivalent
from exactev.solver.line import Line, Univariate
from exactev.solver.reductions.periodic import common_period, frequency, one_period
from exactev.solver.reductions.windows import (
    MANY_TURNS,
    envelope_and_oscillation,
    in_a_window,
    periodic_parts,
    turns_often,
)
from exactev.solver.rules import Attempt, Declined, Lemma, Working, rule

TURNS = "whole_turns"
PEAK = "a_peak"  # stands for a parameter that tends to an end along the peaks of an oscillation only
_ANGLE = "the angle"
_MOST_SAMPLES = 4
_FAR = 1e6


class _Phase(NamedTuple):
    """The oscillating factor is a periodic function of `angle`. That is the parameter itself if it has a `period`."""

    angle: Node
    repeating: Problem
    period: Node | None


@rule(
    "oscillation",
    "With its angle set free, f is at most the supremum of its envelope times that of its periodic factor. A witness "
    "makes that the answer: a point whose angle is on a peak, under a constant envelope; or a path along the peaks, to "
    "an end where the angle is unbounded and the envelope highest. Integers do as well if the period is a rational "
    "multiple of pi, as their phases are dense (Kronecker); by Lindemann-Weierstrass only a few can be right on a "
    "peak, and those are evaluated. For an infinite bound, a path at any fixed phase will do. With no witness, a "
    "window holds the supremum if this bound, or interval arithmetic, puts f outside it below a value inside.",
    final=True,
)
def oscillation(goal: Univariate) -> Attempt:
    problem = goal.problem
    oscillates = bool(periodic_parts(problem.formula, problem.condition))
    if not oscillates or goal.span is None or not turns_often(problem, goal.span):
        return Declined("no angle makes many turns")
    envelope, factor = envelope_and_oscillation(problem.formula)
    if (height := _constant_logarithm(envelope, goal.span)) is not None:
        return (yield from equivalent(problem, Case(replace(problem, formula=stated.mul(stated.exp(height), factor)))))
    is_plain, tops = not periodic_parts(problem.condition), []
    with suppress(Unable):
        region = problem.condition if is_plain else goal.span.condition(name(goal.line.variable))
        tops = yield from _maxima(Problem(envelope, region, problem.names, problem.integers))
        if is_plain and (found := (yield from _at_the_bound(problem, envelope, factor, tops))):
            yield Envelope(problem.names, envelope, factor)
            return found
    if (path := _growth_at_a_phase(problem)) is not None:
        yield Divergence(problem.names)
        return [path]
    top = tops[0].limit_point() if tops and envelope.names else None
    return (yield from in_a_window(goal, goal.span, top[goal.line.variable] if top else None))


def _constant_logarithm(envelope: Node, span: Span) -> Node | None:
    """Of an envelope that only seems to vary on the span, such as sign(x)."""
    for variable in envelope.names:
        with suppress(Unable, NoValue):
            result, *others = {result for _, (_, result) in Line(envelope, variable, integer=False).parts(span)}
            if not (others or isinstance(result, NoValue) or result[1].names or result[1].op == "infinity"):
                return result[1] if result[0] > 0 else None
    return None


def _maxima(problem: Problem) -> Working[list[Candidate]]:
    """Of another function than f, where it is positive."""
    return [candidate for candidate in (yield Lemma(problem)) if candidate.value != MINUS_INFINITY]


def _phase_of(factor: Node, variable: str) -> _Phase | None:
    """None if the parameter occurs in the factor other than through one angle that does not itself oscillate."""
    if (found := one_period(whole := Problem(factor, TRUE, (variable,)))) is not None:
        return _Phase(name(variable), whole, found[1])
    angle = periodic_parts(factor)[0].args[0]
    free = replace_parts(factor, {Node(op, (angle,)): Node(op, (name(_ANGLE),)) for op in PERIODIC}, build=restate)
    return _Phase(angle, Problem(free, TRUE, (_ANGLE,)), None) if free.names == {_ANGLE} and not angle.rows else None


def _at_the_bound(problem: Problem, envelope: Node, factor: Node, tops: list[Candidate]) -> Working[list[Candidate]]:
    """A witness for each maximum of the relaxation, where `tops` are those of the envelope; or none."""
    if not tops or not factor.names or (phase := _phase_of(factor, problem.names[0])) is None:
        return []
    if problem.integers and (phase.period is None or divide(phase.period, PI).op != "number"):
        return []
    if envelope.names and all(top.attained for top in tops):
        return []
    if not (envelope.names or problem.integers) and phase.period is not None:
        return []  # f is periodic, so the region has few periods, or one of them would have stood for all
    size = stated.exp(Node("abs", (phase.angle,)))
    sizes = yield Lemma(Problem(size, problem.condition, problem.names, problem.integers))
    ends = [x.moves for x in sizes if (x.value, x.kind, len(x.moves)) == (INFINITY, "limit", 1)]
    if envelope.names:
        tops = [top for top in tops if top.value == INFINITY and top.moves in ends] or tops
        negated = replace(phase.repeating, formula=stated.negate(phase.repeating.formula))
        if any(top.moves not in ends for top in tops) or (tops[0].value != INFINITY and (yield from _maxima(negated))):
            return []  # two negative factors might do better
    elif any(float_bounds(best.value)[0] > MANY_TURNS * math.tau for best in sizes):
        tops = [Candidate(ZERO, moves, "limit") for moves in ends]
    else:
        return []  # the peaks are few enough to list
    found = []
    for peak in (yield from _maxima(phase.repeating)):
        if peak.attained and not envelope.names and not problem.integers:
            witnesses = _on_peak(problem, phase.angle, peak)
        else:  # along integers, the value at a lone point need not be approached
            witnesses = [_along(problem, phase, peak, x) for x in tops if not problem.integers or peak.kind != "point"]
        if not witnesses:
            return []
        found += witnesses
    if found and problem.integers and not envelope.names:
        return (yield from _on_integer_peaks(problem, phase.period or ZERO)) + found
    return found


def _along(problem: Problem, phase: _Phase, peak: Candidate, top: Candidate) -> Candidate:
    """An angle that is continuous and unbounded towards an end passes peaks without end."""
    (end,), value = top.moves, INFINITY if INFINITY in (top.value, peak.value) else add(top.value, peak.value)
    if problem.integers:
        return Candidate(value, (end,), "limit")
    if phase.period is None:
        return Candidate(value, (Move(end.variable, name(PEAK)), replace(end, variable=PEAK)), "limit")
    return Candidate(value, _by_whole_periods(peak.moves[0], phase.period, end), "limit")


def _by_whole_periods(start: Move, period: Node, end: Move) -> tuple[Move, ...]:
    return replace(start, target=add(start.target, mul(period, name(TURNS)))), replace(end, variable=TURNS)


def _on_peak(problem: Problem, angle: Node, peak: Candidate) -> list[Candidate]:
    """A point of the region where the angle is whole turns from the peak, looked for beside a few samples."""
    variable, phase = problem.names[0], peak.moves[0].target
    spans = solve_condition(problem.condition, variable)
    for start in [x for span in spans for x in [span.sample(), *samples(span, integer=False)][:_MOST_SAMPLES]]:
        with suppress(Unable, NoValue):
            turns = (float_bounds(at_point({variable: start}).value(angle))[0] - float_bounds(phase)[0]) / math.tau
            for count in (math.floor(turns), math.floor(turns) + 1) if math.isfinite(turns) else ():
                level = stated.equal(angle, add(phase, scale(2 * count, PI)))
                for span in solve_condition(stated.all_of(problem.condition, level), variable)[:1]:
                    return [replace(peak, moves=(Move(variable, span.sample()),), non_isolated=True)]
    return []


def _on_integer_peaks(problem: Problem, period: Node) -> Working[list[Candidate]]:
    """The few whole numbers of the region that may be right on a peak of a periodic f."""
    variable, suspects = problem.names[0], set()
    for _, (part, result) in Line(problem.formula, variable, integer=False).parts(Span(ZERO, period)):
        if not part.is_point and not isinstance(result, NoValue) and result[0] > 0:
            if (zeros := possible_rational_zeros(derivative(result[1], variable), variable)) is None:
                raise Unable("the whole numbers that are on a peak are not known to be few")
            suspects |= {int(zero.p) for zero in zeros if zero.q == 1}
    pins = [stated.equal(name(variable), number(whole)) for whole in sorted(suspects)]
    return (yield from best_of([Case(problem.also(pin)) for pin in pins], problem.incumbent))


@rule("growing peaks", "The same witness of an infinite supremum, with the other parameters held.")
def growing_peaks(problem: Problem) -> Attempt:
    if not periodic_parts(problem.formula, problem.condition):
        return Declined("nothing oscillates")
    spans = {x: outline(problem, x) for x in problem.names}
    spans = {x: span.whole_part() if span and x in problem.integers else span for x, span in spans.items()}
    point = {x: span.sample(x in problem.integers) for x, span in spans.items() if span is not None}
    for variable in [x for x in problem.names if x not in problem.integers] if len(point) == len(spans) else ():
        fixed = {other: value for other, value in point.items() if other != variable}
        with suppress(Unable, NoValue):
            formula, condition = (substitute(x, fixed, build=restate) for x in (problem.formula, problem.condition))
            if (path := _growth_at_a_phase(Problem(formula, condition, (variable,)))) is not None:
                yield Divergence(problem.names)
                return [path.after(*moves_to(fixed))]
    return Declined("f was not seen to grow along its peaks")


def _growth_at_a_phase(problem: Problem) -> Candidate | None:
    """At points a common period apart, every periodic function has one value."""
    variable, factors = problem.names[0], periodic_parts(problem.formula, problem.condition)
    with suppress(Unable, NoValue):
        slopes = [slope for part in factors if (slope := frequency(part, variable)) is not None]
        period = common_period(slopes) if len(slopes) == len(factors) and not problem.integers else None
        for phase in map(number, range(1, 7)) if period is not None and _has_loose_tail(problem) else ():
            with suppress(Unable, NoValue):
                heights = {part: at_point({variable: phase}).value(part) for part in factors}
                held, region = (replace_parts(x, heights, build=restate) for x in (problem.formula, problem.condition))
                tails = [x for x in solve_condition(region, variable) if x.is_unbounded]
                for best in Line(held, variable, integer=False).candidates(tails, -math.inf)[0]:
                    if period and best.value == INFINITY and best.moves[0].target.op == "infinity":
                        return replace(best, moves=_by_whole_periods(Move(variable, phase), period, best.moves[0]))
    return None


def _has_loose_tail(problem: Problem) -> bool:
    """Whether interval arithmetic gives f no bound far out."""
    ends = float_span(outline(problem, problem.names[0]) or LINE)
    tails = [(min(end, far), max(end, far)) for end, far in zip(ends, (-_FAR, _FAR), strict=True) if math.isinf(end)]
    return any(RoughBounds(problem).ceiling([tail]) == math.inf for tail in tails)
