"""A function of a series that stays near a constant, by Taylor's theorem with Lagrange's remainder."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import lru_cache, partial, reduce

from flint import arb, fmpq

from exactev.asymptotics.coefficients import Coefficient, from_node, to_node
from exactev.asymptotics.monomials import UNIT
from exactev.asymptotics.series import Lost, Series
from exactev.asymptotics.tails import UNBOUNDED, Tail
from exactev.formula import algebra
from exactev.formula.derivative import derivative
from exactev.formula.evaluate import ball
from exactev.formula.graph import Node
from exactev.formula.rewrite import substitute

_REMAINDER_PIECES = 4
_RANGE_PIECES = 64
_CENTRE_BITS = 64


@dataclass
class Germ:
    """A function f near a centre."""

    centre: Coefficient
    coefficient: Callable[[int], Coefficient]  # of its Taylor series there
    coefficient_at: Callable[[int, arb], arb]  # the same about every point of a ball; that of order 0 is f
    monotone_from: int | None = None  # the order from which all its derivatives are monotone
    positive_only: bool = False  # whether its domain is the positive numbers

    def hull(self, order: int, offset: Series, tail: Tail, pieces: int) -> arb:
        """Enclose a Taylor coefficient about every point from the centre to centre + offset."""
        centre = tail.enclose(self.centre)
        below, above = offset.spread(tail)
        low, high = centre + below, centre + above
        if not (low.is_finite() and high.is_finite()) or (self.positive_only and not low > 0):
            return UNBOUNDED
        if self.monotone_from is not None and order >= self.monotone_from:
            return self.coefficient_at(order, low).union(self.coefficient_at(order, high))
        cuts = [low + (high - low) * step / pieces for step in range(pieces + 1)]
        return reduce(arb.union, [self.coefficient_at(order, part) for part in map(arb.union, cuts, cuts[1:])])


def compose(germ: Germ, offset: Series) -> Series:
    """f(centre + offset), where the offset vanishes or oscillates."""
    ring = offset.ring
    summands = [ring.term(germ.coefficient(0))]
    if offset.is_zero:
        return summands[0]
    if ring.oscillates and not offset.is_steady():
        return swing(germ, offset)
    length = ring.length
    power = short = offset.shortened(length)
    for order in range(1, length):
        summands.append(power.scaled(germ.coefficient(order)))
        if order + 1 < length:
            power = power.times(short, length - order)
    remainder = short.size_to(length, lambda tail: abs(germ.hull(length, offset, tail, _REMAINDER_PIECES)))
    return ring.sum([*summands, remainder])


def swing(germ: Germ, offset: Series) -> Series:
    """f of an oscillation: the middle of its range, and an error that covers the rest."""
    ring = offset.ring
    far = germ.hull(0, offset, ring.far, _RANGE_PIECES)
    if not abs(far) < 2**_CENTRE_BITS:
        raise Lost
    middle = fmpq(int(float(far.mid()) * 2**_CENTRE_BITS), 2**_CENTRE_BITS)
    error = ring.error([(UNIT, (lambda tail: abs(germ.hull(0, offset, tail, _RANGE_PIECES) - middle),))])
    return ring.term(middle) + error


def germ_of(function: Node, variable: str, centre: Coefficient) -> Germ:
    """The germ of a function of a name, from its derivatives."""
    is_gamma = function.op in ("loggamma", "polygamma")
    return Germ(
        centre,
        lambda order: from_node(substitute(_coefficient(function, variable, order), {variable: to_node(centre)})),
        lambda order, point: _enclosed(_coefficient(function, variable, order), {variable: point}),
        monotone_from=1 if is_gamma else None,
        positive_only=is_gamma,
    )


def to_first_order(function: Node, centres: dict[str, Node], offsets: dict[str, Series]) -> Series:
    """A function of several names near a point: its tangent plane, and Lagrange's remainder."""

    def size(formula: Node, tail: Tail) -> arb:
        sides = {x: tail.enclose(from_node(centres[x])) + arb.union(*offsets[x].spread(tail)) for x in offsets}
        return abs(_enclosed(formula, sides))

    ring = next(iter(offsets.values())).ring
    summands = [ring.term(from_node(substitute(function, centres)))]
    for x, offset in offsets.items():
        slope = derivative(function, x)
        summands.append(offset.scaled(from_node(substitute(slope, centres))))
        summands += [(offset * other).size_to(1, partial(size, derivative(slope, y))) for y, other in offsets.items()]
    return ring.sum(summands)


def _enclosed(formula: Node, point: dict[str, arb]) -> arb:
    return ball(formula, point) if formula.names <= point.keys() else UNBOUNDED


@lru_cache(1024)
def _coefficient(function: Node, variable: str, order: int) -> Node:
    if not order:
        return function
    return algebra.scale(fmpq(1, order), derivative(_coefficient(function, variable, order - 1), variable))
