"""Lower bounds: points of the region, given as formulas in one variable t."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from flint import arb, fmpq

from .conventions import Meaning, defined
from .errors import Empty, Unproved, need
from .functions import derivative
from .identities import rewritten
from .intervals import INFINITY, MINUS_INFINITY
from .region import ANALYTIC, CONTINUOUS, NEGATIVE, NULL, POSITIVE, Region, Span, point_region
from .syntax import Tree
from .terms import Term, add, mul, name, power, summands

Curve = Mapping[str, Tree]


@dataclass(frozen=True)
class Question:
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
            return meaning.log_likelihood(self.formula)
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


def diverges(question: Question, curve: Curve, start: fmpq, exponent: fmpq, identities: Sequence[str]) -> arb:
    """At the whole numbers t >= start, log f is g(t) plus bounded terms. If t^k g' >= c > 0, then g' >= c/t."""
    need(start >= 1 and exponent <= 1, "the curve must start at 1 or later, and the exponent be at most 1")
    region = Region({"t": Span(start, whole=True).checked()})
    height = question.along(question.coordinates(curve, region), region)
    for identity in identities:
        height = rewritten(height, identity, region)
    height = add(*[part for part in summands(height) if not all(end.is_finite() for end in region.range(part))])
    need(region.is_regular(height, ANALYTIC), "log f is not seen to be smooth along the curve")
    rate = add(*[mul(power(name("t"), exponent), part) for part in summands(derivative(height, "t"))])
    need(region.range(rate)[0] > 0, "log f is not seen to grow fast enough along the curve")
    return INFINITY
