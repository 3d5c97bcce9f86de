"""Values and conditions in the constants, as a teacher would write them. Each result is a stated formula."""

from collections.abc import Callable
from functools import cache

from flint import fmpq

from exactev.arithmetic.linear import null_space
from exactev.formula import algebra, stated
from exactev.formula.algebra import add, mul, negate, power, scale, split_coefficient, subtract, terms_of
from exactev.formula.graph import ONE, ZERO, Node, name, number
from exactev.formula.rational import Ring, cancel, coefficients, factor
from exactev.formula.resolve import Resolver
from exactev.formula.signs import NEGATIVE, NON_ZERO, NULL, POSITIVE
from exactev.symbolic.case import Case
from exactev.symbolic.emptiness import common_measure, functions_in, with_coprime_coefficients
from exactev.symbolic.logarithms import normal_form

Signs = Callable[[Node], int]  # the signs that a formula may have in any case
_MOST_REGROUPED_TERMS, _MOST_REGROUPED_DEGREE = 40, 4


def size(node: Node) -> int:
    """About how many symbols it takes to write."""
    return 1 + sum(map(size, node.args))


def relation(node: Node, mask: int) -> Node:
    """That the sign of a formula is in the mask, with no minus sign on either side."""
    node = with_coprime_coefficients(node)
    gains = add(*[term for term in terms_of(node) if split_coefficient(term)[0] > 0])
    sides = [subtract(gains, node), gains]
    if any(atom.op == "log" for atom in functions_in(node)):  # sympy cannot tell log(4) from 2 log(2)
        sides = [algebra.exp(side) for side in sides]
    if mask in (NULL, NON_ZERO):
        return Node("==" if mask == NULL else "!=", tuple(sorted(sides, key=lambda side: (not side.names, size(side)))))
    return Node("<=" if mask & NULL else "<", tuple(sides if mask & POSITIVE else sides[::-1]))


def exponential(case: Case, logarithm: Node, signs: Signs) -> Node:
    """exp of a smooth formula, as a product of powers.

    A base that may be zero in another case keeps its own exponent and stays above the line, so that k^k / n^k
    becomes (k/n)^k, which is still right at k = 0.
    """
    exponents, rest = _exponents(normal_form(case, logarithm))
    bases = {atom: exponent for atom, exponent in exponents.items() if atom.op == "log" and exponent.names}
    plain = _with_fixed_exponents({atom: value for atom, value in exponents.items() if atom not in bases}, signs)
    shapes = [algebra.primitive(exponent)[1] for exponent in bases.values()]

    def precedence(atom: Node) -> tuple[bool, int, int]:
        shape = algebra.primitive(bases[atom])[1]
        return not signs(atom.args[0]) & NULL, -shapes.count(shape), size(shape)

    ordered = [(atom.args[0], bases[atom]) for atom in sorted(bases, key=precedence)]
    powers = [_power(*pair, signs) for pair in _with_shared_exponents(ordered)]
    return stated.mul(plain, *powers, ONE if rest == ZERO else stated.exp(_tidy(signs, rest)))


def plain(case: Case, value: Node, signs: Signs) -> Node:
    """A smooth formula that is no power. Its logarithms are gathered as the bases of a power would be."""
    form = normal_form(case, value)
    if not any(atom.op == "log" and atom.names for atom in functions_in(form)):
        return _tidy(signs, form if size(form) < size(value) else value)
    terms = []
    for part in algebra.factors_of(exponential(case, value, signs)):
        base, exponent = part.args if part.op == "pow" else (part, ONE)
        if base.op == "exp":
            terms.append(stated.mul(exponent, base.args[0]))
        elif base.op == "number" or case.signs(Resolver(case).value(base)) == POSITIVE:
            terms.append(stated.mul(exponent, stated.log(base)))
        else:
            return _tidy(signs, form)
    return stated.add(*terms)


def _with_fixed_exponents(exponents: dict[Node, Node], signs: Signs) -> Node:
    logarithm = add(*[mul(value, atom) for atom, value in exponents.items()])
    degrees = [value.data for atom, value in exponents.items() if atom.names and value.op == "number"]
    if not degrees or any(atom.op != "log" or value.op != "number" for atom, value in exponents.items()):
        return algebra.exp(logarithm)
    unit = common_measure(degrees)
    is_monomial = unit.q == 1 and all(atom.args[0].op != "add" for atom in exponents)
    if is_monomial or sum(map(abs, degrees)) > _MOST_REGROUPED_DEGREE * unit:
        return algebra.exp(logarithm)
    return _power(algebra.exp(scale(1 / unit, logarithm)), number(unit), signs)


