"""Changes of variable under which a log-likelihood may be concave."""

from collections.abc import Iterator
from dataclasses import replace

from exactev.formula import stated
from exactev.formula.algebra import NoValue, divide, exp, power
from exactev.formula.forms import expanded_arguments
from exactev.formula.graph import Node, name, walk
from exactev.formula.rewrite import restate, substitute
from exactev.formula.signs import POSITIVE
from exactev.region.first_cell import first_cell
from exactev.supremum.concave import concave_domain
from exactev.supremum.outcome import Candidate, Move, Solver
from exactev.supremum.smooth import Smooth


def in_concave_coordinates(solver: Solver, smooth: Smooth) -> list[Candidate] | None:
    sums = [part.args[0] for part in walk(smooth.tight) if part.op == "log" and part.args[0].op == "add" and part.names]
    if any(part.op == "exp" or (part.op == "pow" and part.args[0].op != "name") for part in walk(*sums)):
        return None  # a mixture or a heavy tail, which none of these changes makes concave
    for change in _changes(smooth):
        names = tuple(variable + "'" if variable in change else variable for variable in smooth.names)
        try:
            formula = stated.exp(expanded_arguments(substitute(smooth.objective, change)))
        except NoValue:
            continue
        condition = substitute(smooth.cell.condition(), change, build=restate)
        problem = replace(smooth.problem, formula=formula, condition=condition, names=names)
        found = first_cell(formula, condition, frozenset())
        if found.logarithm is not None and concave_domain(Smooth(problem, found.cell, found.logarithm[1])):
            return [candidate.after(*map(Move, change, change.values())) for candidate in solver.solve(problem)]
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
