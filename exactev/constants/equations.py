"""Solving one equation in closed form.

Each rule returns constants among which are all real zeros of the formula. Some may be no zeros, or lie where it has no
value; where a rule cannot vouch for the whole list it raises `Unable`.
"""

from collections.abc import Iterator
from contextlib import contextmanager

from flint import fmpq

from exactev.constants.algebraic import degree_bound, is_radical, minimal_form, unsorted_real_roots, without_radicals
from exactev.constants.enclosure import enclose, guess_logarithm, guess_rational
from exactev.constants.identities import vanishes
from exactev.constants.ties import Order
from exactev.errors import Unable
from exactev.formula.algebra import (
    add,
    divide,
    exp,
    factors_of,
    mul,
    negate,
    power,
    scale,
    split_coefficient,
    split_exponent,
    sqrt,
    subtract,
    terms_of,
)
from exactev.formula.functions import FUNCTIONS, apply
from exactev.formula.graph import INFINITY, MINUS_ONE, ONE, PI, ZERO, Node, name, number
from exactev.formula.rational import Ring, atoms_of, cancel, factor, univariate
from exactev.formula.rewrite import substitute
from exactev.formula.rows import row_count, unroll

QUICK_DEGREE = 40  # beyond this an interval search is faster, and the exact form waits until it is asked for
LARGEST_DEGREE = 400
_NO_CLOSED_FORM = "the equation has no closed form that the engine knows"
_RIGHT_ANGLES = scale(fmpq(-1, 2), PI), scale(fmpq(1, 2), PI)
_RANGES = {"asin": _RIGHT_ANGLES, "atan": _RIGHT_ANGLES, "acos": (ZERO, PI), "acosh": (ZERO, INFINITY)}


class Throughout(Exception):
    """The formula is zero for every value of the variable."""


@contextmanager
def _among_conjugates() -> Iterator[None]:
    """What is zero throughout here may be only a conjugate, which says nothing of the formula."""
    try:
        yield
    except Throughout:
        raise Unable(_NO_CLOSED_FORM) from None


def zero_candidates(node: Node, variable: str, order: Order, max_degree: int = QUICK_DEGREE) -> list[Node]:
    rows = row_count(node)
    if 2 * rows > max_degree:
        raise Unable(_NO_CLOSED_FORM)
    return list(dict.fromkeys(_Solver(variable, order, max_degree).zeros(unroll(node) if rows else node)))


