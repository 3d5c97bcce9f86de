"""Sinusoids whose angle is a rational multiple of pi by the equation of one of its roots."""

from collections.abc import Callable

from flint import arb

from exactev.budget import precision
from exactev.constants.enclosure import enclose, guess_rational
from exactev.formula.algebra import scale, subtract
from exactev.formula.functions import PERIODIC, apply
from exactev.formula.graph import PI, Node
from exactev.formula.rewrite import transform


def with_plain_angles(node: Node, is_zero: Callable[[Node], bool], bits: int) -> Node:
    def plain(part: Node) -> Node:
        if part.op not in PERIODIC or part.rows:
            return part
        with precision(bits):
            turn = guess_rational(enclose(part.args[0], bits) / arb.pi())
        gap = part.args[0] if turn is None else subtract(part.args[0], scale(turn, PI))
        return apply(part.op, scale(turn, PI)) if turn is not None and is_zero(gap) else part

    return transform(node, plain, within=lambda part: part.has(*PERIODIC))
