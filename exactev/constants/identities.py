"""Proving a smooth formula zero throughout, by a normal form. Failure proves nothing."""

from collections import defaultdict
from contextlib import suppress

from flint import fmpq

from exactev.constants.algebraic import degree_bound, minimal_form
from exactev.constants.enclosure import enclose
from exactev.constants.fields import generator_of, in_powers_of
from exactev.constants.inverses import by_inverse_functions
from exactev.constants.logarithms import (
    SMALL_DEGREE,
    as_one_logarithm,
    logabs,
    over_coprime_basis,
    with_rational_logarithms,
)
from exactev.errors import Unable
from exactev.formula import algebra
from exactev.formula.algebra import add, divide, exp, factors_of, mul, negate, power, scale, subtract, terms_of
from exactev.formula.functions import apply
from exactev.formula.functions.record import by_identity
from exactev.formula.graph import HALF, ONE, TWO, ZERO, Node, name, number, walk
from exactev.formula.rational import LARGEST_EXPANDED_EXPONENT, Ring, cancel, numerator
from exactev.formula.rewrite import rebuild, replace, transform
from exactev.formula.rows import row_count, unroll

MOST_UNROLLED_ROWS = 5000
LONGEST_GAMMA_SHIFT = 2000
_FEW_TERMS = 8


def vanishes(node: Node) -> bool:
    """Whether the formula is proved zero wherever it has a value."""
    if node == ZERO:
        return True
    if (row := _one_row(node)) is not None and vanishes(row):
        return True
    if row_count(node) > MOST_UNROLLED_ROWS:
        return False
    with suppress(Unable, algebra.NoValue):
        node = normal_form(with_rational_logarithms(node))
        return node == ZERO or _vanishes_by_coefficients(node) or _logarithms_cancel(node)
    return False


def _one_row(node: Node) -> Node | None:
    """A formula with names for the columns, of which this one is the sum over the rows; None if it is no such sum."""
    counts = {part.data for part in walk(node) if part.op == "total"}
    if len(counts) != 1 or node.rows:
        return None
    row = _summand(node, counts.pop())
    parts = list(walk(row))
    if any(part.op == "total" for part in parts):
        return None
    return replace(row, {part: name(f"column {place}") for place, part in enumerate(parts) if part.op == "column"})


def _summand(node: Node, rows: int) -> Node:
    if node.op == "total":
        return node.args[0]
    if node.op == "add":
        return add(*[_summand(term, rows) for term in node.args])
    sums = [part for part in node.args if node.op == "mul" and any(inner.op == "total" for inner in walk(part))]
    if len(sums) == 1:
        return mul(_summand(sums[0], rows), *[part for part in node.args if part != sums[0]])
    return scale(fmpq(1, rows), node)


def normal_form(node: Node) -> Node:
    """A formula that is zero where this one is, and is written alike for most equal formulas.

    It uses the operation "logabs", log |x|, which splits over any product. It is for comparing, never for evaluating.
    """
    node = transform(transform(unroll(node), _reflected), _by_definition)
    node = over_coprime_basis(transform(shift_gammas(node, LONGEST_GAMMA_SHIFT), _normal_atom))
    if len(terms_of(node)) > _FEW_TERMS:  # one denominator for all is out of reach, but terms may cancel in pairs
        node = min(node, add(*map(_in_lowest_terms, terms_of(node))), key=lambda form: len(terms_of(form)))
    for _ in range(4):  # multiplying out can join radicals, whose bases are then multiplied out in turn
        node, previous = numerator(_without_cosine_squares(node)), node
        if node == previous:
            break
    return node


def _in_lowest_terms(term: Node) -> Node:
    if not any(part.op == "pow" and part.args[0].op == "add" for part in factors_of(term)):
        return term
    ring = Ring(term)
    top, bottom = map(ring.node, ring.fraction(term))
    if top == ZERO:
        return ZERO
    content, rest = algebra.primitive(top)
    return scale(content, divide(rest, bottom))


def _reflected(node: Node) -> Node:
    """The logistic functions at u and at -u, in terms of the same one."""
    if node.op not in ("sigmoid", "softplus") or not algebra.looks_negative(node.args[0]):
        return by_inverse_functions(node)
    mirrored = apply(node.op, negate(node.args[0]))
    return subtract(ONE, mirrored) if node.op == "sigmoid" else add(node.args[0], mirrored)


def plain_operation(node: Node) -> Node:
    """Write out an operation that exists only for the sake of tight bounds."""
    return _by_definition(node) if node.op in ("share", "average", "softplus", "sigmoid", "logerfc") else node


