"""Regressions from a formula and a data frame, such as `glm("y ~ x + C(g)", data, family="poisson")`.

Each returns a `Model`, and like the ready models takes `timeout=`, `where=` and parameters to hold fixed. An argument
for a column, such as `weights=`, is the name of one in the data, or its values.
"""

from exactev.regression.categories import multinomial, ordered
from exactev.regression.censored import aft, tobit
from exactev.regression.counts import negative_binomial, zero_inflated
from exactev.regression.generalized import glm
from exactev.regression.hazards import cox
from exactev.regression.proportions import beta
from exactev.regression.random_effects import meta_analysis, random_intercept

__all__ = [
    "aft",
    "beta",
    "cox",
    "glm",
    "meta_analysis",
    "multinomial",
    "negative_binomial",
    "ordered",
    "random_intercept",
    "tobit",
    "zero_inflated",
]
