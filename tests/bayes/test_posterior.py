import pickle
from fractions import Fraction

import mpmath
import pytest
import sympy
from hypothesis import given, settings
from hypothesis import strategies as st

from exactev import InvalidInput, Likelihood, Undefined
from exactev.bayes import Posterior, Prior

COIN = Likelihood("p^9*(1-p)^8", {"p": "[0, 1]"})
MEAN = Likelihood("exp(-5*(mu-1)^2)", {"mu": "reals"})
FLAT = Prior(density=1)
HALF = sympy.Rational(1, 2)


@settings(max_examples=25, derandomize=True, deadline=None, database=None)
@given(st.integers(0, 30), st.integers(0, 30), st.integers(1, 4), st.integers(1, 4), st.integers(1, 9))
def test_a_beta_posterior_is_a_binomial_tail(heads, tails, a, b, tenths):
    x = sympy.Rational(tenths, 10)

    def below(a, b):
        n = a + b - 1
        return sum(sympy.binomial(n, k) * x**k * (1 - x) ** (n - k) for k in range(a, n + 1))

    posterior = Posterior(Likelihood(f"p^{heads}*(1-p)^{tails}", {"p": "[0, 1]"}), Prior.beta(a, b))
    before, after, hypothesis = below(a, b), below(a + heads, b + tails), f"p < {x}"
    assert posterior.prior_probability(hypothesis).exact == before
    assert posterior.probability(hypothesis).exact == after
    assert posterior.prior_odds(hypothesis).exact == before / (1 - before)
    assert posterior.odds(hypothesis).exact == after / (1 - after)
    assert posterior.bayes_factor(hypothesis).exact == after / (1 - after) * (1 - before) / before
    assert posterior.relative_belief(hypothesis).exact == after / before


def test_point_masses_and_conditions():
    table = Likelihood.from_table({"a": 1, "b": "1/2", "c": "1/4"})
    posterior = Posterior(table, {"a": "1/2", "b": "1/4", "c": "1/4"})
    assert posterior.probability({"a"}) == Fraction(8, 11)
    assert posterior.probability({"a", "b"}, given={"b", "c"}) == Fraction(2, 3)
    assert posterior.bayes_factor({"a", "b"}, given={"b", "c"}) == posterior.bayes_factor({"b"}, {"c"}) == 2
    assert posterior.relative_belief({"c"}) == posterior.relative_belief_at("c") == Fraction(4, 11)
    square = Likelihood("p*q^2", {"p": "[0, 1]", "q": "[0, 1]"})
    assert Posterior(square, [((1, "1/2"), 0.5), ({"q": 1, "p": 0.5}, 0.5)]).odds("p < q") == 2


def test_a_point_null_in_a_mixture():
    posterior = Posterior(COIN, Prior.beta(1, 1, points={"1/2": "1/3"}))
    factor = Fraction(109395, 32768)  # 2^-17 / B(10, 9)
    assert posterior.bayes_factor("p = 1/2") == factor == Posterior(COIN, FLAT).relative_belief_at("1/2")
    assert posterior.probability("p <= 1/2") - posterior.probability("p < 1/2") == factor / (factor + 2)
    assert posterior.marginal_likelihood() == (1 + 2 / factor) / (3 * 2**17)
    many = Likelihood("p^513000*(1-p)^487000", {"p": "[0, 1]"})
    assert Posterior(many, Prior(points={0.5: 0.5}, density=1)).bayes_factor("p = 1/2").exact is not None


def test_closed_forms():
    counts = Likelihood("t^7*exp(-3*t)", {"t": "(0, oo)"})
    poisson = sum(sympy.Rational(8**k, sympy.factorial(k)) for k in range(9)) * sympy.exp(-8)
    assert Posterior(counts, Prior.gamma(2, rate=1)).probability("t > 2").exact == poisson
    assert Posterior(counts, Prior.gamma(2, scale="1/5")).probability("t > 1").exact == poisson
    head = Likelihood("p", {"p": "[0, 1]"})
    assert Posterior(head, Prior.beta(0.5, 0.5)).probability("p > 1/2") == HALF + 1 / sympy.pi
    assert Posterior(head, Prior.uniform("1/2", 2)).probability("p > 3/4") == Fraction(7, 12)
    assert Posterior(head, Prior(density="abs(2*p - 1)")).probability("p > 1/2") == Fraction(5, 6)
    factor = Posterior(MEAN, Prior.normal(0, 2, points={0: 0.5})).bayes_factor("mu != 0")
    assert factor == sympy.exp(sympy.Rational(200, 41)) / sympy.sqrt(41)


def assert_close(value, truth):
    lower, upper = value.bounds(25)
    assert lower * (1 - mpmath.mpf(10) ** -30) <= truth <= upper * (1 + mpmath.mpf(10) ** -30)


