"""Inverting a distribution function. Only proved enclosures bound the quantile, so the search needs no trust."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass

from flint import arb, ctx

from exactev.arithmetic.balls import ball_sign, two_to
from exactev.budget import WORKING_BITS, check_time, precision
from exactev.constants import compare, enclose
from exactev.constants.enclosure import guess_rational
from exactev.distributions.exact import Values
from exactev.distributions.numeric import Point, evaluator, narrowed
from exactev.distributions.record import Family
from exactev.distributions.values import MOST_LOST_BITS, Evaluated
from exactev.errors import Unable
from exactev.formula.algebra import subtract
from exactev.formula.graph import HALF, ONE, Node, number
from exactev.integrals.refinable import Refinable

_ROUGH_BITS = 40
_GUARD_BITS = 64


@dataclass(frozen=True)
class Quantile(Refinable):
    """Where the lower tail (side 0) or the upper (side 1) has this chance, which is strictly between 0 and 1."""

    family: Family
    shapes: Values
    ends: tuple[Node, Node]
    side: int
    chance: Node

    def _smaller(self) -> tuple[int, Node]:
        """The side whose tail is the smaller, and its chance."""
        is_small = self.chance.rough <= 0.5 or enclose(self.chance).mid() <= enclose(HALF)
        return (self.side, self.chance) if is_small else (1 - self.side, subtract(ONE, self.chance))

    def _exact_order(self, x: Node) -> int:
        """The sign of cdf(x) less its value at the quantile."""
        tail = Evaluated(self.family.tails[self.side], (*self.shapes, ("x", x))).constant()
        return compare(tail, self.chance) * (1 - 2 * self.side)

    def as_rational(self) -> Node | None:
        guess = guess_rational(self.enclose(WORKING_BITS))
        with suppress(Unable):
            if guess is not None and compare(self.ends[0], number(guess)) < 0 < compare(self.ends[1], number(guess)):
                return number(guess) if self._exact_order(number(guess)) == 0 else None
        return None

    def whole(self) -> int:
        """Of a discrete family: the least whole number at which the cdf reaches its value at the quantile."""
        side, chance = self._smaller()
        lower, upper = (None if end.op == "infinity" else int(end.data.p) for end in self.ends)

        def is_reached(k: int) -> bool:
            check_time()
            if (lower is not None and k < lower) or (upper is not None and k >= upper):
                return upper is not None and k >= upper
            for bits in (_GUARD_BITS + k.bit_length(), 4 * _GUARD_BITS + 2 * k.bit_length()):
                with precision(bits):
                    tail = narrowed(self.family.tails[side], (*self.shapes, ("x", number(k))), bits, MOST_LOST_BITS)
                    order = ball_sign(arb(tail - (chance.data if chance.op == "number" else enclose(chance, bits))))
                if order is not None:
                    return order * (1 - 2 * side) >= 0
            return self._exact_order(number(k)) >= 0

        return _least(is_reached, lower or 0)

    def compute(self, bits: int) -> arb:
        """Newton's method on log(-log tail), in a coordinate u on the whole line, where most tails are straight."""
        if self.family.symmetric and self.chance == HALF:
            return arb(0)
        side, chance = self._smaller()
        tail, way = self.family.tails[side], 1 - 2 * side
        with precision(bits + _GUARD_BITS):
            lower, upper = (None if end.op == "infinity" else enclose(end, ctx.prec) for end in self.ends)
            bracket = _Bracket(lower, upper, bits)
            target = enclose(chance, ctx.prec)
            goal, near = (-target.log()).log(), two_to(-bits // 2 - 4)
            u, sought, extra = arb(0), min(bits, _ROUGH_BITS), 8
            last: tuple[arb, arb] | None = None
            while True:
                check_time()
                x, rate = bracket.position(u)
                if beyond := bracket.beyond(x):
                    bracket.note(u, None, beyond)
                    u = bracket.next(u, None)
                    continue
                given = (*self.shapes, ("x", x))
                value = arb(narrowed(tail, given, sought + extra, MOST_LOST_BITS))
                excess = way * (value - target)  # of the cdf
                if order := ball_sign(excess):
                    bracket.note(u, x, order)
                if (found := bracket.narrow_ball()) is not None:
                    return found
                density = arb(narrowed(self.family.density_formula, given, sought // 2, MOST_LOST_BITS)).mid()
                log_tail = value.mid().log()
                slope = way * density * rate / (value.mid() * log_tail)
                step = ((goal - (-log_tail).log()) / slope).mid()
                if last and abs(curvature := step * (slope - last[1]) / (2 * slope * (u - last[0]))) < 0.5:
                    step = (step / (1 + curvature)).mid()  # Halley's step, with the curvature from the last two slopes
                last = u, slope
                if not abs(step) > near or not order:
                    found = self._by_mean_value(x, excess, density, bracket)
                    if found is not None and bracket.is_narrow(found):
                        return found
                least = (bracket.width(x) / (8 * rate)).min(arb(1))
                if not order:  # x is too near the quantile, or a case of the formula cannot be told there
                    if extra > MOST_LOST_BITS:
                        raise Unable("too many digits cancel for the quantile to be enclosed")
                    sought, extra = bits, extra if sought < bits else 2 * extra
                    target, u = enclose(chance, ctx.prec + extra), (u + least / 4).mid()
                    continue
                if sought < bits and abs(step) < 1:
                    gained = -int(step.man_exp()[1]) - step.bits() if step != 0 else bits
                    sought = min(bits, max(sought, 4 * gained + _ROUGH_BITS))
                if abs(step) < least:  # step over the quantile, to close the bracket
                    step -= order * least
                u = bracket.next(u, step)

    def _by_mean_value(self, x: arb, excess: arb, guess: arb, bracket: "_Bracket") -> arb | None:
        """Interval Newton: on a ball about x inside the support, the cdf has a slope within the density's enclosure.
        So it takes the wanted value within x - excess/density, if that lies in the ball."""
        reach = abs(2 * excess / guess)
        around = x + arb(0, reach.upper()) if reach.is_finite() else None
        if around is None or bracket.beyond(around):
            return None
        found = x - excess / arb(evaluator(self.family.density_formula)(Point((*self.shapes, ("x", around)))))
        return found if found.is_finite() and around.contains(found) else None


class _Bracket:
    """Bounds on the quantile, as x and as the coordinate u. An infinite end is None."""

    def __init__(self, lower: arb | None, upper: arb | None, bits: int) -> None:
        self._ends, self._tolerance = (lower, upper), two_to(1 - bits)
        self._x: list[arb | None] = [lower, upper]
        self._u: list[arb | None] = [None, None]
        self._moves = [arb.pos_inf()] * 2  # the sizes of the last two
        # Beside a 0 inside the support the width is absolute, since the quantile may be 0.
        holds_zero = (lower is None or lower < 0) and (upper is None or upper > 0)
        self._resolution = two_to(-_GUARD_BITS // 2) if holds_zero else arb(0)

    def position(self, u: arb) -> tuple[arb, arb]:
        """A point near x(u), and dx/du."""
        lower, upper = self._ends
        if lower is None:
            return (u.sinh().mid(), u.cosh()) if upper is None else ((upper - (-u).exp()).mid(), (-u).exp())
        if upper is None:
            return (lower + u.exp()).mid(), u.exp()
        share = 1 / (1 + abs(u).exp())
        gap = (upper - lower) * share
        return (lower + gap if u < 0 else upper - gap).mid(), gap * (1 - share)

    def beyond(self, x: arb) -> int:
        """-1 or 1 if x cannot be told from that end."""
        lower, upper = self._ends
        return -1 if lower is not None and not lower < x else int(upper is not None and not x < upper)

    def note(self, u: arb, x: arb | None, order: int) -> None:
        self._u[order > 0] = u
        if x is not None:
            self._x[order > 0] = x

    def next(self, u: arb, step: arb | None) -> arb:
        """Take the step, unless it leaves the bracket or converges too slowly; then bisect, or look farther out."""
        lower, upper = self._u
        reach = 2 * abs(u) + 2
        moved = None if step is None or not step.is_finite() else (u + step.max(-reach).min(reach)).mid()
        if lower is not None and upper is not None:
            if moved is None or not (lower < moved < upper and 2 * abs(moved - u) < self._moves[0]):
                moved = ((lower + upper) / 2).mid()
        elif moved is None or not (moved > u if upper is None else moved < u):
            moved = (u + (reach if upper is None else -reach) / 2).mid()
        self._moves = [self._moves[1], abs(moved - u)]
        return moved

    def width(self, x: arb) -> arb:
        """The radius that is narrow enough there."""
        return self._tolerance * x.abs_lower().max(self._resolution)

    def is_narrow(self, ball: arb) -> bool:
        return bool(ball.rad() < self.width(ball))

    def narrow_ball(self) -> arb | None:
        lower, upper = self._x
        if lower is None or upper is None:
            return None
        return ball if self.is_narrow(ball := lower.union(upper)) else None


def _least(is_reached: Callable[[int], bool], start: int) -> int:
    """The least whole number with a property that all greater ones have too."""
    way = -1 if is_reached(start) else 1
    near, step = start, 1
    while is_reached(far := start + way * step) == (way < 0):
        near, step = far, 2 * step
    below, above = sorted((near, far))
    while above - below > 1:
        middle = (below + above) // 2
        below, above = (below, middle) if is_reached(middle) else (middle, above)
    return above
