"""The supremum on a curve or surface that cannot be solved for any parameter, by Lagrange's condition."""

import math
from dataclasses import replace
from itertools import combinations

from exactev.arithmetic.balls import ball_sign
from exactev.constants.points import in_balls
from exactev.errors import Unable
from exactev.formula import stated
from exactev.formula.algebra import mul, subtract
from exactev.formula.derivative import derivative
from exactev.formula.evaluate import ball
from exactev.formula.graph import Node, name
from exactev.formula.rewrite import substitute
from exactev.formula.signs import NULL
from exactev.proof.candidates import Candidate, Standing, raised_incumbent
from exactev.proof.steps import BoxSearch
from exactev.region.constraint import sign_condition
from exactev.region.spans import samples
from exactev.solver.rules import Attempt, Lemma, Working, rule
from exactev.solver.smooth import OnSurface, Smooth
from exactev.solver.terminal.search import chart_of, critical_points, faces_reached, new_search


@rule(
    "Lagrange",
    "At a maximum on a surface inside the cell, the gradient of log f is parallel to that of the equation, or the "
    "latter is zero. The box search finds all such points, and the faces are goals of their own.",
    final=True,
)
def lagrange(smooth: OnSurface) -> Attempt:
    return (_by_lagrange if smooth.objective.names else _any_point)(smooth, smooth.equation)


def _any_point(smooth: Smooth, equation: Node) -> Working[list[Candidate]]:
    """Where f is flat. Cut the curve at some values of a parameter, or else take that parameter's greatest value."""
    variable = min(equation.names)
    span = smooth.cell.span(variable)
    for value in [span.sample(), *samples(span, integer=False)[:12]]:
        pinned = smooth.on(smooth.cell.condition(), stated.equal(name(variable), value), sign_condition(equation, NULL))
        if points := [
            replace(candidate, non_isolated=True) for candidate in (yield Lemma(pinned)) if candidate.attained
        ]:
            return points[:1]
    extremes = yield Lemma(
        OnSurface(
            replace(smooth.problem.with_incumbent(-math.inf), formula=stated.exp(name(variable))),
            smooth.cell,
            name(variable),
            equation,
        )
    )
    points = [
        replace(candidate, value=smooth.objective, non_isolated=True) for candidate in extremes if candidate.attained
    ]
    if extremes and not points:
        raise Unable("no point of a curve was found inside the region")
    return points[:1]


def _parallel_gradients(objective: Node, other: Node, names: tuple[str, ...]) -> list[Node]:
    """One equation fewer than names, which all hold where the two gradients are parallel or one is zero."""
    if not other.names:
        raise Unable("a curve's equation is constant on part of the region")
    slopes = {x: (derivative(objective, x, shares=True), derivative(other, x)) for x in names}
    rise, tilt = slopes.pop(next(variable for variable in names if variable in other.names))
    return [subtract(mul(own, tilt), mul(rise, theirs)) for own, theirs in slopes.values()]


def _by_lagrange(smooth: Smooth, equation: Node) -> Working[list[Candidate]]:
    def equations_of(height: Node, originals: dict[str, Node]) -> list[Node]:
        curve = substitute(equation, originals)
        return [*_parallel_gradients(height, curve, smooth.names), curve]

    yield BoxSearch(smooth.names, smooth.objective, smooth.problem.condition)
    search = new_search(chart_of(smooth, equations_of), smooth.incumbent)
    search.run()
    found = critical_points(smooth, search)
    for side in faces_reached(smooth, search):
        face = smooth.face(side)
        condition = stated.all_of(face.condition, sign_condition(equation, NULL))
        for candidate in (
            yield replace(face, condition=condition).with_incumbent(raised_incumbent(found, smooth.incumbent))
        ):
            point = candidate.point()
            if point is not None and not smooth.violated(point):
                found.append(candidate)
            else:
                standing = Standing.IN_CLOSURE if _crosses(smooth, equation, point) else Standing.BOUND
                found.append(replace(candidate, standing=standing))
    return found


def _crosses(smooth: Smooth, equation: Node, point: dict[str, Node] | None) -> bool:
    """Whether the curve passes through the one side of the cell that the point is on, so that it enters the cell."""
    sides = [] if point is None else smooth.tight_at(point)
    if point is None or len(sides) != 1 or not smooth.is_continuous_at(point):
        return False
    slopes = [[derivative(node, x) for x in smooth.names] for node in (equation, sides[0])]
    minors = [subtract(mul(a, d), mul(b, c)) for (a, c), (b, d) in combinations(zip(*slopes, strict=True), 2)]
    return any(ball_sign(ball(minor, in_balls(point))) for minor in minors)
