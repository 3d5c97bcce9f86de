"""Damped Newton ascent in floats, from many starts at once. It proves nothing.

Each step follows the Levenberg-Marquardt path, from short steps to long ones, as far as the height keeps rising, so a
climb seldom leaves its hill. The path is drawn in the coordinates and in their logarithms, and the higher end wins.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from flint import arb
from numpy.typing import NDArray

from exactev.budget import precision
from exactev.formula.algebra import NoValue, add, log, total
from exactev.formula.derivative import derivative
from exactev.formula.evaluate import balls
from exactev.formula.graph import Node
from exactev.formula.programs import Floats, Program

Flags = NDArray[np.bool_]
_DAMPINGS = 3.0 ** np.array([3, 2, 1, 0, -1, -2, -3, -4, -4, -4, -4])
_STRETCHES = np.array([1.0] * 8 + [2.0, 4.0, 12.0])
_NOISE = 4e-15  # of a height, relative
_FLAT = 1e-15  # an eigenvalue of a Hessian with unit diagonal that rounding hides
_BLOCKED_STEPS = 6
_ARB_BITS = 256
_FAR = 1e60


@dataclass(frozen=True, eq=False)
class Climb:
    """Where a climb ended. If `converged`, that is a maximum in the coordinates not held at a side of the box.

    `blocked` means that a margin was in its way.
    """

    point: Floats
    height: float
    converged: bool
    blocked: bool = False


def log_barrier(margins: Sequence[Node]) -> Node:
    """A formula that is finite just where all margins are positive, in all their rows."""

    def term(margin: Node) -> Node:
        try:
            return total(log(margin), margin.rows) if margin.rows else log(margin)
        except NoValue:  # it is positive nowhere, which floats will find at each point
            return total(Node("log", (margin,)), margin.rows) if margin.rows else Node("log", (margin,))

    return add(*map(term, margins))


class _InArb(Program):
    """Far slower, but nothing overflows on the way to a result."""

    def floats(self, points: Floats) -> Floats:
        with precision(_ARB_BITS):
            places = [dict(zip(self.names, map(arb, point), strict=True)) for point in points.tolist()]
            return np.array([list(map(float, balls(self._outputs, place))) for place in places])


class Ascent:
    """A smooth objective on a box, where the margins are positive. It may mention `held` names, which do not move."""

    def __init__(
        self,
        objective: Node,
        names: Sequence[str],
        lo: Floats,
        hi: Floats,
        margins: Sequence[Node] = (),
        held: Sequence[str] = (),
        in_arb: bool = False,
    ) -> None:
        self.lo, self.hi, self.size = lo, hi, len(names)
        self.held = np.zeros(len(held))
        gradient = [derivative(objective, x, shares=True) for x in names]
        self._upper = np.triu_indices(self.size)
        hessian = [derivative(gradient[row], names[int(place)]) for row, place in zip(*self._upper, strict=True)]
        program = _InArb if in_arb else Program
        self._slopes = program([*gradient, *hessian], [*names, *held])
        self._heights = program([objective, log_barrier(margins)], [*names, *held])

    def _run(self, program: Program, points: Floats) -> Floats:
        return program.floats(np.hstack([points, np.tile(self.held, (len(points), 1))]) if len(self.held) else points)

    def _tried(self, points: Floats) -> tuple[Floats, Flags]:
        heights, barriers = self._run(self._heights, points).T
        outside = ~(barriers > -np.inf)
        return np.where(np.isfinite(heights) & ~outside, heights, -np.inf), outside

    def heights(self, points: Floats) -> Floats:
        """-oo where there is none."""
        return self._tried(points)[0]

    def slopes(self, points: Floats) -> tuple[Floats, Floats]:
        """The gradients and Hessians."""
        values = self._run(self._slopes, points)
        hessians = np.empty((len(points), self.size, self.size))
        rows, places = self._upper
        hessians[:, rows, places] = hessians[:, places, rows] = values[:, self.size :]
        return values[:, : self.size], hessians

    def is_creeping(self, points: Floats) -> Flags:
        """Whether they are as close to a side of the box as floats can get, without being on it."""
        gaps = np.minimum(points - self.lo, self.hi - points)
        return np.asarray(((gaps > 0) & (gaps < _resolution(points))).any(axis=-1))

    def _has_arrived(self, model: "_Model", height: Floats) -> Flags:
        """Whether one step of Newton's method ends the climb. Rounding may hide its rise."""
        is_hidden = model.rise < 100 * _NOISE * abs(height)
        is_slight = model.rise < 1e-3 * self.held.min(initial=1e-3)  # beside a barrier, short steps can still rise
        close: Flags = model.is_concave & (is_hidden | is_slight) & (model.reach < np.where(is_hidden, 1e-4, 1e-7))
        if close.any():
            close[close] = self.heights(model.newton_point[close]) > (height - 1e-6 * (1 + abs(height)))[close]
        return close

    def climb(self, starts: Floats, most_steps: int) -> list[Climb]:
        """One climb from each start."""
        points = np.array(starts, dtype=float)
        heights, count = self.heights(points), len(points)
        converged, blocks = np.zeros(count, dtype=bool), np.zeros(count, dtype=int)
        dampings, live = np.ones((2, count)), np.flatnonzero(heights > -np.inf)
        for _ in range(most_steps):
            if not len(live):
                break
            here, height = points[live], heights[live]
            model = _Model(here, *self.slopes(here), self.lo, self.hi)
            noise = _NOISE * abs(height)
            has_arrived = self._has_arrived(model, height)
            if has_arrived.all():
                points[live], converged[live] = model.newton_point, True
                break
            damping = np.maximum(dampings[:, live], model.least / 3)
            trials, promised = model.paths(damping)
            found, outside = self._tried(trials.reshape(-1, self.size))
            found, outside = found.reshape(trials.shape[:-1]), outside.reshape(trials.shape[:-1])
            rung, top = _first_tops(found, height, noise)
            dampings[:, live] = damping * np.where(top > height, _DAMPINGS[rung], _DAMPINGS[0] / _DAMPINGS[-1] / 3)
            chart, each = top.argmax(axis=0), np.arange(len(live))
            rises = top[chart, each] > height
            moved = np.where(rises[:, None], trials[chart, each, rung[chart, each]], here)
            points[live] = np.where(has_arrived[:, None], model.newton_point, moved)
            heights[live], converged[live] = np.maximum(height, top[chart, each]), has_arrived
            blocks[live] = np.where(outside[0, :, :8].any(axis=1), blocks[live] + 1, 0)
            is_stuck = ~rises & ~((promised > noise) & (damping < 1e20)).any(axis=0)
            is_lost = (abs(moved) > _FAR).any(axis=1) | (blocks[live] >= _BLOCKED_STEPS)
            converged[live] |= is_stuck & model.is_concave & (model.reach < 1e-5)
            live = live[~(has_arrived | is_stuck | is_lost)]
        converged &= ~self.is_creeping(points)
        ends = zip(points, heights.tolist(), converged.tolist(), ((blocks > 0) & ~converged).tolist(), strict=True)
        return [Climb(*end) for end in ends]


