"""Real fits by scipy, statsmodels and iminuit, handed over as those libraries return them."""

import math

import numpy as np
import pytest

from exactev import InvalidInput, models, testing
from exactev.testing import Diagnosis, check_mle, check_scipy_fit

TIMES = np.array([0.9, 2.2, 2.3, 3.06, 0.7, 0.82, 0.59, 0.8, 2.41, 0.54, 1.66])
DOSE = np.array([0.0, 1, 2, 3, 4, 5, 6, 7])
OUTCOME = np.array([0, 0, 1, 0, 1, 0, 1, 1])
COUNT = np.array([1, 0, 2, 4, 3, 7, 6, 9])
MIXTURE = np.array(
    [-1.48, -1.77, 0.86, 2.04, -1.04, 0.53, 2.46, 0.05, -0.87, 3.62]
    + [-1.89, 0.17, -1.04, 2.11, -1.18, 0.77, 2.62, -2.2, -3.24, -0.68]
)

pytestmark = pytest.mark.filterwarnings("ignore")  # the libraries' own


@pytest.fixture
def stats():
    return pytest.importorskip("scipy.stats")


@pytest.fixture
def sm():
    return pytest.importorskip("statsmodels.api")


@pytest.fixture
def minuit():
    return pytest.importorskip("iminuit").Minuit


@pytest.mark.parametrize(
    ("name", "held"),
    [
        ("norm", {}),
        ("norm", {"floc": 1}),
        ("cauchy", {"fscale": 1}),
        ("laplace", {}),
        ("uniform", {}),
        ("uniform", {"floc": 0.25}),
        ("expon", {}),
        ("expon", {"floc": 0}),
        ("gamma", {"floc": 0}),
        ("gamma", {"floc": 0.5, "f0": 2}),
        ("weibull_min", {"floc": 0}),
        ("pareto", {"floc": 0}),
        ("lognorm", {"floc": 0}),
        ("lognorm", {"floc": 0, "fscale": 2}),
        ("beta", {"floc": 0, "fscale": 1}),
        ("rayleigh", {"floc": 0}),
        ("halfnorm", {"floc": 0}),
        ("logistic", {"fscale": 1}),
        ("gumbel_r", {"fscale": 1}),
        ("gumbel_l", {"fscale": 1}),
        ("t", {"fdf": 3, "fscale": 1}),
    ],
)
def test_scipy_fits_pass_in_their_own_conventions(stats, name, held):
    distribution, data = getattr(stats, name), TIMES / 4 if name == "beta" else TIMES
    fit = distribution.fit(data, **held)
    testing.assert_scipy_fit(distribution, data, fit, **held)
    f = testing.scipy_likelihood(distribution, data, **held)
    if name not in ("uniform", "pareto"):  # rounding may put a datum outside their fitted support
        testing.assert_log_likelihood(f, distribution.logpdf(data, *fit).sum(), rtol=1e-7)


@pytest.mark.parametrize(
    ("name", "model"), [("gamma", models.gamma), ("lognorm", models.lognormal), ("weibull_min", models.weibull)]
)
def test_a_fit_tuple_or_frozen_distribution_against_a_model(stats, name, model):
    distribution, f = getattr(stats, name), model(TIMES)
    shape, loc, scale = fit = distribution.fit(TIMES, floc=0)
    assert check_mle(f, fit, distribution=distribution)
    assert check_mle(f, distribution(shape, scale=scale))
    assert not check_mle(f, distribution(shape, loc, scale * 1.01))
    assert not check_scipy_fit(distribution, TIMES, (shape * 1.01, loc, scale), floc=0)
    with pytest.raises(InvalidInput, match="floc=0"):
        check_mle(f, distribution(shape, 0.1, scale))
    with pytest.raises(InvalidInput, match="repeat the fit's keywords"):
        check_scipy_fit(distribution, TIMES, fit, floc=0.1)


