"""Multiple and clustered zeros, in Arb, from a derivative that has none there."""

from contextlib import suppress

import numpy as np
from flint import arb, fmpq

from exactev.analysis.crossing import crossings, end_value
from exactev.arithmetic.rationals import from_float
from exactev.asymptotics import settled_sign
from exactev.budget import precision
from exactev.constants import enclose, sign
from exactev.constants.enclosure import float_bounds, rational_between
from exactev.errors import Unable
from exactev.formula.derivative import derivative
from exactev.formula.evaluate import ball
from exactev.formula.forms import singular_parts
from exactev.formula.graph import INFINITY, MINUS_INFINITY, Node, number
from exactev.formula.programs import Program
from exactev.formula.rewrite import substitute

NOT_ISOLATED = "the zeros of a formula could not be isolated: there may be infinitely many, or a very flat one"
_HIGHEST_DERIVATIVE = 7
_MOST_BALL_PIECES = 400
_WIDE = 1e-3  # relative to its place; a narrower stretch is a cluster of zeros, not an overflow


def zeros_by_rolle(formula: Node, variable: str, left: Node, right: Node) -> list[Node]:
    """The zeros between two finite points, ends included."""
    if _lies_in_a_settled_tail(formula, variable, left, right):
        return []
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


def _lies_in_a_settled_tail(formula: Node, variable: str, left: Node, right: Node) -> bool:
    """Where floats overflow, the series at infinity may fix the sign, if the formula is analytic all the way there."""
    low, high = float_bounds(left)[0], float_bounds(right)[1]
    side, near = (1, low) if low > 0 else (-1, high)
    parts = singular_parts(formula)
    if not side * near > 0 or high - low < _WIDE * abs(near) or any(part.rows for part in parts):
        return False
    tail = np.sort([[near], [side * np.inf]], axis=0)
    if not Program(parts, [variable]).intervals(tail[:1], tail[1:]).excludes_zero().all():
        return False
    with suppress(Unable):
        start = from_float(near)
        found, edge = settled_sign(formula, variable, INFINITY if side > 0 else MINUS_INFINITY, -side, start)
        return bool(found) and edge == start
    return False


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