class _Solver:
    def __init__(self, variable: str, order: Order, max_degree: int) -> None:
        self.variable, self.order, self.max_degree = variable, order, max_degree
        self.unknown = name(variable)
        self._steps = 0

    def zeros(self, node: Node) -> list[Node]:
        self._steps += 1
        if self._steps > 400:
            raise Unable(_NO_CLOSED_FORM)
        if self.variable not in node.names:
            if self.order.sign(node) == 0:
                raise Throughout
            return []
        if node.op == "mul":
            return [zero for part in node.args for zero in self.zeros(part)]
        if node.op != "add":
            return self.where(node, ZERO)
        fraction = univariate(node, self.variable, self.max_degree)
        if fraction is not None:
            if fraction[0].is_zero():
                raise Throughout
            return unsorted_real_roots(fraction[0])
        constant, parts = self._linear_parts(node)
        if len(parts) == 1 and (found := self._one_term(constant, *next(iter(parts.items())))) is not None:
            return found
        if all(part.op == "log" for part in parts):
            return self._logarithms(constant, parts)
        if len(parts) == 2 and (found := self._two_terms(constant, parts)) is not None:
            return found
        return self._polynomial_in_atoms(node)

    def _linear_parts(self, node: Node) -> tuple[Node, dict[Node, Node]]:
        """The constant term, and the constant coefficient of each part that varies."""
        parts: dict[Node, Node] = {}
        for term in terms_of(node):
            varying = mul(*[part for part in factors_of(term) if part.names])
            parts[varying] = add(parts.get(varying, ZERO), mul(*[part for part in factors_of(term) if not part.names]))
        return parts.pop(ONE, ZERO), parts

    def where(self, node: Node, value: Node) -> list[Node]:
        """Where the node equals a constant."""
        if node.op == "name":
            return [value]
        if node.op in ("add", "mul"):
            return self.zeros(subtract(node, value))
        return [zero for inner in _preimages(self.order, node, value) for zero in self.where(node.args[0], inner)]

    def _logarithms(self, constant: Node, parts: dict[Node, Node]) -> list[Node]:
        """A sum of rational multiples of logarithms is the logarithm of a product."""
        if not all(weight.op == "number" for weight in parts.values()):
            raise Unable(_NO_CLOSED_FORM)
        unit = fmpq(0)
        for weight in parts.values():
            unit = unit.gcd(weight.data)
        if sum(abs(weight.data / unit) for weight in parts.values()) > self.max_degree:
            raise Unable(_NO_CLOSED_FORM)
        product = mul(*[power(part.args[0], weight.data / unit) for part, weight in parts.items()])
        level = exp(scale(-1 / unit, constant))
        if (degree_bound(level) or QUICK_DEGREE) < QUICK_DEGREE:
            level = minimal_form(level)
        return self.where(product, level)

    def _one_term(self, constant: Node, part: Node, weight: Node) -> list[Node] | None:
        if self.order.sign(weight) == 0:
            return self.zeros(constant)
        value = negate(divide(constant, weight))
        if part.op == "mul":
            return self._lambert_product(part, value)
        return None if part.op == "add" else self.where(part, value)

    def _two_terms(self, constant: Node, parts: dict[Node, Node]) -> list[Node] | None:
        if any(self.order.sign(weight) == 0 for weight in parts.values()):
            return None
        for (first, a), (second, b) in (list(parts.items()), list(parts.items())[::-1]):
            if first.op == second.op == "exp" and constant == ZERO:
                return self.where(divide(first, second), negate(divide(b, a)))
            if second.op == "exp" and constant == ZERO:
                found = self._lambert_product(divide(first, second), negate(divide(b, a)))
                if found is not None:
                    return found
            # With u the second part, a first part that is c log u + d makes this Lambert's equation.
            if first.op == "log" and (base := second.args[0] if second.op == "pow" else second) == first.args[0]:
                slope = a if second == base else scale(1 / second.args[1].data, a)
                return [zero for u in _lambert(self.order, slope, b, constant) for zero in self.where(second, u)]
            if second.op == "exp":
                offset, inner = self._linear_parts(second.args[0])
                if list(inner) == [first] and self.order.sign(inner[first]) != 0:
                    slope = divide(a, inner[first])
                    solutions = _lambert(self.order, slope, b, subtract(constant, mul(slope, offset)))
                    return [zero for u in solutions for zero in self.where(second, u)]
        return None

    def _lambert_product(self, product: Node, value: Node) -> list[Node] | None:
        """Where u^k exp(m u + c) takes a value: for each sign of u, its logarithm gives Lambert's equation in |u|."""
        factors = sorted(factors_of(product), key=lambda part: part.op == "exp")
        if len(factors) != 2 or factors[1].op != "exp" or self.order.sign(value) == 0:
            return None
        base, exponent = split_exponent(factors[0])
        offset, inner = self._linear_parts(factors[1].args[0])
        if list(inner) != [base] or self.order.sign(inner[base]) == 0:
            return None
        constant = subtract(offset, apply("log", scale(self.order.sign(value), value)))
        sides = [
            side for side in (1, -1)[: 1 + (exponent.q == 1)] if side ** int(exponent.p % 2) == self.order.sign(value)
        ]
        sizes = [
            (side, size)
            for side in sides
            for size in _lambert(self.order, number(exponent), scale(side, inner[base]), constant)
        ]
        return [zero for side, size in sizes for zero in self.where(base, scale(side, size))]

    def _polynomial_in_atoms(self, node: Node) -> list[Node]:
        atoms = [atom for atom in atoms_of(node) if atom.names]
        if len(atoms) > 4 or (len(atoms) > 1 and _has_a_lone_sinusoid(node)):
            raise Unable(_NO_CLOSED_FORM)
        content, factors = factor(node)
        if not content:
            raise Throughout
        found = []
        for part, exponent in factors:
            if exponent > 0:
                found += self._irreducible(part) if part.op == "add" and len(factors) == 1 else self.zeros(part)
        return found

    def _irreducible(self, node: Node) -> list[Node]:
        ring = Ring(node)
        top = ring.fraction(node)[0]
        varying = [atom for atom in ring.atoms_in(top) if atom.names]
        if not varying:
            return self.zeros(ring.node(top))
        if len(varying) == 1:
            values = self._roots(ring.coefficients(top, varying[0]))
            with _among_conjugates():
                return [zero for value in values for zero in self.where(varying[0], value)]
        if any(map(is_radical, varying)):
            with _among_conjugates():
                return self.zeros(without_radicals(node))
        if all(atom.op == "exp" for atom in varying):
            return self._exponentials(node, varying)
        constant, parts = self._linear_parts(node)
        if len(parts) == 2 and (found := self._two_terms(constant, parts)) is not None:
            return found
        raise Unable(_NO_CLOSED_FORM)

    def _exponentials(self, node: Node, atoms: list[Node]) -> list[Node]:
        """A polynomial in exp(r x), for rational r, is one in a single exponential."""
        unit = fmpq(0)
        for atom in atoms:
            inner = self._linear_parts(atom.args[0])[1]
            if list(inner) != [self.unknown] or inner[self.unknown].op != "number":
                raise Unable(_NO_CLOSED_FORM)
            unit = unit.gcd(inner[self.unknown].data)
        polynomial = substitute(node, {self.variable: scale(1 / unit, Node("log", (self.unknown,)))})
        return [scale(1 / unit, apply("log", zero)) for zero in self.zeros(polynomial) if self.order.sign(zero) > 0]

    def _roots(self, coefficients: list[Node]) -> list[Node]:
        """The real roots of a polynomial with constant coefficients, and perhaps others."""
        while coefficients and self.order.sign(coefficients[-1]) == 0:
            coefficients = coefficients[:-1]
        if not coefficients:
            raise Throughout
        degree = len(coefficients) - 1
        if all(degree_bound(value) is not None for value in coefficients) and degree > 1:
            polynomial = add(*[mul(value, power(self.unknown, k)) for k, value in enumerate(coefficients)])
            norm = univariate(without_radicals(polynomial), self.variable, self.max_degree)
            if norm is not None and not norm[0].is_zero():
                return unsorted_real_roots(norm[0])
        if degree == 0:
            return []
        if all(value == ZERO for value in coefficients[1:-1]):
            ratio = cancel(negate(divide(coefficients[0], coefficients[-1])))
            return [ratio] if degree == 1 else _preimages(self.order, power(self.unknown, degree), ratio)
        if degree == 2:
            centre = cancel(divide(coefficients[1], scale(-2, coefficients[2])))
            square = cancel(subtract(power(centre, 2), divide(coefficients[0], coefficients[2])))
            side = self.order.sign(square)
            return (
                []
                if side < 0
                else [centre]
                if side == 0
                else [subtract(centre, sqrt(square)), add(centre, sqrt(square))]
            )
        if degree % 2 == 0 and all(value == ZERO for value in coefficients[1::2]):
            return [
                x
                for square in self._roots(coefficients[::2])
                for x in _preimages(self.order, power(self.unknown, 2), square)
            ]
        raise Unable(_NO_CLOSED_FORM)


