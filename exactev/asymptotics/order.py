"""Which of two monomials grows faster. That may depend on other names, whose signs are asked only when needed."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from functools import cmp_to_key
from heapq import nlargest

from exactev import budget, constants
from exactev.arithmetic.rationals import rational_sign
from exactev.asymptotics.coefficients import Coefficient, RowsDiffer, add_up, range_over_rows
from exactev.asymptotics.monomials import UNIT, Monomial, Terms, logarithm, quotient
from exactev.formula.algebra import primitive
from exactev.formula.graph import ZERO, Node
from exactev.formula.rational import expand


class DependsOnNames(Exception):
    """An order that asks no questions met a coefficient with names."""


class Order:
    """Compares monomials. `ask` gives the signs of coefficients with names; `silent` is the order that never asks."""

    def __init__(self, ask: Callable[[Node], int] | None = None) -> None:
        self._ask = ask
        self._signs: dict[Node, int] = {}
        self._growths: dict[Monomial, int] = {}
        self._answered: list[tuple[Monomial, int]] = []
        self.silent: Order = self if ask is None else Order()

    def sign(self, value: Coefficient) -> int:
        if not isinstance(value, Node):
            return rational_sign(value)
        if value.rows:
            lower, upper = range_over_rows(value)
            if lower <= 0 <= upper:
                raise RowsDiffer
            return rational_sign(lower)
        if not value.names:
            if value not in self._signs:
                self._signs[value] = constants.sign(value)
            return self._signs[value]
        if self._ask is None:
            raise DependsOnNames
        content, shared = primitive(value)  # one question serves all rational multiples
        if shared not in self._signs:
            self._signs[shared] = 0 if expand(shared) == ZERO else self._ask(shared)
        return rational_sign(content) * self._signs[shared]

    def compare(self, left: Monomial, right: Monomial = UNIT) -> int:
        """1, 0 or -1 as left/right tends to infinity, is 1 throughout, or tends to 0."""
        if left is right:
            return 0
        if left.rank and right.rank:
            return 1 if left.rank > right.rank else -1
        ratio = quotient(left, right)
        if ratio not in self._growths:
            budget.check_time()
            self._growths[ratio] = self._growth(ratio) if self._ask is None else self._asked_growth(ratio)
        return self._growths[ratio]

    def _growth(self, monomial: Monomial) -> int:
        lead = self.leading(logarithm(monomial))
        return self.sign(lead[1]) if lead else 0

    def _asked_growth(self, monomial: Monomial) -> int:
        """Ask only for what does not follow from an earlier answer, as X^(k-1) -> 0 does from k <= 0."""
        for other, growth in self._answered:
            relation = self.known(monomial, other)
            if relation is not None and relation * growth >= 0:
                return relation or growth
        growth = self._growth(monomial)
        if self.known(monomial, UNIT) is None:
            self._answered.append((monomial, growth))
        return growth

    def known(self, left: Monomial, right: Monomial) -> int | None:
        """The comparison, if it needs no question."""
        try:
            return self.silent.compare(left, right)
        except DependsOnNames:
            return None

    def fastest(self, monomials: Iterable[Monomial], count: int) -> list[Monomial]:
        """The first few in falling order, as far as that is known."""

        def relation(left: Monomial, right: Monomial) -> int:
            return self.known(left, right) or 0

        return nlargest(count, monomials, key=cmp_to_key(relation))

    def maximal(self, monomials: Iterable[Monomial]) -> list[Monomial]:
        """Leave out those known to grow more slowly than another."""
        tops: list[Monomial] = []
        for monomial in monomials:
            survivors = [monomial]
            for top in tops:
                relation = self.known(monomial, top)
                if relation == -1:
                    break
                if relation != 1:
                    survivors.append(top)
            else:
                tops = survivors
        return tops

    def top(self, terms: Terms, least: int = -1) -> tuple[Monomial, Coefficient, Terms] | None:
        """The fastest monomial that compares with 1 as `least` or more, its whole coefficient, and the other terms."""
        tied: list[Monomial] = []
        for monomial in self.maximal(terms):
            if least < 0 or self.compare(monomial) >= least:
                relation = self.compare(monomial, tied[0]) if tied else 1
                if relation >= 0:
                    tied = [monomial] if relation else [*tied, monomial]
        if not tied:
            return None
        rest = dict(terms)
        return tied[0], add_up([rest.pop(monomial) for monomial in tied]), rest

    def leading(self, terms: Terms) -> tuple[Monomial, Coefficient, Terms] | None:
        """As `top`, but past any coefficient that is zero."""
        while (found := self.top(terms)) and not self.sign(found[1]):
            terms = found[2]
        return found
