"""Powers, logarithms and exponentials of series."""

from math import factorial, prod

from flint import arb, fmpq

from exactev.asymptotics import monomials
from exactev.asymptotics.coefficients import NOUGHT, UNITY, add_up, at_most, from_node, raised, times, to_node
from exactev.asymptotics.monomials import UNIT, Terms
from exactev.asymptotics.series import Lead, Lost, Series
from exactev.asymptotics.tails import UNBOUNDED
from exactev.asymptotics.taylor import Germ, compose, swing
from exactev.errors import Unable
from exactev.formula import algebra

MULTIPLIED_POWER = 8

_EXP = Germ(NOUGHT, lambda k: fmpq(1, factorial(k)), lambda k, x: x.exp() / factorial(k), monotone_from=0)
_LOG = Germ(
    UNITY,
    lambda k: fmpq((-1) ** (k + 1), k) if k else NOUGHT,
    lambda k, x: -1 / (k * (-x) ** k) if k else x.log(),
    monotone_from=0,
    positive_only=True,
)
_SQUARE = Germ(NOUGHT, lambda k: fmpq(k == 2), lambda k, x: (x * x, 2 * x, arb(1), arb(0))[min(k, 3)])


def _power_germ(exponent: fmpq) -> Germ:
    def binomial(k: int) -> fmpq:
        return prod([exponent - step for step in range(k)], start=UNITY) / factorial(k)

    return Germ(UNITY, binomial, lambda k, x: binomial(k) * x ** (exponent - k), monotone_from=0, positive_only=True)


def _nonzero_lead(series: Series) -> Lead:
    lead = series.lead()
    if isinstance(lead, Lead):
        return lead
    if lead.errors:
        raise Lost
    raise Unable("a denominator or the argument of a logarithm is zero all the way to an end")


def power(base: Series, exponent: fmpq) -> Series:
    if exponent.q == 1 and 0 < exponent <= MULTIPLIED_POWER:
        return _whole_power(base, int(exponent.p))
    try:
        lead = _nonzero_lead(base) if exponent < 0 else base.lead()
        if not isinstance(lead, Lead):
            return lead.size_to(exponent)
        lead.require(NOUGHT)
    except Lost:
        if exponent < 0:
            raise
        return base.size_to(exponent)
    if lead.sign < 0 and exponent.q != 1:
        raise Unable("the base of a fractional power is negative near an end")
    factor = compose(_power_germ(exponent), lead.ratio)
    return factor.scaled(raised(lead.coefficient, exponent), monomials.power(lead.monomial, exponent))


def _whole_power(base: Series, exponent: int) -> Series:
    if exponent == 1:
        return base
    half = _whole_power(base, exponent // 2)
    return _square(half) * base if exponent % 2 else _square(half)


def _square(base: Series) -> Series:
    ring = base.ring
    if ring.oscillates and list(base.errors) == [UNIT] and not base.terms:
        try:
            return swing(_SQUARE, base)  # a product would forget that a square is not negative
        except Lost:
            pass
    return base * base


def log(argument: Series) -> Series:
    ring, lead = argument.ring, _nonzero_lead(argument)
    if lead.sign < 0:
        raise Unable("the argument of a logarithm is negative near an end")
    terms = monomials.logarithm(lead.monomial)
    ring.depth = max([ring.depth, *[monomial.depth or 0 for monomial in terms]])
    if constant := from_node(algebra.log(to_node(lead.coefficient))):
        terms[UNIT] = constant
    return Series(ring, terms, {}) + compose(_LOG, lead.ratio)


def exp(argument: Series) -> Series:
    ring = argument.ring
    try:
        argument.is_steady()
    except Lost:
        return _decay(argument)
    large: Terms = {}
    small: Terms = {}
    constants = []
    for monomial, coefficient in argument.terms.items():
        if growth := ring.order.compare(monomial):
            (large if growth > 0 else small)[monomial] = coefficient
        else:
            constants.append(coefficient)
    factor = from_node(algebra.exp(to_node(add_up(constants))))
    rates = {monomial: at_most(coefficient) for monomial, coefficient in large.items()}
    series = compose(_EXP, Series(ring, small, argument.errors)).scaled(factor, monomials.exponential(rates))
    is_exact = all(rates[monomial] is coefficient for monomial, coefficient in large.items())
    return series if is_exact else series.size_to(1)  # rows that grow at their own rates are bounded by the fastest


def _decay(argument: Series) -> Series:
    """exp of a series whose error does not vanish: if it falls to -oo, a share of its leading term bounds it."""
    lead = argument.lead(1)
    if not isinstance(lead, Lead) or lead.sign > 0:
        raise Lost
    share = fmpq(1, 2 if lead.steady else 64)
    lead.require(share)
    monomial = monomials.exponential({lead.monomial: times(share, at_most(lead.coefficient))})
    return argument.ring.error([(monomial, (lambda tail: arb(1) if lead.keeps(share, tail) else UNBOUNDED,))])
