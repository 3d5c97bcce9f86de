"""The hitting chance of two likelihoods of any shape.

Two level sets meet at t when (u_1, u_2) lies below and left of the point (L_1(t), L_2(t)). So the chance is the area
below and left of that curve, which only its corners and its slides, where one rises as the other falls, can bound.
"""

from collections.abc import Sequence
from contextlib import suppress
from functools import cmp_to_key
from itertools import pairwise

from exactev import constants
from exactev.belief.arcs import Arc
from exactev.belief.crossings import Curve
from exactev.belief.slides import Slide, Vertex, without_repeats
from exactev.budget import check_time
from exactev.errors import Unable
from exactev.formula.algebra import add, mul, subtract
from exactev.formula.graph import ZERO, Node

Box = tuple[Vertex, Vertex]  # the upper left and the lower right corner


def area_under(arcs: Sequence[Arc], variable: str) -> Node:
    corners = _outermost([Vertex.at(arc, last) for arc in arcs for last in (False, True)])

    def is_under_a_corner(slide: Slide) -> bool:
        return any(_covers(corner, slide.right.x, slide.left.y) for corner in corners)

    slides = [Slide.along(arc, variable) for arc in arcs if arc.slopes[0] * arc.slopes[1] < 0]
    slides = [slide for slide in slides if not is_under_a_corner(slide)]
    ends = {(end.x, end.y) for slide in slides for end in (slide.left, slide.right)}
    curve = Curve(tuple(without_repeats(slides)), tuple(c for c in corners if (c.x, c.y) not in ends))
    if found := _without_crossings(curve):
        return found
    curve = curve.pruned(is_under_a_corner)
    return _without_crossings(curve) or Node("certified", (), curve)


def _outermost(vertices: list[Vertex]) -> list[Vertex]:
    kept: list[Vertex] = []
    for vertex in vertices:
        if not any(_covers(corner, vertex.x, vertex.y) for corner in kept):
            kept = [corner for corner in kept if not _covers(vertex, corner.x, corner.y)] + [vertex]
    return kept


def _without_crossings(curve: Curve) -> Node | None:
    boxes = [(slide.left, slide.right) for slide in curve.slides] + [(corner, corner) for corner in curve.corners]
    with suppress(Unable):
        return add(_staircase(boxes), *[slide.area() for slide in curve.slides])
    return None


def _covers(vertex: Vertex, x: Node, y: Node) -> bool:
    """Whether the point is proved to lie below and left of the vertex."""
    check_time()
    for mine, theirs in ((vertex.x, x), (vertex.y, y)):
        try:
            if constants.compare(mine, theirs) < 0:
                return False
        except Unable:
            return False
    return True


def _staircase(boxes: list[Box]) -> Node:
    """The area of the flat steps between the boxes. Raises `Unable` unless they descend from left to right."""

    def order(first: Box, second: Box) -> int:
        return (
            constants.compare(first[0].x, second[0].x)
            or constants.compare(first[1].x, second[1].x)
            or constants.compare(second[0].y, first[0].y)
        )

    boxes = sorted(boxes, key=cmp_to_key(order))
    for (_, before), (after, _) in pairwise(boxes):
        if constants.compare(before.x, after.x) > 0 or constants.compare(before.y, after.y) < 0:
            raise Unable("two parts of the curve overlap")
    reached = [ZERO, *[right.x for _, right in boxes]]
    return add(*[mul(subtract(left.x, x), left.y) for (left, _), x in zip(boxes, reached, strict=False)])
