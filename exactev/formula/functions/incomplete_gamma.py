"""The incomplete gamma functions. Smooth formulas hold the logarithms of the regularized P(a, x) and Q = 1 - P."""

import math
from collections.abc import Callable
from functools import partial

from flint import acb, arb, fmpq

from exactev.arithmetic import upper_gamma
from exactev.arithmetic.balls import analytic_log
from exactev.arithmetic.hypergeometric import gamma_tail, special
from exactev.arithmetic.monotonic import AbsolutelyMonotonic
from exactev.formula import stated
from exactev.formula.algebra import add, divide, exp, log, mul, negate, power, scale, sqrt, subtract
from exactev.formula.functions.ends import End, at_most, rising, series
from exactev.formula.functions.gamma import EULER, loggamma, polygamma
from exactev.formula.functions.moments import define_family, moment
from exactev.formula.functions.record import Margin, Shape, apply, define
from exactev.formula.functions.tails import (
    LONGEST_SUM,
    as_written,
    complex_value,
    define_distribution,
    is_small_whole,
    log_chance,
    log_complement,
)
from exactev.formula.graph import HALF, ONE, TRUE, ZERO, Node, number

Holds = Callable[[Node], bool]


def _complex_q(a: acb, x: acb) -> acb:
    return a * x.log() - x - a.lgamma() + complex_value("log_expint", a, x)


def _complex_p(a: acb, x: acb) -> acb:
    if x.real.mid() > a.real.mid() + 1:
        return analytic_log(1 - _complex_q(a, x).exp())
    return a * x.log() - x - (a + 1).lgamma() + complex_value("log_hyp1f1", acb(1), a + 1, x)


def _log_kernel(a: Node, x: Node) -> Node:
    return subtract(mul(a, log(x)), x)


def _p_slopes(a: Node, x: Node) -> tuple[Node, Node]:
    in_a = add(log(x), negate(polygamma(0, add(a, ONE))), moment("hyp1f1", 1, ONE, add(a, ONE), x))
    return in_a, exp(add(_log_kernel(subtract(a, ONE), x), negate(loggamma(a)), negate(apply("log_gamma_p", a, x))))


def _p_at_an_end(end: End, a: Node, x: Node) -> Node | None:
    if end.infinite(1):
        return None if end.infinite(0) else log_complement(apply("log_gamma_q", a, x))
    if not (end.infinite(0) or end.reaches(0, ZERO) or end.reaches(1, ZERO)):
        return None
    return add(_log_kernel(a, x), negate(loggamma(add(a, ONE))), apply("log_hyp1f1", ONE, add(a, ONE), x))


def _simpler_p(a: Node, x: Node) -> Node | None:
    if a == HALF:
        return log(apply("erf", sqrt(x)))
    is_plain = a == ONE or (is_small_whole(a) and x.op == "number")  # elsewhere the difference would lose digits
    return log_complement(apply("log_gamma_q", a, x)) if is_plain else None


def _q_slopes(a: Node, x: Node) -> tuple[Node, Node]:
    in_a = add(log(x), negate(polygamma(0, a)), moment("expint", 0, a, x))
    return in_a, negate(divide(exp(negate(apply("log_expint", a, x))), x))


def _q_at_an_end(end: End, a: Node, x: Node) -> Node | None:
    if end.infinite(0) and end.infinite(1):
        return None
    if end.infinite(1) or (end.reaches(0, ZERO) and not end.reaches(1, ZERO)):
        return add(_log_kernel(a, x), negate(loggamma(a)), apply("log_expint", a, x))
    return log_complement(apply("log_gamma_p", a, x)) if end.infinite(0) or end.reaches(1, ZERO) else None


def _simpler_q(a: Node, x: Node) -> Node | None:
    if a == HALF:
        return log(apply("erfc", sqrt(x)))
    if not is_small_whole(a):
        return None
    return subtract(log(add(*[scale(fmpq(1, math.factorial(k)), power(x, k)) for k in range(int(a.data.p))])), x)


def _q_shape(holds: Holds, place: int, a: Node, x: Node) -> Shape:
    """The density is log-concave for a >= 1 and log-convex for a <= 1, and that of log x is always log-concave."""
    return Shape(-1 if holds(subtract(a, ONE)) else int(holds(subtract(ONE, a))), -1, -1) if place else Shape(0, 1)


