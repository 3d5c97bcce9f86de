"""The supremum on part of an interval where log f is analytic: at critical points, or at the ends."""

import math
from bisect import bisect_right
from contextlib import suppress
from functools import cached_property, cmp_to_key

import numpy as np

from exactev.analysis.crossing import end_value
from exactev.analysis.places import floor
from exactev.analysis.zeros import Incumbent, between, closed_form_zeros, inside, search_zeros
from exactev.budget import answering, seconds_left
from exactev.constants import compare, enclose, sign
from exactev.constants.equations import Throughout
from exactev.constants.identities import shift_gammas
from exactev.errors import Unable, Undecided
from exactev.formula.derivative import derivative
from exactev.formula.evaluate import ball
from exactev.formula.forms import with_sufficient_statistics
from exactev.formula.graph import INFINITY, Node, name, number
from exactev.formula.rewrite import substitute
from exactev.formula.rows import row_count
from exactev.proof.candidates import Candidate, Kind, Move, raised_incumbent
from exactev.proof.steps import SmoothPiece
from exactev.region.spans import Span
from exactev.solver.unimodal import is_unimodal, unimodal_maximizer

_SEARCHES_BEFORE_A_FULL_ONE = 3
_ROWS_A_SEARCH = 10  # a full search costs one more that prunes for each so many rows, as outliers make peaks
_SHORT_GAMMA_SHIFT = 20
_FEW_TURNS = 3  # the working lists so many, even if they are beaten


class Piece:
    """An open interval and log f on it. Its critical points and limits are kept for later questions."""

    def __init__(self, variable: str, span: Span, objective: Node) -> None:
        self.variable, self.span = variable, span
        self.objective = with_sufficient_statistics(objective)
        self._searches = 0
        self._flat = variable not in self.objective.names
        self._searched: list[Node] | None = None
        self._directions: dict[int, int] = {}  # the score's sign after so many critical points
        self._limits: dict[int, Node] = {}

    @cached_property
    def score(self) -> Node:
        has_gammas = self.objective.has("loggamma")
        return derivative(
            shift_gammas(self.objective, _SHORT_GAMMA_SHIFT) if has_gammas else self.objective, self.variable
        )

    @cached_property
    def _solved(self) -> list[Node] | None:
        try:
            zeros = closed_form_zeros(self.score, self.variable)
        except Throughout:
            self._flat = True
            return []
        return None if zeros is None else inside(zeros, self.span.lower, self.span.upper)

    @cached_property
    def _maximizers(self) -> list[Node] | None:
        """The critical point, or none, if log f is proved to rise and then fall."""
        try:
            if is_unimodal(self.objective, self.variable, self.span):
                return list(filter(None, [unimodal_maximizer(self.objective, self.variable, self.span)]))
        except Throughout:
            self._flat = True
            return []
        except Unable:
            pass
        return None

    @property
    def is_searched(self) -> bool:
        """Whether its critical points have no closed form, so that an incumbent helps."""
        return self._solved is None

    def step(self) -> SmoothPiece:
        method = (
            "critical points"
            if not self.is_searched
            else "interval search"
            if self._maximizers is None
            else "concavity"
        )
        where = self.span.condition(name(self.variable))
        return SmoothPiece((self.variable,), self.objective, self.score, where, method)

    def turning_points(self, span: Span, incumbent: Incumbent | None = None) -> list[Node]:
        """Ascending points inside the span between which log f is strictly monotone, constant, or beaten."""
        if self._solved is None and self._maximizers is not None:
            self._searched = self._maximizers
        if self._solved is None and self._searched is None:
            self._searches += 1
            if self._searches == _SEARCHES_BEFORE_A_FULL_ONE + row_count(self.objective) // _ROWS_A_SEARCH + 1:
                with suppress(Undecided), answering(seconds_left() / 2):  # this question may not need it
                    self._searched = self._search(self.span, None)
        known = self._searched if self._solved is None else self._solved
        return self._search(span, incumbent) if known is None else between(known, span.lower, span.upper)

    def _known_direction(self, span: Span) -> int:
        """1 if a full search has shown that log f rises throughout the span, -1 if that it falls, else 0."""
        if self._searched is None or self._flat:
            return 0
        key = cmp_to_key(compare)
        stretch = bisect_right(self._searched, key(span.lower), key=key)
        if stretch < len(self._searched) and compare(self._searched[stretch], span.upper) < 0:
            return 0
        if stretch not in self._directions:
            self._directions[stretch] = 0
            with suppress(Unable):
                self._directions[stretch] = sign(substitute(self.score, {self.variable: span.sample()}))
        return self._directions[stretch]

    def _search(self, span: Span, incumbent: Incumbent | None) -> list[Node]:
        try:
            return search_zeros(self.score, self.variable, span.lower, span.upper, incumbent)
        except Throughout:
            self._flat = True
            return []

    def value(self, point: Node) -> Node:
        return substitute(self.objective, {self.variable: point})

    def limit(self, end: Node, side: int) -> Node:
        own = self.span.lower if side > 0 else self.span.upper
        if compare(end, own) != 0:
            return self.value(end)
        if side not in self._limits:
            self._limits[side] = end_value(self.objective, self.variable, own, side)
        return self._limits[side]

    def _highest(self, points: list[Node]) -> list[Node]:
        """Those not shown to be beaten. Enclosing log f at a point costs far less than writing it out."""
        heights = [ball(self.objective, {self.variable: enclose(point)}) for point in points]
        best = max([height.lower() for height in heights if height.is_finite()], default=-math.inf)
        return [point for point, height in zip(points, heights, strict=True) if not height < best]

    def _at(self, point: Node, kind: Kind) -> Candidate:
        return Candidate.at({self.variable: point}, self.value(point), kind)

    def candidates(self, span: Span, integer: bool, known: float) -> list[Candidate]:
        """The span lies in the piece. If `integer`, its finite ends are whole and closed."""
        if span.is_point:
            return [self._at(span.lower, "point")]
        ends = ((span.lower, 1, span.lower_open), (span.upper, -1, span.upper_open))
        if (way := self._known_direction(span)) and not (span.upper_open if way > 0 else span.lower_open):
            return [self._at(span.upper if way > 0 else span.lower, "end")]
        found = [self._at(end, "end") for end in span.closed_ends]
        incumbent = Incumbent(self.objective, known, np.rint if integer else lambda points: points)
        if self.is_searched and self._searched is None:
            incumbent.value = raised_incumbent(found, known)
        try:
            turns = self.turning_points(span, incumbent)
        except Unable:
            for end, side, is_open in ends:
                if is_open and self.limit(end, side) == INFINITY:
                    return [Candidate(INFINITY, (Move(self.variable, end, side),), "limit")]
            raise
        if self._flat:
            return [self._at(span.sample(integer), "plateau")]
        if self.is_searched and self._maximizers:  # log f falls towards each end that the maximizer is not beyond
            incumbent.cleared = {side for end, side, _ in ends if side * compare(self._maximizers[0], end) > 0}
        if integer:
            neighbours = {floor(turn) + step for turn in turns for step in (0, 1)}
            turns = inside([number(whole) for whole in neighbours], span.lower, span.upper)
        if len(turns) > _FEW_TURNS:
            turns = self._highest(turns)
        found += [self._at(turn, "next to a critical point" if integer else "critical point") for turn in turns]
        for end, side, is_open in ends:
            if is_open and side not in incumbent.cleared:
                found.append(Candidate(self.limit(end, side), (Move(self.variable, end, side),), "limit"))
        return found
