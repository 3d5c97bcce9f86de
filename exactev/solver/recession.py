"""Directions in which a concave log-likelihood never falls: ridges, and separated data."""

from contextlib import suppress

import numpy as np
from flint import fmpq

from exactev.analysis.curvature import AFFINE, curvature
from exactev.arithmetic.linear import null_space
from exactev.arithmetic.rationals import from_float, nearest_float, simplest_between
from exactev.asymptotics import limit
from exactev.constants import sign
from exactev.constants.enclosure import float_bounds
from exactev.errors import Unable
from exactev.formula.algebra import NoValue, add, scale, split_coefficient, subtract, terms_of
from exactev.formula.derivative import derivative
from exactev.formula.graph import INFINITY, MINUS_INFINITY, Node, name, walk
from exactev.formula.programs import Floats
from exactev.formula.rewrite import substitute
from exactev.formula.rows import rows_of
from exactev.formula.signs import ANY
from exactev.solver.smooth import Smooth

Direction = list[fmpq]
_TOLERANCES = [fmpq(1, 10**digits) for digits in (1, 2, 4, 8, 16)]  # the simplest direction that works is the one shown


def endless_direction(domain: Smooth, start: dict[str, Node], guesses: list[Floats]) -> tuple[Direction, int] | None:
    """A direction along which log f is constant (0) or strictly rising (1) from every point of its domain.

    `start` is such a point, and the guesses are where a climb in floats was heading.
    """
    size = len(domain.names)
    gradients = _gradients(domain.tight, domain.names)
    exact = [_rational_multiple(row) for row in gradients]
    for direction in null_space([row for row in exact if row], size).values() if all(exact) else ():
        tilt = sign(_slope(_linear_part(domain.tight), domain.names, direction))
        return [share * (tilt or 1) for share in direction], abs(tilt)
    rough = np.array([[float_bounds(entry)[0] for entry in row] for row in gradients]).reshape(-1, size)
    for guess in [vector / abs(vector).max() for vector in guesses if vector.any() and np.isfinite(vector).all()]:
        pushes = rough @ guess
        moving = abs(pushes) > 1e-5 * abs(pushes).max(initial=0)
        basis = null_space([row for row, moves in zip(exact, moving, strict=True) if row and not moves], size)
        for tolerance in _TOLERANCES if basis else ():
            centres = {free: from_float(guess[free]) for free in basis}
            weights = {free: simplest_between(x - tolerance, x + tolerance) for free, x in centres.items()}
            direction = [sum(weights[free] * basis[free][place] for free in basis) for place in range(size)]
            agrees = (pushes * (rough @ [nearest_float(share) for share in direction]))[moving] > 0
            if agrees.all() and any(direction) and _rises_forever(domain, start, direction):
                return direction, 1
    return None


def _is_affine(node: Node) -> bool:
    return curvature(node, lambda _: ANY) == AFFINE


def _linear_part(node: Node) -> Node:
    return add(*filter(_is_affine, terms_of(node)))


def _slope(node: Node, names: tuple[str, ...], direction: Direction) -> Node:
    return add(*[scale(share, derivative(node, x)) for x, share in zip(names, direction, strict=True)])


def _gradients(objective: Node, names: tuple[str, ...]) -> list[tuple[Node, ...]]:
    """Those of the affine forms through which the nonlinear terms depend on the parameters, row by row."""
    rows: list[tuple[Node, ...]] = []
    for form in walk(subtract(objective, _linear_part(objective)), into=lambda node: not _is_affine(node)):
        if form.names and _is_affine(form):
            slopes = [derivative(form, variable) for variable in names]
            columns = [list(rows_of(slope)) if slope.rows else [slope] * max(form.rows, 1) for slope in slopes]
            rows += zip(*columns, strict=True)
    return rows


def _rational_multiple(row: tuple[Node, ...]) -> list[fmpq] | None:
    """The rational vector that the row is a multiple of, as with a probit's common factor 1/sqrt(2)."""
    parts = [split_coefficient(entry) for entry in row]
    return [weight for weight, _ in parts] if len({rest for weight, rest in parts if weight}) < 2 else None


def _rises_forever(domain: Smooth, start: dict[str, Node], direction: Direction) -> bool:
    """A concave function that is bounded below along one ray never falls along any ray parallel to it."""
    names = domain.names
    if any(sign(_slope(side.margin, names, direction)) < 0 for side in domain.constraints):
        return False
    ray = {x: add(start[x], scale(share, name(names[0]))) for x, share in zip(names, direction, strict=True)}
    with suppress(Unable, NoValue):
        if limit(substitute(domain.objective, ray), names[0], INFINITY, -1) != MINUS_INFINITY:
            return sign(substitute(_slope(domain.objective, names, direction), start)) > 0
    return False
