"""Records for the logarithm of a distribution function, or of its complement.

Each family is ordered by likelihood ratio, so that the function is monotonic in every argument.
"""

import math
from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

from flint import acb, arb

from exactev.arithmetic.balls import UNKNOWN
from exactev.arithmetic.corners import each_box, monotonic_bounds, on_balls
from exactev.arithmetic.intervals import Intervals
from exactev.formula.algebra import exp, log, subtract
from exactev.formula.functions.record import FUNCTIONS, Function, Margin, define
from exactev.formula.graph import MINUS_ONE, ONE, Node, is_integer

LONGEST_SUM = 40


def log_chance(tail: Callable[..., tuple[arb, bool]], is_lower: bool, *args: arb) -> arb:
    """Near 1, the digits of the logarithm are those of the complement."""
    value, side = tail(*args)
    return value.log() if side == is_lower else (-value).log1p()


def complex_value(op: str, *args: acb) -> acb:
    form = FUNCTIONS[op].complex
    return form(*args) if form else UNKNOWN


def define_distribution(
    op: str,
    value: Callable[..., arb],
    directions: Sequence[int],
    continued: Callable[..., acb],
    batched: Callable[..., Intervals] | None = None,
    **facts: Any,
) -> None:
    top = 1 if len(directions) == 3 else math.inf
    bounds = partial(monotonic_bounds, value, directions, [*[(0, math.inf)] * (len(directions) - 1), (0, top)])

    def complex_log(*args: acb) -> acb:
        is_inside = all(z.real > 0 for z in args) and args[-1].real < top
        return continued(*args) if is_inside else UNKNOWN

    def one_by_one(*args: Intervals) -> Intervals:
        return each_box(bounds, args, -math.inf, 0.0)

    record = Function(
        lambda *args: on_balls(bounds, args),
        intervals=partial(batched, one_by_one) if batched else one_by_one,
        complex=complex_log,
        cost=64,
        domain=lambda *args: [*map(Margin, args), *[Margin(subtract(ONE, args[-1]))] * (top == 1)],
        sign=lambda *_: MINUS_ONE,
        **facts,
    )
    define(op, record)


def log_complement(logarithm: Node) -> Node:
    return log(subtract(ONE, exp(logarithm)))


def is_small_whole(node: Node) -> bool:
    return is_integer(node) and 1 <= node.data <= LONGEST_SUM


as_written = partial(Function, cost=64, growth="exponential")
