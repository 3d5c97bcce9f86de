"""Fitted regressions of statsmodels and lifelines. Agreement in all three parts tests our likelihood and theirs."""

import lifelines
import numpy as np
import pandas as pd
import pytest
import scipy.stats
import statsmodels.api as sm
import statsmodels.formula.api as smf
from statsmodels.miscmodels.ordinal_model import OrderedModel
from statsmodels.othermod.betareg import BetaModel
from statsmodels.stats.meta_analysis import combine_effects
from statsmodels.tools.numdiff import approx_hess

from exactev import InvalidInput, models, regression, testing
from exactev.testing import Diagnosis, check_fit

pytestmark = pytest.mark.filterwarnings("ignore")  # the libraries' own


def _made_up(size=60):
    random = np.random.default_rng(1)
    d = pd.DataFrame({"x": random.normal(size=size).round(2), "z": random.uniform(1, 3, size).round(1)})
    d["g"], d["id"] = random.choice(list("bac"), size), random.integers(0, 8, size)
    eta = 0.3 + 0.5 * d.x + 0.4 * (d.g == "b")
    d["y"] = (eta + random.normal(size=size) + random.normal(size=size)[d.id]).round(2)
    d["k"] = random.poisson(np.exp(eta + 1) * random.gamma(2, 0.5, size)) * (random.random(size) > 0.2)
    d["b"] = (random.random(size) < 1 / (1 + np.exp(-eta))).astype(int)
    d["t"] = (np.exp(eta) * random.gamma(3, 1 / 3, size) + 0.01).round(2)
    d["p"] = random.beta(5 / (1 + np.exp(-eta)), 5 / (1 + np.exp(eta))).clip(0.01, 0.99).round(3)
    d["o"], d["e"] = np.digitize(d.y, [-0.5, 0.5, 1.5]), (random.random(size) < 0.7).astype(int)
    d["w"], d["u"], d["week"] = random.integers(1, 4, size), (d.t * 1.5 + 0.01).round(2), np.ceil(d.t * 4)
    return d.assign(entry=np.floor(d.week * d.p))


D = _made_up()
X, TIMES, FEW = sm.add_constant(D[["x", "z"]]), D[["week", "e", "x", "z"]], D[:20]
F, LINKS = sm.families, sm.families.links
NEWTON, BFGS = {"method": "newton", "disp": 0, "maxiter": 100}, {"disp": 0, "gtol": 1e-9, "maxiter": 200}


def glm(formula, family, fit=None, **options):
    return smf.glm(formula, D, family=family, **options).fit(**fit or {"tol": 1e-14})


def fitted_again(model, first, second):
    """The model keeps only the options of its latest fit."""
    result = model.fit(**first)
    model.fit(**second)
    return result


def with_attribute(holder, key, value):
    setattr(holder, key, value)
    return holder


