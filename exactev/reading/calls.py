"""The functions that input may call, each written in the operations of a stated formula."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

from exactev.arithmetic.rationals import bit_size
from exactev.errors import InvalidInput
from exactev.formula import stated
from exactev.formula.graph import HALF, MINUS_ONE, ONE, PI, TRUE, TWO, ZERO, Node, is_integer, number
from exactev.formula.stated import add, divide, equal, less, mul, negate, piecewise, subtract
from exactev.reading.builder import Builder
from exactev.reading.limits import MAX_ANGLE_DIGITS, MAX_CONSTANT_BITS, MAX_EXPONENT_DIGITS

E = stated.exp(ONE)
LOG_OF_ZERO = stated.log(ZERO)
_POLYNOMIAL_FACTORIAL = 100


@dataclass(frozen=True)
class Callee:
    build: Callable[..., Node]
    least: int = 1  # arguments
    most: float = 1
    digits: int | None = None  # a constant argument beyond 10^digits gives a value that cannot be enclosed
    copies: int = 0  # how many factors it may be written out into


def call(builder: Builder, name: str, arguments: tuple[Node, ...]) -> Node:
    builder.steps += 1
    if len(arguments) == 1 and (name in _PLAIN or (name == "exp" and arguments[0].names)):  # nothing to check
        builder.steps += 1
        return Node(name, arguments)
    callee = CALLEES[name]
    check_count(name, len(arguments), callee.least, callee.most)
    if callee.digits:
        for argument in arguments:
            builder.magnitudes.check(argument, callee.digits, f"an argument of {name}")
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


def _lambert_w(x: Node, branch: Node = ZERO) -> Node:
    if branch not in (ZERO, MINUS_ONE):
        raise InvalidInput("LambertW is real only on the branches 0 and -1; use one of those")
    if x.names:
        raise InvalidInput("LambertW is read only as a constant; reparametrise by w, with w*exp(w) for its argument")
    return Node("lambertw", (x,), int(branch.data.p))


# These need no check of their argument.
_PLAIN = ("log", "asin", "acos", "atan", "tanh", "asinh", "acosh", "atanh", "erf", "loggamma")
_GROWTH, _ANGLE = MAX_EXPONENT_DIGITS, MAX_ANGLE_DIGITS

# Under sympy's names and with its definitions, but for cbrt, which sympy turns into a power before it gets here.
CALLEES: dict[str, Callee] = {
    **{op: Callee(partial(_apply, op)) for op in _PLAIN},
    **{op: Callee(partial(_apply, op), digits=_GROWTH) for op in ("exp", "sinh", "cosh", "gamma")},
    **{op: Callee(partial(_apply, op), digits=_ANGLE) for op in ("sin", "cos", "tan")},
    "erfc": Callee(partial(_apply, "erfc"), digits=_GROWTH // 2),
    "log": Callee(_log, 1, 2),
    "sqrt": Callee(stated.sqrt),
    "cbrt": Callee(_real_cube_root),
    "Abs": Callee(partial(_apply, "abs")),
    "sign": Callee(lambda x: _step(x, MINUS_ONE, ZERO, ONE)),
    "Heaviside": Callee(lambda x, at_zero=HALF: _step(x, ZERO, at_zero, ONE), 1, 2),
    "Min": Callee(partial(_extreme, "min"), 1, math.inf),
    "Max": Callee(partial(_extreme, "max"), 1, math.inf),
    "sec": Callee(_quotient(None, "cos"), digits=_ANGLE),
    "csc": Callee(_quotient(None, "sin"), digits=_ANGLE),
    "cot": Callee(_quotient("cos", "sin"), digits=_ANGLE),
    "sinc": Callee(_sinc, digits=_ANGLE),
    "sech": Callee(_quotient(None, "cosh"), digits=_GROWTH),
    "csch": Callee(_quotient(None, "sinh"), digits=_GROWTH),
    "coth": Callee(_quotient(None, "tanh")),
    "asec": Callee(_of_reciprocal("acos")),
    "acsc": Callee(_of_reciprocal("asin")),
    "acot": Callee(_acot),
    "atan2": Callee(_atan2, 2, 2),
    "asech": Callee(_of_reciprocal("acosh")),
    "acsch": Callee(_of_reciprocal("asinh")),
    "acoth": Callee(_of_reciprocal("atanh")),
    "factorial": Callee(stated.factorial, digits=_GROWTH),
    "beta": Callee(lambda x, y=None: stated.beta(x, y or x), 1, 2, _GROWTH),
    "binomial": Callee(stated.binomial, 2, 2, _GROWTH, stated.POLYNOMIAL_BINOMIAL),
    "RisingFactorial": Callee(_rising_factorial, 2, 2, _GROWTH, _POLYNOMIAL_FACTORIAL),
    "FallingFactorial": Callee(_falling_factorial, 2, 2, _GROWTH, _POLYNOMIAL_FACTORIAL),
    "LambertW": Callee(_lambert_w, 1, 2),
    "log2": Callee(lambda x: _log(x, TWO)),
    "log10": Callee(lambda x: _log(x, number(10))),
    "log1p": Callee(lambda x: stated.log(add(ONE, x))),
    "expm1": Callee(lambda x: add(stated.exp(x), MINUS_ONE), digits=_GROWTH),
}


def as_value(node: Node) -> Node:
    """Let an infinity stand inside a formula."""
    if node.op != "infinity":
        return node
    if node.data < 0:
        return LOG_OF_ZERO
    raise InvalidInput("oo is no value of a formula; it may only end an interval or be one side of a relation")
