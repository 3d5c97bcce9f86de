"""Linear models with a normal random effect: an intercept for each group, and the effect of each study."""

from collections import defaultdict
from collections.abc import Sequence
from itertools import combinations_with_replacement
from math import prod
from typing import Any

import numpy as np
from flint import fmpq, fmpq_mat, fmpq_poly

from exactev.arithmetic.polynomial_matrices import eliminated, over_one_denominator
from exactev.budget import check_time
from exactev.errors import InvalidInput
from exactev.formula import stated
from exactev.formula.graph import Node, name, number
from exactev.models import model
from exactev.models.cells import levels
from exactev.models.design import Design, completed_squares, regression_model, residual_factors
from exactev.models.model import FULL, NOT_NEGATIVE, POSITIVE, Model, ready
from exactev.models.sample import Sample
from exactev.regression.columns import times
from exactev.regression.rows import Rows
from exactev.regression.table import Table
from exactev.regression.variables import read_variables

RESTRICTED = "restricted"
_COLLINEAR = "the predictors are collinear, so there is no restricted likelihood; leave one out, or pass reml=False"


@ready
def random_intercept(
    formula: Any, data: Any, groups: Any, *, reml: bool = False, offset: Any = None, **options: Any
) -> Model:
    """Normal regression with an intercept for each group, whose variance is `ratio` times sigma^2.

    A group of n rows has the covariance sigma^2 (I + ratio J). So its residuals count only by their squares about their
    mean, and by n mean^2 / (1 + n ratio), and all groups of one size add up to one quadratic form.
    """
    table, kind = Table(data), _kind(reml)
    variables = read_variables(formula, table, offset=offset, taken=(groups,))
    design, labels = variables.design, table.given("groups", groups)
    sample, factors = Sample.of(y=variables.numbers, **design.keyed), residual_factors(design, "y")
    members = list(levels(labels).values())
    if len(labels) != sample.size or not 1 < len(members) < sample.size:
        raise InvalidInput(f"{labels.name} must have a label for each row, with two groups or more, not all of one row")
    matrix = np.column_stack([sample[key].numerators.astype(object) for key in factors])
    denominators = [sample[key].denominator for key in factors]
    sums = defaultdict(list)
    for rows in members:
        sums[len(rows)].append(matrix[rows].sum(axis=0))
    between = {size: _products(each, denominators) / size for size, each in sorted(sums.items())}
    within = _products(matrix, denominators) - sum(between.values(), fmpq_mat(len(factors), len(factors)))
    spreads = {size: model.formula("1 + n*ratio", n=size) for size in between}
    squares = [stated.divide(_form(between[size], factors), spreads[size]) for size in between]
    log_determinants = [stated.mul(number(len(sums[size])), stated.log(spreads[size])) for size in between]
    freedom = sample.size - len(design.columns) * reml
    if reml and design.columns:
        parts = [(fmpq(0), within), *[(fmpq(size), each) for size, each in between.items()]]
        log_determinants.append(_log_determinant(parts, len(design.columns), name("ratio")))
    likelihood = model.formula(
        "exp(-n/2*log(2*pi) - n*log(sigma) - determinants/2 - squares/(2*sigma^2))",
        n=freedom,
        determinants=stated.add(*log_determinants),
        squares=stated.add(_form(within, factors), *squares),
    )
    others = {"sigma": POSITIVE, "ratio": NOT_NEGATIVE}
    return regression_model(likelihood, [design], options, others=others, kind=kind)


