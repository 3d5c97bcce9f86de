"""Ready likelihoods, each with its normalising constant.

Every model takes `timeout=` and `where=`, and holds fixed any parameter that is given by keyword.
"""

from collections.abc import Callable, Mapping
from types import MappingProxyType

from exactev.models.continuous import beta, cauchy, laplace, uniform
from exactev.models.correlations import correlation, standard_correlation
from exactev.models.counts import (
    binomial,
    capture_recapture,
    geometric,
    negative_binomial,
    poisson,
    two_binomials,
    two_rates,
)
from exactev.models.curves import curve
from exactev.models.families import distribution
from exactev.models.general import iid
from exactev.models.lifetimes import exponential, gamma, lognormal, pareto, weibull
from exactev.models.model import Model
from exactev.models.normals import normal, normal_mixture, one_way, paired, repeated_measures, two_normals, two_way
from exactev.models.regressions import linear, logistic, poisson_regression
from exactev.models.tables import conditional_odds_ratio, contingency, multinomial

__all__ = [
    "MODELS",
    "Model",
    "binomial",
    "two_binomials",
    "geometric",
    "negative_binomial",
    "poisson",
    "two_rates",
    "capture_recapture",
    "multinomial",
    "contingency",
    "conditional_odds_ratio",
    "normal",
    "paired",
    "two_normals",
    "one_way",
    "two_way",
    "repeated_measures",
    "normal_mixture",
    "correlation",
    "standard_correlation",
    "uniform",
    "laplace",
    "cauchy",
    "beta",
    "exponential",
    "weibull",
    "gamma",
    "lognormal",
    "pareto",
    "linear",
    "logistic",
    "poisson_regression",
    "curve",
    "iid",
    "distribution",
]

MODELS: Mapping[str, Callable[..., Model]] = MappingProxyType(
    {
        name: globals()[name] for name in __all__ if name.islower() and name != "distribution"
    }  # it takes no columns by name
)
