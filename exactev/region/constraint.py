"""Signs of smooth formulas as stated conditions."""

from dataclasses import dataclass

from exactev.formula.algebra import scale
from exactev.formula.forms import linear_form
from exactev.formula.graph import ZERO, Node, kept_on_node, name
from exactev.formula.signs import (
    NON_NEGATIVE,
    NON_ZERO,
    NULL,
    POSITIVE,
)


@dataclass(frozen=True)
class Constraint:
    """`margin` is positive, or not negative unless `strict`."""

    margin: Node
    strict: bool

    @property
    def signs(self) -> int:
        return POSITIVE if self.strict else NON_NEGATIVE

    def condition(self) -> Node:
        return sign_condition(self.margin, self.signs)


def sign_condition(node: Node, mask: int) -> Node:
    """The stated relation that says that the sign is in the mask."""
    written = _conditions_written(node)
    if mask not in written:
        written[mask] = _sign_condition(node, mask)
    return written[mask]


@kept_on_node
def _conditions_written(_: Node) -> dict[int, Node]:
    return {}


def _sign_condition(node: Node, mask: int) -> Node:
    sides = (ZERO, node) if mask in (POSITIVE, NON_NEGATIVE) else (node, ZERO)
    line = linear_form(node)
    if line is not None and len(line[0]) == 1:  # as name < constant, which the line reads at once
        ((variable, slope),) = line[0].items()
        sides = scale(-1 / slope, line[1]), name(variable)
        sides = sides if mask not in (NULL, NON_ZERO) and (slope > 0) == bool(mask & POSITIVE) else sides[::-1]
    return Node({NULL: "==", NON_ZERO: "!="}.get(mask, "<=" if mask & NULL else "<"), sides)
