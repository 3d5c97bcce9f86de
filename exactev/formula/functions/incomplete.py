"""The incomplete gamma and beta functions.

Smooth formulas hold the logarithms of the regularized P(a, x), Q(a, x) = 1 - P and I(a, b, x). These are distribution
functions of families ordered by likelihood ratio, so each is monotonic in every argument.
"""

import math
from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

from flint import acb, arb, fmpq

from exactev.arithmetic import upper_gamma
from exactev.arithmetic.balls import UNKNOWN, analytic_log
from exactev.arithmetic.corners import each_box, monotonic_bounds, on_balls
from exactev.arithmetic.hypergeometric import beta_tail, gamma_tail, special
from exactev.arithmetic.intervals import Intervals
from exactev.arithmetic.monotonic import AbsolutelyMonotonic
from exactev.formula import stated
from exactev.formula.algebra import add, divide, exp, log, mul, negate, power, scale, sqrt, subtract
from exactev.formula.functions.ends import End, at_most, rising, series
from exactev.formula.functions.gamma import EULER, loggamma, polygamma
from exactev.formula.functions.moments import define_family, moment
from exactev.formula.functions.record import FUNCTIONS, Function, Margin, Shape, apply, define
from exactev.formula.graph import HALF, MINUS_ONE, ONE, TRUE, ZERO, Node, is_integer, number

_LONGEST_SUM = 40
Holds = Callable[[Node], bool]


def _log_chance(tail: Callable[..., tuple[arb, bool]], is_lower: bool, *args: arb) -> arb:
    """Near 1, the digits of the logarithm are those of the complement."""
    value, side = tail(*args)
    return value.log() if side == is_lower else (-value).log1p()


def _beta_between(a: arb, b: arb, *ends: arb) -> arb:
    start, stop = (x if x in (0, 1) else _log_chance(beta_tail, True, a, b, x).exp() for x in ends)
    return stop - start


def _continued(op: str, *args: acb) -> acb:
    form = FUNCTIONS[op].complex
    return form(*args) if form else UNKNOWN


def _complex_q(a: acb, x: acb) -> acb:
    return a * x.log() - x - a.lgamma() + _continued("log_expint", a, x)


def _complex_p(a: acb, x: acb) -> acb:
    if x.real.mid() > a.real.mid() + 1:
        return analytic_log(1 - _complex_q(a, x).exp())
    return a * x.log() - x - (a + 1).lgamma() + _continued("log_hyp1f1", acb(1), a + 1, x)


def _complex_i(a: acb, b: acb, x: acb) -> acb:
    def by_series(p: acb, q: acb, y: acb) -> acb:
        factor = p * y.log() + q * (1 - y).log() + (p + q).lgamma() - (p + 1).lgamma() - q.lgamma()
        return factor + _continued("log_hyp2f1", p + q, acb(1), p + 1, y)

    is_past_the_mean = (x * (a + b + 2) - a - 1).real.mid() > 0
    return analytic_log(1 - by_series(b, a, 1 - x).exp()) if is_past_the_mean else by_series(a, b, x)


def _define_distribution(
    op: str,
    value: Callable[..., arb],
    directions: Sequence[int],
    continued: Callable[..., acb],
    batched: Callable[..., Intervals] | None = None,
    **facts: Any,
) -> None:
    top = 1 if len(directions) == 3 else math.inf
    bounds = partial(monotonic_bounds, value, directions, [*[(0, math.inf)] * (len(directions) - 1), (0, top)])

    def complex_log(*args: acb) -> acb:
        is_inside = all(z.real > 0 for z in args) and args[-1].real < top
        return continued(*args) if is_inside else UNKNOWN

    def one_by_one(*args: Intervals) -> Intervals:
        return each_box(bounds, args, -math.inf, 0.0)

    record = Function(
        lambda *args: on_balls(bounds, args),
        intervals=partial(batched, one_by_one) if batched else one_by_one,
        complex=complex_log,
        cost=64,
        domain=lambda *args: [*map(Margin, args), *[Margin(subtract(ONE, args[-1]))] * (top == 1)],
        sign=lambda *_: MINUS_ONE,
        **facts,
    )
    define(op, record)


def _log_kernel(a: Node, x: Node) -> Node:
    return subtract(mul(a, log(x)), x)


def _complement(logarithm: Node) -> Node:
    return log(subtract(ONE, exp(logarithm)))


def _is_small_whole(node: Node) -> bool:
    return is_integer(node) and 1 <= node.data <= _LONGEST_SUM


def _p_slopes(a: Node, x: Node) -> tuple[Node, Node]:
    in_a = add(log(x), negate(polygamma(0, add(a, ONE))), moment("hyp1f1", 1, ONE, add(a, ONE), x))
    return in_a, exp(add(_log_kernel(subtract(a, ONE), x), negate(loggamma(a)), negate(apply("log_gamma_p", a, x))))


def _p_at_an_end(end: End, a: Node, x: Node) -> Node | None:
    if end.infinite(1):
        return None if end.infinite(0) else _complement(apply("log_gamma_q", a, x))
    if not (end.infinite(0) or end.reaches(0, ZERO) or end.reaches(1, ZERO)):
        return None
    return add(_log_kernel(a, x), negate(loggamma(add(a, ONE))), apply("log_hyp1f1", ONE, add(a, ONE), x))


def _simpler_p(a: Node, x: Node) -> Node | None:
    if a == HALF:
        return log(apply("erf", sqrt(x)))
    is_plain = a == ONE or (_is_small_whole(a) and x.op == "number")  # elsewhere the difference would lose digits
    return _complement(apply("log_gamma_q", a, x)) if is_plain else None


