"""A box with constraints, and what is known of terms there: their ranges, their signs and their smoothness.

Ranges and signs are those of a term at the points of the region where it has a value.
"""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cache, reduce

from flint import arb, ctx, fmpq

from . import intervals, terms
from .errors import Empty
from .functions import derivative, function, image
from .intervals import INFINITY, MINUS_INFINITY, NOUGHT, Interval, around, down, meet, up
from .terms import ONE, Term, add, divide, mul, name, negate, number, split, subterms, subtract, summands

# A set of signs is a sum of these bits.
NEGATIVE, NULL, POSITIVE = 1, 2, 4
ANY, NOT_POSITIVE, NOT_NULL, NOT_NEGATIVE = 7, 3, 5, 6
CONTINUOUS, LIPSCHITZ, ANALYTIC = 0, 1, 2


def flipped(signs: int) -> int:
    return signs & NULL | (POSITIVE if signs & NEGATIVE else 0) | (NEGATIVE if signs & POSITIVE else 0)


def signs_of_product(first: int, second: int) -> int:
    return (first if second & POSITIVE else 0) | (flipped(first) if second & NEGATIVE else 0) | (second & NULL)


def signs_of_sum(first: int, second: int) -> int:
    both = first | second
    return ANY if both & NOT_NULL == NOT_NULL else both & NOT_NULL | (first & second & NULL)


def rational(end: arb) -> fmpq | None:
    """An end of an interval as a fraction, unless it is infinite or too long to write out."""
    return end.fmpq() if end.is_finite() and abs(end.man_exp()[1]) < 10**5 else None


@dataclass(frozen=True)
class Span:
    """The values of one variable. An end that is None is infinite."""

    lower: fmpq | None = None
    upper: fmpq | None = None
    lower_open: bool = False
    upper_open: bool = False
    whole: bool = False

    def cut(self, at: fmpq, signs: int) -> Span:
        """Holds the part where the variable less `at` has one of these signs."""
        span, is_open = self, not signs & NULL
        if not signs & NEGATIVE and (span.lower is None or at > span.lower):
            span = replace(span, lower=at, lower_open=False)
        if not signs & POSITIVE and (span.upper is None or at < span.upper):
            span = replace(span, upper=at, upper_open=False)
        at_lower, at_upper = is_open and span.lower == at, is_open and span.upper == at
        return replace(span, lower_open=span.lower_open or at_lower, upper_open=span.upper_open or at_upper).checked()

    def checked(self) -> Span:
        """With whole ends if its values are whole. Raises `Empty` if it has none."""
        span, lower, upper = self, self.lower, self.upper
        if span.whole:
            lower = lower if lower is None else fmpq(lower.floor() + 1 if span.lower_open else lower.ceil())
            upper = upper if upper is None else fmpq(upper.ceil() - 1 if span.upper_open else upper.floor())
            span = Span(lower, upper, whole=True)
        is_open = span.lower_open or span.upper_open
        if lower is not None and upper is not None and (lower >= upper if is_open else lower > upper):
            raise Empty
        return span

    def holds(self, value: fmpq) -> bool:
        """Whether the value lies between the ends, be it whole or not."""
        above = self.lower is None or (value > self.lower if self.lower_open else value >= self.lower)
        return above and (self.upper is None or (value < self.upper if self.upper_open else value <= self.upper))

    @property
    def is_point(self) -> bool:
        return self.lower is not None and self.lower == self.upper

    @property
    def interval(self) -> Interval:
        lower = MINUS_INFINITY if self.lower is None else down(arb(self.lower))
        return lower, INFINITY if self.upper is None else up(arb(self.upper))


def point_region(point: Mapping[str, fmpq]) -> Region:
    return Region({variable: Span(value, value) for variable, value in point.items()})


def _monic(term: Term, signs: int) -> tuple[Term, int]:
    """The same constraint with a leading coefficient of 1, so that its multiples are recognised."""
    leading = split(split(next((part for part in summands(term) if part.names), ONE))[0])[0]
    return divide(term, leading), signs if leading.data > 0 else flipped(signs)


