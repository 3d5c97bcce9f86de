"""Writing one root as the image of another, so that equal values at the two are written alike."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import combinations, islice, product

from exactev.constants.enclosure import GUESS_BITS, enclose, guess_rational, guess_simple
from exactev.constants.identities import plain_operation, vanishes
from exactev.constants.root import Root, roots_in
from exactev.constants.ties import PLAIN, follows
from exactev.errors import Unable
from exactev.formula.algebra import NoValue, add, divide, exp, log, mul, scale, subtract, terms_of
from exactev.formula.derivative import derivative
from exactev.formula.forms import expanded_arguments
from exactev.formula.functions import FUNCTIONS
from exactev.formula.graph import ONE, Node, name, number, walk
from exactev.formula.rewrite import replace, substitute, transform
from exactev.formula.rows import unroll

_MOST_MOTIONS = 16


def relate_roots(node: Node) -> Node:
    """Write one root as the image of another under a symmetry of their equations, where one is found."""
    images: dict[Node, Node] = {}
    # A root comes before those whose equations hold it.
    for first, second in combinations(sorted(roots_in(node), key=lambda root: len(roots_in(*root.equations))), 2):
        if first.coordinates[0] in images or second.coordinates[0] in images or len(first.names) != len(second.names):
            continue
        for motion in _guess_motions(first, second):
            with suppress(NoValue):
                point = [substitute(part, first.point) for part in motion]
                # It is then a zero of the second's equations, in the box where they have only one.
                if lies_in_box(point, second) and _carries_equations(first, second, motion, images):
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


def _carries_equations(first: Root, second: Root, motion: list[Node], images: dict[Node, Node]) -> bool:
    """Whether each equation of the second root, after the motion, is a multiple of one of the first. The equations
    may hold other roots, which are equal to their `images`."""

    def is_multiple(equation: Node, other: Node) -> bool:
        # Beside the root the two sides are in the ratio of the multiple, if there is one.
        ratio = guess_rational(enclose(substitute(divide(equation, other), first.beside), GUESS_BITS))
        return ratio is not None and vanishes(subtract(equation, scale(ratio, other)))

    for equation, part in zip(second.equations, motion, strict=True):
        moved = substitute(replace(equation, images), dict(zip(second.names, motion, strict=True)))
        if part.op == "log":  # a gradient is carried with the map's slope, which is nowhere zero
            moved = mul(derivative(part, min(part.names)), moved)
        if not any(is_multiple(moved, replace(other, images)) for other in first.equations):
            return False
    return True


def relate_fibres(node: Node) -> Node:
    """A root found with one coordinate of another held fixed may be the rest of that other."""
    images: dict[Node, Node] = {}
    for inner in roots_in(node):
        for outer in roots_in(*inner.equations):
            if not set(inner.names) < set(outer.names):
                continue
            point = [outer.point[variable] for variable in inner.names]
            if lies_in_box(point, inner) and all(follows(substitute(zero, outer.point)) for zero in inner.equations):
                images.update(zip(inner.coordinates, point, strict=True))
    return replace(node, images)


def lies_in_box(point: Sequence[Node], root: Root) -> bool:
    sides = zip(point, root.box, strict=True)
    return all(
        PLAIN.compare(number(lower), value) <= 0 <= PLAIN.compare(number(upper), value)
        for value, (lower, upper) in sides
    )


def _may_hold(node: Node, equation: Node) -> bool:
    """A quick look at whether the equation, with a root put in, may be among the constant's terms."""
    if sum(bool(term.names) for term in terms_of(equation)) > sum(term.has("root") for term in terms_of(node)):
        return False
    varying = {part.op for part in walk(equation) if part.names}
    return all(node.has(op) for op in varying if op == "pow" or op in FUNCTIONS)


def by_own_equations(node: Node) -> Node:
    """Take out a root's last equation, where the constant is that equation plus something free of the root.

    So the likelihood at an end of a likelihood set comes to be written as the set's level.
    """
    roots = roots_in(node)
    with suppress(Unable, NoValue):
        related = relate_fibres(node) if len(roots) > 1 else node
        for root in [root for root in roots if related != node or _may_hold(node, root.equations[-1])]:
            rest = subtract(related, substitute(root.equations[-1], root.point))
            if related != node:
                rest = expanded_arguments(transform(unroll(rest), plain_operation))
            if root not in roots_in(rest) and (related == node or root in roots_in(related)):
                return rest
    return node