def test_bare_tuples_and_other_results_of_scipy(stats):
    assert check_mle(models.gamma(TIMES), stats.gamma.fit(TIMES, floc=0))
    assert check_mle(models.normal(TIMES), stats.norm.fit(TIMES))
    assert not check_mle(models.normal(TIMES), (TIMES.mean(), TIMES.std(ddof=1)))
    result = stats.fit(stats.poisson, COUNT, {"mu": (0, 10)})
    assert check_mle(models.poisson(COUNT), result, rtol=1e-3)
    assert testing.check_log_likelihood(models.poisson(COUNT), result)
    minimize = pytest.importorskip("scipy.optimize").minimize
    assert check_mle(models.poisson(COUNT), minimize(lambda rate: 8 * rate[0] - 32 * math.log(rate[0]), [3]))


def test_scipy_fits_that_cannot_be_stated_are_refused(stats):
    with pytest.raises(InvalidInput, match="no family 'levy_stable'"):
        testing.scipy_likelihood(stats.levy_stable, TIMES)
    with pytest.raises(InvalidInput, match="skewnorm needs an integral"):
        testing.scipy_likelihood(stats.skewnorm, stats.CensoredData(TIMES, right=[3]))
    with pytest.raises(InvalidInput, match="holds nothing fixed by loc="):
        testing.scipy_likelihood(stats.gamma, TIMES, loc=0)


@pytest.mark.parametrize(
    ("name", "data", "held"),
    [
        ("norm", {"left": [0.6], "right": [3.0], "interval": [[1, 2]]}, {"fscale": 1}),
        ("weibull_min", {"right": [3.0, 1.5]}, {"floc": 0}),
        ("expon", {"left": [0.6]}, {"floc": 0}),
        ("fisk", {}, {"floc": 0, "fscale": 1}),
        ("beta", {}, {"floc": 0, "fscale": 4}),
        ("vonmises", {}, {"fkappa": 2}),
    ],
)
def test_other_families_and_censored_data(stats, name, data, held):
    distribution, data = getattr(stats, name), stats.CensoredData(TIMES, **data) if data else TIMES
    fit = distribution.fit(data, **held)
    assert check_scipy_fit(distribution, data, fit, rtol=1e-3, **held)
    moved = [each if each in (0, 1, 2, 4) else 1.05 * each for each in fit]
    assert check_scipy_fit(distribution, data, moved, **held).kind is Diagnosis.IMPRECISE


def test_discrete_fits(stats):
    assert check_scipy_fit(stats.poisson, COUNT, stats.fit(stats.poisson, COUNT, {"mu": (0, 10)}), rtol=1e-3)
    assert check_scipy_fit(stats.binom, COUNT, (10, 0.4, 0), fn=10)
    assert not check_scipy_fit(stats.binom, COUNT, (10, 0.41, 0), fn=10)
    with pytest.raises(InvalidInput, match="loc is held at 0"):
        check_scipy_fit(stats.poisson, COUNT, (5, -1))


@pytest.mark.parametrize("name", ["gamma", "weibull_min", "lognorm", "t", "fisk"])
def test_a_fit_with_free_shape_and_loc_has_no_mle(stats, name):
    distribution = getattr(stats, name)
    verdict = check_scipy_fit(distribution, TIMES, distribution.fit(TIMES), timeout=10)
    assert verdict.kind is Diagnosis.NO_MLE and "to the fit, and repeat it here" in verdict.message
    f, point = testing.scipy_likelihood(distribution, TIMES), (1.5, 0.25, 2)
    height = f.at(dict(zip(f.names, point, strict=True)))
    assert float(height.log()) == pytest.approx(distribution.logpdf(TIMES, *point).sum(), rel=1e-12)


def test_a_result_of_stats_fit_is_checked_in_one_call(stats):
    fit = stats.fit(stats.norm, TIMES, {"loc": (2, 2), "scale": (1, 1)})
    assert "the claim mu = 2, sigma = 1 has" in check_scipy_fit(stats.norm, TIMES, fit).message


def test_a_spike_at_a_fractional_shape_says_nothing_of_a_fit_among_whole_ones(stats):
    fit = stats.fit(stats.erlang, TIMES, {"a": (2, 2), "loc": (0, 0), "scale": (1, 1)})
    assert "unbounded" not in check_scipy_fit(stats.erlang, TIMES, fit, timeout=0.5).message


