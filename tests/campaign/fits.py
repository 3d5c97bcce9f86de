"""Samples drawn from the distribution and regression families. scipy's densities are the oracle."""

import contextlib
import math
import warnings
from dataclasses import dataclass
from functools import partial

import numpy as np
from scipy import optimize, special, stats
from scipy.stats._distr_params import distcont, distdiscrete

from exactev import Likelihood, distributions, models, regression
from tests.campaign.trial import Asker, Report, check_certificate

_SHAPES = {name: shapes for name, shapes in reversed(distcont + distdiscrete) if name in distributions.NAMES}
# Their shapes are whole numbers, or scipy draws from them slowly, or they have no likelihood.
_LEFT_OUT = {"erlang", "irwinhall", "ksone", "kstwobign", "gausshyper"}
_CONTINUOUS = sorted({name for name, _ in distcont} & _SHAPES.keys() - _LEFT_OUT)
_DISCRETE = ["bernoulli", "dlaplace", "geom", "logser", "planck", "poisson", "yulesimon", "zipf"]
_TOLERANCE = 1e-6

# Each has its builder, and the distribution of the response given the predictor and any further parameter.
_REGRESSIONS = {
    "gaussian": (regression.glm, "sigma", stats.norm),
    "poisson": (partial(regression.glm, family="poisson"), None, lambda eta: stats.poisson(np.exp(eta))),
    "logit": (partial(regression.glm, family="binomial"), None, lambda eta: stats.bernoulli(special.expit(eta))),
    "probit": (
        partial(regression.glm, family="binomial", link="probit"),
        None,
        lambda eta: stats.bernoulli(special.ndtr(eta)),
    ),
    "gamma": (
        partial(regression.glm, family="gamma", link="log"),
        "shape",
        lambda eta, shape: stats.gamma(shape, scale=np.exp(eta) / shape),
    ),
    "negative binomial": (
        regression.negative_binomial,
        "alpha",
        lambda eta, alpha: stats.nbinom(1 / alpha, 1 / (1 + alpha * np.exp(eta))),
    ),
    "weibull": (regression.aft, "scale", lambda eta, scale: stats.weibull_min(1 / scale, scale=np.exp(eta))),
    "loglogistic": (
        partial(regression.aft, distribution="loglogistic"),
        "scale",
        lambda eta, scale: stats.fisk(1 / scale, scale=np.exp(eta)),
    ),
}


def _rounded(values):
    return np.array([float(f"{value:.6g}") for value in values])


@dataclass
class Fit:
    """`space` holds the values of the free parameters from which the sample was drawn."""

    style: str
    family: str
    space: dict
    held: dict
    predictors: dict
    sample: np.ndarray = None

    def source(self):
        return f"{self.family}, {len(self.sample)} rows from {self.space}, held {self.held}"

    def likelihood(self, timeout):
        if self.style == "distribution":
            return models.distribution(self.family, self.sample, timeout=timeout, **self.held)
        data = {"y": self.sample, **self.predictors}
        return _REGRESSIONS[self.family][0](f"y ~ {' + '.join(self.predictors)}", data, timeout=timeout)

    def distribution(self, point):
        if self.style == "distribution":
            return getattr(stats, self.family)(**point, **self.held)
        _, further, response = _REGRESSIONS[self.family]
        eta = point["intercept"] + sum(point[name] * column for name, column in self.predictors.items())
        return response(eta, *([point[further]] if further else []))

    def log_f(self, values):
        with warnings.catch_warnings(action="ignore"), contextlib.suppress(ArithmeticError):
            frozen = self.distribution(dict(zip(self.space, values, strict=True)))
            return float(getattr(frozen, "logpmf" if hasattr(frozen.dist, "pmf") else "logpdf")(self.sample).sum())
        return math.nan


def _distribution(rng):
    family = str(rng.choice(_CONTINUOUS + _DISCRETE))
    record, unit = getattr(stats, family), 10.0 ** rng.integers(-3, 4)
    names = (record.shapes or "").replace(",", " ").split()
    shapes = dict(zip(names, _rounded(np.array(_SHAPES[family]) * rng.uniform(0.7, 1)), strict=True))
    if family in _DISCRETE:
        return Fit("distribution", family, shapes, {}, {})
    if family == "vonmises":
        return Fit("distribution", family, shapes | {"loc": 0.5}, {}, {})
    is_shifted = np.isinf(record.support(**shapes)).all()  # otherwise loc is usually known
    place = {"loc": rng.normal() * unit, "scale": unit} if is_shifted else {"scale": unit}
    return Fit("distribution", family, shapes | place, {} if is_shifted else {"loc": 0}, {})


def _regression(rng, rows):
    family = str(rng.choice(list(_REGRESSIONS)))
    units = {f"x{place}": 10.0 ** rng.integers(-2, 3) for place in range(rng.integers(1, 4))}
    space = {"intercept": rng.normal(0, 0.5)} | {name: rng.normal(0, 0.5) / unit for name, unit in units.items()}
    if further := _REGRESSIONS[family][1]:
        space[further] = rng.uniform(0.4, 2)
    return Fit("regression", family, space, {}, {x: _rounded(rng.normal(0, unit, rows)) for x, unit in units.items()})


def generate_fit(seed, index):
    rng = np.random.default_rng([seed, index])
    rows = int(rng.choice([15, 50, 200]))
    while True:
        fit = _regression(rng, rows) if rng.random() < 0.3 else _distribution(rng)
        with warnings.catch_warnings(action="ignore"), contextlib.suppress(ValueError):  # shapes out of range
            fit.sample = _rounded(fit.distribution(fit.space).rvs(size=rows, random_state=rng))
            if math.isfinite(fit.log_f(fit.space.values())):
                return fit


def _best_known(fit):
    """What a short climb from the true parameters reaches."""

    def loss(values):
        found = fit.log_f(values)
        return -found if math.isfinite(found) else math.inf

    with warnings.catch_warnings(action="ignore"):
        return -optimize.minimize(loss, list(fit.space.values()), method="Nelder-Mead", options={"maxfev": 100}).fun


def run_fit(fit, timeout, alarm=lambda seconds: None):
    report = Report(len(fit.space), fit.style)
    asker = Asker(fit, timeout, report, alarm)
    f = asker.ask(lambda: fit.likelihood(timeout))
    answer = asker.ask(f.supremum) if isinstance(f, Likelihood) else f
    if (enclosure := asker.log_bounds(answer)) is None:
        if answer is not None:
            asker.note("WRONG", "a sample from the family is refused", str(answer))
        return report
    known = _best_known(fit)
    slack = _TOLERANCE * (1 + abs(known))
    if known > enclosure.upper + slack:
        asker.note("WRONG", "scipy finds a higher point", f"{known}, against {enclosure}")
    if enclosure.sharp:
        report.verdict = "certified"
        check_certificate(asker, answer, enclosure)
        points = asker.ask(lambda: [[float(p[name]) for name in fit.space] for p in answer.maximizers], "maximizers")
        for point in points if isinstance(points, list) else ():
            if not abs(fit.log_f(point) - enclosure.upper) <= slack:  # rounding may cross an end of the support
                asker.note("unconfirmed", "scipy has another value at a maximizer", f"{fit.log_f(point)}, {enclosure}")
    return report
