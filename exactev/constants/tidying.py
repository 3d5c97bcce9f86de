"""Rewriting a constant, one operation at a time, as a teacher would write it."""

from collections import defaultdict
from contextlib import suppress

from flint import fmpq

from exactev.arithmetic.rationals import bit_size
from exactev.constants.algebraic import degree_bound, in_radicals, minimal_form, square_root
from exactev.constants.fields import generator_of, in_powers_of
from exactev.constants.identities import plain_operation
from exactev.constants.inverses import by_inverse_functions
from exactev.errors import Unable
from exactev.formula.algebra import (
    add,
    exp,
    factors_of,
    log,
    mul,
    power,
    scale,
    split_coefficient,
    split_exponent,
    terms_of,
)
from exactev.formula.graph import HALF, Node, number
from exactev.formula.rational import cancel

_COLLAPSED_DEGREE = 16
_COLLAPSED_EXPONENTS = 24
_GATHERED_BITS = 128


def tidy(node: Node) -> Node:
    """Collapse what is algebraic and of low degree, and multiply out exponents."""
    if node.names:
        return node
    if node.op == "exp":
        return exp(_shorter(node.args[0]))
    if node.op not in ("add", "mul", "pow"):
        return by_inverse_functions(node)
    degree = degree_bound(node)
    if degree is None:
        return _shorter(node) if node.op == "add" else node
    factors = list(map(split_exponent, factors_of(node)))
    if node.op != "add" and all(base.op == "number" for base, _ in factors):
        return mul(*[_simplest_power(base.data, exponent) for base, exponent in factors])
    if degree <= _COLLAPSED_DEGREE and sum(abs(exponent) for _, exponent in factors) <= _COLLAPSED_EXPONENTS:
        with suppress(Unable):
            return _collapsed(node, degree)
    return node


def _simplest_power(base: fmpq, exponent: fmpq) -> Node:
    """A short odd power of a square root as a rational times the root of a whole number."""
    if exponent.q != 2 or bit_size(base) * abs(exponent.p) > _GATHERED_BITS:
        return power(number(base), exponent)
    return scale(base ** int(exponent.floor()) / base.q, square_root(base.p * base.q))


def _collapsed(node: Node, degree: int) -> Node:
    """The same number as a rational or the root of a quadratic, if it is one."""
    leaf = generator_of(node) if degree % 2 else None  # a field of odd degree holds no quadratic irrational
    if leaf is not None:
        value = in_powers_of(leaf, node)
        return number(value[0]) if value.degree() < 1 else node
    least = minimal_form(node)
    return least if least.op == "number" or least.data.polynomial.degree() == 2 else node


def _shorter(node: Node) -> Node:
    if not any(factor.op in ("add", "pow") for term in terms_of(node) for factor in factors_of(term)):
        return node  # there is nothing to multiply out
    return min(node, cancel(node), key=_length)


def _length(node: Node) -> int:
    return (1 + bit_size(node.data) // 32 if node.op == "number" else 1) + sum(map(_length, node.args))


def written_out(node: Node) -> Node:
    """The last touches, after which no more algebra is done."""
    if node.op == "algebraic":
        return in_radicals(node)
    if node.op == "add":
        return _gathered_logarithms(node)
    return _gathered_square_roots(node) if node.op == "mul" else plain_operation(node)


def _gathered_logarithms(node: Node) -> Node:
    """k log a - k log b is k log(a / b), for rationals, as in the logarithm of a likelihood ratio."""
    ratios: dict[fmpq, list[fmpq]] = defaultdict(list)
    others = []
    for term in node.args:
        weight, rest = split_coefficient(term)
        if rest.op == "log" and rest.args[0].op == "number":
            ratios[abs(weight)].append(rest.args[0].data ** (1 if weight > 0 else -1))
        else:
            others.append(term)
    shared = [values for values in ratios.values() if len(values) > 1]
    if not shared or any(sum(map(bit_size, values)) > _GATHERED_BITS for values in shared):
        return node
    return add(*others, *[scale(weight, log(mul(*map(number, values)))) for weight, values in ratios.items()])


def _gathered_square_roots(node: Node) -> Node:
    """sqrt(2) sqrt(log 8) is sqrt(2 log 8)."""
    roots = [factor for factor in node.args if factor.op == "pow" and factor.args[1] == HALF]
    if len(roots) < 2 or all(root.args[0].op == "number" for root in roots):
        return node
    joined = Node("pow", (mul(*[root.args[0] for root in roots]), HALF))
    others = [factor for factor in node.args if factor not in roots]
    return Node("mul", (*others, joined)) if others else joined
