"""Each model's value at a point, against scipy's."""

import pickle
from fractions import Fraction

import numpy as np
import pytest
import sympy
from scipy import optimize, special, stats
from sympy import stats as rv

from exactev import InvalidInput
from exactev import models as m

X = np.array([0.7, -1.6, -0.2, -1.2, -0.1, 3.4, 3.7, 0.8, 0, 0.7])
Y = np.array([1.9, 0.8, 1.1, 0.1, -0.1, 4.4, 5.5, 1.6, 4.6, 3.4])
T = np.array([3, 5, 7, 18, 4.3, 8.5, 9.1, 9.1, 1.5, 13])
U = np.array([0.1, 0.25, 0.3, 0.3, 0.6])
K = np.array([0, 3, 1, 1, 5, 2, 0, 7, 2, 2])
C = np.array([0, 0, 1, 0, 0, 0, 1, 0, 1, 1], dtype=bool)
G = np.array(list("aabbccaabc"))
ETA = 0.5 - 0.25 * X + 0.125 * Y
SLOPES = {"intercept": 0.5, "x": -0.25, "y": 0.125}
SHAPE = {"shape": 2, "scale": 1.25}


def lasting(law):
    return [*law.logpdf(T[~C]), *law.logsf(T[C])]


def pairs(rho, means=(0, 0), sds=(1, 1)):
    covariance = np.outer(sds, sds) * [[1, rho], [rho, 1]]
    return stats.multivariate_normal(means, covariance).logpdf(np.c_[X, Y]).sum()


def profile_of_pairs(rho):
    return -optimize.minimize(lambda v: -pairs(rho, v[:2], np.exp(v[2:])), np.zeros(4)).fun


def profile_of_subjects():
    levels = (X - 0.5 + Y - 2) / 2
    levels -= levels.mean()
    return [stats.norm.logpdf(X, 0.5 + levels, 1.5), stats.norm.logpdf(Y, 2 + levels, 1.5)]


