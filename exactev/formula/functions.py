"""The smooth functions of one argument. Each states its value, derivative, domain and shape here, and only here."""

from collections.abc import Callable
from dataclasses import dataclass, field

from flint import arb, fmpq

from exactev.formula import algebra
from exactev.formula.algebra import add, divide, exp, mul, negate, power, scale, split_coefficient, sqrt, subtract
from exactev.formula.graph import HALF, MINUS_ONE, ONE, PI, ZERO, Node, is_integer, number

EXPANDED_FACTORIAL = 300
WAVES = ("sin", "cos", "tan")


@dataclass(frozen=True)
class Function:
    """Its batched interval form is the function of the same name in `exactev.arithmetic.elementary`."""

    ball: Callable[[arb], arb]
    derivative: Callable[[Node], Node]
    lower: int | None = None  # the domain's ends, where it has any
    upper: int | None = None
    closed: bool = False  # whether it has a value at those ends
    slope: int = 0  # 1 if strictly increasing, -1 if strictly decreasing
    curvature: int = 0  # 1 if convex, -1 if concave
    parity: int = 0  # 1 if even, -1 if odd
    positive: bool = False
    inverse: str | None = None
    values: dict[Node, Node] = field(default_factory=dict)


def apply(function: str, argument: Node) -> Node:
    """The simplifying constructor of every function in `FUNCTIONS`."""
    if function == "exp":
        return exp(argument)
    if function == "log":
        return algebra.log(argument)
    facts = FUNCTIONS[function]
    if argument in facts.values:
        return facts.values[argument]
    if facts.parity == -1 and argument == ZERO:
        return ZERO
    if argument.op == facts.inverse or (function, argument.op) in _UNDOES:
        return argument.args[0]
    if function in WAVES:
        return _trigonometric(function, argument)
    if facts.parity and algebra.looks_negative(argument):
        return scale(facts.parity, apply(function, negate(argument)))
    if function == "loggamma" and is_integer(argument) and argument.data <= EXPANDED_FACTORIAL:
        if argument.data <= 0:
            raise algebra.NoValue("a pole of the gamma function")
        return algebra.log(algebra.factorial(int(argument.data.p) - 1))
    return Node(function, (argument,))


def polygamma(order: int, argument: Node) -> Node:
    """The derivative of loggamma of this order plus one, for a positive argument."""
    return Node("polygamma", (argument,), order)


def _trigonometric(function: str, argument: Node) -> Node:
    """Reduce by parity and by multiples of pi/2, so that equal values are written alike."""
    turn = sum((c for c, rest in map(split_coefficient, algebra.terms_of(argument)) if rest == PI), fmpq(0))
    rest = subtract(argument, scale(turn, PI))
    if algebra.looks_negative(rest):
        return scale(FUNCTIONS[function].parity, _trigonometric(function, negate(argument)))
    quarters = int((2 * turn).floor())
    turn -= fmpq(quarters, 2)
    angle = add(rest, scale(turn, PI))
    if function == "tan":
        if quarters % 2 == 0 and (rest != ZERO or turn not in _SINES):
            return Node("tan", (angle,))
        return divide(_trigonometric("sin", argument), _trigonometric("cos", argument))
    quarters += function == "cos"
    if rest == ZERO:
        turn = fmpq(1, 2) - turn if quarters % 2 else turn
        value = _SINES.get(turn) or Node("sin", (scale(turn, PI),))
    else:
        value = Node("cos" if quarters % 2 else "sin", (angle,))
    return negate(value) if quarters % 4 >= 2 else value


def _one_plus_square(sign: int, x: Node) -> Node:
    return add(ONE, scale(sign, power(x, 2)))


def _error_slope(exponent: Node) -> Node:
    return scale(2, divide(exp(negate(exponent)), sqrt(PI)))


def _pi_over(denominator: int) -> Node:
    return scale(fmpq(1, denominator), PI)


def _softplus(x: arb) -> arb:
    return x + (-x).exp().log1p() if x > 0 else x.exp().log1p()


