"""Long rationals as products of powers."""

from flint import fmpq, fmpz

from exactev.arithmetic.rationals import bit_size
from exactev.formula.algebra import factors_of
from exactev.formula.graph import Node, number

_SHORT_RATIONAL = 20  # characters
_SEARCHED_BITS, _TRIED_BITS = 4096, 1 << 18
_SMOOTH_BITS, _TRIAL_PRIMES = 20, 3000


def factored(form: Node) -> Node:
    """The same constant, with each long rational factor as a product of powers where that is shorter."""
    parts = [_as_powers(factor.data) if factor.op == "number" else [factor] for factor in factors_of(form)]
    factors = tuple(factor for part in parts for factor in part)
    return factors[0] if len(factors) == 1 else Node("mul", factors)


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
