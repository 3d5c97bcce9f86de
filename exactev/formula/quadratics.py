"""A formula as a polynomial of degree 2 in a block of names, with any formulas in the others as coefficients."""

from collections import defaultdict
from functools import reduce

from flint import fmpq

from exactev.budget import check_time
from exactev.formula.algebra import mul
from exactev.formula.graph import ONE, TWO, Node

# The rational coefficient of each product of some names of the block with a formula in the other names.
Polynomial = dict[tuple[tuple[str, ...], Node], fmpq]


class _NotQuadratic(Exception):
    pass


def as_quadratic(node: Node, block: frozenset[str]) -> Polynomial | None:
    """None unless the block's names are only added, multiplied and squared, to no higher degree."""
    try:
        return {key: value for key, value in _expanded(node, block).items() if value}
    except _NotQuadratic:
        return None


def _expanded(node: Node, block: frozenset[str]) -> Polynomial:
    if node.op == "number":
        return {((), ONE): node.data}
    if node.op == "name" and node.data in block:
        return {((node.data,), ONE): fmpq(1)}
    if node.op not in ("add", "mul") and block.isdisjoint(node.names):
        return {((), node): fmpq(1)}
    if node.op == "add":
        total: Polynomial = defaultdict(fmpq)
        for part in node.args:
            for key, value in _expanded(part, block).items():
                total[key] += value
        return total
    if node.op != "mul" and (node.op != "pow" or node.args[1] != TWO):
        raise _NotQuadratic
    parts = [node.args[0]] * 2 if node.op == "pow" else node.args
    return reduce(_product, [_whole(part, block) for part in parts])


def _whole(factor: Node, block: frozenset[str]) -> Polynomial:
    """A sum that is free of the block is not multiplied out, as it may be the weight."""
    return (
        {((), factor): fmpq(1)} if factor.op == "add" and block.isdisjoint(factor.names) else _expanded(factor, block)
    )


def _product(first: Polynomial, second: Polynomial) -> Polynomial:
    total: Polynomial = defaultdict(fmpq)
    for (names, factor), value in first.items():
        check_time()
        products = {other: mul(factor, other) for other in {other for _, other in second}}
        for (others, other), their_value in second.items():
            if len(names) + len(others) > 2:
                raise _NotQuadratic
            total[tuple(sorted(names + others)), products[other]] += value * their_value
    return total
