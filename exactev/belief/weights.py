"""The numbers that masses are made of: whole numbers, and sums of irrational or symbolic terms."""

from __future__ import annotations

from collections.abc import Sequence
from math import gcd, lcm
from typing import TypeAlias, cast

from exactev.budget import check_time
from exactev.formula import algebra
from exactev.formula.graph import Node, is_integer, number


class Terms:
    """A sum that is kept multiplied out. Like terms cancel, so repeated combination does not nest ever deeper."""

    def __init__(self, node: Node) -> None:
        self.node = node

    def __add__(self, other: Weight) -> Weight:
        return _weight(algebra.add(self.node, node_of(other)))

    def __mul__(self, other: Weight) -> Weight:
        products = []
        for term in algebra.terms_of(self.node):
            check_time()
            products += [algebra.mul(term, factor) for factor in algebra.terms_of(node_of(other))]
        return _weight(algebra.add(*products))

    def __sub__(self, other: Weight) -> Weight:
        return self + -1 * other

    def __rsub__(self, other: int) -> Weight:
        return other + -1 * self

    __radd__, __rmul__ = __add__, __mul__


Weight: TypeAlias = int | Terms


def _weight(node: Node) -> Weight:
    return int(node.data.p) if is_integer(node) else Terms(node)


def node_of(weight: Weight) -> Node:
    return number(weight) if isinstance(weight, int) else weight.node


def in_proportion(values: Sequence[Node]) -> list[Weight]:
    """Weights in the proportions of these smooth formulas: whole numbers, if all are rational."""
    if all(value.op == "number" for value in values):
        common = lcm(*{int(value.data.q) for value in values})
        return [int(value.data.p) * (common // int(value.data.q)) for value in values]
    return [_weight(value) for value in values]


def common_factor(weights: list[Weight]) -> int:
    return 1 if Terms in set(map(type, weights)) else gcd(*cast(list[int], weights))
