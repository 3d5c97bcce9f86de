"""Identities, some of which need the signs known in a region. Each keeps a term's value wherever it has one there."""

from collections.abc import Callable
from functools import partial
from typing import NewType

from flint import fmpq

from . import terms
from .errors import need
from .functions import call
from .intervals import magnitude
from .region import NEGATIVE, POSITIVE, Region
from .terms import MINUS_ONE, ONE, Term, add, as_power, factors, mul, negate, number, power, summands, times_each

Identity = NewType("Identity", str)  # a key of IDENTITIES
MAX_SHORTER, MAX_SUMMANDS, EXPANDED_POWER = 30, 20_000, 12  # summands of the shorter factor, and of the product


def absolute(term: Term, region: Region) -> Term:
    signs = region.signs(term)
    if signs & NEGATIVE and signs & POSITIVE:
        return mul(*[absolute(factor, region) for factor in term.args]) if term.op == "mul" else call("abs", term)
    return negate(term) if signs & NEGATIVE else term


def logarithm(term: Term, region: Region) -> Term:
    """The term is positive, so no factor is 0. Those whose sign is known come out of the logarithm."""
    logs, rest = [], []
    for base, exponent in map(as_power, factors(term)):
        if exponent.q == 1 and exponent.p % 2 == 0:
            base = absolute(base, region)
        elif exponent.q == 1 and region.signs(base) & NEGATIVE:
            if region.signs(base) & POSITIVE:
                rest.append(power(base, exponent))
                continue
            base = negate(base)
            rest.append(MINUS_ONE)
        is_compound = base.op == "pow" or (base.op == "mul" and (base.args[0] is not MINUS_ONE or len(base.args) > 2))
        own = base.args[0] if base.op == "exp" else logarithm(base, region) if is_compound else call("log", base)
        logs.append(mul(number(exponent), own))
    base, exponent = as_power(mul(*rest))  # an odd power is positive where its base is
    return add(*logs, mul(number(exponent), call("log", base)))


def raised(base: Term, exponent: fmpq, region: Region) -> Term:
    """Positive factors come out of a fractional power, and (u^2)^p is |u|^(2p)."""
    if exponent.q == 1:
        return power(base, exponent)
    outside = [factor for factor in factors(base) if region.signs(factor) == POSITIVE]
    rest, powers = [factor for factor in factors(base) if factor not in outside], []
    for inner, degree in map(as_power, [*outside, mul(*rest)]):  # each of these is >= 0, and so equals its size
        is_even = degree.q == 1 and degree.p % 2 == 0
        powers.append(power(absolute(inner, region) if is_even else inner, degree * exponent))
    return mul(*powers)


def _simplified(term: Term, args: list[Term], region: Region) -> Term:
    if term.op == "pow":
        return raised(args[0], term.data, region)
    if term.op in ("log", "abs"):
        return (logarithm if term.op == "log" else absolute)(args[0], region)
    return terms.rebuild(term, args)


def _multiplied_out(highest: int, term: Term, args: list[Term], region: Region) -> Term:
    """Products of sums, and their powers up to the `highest`."""
    term = _simplified(term, args, region)
    if not any(as_power(factor)[0].op == "add" for factor in factors(term) if factor is not term or term.op == "pow"):
        return term
    sums: list[Term] = []
    for factor in factors(term):
        base, exponent = as_power(factor)
        is_expanded = base.op == "add" and exponent.q == 1 and 1 <= exponent <= highest
        sums += [base] * int(exponent.p) if is_expanded and (base.names or not term.names) else [factor]
    result = ONE
    for factor in sums:
        parts = summands(factor) if factor.names or not term.names else (factor,)
        fewer, more = sorted([len(summands(result)), len(parts)])
        need(fewer <= MAX_SHORTER and fewer * more <= MAX_SUMMANDS, "a product is too long to multiply out")
        result = add(*[mul(left, right) for left in summands(result) for right in parts])
    return result


def _factored(choose: Callable[[Term, Region], Term], term: Term, args: list[Term], region: Region) -> Term:
    """Writes each sum within a product, power, logarithm or abs as t * (sum / t), for a chosen t that is never 0."""
    if term.op in ("mul", "pow", "log", "abs"):
        sums = [old.op == new.op == "add" and bool(new.names) for old, new in zip(term.args, args, strict=True)]
        args = [_over(u, choose(u, region)) if is_sum else u for u, is_sum in zip(args, sums, strict=True)]
    return _simplified(term, args, region)


def _over(total: Term, pivot: Term) -> Term:
    return mul(pivot, times_each(power(pivot, -1), total))


def cleared(term: Term, region: Region) -> Term:
    """A sum over its common denominator."""
    return _over(term, _denominator(term, region)) if term.op == "add" else term


def _denominator(total: Term, region: Region) -> Term:
    """The lowest negative powers among the summands. Their bases are not 0 where the sum has a value."""
    lowest: dict[Term, fmpq] = {}
    for base, exponent in (as_power(factor) for part in total.args for factor in factors(part)):
        if base.names and exponent < lowest.get(base, 0):
            lowest[base] = exponent
    return mul(*[power(base, exponent) for base, exponent in lowest.items()])


def _dominant(total: Term, region: Region) -> Term:
    """Of the summands that are never 0, the one whose size has the greatest lower bound."""
    signed = [part for part in total.args if region.signs(part) in (POSITIVE, NEGATIVE)]
    return max(signed, key=lambda part: magnitude(region.range(part))[0], default=ONE)


def _with_stirling(term: Term, args: list[Term], region: Region) -> Term:
    if term.op != "loggamma" or not term.names:
        return _simplified(term, args, region)
    x, constant = args[0], mul(terms.HALF, call("log", mul(number(2), terms.PI)))
    return add(mul(terms.subtract(x, terms.HALF), logarithm(x, region)), negate(x), constant, call("binet", x, fmpq(0)))


def _with_log1p(term: Term, args: list[Term], region: Region) -> Term:
    """log(1 + u) is u times a smooth function, which is written so where u is small."""
    u = add(args[0], MINUS_ONE) if term.op == "log" and term.names and ONE in summands(args[0]) else ONE
    is_small = magnitude(region.range(u))[1] < 1
    return mul(u, call("log1p_ratio", u, fmpq(0))) if is_small else _simplified(term, args, region)


IDENTITIES: dict[str, Callable[[Term, list[Term], Region], Term]] = {
    "simplify": _simplified,
    "distribute": partial(_multiplied_out, 1),
    "expand": partial(_multiplied_out, EXPANDED_POWER),
    "denominators": partial(_factored, _denominator),
    "dominant": partial(_factored, _dominant),
    "stirling": _with_stirling,
    "log1p": _with_log1p,
}


def rewritten(term: Term, identity: str, region: Region) -> Term:
    """With the identity applied from the leaves up, and numbers put for the variables that are fixed."""
    fixed = {terms.name(x): number(span.lower) for x, span in region.box.items() if span.is_point}
    return terms.transform(term, lambda part, args: IDENTITIES[identity](part, args, region), fixed)
