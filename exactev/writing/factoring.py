"""Long rationals as products of powers."""

from math import prod

from flint import fmpq, fmpz

from exactev.arithmetic.rationals import bit_size, common_measure
from exactev.formula.algebra import factors_of, split_exponent
from exactev.formula.graph import Node, number

_SHORT_RATIONAL = 20  # characters
_SEARCHED_BITS, _TRIED_BITS = 4096, 1 << 18
_SHORT_BITS = 100
_SMOOTH_BITS, _TRIAL_PRIMES = 20, 3000


def factored(form: Node) -> Node:
    """The same constant, with each long rational factor as a product of powers where that is shorter."""
    parts = [_as_powers(factor.data) if factor.op == "number" else [factor] for factor in factors_of(form)]
    factors = tuple(factor for part in parts for factor in part)
    return factors[0] if len(factors) == 1 else Node("mul", factors)


def as_one_power(form: Node) -> Node | None:
    """A product of powers of positive rationals as one power, such as (6886/5761)^5, if its base is short."""
    exponents: dict[fmpz, fmpq] = {}
    for base, exponent in map(split_exponent, factors_of(form)):
        if base.op != "number" or base.data <= 0 or bit_size(base.data) > _TRIED_BITS:
            return None
        for whole, side in ((base.data.p, 1), (base.data.q, -1)):
            for prime, count in _factors(whole):
                exponents[prime] = exponents.get(prime, 0) + side * count * exponent
    common = common_measure(exponents.values())
    if common <= 1 or sum(abs(count) * prime.bit_length() for prime, count in exponents.items()) > _SHORT_BITS * common:
        return None
    ratio = prod((fmpq(prime) ** int((count / common).p) for prime, count in exponents.items()), start=fmpq(1))
    is_short = form.op == "number" and len(str(form.data)) <= _SHORT_RATIONAL // 2
    return None if is_short else Node("pow", (number(ratio), number(common)))


def _as_powers(value: fmpq) -> list[Node]:
    if bit_size(value) > _TRIED_BITS or len(str(value)) <= _SHORT_RATIONAL:
        return [number(value)]
    powers = [*_factors(abs(value.p)), *[(base, -count) for base, count in _factors(value.q)]]
    if sum(len(f"{base}^{abs(count)}*") for base, count in powers) > 0.75 * len(str(value)):
        return [number(value)]
    return [number(-1)] * (value < 0) + [Node("pow", (number(base), number(count))) for base, count in powers]


def _factors(whole: fmpz) -> list[tuple[fmpz, int]]:
    """Only small primes are looked for, so the last factor may be composite."""
    if whole.bit_length() <= _SEARCHED_BITS:
        return list(whole.factor_smooth(_SMOOTH_BITS, proved=0))
    return list(whole.factor(trial_limit=_TRIAL_PRIMES))
