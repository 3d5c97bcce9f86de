"""Numbers that bound a series on a tail X >= start. NaN stands for no bound, and passes through every operation."""

from __future__ import annotations

from collections.abc import Callable
from contextlib import suppress
from typing import TypeAlias

from flint import arb

from exactev import budget
from exactev.asymptotics.coefficients import Coefficient, RowsDiffer, range_over_rows
from exactev.asymptotics.monomials import DEPTHS, UNIT, Monomial, Terms, logarithm, power, quotient
from exactev.asymptotics.order import DependsOnNames, Order
from exactev.constants.enclosure import enclose, rising_bits
from exactev.formula.graph import Node

# A bound is worked out only on demand, so one expansion serves every start, and a limit pays for none.
Bound: TypeAlias = Callable[["Tail"], arb]
Errors = dict[Monomial, Bound]
UNBOUNDED = arb("nan")
SHARP_BITS = 16


def _upper(value: arb) -> arb:
    return value.upper() if value.is_finite() else UNBOUNDED


def _sharp_ball(constant: Node) -> arb:
    """An enclosure with a few correct bits, however much cancels, unless the constant seems to be zero."""
    if constant.rows or constant.has("total"):  # floats are far quicker over rows
        ball = UNBOUNDED
        with suppress(RowsDiffer):
            ball = arb.union(*map(arb, range_over_rows(constant)))
        if constant.rows or ball.rel_accuracy_bits() >= SHARP_BITS:
            return ball
    for bits in rising_bits(constant):
        ball = enclose(constant, bits)
        if ball.rel_accuracy_bits() >= SHARP_BITS:
            break
    return ball


class Tail:
    """The half line X >= 2^doublings. `balls` keeps the enclosures of coefficients from one tail to the next."""

    def __init__(self, doublings: int, order: Order, balls: dict[Node, arb]) -> None:
        self._order = order.silent
        self._balls = balls
        self._sizes: dict[Bound, arb] = {}
        self._peaks: dict[Monomial, arb] = {UNIT: arb(1)}
        self.starts = [arb(2) ** doublings]  # of X, log X, log log X, ...
        while len(self.starts) < DEPTHS:
            self.starts.append(self.starts[-1].log())

    def enclose(self, value: Coefficient) -> arb:
        if not isinstance(value, Node):
            return arb(value)
        if value not in self._balls:
            self._balls[value] = UNBOUNDED if value.names else _sharp_ball(value)
        return self._balls[value]

    def size(self, factor: Bound | Coefficient) -> arb:
        """An upper bound of the absolute value."""
        if not callable(factor):
            return abs(self.enclose(factor))
        size = self._sizes.get(factor)
        if size is None:
            budget.check_time()
            size = self._sizes[factor] = _upper(factor(self))
        return size

    def spread(self, terms: Terms, errors: Errors) -> tuple[arb, arb]:
        """A lower and an upper bound, with 0 between them, of a series in which no monomial grows."""
        above = below = sum([self.size(bound) * self.peak(monomial) for monomial, bound in errors.items()], arb(0))
        for monomial, coefficient in terms.items():
            extreme = self.enclose(coefficient) * self.peak(monomial)
            if not extreme <= 0:
                above = above + abs(extreme)
            if not extreme >= 0:
                below = below + abs(extreme)
        return -_upper(below), _upper(above)

    def peak(self, monomial: Monomial) -> arb:
        """An upper bound of a monomial that does not grow."""
        peak = self._peaks.get(monomial)
        if peak is None:
            try:
                peak = _upper(self._highest(logarithm(monomial)).exp())
            except DependsOnNames:
                peak = UNBOUNDED
            self._peaks[monomial] = peak
        return peak

    def _highest(self, large: Terms) -> arb:
        """An upper bound of a sum of large terms: the leading one must be negative and pay for all positive ones."""
        found = self._order.leading(large)
        if found is None:
            return arb(0)
        lead, coefficient, rest = found
        rate, falling = self.enclose(coefficient), arb(0)
        for monomial, other in rest.items():
            factor = self.enclose(other)
            if factor < 0:
                falling += factor * self._lowest(monomial)
            else:
                rate += abs(factor) * self._share(monomial, lead)
        return _upper(rate * self._lowest(lead) + falling) if rate < 0 else UNBOUNDED

    def _lowest(self, large: Monomial) -> arb:
        return 1 / self.peak(power(large, -1)) if large.depth is None else self.starts[large.depth]

    def _share(self, slower: Monomial, faster: Monomial) -> arb:
        """A number r with slower <= r faster."""
        if slower.depth is None or faster.depth is None:
            return self.peak(quotient(slower, faster))
        share = arb(1)
        for start in self.starts[faster.depth : slower.depth]:
            if not start > 0:
                return UNBOUNDED
            share *= start.log() / start if start > 3 else arb(-1).exp()  # log(t)/t peaks at e and then falls
        return share
