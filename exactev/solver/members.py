"""Finding a point of a cell, or proving that it has none, as a flat likelihood asks."""

import numpy as np
from flint import fmpq

from exactev.arithmetic.intervals import Intervals
from exactev.arithmetic.rationals import from_float
from exactev.errors import Unable
from exactev.formula.algebra import add, scale, subtract
from exactev.formula.graph import Node, number
from exactev.formula.programs import Program
from exactev.solver.bounds import halved
from exactev.solver.outcome import Candidate, Move, Solver
from exactev.solver.smooth import Smooth

_ROUNDS = 60
_MOST_BOXES = 20_000


def _member(smooth: Smooth, point: dict[str, Node]) -> list[Candidate] | None:
    if smooth.violated(point):
        return None
    return [Candidate(smooth.objective, tuple(map(Move, point, point.values())), "plateau", marked=True)]


def at_sample(smooth: Smooth) -> list[Candidate] | None:
    integers = smooth.problem.integers
    spans = {x: smooth.cell.span(x).whole_part() if x in integers else smooth.cell.span(x) for x in smooth.names}
    point = {x: span.sample(x in integers) for x, span in spans.items() if span is not None}
    if len(point) < len(spans):
        return []
    # A simplex misses the centre of its box, but not the points towards a corner.
    corner = {x: span.lower for x, span in spans.items() if span and span.lower.op != "infinity" and x not in integers}
    nearer = {x: add(end, scale(fmpq(1, len(point) + 1), subtract(point[x], end))) for x, end in corner.items()}
    return _member(smooth, point) or _member(smooth, point | nearer)


def by_subdividing(solver: Solver, smooth: Smooth) -> list[Candidate]:
    margins = Program([side.margin for side in smooth.constraints], smooth.names)
    box = smooth.cell.float_box(smooth.names)
    lo, hi = (np.array([[box[variable][end] for variable in smooth.names]]) for end in (0, 1))
    strict = np.array([side.strict for side in smooth.constraints])
    for _ in range(_ROUNDS):
        most = margins.intervals(lo, hi).hi
        possible = np.where(strict, most > 0, most >= 0).all(axis=1)
        lo, hi = lo[possible], hi[possible]
        if not len(lo):
            return []
        centres = Intervals(lo, hi).midpoint()
        for centre in centres[(margins.intervals(centres).lo > 0).all(axis=1)][:3]:
            point = {variable: number(from_float(value)) for variable, value in zip(smooth.names, centre, strict=True)}
            if (found := _member(smooth, point)) is not None:
                return found
        if len(lo) > _MOST_BOXES:
            break
        lo, hi = halved(lo, hi)
    closed_sides = [side for side in smooth.constraints if not side.strict]
    found = [candidate for candidate in smooth.on_faces(solver, closed_sides, -np.inf) if candidate.attained]
    if not found:
        raise Unable("a region could be shown neither to have a point nor to be empty")
    return found
