"""The functions that input may call, each written in the operations of a stated formula."""

import math
from collections.abc import Callable, Sequence
from functools import partial

from exactev.arithmetic.rationals import bit_size
from exactev.budget import check_time
from exactev.errors import InvalidInput
from exactev.formula import stated
from exactev.formula.functions.record import FUNCTIONS, READABLE, Growth, Readable
from exactev.formula.graph import HALF, MINUS_ONE, ONE, PI, TRUE, TWO, ZERO, Node, is_integer, number
from exactev.formula.stated import add, divide, equal, less, mul, negate, piecewise, subtract
from exactev.reading.builder import Builder
from exactev.reading.limits import MAX_ANGLE_DIGITS, MAX_CONSTANT_BITS, MAX_EXPONENT_DIGITS

E = stated.exp(ONE)
LOG_OF_ZERO = stated.log(ZERO)
HYPER_FORMS = "hyper is read as 1F1 and 2F1: write hyper((a,), (b,), x) or hyper((a, b), (c,), x)"
_POLYNOMIAL_FACTORIAL = 100


_GROWTH: Growth = "exponential"
_ANGLE: Growth = "periodic"
# A constant argument beyond 10^digits gives a value that cannot be enclosed.
_DIGITS = {_GROWTH: MAX_EXPONENT_DIGITS, "gaussian": MAX_EXPONENT_DIGITS // 2, _ANGLE: MAX_ANGLE_DIGITS}


def call(builder: Builder, name: str, arguments: tuple[Node, ...]) -> Node:
    check_time()
    builder.steps += 1
    if len(arguments) == 1 and (name in _PLAIN or (name == "exp" and arguments[0].names)):  # nothing to check
        builder.steps += 1
        return Node(name, arguments)
    callee = CALLEES[name]
    check_count(name, len(arguments), callee.least, callee.most)
    if callee.growth:
        for argument in arguments:
            builder.magnitudes.check(argument, _DIGITS[callee.growth], f"an argument of {name}")
    if callee.copies and any(_size(argument) * callee.copies > MAX_CONSTANT_BITS for argument in arguments):
        raise InvalidInput(f"an argument of {name} is too long to be multiplied out; write it with gamma")
    # Some functions repeat their argument. Sharing equal calls keeps nested ones quick to compare.
    result = builder.calls.get((name, arguments))
    if result is None:
        result = builder.calls[name, arguments] = callee.build(*arguments)
        builder.steps += len(result.args)
        if result.op == "number":
            builder.counted(result.data)
    return result


def hypergeometric(builder: Builder, upper: Sequence[Node], lower: Sequence[Node], x: Node) -> Node:
    """sympy cancels equal parameters, which may leave 0F0 or 1F0."""
    if not lower and len(upper) <= 1:
        return builder.power(subtract(ONE, x), negate(upper[0])) if upper else call(builder, "exp", (x,))
    if len(lower) != 1 or len(upper) not in (1, 2):
        raise InvalidInput(HYPER_FORMS)
    return call(builder, "hyper", (*upper, *lower, x))


def _size(node: Node) -> int:
    return bit_size(node.data) if node.op == "number" else len(node.args)


def check_count(name: str, count: int, least: int, most: float) -> None:
    if not least <= count <= most:
        wanted = least if least == most else f"{least} or {'more' if most == math.inf else most}"
        raise InvalidInput(f"{name} takes {wanted} argument{'s' * (most > 1)}, not {count}")


def _apply(op: str, x: Node) -> Node:
    return Node(op, (x,))


def _quotient(numerator: str | None, denominator: str) -> Callable[[Node], Node]:
    return lambda x: divide(_apply(numerator, x) if numerator else ONE, _apply(denominator, x))


def _of_reciprocal(op: str) -> Callable[[Node], Node]:
    return lambda x: _apply(op, divide(ONE, x))


def _log(x: Node, base: Node | None = None) -> Node:
    return stated.log(x) if base is None else divide(stated.log(x), stated.log(base))


def _real_cube_root(x: Node) -> Node:
    third = divide(ONE, number(3))
    return piecewise((less(x, ZERO), negate(stated.power(negate(x), third))), (TRUE, stated.power(x, third)))


def _step(x: Node, below: Node, at_zero: Node, above: Node) -> Node:
    return piecewise((less(x, ZERO), below), (equal(x, ZERO), at_zero), (less(ZERO, x), above))


def _extreme(op: str, *values: Node) -> Node:
    return values[0] if len(values) == 1 else Node(op, values)


def _acot(x: Node) -> Node:
    return piecewise((equal(x, ZERO), mul(HALF, PI)), (TRUE, _apply("atan", divide(ONE, x))))


def _atan2(y: Node, x: Node) -> Node:
    angle = _apply("atan", divide(y, x))
    on_axis = piecewise((less(y, ZERO), negate(mul(HALF, PI))), (less(ZERO, y), mul(HALF, PI)))
    return _step(x, piecewise((less(y, ZERO), subtract(angle, PI)), (TRUE, add(angle, PI))), on_axis, angle)


def _sinc(x: Node) -> Node:
    return piecewise((equal(x, ZERO), ONE), (TRUE, divide(_apply("sin", x), x)))


def _falling_factorial(x: Node, count: Node) -> Node:
    """x (x - 1) ... for a small whole count; otherwise a ratio of gammas, and 0 at a pole of its denominator."""
    if is_integer(count) and 0 < abs(count.data) <= _POLYNOMIAL_FACTORIAL:
        steps = int(count.data.p)
        product = mul(*[add(x, number(-step)) for step in range(min(steps, 0), max(steps, 0))])
        return product if steps > 0 else divide(ONE, product)
    rest = subtract(x, count)
    vanishes = stated.all_of(less(rest, ZERO), stated.whole(rest), less(MINUS_ONE, x))
    ratio = divide(stated.factorial(x), stated.factorial(rest))
    at_poles = stated.all_of(less(x, ZERO), stated.whole(x), stated.whole(count), less(ZERO, count))
    by_binomial = mul(stated.factorial(count), stated.binomial(x, count))
    return piecewise((equal(count, ZERO), ONE), (vanishes, ZERO), (at_poles, by_binomial), (TRUE, ratio))


def _rising_factorial(x: Node, count: Node) -> Node:
    return _falling_factorial(add(x, count, MINUS_ONE), count)


# These need no check of their argument.
_PLAIN = {op for op, each in READABLE.items() if op in FUNCTIONS and each.most == 1 and not each.growth}

# Under sympy's names and with its definitions, but for cbrt, which sympy turns into a power before it gets here.
CALLEES: dict[str, Readable] = {
    **READABLE,
    "gamma": Readable(stated.gamma, growth=_GROWTH),
    "log": Readable(_log, 1, 2),
    "sqrt": Readable(stated.sqrt),
    "cbrt": Readable(_real_cube_root),
    "Abs": Readable(partial(_apply, "abs")),
    "sign": Readable(lambda x: _step(x, MINUS_ONE, ZERO, ONE)),
    "Heaviside": Readable(lambda x, at_zero=HALF: _step(x, ZERO, at_zero, ONE), 1, 2),
    "Min": Readable(partial(_extreme, "min"), 1, math.inf),
    "Max": Readable(partial(_extreme, "max"), 1, math.inf),
    "sec": Readable(_quotient(None, "cos"), growth=_ANGLE),
    "csc": Readable(_quotient(None, "sin"), growth=_ANGLE),
    "cot": Readable(_quotient("cos", "sin"), growth=_ANGLE),
    "sinc": Readable(_sinc, growth=_ANGLE),
    "sech": Readable(_quotient(None, "cosh"), growth=_GROWTH),
    "csch": Readable(_quotient(None, "sinh"), growth=_GROWTH),
    "coth": Readable(_quotient(None, "tanh")),
    "asec": Readable(_of_reciprocal("acos")),
    "acsc": Readable(_of_reciprocal("asin")),
    "acot": Readable(_acot),
    "atan2": Readable(_atan2, 2, 2),
    "asech": Readable(_of_reciprocal("acosh")),
    "acsch": Readable(_of_reciprocal("asinh")),
    "acoth": Readable(_of_reciprocal("atanh")),
    "factorial": Readable(stated.factorial, growth=_GROWTH),
    "beta": Readable(lambda x, y=None: stated.beta(x, y or x), 1, 2, _GROWTH),
    "binomial": Readable(stated.binomial, 2, 2, _GROWTH, stated.POLYNOMIAL_BINOMIAL),
    "RisingFactorial": Readable(_rising_factorial, 2, 2, _GROWTH, _POLYNOMIAL_FACTORIAL),
    "FallingFactorial": Readable(_falling_factorial, 2, 2, _GROWTH, _POLYNOMIAL_FACTORIAL),
    "log2": Readable(lambda x: _log(x, TWO)),
    "log10": Readable(lambda x: _log(x, number(10))),
    "log1p": Readable(lambda x: stated.log(add(ONE, x))),
    "expm1": Readable(lambda x: add(stated.exp(x), MINUS_ONE), growth=_GROWTH),
}


def as_value(node: Node) -> Node:
    """Let an infinity stand inside a formula."""
    if node.op != "infinity":
        return node
    if node.data < 0:
        return LOG_OF_ZERO
    raise InvalidInput("oo is no value of a formula; it may only end an interval or be one side of a relation")