def _has_a_lone_sinusoid(node: Node) -> bool:
    """Whether a sine or cosine is a term of the sum, and in no other. The sum then has no factors."""
    parts = [split_coefficient(term)[1] for term in terms_of(node)]
    sinusoids = [part for part in parts if part.op in ("sin", "cos") and part.names]
    return any(sinusoid not in atoms_of(*[part for part in parts if part != sinusoid]) for sinusoid in sinusoids)


def _preimages(order: Order, node: Node, value: Node) -> list[Node]:
    """The arguments at which the node's function takes the value, and no others."""
    op = node.op
    if op == "pow":
        exponent, side = node.args[1].data, order.sign(value)
        if side == 0:
            return [ZERO] if exponent > 0 else []
        size = power(scale(side, value), 1 / exponent)
        if exponent.q == 1 and exponent.p % 2:
            return [scale(side, size)]
        return [] if side < 0 else [size, negate(size)] if exponent.q == 1 else [size]
    if op == "exp":
        return [apply("log", value)] if order.sign(value) > 0 else []
    if op == "tanh":
        return [apply("atanh", value)] if order.compare(MINUS_ONE, value) < 0 < order.compare(ONE, value) else []
    if op == "cosh":
        side = order.compare(value, ONE)
        return [] if side < 0 else [ZERO] if side == 0 else [apply("acosh", value), negate(apply("acosh", value))]
    if op in _RANGES:
        least, most = _RANGES[op]
        margin = min(order.compare(value, least), order.compare(most, value))
        return [apply(op[1:], value)] if margin > 0 or (margin == 0 and op != "atan") else []
    if op in ("erf", "erfc") and value in (ZERO, ONE):
        return [ZERO] if (value == ZERO) == (op == "erf") else []
    if op in ("log", "sinh", "asinh", "atanh"):
        return [apply(str(FUNCTIONS[op].inverse), value)]
    raise Unable(_NO_CLOSED_FORM)


def _lambert(order: Order, a: Node, b: Node, c: Node) -> list[Node]:
    """The positive u with a log u + b u + c = 0: w = b u / a solves w exp(w) = (b / a) exp(-c / a)."""
    ratio = divide(b, a)
    argument = mul(ratio, exp(cancel(negate(divide(c, a)))))
    if order.sign(argument) > 0:
        return [divide(_lambert_w(order, argument, 0), ratio)]
    side = order.compare(argument, negate(exp(MINUS_ONE)))
    branches = [] if side < 0 else [number(-1)] if side == 0 else [_lambert_w(order, argument, k) for k in (0, -1)]
    return [divide(branch, ratio) for branch in branches]


def _lambert_w(order: Order, argument: Node, branch: int) -> Node:
    """A branch of W at an argument above -1/e, as a rational or the logarithm of one where it is that."""
    leaf = Node("lambertw", (argument,), branch)
    value = enclose(leaf)
    rational = guess_rational(value)
    guess = guess_logarithm(value) if rational is None else number(rational)
    if guess is None or not vanishes(subtract(mul(guess, exp(guess)), argument)):
        return leaf
    return guess if order.compare(guess, MINUS_ONE) == (1 if branch == 0 else -1) else leaf
