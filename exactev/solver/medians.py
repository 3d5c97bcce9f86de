"""A likelihood that falls as a sum of distances grows is highest at the median, or as near to it as it may be."""

from contextlib import suppress

from exactev.analysis.places import KnownZeros, OnInterval, Split
from exactev.constants import compare
from exactev.errors import Unable
from exactev.formula.algebra import NoValue
from exactev.formula.derivative import derivative
from exactev.formula.distances import SUM, Distances, as_distances, sums_of_distances
from exactev.formula.graph import INFINITY, ZERO, Node, name, number
from exactev.formula.place import MixedRows
from exactev.formula.resolve import Resolver
from exactev.formula.rewrite import replace, restate
from exactev.region.spans import Span, overlap


def deciding_distances(formula: Node) -> Distances | None:
    """The sum of distances, if the formula is a positive, strictly falling function of that alone."""
    sums = sums_of_distances(formula)
    distances = as_distances(sums[0]) if len(sums) == 1 else None
    if distances is None or not distances.is_positive:
        return None
    outer = replace(formula, {sums[0]: name(SUM)}, build=restate)
    if outer.names == {SUM}:
        place = OnInterval(SUM, ZERO, INFINITY, KnownZeros())
        with suppress(Split, NoValue, Unable, MixedRows):
            sign, size = Resolver(place).likelihood(outer)
            if sign > 0 and size.names and place.sign(derivative(size, SUM)) < 0:
                return distances
    return None


def nearest_the_median(distances: Distances, span: Span) -> Span:
    """The part of the span that holds every point where the sum is least, or tends to its least.

    The sum is convex: it falls strictly up to the lower median and rises strictly from the upper one.
    """
    first, last = distances.medians()
    medians = Span(number(first), number(last), False, False)
    if (shared := overlap(span, medians)) is not None:
        return shared
    is_below = compare(span.upper, medians.lower) <= 0
    end = span.upper if is_below else span.lower
    before, after = distances.knots_beside(lambda knot: compare(number(knot), end))
    stretch = Span(before, span.upper, True, False) if is_below else Span(span.lower, after, False, True)
    return overlap(span, stretch) or span
