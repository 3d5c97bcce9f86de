"""The area below and left of slides that cross, certified by bisecting around the crossings."""

from bisect import bisect_right
from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from itertools import accumulate, groupby, pairwise

from flint import arb, ctx

from exactev import budget, constants
from exactev.belief.slides import Slide, Vertex
from exactev.constants.enclosure import rational_between
from exactev.errors import Unable
from exactev.formula.evaluate import balls
from exactev.formula.graph import Node, number
from exactev.integrals.quadrature import GUARD_BITS
from exactev.integrals.refinable import Refinable

MOST_CONTESTED = 2000  # past this the slides nearly coincide, and the enclosure is left as wide as it is
_PRUNING_BITS = 20

Point = tuple[arb, arb]


@dataclass(frozen=True)
class _Stretch:
    """A part of a slide. It lies in the box whose upper left and lower right corners are its ends."""

    slide: Slide
    first: Node
    last: Node
    left: Point
    right: Point

    @property
    def box_area(self) -> arb:
        return (self.right[0] - self.left[0]) * (self.left[1] - self.right[1])

    @property
    def outer_corner(self) -> Point:
        return self.right[0].upper(), self.left[1].upper()

    def halves(self) -> list["_Stretch"]:
        t = _between(*[self.first, self.last][:: self.slide.direction])
        x, y = balls((self.slide.x, self.slide.y), {self.slide.variable.data: arb(t.data)})
        middle = x, y
        return [replace(self, last=t, right=middle), replace(self, first=t, left=middle)]


def _between(lower: Node, upper: Node) -> Node:
    inside = rational_between(lower, upper)
    outward = (upper.op == "infinity") - (lower.op == "infinity")
    return number(inside + outward * abs(inside))  # toward an infinite end, by doubling


@dataclass(frozen=True)
class Curve(Refinable):
    """As a certified constant, it is the area below and left of its slides and corners."""

    slides: tuple[Slide, ...]
    corners: tuple[Vertex, ...]

    def compute(self, bits: int) -> arb:
        with budget.precision(bits + GUARD_BITS):
            stretches, clear, vertices = self._bisected(bits)
            steps = _steps(vertices, arb.lower).union(_steps(vertices, arb.upper))
            doubt = sum((stretch.box_area for stretch in stretches if id(stretch) not in clear), arb(0))
            return steps + _bulges(stretches, clear, bits) + doubt.union(arb(0))

    def pruned(self, is_under_a_corner: Callable[[Slide], bool]) -> "Curve":
        """Without the slides and corners that are proved to add nothing, so that equal areas are written alike."""
        with budget.precision(_PRUNING_BITS + GUARD_BITS):
            stretches, _, vertices = self._bisected(_PRUNING_BITS)
            is_covered = _covered_by(vertices)
            corners = tuple(corner for corner in self.corners if not is_covered(_enclosed(corner)))
        slides = []
        for slide, run in groupby(stretches, key=lambda stretch: stretch.slide):
            own = list(run)  # enclosures cannot show that a stretch level with a corner is covered, but algebra can
            left = slide.left if own[0].first == slide.left.t else slide.point(own[0].first)
            right = slide.right if own[-1].last == slide.right.t else slide.point(own[-1].last)
            slides += [] if is_under_a_corner(replace(slide, left=left, right=right)) else [slide]
        return Curve(tuple(slides), corners)

    def _bisected(self, bits: int) -> tuple[list[_Stretch], set[int], list[Point]]:
        """The stretches that may bound the area, the ids of the clear ones, and points of the curve.

        A stretch that is not clear is halved until the area of its box is negligible.
        """
        corners = [_enclosed(corner) for corner in self.corners]
        stretches = [_Stretch(s, s.left.t, s.right.t, _enclosed(s.left), _enclosed(s.right)) for s in self.slides]
        while True:
            budget.check_time()
            vertices = corners + [end for stretch in stretches for end in (stretch.left, stretch.right)]
            if not all(x.is_finite() and y.is_finite() for x, y in vertices):
                raise Unable("a likelihood could not be enclosed at a point")
            is_covered = _covered_by(vertices)
            stretches = [stretch for stretch in stretches if not is_covered(stretch.outer_corner)]
            clear = self._clear(stretches, corners)
            tolerance = _steps(vertices, arb.lower).abs_lower() * arb(2) ** -bits
            wide = {id(s) for s in stretches if id(s) not in clear and s.box_area.abs_lower() > tolerance}
            if not wide or len(stretches) - len(clear) > MOST_CONTESTED:
                return stretches, clear, vertices
            stretches = [part for s in stretches for part in (s.halves() if id(s) in wide else [s])]

    def _clear(self, stretches: list[_Stretch], corners: list[Point]) -> set[int]:
        """The ids of the stretches into whose boxes no other slide or corner reaches."""
        found = set()
        for slide in self.slides:
            others = [stretch.outer_corner for stretch in stretches if stretch.slide is not slide]
            height = _height_beyond(others + [(x.upper(), y.upper()) for x, y in corners])
            own = [stretch for stretch in stretches if stretch.slide is slide]
            found |= {id(stretch) for stretch in own if height(stretch.left[0].lower()) <= stretch.right[1]}
        return found


def _enclosed(vertex: Vertex) -> Point:
    return constants.enclose(vertex.x, ctx.prec), constants.enclose(vertex.y, ctx.prec)


def _height_beyond(points: Iterable[Point]) -> Callable[[arb], arb]:
    """The greatest y of these exact points to the right of a given x, or 0."""
    ordered = sorted(points, key=lambda point: point[0])
    places = [x for x, _ in ordered]
    heights = list(accumulate((y for _, y in reversed(ordered)), max, initial=arb(0)))[::-1]
    return lambda x: heights[bisect_right(places, x)]


def _covered_by(vertices: list[Point]) -> Callable[[Point], bool]:
    """Whether a point is proved to lie strictly below and left of one of the vertices."""
    height = _height_beyond((x.lower(), y.lower()) for x, y in vertices)
    return lambda point: bool(height(point[0].upper()) > point[1])


def _steps(vertices: list[Point], rounded: Callable[[arb], arb]) -> arb:
    """The area below and left of the vertices, each rounded the same way."""
    points = [(max(rounded(x), arb(0)), rounded(y)) for x, y in vertices]
    height, places = _height_beyond(points), sorted([arb(0), *[x for x, _ in points]])
    return sum(((right - left) * height(left) for left, right in pairwise(places)), arb(0))


def _bulges(stretches: list[_Stretch], clear: set[int], bits: int) -> arb:
    """What the clear stretches add to the steps: the area under each, within its box."""
    runs: list[list[_Stretch]] = []
    for stretch in (stretch for stretch in stretches if id(stretch) in clear):
        if runs and runs[-1][-1].right is stretch.left:
            runs[-1].append(stretch)
        else:
            runs.append([stretch])
    total = arb(0)
    for run in runs:
        slide = run[0].slide
        part = replace(slide, left=slide.left._replace(t=run[0].first), right=slide.right._replace(t=run[-1].last))
        total += constants.enclose(part.area(), bits)
        total -= sum(((stretch.right[0] - stretch.left[0]) * stretch.right[1] for stretch in run), arb(0))
    return total
