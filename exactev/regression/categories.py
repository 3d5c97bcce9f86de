"""Regressions of a response that is one of several categories."""

from dataclasses import replace
from itertools import pairwise
from typing import Any

from exactev.common.arguments import choose
from exactev.errors import InvalidInput
from exactev.formula import stated
from exactev.formula.graph import name
from exactev.models import model
from exactev.models.cells import Cells, suffixes
from exactev.models.design import coefficient_names, regression_model
from exactev.models.model import REAL, Model, check_parameter_count, ready
from exactev.models.numbers import Numbers, read_numbers
from exactev.regression.columns import coded
from exactev.regression.laws import LAWS
from exactev.regression.rows import Rows
from exactev.regression.table import Table
from exactev.regression.variables import read_variables


def _categories(cells: Cells, order: Any) -> tuple[list[Any], Numbers]:
    labels, places = coded(cells, order)
    check_parameter_count(len(labels))
    if len(labels) < 2:
        raise InvalidInput(f"{cells.name} has one category only, so there is nothing to predict")
    return labels, Numbers(cells, places)


def _declared(table: Table, cells: Cells, *, ordered: bool) -> list[Any] | None:
    return table.declared_levels(cells.name, ordered=ordered) if cells.name in table.columns else None


@ready
def ordered(
    formula: Any,
    data: Any,
    link: str = "logit",
    *,
    levels: Any = None,
    weights: Any = None,
    counts: Any = None,
    offset: Any = None,
    **options: Any,
) -> Model:
    """Ordered categories: the chance of the k-th or a lower one is F(cut_k - predictor). The cuts are the intercepts.

    Numbers are in their own order. Words need `levels`, lowest first, or an ordered categorical column.
    """
    table, law = Table(data), choose("link", link, LAWS)
    variables = read_variables(formula, table, offset=offset, taken=(weights, counts), has_intercept=False)
    design, cells = variables.design, variables.cells
    if (order := _declared(table, cells, ordered=True) if levels is None else levels) is None:
        if cells.are_words():
            raise InvalidInput(f'the order of {cells.name} is not known; give it, as in levels=["low", "mid", "high"]')
        numbers = read_numbers(cells.name, cells).numerators
        order = [cells[row] for row in numbers.argsort()]
    labels, places = _categories(cells, order)
    rows = Rows.of(table, [design], counts, weights, y=places)
    cuts = [name(f"cut{place}") for place in range(1, len(labels))]
    gaps = [stated.subtract(upper, lower) for lower, upper in pairwise(cuts)]
    kinds = [(law.log_cdf, cuts[0], 0), *zip([law.log_between] * len(gaps), cuts, gaps, strict=False)]
    terms = [
        rows.only(rows["y"] == place).total(term, z=stated.subtract(cut, design.in_row), gap=gap)
        for place, (term, cut, gap) in enumerate([*kinds, (law.log_sf, cuts[-1], 0)])
    ]
    rising = [stated.less(lower, upper) for lower, upper in pairwise(cuts)]
    others = {cut.data: REAL for cut in cuts}
    return regression_model(stated.exp(stated.add(*terms)), [design], options, others=others, cuts=rising)


@ready
def multinomial(
    formula: Any, data: Any, *, levels: Any = None, weights: Any = None, counts: Any = None, **options: Any
) -> Model:
    """Unordered categories: the log odds of each against the first has its own coefficients, such as y_b_x."""
    table = Table(data)
    variables = read_variables(formula, table, taken=(weights, counts))
    cells = variables.cells
    labels, places = _categories(cells, _declared(table, cells, ordered=False) if levels is None else levels)
    check_parameter_count((len(labels) - 1) * len(variables.design.columns))
    (stem,), (first, *others) = coefficient_names([cells.name]), suffixes(labels)
    designs = [replace(variables.design.prefixed(f"{stem}_{each}"), role=f"{each} against {first}") for each in others]
    rows = Rows.of(table, designs, counts, weights, y=places, one=Numbers(cells, places.numerators * 0 + 1))
    scores = [design.score(rows.only(rows["y"] == place).sample, "one") for place, design in enumerate(designs, 1)]
    normaliser = rows.total("log(1 + odds)", odds=stated.add(*[stated.exp(design.in_row) for design in designs]))
    likelihood = model.formula("exp(score - normaliser)", score=rows.scaled(stated.add(*scores)), normaliser=normaliser)
    return regression_model(likelihood, designs, options, tested=len(designs))