STATSMODELS = {
    "ols": lambda: smf.ols("y ~ x*g", D).fit(),
    "wls": lambda: smf.wls("y ~ x + g", D, weights=D.z).fit(),
    "gaussian": lambda: glm("y ~ x", F.Gaussian(), var_weights=D.z, freq_weights=D.w),
    "gaussian, log": lambda: glm("t ~ x", F.Gaussian(LINKS.Log())),
    "negative means": lambda: glm("I(-t) ~ x", F.Gaussian(LINKS.InversePower())),
    "gamma": lambda: glm("t ~ x", F.Gamma(), var_weights=D.z),
    "gamma, observed": lambda: glm("t ~ x", F.Gamma(LINKS.Log()), NEWTON),
    "inverse gaussian": lambda: glm("t ~ x", F.InverseGaussian(LINKS.Log()), freq_weights=D.w),
    "cloglog": lambda: glm("b ~ x", F.Binomial(LINKS.CLogLog())),
    "loglog, expected": lambda: glm("b ~ x", F.Binomial(LINKS.LogLog()), NEWTON | {"cov_type": "eim"}),
    "probit of another law": lambda: glm("b ~ x", F.Binomial(LINKS.Probit(dbn=scipy.stats.logistic))),
    "then a fixed scale": lambda: fitted_again(sm.GLM(D.t, X, F.Gamma(LINKS.Log())), NEWTON, {"scale": 1}),
    "a fixed scale first": lambda: fitted_again(sm.GLM(D.t, X, F.Gamma(LINKS.Log())), NEWTON | {"scale": 2}, {}),
    "then a quasi-likelihood": lambda: fitted_again(sm.GLM(D.k, X, F.Poisson()), {"tol": 1e-14}, {"scale": "X2"}),
    "cauchit": lambda: glm("b ~ x", F.Binomial(LINKS.Cauchy())),
    "proportions": lambda: glm("p ~ x", F.Binomial(), var_weights=D.w),
    "trials": lambda: glm("k + w ~ x", F.Binomial()),
    "exposure": lambda: glm("k ~ x", F.Poisson(), exposure=D.z, offset=D.p, freq_weights=D.z),
    "sqrt": lambda: glm("k ~ x", F.Poisson(LINKS.Sqrt())),
    "held alpha": lambda: glm("k ~ x", F.NegativeBinomial(alpha=0.7)),
    "logit": lambda: smf.logit("b ~ x", D, offset=D.p).fit(disp=0),
    "probit": lambda: smf.probit("b ~ x", D).fit(disp=0),
    "poisson": lambda: smf.poisson("k ~ x + g", D, exposure=D.z).fit(disp=0),
    "nb2": lambda: smf.negativebinomial("k ~ x", D).fit(**NEWTON),
    "nb1": lambda: smf.negativebinomial("k ~ x", D, loglike_method="nb1").fit(**BFGS),
    "geometric": lambda: smf.negativebinomial("k ~ x", D, loglike_method="geometric").fit(**NEWTON),
    "zero-inflated": lambda: sm.ZeroInflatedPoisson(D.k, X, inflation="probit").fit(**BFGS),
    "zero-inflated nb": lambda: sm.ZeroInflatedNegativeBinomialP(D.k, X).fit(**BFGS),
    "beta": lambda: BetaModel.from_formula("p ~ x", D).fit(**BFGS),
    "beta, precision": lambda: BetaModel(D.p, X[["const", "x"]], exog_precision=X[["const", "x"]]).fit(**BFGS),
    "ordered logit": lambda: OrderedModel(D.o, D[["x"]], distr="logit").fit(**NEWTON),
    "ordered probit": lambda: OrderedModel(D.o, D[["x"]]).fit(**NEWTON),
    "multinomial": lambda: sm.MNLogit(D.g, X).fit(disp=0),
    "breslow": lambda: smf.phreg("week ~ x + z", D, status=D.e).fit(),
    "efron": lambda: sm.PHReg(D.week, X[["x", "z"]], D.e, D.entry, D.b, D.p.values, "efron").fit(),
    "efron, few": lambda: sm.PHReg(FEW.week, FEW[["x"]], FEW.e, FEW.entry, FEW.b, ties="efron").fit(),
    "reml": lambda: smf.mixedlm("y ~ x + g", D, groups="id").fit(gtol=1e-9),
    "ml": lambda: smf.mixedlm("y ~ x", D, groups="id").fit(reml=False, gtol=1e-9),
    "pooled": lambda: combine_effects(D.y.values, D.p.values),
}
LIFELINES = {
    "weibull": lambda: (lifelines.WeibullFitter().fit(D.t, D.e),),
    "entry": lambda: (lifelines.ExponentialFitter().fit(D.week, D.e, entry=D.entry, weights=D.z),),
    "left": lambda: (lifelines.LogNormalFitter().fit_left_censoring(D.t, D.e),),
    "interval": lambda: (lifelines.LogLogisticFitter().fit_interval_censoring(D.t, D.u),),
    "cox": lambda: (lifelines.CoxPHFitter().fit(D, "week", "e", formula="x + g", weights_col="z", strata="b"), D),
    "cox, entry": lambda: (lifelines.CoxPHFitter().fit(D, "week", "e", formula="x", entry_col="entry"), D),
    "aft": lambda: (lifelines.LogLogisticAFTFitter().fit(TIMES, "week", "e", fit_options={"ftol": 1e-14}), TIMES),
    "ancillary": lambda: (lifelines.WeibullAFTFitter().fit(D, "t", "e", formula="x", ancillary="x"), D),
    "aft, interval": lambda: (lifelines.WeibullAFTFitter().fit_interval_censoring(D, "t", "u", formula="x"), D),
}


@pytest.mark.parametrize("kind", STATSMODELS)
def test_statsmodels_agrees(kind):
    verdict = check_fit(STATSMODELS[kind](), local=True, rtol=1e-5)
    assert verdict, verdict
    assert len(verdict.parts) == 3 - (kind == "pooled")


@pytest.mark.parametrize("kind", LIFELINES)
def test_lifelines_agrees(kind):
    verdict = check_fit(*LIFELINES[kind](), local=True, rtol=1e-3)
    assert verdict, verdict
    assert verdict.parts["log-likelihood"].digits > 8


def test_a_global_proof_and_a_fit_that_stopped_early():
    testing.assert_fit(STATSMODELS["breslow"]())
    verdict = check_fit(smf.poisson("k ~ x", D).fit(disp=0, maxiter=1))
    assert [bool(part) for part in verdict.parts.values()] == [False] * 3
    assert verdict.message.startswith("estimates, imprecise")


def test_wrong_standard_errors_are_found():
    """statsmodels's own log-likelihood, differenced, sides with us against its formula for the Hessian."""
    result = sm.NegativeBinomialP(D.k, X, p=1.5).fit(**BFGS)
    f = testing.statsmodels_likelihood(result)
    differenced = np.sqrt(np.diag(np.linalg.inv(-approx_hess(result.params.values, result.model.loglike))))
    assert testing.check_standard_errors(f, differenced, near=result)
    assert bool(testing.check_standard_errors(f, result)) == np.allclose(result.bse, differenced, rtol=1e-4, atol=0)


