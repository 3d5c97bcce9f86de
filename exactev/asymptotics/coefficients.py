"""Exact coefficients. Most are rational, and stay outside the graph because that is several times faster."""

from collections.abc import Iterable
from typing import TypeAlias

from flint import fmpq

from exactev.formula import algebra
from exactev.formula.graph import Node, number

Coefficient: TypeAlias = fmpq | Node  # a node is always true, so `if coefficient` drops only a plain zero
NOUGHT, UNITY = fmpq(0), fmpq(1)


def from_node(node: Node) -> Coefficient:
    return node.data if node.op == "number" else node


def to_node(value: Coefficient) -> Node:
    return value if isinstance(value, Node) else number(value)


def add_up(values: Iterable[Coefficient]) -> Coefficient:
    rational, nodes = NOUGHT, []
    for value in values:
        if isinstance(value, Node):
            nodes.append(value)
        else:
            rational += value
    if nodes and rational:
        nodes.append(number(rational))
    return from_node(algebra.add(*nodes)) if nodes else rational


def times(left: Coefficient, right: Coefficient) -> Coefficient:
    if isinstance(left, Node):
        return from_node(algebra.mul(left, right) if isinstance(right, Node) else algebra.scale(right, left))
    return from_node(algebra.scale(left, right)) if isinstance(right, Node) else left * right


def raised(base: Coefficient, exponent: fmpq) -> Coefficient:
    if not isinstance(base, Node) and (exponent == -1 or base == 1):
        return 1 / base
    return from_node(algebra.power(to_node(base), exponent))
