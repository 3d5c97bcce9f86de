"""The error function, its complement and inverse, and the normal distribution function."""

from math import prod

from flint import acb, arb, fmpq

from exactev.arithmetic import approximations, elementary
from exactev.arithmetic.balls import UNKNOWN, analytic_log, in_strip
from exactev.formula import stated
from exactev.formula.algebra import add, divide, exp, log, mul, negate, power, scale, sqrt, subtract
from exactev.formula.functions.ends import End, at_most, enveloping
from exactev.formula.functions.record import READABLE, Function, Readable, apply, define
from exactev.formula.graph import HALF, MINUS_ONE, ONE, PI, TWO, ZERO, Node, number


def _density(x: Node) -> Node:
    return scale(2, divide(exp(negate(power(x, 2))), sqrt(PI)))


def _erfc_at_infinity(end: End, x: Node) -> Node | None:
    if not (side := end.infinite(0)):
        return None
    y = scale(side, x)
    series = enveloping(end, power(y, -1), y, lambda k: fmpq(prod(range(1, 2 * k, 2)), (-2) ** k))
    return add(number(1 - side), scale(fmpq(side, 2), mul(_density(y), series)))


def _erf_at_infinity(end: End, x: Node) -> Node | None:
    complement = _erfc_at_infinity(end, x)
    return complement and subtract(ONE, complement)


def _erfinv_at_an_end(end: End, x: Node) -> Node | None:
    """With erfc y = exp(-L) and z = y^2, Mills' bounds give z = L - log(pi z)/2 - t for some 0 < t < 1/(2z). For
    L > 4, z lies in (L/2, L), so log(L/z)/2 <= (L - z)/L <= (log(pi L)/2 + 1/L)/L."""
    for side in (1, -1):
        if end.reaches(0, number(side)):
            size = negate(log(subtract(ONE, scale(side, x))))
            error = at_most(divide(add(log(size), TWO), size), subtract(size, number(4)))
            return scale(side, sqrt(add(size, scale(fmpq(-1, 2), log(mul(PI, size))), error)))
    return None


def _complex_erfinv(z: acb) -> acb:
    """Arb has it on the reals only. If erf' varies by under half on a disc, erf is one-to-one there and covers the
    disc of half the radius times |erf'| about the image of the centre."""
    if z.imag.is_zero():
        return acb(z.real.erfinv())
    centre = z.real.mid().erfinv()
    slope = 2 * (-centre * centre).exp() / arb.pi().sqrt()
    radius = (2 * abs(z - z.real.mid()) / slope).upper()
    offset = acb(arb(0, radius), arb(0, radius))
    change = (-offset * (2 * centre + offset)).expm1()
    return centre + (z - z.real.mid()) / (slope * (1 + change)) if abs(change) < 0.5 else UNKNOWN


def _logerfc(x: Node) -> Node:
    return log(apply("erfc", x))


def _hazard(order: int, x: Node) -> Node:
    """Minus the slope of log erfc, or the derivative of that."""
    return Node("erfc_hazard", (x,), order)


def _hazard_formula(order: int, x: Node) -> Node:
    hazard = divide(_density(x), apply("erfc", x))
    return mul(hazard, subtract(hazard, scale(2, x))) if order else hazard


def _hazard_value(order: int, x: arb | acb) -> arb | acb:
    hazard = 2 * (-x * x).exp() / (arb.pi().sqrt() * x.erfc())
    return hazard * (hazard - 2 * x) if order else hazard


def _hazard_slope(order: int, x: Node) -> Node:
    hazard, slope = _hazard(0, x), _hazard(1, x)
    return scale(2, subtract(mul(slope, subtract(hazard, x)), hazard)) if order else slope


define(
    "erf",
    Function(
        arb.erf,
        _density,
        elementary.erf,
        complex=acb.erf,
        cost=8,
        slope=1,
        parity=-1,
        at_infinity=(MINUS_ONE, ONE),
        bound=ONE,
        simplify=lambda x: x.args[0] if x.op == "erfinv" else None,
        expansion=_erf_at_infinity,
    ),
)
define(
    "erfc",
    Function(
        arb.erfc,
        lambda x: negate(_density(x)),
        elementary.erfc,
        floats=approximations.erfc,
        complex=acb.erfc,
        cost=8,
        slope=-1,
        values={ZERO: ONE},
        at_infinity=(TWO, ZERO),
        bound=TWO,
        positive=True,
        expansion=_erfc_at_infinity,
        growth="gaussian",
    ),
)
define(
    "erfinv",
    Function(
        arb.erfinv,
        lambda x: power(_density(apply("erfinv", x)), -1),
        elementary.erfinv,
        complex=in_strip(_complex_erfinv, -1, 1),
        cost=8,
        lower=-1,
        upper=1,
        slope=1,
        parity=-1,
        inverse="erf",
        expansion=_erfinv_at_an_end,
        latex=r"\operatorname{erf}^{-1}",
    ),
)
define(
    "logerfc",
    Function(
        lambda x: x.erfc().log(),
        lambda x: negate(_hazard(0, x)),
        elementary.logerfc,
        floats=approximations.logerfc,
        complex=lambda z: analytic_log(z.erfc()),
        cost=8,
        slope=-1,
        curvature=-1,
        values={ZERO: ZERO},
        identity=_logerfc,
        spelled=_logerfc,
    ),
)
define(
    "erfc_hazard",
    Function(
        _hazard_value,
        _hazard_slope,
        elementary.erfc_hazard,
        floats=approximations.erfc_hazard,
        complex=_hazard_value,
        cost=8,
        positive=True,
        simplify=lambda order, x: None if x.names or x.rows else _hazard_formula(order, x),
        identity=_hazard_formula,
        spelled=_hazard_formula,
    ),
)
READABLE["Phi"] = Readable(
    lambda x: stated.mul(HALF, Node("erfc", (stated.divide(stated.negate(x), stated.sqrt(TWO)),))), growth="gaussian"
)
READABLE["erfcinv"] = Readable(lambda x: Node("erfinv", (stated.subtract(ONE, x),)))
