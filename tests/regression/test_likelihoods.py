"""Each likelihood at a point, against its definition in floats. tests/testing has the libraries' fits."""

import pickle

import numpy as np
import pandas as pd
import pytest
from flint import arb
from scipy import special, stats

from exactev import InvalidInput, Undecided, models, regression
from exactev.arithmetic.risk_sets import RiskSets
from exactev.belief import BeliefFunction
from exactev.formula.graph import walk

D = pd.DataFrame(
    {
        "x": [0.1, -0.7, 0.3, 1.2, 0.9, -0.4, 0.0, 1.1],
        "y": [1.2, 0.0, 2.2, 3.0, 0.7, 0.0, 3.0, 0.3],
        "t": [1.5, 0.4, 2.2, 3.1, 0.7, 1.9, 2.5, 0.3],
        "k": [0, 2, 1, 5, 0, 3, 1, 2],
        "w": [1, 0.5, 2, 1.5, 1, 3, 0.25, 1],
        "g": list("aabbbccd"),
    }
)
LINE = {"intercept": 0.5, "x": 0.25}
ETA = 0.5 + 0.25 * D.x


def log_at(f, **point):
    return float(f.at({key: (LINE | point)[key] for key in f.names}).log())


def assert_density(f, expected, **point):
    assert log_at(f, **point) == pytest.approx(np.sum(expected), rel=1e-12)


def test_families_with_a_dispersion():
    mu, shape = np.exp(ETA), 2 * D.w
    gamma = regression.glm("t ~ x", D, "gamma", "log", weights="w", counts=D.k + 1)
    assert_density(gamma, (D.k + 1) * stats.gamma.logpdf(D.t, shape, scale=mu / shape), shape=2)
    inverse = regression.glm("t ~ x", D, "inverse_gaussian", weights="w")
    assert_density(inverse, stats.invgauss.logpdf(D.t, ETA**-0.5 / shape, scale=shape), shape=2)
    normal = regression.glm("t ~ x", D, link="log", exposure="w")
    assert_density(normal, stats.norm.logpdf(D.t, mu * D.w, 2), sigma=2)


def test_a_link_keeps_the_mean_in_its_range():
    f = regression.glm("k ~ x", D, "binomial", "identity", trials=5)
    assert_density(f, stats.binom.logpmf(D.k, 5, ETA))
    with pytest.raises(InvalidInput, match="outside the space"):
        log_at(f, intercept=0.75)
    edge = regression.glm("y ~ x", {"x": [0, 1, 2], "y": [0, 1, 5]}, "poisson", "identity").supremum()
    assert edge.maximizers == [{"intercept": 0, "x": 2}]


def test_the_ready_models_are_special_cases():
    pairs = [
        (regression.glm("t ~ x", D), models.linear(D.t, D[["x"]])),
        (regression.glm("k ~ x", D, "poisson", exposure="w"), models.poisson_regression(D.k, D[["x"]], D.w)),
        (regression.glm("k ~ x", D, "binomial", trials=6), models.logistic(D.k, D[["x"]], 6)),
    ]
    for ours, ready in pairs:
        assert ours.supremum().value.decimal(25) == ready.supremum().value.decimal(25)


def test_weighted_counts():
    mu, chance = np.exp(ETA), special.expit(-1 + 0.5 * D.t)
    counts = stats.nbinom.pmf(D.k, mu**0.5 / 0.5, 1 / (1 + 0.5 * mu**0.5))
    assert_density(regression.negative_binomial("k ~ x", D, power=1.5, weights="w"), D.w * np.log(counts), alpha=0.5)
    f = regression.zero_inflated("k ~ x", D, inflation_formula="~ t", weights="w")
    inflated = chance * (D.k == 0) + (1 - chance) * stats.poisson.pmf(D.k, mu)
    assert_density(f, D.w * np.log(inflated), inflation_intercept=-1, inflation_t=0.5)


def test_tobit():
    f, normal = regression.tobit("y ~ x", D, right=3, weights="w"), stats.norm(ETA, 2)
    terms = np.select([D.y == 0, D.y == 3], [normal.logcdf(0), normal.logsf(3)], normal.logpdf(D.y))
    assert_density(f, D.w * terms, sigma=2)
    assert f.supremum().attained


