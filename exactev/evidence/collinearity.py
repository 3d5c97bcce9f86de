"""Nuisance coefficients in which a regression's columns are orthogonal, where floats fail on the columns as given."""

from dataclasses import replace

import numpy as np

from exactev.arithmetic.rationals import from_float
from exactev.evidence.floats import AtFloats
from exactev.formula import stated
from exactev.formula.algebra import add, linear_combination
from exactev.formula.derivative import derivative
from exactev.formula.graph import Node, name, walk
from exactev.formula.predictors import predictor_terms, with_plain_predictors
from exactev.formula.rewrite import substitute
from exactev.proof.goals import Problem
from exactev.solver.smooth import sole_smooth

_COLLINEAR, _SINGULAR = 1e3, 1e14  # condition numbers of the design, with columns of unit length
_LONGEST = 1e100  # a column's length, or its reciprocal, beyond which a square or a multiple may overflow


def without_collinearity(problem: Problem, subject: Node) -> Problem:
    """Each free coefficient outside the subject is shifted by multiples of later ones. That map is one-to-one and
    onto, and fixes the subject, so the profile is the same whatever multiples the floats choose."""
    if len(problem.names) < 3 or not problem.formula.has("total", "product") or not (smooth := sole_smooth(problem)):
        return problem
    lines = {add(*terms): None for part in walk(smooth.objective) if (terms := predictor_terms(part, problem.names))}
    used = [x for x in problem.names if any(x in line.names for line in lines)]
    free = [x for x in used if x not in subject.names | smooth.problem.condition.names]
    order = (*free, *[x for x in used if x not in free])
    if not free or (multiples := _multiples(list(lines), order, len(free))) is None:
        return problem
    change = {
        x: linear_combination(
            name(x), zip(map(from_float, row[place + 1 :]), map(name, order[place + 1 :]), strict=True)
        )
        for place, (x, row) in enumerate(zip(free, multiples.tolist(), strict=True))
    }
    objective = with_plain_predictors(substitute(smooth.objective, change), order)
    return replace(smooth.problem, formula=stated.exp(objective))


def _multiples(lines: list[Node], order: tuple[str, ...], count: int) -> np.ndarray | None:
    """The first rows of a unit triangular matrix, which makes the first columns orthogonal to all others."""
    at = AtFloats({})
    slopes = [[np.broadcast_to(at.value(derivative(line, x)), (1, line.rows))[0] for x in order] for line in lines]
    design = np.concatenate(slopes, axis=1).T
    lengths = np.linalg.norm(design, axis=0)
    if not (lengths.min() > 1 / _LONGEST and lengths.max() < _LONGEST):
        return None
    if not _COLLINEAR < np.linalg.cond(design / lengths) < _SINGULAR:
        return None
    triangle = np.linalg.qr(design / lengths, mode="r") * lengths
    if len(triangle) < len(order):
        return None
    own = triangle[:count, :count]
    return np.linalg.solve(own, np.hstack([np.diag(own.diagonal()), -triangle[:count, count:]]))
