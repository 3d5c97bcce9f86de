"""Proved signs and comparisons: enclosures tell numbers apart, and only algebra shows them equal."""

from exactev.arithmetic.balls import ball_sign
from exactev.arithmetic.rationals import rational_sign
from exactev.constants.enclosure import ROUGH_BITS, enclose, rising_bits
from exactev.errors import Unable
from exactev.formula.algebra import subtract
from exactev.formula.graph import Node


def sign(node: Node) -> int:
    """The sign of a constant or an infinity. Raises `Unable` for a number that seems zero but is not proved so."""
    from exactev.constants.ties import proved_zero  # ties are settled with the signs of simpler numbers

    if node.op == "number":
        return rational_sign(node.data)
    if node.op == "infinity":
        return int(node.data)
    if node.op == "exp":
        return 1
    if (found := ball_sign(enclose(node, ROUGH_BITS))) is not None:
        return found
    if node.op == "mul":
        signs = [sign(factor) for factor in node.args]
        return 0 if 0 in signs else (-1) ** signs.count(-1)
    if node.op == "pow":
        return sign(node.args[0]) ** (1 if node.args[1].data.p % 2 else 2)
    for attempt, bits in enumerate(rising_bits(node, start=192)):
        if (found := ball_sign(enclose(node, bits))) is not None:
            return found
        if attempt == 0 and proved_zero(node):
            return 0
    raise Unable("two numbers agree to over a thousand digits, but could not be proved equal")


def compare(left: Node, right: Node) -> int:
    """The sign of left - right, for constants and infinities."""
    if left.op == "number" and right.op == "number":
        return rational_sign(left.data - right.data)
    if left == right:
        return 0
    if left.op == "infinity":
        return int(left.data)
    if right.op == "infinity":
        return -int(right.data)
    return sign(subtract(left, right))
