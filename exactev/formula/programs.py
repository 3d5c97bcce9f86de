"""Running smooth formulas on batches of intervals, and on floats.

Intervals hold the formula's value wherever it has one. Floats prove nothing: they only propose points.
"""

import math
import operator
from collections.abc import Sequence
from functools import cached_property, partial, reduce
from typing import Any

import numpy as np
from flint import arb
from numpy.typing import NDArray

from exactev.arithmetic import elementary
from exactev.arithmetic.corners import through_arb, through_balls
from exactev.arithmetic.intervals import Intervals, ends_of
from exactev.arithmetic.taylor import SHORTEST
from exactev.budget import precision
from exactev.formula.evaluate import ball, ball_function, balls, share
from exactev.formula.functions import FUNCTIONS, with_data
from exactev.formula.graph import MINUS_ONE, Node, kept_on_node, walk
from exactev.formula.tape import COSTLY_ROWS, Operation, Tape

Floats = NDArray[np.float64]
BATCH_ELEMENTS = 1 << 15  # boxes times rows in one pass: enough to hide numpy's overhead, few enough for the cache
_ROWS_FOR_INTERVALS = 100
_EFFORT_FOR_BALLS = 24
_NARROW_BOX_BITS = 64
_FLOAT_WIDTH = 1e-7