def test_certified_answers():
    with mpmath.workdps(40):
        posterior = pickle.loads(pickle.dumps(Posterior(MEAN, Prior.cauchy(0, 1, points={0: 0.5}))))
        marginal = mpmath.quad(lambda m: mpmath.exp(-5 * (m - 1) ** 2) / (1 + m * m), [-9, -1, 0, 1, 2, 4, 9])
        factor = pickle.loads(pickle.dumps(posterior.bayes_factor("mu != 0")))
        assert factor.exact is None
        assert_close(factor, marginal / mpmath.pi * mpmath.exp(5))
        posterior = Posterior(COIN, Prior.beta("1/3", "1/4"))
        truth = mpmath.betainc(9 + mpmath.mpf(1) / 3, 8.25, 0, 0.5, regularized=True)
        assert_close(posterior.probability("p < 1/2"), truth)
        assert posterior.probability("p < 1/2") + posterior.probability("p >= 1/2") == 1


def test_a_likelihood_of_many_observations():
    data = [Fraction(k * k % 23, 4) for k in range(30)]
    f = Likelihood.from_log(" ".join(f"- log(1 + (x - {value})^2)" for value in data), {"x": "reals"})

    def area(*cuts):
        return mpmath.quad(lambda x: mpmath.fprod(1 / (1 + (x - float(value)) ** 2) for value in data) * 1e15, cuts)

    truth = area(2, 3, 4, 20) / area(-20, 0, 1, 2, 3, 4, 20)
    assert float(Posterior(f, FLAT).probability("x > 2")) == pytest.approx(float(truth), rel=1e-9)


def test_an_improper_prior_gives_a_posterior_but_no_bayes_factor():
    posterior = Posterior(MEAN, FLAT)
    assert posterior.probability("mu > 0") == (1 + sympy.erf(sympy.sqrt(5))) / 2
    assert posterior.bayes_factor("mu > 1", given="0 < mu < 2") == 1
    for ask in (lambda: posterior.bayes_factor("mu > 0"), posterior.marginal_likelihood):
        with pytest.raises(Undefined, match="prior is improper"):
            ask()


@pytest.mark.parametrize(
    ("ask", "cause"),
    [
        (lambda: Posterior(COIN, FLAT).bayes_factor("p = 1/2"), "no mass to the hypothesis"),
        (lambda: Posterior(COIN, FLAT).bayes_factor("p != 1/2"), "no mass to its rival"),
        (lambda: Posterior(COIN, FLAT).relative_belief("p = 1/2"), "relative_belief_at"),
        (lambda: Posterior(COIN, FLAT).probability("p > 0", given="p = 1/2"), "zero wherever"),
        (lambda: Posterior(COIN, {0: 0.5, 1: 0.5}).odds("p > 0"), "zero wherever"),
        (lambda: Posterior(Likelihood("1/p", {"p": "(0, 1]"}), FLAT).probability("p > 1/2"), "posterior is improper"),
    ],
)
def test_undefined(ask, cause):
    with pytest.raises(Undefined, match=cause):
        ask()


@pytest.mark.parametrize(
    ("attempt", "cause"),
    [
        (lambda: Prior({0: 0.5}), "sum to 1/2"),
        (lambda: Prior({0: -1, 1: 2}), "negative"),
        (lambda: Prior({0: 1}, density=1), "nothing for the density"),
        (lambda: Prior("6*p*(1-p)"), "density="),
        (lambda: Prior.beta(0, 1), "a must be positive"),
        (lambda: Prior.uniform(1, 0), "must be positive"),
        (lambda: Prior.normal("oo", 1), "infinite"),
        (lambda: Prior.gamma(2), "rate= and scale="),
        (lambda: Posterior(COIN, {2: 1}), "outside the space"),
        (lambda: Posterior(COIN, Prior(density="p - 1/2")), "prior density.*negative"),
        (lambda: Posterior(COIN, Prior(density="q")), "unknown name"),
        (lambda: Posterior(COIN, Prior.uniform(2, 3)), "zero throughout"),
        (lambda: Posterior(MEAN, Prior({0: 0.5}, density=1)), "infinite area"),
        (lambda: Posterior(Likelihood("1/n", {"n": "1..oo"}), FLAT), "point masses"),
        (lambda: Posterior(Likelihood.from_table({"a": 1}), FLAT), "one parameter"),
        (lambda: Posterior(COIN, {0: 0.5, 0.5: 0.5}).odds("1/p > 3"), "no value at p = 0"),
    ],
)
def test_invalid_input(attempt, cause):
    with pytest.raises(InvalidInput, match=cause):
        attempt()


def test_a_rounded_float_is_no_point_of_a_prior():
    f = Likelihood("p^3*(1-p)^6", {"p": "[0, 1]"})
    assert 24481 * Posterior(f, Prior.beta(1, 1, points={"1/3": 0.5})).probability("p = 1/3") == 17920
    for points in ({1 / 3: 0.5}, [({"p": 1 / 3}, 0.5)], {(1 / 3,): 0.5}):
        with pytest.raises(InvalidInput, match="rounded"):
            Posterior(f, Prior.beta(1, 1, points=points))