@pytest.mark.parametrize(
    ("distribution", "law"),
    [("weibull", stats.weibull_min), ("loglogistic", stats.fisk), ("lognormal", stats.lognorm)],
)
def test_lifetimes_censored_in_every_way(distribution, law):
    times = law(0.5 if distribution == "lognormal" else 2, scale=np.exp(ETA))
    upper, entry = np.array([1.2, 1, np.inf, 4, 0.7, 2, 3.5, np.inf]), D.y / 2
    f = regression.aft("y ~ x", D, distribution, upper=upper, entry=entry)
    chances = np.where(upper == D.y, times.pdf(D.y), times.sf(D.y) - times.sf(upper))
    assert_density(f, np.log(chances) - times.logsf(entry), scale=0.5)


@pytest.mark.parametrize(
    ("link", "law"),
    [("cloglog", stats.gumbel_l), ("loglog", stats.gumbel_r), ("cauchit", stats.cauchy), ("probit", stats.norm)],
)
def test_ordered_words(link, law):
    f, cuts = regression.ordered("g ~ x", D, link, levels=list("dcba")), np.array([-np.inf, -1, 0, 1.5, np.inf])
    place, eta = D.g.map("dcba".index).to_numpy(), 0.25 * D.x
    assert_density(f, np.log(law.cdf(cuts[place + 1] - eta) - law.cdf(cuts[place] - eta)), cut1=-1, cut2=0, cut3=1.5)


def test_a_multinomial_without_predictors_gives_the_shares():
    best = regression.multinomial("g ~ 1", D, counts=D.k + 1).supremum().maximizers[0]
    assert [float(each.exp()) for each in best.values()] == pytest.approx([9 / 4, 6 / 4, 3 / 4])


@pytest.mark.parametrize("reml", [False, True])
def test_random_effects_against_the_full_covariance(reml):
    design = np.c_[np.ones(8), D.x]

    def expected(covariance):
        restriction = np.log(2 * np.pi) - np.linalg.slogdet(design.T @ np.linalg.solve(covariance, design))[1] / 2
        return stats.multivariate_normal.logpdf(D.t, ETA, covariance) + reml * restriction

    shared = D.g.to_numpy()[:, None] == D.g.to_numpy()
    f = regression.random_intercept("t ~ x", D, "g", reml=reml)
    assert_density(f, expected(4 * (np.eye(8) + 0.75 * shared)), sigma=2, ratio=0.75)
    f = regression.meta_analysis("t ~ x", D, standard_errors="w", reml=reml)
    assert_density(f, expected(np.diag(D.w**2 + 0.75)), tau2=0.75)


def test_balanced_variances_have_their_closed_form():
    data = {"y": [1, 3, 6, 8, 10, 14], "g": list("aabbcc")}  # mean squares: 50 between, 4 within
    best = regression.random_intercept("y ~ 1", data, "g", reml=True).supremum().maximizers
    assert best == [{"intercept": 7, "sigma": 2, "ratio": 5.75}]
    best = regression.meta_analysis("y ~ 1", {"y": [1, 3, 8]}, variances=1, reml=True).supremum().maximizers
    assert best == [{"intercept": 4, "tau2": 12}]


def _survival(size):
    random = np.random.default_rng(size)
    d = pd.DataFrame(random.normal(size=(size, 2)).round(1) + [0, 1000], columns=["x", "z"])
    d["t"], d["e"], d["s"] = random.integers(2, 9, size), random.random(size) < 0.7, random.integers(0, 2, size)
    return d.assign(entry=random.integers(0, d.t), w=random.integers(1, 5, size) / 2, o=random.random(size).round(1))


@pytest.mark.parametrize("size", [12, 90])
@pytest.mark.parametrize("ties", ["breslow", "efron"])
def test_cox_against_its_definition(size, ties):
    d = _survival(size)
    eta, expected = 0.25 * d.x - 0.5 * (d.z - 1000) + d.o, 0
    for (s, t), tied in d[d.e].groupby(["s", "t"]):
        scores = d.w * np.exp(eta)
        risk, shares = scores[(d.s == s) & (d.entry < t) & (t <= d.t)].sum(), np.arange(len(tied)) / len(tied)
        sums = risk - shares * scores[tied.index].sum() * (ties == "efron")
        expected += (tied.w * eta[tied.index]).sum() - tied.w.mean() * np.log(sums).sum()
    f = regression.cox("t ~ x + z", d, events="e", ties=ties, strata="s", entry="entry", weights="w", offset="o")
    assert f.formula.has("log_risk") == (size == 90)
    assert_density(pickle.loads(pickle.dumps(f)), expected, z=-0.5)