def test_a_censored_weibull_fit_with_no_mle(stats):
    times, censored = [13467, 13760, 12011, 7798, 7928], [True, False, True, True, True]
    fit = stats.weibull_min.fit(stats.CensoredData.right_censored(times, censored), floc=0)
    assert check_scipy_fit(stats.weibull_min, times, fit, censored=censored, floc=0).kind is Diagnosis.NO_MLE


@pytest.mark.parametrize(
    "fit",
    [
        lambda sm, x: sm.Logit(OUTCOME, x).fit(disp=0),
        lambda sm, x: sm.Logit(OUTCOME, x[:, ::-1]).fit(disp=0),
        lambda sm, x: sm.Logit(OUTCOME, x[:, 1:]).fit(disp=0),
        lambda sm, x: sm.GLM(np.c_[COUNT, 10 - COUNT], x, family=sm.families.Binomial()).fit(),
        lambda sm, x: sm.GLM(COUNT, x, family=sm.families.Poisson()).fit(),
        lambda sm, x: sm.Poisson(COUNT, x).fit(disp=0),
        lambda sm, x: sm.OLS(COUNT, x).fit(),
    ],
)
def test_statsmodels_fits_pass(sm, fit):
    result = fit(sm, sm.add_constant(DOSE))
    f = testing.statsmodels_likelihood(result)
    testing.assert_mle(f, result, rtol=1e-7)
    testing.assert_log_likelihood(f, result, rtol=1e-10)


def test_statsmodels_results_against_a_model(sm):
    f, design = models.logistic(OUTCOME, {"dose": DOSE}), sm.add_constant(DOSE, prepend=False)
    result = sm.Logit(OUTCOME, design).fit(disp=0)
    assert check_mle(f, result)
    assert testing.check_lr_statistic(f, result.llr, "dose = 0")
    assert check_mle(f, sm.Logit(OUTCOME, design).fit(disp=0, maxiter=1)).kind is Diagnosis.IMPRECISE


def test_statsmodels_on_separated_data(sm):
    result = sm.GLM((DOSE > 3.5).astype(int), sm.add_constant(DOSE), family=sm.families.Binomial()).fit()
    assert check_mle(testing.statsmodels_likelihood(result), result).kind is Diagnosis.NO_MLE


@pytest.mark.parametrize("errordef", [0.5, 1])
def test_a_minuit_gives_its_estimate_its_minimum_and_its_interval(minuit, errordef):
    fit = minuit(lambda rate, fixed: 2 * errordef * (8 * rate - 32 * math.log(rate) + fixed), rate=3, fixed=0)
    fit.values["fixed"], fit.fixed["fixed"] = sum(math.lgamma(count + 1) for count in COUNT), True
    fit.errordef, fit.tol = errordef, 1e-6
    fit.migrad().minos()
    f = models.poisson(COUNT)
    testing.assert_mle(f, fit)
    testing.assert_log_likelihood(f, fit, rtol=1e-8)
    testing.assert_likelihood_set(f, fit, support=0.5, rtol=1e-3)
    assert not testing.check_likelihood_set(f, fit, support=2, rtol=1e-3)


def test_the_local_maximum_of_iminuit_on_a_mixture(minuit, case):
    def cost(w, a, b):
        return -np.log(w * np.exp(-((a - MIXTURE) ** 2) / 2) + (1 - w) * np.exp(-((b - MIXTURE) ** 2) / 2)).sum()

    def fitted(**start):
        fit = minuit(cost, **start)
        fit.errordef, fit.limits["w"], fit.tol = 0.5, (0, 0.5), 1e-6
        assert fit.migrad().valid
        return fit

    f = case("mixture_20")
    assert check_mle(f, fitted(w=0.25, a=1, b=-1))
    verdict = check_mle(f, fitted(w=0.25, a=-1, b=1))
    assert verdict.kind is Diagnosis.LOCAL_MAXIMUM
    assert verdict.loss > 0.1
