"""Signs of polynomials that their coefficients show.

The facts are turned into a change of variables: x > b becomes x = b + s, and 0 <= x < b becomes x = b s/(1 + s), for
a new s that is not negative. Every point with the facts then comes from variables of known signs, and a polynomial in
those whose coefficients have one sign has that sign. A fact that cannot be used is left out, which only widens the set.
"""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import reduce

from flint import fmpq_mpoly

from exactev.budget import check_time
from exactev.formula.graph import Node
from exactev.formula.rational import Ring
from exactev.formula.signs import (
    ANY,
    MASK_OF,
    NEGATIVE,
    NON_NEGATIVE,
    NON_ZERO,
    NULL,
    POSITIVE,
    SIGN_OF,
    mirrored,
    product_signs,
)

_MOST_TERMS = 3000


def evident_signs(facts: Sequence[tuple[Node, int]], atoms: Mapping[Node, int], node: Node) -> int:
    """The signs that the facts may leave a formula; none if they contradict each other. `atoms` gives the signs of
    the parts that are no polynomials, each of which counts as a variable."""
    ring = Ring(node, *[fact for fact, _ in facts], *atoms)

    known = [(ring.fraction(part), mask) for part, mask in (*atoms.items(), *facts) if mask & NON_ZERO in SIGN_OF]
    whole = [(top, mask) for (top, bottom), mask in known if bottom.is_one()]

    def cleared(top: fmpq_mpoly, bottom: fmpq_mpoly) -> fmpq_mpoly:
        """A polynomial with the sign of a quotient."""
        side = 1 if bottom.is_one() else SIGN_OF.get(_signs(whole, bottom) & NON_ZERO)
        return top * (side or bottom)

    return _signs([(cleared(*fraction), mask) for fraction, mask in known], cleared(*ring.fraction(node)))


def _signs(facts: list[tuple[fmpq_mpoly, int]], goal: fmpq_mpoly) -> int:
    pending = [(each, mask) if mask & POSITIVE else (-each, mirrored(mask)) for each, mask in facts]
    orthant = _Orthant([ANY] * len(goal.degrees()))
    while pending and (signs := orthant.signs(goal)) not in SIGN_OF:
        check_time()
        if any(not orthant.plain_signs(each) & mask for each, mask in pending):
            return 0
        pending = [(each, mask) for each, mask in pending if orthant.plain_signs(each) & ~mask]
        changes = [change for each, mask in pending for change in orthant.changes(each, mask)]
        if not changes or len(goal) > _MOST_TERMS:
            return signs
        change = min(changes, key=lambda change: change.cost)
        goal, pending = change.applied(goal), [(change.applied(each), mask) for each, mask in pending]
        orthant.ranges[change.place] = change.signs
    return orthant.signs(goal)


@dataclass(frozen=True)
class _Change:
    """A variable becomes top/bottom, with a positive bottom. The new variable takes its place, and has these signs."""

    place: int
    top: fmpq_mpoly
    bottom: fmpq_mpoly
    signs: int
    cost: tuple[int, int]

    def applied(self, polynomial: fmpq_mpoly) -> fmpq_mpoly:
        """Times a power of the bottom, which keeps its sign."""
        parts = coefficients_in(polynomial, self.place)
        terms = [part * self.top**k * self.bottom ** (len(parts) - 1 - k) for k, part in enumerate(parts)]
        return sum(terms[1:], terms[0])


@dataclass
class _Orthant:
    """`ranges` has the signs of each variable: any, positive, or not negative."""

    ranges: list[int]

    def plain_signs(self, polynomial: fmpq_mpoly) -> int:
        found, may_vanish = 0, True
        for exponents, value in polynomial.terms():
            used = [(signs, k) for signs, k in zip(self.ranges, exponents, strict=True) if k]
            found |= POSITIVE if value > 0 else NEGATIVE
            if found == NON_ZERO or any(signs == ANY and k % 2 for signs, k in used):
                return ANY
            may_vanish = may_vanish and any(signs & NULL for signs, _ in used)
        return found | NULL * may_vanish

    def signs(self, polynomial: fmpq_mpoly) -> int:
        """A quadratic in one variable also keeps the sign of its leading coefficient, if it has no two roots."""
        if (signs := self.plain_signs(polynomial)) != ANY or len(polynomial) > _MOST_TERMS:
            return signs
        content, factors = polynomial.factor_squarefree()
        if any(count > 1 for _, count in factors):
            parts = [self.signs(base) if k % 2 else _squared(self.plain_signs(base)) for base, k in factors]
            return reduce(product_signs, parts, MASK_OF[1 if content > 0 else -1])
        places = [place for place, degree in enumerate(polynomial.degrees()) if degree == 2]
        for place in sorted(places, key=lambda place: self.ranges[place] != ANY)[:1]:
            c, b, a = coefficients_in(polynomial, place)
            if (leading := self.plain_signs(a)) in SIGN_OF and not (gap := self.signs(4 * a * c - b * b)) & NEGATIVE:
                return leading | gap & NULL
        return ANY

    def changes(self, fact: fmpq_mpoly, mask: int) -> list[_Change]:
        """Those that make a fact, that a polynomial is positive or not negative, hold of itself, and lose no point."""
        found = []
        for place in [place for place, degree in enumerate(fact.degrees()) if degree == 1]:
            (b, a), s, own = coefficients_in(fact, place), fact.context().gen(place), self.ranges[place]
            rate, start = self.plain_signs(a), self.plain_signs(b)
            size = len(fact) + int(fact.total_degree())
            if rate in (POSITIVE, NEGATIVE) and own == ANY:
                side = SIGN_OF[rate]
                found.append(_Change(place, side * (s - b), side * a, mask, (0, size)))
            elif rate == POSITIVE and not start & POSITIVE and (start == NEGATIVE or own & NULL or not mask & NULL):
                found.append(_Change(place, s - b, a, mask, (1, size)))
            elif rate == NEGATIVE and start == POSITIVE and mask == POSITIVE:
                found.append(_Change(place, b * s, -a * (1 + s), own, (2, size)))
            elif rate == NEGATIVE and start == POSITIVE and own == POSITIVE:
                found.append(_Change(place, b, -a * (1 + s), NON_NEGATIVE, (2, size)))
        return found


def _squared(signs: int) -> int:
    return signs & NULL | POSITIVE


def coefficients_in(polynomial: fmpq_mpoly, place: int) -> list[fmpq_mpoly]:
    """Of the powers of one variable, lowest first."""
    parts = []
    for degree in range(max(0, int(polynomial.degrees()[place])) + 1):
        parts.append(polynomial.subs({place: 0}))
        polynomial = polynomial.derivative(place) / (degree + 1)
    return parts
