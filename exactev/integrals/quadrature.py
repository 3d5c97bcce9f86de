"""Certified integrals, by Arb's adaptive Gauss-Legendre quadrature and proved tail bounds."""

from collections.abc import Callable
from dataclasses import dataclass

from flint import acb, arb

from exactev import budget, constants
from exactev.constants.enclosure import rational_between
from exactev.formula.graph import INFINITY, Node, number
from exactev.integrals.holomorphic import holomorphic
from exactev.integrals.refinable import Refinable
from exactev.integrals.score import score
from exactev.integrals.tails import Diverges, Tail, tail_toward

GUARD_BITS = 64
_GRID, _MOST_ZOOMS = 8, 40
_EVALUATIONS_PER_BIT = 2000
_DEGREE_TIMES_BITS = 1 << 23  # no deadline can stop Arb while it computes the nodes of a rule


def certified_integral(formula: Node, variable: str, lower: Node, upper: Node) -> Node:
    """A certified constant, or INFINITY."""
    origin = rational_between(lower, upper)
    ends, tails = [], []
    for end, direction in ((lower, -1), (upper, 1)):
        regular = end.op != "infinity" and holomorphic(formula)(acb(constants.enclose(end))).is_finite()
        ends.append(end if regular else number(origin))
        try:
            tails += [] if regular else [tail_toward(formula, variable, origin, end, direction)]
        except Diverges:
            return INFINITY
    return Node("certified", (), Integral(formula, ends[0], ends[1], tuple(tails)))


@dataclass(frozen=True)
class Integral(Refinable):
    """The integral of a formula between two ends where it is analytic, plus the tails beyond them."""

    formula: Node
    lower: Node
    upper: Node
    tails: tuple[Tail, ...]

    def compute(self, bits: int) -> arb:
        total = arb(0)
        with budget.precision(bits + GUARD_BITS):
            if self.lower != self.upper:
                lower, upper = (constants.enclose(end, bits + GUARD_BITS) for end in (self.lower, self.upper))
                total = _quadrature(self.formula, lower, upper, bits, arb(0))
            for tail in self.tails:
                total += _tail_integral(tail, bits, total.abs_lower())
        return total


def _tail_integral(tail: Tail, bits: int, size: arb) -> arb:
    total, reached, cut = arb(0), 0, tail.start
    while True:
        total += _quadrature(tail.formula, arb(reached), arb(cut), bits, size)
        size, rest = size.max(total.abs_lower()), tail.rest(cut)
        if not total.is_finite() or rest * 2**bits <= size or rest <= total.rad():
            return total + rest.union(arb(0))
        reached, cut = cut, 2 * cut


def _quadrature(formula: Node, lower: arb, upper: arb, bits: int, size: arb) -> arb:
    """The integral to about this many bits of itself or of `size`, whichever is larger."""
    direct = holomorphic(formula)
    evaluate = _sharpened(direct, holomorphic(score(formula)))
    size = size.max(_likely_size(direct, lower, upper))
    failures: list[BaseException] = []

    def integrand(z: acb, _analytic: bool) -> acb:
        # An exception cannot pass through Arb, so it is kept, and zeros bring the quadrature to a quick end.
        try:
            return acb(0) if failures else evaluate(z)
        except BaseException as failure:
            failures.append(failure)
            return acb(0)

    goal = arb(2) ** -bits
    limit = _EVALUATIONS_PER_BIT * (bits + GUARD_BITS)
    degree = max(8, min(bits // 2 + 60, _DEGREE_TIMES_BITS // bits))
    limits = {"deg_limit": degree, "eval_limit": limit, "depth_limit": limit}
    found = acb.integral(integrand, lower, upper, rel_tol=goal, abs_tol=size * goal, use_heap=True, **limits)
    if failures:
        raise failures[0]
    return found.real


def _likely_size(function: Callable[[acb], acb], lower: arb, upper: arb) -> arb:
    """The area of a rectangle under the highest peak that a grid finds. It only sets the tolerance."""
    area = arb(0)
    for _ in range(_MOST_ZOOMS):
        step = ((upper - lower) / _GRID).mid()
        values = [function(acb((lower + place * step).mid())) for place in range(_GRID + 1)]
        heights = [value.abs_lower() if value.is_finite() else arb(0) for value in values]
        best = heights.index(max(heights))
        before, after = max(best - 1, 0), min(best + 1, _GRID)
        beside = max(heights[place] for place in (before, after) if place != best)
        area = area.max(beside * step)
        if 2 * beside >= heights[best]:
            break
        lower, upper = lower + before * step, lower + after * step
    return area


def _sharpened(direct: Callable[[acb], acb], slope: Callable[[acb], acb]) -> Callable[[acb], acb]:
    """Evaluate g, on wide balls by g(z) = g(m) exp(mean of g'/g between m and z, times z - m) where that is tighter.

    The factors of a peaked likelihood then cancel in the bound as they do in the value.
    """

    def evaluate(z: acb) -> acb:
        value = direct(z)
        if value.rel_accuracy_bits() > 1 or not z.imag.contains(0):
            return value
        middle = acb(z.real.mid())
        rise = slope(z) * (z - middle)
        if not rise.is_finite():
            return value
        reach = (abs(direct(middle)) * rise.real.upper().exp()).upper()
        if not reach.is_finite() or value.abs_upper() <= reach:
            return value
        return acb(reach.union(-reach), reach.union(-reach))

    return evaluate
