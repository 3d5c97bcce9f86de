"""Bounding a region by a simpler function that lies above log f, such as the likelihood of the uncensored data."""

import math
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace

from exactev.arithmetic.rationals import from_float
from exactev.constants.enclosure import float_bounds
from exactev.constants.points import rough
from exactev.errors import Unable
from exactev.formula import stated
from exactev.formula.algebra import add, terms_of
from exactev.formula.functions import FUNCTIONS
from exactev.formula.graph import Node, name, number
from exactev.formula.programs import Floats
from exactev.formula.signs import POSITIVE
from exactev.local.climbing import climbs
from exactev.proof.goals import Problem
from exactev.solver.rules import Attempt, Declined, Lemma, Working, rule
from exactev.solver.smooth import Smooth

_COSTLY = [op for op, facts in FUNCTIONS.items() if facts.cost > 8]
_DOUBLINGS = (2, 3, 4, 6, 9, 14, 22, 40, 80, 200)


@rule(
    "majorant",
    "Leaving out terms of log f that are never positive gives a function above it. Where the supremum of that "
    "function beyond a bound is below a value of log f in the cell, no maximizer lies beyond the bound.",
)
def bounds_from_majorant(smooth: Smooth) -> Attempt:
    terms = [x for x in terms_of(smooth.objective) if not x.has(*_COSTLY) or smooth.cell.signs(x) & POSITIVE]
    majorant, box = add(*terms), smooth.cell.float_box(smooth.names)
    ends = [(x, side) for x in smooth.names for side in (-1, 1) if abs(box[x][side > 0]) in (0, math.inf)]
    if majorant == smooth.objective or majorant.has(*_COSTLY) or not ends or smooth.problem.integers:
        return Declined("no special function can be left out towards an open end")
    above = replace(smooth.problem, formula=stated.exp(majorant), incumbent=-math.inf)
    points = [found for best in (yield Lemma(above)) if best.attained and (found := best.point())]
    if not points:
        return Declined("the majorant has no maximizer")
    point, height = _higher_point(smooth, rough(points[0], smooth.names))
    bounds = []
    for variable, side in ends:
        cuts = _cuts(point[smooth.names.index(variable)], box[variable][side > 0])
        bounds += yield from _first_bound(above, variable, side, cuts, height)
    if not bounds:
        return Declined("the majorant does not fall far enough")
    return (yield smooth.problem.also(*bounds))


def _higher_point(smooth: Smooth, point: Floats) -> tuple[Floats, float]:
    """The end of a climb, and a value of log f that is proved to be reached."""
    lo, hi = smooth.float_ends()
    ends = climbs(smooth.tight, smooth.names, lo, hi, [x.margin for x in smooth.constraints], starts=point, effort=0)
    point = ends[0].point if ends else point
    return point, smooth.attained_value(point)


def _cuts(start: float, end: float) -> Iterator[Node]:
    """Powers of two on the way from a point to an end at 0 or at infinity."""
    exponent, sign, outwards = math.frexp(start)[1], math.copysign(1, end or start), 1 if end else -1
    for doublings in _DOUBLINGS if start or end else ():
        if abs(exponent) + doublings < 1000:
            yield number(from_float(math.ldexp(sign, exponent + outwards * doublings)))


def _first_bound(above: Problem, variable: str, side: int, cuts: Iterator[Node], height: float) -> Working[list[Node]]:
    for cut in cuts:
        inner, outer = (name(variable), cut)[::side]
        with suppress(Unable):
            maxima = yield Lemma(above.also(stated.at_most(outer, inner)))
            if all(float_bounds(best.value)[1] < height for best in maxima):
                return [stated.at_most(inner, outer)]
    return []
