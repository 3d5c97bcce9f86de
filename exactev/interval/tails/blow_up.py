"""Charts in which two sides that grow together are compared: one holds their quotient, the other the lesser."""

from typing import NamedTuple

import numpy as np

from exactev.arithmetic.intervals import Intervals
from exactev.arithmetic.rationals import from_float
from exactev.formula.algebra import add, exp, scale
from exactev.formula.graph import Node, name, number
from exactev.interval.boxes import Boxes
from exactev.interval.chart import Chart

LEAST_DEPTH = 0.5  # so that a chart does not reach back to the maximum at the origin


class Side(NamedTuple):
    """An unbounded side is origin + way * depth, or, with a unit, origin + way * unit * exp(depth)."""

    axis: int
    way: int
    origin: float
    unit: float

    def at(self, depth: Node) -> Node:
        distance = scale(from_float(self.unit), exp(depth)) if self.unit else depth
        return add(number(from_float(self.origin)), scale(self.way, distance))

    def least_depths(self, boxes: Boxes) -> np.ndarray:
        ends = (boxes.lo if self.way > 0 else boxes.hi)[:, self.axis]
        distances = (Intervals.point(ends) - Intervals.point(self.origin)) * Intervals.point(self.way)
        return np.asarray(((distances / Intervals.point(self.unit)).log() if self.unit else distances).lo)


class BlowUp(NamedTuple):
    """The part where the first side is at least as deep as the second. Its depths are u + v and v, with u >= 0."""

    deeper: Side
    other: Side

    def chart(self, old: Chart) -> Chart:
        u, v = old.names[self.deeper.axis], old.names[self.other.axis]
        change = {u: self.deeper.at(add(name(u), name(v))), v: self.other.at(name(v))}
        return old.changed(
            change, old.region.box | {u: (0.0, np.inf), v: (LEAST_DEPTH, np.inf)}, logarithmic=old.logarithmic | {u, v}
        )

    def boxes(self, old: Boxes) -> Boxes:
        """They hold this part of the old ones, whose two sides must be unbounded and `LEAST_DEPTH` deep."""
        lo, hi, deeper, other = old.lo.copy(), old.hi.copy(), self.deeper.axis, self.other.axis
        lo[:, deeper], lo[:, other] = 0.0, self.other.least_depths(old)
        hi[:, [deeper, other]] = np.inf
        return Boxes(lo, hi, old.upper, old.blame.copy())
