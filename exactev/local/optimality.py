"""Proving that a point is the only maximizer in a box: by Karush-Kuhn-Tucker conditions of the second order.

Near the point, log f = F(x, |g_k(x)|) for a smooth F and the walls g_k of its kinks, and the region is g_i >= 0 or
g_i = 0 for the walls of its active constraints. Call a multiplier m of a wall *admissible* if it is positive (for
g >= 0), anything (for g = 0), or smaller in size than -dF/d|g| throughout the box (for a kink). For any admissible
m_i(x), log f(x) <= F(x, 0) + sum m_i g_i(x) in the region, with equality on the walls.

Walls that fix one parameter are *pins*. For the others take m_i = lambda_i - c_i g_i, which gives the augmented
Lagrangian A. Let x* lie on all walls and be stationary for A in the free parameters. If on the box those m_i are
admissible, the slope of A across each pin is balanced by an admissible multiplier that is not extreme, and A is
strictly concave in the free parameters, then log f(x) < log f(x*) at every other point of the box in the region.
"""

import math
import operator
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from flint import arb, arb_mat, fmpq

from exactev.analysis.systems import System
from exactev.arithmetic.balls import rational_ends
from exactev.arithmetic.intervals import Intervals
from exactev.arithmetic.rationals import nearest_float
from exactev.budget import WORKING_BITS, precision
from exactev.constants import compare, enclose
from exactev.constants.enclosure import finite_enclosure
from exactev.errors import Unable, Undecided
from exactev.formula.algebra import add, mul, negate, scale, subtract
from exactev.formula.derivative import derivative
from exactev.formula.evaluate import ball, balls
from exactev.formula.forms import zero_of
from exactev.formula.graph import ZERO, Node, name
from exactev.formula.programs import Floats, Program
from exactev.formula.rewrite import substitute
from exactev.local.constraints import as_bound
from exactev.local.matrices import is_positive_definite, kind_of_hessian
from exactev.local.pieces import Piece, Point

Box = dict[str, tuple[fmpq, fmpq]]
KINK = "kink"
_NARROW_DIGITS = (13, 30, 100)
_WIDE_DIGITS = (1, 2, 3, 5, 7, 10)
_PENALTIES = (1, 2**10, 2**24, 2**48)


@dataclass(frozen=True)
class Wall:
    """`gap` is zero at the point. `kind` is "<=" (it must not be negative), "==" or `KINK`, which has a `label`."""

    gap: Node
    kind: str
    label: str = ""


@dataclass(frozen=True)
class _Tests:
    """On the box, all values of each of the `greater` must exceed all of its `lesser`. `hessian` is that of A."""

    greater: list[Node]
    lesser: list[Node]
    hessian: list[Node]


def decimals_around(value: Node, digits: int, least_size: float) -> tuple[fmpq, fmpq]:
    """Decimals strictly below and above a constant, which agree with it to about so many digits."""
    centre = finite_enclosure(value, max(64, 4 * digits))
    step = fmpq(10) ** (math.floor(math.log10(max(abs(float(centre)), least_size))) - digits)
    lower, upper = rational_ends(centre)
    return (lower / step - fmpq(1, 2)).floor() * step, (upper / step + fmpq(1, 2)).ceil() * step


