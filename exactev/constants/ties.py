"""Proving a constant zero: by identities, by a symmetry between two roots, or by a root's closed form."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import cmp_to_key
from itertools import combinations, islice, product

from flint import arb, fmpq, fmpq_poly

from exactev.budget import precision
from exactev.constants.algebraic import identify, unsorted_real_roots
from exactev.constants.enclosure import enclose, guess_rational
from exactev.constants.identities import plain_operation, vanishes
from exactev.constants.order import compare, sign
from exactev.constants.root import Root
from exactev.errors import Unable
from exactev.formula.algebra import NoValue, add, divide, factors_of, log, scale, split_exponent, subtract
from exactev.formula.forms import expanded_arguments
from exactev.formula.graph import ONE, PI, Node, name, number, walk
from exactev.formula.rewrite import replace, substitute, transform
from exactev.formula.rows import unroll

_GUESS_BITS = 256
_MOST_QUARTERS = 24


def proved_zero(node: Node) -> bool:
    from exactev.constants.closed_form import with_closed_roots  # closed forms are checked by this very test

    try:
        node = settle_maxima(node)
        if _is_zero_as_written(node):
            return True
        for rewrite in (_relate_roots, _relate_fibres, _relate_algebraics, with_closed_roots, _relate_algebraics):
            node, previous = rewrite(node), node
            if node != previous and _is_zero_as_written(node):
                return True
    except (Unable, NoValue):
        pass
    return False


def settle_maxima(node: Node) -> Node:
    """Replace each max by its winner."""
    return transform(node, lambda part: max(part.args, key=cmp_to_key(compare)) if part.op == "max" else part)


def _is_zero_as_written(node: Node) -> bool:
    if _follows(node):
        return True
    if node.op != "add" or len(node.args) != 2 or sign(node.args[0]) * sign(node.args[1]) != -1:
        return False
    # Two products of opposite sign: their logarithms keep large exponents as coefficients.
    return _follows(subtract(*map(log_of_size, node.args)))


def _roots_in(node: Node) -> list[Root]:
    return list(dict.fromkeys(part.data.root for part in walk(node) if part.op == "root"))


def _known_zeros(root: Root) -> list[Node]:
    return [substitute(equation, dict(zip(root.names, root.coordinates, strict=True))) for equation in root.equations]


def _follows(node: Node) -> bool:
    """Whether the constant vanishes identically, or is a rational multiple of an equation of one of its roots."""
    if vanishes(node):
        return True
    for root in _roots_in(node):
        beside = dict(zip(root.coordinates, _beside(root), strict=True))
        for zero in _known_zeros(root):
            with suppress(NoValue):
                ratio = guess_rational(enclose(replace(divide(node, zero), beside), _GUESS_BITS))
                if ratio and vanishes(subtract(node, scale(ratio, zero))):
                    return True
    return False


def _beside(root: Root) -> list[Node]:
    """A point near the root at which nothing special happens."""
    sides = enumerate(root.box)
    return [number(high + (abs(high) + fmpq(1, 10**6)) / (10**6 + 1001 * place**2)) for place, (_, high) in sides]


def _relate_fibres(node: Node) -> Node:
    """A root found with one coordinate of another held fixed may be the rest of that other."""
    images: dict[Node, Node] = {}
    for inner in _roots_in(node):
        for outer in _roots_in(Node("add", inner.equations)):
            point = dict(zip(outer.names, outer.coordinates, strict=True))
            if set(inner.names) < set(outer.names) and lies_in_box([point[x] for x in inner.names], inner):
                if all(_follows(substitute(equation, point)) for equation in inner.equations):
                    images.update(zip(inner.coordinates, [point[x] for x in inner.names], strict=True))
    return replace(node, images)


def log_of_size(node: Node) -> Node:
    """log |node| for a constant that is not zero, factor by factor."""
    parts = map(split_exponent, factors_of(node))
    return add(*[scale(exponent, log(scale(sign(base), base))) for base, exponent in parts])


def _relate_algebraics(node: Node) -> Node:
    """Write one algebraic number as c + a or c - a for another, a, where it is."""
    leaves = [part for part in walk(node) if part.op == "algebraic"]
    images: dict[Node, Node] = {}
    for first, second in combinations(leaves, 2):
        mine, theirs = fmpq_poly(first.data.polynomial), fmpq_poly(second.data.polynomial)
        degree = mine.degree()
        if first in images or second in images or degree != theirs.degree():
            continue
        for direction in (1, -1):
            shift = (direction * mine[degree - 1] / mine[degree] - theirs[degree - 1] / theirs[degree]) / degree
            image = add(scale(direction, first), number(shift))
            is_conjugate = (theirs(fmpq_poly([shift, direction])) % mine).is_zero()
            if is_conjugate and identify(image, unsorted_real_roots(theirs)) == second:
                images[second] = image
    return replace(node, images)


def _relate_roots(node: Node) -> Node:
    """Write one root as the image of another under a symmetry of their equations, where one is found."""
    roots = _roots_in(node)
    images: dict[Node, Node] = {}
    for first, second in combinations(roots, 2):
        if first.coordinates[0] in images or second.coordinates[0] in images or len(first.names) != len(second.names):
            continue
        for motion in _guess_motions(first, second):
            if _carries_equations(first, second, motion):
                at_first = dict(zip(first.names, first.coordinates, strict=True))
                point = [substitute(part, at_first) for part in motion]
                if lies_in_box(point, second):  # a zero of the second's equations, in the box where they have only one
                    images.update(zip(second.coordinates, point, strict=True))
                    break
    return replace(node, images)


def lies_in_box(point: Sequence[Node], root: Root) -> bool:
    sides = zip(point, root.box, strict=True)
    return all(compare(number(lower), value) <= 0 <= compare(number(upper), value) for value, (lower, upper) in sides)


def guess_simple(value: Node) -> Node | None:
    """A rational, a rational multiple of pi, or a rational plus a few quarter turns, that the constant seems to be."""
    with precision(_GUESS_BITS):
        ball, pi = enclose(value, _GUESS_BITS), arb.pi()
        for unit, size in ((ONE, arb(1)), (PI, pi)):
            if (guess := guess_rational(ball / size)) is not None:
                return scale(guess, unit)
        for quarters in range(-_MOST_QUARTERS, _MOST_QUARTERS + 1):
            rest = ball - quarters * pi / 2
            if (rest * 5040000).contains_integer() and (guess := guess_rational(rest)) is not None:
                return add(number(guess), scale(fmpq(quarters, 2), PI))
    return None


def _guess_motions(first: Root, second: Root) -> Iterator[list[Node]]:
    """Maps that seem to take the first root to the second: each coordinate from one other, shifted, mirrored or scaled."""
    options = []
    for target in second.coordinates:
        found = []
        for variable, source in zip(first.names, first.coordinates, strict=True):
            for direction in (1, -1):
                shift = guess_simple(subtract(target, scale(direction, source)))
                if shift is not None:
                    found.append(add(scale(direction, name(variable)), shift))
            ratio = None if found else guess_rational(enclose(divide(target, source), _GUESS_BITS))
            if ratio:
                found.append(scale(ratio, name(variable)))
        options.append(found)
    yield from map(list, islice(product(*options), 16))


def _carries_equations(first: Root, second: Root, motion: list[Node]) -> bool:
    """Whether each equation of the second root, after the motion, is a multiple of one of the first."""
    moved = [substitute(equation, dict(zip(second.names, motion, strict=True))) for equation in second.equations]
    # Beside the root the two sides are in the ratio of the multiple, if there is one.
    beside = dict(zip(first.names, _beside(first), strict=True))

    def is_multiple(equation: Node, other: Node) -> bool:
        ratio = guess_rational(enclose(substitute(divide(equation, other), beside), _GUESS_BITS))
        return ratio is not None and vanishes(subtract(equation, scale(ratio, other)))

    return all(any(is_multiple(equation, other) for other in first.equations) for equation in moved)


def by_own_equations(node: Node) -> Node:
    """Take out a root's last equation, where the constant is that equation plus something free of the root.

    So the likelihood at an end of a likelihood set comes to be written as the set's level.
    """
    roots = _roots_in(node)
    with suppress(Unable, NoValue):
        related = _relate_fibres(node) if len(roots) > 1 else node
        for root in roots:
            rest = subtract(
                related, substitute(root.equations[-1], dict(zip(root.names, root.coordinates, strict=True)))
            )
            if related != node:
                rest = expanded_arguments(transform(unroll(rest), plain_operation))
            if root not in _roots_in(rest) and (related == node or root in _roots_in(related)):
                return rest
    return node
