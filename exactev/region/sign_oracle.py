"""What follows about signs from linear bounds and from signs already learnt."""

from collections.abc import Hashable
from contextlib import suppress
from math import isfinite
from typing import Self

from flint import fmpq, fmpq_poly

from exactev.analysis.places import (
    AtPoint,
    constant_signs,
    row_signs,
)
from exactev.arithmetic.linear import Inequality, attainable_signs
from exactev.arithmetic.rationals import from_float, rational_sign
from exactev.constants import compare
from exactev.constants.algebraic import unsorted_real_roots
from exactev.constants.enclosure import float_bounds
from exactev.errors import Unable
from exactev.formula.algebra import NoValue, linear_combination, primitive
from exactev.formula.graph import ZERO, Node, notes_on, number
from exactev.formula.rational import univariate
from exactev.formula.signs import (
    ANY,
    MASK_OF,
    NON_ZERO,
    NULL,
    SIGN_OF,
    mirrored,
    possible_signs,
    product_signs,
)
from exactev.region.planes import Plane, plane_of
from exactev.region.spans import LINE, Span, overlap

_UNIVARIATE_DEGREE, _HIGH_DEGREE = 12, 1000


class SignOracle:
    def __init__(self) -> None:
        self._facts: dict[Node, int] = {}  # the possible signs of primitive formulas that are not linear
        self._spans: dict[str, Span] = {}  # what the bounds on each name alone leave of it
        self._ranges: dict[Hashable, Span] = {}  # all that is known of each direction
        self._holes: set[tuple[Hashable, Node]] = set()  # levels that a direction never takes
        self._fresh: set[Hashable] = set()  # the directions whose ranges take the present spans into account
        self._sides: dict[Hashable, tuple[Plane, int]] = {}  # the tightest on each side of each direction
        self._has_slanted_sides = False

    def copy(self) -> Self:
        twin = object.__new__(type(self))
        twin.__dict__ = {key: x.copy() if type(x) in (dict, set, list) else x for key, x in vars(self).items()}
        return twin

    @staticmethod
    def of_box(box: dict[str, tuple[float, float]]) -> "SignOracle":
        """What a closed box tells."""
        box_alone = SignOracle()
        for variable, sides in box.items():
            ends = [
                number(from_float(end)) if isfinite(end) else infinity
                for end, infinity in zip(sides, (LINE.lower, LINE.upper), strict=True)
            ]
            box_alone._spans[variable] = Span(ends[0], ends[1], not isfinite(sides[0]), not isfinite(sides[1]))
            box_alone._ranges[variable] = box_alone._spans[variable]
        return box_alone

    def span(self, variable: str) -> Span:
        return self._spans.get(variable, LINE)

    def fills_span(self, variable: str) -> bool:
        """Whether nothing but its own bounds can keep the variable from a value."""
        return not (self._has_slanted_sides or self._holes or any(variable in fact.names for fact in self._facts))

    def float_box(self, names: frozenset[str] | tuple[str, ...]) -> dict[str, tuple[float, float]]:
        spans = {variable: self.span(variable) for variable in names}
        return {
            variable: (float_bounds(span.lower)[0], float_bounds(span.upper)[1]) for variable, span in spans.items()
        }

    def _known(self, node: Node) -> int:
        if not node.names:
            return constant_signs(node)
        if node.rows or node.op == "mul":
            return ANY
        if (plane := plane_of(node)) is not None:
            return self._signs_of_plane(plane)
        if not self._facts:
            return ANY
        content, key = primitive(node)
        mask = self._facts.get(key, ANY)
        return mask if rational_sign(content) > 0 else mirrored(mask)

    def _signs_of_plane(self, plane: Plane) -> int:
        direction = plane.direction
        if len(plane.slopes) > 1 and direction not in self._fresh:
            self._fresh.add(direction)
            if not self._spans.keys().isdisjoint(plane.slopes):
                self._confine(direction, self._range_on_box(plane.slopes))
        mask = plane.signs(self._ranges[direction]) if direction in self._ranges else ANY
        return mask & ~NULL if self._holes and (direction, plane.level) in self._holes else mask

    def _range_on_box(self, slopes: dict[str, fmpq]) -> Span:
        lower: list[tuple[fmpq, Node]] = []
        upper: list[tuple[fmpq, Node]] = []
        lower_open = upper_open = False
        for variable, slope in slopes.items():
            span = self.span(variable)
            ends = (span.lower, span.lower_open), (span.upper, span.upper_open)
            least, most = ends if rational_sign(slope) > 0 else ends[::-1]
            lower.append((slope, least[0]))
            upper.append((slope, most[0]))
            lower_open, upper_open = lower_open or least[1], upper_open or most[1]
        return Span(_end_of_sum(lower, LINE.lower), _end_of_sum(upper, LINE.upper), lower_open, upper_open)

    def _confine(self, direction: Hashable, span: Span) -> bool:
        """False if that leaves nothing. The range known before then stays, as anything holds on an empty set."""
        known = self._ranges.get(direction)
        common = span if known is None else overlap(known, span)
        if common is not None:
            self._ranges[direction] = common
        return common is not None

    def structural_signs(self, node: Node) -> int:
        """A quick part of `signs`."""
        plane = plane_of(node) if node.names else None
        return possible_signs(node, self._known) if plane is None else self._signs_of_plane(plane)

    def signs(self, node: Node) -> int:
        """The signs that the formula may have on the cell, found without narrowing it."""
        if not node.names and not node.rows:
            return MASK_OF[AtPoint().sign(node)]
        mask = self.structural_signs(node)
        if mask in SIGN_OF:
            return mask
        if (plane := plane_of(node)) is not None:
            return self._signs_on_polyhedron(plane, mask)
        if node.rows and self._has_slanted_sides:
            mask &= possible_signs(node, self._known_on_polyhedron)
        if len(node.names) == 1 and not node.rows:
            mask &= _signs_on_span(node, self.span(*node.names))
        return mask if mask in SIGN_OF else mask & row_signs(node, self.float_box(node.names))

    def may_have(self, node: Node, mask: int) -> bool:
        """Whether one of `signs` is in the mask. The quick part often rules that out."""
        return bool(self.structural_signs(node) & mask and self.signs(node) & mask)

    def _known_on_polyhedron(self, node: Node) -> int:
        return self.signs(node) if node.names and plane_of(node) else self._known(node)

    def _signs_on_polyhedron(self, plane: Plane, mask: int) -> int:
        if not self._has_slanted_sides or plane.level.op != "number":
            return mask
        found = attainable_signs(_linked_to(set(plane.slopes), self._inequalities()), plane.slopes, -plane.level.data)
        if found is None:
            return mask
        mask &= sum([MASK_OF[side if plane.rises else -side] for side in found])
        if mask & NON_ZERO in SIGN_OF:
            self._confine(plane.direction, plane.side(mask))
        return mask

    def _inequalities(self) -> list[Inequality]:
        return [plane.inequality(mask) for plane, mask in self._sides.values()]

    def known_sign(self, node: Node) -> int:
        """The sign, if it is known without narrowing the cell."""
        mask = self.signs(node)
        if mask not in SIGN_OF:
            raise Unable("a sign varies on the region")
        return SIGN_OF[mask]

    def _learn(self, node: Node, mask: int) -> None:
        """Of a formula that is not linear."""
        content, key = primitive(node)
        self._facts[key] = self._facts.get(key, ANY) & (mask if rational_sign(content) > 0 else mirrored(mask))

    def _bound(self, plane: Plane, mask: int) -> None:
        """Learn the signs of a linear formula, which are fewer than those known."""
        if mask == NON_ZERO:
            self._holes.add((plane.direction, plane.level))
            return
        side = plane.side(mask)
        if plane.level.op == "number":
            self._sides[plane.direction, side.lower is plane.level] = plane, mask
        if not self._confine(plane.direction, side):
            raise NoValue("")
        if len(plane.slopes) > 1:
            self._has_slanted_sides = True
            return
        (variable,) = plane.slopes
        known = self._spans.get(variable)
        self._spans[variable] = known and overlap(known, side) or side
        self._fresh.clear()