CASES = [
    ("binomial", (9, 17), {}, {"p": 0.3}, lambda: stats.binom.logpmf(9, 17, 0.3)),
    ("binomial", (K, K + C * 3), {}, {"p": 0.3}, lambda: stats.binom.logpmf(K, K + C * 3, 0.3)),
    ("binomial", (K * 900, 7000), {}, {"p": 0.3}, lambda: stats.binom.logpmf(K * 900, 7000, 0.3)),
    ("binomial", (30_000, 10**5), {}, {"p": 0.3}, lambda: stats.binom.logpmf(30_000, 10**5, 0.3)),
    ("binomial", (0, 4), {}, {"p": 0}, lambda: 0),
    (
        "two_binomials",
        (28, 29, 6, 10),
        {},
        {"p1": 0.9, "p2": 0.5},
        lambda: stats.binom.logpmf([28, 6], [29, 10], [0.9, 0.5]),
    ),
    ("geometric", (K + 1,), {}, {"p": 0.3}, lambda: stats.geom.logpmf(K + 1, 0.3)),
    ("negative_binomial", (K,), {}, {"r": 2.5, "p": 0.3}, lambda: stats.nbinom.logpmf(K, 2.5, 0.3)),
    ("negative_binomial", (K * 19,), {}, {"r": 2.5, "p": 0.3}, lambda: stats.nbinom.logpmf(K * 19, 2.5, 0.3)),
    ("negative_binomial", (8, 9), {}, {"p": 0.3}, lambda: stats.nbinom.logpmf(8, 9, 0.3)),
    ("poisson", (K, T), {}, {"rate": 0.3}, lambda: stats.poisson.logpmf(K, 0.3 * T)),
    ("poisson", (K,), {"counts": K}, {"rate": 2}, lambda: K * stats.poisson.logpmf(K, 2)),
    ("two_rates", (4, 2.5, 0, 3), {}, {"rate1": 2, "rate2": 1}, lambda: stats.poisson.logpmf([4, 0], [5, 3])),
    ("capture_recapture", (10, 8, 3), {}, {"N": 26}, lambda: stats.hypergeom.logpmf(3, 26, 10, 8)),
    ("capture_recapture", (5, 8, 5), {}, {"N": 8}, lambda: 0),
    (
        "multinomial",
        ([3, 0, 5],),
        {},
        {"p1": 0.2, "p2": 0.3, "p3": 0.5},
        lambda: stats.multinomial.logpmf([3, 0, 5], 8, [0.2, 0.3, 0.5]),
    ),
    ("multinomial", ({"AA": 3, "A+": 5},), {}, {"p_AA": 0.2, "p_A_plus": 0.8}, lambda: stats.binom.logpmf(3, 8, 0.2)),
    (
        "multinomial",
        ([3, 2, 5], ["q^2", "2q(1-q)", "(1-q)^2"], {"q": "[0,1]"}),
        {},
        {"q": 0.5},
        lambda: stats.multinomial.logpmf([3, 2, 5], 10, [0.25, 0.5, 0.25]),
    ),
    (
        "contingency",
        ([[2, 7], [8, 3]],),
        {},
        {"p_1_1": 0.2, "p_1_2": 0.8, "p_2_1": 0.6, "p_2_2": 0.4},
        lambda: stats.binom.logpmf([2, 8], [9, 11], [0.2, 0.6]),
    ),
    (
        "conditional_odds_ratio",
        ([[4, 7], [8, 2]],),
        {},
        {"psi": 0.3},
        lambda: stats.nchypergeom_fisher.logpmf(4, 21, 11, 12, 0.3),
    ),
    ("normal", (X,), {}, {"mu": 1, "sigma": 1.5}, lambda: stats.norm.logpdf(X, 1, 1.5)),
    ("normal", (), {"n": 3, "mean": 2, "sd": 1}, {"mu": 1, "sigma": 1.5}, lambda: stats.norm.logpdf([1, 2, 3], 1, 1.5)),
    ("paired", (X, Y), {}, {"mu": 1, "sigma": 1.5}, lambda: stats.norm.logpdf(X - Y, 1, 1.5)),
    ("two_normals", (X, Y), {}, {"mu1": 1, "mu2": 2, "sigma": 3}, lambda: stats.norm.logpdf([X, Y], [[1], [2]], 3)),
    (
        "two_normals",
        (X,),
        {"group": C, "equal_variances": False},
        {"mu1": 1, "mu2": 2, "sigma1": 3, "sigma2": 4},
        lambda: stats.norm.logpdf(X, 1 + C, 3 + C),
    ),
    ("one_way", (X, G), {}, {"mu_a": 0, "mu_b": 1, "mu_c": 0, "sigma": 3}, lambda: stats.norm.logpdf(X, G == "b", 3)),
    (
        "one_way",
        (),
        {"n": 3, "mean": [2, 5], "sd": [1, 2]},
        {"mu1": 0, "mu2": 0, "sigma": 3},
        lambda: stats.norm.logpdf([1, 2, 3, 3, 5, 7], 0, 3),
    ),
    (
        "two_way",
        (X, C * 1, K % 2),
        {},
        {"mu_0_0": 0, "mu_0_1": 1, "mu_1_0": 2, "mu_1_1": 3, "sigma": 3},
        lambda: stats.norm.logpdf(X, 2 * C + K % 2, 3),
    ),
    ("repeated_measures", ({"a": X, "b": Y},), {}, {"mu_a": 0.5, "mu_b": 2, "sigma": 1.5}, profile_of_subjects),
    (
        "normal_mixture",
        (X,),
        {},
        {"w": 0.25, "mu1": 0, "mu2": 3, "sigma": 2},
        lambda: np.log(0.25 * stats.norm.pdf(X, 0, 2) + 0.75 * stats.norm.pdf(X, 3, 2)),
    ),
    ("correlation", (X, Y), {}, {"rho": -0.3}, lambda: profile_of_pairs(-0.3)),
    ("standard_correlation", (X, Y), {}, {"rho": -0.3}, lambda: pairs(-0.3)),
    ("uniform", (X,), {}, {"lower": -1.6, "upper": 4}, lambda: stats.uniform.logpdf(X, -1.6, 5.6)),
    ("laplace", (X,), {}, {"loc": 0.7, "scale": 2}, lambda: stats.laplace.logpdf(X, 0.7, 2)),
    ("cauchy", (X,), {}, {"loc": 0.7, "scale": 2}, lambda: stats.cauchy.logpdf(X, 0.7, 2)),
    ("cauchy", (X,), {"scale": 2, "counts": K}, {"loc": 0.7}, lambda: K * stats.cauchy.logpdf(X, 0.7, 2)),
    ("beta", (U,), {}, {"a": 0.5, "b": 2.5}, lambda: stats.beta.logpdf(U, 0.5, 2.5)),
    ("exponential", (T,), {"censored": C}, {"scale": 4}, lambda: lasting(stats.expon(scale=4))),
    ("weibull", (T,), {"events": ~C}, SHAPE, lambda: lasting(stats.weibull_min(2, scale=1.25))),
    ("gamma", (T,), {}, {"shape": 2.5, "scale": 3}, lambda: stats.gamma.logpdf(T, 2.5, scale=3)),
    ("gamma", (T,), {"censored": C, "shape": 4}, {"scale": 3}, lambda: lasting(stats.gamma(4, scale=3))),
    ("gamma", (T,), {"censored": C}, {"shape": 2.5, "scale": 3}, lambda: lasting(stats.gamma(2.5, scale=3))),
    ("lognormal", (T,), {"censored": C}, {"mu": 1, "sigma": 2}, lambda: lasting(stats.lognorm(2, scale=np.e))),
    ("pareto", (T,), {}, SHAPE, lambda: stats.pareto.logpdf(T, 2, scale=1.25)),
    ("pareto", (T,), {"censored": C}, SHAPE, lambda: lasting(stats.pareto(2, scale=1.25))),
    ("pareto", (T,), {"censored": C}, {"shape": 2, "scale": 3}, lambda: lasting(stats.pareto(2, scale=3))),
    (
        "curve",
        ("a*exp(b*x)", T, X, {"a": "reals", "b": "reals"}),
        {},
        {"a": 2, "b": 0.25, "sigma": 3},
        lambda: stats.norm.logpdf(T, 2 * np.exp(X / 4), 3),
    ),
    ("linear", (T, {"x": X, "y": Y}), {}, {**SLOPES, "sigma": 3}, lambda: stats.norm.logpdf(T, ETA, 3)),
    ("linear", (T, {"x": X, "y": 2 * X}), {}, {**SLOPES, "sigma": 3}, lambda: stats.norm.logpdf(T, 0.5, 3)),
    (
        "linear",
        (T, {"g": G}),
        {"intercept": 0},
        {"g_b": 1, "g_c": 0, "sigma": 3},
        lambda: stats.norm.logpdf(T, G == "b", 3),
    ),
    ("logistic", (C, {"x": X, "y": Y}), {}, SLOPES, lambda: stats.bernoulli.logpmf(C, special.expit(ETA))),
    ("logistic", (K, {"x": X, "y": Y}, 2 * K), {}, SLOPES, lambda: stats.binom.logpmf(K, 2 * K, special.expit(ETA))),
    (
        "logistic",
        (C, {"n": X, "b1": Y}),
        {},
        {"intercept": 0.5, "n": -0.25, "b1": 0.125},
        lambda: stats.bernoulli.logpmf(C, special.expit(ETA)),
    ),
    ("poisson_regression", (K, {"x": X, "y": Y}, T), {}, SLOPES, lambda: stats.poisson.logpmf(K, T * np.exp(ETA))),
    ("iid", ("a*x^(a-1)", U, {"a": "(0,oo)"}), {}, {"a": 2.5}, lambda: stats.powerlaw.logpdf(U, 2.5)),
    (
        "iid",
        ("-abs(y - b*x) - log(2)", {"x": X, "y": Y}, {"b": "reals"}),
        {"log": True},
        {"b": 2},
        lambda: stats.laplace.logpdf(Y, 2 * X),
    ),
]


