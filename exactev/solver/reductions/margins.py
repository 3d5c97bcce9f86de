"""Showing that a region is empty, because one of its constraints is out of reach of the others."""

from exactev.constants import sign
from exactev.formula import stated
from exactev.formula.forms import linear_form
from exactev.proof.candidates import Candidate
from exactev.proof.goals import Problem
from exactev.solver.rules import Attempt, Declined, Lemma, rule
from exactev.solver.smooth import Smooth
from exactev.solver.stationary import algebraic_stationary


@rule(
    "unreachable constraint",
    "A cell is empty if the margin of one constraint has a negative supremum where the others hold, over the reals; "
    "or the supremum 0, if that is not attained or the constraint is strict.",
)
def unreachable_constraint(smooth: Smooth) -> Attempt:
    curved = [side for side in smooth.constraints if linear_form(side.margin) is None]
    if smooth.objective.names or len(smooth.names) != 2 or len(curved) != 1 or not curved[0].margin.has("log"):
        return Declined("this is no search for a point under one transcendental constraint")
    (side,) = curved
    others = stated.all_of(*[other.condition() for other in smooth.constraints if other != side])
    problem = Problem(stated.exp(side.margin), others, smooth.names)
    margin = Smooth.of(problem, smooth.cell, side.margin)
    if all(algebraic_stationary(margin, variable) is None for variable in smooth.names):
        return Declined("no parameter can be eliminated from the constraint")

    def may_hold(top: Candidate) -> bool:
        height = sign(top.value)
        return height > 0 or (height == 0 and not side.strict and (top.attained or top.non_isolated or not top.proved))

    return Declined("the constraint can be met") if any(map(may_hold, (yield Lemma(problem)))) else []