def test_a_fit_against_a_likelihood_in_other_terms():
    result = smf.glm("k ~ C(g, Sum) + x", D, family=F.Poisson()).fit(tol=1e-14)
    for f in (regression.glm("k ~ x + g", D, "poisson"), models.poisson_regression(D.k, D[["g", "x"]])):
        testing.assert_mle(f, result, rtol=1e-9)
        testing.assert_standard_errors(f, result, rtol=1e-9)
    testing.assert_standard_errors(f, smf.poisson("k ~ 0 + g + x", D).fit(disp=0), rtol=1e-9)
    weibull, (fitter,) = models.weibull(D.t, events=D.e), LIFELINES["weibull"]()
    for check in (testing.assert_mle, testing.assert_log_likelihood, testing.assert_standard_errors):
        check(weibull, fitter)
    with pytest.raises(InvalidInput, match="in that order"):
        testing.check_mle(models.normal(D.t), fitter)


@pytest.mark.parametrize(
    ("fit", "words"),
    [
        (lambda: smf.logit("b ~ x", D).fit_regularized(alpha=1, disp=0), "penalty"),
        (lambda: smf.ols("y ~ x", D).fit_regularized(alpha=0.1), "penalty"),
        (lambda: smf.glm("k ~ x", D, family=F.Poisson()).fit_regularized(alpha=0.1), "penalty"),
        (lambda: smf.ols("y ~ x + z", D).fit_regularized(alpha=0.2, refit=True), "penalty"),
        (lambda: smf.glm("y ~ x + z", D).fit_constrained("x = z"), "constraints"),
        (lambda: smf.ols("y ~ x", D).fit(cov_type="HC3"), "cov_type='HC3'"),
        (lambda: smf.phreg("week ~ x", D).fit(groups=D.id), "groups="),
        (lambda: glm("k ~ x", F.Poisson(), {"scale": "X2"}), "scale="),
        (lambda: glm("t ~ x", F.Tweedie(var_power=1.5)), "Tweedie"),
        (lambda: glm("k ~ x", with_attribute(F.Poisson(), "variance", F.varfuncs.mu_squared)), "variance function"),
        (lambda: with_attribute(sm.OLS(D.y, X), "df_resid", 50).fit(), "df_resid"),
        (lambda: fitted_again(sm.GLM(D.t, X, F.Gamma(LINKS.Log())), {"scale": "dev"}, {}), "scale='dev'"),
        (lambda: fitted_again(BetaModel(D.p, X), BFGS | {"cov_type": "eim"}, BFGS), "cov_type='eim'"),
        (lambda: sm.MixedLM(D.y, X, D.id).fit_regularized(alpha=1), "penalty"),
        (lambda: sm.OLS(D.y, X, weights=D.z).fit(), "weights=, which its fit ignores"),
        (lambda: sm.OLS(D.y, X, offset=D.z).fit(), "offset=, which its fit ignores"),
        (lambda: sm.Logit(D.b, X, exposure=D.z).fit(disp=0), "exposure=, which its fit ignores"),
        (lambda: sm.Poisson(D.k, X, freq_weights=D.w).fit(disp=0), "freq_weights=, which its fit ignores"),
        (lambda: BetaModel(D.p, X, offset=D.z).fit(disp=0), "offset=, which its fit ignores"),
        (lambda: lifelines.WeibullFitter().fit_left_censoring(D.week, D.e, entry=D.entry), "entry= later"),
        (lambda: (lifelines.WeibullAFTFitter().fit(TIMES, "week", "e"), TIMES.assign(z=D.z - 2)), "not the frame"),
        (lambda: sm.MNLogit(np.column_stack([D.p, 1 - D.p]), X).fit(disp=0), "shares"),
        (lambda: sm.OLS(D[["y", "t"]], X).fit(), "several responses"),
        (lambda: smf.rlm("y ~ x", D).fit(), "RLM"),
        (lambda: smf.mixedlm("y ~ x", D, groups="id", re_formula="x").fit(), "random slopes"),
        (lambda: smf.ols("y ~ x", D), "pass what its fit"),
        (lambda: (lifelines.CoxPHFitter(penalizer=0.1).fit(TIMES, "week", "e"), TIMES), "penalizer="),
        (lambda: (lifelines.CoxPHFitter().fit(TIMES, "week", "e", robust=True), TIMES), "robust="),
        (lambda: lifelines.CoxPHFitter().fit(TIMES, "week", "e"), "pass the data frame"),
        (lambda: (lifelines.CoxPHFitter().fit(TIMES, "week", "e"), TIMES.assign(x=D.x.values[::-1])), "not the frame"),
        (lambda: lifelines.KaplanMeierFitter().fit(D.t), "KaplanMeierFitter"),
        (lifelines.WeibullFitter, "not been fitted"),
    ],
)
def test_what_is_not_understood_is_refused_by_name(fit, words):
    fitted = fit()
    with pytest.raises(InvalidInput, match=words):
        check_fit(*fitted if isinstance(fitted, tuple) else [fitted])


def test_a_robust_covariance_leaves_the_estimates_to_be_checked():
    result = smf.ols("y ~ x", D).fit(cov_type="HC3")
    assert testing.check_mle(testing.statsmodels_likelihood(result), result).kind is Diagnosis.CORRECT
