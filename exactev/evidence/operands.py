"""The numbers that a Value can meet, and arithmetic on constants that may be infinite."""

import numbers
from decimal import Decimal
from functools import cache
from typing import Any

from flint import fmpq

from exactev.analysis.places import at_point
from exactev.budget import answering
from exactev.constants import sign
from exactev.errors import InvalidInput
from exactev.formula import algebra
from exactev.formula.algebra import NoValue
from exactev.formula.graph import INFINITY, MINUS_INFINITY, MINUS_ONE, ONE, ZERO, Node, is_integer, number
from exactev.reading import read_number
from exactev.writing.text import to_text


@cache
def sympy_refusal() -> type[Exception]:
    """The error for a Value that enters sympy. On a SympifyError, sympy's operators let the Value's own answer."""
    from sympy import SympifyError

    return type("NotForSympy", (SympifyError, TypeError), {"__str__": lambda error: error.expr})


def is_sympy(value: object) -> bool:
    return hasattr(value, "is_Add")


def real_part_only(value: Any) -> Any:
    """A number as a real one, or None for a NaN or one off the real line, which equals no Value."""
    if is_sympy(value):
        from sympy import I, nan, zoo

        is_imaginary = value.as_coeff_Add()[1].as_coeff_Mul()[1] is I
        return None if is_imaginary or value in (nan, zoo) else value
    if isinstance(value, numbers.Complex) and not isinstance(value, numbers.Real):
        value = value.real if value.imag == 0 else float("nan")
    return None if (value.is_nan() if isinstance(value, Decimal) else value != value) else value


def is_number(value: object) -> bool:
    is_sympy_constant = is_sympy(value) and getattr(value, "is_number", False)
    return isinstance(value, numbers.Number | fmpq) or is_sympy_constant


def constant_of(value: Any, timeout: float) -> Node:
    if isinstance(value, Node):
        return value
    if isinstance(value, fmpq):
        return number(value)
    if isinstance(node := getattr(value, "node", None), Node):  # a Value, or a certified sympy number
        return node
    stated = read_number(value, infinite=True)
    if stated.op == "number":
        return stated
    try:
        with answering(timeout):
            return at_point({}).value(stated)
    except NoValue as reason:
        raise InvalidInput(f"{to_text(stated)} is not a real number: {reason}") from None


def add(first: Node, second: Node) -> Node:
    return (
        at_point({}).value(Node("add", (first, second)))
        if "infinity" in (first.op, second.op)
        else algebra.add(first, second)
    )


def subtract(first: Node, second: Node) -> Node:
    return add(first, multiply(MINUS_ONE, second))


def multiply(first: Node, second: Node) -> Node:
    if "infinity" not in (first.op, second.op):
        return algebra.mul(first, second)
    side = sign(first) * sign(second)
    if side == 0:
        raise NoValue("0 times an infinity")
    return INFINITY if side > 0 else MINUS_INFINITY


def divide(first: Node, second: Node) -> Node:
    """By the conventions for ratios of suprema: 0/0 is 1, x/0 is oo, x/oo is 0, and oo/oo has no value."""
    if second.op == "infinity":
        if first.op == "infinity":
            raise NoValue("oo/oo")
        return ZERO
    if sign(second) == 0:
        return ONE if sign(first) == 0 else multiply(first, INFINITY)
    return multiply(first, algebra.power(second, -1))


def power(base: Node, exponent: Node) -> Node:
    if "infinity" in (base.op, exponent.op):
        return at_point({}).value(Node("pow", (base, exponent)))
    side = sign(base)
    if side > 0:
        return algebra.real_power(base, exponent)
    if side < 0 and is_integer(exponent):
        return algebra.power(base, exponent.data)
    return at_point({}).value(Node("pow", (base, exponent)))
