"""Evaluating smooth formulas on Arb balls, which hold the formula's value wherever it has one."""

import operator
from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import partial, reduce
from itertools import repeat
from typing import Any

import numpy as np
from flint import arb, ctx

from exactev.arithmetic.balls import ball_power
from exactev.budget import check_time
from exactev.formula.cross_products import FEWEST_TOTALS, cross_products
from exactev.formula.functions import FUNCTIONS, with_data
from exactev.formula.graph import ENCLOSED_LEAVES, Node

Operation = Callable[..., Any]
_COSTLY_BITS = 1000  # from here on the deadline and Ctrl-C are heeded at each operation and each row
COSTLY_ROWS = 2000
_UNIT_BALL = arb(1)
_ZERO_ROW, _UNIT_ROW = (np.array(arb(value), dtype=object) for value in (0, 1))


def _each(function: Callable[..., arb], *values: Any) -> Any:
    lengths = [len(value) for value in values if not isinstance(value, arb)]
    if not lengths:
        return function(*values)
    first, *others = [repeat(value, lengths[0]) if isinstance(value, arb) else value for value in values]
    rows = first if ctx.prec < _COSTLY_BITS else _in_time(first)
    return np.fromiter(map(function, rows, *others), dtype=object, count=lengths[0])


def _in_time(rows: Any) -> Iterator[arb]:
    for row in rows:
        check_time()
        yield row


def share(first: Any, second: Any) -> Any:
    return first / (first + second)


def ball_function(node: Node) -> Callable[..., arb]:
    return with_data(FUNCTIONS[node.op].ball, node.data)


def _power_of_balls(base: Any, exponent: Node) -> Any:
    if exponent.rough in (2, -1, -2) and exponent.data.height_bits() <= 2:
        square = base if exponent.rough == -1 else base * base
        return square if exponent.rough == 2 else _UNIT_BALL / square if isinstance(base, arb) else _UNIT_ROW / square
    return _each(partial(ball_power, exponent=exponent.data), base)


def _as_logarithms(body: Node) -> tuple[Node, Node | None] | None:
    """The logarithm and the column of whole weights that the body of a total is the product of."""
    *weights, last = sorted(body.args, key=lambda part: part.op != "column") if body.op == "mul" else (body,)
    if last.op not in ("log", "softplus") or not last.rows or len(weights) > 1:
        return None
    if weights and not (weights[0].op == "column" and weights[0].data.is_whole):
        return None
    return last, weights[0] if weights else None


def _sum_of_logarithms(op: str, values: Any, weights: Node | None) -> arb | None:
    """One logarithm of a product costs far less than one of each factor. None if it loses digits."""
    factors = values if op == "log" else _UNIT_ROW + _each(arb.exp, values)
    if not (factors > _ZERO_ROW).all():
        return None
    result = (factors if weights is None else factors ** weights.data.balls()).prod().log()
    return result if result.rel_accuracy_bits() > ctx.prec // 2 else None


def _on_balls(node: Node, args: Sequence[Any]) -> Any:
    op = node.op
    if op in ENCLOSED_LEAVES:
        return node.data.enclose(ctx.prec)
    if op == "pi":
        return arb.pi()
    if op == "column":
        return node.data.balls()
    if op == "total":
        return args[0].sum()
    if op == "average":
        return args[0]
    if op == "share":
        return share(*args)
    if op == "max":
        return reduce(arb.max, args)
    if op == "infinity":
        return arb.pos_inf() if node.data > 0 else arb.neg_inf()
    if op == "sigmoid" and node.rows:
        return _UNIT_ROW / (_UNIT_ROW + _each(arb.exp, -args[0]))
    return _each(ball_function(node), *args)


def _combined(operation: Operation, node: Node, args: list[Any]) -> Any:
    if not node.rows:
        return reduce(operation, args)
    shared = [value for value in args if isinstance(value, arb)]
    rows = reduce(operation, [value for value in args if not isinstance(value, arb)])
    return operation(rows, np.array(reduce(operation, shared), dtype=object)) if shared else rows


def balls(nodes: Sequence[Node], point: Mapping[str, arb]) -> list[arb]:
    """Evaluate at Arb's current precision. A result that is not finite means that nothing is known."""
    done: dict[Node, Any] = {}
    is_costly = ctx.prec >= _COSTLY_BITS

    def visit(node: Node) -> Any:
        op = node.op
        if op == "name":
            return point[node.data]
        if op == "number":
            return arb(node.data)
        value = done.get(node)
        if value is not None:
            return value
        if op == "add" or op == "mul":
            value = _combined(operator.add if op == "add" else operator.mul, node, list(map(visit, node.args)))
        elif op == "pow":
            value = _power_of_balls(visit(node.args[0]), node.args[1])
        elif op == "total" and (logarithms := _as_logarithms(node.args[0])) is not None:
            each, weights = logarithms
            value = _sum_of_logarithms(each.op, visit(each.args[0]), weights)
        if value is None:
            value = _on_balls(node, list(map(visit, node.args[:1] if op == "average" else node.args)))
        if node.rows or is_costly:
            check_time()
        if node.rows < COSTLY_ROWS or op != "mul":  # long products are many, and seldom wanted again
            done[node] = value
        return value

    check_time()
    if len(nodes) >= FEWEST_TOTALS:
        done |= cross_products(nodes, visit)
    return list(map(visit, nodes))


def ball(node: Node, point: Mapping[str, arb]) -> arb:
    return balls((node,), point)[0]
