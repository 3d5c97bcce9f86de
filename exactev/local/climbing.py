"""A deterministic multistart in floats, for a smooth formula on a box with constraints. It only proposes points."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from functools import cached_property

import numpy as np

from exactev.formula.algebra import add, divide, mul, power, subtract
from exactev.formula.graph import Node, name, walk
from exactev.formula.programs import Floats, Program
from exactev.local.ascent import Ascent, Climb, log_barrier
from exactev.local.starts import data_values, moved_inside, scattered, scouted, varied

__all__ = ["SOFTNESS", "Climb", "Climber", "climbs"]

SOFTNESS = "the softness"  # a name that goes to 0 during a climb: it weighs the barrier, and may round off kinks
_SOFTNESSES = 10.0 ** -np.arange(2, 11, 2)
_STARTS, _SAMPLES_A_START, _ROUNDS_OF_VARYING = 6, 16, 4
_CHEAP_WORK = 200_000  # effort of the rows times entries of the Hessian, up to which all the starts are climbed
_LARGEST_IN_ARB = 400
_FIRST_STEPS, _LATER_STEPS, _PATIENT_STEPS = 25, 150, 1500


def climbs(
    objective: Node,
    names: Sequence[str],
    lo: Floats,
    hi: Floats,
    margins: Sequence[Node] = (),
    *,
    starts: Floats | None = None,
    effort: int = 1,
) -> list[Climb]:
    """The distinct ends of climbs in the box where the margins are positive, best first.

    The given starts are climbed patiently. Others are added in proportion to `effort`.
    """
    climber = Climber(objective, names, lo, hi, margins)
    given = [] if starts is None else climber.climb(np.reshape(starts, (-1, len(names))))
    return distinct([*given, *(climber.explore(effort) if effort else [])])


def distinct(ends: Iterable[Climb]) -> list[Climb]:
    """Best first, without those that found no height or ended beside a better one."""
    found = [end for end in ends if end.height > -np.inf]
    found.sort(key=lambda end: -end.height - 1e-12 * abs(end.height) * end.converged)
    points = np.array([end.point for end in found])
    gaps = (abs(points[:place] - end.point) - 1e-5 * abs(end.point) for place, end in enumerate(found))
    return [end for end, gap in zip(found, gaps, strict=True) if not (gap <= 1e-9).all(axis=1).any()]


class Climber:
    """The objective may mention `SOFTNESS`. The `equations` are to be zero at the end of a climb."""

    def __init__(
        self,
        objective: Node,
        names: Sequence[str],
        lo: Floats,
        hi: Floats,
        margins: Sequence[Node] = (),
        equations: Sequence[Node] = (),
    ) -> None:
        self.objective, self.names, self.margins, self.equations = objective, names, margins, equations
        self.lo, self.hi = np.asarray(lo, dtype=float), np.asarray(hi, dtype=float)
        self._is_soft = bool(equations) or SOFTNESS in objective.names
        self.ascent = Ascent(objective, names, self.lo, self.hi, margins, [SOFTNESS] * self._is_soft)

    def around(self, point: Floats, radii: Floats) -> "Climber":
        """The same on a smaller box."""
        lo, hi = np.maximum(self.lo, point - radii), np.minimum(self.hi, point + radii)
        return Climber(self.objective, self.names, lo, hi, self.margins, self.equations)

    @cached_property
    def _softened(self) -> Ascent:
        """With a logarithmic barrier for the margins and a quadratic penalty for the equations."""
        softness, misses = name(SOFTNESS), add(*[power(equation, 2) for equation in self.equations])
        objective = subtract(add(self.objective, mul(softness, log_barrier(self.margins))), divide(misses, softness))
        return Ascent(objective, self.names, self.lo, self.hi, held=[SOFTNESS])

    def _along_the_central_path(self, points: Floats, most_steps: int) -> list[Climb]:
        for softness in _SOFTNESSES:
            self._softened.held[0] = softness
            ends = self._softened.climb(points, min(most_steps, _LATER_STEPS))
            points = np.array([end.point for end in ends])
        heights = self.ascent.heights(points).tolist()
        return [Climb(end.point, height, False, True) for end, height in zip(ends, heights, strict=True)]

    def _past_overflow(self, ends: list[Climb]) -> list[Climb]:
        """The first climb that floats could not finish goes on in Arb, if the formula is small."""
        for place, end in enumerate(ends[:1] if self._size <= _LARGEST_IN_ARB else ()):
            if end.converged or end.blocked or abs(end.point).max() > 1e9 or self.ascent.is_creeping(end.point):
                continue
            beyond = (1.02 * end.point).clip((self.lo + end.point) / 2, (self.hi + end.point) / 2)
            gradients, hessians = self.ascent.slopes(np.array([end.point, beyond]))
            if end.height == -np.inf or not (np.isfinite(gradients).all() and np.isfinite(hessians).all()):
                precise = Ascent(self.objective, self.names, self.lo, self.hi, self.margins, in_arb=True)
                ends[place] = precise.climb(end.point[None], _FIRST_STEPS)[0]
        return ends

    @cached_property
    def _size(self) -> int:
        return sum(part.rows or 1 for part in walk(self.objective))

    def climb(self, starts: Floats, most_steps: int = _PATIENT_STEPS) -> list[Climb]:
        """One climb from each start."""
        starts = moved_inside(starts.clip(self.lo, self.hi), self.names, self.lo, self.hi, self.margins)
        if self._is_soft:
            return self._along_the_central_path(starts, most_steps)
        ends = self._past_overflow(self.ascent.climb(starts, most_steps))
        blocked = [place for place, end in enumerate(ends) if end.blocked]
        if blocked:
            slid = np.array([end.point for end in self._along_the_central_path(starts[blocked], most_steps)])
            for place, end in zip(blocked, self.ascent.climb(slid, _FIRST_STEPS), strict=True):
                ends[place] = max(ends[place], replace(end, blocked=not end.converged), key=lambda end: end.height)
        return ends

    def explore(self, effort: float = 1) -> list[Climb]:
        """Short climbs from the best of many points and from some others; the highest then go on."""
        work = Program([self.objective], self.names).effort * len(self.names) ** 2
        count = max(1, int(_STARTS * effort * min(1, _CHEAP_WORK / work)))
        data = data_values(self.objective)
        points = scattered(self.lo, self.hi, data, count * _SAMPLES_A_START)
        points = moved_inside(points, self.names, self.lo, self.hi, self.margins)
        plainest = scouted(self.ascent.heights, points[0], self.lo, self.hi, data) if count > 1 else points[0]
        ends = self._from_samples(np.vstack([plainest, points]), count + (count > 1))
        ends = ends or self._from_samples(scouted(self.ascent.heights, points[0], self.lo, self.hi, data)[None], 1)
        for _ in range(_ROUNDS_OF_VARYING * (count > _STARTS)):
            if ends:
                best = ends[0].height
                ends = distinct([*ends, *self._from_samples(varied(ends[0].point, points), count // 3)])
                if ends[0].height <= best + 1e-9 * abs(best):
                    break
        return ends

    def _from_samples(self, points: Floats, count: int) -> list[Climb]:
        heights = self.ascent.heights(points)
        usable = np.flatnonzero(heights > -np.inf)
        highest = usable[np.argsort(-heights[usable])]
        starts = points[list(dict.fromkeys([*highest[: count // 2], *usable]))[:count] or [0]]
        ends = distinct(self.climb(starts, _FIRST_STEPS))
        for kept, steps in ((min(1 + count // 3, _STARTS), _LATER_STEPS), (count > _STARTS + 1, 4 * _LATER_STEPS)):
            unfinished = [end for end in ends[: int(kept)] if not end.converged and not end.blocked]
            later = self.climb(np.array([end.point for end in unfinished]), steps) if unfinished else []
            ends = distinct([*later, *[end for end in ends if end not in unfinished]])
        return ends
