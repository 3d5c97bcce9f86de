"""The modified Bessel functions I and K, of any real order.

Smooth formulas hold I through F = gamma(nu + 1) (2/x)^nu I(nu, x), for nu > -1. That is the product of 1 + x^2/j^2 over
the zeros j of J(nu, .): even, entire and positive, and for nu >= -1/2 a moment generating function.
"""

import math
from collections.abc import Callable
from functools import partial
from typing import Any

from flint import ctx, fmpq

from exactev.arithmetic import bessel, bessel_k
from exactev.arithmetic.corners import on_balls
from exactev.arithmetic.hypergeometric import special
from exactev.arithmetic.monotonic import AbsolutelyMonotonic
from exactev.budget import precision
from exactev.formula import stated
from exactev.formula.algebra import (
    add,
    divide,
    exp,
    log,
    looks_negative,
    mul,
    negate,
    power,
    real_power,
    scale,
    subtract,
)
from exactev.formula.functions.ends import End, at_most, rising, tricomi_series
from exactev.formula.functions.gamma import EULER, loggamma
from exactev.formula.functions.hypergeometric import leading_terms
from exactev.formula.functions.moments import define_family, moment
from exactev.formula.functions.record import Function, Margin, Shape, apply, define
from exactev.formula.graph import HALF, MINUS_ONE, ONE, PI, TRUE, TWO, ZERO, Node, is_integer, number

_LARGEST_ELEMENTARY_ORDER = 10


def _log_i(order: Node, x: Node) -> Node:
    return apply("log_besseli", order, x)


def _log_k(order: Node, x: Node) -> Node:
    return apply("log_besselk", order, x)


def _hankel(count: int, order: Node, x: Node, side: int) -> Node:
    return tricomi_series(count, add(HALF, order), subtract(HALF, order), scale(2, x), side)


def _i_at_an_end(end: End, order: Node, x: Node) -> Node | None:
    if end.infinite(0) > 0 and not end.infinite(1) or end.reaches(1, ZERO):
        return log(leading_terms(end, [], [add(order, ONE)], scale(fmpq(1, 4), power(x, 2))))
    if end.infinite(0) or not end.infinite(1):
        return None
    # pi I(x) is i K(x exp(i pi)), up to a multiple of K(x) by a number of size 1 (DLMF 10.34.3).
    y = scale(end.infinite(1), x)
    series = add(_hankel(end.terms, order, y, 1), mul(exp(scale(-2, y)), _hankel(0, order, y, -1)))
    return add(_log_factor(order, y), y, scale(fmpq(-1, 2), log(scale(2, mul(PI, y)))), log(series))


def _log_factor(order: Node, x: Node) -> Node:
    """log(F/I)."""
    return subtract(loggamma(add(order, ONE)), mul(order, log(mul(HALF, x))))


def _spelled_i(order: Node, x: Node) -> Node:
    return add(_log_factor(order, x), log(Node("besseli", (order, x))))


def _i_by_shifts(count: int, order: Node, x: Node) -> Node:
    ratio = exp(subtract(_log_i(add(order, number(count)), x), _log_i(order, x)))
    return divide(ratio, scale(4**count, rising(add(order, ONE), count)))


def _simpler_i(order: Node, x: Node) -> Node | None:
    if x == ZERO:
        return ZERO
    if order == negate(HALF):
        return log(apply("cosh", x))
    return _log_i(order, negate(x)) if looks_negative(x) else None


def _ratio(order: Node, x: Node) -> Node:
    """I(nu + 1, x)/I(nu, x), which is F'/F."""
    return apply("besseli_ratio", order, x)


def _quotient(order: Node, x: Node) -> Node:
    """The ratio over x, which is regular at 0."""
    return apply("besseli_quotient", order, x)


def _quotient_formula(order: Node, x: Node) -> Node:
    return scale(2, _i_by_shifts(1, order, x))


