"""The supremum of a stated formula in a case, one parameter at a time.

The innermost parameter is maximised over for all values of the others, which leaves formulas in those on the cells of
their lines. On an interval the sign of the score cuts such a formula into monotone segments, so its supremum is at a
turning point or is a limit at an end.
"""

from __future__ import annotations

from collections.abc import Collection, Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, replace
from enum import Enum
from itertools import pairwise

from exactev.formula.algebra import NoValue, subtract
from exactev.formula.derivative import derivative
from exactev.formula.forms import singular_parts
from exactev.formula.graph import INFINITY, MINUS_INFINITY, Node
from exactev.formula.resolve import Resolver
from exactev.formula.rewrite import substitute
from exactev.formula.signs import NEGATIVE, NULL, POSITIVE, SIGN_OF
from exactev.region.first_cell import conjuncts
from exactev.symbolic.case import Case
from exactev.symbolic.intervals import Interval, Point, cells
from exactev.symbolic.logarithms import limit_in, normal_form, same


class Reason(Enum):
    """Why a coordinate is where it is."""

    TURN = "the score changes from positive to negative"
    EDGE = "an end of the range, or a point where the formula changes"
    LIMIT = "f rises towards a point that is not reached"
    FLAT = "f does not depend on it"
    STEP = "the ratio of successive terms passes through 1"
    CHANGE = "a change of variable"


@dataclass(frozen=True)
class Coordinate:
    """The best value of one name, as a formula in the names before it. A limit is from above if `side` is 1.

    `score` is the slope of log f beside it, once the names after it are maximised over.
    """

    variable: str
    target: Node
    reason: Reason
    side: int = 0
    score: Node | None = None


@dataclass(frozen=True)
class Peak:
    """A value of log f that is taken or approached."""

    value: Node
    coordinates: tuple[Coordinate, ...] = ()

    @property
    def is_attained(self) -> bool:
        return self.value != INFINITY and all(each.reason is not Reason.LIMIT for each in self.coordinates)

    @property
    def is_isolated(self) -> bool:
        return all(each.reason is not Reason.FLAT for each in self.coordinates)

    def point(self) -> dict[str, Node]:
        """The coordinates up to the first limit."""
        point: dict[str, Node] = {}
        for each in self.coordinates:
            if each.reason is Reason.LIMIT:
                break
            point[each.variable] = substitute(each.target, point)
        return point

    def settles(self, names: Collection[str]) -> bool:
        """Whether it shows where a profile in these names reaches this value, or that the profile only tends to it."""
        moved = [each.variable for each in self.coordinates]
        limit = next((at for at, each in enumerate(self.coordinates) if each.reason is Reason.LIMIT), None)
        return limit is None or {*names} <= {*moved[:limit]} or {*moved[: limit + 1]} <= {*names}

    def ends_at(self, case: Case, other: Peak) -> bool:
        """Whether its path tends to the point at which the other is attained."""
        if not other.is_attained or any(x.target.op == "infinity" for x in self.coordinates):
            return False
        end: dict[str, Node] = {}
        with suppress(NoValue):
            for each in self.coordinates:
                end[each.variable] = substitute(each.target, end)
            return all(same(case, end[x], value) for x, value in other.point().items())
        return False

    def after(self, value: Node, coordinate: Coordinate) -> Peak:
        return Peak(value, (coordinate, *self.coordinates))


@dataclass(frozen=True)
class Segment:
    """An interval on which the value of `inner` rises strictly (`slope` 1), falls strictly (-1) or is constant (0)."""

    interval: Interval
    inner: Peak
    score: Node
    slope: int

    def end(self, side: int) -> Node:
        """The lower end for side 1, and the upper for -1."""
        return self.interval.lower if side > 0 else self.interval.upper

    def limit(self, side: int) -> Node:
        line = self.interval
        return _normal(line.outer, limit_in(line.outer, self.inner.value, line.variable, self.end(side), side))

    def leads_to(self, side: int, peak: Peak) -> bool:
        """Whether the best values of the later names tend, at this end, to those that the peak has."""
        end, (_, *later) = Coordinate(self.interval.variable, self.end(side), Reason.EDGE), peak.coordinates
        return self.inner.after(peak.value, end).ends_at(self.interval.outer, Peak(peak.value, (end, *later)))

    def peak(self, value: Node, target: Node, reason: Reason, side: int = 0) -> Peak:
        return self.inner.after(value, Coordinate(self.interval.variable, target, reason, side, self.score))


