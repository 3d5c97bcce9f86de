"""The joint set of a smooth likelihood: where a function is stationary on its contour, and segments that stay in it."""

from collections.abc import Sequence
from contextlib import suppress
from functools import cached_property

import numpy as np
from flint import arb_mat

from exactev.analysis.systems import System
from exactev.budget import check_time
from exactev.constants import compare, enclose
from exactev.constants.enclosure import float_bounds
from exactev.evidence.images import Point
from exactev.formula.algebra import NoValue, add, mul, subtract
from exactev.formula.derivative import derivative
from exactev.formula.evaluate import balls
from exactev.formula.forms import linear_form, regularity_checks, singular_parts, solved_for
from exactev.formula.graph import Node, name
from exactev.formula.programs import Floats, Program
from exactev.formula.rewrite import substitute

_MOST_STEPS, _MOST_CLIMBING_STEPS = 60, 24
_MOST_HALVINGS = 40
_BLOCKED = 6  # halvings of one step
_MOST_STRETCHES = 256  # of a segment, at one time
_SHARE = "the share"


def on_line(start: Point, end: Point, names: Sequence[str]) -> tuple[str, Point]:
    """A new name, and in it the line that is at `start` for 0 and at `end` for 1."""
    return _SHARE, {x: add(start[x], mul(name(_SHARE), subtract(end[x], start[x]))) for x in names}


class Contour:
    """Where `objective`, which is log f wherever all the `margins` are positive, equals the level."""

    def __init__(self, objective: Node, level: Node, margins: Sequence[Node], names: tuple[str, ...]) -> None:
        self.objective, self.level, self.margins, self.names = objective, level, margins, names
        self.excess = subtract(objective, level)

    def within(self, margins: Sequence[Node]) -> "Contour":
        return Contour(self.objective, self.level, [*self.margins, *margins], self.names) if margins else self

    @cached_property
    def _ascent(self) -> System:
        return System.gradient_of(self.objective, self.names)

    @cached_property
    def _slack(self) -> Program:
        return Program([self.excess, *self.margins], self.names)

    def surely_inside(self, points: Floats) -> np.ndarray:
        """Which of the points are proved to be in the interior of the joint set."""
        return np.asarray((self._slack.intervals(points).lo > 0).all(axis=1))

    def climbed_inside(self, start: Floats) -> Floats | None:
        """A local maximum that floats reach from the start, if it is proved to be inside the joint set."""
        end, unfinished = self._ascent.climb(start, _MOST_CLIMBING_STEPS)
        return end if unfinished is None and self.surely_inside(end[None, :])[0] else None

    def spreads(self, point: Floats) -> Floats:
        """Roughly how far each coordinate can go before log f changes by 1."""
        slopes, hessian, _ = self._ascent.at(point)
        return np.fmin(1 / (abs(slopes) + np.sqrt(abs(hessian.diagonal()))), 1 + abs(point))

    def tangency(self, subject: Node, start: Floats, side: int) -> "Tangency | None":
        """A point of the contour where a level set of the smooth subject touches it, sought on this side of `start`."""
        tilt = System.gradient_of(subject, self.names)
        guess, face = self._walk(tilt, start, side)
        if guess is None or face is not None:
            return None if guess is None or face is None else self._on_face(face, subject, guess, side)
        pivot = int(np.argmax(abs(tilt.at(guess)[0]) * self.spreads(guess)))
        pairs = list(zip(self._ascent.equations, tilt.equations, strict=True))
        slope, rise = pairs.pop(pivot)
        parallel = [subtract(mul(own, rise), mul(slope, theirs)) for own, theirs in pairs]
        system = System([*parallel, self.excess], self.names)
        # With nearly collinear columns, rounding keeps Newton's steps from settling.
        if (root := system.certify(next(iter(system.newton(guess[None, :], self.spreads(guess))), guess))) is None:
            return None
        found = Tangency(self, subject, parallel, slope, root.point)
        return found if found.is_the_only_one(root.point) else None

    def _on_face(self, face: Node, subject: Node, start: Floats, side: int) -> "Tangency | None":
        """The same where a linear margin is zero, if log f and the subject are analytic across it."""
        line = linear_form(face)
        if line is None or len(self.names) < 2:
            return None
        variable = max(line[0])
        solution, names = {variable: solved_for(face, variable)}, tuple(x for x in self.names if x != variable)
        try:
            others = [substitute(margin, solution) for margin in self.margins if margin != face]
            objective, restricted = substitute(self.objective, solution), substitute(subject, solution)
        except NoValue:
            return None
        contour = Contour(objective, self.level, others, names)
        found = contour.tangency(restricted, np.delete(start, self.names.index(variable)), side)
        if found is not None:
            found.lift(variable, solution[variable], singular_parts(self.objective) + singular_parts(subject))
        return found if found is not None and found.is_the_only_one(found.point) else None

    def _walk(self, tilt: System, point: Floats, side: int) -> tuple[Floats | None, Node | None]:
        """In floats, by sequential quadratic programming: each step is the extreme of a linear model of the subject
        on the ellipsoid that models the joint set. It gives its end, and any margin that stopped it."""
        level, multiplier = float(enclose(self.level)), 0.0
        for _ in range(_MOST_STEPS):
            check_time()
            (slopes, hessian, height), (rises, curvature, _) = self._ascent.at(point), tilt.at(point)
            rises, hessian = side * rises, hessian + multiplier * side * curvature
            units = self.spreads(point)
            scaled = hessian * np.outer(units, units)
            if not (np.isfinite(scaled).all() and np.isfinite(rises).all() and rises.any()):
                return None, None
            curvatures, axes = np.linalg.eigh(scaled)
            axes = axes * units[:, None]
            inverse = axes / np.maximum(abs(curvatures), 1e-12) @ axes.T
            multiplier = np.sqrt(max(2 * (height - level) + slopes @ inverse @ slopes, 0) / (rises @ inverse @ rises))
            step = inverse @ (slopes + multiplier * rises)
            if (abs(step) <= 1e-6 * units).all():
                return point + step, None
            step *= min(1, 4 * (1 + abs(point).max()) / abs(step).max())
            blocks: list[Node] = []
            for _ in range(_MOST_HALVINGS):
                excess, *margins = self._slack.at((point + step).tolist())
                crossed = [node for node, margin in zip(self.margins, margins, strict=True) if not margin > 0]
                if excess >= min(height - level, 0) - 0.5 and not crossed:
                    break
                step, blocks = step / 2, blocks + crossed[:1]
            else:
                return None, None
            point = point + step
            if len(blocks) >= _BLOCKED:
                return point, blocks[-1]
        return point, None

    def holds_segment(self, start: Point, end: Point) -> bool:
        """Whether the open segment is proved to be in the joint set. Its ends are in the set's closure, one inside."""
        variable, line = on_line(start, end, self.names)
        curved = [margin for margin in self.margins if linear_form(margin) is None]
        return all(_stays_positive(substitute(node, line), variable) for node in (self.excess, *curved))


