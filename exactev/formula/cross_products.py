"""Totals of one weight times each pair of many columns, as in a Hessian: one product of matrices gives them all."""

import operator
from collections import Counter, defaultdict
from collections.abc import Callable, Sequence
from functools import reduce
from typing import Any

import numpy as np
from flint import arb, arb_mat

from exactev.budget import check_time
from exactev.formula.algebra import factors_of
from exactev.formula.graph import TWO, Node, walk

FEWEST_TOTALS = 30
_ROWS_AT_ONCE = 1000


def _factors(body: Node) -> list[Node]:
    """With the square of a column as two."""
    squared = [part for part in factors_of(body) if part.args[1:] == (TWO,) and part.op == "pow"]
    twice = {part: [part.args[0]] * 2 for part in squared if part.args[0].op == "column"}
    return [each for part in factors_of(body) for each in twice.get(part, [part])]


def cross_products(nodes: Sequence[Node], evaluate: Callable[[Node], Any]) -> dict[Node, arb]:
    """Balls for those totals in the nodes that are quicker found together. `evaluate` gives a factor's rows."""
    parts = walk(*nodes, into=lambda part: part.op != "total" and part.has("total"))
    totals = {part: _factors(part.args[0]) for part in parts if part.op == "total"}
    uses = Counter(factor for factors in totals.values() for factor in set(factors))
    groups: dict[tuple[Node, ...], dict[Node, list[Node]]] = defaultdict(dict)
    for total, factors in totals.items():
        pair = sorted((factor for factor in factors if factor.op == "column"), key=uses.__getitem__)[:2]
        if len(pair) == 2 and all(factor.rows for factor in factors):
            groups[tuple((Counter(factors) - Counter(pair)).elements())][total] = pair
    found: dict[Node, arb] = {}
    for weights, pairs in groups.items():
        places = {column: place for place, column in enumerate(dict.fromkeys(sum(pairs.values(), [])))}
        if len(pairs) >= max(FEWEST_TOTALS, len(places) ** 2 // 8):
            matrix = _gram(np.array(list(map(evaluate, places))), list(map(evaluate, weights)))
            found |= {total: matrix[places[first], places[second]] for total, (first, second) in pairs.items()}
    return found


def _gram(columns: Any, weights: list[Any]) -> arb_mat:
    weight = reduce(operator.mul, weights, np.full(columns.shape[1], arb(1)))
    matrix = arb_mat(len(columns), len(columns))
    for start in range(0, columns.shape[1], _ROWS_AT_ONCE):
        check_time()
        rows = slice(start, start + _ROWS_AT_ONCE)
        matrix += arb_mat((columns[:, rows] * weight[rows]).tolist()) * arb_mat(columns[:, rows].T.tolist())
    return matrix
