"""log f as one formula on a region where it is continuous, though it has kinks."""

from contextlib import suppress

from flint import fmpq

from exactev.errors import Unable
from exactev.formula.algebra import NoValue, power
from exactev.formula.graph import Node
from exactev.formula.place import MixedRows
from exactev.formula.signs import NULL, POSITIVE
from exactev.region.knowledge import Knowledge
from exactev.region.unsplit import Unsplit


class _Kinked(Unsplit):
    """Notes only the parts at whose zeros the formula may fail to be log f."""

    def _kink(self, node: Node) -> Node:
        return node if self._is_nonnegative(node) else power(power(node, 2), fmpq(1, 2))

    def _power(self, base: Node, exponent: Node) -> Node:
        is_continuous = exponent.op == "number" and exponent.data > 0 and self._is_nonnegative(base)
        return power(base, exponent.data) if is_continuous else super()._power(base, exponent)


def read_kinked(formula: Node, region: Knowledge) -> Node | None:
    """log f throughout the region, with |x| as the square root of x^2."""
    with suppress(Unable, NoValue, MixedRows):
        read = _Kinked(formula, region)
        is_positive = all(region.signs(part) == POSITIVE for part in read.positive)
        if is_positive and not any(region.signs(part) & NULL for part in read.nonzero):
            return read.logarithm
    return None