@ready
def meta_analysis(
    formula: Any,
    data: Any,
    *,
    variances: Any = None,
    standard_errors: Any = None,
    reml: bool = False,
    offset: Any = None,
    **options: Any,
) -> Model:
    """Each study's estimate is normal about the predictor, with its known variance plus tau2. "y ~ 1" pools them."""
    if (variances is None) == (standard_errors is None):
        raise InvalidInput("give the studies' variances= or their standard_errors=, and not both")
    table, kind = Table(data), _kind(reml)
    variables = read_variables(formula, table, offset=offset, taken=(variances, standard_errors))
    if variances is None:
        errors = table.numbers("standard_errors", standard_errors).positive()
        variances = times(errors, errors)
    design = variables.design
    rows = Rows.of(table, [design], None, None, y=variables.numbers, v=table.numbers("variances", variances).positive())
    terms = [rows.total("log(2*pi) + log(v + tau2)"), rows.total("(y - eta)^2/(v + tau2)", eta=design)]
    if reml and design.columns:
        terms += [_studies_determinant(design, rows), model.formula("-p*log(2*pi)", p=len(design.columns))]
    likelihood = model.formula("exp(-total/2)", total=stated.add(*terms))
    return regression_model(likelihood, [design], options, others={"tau2": NOT_NEGATIVE}, kind=kind)


def _kind(reml: Any) -> str:
    if reml not in (True, False):
        raise InvalidInput(f"reml is True or False, not {reml!r}")
    return RESTRICTED if reml else FULL


def _studies_determinant(design: Design, rows: Rows) -> Node:
    keys = list(design.factors)[: len(design.columns)]
    if len(keys) == 1 and rows[keys[0]].any():
        return stated.log(rows.total("x^2/(v + tau2)", x=name(keys[0])))
    denominators, parts = [rows.sample[key].denominator for key in keys], []
    for (numerator,), _ in rows.sample.tally("v"):
        studies, weight = rows.only(rows["v"] == numerator), fmpq(rows.sample["v"].denominator, numerator)
        matrix = np.column_stack([studies[key].astype(object) for key in keys])
        parts.append((weight, _products(matrix, denominators) * weight))
    return _log_determinant(parts, len(keys), name("tau2"))


def _products(numerators: Any, denominators: Sequence[int]) -> fmpq_mat:
    """The sums of products of columns."""
    check_time()
    matrix = fmpq_mat([list(map(int, row)) for row in numerators])
    scales = fmpq_mat(len(denominators), len(denominators))
    for place, denominator in enumerate(denominators):
        scales[place, place] = fmpq(1, denominator)
    return scales * (matrix.transpose() * matrix) * scales


def _form(products: fmpq_mat, factors: dict[str, Node]) -> Node:
    pairs = combinations_with_replacement(enumerate(factors), 2)
    return completed_squares({(a, b): products[i, j] for (i, a), (j, b) in pairs}, factors)


def _log_determinant(parts: list[tuple[fmpq, fmpq_mat]], size: int, t: Node) -> Node:
    """log det of the sum of M / (1 + rate t), in the first `size` rows and columns of each (rate, M).

    By the Cauchy-Binet formula its numerator, over the product of (1 + rate t)^rank M, has no negative coefficient.
    """
    lines = [fmpq_poly([1, rate]) for rate, _ in parts]
    blocks = [fmpq_mat([[matrix[i, j] for j in range(size)] for i in range(size)]) for _, matrix in parts]
    triangle = eliminated(over_one_denominator(list(zip(lines, blocks, strict=True)))[0])
    if triangle is None or (determinant := triangle[-1][-1]).is_zero():
        raise InvalidInput(_COLLINEAR)
    ranks = [block.rank() for block in blocks]
    top = determinant // prod(
        [line ** (size - rank) for line, rank in zip(lines, ranks, strict=True)], start=fmpq_poly([1])
    )
    powers = [stated.mul(number(c / top[0]), stated.power(t, number(k))) for k, c in enumerate(top.coeffs()) if k and c]
    below = [model.formula("-r*log(1 + c*t)", r=r, c=c, t=t) for (c, _), r in zip(parts, ranks, strict=True) if c and r]
    return stated.add(stated.log(number(top[0])), stated.log(stated.add(number(1), *powers)), *below)
