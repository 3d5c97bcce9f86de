"""A normal form for logarithms, in which the relations among them show."""

from collections import defaultdict
from contextlib import suppress

from flint import fmpq, fmpz

from exactev.arithmetic.rationals import common_measure
from exactev.budget import check_time
from exactev.constants.algebraic import degree_bound, minimal_form
from exactev.constants.enclosure import enclose
from exactev.constants.fields import generator_of, in_powers_of
from exactev.errors import Unable
from exactev.formula import algebra
from exactev.formula.algebra import add, divide, exp, factors_of, mul, power, scale, subtract, terms_of
from exactev.formula.graph import ZERO, Node, number, walk
from exactev.formula.rational import factor
from exactev.formula.rewrite import replace

SMALL_DEGREE = 40
_FEW_EXPONENTIALS = 8


def logabs(node: Node) -> Node:
    content, factors = factor(node)
    if not content:
        raise algebra.NoValue("the logarithm of zero")
    parts = [scale(exponent, _logabs_of_factor(base)) for base, exponent in factors]
    return add(_logabs_of_factor(number(content)), *parts)


def _logabs_of_factor(node: Node) -> Node:
    if node.op == "exp":
        return node.args[0]
    if node.op in ("pow", "mul"):
        return logabs(node)
    if not node.names and node.op != "number":
        degree = degree_bound(node)
        node = minimal_form(node) if degree is not None and degree <= SMALL_DEGREE else node
    if node.op == "algebraic" and node.data.polynomial.degree() <= SMALL_DEGREE:
        return _logabs_of_algebraic(node)
    if node.op == "number":
        sides = [
            ZERO if abs(side) == 1 else Node("logabs", (number(abs(side)),)) for side in (node.data.p, node.data.q)
        ]
        return subtract(*sides)
    exponent, node = _without_exponential_factor(node)
    content, rest = algebra.primitive(node)
    return add(exponent, _logabs_of_factor(number(content)), Node("logabs", (rest,)))


def _without_exponential_factor(node: Node) -> tuple[Node, Node]:
    """u and s such that the sum is exp(u) s. So 1 + exp(x) and 1 + exp(-x) come to the same s."""
    terms = terms_of(node)
    exponents = {add(*[part.args[0] for part in factors_of(term) if part.op == "exp"]) for term in terms}
    if not 1 < len(exponents) <= _FEW_EXPONENTIALS:
        return ZERO, node
    options = [(u, add(*[divide(term, exp(u)) for term in terms])) for u in exponents]
    return min(options, key=lambda option: algebra.primitive(option[1])[1].digest)


def _logabs_of_algebraic(leaf: Node) -> Node:
    """The numbers a, -a and 1/a, their rational multiples, and roots of a all come to one logarithm."""
    polynomial = leaf.data.polynomial
    stride = polynomial.deflation()[1]
    if stride > 1:
        return scale(fmpq(1, stride), _logabs_of_factor(minimal_form(power(leaf, stride))))
    # Of the rational multiples of a number, just one has trace 1.
    options = []
    for exponent in (1, -1):
        form = leaf if exponent == 1 else minimal_form(power(leaf, -1))
        second, leading = form.data.polynomial.coeffs()[-2:]
        unit = fmpq(-second, leading) if second else fmpq(1 if enclose(form) > 0 else -1)
        options.append((minimal_form(scale(1 / unit, form)), unit, exponent))
    form, unit, exponent = min(options, key=lambda option: option[0].digest)
    return scale(exponent, add(_logabs_of_factor(number(unit)), Node("logabs", (form,))))


def over_coprime_basis(node: Node) -> Node:
    """Logarithms of pairwise coprime integers are linearly independent over Q, so this exposes every relation."""
    logs = [part for part in walk(node) if part.op == "logabs" and part.args[0].op == "number"]
    basis = _coprime_basis([part.args[0].data.p for part in logs])
    written = {}
    for part in logs:
        value, terms = part.args[0].data.p, []
        for element in basis:
            value, count = _divide_out(value, element)
            if count:
                terms.append(scale(count, Node("logabs", (number(element),))))
        written[part] = add(*terms)
    return replace(node, written)


def _divide_out(value: fmpz, divisor: fmpz) -> tuple[fmpz, int]:
    if value % divisor:
        return value, 0
    value, pairs = _divide_out(value // divisor, divisor * divisor)
    return (value, 2 * pairs + 1) if value % divisor else (value // divisor, 2 * pairs + 2)


def _coprime_basis(pending: list[fmpz]) -> list[fmpz]:
    basis: list[fmpz] = []
    while pending:
        check_time()
        value = pending.pop()
        place = next((place for place, element in enumerate(basis) if value.gcd(element) != 1), None)
        if place is not None:
            element = basis.pop(place)
            common = value.gcd(element)
            pending += [_divide_out(value, common)[0], _divide_out(element, common)[0], common]
        elif value != 1:
            basis.append(value)
    return basis


def as_one_logarithm(weights: dict[Node, fmpq]) -> tuple[fmpq, Node]:
    """c, and a product of whole powers P, such that the weighted sum of the logarithms is c log P."""
    unit = common_measure(weights.values())
    return unit, mul(*[power(part.args[0], weight / unit) for part, weight in weights.items() if weight])


def with_rational_logarithms(node: Node) -> Node:
    """Gather the logarithms in one algebraic number where they add up to that of a rational, as at a set's end."""
    fields: dict[Node, dict[Node, fmpq]] = defaultdict(dict)
    for weight, part in map(algebra.split_coefficient, terms_of(node)):
        if part.op == "log" and (leaf := generator_of(part.args[0])) is not None:
            fields[leaf][part] = weight
    for leaf, weights in fields.items():
        unit, product = as_one_logarithm(weights)
        with suppress(Unable):
            if (value := in_powers_of(leaf, product)).degree() == 0:
                gathered = [scale(-weight, part) for part, weight in weights.items()]
                node = add(node, *gathered, scale(unit, algebra.log(number(value[0]))))
    return node
