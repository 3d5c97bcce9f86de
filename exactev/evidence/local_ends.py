"""A local extreme of a function on the joint set: at a corner, on a curved face or on a kink."""

from collections.abc import Sequence
from dataclasses import dataclass

from exactev.constants import enclose
from exactev.errors import Unable
from exactev.evidence.images import Point
from exactev.formula import stated
from exactev.formula.algebra import scale
from exactev.formula.graph import ZERO, Node, name, number
from exactev.formula.rewrite import substitute
from exactev.local.constraints import as_bound
from exactev.local.optimality import KINK
from exactev.local.search import Landscape
from exactev.region.constraint import Constraint


@dataclass(frozen=True)
class LocalEnd:
    """The subject's strict extreme, within a box, on the closure of the joint set. `elsewhere` holds outside the box.

    log f and the subject are continuous on that box, so there f cannot even tend to the level beyond this value.
    """

    point: Point
    value: Node
    elsewhere: Node
    is_member: bool


def local_end(excess: Node, sides: Sequence[Constraint], subject: Node, start: Point, way: int) -> LocalEnd:
    """By a climb from the start, upward if `way` is 1, where the excess of log f over the level is not negative."""
    margins = [excess, *[side.margin for side in sides]]
    closure = stated.all_of(*[stated.at_most(ZERO, margin) for margin in margins])
    landscape = Landscape(stated.exp(subject if way > 0 else stated.negate(subject)), closure, tuple(start))
    proof = landscape.prove(landscape.climb_from(start))
    at_the_level, *on_sides = tight = [not enclose(substitute(margin, proof.point)) > 0 for margin in margins]
    kinks = [wall for wall in proof.walls if wall.kind == KINK]
    is_on_open_side = any(side.strict for side, is_on in zip(sides, on_sides, strict=True) if is_on)
    pinned = [bound[0] for wall in proof.walls if (bound := as_bound(wall.gap))]
    are_independent = not kinks and len(set(pinned)) == len(pinned)  # the proof lets bounds on one parameter coincide
    if sum(tight) + len(kinks) != len(proof.walls) or (is_on_open_side and not are_independent):
        raise Unable("it is not known whether the end of the set belongs to it")
    beyond = [
        stated.at_most(*pair)
        for x, (lower, upper) in proof.widest_box().items()
        for pair in ((name(x), number(lower)), (number(upper), name(x)))
    ]
    # At the level, the gradients of the subject and of the sides are independent. So the subject's level set enters the
    # cell from an open side, and f tends to the level along it.
    return LocalEnd(
        proof.point, scale(way, proof.logarithm), stated.any_of(*beyond), at_the_level or not is_on_open_side
    )
