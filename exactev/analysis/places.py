"""A point as a place where a stated formula can be resolved, and the facts about constants that every place needs."""

from collections.abc import Mapping
from contextlib import suppress

from exactev.arithmetic.balls import rational_ends
from exactev.constants import compare, enclose, sign
from exactev.constants.enclosure import float_bounds, rising_bits
from exactev.errors import Unable
from exactev.formula.algebra import NoValue, negate
from exactev.formula.graph import MINUS_INFINITY, Node, is_integer, kept_on_node, number, walk
from exactev.formula.place import MixedRows, Place
from exactev.formula.programs import Program
from exactev.formula.resolve import Resolver
from exactev.formula.signs import ANY, MASK_OF, possible_signs, range_signs


def floor(constant: Node) -> int:
    if constant.op == "number":
        return int(constant.data.floor())
    for bits in rising_bits(constant):
        value = enclose(constant, bits)
        if value.is_finite() and value.rad() < 0.25:
            nearest = int(rational_ends(value)[1].floor())
            return nearest if compare(constant, number(nearest)) >= 0 else nearest - 1
    raise Unable("the whole part of a number could not be found")


def ceiling(constant: Node) -> int:
    return -floor(negate(constant))


def has_whole_coefficients(node: Node, integers: frozenset[str]) -> bool:
    """Whether the formula is a polynomial with whole coefficients in names that take whole values."""
    for part in walk(node):
        if part.op == "column":
            allowed = all(value.q == 1 for value in part.data.values)
        elif part.op == "pow":
            allowed = part.args[1].data > 0
        else:
            allowed = part.op in ("add", "mul") or is_integer(part) or (part.op == "name" and part.data in integers)
        if not allowed:
            return False
    return True


def constant_signs(node: Node) -> int:
    """The sign of a constant that Arb shows at once. For use as `known` in `possible_signs`."""
    if node.names or node.rows:
        return ANY if node.names or node.op != "add" else _signs_of_data(node)
    return range_signs(*float_bounds(node))


@kept_on_node
def _signs_of_data(node: Node) -> int:
    return row_signs(node, {})


def row_signs(node: Node, bounds: Mapping[str, tuple[float, float]]) -> int:
    """The signs that interval arithmetic allows on a box, over all rows."""
    names = sorted(node.names)
    lo, hi = ([bounds[variable][side] for variable in names] for side in (0, 1))
    return range_signs(*Program([node], names).row_range(lo, hi))


def agrees(signs: int, mask: int) -> bool | None:
    """Whether all these signs are in the mask, or none is; None if they differ."""
    return True if not signs & ~mask else False if not signs & mask else None


class AtPoint(Place):
    """The place of formulas without names."""

    def decide(self, node: Node, mask: int) -> bool:
        if not node.rows:
            return bool(MASK_OF[sign(node)] & mask)
        verdict = agrees(possible_signs(node, constant_signs), mask)
        verdict = agrees(row_signs(node, {}), mask) if verdict is None else verdict
        if verdict is None:
            raise MixedRows(node)
        return verdict

    def is_whole(self, node: Node) -> bool:
        if not node.rows:
            return compare(node, number(floor(node))) == 0
        if has_whole_coefficients(node, frozenset()):
            return True
        raise MixedRows


def at_point(values: Mapping[str, Node]) -> Resolver:
    return Resolver(AtPoint(), values)


def logarithm_at(formula: Node, condition: Node, point: Mapping[str, Node]) -> Node:
    """log f at an exact point; -oo unless the condition holds and f is positive there."""
    resolver = at_point(point)
    with suppress(NoValue):
        if resolver.holds(condition):
            side, size = resolver.likelihood(formula)
            return size if side > 0 else MINUS_INFINITY
    return MINUS_INFINITY
