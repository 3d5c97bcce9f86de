"""A weighted sum of distances from one parameter to many points, as the broken line that it is."""

from bisect import bisect_left, bisect_right
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property, reduce
from itertools import accumulate, pairwise, repeat
from typing import Any

import numpy as np
from flint import fmpq
from numpy.typing import NDArray

from exactev.budget import check_time
from exactev.formula import stated
from exactev.formula.algebra import add, factors_of, scale
from exactev.formula.graph import INFINITY, MINUS_INFINITY, Node, kept_on_node, number, walk

SUM = "the sum of distances"  # a name to stand for one
_LINEAR_OPS = ("add", "mul", "name", "number", "column")


@dataclass(frozen=True)
class Distances:
    """`weights[k]` and `moments[k]` are the sums of w and of w * knot over the first k of the ascending knots."""

    variable: str
    knots: list[fmpq]
    weights: list[fmpq]
    moments: list[fmpq]

    @cached_property
    def is_positive(self) -> bool:
        return len(self.knots) > 1 and all(before < after for before, after in pairwise(self.weights))

    def medians(self) -> tuple[fmpq, fmpq]:
        """The first and the last knot at which a sum with positive weights is least."""
        half = self.weights[-1] / 2
        return self.knots[bisect_left(self.weights, half) - 1], self.knots[bisect_right(self.weights, half) - 1]

    def knots_beside(self, side_of: Callable[[fmpq], int]) -> tuple[Node, Node]:
        """The nearest knots strictly below and above a point, or infinities. `side_of` compares a knot with it."""
        below, above = bisect_left(self.knots, 0, key=side_of), bisect_right(self.knots, 0, key=side_of)
        return (
            number(self.knots[below - 1]) if below else MINUS_INFINITY,
            number(self.knots[above]) if above < len(self.knots) else INFINITY,
        )

    def line(self, x: Node, is_at_least: Callable[[fmpq], bool]) -> Node:
        """The sum where x is on a known side of every knot, found by bisection."""
        passed, most = 0, len(self.knots)
        while passed < most:
            middle = (passed + most) // 2
            passed, most = (middle + 1, most) if is_at_least(self.knots[middle]) else (passed, middle)
        slope, constant = 2 * self.weights[passed] - self.weights[-1], self.moments[-1] - 2 * self.moments[passed]
        return add(scale(slope, x), number(constant))


@kept_on_node
def as_distances(node: Node) -> Distances | None:
    """For a stated total of w |a x + b|, with w, a and b rational in each row and a never zero."""
    if node.op != "total" or len(node.names) != 1:
        return None
    varying = [part for part in factors_of(node.args[0]) if part.names]
    weight = stated.mul(*[part for part in factors_of(node.args[0]) if not part.names])
    if len(varying) != 1 or varying[0].op != "abs" or not varying[0].rows:
        return None
    inner, (variable,), rows = varying[0].args[0], node.names, varying[0].rows
    parts = walk(weight, inner)
    if any(part.op not in _LINEAR_OPS for part in parts):
        return None
    if any(part.op == "mul" and sum([bool(factor.names) for factor in part.args]) > 1 for part in parts):
        return None
    offsets = _exact_rows(inner, fmpq(0), rows)
    slopes = _exact_rows(inner, fmpq(1), rows) - offsets
    if not all(slopes):
        return None
    masses = _exact_rows(weight, fmpq(0), rows) * abs(slopes)
    gathered: dict[Node, fmpq] = {}
    for knot, mass in zip(map(number, -offsets / slopes), masses, strict=True):
        gathered[knot] = gathered.get(knot, 0) + mass
    check_time()
    knots = sorted(gathered, key=lambda knot: (knot.rough, knot.data))
    weights = list(accumulate([gathered[knot] for knot in knots], initial=fmpq(0)))
    moments = list(accumulate([knot.data * gathered[knot] for knot in knots], initial=fmpq(0)))
    return Distances(variable, [knot.data for knot in knots], weights, moments)


def _exact_rows(node: Node, value: fmpq, rows: int) -> NDArray[Any]:
    """A polynomial's value in each row, with this value for its name."""
    check_time()
    if node.op == "column":
        return np.fromiter(node.data.values, dtype=object, count=rows)
    if not node.args:
        return np.fromiter(repeat(value if node.names else node.data), dtype=object, count=rows)
    return reduce(np.add if node.op == "add" else np.multiply, [_exact_rows(part, value, rows) for part in node.args])


def sums_of_distances(formula: Node) -> list[Node]:
    outside_totals = walk(formula, into=lambda node: node.op != "total" and node.has("abs"))
    return [part for part in outside_totals if part.op == "total" and as_distances(part)]
