"""Numbers known as the one zero of some equations in a box."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from flint import arb, arb_mat, fmpq

from exactev.arithmetic.balls import exact_rational
from exactev.arithmetic.intervals import Intervals
from exactev.arithmetic.newton import Bracket, Enclosure
from exactev.arithmetic.rationals import from_float
from exactev.budget import WORKING_BITS, precision
from exactev.formula.derivative import derivative
from exactev.formula.evaluate import ball, balls
from exactev.formula.graph import Node, number, walk
from exactev.formula.programs import Floats, Program

Box = tuple[tuple[fmpq, fmpq], ...]
_PROVING_BITS = WORKING_BITS + 64


class Root:
    """The one point of the closed box where the smooth `equations` in `names` are all zero.

    With one name, the equation changes sign there, upward if `rising`. With more, the box is narrow and the Jacobian
    regular on it; `slopes` may enclose that Jacobian.
    """

    def __init__(
        self,
        equations: Sequence[Node],
        names: Sequence[str],
        box: Box,
        rising: bool = True,
        slopes: Intervals | None = None,
    ) -> None:
        self.equations, self.names, self.box, self._rising = tuple(equations), tuple(names), box, rising
        self._enclosure: Enclosure | None = None
        if slopes is not None:
            self._enclosure = Enclosure(box, arb_mat(len(names), len(names), slopes.balls()))
            self._rising = bool(slopes.lo.flat[0] > 0)
        self._digest = hash((self.equations, tuple(int(lower.p) for lower, _ in box)))
        self.closed_forms: dict[int, Node | None] = {}

    @staticmethod
    def near(equations: Sequence[Node], jacobian: Program, point: Floats, inverse: Floats) -> "Root | None":
        """The root right beside a point, if one step of interval Newton proves it. That step narrows it as well.

        `inverse` approximates that of the Jacobian there.
        """
        names, size = jacobian.names, len(point)
        with precision(_PROVING_BITS):
            centre = list(map(arb, point.tolist()))
            residual = balls(equations, dict(zip(names, centre, strict=True)))
            misses = np.array([float(value.abs_upper()) for value in residual])
            radius = 2 * (abs(inverse) @ misses + abs(np.spacing(point)))
            lo, hi = (point - radius).tolist(), (point + radius).tolist()
            if not np.isfinite(lo + hi).all():
                return None
            box = tuple([(from_float(low), from_float(high)) for low, high in zip(lo, hi, strict=True)])
            slopes = arb_mat(size, size, jacobian.balls_on(lo, hi))
            return Root(equations, names, box)._by_newton(centre, residual, slopes)

    def __eq__(self, other: object) -> bool:
        return self is other or (
            isinstance(other, Root)
            and (self.box, self.names, self.equations) == (other.box, other.names, other.equations)
        )

    def __hash__(self) -> int:
        return self._digest

    def __reduce__(self) -> tuple[Any, ...]:
        return Root, (self.equations, self.names, self.box, self._rising)

    @cached_property
    def coordinates(self) -> tuple[Node, ...]:
        return tuple(Node("root", (), Coordinate(self, index)) for index in range(len(self.names)))

    @cached_property
    def point(self) -> dict[str, Node]:
        return dict(zip(self.names, self.coordinates, strict=True))

    @cached_property
    def beside(self) -> dict[str, Node]:
        """A point near the root at which nothing special happens."""
        highs = enumerate(high for _, high in self.box)
        values = [high + (abs(high) + fmpq(1, 10**6)) / (10**6 + 1001 * place**2) for place, high in highs]
        return dict(zip(self.names, map(number, values), strict=True))

    def part(self, equations: Sequence[Node], names: Sequence[str], bits: int) -> "Root | None":
        """The root of a smaller system, smooth on this box, if it is proved to have one right beside this root."""
        with precision(bits):
            centres = dict(zip(self.names, self.enclose(bits), strict=True))
            box = []
            for variable in names:
                lower, upper = self.box[self.names.index(variable)]
                centre, radius = exact_rational(centres[variable].mid()), (upper - lower) / 2**20
                box.append((max(lower, centre - radius), min(upper, centre + radius)))
            return Root(equations, names, tuple(box)).proved()

    def proved(self) -> "Root | None":
        """Itself, if its box is shown to hold just one zero."""
        size = len(self.names)
        sides = {x: arb(lower).union(arb(upper)) for x, (lower, upper) in zip(self.names, self.box, strict=True)}
        centre = {x: side.mid() for x, side in sides.items()}
        slopes = arb_mat(size, size, balls(self._jacobian, sides))
        return self._by_newton(list(centre.values()), balls(self.equations, centre), slopes)

    def _by_newton(self, centre: list[arb], residual: list[arb], slopes: arb_mat) -> "Root | None":
        """If interval Newton maps the box into its inside, the box holds exactly one zero."""
        steps = slopes.solve(arb_mat(len(centre), 1, residual), nonstop=True).entries()
        images = [start - step for start, step in zip(centre, steps, strict=True)]
        if not all(arb(lower) < image < arb(upper) for image, (lower, upper) in zip(images, self.box, strict=True)):
            return None
        self._rising, self._enclosure = bool(slopes[0, 0] > 0), Enclosure(self.box, slopes, images)
        return self

    @cached_property
    def _jacobian(self) -> list[Node]:
        return [derivative(equation, variable) for equation in self.equations for variable in self.names]

    @cached_property
    def _bracket(self) -> Bracket:
        return Bracket(*self.box[0], self._rising)

    def enclose(self, bits: int) -> list[arb]:
        names, size = self.names, len(self.names)
        if size == 1 and self._enclosure is None:
            return [
                self._bracket.narrow(
                    lambda x: ball(self.equations[0], {names[0]: x}),
                    lambda x: ball(self._jacobian[0], {names[0]: x}),
                    bits,
                )
            ]
        self._enclosure = self._enclosure or Enclosure(self.box)
        return self._enclosure.narrow(
            lambda point: balls(self.equations, dict(zip(names, point, strict=True))),
            lambda point: arb_mat(size, size, balls(self._jacobian, dict(zip(names, point, strict=True)))),
            bits,
        )


@dataclass(frozen=True)
class Coordinate:
    """The data of a `root` leaf."""

    root: Root
    index: int

    def enclose(self, bits: int) -> arb:
        return self.root.enclose(bits)[self.index]

    def __repr__(self) -> str:
        return f"{self.root.names[self.index]} near {float(self.root.box[self.index][0]):.12g}"


def roots_in(*nodes: Node) -> list[Root]:
    parts = [part for node in nodes if node.has("root") for part in walk(node)]
    return list(dict.fromkeys(part.data.root for part in parts if part.op == "root"))
