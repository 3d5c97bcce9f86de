"""Leaving out the constraints that make a problem hard, and showing afterwards that they did not matter."""

from dataclasses import replace

import numpy as np

from exactev.constants import compare
from exactev.constants.enclosure import float_bounds
from exactev.formula import stated
from exactev.formula.forms import linear_form
from exactev.formula.graph import Node, name
from exactev.formula.programs import Program
from exactev.proof.candidates import Candidate
from exactev.proof.goals import FindPoint
from exactev.proof.steps import Relaxation
from exactev.solver.rules import Attempt, Declined, Working, rule
from exactev.solver.smooth import Smooth


@rule(
    "relaxation",
    "With fewer constraints the supremum is no less, so it is the answer if it is reached within those left out: they "
    "hold all around the point, or parameters that log f does not involve can be chosen to meet them.",
)
def relaxation(smooth: Smooth) -> Attempt:
    own = smooth.objective.names
    if not own or smooth.problem.integers or smooth.domain is None:
        return Declined("log f is constant, or has no polyhedron for its domain")
    is_ridge = len(own) < len(smooth.names)
    if is_ridge:
        dropped = [limit for limit in smooth.constraints if not limit.margin.names <= own]
    elif smooth.concave_domain is None or not (dropped := [x for x in smooth.constraints if not linear_form(x.margin)]):
        return Declined("no constraint is worth leaving out")
    kept = [limit.condition() for limit in smooth.constraints if limit not in dropped]
    relaxed = smooth.on(*kept, smooth.domain.problem.condition)
    yield Relaxation(smooth.names, stated.all_of(*[limit.condition() for limit in dropped]))
    maxima = yield replace(relaxed, names=tuple(variable for variable in smooth.names if variable in own))
    found, missed = [], []
    for best in maxima:
        if is_ridge and (member := (yield from _completed(smooth, best))):
            found.append(member)
        elif not is_ridge and _hold_around(smooth, [limit.margin for limit in dropped], best):
            found.append(best)
        else:
            missed.append(best)
    # A maximizer of the relaxation that may or may not be in the cell can be passed over only if others are admitted.
    if all(any(x.non_isolated and x.attained and compare(best.value, x.value) <= 0 for x in found) for best in missed):
        return found
    return Declined("the constraints that were left out do not hold at the maximum")


def _completed(smooth: Smooth, best: Candidate) -> Working[Candidate | None]:
    """A point of the cell that has the candidate's coordinates."""
    point = best.point() if best.attained else None
    if point is None:
        return None
    pins = [stated.equal(name(x), value) for x, value in point.items() if x in smooth.objective.names]
    members = yield FindPoint(stated.all_of(*pins, smooth.cell.condition()), smooth.names)
    return next((replace(best, moves=x.moves, non_isolated=True) for x in members if x.attained), None)


def _hold_around(smooth: Smooth, margins: list[Node], best: Candidate) -> bool:
    if (point := best.limit_point()) is None:
        return False
    near = np.array([float_bounds(point[variable]) for variable in smooth.names])
    lo, hi = np.clip((near + 1e-9 * (1 + abs(near)) * [-1, 1]).T, *smooth.float_ends())
    return bool((Program(margins, smooth.names).intervals(lo[None], hi[None]).lo > 0).all())
