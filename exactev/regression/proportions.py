"""Beta regression."""

from typing import Any

from exactev.formula import stated
from exactev.formula.graph import name
from exactev.models.design import regression_model
from exactev.models.model import POSITIVE, Model, ready
from exactev.regression.links import in_every_row, read_link
from exactev.regression.rows import Rows
from exactev.regression.table import Table
from exactev.regression.variables import read_design, read_variables


@ready
def beta(
    formula: Any,
    data: Any,
    link: Any = "logit",
    *,
    precision_formula: Any = None,
    weights: Any = None,
    counts: Any = None,
    offset: Any = None,
    **options: Any,
) -> Model:
    """Proportions strictly between 0 and 1, with one `precision`, or one whose logarithm has its own formula."""
    table, mean = Table(data), read_link(link)
    variables = read_variables(formula, table, offset=offset, taken=(weights, counts))
    designs, y = [variables.design], variables.numbers
    y.require((y.numerators > 0) & (y.numerators < y.denominator), "it must be above 0 and below 1")
    if precision_formula is not None:
        designs.append(read_design(precision_formula, table, "log_precision"))
    phi = name("precision") if precision_formula is None else stated.exp(designs[1].in_row)
    rows, mu = Rows.of(table, designs, counts, weights, y=y), mean.of(designs[0])
    shapes = {"a": stated.mul(phi, stated.exp(mu["log_mu"])), "b": stated.mul(phi, stated.exp(mu["log_rest"]))}
    terms = ("loggamma(phi)", "-loggamma(a)", "-loggamma(b)", "(a - 1)*log(y)", "(b - 1)*log(1 - y)")
    likelihood = stated.exp(stated.add(*[rows.total(term, phi=phi, **shapes) for term in terms]))
    cuts = in_every_row([mean.positive, mean.below_one], designs[0], rows, stated.less)
    others = {"precision": POSITIVE} if precision_formula is None else {}
    return regression_model(likelihood, designs, options, others=others, cuts=cuts)