def test_the_derivatives_of_risk_sums():
    f = regression.cox("t ~ x + z", _survival(90), events="e", entry="entry")
    sets = next(node.data[0] for node in walk(f.formula) if node.op == "log_risk")
    assert isinstance(sets, RiskSets)
    for orders in [(), (0,), (0, 0), (0, 1), (0, 0, 1)]:
        ends = [float(sets.enclose(orders, arb(0.25), arb(z))) for z in (0.5 - 1e-5, 0.5 + 1e-5)]
        slope = sets.enclose((*orders, 1), arb(0.25), arb(0.5))
        assert float(slope) == pytest.approx((ends[1] - ends[0]) / 2e-5, rel=1e-6)
        assert sets.approximate((*orders, 1), 0.25, 0.5) == pytest.approx(float(slope), rel=1e-10)
        assert sets.enclose((*orders, 1), arb(0.25, 1e-3), arb(0.5005, 1e-3)).contains(slope)


def test_cox_is_solved_by_concavity_and_shows_when_there_is_no_maximum():
    f = regression.cox("t ~ x + z", _survival(90), events="e")
    assert f.supremum().method == "concavity"
    assert "log_risk(x, z)" in repr(f)
    assert not regression.cox("t ~ x", {"t": [1, 2, 3, 4], "x": [1, 1, 0, 0]}).supremum().attained


@pytest.mark.parametrize(
    ("build", "words"),
    [
        (lambda: regression.glm("k ~ x", D, "poison"), "Did you mean poisson"),
        (lambda: regression.glm("k ~ x", D, "poisson", "lgo"), "link is one of"),
        (lambda: regression.glm("t ~ x", D, "poisson"), "t, row 1: 1.5 is impossible"),
        (lambda: regression.glm("k ~ x", D, "binomial"), "k, row 2: 2 is impossible.*trials="),
        (lambda: regression.glm("y ~ x", D, "gamma"), "y, row 2"),
        (lambda: regression.glm("k ~ x", D, "poisson", "sqrt", exposure="w"), "needs the log link"),
        (lambda: regression.glm("k ~ x", D, "poisson", weights="x"), "x, row 2"),
        (lambda: regression.glm("k ~ x", D, offset=[1, 2]), "8 rows and offset has 2"),
        (lambda: regression.glm("k ~ sigma", D.assign(sigma=D.x)), "two parameters would be named sigma"),
        (lambda: regression.beta("t ~ x", D), "below 1"),
        (lambda: regression.ordered("g ~ x", D), "the order of g is not known"),
        (lambda: regression.tobit("x ~ t", D), "beyond the limit left="),
        (lambda: regression.aft("t ~ x", D, upper="y"), "y, row 1"),
        (lambda: regression.cox("t ~ x", D, entry="y"), "t, row 3.*entry"),
        (lambda: regression.cox("t ~ x", D, events=0), "no event"),
        (lambda: regression.random_intercept("t ~ x + I(2*x)", D, "g", reml=True), "collinear"),
        (lambda: regression.meta_analysis("t ~ 1", D), "variances="),
        (lambda: regression.meta_analysis("t ~ 1", D, variances="w", reml="no"), "reml is True or False"),
        (lambda: regression.random_intercept("t ~ x", D, "g", reml=2), "reml is True or False"),
    ],
)
def test_bad_input_is_named(build, words):
    with pytest.raises(InvalidInput, match=words):
        build()


def test_a_link_keeps_the_mean_in_range_in_many_rows():
    x = np.arange(150) / 100
    f = regression.glm("y ~ x", {"x": x, "y": 1 + np.arange(150) % 3 + x}, "gamma", shape=2)
    assert f.local_maximum({"intercept": 0.5, "x": 0}).kind == "interior"
    assert f.at({"intercept": 1.5, "x": -1}) > 0
    with pytest.raises(InvalidInput, match="outside the space"):
        f.at({"intercept": 1.49, "x": -1})