def _q_slopes(a: Node, x: Node) -> tuple[Node, Node]:
    in_a = add(log(x), negate(polygamma(0, a)), moment("expint", 0, a, x))
    return in_a, negate(divide(exp(negate(apply("log_expint", a, x))), x))


def _q_at_an_end(end: End, a: Node, x: Node) -> Node | None:
    if end.infinite(0) and end.infinite(1):
        return None
    if end.infinite(1) or (end.reaches(0, ZERO) and not end.reaches(1, ZERO)):
        return add(_log_kernel(a, x), negate(loggamma(a)), apply("log_expint", a, x))
    return _complement(apply("log_gamma_p", a, x)) if end.infinite(0) or end.reaches(1, ZERO) else None


def _simpler_q(a: Node, x: Node) -> Node | None:
    if a == HALF:
        return log(apply("erfc", sqrt(x)))
    if not _is_small_whole(a):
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
    is_near = a.op == "number" and a.data > -_LONGEST_SUM
    return log(divide(subtract(mul(x, exp(apply("log_expint", add(a, ONE), x))), ONE), a)) if is_near else None


def _expint_by_shifts(count: int, a: Node, x: Node) -> Node:
    ratios = [
        exp(subtract(apply("log_expint", add(a, number(j)), x), apply("log_expint", a, x))) for j in range(count + 1)
    ]
    return add(*[scale((-1) ** j * math.comb(count, j), ratio) for j, ratio in enumerate(ratios)])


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
        return _complement(apply("log_beta_i", b, a, subtract(ONE, x)))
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
    if b == ONE or (_is_small_whole(b) and a.op == "number"):
        rest = subtract(ONE, x)
        terms = [scale(fmpq(1, math.factorial(k)), mul(rising(a, k), power(rest, k))) for k in range(int(b.data.p))]
        return add(mul(a, log(x)), log(add(*terms)))
    return _complement(mul(b, log(subtract(ONE, x)))) if a == ONE else None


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


def _regularized_betainc(a: Node, b: Node, start: Node, stop: Node) -> Node:
    def up_to(first: Node, second: Node, x: Node) -> Node:
        inside = stated.exp(Node("log_beta_i", (first, second, x)))
        return stated.piecewise((stated.at_most(x, ZERO), ZERO), (stated.less(x, ONE), inside), (TRUE, ONE))

    if stop == ONE:
        return up_to(b, a, stated.subtract(ONE, start))
    return up_to(a, b, stop) if start == ZERO else stated.subtract(up_to(a, b, stop), up_to(a, b, start))


def _betainc_domain(a: Node, b: Node, *ends: Node) -> list[Margin]:
    return [Margin(a), Margin(b), *[Margin(margin, ">=") for x in ends for margin in (x, subtract(ONE, x))]]


_define_distribution(
    "log_gamma_p",
    partial(_log_chance, gamma_tail, True),
    (-1, 1),
    _complex_p,
    derivative=_p_slopes,
    # The density is log-concave or falls, and that of log x is log-concave.
    shape=lambda _, place, a, x: Shape(-1, 1, -1) if place else Shape(0, -1),
    simplify=_simpler_p,
    expansion=_p_at_an_end,
    spelled=lambda a, x: subtract(log(Node("lowergamma", (a, x))), loggamma(a)),
)
_define_distribution(
    "log_gamma_q",
    partial(_log_chance, gamma_tail, False),
    (1, -1),
    _complex_q,
    upper_gamma.log_q,
    derivative=_q_slopes,
    shape=_q_shape,
    simplify=_simpler_q,
    expansion=_q_at_an_end,
    spelled=lambda a, x: subtract(log(Node("uppergamma", (a, x))), loggamma(a)),
)
_define_distribution(
    "log_beta_i",
    partial(_log_chance, beta_tail, True),
    (-1, 1, 1),
    _complex_i,
    derivative=_i_slopes,
    # For b >= 1 the density is log-concave or falls.
    shape=lambda holds, place, a, b, x: Shape(-1, 1) if place == 2 and holds(subtract(b, ONE)) else Shape(),
    simplify=_simpler_i,
    expansion=_i_at_an_end,
    spelled=lambda a, b, x: log(Node("betainc_regularized", (a, b, ZERO, x))),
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
_user = partial(Function, cost=64, growth="exponential")
define(
    "lowergamma",
    _user(
        lambda a, x: arb(0) if x.is_zero() else a.gamma() * _log_chance(gamma_tail, True, a, x).exp(),
        arity=2,
        domain=lambda a, x: [Margin(a), Margin(x, ">=")],
        definition=_lowergamma,
        latex=r"\gamma",
    ),
)
define(
    "uppergamma",
    _user(
        lambda a, x: special("gamma_upper", x, a),
        arity=2,
        domain=lambda a, x: [Margin(x, ">=")],
        definition=_uppergamma,
        latex=r"\Gamma",
    ),
)
define(
    "betainc",
    _user(
        lambda a, b, *ends: _beta_between(a, b, *ends) * a.gamma() * b.gamma() / (a + b).gamma(),
        arity=4,
        domain=_betainc_domain,
        definition=lambda a, b, *ends: stated.mul(stated.beta(a, b), _regularized_betainc(a, b, *ends)),
        latex=lambda a, b, start, stop: (f"B_{{({start}, {stop})}}", [a, b]),
    ),
)
define(
    "betainc_regularized",
    _user(
        _beta_between,
        arity=4,
        domain=_betainc_domain,
        definition=_regularized_betainc,
        latex=lambda a, b, start, stop: (f"I_{{({start}, {stop})}}", [a, b]),
    ),
)
define(
    "expint",
    _user(
        lambda n, x: special("expint", x, n),
        arity=2,
        domain=lambda n, x: [Margin(x, ">=")],
        definition=_expint,
        latex=lambda n, x: (f"E_{{{n}}}", [x]),
    ),
)
