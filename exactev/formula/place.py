"""What resolving a stated formula asks of a point, an interval or a cell."""

from abc import ABC, abstractmethod

from flint import fmpq

from exactev.formula.algebra import (
    NoValue,
    subtract,
)
from exactev.formula.graph import (
    Node,
    number,
)
from exactev.formula.signs import NEGATIVE, NON_NEGATIVE, POSITIVE


class MixedRows(Exception):
    """The rows of a formula over columns are not known to agree in sign."""

    def __init__(self, formula: Node | None = None) -> None:
        self.formula = formula


class Place(ABC):
    """Where a formula is resolved. A place may narrow itself, or raise to be split, in order to answer."""

    skips_zeros = False  # whether points where the likelihood is plainly zero may be left out

    @abstractmethod
    def decide(self, node: Node, mask: int) -> bool:
        """Whether the sign of a smooth formula is in the mask. The answer holds throughout the place."""

    @abstractmethod
    def is_whole(self, node: Node) -> bool:
        """Whether a smooth formula is a whole number. The answer holds throughout the place."""

    def require(self, node: Node, mask: int, reason: str) -> None:
        """Raise `NoValue` unless the sign is in the mask."""
        if not self.decide(node, mask):
            raise NoValue(reason)

    def may_be_zero(self, node: Node) -> bool:
        """False only if it is plain, without narrowing the place, that a smooth formula is nowhere zero."""
        return True

    def is_at_least(self, node: Node, bound: fmpq) -> bool:
        return (
            bool(node.data >= bound)
            if node.op == "number"
            else self.decide(subtract(node, number(bound)), NON_NEGATIVE)
        )

    def sign(self, node: Node) -> int:
        if node.op == "infinity":
            return int(node.data)
        return 1 if self.decide(node, POSITIVE) else -1 if self.decide(node, NEGATIVE) else 0
