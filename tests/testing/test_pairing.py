"""A library's parameters are paired with the likelihood's by what they mean."""

import math

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
import statsmodels.formula.api as smf
from iminuit import Minuit
from scipy import stats

from exactev import InvalidInput, Likelihood, models, testing
from exactev.testing import check_mle, check_scipy_fit

pytestmark = pytest.mark.filterwarnings("ignore")  # the libraries' own

DATA = pd.DataFrame({"g": list("bacbacbca"), "x": [0.1, 0.7, 0.3, 1.2, 0.9, 0.4, 2, 1.1, 0.2]})
DATA["y"] = [2, 6, 3, 4, 9, 1, 7, 2, 3]


@pytest.mark.parametrize("terms", ["g + x", "x + C(g, Sum)", "0 + g + x", "C(g, Helmert) + I(2*x + 1)"])
def test_any_coding_of_the_same_predictor(terms):
    f, model = models.poisson_regression(DATA.y, DATA[["g", "x"]]), smf.poisson(f"y ~ {terms}", DATA)
    assert check_mle(f, model.fit(disp=0), rtol=1e-8)
    assert not check_mle(f, model.fit(disp=0, maxiter=1, start_params=[0.1] * 4))


def test_made_up_names_are_paired_by_their_columns():
    f = models.linear(DATA.y, {"x2": DATA.x, "x1": DATA.x**2})
    assert check_mle(f, sm.OLS(DATA.y.values, np.c_[DATA.x, DATA.x**2, np.ones(9)]).fit(), rtol=1e-9)


def test_a_fit_of_other_predictors_is_refused():
    f = models.poisson_regression(DATA.y, {"dose": DATA.x})
    with pytest.raises(InvalidInput, match="not the likelihood's dose"):
        check_mle(f, smf.poisson("y ~ np.log(x)", DATA).fit(disp=0))


def test_order_pairs_names_only_if_the_likelihoods_bear_it_out():
    formula = " + ".join(f"{y}*(a + b*{x}) - exp(a + b*{x})" for x, y in zip(DATA.x, DATA.y, strict=True))
    fit = smf.poisson("y ~ x", DATA).fit(disp=0)
    assert check_mle(Likelihood.from_log(formula, {"a": "reals", "b": "reals"}), fit)
    with pytest.raises(InvalidInput, match="in that order"):
        check_mle(Likelihood.from_log(formula, {"b": "reals", "a": "reals"}), fit)


def test_a_rate_is_not_taken_for_a_scale():
    f = models.exponential(DATA.x)
    assert check_mle(f, Minuit(lambda tau: math.log(tau) + DATA.x.mean() / tau, tau=DATA.x.mean()))
    with pytest.raises(InvalidInput, match="rate are not the likelihood's scale"):
        check_mle(f, Minuit(lambda rate: DATA.x.mean() * rate - math.log(rate), rate=1 / DATA.x.mean()))


def test_a_fit_must_hold_what_the_likelihood_holds():
    f = models.normal([1, 2, 6], sigma=2)
    assert check_mle(f, stats.norm(3, 2))
    minuit = Minuit(lambda mu, sigma: 0, mu=3, sigma=17)
    minuit.fixed["sigma"] = True
    for fit in (stats.norm(3, 17), minuit):
        with pytest.raises(InvalidInput, match="holds sigma at 2, but the fit has 17"):
            check_mle(f, fit)
    with pytest.raises(InvalidInput, match="holds x at 0"):
        check_mle(models.poisson_regression(DATA.y, DATA[["x"]], x=0), smf.poisson("y ~ x", DATA).fit(disp=0))
    assert check_mle(models.linear(DATA.y, DATA[["x"]], sigma=3), smf.ols("y ~ x", DATA).fit())


@pytest.mark.parametrize(
    ("distribution", "data", "held"),
    [
        (stats.uniform, [-10.7, 0.001, -5], {}),
        (stats.uniform, [-1e6 - 0.1, 1e-9, -5], {}),
        (stats.uniform, [-10.7, 0.001, -5], {"floc": -20.3}),
        (stats.pareto, [1000.1, 1000.7, 1002.9], {"floc": 1000}),
        (stats.lognorm, [0.1, 10.000000000000002, 1], {"floc": 0}),
    ],
)
def test_rounding_in_the_library_s_own_parameters_is_forgiven(distribution, data, held):
    fit = distribution.fit(data, **held)
    assert check_scipy_fit(distribution, data, fit, **held)
    assert not check_scipy_fit(distribution, data, (*fit[:-1], fit[-1] * 0.999), **held)


def test_a_fit_that_keeps_a_parameter_whole_is_judged_as_such():
    data = [0, 1, 1, 2, 3, 5, 8, 4, 2, 9]
    fit = stats.fit(stats.nbinom, data, {"n": (2, 2), "p": (2 / 5.5, 2 / 5.5)})
    f = models.negative_binomial(data)
    assert not check_mle(f, tuple(fit.params[:2]))
    assert check_mle(f, fit)
    assert testing.check_log_likelihood(f, fit)
    assert not check_mle(f, stats.fit(stats.nbinom, data, {"n": (3, 3), "p": (3 / 6.5, 3 / 6.5)}))


def test_a_verdict_does_not_depend_on_what_was_asked_before():
    data = sm.datasets.star98.load_pandas()
    fit = sm.GLM(data.endog, sm.add_constant(data.exog), sm.families.Binomial()).fit()
    assert check_mle(testing.statsmodels_likelihood(fit), fit)


def test_a_binomial_of_other_trials_is_refused():
    assert check_mle(models.binomial(9, 17), stats.binom(17, 9 / 17))
    with pytest.raises(InvalidInput, match="99 trials"):
        check_mle(models.binomial(9, 17), stats.binom(99, 9 / 17))
