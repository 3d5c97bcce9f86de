"""A log-likelihood that leaves out some parameters, which curved sides of the cell tie to the others."""

import math
from dataclasses import replace

from exactev.constants import compare
from exactev.formula import stated
from exactev.formula.graph import ONE, name
from exactev.solver.outcome import Candidate, Problem, Solver, contenders
from exactev.solver.smooth import Smooth


def on_ridge(solver: Solver, smooth: Smooth) -> list[Candidate] | None:
    """Without the sides that hold the other parameters the supremum is no less: so a point of the cell at it wins."""
    own = smooth.objective.names
    if not own or len(own) == len(smooth.names) or smooth.problem.integers or smooth.domain is None:
        return None
    sides = [side.condition() for side in smooth.constraints if side.margin.names <= own]
    condition = stated.all_of(smooth.domain.problem.condition, *sides)
    tops = contenders(solver.solve(Problem(stated.exp(smooth.objective), condition, tuple(sorted(own)))))
    found = []
    for top in tops:
        point = top.point() if top.attained else None
        pins = [stated.equal(name(variable), value) for variable, value in (point or {}).items() if variable in own]
        anywhere = replace(smooth.on(*pins, smooth.cell.condition()), formula=ONE, floor=-math.inf)
        members = [member for member in solver.solve(anywhere) if member.attained] if point else []
        found += [replace(top, moves=member.moves, marked=True) for member in members[:1]]
    return found if found and all(any(compare(top.value, x.value) <= 0 for x in found) for top in tops) else None
