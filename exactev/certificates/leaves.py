"""Steps as data, tried against the checker; and the steps that close a goal without cutting it."""

from collections.abc import Mapping, Sequence
from fractions import Fraction
from typing import Any

from flint import arb, fmpq

from exactev.budget import check_time
from exactev.certificates.ascent import (
    Point,
    climb,
    constrained_climb,
    dot,
    end_at,
    information_at,
    inner_ends,
    live_constraints,
    solved,
    start_for,
    tiny,
    value_at,
)
from exactev.certificates.text import number_text, rounded, term_text, unit_below
from exactev.checker.bounds import variables_of
from exactev.checker.curvature import CONCAVE, Curvature, is_concave
from exactev.checker.document import UPPER, read_step
from exactev.checker.errors import Empty, Unproved
from exactev.checker.functions import derivative
from exactev.checker.goals import EMPTY, Goal, infer
from exactev.checker.region import NEGATIVE, NOT_NULL, NULL, Span
from exactev.checker.terms import (
    ZERO,
    Term,
    add,
    mul,
    name,
    negate,
    number,
    power,
    substitute,
    subterms,
    subtract,
    summands,
)

Step = list[Any]
_SHORT = 150  # subterms


def take(goal: Goal, step: Step) -> list[Goal] | None:
    """The goals that a step leaves, or None if the checker refuses it."""
    check_time()
    rule, arguments, _ = read_step(UPPER, step, "a step")
    try:
        return infer(goal, rule, arguments)
    except (Unproved, Empty):
        return None


def follow(goal: Goal | None, steps: Sequence[Step]) -> Goal | None:
    """The goal left by steps that each leave one."""
    for step in steps:
        left = take(goal, step) if goal else None
        goal = left[0] if left else None
    return goal


def closes(goal: Goal, step: Step) -> bool:
    return take(goal, step) == []


def is_bounded(goal: Goal) -> bool:
    return all(None not in (goal.span(x).lower, goal.span(x).upper) for x in variables_of(goal))


def plainly(goal: Goal) -> list[Step] | None:
    """If the region is empty, or the objective's range is low enough."""
    steps = [["empty"]] * (goal is EMPTY or bool(goal.region.constraints)) + [["range"]]
    return next(([step] for step in steps if closes(goal, step)), None)


def slack_at(goal: Goal, point: Point) -> arb:
    """How far the objective is below the bound."""
    bound = arb.neg_inf() if goal.bound is None else goal.region.range(goal.bound)[0]
    return bound - value_at(goal.objective, point)


def within(value: arb, span: Span, unit: fmpq) -> fmpq:
    """A multiple of the unit near the value, or an end of the span."""
    ends, near = inner_ends(span), rounded(value, unit)
    if side := end_at(value, span) or end_at(arb(near).mid(), span):
        return ends[side > 0]
    return near


def fine_unit(value: arb) -> fmpq:
    return unit_below((abs(value) + 1e-10) * tiny() * 10**8)


def point_data(point: Mapping[str, fmpq]) -> dict[str, str]:
    return {variable: number_text(value) for variable, value in point.items()}


def tangents(goal: Goal, peak: Point) -> Step | None:
    """The step `concave` at a maximizer on the box. Around it, the points' gradients are the corners of a simplex."""
    box, variables, slack = goal.region.box, variables_of(goal), slack_at(goal, peak)
    if not slack > 0:
        return None
    levelled = [x for x in variables if None in (box[x].lower, box[x].upper) and not end_at(peak[x], box[x])]
    units = {x: fine_unit(peak[x]) for x in variables}
    moves: list[Any] = [[]]
    if levelled:
        matrix = information_at(goal.objective, levelled, peak)
        scales = [row[k].sqrt() for k, row in enumerate(matrix)]
        corners = [[scale * (j == k) for j, scale in enumerate(scales)] for k in range(len(scales))]
        corners.append([-scale for scale in scales])
        moves = [solved(matrix, corner) for corner in corners]
        if None in moves:
            return None
        drop = max(dot(*pair) for pair in zip(corners, moves, strict=True))
        size = (slack.min(arb(1e-6)) * 1e-6 / drop).sqrt()
        moves = [[size * each for each in move] for move in moves]
        if all(x in levelled or end_at(peak[x], box[x]) for x in variables):
            units |= {x: unit_below(size / (1000 * len(scales) * s)) for x, s in zip(levelled, scales, strict=True)}
    shifts = [dict(zip(levelled, move, strict=True)) for move in moves]
    points = [{x: within(peak[x] + shift.get(x, 0), box[x], units[x]) for x in variables} for shift in shifts]
    return ["concave", levelled, list(map(point_data, points))]


