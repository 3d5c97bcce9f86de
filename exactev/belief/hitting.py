"""The chance that independent random level sets {L_i >= u_i} have a common point in a given part of the line.

With each u_i uniform on [0, 1], this is plausibility under Dempster's rule, before the conflict is divided out.
"""

from collections.abc import Callable, Sequence
from contextlib import suppress
from itertools import pairwise

from exactev import constants
from exactev.belief.arcs import Arc
from exactev.belief.front import area_under
from exactev.errors import Unable
from exactev.formula.algebra import add, mul, negate
from exactev.formula.graph import Node
from exactev.integrals import factored_derivative, integral


def hitting_method(arcs: Sequence[Arc]) -> Callable[[Sequence[Arc], str], Node]:
    """How to find the chance for any ascending parts of these arcs. One method for all lets equal chances cancel."""
    count = len(arcs[0].formulas) if arcs else 0
    if all(_has_one_peak(arcs, index) for index in range(count)):
        return _by_intervals
    if count == 2:
        return area_under
    raise Unable(
        "Dempster's rule for more than two different likelihoods needs each to have one peak, and one has more; "
        "combine two, or use a finite set of parameter values"
    )


def _has_one_peak(arcs: Sequence[Arc], index: int) -> bool:
    """Whether this likelihood is proved never to rise along the arcs once it has fallen."""
    moves = [arcs[0].slopes[index]]
    with suppress(Unable):
        for before, arc in pairwise(arcs):
            moves += [constants.compare(arc.starts[index], before.ends[index]), arc.slopes[index]]
        return -1 not in moves or 1 not in moves[moves.index(-1) :]
    return False


def _by_intervals(arcs: Sequence[Arc], variable: str) -> Node:
    """The common part of the level sets is an interval, so the arcs that it meets are consecutive.

    Whenever it meets any, their number less the number of gaps that it spans is 1.
    """
    spans = [mul(*map(_least, before.ends, after.starts)) for before, after in pairwise(arcs)]
    return add(*[_chance_on(arc, variable) for arc in arcs], *map(negate, spans))


def _least(first: Node, second: Node) -> Node:
    return first if constants.compare(first, second) <= 0 else second


def _chance_on(arc: Arc, variable: str) -> Node:
    """Either it holds the start of the arc, or it begins on the arc, where a rising likelihood passes its level."""
    if -1 not in arc.slopes:
        return mul(*arc.ends)
    if 1 not in arc.slopes:
        return mul(*arc.starts)
    rising = [formula for formula, slope in zip(arc.formulas, arc.slopes, strict=True) if slope > 0]
    others = [formula for formula, slope in zip(arc.formulas, arc.slopes, strict=True) if slope <= 0]
    beginning = mul(factored_derivative(mul(*rising)), *others)
    return add(mul(*arc.starts), integral(beginning, variable, arc.span.lower, arc.span.upper))
