"""Suprema on a joint likelihood set or its complement, where the condition bounds the very formula being maximised."""

from dataclasses import replace

from exactev.constants import compare
from exactev.errors import Unable
from exactev.formula import stated
from exactev.formula.graph import Node
from exactev.formula.rewrite import substitute
from exactev.region.first_cell import all_cells, conjuncts
from exactev.region.spans import samples
from exactev.solver.outcome import Candidate, Problem, Solver
from exactev.solver.smooth import Smooth


def level_condition(formula: Node, level: Node) -> Node:
    return stated.at_most(level, stated.log(formula))


def with_level_condition(solver: Solver, problem: Problem) -> list[Candidate] | None:
    """None unless the condition says log f >= level or log f < level."""
    height = stated.log(problem.formula)
    for part in conjuncts(problem.condition) if not problem.kept else ():
        if part.op == "<=" and part.args[1] == height and not part.args[0].names:
            return _above(solver, _without(problem, part), part.args[0])
        if part.op == "<" and part.args[0] == height and not part.args[1].names:
            return _below(solver, _without(problem, part), part.args[1])
    return None


def _without(problem: Problem, part: Node) -> Problem:
    return replace(
        problem, condition=stated.all_of(*[other for other in conjuncts(problem.condition) if other != part])
    )


def _above(solver: Solver, problem: Problem, level: Node) -> list[Candidate]:
    return [rival for rival in solver.solve(problem) if compare(rival.value, level) >= (not rival.attained)]


def _below(solver: Solver, problem: Problem, level: Node) -> list[Candidate]:
    """On a convex cell f takes every value between two that it has, so one point below the level settles the matter."""
    whole = solver.solve(problem)
    if all(compare(rival.value, level) < 0 for rival in whole):
        return whole
    for _, first in all_cells(problem.formula, problem.condition, problem.integers):
        if (
            first.logarithm is None
            or first.logarithm[0] <= 0
            or problem.integers
            or not first.cell.is_polyhedron_with_points()
        ):
            continue
        smooth = Smooth(problem, first.cell, first.logarithm[1])
        tops = [rival for rival in solver.solve(smooth.on(first.cell.condition())) if compare(rival.value, level) >= 0]
        if tops and _dips_below(smooth, tops[0], level):
            return [Candidate(level, (), "edge of a likelihood set", marked=True, outside=True)]
    raise Unable("the likelihood could not be shown to pass through the level of its likelihood set")


def _dips_below(smooth: Smooth, top: Candidate, level: Node) -> bool:
    """Look along the axes through a good point, ever further out."""
    spans = {variable: smooth.cell.span(variable) for variable in smooth.names}
    for start in filter(None, [top.point(), {variable: span.sample() for variable, span in spans.items()}]):
        for variable, span in spans.items():
            for value in samples(span, integer=False):
                point = start | {variable: value}
                if not smooth.violated(point) and compare(substitute(smooth.objective, point), level) < 0:
                    return True
    return False
