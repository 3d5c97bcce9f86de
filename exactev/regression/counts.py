"""Regressions of counts that vary more than Poisson's."""

from typing import Any

from exactev.common.arguments import choose
from exactev.errors import InvalidInput
from exactev.formula import stated
from exactev.formula.graph import Node
from exactev.models import model
from exactev.models.design import Design, regression_model
from exactev.models.model import POSITIVE, Model, ready
from exactev.reading import read_rational
from exactev.regression.generalized import counted, poisson_terms
from exactev.regression.laws import LAWS
from exactev.regression.links import Link, at_predictor, check_exposure, in_every_row, read_link
from exactev.regression.rows import Rows
from exactev.regression.table import Table
from exactev.regression.variables import read_design, read_variables


def _size_and_odds(design: Design, link: Link, power: Any) -> dict[str, Node]:
    """A count with variance mu + alpha mu^power is the failures before `size` successes, each failure at these odds."""
    log_mu, exponent = link.of(design)["log_mu"], read_rational(power)
    log_odds = model.formula("log(alpha) + k*log_mu" if exponent != 1 else "log(alpha)", k=exponent - 1, log_mu=log_mu)
    size = model.formula("exp(k*log_mu)/alpha" if exponent != 2 else "1/alpha", k=2 - exponent, log_mu=log_mu)
    return {"size": size, "log_odds": log_odds}


def _reaches_zero(link: Link, power: Any) -> bool:
    """Whether the mean and the variance are both 0 at the link's edge, so that the count is surely 0 there."""
    return link.up_to_edge is stated.at_most and read_rational(power) > 0


def _negative_binomial_terms(design: Design, link: Link, rows: Rows, power: Any) -> Node:
    parts, positive = _size_and_odds(design, link, power), rows.only(rows["y"] > 0)
    exponent = read_rational(power)
    edge = link.positive if _reaches_zero(link, power) else None
    margin = None if 1 <= exponent <= 2 else edge
    size_vanishes = edge is not None and 1 <= exponent < 2  # where loggamma has no value, but log has -oo
    log_gamma = "(loggamma(1 + size) - log(size))" if size_vanishes else "loggamma(size)"

    def total(over: Rows, term: str, at_zero: str) -> Node:
        """With these powers the size or the odds are infinite at a mean of 0, so a term is given a value there."""
        if margin is None:
            return over.total(term, **parts)
        return over.total(f"piecewise(({term}, z > 0), ({at_zero}, z = 0))", z=at_predictor(margin, design), **parts)

    return stated.add(
        total(positive, f"loggamma(y + size) - {log_gamma}", "0"),
        total(positive, "y*log_odds", "log(0)"),
        total(rows, "-(y + size)*log(1 + exp(log_odds))", "0"),
        stated.negate(rows.log_factorials("y")),
    )


@ready
def negative_binomial(
    formula: Any,
    data: Any,
    link: Any = "log",
    *,
    power: Any = 2,
    weights: Any = None,
    counts: Any = None,
    offset: Any = None,
    exposure: Any = None,
    fractional: bool = False,
    **options: Any,
) -> Model:
    """Counts with mean mu and variance mu + alpha mu^power: NB2, or with `power=1` NB1."""
    table, mean = Table(data), read_link(link)
    variables = read_variables(formula, table, offset=offset, exposure=exposure, taken=(weights, counts))
    design = variables.design
    check_exposure(design, mean)
    rows = Rows.of(table, [design], counts, weights, y=counted(variables.numbers, fractional))
    cuts = in_every_row([mean.positive], design, rows, stated.at_most if _reaches_zero(mean, power) else stated.less)
    likelihood = stated.exp(_negative_binomial_terms(design, mean, rows, power))
    return regression_model(likelihood, [design], options, others={"alpha": POSITIVE}, cuts=cuts)


@ready
def zero_inflated(
    formula: Any,
    data: Any,
    family: str = "poisson",
    *,
    inflation_formula: Any = "1",
    inflation_link: str = "logit",
    power: Any = 2,
    weights: Any = None,
    counts: Any = None,
    offset: Any = None,
    exposure: Any = None,
    **options: Any,
) -> Model:
    """A count that is 0 with a chance that `inflation_formula` predicts, and else "poisson" or "negative_binomial"."""
    table, mean = Table(data), read_link("log")
    is_poisson = choose("family", family, {"poisson": True, "negative_binomial": False})
    if is_poisson and power != 2:
        raise InvalidInput('power= is for family="negative_binomial"')
    choose("inflation_link", inflation_link, LAWS)
    variables = read_variables(formula, table, offset=offset, exposure=exposure, taken=(weights, counts))
    design, inflation = variables.design, read_design(inflation_formula, table, "inflation")
    rows = Rows.of(table, [design, inflation], counts, weights, y=variables.numbers.whole())
    zeros, others = rows.only(rows["y"] == 0), rows.only(rows["y"] > 0)
    if is_poisson:
        positive, log_zero = poisson_terms(design, mean, others), stated.negate(mean.of(design)["mu"])
    else:
        positive = _negative_binomial_terms(design, mean, others, power)
        log_zero = model.formula("-size*log(1 + exp(log_odds))", **_size_and_odds(design, mean, power))
    chance = read_link(inflation_link).of(inflation)
    log_likelihood = stated.add(
        positive,
        rows.total("log_rest", **chance),
        zeros.total("log(exp(log_mu - log_rest) + exp(log_zero))", log_zero=log_zero, **chance),
    )
    dispersion = {} if is_poisson else {"alpha": POSITIVE}
    return regression_model(stated.exp(log_likelihood), [design, inflation], options, others=dispersion)
