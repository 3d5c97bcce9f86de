"""Branch and bound in floats, which forecasts the step that the checker will accept on each bounded box.

The checker's arithmetic is far dearer, so it is then spent on one step a box.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from exactev.arithmetic.rounding import Floats
from exactev.budget import check_time
from exactev.certificates.floats import Batched, Ranges, as_float, product
from exactev.checker.bounds import tangent_parts
from exactev.checker.functions import derivative
from exactev.checker.goals import Goal
from exactev.checker.terms import ZERO, Term

_NUMBERS_A_BATCH = 500_000
_DEEPEST = 40  # splits of each variable
_NEWTON_STEPS = 4
_NOISE = 1e-11
_PULL = 1.5  # towards a box's centre, for each unit of a bound's error
_COSTS = {"split": 0, "range": 0.2, "mean_value": 0.5, "": 20}


@dataclass
class Forecast:
    """A step on a box, and the forecasts for the goals that it leaves. There is no `rule` where floats cannot tell."""

    lower: Floats
    upper: Floats
    start: Floats  # a high point of the box that it was cut from
    depth: int = 0
    rule: str = ""
    variable: str = ""
    argument: Any = None  # a cut, a side or a point
    parts: list[Forecast] = field(default_factory=list)

    @cached_property
    def cost(self) -> float:
        """Of checking the finished forecast, in bounds by derivatives."""
        return _COSTS.get(self.rule, 1) + sum(part.cost for part in self.parts)

    def part(self, axis: int, lower: float, upper: float) -> Forecast:
        box = Forecast(self.lower.copy(), self.upper.copy(), self.start, self.depth + 1)
        box.lower[axis], box.upper[axis] = lower, upper
        return box


def _middle(lower: Any, upper: Any) -> Any:
    """By ratios, if the ends are orders apart."""
    is_wide = (lower * upper > 0) & ((upper / lower > 8) | (lower / upper > 8))
    return np.where(is_wide, np.sign(upper) * np.sqrt(lower * upper), (lower + upper) / 2)


def _shares(*options: Floats) -> Floats:
    """For each box, the first option that is finite and not all 0, scaled to a sum of 1."""
    found = np.zeros_like(options[0])
    for option in reversed(options):
        found = np.where(np.isfinite(shares := option / option.sum(0)).all(0), shares, found)
    return found


def _parabola(slope: Floats, curvature: Floats, reach: Floats) -> Floats:
    step = np.where(curvature < 0, np.clip(slope / -curvature, 0, reach), reach)
    return np.where(reach > 0, np.maximum(0, slope * step + curvature * step * step / 2), 0)


def _second_order(slopes: Floats, hessian: Ranges, steps: Ranges) -> Floats:
    """What each variable adds to the checker's Taylor bound."""
    moves = product((steps[0][:, None], steps[1][:, None]), (steps[0][None], steps[1][None]))
    crosses, diagonal = np.where(moves[0] < moves[1], product(hessian, moves)[1], 0), np.arange(len(slopes))
    crosses[diagonal, diagonal], own = 0, hessian[1][diagonal, diagonal]
    return crosses.sum(1) / 2 + np.maximum(_parabola(slopes, own, steps[1]), _parabola(-slopes, own, -steps[0]))


def _is_definite(hessian: Ranges, is_free: Floats) -> Floats:
    """The checker's test that the Hessian is negative definite."""
    diagonal, both = np.arange(len(is_free)), is_free[:, None] & is_free[None]
    scales = np.where(is_free, np.sqrt(-hessian[1][diagonal, diagonal]), 1)
    low, high = (np.where(both, each / scales[:, None] / scales[None], 0) for each in hessian)
    low[diagonal, diagonal] = high[diagonal, diagonal] = -1
    matrix = (low + high) / 2
    matrix[diagonal, diagonal] += (high - low).sum(1) / 2
    is_finite = np.isfinite(matrix).all((0, 1)) & (scales > 0).all(0)
    return is_finite & (np.linalg.eigvalsh(np.where(is_finite, matrix, 0).T)[:, -1] < -1e-13)


