"""The supremum on a curve or surface that cannot be solved for any parameter, by Lagrange's condition."""

import math
from dataclasses import replace
from itertools import combinations

from exactev.arithmetic.balls import ball_sign
from exactev.constants import enclose
from exactev.errors import Unable
from exactev.formula import stated
from exactev.formula.algebra import mul, subtract
from exactev.formula.derivative import derivative
from exactev.formula.evaluate import ball
from exactev.formula.graph import ONE, Node, name
from exactev.formula.rational import cancel
from exactev.formula.rewrite import substitute
from exactev.formula.signs import NULL
from exactev.region.constraint import sign_condition
from exactev.region.first_cell import FirstCell, all_cells, rest_of
from exactev.region.solutions import solvable
from exactev.region.spans import samples
from exactev.solver.outcome import Candidate, Problem, Solver, floor_of
from exactev.solver.search import Search
from exactev.solver.smooth import Smooth

_UNSOLVED = "an equation of the hypothesis cannot be solved for any of its parameters"


def on_curve(solver: Solver, problem: Problem, equation: Node) -> list[Candidate]:
    """The problem where the equation holds too."""
    if problem.kept or problem.integers:
        raise Unable(_UNSOLVED)
    cells = all_cells(problem.formula, problem.condition, problem.integers)
    return [rival for _, first in cells for rival in _in_cell(solver, problem, first, equation)]


def _in_cell(solver: Solver, problem: Problem, first: FirstCell, equation: Node) -> list[Candidate]:
    if first.equation is not None:  # a second equation, which is solved first if it can be
        options = [solvable(first.equation, variable) for variable in first.equation.names]
        if not any(option and (len(option.coefficients) == 2 or len(options) < 3) for option in options):
            raise Unable(_UNSOLVED)
        both = [sign_condition(surface, NULL) for surface in (first.equation, equation)]
        return solver.solve(replace(problem, condition=rest_of(first, *both)))
    if first.logarithm is None or first.logarithm[0] <= 0:
        return []
    smooth = Smooth(problem, first.cell, first.logarithm[1])
    return (_by_lagrange if smooth.objective.names else _any_point)(solver, smooth, equation)


def _any_point(solver: Solver, smooth: Smooth, equation: Node) -> list[Candidate]:
    """Where f is flat. Cut the curve at some values of a parameter, or else take that parameter's greatest value."""
    variable = min(equation.names)
    span = smooth.cell.span(variable)
    for value in [span.sample(), *samples(span, integer=False)[:12]]:
        pinned = smooth.on(smooth.cell.condition(), stated.equal(name(variable), value), sign_condition(equation, NULL))
        if points := [replace(rival, marked=True) for rival in solver.solve(pinned) if rival.attained]:
            return points[:1]
    unfloored = replace(smooth.problem, floor=-math.inf)
    extremes = _by_lagrange(solver, replace(smooth, problem=unfloored, objective=name(variable)), equation)
    points = [replace(rival, value=smooth.objective, marked=True) for rival in extremes if rival.attained]
    if extremes and not points:
        raise Unable("no point of a curve was found inside the region")
    return points[:1]


def parallel_gradients(objective: Node, other: Node, names: tuple[str, ...], pole: Node = ONE) -> list[Node]:
    """One equation fewer than names, which all hold where the two gradients are parallel or one is zero.

    The other's gradient is cleared of a double pole.
    """
    if not other.names:
        raise Unable("a curve's equation or a profiled function is constant on part of the region")
    tilts = {x: derivative(other, x) if pole == ONE else cancel(mul(derivative(other, x), pole, pole)) for x in names}
    slopes = {x: (derivative(objective, x, shares=True), tilts[x]) for x in names}
    rise, tilt = slopes.pop(next(variable for variable in names if variable in other.names))
    return [subtract(mul(own, tilt), mul(rise, theirs)) for own, theirs in slopes.values()]


def _by_lagrange(solver: Solver, smooth: Smooth, equation: Node) -> list[Candidate]:
    """At a maximum inside the cell the two gradients are parallel, or that of the equation is zero."""

    def equations_of(height: Node, originals: dict[str, Node]) -> list[Node]:
        curve = substitute(equation, originals)
        return [*parallel_gradients(height, curve, smooth.names), curve]

    solver.steps.append(smooth.step("search", "branch and bound"))
    search = Search(smooth, smooth.problem.floor, equations_of, maximises=True)
    search.run()
    found = search.summits()
    for side in search.faces():
        face = smooth.face(side)
        condition = stated.all_of(face.condition, sign_condition(equation, NULL))
        for rival in solver.solve(replace(face, condition=condition, floor=floor_of(found, smooth.problem.floor))):
            point = rival.point()
            is_inside = point is not None and not smooth.violated(point)
            found.append(rival if is_inside else replace(rival, outside=True, proved=_crosses(smooth, equation, point)))
    return found


def _crosses(smooth: Smooth, equation: Node, point: dict[str, Node] | None) -> bool:
    """Whether the curve passes through the one side of the cell that the point is on, so that it enters the cell."""
    sides = [] if point is None else smooth.tight_at(point)
    if point is None or len(sides) != 1 or not smooth.is_continuous_at(point):
        return False
    slopes = [[derivative(node, x) for x in smooth.names] for node in (equation, sides[0])]
    minors = [subtract(mul(a, d), mul(b, c)) for (a, c), (b, d) in combinations(zip(*slopes, strict=True), 2)]
    return any(ball_sign(ball(minor, {x: enclose(point[x]) for x in smooth.names})) for minor in minors)
