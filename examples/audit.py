"""How many digits do scipy.stats, statsmodels, iminuit and lifelines get right, with their default settings?

    pip install 'exactev[audit]' && python examples/audit.py

It prints Markdown: two tables of fits, and then the audit of every family in scipy.stats (audit_distributions.py).
"""

import csv
import math
import runpy
import sys
import warnings
from functools import partial
from importlib.metadata import version
from pathlib import Path

import numpy as np

from exactev import models, testing

try:
    import lifelines
    import statsmodels.api as sm
    import statsmodels.formula.api as smf
    from iminuit import Minuit
    from lifelines import datasets
    from scipy import stats
    from statsmodels.miscmodels.ordinal_model import OrderedModel
    from statsmodels.othermod.betareg import BetaModel
except ImportError as error:
    sys.exit(f"the audit needs {error.name}: pip install 'exactev[audit]'")

LIBRARIES = ("scipy", "statsmodels", "iminuit", "lifelines", "numpy")
FLOAT_DIGITS = 15
TIMEOUT = 30
GLOBAL_TIMEOUT = 6


def column(file, name, read=float):
    with open(Path(__file__).parent / "gallery" / f"{file}.csv", newline="") as lines:
        return np.array([read(row[name]) for row in csv.DictReader(lines)])


HOURS, NEWCOMB = column("air-conditioning", "hours"), column("newcomb", "time")
SPEED, DISTANCE = column("cars", "speed"), column("cars", "distance")
TEMPERATURE, FAILED = column("shuttle", "temperature"), column("shuttle", "failed", "yes".__eq__).astype(int)
WEEKS, RELAPSED = column("leukaemia", "weeks"), column("leukaemia", "relapsed", int)

# The hard data are made up, or are the data above shifted or scaled.
NEARLY_CONSTANT = np.round(1000 + NEWCOMB / 10_000, 4)
CLUSTERS = np.array([-9.1, -9.0, -8.9, 1, 4, 7.5, 12])
CYCLES, BROKE = np.array([13467, 13760, 12011, 7798, 7928]), np.array([0, 1, 0, 0, 0])
MIXTURE = np.array(
    [-1.48, -1.77, 0.86, 2.04, -1.04, 0.53, 2.46, 0.05, -0.87, 3.62]
    + [-1.89, 0.17, -1.04, 2.11, -1.18, 0.77, 2.62, -2.2, -3.24, -0.68]
)

# Each of these runs a library, and returns the check of its result.


def scipy_fit(distribution, data, **held):
    fit = distribution.fit(data, **held)
    return partial(testing.check_scipy_fit, distribution, data, fit, timeout=TIMEOUT, **held)


def scipy_weibull(times, events):
    fit = stats.weibull_min.fit(stats.CensoredData.right_censored(times, events == 0), floc=0)
    return partial(testing.check_mle, models.weibull(times, events=events, timeout=TIMEOUT), fit)


def regression(model, response, *predictors, **options):
    result = model(response, sm.add_constant(np.column_stack(predictors)), **options).fit(disp=0)
    return partial(testing.check_mle, testing.statsmodels_likelihood(result, timeout=TIMEOUT), result)


def logit_statistic():
    result = sm.Logit(FAILED, sm.add_constant(TEMPERATURE)).fit(disp=0)
    return partial(testing.check_lr_statistic, testing.statsmodels_likelihood(result), result.llr, "x1 = 0")


def migrad(log_density, limits, **start):
    fit = Minuit(lambda *values: -np.sum(log_density(*values)), *start.values(), name=list(start))
    fit.errordef = Minuit.LIKELIHOOD
    for name, limit in limits.items():
        fit.limits[name] = limit
    if not fit.migrad().valid:
        warnings.warn("the minimum is not valid", stacklevel=1)
    return fit


