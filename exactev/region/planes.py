"""A linear formula as a comparison of one direction with a level, so that parallel formulas share what is known."""

from collections.abc import Hashable
from dataclasses import dataclass
from functools import cached_property

from flint import fmpq

from exactev.arithmetic.linear import Inequality, in_whole_numbers
from exactev.arithmetic.rationals import rational_sign
from exactev.constants import compare
from exactev.formula.algebra import scale
from exactev.formula.forms import linear_form
from exactev.formula.graph import ZERO, Node, kept_on_node
from exactev.formula.signs import ANY, NEGATIVE, NULL, POSITIVE, mirrored
from exactev.region.spans import LINE, Span

_UNIT = fmpq(1)


@dataclass
class Plane:
    """The formula is a multiple of u - `level`, where u is the sum of `slopes` times names, and its first slope is 1.

    `direction` identifies u. It is the name itself, if there is only one. `rises` says whether the multiple is
    positive.
    """

    direction: Hashable
    slopes: dict[str, fmpq]
    level: Node
    rises: bool

    def signs(self, span: Span) -> int:
        """The formula's signs while u is in the span."""
        mask = ANY
        if (below := compare(span.lower, self.level)) >= 0:
            mask = POSITIVE if below or span.lower_open else POSITIVE | NULL
        if below <= 0 and (above := compare(span.upper, self.level)) <= 0:
            mask &= NEGATIVE if above or span.upper_open else NEGATIVE | NULL
        return mask if self.rises else mirrored(mask)

    def inequality(self, mask: int) -> Inequality:
        """The same as `side`, for a rational level."""
        slopes, constant = self.whole
        if bool(mask & POSITIVE) != self.rises:
            slopes, constant = {variable: -slope for variable, slope in slopes.items()}, -constant
        return slopes, constant, not mask & NULL

    @cached_property
    def whole(self) -> tuple[dict[str, int], int]:
        return in_whole_numbers(self.slopes, -self.level.data)

    def side(self, mask: int) -> Span:
        """Where u is if the formula has one sign, or that sign and zero."""
        is_open = not mask & NULL
        if bool(mask & POSITIVE) == self.rises:
            return Span(self.level, LINE.upper, is_open, True)
        return Span(LINE.lower, self.level, True, is_open)


@kept_on_node
def plane_of(node: Node) -> Plane | None:
    """None unless the formula is linear, with rational slopes, and has a name."""
    if node.op == "name":
        return Plane(node.data, {node.data: _UNIT}, ZERO, True)
    line = linear_form(node)
    if line is None or not line[0]:
        return None
    first = min(line[0])
    size = line[0][first]
    slopes = {variable: slope / size for variable, slope in line[0].items()}
    direction = first if len(slopes) == 1 else frozenset([(x, int(c.p), int(c.q)) for x, c in slopes.items()])
    return Plane(direction, slopes, scale(-_UNIT / size, line[1]), rational_sign(size) > 0)