class Region:
    """The points of a box at which each constraint, a term, has a value with one of the given signs."""

    def __init__(self, box: Mapping[str, Span], constraints: Mapping[Term, int] | None = None) -> None:
        self.box, self.constraints = dict(box), dict(constraints or {})
        self.range, self.signs = cache(self._range), cache(self._signs)
        self.hull: Region = Region(box) if constraints else self  # the box alone
        self.free = [variable for variable, span in box.items() if not span.is_point]

    def with_span(self, variable: str, span: Span) -> Region:
        return Region({**self.box, variable: span}, self.constraints)

    def where(self, term: Term, signs: int) -> Region:
        """Holds the part where the term has a value with one of these signs. Raises `Empty` if there is none."""
        known = self.signs(term)
        if not known & signs:
            raise Empty
        if not known & ~signs or not term.names:
            return self
        for factor in term.args if term.op == "mul" else ():
            if factor.names and self.signs(factor) in (POSITIVE, NEGATIVE):
                rest = mul(*[other for other in term.args if other is not factor])
                return self.where(rest, signs_of_product(signs, self.signs(factor)))
        term, signs = _monic(term, signs & known)
        box, constraints = dict(self.box), {**self.constraints, term: signs}
        for x in term.names if len(term.names) == 1 else ():
            shift = subtract(name(x), term)
            if shift.op == "number":
                box[x] = box[x].cut(shift.data, signs)
                return Region(box, constraints if signs == NOT_NULL else self.constraints)
            for end, side in zip(map(rational, self.range(shift)), (POSITIVE, NEGATIVE), strict=True):
                if end is not None and not shift.names and not signs & flipped(side):
                    box[x] = box[x].cut(end, side | NULL)
            for end in (box[x].lower, box[x].upper):
                if end is not None and not point_region({x: end}).signs(term) & signs:
                    box[x] = box[x].cut(end, NOT_NULL)
        return Region(box, constraints)

    def _range(self, term: Term) -> Interval:
        if not term.names and ctx.prec not in term.memo:
            term.memo[ctx.prec] = self._enclosure(term)
        return self._enclosure(term) if term.names else term.memo[ctx.prec]

    def _enclosure(self, term: Term) -> Interval:
        op, args = term.op, term.args
        if op == "add":
            return intervals.total(list(map(self.range, args)))
        if op == "mul":
            found = reduce(intervals.product, map(self.range, args))
            if found[0].is_finite() and found[1].is_finite():
                return found
            sizes = {each: intervals.magnitude(self.range(each)) for each in args}
            far = {x for each, (_, most) in sizes.items() if not most.is_finite() for x in each.names}
            steady = [u for u, (least, most) in sizes.items() if most.is_finite() and (least > 0 or u.names != far)]
            rest = self._decaying(mul(*[each for each in args if each not in steady]))
            return meet(found, reduce(intervals.product, map(self.range, steady), rest))
        if op == "name":
            return self.box[term.data].interval
        if op in ("number", "pi"):
            return around(arb.pi() if op == "pi" else arb(term.data))
        inner = self.range(args[0])
        if (op == "sign" or (op == "pow" and term.data < 0)) and inner[0] < NOUGHT < inner[1]:
            signs = self.signs(args[0])
            inner = inner[0] if signs & NEGATIVE else NOUGHT, inner[1] if signs & POSITIVE else NOUGHT
        return intervals.raised(inner, term.data) if op == "pow" else image(function(op, term.data), inner)

    def _decaying(self, term: Term) -> Interval:
        """A product in one variable, such as x exp(-x), whose size falls away from an end is largest there."""
        if term.op != "mul" or len(term.names) != 1 or not any(factor.op in ("exp", "log") for factor in term.args):
            return intervals.LINE
        (variable,) = term.names
        x, span, hull = name(variable), self.box[variable], self.hull
        if not all(hull.signs(each) in (POSITIVE, NEGATIVE) and hull.is_regular(each, ANALYTIC) for each in term.args):
            return intervals.LINE
        rates = [divide(derivative(factor, variable), factor) for factor in term.args]  # they sum to (log |term|)'
        if any(part.op in ("exp", "log") for rate in rates for each in subterms([rate]) if each.op == "mul"
               for part in each.args if part.names):  # fmt: skip
            return intervals.LINE  # or their ranges would lead back here
        trend = hull.signs(add(*rates))
        if hull.signs(x) == POSITIVE:
            trend &= hull.signs(terms.times_each(x, add(*rates)))
        end = span.lower if not trend & POSITIVE else span.upper if not trend & NEGATIVE else None
        if end is None or not span.holds(end):
            return intervals.LINE
        there = point_region({variable: end})
        size = intervals.magnitude(reduce(intervals.product, map(there.range, term.args)))[1]
        return down(-size), size

    def _signs(self, term: Term) -> int:
        """The signs that the term may have."""
        lower, upper = self.range(term)
        signs: int = NEGATIVE * (lower < 0) | NULL * (lower <= 0 <= upper) | POSITIVE * (upper > 0)
        if signs not in (NEGATIVE, NULL, POSITIVE):
            signs &= self._signs_by_form(term)
            if self.constraints and term.names:
                monic, side = _monic(term, POSITIVE)
                signs &= signs_of_product(self.constraints.get(monic, ANY), side)
        return signs

    def _signs_by_form(self, term: Term) -> int:
        op, args = term.op, term.args
        parts = [split(part) for part in summands(term)]
        if all(weight.op == "number" and (rest is ONE or rest.op == "name") for weight, rest in parts):
            return self._signs_of_affine(parts)
        if op == "add":
            signs = reduce(signs_of_sum, map(self.signs, args))
            return signs & (NOT_NULL if len(args) == 2 and self._is_short_of_zero(term) else ANY)
        if op == "mul":
            return reduce(signs_of_product, map(self.signs, args))
        if op in ("pow", "abs"):
            signs = self.signs(args[0]) & (NOT_NULL if op == "pow" and term.data < 0 else ANY)
            if op == "pow" and term.data.q != 1:
                return signs & NOT_NEGATIVE
            return signs if op == "pow" and term.data.p % 2 else (signs | flipped(signs)) & NOT_NEGATIVE
        facts = function(op, term.data)
        if facts.root is None:  # a strictly monotone function on an open domain never reaches a bound on its values
            return NOT_NULL if facts.slope and not facts.closed and 0 in facts.values() else ANY
        signs = self.signs(subtract(args[0], number(facts.root)))
        return signs if facts.slope > 0 else flipped(signs)

    def _is_short_of_zero(self, term: Term) -> bool:
        """It is never 0 if it keeps to one side of 0, and from each point of the box one can move it towards 0."""
        lower, upper = self.hull.range(term)
        for x in term.names if (lower >= 0 or upper <= 0) and self.is_regular(term, ANALYTIC) else ():
            span, slope = self.box[x], derivative(term if lower >= 0 else negate(term), x)
            signs = ANY if slope.op == "add" else self.hull.signs(slope)
            end = span.lower if signs == POSITIVE else span.upper
            if signs in (POSITIVE, NEGATIVE) and (end is None or not span.holds(end)):
                return True
        return False

    def _signs_of_affine(self, parts: list[tuple[Term, Term]]) -> int:
        """Exactly, from its least and greatest values, and whether they are reached."""
        signs = ANY
        for side in (1, -1):
            extreme, is_open = fmpq(0), False
            for weight, rest in parts:
                span = Span(ONE.data, ONE.data) if rest is ONE else self.box[rest.data]
                at_lower = weight.data * side > 0
                end = span.lower if at_lower else span.upper
                if end is None:
                    break
                extreme += side * weight.data * end
                is_open |= span.lower_open if at_lower else span.upper_open
            else:
                above = ANY if extreme < 0 else POSITIVE if extreme > 0 or is_open else NOT_NEGATIVE
                signs &= above if side > 0 else flipped(above)
        return signs

    def is_whole(self, term: Term) -> bool:
        """Whether it is surely a whole number throughout."""
        if term.op in ("number", "name"):
            return bool(term.data.q == 1) if term.op == "number" else self.box[term.data].whole
        return terms.is_polynomial(term) and all(map(self.is_whole, term.args))

    def is_regular(self, term: Term, degree: int, free: list[str] | None = None) -> bool:
        """Whether the term has a value on the whole box, and is as smooth as `degree` asks in the free variables.

        LIPSCHITZ (locally) allows |u|. Along a segment u' = 0 at almost every point where u = 0, so the chain rule
        holds almost everywhere whatever sign(0) is taken to be, and the term is the integral of that derivative.
        """
        if "partial" not in term.memo:
            term.memo["partial"] = [part for part in subterms([term]) if part.args and part.op not in ("add", "mul")]
        hull, free = self.hull, self.free if free is None else free
        return all(hull._is_regular(part, degree * (not part.names.isdisjoint(free))) for part in term.memo["partial"])

    def _is_regular(self, term: Term, degree: int) -> bool:
        """Of the outermost operation alone."""
        argument = term.args[0]
        if term.op == "pow":
            if term.data.q == 1:
                return term.data > 0 or not self.signs(argument) & NULL
            allows_zero = degree < ANALYTIC and term.data > degree
            return not self.signs(argument) & (NEGATIVE if allows_zero else NOT_POSITIVE)
        if term.op in ("abs", "sign"):
            return term.op == "abs" and (degree < ANALYTIC or not self.signs(argument) & NULL)
        facts = function(term.op, term.data)
        excluded = NEGATIVE if facts.closed and degree == CONTINUOUS else NOT_POSITIVE
        return not any(self.signs(margin) & excluded for margin in margins(term.op, term.data, argument))


def margins(op: str, order: fmpq | None, argument: Term) -> list[Term]:
    """The terms that are positive inside a function's domain."""
    facts = function(op, order)
    below = [] if facts.lower is None else [subtract(argument, number(facts.lower)) if facts.lower else argument]
    return below + ([] if facts.upper is None else [subtract(number(facts.upper), argument)])
