"""Bounds on the ends of a likelihood set's pieces, and the curves that show the pieces to be in the set."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import Any

from flint import arb, ctx, fmpq

from exactev.certificates.ascent import Point, constrained_climb, live_constraints, start_for, value_at
from exactev.certificates.leaves import fine_unit, within
from exactev.certificates.plans import Plan
from exactev.certificates.text import number_text, rounded, unit_below
from exactev.certificates.upper import cases, prove
from exactev.checker import claims, document
from exactev.checker.conventions import Meaning
from exactev.checker.goals import EMPTY, Goal
from exactev.checker.terms import number, subtract
from exactev.constants.enclosure import enclose
from exactev.errors import Unable
from exactev.formula.graph import Node
from exactev.region.spans import Span


def piece_bounds(span: Span, integers: bool, digits: int) -> dict[str, Any]:
    def bounds(end: Node) -> list[str]:
        if end.op == "infinity":
            return ["oo" if end.data > 0 else "-oo"] * 2
        if end.op == "number" and (integers or span.lower == span.upper):
            return [number_text(end.data)] * 2
        value = enclose(end, ctx.prec)
        unit = fmpq(10) ** -(digits + 1) * (unit_below(abs(value)) if abs(value) > 0 else 1)
        return [number_text(rounded(value, unit) + side * unit) for side in (-1, 1)]

    return {"lower": bounds(span.lower), "upper": bounds(span.upper), "integers": integers}


def _best_point(problem: Mapping[str, Any], value: fmpq, hints: Sequence[Point]) -> dict[str, fmpq]:
    """Where the likelihood is greatest, of the points at which the subject has this value."""
    found = []
    for cell in cases(claims.goal_of(claims.question_of(problem), None)):
        if (
            isinstance(cell, Goal)
            and cell is not EMPTY
            and (start := start_for(cell.objective, cell.region.box, hints))
        ):
            gap = subtract(Meaning(cell.region, narrowing=True).finite(problem["of"]), number(value))
            constraints = {**live_constraints(cell.region), gap: True}
            point, _ = constrained_climb(cell.objective, cell.region.box, constraints, start)
            if abs(value_at(gap, point)) < fine_unit(arb(abs(value) + 1)) * 10**8:
                exact = {x: within(each, cell.region.box[x], fine_unit(each)) for x, each in point.items()}
                found.append((value_at(cell.objective, point), exact))
    if not found:
        raise Unable("no point was found at an end of the likelihood set")
    return max(found, key=lambda pair: pair[0])[1]


def _curve(problem: Mapping[str, Any], piece: Mapping[str, Any], hints: Sequence[Point]) -> dict[str, Any]:
    """The piece itself, or two straight lines through the best points at its ends and in its middle."""
    (outer_lower, lower), (upper, outer_upper) = piece["lower"], piece["upper"]
    if [problem["of"]] == [("name", x) for x in problem["parameters"]]:
        return {"curve": {problem["of"][1]: "t"}, "start": bound_text(lower), "stop": bound_text(upper)}
    if piece["integers"] or isinstance(lower, float) or isinstance(upper, float):
        raise Unable("a profile's piece has a curve only if it is a bounded interval of real numbers")
    values = (outer_lower + 9 * lower) / 10, (lower + upper) / 2, (9 * upper + outer_upper) / 10
    first, middle, last = (_best_point(problem, fmpq(*value.as_integer_ratio()), hints) for value in values)
    line = "{} + {}*min(t, 0) + {}*max(t, 0)"
    curve = {x: line.format(*map(number_text, (at, at - first[x], last[x] - at))) for x, at in middle.items()}
    return {"curve": curve, "start": "-1", "stop": "1"}


def bound_text(bound: document.Bound) -> str:
    if isinstance(bound, float):
        return "oo" if bound > 0 else "-oo"
    return number_text(fmpq(bound.numerator, bound.denominator))


def proof_inside(problem: Mapping[str, Any], piece: Mapping[str, Any], level: fmpq, plan: Plan) -> dict[str, Any]:
    inside = {**_curve(problem, piece, plan.hints), "steps": []}
    goal = claims.inside_goal(problem, piece, document.shaped(document.INSIDE, inside, "proof.inside"), level)
    return {**inside, "steps": prove(goal, Plan([], plan.digits))}
