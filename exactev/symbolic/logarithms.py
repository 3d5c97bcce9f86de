"""A normal form for log f in a case, in which equal values are written alike."""

from flint import fmpq

from exactev.arithmetic.rationals import bit_size
from exactev.formula.algebra import add, log, mul, power, scale, subtract
from exactev.formula.graph import ZERO, Node, number
from exactev.formula.rational import expand, factor
from exactev.formula.rewrite import transform
from exactev.formula.signs import NEGATIVE, NULL, POSITIVE, SIGN_OF
from exactev.symbolic.case import Case, turned_exponential

_FACTORED_BITS = 64


def normal_form(case: Case, node: Node) -> Node:
    """Multiplied out, with each logarithm taken of an irreducible factor."""
    return expand(
        transform(case.reduced(node), lambda part: _log_of_factors(case, part.args[0]) if part.op == "log" else part)
    )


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
    sides = ((1, value.p), (-1, value.q))
    return add(*[scale(side * count, log(number(prime))) for side, whole in sides for prime, count in whole.factor()])
