"""Generalized linear models."""

from collections.abc import Callable
from typing import Any, NamedTuple

from exactev.common.arguments import choose
from exactev.errors import InvalidInput
from exactev.formula import stated
from exactev.formula.graph import Node
from exactev.models.design import Design, regression_model, residual_factors, sum_of_squares
from exactev.models.model import POSITIVE, Model, formula, ready
from exactev.models.normals import normal_density
from exactev.models.numbers import Numbers, constant
from exactev.models.regressions import logit_kernel, poisson_kernel
from exactev.regression.columns import plus
from exactev.regression.links import Link, check_exposure, in_every_row, read_link
from exactev.regression.rows import Rows
from exactev.regression.table import Table
from exactev.regression.variables import read_variables


def _gaussian(design: Design, link: Link, rows: Rows) -> Node:
    weighted = rows.weighted("w")
    if link.power == 1:
        squares = weighted.scaled(sum_of_squares(weighted.sample, residual_factors(design, "y")))
    else:
        squares = weighted.total("(y - mu)^2", **link.of(design))
    return formula(
        "density + c/2", density=normal_density(rows.sample.size, squares).args[0], c=rows.sample.log_sum("w")
    )


def _gamma(design: Design, link: Link, rows: Rows) -> Node:
    weighted = rows.weighted("w")
    return formula(
        "n*shape*log(shape) + shape*(c - misfit) - gammas - log_y",
        n=weighted.size,
        c=weighted.scaled(stated.add(weighted.sample.log_sum("w"), weighted.sample.log_sum("y"))),
        misfit=weighted.total("log_mu + y/mu", **link.of(design)),
        gammas=rows.total("loggamma(w*shape)"),
        log_y=rows.sample.log_sum("y"),
    )


def _inverse_gaussian(design: Design, link: Link, rows: Rows) -> Node:
    return formula(
        "n/2*log(shape/(2*pi)) + (log_w - 3*log_y - shape*misfit)/2",
        n=rows.size,
        log_w=rows.sample.log_sum("w"),
        log_y=rows.sample.log_sum("y"),
        misfit=rows.weighted("w").total("y*(1/mu - 1/y)^2", **link.of(design)),
    )


def poisson_terms(design: Design, link: Link, rows: Rows) -> Node:
    if link.power == 0:
        kernel = rows.scaled(poisson_kernel(design, rows.sample, "y"))
    else:
        mean = link.of(design)
        kernel = stated.subtract(rows.only(rows["y"] > 0).total("y*log_mu", **mean), rows.total("mu", **mean))
    return stated.subtract(kernel, rows.log_factorials("y"))


def _binomial(design: Design, link: Link, rows: Rows) -> Node:
    if link == read_link("logit"):
        kernel = rows.scaled(logit_kernel(design, rows.sample, "y"))
    else:
        mean = link.of(design)
        successes, failures = rows.only(rows["y"] > 0), rows.only(rows["rest"] > 0)
        kernel = stated.add(successes.total("y*log_mu", **mean), failures.total("rest*log_rest", **mean))
    n, y, rest = map(rows.log_factorials, ("n", "y", "rest"))
    return formula("n - y - rest + kernel", n=n, y=y, rest=rest, kernel=kernel)


class Family(NamedTuple):
    """`dispersion` names its one further parameter. `variance` is the variance function, in mu."""

    log_likelihood: Callable[[Design, Link, Rows], Node]
    link: str
    variance: str
    dispersion: str | None = None


FAMILIES = {
    "gaussian": Family(_gaussian, "identity", "1", "sigma"),
    "binomial": Family(_binomial, "logit", "mu*(1 - mu)"),
    "poisson": Family(poisson_terms, "log", "mu"),
    "gamma": Family(_gamma, "inverse", "mu^2", "shape"),
    "inverse_gaussian": Family(_inverse_gaussian, "inverse_squared", "mu^3", "shape"),
}


@ready
def glm(
    formula: Any,
    data: Any,
    family: str = "gaussian",
    link: Any = None,
    *,
    trials: Any = None,
    weights: Any = None,
    counts: Any = None,
    offset: Any = None,
    exposure: Any = None,
    fractional: bool = False,
    **options: Any,
) -> Model:
    """A generalized linear model: "gaussian", "binomial", "poisson", "gamma" or "inverse_gaussian".

    `weights` divide each row's dispersion, and `counts` say how often it was seen. With `fractional`, a binomial or
    Poisson response need not be whole.
    """
    table, kind = Table(data), choose("family", family, FAMILIES | {"normal": FAMILIES["gaussian"]})
    variables = read_variables(formula, table, offset=offset, exposure=exposure, taken=(trials, weights, counts))
    design, y, mean = variables.design, variables.numbers, read_link(kind.link if link is None else link)
    check_exposure(design, mean)
    is_binomial, is_gaussian = kind is FAMILIES["binomial"], kind is FAMILIES["gaussian"]
    if trials is not None and not is_binomial:
        raise InvalidInput('trials= is for family="binomial"')
    if kind.dispersion is None:
        columns = _outcomes(y, table, trials, fractional) if is_binomial else {"y": counted(y, fractional)}
        rows = Rows.of(table, [design], counts, weights, **columns)
    else:
        precision = constant("weights", 1) if weights is None else table.numbers("weights", weights).positive()
        rows = Rows.of(table, [design], counts, None, y=y if is_gaussian else y.positive(), w=precision)
    if not is_gaussian:
        seen = rows.only(rows["n"] > 0) if is_binomial else rows  # a row without trials is no observation
        cuts = in_every_row([mean.positive], design, seen, mean.up_to_edge if kind.dispersion is None else stated.less)
        if is_binomial:  # a chance of 1 is a pole of no link's inverse
            cuts += in_every_row([mean.below_one], design, seen, stated.at_most)
    elif mean.power in (1, None):
        cuts = []
    else:  # a normal mean may be negative, wherever the link has a value
        cuts = in_every_row([mean.positive], design, rows, stated.unequal if mean.power == -1 else mean.up_to_edge)
    others = {} if kind.dispersion is None else {kind.dispersion: POSITIVE}
    likelihood = stated.exp(kind.log_likelihood(design, mean, rows))
    return regression_model(likelihood, [design], options, others=others, cuts=cuts)


def counted(y: Numbers, fractional: bool = False) -> Numbers:
    return y.not_negative() if fractional else y.whole()


def _outcomes(y: Numbers, table: Table, trials: Any, fractional: bool) -> dict[str, Numbers]:
    n = constant("trials", 1) if trials is None else counted(table.numbers("trials", trials), fractional)
    rest = plus(n, counted(y, fractional), -1)
    rule = "it must be 1 or 0, unless trials= is given" if trials is None else "it is more than the number of trials"
    y.require(rest.numerators >= 0, rule)
    return {"y": y, "n": n, "rest": rest}