def _by_definition(node: Node) -> Node:
    if not node.args:
        return node
    op, x = node.op, node.args[0]
    if op == "average":
        return x
    if op == "share":
        return divide(x, add(*node.args))
    if op in ("softplus", "sigmoid", "tan"):
        return by_identity(node) or node
    if op in ("erfc", "logerfc"):
        tail = subtract(ONE, apply("erf", x))
        return tail if op == "erfc" else algebra.log(tail)
    if op in ("sinh", "cosh"):
        return mul(HALF, add(exp(x), scale(1 if op == "cosh" else -1, exp(negate(x)))))
    if op == "tanh":
        return subtract(ONE, divide(TWO, add(ONE, exp(scale(2, x)))))
    return node


def shift_gammas(node: Node, longest: int) -> Node:
    """Bring the arguments of loggamma or polygamma that differ by whole numbers down to the least of them."""
    classes: dict[tuple[object, ...], list[tuple[fmpq, Node]]] = defaultdict(list)
    for part in walk(node):
        if part.op in ("loggamma", "polygamma"):
            offset = sum((term.data for term in terms_of(part.args[0]) if term.op == "number"), fmpq(0))
            classes[part.data, subtract(part.args[0], number(offset.floor()))].append((offset, part))
    shifted = {}
    for (order, rest), members in classes.items():
        members.sort(key=lambda member: member[0])
        least, base = members[0]
        if order is None and rest in (ZERO, HALF) and least <= longest:
            least = fmpq(1) if rest == ZERO else fmpq(1, 2)
            base = Node("loggamma", (number(least),))
        for offset, part in members:
            if offset - least > longest:
                least, base = offset, part
            steps = [add(base.args[0], number(step)) for step in range(int((offset - least).floor()))]
            shifted[part] = add(rebuild(base, base.args), *[_gamma_step(base, step) for step in steps])
    return replace(node, shifted) if shifted else node


def _gamma_step(function: Node, x: Node) -> Node:
    """function(x + 1) - function(x), from gamma(x + 1) = x gamma(x)."""
    if function.op == "loggamma":
        return algebra.log(x)
    return mul(algebra.alternating(function.data), algebra.factorial(function.data), power(x, -function.data - 1))


def _normal_atom(node: Node) -> Node:
    if node.op == "log":
        return logabs(node.args[0])
    if node.op == "pow" and node.args[1].data.q == 1 and abs(node.args[1].data) <= LARGEST_EXPANDED_EXPONENT:
        return node
    if node.op in ("add", "mul") or not node.args:
        return node
    return rebuild(node, [_normal_argument(argument) for argument in node.args])


def _normal_argument(node: Node) -> Node:
    degree = None if node.names else degree_bound(node)
    return minimal_form(node) if degree is not None and degree <= SMALL_DEGREE else cancel(node)


def _without_cosine_squares(node: Node) -> Node:
    def change(part: Node) -> Node:
        if part.op != "pow" or part.args[0].op != "cos" or part.args[1].data.q != 1 or part.args[1].data < 2:
            return part
        pairs, odd = divmod(int(part.args[1].data.p), 2)
        return mul(power(subtract(ONE, power(apply("sin", part.args[0].args[0]), 2)), pairs), power(part.args[0], odd))

    return transform(node, change)


def _by_transcendental_part(node: Node) -> dict[Node, Node]:
    """The algebraic coefficient of each product of other atoms."""
    coefficients: dict[Node, list[Node]] = defaultdict(list)
    for term in terms_of(node):
        algebraic = [part for part in factors_of(term) if not part.names and degree_bound(part) is not None]
        coefficients[mul(*[part for part in factors_of(term) if part not in algebraic])].append(mul(*algebraic))
    return {part: add(*terms) for part, terms in coefficients.items()}


def _is_algebraic_zero(node: Node) -> bool:
    if (leaf := generator_of(node)) is not None:
        return bool(in_powers_of(leaf, node).is_zero())
    if node.op == "number" or degree_bound(node) is None or not enclose(node).contains(0):
        return node == ZERO
    return minimal_form(node) == ZERO


def _vanishes_by_coefficients(node: Node) -> bool:
    return all(map(_is_algebraic_zero, _by_transcendental_part(node).values()))


def _logarithms_cancel(node: Node) -> bool:
    """Whether the formula is a sum of c log |a| with c rational and a algebraic, whose product of a^c is 1 or -1."""
    parts = _by_transcendental_part(node)
    if not _is_algebraic_zero(parts.pop(ONE, ZERO)):
        return False
    if not all(part.op == "logabs" and not part.names and value.op == "number" for part, value in parts.items()):
        return False
    product = as_one_logarithm({part: value.data for part, value in parts.items()})[1]
    return degree_bound(product) is not None and any(_is_algebraic_zero(subtract(product, number(s))) for s in (1, -1))
