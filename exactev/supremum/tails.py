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
from exactev.supremum.bounds import RoughBounds, float_span
from exactev.supremum.envelopes import envelope_and_wave
from exactev.supremum.outcome import Candidate, Problem, Solver, Step, floor_of

_WIDENINGS = 7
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
    if bounds.upper < floor or not (envelope.names and wave.names):
        return bounds.upper < floor
    crest = RoughBounds(replace(problem, formula=wave)).ceiling([float_span(tail)])
    room = math.nextafter(floor - crest, -math.inf)
    with suppress(Unable):
        size = Problem(Node("abs", (envelope,)), tail.condition(name(problem.names[0])), problem.names)
        return math.isfinite(room) and all(float_bounds(top.value)[1] < room for top in solver.solve(size))
    return False


def by_windows(solver: Solver, problem: Problem, span: Span, on_span: OnSpan) -> list[Candidate] | None:
    """Only the sides that need it are cut, as a maximum may well lie at the other. Infinite ones are the likeliest."""
    infinite = span.lower.op == "infinity", span.upper.op == "infinity"
    for cuts_lower, cuts_upper in sorted([(False, True), (True, False), (True, True)], key=infinite.__ne__):
        with suppress(Unable):
            for window in windows(span):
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
