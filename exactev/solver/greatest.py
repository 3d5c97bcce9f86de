"""A likelihood that is the greatest of several formulas: its supremum is the greatest of theirs."""

from dataclasses import replace

from exactev.errors import Unable
from exactev.formula.graph import TRUE, Node
from exactev.region.first_cell import first_cell
from exactev.solver.outcome import Candidate, Problem, Solver, floor_of


def by_branches(solver: Solver, problem: Problem) -> list[Candidate] | None:
    """This spares the curves where they cross. Each must have a value everywhere, or f would lack some of its."""
    formula = problem.formula
    if formula.op == "exp" and formula.args[0].op == "log":
        formula = formula.args[0].args[0]
    if formula.op != "max" or problem.kept or not all(map(_is_positive_everywhere, formula.args)):
        return None
    found: list[Candidate] = []
    for branch in formula.args:
        found += solver.solve(replace(problem, formula=branch, floor=floor_of(found, problem.floor)))
    return found


def _is_positive_everywhere(formula: Node) -> bool:
    try:
        first = first_cell(formula, TRUE, frozenset())
    except Unable:
        return False
    return first.logarithm is not None and first.logarithm[0] > 0 and first.cell.condition() == TRUE