def _ratio_formula(order: Node, x: Node) -> Node:
    return mul(x, _quotient_formula(order, x))


def _by_parity(
    parity: int, function: Callable[..., Node], formula: Callable[..., Node], order: Node, x: Node
) -> Node | None:
    """So that equal values are written alike; constants are written with F."""
    if not (x.names or x.rows):
        return formula(order, x)
    return scale(parity, function(order, negate(x))) if looks_negative(x) else None


def _rate_in_order(order: Node, x: Node) -> Node:
    """The derivative in the order of the logarithm of the ratio."""
    after = add(order, ONE)
    return add(moment("besseli", 0, after, x), negate(moment("besseli", 0, order, x)), negate(power(after, -1)))


def _ratio_slopes(order: Node, x: Node) -> tuple[Node, Node]:
    """In x, by Riccati's equation."""
    ratio = _ratio(order, x)
    in_x = add(ONE, negate(power(ratio, 2)), negate(mul(add(scale(2, order), ONE), _quotient(order, x))))
    return mul(ratio, _rate_in_order(order, x)), in_x


def _quotient_slopes(order: Node, x: Node) -> tuple[Node, Node]:
    quotient = _quotient(order, x)
    return mul(quotient, _rate_in_order(order, x)), mul(
        quotient, subtract(_ratio(add(order, ONE), x), _ratio(order, x))
    )


def _i_domain(order: Node, x: Node) -> list[Margin]:
    return [Margin(add(order, ONE))]


def _i_shape(holds: Callable[[Node], bool], place: int, order: Node, x: Node) -> Shape:
    """Each term of the series is log-convex in the order, and log-linear in log x."""
    return Shape(int(holds(add(order, HALF))), int(holds(x)), int(holds(x))) if place else Shape(1, -1)


def _any_i(order: Node, x: Node) -> Node:
    def above_minus_one(nu: Node) -> Node:
        factor = stated.divide(stated.power(stated.mul(HALF, x), nu), stated.factorial(nu))
        return stated.mul(factor, stated.exp(Node("log_besseli", (nu, x))))

    mirrored = above_minus_one(stated.negate(order))
    with_k = stated.mul(stated.divide(TWO, PI), Node("sin", (stated.mul(PI, order),)), Node("besselk", (order, x)))
    is_whole = stated.all_of(*[stated.at_most(x, ZERO)] * bool(order.names), stated.whole(order))
    return stated.piecewise(
        (stated.less(MINUS_ONE, order), above_minus_one(order)),
        (is_whole, mirrored),
        (TRUE, stated.subtract(mirrored, with_k)),
    )


def _k_at_an_end(end: End, order: Node, x: Node) -> Node | None:
    if end.infinite(1) > 0 and not end.infinite(0):
        return add(mul(HALF, log(divide(PI, scale(2, x)))), negate(x), log(_hankel(end.terms, order, x, -1)))
    if end.infinite(1) or not (end.infinite(0) or end.reaches(1, ZERO)):
        return None
    half = mul(HALF, x)
    if order == ZERO:
        return log(add(negate(log(half)), negate(EULER), at_most(x, subtract(ONE, x))))
    if not (side := end.infinite(0) or end.sign(end.limits[0])):
        return None
    # 2 (x/2)^nu K/gamma(nu) is the mean of exp(-x^2/(4T)) for a gamma variate T of shape nu, and 1 - exp(-t) <= t^d
    # for 0 < d <= 1.
    nu = scale(side, order)
    if end.infinite(0) or end.sign(subtract(scale(side, end.limits[0]), ONE)) > 0:
        error = at_most(divide(power(half, 2), subtract(nu, ONE)), subtract(nu, ONE))
    else:
        size = mul(real_power(half, nu), exp(subtract(loggamma(mul(HALF, nu)), loggamma(nu))))
        error = at_most(at_most(size, nu), subtract(TWO, nu))
    return add(loggamma(nu), negate(log(TWO)), negate(mul(nu, log(half))), log(add(ONE, error)))


