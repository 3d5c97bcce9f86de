"""Polynomial algebra on formulas that hold roots."""

from contextlib import suppress
from functools import lru_cache

from flint import fmpq_mpoly

from exactev.errors import Unable
from exactev.formula.algebra import add, divide, mul, power, scale, subtract
from exactev.formula.derivative import derivative
from exactev.formula.forms import as_polynomial
from exactev.formula.graph import HALF, ZERO, Node, walk
from exactev.formula.rational import Ring, atoms_of, cancel
from exactev.symbolic.positivity import coefficients_in

REMEMBERED = 1024  # each split of a case starts its working again, and meets the same formulas


def roots_in(node: Node) -> list[Node]:
    return [atom for atom in atoms_of(node) if atom.op == "pow" and atom.args[1].data.p == 1]


@lru_cache(maxsize=REMEMBERED)
def with_roots_reduced(node: Node) -> Node:
    """One quotient in which no q-th root has a power of q or more."""
    roots = roots_in(node)
    with suppress(Unable):
        if roots:
            ring = Ring(node, *[root.args[0] for root in roots])
            top, bottom = ring.fraction(node)
            for root in sorted(roots, key=lambda root: -len(walk(root))):
                (top, top_scale), (bottom, bottom_scale) = (_reduced(ring, part, root) for part in (top, bottom))
                top, bottom = top * bottom_scale, bottom * top_scale
            if not bottom.is_zero():
                common = top.gcd(bottom)
                common *= (bottom / common).leading_coefficient()
                return divide(ring.node(top / common), ring.node(bottom / common))
    return node


def _reduced(ring: Ring, polynomial: fmpq_mpoly, root: Node) -> tuple[fmpq_mpoly, fmpq_mpoly]:
    """As a quotient, whose bottom is a power of the radicand's."""
    degree, (top, bottom), unknown = int(root.args[1].data.q), ring.fraction(root.args[0]), ring.fraction(root)[0]
    parts = coefficients_in(polynomial, ring.atoms.index(root))
    most = (len(parts) - 1) // degree
    terms = [
        part * unknown ** (k % degree) * top ** (k // degree) * bottom ** (most - k // degree)
        for k, part in enumerate(parts)
    ]
    return sum(terms[1:], terms[0]), bottom**most


def rationalised(node: Node) -> Node:
    """A quotient with a square root below the line as a polynomial, if it is one."""
    for root in roots_in(node):
        if root.args[1] == HALF:
            ring = Ring(node)
            top, bottom = map(ring.node, ring.fraction(node))
            if (terms := split_around(bottom, root)) is not None:
                conjugate = subtract(*terms)
                above, below = (with_roots_reduced(cancel(mul(side, conjugate))) for side in (top, bottom))
                plain = None if below == ZERO else as_polynomial(cancel(divide(above, below)))
                if plain is not None and with_roots_reduced(subtract(top, mul(plain, bottom))) == ZERO:
                    return plain
    return node


def split_around(node: Node, atom: Node) -> tuple[Node, Node] | None:
    """A formula a + b u as a and b u, where neither a nor b holds the atom u."""
    ring = Ring(node)
    top, bottom = ring.fraction(node)
    line = ring.coefficients(top, atom)
    if len(line) != 2 or atom in walk(*line, below := ring.node(bottom)):
        return None
    return divide(line[0], below), divide(mul(line[1], atom), below)


def as_square(node: Node) -> Node | None:
    """A formula a + b sqrt(r) as a constant times a square, such as (sqrt(r) - 1)^2, if it is one."""
    for root in roots_in(node):
        if root.args[1] == HALF and (terms := split_around(node, root)) is not None:
            rest, weight = terms[0], cancel(divide(terms[1], root))
            variable = min(root.names - weight.names, default=None)
            if variable is not None and (rate := derivative(root.args[0], variable)) != ZERO:
                leading = cancel(divide(derivative(rest, variable), rate))
                shift = ZERO if leading == ZERO else cancel(divide(weight, scale(2, leading)))
                if cancel(subtract(rest, mul(leading, add(root.args[0], power(shift, 2))))) == ZERO != leading:
                    return mul(leading, power(add(root, shift), 2))
    return None
