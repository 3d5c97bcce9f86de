"""Numbers known as the one zero of some equations in a box."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from flint import arb, arb_mat, fmpq

from exactev.arithmetic.balls import exact_rational
from exactev.arithmetic.intervals import Intervals
from exactev.arithmetic.newton import Bracket, Enclosure
from exactev.budget import precision
from exactev.formula.derivative import derivative
from exactev.formula.evaluate import ball, balls
from exactev.formula.graph import Node, number, walk

Box = tuple[tuple[fmpq, fmpq], ...]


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
            ends = zip(slopes.lo.ravel().tolist(), slopes.hi.ravel().tolist(), strict=True)
            entries = [arb(low).union(arb(high)) for low, high in ends]
            self._enclosure = Enclosure(box, arb_mat(len(names), len(names), entries))
        self._digest = hash((self.equations, tuple(int(lower.p) for lower, _ in box)))
        self.closed_forms: dict[int, Node | None] = {}

    def start_from(self, narrower: list[arb], slopes: arb_mat) -> None:
        """Take over what its proof found: a smaller box around the root, and the Jacobian on the whole box."""
        self._enclosure = Enclosure(self.box, slopes, narrower)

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
            return Root(equations, names, tuple(box))._proved()

    def _proved(self) -> "Root | None":
        """If interval Newton maps the box into its inside, the box holds exactly one zero."""
        size = len(self.names)
        sides = {x: arb(lower).union(arb(upper)) for x, (lower, upper) in zip(self.names, self.box, strict=True)}
        centre = {x: side.mid() for x, side in sides.items()}
        slopes = arb_mat(size, size, balls(self._jacobian, sides))
        steps = slopes.solve(arb_mat(size, 1, balls(self.equations, centre)), nonstop=True).entries()
        moves = zip(centre.values(), steps, self.box, strict=True)
        if not all(arb(lower) < start - step < arb(upper) for start, step, (lower, upper) in moves):
            return None
        return Root(self.equations, self.names, self.box, rising=slopes[0, 0] > 0)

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


def _has_root(node: Node) -> bool:
    return node.has("root")


def roots_in(*nodes: Node) -> list[Root]:
    return list(dict.fromkeys(part.data.root for part in walk(*nodes, into=_has_root) if part.op == "root"))
