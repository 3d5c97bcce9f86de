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
from exactev.formula.graph import Node, kept_on_node
from exactev.formula.tape import Operation, run_once

_COSTLY_BITS = 1000  # from here on the deadline and Ctrl-C are heeded at each operation and each row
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
    if isinstance(base, arb):
        return ball_power(base, exponent.data)
    return _each(partial(ball_power, exponent=exponent.data), base)


@kept_on_node
def _as_logarithms(body: Node) -> tuple[Node, Node | None] | None:
    """The logarithm and the column of whole weights that the body of a total is the product of."""
    *weights, last = sorted(body.args, key=lambda part: part.op != "column") if body.op == "mul" else (body,)
    if last.op not in ("log", "softplus") or not last.rows or len(weights) > 1:
        return None
    if weights and not (weights[0].op == "column" and weights[0].data.is_whole):
        return None
    return last, weights[0] if weights else None


def _sum_of_logarithms(each: Node, weights: Node | None, values: Any) -> Any:
    """One logarithm of a product costs far less than one of each factor, and is taken unless it loses digits."""
    factors = values if each.op == "log" else _UNIT_ROW + _each(arb.exp, values)
    if (factors > _ZERO_ROW).all():
        result = (factors if weights is None else factors ** weights.data.balls()).prod().log()
        if result.rel_accuracy_bits() > ctx.prec // 2:
            return result
    terms = _each(ball_function(each), values)
    return (terms if weights is None else terms * weights.data.balls()).sum()


def _combined(operation: Operation, *args: Any) -> Any:
    shared = [value for value in args if isinstance(value, arb)]
    rows = reduce(operation, [value for value in args if not isinstance(value, arb)])
    return operation(rows, np.array(reduce(operation, shared), dtype=object)) if shared else rows


def _constant(node: Node) -> Any:
    op = node.op
    if op == "number":
        return arb(node.data)
    if op == "pi":
        return arb.pi()
    if op == "infinity":
        return arb.pos_inf() if node.data > 0 else arb.neg_inf()
    check_time()
    return node.data.balls() if op == "column" else node.data.enclose(ctx.prec)


_OPERATIONS: dict[str, Operation] = {
    "average": lambda mean: mean,
    "share": share,
    "max": partial(_each, lambda *args: reduce(arb.max, args)),
}


def _operation(node: Node) -> Operation:
    op = node.op
    if op == "add" or op == "mul":
        combine = operator.add if op == "add" else operator.mul
        if node.rows:
            return partial(_combined, combine)
        return combine if len(node.args) == 2 else lambda *args: reduce(combine, args)
    if op == "pow":
        return partial(_power_of_balls, exponent=node.args[1])
    if op == "total":
        logarithms = _as_logarithms(node.args[0])
        return np.add.reduce if logarithms is None else partial(_sum_of_logarithms, *logarithms)
    if op == "sigmoid" and node.rows:
        return lambda rows: _UNIT_ROW / (_UNIT_ROW + _each(arb.exp, -rows))
    return _OPERATIONS.get(op) or (partial(_each, ball_function(node)) if node.rows else ball_function(node))


def _operands(node: Node) -> Sequence[Node]:
    """A mean needs only its first argument, and a total of logarithms only theirs."""
    if node.op == "total" and (logarithms := _as_logarithms(node.args[0])) is not None:
        return logarithms[0].args
    return node.args[:1] if node.op in ("average", "pow") else node.args


def balls(nodes: Sequence[Node], point: Mapping[str, arb]) -> list[arb]:
    """Evaluate at Arb's current precision. A result that is not finite means that nothing is known."""
    known = cross_products(nodes, lambda factor: ball(factor, point)) if len(nodes) >= FEWEST_TOTALS else {}
    return run_once(
        nodes, lambda leaf: point[leaf.data] if leaf.names else _constant(leaf), _operands, _operation, known
    )


def ball(node: Node, point: Mapping[str, arb]) -> arb:
    return balls((node,), point)[0] if node.args or node.names else _constant(node)