def _newton_move(slopes: Floats, hessian: Floats, least: Floats, most: Floats) -> Floats:
    """Towards the top of the quadratic, made concave, with moves between the least and the most. Boxes come first."""
    values, vectors = np.linalg.eigh(hessian)
    sizes = np.abs(values) + 1e-13 * np.abs(values).max(1, keepdims=True) + 1e-9 * np.abs(slopes).max(1, keepdims=True)
    matrix, identity = (vectors * (sizes + 1e-200)[:, None]) @ vectors.swapaxes(1, 2), np.eye(slopes.shape[1])
    move = np.zeros_like(slopes)
    for _ in range(slopes.shape[1] + 2):  # an active set method
        pull = slopes - np.einsum("bij,bj->bi", matrix, move)
        is_free = ~(((move <= least) & (pull <= 0)) | ((move >= most) & (pull >= 0)))
        for _ in range(2):
            system = np.where(is_free[:, None] & is_free[:, :, None], matrix, identity)
            step = np.linalg.solve(system, (pull * is_free)[..., None])[..., 0]
            is_free &= ~(((move <= least) & (step < 0)) | ((move >= most) & (step > 0)))
        step *= is_free
        room = np.where(step == 0, np.inf, (np.where(step > 0, most, least) - move) / step)
        move = np.clip(move + np.minimum(room.min(1, keepdims=True) * (1 + 1e-12), 1) * step, least, most)
    return move


def _newton_step(
    lower: Floats, upper: Floats, points: Floats, slopes: Floats, hessian: Floats, stiffness: Floats, offsets: Floats
) -> Floats:
    """The top of the quadratic on each box, where springs pull the point towards offsets that are shares of the box."""
    width = upper - lower
    springs = np.eye(len(width))[..., None] * stiffness
    scaled = (slopes * width + stiffness * offsets).T, (hessian * width[:, None] * width[None] - springs).T
    pulls, hessian = (np.where(np.abs(each) < 1e100, each, 0) for each in scaled)
    least, most = (np.nan_to_num((end - points) / width).T for end in (lower, upper))
    return np.clip(points + width * np.nan_to_num(_newton_move(pulls, hessian, least, most).T), lower, upper)


class _Bound(NamedTuple):
    """One of the checker's bounds on each box: the value at a point, and what each variable adds to it."""

    rule: str
    points: Floats
    value: Floats
    errors: Floats