def _k_by_squared_order(square: Any, x: Any) -> Any:
    with precision(2 * ctx.prec):  # at a distance d from a whole order, Arb's series divides the order's error by d^2
        order = square.sqrt()
    return special("bessel_k", x, order)


def _k_by_shifts(count: int, order: Node, x: Node) -> Node:
    terms = [
        scale(math.comb(count, j), exp(subtract(_log_k(add(order, number(2 * j - count)), x), _log_k(order, x))))
        for j in range(count + 1)
    ]
    return scale(fmpq(-1, 2) ** count, add(*terms))


def _simpler_k(order: Node, x: Node) -> Node | None:
    if looks_negative(order):
        return _log_k(negate(order), x)
    if not is_integer(degree := subtract(order, HALF)) or degree.data > _LARGEST_ELEMENTARY_ORDER:
        return None
    n = int(degree.data.p)
    terms = [scale(math.comb(n + k, k) * math.perm(n, k), power(scale(2, x), -k)) for k in range(n + 1)]
    return add(mul(HALF, subtract(log(mul(HALF, PI)), log(x))), negate(x), log(add(*terms)))


define_family(
    "besseli",
    bessel.SCALED_I,
    domain=_i_domain,
    spelled=_spelled_i,
    by_shifts=_i_by_shifts,
    convex_in=(0,),
    derivative=lambda order, x: (moment("besseli", 0, order, x), _ratio(order, x)),
    intervals=bessel.log_scaled_i,
    cost=8,
    sign=lambda _, order, x: power(x, 2),
    shape=_i_shape,
    simplify=_simpler_i,
    expansion=_i_at_an_end,
)
define(
    "besseli_ratio",
    Function(
        lambda order, x: x * on_balls(bessel.quotient_bounds, (order, x)),
        _ratio_slopes,
        bessel.ratio,
        cost=8,
        domain=_i_domain,
        sign=lambda _, order, x: x,
        simplify=partial(_by_parity, -1, _ratio, _ratio_formula),
        identity=_ratio_formula,
        spelled=_ratio_formula,
    ),
)
define(
    "besseli_quotient",
    Function(
        lambda order, x: on_balls(bessel.quotient_bounds, (order, x)),
        _quotient_slopes,
        bessel.quotient,
        cost=8,
        positive=True,
        domain=_i_domain,
        simplify=partial(_by_parity, 1, _quotient, _quotient_formula),
        identity=_quotient_formula,
        spelled=_quotient_formula,
    ),
)
define_family(
    "besselk",
    # K is the integral over t > 0 of exp(-x cosh t) cosh(nu t).
    AbsolutelyMonotonic(
        _k_by_squared_order,
        directions=(1, -1),
        limits=((0, math.inf), (0, math.inf)),
        powers=(0,),
        squared=0,
    ),
    domain=lambda order, x: [Margin(x)],
    spelled=lambda order, x: log(Node("besselk", (order, x))),
    by_shifts=_k_by_shifts,
    batched=(bessel_k.log_k, bessel_k.moment),
    convex_in=(0,),
    shape=lambda _, place, order, x: Shape(1, -1, -1) if place else Shape(1),
    simplify=_simpler_k,
    expansion=_k_at_an_end,
)
_user = partial(Function, arity=2, cost=64, growth="exponential")
define(
    "besseli",
    _user(lambda nu, x: special("bessel_i", x, nu), definition=_any_i, latex=lambda nu, x: (f"I_{{{nu}}}", [x])),
)
define(
    "besselk",
    _user(
        lambda nu, x: special("bessel_k", x, nu),
        definition=lambda nu, x: stated.exp(Node("log_besselk", (nu, x))),
        latex=lambda nu, x: (f"K_{{{nu}}}", [x]),
    ),
)
