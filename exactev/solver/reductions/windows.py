"""One-parameter problems that oscillate without end, cut down to a window that is proved to hold the supremum."""

import math
from contextlib import suppress
from dataclasses import replace

from flint import fmpq

from exactev.constants.enclosure import float_bounds
from exactev.errors import Unable
from exactev.formula import stated
from exactev.formula.algebra import add, scale, subtract
from exactev.formula.functions import PERIODIC
from exactev.formula.graph import INFINITY, Node, name, number, walk
from exactev.proof.candidates import Candidate, raised_incumbent
from exactev.proof.goals import Problem
from exactev.proof.steps import Window
from exactev.region.spans import Span, complement, overlap
from exactev.solver.bounds import RoughBounds, float_span, value_range
from exactev.solver.line import Univariate
from exactev.solver.rules import Lemma, Working
from exactev.solver.terminal.critical_points import on_span

MANY_TURNS = 50
_WIDENINGS, _NARROWINGS = 7, 12
_WIDENINGS_BEFORE_THE_WHOLE = 3


def periodic_parts(*nodes: Node) -> list[Node]:
    """The sines, cosines and tangents of the parameters, inner ones first."""
    return [x for x in walk(*nodes, into=lambda part: part.has(*PERIODIC)) if x.op in PERIODIC and x.names]


def turns_often(problem: Problem, span: Span) -> bool:
    """Whether interval arithmetic lets some angle make many turns in the span."""
    angles = [part.args[0] for part in periodic_parts(problem.formula, problem.condition)]
    ranges = [value_range(angle, problem.names, [float_span(span)]) for angle in angles]
    return any(most - least > MANY_TURNS * math.tau for least, most in ranges)


def envelope_and_oscillation(formula: Node) -> tuple[Node, Node]:
    """The formula as a product: the factors that vary but hold no periodic function, and the others."""
    factors = _factors(formula)
    slow = [factor for factor in factors if factor.names and not periodic_parts(factor)]
    return stated.mul(*slow), stated.mul(*[factor for factor in factors if factor not in slow])


def _factors(formula: Node) -> list[Node]:
    if formula.op == "mul":
        return [factor for part in formula.args for factor in _factors(part)]
    if formula.op == "exp" and formula.args[0].op == "add":
        return [factor for term in formula.args[0].args for factor in _factors(stated.exp(term))]
    return [formula]


def in_a_window(goal: Univariate, span: Span, top: Node | None) -> Working[list[Candidate]]:
    """The candidates of the first window around the top that is proved to hold the supremum. The span is one too."""
    problem = goal.problem
    parts = [_with_calm_ends(problem, span, part) for part in _windows_around(problem, span, top or span.sample())]
    parts.insert(_WIDENINGS_BEFORE_THE_WHOLE if top or span.is_unbounded else 0, span)
    failure = Unable("no window was proved to hold the supremum")
    for part in dict.fromkeys(parts):
        try:
            found = yield from on_span(goal, part)
            if part == span or any(candidate.value == INFINITY for candidate in found):
                return found
            if (yield from is_beaten_outside(problem, span, part, raised_incumbent(found, problem.incumbent))):
                yield Window(problem.names, part.lower, part.upper)
                return found
        except Unable as error:
            failure = error if part == span else failure
    raise failure


def _windows_around(problem: Problem, span: Span, top: Node) -> list[Span]:
    """The first is narrow enough for the angles to make few turns in it."""

    def around(centre: Node, size: int) -> Span:
        reach = number(fmpq(4) ** size)
        return overlap(span, Span(subtract(centre, reach), add(centre, reach), False, False)) or span

    first = next((k for k in range(1, -_NARROWINGS, -1) if not turns_often(problem, around(top, k))), 1)
    centre = around(top, first - 1).sample()
    return [overlap(x, around(centre, size)) or x for size, x in enumerate(windows(span, centre), first)]


def _with_calm_ends(problem: Problem, span: Span, window: Span) -> Span:
    """Only the sides that need it are cut, as a maximum may well lie at the other."""
    if not turns_often(problem, Span(span.lower, window.lower)):
        window = replace(window, lower=span.lower, lower_open=span.lower_open)
    if not turns_often(problem, Span(window.upper, span.upper)):
        window = replace(window, upper=span.upper, upper_open=span.upper_open)
    return window


def windows(span: Span, centre: Node) -> list[Span]:
    """Growing closed windows inside the span, around a point inside it."""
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
    if bounds.upper < level or not envelope.names or not (factor.names or periodic_parts(problem.condition)):
        return bounds.upper < level
    peak = RoughBounds(replace(problem, formula=factor)).ceiling([float_span(tail)])
    room = math.nextafter(level - peak, -math.inf)
    with suppress(Unable):
        size = Problem(Node("abs", (envelope,)), tail.condition(name(problem.names[0])), problem.names)
        return math.isfinite(room) and all(float_bounds(best.value)[1] < room for best in (yield Lemma(size)))
    return False
