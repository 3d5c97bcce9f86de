"""Inferences that close a goal, by a number that bounds the objective on the whole box."""

from collections import defaultdict
from collections.abc import Mapping, Sequence

from flint import arb, arb_mat, fmpq

from .curvature import CONCAVE, CONVEX, is_concave, outer_shape
from .errors import need
from .functions import derivative, outer_derivative
from .goals import Goal
from .intervals import NOUGHT, Interval, around, as_ball, negated, product, total, up
from .region import ANALYTIC, LIPSCHITZ, NEGATIVE, POSITIVE, Region, Span
from .terms import ONE, Term, add, mul, split, summands

Point = Mapping[str, fmpq]


def _conclude(goal: Goal, upper: arb) -> list[Goal]:
    need(goal.bound is not None and upper <= goal.region.range(goal.bound)[0], "the bound found is too high")
    return []


def by_range(goal: Goal) -> list[Goal]:
    """Interval arithmetic."""
    return [] if goal.objective is goal.bound else _conclude(goal, goal.region.range(goal.objective)[1])


def variables_of(goal: Goal) -> list[str]:
    return [variable for variable in goal.region.free if variable in goal.objective.names]


def at(goal: Goal, point: Point) -> Region:
    """A point of the box, given by the free variables of the objective."""
    box, variables = goal.region.box, variables_of(goal)
    need(all(x in point and box[x].holds(point[x]) for x in variables), "a point is not in the box")
    return Region({**box, **{x: Span(point[x], point[x]) for x in variables}})


def _steps(span: Span, start: fmpq) -> Interval:
    """From a point to all of a span."""
    return total([span.interval, around(arb(-start))])


def mean_value(goal: Goal, point: Point) -> list[Goal]:
    """g(x) - g(p) is the mean of the gradient along the segment, times x - p."""
    g, hull = goal.objective, goal.region.hull
    need(hull.is_regular(g, LIPSCHITZ), "the objective is not seen to be smooth on the box")
    parts = [at(goal, point).range(g)]
    parts += [product(hull.range(derivative(g, x)), _steps(hull.box[x], point[x])) for x in variables_of(goal)]
    return _conclude(goal, total(parts)[1])


def _parabola(slope: arb, curvature: arb, reach: arb) -> arb:
    """At least the greatest value of slope d + curvature d^2 / 2, for d from 0 to `reach`."""
    if reach.is_zero() or (slope <= 0 and curvature <= 0):
        return NOUGHT
    if curvature < 0 and not slope + curvature * reach >= 0:
        return up(slope * slope / (-2 * curvature))
    return max(NOUGHT, up(slope * reach + curvature * reach * reach / 2))


def _second_order(goal: Goal, point: Point, weights: Sequence[Term], parts: Sequence[Term]) -> list[Goal]:
    """Taylor's theorem, for the sum of the parts times their weights at the point, where it has g's value and slope."""
    g, hull, variables, there = goal.objective, goal.region.hull, variables_of(goal), at(goal, point)
    need(hull.is_regular(g, ANALYTIC), "the objective is not seen to be smooth on the box")
    pieces = list(zip(map(there.range, weights), parts, strict=True))
    steps = {x: _steps(hull.box[x], point[x]) for x in variables}
    upper = there.range(g)[1]
    for i, x in enumerate(variables):
        for y in variables[: i + 1]:
            curvature = total([product(weight, hull.range(derivative(derivative(u, x), y))) for weight, u in pieces])
            if x != y:
                upper += product(curvature, product(steps[x], steps[y]))[1]
        slope = total([product(weight, there.range(derivative(u, x))) for weight, u in pieces])
        forth, back = (slope[1], steps[x][1]), (negated(slope)[1], negated(steps[x])[1])
        upper += max(_parabola(rate, curvature[1], reach) for rate, reach in (forth, back))
    return _conclude(goal, up(upper))


def taylor(goal: Goal, point: Point) -> list[Goal]:
    """Taylor's theorem, with the Hessian's range on the box."""
    return _second_order(goal, point, [ONE], [goal.objective])


def tangent_parts(goal: Goal) -> tuple[list[Term], list[Term]]:
    """h'(u) and u, for each summand h(u) with h concave; then 1 and the others. A shift of u changes no Hessian."""
    hull, slopes, others = goal.region.hull, defaultdict(list), []
    for part in summands(goal.objective):
        weight, rest = split(part)
        shape = outer_shape(rest, hull)[0] if len(rest.args) == 1 and not rest.names.isdisjoint(hull.free) else 0
        if (shape, hull.signs(weight)) in ((CONCAVE, POSITIVE), (CONVEX, NEGATIVE)):
            slopes[tuple(u for u in summands(rest.args[0]) if u.names)].append(mul(weight, outer_derivative(rest)))
        else:
            others.append(part)
    return [*[add(*each) for each in slopes.values()], ONE], [add(*each) for each in (*slopes, others)]


def dual(goal: Goal, point: Point) -> list[Goal]:
    """A summand h(u) with h concave lies below h(u(p)) + h'(u(p)) (u - u(p)). Taylor's theorem bounds the new sum."""
    return _second_order(goal, point, *tangent_parts(goal))


def concave(goal: Goal, levelled: Sequence[str], points: Sequence[Point]) -> list[Goal]:
    """A concave function lies below each tangent plane, and so below any mean of them.

    There is one point more than there are `levelled` variables. The weights are those that make the mean level in
    these, so that it is bounded even where they are not. Its slope in the others is bounded over the box.
    """
    g, variables, size = goal.objective, variables_of(goal), len(points)
    need(size == len(levelled) + 1 and set(levelled) <= set(variables), "the points do not match the variables")
    need(is_concave(g, goal.region), "the objective is not seen to be concave")
    places = [at(goal, point) for point in points]
    need(all(there.is_regular(g, ANALYTIC, variables) for there in places), "the objective has no tangent at a point")
    slopes = {x: [as_ball(there.range(derivative(g, x))) for there in places] for x in variables}
    system, unit = arb_mat([[1] * size, *[slopes[x] for x in levelled]]), arb_mat([[1]] + [[0]] * (size - 1))
    weights, origin, parts = system.solve(unit, nonstop=True).entries(), points[0], []  # not numbers, if it is singular
    need(all(weight >= 0 for weight in weights), "a weight of the mean may be negative, or there is none")
    for j, (there, point) in enumerate(zip(places, points, strict=True)):
        height = as_ball(there.range(g)) + sum(slopes[x][j] * (origin[x] - point[x]) for x in variables)
        parts.append(around(weights[j] * height))
    for x in [x for x in variables if x not in levelled]:
        slope = around(sum(weight * each for weight, each in zip(weights, slopes[x], strict=True)))
        parts.append(product(slope, _steps(goal.region.box[x], origin[x])))
    return _conclude(goal, total(parts)[1])
