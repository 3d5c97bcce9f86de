"""Writing one root as the image of another, so that equal values at the two are written alike."""

from collections.abc import Iterator
from contextlib import suppress
from itertools import combinations, islice, product

from exactev.constants.enclosure import enclose, guess_rational
from exactev.constants.identities import vanishes
from exactev.constants.root import Root, roots_in
from exactev.constants.ties import GUESS_BITS, guess_simple, lies_in_box
from exactev.formula.algebra import NoValue, add, divide, exp, log, mul, scale, subtract
from exactev.formula.derivative import derivative
from exactev.formula.graph import ONE, Node, name
from exactev.formula.rewrite import replace, substitute

_MOST_MOTIONS = 16


def relate_roots(node: Node) -> Node:
    """Write one root as the image of another under a symmetry of their equations, where one is found."""
    images: dict[Node, Node] = {}
    for first, second in combinations(roots_in(node), 2):
        if first.coordinates[0] in images or second.coordinates[0] in images or len(first.names) != len(second.names):
            continue
        for motion in _guess_motions(first, second):
            with suppress(NoValue):
                point = [substitute(part, first.point) for part in motion]
                # It is then a zero of the second's equations, in the box where they have only one.
                if lies_in_box(point, second) and _carries_equations(first, second, motion):
                    images.update(zip(second.coordinates, point, strict=True))
                    break
    return replace(node, images)


def _guess_motions(first: Root, second: Root) -> Iterator[list[Node]]:
    """Maps that seem to take the first root to the second, each coordinate from one other."""
    options = [
        [motion for variable, source in first.point.items() for motion in _guess_maps(name(variable), source, target)]
        for target in second.coordinates
    ]
    yield from map(list, islice(product(*options), _MOST_MOTIONS))


def _guess_maps(variable: Node, source: Node, target: Node) -> list[Node]:
    """A shift, a mirroring or a scaling; or, where the numbers are logarithms of weights, the swap of w and 1 - w."""
    shifts = {direction: guess_simple(subtract(target, scale(direction, source))) for direction in (1, -1)}
    if found := [add(scale(direction, variable), shift) for direction, shift in shifts.items() if shift is not None]:
        return found
    if ratio := guess_rational(enclose(divide(target, source), GUESS_BITS)):
        return [scale(ratio, variable)]
    is_complement = enclose(subtract(add(exp(source), exp(target)), ONE), GUESS_BITS).contains(0)
    return [log(subtract(ONE, exp(variable)))] * is_complement


def _carries_equations(first: Root, second: Root, motion: list[Node]) -> bool:
    """Whether each equation of the second root, after the motion, is a multiple of one of the first."""

    def is_multiple(equation: Node, other: Node) -> bool:
        # Beside the root the two sides are in the ratio of the multiple, if there is one.
        ratio = guess_rational(enclose(substitute(divide(equation, other), first.beside), GUESS_BITS))
        return ratio is not None and vanishes(subtract(equation, scale(ratio, other)))

    for equation, part in zip(second.equations, motion, strict=True):
        moved = substitute(equation, dict(zip(second.names, motion, strict=True)))
        if part.op == "log":  # a gradient is carried with the map's slope, which is nowhere zero
            moved = mul(derivative(part, min(part.names)), moved)
        if not any(is_multiple(moved, other) for other in first.equations):
            return False
    return True