def minuit_gamma(*, interval):
    limits = {"shape": (0, None), "scale": (0, None)}
    fit = migrad(lambda shape, scale: stats.gamma.logpdf(HOURS, shape, scale=scale), limits, shape=1, scale=100)
    f = models.gamma(HOURS, timeout=TIMEOUT)
    if interval:
        return partial(testing.check_likelihood_set, f, fit.minos("shape"), support=0.5, of="shape")
    return partial(testing.check_mle, f, fit)


def minuit_mixture(**start):
    def log_density(w, mu1, mu2):
        return np.log(w * stats.norm.pdf(MIXTURE, mu1) + (1 - w) * stats.norm.pdf(MIXTURE, mu2))

    fit = migrad(log_density, {"w": (0, 0.5)}, w=0.25, **start)
    return partial(testing.check_mle, models.normal_mixture(MIXTURE, sigma=1, where="w <= 1/2", timeout=TIMEOUT), fit)


def minuit_cauchy():
    fit = migrad(lambda loc: stats.cauchy.logpdf([-10, 10], loc), {}, loc=5).minos()
    return partial(testing.check_likelihood_set, models.cauchy([-10, 10], scale=1), fit, support=0.5)


def survival(fitter, model, times, events, **names):
    fit = fitter().fit(times, events)
    claimed = {ours: getattr(fit, theirs) for ours, theirs in names.items()}
    return partial(testing.check_mle, model(times, events=events, timeout=TIMEOUT), claimed)


logit = partial(regression, sm.Logit)
glm = partial(regression, sm.GLM, family=sm.families.Binomial())
ols = partial(regression, sm.OLS, DISTANCE)
exponential = partial(survival, lifelines.ExponentialFitter, models.exponential, scale="lambda_")
weibull = partial(survival, lifelines.WeibullFitter, models.weibull, shape="rho_", scale="lambda_")
lognormal = partial(survival, lifelines.LogNormalFitter, models.lognormal, mu="mu_", sigma="sigma_")
SEPARATED = (TEMPERATURE < 65).astype(int)

AUDIT = {
    "scipy.stats": [
        ("`norm.fit`", "Newcomb", partial(scipy_fit, stats.norm, NEWCOMB)),
        ("`norm.fit`", "hard: Newcomb + 10^12", partial(scipy_fit, stats.norm, NEWCOMB + 1e12)),
        ("`gamma.fit`", "air conditioning", partial(scipy_fit, stats.gamma, HOURS, floc=0)),
        ("`gamma.fit`", "hard: nearly constant", partial(scipy_fit, stats.gamma, NEARLY_CONSTANT, floc=0)),
        ("`weibull_min.fit`", "air conditioning", partial(scipy_fit, stats.weibull_min, HOURS, floc=0)),
        ("`weibull_min.fit`", "leukaemia, censored", partial(scipy_weibull, WEEKS, RELAPSED)),
        ("`weibull_min.fit`", "hard: the one failure is last", partial(scipy_weibull, CYCLES, BROKE)),
        ("`cauchy.fit`", "Newcomb", partial(scipy_fit, stats.cauchy, NEWCOMB)),
        ("`cauchy.fit`", "hard: Newcomb / 10^9", partial(scipy_fit, stats.cauchy, NEWCOMB / 1e9)),
        ("`cauchy.fit`", "hard: clusters, scale 1", partial(scipy_fit, stats.cauchy, CLUSTERS, fscale=1)),
    ],
    "statsmodels": [
        ("`OLS`", "cars", partial(ols, SPEED)),
        ("`OLS`", "hard: cars, quadratic in speed + 10^4", partial(ols, SPEED + 1e4, (SPEED + 1e4) ** 2)),
        ("`Logit`", "shuttle", partial(logit, FAILED, TEMPERATURE)),
        ("`Logit`, `llr`", "shuttle", logit_statistic),
        ("`GLM`, binomial", "shuttle", partial(glm, FAILED, TEMPERATURE)),
        ("`GLM`, binomial", "hard: separated", partial(glm, SEPARATED, TEMPERATURE)),
        ("`Poisson`", "cars", partial(regression, sm.Poisson, DISTANCE, SPEED)),
    ],
    "iminuit": [
        ("`migrad`, gamma", "air conditioning", partial(minuit_gamma, interval=False)),
        ("`minos`, gamma shape", "air conditioning", partial(minuit_gamma, interval=True)),
        ("`migrad`, mixture", "hard: 20 points, means from 1, -1", partial(minuit_mixture, mu1=1, mu2=-1)),
        ("`migrad`, mixture", "hard: 20 points, means from -1, 1", partial(minuit_mixture, mu1=-1, mu2=1)),
        ("`minos`, Cauchy", "hard: -10 and 10", minuit_cauchy),
    ],
    "lifelines": [
        ("`ExponentialFitter`", "leukaemia, censored", partial(exponential, WEEKS, RELAPSED)),
        ("`WeibullFitter`", "leukaemia, censored", partial(weibull, WEEKS, RELAPSED)),
        ("`LogNormalFitter`", "leukaemia, censored", partial(lognormal, WEEKS, RELAPSED)),
        ("`WeibullFitter`", "hard: leukaemia, in seconds", partial(weibull, WEEKS * 604_800, RELAPSED)),
        ("`WeibullFitter`", "hard: the one failure is last", partial(weibull, CYCLES, BROKE)),
    ],
}


