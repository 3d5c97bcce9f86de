"""Arithmetic with one algebraic number, as polynomials in it modulo its minimal polynomial."""

from functools import reduce

from flint import fmpq_poly

from exactev.arithmetic.rationals import height
from exactev.budget import check_time
from exactev.errors import Unable
from exactev.formula.graph import Node, is_integer, walk

_MOST_BITS = 1 << 22  # in all coefficients together
_INVERTED_BITS = 1 << 18  # FLINT's xgcd takes time quadratic in the size of the resultant, and cannot be interrupted


def _is_arithmetic(node: Node) -> bool:
    return node.op in ("add", "mul", "number") or (node.op == "pow" and is_integer(node.args[1]))


def generator_of(node: Node) -> Node | None:
    """The `algebraic` leaf of which the constant is a rational function, if there is just one."""
    leaves = [part for part in walk(node, into=_is_arithmetic) if not _is_arithmetic(part)]
    return leaves[0] if len(leaves) == 1 and leaves[0].op == "algebraic" else None


def in_powers_of(leaf: Node, node: Node) -> fmpq_poly:
    """The one polynomial of less than the leaf's degree whose value at the leaf is the node's."""
    field = _Field(fmpq_poly(leaf.data.polynomial))
    known = {leaf: fmpq_poly([0, 1])}
    for part in walk(node):
        if part.op == "number":
            known[part] = fmpq_poly([part.data])
        elif part.op == "pow":
            known[part] = field.power(known[part.args[0]], int(part.args[1].data.p))
        elif part.args:
            values = [known[argument] for argument in part.args]
            known[part] = reduce(field.product, values) if part.op == "mul" else sum(values, fmpq_poly())
    return known[node]


class _Field:
    def __init__(self, modulus: fmpq_poly) -> None:
        self.modulus = modulus

    def _check_size(self, value: fmpq_poly, growth: int = 1) -> None:
        check_time()
        if growth * len(value) * height(value) > _MOST_BITS:
            raise Unable("an algebraic number would have too many digits")

    def product(self, first: fmpq_poly, second: fmpq_poly) -> fmpq_poly:
        result = first * second % self.modulus
        self._check_size(result)
        return result

    def _inverse(self, value: fmpq_poly) -> fmpq_poly:
        if value.is_zero():
            raise Unable("a denominator is zero")
        self._check_size(value, growth=self.modulus.degree())
        if self.modulus.degree() * (value.numer().height_bits() + self.modulus.numer().height_bits()) > _INVERTED_BITS:
            raise Unable("an algebraic number would have too many digits")
        inverse: fmpq_poly = value.xgcd(self.modulus)[1]  # the modulus is irreducible, so the gcd is 1
        return inverse

    def power(self, base: fmpq_poly, exponent: int) -> fmpq_poly:
        base = self._inverse(base) if exponent < 0 else base
        result = base
        for bit in bin(abs(exponent))[3:]:
            result = self.product(result, result)
            result = self.product(result, base) if bit == "1" else result
        return result if exponent else fmpq_poly([1])
