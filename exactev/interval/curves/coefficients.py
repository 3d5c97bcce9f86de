"""Bounds on the parameters in a curve's factor and offset, once those of its shape are bounded."""

from collections.abc import Sequence
from itertools import product

import numpy as np

from exactev.arithmetic.intervals import Intervals
from exactev.formula.algebra import divide, mul, subtract
from exactev.formula.derivative import derivative
from exactev.formula.graph import ZERO, Node, name
from exactev.formula.programs import Program
from exactev.formula.rewrite import substitute
from exactev.interval.curves.form import Curve

_FACTOR, _OFFSET = "the factor", "the offset"
_ELEMENTS = 40_000  # cells times rows


def coefficient_bounds(curve: Curve, names: Sequence[str], sides: Intervals, level: float) -> dict[str, Intervals]:
    """Where log f reaches the level no residual is large. Two rows then bound c and d, on each cell of a grid."""
    if not (solutions := _solved(curve)):
        return {}
    steps = int(np.clip((_ELEMENTS / len(curve.weights.lo)) ** (1 / len(names)), 2, 24))
    edges = np.linspace(sides.lo, sides.hi, steps + 1)
    cells, axes = np.array(list(product(range(steps), repeat=len(names)))), range(len(names))
    inputs = [Intervals(edges[cells[:, [axis]], axis], edges[cells[:, [axis]] + 1, axis]) for axis in axes]
    (shape,) = Program([substitute(curve.shape, curve.covariates)], names).on_intervals(inputs)
    slack = ((Intervals.point(curve.highest) - Intervals.point(level)) / curve.weights).sqrt().hi
    fitted, each = curve.responses + Intervals(-slack, slack), np.arange(len(cells))[:, None]
    if curve.has_offset:
        high, low = shape.lo.argmax(axis=1, keepdims=True), shape.hi.argmin(axis=1, keepdims=True)
        rise, run = fitted[high] - fitted[low], shape[each, high] - shape[each, low]
    else:
        low = abs(shape).lo.argmax(axis=1, keepdims=True)
        rise, run = fitted[low], shape[each, low]
    if not run.excludes_zero().all():
        return {}
    factor = rise / run
    offset = fitted[low] - factor * shape[each, low]
    program = Program([solutions[0], *solutions[1].values()], [*names, _FACTOR, _OFFSET])
    determinant, *found = program.on_intervals([*inputs, factor, offset])
    if not np.all(determinant.excludes_zero()) or not all(np.isfinite(side.magnitude()).all() for side in found):
        return {}
    return {x: Intervals(side.lo.min(), side.hi.max()) for x, side in zip(solutions[1], found, strict=True)}


def _solved(curve: Curve) -> tuple[Node, dict[str, Node]] | None:
    """By Cramer's rule, if c and d are affine in as many other parameters: the determinant, and those in c and d."""
    parts = {_FACTOR: curve.factor} | ({_OFFSET: curve.offset} if curve.has_offset else {})
    unknowns = sorted((curve.factor.names | curve.offset.names) - curve.parameters)
    matrix = [[derivative(part, x) for x in unknowns] for part in parts.values()]
    if len(unknowns) != len(parts) or any(not entry.names <= curve.parameters for row in matrix for entry in row):
        return None
    gaps = [subtract(name(label), substitute(part, dict.fromkeys(unknowns, ZERO))) for label, part in parts.items()]
    if not curve.has_offset:
        return matrix[0][0], {unknowns[0]: divide(gaps[0], matrix[0][0])}
    (a, b), (c, d) = matrix
    if (determinant := subtract(mul(a, d), mul(b, c))) == ZERO:
        return None
    tops = subtract(mul(gaps[0], d), mul(b, gaps[1])), subtract(mul(a, gaps[1]), mul(gaps[0], c))
    return determinant, {x: divide(top, determinant) for x, top in zip(unknowns, tops, strict=True)}
