"""The functions of one argument, each with all that the checker knows of it; and derivatives."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from math import prod
from typing import Any

from flint import arb, arb_series, ctx, fmpq

from .errors import need
from .intervals import INFINITY, LINE, MINUS_INFINITY, NOUGHT, Interval, around, down, magnitude, meet, up
from .terms import ONE, PI, ZERO, Term, add, divide, exp, make, mul, negate, number, power, remembered, subtract

Order = Any  # None; or the rational arguments before the last, as one number or as a tuple of several
_UNIT, _POSITIVE, _NEGATIVE = (arb(-1), arb(1)), (NOUGHT, INFINITY), (MINUS_INFINITY, NOUGHT)


@dataclass(frozen=True)
class Function:
    """It is continuous on its domain, and analytic inside it (abs and sign apart)."""

    at: Callable[[arb], arb]
    derivative: Callable[[Term], Term]
    slope: int = 0  # 1 if it strictly rises, -1 if it strictly falls
    curvature: int = 0  # 1 if convex, -1 if concave
    lower: int | None = None  # the ends of the domain
    upper: int | None = None
    closed: bool = False  # whether they belong to it
    values: Callable[[], Interval] = lambda: LINE  # holds all of them
    root: int | None = None  # where a monotone function is 0
    extends: bool = False  # it has values beyond this domain too, of which the checker knows nothing
    even: bool = False  # and rising from 0
    image: Callable[[Interval], Interval] | None = None  # of an interval, for one that is not monotone


def call(op: str, argument: Term, order: Order = None) -> Term:
    root = 0 if op == "sin" else function(op, order).root
    if root is not None and argument is number(root):
        return ZERO
    return exp(argument) if op == "exp" else make(op, (argument,), order)


def image(facts: Function, x: Interval) -> Interval:
    """The function's values on the part of an interval that is in its domain."""
    lower = MINUS_INFINITY if facts.lower is None else arb(facts.lower)
    x = meet(x, (lower, INFINITY if facts.upper is None else arb(facts.upper)))
    if facts.image:
        return meet(facts.image(x), facts.values())
    least, most = magnitude(x) if facts.even else x if facts.slope > 0 else x[::-1]
    bottom = down(facts.at(least)) if least.is_finite() else MINUS_INFINITY
    return meet((bottom, up(facts.at(most)) if most.is_finite() else INFINITY), facts.values())


def _sinusoid(at: Callable[[arb], arb], peak: fmpq, x: Interval) -> Interval:
    """Its peaks are at (peak + 2k) pi, its troughs half way, and it is monotone between them."""
    if not (x[1] - x[0] < 7 and abs(x[0]) < 3.2e15):
        return _UNIT
    first, last = (end / arb.pi() - peak for end in x)
    has_peak, has_trough = (down((first - k) / 2).ceil() <= up((last - k) / 2) for k in (0, 1))
    (a, b), (c, d) = around(at(x[0])), around(at(x[1]))
    return _UNIT[0] if has_trough else min(a, c), _UNIT[1] if has_peak else max(b, d)


def _loggamma(x: Interval) -> Interval:
    """It is convex, with its least value, -0.12148..., at 1.46163..."""
    (a, b), (c, d) = around(x[0].lgamma()), around(x[1].lgamma())
    return a if x[0] > 1.4617 else c if x[1] < 1.4616 else arb(-0.1215), max(b, d)


def _sign(x: Interval) -> Interval:
    """The slope of abs. At 0 any value will do, so long as it is one value (see `Region.is_regular`)."""
    return (_UNIT[1],) * 2 if x[0] >= 0 else (_UNIT[0],) * 2 if x[1] <= 0 else _UNIT


def _square_plus(constant: int, sign: int, exponent: fmpq | int) -> Callable[[Term], Term]:
    return lambda x: power(add(number(constant), mul(number(sign), power(x, 2))), exponent)


def _bell(x: Term) -> Term:
    return mul(number(2), power(PI, _ROOT), exp(negate(power(x, 2))))


def _lambert_slope(x: Term) -> Term:
    return power(add(x, exp(call("lambertw", x))), -1)