_SINES = {
    fmpq(0): ZERO,
    fmpq(1, 6): HALF,
    fmpq(1, 4): mul(HALF, sqrt(number(2))),
    fmpq(1, 3): mul(HALF, sqrt(number(3))),
    fmpq(1, 2): ONE,
}
_UNDOES = {("sin", "asin"), ("cos", "acos"), ("tan", "atan"), ("cosh", "acosh")}
_ROOT = fmpq(-1, 2)

FUNCTIONS: dict[str, Function] = {
    "exp": Function(arb.exp, exp, slope=1, curvature=1, positive=True, inverse="log"),
    "log": Function(arb.log, lambda x: power(x, -1), lower=0, slope=1, curvature=-1, inverse="exp"),
    "sin": Function(arb.sin, lambda x: apply("cos", x), parity=-1),
    "cos": Function(arb.cos, lambda x: negate(apply("sin", x)), parity=1, values={ZERO: ONE}),
    "tan": Function(arb.tan, lambda x: _one_plus_square(1, apply("tan", x)), parity=-1),
    "asin": Function(
        arb.asin,
        lambda x: power(_one_plus_square(-1, x), _ROOT),
        lower=-1,
        upper=1,
        closed=True,
        slope=1,
        parity=-1,
        values={ONE: _pi_over(2), HALF: _pi_over(6)},
    ),
    "acos": Function(
        arb.acos,
        lambda x: negate(power(_one_plus_square(-1, x), _ROOT)),
        lower=-1,
        upper=1,
        closed=True,
        slope=-1,
        values={ONE: ZERO, HALF: _pi_over(3), ZERO: _pi_over(2), negate(HALF): scale(2, _pi_over(3)), MINUS_ONE: PI},
    ),
    "atan": Function(
        arb.atan, lambda x: power(_one_plus_square(1, x), -1), slope=1, parity=-1, values={ONE: _pi_over(4)}
    ),
    "sinh": Function(arb.sinh, lambda x: apply("cosh", x), slope=1, parity=-1, inverse="asinh"),
    "cosh": Function(arb.cosh, lambda x: apply("sinh", x), curvature=1, parity=1, positive=True, values={ZERO: ONE}),
    "tanh": Function(arb.tanh, lambda x: power(apply("cosh", x), -2), slope=1, parity=-1, inverse="atanh"),
    "asinh": Function(arb.asinh, lambda x: power(_one_plus_square(1, x), _ROOT), slope=1, parity=-1, inverse="sinh"),
    "acosh": Function(
        arb.acosh,
        lambda x: power(negate(_one_plus_square(-1, x)), _ROOT),
        lower=1,
        closed=True,
        slope=1,
        curvature=-1,
        values={ONE: ZERO},
    ),
    "atanh": Function(
        arb.atanh, lambda x: power(_one_plus_square(-1, x), -1), lower=-1, upper=1, slope=1, parity=-1, inverse="tanh"
    ),
    "erf": Function(arb.erf, lambda x: _error_slope(power(x, 2)), slope=1, parity=-1),
    "erfc": Function(
        arb.erfc, lambda x: negate(_error_slope(power(x, 2))), slope=-1, positive=True, values={ZERO: ONE}
    ),
    "loggamma": Function(
        arb.lgamma, lambda x: polygamma(0, x), lower=0, curvature=1, values={HALF: mul(HALF, algebra.log(PI))}
    ),
    # The next three stand for log(1 + exp x), its derivative, and log(erfc x): as one operation each has tight bounds.
    "softplus": Function(_softplus, lambda x: apply("sigmoid", x), slope=1, curvature=1, positive=True),
    "sigmoid": Function(
        lambda x: 1 / (1 + (-x).exp()),
        lambda x: mul(apply("sigmoid", x), apply("sigmoid", negate(x))),
        slope=1,
        positive=True,
        values={ZERO: HALF},
    ),
    "logerfc": Function(
        lambda x: x.erfc().log(),
        lambda x: negate(_error_slope(add(power(x, 2), apply("logerfc", x)))),
        slope=-1,
        curvature=-1,
        values={ZERO: ZERO},
    ),
}
