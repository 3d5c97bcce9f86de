"""Enclosures tell numbers apart, and only algebra shows them equal."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import cmp_to_key

from exactev.arithmetic.balls import ball_sign
from exactev.arithmetic.rationals import rational_sign
from exactev.constants.angles import with_plain_angles
from exactev.constants.embeddings import relate_algebraics, relate_radicals
from exactev.constants.enclosure import GUESS_BITS, ROUGH_BITS, enclose, failing_function, guess_rational, rising_bits
from exactev.constants.identities import vanishes
from exactev.constants.root import roots_in
from exactev.errors import Unable
from exactev.formula.algebra import (
    NoValue,
    add,
    divide,
    exp,
    factors_of,
    log,
    scale,
    split_coefficient,
    split_exponent,
    subtract,
    terms_of,
)
from exactev.formula.graph import ONE, Node, number
from exactev.formula.rational import expand
from exactev.formula.rewrite import replace, substitute, transform

_SHORT_BITS = 256  # of a rational that is cheap to put into a polynomial


@dataclass(frozen=True)
class Order:
    """Proved signs and comparisons. To settle a tie, the `rewrites` give equal constants in turn."""

    rewrites: tuple[Callable[[Node], Node], ...]

    def sign(self, node: Node) -> int:
        """The sign of a constant or an infinity. Raises `Unable` for a number that seems zero but is not proved so."""
        if node.op == "number":
            return rational_sign(node.data)
        if node.op == "infinity":
            return int(node.data)
        if node.op == "exp":
            return 1
        if (found := ball_sign(enclose(node, ROUGH_BITS))) is not None:
            return found
        if node.op == "mul":
            signs = [self.sign(factor) for factor in node.args]
            return 0 if 0 in signs else (-1) ** signs.count(-1)
        if node.op == "pow":
            return self.sign(node.args[0]) ** (1 if node.args[1].data.p % 2 else 2)
        for attempt, bits in enumerate(rising_bits(node, start=192)):
            if (found := ball_sign(enclose(node, bits))) is not None:
                return found
            if attempt == 0 and self.proved_zero(node):
                return 0
        for form in _steadier_forms(node):
            if (found := ball_sign(enclose(form, bits))) is not None:
                return found
        raise Unable(
            failing_function(node, bits) or "two numbers agree to over a thousand digits, but could not be proved equal"
        )

    def compare(self, left: Node, right: Node) -> int:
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
            return self.sign(subtract(left, right))
        except Unable:
            if self._are_one_rational(left, right):
                return 0
            raise

    def _are_one_rational(self, left: Node, right: Node) -> bool:
        """Each may be proved a rational by algebra that is out of reach for the two together."""
        guess = guess_rational(enclose(left, 256))
        if guess is None or "number" in (left.op, right.op):
            return False
        return all(self.sign(subtract(side, number(guess))) == 0 for side in (left, right))

    def proved_zero(self, node: Node) -> bool:
        with suppress(Unable, NoValue):
            node = self.settle_maxima(node)
            if self._is_zero_as_written(node):
                return True
            for rewrite in self.rewrites:
                node, previous = rewrite(node), node
                if node != previous and self._is_zero_as_written(node):
                    return True
        return False

    def _is_zero_as_written(self, node: Node) -> bool:
        if follows(node):
            return True
        if node.op != "add" or len(node.args) != 2 or self.sign(node.args[0]) * self.sign(node.args[1]) != -1:
            return False
        # Two products of opposite sign: their logarithms keep large exponents as coefficients.
        return follows(subtract(*map(self.log_of_size, node.args)))

    def settle_maxima(self, node: Node) -> Node:
        """Replace each max by its winner."""
        return transform(node, lambda part: max(part.args, key=cmp_to_key(self.compare)) if part.op == "max" else part)

    def log_of_size(self, node: Node) -> Node:
        """log |node| for a constant that is not zero, factor by factor."""
        parts = map(split_exponent, factors_of(node))
        return add(*[scale(exponent, log(scale(self.sign(base), base))) for base, exponent in parts])


def relate_angles(node: Node) -> Node:
    return with_plain_angles(node, follows, GUESS_BITS)


# It solves no equation, so it can serve in solving them.
PLAIN = Order((relate_angles, relate_algebraics, relate_radicals))


def _steadier_forms(node: Node) -> Iterator[Node]:
    """Constants of the same sign in which what cancels may have cancelled exactly, as in 1 - e / (1 + e)."""
    yield expand(node)
    if any(split_coefficient(term)[1].op == "log" for term in terms_of(node)):
        yield expand(subtract(exp(node), ONE))


def follows(node: Node) -> bool:
    """Whether the constant vanishes identically, or is a rational multiple of an equation of one of its roots."""
    if vanishes(node):
        return True
    for root in roots_in(node):
        beside = dict(zip(root.coordinates, root.beside.values(), strict=True))
        for zero in [substitute(equation, root.point) for equation in root.equations]:
            with suppress(NoValue):
                ratio = guess_rational(enclose(replace(divide(node, zero), beside), GUESS_BITS))
                if ratio and vanishes(subtract(node, scale(ratio, zero))):
                    return True
    return False