_ROOT = fmpq(-1, 2)
_ARC = _square_plus(1, -1, _ROOT)
FUNCTIONS = {
    "exp": Function(arb.exp, exp, 1, 1, values=lambda: _POSITIVE),
    "log": Function(arb.log, lambda x: power(x, -1), 1, -1, lower=0, root=1),
    "abs": Function(abs, lambda x: call("sign", x), 0, 1, even=True),
    "sign": Function(arb.sgn, lambda x: ZERO, image=_sign),
    "sin": Function(arb.sin, lambda x: call("cos", x), image=partial(_sinusoid, arb.sin, fmpq(1, 2))),
    "cos": Function(arb.cos, lambda x: negate(call("sin", x)), image=partial(_sinusoid, arb.cos, fmpq(0))),
    "asin": Function(arb.asin, _ARC, 1, 0, -1, 1, True, root=0),
    "acos": Function(arb.acos, lambda x: negate(_ARC(x)), -1, 0, -1, 1, True, root=1),
    "atan": Function(arb.atan, _square_plus(1, 1, -1), 1, values=lambda: (down(-arb.pi() / 2), up(arb.pi() / 2))),
    "sinh": Function(arb.sinh, lambda x: call("cosh", x), 1, root=0),
    "cosh": Function(arb.cosh, lambda x: call("sinh", x), 0, 1, values=lambda: (arb(1), INFINITY), even=True),
    "tanh": Function(arb.tanh, lambda x: power(call("cosh", x), -2), 1, values=lambda: _UNIT, root=0),
    "asinh": Function(arb.asinh, _square_plus(1, 1, _ROOT), 1, root=0),
    "acosh": Function(arb.acosh, _square_plus(-1, 1, _ROOT), 1, -1, lower=1, closed=True, root=1),
    "atanh": Function(arb.atanh, _square_plus(1, -1, -1), 1, 0, -1, 1, root=0),
    "erf": Function(arb.erf, _bell, 1, values=lambda: _UNIT, root=0),
    "erfc": Function(arb.erfc, lambda x: negate(_bell(x)), -1, values=lambda: (NOUGHT, arb(2))),
    "erfinv": Function(arb.erfinv, lambda x: power(_bell(call("erfinv", x)), -1), 1, 0, -1, 1, root=0),
    "lambertw": Function(arb.lambertw, _lambert_slope, 1, -1, lower=0, root=0, extends=True),
    "loggamma": Function(arb.lgamma, lambda x: call("polygamma", x, fmpq(0)), 0, 1, lower=0, image=_loggamma),
}


def _polygamma_at(order: int, x: arb) -> arb:
    return x.digamma() if order == 0 else (-1) ** (order + 1) * arb.fac_ui(order) * arb(order + 1).zeta(x)


def _binet_at(order: int, x: arb) -> arb:
    """Binet's function is loggamma(x) - (x - 1/2) log x + x - log(2 pi)/2. This is its derivative of that order."""
    if order == 0:
        return x.lgamma() - (x - 0.5) * x.log() + x - (2 * arb.pi()).log() / 2
    if order == 1:
        return x.digamma() - x.log() + 0.5 / x
    leading = arb.fac_ui(order - 2) / x ** (order - 1) + arb.fac_ui(order - 1) / (2 * x**order)
    return _polygamma_at(order - 1, x) - (-1) ** order * leading


def _log1p_ratio_at(order: int, x: arb) -> arb:
    """log(1 + x) / x is the integral of 1 / (1 + x s) over s in [0, 1]. This is its derivative of that order."""
    return (-1) ** order * arb.fac_ui(order) / (order + 1) * (-x).hypgeom_2f1(order + 1, order + 1, order + 2)


def _zeta_tail_at(order: int, x: arb) -> arb:
    """zeta(x) - 1 is the sum of n^-x from n = 2. This is its derivative of that order."""
    need(order < ctx.cap, "that derivative of zeta is beyond FLINT's length of series")
    return (arb_series([x, 1], prec=order + 1).zeta() - 1)[order] * arb.fac_ui(order) if x > 1 else arb.nan()


def _alternating(op: str, order: fmpq, at: Callable[[int, arb], arb], first: int, lower: int = 0) -> Function:
    """The derivative of that order, in a family whose signs alternate from `first`. Digamma alone changes sign."""
    need(order.q == 1 and 0 <= order <= 100, f"the order of {op} must be a whole number up to 100")
    sign = -first if order.p % 2 else first
    values = LINE if (op, order) == ("polygamma", 0) else _POSITIVE if sign > 0 else _NEGATIVE
    facts = Function(lambda x: at(int(order.p), x), lambda x: call(op, x, order + 1), -sign, sign, lower)
    return replace(facts, values=lambda: values, extends=True)