def shipped(name):
    return getattr(sm.datasets, name).load_pandas().data


def by_formula(model, formula, name, **options):
    return model(formula, shipped(name), **options).fit(disp=0), None


def lifetimes(fitter, name, *columns, **options):
    data = getattr(datasets, f"load_{name}")()
    return fitter().fit(data, *columns, **options), data


def by_arrays(model, name, **options):
    data = getattr(sm.datasets, name).load_pandas()
    return model(data.endog, sm.add_constant(data.exog), **options).fit(), None


def visits(model, **options):
    data = shipped("randhie")[::10]
    predictors = sm.add_constant(data[["lncoins", "physlm", "disea"]])
    inflation = {"exog_infl": predictors[["const", "disea"]]} if "Zero" in model.__name__ else {}
    return model(data.mdvis, predictors, **inflation, **options).fit(disp=0), None


def heart(ties):
    data = shipped("heart")
    return smf.phreg("survival ~ age", data, status=data.censors, ties=ties).fit(), None


def grunfeld(*, reml):
    return smf.mixedlm("invest ~ value + capital", shipped("grunfeld"), groups="firm").fit(reml=reml), None


GRADES, VOTES = "GRADE ~ GPA + TUCE + PSI", "PID ~ selfLR + age + educ"
SHARE = "I(YES/100) ~ UNEMPF + MOR + ACT"
REGRESSIONS = [
    ("`OLS`", "longley", partial(by_arrays, sm.OLS, "longley")),
    ("`GLM`, binomial", "star98", partial(by_arrays, sm.GLM, "star98", family=sm.families.Binomial())),
    ("`GLM`, Poisson", "cpunish", partial(by_arrays, sm.GLM, "cpunish", family=sm.families.Poisson())),
    ("`GLM`, gamma", "scotland", partial(by_arrays, sm.GLM, "scotland", family=sm.families.Gamma())),
    ("`Logit`", "spector", partial(by_formula, smf.logit, GRADES, "spector")),
    ("`Probit`", "spector", partial(by_formula, smf.probit, GRADES, "spector")),
    ("`MNLogit`", "anes96", partial(by_formula, smf.mnlogit, VOTES, "anes96")),
    ("`OrderedModel`, logit", "anes96", partial(by_formula, OrderedModel.from_formula, VOTES, "anes96", distr="logit")),
    ("`BetaModel`", "scotland", partial(by_formula, BetaModel.from_formula, SHARE, "scotland")),
    ("`NegativeBinomial`", "randhie", partial(visits, sm.NegativeBinomial)),
    ("`NegativeBinomialP`, p = 1.5", "randhie", partial(visits, sm.NegativeBinomialP, p=1.5)),
    ("`ZeroInflatedPoisson`", "randhie", partial(visits, sm.ZeroInflatedPoisson)),
    ("`PHReg`, Breslow", "heart", partial(heart, "breslow")),
    ("`PHReg`, Efron", "heart", partial(heart, "efron")),
    ("`MixedLM`, REML", "grunfeld", partial(grunfeld, reml=True)),
    ("`MixedLM`, ML", "grunfeld", partial(grunfeld, reml=False)),
    ("`CoxPHFitter`", "rossi", partial(lifetimes, lifelines.CoxPHFitter, "rossi", "week", "arrest")),
    ("`CoxPHFitter`", "larynx", partial(lifetimes, lifelines.CoxPHFitter, "larynx", "time", "death")),
    ("`WeibullAFTFitter`", "rossi", partial(lifetimes, lifelines.WeibullAFTFitter, "rossi", "week", "arrest")),
    ("`LogNormalAFTFitter`", "rossi", partial(lifetimes, lifelines.LogNormalAFTFitter, "rossi", "week", "arrest")),
    ("`LogLogisticAFTFitter`", "rossi", partial(lifetimes, lifelines.LogLogisticAFTFitter, "rossi", "week", "arrest")),
]


