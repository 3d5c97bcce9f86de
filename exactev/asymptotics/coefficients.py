"""Exact coefficients. Most are rational, and stay outside the graph because that is several times faster.

Inside a total a coefficient may hold columns. Then a series stands for one in each row, and its bounds hold in all.
"""

import math
from collections.abc import Iterable
from typing import TypeAlias

from flint import fmpq

from exactev.arithmetic.rationals import from_float
from exactev.formula import algebra
from exactev.formula.graph import Node, kept_on_node, number
from exactev.formula.programs import Program

Coefficient: TypeAlias = fmpq | Node  # a node is always true, so `if coefficient` drops only a plain zero
NOUGHT, UNITY = fmpq(0), fmpq(1)


class RowsDiffer(Exception):
    """The rows of a total have no series of one form."""


@kept_on_node
def range_over_rows(node: Node) -> tuple[fmpq, fmpq]:
    lower, upper = Program([node], []).row_range([], [])
    if not math.isfinite(upper - lower):
        raise RowsDiffer
    return from_float(lower), from_float(upper)


def at_most(value: Coefficient) -> Coefficient:
    """An upper bound that is the same in all rows."""
    return range_over_rows(value)[1] if isinstance(value, Node) and value.rows else value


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