def _linked_to(names: set[str], inequalities: list[Inequality]) -> list[Inequality]:
    """Those that a chain of shared names ties to these. The others say nothing of them, unless the cell is empty."""
    while True:
        linked = [each for each in inequalities if not names.isdisjoint(each[0])]
        if (reached := names.union(*[each[0] for each in linked])) == names:
            return linked
        names = reached


def _end_of_sum(terms: list[tuple[fmpq, Node]], infinity: Node) -> Node:
    return infinity if any(end.op == "infinity" for _, end in terms) else linear_combination(ZERO, terms)


def _signs_on_span(node: Node, span: Span) -> int:
    """Of a formula in one name. The last answer is remembered, as each nested case asks again."""
    known: tuple[Span, int] | None = notes_on(node).get(_signs_on_span)
    if known is not None and known[0] == span:
        return known[1]
    fraction, signs = univariate(node, min(node.names), _UNIVARIATE_DEGREE), ANY
    if fraction is not None and not (span.is_point or fraction[0].is_zero() or fraction[1].is_zero()):
        with suppress(Unable):
            signs = product_signs(*[_polynomial_signs(part, span) for part in fraction])
    notes_on(node)[_signs_on_span] = span, signs
    return signs


def has_high_degree(node: Node) -> bool:
    """Whether a rational function of one name is past those whose signs `SignOracle.signs` finds from their roots."""
    (variable,) = node.names
    return not univariate(node, variable, _UNIVARIATE_DEGREE) and bool(univariate(node, variable, _HIGH_DEGREE))


def _polynomial_signs(polynomial: fmpq_poly, span: Span) -> int:
    if polynomial.degree() == 0:
        return MASK_OF[rational_sign(polynomial[0])]
    roots = [root for root in unsorted_real_roots(polynomial) if span.holds(root)]
    if any(compare(span.lower, root) < 0 < compare(span.upper, root) for root in roots):
        return ANY
    return MASK_OF[rational_sign(polynomial(span.sample().data))] | (NULL if roots else 0)
