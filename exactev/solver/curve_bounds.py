"""Bounds on the parameters of a curve fitted by least squares, as conditions."""

import math

import numpy as np
from flint import fmpq

from exactev.analysis.systems import System
from exactev.formula import stated
from exactev.formula.algebra import split_coefficient, terms_of, total
from exactev.formula.graph import FALSE, Node, name, walk
from exactev.formula.rewrite import substitute
from exactev.formula.signs import POSITIVE
from exactev.interval.chart import Chart, Region
from exactev.interval.curves.coefficients import coefficient_bounds
from exactev.interval.curves.form import Curve
from exactev.interval.curves.search import enclosing_box
from exactev.interval.search import breadth
from exactev.local.climbing import climbs
from exactev.solver.bounds import past
from exactev.solver.rules import Declined
from exactev.solver.smooth import Smooth


def curve_bounds(smooth: Smooth, curve: Curve, level: float | None = None) -> list[Node] | Declined:
    """Conditions that hold wherever log f reaches the level. By default that is the best value known."""
    names = tuple(x for x in smooth.names if x in curve.parameters)
    box, rows = smooth.cell.float_box(names), len(curve.weights.lo)
    scales = [x for x in names if smooth.cell.signs(name(x)) == POSITIVE]
    chart = Chart.of(total(substitute(curve.shape, curve.covariates), rows), Region(box, []), scales)
    chart.logarithmic |= _exponents(curve.shape) & curve.parameters
    if np.isfinite(chart.sides).all():
        return Declined("the curve's parameters are bounded")
    ends = climbs(smooth.tight, smooth.names, *smooth.float_ends(), [side.margin for side in smooth.constraints])
    level = smooth.attained_value(ends[0].point) if ends and level is None else level
    if not ends or level is None or level == -math.inf:
        return Declined("no point was found")
    ascent, axes = System.gradient_of(smooth.tight, smooth.names), [smooth.names.index(x) for x in names]
    if (spreads := ascent.spreads(ends[0].point)) is None and ends[0].converged | ends[0].blocked:
        spreads = abs(ascent.at(ends[0].point)[1].diagonal()) ** -0.5  # on a side of the cell, log f may be convex
    if spreads is None or not np.isfinite(spreads).all():
        return Declined("no strict maximum was found")
    best, breadths, is_scale = ends[0].point[axes], breadth(spreads, rows)[axes], np.isin(names, scales)
    origin, units = np.where(is_scale, np.log(best), best), np.where(is_scale, breadths / best, breadths)
    sides = enclosing_box(curve, chart, origin, units, level)
    if sides is None:
        return [FALSE]
    if not (sides.lo[is_scale] > 1e-290).all():
        return Declined("a scale of the curve may be too small for floats")
    found = {x: sides[axis] for axis, x in enumerate(names)} | coefficient_bounds(curve, names, sides, level)
    bounds = []
    for x, side in found.items():
        low, high = float(side.lo), float(side.hi)
        bounds.append(stated.at_most(_beyond(low, -1, high - low), name(x)))
        bounds.append(stated.at_most(name(x), _beyond(high, 1, high - low)))
    return bounds


def _exponents(shape: Node) -> set[str]:
    """The parameters that are terms of an exponent. Each is the logarithm of a scale, and grows as one does."""
    terms = [split_coefficient(term)[1] for part in walk(shape) if part.op == "exp" for term in terms_of(part.args[0])]
    return {term.data for term in terms if term.op == "name"}


def _beyond(end: float, side: int, width: float) -> Node:
    """A number of few digits a little past the end, and of its sign."""
    unit = fmpq(10) ** math.floor(math.log10(min(width, abs(end) or width) / 20 or 1e-300))
    return past(end, side, unit)
