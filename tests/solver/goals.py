"""Goals from text, and one rule applied to them alone."""

from exactev import Likelihood, Value
from exactev.budget import answering
from exactev.formula import stated
from exactev.formula.grouping import group_stated
from exactev.proof.candidates import contenders
from exactev.proof.goals import Problem
from exactev.region.first_cell import first_cell
from exactev.solver.engine import Engine
from exactev.solver.line import Univariate
from exactev.solver.rules import Declined
from exactev.solver.smooth import Smooth


def problem(log_f, space, where=None, integers=""):
    f = Likelihood.from_log(log_f, space)
    region = f.frame.space if where is None else stated.all_of(f.frame.space, f.hypothesis(where).condition)
    return Problem(group_stated(f.formula), region, f.frame.variables, frozenset(integers))


def univariate(*arguments, **options):
    goal = problem(*arguments, **options)
    return Univariate(goal, Engine().line(goal))


def smooth(*arguments, **options):
    goal = problem(*arguments, **options)
    with answering():
        first = first_cell(goal.formula, goal.condition, goal.integers)
    assert not first.alternatives
    return Smooth.of(goal, first.cell, first.logarithm[1])


def alone(rule, goal):
    """The rule's verdict. The goals that it poses go to the whole strategy."""
    with answering(20):
        verdict = rule.apply(goal)
        return verdict if isinstance(verdict, list | Declined) else Engine().run(verdict)


def highest(candidates):
    """The supremum of log f, and whether it is attained."""
    with answering():
        best = contenders(candidates)
    return max(Value(candidate.value) for candidate in best), any(candidate.attained for candidate in best)
