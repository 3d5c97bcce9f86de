"""Subsets of the line, as ascending disjoint spans with exact ends."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cmp_to_key
from math import inf

from flint import fmpq

from exactev.analysis.places import ceiling, floor
from exactev.budget import check_time
from exactev.constants import compare
from exactev.constants.enclosure import rational_between
from exactev.formula import stated
from exactev.formula.algebra import add, scale, subtract
from exactev.formula.graph import INFINITY, MINUS_INFINITY, Node, number


@dataclass(unsafe_hash=True)  # never changed; a frozen one takes three times as long to make
class Span:
    """A non-empty interval, or a point if its ends are one node. An infinite end is open."""

    lower: Node
    upper: Node
    lower_open: bool = True
    upper_open: bool = True

    @staticmethod
    def point(value: Node) -> "Span":
        return Span(value, value, False, False)

    @property
    def is_point(self) -> bool:
        return self.lower == self.upper

    @property
    def is_unbounded(self) -> bool:
        return "infinity" in (self.lower.op, self.upper.op)

    @property
    def closed_ends(self) -> list[Node]:
        return [end for end, is_open in ((self.lower, self.lower_open), (self.upper, self.upper_open)) if not is_open]

    def holds(self, value: Node) -> bool:
        return compare(value, self.lower) >= self.lower_open and compare(self.upper, value) >= self.upper_open

    def sample(self, integer: bool = False) -> Node:
        """A simple member, inside if there is an inside; or a whole one, if the finite ends are whole and closed."""
        if self.is_point:
            return self.lower
        inner = rational_between(self.lower, self.upper)
        return number(inner.floor() if integer else inner)

    def whole_part(self) -> "Span | None":
        """The smallest span with the same whole numbers, or None if it has none."""
        lower, upper = self.lower, self.upper
        if lower.op != "infinity":
            lower = number(floor(lower) + 1 if self.lower_open else ceiling(lower))
        if upper.op != "infinity":
            upper = number(ceiling(upper) - 1 if self.upper_open else floor(upper))
        return span_between(lower, upper, lower.op == "infinity", upper.op == "infinity")

    def condition(self, variable: Node) -> Node:
        if self.is_point:
            return stated.equal(variable, self.lower)
        sides = ((self.lower, variable, self.lower_open), (variable, self.upper, self.upper_open))
        finite = [(left, right, is_open) for left, right, is_open in sides if "infinity" not in (left.op, right.op)]
        return stated.all_of(*[Node("<" if is_open else "<=", (left, right)) for left, right, is_open in finite])


LINE = Span(MINUS_INFINITY, INFINITY)


def span_between(lower: Node, upper: Node, lower_open: bool, upper_open: bool) -> Span | None:
    order = compare(lower, upper)
    if order < 0:
        return Span(lower, upper, lower_open, upper_open)
    return Span.point(lower) if order == 0 and not (lower_open or upper_open) else None


def overlap(first: Span, second: Span) -> Span | None:
    if first is LINE or second is LINE:
        return second if first is LINE else first
    start, stop = compare(first.lower, second.lower), compare(first.upper, second.upper)
    left = first if start > 0 or (start == 0 and first.lower_open) else second
    right = first if stop < 0 or (stop == 0 and first.upper_open) else second
    return left if left is right else span_between(left.lower, right.upper, left.lower_open, right.upper_open)


def _by_start(first: Span, second: Span) -> int:
    return compare(first.lower, second.lower) or first.lower_open - second.lower_open


def union(spans: Iterable[Span]) -> list[Span]:
    joined: list[Span] = []
    for span in sorted(spans, key=cmp_to_key(_by_start)):
        gap = compare(span.lower, joined[-1].upper) if joined else 1
        if gap > 0 or (gap == 0 and span.lower_open and joined[-1].upper_open):
            joined.append(span)
            continue
        last, reach = joined[-1], compare(span.upper, joined[-1].upper)
        if reach > 0 or (reach == 0 and last.upper_open):
            joined[-1] = Span(last.lower, span.upper, last.lower_open, span.upper_open)
    return joined


def complement(spans: list[Span]) -> list[Span]:
    starts = [(MINUS_INFINITY, True), *[(span.upper, not span.upper_open) for span in spans]]
    stops = [*[(span.lower, not span.lower_open) for span in spans], (INFINITY, True)]
    gaps = [span_between(start[0], stop[0], start[1], stop[1]) for start, stop in zip(starts, stops, strict=True)]
    return [gap for gap in gaps if gap is not None]


def intersection(sets: list[list[Span]]) -> list[Span]:
    if all(len(spans) == 1 for spans in sets):
        common: Span | None = LINE
        for (span,) in sets:
            common = common and overlap(common, span)
        return [common] if common else []
    return complement(union([gap for spans in sets for gap in complement(spans)]))


def hull(spans: list[Span]) -> Span:
    return Span(spans[0].lower, spans[-1].upper, spans[0].lower_open, spans[-1].upper_open)


def whole_parts(spans: list[Span]) -> list[Span]:
    return [part for span in spans if (part := span.whole_part()) is not None]


def whole_count(span: Span) -> float:
    """How many whole numbers a span with whole ends has."""
    if span.is_unbounded:
        return inf
    return int((span.upper.data - span.lower.data).p) + 1


def whole_points(span: Span) -> Iterator[Span]:
    """Lazily, so that the caller's work on each point is under the deadline."""
    for step in range(int(whole_count(span))):
        check_time()
        yield Span.point(number(span.lower.data + step))


def samples(span: Span, integer: bool) -> list[Node]:
    """Members of the span: its closed ends, then points ever nearer to both ends."""
    whole = span.whole_part() if integer else span
    if whole is None or whole.is_point:
        return [] if whole is None else [whole.lower]
    centre = whole.sample(integer)
    found = whole.closed_ends
    for step in range(12):
        for end, side in ((whole.lower, -1), (whole.upper, 1)):
            if end.op == "infinity" or integer:
                found.append(add(centre, number(side * (step + 8**step // 512))))
            else:
                found.append(add(end, scale(fmpq(3, 4) ** (step * step // 2), subtract(centre, end))))
    return [value for value in dict.fromkeys(found) if whole.holds(value)]
