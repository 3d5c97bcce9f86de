"""Simplifying constructors for smooth formulas.

Each returns a formula equal to the one asked for wherever that has a finite value: denominators are not zero, the
arguments of logarithms are positive, and the bases of fractional powers are not negative. A `pow` always has a
rational exponent, since b^y is written exp(y log b). Large powers of rationals stay unexpanded.
"""

import math
import operator
from collections.abc import Iterable, Sequence
from functools import partial, reduce
from operator import attrgetter, itemgetter

from flint import fmpq, fmpz

from exactev.arithmetic.rationals import bit_size, rational_sign
from exactev.formula.graph import MINUS_ONE, ONE, ZERO, Node, kept_on_node, notes_on, number

EXPANDED_POWER_BITS = 4096
_NOTHING, _UNIT = fmpq(0), fmpq(1)
_first, _second = itemgetter(0), itemgetter(1)
by_digest = attrgetter("digest")


class NoValue(Exception):
    """A formula has no real value here. The message says why."""


def terms_of(node: Node) -> tuple[Node, ...]:
    return node.args if node.op == "add" else (node,)


def factors_of(node: Node) -> tuple[Node, ...]:
    return node.args if node.op == "mul" else (node,)


def split_coefficient(node: Node) -> tuple[fmpq, Node]:
    """Write a term as a rational times the rest."""
    if node.op == "number":
        return node.data, ONE
    if node.op == "mul" and node.args[0].op == "number":
        return node.args[0].data, node.args[1] if len(node.args) == 2 else Node("mul", node.args[1:])
    return _UNIT, node


def split_exponent(node: Node) -> tuple[Node, fmpq]:
    """Write a factor as a base to a rational power."""
    return (node.args[0], node.args[1].data) if node.op == "pow" else (node, _UNIT)


def add(*summands: Node) -> Node:
    if len(summands) == 1:
        return summands[0]
    collected: dict[Node, list[Node]] = {}
    constants = []
    for summand in summands:
        for term in summand.args if summand.op == "add" else (summand,):
            if term.op == "number":
                if term.data:
                    constants.append(term)
            elif term.op == "mul" and term.args[0].op == "number":
                rest = term.args[1] if len(term.args) == 2 else Node("mul", term.args[1:])
                collected.setdefault(rest, []).append(term)
            else:
                collected.setdefault(term, []).append(term)
    terms = []
    for rest, alike in collected.items():
        if len(alike) == 1:
            terms.append((rest.digest, alike[0]))
        elif coefficient := sum([split_coefficient(term)[0] for term in alike], _NOTHING):
            terms.append((rest.digest, scale(coefficient, rest)))
    if len(constants) > 1:
        constants = [number(sum([constant.data for constant in constants], _NOTHING))]
    if constants and constants[0].data:
        terms.append((ONE.digest, constants[0]))
    if len(terms) < 2:
        return terms[0][1] if terms else ZERO
    terms.sort(key=_first)  # without their coefficients, so that a sum and its negative have the same order
    return Node("add", tuple(map(_second, terms)))


def scale(factor: fmpq | int, node: Node) -> Node:
    """Multiply by a rational, term by term."""
    if factor == 1:
        return node
    return _scaled(factor, None, node) if factor else ZERO


def _scaled(factor: fmpq | int, written: Node | None, node: Node) -> Node:
    """The factor is neither 0 nor 1. It may be `written` as a node already."""
    if node.op == "add":
        written = written or number(factor)
        return Node("add", tuple([_scaled(factor, written, term) for term in node.args]))
    if node.op == "number":
        return written if written and node is ONE else Node("number", (), factor * node.data)
    if node.op != "mul":
        return Node("mul", (written or number(factor), node))
    first = node.args[0]
    if first.op != "number":
        return Node("mul", (written or number(factor), *node.args))
    coefficient = factor * first.data
    if coefficient != _UNIT:
        return Node("mul", (Node("number", (), coefficient), *node.args[1:]))
    return node.args[1] if len(node.args) == 2 else Node("mul", node.args[1:])


def linear_combination(constant: Node, terms: Iterable[tuple[fmpq, Node]]) -> Node:
    rational, others = fmpq(0), []
    for weight, node in ((_UNIT, constant), *terms):
        if node.op == "number":
            rational += weight * node.data
        else:
            others.append(scale(weight, node))
    return add(number(rational), *others)


