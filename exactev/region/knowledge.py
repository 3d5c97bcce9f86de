"""What follows about signs from linear bounds and from signs already learnt."""

from contextlib import suppress
from math import isfinite

from flint import fmpq

from exactev.analysis.places import (
    AtPoint,
    KnownZeros,
    OnInterval,
    Split,
    constant_signs,
    row_signs,
)
from exactev.arithmetic.linear import Inequality, attainable_signs
from exactev.arithmetic.rationals import from_float
from exactev.constants import sign
from exactev.constants.enclosure import float_bounds
from exactev.errors import Unable
from exactev.formula.algebra import NoValue, linear_combination, primitive, scale
from exactev.formula.forms import LinearForm, linear_form
from exactev.formula.graph import Node, number
from exactev.formula.rational import univariate
from exactev.formula.signs import (
    ANY,
    MASK_OF,
    NEGATIVE,
    NULL,
    POSITIVE,
    SIGN_OF,
    mirrored,
    possible_signs,
)
from exactev.region.spans import LINE, Span, overlap

_UNIVARIATE_DEGREE = 12


class Knowledge:
    def __init__(self) -> None:
        self._facts: dict[Node, int] = {}  # the possible signs of primitive formulas
        self._spans: dict[str, Span] = {}
        self._fresh: set[Node] = set()  # the linear formulas whose facts take the present spans into account
        self._inequalities: dict[object, Inequality] = {}  # the tightest for each normal vector
        self._has_slanted_sides = False

    @staticmethod
    def of_box(box: dict[str, tuple[float, float]]) -> "Knowledge":
        """What a closed box tells."""
        box_alone = Knowledge()
        for variable, sides in box.items():
            ends = [
                number(from_float(end)) if isfinite(end) else infinity
                for end, infinity in zip(sides, (LINE.lower, LINE.upper), strict=True)
            ]
            box_alone._spans[variable] = Span(ends[0], ends[1], not isfinite(sides[0]), not isfinite(sides[1]))
        return box_alone

    def span(self, variable: str) -> Span:
        return self._spans.get(variable, LINE)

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
        content, key = primitive(node)
        mask = self._facts.get(key, ANY)
        if mask not in SIGN_OF and key not in self._fresh and (line := linear_form(key)) is not None:
            self._fresh.add(key)
            mask = self._facts[key] = mask & self._signs_on_box(*line)
        return mask if content > 0 else mirrored(mask)

    def _signs_on_box(self, slopes: dict[str, fmpq], constant: Node) -> int:
        mask = ANY
        if self._spans.keys().isdisjoint(slopes):
            return mask
        for direction, beyond in ((1, NEGATIVE), (-1, POSITIVE)):
            spans = [(slope, self.span(variable)) for variable, slope in slopes.items()]
            ends = [
                (slope, *((span.lower, span.lower_open) if direction * slope > 0 else (span.upper, span.upper_open)))
                for slope, span in spans
            ]
            if all(end.op != "infinity" for _, end, _ in ends):
                side = direction * sign(linear_combination(constant, [(slope, end) for slope, end, _ in ends]))
                if side >= 0:
                    mask &= ~(beyond | (NULL if side > 0 or any(is_open for _, _, is_open in ends) else 0))
        return mask

    def structural_signs(self, node: Node) -> int:
        """A quick part of `signs`."""
        return possible_signs(node, self._known)

    def signs(self, node: Node) -> int:
        """The signs that the formula may have on the cell, found without narrowing it."""
        if not node.names and not node.rows:
            return MASK_OF[AtPoint().sign(node)]
        mask = self.structural_signs(node)
        if mask in SIGN_OF:
            return mask
        line = linear_form(node)
        if line is not None:
            mask &= self._signs_on_polyhedron(*line, mask)
            self._learn(node, mask)
            return mask
        if len(node.names) == 1 and not node.rows:
            mask &= self._signs_on_span(node, *node.names)
        return mask if mask in SIGN_OF else mask & row_signs(node, self.float_box(node.names))

    def _signs_on_polyhedron(self, slopes: dict[str, fmpq], constant: Node, mask: int) -> int:
        if not self._has_slanted_sides or constant.op != "number":
            return mask
        found = attainable_signs(list(self._inequalities.values()), slopes, constant.data)
        return mask if found is None else sum(MASK_OF[sign] for sign in found)

    def _signs_on_span(self, node: Node, variable: str) -> int:
        fraction = univariate(node, variable, _UNIVARIATE_DEGREE)
        span = self.span(variable)
        if fraction is not None and fraction[1].degree() == 0 and not span.is_point:
            with suppress(Split, Unable):
                inside = MASK_OF[OnInterval(variable, span.lower, span.upper, KnownZeros()).sign(node)]
                ends = [
                    end
                    for end, is_open in ((span.lower, span.lower_open), (span.upper, span.upper_open))
                    if not is_open
                ]
                return inside | (NULL if any(end.op != "number" or not fraction[0](end.data) for end in ends) else 0)
        return ANY

    def known_sign(self, node: Node) -> int:
        """The sign, if it is known without narrowing the cell."""
        mask = self.signs(node)
        if mask not in SIGN_OF:
            raise Unable("a sign varies on the region")
        return SIGN_OF[mask]

    def _learn(self, node: Node, mask: int) -> tuple[Node, int]:
        content, key = primitive(node)
        self._facts[key] = self._facts.get(key, ANY) & (mask if content > 0 else mirrored(mask))
        return key, self._facts[key]

    def _bound(self, line: LinearForm, mask: int) -> None:
        direction, strict = (1 if mask & POSITIVE else -1), not mask & NULL
        if line[1].op == "number":
            unit = direction / abs(line[0][min(line[0])])
            slopes, constant = {variable: unit * slope for variable, slope in line[0].items()}, unit * line[1].data
            normal = tuple(sorted(zip(slopes, map(str, slopes.values()), strict=True)))
            parallel = self._inequalities.get(normal)
            if parallel is None or (constant, not strict) < (parallel[1], not parallel[2]):
                self._inequalities[normal] = slopes, constant, strict
        if len(line[0]) > 1:
            self._has_slanted_sides = True
            return
        ((variable, slope),) = line[0].items()
        end = scale(-1 / slope, line[1])
        side = Span(end, LINE.upper, strict, True) if direction * slope > 0 else Span(LINE.lower, end, True, strict)
        span = overlap(self.span(variable), side)
        if span is None:
            raise NoValue("")
        self._spans[variable] = span
        self._fresh.clear()
