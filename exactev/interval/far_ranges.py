"""Enclosures on boxes that reach infinity, where the terms of a part in one parameter cancel in interval arithmetic."""

import math
from collections.abc import Sequence
from contextlib import suppress
from functools import cached_property

import numpy as np
from flint import fmpq

from exactev.arithmetic.intervals import Intervals
from exactev.asymptotics import limit, settled_sign
from exactev.constants.enclosure import float_bounds
from exactev.errors import Unable
from exactev.formula.algebra import NoValue, mul, power
from exactev.formula.derivative import derivative
from exactev.formula.forms import singular_parts
from exactev.formula.functions import apply
from exactev.formula.graph import INFINITY, MINUS_INFINITY, Node, name, number
from exactev.formula.programs import Floats, Program
from exactev.formula.rewrite import rebuild, transform
from exactev.formula.rows import row_count, unroll
from exactev.formula.signs import NULL
from exactev.region.sign_oracle import SignOracle

_MOST_ROWS = 24
_STARTS = (1, 16, 1024)  # of a tail on which a part may be proved analytic
_WITHOUT_SERIES = ("share", "average", "softplus", "sigmoid", "logerfc")


def _with_tanh(node: Node) -> Node:
    """sinh / cosh has no bounds once both overflow."""
    for factor in node.args if node.op == "mul" else ():
        if factor.op == "sinh" and (below := power(apply("cosh", factor.args[0]), -1)) in node.args:
            return mul(apply("tanh", factor.args[0]), *[part for part in node.args if part not in (factor, below)])
    return node


def _repeats_its_name(node: Node) -> bool:
    varying = [argument for argument in node.args if argument.names]
    return len(varying) > 1 or any(map(_repeats_its_name, varying))


class _Tail:
    """A part in one name, towards the infinite end on one side (1 or -1)."""

    def __init__(self, part: Node, side: int) -> None:
        self.part, self.side, (self.variable,) = part, side, part.names

    @cached_property
    def settled(self) -> tuple[float, Intervals] | None:
        """A distance beyond which the part is monotone, so that it lies between any value there and its limit."""
        end = INFINITY if self.side > 0 else MINUS_INFINITY
        with suppress(Unable, NoValue):
            for start in _STARTS:
                tail = SignOracle.of_box({self.variable: (start, math.inf) if self.side > 0 else (-math.inf, -start)})
                if not any(tail.signs(part) & NULL for part in singular_parts(self.part)):
                    slope = derivative(self.part, self.variable)
                    _, edge = settled_sign(slope, self.variable, end, -self.side, fmpq(self.side * start))
                    last = float_bounds(limit(self.part, self.variable, end, -self.side))
                    return float_bounds(number(self.side * edge))[1], Intervals(*last)
        return None


class FarRanges:
    """Encloses formulas as a `Program` does. Each part in one name is enclosed first, and then stands as a name."""

    def __init__(self, outputs: Sequence[Node], names: Sequence[str]) -> None:
        self._names = list(names)
        self._labels: dict[Node, str] = {}
        self._lifted: dict[Node, Node] = {}
        written_out = [unroll(output) if row_count(output) <= _MOST_ROWS else output for output in outputs]
        lifted = [self._lift(transform(output, _with_tanh)) for output in written_out]
        self._parts = Program(list(self._labels), names)
        self._whole = Program(lifted, [*names, *self._labels.values()])
        self._tails = [(place, _Tail(part, side)) for place, part in enumerate(self._labels) for side in (1, -1)]

    def _lift(self, node: Node) -> Node:
        if node not in self._lifted:
            self._lifted[node] = self._with_labels(node) if node.names and node.args else node
        return self._lifted[node]

    def _with_labels(self, node: Node) -> Node:
        if len(node.names) == 1 and not node.has("column", *_WITHOUT_SERIES):
            is_loose = _repeats_its_name(node)
            return name(self._labels.setdefault(node, f"part {len(self._labels)}")) if is_loose else node
        args = list(node.args)
        for variable in sorted(node.names) if node.op in ("add", "mul") else ():
            own = [part for part in args if part.names == {variable} and not part.has("column", *_WITHOUT_SERIES)]
            if len(own) > 1:
                args = [part for part in args if part not in own] + [rebuild(node, own)]
        return Node(node.op, tuple(map(self._lift, args)), node.data)

    def intervals(self, lo: Floats, hi: Floats) -> Intervals:
        parts = self._parts.intervals(lo, hi)
        at_ends = {side: self._parts.intervals(np.where(np.isfinite(x), x, 0)) for side, x in ((1, lo), (-1, hi))}
        for place, tail in self._tails:
            axis = self._names.index(tail.variable)
            near, far = (lo[:, axis], hi[:, axis]) if tail.side > 0 else (-hi[:, axis], -lo[:, axis])
            wanted = np.isinf(far) & (near >= _STARTS[0]) & ~np.isfinite(parts[:, place].magnitude())
            if wanted.any() and tail.settled is not None:
                wanted &= near >= tail.settled[0]
                between = at_ends[tail.side][:, place].hull(tail.settled[1]).intersect(parts[:, place])
                parts.lo[wanted, place], parts.hi[wanted, place] = between.lo[wanted], between.hi[wanted]
        return self._whole.intervals(np.hstack([lo, parts.lo]), np.hstack([hi, parts.hi]))