def _resolution(points: Floats) -> Floats:
    return 1e-14 * abs(points) + 1e-100


def _first_tops(found: Floats, start: Floats, noise: Floats) -> tuple[NDArray[np.intp], Floats]:
    """The highest rung of each path before its first fall, and the height there."""
    highest = np.maximum(np.maximum.accumulate(found, axis=-1), start[:, None])
    reached = np.where(np.logical_and.accumulate(found >= highest - noise[:, None], axis=-1), found, -np.inf)
    return reached.argmax(axis=-1), reached.max(axis=-1)


class _Model:
    """The quadratic models at some points, in the coordinates (chart 0) and in their logarithms (chart 1)."""

    def __init__(self, points: Floats, gradients: Floats, hessians: Floats, lo: Floats, hi: Floats) -> None:
        self._points, self._lo, self._hi = points, lo, hi
        diagonal = np.arange(points.shape[1])
        at_lower, at_upper = points - lo < _resolution(points), hi - points < _resolution(points)
        free = ~((at_lower & (gradients <= 0)) | (at_upper & (gradients >= 0)))
        gradients, hessians = np.where(free, gradients, 0), np.where(free[:, None] & free[..., None], hessians, 0)
        is_known = np.isfinite(gradients).all(axis=1) & np.isfinite(hessians).all(axis=(1, 2))
        gradients[~is_known], hessians[~is_known] = 0, 0
        sizes = np.where(points == 0, 1, abs(points))
        curvatures = np.maximum(abs(hessians[:, diagonal, diagonal]), 1e-6 * abs(gradients) / (1 + sizes))
        units = np.where(curvatures > 1e-300, curvatures, 1) ** -0.5
        # In logarithms all coordinates share one unit, so that one with little effect is not sent far away.
        shared = (sizes / units * (curvatures > 1e-300) + np.sqrt(abs(gradients * points))).max(axis=1, keepdims=True)
        self._units = np.array([units, sizes / np.maximum(shared, 1e-150)])
        scaled = -hessians * self._units[..., None] * self._units[..., None, :]
        scaled[1][:, diagonal, diagonal] -= np.where(points == 0, 0, gradients / points * self._units[1] ** 2)
        scaled[..., diagonal, diagonal] += ~free
        values, self._axes = np.linalg.eigh(np.nan_to_num(scaled).clip(-1e100, 1e100))
        self._pulls = ((gradients * self._units)[..., None, :] @ self._axes)[..., 0, :]
        self._values = np.maximum(abs(values), _FLAT)  # sizes only, so that a saddle repels
        self._units *= free
        self.least = self._values.min(axis=-1)
        self.is_concave = is_known & (values[0, :, 0] > _FLAT)
        along = self._pulls[0] / self._values[0]
        step = self._units[0] * (self._axes[0] @ along[..., None])[..., 0]
        self.newton_point = (points + step).clip(lo, hi)
        self.rise = (self._pulls[0] * along).sum(axis=1)
        self.reach = (abs(step) / (abs(points) + 1e-2 * np.minimum(units, 1))).max(axis=1)

    def paths(self, damping: Floats) -> tuple[Floats, Floats]:
        """Trial points by chart, start and rung; and the rise that the shortest step promises."""
        dampings = np.maximum(damping[..., None] * _DAMPINGS - self.least[..., None] / 100, 0)
        along = self._pulls[..., None, :] / (self._values[..., None, :] + dampings[..., None])
        steps = along @ self._axes.swapaxes(-1, -2) * self._units[..., None, :] * _STRETCHES[:, None]
        here = self._points[:, None, :]
        trials = np.array([here + steps[0], np.where(here == 0, steps[1], here * np.exp(steps[1] / here))])
        return trials.clip(self._lo, self._hi), (along[..., 0, :] * self._pulls).sum(axis=-1)