class Optimality:
    """A point that meets the conditions of the first order, and the test of the others on a box around it."""

    def __init__(self, piece: Piece, constraints: Sequence[tuple[Node, str]], names: Sequence[str], guess: Floats):
        """Raises `Unable` if no such point is proved beside the guess."""
        self.piece, self.names = piece, tuple(names)
        self.walls = [Wall(*each) for each in constraints] + [Wall(gap, KINK, x) for x, gap in piece.kinks.items()]
        self._pins: dict[str, list[Wall]] = {}
        self._others: dict[str, Wall] = {}  # by the name of the multiplier
        for wall in self.walls:
            if (bound := as_bound(wall.gap)) is not None:
                self._pins.setdefault(bound[0], []).append(wall)
            else:
                self._others[f"multiplier {len(self._others)}"] = wall
        pinned = {x: zero_of(walls[0].gap) for x, walls in self._pins.items()}
        if any(compare(zero_of(wall.gap), pinned[x]) for x, walls in self._pins.items() for wall in walls[1:]):
            raise Unable("two walls lie too close together")
        self.free = [x for x in names if x not in pinned]
        if len(self._others) > len(self.free):
            raise Unable("more walls meet there than there are parameters")
        self._on_walls = substitute(piece.objective, dict.fromkeys(piece.kinks, ZERO))
        self._lagrangian = add(self._on_walls, *[mul(name(x), wall.gap) for x, wall in self._others.items()])
        self._units = dict.fromkeys(names, 1.0)
        self._solution = pinned | self._solved(pinned, np.array([guess[self.names.index(x)] for x in self.free]))
        self.point: Point = {x: self._solution[x] for x in names}

    def _solved(self, pinned: Point, guess: Floats) -> Point:
        if not self.free:
            return {}
        size = len(self.free)
        system = System.gradient_of(substitute(self._lagrangian, pinned), [*self.free, *self._others])
        start: Floats = np.concatenate([guess, np.zeros(len(self._others))])
        slopes, hessian, _ = system.at(start)
        self._units |= zip(self.free, np.fmin(abs(hessian.diagonal()[:size]) ** -0.5, 1).tolist(), strict=True)
        if self._others and np.isfinite(hessian).all() and np.isfinite(slopes).all():
            start = np.append(guess, np.linalg.lstsq(hessian[:size, size:], -slopes[:size])[0]).astype(float)
            start = next(iter(system.newton(start[None], np.full(len(start), 1e-3))), start)
        self._hessian = hessian
        root = system.certify(start)
        if root is None:
            raise Unable("no stationary point could be proved there")
        moved = abs(np.array([nearest_float(side) for side, _ in root.box[:size]]) - guess)
        # Where floats cannot tell a maximum from a ridge, the climb stops early and Newton's method finishes it.
        if (moved > 0.1 * (abs(guess) + 1e-2)).any() and (self._others or kind_of_hessian(hessian) != "singular"):
            raise Unable("no stationary point lies close by")
        return root.point

    @cached_property
    def logarithm(self) -> Node:
        return substitute(self._on_walls, self.point)

    def _tests(self, penalty: int) -> _Tests:
        multipliers = {}
        for place, (label, wall) in enumerate(self._others.items()):
            size = len(self.free)
            normal = self._hessian[:size, size + place]
            steepness = abs(self._hessian[:size, :size]).max() + abs(float(enclose(self._solution[label]))) * 1e-3
            weight = (steepness or 1.0) / (normal @ normal)
            if not 0 < weight < math.inf:
                raise Unable("a wall is not smooth there")
            multipliers[wall] = subtract(name(label), scale(penalty * fmpq(2) ** math.frexp(weight)[1], wall.gap))
        augmented = add(self._on_walls, *[mul(multiplier, wall.gap) for wall, multiplier in multipliers.items()])
        pairs = [pair for wall, each in multipliers.items() for pair in self._admissible(wall, each)]
        for x, walls in self._pins.items():
            pairs += self._across_pin(walls, derivative(augmented, x, shares=True))
        gradient = [derivative(augmented, x, shares=True) for x in self.free]
        entries = [derivative(gradient[min(i, j)], self.free[max(i, j)]) for i, j in np.ndindex((len(gradient),) * 2)]
        return _Tests([pair[0] for pair in pairs], [pair[1] for pair in pairs], entries)

    def _slack(self, kink: Wall) -> Node:
        return negate(derivative(self.piece.objective, kink.label))

    def _admissible(self, wall: Wall, multiplier: Node) -> list[tuple[Node, Node]]:
        if wall.kind == KINK:
            return [(self._slack(wall), scale(way, multiplier)) for way in (1, -1)]
        return [(multiplier, ZERO)] if wall.kind == "<=" else []

    def _across_pin(self, walls: list[Wall], slope: Node) -> list[tuple[Node, Node]]:
        """What a kink costs and what A gains, on leaving the pin in each direction that the region allows."""
        rates = {wall: (as_bound(wall.gap) or ("", fmpq(0)))[1] for wall in walls}
        slack = add(*[scale(abs(rate), self._slack(wall)) for wall, rate in rates.items() if wall.kind == KINK])
        return [
            (slack, scale(way, slope))
            for way in (1, -1)
            if not any(wall.kind == "==" or (wall.kind == "<=" and way * rate < 0) for wall, rate in rates.items())
        ]

    def _box(self, digits: int) -> Box:
        return {x: decimals_around(value, digits, self._units[x] / 100) for x, value in self.point.items()}

    def _holds_on(self, box: Box, digits: int, tests: _Tests) -> bool:
        bits = WORKING_BITS + 4 * digits
        with precision(bits):
            sides = {x: arb(lower).union(arb(upper)) for x, (lower, upper) in box.items()}
            sides |= {x: enclose(self._solution[x], max(64, 4 * digits)) for x in self._others}
            sides |= {x: arb(0).union(ball(wall, sides).abs_upper()) for x, wall in self.piece.kinks.items()}
            if not all(side.is_finite() for side in sides.values()):
                return False
            ends = list(map(Intervals.of_ball, sides.values()))
            lo, hi = [float(end.lo) for end in ends], [float(end.hi) for end in ends]

            def values(nodes: list[Node]) -> list[arb]:
                is_wide = nodes and digits <= _NARROW_DIGITS[0]
                return Program(nodes, list(sides)).balls_on(lo, hi) if is_wide else balls(nodes, sides)

            def is_positive(margin: Node) -> bool:
                if Program([margin], list(sides)).row_range(lo, hi)[0] > 0:
                    return True
                return bool(np.all(ball(margin, sides) > arb(0)))

            size = len(self.free)
            return (
                all(map(is_positive, self.piece.margins))
                and all(map(operator.gt, values(tests.greater), values(tests.lesser)))
                and (not size or is_positive_definite(-arb_mat(size, size, values(tests.hessian))))
            )

    @cached_property
    def _proof(self) -> tuple[Box, _Tests]:
        tests = list(map(self._tests, _PENALTIES if self._others else _PENALTIES[:1]))
        for digits in _NARROW_DIGITS:
            box = self._box(digits)
            for each in tests:
                if self._holds_on(box, digits, each):
                    return box, each
            if not self._seems_a_maximum(tests[-1]):
                break
        raise Unable("it is stationary, but seems to be a saddle point or to lie on a ridge")

    def _seems_a_maximum(self, tests: _Tests) -> bool:
        """False if floats show clearly that more precision is wasted."""
        at = [float(enclose(value, 64)) for value in self._solution.values()]
        hessian = np.reshape(Program(tests.hessian, list(self._solution)).at(at), (len(self.free),) * 2)
        return kind_of_hessian(hessian) != "saddle"

    def prove(self) -> None:
        """Raises `Unable` unless the point is the only maximizer in some box."""
        _ = self._proof

    def widest_box(self) -> Box:
        """The widest of a few boxes in which it is proved to be so."""
        narrow, tests = self._proof
        with suppress(Undecided):
            for digits in _WIDE_DIGITS:
                if self._holds_on(box := self._box(digits), digits, tests):
                    return box
        return narrow
