"""loggamma and its derivatives, for a positive argument, and polygamma as users write it."""

from functools import partial
from math import factorial

from flint import acb, arb, fmpq, fmpz_poly

from exactev.arithmetic import approximations, elementary
from exactev.arithmetic.balls import ball_polygamma, in_strip
from exactev.formula import algebra, stated
from exactev.formula.algebra import add, alternating, log, mul, negate, power, scale, subtract
from exactev.formula.functions.ends import End, enveloping
from exactev.formula.functions.record import READABLE, Function, Margin, Readable, Shape, apply, define
from exactev.formula.graph import HALF, MINUS_ONE, ONE, PI, TRUE, ZERO, Node, is_integer, number

EXPANDED_FACTORIAL = 300
_HIGHEST_NAMED_ORDER = 100  # a higher one is written with zeta


def loggamma(x: Node) -> Node:
    return apply("loggamma", x)


def polygamma(order: int, argument: Node) -> Node:
    """The derivative of loggamma of this order plus one, for a positive argument."""
    return Node("polygamma", (argument,), order)


EULER = negate(polygamma(0, ONE))


def _log_factorial(x: Node) -> Node | None:
    if not (is_integer(x) and x.data <= EXPANDED_FACTORIAL):
        return None
    if x.data <= 0:
        raise algebra.NoValue("a pole of the gamma function")
    return log(algebra.factorial(int(x.data.p) - 1))


def _loggamma_at_an_end(end: End, x: Node) -> Node | None:
    """Stirling's series, and gamma(x + 1) = x gamma(x)."""
    if end.infinite(0) > 0:
        series = enveloping(end, power(x, -1), x, lambda k: fmpq.bernoulli(2 * k + 2) / ((2 * k + 2) * (2 * k + 1)))
        return add(mul(subtract(x, HALF), log(x)), negate(x), mul(HALF, log(scale(2, PI))), series)
    return subtract(loggamma(add(x, ONE)), log(x)) if end.reaches(0, ZERO) else None


def _polygamma_at_an_end(end: End, order: int, x: Node) -> Node | None:
    """The same, differentiated order + 1 times."""
    pole = scale(factorial(order), power(x, -order - 1))
    if end.infinite(0) > 0:
        main = scale(factorial(order - 1), power(x, -order)) if order else negate(log(x))
        series = enveloping(
            end,
            power(x, -order - 2),
            x,
            lambda k: fmpq.bernoulli(2 * k + 2) * fmpq(factorial(2 * k + order + 1), factorial(2 * k + 2)),
        )
        return mul(alternating(order + 1), add(main, mul(HALF, pole), series))
    return subtract(polygamma(order, add(x, ONE)), mul(alternating(order), pole)) if end.reaches(0, ZERO) else None


def _reflected(order: int, x: Node) -> Node:
    """From digamma(x) = digamma(1 - x) - pi cot(pi x), where each derivative of cot is a polynomial in it."""
    angle, polynomial = stated.mul(PI, x), fmpz_poly([0, 1])
    cotangent = stated.divide(Node("cos", (angle,)), Node("sin", (angle,)))
    for _ in range(order):
        polynomial = polynomial.derivative() * fmpz_poly([-1, 0, -1])
    terms = [stated.mul(number(-c), stated.power(cotangent, number(k))) for k, c in enumerate(polynomial.coeffs()) if c]
    poles = stated.mul(stated.power(PI, number(order + 1)), stated.add(*terms))
    return stated.add(stated.mul(alternating(order), polygamma(order, stated.subtract(ONE, x))), poles)


def _any_polygamma(order: Node, x: Node) -> Node:
    if is_integer(order) and 0 <= order.data <= _HIGHEST_NAMED_ORDER:
        count = int(order.data.p)
        return stated.piecewise((stated.less(ZERO, x), polygamma(count, x)), (TRUE, _reflected(count, x)))
    degree = stated.add(order, ONE)
    by_zeta = stated.mul(stated.power(MINUS_ONE, degree), stated.gamma(degree), Node("zeta", (degree, x), 0))
    return stated.piecewise((stated.equal(order, ZERO), polygamma(0, x)), (stated.whole(order), by_zeta))


define(
    "loggamma",
    Function(
        arb.lgamma,
        partial(polygamma, 0),
        elementary.loggamma,
        floats=approximations.loggamma,
        complex=in_strip(acb.lgamma, 0),
        cost=8,
        lower=0,
        curvature=1,
        values={HALF: mul(HALF, log(PI))},
        simplify=_log_factorial,
        expansion=_loggamma_at_an_end,
        latex=r"\log\Gamma",
    ),
)
define(
    "polygamma",
    Function(
        ball_polygamma,
        lambda order, x: polygamma(order + 1, x),
        elementary.polygamma,
        floats=approximations.polygamma,
        complex=lambda order, z: in_strip(lambda w: w.polygamma(order), 0)(z),
        cost=8,
        lower=0,
        sign=lambda _, order, x: alternating(order + 1) if order else None,
        shape=lambda _, place, order, x: Shape(-((-1) ** order), (-1) ** order, log_convex=order % 2 == 1),
        expansion=_polygamma_at_an_end,
        written=lambda order, x: ("polygamma", [number(order), x]),
        latex=lambda order, x: (rf"\psi^{{({order})}}", [x]),
    ),
)
define(
    "any_polygamma",
    Function(
        lambda order, x: acb(x).polygamma(order).real if order.is_integer() else arb.nan(),
        domain=lambda order, x: [Margin(order, ">=")],
        definition=_any_polygamma,
        written=lambda order, x: ("polygamma", [order, x]),
        latex=lambda order, x: (rf"\psi^{{({order})}}", [x]),
    ),
)
READABLE["polygamma"] = Readable(lambda order, x: Node("any_polygamma", (order, x)), 2, 2, "exponential")
READABLE["digamma"] = Readable(lambda x: Node("any_polygamma", (ZERO, x)), growth="periodic")
READABLE["trigamma"] = Readable(lambda x: Node("any_polygamma", (ONE, x)), growth="periodic")