def negate(node: Node) -> Node:
    """Negating twice gives the very same node, with all that is remembered of it."""
    notes = notes_on(node)
    negated: Node | None = notes.get(negate)
    if negated is None:
        negated = notes[negate] = scale(-1, node)
        if node.op == "add":
            notes_on(negated)[negate] = node
    return negated


def subtract(left: Node, right: Node) -> Node:
    if right.op == "number" and (left.op == "number" or not right.data):
        return number(left.data - right.data) if right.data else left
    return add(left, negate(right))


def mul(*multiplicands: Node) -> Node:
    if len(multiplicands) == 1:
        return multiplicands[0]
    if len(multiplicands) == 2 and (first := multiplicands[0]).op == "number":
        is_plain = first.rough != 0 and first.rough != 1
        return _scaled(first.data, first, multiplicands[1]) if is_plain else scale(first.data, multiplicands[1])
    coefficient, written = _UNIT, None
    powers: dict[Node, list[Node]] = {}
    exponentials = []
    for multiplicand in multiplicands:
        for factor in multiplicand.args if multiplicand.op == "mul" else (multiplicand,):
            if factor.op == "number":
                coefficient, written = (
                    (factor.data, factor) if coefficient is _UNIT else (coefficient * factor.data, None)
                )
            elif factor.op == "exp":
                exponentials.append(factor)
            else:
                powers.setdefault(factor.args[0] if factor.op == "pow" else factor, []).append(factor)
    if not coefficient:
        return ZERO
    factors, is_flat = [], True
    for base, alike in powers.items():
        if len(alike) == 1:
            factors.append(alike[0])
        else:
            factors.append(power(base, sum([split_exponent(factor)[1] for factor in alike], _NOTHING)))
            is_flat = is_flat and factors[-1].op not in ("number", "mul")
    if len(exponentials) > 1:
        exponentials = [exp(add(*[factor.args[0] for factor in exponentials]))]
        is_flat = is_flat and exponentials[0].op not in ("number", "mul")
    factors += exponentials
    if not is_flat:
        return mul(number(coefficient), *factors)
    if len(factors) < 2:
        return scale(coefficient, factors[0]) if factors else number(coefficient)
    factors.sort(key=by_digest)
    return Node("mul", tuple(factors) if coefficient == _UNIT else (written or number(coefficient), *factors))


def divide(numerator: Node, denominator: Node) -> Node:
    return mul(numerator, power(denominator, -1))


def power(base: Node, degree: fmpq | int) -> Node:
    if degree == 1:
        return base
    if not degree:
        return ONE
    exponent: fmpq = degree if type(degree) is fmpq else fmpq(degree)
    if base.op == "number":
        return _rational_power(base.data, exponent)
    if base.op == "exp":
        return exp(scale(exponent, base.args[0]))
    if base.op == "pow" and (exponent.q == 1 or not _hides_sign(base)):
        return power(base.args[0], base.args[1].data * exponent)
    if base.op == "mul":
        whole = exponent.q == 1
        apart = [factor for factor in base.args if whole or _is_plainly_positive(factor)]
        if apart:
            rest = mul(*[factor for factor in base.args if factor not in apart])
            return mul(*[power(factor, exponent) for factor in (*apart, rest)])
    return Node("pow", (base, number(degree)))


def _hides_sign(node: Node) -> bool:
    """Whether a `pow` can be positive while its base is negative."""
    exponent = node.args[1].data
    return bool(exponent.q == 1 and exponent.p % 2 == 0) and node.args[0].op != "number"


def _is_plainly_positive(node: Node) -> bool:
    base = node.args[0] if node.op == "pow" else node
    return base.op in ("exp", "pi") or (base.op == "number" and rational_sign(base.data) > 0)


def _rational_power(base: fmpq, exponent: fmpq) -> Node:
    if not base:
        if exponent < 0:
            raise NoValue("division by zero")
        return ZERO
    if exponent == -1:
        return number(_UNIT / base)
    if rational_sign(base) < 0:
        if exponent.q != 1:
            raise NoValue("a fractional power of a negative number")
        return scale(-1 if exponent.p % 2 else 1, _rational_power(-base, exponent))
    if base == 1:
        return ONE
    if 1 < exponent.q <= bit_size(base):
        degree = int(exponent.q)
        root = fmpq(base.p.root(degree), base.q.root(degree))
        if root**degree == base:
            return _rational_power(root, fmpq(exponent.p))
    if exponent.q == 1 and (exponent == 1 or bit_size(base) * abs(exponent.p) <= EXPANDED_POWER_BITS):
        return number(base ** int(exponent.p))
    return Node("pow", (number(base), number(exponent)))


