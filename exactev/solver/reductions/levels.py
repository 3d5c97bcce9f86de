"""Suprema on a joint likelihood set or its complement, where the condition bounds the very formula being maximised."""

from exactev.constants import compare
from exactev.errors import Unable
from exactev.formula import stated
from exactev.formula.graph import Node
from exactev.formula.rewrite import substitute
from exactev.proof.candidates import Candidate, Standing
from exactev.proof.goals import Problem
from exactev.region.first_cell import all_cells, conjuncts
from exactev.region.spans import samples
from exactev.solver.rules import Attempt, Declined, Working, rule
from exactev.solver.smooth import Smooth


def level_condition(formula: Node, level: Node) -> Node:
    return stated.at_most(level, stated.log(formula))


@rule(
    "level constraint",
    "Where the region asks that log f reach a level, the maximizers without that condition count if they do. Where it "
    "asks that log f stay below, the level is approached if log f passes through it on a convex cell.",
    final=True,
)
def level_constraint(problem: Problem) -> Attempt:
    height = stated.log(problem.formula)
    for part in conjuncts(problem.condition):
        if part.op == "<=" and part.args[1] == height and not part.args[0].names:
            return [x for x in (yield problem.relaxed(part)) if compare(x.value, part.args[0]) >= (not x.attained)]
        if part.op == "<" and part.args[0] == height and not part.args[1].names:
            return (yield from _below(problem.relaxed(part), part.args[1]))
    return Declined("the region does not bound f itself")


def _below(problem: Problem, level: Node) -> Working[list[Candidate]]:
    """On a convex cell f takes every value between two that it has, so one point below the level settles the matter."""
    whole = yield problem
    if all(compare(x.value, level) < 0 for x in whole):
        return whole
    for _, first in all_cells(problem.formula, problem.condition, problem.integers):
        if (
            first.logarithm is None
            or first.logarithm[0] <= 0
            or problem.integers
            or not first.cell.is_polyhedron_with_points()
        ):
            continue
        smooth = Smooth.of(problem, first.cell, first.logarithm[1])
        maxima = [x for x in (yield smooth.problem) if compare(x.value, level) >= 0]
        if maxima and _dips_below(smooth, maxima[0], level):
            return [Candidate(level, (), "edge of a likelihood set", non_isolated=True, standing=Standing.IN_CLOSURE)]
    raise Unable("the likelihood could not be shown to pass through the level of its likelihood set")


def _dips_below(smooth: Smooth, best: Candidate, level: Node) -> bool:
    """Look along the axes through a good point, ever further out."""
    spans = {variable: smooth.cell.span(variable) for variable in smooth.names}
    for start in filter(None, [best.point(), {variable: span.sample() for variable, span in spans.items()}]):
        for variable, span in spans.items():
            for value in samples(span, integer=False):
                point = start | {variable: value}
                if not smooth.violated(point) and compare(substitute(smooth.objective, point), level) < 0:
                    return True
    return False
