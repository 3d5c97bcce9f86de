"""The two places where input holds a polynomial in a bound variable: CRootOf, and the map of an ImageSet."""

import math

from flint import fmpq_poly

from exactev.errors import InvalidInput
from exactev.formula.graph import ONE, ZERO, Node, is_integer, name
from exactev.reading import literals
from exactev.reading.builder import Builder
from exactev.reading.limits import MAX_CONSTANT_BITS, MAX_ROOT_DEGREE

VARIABLE = name(" ")  # no parameter can have this name


def real_root(polynomial: Node, index: Node) -> Node:
    """sympy's CRootOf, of a polynomial in `VARIABLE`: real roots come first, ascending."""
    from exactev.constants.algebraic import real_roots  # here, so that other input does not wait for it to load

    expanded = _expand(polynomial)
    if expanded.degree() < 1 or expanded.gcd(expanded.derivative()).degree() > 0:
        raise InvalidInput("CRootOf needs a polynomial that is not constant and has no repeated factor")
    roots = real_roots(expanded)
    if not (is_integer(index) and 0 <= index.data < len(roots)):
        raise InvalidInput(f"this CRootOf is not real: its polynomial has {len(roots)} real roots, numbered from 0")
    return roots[int(index.data.p)]


def _expand(node: Node) -> fmpq_poly:
    if node == VARIABLE:
        return fmpq_poly([0, 1])
    if node.op == "number":
        return fmpq_poly([node.data])
    if node.op == "add":
        total = fmpq_poly()
        for term in node.args:
            total += _expand(term)
            _check_product([(total, 1)])
        return total
    if node.op == "mul":
        factors = [(_expand(factor), 1) for factor in node.args]
    elif node.op == "pow" and is_integer(node.args[1]) and node.args[1].data >= 0:
        factors = [(_expand(node.args[0]), int(node.args[1].data.p))]
    else:
        raise InvalidInput("CRootOf needs a polynomial in one variable, with rational coefficients")
    _check_product(factors)
    return math.prod((factor**count for factor, count in factors), start=fmpq_poly([1]))


def _check_product(factors: list[tuple[fmpq_poly, int]]) -> None:
    degree = sum(max(factor.degree(), 0) * count for factor, count in factors)
    bits = sum((factor.numer().height_bits() + factor.denom().bit_length()) * count for factor, count in factors)
    if degree > MAX_ROOT_DEGREE:
        raise InvalidInput(f"the polynomial of a CRootOf has a degree above {MAX_ROOT_DEGREE}; give a decimal instead")
    if bits * (degree + 1) > 4 * MAX_CONSTANT_BITS:
        raise InvalidInput(literals.TOO_LONG)


def slope_and_offset(builder: Builder, node: Node) -> tuple[Node, Node]:
    """a and b, for a node that is written as a * VARIABLE + b."""
    if node == VARIABLE:
        return ONE, ZERO
    varying = [part for part in node.args if VARIABLE.data in part.names]
    if not varying:
        return ZERO, node
    if node.op == "add":
        slopes, offsets = zip(*[slope_and_offset(builder, term) for term in node.args], strict=True)
        return builder.add(slopes), builder.add(offsets)
    if node.op == "mul" and len(varying) == 1:
        others = [factor for factor in node.args if factor is not varying[0]]
        slope, offset = slope_and_offset(builder, varying[0])
        return builder.mul([slope, *others]), ZERO if offset == ZERO else builder.mul([offset, *others])
    raise InvalidInput("only a linear ImageSet, such as that of 2*n + 1, can be read; state the set as a relation")