def multiplier_step(weights: Mapping[Term, arb], digits: int | None = None) -> Step:
    units = {c: unit_below(abs(w)) / 10**digits if digits else fine_unit(w) for c, w in weights.items() if w != 0}
    return ["multipliers", [[number_text(rounded(weights[c], unit)), term_text(c)] for c, unit in units.items()]]


def _may_be_concave(goal: Goal) -> bool:
    """A Hessian over many rows is costly, and on an unbounded box it shows nothing."""
    if is_bounded(goal) or len(subterms([goal.objective])) < _SHORT:
        return True
    rules = Curvature(goal.region)
    return len(subterms(part for part in summands(goal.objective) if not rules.of(part) & CONCAVE)) < _SHORT


def by_concavity(goal: Goal, hints: Sequence[Point]) -> list[Step] | None:
    """Tangents to the objective at its maximizer; or to its Lagrangian, if constraints hold that back."""
    if goal.bound is None or not _may_be_concave(goal) or not is_concave(goal.objective, goal.region):
        return None
    box, start = goal.region.box, start_for(goal.objective, goal.region.box, hints)
    if start is None:
        return None
    live = live_constraints(goal.region)

    def is_clear(point: Point) -> bool:
        """As where the constraints only keep logarithms defined."""
        return not any(live.values()) and all(value_at(term, point) > tiny() * 10**20 for term in live)

    peak, weights = climb(goal.objective, box, start) if is_clear(start) else start, dict[Term, arb]()
    if not is_clear(peak):
        peak, weights = constrained_climb(goal.objective, box, live, start)
    steps = [multiplier_step(weights)] * any(weight != 0 for weight in weights.values())
    relaxed = follow(goal, steps)
    if relaxed is None:
        return None
    if steps and (found := plainly(relaxed)):
        return steps + found
    last = tangents(relaxed, constrained_climb(relaxed.objective, box, {}, peak)[0] if steps else peak)
    return [*steps, last] if last and closes(relaxed, last) else None


def by_contradiction(goal: Goal) -> list[Step] | None:
    """Farkas' multipliers for the linear constraints and the box, from a linear program."""
    region = goal.region
    variables = [x for x in region.box if any(x in term.names for term in region.constraints)]
    rows = []  # (a term >= 0, whether it is > 0)
    for term, signs in region.constraints.items():
        if signs != NOT_NULL and not any(derivative(term, x).names for x in variables):
            rows += [(negate(term) if signs & NEGATIVE else term, not signs & NULL)] + [(negate(term), False)] * (
                signs == NULL
            )
    if len(rows) < 2:
        return None
    for x, span in ((x, region.box[x]) for x in variables):
        rows += [] if span.lower is None else [(subtract(name(x), number(span.lower)), span.lower_open)]
        rows += [] if span.upper is None else [(subtract(number(span.upper), name(x)), span.upper_open)]
    from scipy.optimize import linprog

    offsets = [float(value_at(substitute(term, dict.fromkeys(variables, ZERO)), {})) for term, _ in rows]
    slopes = [[float(value_at(derivative(term, x), {})) for term, _ in rows] for x in variables]
    if not all(abs(entry) < 1e100 for row in (offsets, *slopes) for entry in row):
        return None
    costs = [offset - 1e-6 * is_strict for offset, (_, is_strict) in zip(offsets, rows, strict=True)]
    found = linprog(costs, A_eq=[*slopes, [1] * len(rows)], b_eq=[0] * len(slopes) + [1])
    if not found.success or found.fun >= 0:
        return None
    weights = [Fraction(weight / max(found.x)).limit_denominator(10**6) for weight in found.x]
    step = ["contradiction", [[str(w), term_text(term)] for w, (term, _) in zip(weights, rows, strict=True) if w > 0]]
    return [step] if closes(goal, step) else None


def by_squares(goal: Goal) -> list[Step] | None:
    """A quadratic constraint fails everywhere if its opposite is a sum of squares, which are completed in turn."""
    for term, signs in goal.region.constraints.items():
        rest = negate(term) if signs & NEGATIVE else term  # it is >= 0 in the region
        pairs = [["1", term_text(rest)]] if signs != NOT_NULL and len(subterms([term])) < _SHORT else []
        for x in sorted(term.names) if pairs else ():
            curvature = derivative(slope := derivative(rest, x), x)
            if curvature.op == "number" and curvature.data < 0:
                weight, square = number(-1 / (2 * curvature.data)), power(slope, 2)
                pairs.append([term_text(weight), term_text(square)])
                rest = substitute(add(rest, mul(weight, square)), {x: ZERO})
        if len(pairs) > 1 and closes(goal, ["contradiction", pairs]):
            return [["contradiction", pairs]]
    return None
