"""Sums and products of smooth formulas and infinities, where 0 times an infinity is 0."""

from flint import fmpq

from exactev.formula import algebra
from exactev.formula.algebra import (
    NoValue,
    add,
    scale,
)
from exactev.formula.graph import (
    INFINITY,
    MINUS_INFINITY,
    ZERO,
    Node,
)

Logarithm = tuple[int, Node]  # the sign of a value, and the logarithm of its size
VANISHING: Logarithm = 0, MINUS_INFINITY


def times(factor: fmpq | int, node: Node) -> Node:
    if node.op != "infinity":
        return scale(factor, node)
    return ZERO if factor == 0 else INFINITY if factor * node.data > 0 else MINUS_INFINITY


def extended_sum(terms: list[Node]) -> Node:
    infinite = {term for term in terms if term.op == "infinity"}
    if len(infinite) > 1:
        raise NoValue("the difference of two infinite values")
    return infinite.pop() if infinite else add(*terms)


def extended_total(body: Node, rows: int) -> Node:
    return body if body.op == "infinity" else algebra.total(body, rows)


def row_product(body: Logarithm, rows: int) -> Logarithm:
    return body[0] ** (2 - rows % 2), extended_total(body[1], rows)


def multiplied(factors: list[Logarithm]) -> Logarithm:
    signs = [sign for sign, _ in factors]
    if 0 in signs:
        return VANISHING
    return (-1) ** signs.count(-1), extended_sum([size for _, size in factors])
