"""The barrier method in floats, for a concave function under many linear constraints. It only proposes."""

from collections.abc import Sequence

import numpy as np
from flint import fmpq

from exactev.analysis.systems import Derivatives, newton_ascent
from exactev.arithmetic.rationals import nearest_float
from exactev.budget import check_time
from exactev.constants import enclose
from exactev.errors import Unable
from exactev.formula.forms import linear_form
from exactev.formula.graph import ZERO, Node
from exactev.formula.programs import Floats

BARRIER_WEIGHTS = (1.0, 1e-2, 1e-4, 1e-6)
_VANISHING = 0.03  # an active margin shrinks as the weight does, and one with no multiplier as its square root


class Polyhedron:
    """Where all the linear margins are positive."""

    def __init__(self, margins: Sequence[Node], names: Sequence[str]) -> None:
        lines = [linear_form(margin) or ({}, ZERO) for margin in margins]
        self.normals = np.array([[nearest_float(slopes.get(x, fmpq(0))) for x in names] for slopes, _ in lines])
        self._offsets = np.array([float(enclose(offset)) for _, offset in lines])
        self._units = np.linalg.norm(self.normals, axis=0)
        if not (np.isfinite(self._offsets).all() and np.isfinite(self._units).all()):
            raise Unable("a constraint is beyond the range of floats")
        self._units[self._units == 0] = 1

    def margins(self, point: Floats) -> Floats:
        return np.asarray(self.normals @ point + self._offsets)

    def inner_point(self) -> Floats:
        """One whose least margin is greatest, up to 1."""
        from scipy.optimize import linprog

        count, size = self.normals.shape
        sides = np.hstack([-self.normals / self._units, np.ones((count, 1))])
        found = linprog(-np.eye(size + 1)[-1], sides, self._offsets, bounds=[(None, None)] * size + [(None, 1)])
        if not found.success or not (self.margins(point := found.x[:-1] / self._units) > 0).all():
            raise Unable("no point was found inside all the constraints")
        return np.asarray(point)

    def centre(self, objective: Derivatives, weight: float, start: Floats) -> Floats:
        """The maximizer of the objective plus so much of the margins' logarithms."""

        def with_barrier(point: Floats) -> tuple[Floats, Floats, float]:
            check_time()
            (gradient, hessian, height), margins = objective(point), self.margins(point)
            pushes = self.normals / margins[:, None]
            barrier = float(np.log(margins).sum())
            return gradient + weight * pushes.sum(0), hessian - weight * pushes.T @ pushes, height + weight * barrier

        return newton_ascent(with_barrier, start)[0]

    def active(self, before: Floats, last: Floats, gradient: Floats) -> list[int]:
        """From the last two centres: independent margins that vanish, and whose normals balance the gradient."""
        from scipy.optimize import nnls

        places = np.flatnonzero(self.margins(last) < _VANISHING * self.margins(before))
        if not len(places) or not np.isfinite(gradient).all():
            return []
        multipliers = nnls((self.normals[places] / self._units).T, -gradient / self._units)[0]
        return list(places[multipliers > 1e-9 * multipliers.max()].tolist())