def _positive(op: str, order: fmpq, at: Callable[[arb, fmpq], arb], slope: int) -> Function:
    """For x > 0: a Bessel function B of order v >= 0, or the integral of s^(v - 1) exp(-s) to x (v > 0) or from x."""
    is_known = op == "uppergamma" or (order >= 0 if "bessel" in op else order > 0)
    need(is_known and abs(order) < 10**6, f"the checker does not know this {op}")

    def derivative(x: Term) -> Term:
        if "bessel" in op:
            return add(mul(number(slope), call(op, x, order + 1)), divide(mul(number(order), call(op, x, order)), x))
        return mul(number(slope), power(x, order - 1), exp(negate(x)))

    return Function(lambda x: at(x, order), derivative, slope, lower=0, values=lambda: _POSITIVE, extends=True)


def _hypergeometric(op: str, order: Order, at: Callable[..., arb], upper: int | None) -> Function:
    """Its series has positive terms for x > 0. If the last parameter exceeds another, Euler's integral also makes it,
    and its derivatives, positive for x <= 0."""
    *tops, bottom = order
    need(min(order) > 0, f"the checker knows {op} only of positive parameters")
    rate, shifted = number(prod(tops) / bottom), tuple(each + 1 for each in order)
    facts = Function(lambda x: at(x, *order), lambda x: mul(rate, call(op, x, shifted)), 1, 1, upper=upper)
    return replace(facts, lower=None if bottom > min(tops) else 0, values=lambda: _POSITIVE, extends=True)


def _lowerbeta(op: str, order: Order) -> Function:
    """The integral of s^(a - 1) (1 - s)^(b - 1) from 0 to x."""
    a, b = order
    need(a > 0 and b > 0, f"the checker knows {op} only of positive parameters")
    facts = Function(lambda x: x.beta_lower(a, b), lambda x: mul(power(x, a - 1), power(subtract(ONE, x), b - 1)))
    return replace(facts, slope=1, lower=0, upper=1, closed=True, root=0)


# Functions whose arguments but the last are rational numbers.
FAMILIES: dict[str, Callable[[str, Order], Function]] = {
    "polygamma": partial(_alternating, at=_polygamma_at, first=-1),
    "binet": partial(_alternating, at=_binet_at, first=1),
    "log1p_ratio": partial(_alternating, at=_log1p_ratio_at, first=1, lower=-1),
    "zeta_tail": partial(_alternating, at=_zeta_tail_at, first=1, lower=1),
    "besseli": partial(_positive, at=arb.bessel_i, slope=1),
    "besselk": partial(_positive, at=arb.bessel_k, slope=-1),
    "lowergamma": partial(_positive, at=arb.gamma_lower, slope=1),
    "uppergamma": partial(_positive, at=arb.gamma_upper, slope=-1),
    "lowerbeta": _lowerbeta,
    "hyp1f1": partial(_hypergeometric, at=arb.hypgeom_1f1, upper=None),
    "hyp2f1": partial(_hypergeometric, at=arb.hypgeom_2f1, upper=1),
}


@remembered
def function(op: str, order: Order = None) -> Function:
    return FUNCTIONS[op] if order is None else FAMILIES[op](op, order)


@remembered
def outer_derivative(term: Term) -> Term:
    """Of a power or a function, with respect to its argument."""
    if term.op == "pow":
        return mul(number(term.data), power(term.args[0], term.data - 1))
    return function(term.op, term.data).derivative(term.args[0])


def derivative(term: Term, variable: str) -> Term:
    """By the chain rule. It is the derivative only where the term is regular, which callers must check."""
    if variable not in term.names or term.op == "name":
        return ONE if variable in term.names else ZERO
    if (key := ("derivative", variable)) not in term.memo:
        args, slopes = term.args, [derivative(each, variable) for each in term.args]
        if term.op == "mul":
            slopes = [mul(*args[:i], slope, *args[i + 1 :]) for i, slope in enumerate(slopes)]
        term.memo[key] = add(*slopes) if term.op in ("add", "mul") else mul(outer_derivative(term), *slopes)
    return term.memo[key]  # type: ignore[no-any-return]
