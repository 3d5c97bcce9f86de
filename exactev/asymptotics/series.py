"""Series with exact terms and a bounded error, and their sums and products.

A series stands for a function f of X. The one contract: on every tail where its bounds are finite,
|f - sum of coefficient * monomial| <= sum of bound * monomial. And f - terms is O(the errors' monomials) as X -> oo.
"""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property

from flint import arb, fmpq

from exactev import budget
from exactev.asymptotics import monomials
from exactev.asymptotics.coefficients import NOUGHT, UNITY, Coefficient, add_up, from_node, raised, times, to_node
from exactev.asymptotics.monomials import UNIT, Monomial, Terms, product, quotient
from exactev.asymptotics.order import Order
from exactev.asymptotics.tails import Bound, Errors, Tail
from exactev.errors import Unable
from exactev.formula.forms import summed_out
from exactev.formula.graph import Node

Piece = tuple[Monomial, tuple[Bound | Coefficient, ...]]  # at most the monomial times the sizes of the factors
SPARE_TERMS = 2
BASE_WORK = 20_000  # in products of two rational terms
WORK_PER_NODE = 100
SYMBOLIC_WORK = 4
FAR_DOUBLINGS = 256


class Lost(Exception):
    """The term that is needed is hidden in the error. A longer series may show it."""


class TooLong(Exception):
    """The series outgrew the work allowed, so a longer one would too."""


class Ring:
    """What the series of one expansion share. `length` is the number of terms taken from each function's series."""

    def __init__(self, order: Order, length: int) -> None:
        self.order = order
        self.length = length
        self.nodes = 0  # expanded so far; each adds to the work allowed
        self._work = 0
        self.oscillates = False  # whether an error may be as large as the term beside it, however long the series
        self.depth = 0  # of the deepest logarithm of X in use, which must be positive on a tail
        self._balls: dict[Node, arb] = {}

    def tail(self, doublings: int) -> Tail:
        return Tail(doublings, self.order, self._balls)

    @cached_property
    def far(self) -> Tail:
        """A tail on which little but the oscillation is left of an error."""
        return self.tail(FAR_DOUBLINGS)

    def term(self, coefficient: Coefficient, monomial: Monomial = UNIT) -> Series:
        return Series(self, {monomial: coefficient} if coefficient else {}, {})

    def error(self, pieces: Sequence[Piece]) -> Series:
        return Series(self, {}, self.majorant(pieces))

    def majorant(self, pieces: Sequence[Piece]) -> Errors:
        """Bound a sum of pieces by its fastest monomials."""
        groups: dict[Monomial, list[Piece]] = {}
        for piece in pieces:
            top = next((top for top in groups if self.order.known(piece[0], top) in (-1, 0)), None)
            if top is not None:
                groups[top].append(piece)
                continue
            group = [piece]
            for slower in [top for top in groups if self.order.known(piece[0], top) == 1]:
                smaller, group = sorted((group, groups.pop(slower)), key=len)
                group += smaller
            groups[piece[0]] = group
        return {top: _bound_of(group, top) for top, group in groups.items()}

    def sum(self, summands: Iterable[Series]) -> Series:
        collected: dict[Monomial, list[Coefficient]] = {}
        pieces: list[Piece] = []
        for summand in summands:
            for monomial, coefficient in summand.terms.items():
                collected.setdefault(monomial, []).append(coefficient)
            pieces += _pieces(summand.errors)
        return self.collect(collected, pieces)

    def collect(self, collected: dict[Monomial, list[Coefficient]], pieces: list[Piece]) -> Series:
        """Add up like terms, and move those that the error hides into it."""
        tops = self.order.maximal([piece[0] for piece in pieces]) if pieces else ()
        terms = {}
        for monomial, parts in collected.items():
            coefficient = parts[0] if len(parts) == 1 else add_up(parts)
            if not coefficient:
                continue
            if tops and any(self.order.known(monomial, top) == -1 for top in tops):
                pieces.append((monomial, (coefficient,)))
            else:
                terms[monomial] = coefficient
        return Series(self, terms, self.majorant(pieces) if pieces else {})

    def spend(self, work: int) -> None:
        budget.check_time()
        self._work += work
        if self._work > BASE_WORK + WORK_PER_NODE * self.nodes:
            raise TooLong


def _pieces(parts: Terms | Errors) -> list[Piece]:
    return [(monomial, (factor,)) for monomial, factor in parts.items()]


def _bound_of(pieces: list[Piece], top: Monomial) -> Bound:
    if len(pieces) == 1 and len(pieces[0][1]) == 1 and callable(pieces[0][1][0]):
        return pieces[0][1][0]

    def bound(tail: Tail) -> arb:
        total = arb(0)
        for monomial, factors in pieces:
            size = tail.peak(quotient(monomial, top))
            for factor in factors:
                size = size * tail.size(factor)
            total += size
            if not total.is_finite():
                break
        return total

    return bound


def _cross(left: Terms | Errors, right: Terms | Errors) -> list[Piece]:
    return [(product(m, n), (a, b)) for m, a in left.items() for n, b in right.items()]


@dataclass
class Lead:
    """A series written as coefficient * monomial * (1 + ratio), where no monomial of the ratio grows."""

    coefficient: Coefficient
    monomial: Monomial
    sign: int
    rest: Series
    steady: bool  # whether the ratio tends to 0; otherwise it oscillates

    @cached_property
    def ratio(self) -> Series:
        return self.rest.scaled(raised(self.coefficient, -UNITY), monomials.power(self.monomial, -1))

    def keeps(self, share: fmpq, tail: Tail) -> bool:
        """Whether 1 + ratio is proved to exceed `share` on the tail."""
        return bool(1 + self.ratio.spread(tail)[0] > share)

    def require(self, share: fmpq) -> None:
        """Make sure that 1 + ratio exceeds `share`, which is below 1, in the end."""
        if not (self.steady or self.keeps(share, self.rest.ring.far)):
            raise Lost


