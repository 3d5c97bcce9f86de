"""Real algebraic numbers: a minimal polynomial, and which of its real roots."""

from functools import cached_property
from typing import Any

from flint import arb, fmpq, fmpq_poly, fmpz, fmpz_poly

from exactev.arithmetic.newton import GUARD_BITS, Bracket
from exactev.arithmetic.polynomials import isolate_real_roots
from exactev.arithmetic.rationals import rational_sign
from exactev.budget import check_time, precision
from exactev.constants.enclosure import enclose, rising_bits
from exactev.constants.fields import generator_of, in_powers_of
from exactev.errors import Unable
from exactev.formula.algebra import add, mul, power, scale, sqrt, subtract
from exactev.formula.graph import Node, name, number
from exactev.formula.rational import Ring, atoms_of, from_univariate, resultant, univariate

LARGEST_NORM_DEGREE = 130
_UNKNOWN = "the number"


class Algebraic:
    """The root of an irreducible polynomial that has `index` real roots below it, and lies alone in `interval`."""

    def __init__(self, polynomial: fmpz_poly, index: int, interval: tuple[fmpq, fmpq]) -> None:
        self.polynomial, self.index, self._interval = polynomial, index, interval

    @cached_property
    def _bracket(self) -> Bracket:
        return Bracket(*self._interval, rising=rational_sign(self.polynomial(self._interval[1])) > 0)

    def enclose(self, bits: int) -> arb:
        if self.polynomial.degree() == 2:
            return self._by_formula(bits)
        return self._bracket.narrow(self.polynomial, self.polynomial.derivative(), bits)

    def _by_formula(self, bits: int) -> arb:
        """The root of a quadratic, in whichever of its two forms nothing cancels."""
        c, b, a = self.polynomial.coeffs()
        with precision(bits + GUARD_BITS):
            side = 1 if (self.index == 1) == (a > 0) else -1
            root = side * arb(b * b - 4 * a * c).sqrt()
            return (root - b) / (2 * a) if side * b <= 0 else -2 * c / (root + b)

    def side_of(self, rational: fmpq) -> int:
        """The sign of this number less a rational, which it never equals."""
        return self._bracket.side_of(rational, lambda: rational_sign(self.polynomial(rational)))

    def quadratic_image(self, slope: fmpq, shift: fmpq) -> "Algebraic":
        """slope * self + shift, for a number of degree 2, of whose polynomial both roots are real."""
        polynomial = fmpq_poly(self.polynomial)(fmpq_poly([-shift / slope, 1 / slope])).numer()
        lower, upper = sorted(slope * end + shift for end in self._interval)
        return Algebraic(
            polynomial // polynomial.content(), self.index if slope > 0 else 1 - self.index, (lower, upper)
        )

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Algebraic) and self.index == other.index and self.polynomial == other.polynomial

    def __hash__(self) -> int:
        return hash((self.index, *[2 * int(value) for value in self.polynomial.coeffs()]))

    def __reduce__(self) -> tuple[Any, ...]:
        return Algebraic, (self.polynomial, self.index, self._interval)

    def __repr__(self) -> str:
        return f"root {self.index} of {self.polynomial}"


def unsorted_real_roots(polynomial: fmpq_poly) -> list[Node]:
    """The distinct real roots of a polynomial that is not zero: rationals, and `algebraic` leaves."""
    roots = []
    for part, _ in polynomial.numer().factor()[1]:
        check_time()
        if part.degree() == 1:
            roots.append(number(fmpq(-part[0], part[1])))
        else:
            intervals = enumerate(isolate_real_roots(part))
            roots += [Node("algebraic", (), Algebraic(part, index, interval)) for index, interval in intervals]
    return roots


def real_roots(polynomial: fmpq_poly) -> list[Node]:
    """The same, ascending. Different roots part at some precision."""
    roots, bits = unsorted_real_roots(polynomial), 64
    while True:
        pairs = sorted([(enclose(root, bits), root) for root in roots], key=lambda pair: pair[0].mid())
        if all(pairs[place][0] < pairs[place + 1][0] for place in range(len(pairs) - 1)):
            return [root for _, root in pairs]
        bits *= 4


def identify(node: Node, candidates: list[Node]) -> Node:
    """The candidate that equals the constant, given that one does."""
    for bits in rising_bits(node, start=64):
        value = enclose(node, bits)
        with precision(bits):
            candidates = [other for other in dict.fromkeys(candidates) if not _are_apart(value, enclose(other, bits))]
        if len(candidates) == 1:
            return candidates[0]
    raise Unable("a number could not be told from its neighbours")