@dataclass(frozen=True)
class Elimination:
    """The stated formula where the condition holds. `order` has the names to maximise over, the innermost last.

    `change` gives each parameter that is not among them in terms of those that are. If some names are `profiled`,
    limits that tie with a maximizer are listed too, as their profile may attain them.
    """

    formula: Node
    condition: Node
    order: tuple[str, ...]
    change: tuple[Coordinate, ...] = ()
    profiled: tuple[str, ...] = ()

    def peaks(self, case: Case, fixed: Mapping[str, Node], depth: int = 0) -> list[Peak]:
        """Over the names from this depth on. The supremum is the highest; there are none if the region is empty."""
        resolver, later = Resolver(case, fixed), set(self.order[depth:])
        for part in conjuncts(self.condition):
            is_due = later.isdisjoint(part.names) and (depth == 0 or self.order[depth - 1] in part.names)
            if is_due and not resolver.holds(part):
                return []
        if not later:
            with suppress(NoValue):
                sign, size = resolver.likelihood(self.formula)
                return [Peak(size, self.change)] if sign >= 0 else []
            return []
        points, runs = self.line(case, fixed, depth)
        return unbeaten(case, _local_peaks(case, points, runs), self.profiled)

    def cells(
        self, case: Case, fixed: Mapping[str, Node], depth: int
    ) -> tuple[list[Peak], list[tuple[Interval, Peak]]]:
        """The peaks over the later names, at single points of this one and on its intervals."""
        variable = self.order[depth]
        points: list[Peak] = []
        intervals: list[tuple[Interval, Peak]] = []
        for cell, found in cells(Interval(case, variable), lambda part: self.peaks(part, fixed, depth + 1)):
            if isinstance(cell, Point):
                inner = self.peaks(case, {**fixed, variable: cell.value}, depth + 1)
                points += [peak.after(peak.value, Coordinate(variable, cell.value, Reason.EDGE)) for peak in inner]
            else:
                intervals += [(cell, peak) for peak in found or ()]
        return points, intervals

    def line(self, case: Case, fixed: Mapping[str, Node], depth: int) -> tuple[list[Peak], list[list[Segment]]]:
        """With each interval as a run of segments."""
        points, intervals = self.cells(case, fixed, depth)
        return points, [list(_segments(*each)) for each in intervals]


def _segments(interval: Interval, inner: Peak) -> Iterator[Segment]:
    score = derivative(inner.value, interval.variable)
    for cell, slope in cells(interval, lambda part: part.sign(score)):
        if isinstance(cell, Interval):
            yield Segment(cell, inner, score, slope or 0)


def _normal(case: Case, value: Node) -> Node:
    return value if value.op == "infinity" else normal_form(case, value)


def _local_peaks(case: Case, points: list[Peak], runs: list[list[Segment]]) -> list[Peak]:
    """A point or a limit is left out if a segment starts there at the same level, and rises."""
    outer_ends = [(segment, side) for run in runs for segment, side in ((run[0], 1), (run[-1], -1))]
    found: list[tuple[Peak, tuple[Node, ...]]]  # each with the ends of segments that it touches
    found = [(_with_score(peak, outer_ends), (peak.coordinates[0].target,)) for peak in points]
    for segment, side in outer_ends:
        if segment.slope == -side:
            end = segment.end(side)
            found.append((segment.peak(segment.limit(side), end, Reason.LIMIT, side), (end,)))
    for run in runs:
        for left, right in pairwise(run):
            if left.slope >= 0 >= right.slope:
                found.append((_at(left, left.end(-1), Reason.TURN), ()))
        found += [(_at(x, x.interval.sample(), Reason.FLAT), (x.end(1), x.end(-1))) for x in run if not x.slope]
    if any(peak.value != MINUS_INFINITY for peak, _ in found):
        found = [(peak, ends) for peak, ends in found if peak.value != MINUS_INFINITY]
    starts = [(segment, side) for segment, side in outer_ends if segment.slope == side]
    starts += [(bridge, bridge.slope) for bridge in _bridges(runs)] if len(found) > 1 else []
    flats = [(segment, side) for segment, side in outer_ends if not segment.slope and segment.inner.is_attained]

    def meets(segments: list[tuple[Segment, int]], peak: Peak, ends: tuple[Node, ...]) -> bool:
        return any(x.end(side) in ends and same(case, x.limit(side), peak.value) for x, side in segments)

    def is_on_a_plateau(peak: Peak, ends: tuple[Node, ...]) -> bool:
        """One that another peak stands for. Of flat segments in a row, that is the first."""
        is_flat = peak.coordinates[0].reason is Reason.FLAT
        beside = (
            [(x, side) for x, side in flats if x.end(side) == ends[0] and (side < 0 or not is_flat)] if ends else []
        )
        return meets([(x, side) for x, side in beside if x.leads_to(side, peak)], peak, ends)

    return [
        peak
        for peak, ends in found
        if peak.value == INFINITY
        or not (meets(starts, peak, ends) or (peak.is_attained and is_on_a_plateau(peak, ends)))
    ]


