"""The line cut into arcs, on each of which every one of some likelihoods is monotone."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise

from exactev import constants
from exactev.analysis.zeros import inside
from exactev.constants.enclosure import rational_between
from exactev.formula.algebra import NoValue, exp, scale, subtract
from exactev.formula.extended import Logarithm
from exactev.formula.graph import MINUS_INFINITY, ZERO, Node, number
from exactev.formula.resolve import Resolver
from exactev.formula.rewrite import substitute
from exactev.reading.names import shorten
from exactev.region.line import decompose, solve_condition
from exactev.region.spans import Span, overlap
from exactev.solver.piece import Piece
from exactev.writing.text import to_text


@dataclass(frozen=True)
class Contour:
    """(f / sup f)^count, for a stated formula f. What `count` level sets of f share is one level set of this."""

    formula: Node
    log_supremum: Node
    count: int

    def of(self, logarithm: Node) -> Node:
        return ZERO if logarithm == MINUS_INFINITY else exp(scale(self.count, subtract(logarithm, self.log_supremum)))

    def __str__(self) -> str:
        return shorten(to_text(self.formula)) + f" ({self.count} times)" * (self.count > 1)


@dataclass(frozen=True)
class Arc:
    """Each contour's formula, the sign of its slope, and its limits at the two ends. None of them is zero inside.

    `turns` are the ends that the arc had before a hypothesis cut it.
    """

    span: Span
    formulas: tuple[Node, ...]
    slopes: tuple[int, ...]
    starts: tuple[Node, ...]
    ends: tuple[Node, ...]
    turns: tuple[Node, Node]

    def at(self, point: Node, variable: str) -> tuple[Node, ...]:
        """The contours' values, or their limits at an end. The arc must be whole."""
        for turn, values in zip(self.turns, (self.starts, self.ends), strict=True):
            if constants.compare(point, turn) == 0:
                return values
        return tuple(substitute(formula, {variable: point}) for formula in self.formulas)


def arcs_of(contours: Sequence[Contour], variable: str, space: Node) -> list[Arc]:
    """Ascending arcs that cover the part of the space where no contour is zero."""

    def resolve(resolver: Resolver) -> list[Logarithm]:
        return [resolver.likelihood(contour.formula) for contour in contours]

    arcs: list[Arc] = []
    for span in solve_condition(space, variable):
        for part, found in decompose(resolve, variable, span):
            if not isinstance(found, NoValue) and all(sign > 0 for sign, _ in found):
                arcs += _monotone(contours, [Piece(variable, part, logarithm) for _, logarithm in found])
    return arcs


def _monotone(contours: Sequence[Contour], pieces: list[Piece]) -> Iterator[Arc]:
    span, variable = pieces[0].span, pieces[0].variable
    formulas = tuple(contour.of(piece.objective) for contour, piece in zip(contours, pieces, strict=True))
    if span.is_point:
        yield Arc(span, formulas, (0,) * len(pieces), formulas, formulas, (span.lower, span.upper))
        return

    def values(end: Node, side: int) -> tuple[Node, ...]:
        return tuple(contour.of(piece.limit(end, side)) for contour, piece in zip(contours, pieces, strict=True))

    turns = inside([turn for piece in pieces for turn in piece.turning_points(span)], span.lower, span.upper)
    for lower, upper in pairwise([span.lower, *turns, span.upper]):
        sample = {variable: number(rational_between(lower, upper))}
        slopes = tuple(constants.sign(substitute(piece.score, sample)) for piece in pieces)
        part = Span(lower, upper, lower == span.lower, True)
        yield Arc(part, formulas, slopes, values(lower, 1), values(upper, -1), (lower, upper))


def cut(arcs: Sequence[Arc], spans: Sequence[Span], variable: str) -> list[Arc]:
    """The parts of whole arcs that lie in these ascending spans."""
    parts = []
    arc_place = span_place = 0
    while arc_place < len(arcs) and span_place < len(spans):
        arc, span = arcs[arc_place], spans[span_place]
        if (shared := overlap(arc.span, span)) is not None:
            slopes = (0,) * len(arc.slopes) if shared.is_point else arc.slopes
            starts, ends = arc.at(shared.lower, variable), arc.at(shared.upper, variable)
            parts.append(replace(arc, span=shared, slopes=slopes, starts=starts, ends=ends))
        if (constants.compare(arc.span.upper, span.upper) or span.upper_open - arc.span.upper_open) < 0:
            arc_place += 1
        else:
            span_place += 1
    return parts