def _expint_at_an_end(end: End, a: Node, x: Node) -> Node | None:
    if end.infinite(1) > 0 and not end.infinite(0):
        # By parts. What is left is the next term times x U(a - n, x), which is at most x/(x - max(a, 0)).
        terms = [rising(subtract(ONE, a), k) for k in range(end.terms + 1)]
        terms[-1] = scale(2, terms[-1])
        return log(series(power(x, -1), negate(power(x, -1)), terms, subtract(x, scale(2, a))))
    if end.infinite(1) or end.infinite(0) < 0 or not (end.infinite(0) or end.reaches(1, ZERO)):
        return None
    if end.infinite(0) or end.sign(end.limits[0]) > 0:
        return add(apply("log_gamma_q", a, x), loggamma(a), negate(_log_kernel(a, x)))
    if a == ZERO:
        return add(x, log(add(negate(log(x)), negate(EULER), at_most(x))))
    is_near = a.op == "number" and a.data > -LONGEST_SUM
    return log(divide(subtract(mul(x, exp(apply("log_expint", add(a, ONE), x))), ONE), a)) if is_near else None


def _expint_by_shifts(count: int, a: Node, x: Node) -> Node:
    ratios = [
        exp(subtract(apply("log_expint", add(a, number(j)), x), apply("log_expint", a, x))) for j in range(count + 1)
    ]
    return add(*[scale((-1) ** j * math.comb(count, j), ratio) for j, ratio in enumerate(ratios)])


def _lowergamma(a: Node, x: Node) -> Node:
    inside = stated.mul(stated.gamma(a), stated.exp(Node("log_gamma_p", (a, x))))
    return stated.piecewise((stated.less(ZERO, x), inside), (TRUE, ZERO))


def _uppergamma(a: Node, x: Node) -> Node:
    is_inside, has_shape = stated.less(ZERO, x), stated.less(ZERO, a)
    tail = stated.piecewise((is_inside, stated.exp(Node("log_gamma_q", (a, x)))), (TRUE, ONE))
    by_expint = stated.mul(stated.power(x, a), stated.exp(stated.subtract(Node("log_expint", (a, x)), x)))
    return stated.piecewise((has_shape, stated.mul(stated.gamma(a), tail)), (is_inside, by_expint))


def _expint(n: Node, x: Node) -> Node:
    excess = stated.subtract(n, ONE)
    is_finite_at_zero = stated.all_of(stated.at_most(x, ZERO), stated.less(ZERO, excess))
    by_gamma = stated.mul(stated.power(x, excess), _uppergamma(stated.negate(excess), x))
    return stated.piecewise((is_finite_at_zero, stated.divide(ONE, excess)), (TRUE, by_gamma))


define_distribution(
    "log_gamma_p",
    partial(log_chance, gamma_tail, True),
    (-1, 1),
    _complex_p,
    derivative=_p_slopes,
    # The density is log-concave or falls, and that of log x is log-concave.
    shape=lambda _, place, a, x: Shape(-1, 1, -1) if place else Shape(0, -1),
    simplify=_simpler_p,
    expansion=_p_at_an_end,
    spelled=lambda a, x: subtract(log(Node("lowergamma", (a, x))), loggamma(a)),
)
define_distribution(
    "log_gamma_q",
    partial(log_chance, gamma_tail, False),
    (1, -1),
    _complex_q,
    upper_gamma.log_q,
    derivative=_q_slopes,
    shape=_q_shape,
    simplify=_simpler_q,
    expansion=_q_at_an_end,
    spelled=lambda a, x: subtract(log(Node("uppergamma", (a, x))), loggamma(a)),
)
define_family(
    "expint",
    # U(a, x) = x^-a exp(x) uppergamma(a, x) is the integral over t > 1 of t^(a - 1) exp(-x (t - 1)), for any real a.
    AbsolutelyMonotonic(
        lambda a, x: x.exp() * special("expint", x, 1 - a),
        directions=(1, -1),
        limits=((-math.inf, math.inf), (0, math.inf)),
    ),
    domain=lambda a, x: [Margin(x)],
    spelled=lambda a, x: subtract(log(Node("uppergamma", (a, x))), _log_kernel(a, x)),
    by_shifts=_expint_by_shifts,
    batched=(upper_gamma.log_u, upper_gamma.moment),
    convex_in=(0,),
    shape=lambda _, place, a, x: Shape(1, -1 if place else 1),
    expansion=_expint_at_an_end,
)
define(
    "lowergamma",
    as_written(
        lambda a, x: arb(0) if x.is_zero() else a.gamma() * log_chance(gamma_tail, True, a, x).exp(),
        arity=2,
        domain=lambda a, x: [Margin(a), Margin(x, ">=")],
        definition=_lowergamma,
        latex=r"\gamma",
    ),
)
define(
    "uppergamma",
    as_written(
        lambda a, x: special("gamma_upper", x, a),
        arity=2,
        domain=lambda a, x: [Margin(x, ">=")],
        definition=_uppergamma,
        latex=r"\Gamma",
    ),
)
define(
    "expint",
    as_written(
        lambda n, x: special("expint", x, n),
        arity=2,
        domain=lambda n, x: [Margin(x, ">=")],
        definition=_expint,
        latex=lambda n, x: (f"E_{{{n}}}", [x]),
    ),
)
