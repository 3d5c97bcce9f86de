"""Regressions. Each has an intercept, and a coefficient named after each predictor."""

from typing import Any

from exactev.formula import stated
from exactev.formula.graph import Node, name
from exactev.models.counts import event_sample, log_binomials, trial_sample
from exactev.models.design import Design, over_rows, regression_model, residual_factors, sum_of_squares
from exactev.models.model import POSITIVE, Model, formula, ready
from exactev.models.normals import normal_density
from exactev.models.numbers import constant, read_flags, read_numbers
from exactev.models.sample import Sample


@ready
def linear(y: Any, predictors: Any, *, counts: Any = None, **options: Any) -> Model:
    """Linear regression with normal errors."""
    design = Design.of(predictors)
    sample = Sample.of(counts, y=read_numbers("y", y), **design.keyed)
    likelihood = normal_density(sample.size, sum_of_squares(sample, residual_factors(design, "y")))
    return regression_model(likelihood, [design], options, others={"sigma": POSITIVE})


@ready
def logistic(y: Any, predictors: Any, trials: Any = None, *, counts: Any = None, **options: Any) -> Model:
    """Logistic regression of outcomes 1 and 0, or of successes in `trials`."""
    design = Design.of(predictors)
    successes = read_flags("y", y) if trials is None else read_numbers("y", y)
    tries = constant("trials", 1) if trials is None else read_numbers("trials", trials)
    sample = trial_sample(successes, tries, counts, **design.keyed)
    return regression_model(
        stated.exp(stated.add(log_binomials(sample), logit_kernel(design, sample, "k"))), [design], options
    )


def logit_kernel(design: Design, sample: Sample, successes: str) -> Node:
    """The log-likelihood of successes in n trials, without its constant."""
    tried = sample.only(sample["n"].numerators > 0)
    return stated.subtract(design.score(sample, successes), over_rows(tried, "n*log(1 + exp(eta))", eta=design))


@ready
def poisson_regression(y: Any, predictors: Any, exposure: Any = 1, *, counts: Any = None, **options: Any) -> Model:
    """Counts whose mean is exposure * exp(linear predictor)."""
    design = Design.of(predictors)
    sample, factor = event_sample(read_numbers("y", y), read_numbers("exposure", exposure), counts, **design.keyed)
    kernel = poisson_kernel(design, sample, "x", name("t"))
    return regression_model(formula("exp(c + kernel)", c=factor, kernel=kernel), [design], options)


def poisson_kernel(design: Design, sample: Sample, count: str, exposure: Node | int = 1) -> Node:
    """The log-likelihood of counts with mean exposure * exp(predictor), without its constant."""
    return stated.subtract(design.score(sample, count), over_rows(sample, "t*exp(eta)", t=exposure, eta=design))
