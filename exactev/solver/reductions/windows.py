"""One-parameter problems that oscillate without end, cut down to a window that is proved to hold the supremum."""

import math
from contextlib import suppress
from dataclasses import replace

import numpy as np
from flint import fmpq

from exactev.arithmetic.rationals import from_float
from exactev.constants.enclosure import float_bounds
from exactev.errors import Unable
from exactev.formula.algebra import add, scale, subtract
from exactev.formula.graph import INFINITY, Node, name, number
from exactev.proof.candidates import raised_incumbent
from exactev.proof.goals import Problem
from exactev.proof.steps import (
    Window,
)
from exactev.region.spans import LINE, Span, complement, overlap
from exactev.solver.bounds import RoughBounds, float_span
from exactev.solver.line import Univariate
from exactev.solver.reductions.envelopes import has_many_peaks, positive_maxima
from exactev.solver.reductions.periodic import envelope_and_oscillation, has_loose_tail, oscillates
from exactev.solver.rules import Attempt, Declined, Lemma, Working, rule
from exactev.solver.terminal.critical_points import on_span

_WIDENINGS = 7
_FIRST_WIDENINGS = 3


@rule(
    "central window",
    "A window holds the supremum if f is bounded outside it below a value reached inside: by interval arithmetic, or "
    "by the supremum of its envelope times a bound on its oscillating factor. Tried first where f oscillates without "
    "end.",
)
def central_window(goal: Univariate) -> Attempt:
    problem = goal.problem
    if not any(map(oscillates, (problem.formula, problem.condition))) or (span := goal.span) is None:
        return Declined("nothing oscillates")
    parts = []
    if has_loose_tail(problem) or (span.is_unbounded and oscillates(problem.condition)):
        parts = _cut_down(span, span.lower.op == "infinity", span.upper.op == "infinity")[:_FIRST_WIDENINGS]
    elif not span.is_unbounded and has_many_peaks(problem, span):
        parts = yield from _around_the_envelopes_maximum(problem, span)
    return (yield from _in_first_of(parts, goal, span))


@rule("any window", "The same, with wider windows, for any f on which the search of the whole line has failed.")
def any_window(goal: Univariate) -> Attempt:
    """Only the sides that need it are cut, as a maximum may well lie at the other. Infinite ones are the likeliest."""
    span = goal.span or LINE
    infinite = span.lower.op == "infinity", span.upper.op == "infinity"
    for cuts in () if span.is_point else sorted([(False, True), (True, False), (True, True)], key=infinite.__ne__):
        with suppress(Unable):
            if not isinstance(found := (yield from _in_first_of(_cut_down(span, *cuts), goal, span)), Declined):
                return found
    return Declined("no window was proved to hold the supremum")


def windows(span: Span) -> list[Span]:
    """Growing closed windows inside the span."""
    centre = span.sample()
    found = []
    for step in range(1, _WIDENINGS + 1):
        ends = [
            add(centre, number(side * 4**step))
            if end.op == "infinity"
            else add(end, scale(fmpq(1, 4**step), subtract(centre, end)))
            for end, side in ((span.lower, -1), (span.upper, 1))
        ]
        found.append(Span(ends[0], ends[1], False, False))
    return found


def is_beaten_outside(problem: Problem, span: Span, window: Span, level: float) -> Working[bool]:
    for tail in filter(None, [overlap(span, gap) for gap in complement([window])]):
        if not (yield from _is_beaten_on(problem, tail, level)):
            return False
    return True


def _is_beaten_on(problem: Problem, tail: Span, level: float) -> Working[bool]:
    """By interval arithmetic; or, where terms of the envelope cancel in that, by the envelope's own supremum."""
    bounds = RoughBounds(problem)
    bounds.improve([float_span(tail)], goal=level, rounds=12)
    envelope, factor = envelope_and_oscillation(problem.formula)
    if bounds.upper < level or not envelope.names or not (factor.names or oscillates(problem.condition)):
        return bounds.upper < level
    peak = RoughBounds(replace(problem, formula=factor)).ceiling([float_span(tail)])
    room = math.nextafter(level - peak, -math.inf)
    with suppress(Unable):
        size = Problem(Node("abs", (envelope,)), tail.condition(name(problem.names[0])), problem.names)
        return math.isfinite(room) and all(float_bounds(best.value)[1] < room for best in (yield Lemma(size)))
    return False


def _around_the_envelopes_maximum(problem: Problem, span: Span) -> Working[list[Span]]:
    envelope = envelope_and_oscillation(problem.formula)[0]
    whole = Problem(envelope, span.condition(name(problem.names[0])), problem.names)
    maxima = [best.limit_point() for best in (yield from positive_maxima(whole))] if envelope.names else []
    if not maxima or maxima[0] is None:
        return []
    centre = from_float(float(np.nan_to_num(float_bounds(maxima[0][problem.names[0]])[0])))
    reaches = [fmpq(4) ** step for step in range(-1, _FIRST_WIDENINGS)]
    near = [overlap(span, Span(number(centre - reach), number(centre + reach), False, False)) for reach in reaches]
    return [window for window in near if window]


def _cut_down(span: Span, cuts_lower: bool, cuts_upper: bool) -> list[Span]:
    parts = [x if cuts_lower else replace(x, lower=span.lower, lower_open=span.lower_open) for x in windows(span)]
    return [x if cuts_upper else replace(x, upper=span.upper, upper_open=span.upper_open) for x in parts]


def _in_first_of(parts: list[Span], goal: Univariate, span: Span) -> Attempt:
    """The candidates of the first part of the span that is proved to hold the supremum."""
    problem = goal.problem
    for part in parts:
        found = yield from on_span(goal, part)
        if any(candidate.value == INFINITY for candidate in found):
            return found
        if (yield from is_beaten_outside(problem, span, part, raised_incumbent(found, problem.incumbent))):
            yield Window(problem.names, part.lower, part.upper)
            return found
    return Declined("no window was proved to hold the supremum")