@pytest.mark.parametrize(("model", "data", "keywords", "point", "expected"), CASES, ids=[case[0] for case in CASES])
def test_value_agrees_with_scipy(model, data, keywords, point, expected):
    f = pickle.loads(pickle.dumps(m.MODELS[model](*data, **keywords)))
    assert f.names == tuple(point)
    assert float(f.at(point).log()) == pytest.approx(np.sum(expected()), rel=1e-9, abs=1e-10)
    kinds = {
        "contingency": "conditional",
        "conditional_odds_ratio": "conditional",
        "correlation": "profile",
        "repeated_measures": "profile",
    }
    assert f.kind == kinds.get(model, "full")
    assert f.data.columns


def test_every_model_is_held_against_scipy():
    assert {case[0] for case in CASES} == set(m.MODELS)


@pytest.mark.parametrize(
    ("model", "point", "law"),
    [
        (m.gamma, {"shape": 2.5, "scale": 3}, stats.gamma(2.5, scale=3)),
        (m.lognormal, {"mu": 1, "sigma": 2}, stats.lognorm(2, scale=np.e)),
        (m.beta, {"a": 0.5, "b": 2.5}, stats.beta(0.5, 2.5)),
    ],
)
def test_long_sums_of_logarithms(model, point, law):
    random = np.random.default_rng(1)
    x, counts = random.random(4000), random.integers(0, 4, 4000)
    assert float(model(x, counts=counts).at(point).log()) == pytest.approx(counts @ law.logpdf(x), rel=1e-12)


