"""A normal form for log f in a case, in which equal values are written alike."""

from contextlib import suppress
from functools import lru_cache

from flint import fmpq

from exactev.arithmetic.rationals import bit_size, prime_powers, rational_sign
from exactev.asymptotics import limit
from exactev.formula.algebra import NoValue, add, divide, exp, log, mul, power, scale, subtract
from exactev.formula.forms import singular_parts
from exactev.formula.graph import ZERO, Node, number, walk
from exactev.formula.rational import atoms_of, cancel, expand, factor
from exactev.formula.rewrite import replace, substitute, transform
from exactev.formula.signs import NEGATIVE, NULL, POSITIVE, SIGN_OF
from exactev.symbolic.case import Case, turned_exponential
from exactev.symbolic.radicals import REMEMBERED, with_roots_reduced

_FACTORED_BITS = 64


def normal_form(case: Case, node: Node) -> Node:
    """Multiplied out, with each logarithm taken of an irreducible factor, and whole powers taken out of roots."""

    def split(part: Node) -> Node:
        if part.op == "pow" and part.args[1].data.q != 1:
            return _root_of_factors(case, with_roots_reduced(part.args[0]), part.args[1].data)
        return _log_of_factors(case, with_roots_reduced(part.args[0])) if part.op == "log" else part

    return _multiplied_out(transform(case.reduced(node), split, within=lambda part: part.has("log", "pow")))


@lru_cache(maxsize=REMEMBERED)
def _multiplied_out(node: Node) -> Node:
    return with_roots_reduced(expand(node))


def _root_of_factors(case: Case, radicand: Node, degree: fmpq) -> Node:
    """Sums stay under one root, since the root of 1 - x^2 may come out where those of 1 - x and 1 + x do not."""
    content, factors = factor(radicand)
    parts, inside = [power(number(abs(content)), degree)], [number(rational_sign(content))]
    if content and bit_size(content) <= _FACTORED_BITS:
        parts = [power(number(prime), count * degree) for prime, count in prime_powers(abs(content))]
    sums = [base for base, exponent in factors if base.op == "add" and (exponent * degree).q != 1]
    for base, exponent in factors:
        if (side := SIGN_OF.get(case.signs(base))) and (len(sums) < 2 or base not in sums):
            parts.append(power(scale(side, base), exponent * degree))
            inside.append(number(side if exponent.p % 2 else 1))
        else:
            inside.append(power(base, exponent))
    return mul(*parts, power(cancel(mul(*inside)), degree))


def exp_of(node: Node) -> Node:
    """With each logarithm that has a rational coefficient taken out, as exp((n log s + c)/n) is s exp(c/n)."""
    terms = []
    for atom in [atom for atom in atoms_of(node) if atom.op == "log" and atom.names]:
        rest = cancel(replace(node, {atom: ZERO})) if atom not in walk(*singular_parts(node)) else node
        if (weight := cancel(divide(subtract(node, rest), atom))).op == "number":
            terms.append(mul(weight, atom))
            node = rest
    return exp(add(*terms, node))


def limit_in(case: Case, node: Node, variable: str, end: Node, side: int) -> Node:
    """The limit of a smooth formula as a name tends to an end: from above if `side` is 1."""
    node, end = case.reduced(node), case.reduced(end)
    if end.op != "infinity":
        with suppress(NoValue):
            parts = [part for part in singular_parts(node) if variable in part.names]
            if not any(case.signs(substitute(part, {variable: end})) & NULL for part in parts):
                return substitute(node, {variable: end})
    return limit(node, variable, end, side, case.sign) if variable in node.names else node


def same(case: Case, first: Node, second: Node) -> bool:
    """Whether two smooth formulas, or infinities, are proved equal throughout the case."""
    if first == second or "infinity" in (first.op, second.op):
        return first == second
    gap = normal_form(case, subtract(first, second))
    return gap == ZERO or (not gap.names and case.signs(gap) == NULL)


def _log_of_factors(case: Case, positive: Node) -> Node:
    content, factors = factor(positive)
    terms, unsure = [], []
    sign = 1 if content > 0 else -1
    for base, exponent in factors:
        if base.op == "add" and exponent.q == 1 and (parts := turned_exponential(base)) is not None:
            terms.append(scale(exponent, log(parts[0])))
            base = parts[1]
        signs = case.signs(base)
        if exponent.q != 1 or (base.op in ("mul", "pow") and signs == POSITIVE):
            terms.append(scale(exponent, _log_of_factors(case, base)))
        elif signs in (POSITIVE, NEGATIVE):
            terms.append(scale(exponent, log(scale(SIGN_OF[signs], base))))
            sign *= SIGN_OF[signs] if exponent.p % 2 else 1
        else:
            unsure.append(power(base, exponent))
    return add(_log_of_primes(abs(content)), *terms, log(mul(number(sign), *unsure)) if unsure else ZERO)


def _log_of_primes(value: fmpq) -> Node:
    if not value or bit_size(value) > _FACTORED_BITS:
        return log(number(value))
    return add(*[scale(count, log(number(prime))) for prime, count in prime_powers(value)])
