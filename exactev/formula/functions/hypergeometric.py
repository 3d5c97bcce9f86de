"""The hypergeometric functions 1F1 and 2F1, which users write as hyper((a,), (b,), x) and hyper((a, b), (c,), x).

Where the series has positive terms, or Kummer's or Pfaff's transformation gives it them, it is absolutely monotonic and
has tight bounds. Elsewhere its bounds are Arb's, and the node's data holds the orders of its derivatives.
"""

import math
from collections.abc import Sequence

from flint import acb, arb, fmpq

from exactev.arithmetic.balls import UNKNOWN
from exactev.arithmetic.cauchy import holomorphic_derivative
from exactev.arithmetic.hypergeometric import hypergeometric, special
from exactev.arithmetic.monotonic import AbsolutelyMonotonic, Orders, raised
from exactev.formula import stated
from exactev.formula.algebra import add, divide, exp, log, mul, negate, power, real_power, scale, subtract
from exactev.formula.functions.ends import End, at_most, rising, series, tricomi_series
from exactev.formula.functions.gamma import loggamma
from exactev.formula.functions.moments import define_family, derivative_at
from exactev.formula.functions.record import READABLE, Function, Margin, Readable, Shape, Written, apply, define
from exactev.formula.graph import ONE, TRUE, TWO, ZERO, Node, is_integer, number

_LONGEST_POLYNOMIAL = 100


def _family(args: Sequence[object]) -> str:
    return f"hyp{len(args) - 2}f1"


def _value(*args: arb) -> arb:
    return hypergeometric(args[:-2], args[-2], args[-1])


def _complex(*args: acb) -> acb:
    """Arb gives no finite value on a ball that holds a pole in the lower parameter."""
    *parameters, z = args
    return special(f"hypgeom_{len(args) - 2}f1", z, *parameters) if len(args) == 3 or z.real < 1 else UNKNOWN


def _coefficient(upper: Sequence[Node], lower: Sequence[Node], k: int) -> Node:
    return divide(mul(ONE, *[rising(a, k) for a in upper]), mul(*[rising(b, k) for b in lower]))


def leading_terms(end: End, upper: Sequence[Node], lower: Sequence[Node], x: Node) -> Node:
    """The series, for positive parameters of which one is lower. Once each term is under half of the one before, the
    rest is under twice its first; (a + k)/(k + 1) <= a + 1, and (b + k)/(c + k) <= 1 + b/c."""
    terms = [scale(fmpq(1, math.factorial(k)), _coefficient(upper, lower, k)) for k in range(end.terms + 2)]
    growth = divide(mul(ONE, *[add(a, b) for a, b in zip(upper, (ONE, *lower), strict=False)]), *lower)
    return series(ONE, x, [*terms[:-1], scale(2, terms[-1])], subtract(ONE, scale(4, power(mul(growth, x), 2))))


def _at_an_end(end: End, *args: Node) -> Node | None:
    *upper, lower, x = args
    if any(end.infinite(place) for place in range(len(upper))):
        return None
    if end.reaches(-1, ZERO) or (len(upper) == 1 and end.infinite(-2) > 0 and not end.infinite(-1)):
        return log(leading_terms(end, upper, [lower], x))
    if end.infinite(-2):
        return None
    if len(upper) == 2:
        return _gauss_at_one(end, *args) if end.reaches(-1, ONE) else None
    if end.infinite(-1) <= 0:
        return None
    # DLMF 13.2.41, in whose second term |1/gamma(b - a)| <= gamma(1 + a) + 2.
    a, b = upper[0], lower
    weight = mul(exp(loggamma(a)), add(exp(loggamma(add(a, ONE))), TWO), exp(negate(x)))
    second = mul(weight, real_power(x, subtract(b, scale(2, a))), tricomi_series(0, a, add(a, ONE, negate(b)), x, -1))
    first = tricomi_series(end.terms, subtract(ONE, a), subtract(b, a), x, 1)
    return add(loggamma(b), negate(loggamma(a)), x, mul(subtract(a, b), log(x)), log(add(first, second)))