class Forecaster:
    """For the goals that have the objective and the bound of this one."""

    def __init__(self, goal: Goal) -> None:
        self._goal, self.variables = goal, sorted(goal.objective.names)
        self._bound = as_float(goal.bound or ZERO)
        self._level = self._bound - _NOISE * (1 + abs(self._bound))
        self._value = Batched([goal.objective], self.variables)
        self._weights, self._inner = tangent_parts(goal)

    def _hessian(self, term: Term) -> list[Term]:
        """Differentiated in the checker's order, so that the terms are its own."""
        order = list(self._goal.region.box)
        pairs = [sorted((x, y), key=order.index) for x in self.variables for y in self.variables]
        return [derivative(derivative(term, later), earlier) for earlier, later in pairs]

    @cached_property
    def _slopes(self) -> Batched:
        g = self._goal.objective
        return Batched([g, *[derivative(g, x) for x in self.variables], *self._hessian(g)], self.variables)

    @cached_property
    def _tangents(self) -> tuple[Batched, Batched]:
        hessian = [entry for part in self._inner for entry in self._hessian(part)]
        return Batched(self._weights, self.variables), Batched(hessian, self.variables)

    def box(self, goal: Goal) -> Forecast:
        lower, upper = np.array([list(map(float, goal.span(x).interval)) for x in self.variables]).T
        return Forecast(lower, upper, (lower + upper) / 2)

    def within(self, budget: float) -> Forecast | None:
        """The forecast for the goal itself, unless it costs more than this."""
        root = self.box(self._goal)
        return root if all((budget := budget - cost) > 0 for cost in self.run([root])) else None

    def run(self, boxes: Sequence[Forecast]) -> Iterator[float]:
        """Fills in the forecasts, and yields the cost of each batch."""
        stack = list(boxes)
        while stack:
            check_time()
            count = max(8, min(512, _NUMBERS_A_BATCH // (20 * self._value.size)))
            stack, batch = stack[:-count], stack[-count:]
            is_low = self._value.over(*_ends(batch))[1][0] < self._level
            for box in np.array(batch)[is_low]:
                box.rule = "range"
            if left := [box for box in batch if not box.rule]:
                self._by_derivatives(left)
            stack += [part for box in left for part in box.parts]
            yield sum(_COSTS.get(box.rule, 1) for box in batch)

    def _split(self, values: Floats) -> tuple[Floats, Floats, Floats]:
        size = len(self.variables)
        return values[0], values[1 : size + 1], values[size + 1 :].reshape(size, size, -1)

    def _peaks(self, lower: Floats, upper: Floats, points: Floats) -> tuple[Floats, Floats]:
        """High points of the boxes, by Newton's method, and the values and derivatives there."""
        found, share, slack = self._slopes.at(points), np.ones(points.shape[1]), np.zeros_like(points)
        for _ in range(_NEWTON_STEPS):
            height, slopes, hessian = self._split(found)
            move = _newton_step(lower, upper, points, slopes, hessian, slack, slack) - points
            trial = np.clip(points + share * move, lower, upper)
            there = self._slopes.at(trial)
            is_better = there[0] >= height
            points, found = np.where(is_better, trial, points), np.where(is_better, there, found)
            share = np.where(is_better, 1, share / 4)
        return points, found

    def _by_derivatives(self, batch: list[Forecast]) -> None:
        lower, upper = _ends(batch)
        width, centres = upper - lower, (lower + upper) / 2
        low, high, is_rough = self._slopes.over(lower, upper)
        (_, least, least_hessian), (ceiling, most, most_hessian) = self._split(low), self._split(high)
        hessian = least_hessian, most_hessian
        middle, middle_slopes, _ = self._split(self._slopes.at(centres))
        starts = np.clip(np.array([box.start for box in batch]).T, lower, upper)
        peaks, found = self._peaks(lower, upper, np.where(self._value.at(starts)[0] > middle, starts, centres))
        (top, slopes, _), steps = self._split(found), (lower - peaks, upper - peaks)
        options = [_Bound("mean_value", centres, middle, np.where(width > 0, np.maximum(-least, most) * width / 2, 0))]
        options += self._duals(lower, upper, peaks, found) if len(self._inner) > 1 else []
        options.append(
            _Bound("taylor", centres, middle, _second_order(middle_slopes, hessian, (-width / 2, width / 2)))
        )
        options.append(_Bound("taylor", peaks, top, _second_order(slopes, hessian, steps)))
        is_concave, rises = (
            _is_definite(hessian, width > 0) & ~is_rough,
            np.maximum(slopes * steps[0], slopes * steps[1]),
        )
        options.append(_Bound("concave", peaks, top, np.where(is_concave, rises, np.inf)))
        bounds = np.array([option.value + 1.001 * option.errors.sum(0) for option in options])
        bounds = np.where(np.isfinite(bounds) & ~is_rough, bounds, np.inf)

        # The cut is where the best bound errs, if that may soon do; or else where the slope varies most.
        best, noise = bounds.min(0), self._bound - self._level
        errors = np.array([option.errors for option in options])[bounds.argmin(0), :, np.arange(len(batch))].T
        errors = np.where((best < ceiling) | (best - top < 30 * (self._level - top)), errors, np.nan)
        smears = width * (most - least + (np.abs(least) + np.abs(most)) / 8)
        ratios = np.where(lower * upper > 0, np.abs(np.log(upper / lower)), 3 * (width > 0))
        blame = _shares(errors, smears, ratios) + 3 * self._gains(lower, upper, ceiling)
        is_tight = is_concave | (top > self._bound + noise) | (np.minimum(ceiling, best) - top < 10 * noise)
        # Floats are too coarse at the maximum itself; and if their range is infinite, the checker knows more.
        can_tell = ((top < self._level) | ~is_tight) & (ceiling < np.inf)
        sides = ((least > 0) * 1 - (most < 0)) * (width > 0) * ~is_rough
        for k, box in enumerate(batch):
            box.start = peaks[:, k]
            if best[k] < self._level:
                option = options[np.argmax(bounds[:, k] < self._level)]  # the cheapest to check
                box.rule, box.argument = option.rule, option.points[:, k]
            elif sides[:, k].any():
                axis = int(np.argmax(np.abs(sides[:, k]) * (1 + blame[:, k])))
                side, end = ("upper", upper[axis, k]) if sides[axis, k] > 0 else ("lower", lower[axis, k])
                box.rule, box.variable, box.argument = "monotone", self.variables[axis], side
                box.parts = [box.part(axis, end, end)]
            elif can_tell[k]:
                self._halve(box, int(np.argmax(blame[:, k])))

    def _duals(self, lower: Floats, upper: Floats, peaks: Floats, found: Floats) -> list[_Bound]:
        """At the peaks; and at points drawn from there along the valley, as the error is least from the centre."""
        size, width = len(self.variables), upper - lower
        low, high = (
            each.reshape(len(self._inner), size, size, -1) for each in self._tangents[1].over(lower, upper)[:2]
        )

        def bound(points: Floats, there: Floats) -> _Bound:
            weights, (value, slopes, _) = self._tangents[0].at(points)[:, None, None], self._split(there)
            hessian = np.minimum(*(ends := (low * weights, high * weights))).sum(0), np.maximum(*ends).sum(0)
            return _Bound("dual", points, value, _second_order(slopes, hessian, (lower - points, upper - points)))

        first, offsets = bound(peaks, found), np.nan_to_num(((lower + upper) / 2 - peaks) / width)
        stiffness = _PULL * (first.errors + first.errors.mean(0)) * (width > 0)
        points = _newton_step(lower, upper, peaks, *self._split(found)[1:], stiffness, offsets)
        return [first, bound(points, self._slopes.at(points))]

    def _gains(self, lower: Floats, upper: Floats, ceiling: Floats) -> Floats:
        """For a cut in each variable, how much of the range's excess over the bound the two halves lose."""
        gains = np.zeros_like(lower)
        for axis, cuts in enumerate(_middle(lower, upper)):
            lows, highs = np.hstack([lower, lower]), np.hstack([upper, upper])
            highs[axis, : len(cuts)] = lows[axis, len(cuts) :] = cuts
            halves = self._value.over(lows, highs)[1][0].reshape(2, -1)
            gains[axis] = np.nan_to_num(np.clip((ceiling - halves) / (ceiling - self._level), 0, 1)).sum(0)
        return gains

    def _halve(self, box: Forecast, axis: int) -> None:
        lower, upper = box.lower[axis], box.upper[axis]
        if upper - lower > 1e-11 * max(abs(lower), abs(upper), 1e-100) and box.depth < _DEEPEST * len(self.variables):
            middle = float(_middle(lower, upper))
            cut = round(middle, 1 - int(np.floor(np.log10(min(middle - lower, upper - middle)))))  # a short decimal
            box.rule, box.variable, box.argument = "split", self.variables[axis], cut
            box.parts = [box.part(axis, lower, cut), box.part(axis, cut, upper)]


def _ends(batch: Sequence[Forecast]) -> Ranges:
    return np.array([box.lower for box in batch]).T, np.array([box.upper for box in batch]).T
