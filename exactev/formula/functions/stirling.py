"""What Stirling's formula leaves of log gamma, and its derivatives, for x > 0.

It is a Laplace transform of a positive function (Binet), so each derivative keeps its sign and falls in size.
"""

from math import factorial, inf

import numpy as np
from flint import arb, ctx, fmpq

from exactev.arithmetic import elementary
from exactev.arithmetic.balls import ball_polygamma
from exactev.arithmetic.intervals import Intervals
from exactev.arithmetic.rounding import Floats
from exactev.budget import precision
from exactev.formula.algebra import add, log, mul, negate, power, scale, subtract
from exactev.formula.functions.record import Function, Margin, apply, define
from exactev.formula.graph import HALF, PI, Node

_FAR, _TERMS = 16.0, 5
_LEAST = 1e-40
_HALF_LOG_TWO_PI = Intervals.around(0.9189385332046728)


def main_terms(x: Node) -> Node:
    return add(mul(x, log(x)), scale(fmpq(-1, 2), log(x)), negate(x), mul(HALF, log(scale(2, PI))))


def _poles(order: int) -> list[tuple[int, fmpq]]:
    """The powers of x, with their coefficients, in a derivative of the main terms. The first has log x besides."""
    leading = [(1 - order, fmpq((-1) ** order * factorial(order - 2)))] if order > 1 else []
    return [*leading, (-order, fmpq((-1) ** order * factorial(order - 1), 2))]


def _formula(order: int, x: Node) -> Node:
    if not order:
        return subtract(apply("loggamma", x), main_terms(x))
    main = add(*[scale(weight, power(x, degree)) for degree, weight in _poles(order)], *[log(x)] * (order == 1))
    return subtract(Node("polygamma", (x,), order - 1), main)


def _ball(order: int, x: arb) -> arb:
    with precision(3 * ctx.prec):  # the terms cancel
        if not order:
            return x.lgamma() - (x - 0.5) * x.log() + x - (2 * arb.pi()).log() / 2
        main = sum((weight * x**degree for degree, weight in _poles(order)), x.log() if order == 1 else arb(0))
        return ball_polygamma(order - 1, x) - main


def _size_at(order: int, ends: Floats) -> Intervals:
    """Far out, the asymptotic series errs by less than its first term left out, and in that term's direction."""
    x = Intervals.point(np.clip(ends, _LEAST, _FAR))
    if order:
        near = elementary.polygamma(order - 1, x) - (x.log() if order == 1 else Intervals.point(0.0))
        for degree, weight in _poles(order):
            near -= x.power(fmpq(degree)) * Intervals.of_rational(weight)
    else:
        near = elementary.loggamma(x) - (x - Intervals.point(0.5)) * x.log() + x - _HALF_LOG_TWO_PI
    inverse = Intervals.point(np.clip(ends, _FAR, 1e300)).reciprocal()
    weights = [fmpq.bernoulli(n) * fmpq(factorial(n + order - 2), factorial(n)) for n in range(2 * _TERMS, 0, -2)]
    far = Intervals.of_rational(weights[0]).hull(Intervals.point(0.0))
    for weight in weights[1:]:
        far = far * inverse * inverse + Intervals.of_rational(weight)
    far, near = far * inverse.power(fmpq(order + 1)), -near if order % 2 else near
    return near.where(ends < _FAR, far)


def _intervals(order: int, x: Intervals) -> Intervals:
    most = _size_at(order, x.lo)
    least = most if x.lo is x.hi else _size_at(order, x.hi)
    size = Intervals(np.where(x.hi > 1e300, 0.0, np.maximum(least.lo, 0.0)), np.where(x.lo < _LEAST, inf, most.hi))
    return -size if order % 2 else size


define(
    "stirling_remainder",
    Function(
        _ball,
        lambda order, x: Node("stirling_remainder", (x,), order + 1),
        _intervals,
        cost=8,
        domain=lambda _, x: [Margin(x)],
        identity=_formula,
        spelled=_formula,
    ),
)