class Series:
    __slots__ = ("errors", "ring", "terms")

    def __init__(self, ring: Ring, terms: Terms, errors: Errors) -> None:
        self.ring = ring
        self.terms = terms
        self.errors = errors

    @property
    def is_zero(self) -> bool:
        return not (self.terms or self.errors)

    def __add__(self, other: Series | int) -> Series:
        return self.ring.sum((self, other if isinstance(other, Series) else self.ring.term(fmpq(other))))

    def __neg__(self) -> Series:
        return self.scaled(-UNITY)

    def __sub__(self, other: Series | int) -> Series:
        return self + -other

    def __mul__(self, other: Series) -> Series:
        return self.times(other, self.ring.length + SPARE_TERMS)

    def scaled(self, factor: Coefficient, monomial: Monomial = UNIT) -> Series:
        if not factor:
            return self.ring.term(NOUGHT)
        terms = {product(m, monomial): times(factor, coefficient) for m, coefficient in self.terms.items()}
        errors = {top: _bound_of([(top, factors)], top) for top, factors in _cross(self.errors, {monomial: factor})}
        if len(terms) + len(errors) < len(self.terms) + len(self.errors):
            raise Unable("two rates of growth are equal but written differently")
        return Series(self.ring, terms, errors)

    def times(self, other: Series, count: int) -> Series:
        """The product, to about `count` terms."""
        for single, series in ((self, other), (other, self)):
            if len(single.terms) == 1 and not single.errors:
                ((monomial, coefficient),) = single.terms.items()
                return series.scaled(coefficient, monomial)
        ring, left, right = self.ring, self.shortened(count), other.shortened(count)
        symbolic = any(isinstance(value, Node) for value in (*left.terms.values(), *right.terms.values()))
        ring.spend((len(left.terms) + 1) * (len(right.terms) + 1) * (SYMBOLIC_WORK if symbolic else 1))
        collected: dict[Monomial, list[Coefficient]] = {}
        for m, a in left.terms.items():
            for n, b in right.terms.items():
                collected.setdefault(product(m, n), []).append(times(a, b))
        pieces = _cross(left.errors, right.terms) + _cross(left.terms, right.errors) + _cross(left.errors, right.errors)
        return ring.collect(collected, pieces).shortened(count)

    def shortened(self, count: int) -> Series:
        """Move into the error each term known to be slower than the first `count`."""
        if len(self.terms) <= count:
            return self
        known = self.ring.order.known
        last = self.ring.order.fastest(self.terms, count)[-1]
        terms, pieces = {}, _pieces(self.errors)
        for monomial, coefficient in self.terms.items():
            if known(monomial, last) == -1:
                pieces.append((monomial, (coefficient,)))
            else:
                terms[monomial] = coefficient
        return Series(self.ring, terms, self.ring.majorant(pieces))

    def size_to(self, exponent: fmpq | int, factor: Bound | Coefficient = UNITY) -> Series:
        """An error of at most factor * |self|^exponent, for a positive exponent."""
        sizes = self.ring.majorant(_pieces(self.terms) + _pieces(self.errors))

        def raise_bound(bound: Bound) -> Bound:  # a sum of n sizes is at most n times the largest
            return lambda tail: (len(sizes) * tail.size(bound)) ** exponent

        return self.ring.error([(monomials.power(m, exponent), (raise_bound(b), factor)) for m, b in sizes.items()])

    def over_rows(self, count: int) -> Series:
        """The sum of the series that this one stands for."""
        totals = {monomial: from_node(summed_out(to_node(value), count)) for monomial, value in self.terms.items()}
        errors = Series(self.ring, {}, self.errors).scaled(fmpq(count)).errors
        return Series(self.ring, {monomial: value for monomial, value in totals.items() if value}, errors)

    def spread(self, tail: Tail) -> tuple[arb, arb]:
        return tail.spread(self.terms, self.errors)

    def is_steady(self, monomial: Monomial = UNIT) -> bool:
        """True if the error is slower than the monomial, False if it oscillates at the same rate, else `Lost`."""
        relation = max([self.ring.order.compare(top, monomial) for top in self.errors], default=-1)
        if relation > 0 or (relation == 0 and not self.ring.oscillates):
            raise Lost
        return relation < 0

    def lead(self, least: int = -1) -> Lead | Series:
        """The first term that is not zero, among those that compare with 1 as `least` or more; else what remains."""
        terms, order = self.terms, self.ring.order
        while found := order.top(terms, least):
            monomial, coefficient, terms = found
            steady = self.is_steady(monomial)
            if sign := order.sign(coefficient):
                return Lead(coefficient, monomial, sign, Series(self.ring, terms, self.errors), steady)
        return Series(self.ring, terms, self.errors)

    def trend(self) -> Lead | tuple[Coefficient, Series]:
        """The leading term if it grows; otherwise a constant, and the rest, which vanishes or oscillates."""
        bounded = self.lead(1)
        if isinstance(bounded, Lead):
            return bounded
        bounded.is_steady()
        found = self.ring.order.top(bounded.terms, 0)
        return (found[1], Series(self.ring, found[2], self.errors)) if found else (NOUGHT, bounded)
