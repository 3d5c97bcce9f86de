"""Smooth formulas as quotients of polynomials, in one name or in their atoms, with FLINT doing the algebra."""

from collections.abc import Iterable
from math import comb, prod

from flint import fmpq, fmpq_mpoly, fmpq_mpoly_ctx, fmpq_poly

from exactev.arithmetic.rationals import MAX_EXACT_BITS, bit_size, height
from exactev.budget import check_time
from exactev.errors import Unable
from exactev.formula.algebra import add, divide, factors_of, mul, power, split_exponent
from exactev.formula.graph import ZERO, Node, name, notes_on, number, walk
from exactev.formula.rewrite import rebuild, transform

LARGEST_EXPANDED_EXPONENT = 200
MOST_TERMS = 20_000
MOST_ATOMS = 600
MOST_FACTORED_TERMS = 600
_HIGHEST_SHARED_DEGREE = 11
_LARGEST_RESULTANT = 10_000_000
_ONE = fmpq_poly([1])
_X = fmpq_poly([0, 1])

Fraction = tuple[fmpq_poly, fmpq_poly]


def univariate(node: Node, variable: str, max_degree: int) -> Fraction | None:
    """Numerator and denominator, not in lowest terms, if the formula is rational over Q and of at most this degree."""
    if node.op == "number":
        return _ONE * node.data, _ONE
    if node.op == "name":
        return (_X, _ONE) if node.data == variable else None
    if node.op not in ("add", "mul", "pow") or not node.names <= {variable}:
        return None
    notes = notes_on(node)
    fraction: Fraction | None = notes.get(univariate)
    if fraction is None:
        fraction = notes[univariate] = (_power_of if node.op == "pow" else _combined)(node, variable, max_degree)
    return fraction if fraction and fraction[0].degree() <= max_degree >= fraction[1].degree() else None


def _power_of(node: Node, variable: str, max_degree: int) -> Fraction | None:
    exponent = node.args[1].data
    base = univariate(node.args[0], variable, max_degree) if exponent.q == 1 else None
    if base is None:
        return None
    top, bottom = base if node.args[1].rough > 0 else base[::-1]
    count = abs(int(exponent.p))
    if count == 1:
        return top, bottom
    bits = max(map(height, base))
    if max(1, top.degree(), bottom.degree()) * count > max_degree or bits * count > MAX_EXACT_BITS:
        return None
    return top**count, bottom if bottom is _ONE else bottom**count


def _combined(node: Node, variable: str, max_degree: int) -> Fraction | None:
    result = None
    for argument in node.args:
        part = univariate(argument, variable, max_degree)
        if part is None:
            return None
        result = part if result is None else (_times if node.op == "mul" else _plus)(*result, *part)
        if result[0].degree() > max_degree or result[1].degree() > max_degree:
            return None
    return result


def _times(top: fmpq_poly, bottom: fmpq_poly, other_top: fmpq_poly, other_bottom: fmpq_poly) -> Fraction:
    if bottom is _ONE or other_bottom is _ONE:
        return top * other_top, other_bottom if bottom is _ONE else bottom
    return top * other_top, bottom * other_bottom


def _plus(top: fmpq_poly, bottom: fmpq_poly, other_top: fmpq_poly, other_bottom: fmpq_poly) -> Fraction:
    if bottom is other_bottom or bottom == other_bottom:
        return top + other_top, bottom
    common = bottom.gcd(other_bottom)
    mine, theirs = (bottom, other_bottom) if common.is_one() else (bottom / common, other_bottom / common)
    return top * theirs + other_top * mine, bottom * theirs


def from_univariate(polynomial: fmpq_poly, variable: Node) -> Node:
    return add(*[mul(number(value), power(variable, degree)) for degree, value in enumerate(polynomial.coeffs())])


def _is_opened(node: Node) -> bool:
    """Whether the ring sees inside this node. Whatever it does not see inside is an atom."""
    if node.op == "pow":
        exponent = node.args[1].data
        return bool(exponent.q == 1 and abs(exponent) <= LARGEST_EXPANDED_EXPONENT)
    return node.op in ("add", "mul", "number")


def _as_atom_power(node: Node) -> tuple[Node, int]:
    """b^(3/2) is the atom b^(1/2), cubed."""
    if node.op == "pow" and abs(node.args[1].data.p) <= LARGEST_EXPANDED_EXPONENT:
        exponent = node.args[1].data
        return Node("pow", (node.args[0], number(fmpq(1, exponent.q)))), int(exponent.p)
    return node, 1


