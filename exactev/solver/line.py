"""The supremum in one parameter: cut the line where f is not smooth, and compare what each part offers."""

from bisect import bisect_left
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property, cmp_to_key

from exactev.analysis.places import at_point
from exactev.constants import compare
from exactev.errors import Unable
from exactev.formula.algebra import NoValue
from exactev.formula.extended import Logarithm
from exactev.formula.graph import MINUS_INFINITY, Node
from exactev.formula.resolve import Resolver
from exactev.proof.candidates import Candidate, Move, raised_incumbent
from exactev.proof.goals import Problem
from exactev.proof.steps import SmoothPiece
from exactev.region.line import decompose
from exactev.region.spans import Span, overlap, whole_count, whole_parts, whole_points
from exactev.solver.bounds import outline
from exactev.solver.piece import Piece

FEW_WHOLE_NUMBERS = 12
MOST_LISTED_NUMBERS = 20_000
Part = tuple[Span, Logarithm | NoValue]
_by_value = cmp_to_key(compare)


class Line:
    """A stated formula in one variable. Its parts and their critical points are kept for later questions."""

    def __init__(self, formula: Node, variable: str, integer: bool) -> None:
        self.formula, self.variable, self.integer = formula, variable, integer
        self._covered: Span | None = None
        self._parts: list[Part] = []
        self._pieces: dict[Span, Piece] = {}

    def _resolve(self, resolver: Resolver) -> Logarithm:
        return resolver.likelihood(self.formula)

    def _at(self, point: Node) -> Part:
        try:
            return Span.point(point), self._resolve(at_point({self.variable: point}))
        except NoValue as reason:
            return Span.point(point), reason

    def parts(self, span: Span) -> Iterator[tuple[Span, Part]]:
        """The parts that meet the span, ascending, each after what it shares with the span."""
        if span.is_point or (self.integer and whole_count(span) <= FEW_WHOLE_NUMBERS):
            yield from self._listed(span)
            return
        if self._covered is None or overlap(self._covered, span) != span:
            try:
                self._parts, self._covered = list(decompose(self._resolve, self.variable, span, self.integer)), span
            except Unable:
                if not self.integer or whole_count(span) > MOST_LISTED_NUMBERS:
                    raise
                yield from self._listed(span)
                return
        parts = self._parts
        for place in range(
            bisect_left(parts, _by_value(span.lower), key=lambda part: _by_value(part[0].upper)), len(parts)
        ):
            if compare(parts[place][0].lower, span.upper) > 0:
                break
            shared = overlap(span, parts[place][0])
            shared = shared.whole_part() if shared and self.integer else shared
            if shared:
                yield shared, parts[place]

    def _listed(self, span: Span) -> Iterator[tuple[Span, Part]]:
        for point in [span] if span.is_point else whole_points(span):
            yield point, self._at(point.lower)

    def piece(self, span: Span, objective: Node) -> Piece:
        if span not in self._pieces:
            self._pieces[span] = Piece(self.variable, span, objective)
        return self._pieces[span]

    def candidates(self, spans: list[Span], incumbent: float) -> tuple[list[Candidate], list[SmoothPiece]]:
        found: list[Candidate] = []
        used: dict[Span, Piece] = {}
        levels: list[tuple[Span, Candidate]] = []
        for span in whole_parts(spans) if self.integer else spans:
            for shared, (part, result) in self.parts(span):
                if isinstance(result, NoValue):
                    continue
                if result[0] <= 0:
                    sample = shared.sample(self.integer)
                    found.append(Candidate(MINUS_INFINITY, (Move(self.variable, sample),), "zero", not shared.is_point))
                elif part.is_point:
                    levels.append((part, Candidate(result[1], (Move(self.variable, part.lower),), "point")))
                else:
                    used[part] = self.piece(part, result[1])
                    offered = self._piece_candidates(used[part], shared, incumbent)
                    incumbent = raised_incumbent(offered, incumbent) if used[part].is_searched else incumbent
                    if offered and offered[0].kind == "plateau":
                        levels.append((shared, offered[0]))
                    else:
                        found += offered
        return found + _one_for_each_plateau(levels), [piece.step() for piece in used.values()]

    def _piece_candidates(self, piece: Piece, span: Span, incumbent: float) -> list[Candidate]:
        try:
            return piece.candidates(span, self.integer, incumbent)
        except Unable:
            if not self.integer or whole_count(span) > MOST_LISTED_NUMBERS:
                raise
        return [candidate for point in whole_points(span) for candidate in piece.candidates(point, True, incumbent)]


@dataclass(frozen=True)
class Univariate:
    """A problem in one parameter, with what is known of its formula."""

    problem: Problem
    line: Line

    @cached_property
    def span(self) -> Span | None:
        """The plain bounds on the parameter, unless they leave it no value."""
        return outline(self.problem, self.line.variable)


def _one_for_each_plateau(levels: list[tuple[Span, Candidate]]) -> list[Candidate]:
    """Of ascending points and plateaus, those that touch and have one value are one plateau."""
    kept: list[Candidate] = []
    for place, (span, candidate) in enumerate(levels):
        before = levels[place - 1][0]
        joined = False
        if place and before.upper == span.lower and not (before.upper_open and span.lower_open):
            with suppress(Unable):
                joined = compare(kept[-1].value, candidate.value) == 0
        if not joined:
            kept.append(candidate)
        elif not kept[-1].non_isolated:
            kept[-1] = candidate
    return kept