def _bridges(runs: list[list[Segment]]) -> Iterator[Segment]:
    """Where one formula holds on both sides of a gap in the region, and is smooth and strictly monotone across it."""
    last: dict[Node, list[Segment]] = {}
    for run in runs:
        right, value = run[0], run[0].inner.value
        before, last[value] = last.get(value), run
        if before is None or right.end(1) in (before[0].end(1), before[-1].end(-1)):  # there is no gap between them
            continue
        left = before[-1]
        case, variable = right.interval.outer, right.interval.variable
        gap = Interval(case, variable, left.end(-1), right.end(1))
        if all(gap.signs(x) == right.interval.signs(x) in (POSITIVE, NEGATIVE) for x in singular_parts(value)):
            bridge = Segment(gap, right.inner, right.score, SIGN_OF.get(gap.signs(right.score), 0))
            higher = right if bridge.slope > 0 else left
            if bridge.slope and same(case, bridge.limit(-bridge.slope), higher.limit(bridge.slope)):
                yield bridge


def _at(segment: Segment, point: Node, reason: Reason) -> Peak:
    value = substitute(segment.inner.value, {segment.interval.variable: point})
    return segment.peak(_normal(segment.interval.outer, value), point, reason)


def _with_score(peak: Peak, ends: list[tuple[Segment, int]]) -> Peak:
    """With the score of a segment that rises towards the point, for the working."""
    first, *rest = peak.coordinates
    for segment, side in ends:
        if segment.end(side) == first.target and segment.slope == -side:
            return Peak(peak.value, (replace(first, score=segment.score, side=side), *rest))
    return peak


def unbeaten(case: Case, peaks: list[Peak], profiled: Collection[str]) -> list[Peak]:
    """Without those that algebra shows to be lower. Of equal ones, each maximizer stays."""

    def stays_if_tied(peak: Peak, other: Peak) -> bool:
        if peak.is_attained or not profiled or peak.value.op == "infinity":
            return peak.is_attained
        # Unless it settles the profile, paths with other values of the profiled names may tie with it.
        is_only_path = peak.is_isolated and peak.settles(
            [x.variable for x in peak.coordinates if x.variable in profiled]
        )
        return not (is_only_path and peak.ends_at(case, other))

    kept: list[Peak] = []
    for peak in sorted(peaks, key=lambda peak: (not peak.is_attained, peak.is_isolated)):
        signs = [_gap_signs(case, peak, other) for other in kept]
        is_needless = [
            each == NEGATIVE or (not each & POSITIVE and not stays_if_tied(peak, other))
            for each, other in zip(signs, kept, strict=True)
        ]
        if not any(is_needless) and not (kept and peak.value == MINUS_INFINITY):
            kept = [*[other for each, other in zip(signs, kept, strict=True) if each != POSITIVE], peak]
    return kept


def _gap_signs(case: Case, first: Peak, second: Peak) -> int:
    """The signs that the first value less the second may have."""
    if first.value == second.value:
        return NULL
    if "infinity" in (first.value.op, second.value.op):
        return POSITIVE if first.value == INFINITY or second.value == MINUS_INFINITY else NEGATIVE
    return case.signs(normal_form(case, subtract(first.value, second.value)))
