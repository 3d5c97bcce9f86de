"""One-parameter problems that oscillate without end, cut down to a window that is proved to hold the supremum."""

import math
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace

import numpy as np
from flint import fmpq

from exactev.arithmetic.rationals import from_float
from exactev.constants.enclosure import float_bounds
from exactev.errors import Unable
from exactev.formula.algebra import add, scale, subtract
from exactev.formula.graph import INFINITY, Node, name, number
from exactev.region.spans import Span, complement, overlap
from exactev.solver.angles import by_the_angle, has_many_crests, turns_often
from exactev.solver.bounds import RoughBounds, float_span
from exactev.solver.envelopes import at_far_crests, envelope_and_wave, positive_tops, with_constant_envelope
from exactev.solver.outcome import Candidate, Problem, Solver, Step, floor_of
from exactev.solver.windows import growing_crests, has_loose_tail, oscillates

_WIDENINGS = 7
_FIRST_WIDENINGS = 3
OnSpan = Callable[[Span], list[Candidate]]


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


def is_beaten_outside(solver: Solver, problem: Problem, span: Span, window: Span, floor: float) -> bool:
    tails = filter(None, [overlap(span, gap) for gap in complement([window])])
    return all(_is_beaten_on(solver, problem, tail, floor) for tail in tails)


def _is_beaten_on(solver: Solver, problem: Problem, tail: Span, floor: float) -> bool:
    """By interval arithmetic; or, where terms of the envelope cancel in that, by the envelope's own supremum."""
    bounds = RoughBounds(problem)
    bounds.improve([float_span(tail)], goal=floor, rounds=12)
    envelope, wave = envelope_and_wave(problem.formula)
    if bounds.upper < floor or not envelope.names or not (wave.names or oscillates(problem.condition)):
        return bounds.upper < floor
    crest = RoughBounds(replace(problem, formula=wave)).ceiling([float_span(tail)])
    room = math.nextafter(floor - crest, -math.inf)
    with suppress(Unable):
        size = Problem(Node("abs", (envelope,)), tail.condition(name(problem.names[0])), problem.names)
        return math.isfinite(room) and all(float_bounds(top.value)[1] < room for top in solver.solve(size))
    return False


def with_endless_waves(solver: Solver, problem: Problem, span: Span, on_span: OnSpan) -> list[Candidate] | None:
    """The routes to try before a search of the whole line, which would spend long on crests without end."""
    with suppress(Unable):
        if (plainer := with_constant_envelope(problem, span)) is not None:
            return solver.solve(plainer)
    with suppress(Unable):
        if (found := at_far_crests(solver, problem)) is not None:
            return found
    with suppress(Unable):
        if turns_often(solver, problem) and (found := by_the_angle(solver, problem)) is not None:
            return found
    with suppress(Unable):
        if has_loose_tail(problem) or (span.is_unbounded and oscillates(problem.condition)):
            first = _cut_down(span, span.lower.op == "infinity", span.upper.op == "infinity")[:_FIRST_WIDENINGS]
            return growing_crests(problem) or _in_first_of(first, solver, problem, span, on_span)
        if not span.is_unbounded and has_many_crests(problem, span):
            return _in_first_of(_around_the_envelopes_top(solver, problem, span), solver, problem, span, on_span)
    return None


def _around_the_envelopes_top(solver: Solver, problem: Problem, span: Span) -> list[Span]:
    envelope = envelope_and_wave(problem.formula)[0]
    whole = Problem(envelope, span.condition(name(problem.names[0])), problem.names)
    tops = [top.limit_point() for top in positive_tops(solver, whole)] if envelope.names else []
    if not tops or tops[0] is None:
        return []
    centre = from_float(float(np.nan_to_num(float_bounds(tops[0][problem.names[0]])[0])))
    reaches = [fmpq(4) ** step for step in range(-1, _FIRST_WIDENINGS)]
    near = [overlap(span, Span(number(centre - reach), number(centre + reach), False, False)) for reach in reaches]
    return [window for window in near if window]


def _cut_down(span: Span, cuts_lower: bool, cuts_upper: bool) -> list[Span]:
    parts = [x if cuts_lower else replace(x, lower=span.lower, lower_open=span.lower_open) for x in windows(span)]
    return [x if cuts_upper else replace(x, upper=span.upper, upper_open=span.upper_open) for x in parts]


def _in_first_of(
    parts: list[Span], solver: Solver, problem: Problem, span: Span, on_span: OnSpan
) -> list[Candidate] | None:
    """The candidates of the first part of the span that is proved to hold the supremum."""
    for part in parts:
        found = on_span(part)
        if any(rival.value == INFINITY for rival in found):
            return found
        if is_beaten_outside(solver, problem, span, part, floor_of(found, problem.floor)):
            solver.steps.append(
                Step("tails", problem.names, (part.lower, part.upper), problem.condition, "tail bounds")
            )
            return found
    return None


def by_windows(solver: Solver, problem: Problem, span: Span, on_span: OnSpan) -> list[Candidate] | None:
    """Only the sides that need it are cut, as a maximum may well lie at the other. Infinite ones are the likeliest."""
    infinite = span.lower.op == "infinity", span.upper.op == "infinity"
    for cuts in sorted([(False, True), (True, False), (True, True)], key=infinite.__ne__):
        with suppress(Unable):
            if (found := _in_first_of(_cut_down(span, *cuts), solver, problem, span, on_span)) is not None:
                return found
    return None
