"""Lower bounds: points of the region, given as formulas in one variable t."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from flint import arb, fmpq

from .conventions import FINITE, Meaning, defined
from .errors import Empty, Unproved, need
from .functions import derivative
from .identities import Identity, rewritten
from .intervals import INFINITY, MINUS_INFINITY
from .region import ANALYTIC, CONTINUOUS, NEGATIVE, NULL, POSITIVE, Region, Span, point_region
from .syntax import Tree
from .terms import Term, add, name, power, summands, times_each

Curve = Mapping[str, Tree]


class Question(NamedTuple):
    """The supremum of a stated formula, where the conditions hold."""

    parameters: tuple[str, ...]
    formula: Tree
    conditions: tuple[Tree, ...]

    def coordinates(self, curve: Curve, region: Region) -> dict[str, Term]:
        need(set(curve) == set(self.parameters), "a point must give each parameter, and nothing else")
        return {parameter: defined(tree, region) for parameter, tree in curve.items()}

    def along(self, values: Mapping[str, Term], region: Region) -> Term:
        """log f, once it is proved that the conditions hold, and f is positive, throughout."""
        meaning = Meaning(region, values)
        try:
            need(meaning.holds(("and", *self.conditions)), "the point is not in the region")
            return meaning.finite(("log", self.formula), FINITE)
        except Empty:
            raise Unproved("the likelihood is not positive at the point") from None


def nothing(question: Question) -> arb:
    """Every supremum is at least 0."""
    return MINUS_INFINITY


def point(question: Question, curve: Curve) -> arb:
    """The supremum is at least the value at a point of the region."""
    region = Region({})
    return region.range(question.along(question.coordinates(curve, region), region))[0]


def root(question: Question, curve: Curve, start: fmpq, stop: fmpq, equation: Tree) -> arb:
    """A continuous formula that changes sign along a curve is 0 at some point of it, which is the point taken."""
    need(start < stop, "the curve must start before it stops")
    region = Region({"t": Span(start, stop)})
    values = question.coordinates(curve, region)
    gap = defined(equation, region, values)
    ends = {point_region({"t": end}).signs(gap) for end in (start, stop)}
    need(region.is_regular(gap, CONTINUOUS) and ends == {NEGATIVE, POSITIVE}, "the equation is not seen to change sign")
    region = region.where(gap, NULL)
    return region.range(question.along(values, region))[0]


def diverges(question: Question, curve: Curve, start: fmpq, exponent: fmpq, identities: Sequence[Identity]) -> arb:
    """At the whole numbers t >= start, log f is g(t) plus terms bounded below. If t^k g' >= c > 0, then g' >= c/t."""
    need(start >= 1 and exponent <= 1, "the curve must start at 1 or later, and the exponent be at most 1")
    region = Region({"t": Span(start, whole=True).checked()})
    height = question.along(question.coordinates(curve, region), region)
    for identity in identities:
        height = rewritten(height, identity, region)
    rates = {part: times_each(power(name("t"), exponent), derivative(part, "t")) for part in summands(height)}
    for part, (least, most) in {part: region.range(part) for part in rates}.items():
        if least.is_finite() and (most.is_finite() or not region.range(rates[part])[0].is_finite()):
            del rates[part]
    need(region.is_regular(add(*rates), ANALYTIC), "log f is not seen to be smooth along the curve")
    need(region.range(add(*rates.values()))[0] > 0, "log f is not seen to grow fast enough along the curve")
    return INFINITY