def atoms_of(*nodes: Node) -> list[Node]:
    found = [_as_atom_power(part)[0] for part in walk(*nodes, into=_is_opened) if not _is_opened(part)]
    return list(dict.fromkeys(found))


class Ring:
    """Polynomials over Q in the atoms of some formulas. Raises `Unable` where they would grow too large."""

    def __init__(self, *nodes: Node) -> None:
        self.atoms = sorted(atoms_of(*nodes), key=lambda atom: atom.digest)
        if len(self.atoms) > MOST_ATOMS:
            raise Unable("the formula has too many different parts for exact algebra")
        self._context = fmpq_mpoly_ctx.get(("x", max(1, len(self.atoms))), "lex")
        self._one = self._context.constant(1)
        self._known = {atom: (self._context.gen(index), self._one) for index, atom in enumerate(self.atoms)}

    def fraction(self, node: Node) -> tuple[fmpq_mpoly, fmpq_mpoly]:
        """Numerator and denominator in lowest terms."""
        if node not in self._known:
            check_time()
            top, bottom = self._convert(node)
            if not bottom.is_one():
                common = top.gcd(bottom) * bottom.leading_coefficient()
                top, bottom = top / common, bottom / common
            self._known[node] = top, bottom
        return self._known[node]

    def _convert(self, node: Node) -> tuple[fmpq_mpoly, fmpq_mpoly]:
        if node.op == "number":
            return self._context.constant(node.data), self._one
        if node.op == "pow":
            base, exponent = (node.args[0], int(node.args[1].data.p)) if _is_opened(node) else _as_atom_power(node)
            top, bottom = self.fraction(base) if exponent > 0 else self.fraction(base)[::-1]
            if bottom.is_zero():
                raise Unable("a denominator is zero throughout")
            return _power(top, abs(exponent)), _power(bottom, abs(exponent))
        top, bottom = self.fraction(node.args[0])
        for other_top, other_bottom in map(self.fraction, node.args[1:]):
            if node.op == "mul":
                top, bottom = _product(top, other_top), _product(bottom, other_bottom)
            elif bottom == other_bottom:
                top = top + other_top
            else:
                common = bottom.gcd(other_bottom)
                mine, theirs = bottom / common, other_bottom / common
                top, bottom = _product(top, theirs) + _product(other_top, mine), _product(bottom, theirs)
        return top, bottom

    def node(self, polynomial: fmpq_mpoly) -> Node:
        return add(*[self._monomial(exponents, value) for exponents, value in polynomial.terms()])

    def _monomial(self, exponents: Iterable[int], value: fmpq) -> Node:
        check_time()
        pairs = zip(self.atoms, exponents, strict=False)
        return mul(number(value), *[power(atom, exponent) for atom, exponent in pairs if exponent])

    def coefficients(self, polynomial: fmpq_mpoly, atom: Node) -> list[Node]:
        """The coefficients of the atom's powers, lowest first."""
        if atom not in self.atoms:
            return [self.node(polynomial)]
        place = self.atoms.index(atom)
        terms: list[list[Node]] = [[] for _ in range(max(0, polynomial.degrees()[place]) + 1)]
        for exponents, value in polynomial.terms():
            terms[exponents[place]].append(self._monomial((*exponents[:place], 0, *exponents[place + 1 :]), value))
        return [add(*part) for part in terms]

    def atoms_in(self, polynomial: fmpq_mpoly) -> list[Node]:
        return [atom for atom, degree in zip(self.atoms, polynomial.degrees(), strict=False) if degree > 0]


def _product(left: fmpq_mpoly, right: fmpq_mpoly) -> fmpq_mpoly:
    check_time()
    if len(left) * len(right) <= 50 * MOST_TERMS and len(result := left * right) <= MOST_TERMS:
        return result
    raise Unable("a polynomial would have too many terms")


def _power(base: fmpq_mpoly, exponent: int) -> fmpq_mpoly:
    if exponent > 1 and not base.is_zero():
        terms = min(comb(len(base) + exponent - 1, exponent), prod(int(d) * exponent + 1 for d in base.degrees()))
        if terms > MOST_TERMS or max(map(bit_size, base.coeffs())) * exponent > MAX_EXACT_BITS // 16:
            raise Unable("a polynomial would have too many terms")
    return base**exponent


def resultant(first: fmpq_mpoly, second: fmpq_mpoly, place: int) -> fmpq_mpoly:
    """FLINT cannot be interrupted, so the size of the result is estimated first."""
    if first.is_zero() or second.is_zero():
        return first * second
    mine, theirs = int(first.degrees()[place]), int(second.degrees()[place])
    bits = theirs * max(map(bit_size, first.coeffs())) + mine * max(map(bit_size, second.coeffs()))
    degrees = [int(theirs * a + mine * b) + 1 for a, b in zip(first.degrees(), second.degrees(), strict=True)]
    if (mine + theirs) * bits * prod(degrees) // degrees[place] > _LARGEST_RESULTANT:
        raise Unable("a resultant would be too large")
    return first.resultant(second, place)