A, B = sympy.symbols("a b")
VARIABLES = [
    (lambda: rv.Normal("X", A, B), X, stats.norm(0.5, 3).logpdf, None),
    (lambda: rv.Pareto("X", A, B), T, stats.pareto(3, scale=0.5).logpdf, -1),
    (lambda: rv.Gamma("X", A, B), T, stats.gamma(0.5, scale=3).logpdf, -1),
    (lambda: rv.Beta("X", A, B), U, stats.beta(0.5, 3).logpdf, 2),
    (lambda: rv.Uniform("X", 0, A + B), U, stats.uniform(0, 3.5).logpdf, -1),
    (lambda: rv.Kumaraswamy("X", 1, B), U, stats.beta(1, 3).logpdf, 2),
    (lambda: rv.Poisson("X", B), K, stats.poisson(3).logpmf, Fraction(1, 2)),
    (lambda: rv.Geometric("X", A), K + 1, stats.geom(0.5).logpmf, 0),
    (lambda: rv.Binomial("X", 7, A), K, stats.binom(7, 0.5).logpmf, 8),
    (lambda: rv.FiniteRV("X", {0: 1 - A / 2, 1: A / 2}), C, stats.bernoulli(0.25).logpmf, 2),
]


@pytest.mark.parametrize(("variable", "data", "logpdf", "impossible"), VARIABLES)
def test_sympy_variables_keep_their_supports(variable, data, logpdf, impossible):
    space = {A: "(0, 1)", B: "(0, oo)"}
    f = m.iid(variable(), data, space)
    assert float(f.at({A: 0.5, B: 3}).log()) == pytest.approx(logpdf(data).sum())
    if impossible is not None:
        with pytest.raises(InvalidInput, match="row 3: with the value"):
            m.iid(variable(), [*data[:2], impossible, *data[2:]], space)


def test_a_support_that_moves_with_the_parameter():
    f = m.iid(rv.Pareto("X", A, 3), [2, 5, 4], {A: "(0, oo)"})
    assert f.supremum().maximizers[0]["a"] == 2
    assert m.iid("1/t", [1, 4], {"t": "(0, oo)"}, support="[0, t]").supremum().value == Fraction(1, 16)


def test_a_function_of_a_variable_is_refused():
    with pytest.raises(InvalidInput, match="loses the support"):
        m.iid(rv.Exponential("X", A) + 3, [1], {A: "(0, oo)"})
