"""Changes of variable under which a log-likelihood may be concave, or within the reach of floats."""

from collections.abc import Iterator
from dataclasses import replace

from exactev.formula import stated
from exactev.formula.algebra import NoValue, add, divide, exp, power
from exactev.formula.forms import expanded_arguments, linear_form, solved_for
from exactev.formula.graph import Node, name, walk
from exactev.formula.rewrite import restate, substitute
from exactev.formula.signs import POSITIVE
from exactev.region.first_cell import first_cell
from exactev.supremum.concave import concave_domain
from exactev.supremum.outcome import Candidate, Move, Problem, Solver
from exactev.supremum.smooth import Smooth

_STEEP = 10**7


def _in_coordinates(smooth: Smooth, change: dict[str, Node], objective: Node) -> Problem:
    names = tuple(variable + "'" if variable in change else variable for variable in smooth.names)
    condition = substitute(smooth.cell.condition(), change, build=restate)
    return replace(smooth.problem, formula=stated.exp(objective), condition=condition, names=names)


def _solved_in(solver: Solver, problem: Problem, change: dict[str, Node]) -> list[Candidate]:
    return [candidate.after(*map(Move, change, change.values())) for candidate in solver.solve(problem)]


def about_narrow_feature(solver: Solver, smooth: Smooth) -> list[Candidate] | None:
    """With the origin moved to where the steepest lines of the formula are zero, as floats are finest there."""
    parts = [part for part in walk(smooth.objective) if len(part.names) == 1 and part.op == "add"]
    lines = [(abs(slope), x, part) for part in parts if (line := linear_form(part)) for x, slope in line[0].items()]
    steepest = {x: part for slope, x, part in sorted(lines, key=lambda line: line[0]) if slope > _STEEP}
    change = {x: add(name(x + "'"), solved_for(part, x)) for x, part in steepest.items() if not x.endswith("'")}
    if not change:
        return None
    return _solved_in(solver, _in_coordinates(smooth, change, substitute(smooth.objective, change)), change)


def in_concave_coordinates(solver: Solver, smooth: Smooth) -> list[Candidate] | None:
    sums = [part.args[0] for part in walk(smooth.tight) if part.op == "log" and part.args[0].op == "add" and part.names]
    if any(part.op == "exp" or (part.op == "pow" and part.args[0].op != "name") for part in walk(*sums)):
        return None  # a mixture or a heavy tail, which none of these changes makes concave
    for change in _changes(smooth):
        try:
            problem = _in_coordinates(smooth, change, expanded_arguments(substitute(smooth.objective, change)))
        except NoValue:
            continue
        found = first_cell(problem.formula, problem.condition, frozenset())
        if found.logarithm is not None and concave_domain(Smooth(problem, found.cell, found.logarithm[1])):
            return _solved_in(solver, problem, change)
    return None


def _changes(smooth: Smooth) -> Iterator[dict[str, Node]]:
    """One-to-one maps onto the cell, as the old parameters in new, primed ones."""
    positive = [variable for variable in smooth.names if smooth.cell.signs(name(variable)) == POSITIVE]
    new = {variable: name(variable + "'") for variable in smooth.names}
    if positive:
        yield {variable: exp(new[variable]) for variable in positive}
    for scale in positive[:3]:
        others = [variable for variable in smooth.names if variable != scale]
        yield {scale: power(new[scale], -1)}
        # A location and scale family with a log-concave density is concave in location / scale and 1 / scale.
        yield {scale: power(new[scale], -1), **{variable: divide(new[variable], new[scale]) for variable in others}}
        # The same family for log x, with a shape that is 1 / scale.
        yield {x: exp(divide(new[x], name(scale))) if x in positive else divide(new[x], name(scale)) for x in others}
