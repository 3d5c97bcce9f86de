"""Values and conditions in the constants, as a teacher would write them. Each result is a stated formula."""

from collections.abc import Callable, Sequence
from functools import cache
from itertools import combinations, islice, permutations

from flint import fmpq

from exactev.analysis.places import has_whole_coefficients
from exactev.arithmetic.linear import null_space
from exactev.arithmetic.rationals import common_measure
from exactev.formula import algebra, stated
from exactev.formula.algebra import add, mul, negate, power, scale, split_coefficient, subtract, terms_of
from exactev.formula.derivative import derivative
from exactev.formula.graph import MINUS_ONE, ONE, ZERO, Node, name, number
from exactev.formula.rational import Ring, cancel, coefficients, factor, factored
from exactev.formula.resolve import Resolver
from exactev.formula.rewrite import restate, transform
from exactev.formula.signs import NEGATIVE, NON_ZERO, NULL, POSITIVE
from exactev.symbolic.case import Case
from exactev.symbolic.emptiness import functions_in, with_coprime_coefficients
from exactev.symbolic.logarithms import normal_form
from exactev.symbolic.radicals import as_square, rationalised, roots_in, with_roots_reduced

Signs = Callable[[Node], int]  # the signs that a formula may have in any case
_MOST_DIFFERENCED_TERMS, _MOST_REGROUPED_TERMS, _MOST_REGROUPED_DEGREE, _MOST_GROUPS = 200, 14, 4, 300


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
    binomials = _binomials(exponents, case.prover.integers)
    bases = {atom: exponent for atom, exponent in exponents.items() if atom.op == "log" and exponent.names}
    plain = _with_fixed_exponents({atom: value for atom, value in exponents.items() if atom not in bases}, signs)
    shapes = [algebra.primitive(exponent)[1] for atom, exponent in bases.items() if atom.names]

    def precedence(atom: Node) -> tuple[bool, int, int]:
        shape = algebra.primitive(bases[atom])[1]
        return not signs(atom.args[0]) & NULL, -shapes.count(shape), size(shape)

    ordered = [(atom.args[0], bases[atom]) for atom in sorted(bases, key=precedence)]
    may_vanish = sum(bool(signs(base) & NULL) for base, _ in ordered)
    powers = [_power(*pair, signs) for pair in _with_shared_exponents(ordered, may_vanish)]
    return stated.mul(*binomials, plain, *powers, ONE if rest == ZERO else stated.exp(tidy(signs, rest)))


def plain(case: Case, value: Node, signs: Signs) -> Node:
    """A smooth formula that is no power. Its logarithms are gathered as the bases of a power would be."""
    form = normal_form(case, value)
    if not any(atom.op == "log" and atom.names for atom in functions_in(form)):
        return tidy(signs, form if size(form) < size(value) else value)
    terms = []
    for part in algebra.factors_of(exponential(case, value, signs)):
        base, exponent = part.args if part.op == "pow" else (part, ONE)
        if exponent == MINUS_ONE and base.op == "pow":
            base, exponent = base.args[0], stated.negate(base.args[1])
        if base.op == "exp":
            terms.append(stated.mul(exponent, base.args[0]))
        elif base.op == "number" or case.signs(Resolver(case).value(base)) == POSITIVE:
            terms.append(stated.mul(exponent, stated.log(base)))
        else:
            return tidy(signs, form)
    return stated.add(*terms)


def _binomials(exponents: dict[Node, Node], integers: frozenset[str]) -> list[Node]:
    """Take each a!/(b! (a - b)!) of whole numbers out of the exponents, and each reciprocal of one."""
    found = []
    factorials = {subtract(x.args[0], ONE): x for x in exponents if x.op == "loggamma"}
    for top, bottom in permutations(sorted(factorials, key=size), 2):
        atoms = [factorials.get(each) for each in (top, bottom, subtract(top, bottom))]
        degrees = [exponents.get(atom or ZERO) for atom in atoms]
        is_whole = has_whole_coefficients(top, integers) and has_whole_coefficients(bottom, integers)
        if is_whole and degrees in ([ONE, MINUS_ONE, MINUS_ONE], [MINUS_ONE, ONE, ONE]) and atoms[1] != atoms[2]:
            found.append(stated.power(stated.binomial(top, bottom), degrees[0] or ONE))
            for atom in atoms:
                del exponents[atom or ZERO]
    return found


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
            exponents[atom] = rationalised(cancel(algebra.divide(line[1], ring.node(bottom))))
    exponents = {atom: value for atom, value in exponents.items() if value != ZERO}
    rest = subtract(logarithm, add(*[mul(value, atom) for atom, value in exponents.items()]))
    return exponents, with_roots_reduced(cancel(rest))


def _with_shared_exponents(powers: list[tuple[Node, Node]], kept: int) -> list[tuple[Node, Node]]:
    """Share out each base whose exponent is a combination of earlier ones, as n^n is n^k n^(n - k). The first `kept`
    are shared only with a multiple of their own exponent."""
    shares: dict[Node, list[tuple[Node, fmpq]]] = {}
    for place, (base, exponent) in enumerate(powers):
        for other, share in _shortest_combination(exponent, list(shares), 1 if place < kept else len(shares)).items():
            shares.setdefault(other, []).append((base, share))
    units = {exponent: common_measure([share for _, share in parts]) for exponent, parts in shares.items()}
    return [
        (mul(*[power(base, share / units[exponent]) for base, share in parts]), scale(units[exponent], exponent))
        for exponent, parts in shares.items()
    ]


