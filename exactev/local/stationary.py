"""From a float point to a proved stationary point."""

from collections.abc import Sequence

from exactev.analysis.systems import System
from exactev.constants.root import Root
from exactev.formula.graph import Node
from exactev.formula.programs import Floats


def stationary_point(objective: Node, names: Sequence[str], point: Floats) -> Root | None:
    """The zero of the gradient beside a good approximation, alone in its box. It need not be a maximum."""
    return System.gradient_of(objective, names).certify(point)
