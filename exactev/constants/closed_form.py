"""The exact form of a constant as a teacher would write it, where it has one."""

from contextlib import suppress

from exactev.arithmetic.rationals import bit_size
from exactev.constants.algebraic import degree_bound, identify, in_radicals, minimal_form, unsorted_real_roots
from exactev.constants.enclosure import enclose, guess_rational
from exactev.constants.equations import LARGEST_DEGREE, Throughout, zero_candidates
from exactev.constants.identities import MOST_UNROLLED_ROWS, plain_operation
from exactev.constants.root import Root
from exactev.constants.ties import guess_simple, lies_in_box, proved_zero, settle_maxima
from exactev.errors import Unable
from exactev.formula.algebra import NoValue, exp, factors_of, split_exponent, subtract
from exactev.formula.graph import Node, name, number, walk
from exactev.formula.rational import Ring, cancel, resultant, univariate
from exactev.formula.rewrite import replace, substitute, transform
from exactev.formula.rows import row_count, unroll

_COLLAPSED_DEGREE = 16
_COLLAPSED_EXPONENTS = 24


def closed_form(node: Node) -> Node | None:
    """An equal constant with no `root` or `certified` leaf, tidied; None if none is known."""
    if node.op in ("number", "infinity"):
        return node
    if any(part.op in ("root", "algebraic", "max", "lambertw", "add") for part in walk(node)):
        guess = guess_rational(enclose(node, 256))
        if guess is not None and proved_zero(subtract(node, number(guess))):
            return number(guess)
    try:
        node = settle_maxima(node)
    except Unable:
        return None
    node = with_closed_roots(node)
    if any(part.op in ("root", "certified") for part in walk(node)) or row_count(node) > MOST_UNROLLED_ROWS:
        return None
    return transform(transform(unroll(node), _tidy), _written_out)


def with_closed_roots(node: Node) -> Node:
    """Replace each root that has a closed form by it."""
    forms = {part: _closed_coordinate(part.data.root, part.data.index) for part in walk(node) if part.op == "root"}
    return replace(node, {part: form for part, form in forms.items() if form is not None})


def _closed_coordinate(root: Root, index: int) -> Node | None:
    if index not in root.closed_forms:
        found = None
        with suppress(Unable, NoValue, Throughout):
            found = _guessed(root, index)
        if found is None:
            with suppress(Unable, NoValue, Throughout):
                found = identify(root.coordinates[index], _candidates(root, index))
        root.closed_forms[index] = found
    return root.closed_forms[index]


def _guessed(root: Root, index: int) -> Node | None:
    guesses = [guess_simple(coordinate) for coordinate in root.coordinates]
    point = [guess for guess in guesses if guess is not None]
    if len(point) < len(guesses) or not lies_in_box(point, root):
        return None
    at_point = dict(zip(root.names, point, strict=True))
    return point[index] if all(proved_zero(substitute(equation, at_point)) for equation in root.equations) else None


def _candidates(root: Root, index: int) -> list[Node]:
    """Constants among which the coordinate is."""
    if len(root.names) > 2 or 2 * max(map(row_count, root.equations)) > LARGEST_DEGREE:
        raise Unable("the system is too large to solve exactly")
    equations = [with_closed_roots(transform(unroll(equation), plain_operation)) for equation in root.equations]
    if len(equations) == 1:
        return zero_candidates(transform(equations[0], _tidy), root.names[0], LARGEST_DEGREE)
    ring = Ring(*equations)
    first, second = (ring.fraction(equation)[0] for equation in equations)
    if set(ring.atoms) != set(map(name, root.names)):
        raise Unable("the system is too large to solve exactly")
    eliminated = resultant(first, second, ring.atoms.index(name(root.names[1 - index])))
    polynomial = univariate(ring.node(eliminated), root.names[index], LARGEST_DEGREE)
    if polynomial is None or polynomial[0].is_zero():
        raise Unable("the equations share a factor")
    return unsorted_real_roots(polynomial[0])


def _tidy(node: Node) -> Node:
    """Collapse what is algebraic and of low degree, and multiply out exponents."""
    if node.op == "exp" and not node.names:
        return exp(min(node.args[0], cancel(node.args[0]), key=_length))
    if node.op not in ("add", "mul", "pow") or node.names:
        return node
    degree = degree_bound(node)
    if degree is None:
        return min(node, cancel(node), key=_length) if node.op == "add" else node
    factors = list(map(split_exponent, factors_of(node)))
    if node.op != "add" and all(base.op == "number" for base, _ in factors):
        return node
    if degree <= _COLLAPSED_DEGREE and sum(abs(exponent) for _, exponent in factors) <= _COLLAPSED_EXPONENTS:
        with suppress(Unable):
            least = minimal_form(node)
            if least.op == "number" or least.data.polynomial.degree() == 2:
                return least
    return node


def _length(node: Node) -> int:
    return (1 + bit_size(node.data) // 32 if node.op == "number" else 1) + sum(map(_length, node.args))


def _written_out(node: Node) -> Node:
    return in_radicals(node) if node.op == "algebraic" else plain_operation(node)