def numerator(node: Node) -> Node:
    """A multiplied-out formula that is zero wherever this one is."""
    ring = Ring(node)
    return ring.node(ring.fraction(node)[0])


def cancel(node: Node) -> Node:
    """One quotient of multiplied-out polynomials in the atoms, in lowest terms, unless that is too large."""
    if not _is_opened(node) or node.op == "number":
        return node
    try:
        ring = Ring(node)
        top, bottom = ring.fraction(node)
    except Unable:
        return node
    return divide(ring.node(top), ring.node(bottom))


def expand(node: Node) -> Node:
    """`cancel` the formula and the argument of each function in it."""

    def inside(part: Node) -> Node:
        if _is_opened(part) or not part.args or part.op == "total":
            return part
        args = tuple(map(cancel, part.args))
        return part if args == part.args else rebuild(part, args)

    return cancel(transform(node, inside))


def factor(node: Node) -> tuple[fmpq, list[tuple[Node, fmpq]]]:
    """The formula as a rational times powers of factors, irreducible in the atoms where that is affordable."""
    content = fmpq(1)
    found: list[tuple[Node, fmpq]] = []
    for base, exponent in map(split_exponent, factors_of(node)):
        if base.op == "number" and exponent == 1:
            content *= base.data
        elif base.op != "add" or exponent.q != 1:
            found.append((base, exponent))
        else:
            unit, parts = _factor_sum(base)
            scaled = power(number(unit), exponent) if unit else number(0)
            if scaled.op == "number":
                content *= scaled.data
            else:
                found.append((number(unit), exponent))
            found += [(part, count * exponent) for part, count in parts]
    return content, found


def factored(node: Node) -> Node:
    content, factors = factor(node)
    return mul(number(content), *[power(base, exponent) for base, exponent in factors])


def _factor_sum(node: Node) -> tuple[fmpq, list[tuple[Node, fmpq]]]:
    notes = notes_on(node)
    if factor not in notes:
        notes[factor] = _factors_in_ring(node)
        for part, _ in notes[factor][1]:
            if part.op == "add" and not part.has("pow"):  # powers of radicals may collapse, and factor further
                notes_on(part).setdefault(factor, (fmpq(1), [(part, fmpq(1))]))
    return notes[factor]  # type: ignore[no-any-return]


def _factored(polynomial: fmpq_mpoly) -> tuple[fmpq, list[tuple[fmpq_mpoly, int]]]:
    """FLINT cannot be interrupted, and its time can double with each degree that two variables both have."""
    is_costly = sum(degree > _HIGHEST_SHARED_DEGREE for degree in polynomial.degrees()) > 1
    return polynomial.factor_squarefree() if is_costly else polynomial.factor()  # type: ignore[no-any-return]


def _factors_in_ring(node: Node) -> tuple[fmpq, list[tuple[Node, fmpq]]]:
    try:
        ring = Ring(node)
        top, bottom = ring.fraction(node)
    except Unable:
        return fmpq(1), [(node, fmpq(1))]
    if top.is_zero():
        return fmpq(0), []
    if max(len(top), len(bottom)) > MOST_FACTORED_TERMS:
        return fmpq(1), [(node, fmpq(1))]
    (upper_unit, upper), (lower_unit, lower) = _factored(top), _factored(bottom)
    parts = [(ring.node(part), fmpq(sign * count)) for sign, side in ((1, upper), (-1, lower)) for part, count in side]
    unit = upper_unit / lower_unit
    for part, count in parts:  # written out, a factor can collapse, as sqrt(2)^2 - 2 does
        if part == ZERO:
            return fmpq(0), []
        unit *= part.data ** int(count.p) if part.op == "number" else 1
    return unit, [(part, count) for part, count in parts if part.op != "number"]


def coefficients(node: Node, variable: str) -> list[Node] | None:
    """The coefficients of a polynomial in the variable, lowest first; None if the formula is no such polynomial."""
    ring, unknown = Ring(node), name(variable)
    top, bottom = ring.fraction(node)
    if unknown in ring.atoms_in(bottom) or any(variable in atom.names for atom in ring.atoms if atom != unknown):
        return None
    return [divide(part, ring.node(bottom)) for part in ring.coefficients(top, unknown)]
