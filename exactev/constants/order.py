"""Proved signs and comparisons: enclosures tell numbers apart, and only algebra shows them equal."""

from collections.abc import Iterator

from exactev.arithmetic.balls import ball_sign
from exactev.arithmetic.rationals import rational_sign
from exactev.constants.enclosure import ROUGH_BITS, enclose, guess_rational, rising_bits
from exactev.errors import Unable
from exactev.formula.algebra import exp, split_coefficient, subtract, terms_of
from exactev.formula.graph import ONE, Node, number
from exactev.formula.rational import expand

_SHORT_BITS = 256  # of a rational that is cheap to put into a polynomial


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
    for form in _steadier_forms(node):
        if (found := ball_sign(enclose(form, bits))) is not None:
            return found
    raise Unable("two numbers agree to over a thousand digits, but could not be proved equal")


def _steadier_forms(node: Node) -> Iterator[Node]:
    """Constants of the same sign in which what cancels may have cancelled exactly, as in 1 - e / (1 + e)."""
    yield expand(node)
    if any(split_coefficient(term)[1].op == "log" for term in terms_of(node)):
        yield expand(subtract(exp(node), ONE))


def _are_one_rational(left: Node, right: Node) -> bool:
    """Each may be proved a rational by algebra that is out of reach for the two together."""
    guess = guess_rational(enclose(left, 256))
    if guess is None or "number" in (left.op, right.op):
        return False
    return all(sign(subtract(side, number(guess))) == 0 for side in (left, right))


def compare(left: Node, right: Node) -> int:
    """The sign of left - right, for constants and infinities."""
    if left.rough < right.rough:
        return -1
    if left.rough > right.rough:
        return 1
    if left is right or left == right:
        return 0
    if left.op == "number" and right.op == "number":
        return rational_sign(left.data - right.data)
    if left.op == "infinity":
        return int(left.data)
    if right.op == "infinity":
        return -int(right.data)
    for root, rational, way in ((left, right, 1), (right, left, -1)):
        if root.op == "algebraic" and rational.op == "number" and rational.data.height_bits() <= _SHORT_BITS:
            return way * int(root.data.side_of(rational.data))
    first, second = enclose(left, ROUGH_BITS), enclose(right, ROUGH_BITS)
    if first < second or first > second:
        return -1 if first < second else 1
    try:
        return sign(subtract(left, right))
    except Unable:
        if _are_one_rational(left, right):
            return 0
        raise
