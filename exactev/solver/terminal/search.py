"""The last resort in several parameters: branch and bound over boxes."""

import math

from exactev.constants.enclosure import float_bounds
from exactev.errors import Unable, Undecided
from exactev.proof.candidates import contenders, raised_incumbent
from exactev.proof.failure import with_bounds
from exactev.proof.steps import (
    BoxSearch,
)
from exactev.solver.rays import diverging_ray
from exactev.solver.reductions.eliminate import Elimination, boundaries
from exactev.solver.reductions.faces import on_faces
from exactev.solver.rules import Attempt, rule
from exactev.solver.search import Search
from exactev.solver.smooth import Smooth
from exactev.solver.stationary import monotone


@rule(
    "box search",
    "A box is dropped if it misses the region, if log f is below an attained value, or if it is bounded, log f is "
    "smooth on it, and it has no stationary point but one already proved. An unbounded box may only shrink to a face, "
    "where log f is monotone across it. The region's faces, and each open end that log f rises towards, are goals of "
    "their own. The search gives up if such a box may have hidden a ridge.",
    final=True,
)
def box_search(smooth: Smooth) -> Attempt:
    yield BoxSearch(smooth.names, smooth.objective, smooth.cell.condition())
    search, is_troubled = _searched(smooth, stops_at_trouble=True)
    if is_troubled:
        if (ray := (yield from diverging_ray(smooth))) is not None:
            return [ray]
        search, _ = _searched(smooth, stops_at_trouble=False)
    found = search.summits()
    found += yield from on_faces(smooth, search.faces(), raised_incumbent(found, search.floor))
    for variable, direction in search.ends():
        if (sides := boundaries(smooth, variable)) is None:
            raise Unable("the sides of the region could not be followed to an end")
        raised = smooth.with_incumbent(raised_incumbent(found, search.floor))
        found += yield from Elimination(raised, monotone(variable, direction), sides).run()
    if any(float_bounds(top.value)[1] >= search.floor and search.may_hide_a_ridge(top) for top in contenders(found)):
        raise Unable("the likelihood may be flat along a line from its highest point on a side of the region")
    return found


def _searched(smooth: Smooth, *, stops_at_trouble: bool) -> tuple[Search, bool]:
    search = Search(smooth, smooth.incumbent)
    search.escapes = [variable for variable in smooth.names if boundaries(smooth, variable) is not None]
    troubles = []

    def on_trouble() -> bool:
        troubles.append(True)
        return stops_at_trouble

    try:
        search.run(on_trouble)
    except Undecided as error:
        raise with_bounds(error, smooth, (search.floor, math.inf)) from None
    return search, bool(troubles)
