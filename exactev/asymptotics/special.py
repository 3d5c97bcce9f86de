"""The other functions of a series: Taylor's series at a regular point, and an identity or a classical series elsewhere.

Each asymptotic series here envelops its function for every positive argument: the error is at most the first term
left out. The reciprocal of a large argument has finite bounds only on tails where the argument keeps its sign.
"""

from collections.abc import Callable
from math import factorial, prod

from flint import fmpq

from exactev.asymptotics.coefficients import UNITY, Coefficient, add_up, times
from exactev.asymptotics.elementary import exp, log, power
from exactev.asymptotics.monomials import UNIT
from exactev.asymptotics.series import Lead, Lost, Ring, Series
from exactev.asymptotics.taylor import compose, germ_of
from exactev.errors import Unable
from exactev.formula import algebra
from exactev.formula.graph import PI

_HALF = fmpq(1, 2)
_HALF_PI = algebra.scale(_HALF, PI)
_HALF_LOG_TWO_PI = algebra.scale(_HALF, algebra.log(algebra.scale(2, PI)))
_INVERSE_ROOT_PI = algebra.power(PI, -_HALF)
_BOUNDED = {"sin": UNITY, "cos": UNITY, "tanh": UNITY, "erf": UNITY, "erfc": fmpq(2), "atan": _HALF_PI}


def apply(function: str, argument: Series, order: int | None = None) -> Series:
    """Any function but exp and log. `order` is that of a polygamma."""
    if function == "tan":
        return apply("sin", argument) * _reciprocal(apply("cos", argument))
    try:
        trend = argument.trend()
    except Lost:
        if function in _BOUNDED and argument.ring.oscillates:
            return _oscillation(function, argument.ring)
        raise
    if isinstance(trend, Lead):
        return _at_infinity(function, argument, trend.sign, order)
    centre, offset = trend
    sign = argument.ring.order.sign
    if not offset.is_zero and offset.is_steady():
        if function in ("loggamma", "polygamma") and not sign(centre):
            return _at_pole(argument, order)
        if function in ("asin", "acos", "atanh", "acosh"):
            for side in (1,) if function == "acosh" else (1, -1):
                if not sign(add_up((centre, fmpq(-side)))):
                    return _at_branch_point(function, argument, side)
    return compose(germ_of(function, order, centre), offset)


def _oscillation(function: str, ring: Ring) -> Series:
    ring.oscillates = True
    return ring.error([(UNIT, (_BOUNDED[function],))])


def _reciprocal(series: Series) -> Series:
    return power(series, -UNITY)


def _at_infinity(function: str, y: Series, sign: int, order: int | None) -> Series:
    ring, size = y.ring, y.scaled(fmpq(sign))
    if function in ("sin", "cos"):
        return _oscillation(function, ring)
    if function in ("sinh", "cosh"):
        return (exp(y) + exp(-y).scaled(UNITY if function == "cosh" else -UNITY)).scaled(_HALF)
    if function == "tanh":
        return (_reciprocal(exp(size.scaled(fmpq(-2))) + 1).scaled(fmpq(2)) - 1).scaled(fmpq(sign))
    if function == "atan":
        return ring.term(times(fmpq(sign), _HALF_PI)) - apply("atan", _reciprocal(y))
    if function == "asinh":
        return log(size + power(y * y + 1, _HALF)).scaled(fmpq(sign))
    if function == "erf":
        return (_erfc(size) - 1).scaled(fmpq(-sign))
    if function == "erfc":
        return _erfc(y) if sign > 0 else -_erfc(size) + 2
    if sign > 0 and function == "acosh":
        return _acosh(y)
    if sign > 0 and function in ("loggamma", "polygamma"):
        return _loggamma(y) if order is None else _polygamma(y, order)
    raise Unable(f"no series is known for {function} of an argument that tends to {'-oo' if sign < 0 else 'oo'}")


def _at_branch_point(function: str, y: Series, side: int) -> Series:
    if function == "acosh":
        return _acosh(y)
    if function == "atanh":
        return (log(y + 1) - log(-y + 1)).scaled(_HALF)
    right_angle = y.ring.term(_HALF_PI)
    half_angle = apply("asin", power((y.scaled(fmpq(-side)) + 1).scaled(_HALF), _HALF))
    asin = (right_angle - half_angle.scaled(fmpq(2))).scaled(fmpq(side))
    return asin if function == "asin" else right_angle - asin


def _acosh(y: Series) -> Series:
    return log(y + power(y * y - 1, _HALF))


def _at_pole(y: Series, order: int | None) -> Series:
    """By gamma(y + 1) = y gamma(y)."""
    if order is None:
        return apply("loggamma", y + 1) - log(y)
    pole = power(y, fmpq(-order - 1)).scaled(fmpq((-1) ** order * factorial(order)))
    return apply("polygamma", y + 1, order) - pole


def _enveloping(first: Series, w: Series, coefficient: Callable[[int], Coefficient]) -> Series:
    """The sum over k >= 0 of coefficient(k) first w^(2k), with the first term left out as its error."""
    count = (w.ring.length + 1) // 2
    summands, term, square = [], first, w * w
    for k in range(count):
        summands.append(term.scaled(coefficient(k)))
        term = term.times(square, max(1, w.ring.length - 2 * k - 2))
    return w.ring.sum([*summands, term.size_to(1, coefficient(count))])


def _erfc(y: Series) -> Series:
    w = _reciprocal(y)
    series = _enveloping(w, w, lambda k: fmpq(prod(range(1, 2 * k, 2)), (-2) ** k))
    return (exp(-(y * y)) * series).scaled(_INVERSE_ROOT_PI)


def _loggamma(y: Series) -> Series:
    ring, w = y.ring, _reciprocal(y)
    series = _enveloping(w, w, lambda k: fmpq.bernoulli(2 * k + 2) / ((2 * k + 2) * (2 * k + 1)))
    return ring.sum([(y + ring.term(-_HALF)) * log(y), -y, ring.term(_HALF_LOG_TWO_PI), series])


def _polygamma(y: Series, order: int) -> Series:
    """Stirling's series, differentiated order + 1 times."""
    w = _reciprocal(y)
    main = power(w, fmpq(order)).scaled(fmpq(factorial(order - 1))) if order else -log(y)
    second = power(w, fmpq(order + 1))
    series = _enveloping(
        second * w, w, lambda k: fmpq.bernoulli(2 * k + 2) * fmpq(factorial(2 * k + order + 1), factorial(2 * k + 2))
    )
    return y.ring.sum([main, second.scaled(fmpq(factorial(order), 2)), series]).scaled(fmpq((-1) ** (order + 1)))
