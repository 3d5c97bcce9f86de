"""Proving a constant zero: by identities, by a symmetry between two roots, or by a root's closed form."""

from collections.abc import Sequence
from contextlib import suppress
from functools import cmp_to_key, partial

from flint import arb, fmpq

from exactev.budget import precision
from exactev.constants.angles import with_plain_angles
from exactev.constants.embeddings import relate_algebraics, relate_radicals
from exactev.constants.enclosure import enclose, guess_rational
from exactev.constants.identities import plain_operation, vanishes
from exactev.constants.order import compare, sign
from exactev.constants.root import Root, roots_in
from exactev.errors import Unable
from exactev.formula.algebra import NoValue, add, divide, factors_of, log, scale, split_exponent, subtract
from exactev.formula.forms import expanded_arguments
from exactev.formula.graph import ONE, PI, Node, number
from exactev.formula.rewrite import replace, substitute, transform
from exactev.formula.rows import unroll

GUESS_BITS = 256
_MOST_QUARTERS = 24


def proved_zero(node: Node) -> bool:
    # Both are checked by this very test.
    from exactev.constants.closed_roots import with_closed_roots
    from exactev.constants.symmetries import relate_roots

    try:
        node = settle_maxima(node)
        if _is_zero_as_written(node):
            return True
        rewrites = relate_roots, _relate_fibres, relate_algebraics, with_closed_roots, relate_algebraics
        for rewrite in (partial(with_plain_angles, is_zero=_follows, bits=GUESS_BITS), *rewrites, relate_radicals):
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


def _follows(node: Node) -> bool:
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


def _relate_fibres(node: Node) -> Node:
    """A root found with one coordinate of another held fixed may be the rest of that other."""
    images: dict[Node, Node] = {}
    for inner in roots_in(node):
        for outer in roots_in(*inner.equations):
            if not set(inner.names) < set(outer.names):
                continue
            point = [outer.point[variable] for variable in inner.names]
            if lies_in_box(point, inner) and all(_follows(substitute(zero, outer.point)) for zero in inner.equations):
                images.update(zip(inner.coordinates, point, strict=True))
    return replace(node, images)


def log_of_size(node: Node) -> Node:
    """log |node| for a constant that is not zero, factor by factor."""
    parts = map(split_exponent, factors_of(node))
    return add(*[scale(exponent, log(scale(sign(base), base))) for base, exponent in parts])


def lies_in_box(point: Sequence[Node], root: Root) -> bool:
    sides = zip(point, root.box, strict=True)
    return all(compare(number(lower), value) <= 0 <= compare(number(upper), value) for value, (lower, upper) in sides)


def guess_simple(value: Node) -> Node | None:
    """A rational, a rational multiple of pi, or a rational plus a few quarter turns, that the constant seems to be."""
    with precision(GUESS_BITS):
        ball, pi = enclose(value, GUESS_BITS), arb.pi()
        for unit, size in ((ONE, arb(1)), (PI, pi)):
            if (guess := guess_rational(ball / size)) is not None:
                return scale(guess, unit)
        for quarters in range(-_MOST_QUARTERS, _MOST_QUARTERS + 1):
            rest = ball - quarters * pi / 2
            if (rest * 5040000).contains_integer() and (guess := guess_rational(rest)) is not None:
                return add(number(guess), scale(fmpq(quarters, 2), PI))
    return None


def by_own_equations(node: Node) -> Node:
    """Take out a root's last equation, where the constant is that equation plus something free of the root.

    So the likelihood at an end of a likelihood set comes to be written as the set's level.
    """
    roots = roots_in(node)
    with suppress(Unable, NoValue):
        related = _relate_fibres(node) if len(roots) > 1 else node
        for root in roots:
            rest = subtract(related, substitute(root.equations[-1], root.point))
            if related != node:
                rest = expanded_arguments(transform(unroll(rest), plain_operation))
            if root not in roots_in(rest) and (related == node or root in roots_in(related)):
                return rest
    return node