def _gauss_at_one(end: End, a: Node, b: Node, c: Node, x: Node) -> Node | None:
    """For s = c - a - b > 0 and c > b > 0, Euler's integral makes F(x)/F(1) the mean of (1 + u)^-a, where u is 1 - x
    times a beta prime variate of shapes b and s. That power is within 2^|a| u^d of 1 for 0 < d <= 1, or if a < 0 within
    2^|a| (u^d + u^-a). Euler's transformation turns a negative s round."""
    excess, rest = add(c, negate(a), negate(b)), subtract(ONE, x)
    if any(parameter.names for parameter in (a, b, c)) or not (side := end.sign(excess)):
        return None
    factor = mul(excess, log(rest)) if side < 0 else ZERO
    if side < 0:
        a, b = sorted([subtract(c, a), subtract(c, b)], key=end.sign)
        excess = negate(excess)
    if end.sign(b) <= 0:
        return None

    def mean(d: Node) -> Node:
        logs = loggamma(add(b, d)), loggamma(subtract(excess, d)), negate(loggamma(b)), negate(loggamma(excess))
        return mul(exp(add(*logs)), real_power(rest, d))

    means = [mean(divide(excess, add(excess, ONE))), *([mean(negate(a))] if end.sign(a) < 0 else [])]
    error = at_most(mul(real_power(TWO, scale(end.sign(a), a)), add(*means)))
    at_one = add(loggamma(c), loggamma(excess), negate(loggamma(subtract(c, a))), negate(loggamma(subtract(c, b))))
    return add(factor, at_one, log(add(ONE, error)))


def _by_shifts(count: int, *args: Node) -> Node:
    op, shifted = f"log_{_family(args)}", [add(parameter, number(count)) for parameter in args[:-1]]
    ratio = exp(subtract(apply(op, *shifted, args[-1]), apply(op, *args)))
    return mul(_coefficient(args[:-2], args[-2:-1], count), ratio)


def _simpler(*args: Node) -> Node | None:
    *upper, lower, x = args
    if x == ZERO:
        return ZERO
    if lower not in upper:
        return None
    upper.remove(lower)
    return negate(mul(upper[0], log(subtract(ONE, x)))) if upper else x


def _below_one(args: Sequence[Node]) -> list[Margin]:
    return [Margin(subtract(ONE, args[-1]))] if len(args) == 4 else []


def _general(*args: Node) -> Node:
    return Node("general_hyper", args, (0,) * len(args))


def _general_slopes(orders: Orders, *args: Node) -> list[Node]:
    slopes = [Node("general_hyper", args, raised(orders, place)) for place in range(len(args))]
    if not any(orders):
        shifted = _general(*[add(parameter, ONE) for parameter in args[:-1]], args[-1])
        slopes[-1] = mul(_coefficient(args[:-2], args[-2:-1], 1), shifted)
    return slopes


def _general_spelled(orders: Orders, *args: Node) -> Node:
    whole = Node("hyper", args)
    return derivative_at(lambda *variables: Node("hyper", variables), orders, args) if any(orders) else whole


def _polynomial(degree: int, *args: Node) -> Node:
    *upper, lower, x = args
    terms = [ONE]
    for k in map(number, range(degree)):
        below = stated.mul(stated.add(lower, k), stated.add(k, ONE))
        terms.append(stated.mul(terms[-1], *[stated.add(a, k) for a in upper], stated.divide(ONE, below)))
    return stated.add(*[stated.mul(term, stated.power(x, number(k))) for k, term in enumerate(terms)])