def test_groups_of_many_sizes_have_a_global_maximum():
    random, groups = np.random.default_rng(0), np.repeat(np.arange(14), np.arange(1, 15))
    data = dict(zip("xzy", random.normal(size=(3, len(groups))).round(1), strict=True))
    data["y"] = (data["y"] + random.normal(size=14)[groups]).round(1)
    f = regression.random_intercept("y ~ x + z", data, groups, reml=True)
    (best,), peak = f.supremum().maximizers, f.local_maximum().point
    assert [best[x].decimal(20) for x in f.names] == [peak[x].decimal(20) for x in f.names]


@pytest.mark.parametrize("distribution", ["weibull", "loglogistic", "lognormal"])
def test_censored_lifetimes_have_a_global_maximum(distribution):
    assert "concavity" in regression.aft("t ~ x + k", D, distribution, events=D.y > 0).supremum().method


@pytest.mark.parametrize(("link", "power"), [("sqrt", 2), (2, 0.5)])
def test_a_normal_mean_may_be_zero_under_a_positive_power(link, power):
    x, y = np.arange(5), np.array([0.1, 1.2, 3.9, 9.3, 15.8])
    (best,) = regression.glm("y ~ 0 + x", {"x": x, "y": y}, "gaussian", link).supremum().maximizers
    assert float(best["x"]) ** power == pytest.approx(y @ x**power / (x ** (2 * power)).sum())


@pytest.mark.parametrize(("link", "slope"), [("inverse", 1), ("inverse_squared", 3)])
def test_a_chance_may_be_one_under_a_negative_power(link, slope):
    data = {"y": [1, 1, 0], "x": [0, 1, 1]}
    for held in ({}, {"intercept": 1}):
        top = regression.glm("y ~ x", data, "binomial", link, **held).supremum()
        assert top.value == 0.25 and top.maximizers[0]["x"] == slope


@pytest.mark.parametrize("power", [0.5, 1, 1.5, 2, 3])
def test_a_negative_binomial_mean_may_be_zero(power):
    def top(y, x):
        return regression.negative_binomial("y ~ 0 + x", {"y": y, "x": x}, "identity", power=power, alpha=1).supremum()

    assert float(top([0, 1, 3], [0, 1, 1]).value) == pytest.approx(float(top([1, 3], [1, 1]).value))
    with pytest.raises(InvalidInput, match="the data are impossible"):
        top([2, 1, 3], [0, 1, 1])
    assert top([0, 0], [1, 1]).maximizers[0]["x"] == 0
    f = regression.negative_binomial("y ~ 0 + x", {"y": [1, 2], "x": [1, 2]}, "identity", power=power, alpha=1)
    assert f.at({"x": 0}) == 0 and f.supremum("x = 0").attained


def test_a_negative_binomial_has_a_certificate_where_its_size_may_be_infinite():
    f = regression.negative_binomial("y ~ 0 + x", {"y": [0, 1, 3], "x": [1, 2, 3]}, "identity", power=3, alpha=1)
    assert f.supremum().certificate()["claim"]["log_lower"].startswith("-4.359116606")


@pytest.mark.parametrize(("family", "cause"), [("poisson", "the data are impossible"), ("gamma", "the space is empty")])
def test_data_that_no_coefficients_allow_are_refused(family, cause):
    f = regression.glm("y ~ 0 + x", {"y": [1, 2], "x": [-1, 1]}, family, "identity")
    with pytest.raises(InvalidInput, match=cause):
        f.supremum()
    with pytest.raises(InvalidInput, match=cause):
        BeliefFunction.from_likelihood(f).plausibility("x > 1")


@pytest.mark.parametrize("link", ["log", "logc"])
def test_a_climb_on_separated_data_is_undecided(link):
    y = [1, 0, 0, 0] if link == "log" else [0, 1, 1, 1]
    with pytest.raises(Undecided):
        regression.glm("y ~ x", {"y": y, "x": [1, 1, 2, 2]}, "binomial", link, timeout=2).local_maximum()


@pytest.mark.parametrize("link", ["identity", "log", "sqrt", "logc"])
def test_a_row_without_trials_does_not_restrict_the_coefficients(link):
    data = {"y": [1, 3, 0, 0], "n": [4, 4, 0, 0], "x": [0, 1, 5, -5]}
    assert regression.glm("y ~ x", data, "binomial", link, trials="n").supremum().value == (27 / 64) ** 2
