"""Sums of monomials in the depths, whose coefficients are formulas with enclosures on a batch of boxes.

At each point of a box and in each row, a quantity equals its sum for some values of the coefficients in their
enclosures. Coefficients are formulas so that terms which cancel do so exactly. What is only known to lie in an interval
is an "unknown" node, which stands for that one value wherever it is used.
"""

from collections.abc import Iterable, Mapping, Sequence
from functools import reduce
from itertools import combinations
from operator import add as plus

import numpy as np
from flint import fmpq

from exactev.arithmetic.intervals import Intervals
from exactev.arithmetic.rounding import Floats, Mask
from exactev.formula.algebra import add, mul, power, scale, terms_of
from exactev.formula.graph import ZERO, Column, Node, kept_on_node
from exactev.formula.programs import Program, interval_operation
from exactev.interval.conditioning import exponentials_out
from exactev.interval.expansion import Expansion
from exactev.interval.tails.monomials import Monomial, dominates, ratio, times, values

Growth = dict[Monomial, Node]
NOTHING = Intervals.point(0.0)
_MOST_TERMS = 10
_MOST_PRODUCTS = 12  # of two sums that are multiplied out


@kept_on_node
def _constant(node: Node) -> Intervals:
    return Program([node], ()).on_intervals([])[0]


def selected(mask: Mask, first: Intervals, second: Intervals) -> Intervals:
    return Intervals(np.where(mask, first.lo, second.lo), np.where(mask, first.hi, second.hi))


def at_most(hi: Floats) -> Intervals:
    return Intervals(np.full(np.shape(hi), -np.inf), hi)


def summed(parts: Iterable[Growth]) -> Growth:
    collected: dict[Monomial, list[Node]] = {}
    for part in parts:
        for monomial, coefficient in part.items():
            collected.setdefault(monomial, []).append(coefficient)
    return {monomial: total for monomial, terms in collected.items() if (total := add(*terms)) != ZERO}


def scaled(factor: fmpq | int, growth: Growth) -> Growth:
    return {monomial: scale(factor, coefficient) for monomial, coefficient in growth.items()}


def _product(first: Node, second: Node) -> Node:
    mine, theirs = terms_of(first), terms_of(second)
    if first == second or len(mine) * len(theirs) > _MOST_PRODUCTS:
        return mul(first, second)
    return add(*[mul(a, b) for a in mine for b in theirs])


