"""One-parameter problems that oscillate without end, cut down to a window that is proved to hold the supremum."""

import math
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace

from flint import fmpq

from exactev.constants.enclosure import float_bounds
from exactev.errors import Unable
from exactev.formula.algebra import add, scale, subtract
from exactev.formula.graph import INFINITY, Node, name, number
from exactev.region.spans import Span, complement, overlap
from exactev.supremum.angles import by_the_angle, turns_often
from exactev.supremum.bounds import RoughBounds, float_span
from exactev.supremum.envelopes import at_far_crests, envelope_and_wave
from exactev.supremum.outcome import Candidate, Problem, Solver, Step, floor_of
from exactev.supremum.windows import growing_crests, has_loose_tail, oscillates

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
        if (found := at_far_crests(solver, problem)) is not None:
            return found
    with suppress(Unable):
        if turns_often(solver, problem) and (found := by_the_angle(solver, problem)) is not None:
            return found
    with suppress(Unable):
        is_endless = oscillates(problem.condition) and "infinity" in (span.lower.op, span.upper.op)
        if is_endless or has_loose_tail(problem):
            return growing_crests(problem) or by_windows(solver, problem, span, on_span, _FIRST_WIDENINGS)
    return None


def by_windows(
    solver: Solver, problem: Problem, span: Span, on_span: OnSpan, widenings: int = _WIDENINGS
) -> list[Candidate] | None:
    """Only the sides that need it are cut, as a maximum may well lie at the other. Infinite ones are the likeliest."""
    infinite = span.lower.op == "infinity", span.upper.op == "infinity"
    choices = sorted([(False, True), (True, False), (True, True)], key=infinite.__ne__)
    for cuts_lower, cuts_upper in choices if widenings == _WIDENINGS else choices[:1]:
        with suppress(Unable):
            for window in windows(span)[:widenings]:
                part = window if cuts_lower else replace(window, lower=span.lower, lower_open=span.lower_open)
                part = part if cuts_upper else replace(part, upper=span.upper, upper_open=span.upper_open)
                found = on_span(part)
                if any(rival.value == INFINITY for rival in found):
                    return found
                if is_beaten_outside(solver, problem, span, part, floor_of(found, problem.floor)):
                    solver.steps.append(
                        Step("tails", problem.names, (part.lower, part.upper), problem.condition, "tail bounds")
                    )
                    return found
    return None
