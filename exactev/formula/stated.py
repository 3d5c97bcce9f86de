"""Constructors for formulas and conditions as the user states them.

They flatten and fold rational constants, and do nothing else: x/x keeps its missing point. A stated formula may apply
`Node(name, (x,))` for "abs", "gamma" and each name in `FUNCTIONS`.
"""

import operator
from collections.abc import Mapping
from contextlib import suppress
from functools import reduce

from flint import fmpq, fmpz

from exactev.arithmetic.rationals import bit_size
from exactev.formula.graph import FALSE, HALF, MINUS_ONE, ONE, TRUE, ZERO, Node, is_integer, name, number

FOLDED_POWER_BITS = 1 << 16
FOLDED_BINOMIAL = 20_000
POLYNOMIAL_BINOMIAL = 30


def _flatten(op: str, operands: tuple[Node, ...]) -> list[Node]:
    return [part for operand in operands for part in (operand.args if operand.op == op else (operand,))]


def joined(op: str, constants: list[Node], others: list[Node]) -> Node:
    """The sum ("add") or product ("mul") of at most one number, and of parts that need no flattening."""
    neutral = ZERO if op == "add" else ONE
    parts = constants + others if constants and constants[0] != neutral else others
    return Node(op, tuple(parts)) if len(parts) > 1 else parts[0] if parts else neutral


def _fold(op: str, operands: tuple[Node, ...]) -> Node:
    parts = _flatten(op, operands)
    constants = [part for part in parts if part.op == "number"]
    if len(constants) > 1:
        constants = [number(reduce(getattr(operator, op), [part.data for part in constants]))]
    return joined(op, constants, [part for part in parts if part.op != "number"])


def add(*terms: Node) -> Node:
    return _fold("add", terms)


def mul(*factors: Node) -> Node:
    return _fold("mul", factors)


def negate(node: Node) -> Node:
    return mul(MINUS_ONE, node)


def subtract(left: Node, right: Node) -> Node:
    return add(left, negate(right))


def power(base: Node, exponent: Node) -> Node:
    if exponent == ONE:
        return base
    if base.op == "number" and is_integer(exponent) and base.data:
        size = abs(exponent.data.p)
        if size == 1 or bit_size(base.data) * size <= FOLDED_POWER_BITS:
            return number(base.data ** int(exponent.data.p))
    return Node("pow", (base, exponent))


def divide(numerator: Node, denominator: Node) -> Node:
    return mul(numerator, power(denominator, MINUS_ONE))


def sqrt(node: Node) -> Node:
    return power(node, HALF)


def exp(node: Node) -> Node:
    return Node("exp", (node,))


def log(node: Node) -> Node:
    return Node("log", (node,))


def gamma(node: Node) -> Node:
    return Node("gamma", (node,))


def factorial(node: Node) -> Node:
    return gamma(add(node, ONE))


def beta(first: Node, second: Node) -> Node:
    return divide(mul(gamma(first), gamma(second)), gamma(add(first, second)))


def binomial(top: Node, bottom: Node) -> Node:
    """A polynomial for a small whole `bottom`; otherwise a ratio of gammas, and 0 at a pole of its denominator."""
    if is_integer(bottom) and bottom.data >= 0:
        count = int(bottom.data.p)
        if is_integer(top) and 0 <= top.data <= FOLDED_BINOMIAL:
            return number(fmpz.bin_uiui(int(top.data.p), count)) if count <= top.data else ZERO
        if count <= POLYNOMIAL_BINOMIAL:
            return mul(number(fmpq(1, fmpz.fac_ui(count))), *[add(top, number(-step)) for step in range(count)])
    rest = subtract(top, bottom)
    vanishes = any_of(
        all_of(less(bottom, ZERO), whole(bottom)), all_of(less(rest, ZERO), whole(rest), less(MINUS_ONE, top))
    )
    ordinary = divide(factorial(top), mul(factorial(bottom), factorial(rest)))
    # Upper negation: binomial(-m, k) = (-1)^k binomial(k + m - 1, k).
    negated = mul(power(MINUS_ONE, bottom), divide(gamma(negate(rest)), mul(factorial(bottom), gamma(negate(top)))))
    return piecewise((vanishes, ZERO), (all_of(less(top, ZERO), whole(top), whole(bottom)), negated), (TRUE, ordinary))


def binomial_arguments(node: Node) -> tuple[Node, Node] | None:
    """The top and the bottom, if these are the cases of a binomial coefficient."""
    with suppress(IndexError):
        top, bottom = node.args[2].args[0].args[0], node.args[0].args[0].args[0].args[0]
        if node.op == "piecewise" and node == binomial(top, bottom):
            return top, bottom
    return None


def piecewise(*cases: tuple[Node, Node]) -> Node:
    """The value of the first (condition, value) pair whose condition holds."""
    return Node("piecewise", tuple(part for case in cases for part in case))


def less(left: Node, right: Node) -> Node:
    return Node("<", (left, right))


def at_most(left: Node, right: Node) -> Node:
    return Node("<=", (left, right))


def equal(left: Node, right: Node) -> Node:
    return Node("==", (left, right))


def unequal(left: Node, right: Node) -> Node:
    return Node("!=", (left, right))


def whole(node: Node) -> Node:
    return Node("integer", (node,))


def _connect(op: str, conditions: tuple[Node, ...], decisive: Node) -> Node:
    parts = dict.fromkeys(_flatten(op, conditions))
    if decisive in parts:
        return decisive
    return next(iter(parts)) if len(parts) == 1 else Node(op, tuple(parts))


def all_of(*conditions: Node) -> Node:
    return _connect("and", conditions, FALSE)


def any_of(*conditions: Node) -> Node:
    return _connect("or", conditions, TRUE)


def fixing(point: Mapping[str, Node]) -> Node:
    """The condition that each of these names has its value."""
    return all_of(*[equal(name(x), value) for x, value in point.items()])


def opposite(condition: Node) -> Node:
    """The negation, pushed down to the relations. Where a relation has no value, neither it nor its opposite holds."""
    op, args = condition.op, condition.args
    if op in ("and", "or"):
        return (any_of if op == "and" else all_of)(*map(opposite, args))
    if op in ("<", "<="):
        return (at_most if op == "<" else less)(args[1], args[0])
    if op in ("==", "!="):
        return (unequal if op == "==" else equal)(*args)
    return args[0] if op == "not" else Node("not", (condition,))
