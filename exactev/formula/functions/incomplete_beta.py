"""The incomplete beta function. Smooth formulas hold the logarithm of the regularized I(a, b, x)."""

import math
from functools import partial

from flint import acb, arb, fmpq

from exactev.arithmetic.balls import analytic_log
from exactev.arithmetic.hypergeometric import beta_tail
from exactev.formula import stated
from exactev.formula.algebra import add, divide, exp, log, mul, negate, power, scale, subtract
from exactev.formula.functions.ends import End, at_most, rising
from exactev.formula.functions.gamma import loggamma, polygamma
from exactev.formula.functions.moments import moment
from exactev.formula.functions.record import Margin, Shape, apply, define
from exactev.formula.functions.tails import (
    as_written,
    complex_value,
    define_distribution,
    is_small_whole,
    log_chance,
    log_complement,
)
from exactev.formula.graph import HALF, ONE, TRUE, ZERO, Node


def _beta_between(a: arb, b: arb, *ends: arb) -> arb:
    start, stop = (x if x in (0, 1) else log_chance(beta_tail, True, a, b, x).exp() for x in ends)
    return stop - start


def _complex_i(a: acb, b: acb, x: acb) -> acb:
    def by_series(p: acb, q: acb, y: acb) -> acb:
        factor = p * y.log() + q * (1 - y).log() + (p + q).lgamma() - (p + 1).lgamma() - q.lgamma()
        return factor + complex_value("log_hyp2f1", p + q, acb(1), p + 1, y)

    is_past_the_mean = (x * (a + b + 2) - a - 1).real.mid() > 0
    return analytic_log(1 - by_series(b, a, 1 - x).exp()) if is_past_the_mean else by_series(a, b, x)


def _log_beta(a: Node, b: Node) -> Node:
    return add(loggamma(a), loggamma(b), negate(loggamma(add(a, b))))


def _log_beta_density(a: Node, b: Node, x: Node) -> Node:
    return add(mul(subtract(a, ONE), log(x)), mul(subtract(b, ONE), log(subtract(ONE, x))), negate(_log_beta(a, b)))


def _i_slopes(a: Node, b: Node, x: Node) -> tuple[Node, Node, Node]:
    """From I = x^a (1 - x)^b 2F1(a + b, 1; a + 1; x)/(a beta(a, b))."""
    in_series = [moment("hyp2f1", place, add(a, b), ONE, add(a, ONE), x) for place in (0, 2)]
    shared = add(polygamma(0, add(a, b)), in_series[0])
    return (
        add(shared, log(x), negate(polygamma(0, add(a, ONE))), in_series[1]),
        add(shared, log(subtract(ONE, x)), negate(polygamma(0, b))),
        exp(subtract(_log_beta_density(a, b, x), apply("log_beta_i", a, b, x))),
    )


def _i_at_an_end(end: End, a: Node, b: Node, x: Node) -> Node | None:
    if end.infinite(0) and end.infinite(1):
        return None
    if end.infinite(1) or (end.reaches(2, ONE) and not end.infinite(0)):
        return log_complement(apply("log_beta_i", b, a, subtract(ONE, x)))
    if end.infinite(0):  # in the series, the ratios of terms lie between x and x (a + b)/(a + 1)
        room, geometric = subtract(ONE, divide(mul(x, add(a, b)), add(a, ONE))), power(subtract(ONE, x), -1)
        series = log(add(geometric, at_most(subtract(power(room, -1), geometric), room)))
    elif any(end.reaches(place, ZERO) for place in range(3)):
        series = apply("log_hyp2f1", add(a, b), ONE, add(a, ONE), x)
    else:
        return None
    return add(_log_beta_density(a, b, x), log(x), log(subtract(ONE, x)), negate(log(a)), series)


def _simpler_i(a: Node, b: Node, x: Node) -> Node | None:
    """With a whole b it is a tail of the negative binomial distribution."""
    if a == b and x == HALF:
        return log(HALF)
    if b == ONE or (is_small_whole(b) and a.op == "number"):
        rest = subtract(ONE, x)
        terms = [scale(fmpq(1, math.factorial(k)), mul(rising(a, k), power(rest, k))) for k in range(int(b.data.p))]
        return add(mul(a, log(x)), log(add(*terms)))
    return log_complement(mul(b, log(subtract(ONE, x)))) if a == ONE else None


def _regularized_betainc(a: Node, b: Node, start: Node, stop: Node) -> Node:
    def up_to(first: Node, second: Node, x: Node) -> Node:
        inside = stated.exp(Node("log_beta_i", (first, second, x)))
        return stated.piecewise((stated.at_most(x, ZERO), ZERO), (stated.less(x, ONE), inside), (TRUE, ONE))

    if stop == ONE:
        return up_to(b, a, stated.subtract(ONE, start))
    return up_to(a, b, stop) if start == ZERO else stated.subtract(up_to(a, b, stop), up_to(a, b, start))


def _betainc_domain(a: Node, b: Node, *ends: Node) -> list[Margin]:
    return [Margin(a), Margin(b), *[Margin(margin, ">=") for x in ends for margin in (x, subtract(ONE, x))]]


define_distribution(
    "log_beta_i",
    partial(log_chance, beta_tail, True),
    (-1, 1, 1),
    _complex_i,
    derivative=_i_slopes,
    # For b >= 1 the density is log-concave or falls.
    shape=lambda holds, place, a, b, x: Shape(-1, 1) if place == 2 and holds(subtract(b, ONE)) else Shape(),
    simplify=_simpler_i,
    expansion=_i_at_an_end,
    spelled=lambda a, b, x: log(Node("betainc_regularized", (a, b, ZERO, x))),
)
define(
    "betainc",
    as_written(
        lambda a, b, *ends: _beta_between(a, b, *ends) * a.gamma() * b.gamma() / (a + b).gamma(),
        arity=4,
        domain=_betainc_domain,
        definition=lambda a, b, *ends: stated.mul(stated.beta(a, b), _regularized_betainc(a, b, *ends)),
        latex=lambda a, b, start, stop: (f"B_{{({start}, {stop})}}", [a, b]),
    ),
)
define(
    "betainc_regularized",
    as_written(
        _beta_between,
        arity=4,
        domain=_betainc_domain,
        definition=_regularized_betainc,
        latex=lambda a, b, start, stop: (f"I_{{({start}, {stop})}}", [a, b]),
    ),
)
