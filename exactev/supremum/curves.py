"""The supremum on a plane curve that cannot be solved for either parameter, by Lagrange's condition."""

from exactev.errors import Unable
from exactev.formula.graph import Node
from exactev.supremum.outcome import Candidate, Problem, Solver


def on_curve(solver: Solver, problem: Problem, equation: Node) -> list[Candidate]:
    raise Unable("an equation of the hypothesis cannot be solved for any of its parameters")
