"""Hurwitz's zeta(s, a) for a > 0 and s != 1; Riemann's has a = 1. The data is the number of derivatives in s."""

import math
from functools import partial

import numpy as np
from flint import acb, arb, fmpq, fmpq_poly

from exactev.arithmetic import approximations
from exactev.arithmetic.balls import UNKNOWN, ball_zeta
from exactev.arithmetic.corners import accurately, each_box, on_balls, through_arb
from exactev.arithmetic.rounding import Floats
from exactev.formula.algebra import add, alternating, log, mul, negate, power, real_power, scale, subtract
from exactev.formula.functions.ends import End, at_most
from exactev.formula.functions.moments import derivative_at
from exactev.formula.functions.record import READABLE, Function, Margin, Readable, Shape, apply, define
from exactev.formula.graph import HALF, ONE, PI, ZERO, Node, is_integer, number

_LARGEST_APPROXIMATED = 20
_NARROW_BITS = 30
_LARGEST_COMPLEX = 1000
_LARGEST_BERNOULLI = 100


def zeta(order: int, s: Node, a: Node) -> Node:
    return apply("zeta", s, a, data=order)


def _bounds(order: int, lows: list[arb], highs: list[arb]) -> tuple[arb, arb]:
    """For s >= 1 it is (-1)^k times the sum of log(n + a)^k (n + a)^-s. With a >= 1 each term falls with s, and as a
    grows its first factor rises and its second falls by at most the ratio of the two a to the power s."""
    (s_lo, a_lo), (s_hi, a_hi) = lows, highs
    s, a = s_lo.union(s_hi), a_lo.union(a_hi)
    if not a_lo > 0:
        return arb.nan(), arb.nan()
    if not s_hi > 1 or not s_lo >= 1:
        return (ball_zeta(order, s, a),) * 2
    if order == 0 and not a_lo >= 1:  # the first term is monotonic in s, either way
        least, most = _bounds(0, [s_lo, (a_lo + 1).lower().max(arb(1))], [s_hi, (a_hi + 1).upper()])
        first = (a_hi**-s_lo).min(a_hi**-s_hi) if s.is_finite() else arb(0)
        return first + least, (a_lo**-s_lo).max(a_lo**-s_hi) + most
    if not a_lo >= 1:
        first = (-s * a.log()).exp() * math.prod([-a.log()] * order)
        least, most = _bounds(order, [s_lo, (a_lo + 1).lower().max(arb(1))], [s_hi, (a_hi + 1).upper()])
        return first + least, first + most
    if order == 0:
        return _size(0, s_hi, a_hi) if s.is_finite() else arb(int(a_hi == 1)), _size(0, s_lo, a_lo)
    spread = a_hi / a_lo
    least, most = _size(order, s_hi, a_lo) / spread**s_hi, _size(order, s_lo, a_hi) * spread**s_lo
    least = least if least.is_finite() else arb(0)
    return (-most, -least) if order % 2 else (least, most)


def _size(order: int, s: arb, a: arb) -> arb:
    return abs(accurately(partial(ball_zeta, order), s, a)) if s > 1 and (s + a).is_finite() else arb.nan()


def _ball(order: int, s: arb, a: arb) -> arb:
    is_narrow = min(s.rel_accuracy_bits(), a.rel_accuracy_bits()) > _NARROW_BITS
    return ball_zeta(order, s, a) if is_narrow else on_balls(partial(_bounds, order), (s, a))


def _floats(order: int, s: Floats, a: Floats) -> Floats:
    s, a = np.broadcast_arrays(s, a)
    values, rest = approximations.zeta(order, s, a), ~((s > 0) & (s < _LARGEST_APPROXIMATED))
    values[rest] = [through_arb(partial(ball_zeta, order), point) for point in zip(s[rest], a[rest], strict=True)]
    return values