def _exponents(logarithm: Node) -> tuple[dict[Node, Node], Node]:
    """The coefficient of each log and loggamma in which the formula is linear, and what is left."""
    ring = Ring(logarithm)
    top, bottom = ring.fraction(logarithm)
    logarithms = [atom for atom in ring.atoms if atom.op in ("log", "loggamma")]
    exponents = {}
    for atom in logarithms:
        line = ring.coefficients(top, atom)
        if len(line) == 2 and set(logarithms).isdisjoint(Ring(line[1], ring.node(bottom)).atoms):
            exponents[atom] = cancel(algebra.divide(line[1], ring.node(bottom)))
    exponents = {atom: value for atom, value in exponents.items() if value != ZERO}
    return exponents, cancel(subtract(logarithm, add(*[mul(value, atom) for atom, value in exponents.items()])))


def _with_shared_exponents(powers: list[tuple[Node, Node]]) -> list[tuple[Node, Node]]:
    """Share out each base whose exponent is a combination of earlier ones, as n^n is n^k n^(n - k)."""
    if not powers:
        return []
    terms = [{rest: value for value, rest in map(split_coefficient, terms_of(exponent))} for _, exponent in powers]
    monomials = dict.fromkeys(monomial for each in terms for monomial in each)
    relations = null_space([[each.get(monomial, fmpq(0)) for each in terms] for monomial in monomials], len(powers))
    shared = []
    for place, (base, exponent) in enumerate(powers):
        if place not in relations:
            shares = [(base, fmpq(1)), *[(powers[other][0], -row[place]) for other, row in relations.items()]]
            unit = common_measure([share for _, share in shares])
            shared.append((mul(*[power(part, share / unit) for part, share in shares]), scale(unit, exponent)))
    return shared


def _power(base: Node, exponent: Node, signs: Signs) -> Node:
    """With whichever of the base and its reciprocal reads better."""
    if base.op == "number" and base.data.p == 1:
        base, exponent = power(base, -1), negate(exponent)

    def written(side: int) -> tuple[bool, int, bool, Node, Node]:
        turned = power(base, side)
        factors = factor(turned)[1]
        divides_by_zero = any(count < 0 and signs(part) & NULL for part, count in factors)
        tidy = min(_tidy(signs, turned), add(ONE, _tidy(signs, subtract(turned, ONE))), key=size)
        is_negative = not signs(scale(side, exponent)) & POSITIVE
        is_reciprocal = bool(factors) and all(count < 0 for _, count in factors)
        length = size(tidy) + 3 * (is_negative + is_reciprocal)
        return divides_by_zero, length, is_negative, tidy, _tidy(signs, scale(side, exponent))

    return stated.power(*min(written(1), written(-1), key=lambda option: option[:3])[3:])


def _tidy(signs: Signs, node: Node) -> Node:
    """A short form of a quotient of polynomials: factored, with each factor positive where that is known."""

    def is_unsigned(part: Node) -> bool:
        return signs(part) & NON_ZERO == NON_ZERO

    @cache
    def product(whole: Node) -> Node:
        content, factors = factor(whole)
        parts = []
        for base, exponent in sorted(factors, key=lambda pair: pair[0].op == "add" and is_unsigned(pair[0])):
            is_odd_sum = base.op == "add" and exponent.q == 1 and exponent.p % 2
            if is_odd_sum and (content < 0 if is_unsigned(base) else signs(base) & NEGATIVE):
                base, content = negate(base), -content
            parts.append(power(regrouped(base), exponent))
        return mul(number(content), *parts)

    def regrouped(polynomial: Node) -> Node:
        options = [polynomial]
        if polynomial.op == "add" and 2 < len(polynomial.args) <= _MOST_REGROUPED_TERMS:
            for variable in sorted(polynomial.names):
                parts = enumerate(coefficients(polynomial, variable) or [polynomial])
                parts_left = [(degree, part) for degree, part in parts if part != polynomial]
                if parts_left and all(variable not in part.names for _, part in parts_left):
                    options.append(add(*[mul(product(part), power(name(variable), d)) for d, part in parts_left]))
        return min(options, key=size)

    return min(product(node), node, key=size)