class Batch:
    """Arithmetic on boxes with the same unbounded sides. Arrays have a row for each box, and a column for each row of
    the data. `conflicts` lists the quotients of terms of which neither is the greater."""

    def __init__(self, sides: Mapping[str, Intervals], size: int) -> None:
        self._sides, self.one = sides, Monomial.one(size)
        self._count = len(next(iter(sides.values())).lo)
        self._ranges: dict[Node, Intervals] = {}
        self._columns: dict[int, Node] = {}
        self.conflicts: list[Monomial] = []
        self.regimes: list[np.ndarray] = [np.zeros(self._count)]  # what tells the boxes apart

    def range(self, node: Node) -> Intervals:
        if (found := self._ranges.get(node)) is None:
            if node.op == "name":
                found = self._sides[node.data]
            elif node.op == "add" and node.has("exp") and (factored := exponentials_out(node)) != node:
                found = self.range(factored)
            elif node.names or node.has("unknown"):
                found = interval_operation(node)(*map(self.range, node.args))
            else:
                found = _constant(node)
            self._ranges[node] = found
        return found

    def sharpen(self, nodes: Sequence[Node], lo: Floats, hi: Floats) -> None:
        """Enclose these formulas in the bounded sides by Taylor models too, as their terms may nearly cancel."""
        for node, found in zip(
            nodes,
            Expansion(list(map(exponentials_out, nodes)), list(self._sides), self.range).ranges(lo, hi),
            strict=True,
        ):
            self._ranges[node] = found[:, None]

    def unknown(self, enclosure: Intervals, rows: int) -> Node:
        """With `rows` it has a value of its own in each."""
        if enclosure.lo.flat[0] == 0 and not enclosure.lo.any() and not enclosure.hi.any():
            return ZERO
        if rows and rows not in self._columns:
            self._columns[rows] = Node("column", (), Column([fmpq(1)] * rows, np.ones(rows)))
        node = Node("unknown", (self._columns[rows],) if rows else (), len(self._ranges))
        shape = self._count, rows or 1
        self._ranges[node] = Intervals(np.broadcast_to(enclosure.lo, shape), np.broadcast_to(enclosure.hi, shape))
        return node

    def constant(self, enclosure: Intervals, rows: int) -> Growth:
        return {self.one: self.unknown(enclosure, rows)}

    def ranges(self, growth: Growth) -> dict[Monomial, Intervals]:
        return {monomial: self.range(coefficient) for monomial, coefficient in growth.items()}

    def relative_to(self, growth: Growth, lead: Monomial) -> Intervals:
        """Encloses the quotient by a monomial with no powers of the depths."""
        return reduce(plus, [part * ratio(monomial, lead) for monomial, part in self.ranges(growth).items()], NOTHING)

    def majorant(self, growth: Growth) -> dict[Monomial, Floats]:
        """The coefficients of a sum that is no less. A growing positive term is paid for by ones that dominate it."""
        heights = {monomial: part.hi for monomial, part in self.ranges(growth).items()}
        growing = sorted([x for x in heights if values(x).hi == np.inf], key=lambda x: -x.weight)
        for debtor in growing:
            for creditor in reversed(growing):
                if creditor != debtor and dominates(creditor, debtor) and (heights[debtor] > 0).any():
                    cost = Intervals(np.float64(0.0), np.maximum(heights[debtor], 0.0)) * ratio(debtor, creditor)
                    left = (at_most(heights[creditor]) + cost).hi
                    is_paid = (left <= 0) & (heights[debtor] > 0)
                    heights[creditor] = np.where(is_paid, left, heights[creditor])
                    heights[debtor] = np.where(is_paid, 0.0, heights[debtor])
        return heights

    def supremum(self, growth: Growth) -> Floats:
        parts = [at_most(hi) * values(monomial) for monomial, hi in self.majorant(growth).items()]
        return reduce(plus, parts, NOTHING).hi

    def enclosure(self, growth: Growth, natural: Intervals) -> Intervals:
        """Of a quantity that is also known to lie in `natural`."""
        hi = np.minimum(self.supremum(growth), natural.hi)
        return Intervals(np.minimum(np.maximum(-self.supremum(scaled(-1, growth)), natural.lo), hi), hi)

    def always(self, mask: Mask) -> bool:
        """Whether it holds in all boxes and rows. The boxes in which it does are noted, as they may do better alone."""
        self.regimes.append(np.broadcast_to(np.atleast_2d(mask).all(axis=-1), self._count))
        return bool(self.regimes[-1].all())

    def where(self, mask: Mask, first: Growth, second: Growth, rows: int) -> Growth:
        if self.always(mask) or self.always(~mask):
            return first if np.all(mask) else second
        mine, theirs = self.ranges(first), self.ranges(second)
        return {
            x: first[x]
            if first.get(x) == second.get(x)
            else self.unknown(selected(mask, mine.get(x, NOTHING), theirs.get(x, NOTHING)), rows)
            for x in {**first, **second}
        }

    def product(self, first: Growth, second: Growth, rows: int) -> Growth:
        return self._shortened(
            summed({times(x, y): _product(a, b)} for x, a in first.items() for y, b in second.items()), rows
        )

    def square(self, growth: Growth, rows: int) -> Growth:
        """Multiplied out where that leaves no negative term. Elsewhere it is one term, or just not negative."""
        expanded, parts = self.product(growth, growth, rows), self.ranges(growth).values()
        has_one_sign = reduce(np.logical_and, [x.lo >= 0 for x in parts]) | reduce(
            np.logical_and, [x.hi <= 0 for x in parts]
        )
        if len(growth) == 1 or has_one_sign.all() or all(dominates(self.one, x) for x in growth):
            return expanded
        if (lead := self.lead(growth)) is None:
            return self.where(has_one_sign, expanded, self.constant(Intervals(0.0, np.inf), rows), rows)
        folded = {times(lead, lead): power(self.unknown(self.relative_to(growth, lead), rows), 2)}
        return self.where(has_one_sign, expanded, folded, rows)

    def lead(self, growth: Growth) -> Monomial | None:
        """The exponential among its terms that dominates all the others."""
        for monomial in growth:
            if not any(monomial.powers) and all(dominates(monomial, other) for other in growth):
                return monomial
        self.note_conflicts(list(growth))
        return None

    def note_conflicts(self, monomials: Sequence[Monomial]) -> None:
        greatest = [x for x in monomials if not any(y != x and dominates(y, x) for y in monomials)]
        quotients = [times(x, y, -1) for x, y in combinations(greatest, 2)]
        self.conflicts += [x for x in (*quotients, *greatest) if {1, -1} <= set(x.directions())]

    def _shortened(self, growth: Growth, rows: int) -> Growth:
        """The least terms are folded into ones that dominate them."""
        order = sorted(growth, key=lambda monomial: monomial.weight)
        for place, least in enumerate(order[: max(0, len(order) - _MOST_TERMS)]):
            if (
                host := next((x for x in order[place + 1 :] if not any(x.powers) and dominates(x, least)), None)
            ) is not None:
                growth[host] = add(growth[host], self.unknown(self.range(growth.pop(least)) * ratio(least, host), rows))
        return growth
