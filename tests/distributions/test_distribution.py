"""Far tails, exact forms, ends and bad input."""

import math
import pickle
from fractions import Fraction

import mpmath as mp
import pytest

from exactev import InvalidInput, Undecided, Value
from exactev import distributions as d


def skew_normal_tail():
    """Of shape 4 below -10, by Owen's integral."""
    return mp.quad(lambda t: mp.exp(-50 * (t * t - 16)) / (1 + t * t), [4, 4.05, 4.3]) * mp.exp(-850) / mp.pi


@pytest.mark.parametrize(
    ("value", "truth"),
    [
        (lambda: d.norm().logcdf(10**4), lambda: -mp.ncdf(-(10**4))),
        (lambda: d.norm().isf("1e-50"), lambda: mp.findroot(lambda x: mp.log(mp.ncdf(-x) * 10**50), 15)),
        (lambda: d.levy().logcdf("1e-40"), lambda: mp.log(mp.erfc(mp.sqrt(mp.mpf(10) ** 40 / 2)))),
        (lambda: d.gamma(2.5).sf(10**5), lambda: mp.gammainc(2.5, 10**5, regularized=True)),
        (lambda: d.gamma(0.5).ppf("1e-300"), lambda: mp.pi / 4 * mp.mpf(10) ** -600),
        (lambda: d.exponweib(3, 2).sf(1000), lambda: 3 * mp.exp(-(10**6))),
        (lambda: d.gumbel_r().logsf(10**9), lambda: -(10**9)),
        (lambda: d.t(2).isf("1e-200"), lambda: mp.mpf(10) ** 100 / mp.sqrt(2)),
        (lambda: 1 - d.beta(1, 2).isf("1e-80"), lambda: mp.mpf(10) ** -40),
        (lambda: d.cosine().ppf("1e-120") + Value("pi"), lambda: mp.cbrt(12 * mp.pi * mp.mpf(10) ** -120)),
        (lambda: d.cauchy().cdf(-(10**300)), lambda: 1 / (mp.pi * 10**300)),
        (lambda: d.skewnorm(4).cdf(-10), skew_normal_tail),
        (lambda: d.ncx2(1, 9).sf(1600), lambda: mp.ncdf(-37) + mp.ncdf(-43)),
        (lambda: d.poisson(3).sf(400), lambda: mp.gammainc(401, 0, 3, regularized=True)),
        (lambda: d.expon().logcdf(10**7) * 2, lambda: -2 * mp.exp(-(10**7))),
        (lambda: d.genhyperbolic(-1.5, 1, 1).pdf(0), lambda: mp.besselk(2, 1) * 2 / mp.pi / mp.sqrt(4)),
    ],
)
def test_far_tails_keep_their_digits(value, truth):
    with mp.workdps(50):
        assert abs(mp.mpf(value().decimal(30)) / truth() - 1) < 1e-28


def test_values_are_exact_where_they_can_be():
    half = Fraction(1, 2)
    assert d.binom(10, 0.3).pmf(2) == 45 * Fraction(3, 10) ** 2 * Fraction(7, 10) ** 8
    assert d.binom(100, half).cdf(49) == (1 - Fraction(math.comb(100, 50), 2**100)) / 2
    assert d.hypergeom(20, 7, 12).cdf(1) == Fraction(13 + 7 * 78, math.comb(20, 12))
    assert d.nchypergeom_fisher(4, 2, 2, 3).sf(0) == Fraction(21, 22)
    assert str(d.expon(scale=2).sf(3).exact) == "exp(-3/2)"
    assert d.t(3, 5).ppf(half).exact == 5
    assert d.skewnorm(0).ppf(0.7).exact is None
    assert d.gamma(2.5).ppf(d.gamma(2.5).cdf(3)) == 3
    assert d.logistic().cdf(3) + d.logistic().sf(3) == 1
    assert d.t(3).ppf(half).decimal() == d.uniform().logpdf(half).decimal() == d.rdist(3).ppf(half).decimal() == "0"


def test_a_discrete_quantile_is_right_at_a_tie():
    coin = d.binom(101, 0.5)
    assert [coin.ppf(0.5), coin.isf(0.5), coin.ppf(Fraction(1, 2) + Fraction(1, 10**200))] == [50, 50, 51]
    assert d.poisson(3.5).ppf(d.poisson(3.5).cdf(60)) == 60
    assert d.geom(0.5).isf(Fraction(1, 2**1000)) == 1000
    assert [coin.ppf(0), coin.ppf(1), coin.isf(0), coin.isf(1)] == [-1, 101, 101, -1]


def test_the_ends_and_what_lies_outside():
    assert [d.gamma(a, scale=2).pdf(0) for a in (0.5, 1, 2)] == [math.inf, 0.5, 0]
    assert [d.lognorm(1).pdf(0), d.dweibull(0.5).pdf(0), d.beta(2, 1).pdf(1)] == [0, math.inf, 2]
    assert [d.expon().logpdf(-1), d.expon().logcdf(0), d.norm().logsf(math.inf)] == [-math.inf] * 3
    assert [d.poisson(2).pmf(1.5), d.poisson(0).pmf(0), d.poisson(0).sf(0), d.binom(3, 1).cdf(2.9)] == [0, 1, 0, 0]
    assert [d.skellam(1, 2).cdf(-math.inf), d.binom(3, 0).logpmf(1), d.norm().ppf(1)] == [0, -math.inf, math.inf]
    assert d.vonmises(2).pdf("1 + 2*pi").decimal(20) == d.vonmises_line(2).pdf(1).decimal(20)


def test_parameters_may_be_any_constants_and_values_can_be_stored():
    value = d.gamma("sqrt(2)", loc=Value("pi"), scale=Fraction(1, 3)).isf("exp(-2)")
    assert pickle.loads(pickle.dumps(value)).decimal(25) == value.decimal(25)
    assert float(value) == pytest.approx(math.pi + 2.6641 / 3, abs=0.01)


def test_a_sum_that_is_too_long_is_undecided():
    with pytest.raises(Undecided, match="timeout"):
        d.betabinom(10**9, 2, 3, timeout=0.05).cdf(10**8).decimal()


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: d.gamma(-1), "gamma: a = -1 is out of range; it needs a > 0"),
        (lambda: d.norm(0, 0), "scale = 0 is out of range"),
        (lambda: d.norm(math.inf), "a finite number for loc"),
        (lambda: d.binom(2.5, 0.5), "a whole number for n"),
        (lambda: d.hypergeom(5, 6, 2), "n = 6 is out of range; it needs 0 <= n <= M"),
        (lambda: d.truncnorm(math.inf, math.inf), "b = oo is out of range"),
        (lambda: d.gamma(), "needs a value for a"),
        (lambda: d.gamma(math.nan), "gamma: a is missing"),
        (lambda: d.gamma(2, a=3), "a is given twice"),
        (lambda: d.gamma(2, sacle=3), "no parameter 'sacle'.*Did you mean scale"),
        (lambda: d.poisson(1, 2, 3), "takes mu, loc"),
        (lambda: d.gama, "no family 'gama'.*Did you mean gamma"),
        (lambda: d.norm().cdf(None), "x is missing"),
        (lambda: d.norm().cdf([1, 2]), "norm: x: "),
        (lambda: d.norm().ppf(1.5), "not between 0 and 1"),
        (lambda: d.norm().logpmf(1), "ask for its logpdf"),
        (lambda: d.vonmises(1).cdf(4), "one turn"),
    ],
)
def test_bad_input_is_named(call, message):
    with pytest.raises(InvalidInput, match=message):
        call()