def shown(digits):
    return "" if digits is None else f"{math.floor(10 * min(digits, FLOAT_DIGITS)) / 10}"


def has_warned(caught):
    return "yes" if any(not issubclass(each.category, DeprecationWarning | FutureWarning) for each in caught) else ""


def audited_regression(run):
    """Correct digits of its three parts, log-likelihood lost, what was proved, and whether the library warned."""
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        fitted, data = run()
    verdict = testing.check_fit(fitted, data, local=True, timeout=TIMEOUT)
    digits = [shown(part.digits) for part in verdict.parts.values()]
    if data is None:
        f = testing.statsmodels_likelihood(fitted, timeout=GLOBAL_TIMEOUT)
    else:
        f = testing.lifelines_likelihood(fitted, data, timeout=GLOBAL_TIMEOUT)
    peak = {x: float(each) for x, each in verdict.better.items()} if verdict.better else fitted
    maximum = "global" if testing.check_mle(f, peak) else "local"
    loss = "" if verdict.loss is None else f"{verdict.loss:.1g}"
    return *digits, *[""] * (3 - len(digits)), loss, maximum, has_warned(caught)


def audited(run):
    """Correct digits, log-likelihood lost, the verdict, and whether the library warned."""
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        try:
            check = run()
        except (np.linalg.LinAlgError, stats.FitError, lifelines.exceptions.ConvergenceError) as error:
            return "", "", f"no fit: {type(error).__name__}", "yes"
    verdict = check()
    loss = "" if verdict.loss is None else f"{verdict.loss:.1g}"
    return shown(verdict.digits), loss, verdict.kind, has_warned(caught)


def main():
    print(", ".join(f"{library} {version(library)}" for library in LIBRARIES), end="\n\n")
    print("| library | routine | data | correct digits | log-likelihood lost | verdict | it warned |")
    print("|---" * 7 + "|")
    for library, fits in AUDIT.items():
        for routine, data, run in fits:
            print("|", " | ".join([library, routine, data, *audited(run)]), "|", flush=True)
    print(
        "\n| model | data | estimates | log-likelihood | standard errors | log-likelihood lost | maximum | it warned |"
    )
    print("|---" * 8 + "|")
    for model, data, run in REGRESSIONS:
        print("|", " | ".join([model, data, *audited_regression(run)]), "|", flush=True)
    runpy.run_path(str(Path(__file__).with_name("audit_distributions.py")), run_name="__main__")


if __name__ == "__main__":
    main()