def real_power(base: Node, exponent: Node) -> Node:
    """Raise to any exponent. Unless that is rational, the base must be positive."""
    return power(base, exponent.data) if exponent.op == "number" else exp(mul(exponent, log(base)))


def sqrt(node: Node) -> Node:
    return power(node, fmpq(1, 2))


def exp(argument: Node) -> Node:
    powers, others = [], []
    for term in terms_of(argument):
        coefficient, rest = split_coefficient(term)
        if rest.op == "log":
            powers.append(power(rest.args[0], coefficient))
        else:
            others.append(term)
    if powers:
        return mul(*powers, exp(add(*others)))
    return ONE if argument == ZERO else Node("exp", (argument,))


def log(argument: Node) -> Node:
    if argument.op == "number":
        if rational_sign(argument.data) <= 0:
            raise NoValue("the logarithm of a number that is not positive")
        if argument.data.p == 1:
            return ZERO if argument.data == 1 else negate(Node("log", (number(1 / argument.data),)))
    elif argument.op == "exp":
        return argument.args[0]
    elif argument.op == "pow" and not _hides_sign(argument):
        return scale(argument.args[1].data, log(argument.args[0]))
    elif argument.op == "mul":
        apart = [factor for factor in argument.args if _is_plainly_positive(factor)]
        if apart:
            return add(*map(log, apart), log(mul(*[factor for factor in argument.args if factor not in apart])))
    return Node("log", (argument,))


def total(body: Node, rows: int) -> Node:
    """Sum over the rows, with what is the same in all rows taken outside."""
    terms = []
    for term in terms_of(body):
        varying = mul(*[factor for factor in factors_of(term) if factor.rows])
        shared = [factor for factor in factors_of(term) if not factor.rows]
        if not varying.rows:
            terms.append(scale(rows, term))
        elif varying.op == "add":
            terms.append(mul(*shared, total(varying, rows)))
        else:
            value = None if varying.names else _rational_total(varying)
            terms.append(mul(*shared, Node("total", (varying,)) if value is None else number(value)))
    return add(*terms)


def _rational_total(node: Node) -> fmpq | None:
    """The sum over the rows of a monomial in columns, or None for anything else."""
    powers = list(map(split_exponent, factors_of(node)))
    if any(base.op != "column" or exponent.q != 1 or not 0 < exponent <= 16 for base, exponent in powers):
        return None
    numerators, denominators = zip(*[_over_one_denominator(x) for x, k in powers for _ in range(int(k.p))], strict=True)
    return fmpq(sum(reduce(partial(map, operator.mul), numerators))) / math.prod(denominators)


@kept_on_node
def _over_one_denominator(column: Node) -> tuple[Sequence[int | fmpq], int]:
    """Python's whole numbers multiply many times faster than rationals."""
    pairs = [(int(value.p), int(value.q)) for value in column.data.values]
    common = 1
    for bottom in {bottom for _, bottom in pairs}:
        common = math.lcm(common, bottom)
        if common.bit_length() > EXPANDED_POWER_BITS:  # every row would be as long as all the denominators together
            return column.data.values, 1
    return [top * (common // bottom) for top, bottom in pairs], common


def looks_negative(node: Node) -> bool:
    """True for exactly one of a non-zero formula and its negative. It says nothing of the value's sign."""
    return rational_sign(split_coefficient(terms_of(node)[0])[0]) < 0


@kept_on_node
def primitive(node: Node) -> tuple[fmpq, Node]:
    """Write a non-zero formula as a rational times a formula that all its rational multiples share."""
    content = split_coefficient(terms_of(node)[0])[0]
    return content, negate(node) if content == -1 else scale(_UNIT / content, node)


def factorial(count: int) -> Node:
    return number(fmpz.fac_ui(count))


def alternating(count: int) -> Node:
    """(-1)^count."""
    return MINUS_ONE if count % 2 else ONE