def _within_its_values(mean: Intervals, *args: Intervals) -> Intervals:
    """A mean with no negative weight lies between the least and the greatest of its values."""
    weights, values = args[: len(args) // 2], args[len(args) // 2 :]
    narrowed = mean.intersect(reduce(Intervals.hull, values))
    applies = reduce(operator.and_, [weight.lo >= 0 for weight in weights]) & (narrowed.lo <= narrowed.hi)
    return narrowed.where(applies, mean)


_INTERVAL_FOLDS: dict[str, Operation] = {
    "add": operator.add,
    "mul": operator.mul,
    "min": Intervals.minimum,
    "max": Intervals.maximum,
    "hull": Intervals.hull,
}


def _folding(combine: Operation, node: Node) -> Operation:
    return combine if len(node.args) == 2 else lambda *args: reduce(combine, args)


def interval_operation(node: Node) -> Operation:
    op = node.op
    if op == "mul" and node.args[0] == MINUS_ONE:
        return lambda _, *args: -reduce(operator.mul, args)
    if op in _INTERVAL_FOLDS:
        return _folding(_INTERVAL_FOLDS[op], node)
    if op == "average":
        return _within_its_values
    if op == "abs":
        return abs
    if op == "pow":
        return lambda base, _: base.reciprocal() if node.args[1] == MINUS_ONE else base.power(node.args[1].data)
    if op == "total":
        return lambda body: body.sum(-1, keepdims=True)
    if op in FUNCTIONS:
        form = FUNCTIONS[op].intervals
        return with_data(form, node.data) if form else partial(through_balls, ball_function(node))
    operation: Operation = getattr(elementary, op)
    return operation


_FLOAT_FUNCTIONS: dict[str, Operation] = {
    "total": lambda body: np.add.reduce(body, -1, keepdims=body.ndim > 1),
    "share": share,
    "average": lambda mean, *_: mean,
}


def _float_operation(node: Node) -> Operation:
    if node.op == "pow":
        exponent = node.args[1].rough
        if exponent == -2:  # numpy has quick ways for 2 and -1 only
            return lambda base, _: 1 / (base * base)
        return lambda base, _: base**exponent
    if node.op in ("add", "mul"):
        return _folding(getattr(operator, node.op), node)
    if node.op in _FLOAT_FUNCTIONS:
        return _FLOAT_FUNCTIONS[node.op]
    facts, function, on_intervals = FUNCTIONS[node.op], ball_function(node), interval_operation(node)
    if facts.floats:
        return with_data(facts.floats, node.data)

    def approximate(*args: Floats) -> Floats:
        points = np.broadcast(*args)
        if facts.intervals and (points.size >= SHORTEST or len(args) > 1 and facts.cost > 8):
            held = on_intervals(*[Intervals.point(np.where(np.isfinite(x), x, 1.0)) for x in args])
            middle = held.lo / 2 + held.hi / 2  # infinite past an open end of the domain
            is_sharp = held.hi - held.lo < _FLOAT_WIDTH * (1 + abs(middle))
            return np.where(reduce(operator.and_, map(np.isfinite, args), is_sharp), middle, math.nan)
        return np.reshape([through_arb(function, point) for point in points], points.shape)

    return approximate


@kept_on_node
def interval_constant(node: Node) -> Intervals:
    if node.op == "column":
        return (Intervals.point if node.data.is_whole else Intervals.around)(node.data.floats)
    return Intervals.of_rational(node.data) if node.op == "number" else Intervals.of_ball(ball(node, {}))


def _float_constant(node: Node) -> Any:
    if node.op == "column":
        return node.data.floats
    return np.float64(node.rough if node.op == "number" else float(ball(node, {})))


def _cost(node: Node) -> int:
    return FUNCTIONS[node.op].cost if node.op in FUNCTIONS else 8 if node.op == "gamma" else 1


def _is_computed(node: Node) -> bool:
    if node.names or not node.args:
        return bool(node.names)
    return node.rows > 0 or node.has("hull", "abs", "gamma", "min")  # these have only an interval form


class Program:
    """Formulas laid out for repeated evaluation on batches. What they share is computed once."""

    def __init__(self, outputs: Sequence[Node], names: Sequence[str]) -> None:
        self.names, self._outputs = tuple(names), tuple(outputs)
        self._tapes: dict[Operation, Tape] = {}

    @cached_property
    def _nodes(self) -> list[Node]:
        return walk(*self._outputs, into=_is_computed)

    @cached_property
    def rows(self) -> int:
        return max([node.rows for node in self._nodes], default=0) or 1

    @cached_property
    def effort(self) -> int:
        """Of one box."""
        return self.rows * max([_cost(node) for node in self._nodes], default=1)

    def on_intervals(self, inputs: Sequence[Intervals]) -> list[Intervals]:
        """The inputs broadcast together, and rows lie along the last axis."""
        return self.run(inputs, interval_constant, interval_operation)

    def run(self, inputs: Sequence[Any], constant: Operation, operation: Operation) -> list[Any]:
        """The outputs in any arithmetic, given the value of a node without names and the operation of any other."""
        if constant not in self._tapes:
            nodes = [(node, node.args if _is_computed(node) else ()) for node in self._nodes]
            self._tapes[constant] = Tape(nodes, self._outputs, self.names, constant, operation)
        return self._tapes[constant].run(inputs, is_costly=self.rows > COSTLY_ROWS)

    def _batches(self, count: int) -> list[slice]:
        size = max(1, BATCH_ELEMENTS // self.rows)
        return [slice(start, start + size) for start in range(0, count, size)]

    def intervals(self, lo: Floats, hi: Floats | None = None) -> Intervals:
        """Enclose the outputs on boxes, or at points if `hi` is None: (boxes, names) in, (boxes, outputs) out."""
        lower, upper = np.empty((2, len(self._outputs), len(lo), 1))  # so that sums over the outputs are quick
        for batch in self._batches(len(lo)):
            sides = [(batch, slice(index, index + 1)) for index in range(len(self.names))]
            inputs = [Intervals.point(lo[side]) if hi is None else Intervals(lo[side], hi[side]) for side in sides]
            for index, value in enumerate(self.on_intervals(inputs)):
                lower[index, batch], upper[index, batch] = value.lo, value.hi
        return Intervals(lower[..., 0].T, upper[..., 0].T)

    def floats(self, points: Floats) -> Floats:
        """Approximate the outputs: (points, names) in, (points, outputs) out."""
        results = np.empty((len(points), len(self._outputs)))
        for batch in self._batches(len(points)):
            inputs = [points[batch, index : index + 1] for index in range(len(self.names))]
            for index, value in enumerate(self.run(inputs, _float_constant, _float_operation)):
                results[batch, index : index + 1] = value
        return results

    def balls_on(self, lo: Sequence[float], hi: Sequence[float]) -> list[arb]:
        """Enclose the outputs on one narrow box, in whichever arithmetic is quicker."""
        if self.rows < _ROWS_FOR_INTERVALS:
            with precision(_NARROW_BOX_BITS):
                sides = [arb(low).union(arb(high)) for low, high in zip(lo, hi, strict=True)]
                return balls(self._outputs, dict(zip(self.names, sides, strict=True)))
        return self.intervals(np.array([lo]), np.array([hi])).balls()

    def narrow_intervals(self, lo: Floats, hi: Floats | None = None) -> Intervals:
        """As `intervals`, but a single box that is narrow and has few rows goes to Arb, whose overhead is less."""
        hi_or_lo = lo if hi is None else hi
        if len(lo) != 1 or self.effort > _EFFORT_FOR_BALLS or not (hi_or_lo - lo <= 1e-9 * abs(lo) + 1e-100).all():
            return self.intervals(lo, hi)
        ends = np.array([ends_of(value) for value in self.balls_on(lo[0].tolist(), hi_or_lo[0].tolist())])
        return Intervals(ends[None, :, 0], ends[None, :, 1])

    def at(self, point: Sequence[float]) -> list[float]:
        """Approximate the outputs at one point."""
        return [value.item() for value in self.run(list(map(np.float64, point)), _float_constant, _float_operation)]

    def row_range(self, lo: Sequence[float], hi: Sequence[float]) -> tuple[float, float]:
        """Enclose the one output on one box, over all rows if it has any."""
        inputs = [Intervals(low, high) for low, high in zip(lo, hi, strict=True)]
        value = self.on_intervals(inputs)[0]
        return float(value.lo.min()), float(value.hi.max())
