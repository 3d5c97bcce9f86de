"""Looks for high points of a formula where a condition holds: widely in floats, then by climbing in mpmath."""

import random
from contextlib import suppress
from dataclasses import dataclass
from fractions import Fraction
from itertools import islice, product

import numpy as np

from tests.campaign import floats
from tests.campaign.precise import At, NoValue, Unsure, mp, real
from tests.campaign.trees import add, edges, names_in, neg, primitive, walk

_SAMPLES, _ELITE, _BROOD, _ROUNDS = 2000, 12, 40, 14
_MOST_LANDMARKS = 24
_NOISE = 1e-55  # relative to where a solution started
_HAIR = Fraction(1, 10**33)


@dataclass(frozen=True)
class Found:
    height: object  # log f
    point: dict

    def __str__(self):
        return f"log f = {mp.nstr(self.height, 25)} at {point_text(self.point)}"


def point_text(point):
    return ", ".join(f"{name} = {x if len(str(x)) < 20 else mp.nstr(real(x), 25)}" for name, x in point.items())


def _rational(x):
    """The simple fraction that a float stands for, if there is one."""
    simple = Fraction(x).limit_denominator(100_000)
    return simple if float(simple) == x else Fraction(repr(float(x)))


class Oracle:
    def __init__(self, problem, condition):
        self.names, self.is_log = list(problem.space), problem.is_log
        self.formula = primitive(problem.formula)
        self.condition = primitive(("and", problem.region, condition))
        self.integers = {name for name, domain in problem.space.items() if domain[0] == ".."}
        self.continuous = [x for x in self.names if problem.space[x][0] not in ("..", "{}")]
        self.rng, self.random = np.random.default_rng(0), random.Random(0)
        everything = edges(self.condition) + edges(self.formula)
        self.curves = [edge for edge in everything if len(names_in(edge)) > 1][:4]
        self.equations = [
            add(part[1], neg(part[2])) for part in walk(self.condition) if isinstance(part, tuple) and part[0] == "="
        ]
        self.equations = [edge for edge in self.equations if edge in self.curves]
        with np.errstate(all="ignore"):
            self.landmarks = {x: self._landmarks(x, [e for e in everything if names_in(e) == {x}]) for x in self.names}

    def height(self, point, effort=1):
        """log f at a point where the condition holds, else None."""
        at = At(point, effort)
        return self.log_value(at) if at.holds(self.condition) else None

    def log_value(self, at):
        """A negative f counts as zero."""
        value = real(at.value(self.formula))
        return value if self.is_log else mp.log(value) if value > 0 else -mp.inf

    def visit(self, point, effort=1):
        with suppress(NoValue, Unsure):
            if (height := self.height(point, effort)) is not None:
                return Found(height, point)
        return None

    def is_stable(self, found):
        """Whether far more precision gives the same height."""
        again = self.visit(found.point, effort=5)
        return again is not None and (again.height == found.height or abs(again.height - found.height) < 1e-35)

    def _landmarks(self, name, own_edges):
        """Zeros of the edges in one parameter."""
        ladder = 10.0 ** np.arange(-14, 15, 0.25)
        grid = np.unique(np.concatenate([-ladder, ladder, np.linspace(-12, 12, 481)]))
        marks = [Fraction(0)]
        for edge in own_edges[:_MOST_LANDMARKS]:
            signs = np.sign(floats.value(edge, {name: grid}))
            places = np.flatnonzero((signs[:-1] != signs[1:]) & ~np.isnan(signs[:-1] + signs[1:]))
            for place in sorted(places, key=lambda place: abs(grid[place]))[:4]:
                root = self._solve(edge, {name: _rational(grid[place])}, name, _rational(grid[place + 1]))
                marks += [root[name]] if root else []
        return list({(float(x), str(x)): x for x in marks}.values())

    def _solve(self, edge, point, name, second=None):
        """Move one coordinate onto a zero of the edge by secants, which are exact if it is linear."""
        old = point[name]
        new = old + (abs(old) or 1) * Fraction(1, 1 << 30) if second is None else second
        with suppress(NoValue, Unsure, ZeroDivisionError, TypeError):
            before = At(point).value(edge)
            for step in range(30):
                at = At(point | {name: new}, snap=True)
                at.noise += 40
                now = at.value(edge)
                if now == 0:
                    return point | {
                        name: simplified(new) if abs(real(new)) > _NOISE * abs(real(point[name])) else Fraction(0)
                    }
                if step or not all(isinstance(x, Fraction) for x in (old, new, before, now)):
                    old, new, before, now = map(real, (old, new, before, now))
                old, new, before = new, new - now * (new - old) / (now - before), now
                if abs(new) > 1e300:
                    break
        return None

    def _axis(self, name, count):
        rng, marks = self.rng, np.array([float(x) for x in self.landmarks[name]])
        first, second = rng.choice(marks, count), rng.choice(marks, count)
        offsets = rng.choice([-1, 1], count) * 10 ** rng.uniform(-13, 13, count)
        between = first + (second - first) * rng.random(count)
        wide = first + rng.normal(0, 4, count)
        kinds = [
            first,
            first + offsets,
            between,
            between,
            wide,
            wide,
            np.rint(wide * 3) / 3,
            np.rint(between * 6) / 6,
            wide * 10,
        ]
        values = np.choose(rng.integers(len(kinds), size=count), kinds)
        if name not in self.continuous and name not in self.integers:
            return first
        return np.rint(values) if name in self.integers else values

    def sample(self, count):
        return {name: self._axis(name, count) for name in self.names}

    def exact(self, points, place):
        point = {}
        for name, column in points.items():
            marks = [x for x in self.landmarks[name] if float(x) == column[place]]
            point[name] = self.random.choice(marks) if marks else _rational(column[place])
        return point

    def _heights(self, points):
        heights = (floats.value if self.is_log else floats.log_size)(self.formula, points)
        heights = np.where(
            floats.holds(self.condition, points) & (heights < np.inf), np.maximum(heights, -1e308), -np.inf
        )
        return np.broadcast_to(heights, points[self.names[0]].shape)

    def _project(self, points, curve, name):
        x = points[name]
        for _ in range(7):
            step = 1e-7 * np.abs(x) + 1e-12
            here, beside = (floats.value(curve, points | {name: at}) for at in (x, x + step))
            moved = x - here * step / (beside - here)
            x = np.where(np.isfinite(moved), moved, x)
        beside = x * (1 + self.rng.choice([0, 0, 1e-9, -1e-9], x.size))  # the curve itself may be left out
        return points | {name: np.rint(x) if name in self.integers else beside}

    def _evolve(self, curve=None, solved=None):
        """Multistart: the best samples each keep the best of their random neighbours, at shrinking distances."""
        settle = (lambda points: points) if curve is None else lambda points: self._project(points, curve, solved)
        points = samples = settle(self.sample(_SAMPLES))
        first_heights = self._heights(samples)
        order = np.argsort(-first_heights)
        starts = order[np.rint(np.geomspace(1, _SAMPLES // 10, _ELITE)).astype(int) - 1]
        points = {name: column[starts] for name, column in points.items()}
        for turn in range(_ROUNDS):
            size = 10 ** self.rng.uniform(-2 - turn / 2, 0.5, _ELITE * _BROOD)
            brood = settle({name: self._mutate(name, column, size) for name, column in points.items()})
            best = self._heights(brood).reshape(_ELITE, _BROOD).argmax(axis=1) + np.arange(_ELITE) * _BROOD
            points = {name: column[best] for name, column in brood.items()}
        heights = self._heights(points)
        distinct = {f"{heights[place]:.7g}": place for place in np.argsort(heights) if heights[place] > -np.inf}
        places = list(distinct.values())[::-1] if len(distinct) > 1 else np.flatnonzero(heights > -np.inf)
        yield from (self.exact(points, place) for place in places)
        # Rounding may have misled every climb.
        yield from (self.exact(samples, place) for place in np.flatnonzero(first_heights > -np.inf)[:20])

    def _mutate(self, name, parents, size):
        old = np.repeat(parents, _BROOD)
        new = old + self.rng.normal(size=old.size) * size * np.where(self.rng.random(old.size) < 0.5, 1, np.abs(old))
        new = np.rint(new) if name in self.integers else new if name in self.continuous else old
        luck = self.rng.random(old.size)
        new = np.where(luck < 0.1, self._axis(name, old.size), np.where(luck < 0.25, old, new))
        new[::_BROOD] = parents
        return np.clip(new, -1e15, 1e15)

    def search(self):
        """Points that were checked in mpmath, the highest first."""
        with np.errstate(all="ignore"):
            found, points = list(islice(filter(None, map(self._visit_or_beside, self._evolve())), 5)), []
            for curve in self.curves:
                names = self._movable(curve) or sorted(names_in(curve))
                for name in names if curve in self.equations else [self.random.choice(names)]:
                    for point in islice(self._evolve(curve, name), 2):
                        points += [point, *self._around(curve, point, name)]
        if len(self.names) == 1:
            points += [{name: mark} for name, marks in self.landmarks.items() for mark in marks]
        return sorted([*found, *filter(None, map(self.visit, points))], key=lambda at: -at.height)

    def _visit_or_beside(self, point):
        """Floats cannot tell an open end from a closed one, so a point on a landmark may need moving off it."""
        options = [
            [
                x,
                *[
                    _fraction(x) + side * _HAIR
                    for side in (1, -1)
                    if name in self.continuous and x in self.landmarks[name]
                ],
            ]
            for name, x in point.items()
        ]
        return next(filter(None, (self.visit(dict(zip(point, at, strict=True))) for at in product(*options))), None)

    def _around(self, curve, point, name):
        """The point moved onto the curve, and just off it to either side."""
        on = self._solve(curve, point, name)
        if on is None:
            return []
        return [on, *[on | {name: _fraction(on[name]) + side * _HAIR} for side in (1, -1)]]

    def _movable(self, curve):
        return [name for name in self.continuous if name in names_in(curve)]

    def climb(self, best, steps, reach, goal=mp.inf):
        """Random steps, as short as 10^-reach and as long as 10^reach, that keep to the points of the region."""
        move = None
        for _ in range(steps):
            if best.height >= goal:
                break
            move = move or self._move(best.point, reach)  # one that worked is tried again
            found = self._land(move(best.point), reach)
            gains = found is not None and found.height > best.height
            best, move = (found if gains else best), (move if gains and self.random.random() < 0.8 else None)
        return best

    def _land(self, point, reach):
        if any(abs(x) > 10**reach or len(str(x)) > 300 + 3 * reach for x in point.values()):
            return None
        point = {x: Fraction(int(at)) if x in self.integers else at for x, at in point.items()}
        curve = self.random.choice([None, *self.curves, *self.equations * 4])
        if curve and self._movable(curve):
            points = self._around(curve, point, self.random.choice(self._movable(curve)))
            return next(filter(None, map(self.visit, points)), None)
        return self.visit(point)

    def _move(self, point, reach):
        choose = self.random
        moved = choose.sample(self.names, choose.choice([1, choose.randint(1, len(self.names))]))
        factor = Fraction(choose.choice([2, 10, 10 ** choose.randint(1, reach // 2)]))
        kind = choose.choice(["step", "step", "landmark", "inward", "outward"])
        size = Fraction(1, 10 ** choose.choice([0, choose.randint(0, 6), choose.randint(0, 32)]))
        steps = {x: (1 if x in self.integers else size) * choose.randint(-3, 3) for x in moved}
        marks = {x: min(self.landmarks[x], key=lambda mark, x=x: abs(real(mark) - real(point[x]))) for x in moved}

        def shift(name, x):
            if kind == "landmark":
                return marks[name]
            x, mark = _fraction(x), _fraction(marks[name])
            return (
                x + steps[name] if kind == "step" else x * factor if kind == "outward" else mark + (x - mark) / factor
            )

        return lambda start: start | {name: shift(name, start[name]) for name in moved}


def _fraction(x):
    return x if isinstance(x, Fraction) else Fraction(mp.nstr(x, 60)) if abs(mp.mag(x)) < 3000 else Fraction(0)


def simplified(x):
    """A rounded number as the short fraction that it equals to 65 digits, if there is one."""
    if isinstance(x, Fraction):
        return x
    simple = Fraction(mp.nstr(x, 80)).limit_denominator(10**22) if x and abs(mp.mag(x)) < 3000 else Fraction(0)
    return simple if abs(real(simple) - x) <= abs(x) * mp.mpf(10) ** -65 else x
