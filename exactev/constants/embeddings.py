"""Writing algebraic numbers as polynomials in one another, so that arithmetic in one field settles their ties."""

from collections.abc import Iterator
from itertools import combinations

from flint import arb_poly, fmpq_poly, fmpz_mat

from exactev.budget import check_time, precision
from exactev.constants.algebraic import degree_bound, identify, minimal_form, unsorted_real_roots
from exactev.constants.enclosure import enclose
from exactev.constants.logarithms import SMALL_DEGREE
from exactev.formula.algebra import power
from exactev.formula.graph import Node, number, walk
from exactev.formula.rational import from_univariate
from exactev.formula.rewrite import replace, transform

_LARGEST_LATTICE = 200_000  # in rows times bits. FLINT cannot be interrupted


def relate_algebraics(node: Node) -> Node:
    """Write each algebraic number as a polynomial in another, where it is found to be one."""
    leaves = sorted((part for part in walk(node) if part.op == "algebraic"), key=_degree, reverse=True)
    images: dict[Node, Node] = {}
    for host, guest in combinations(leaves, 2):
        if host in images or guest in images or _degree(host) % _degree(guest):
            continue
        modulus, equation = fmpq_poly(host.data.polynomial), fmpq_poly(guest.data.polynomial)
        for guess in _guess_polynomials(host, guest):
            if (equation(guess) % modulus).is_zero():  # so its value is the guest or one of its conjugates
                image = from_univariate(guess, host)
                if identify(image, unsorted_real_roots(equation)) == guest:
                    images[guest] = image
                    break
    return replace(node, images)


def relate_radicals(node: Node) -> Node:
    """The same, with the roots of algebraic numbers among them."""
    return relate_algebraics(transform(node, _as_leaf))


def _as_leaf(node: Node) -> Node:
    if node.op != "pow" or node.args[1].data.q == 1:
        return node
    exponent = node.args[1].data
    radical = Node("pow", (node.args[0], number(exponent / exponent.p)))
    degree = degree_bound(radical)
    return node if degree is None or degree > SMALL_DEGREE else power(minimal_form(radical), exponent.p)


def _degree(leaf: Node) -> int:
    return int(leaf.data.polynomial.degree())


def _guess_polynomials(host: Node, guest: Node) -> Iterator[fmpq_poly]:
    """Polynomials that may take the host to the guest: c + x and c - x, with c from the traces, and then any other."""
    mine, theirs, degree = fmpq_poly(host.data.polynomial), fmpq_poly(guest.data.polynomial), _degree(host)
    for direction in (1, -1) if degree == _degree(guest) else ():
        shift = (direction * mine[degree - 1] / mine[degree] - theirs[degree - 1] / theirs[degree]) / degree
        yield fmpq_poly([shift, direction])
    if (guess := _guess_by_lattice(host, guest)) is not None:
        yield guess


def _guess_by_lattice(host: Node, guest: Node) -> fmpq_poly | None:
    """With p the polynomial of a, b p'(a) has small coefficients in the powers of a if b has any. LLL finds them."""
    polynomial, degree = host.data.polynomial, _degree(host)
    bits = 2 * (degree + 1) * (polynomial.height_bits() + guest.data.polynomial.height_bits() + degree + 8)
    if degree > SMALL_DEGREE or degree * bits > _LARGEST_LATTICE:
        return None
    check_time()
    with precision(2 * bits):
        a, b = enclose(host, 2 * bits), enclose(guest, 2 * bits)
        numbers = [*(a**k for k in range(degree)), -b * arb_poly(polynomial.derivative())(a)]
        scaled = [(value * 2**bits).mid().floor().unique_fmpz() for value in numbers]
    rows = [[int(row == column) for column in range(degree + 1)] + [value] for row, value in enumerate(scaled)]
    *coefficients, denominator, _ = fmpz_mat(rows).lll().tolist()[0]
    if not denominator:
        return None
    modulus = fmpq_poly(polynomial)
    return fmpq_poly(coefficients) * modulus.derivative().xgcd(modulus)[1] / denominator % modulus
