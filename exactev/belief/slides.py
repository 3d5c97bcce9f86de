"""The parts of the curve (L_1, L_2) that run down to the right, with those that a symmetry repeats counted once."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import product
from typing import NamedTuple

from exactev import constants
from exactev.belief.arcs import Arc
from exactev.constants.enclosure import guess_simple, rational_between
from exactev.constants.identities import vanishes
from exactev.errors import Unable
from exactev.formula.algebra import NoValue, add, mul, scale, subtract
from exactev.formula.graph import Node, name, number
from exactev.formula.rewrite import substitute
from exactev.integrals import factored_derivative, integral


class Vertex(NamedTuple):
    """The curve's point (x, y), or its limit, at the parameter t."""

    t: Node
    x: Node
    y: Node

    @staticmethod
    def at(arc: Arc, last: bool) -> "Vertex":
        return Vertex(arc.span.upper, *arc.ends) if last else Vertex(arc.span.lower, *arc.starts)


@dataclass(frozen=True)
class Slide:
    """x rises and y falls from `left` to `right`, as t rises (direction 1) or falls (-1)."""

    variable: Node
    x: Node
    y: Node
    direction: int
    left: Vertex
    right: Vertex
    turns: tuple[Node, Node]

    @staticmethod
    def along(arc: Arc, variable: str) -> "Slide":
        x, y = arc.formulas
        direction = arc.slopes[0]
        left, right = Vertex.at(arc, direction < 0), Vertex.at(arc, direction > 0)
        return Slide(name(variable), x, y, direction, left, right, arc.turns)

    @property
    def range(self) -> tuple[Node, Node]:
        return (self.left.t, self.right.t) if self.direction > 0 else (self.right.t, self.left.t)

    def point(self, t: Node) -> Vertex:
        return Vertex(t, *[substitute(formula, {self.variable.data: t}) for formula in (self.x, self.y)])

    def area(self) -> Node:
        """The integral of y dx."""
        speed = scale(self.direction, factored_derivative(self.x))
        return integral(mul(self.y, speed), self.variable.data, *self.range)


def without_repeats(slides: list[Slide]) -> list[Slide]:
    """Slides that cover the same points. No enclosure could tell which of two that coincide lies higher."""
    kept: list[Slide] = []
    for slide in slides:
        parts = [slide]
        for other in kept:
            parts = [rest for part in parts for rest in _outside(part, other)]
        kept += parts
    return kept


def _outside(slide: Slide, other: Slide) -> list[Slide]:
    """The slide, less any part that is proved to lie on the other."""
    with suppress(Unable, NoValue):
        apart = (
            constants.compare(slide.right.x, other.left.x) <= 0 or constants.compare(other.right.x, slide.left.x) <= 0
        )
        motion = None if apart else next(_symmetries(slide, other), None)
        if motion is not None:
            parts = []
            if constants.compare(slide.left.x, other.left.x) < 0:
                parts.append(replace(slide, right=other.left._replace(t=_moved(motion, other.left.t))))
            if constants.compare(other.right.x, slide.right.x) < 0:
                parts.append(replace(slide, left=other.right._replace(t=_moved(motion, other.right.t))))
            return parts
    return [slide]


def _moved(motion: Node, t: Node) -> Node:
    if t.op == "infinity":
        raise Unable("a symmetry would carry an infinite end inside an arc")
    return substitute(motion, dict.fromkeys(motion.names, t))


def _symmetries(slide: Slide, other: Slide) -> Iterator[Node]:
    """Shifts and reflections that are proved to carry the other's arc along this one's, point for point."""
    direction = slide.direction * other.direction
    sample = number(rational_between(*other.range))
    for mine, theirs in product(slide.turns, other.turns):
        if "infinity" in (mine.op, theirs.op):
            continue
        shift = subtract(mine, scale(direction, theirs))
        motion = add(scale(direction, other.variable), guess_simple(shift) or shift)
        if not _overlap(motion, direction, slide, other):
            continue
        with suppress(NoValue):
            image = slide.point(motion)
            gaps = subtract(image.x, other.x), subtract(image.y, other.y)
            is_likely = all(constants.enclose(_moved(gap, sample)).contains(0) for gap in gaps)
            if is_likely and all(map(vanishes, gaps)):
                yield motion


def _overlap(motion: Node, direction: int, slide: Slide, other: Slide) -> bool:
    """Whether the motion carries a stretch of the other's range into this one's."""
    ends = [Node("infinity", (), t.data * direction) if t.op == "infinity" else _moved(motion, t) for t in other.range]
    lower, upper = ends[::direction]
    return constants.compare(lower, slide.range[1]) < 0 < constants.compare(upper, slide.range[0])
