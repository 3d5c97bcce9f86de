"""Signs of smooth formulas as stated conditions."""

from collections.abc import Mapping
from dataclasses import dataclass

from exactev.analysis.places import at_point
from exactev.arithmetic.rationals import rational_sign
from exactev.constants import compare, sign
from exactev.formula.algebra import NoValue, linear_combination
from exactev.formula.forms import linear_form, zero_of
from exactev.formula.graph import ZERO, Node, name, notes_on
from exactev.formula.signs import (
    NON_NEGATIVE,
    NON_ZERO,
    NULL,
    POSITIVE,
)


@dataclass(unsafe_hash=True)  # never changed, as a Span is not
class Constraint:
    """`margin` is positive, or not negative unless `strict`."""

    margin: Node
    strict: bool

    @property
    def signs(self) -> int:
        return POSITIVE if self.strict else NON_NEGATIVE

    def condition(self) -> Node:
        return sign_condition(self.margin, self.signs)

    def sign_at(self, point: Mapping[str, Node]) -> int:
        """The margin's sign, or -1 where it has no value."""
        line = linear_form(self.margin)
        if line is not None:
            slopes, constant = line
            if len(slopes) == 1:
                ((variable, slope),) = slopes.items()
                return rational_sign(slope) * compare(point[variable], zero_of(self.margin))
            return sign(linear_combination(constant, [(slope, point[x]) for x, slope in slopes.items()]))
        try:
            return sign(at_point(point).value(self.margin))
        except NoValue:
            return -1


def sign_condition(node: Node, mask: int) -> Node:
    """The stated relation that says that the sign is in the mask."""
    notes, key = notes_on(node), (sign_condition, mask)
    condition: Node = notes.get(key) or notes.setdefault(key, _sign_condition(node, mask))
    return condition


def _sign_condition(node: Node, mask: int) -> Node:
    sides = (ZERO, node) if mask in (POSITIVE, NON_NEGATIVE) else (node, ZERO)
    line = linear_form(node)
    if line is not None and len(line[0]) == 1:  # as name < constant, which the line reads at once
        ((variable, slope),) = line[0].items()
        sides = zero_of(node), name(variable)
        if mask in (NULL, NON_ZERO) or (rational_sign(slope) > 0) != bool(mask & POSITIVE):
            sides = sides[::-1]
    return Node({NULL: "==", NON_ZERO: "!="}.get(mask, "<=" if mask & NULL else "<"), sides)