def _complex(order: int, s: acb, a: acb) -> acb:
    """The sum of (1 + n/a)^-s is completely monotonic in s > 1, so on a disc it changes most towards the left."""
    if order or not a.real > 0:
        return UNKNOWN
    centre = s.real.mid()
    left = (centre - abs(s - centre)).lower()
    if not (left > 1 and a.imag.is_zero()):
        return s.zeta(a) if abs(s) < _LARGEST_COMPLEX else UNKNOWN
    middle, most = (a.real**x * ball_zeta(0, x, a.real) for x in (centre, left))
    spread = arb(0, 1) * (most - middle)
    return (-s * a.log()).exp() * acb(middle + spread, spread)


def _slopes(order: int, s: Node, a: Node) -> tuple[Node, Node]:
    """In a it is -s zeta(s + 1, a)."""
    after = add(s, ONE)
    lower = scale(order, zeta(order - 1, after, a)) if order else ZERO
    return zeta(order + 1, s, a), negate(add(mul(s, zeta(order, after, a)), lower))


def _by_bernoulli(order: int, s: Node, a: Node) -> Node | None:
    if order or not is_integer(s) or abs(s.data) > _LARGEST_BERNOULLI:
        return None
    n = int(s.data.p)
    if n <= 0:
        coefficients = (fmpq_poly.bernoulli_poly(1 - n) / (n - 1)).coeffs()
        return add(*[scale(coefficient, power(a, k)) for k, coefficient in enumerate(coefficients)])
    if n % 2 == 0 and a == ONE:
        return scale(abs(fmpq.bernoulli(n)) * 2 ** (n - 1) / math.factorial(n), power(PI, n))
    return None


def _at_an_end(end: End, order: int, s: Node, a: Node) -> Node | None:
    """A few terms, and the rest from the sum's integral, for s > 1."""
    excess = subtract(s, ONE)

    def term(x: Node) -> Node:
        return mul(power(negate(log(x)), order), real_power(x, negate(s)))

    def integral(x: Node) -> Node:
        parts = [scale(math.perm(order, j), mul(power(log(x), order - j), power(excess, -j - 1))) for j in steps]
        return mul(alternating(order), real_power(x, negate(excess)), add(*parts))

    steps = range(order + 1)
    if end.reaches(1, ZERO):
        return add(term(a), zeta(order, s, add(a, ONE)))
    if not (end.infinite(0) > 0 or end.infinite(1) > 0 or end.reaches(0, ONE)):
        return None
    # From x on the terms fall in size if s log x > order. The sum then exceeds its integral by at most the first.
    count = 0 if end.infinite(1) > 0 else end.terms + 2 + (0 if end.infinite(0) > 0 else 3**order)
    x = add(a, number(count))
    rest = at_most(at_most(mul(HALF, term(x)), excess), subtract(mul(s, log(x)), number(order)))
    first = [term(add(a, number(n))) for n in range(count)]
    return add(*first, integral(x), mul(HALF, term(x)), rest)


define(
    "zeta",
    Function(
        _ball,
        _slopes,
        lambda order, s, a: each_box(partial(_bounds, order), [s, a]),
        floats=_floats,
        complex=_complex,
        cost=64,
        domain=lambda _, s, a: [Margin(subtract(s, ONE), "!="), Margin(a)],
        sign=lambda holds, order, s, a: ONE if not order and holds(subtract(s, ONE)) else None,
        # A sum of log-convex terms is log-convex.
        shape=lambda holds, place, order, s, a: (
            Shape(1, -place, log_convex=True) if not order and holds(subtract(s, ONE)) else Shape()
        ),
        simplify=_by_bernoulli,
        expansion=_at_an_end,
        spelled=lambda order, s, a: derivative_at(partial(zeta, 0), (order, 0), (s, a)) if order else None,
        written=lambda _, s, a: ("zeta", [s] if a == ONE else [s, a]),
        latex=r"\zeta",
    ),
)
READABLE["zeta"] = Readable(lambda s, a=ONE: Node("zeta", (s, a), 0), 1, 2, "exponential")