def _definition(*args: Node) -> Node:
    *upper, c, x = args
    if degrees := [int(-a.data.p) for a in upper if is_integer(a) and 0 <= -a.data <= _LONGEST_POLYNOMIAL]:
        return _polynomial(min(degrees), *args)

    def positive(factor: Node, parameters: list[Node], argument: Node, side: Node) -> tuple[Node, Node]:
        condition = stated.all_of(*[stated.less(ZERO, each) for each in (*parameters, c)], side)
        return condition, stated.mul(factor, stated.exp(Node(f"log_{_family(args)}", (*parameters, c, argument))))

    rightwards, leftwards = stated.at_most(ZERO, x), stated.at_most(x, ZERO)
    cases = [positive(ONE, upper, x, rightwards)]
    if len(upper) == 1:
        cases.append(positive(stated.exp(x), [stated.subtract(c, upper[0])], stated.negate(x), leftwards))
    else:
        rest = stated.subtract(ONE, x)
        for a, b in (upper, upper[::-1]):
            image = stated.divide(stated.negate(x), rest)
            cases.append(positive(stated.power(rest, stated.negate(a)), [a, stated.subtract(c, b)], image, leftwards))
        cases.insert(0, (stated.equal(x, ONE), _gauss_sum(*args[:-1])))
    has_value = stated.any_of(stated.less(ZERO, c), *[stated.opposite(stated.whole(c))] * (not c.names))
    return stated.piecewise(*cases, (has_value, _general(*args)))


def _gauss_sum(a: Node, b: Node, c: Node) -> Node:
    first, second = stated.subtract(c, a), stated.subtract(c, b)
    excess = stated.subtract(first, b)
    above, below = (stated.mul(*map(stated.gamma, pair)) for pair in ((c, excess), (first, second)))
    vanishes = stated.any_of(*[stated.all_of(stated.at_most(x, ZERO), stated.whole(x)) for x in (first, second)])
    value = stated.piecewise((vanishes, stated.mul(ZERO, above)), (TRUE, stated.divide(above, below)))
    return stated.piecewise((stated.less(ZERO, excess), value))


def _written(*args: Node) -> Written:
    return "hyper", [args[:-2], args[-2:-1], args[-1]]


for _size in (3, 4):
    _uppers = _size - 2
    define_family(
        _family(range(_size)),
        AbsolutelyMonotonic(
            _value,
            directions=(*[1] * _uppers, -1, 1),
            limits=(*[(0, math.inf)] * (_size - 1), (0, math.inf if _uppers == 1 else 1)),
            powers=(*range(_uppers), _size - 1),
            continued=_complex,
        ),
        domain=lambda *args: [*map(Margin, args[:-1]), *_below_one(args)],
        spelled=lambda *args: log(Node("hyper", args)),
        by_shifts=_by_shifts,
        convex_in=(_uppers,),
        # Each term is log-linear in log x.
        shape=lambda holds, place, *args: Shape(0, 1, 1) if place == len(args) - 1 and holds(args[-1]) else Shape(),
        simplify=_simpler,
        expansion=_at_an_end,
    )
define(
    "general_hyper",
    Function(
        lambda orders, *args: holomorphic_derivative(_complex, orders, args) if any(orders) else _value(*args),
        _general_slopes,
        complex=lambda orders, *args: UNKNOWN if any(orders) else _complex(*args),
        cost=64,
        # A free lower parameter is positive, so 0 is the one pole that it can tend to.
        domain=lambda _, *args: [Margin(args[-2], ">" if args[-2].names else "!="), *_below_one(args)],
        simplify=lambda orders, *args: ONE if args[-1] == ZERO and not any(orders) else None,
        spelled=_general_spelled,
    ),
)
define(
    "hyper",
    Function(
        _value,
        cost=64,
        definition=_definition,
        written=_written,
        latex=lambda upper, lower, x: (f"{{}}_{{{len(upper)}}}F_{{1}}", [f"{', '.join(upper)}; {lower[0]}; {x}"]),
    ),
)
READABLE["hyper"] = Readable(lambda *args: Node("hyper", args), 3, 4, "exponential")
