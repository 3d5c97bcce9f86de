"""Multiple and clustered zeros, in Arb, from a derivative that has none there."""

from flint import arb, fmpq

from exactev.analysis.crossing import crossings, end_value
from exactev.budget import precision
from exactev.constants import enclose, sign
from exactev.constants.enclosure import rational_between
from exactev.errors import Unable
from exactev.formula.derivative import derivative
from exactev.formula.evaluate import ball
from exactev.formula.graph import Node, number
from exactev.formula.rewrite import substitute

NOT_ISOLATED = "the zeros of a formula could not be isolated; there may be infinitely many, so bounds on it may help"
_HIGHEST_DERIVATIVE = 7
_MOST_BALL_PIECES = 400


def zeros_by_rolle(formula: Node, variable: str, left: Node, right: Node) -> list[Node]:
    """The zeros between two finite points, ends included."""
    slopes, pending = [formula], [(left, right)]
    found: list[Node] = []
    for _ in range(_MOST_BALL_PIECES):
        if not pending:
            return found
        left, right = pending.pop()
        order = _order_without_zero(variable, slopes, left, right)
        if order is None:
            middle = number(_arb_cut(left, right))
            pending += [(left, middle), (middle, right)]
        elif order:
            found += _descend(variable, slopes[:order], left, right)
    raise Unable(NOT_ISOLATED)


def _order_without_zero(variable: str, slopes: list[Node], left: Node, right: Node) -> int | None:
    bits = 192 + 2 * max(end.data.height_bits() if end.op == "number" else 0 for end in (left, right))
    with precision(bits):
        span = enclose(left, bits).union(enclose(right, bits))
        for order in range(_HIGHEST_DERIVATIVE + 1):
            if order == len(slopes):
                slopes.append(derivative(slopes[-1], variable))
            value = ball(slopes[order], {variable: span})
            if not value.is_finite():
                return None
            if not value.contains(0):
                return order
    return None


def _descend(variable: str, slopes: list[Node], left: Node, right: Node) -> list[Node]:
    """Each derivative is monotone between the zeros of the next."""
    turns: list[Node] = []
    signs = [1, 1]
    for formula in reversed(slopes):
        at_ends = [sign(end_value(formula, variable, end, side)) for end, side in ((left, 1), (right, -1))]
        signs = [at_ends[0], *[sign(substitute(formula, {variable: turn})) for turn in turns], at_ends[1]]
        turns = crossings(formula, variable, [left, *turns, right], signs)
    return turns + [end for end, side in ((left, signs[0]), (right, signs[-1])) if side == 0]


def _arb_cut(left: Node, right: Node) -> fmpq:
    """A rational near the middle: of the exponents, where the ends differ by orders of magnitude."""
    if left.op == right.op == "number" and left.data * right.data > 0:
        sizes = [arb(abs(end.data)).log() / arb(2).log() for end in (left, right)]
        if abs(sizes[0] - sizes[1]) > 8:
            return (1 if left.data > 0 else -1) * fmpq(2) ** round(float(sizes[0] + sizes[1]) / 2)
    return rational_between(left, right)