class Tangency:
    """A point inside the region or one of its faces, where log f is at the level and has a gradient parallel to the
    subject's."""

    def __init__(self, contour: Contour, subject: Node, parallel: list[Node], slope: Node, point: Point) -> None:
        self.point, self._names = point, contour.names
        jacobian = [derivative(equation, x) for equation in (*parallel, subject) for x in self._names]
        self._checks = regularity_checks([slope, *singular_parts(contour.objective), *singular_parts(subject)])
        self._margins = contour.margins
        self._faces: list[tuple[str, Node, list[Node]]] = []
        self._program = Program([*jacobian, *self._checks, *self._margins], self._names)

    @property
    def is_on_a_face(self) -> bool:
        return bool(self._faces)

    def lift(self, variable: str, solution: Node, singular: list[Node]) -> None:
        """From the face where the variable has this value, into the space around it."""
        self.point = self.point | {variable: substitute(solution, self.point)}
        self._faces.append((variable, solution, regularity_checks(singular)))

    def is_the_only_one(self, other: Point) -> bool:
        """Whether a box around this point and the other lies inside their face, and holds no stationary point of log f
        and no second point with parallel gradients and this value of the subject.

        By the mean value theorem, a system is one-to-one on a box where every matrix of its slopes is regular.
        """
        for variable, solution, checks in self._faces:
            is_smooth = all(x.is_finite() for x in balls(checks, {x: enclose(value) for x, value in other.items()}))
            if not is_smooth or compare(other[variable], substitute(solution, other)) != 0:
                return False
        size, ends = (
            len(self._names),
            np.array([[float_bounds(at[x]) for x in self._names] for at in (self.point, other)]),
        )
        if not np.isfinite(ends).all():
            return False
        values = self._program.balls_on(ends.min(axis=(0, 2)).tolist(), ends.max(axis=(0, 2)).tolist())
        margins = values[len(values) - len(self._margins) :]
        if not all(value.is_finite() for value in values) or not all(margin > 0 for margin in margins):
            return False
        with suppress(ZeroDivisionError):
            return all(entry.is_finite() for entry in arb_mat(size, size, values[: size**2]).inv().entries())
        return False


def _stays_positive(function: Node, variable: str) -> bool:
    """Whether a function that is not negative at 0 and at 1 is proved positive between them.

    Where it is strictly monotone or concave it exceeds the lesser of its end values. Elsewhere it is at most
    h^2 max f'' / 8 below that, on a stretch of length h.
    """
    slope = derivative(function, variable)
    checks = regularity_checks(singular_parts(function))
    heights, shape = Program([function], [variable]), Program([slope, derivative(slope, variable), *checks], [variable])
    cuts = np.linspace(0, 1, 5)  # dyadic, so that lengths and middles are exact
    lo, hi = cuts[:-1, None], cuts[1:, None]
    for _ in range(_MOST_HALVINGS):
        check_time()
        ends = np.concatenate([lo, hi], axis=1)
        is_given = (ends == 0) | (ends == 1)
        least = np.fmax(0, heights.intervals(ends.reshape(-1, 1)).lo.reshape(-1, 2))
        if not ((least > 0) | is_given).all():
            return False
        found = shape.intervals(lo, hi)
        dip = found.hi[:, 1] * (hi - lo)[:, 0] ** 2 / 4  # twice the bound, which pays for rounding
        settled = found[:, 0].excludes_zero() | (found.hi[:, 1] < 0) | (least.min(axis=1) > np.maximum(dip, 1e-300))
        left = ~(settled & np.isfinite(found.magnitude()).all(axis=1))
        if not left.any() or left.sum() > _MOST_STRETCHES:
            return not left.any()
        middles = (lo[left] + hi[left]) / 2
        lo, hi = np.concatenate([lo[left], middles]), np.concatenate([middles, hi[left]])
    return False