def _shortest_combination(target: Node, parts: Sequence[Node], most: int) -> dict[Node, fmpq]:
    for count in range(1, most + 1):
        groups = islice(combinations(parts, count), _MOST_GROUPS)
        if options := [found for group in groups if (found := _combination(target, group))]:
            return min(options, key=_mixed)
    return {target: fmpq(1)}


def _mixed(shares: dict[Node, fmpq]) -> int:
    """Shares of -1 make quotients, as in (k/n)^k."""
    return sum(share != -1 for share in shares.values())


def _combination(target: Node, parts: Sequence[Node]) -> dict[Node, fmpq] | None:
    """The rational multiples of the parts that add up to the target."""
    terms = [{rest: value for value, rest in map(split_coefficient, terms_of(each))} for each in (*parts, target)]
    monomials = dict.fromkeys(monomial for each in terms for monomial in each)
    relations = null_space([[each.get(monomial, fmpq(0)) for each in terms] for monomial in monomials], len(terms))
    row = relations.get(len(parts))
    if row is None or not all(row[: len(parts)]):
        return None
    return {part: -row[place] for place, part in enumerate(parts)}


def _power(base: Node, exponent: Node, signs: Signs) -> Node:
    """With whichever of the base and its reciprocal reads better."""
    if base.op == "number" and base.data.p == 1:
        base, exponent = power(base, -1), negate(exponent)

    def written(side: int) -> tuple[bool, int, int, bool, Node, Node]:
        turned = power(base, side)
        if roots_in(turned):  # conjugates may cancel
            turned = min(turned, factored(with_roots_reduced(turned)), key=size)
        content, factors = factor(turned)
        divides_by_zero = any(count < 0 and signs(part) & NULL for part, count in factors)
        short = min(tidy(signs, turned), add(ONE, tidy(signs, subtract(turned, ONE))), key=size)
        is_negative = not signs(scale(side, exponent)) & POSITIVE
        is_reciprocal = content.p == 1 and all(count < 0 for _, count in factors)
        degree = tidy(signs, scale(side, exponent))
        return divides_by_zero, is_negative + 2 * is_reciprocal, size(short), is_negative, short, degree

    *_, is_negative, short, degree = min(written(1), written(-1), key=lambda option: option[:3])
    if is_negative and degree.op == "add":
        return stated.divide(ONE, stated.power(short, tidy(signs, negate(degree))))
    return stated.power(short, degree)


def tidy(signs: Signs, node: Node) -> Node:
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
        if polynomial.op != "add" or not 2 < len(polynomial.args) <= _MOST_DIFFERENCED_TERMS:
            return polynomial
        if (squares := _differences(polynomial)) is not None:
            return add(*[mul(product(weight), power(gap, 2)) for weight, gap in squares[0]], product(squares[1]))
        options = [polynomial]
        for variable in sorted(polynomial.names) if len(polynomial.args) <= _MOST_REGROUPED_TERMS else ():
            parts = enumerate(coefficients(polynomial, variable) or [polynomial])
            parts_left = [(degree, part) for degree, part in parts if part != polynomial]
            if parts_left and all(variable not in part.names for _, part in parts_left):
                options.append(add(*[mul(product(part), power(name(variable), d)) for d, part in parts_left]))
        return min(options, key=size)

    return min(product(node), as_square(node) or node, key=size)


def _differences(polynomial: Node) -> tuple[list[tuple[Node, Node]], Node] | None:
    """Weights w and differences x - y such that the sum of w (x - y)^2 leaves a rest without those names."""
    names = [x for x in sorted(polynomial.names) if len(coefficients(polynomial, x) or ()) == 3]
    for count in range(len(names), 1, -1) if len(names) <= 8 else ():
        for group in combinations(names, count):
            if cancel(add(*[derivative(polynomial, x) for x in group])) == ZERO:  # a shift of all changes nothing
                pairs = [(derivative(derivative(polynomial, x), y), x, y) for x, y in combinations(group, 2)]
                squares = [(scale(fmpq(-1, 2), w), subtract(name(x), name(y))) for w, x, y in pairs if w != ZERO]
                rest = cancel(subtract(polynomial, add(*[mul(w, power(gap, 2)) for w, gap in squares])))
                return (squares, rest) if rest.names.isdisjoint(group) else None
    return None


def under_one_root(formula: Node) -> Node:
    """A stated formula with the square roots in each product joined, as in sqrt(2 v/n)."""

    def joined(part: Node) -> Node:
        roots = (
            [x for x in part.args if x.op == "pow" and x.args[1].op == "number" and x.args[1].data.q == 2]
            if part.op == "mul"
            else []
        )
        if len(roots) < 2:
            return part
        radicand = stated.mul(*[stated.power(x.args[0], scale(2, x.args[1])) for x in roots])
        return stated.mul(*[x for x in part.args if x not in roots], stated.sqrt(radicand))

    return transform(formula, joined, within=lambda part: part.has("pow"), build=restate)