def _are_apart(first: arb, second: arb) -> bool:
    return bool(first < second or first > second)


def is_radical(atom: Node) -> bool:
    return atom.op == "algebraic" or (atom.op == "pow" and atom.args[1].data.p == 1)


def without_radicals(node: Node) -> Node:
    """A polynomial in the other atoms that is zero wherever the formula is: its norm, by resultants."""
    degree = 1
    while radicals := [atom for atom in atoms_of(node) if is_radical(atom)]:
        radical = max(radicals, key=_depth)  # outermost first, so that none comes back
        stand_in = name("the radical")
        if radical.op == "algebraic":
            equation = from_univariate(fmpq_poly(radical.data.polynomial), stand_in)
            degree *= radical.data.polynomial.degree()
        else:
            equation = subtract(power(stand_in, radical.args[1].data.q), radical.args[0])
            degree *= int(radical.args[1].data.q)
        if degree > LARGEST_NORM_DEGREE:
            raise Unable("the algebraic numbers are of too high a degree")
        ring = Ring(node, equation, radical)
        place = ring.atoms.index(radical)
        generators = list(ring.fraction(radical)[0].context().gens())
        generators[ring.atoms.index(stand_in)] = generators[place]
        first, second = ring.fraction(node)[0], ring.fraction(equation)[0].compose(*generators)
        node = ring.node(resultant(first, second, place))
    return node


def _depth(node: Node) -> int:
    return 1 + max(map(_depth, node.args), default=0)


def degree_bound(node: Node) -> int | None:
    """A bound on the degree of a constant built from rationals and algebraic numbers; None for any other."""
    degree, pending, seen = 1, atoms_of(node), set()
    while pending:
        atom = pending.pop()
        if atom not in seen:
            seen.add(atom)
            if not is_radical(atom):
                return None
            degree *= atom.data.polynomial.degree() if atom.op == "algebraic" else int(atom.args[1].data.q)
            pending += atoms_of(*atom.args[:1])
    return degree


def minimal_form(node: Node) -> Node:
    """The rational or `algebraic` leaf that equals an algebraic constant."""
    if node.op in ("number", "algebraic"):
        return node
    leaf = generator_of(node)
    if leaf is not None:
        value = in_powers_of(leaf, node)
        if value.degree() < 1:
            return number(value[0])
        if leaf.data.polynomial.degree() == 2:
            return Node("algebraic", (), leaf.data.quadratic_image(value[1], value[0]))
    norm = univariate(without_radicals(subtract(name(_UNKNOWN), node)), _UNKNOWN, LARGEST_NORM_DEGREE)
    if norm is None or norm[0].is_zero():
        raise Unable("no minimal polynomial was found")
    return identify(node, unsorted_real_roots(norm[0]))


def in_radicals(leaf: Node) -> Node:
    """Write an `algebraic` leaf with roots if its polynomial is linear or quadratic in a power of x."""
    inner, stride = leaf.data.polynomial.deflation()
    if inner.degree() > 2:
        return leaf
    if stride == 1:
        constant, linear, leading = inner.coeffs()
        root = scale(fmpq(2 * leaf.data.index - 1, 2 * leading), square_root(linear**2 - 4 * leading * constant))
        return add(number(fmpq(-linear, 2 * leading)), root)
    candidates = []
    for root in unsorted_real_roots(fmpq_poly(inner)):
        negative = enclose(root) < 0
        size = scale(-1 if negative else 1, root if root.op == "number" else in_radicals(root))
        if not (negative or enclose(root) > 0):
            return leaf
        radical = power(size, fmpq(1, stride))
        if stride == 2 and size.op == "number":
            radical = scale(fmpq(1, size.data.q), square_root(size.data.p * size.data.q))
        candidates += [] if negative and stride % 2 == 0 else [radical, scale(-1, radical)]
    return identify(leaf, candidates)


def square_root(value: fmpz) -> Node:
    outside, inside = fmpz(1), fmpz(1)
    for prime, count in value.factor_smooth(15) if value.bit_length() < 2000 else [(value, 1)]:
        outside, inside = outside * prime ** (count // 2), inside * prime ** (count % 2)
    return mul(number(outside), sqrt(number(inside)))
