"""Regressions of a response that is sometimes known only to lie in a range: Tobit, and accelerated failure times."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

import numpy as np

from exactev.common.arguments import choose
from exactev.errors import InvalidInput
from exactev.formula import stated
from exactev.formula.graph import ONE, Node, name
from exactev.models.design import Design, regression_model
from exactev.models.model import POSITIVE, Model, ready
from exactev.models.numbers import Numbers, constant, read_numbers
from exactev.regression.columns import plus
from exactev.regression.laws import LEAST_EXTREME, LOGISTIC, NORMAL, Law
from exactev.regression.rows import Rows
from exactev.regression.table import Table
from exactev.regression.variables import read_design, read_variables

DISTRIBUTIONS = {"weibull": LEAST_EXTREME, "exponential": LEAST_EXTREME, "lognormal": NORMAL, "loglogistic": LOGISTIC}


class _Errors:
    """The transformed response is the predictor plus `scale` times a standard error term."""

    def __init__(self, law: Law, design: Design, scale: Node, transform: Callable[[Node], Node]) -> None:
        self.law, self.design, self.scale, self.transform = law, design, scale, transform

    def _z(self, key: str) -> Node:
        return stated.divide(stated.subtract(self.transform(name(key)), self.design.in_row), self.scale)

    def at_or_above(self, rows: Rows, is_exact: Any, is_above: Any) -> Node:
        """A density is the hazard times the survival function. Where the hazard is simple, all rows make one sum."""
        exact, hazard = rows.only(is_exact), self.law.log_hazard
        return stated.add(
            exact.total(hazard or self.law.log_density, z=self._z("y")),
            exact.total("-log(s)", s=self.scale),
            self.above(rows.only(is_above | is_exact if hazard else is_above), "y"),
        )

    def above(self, rows: Rows, key: str) -> Node:
        return rows.total(self.law.log_sf, z=self._z(key))

    def below(self, rows: Rows, key: str) -> Node:
        return rows.total(self.law.log_cdf, z=self._z(key))

    def between(self, rows: Rows, lower: str, upper: str) -> Node:
        width = stated.subtract(self.transform(name(upper)), self.transform(name(lower)))
        return rows.total(self.law.log_between, z=self._z(lower), gap=stated.divide(width, self.scale))


@ready
def tobit(
    formula: Any,
    data: Any,
    *,
    left: Any = 0,
    right: Any = None,
    weights: Any = None,
    counts: Any = None,
    offset: Any = None,
    **options: Any,
) -> Model:
    """Normal regression in which a response at the limit `left` or `right` stands for any value beyond it."""
    table = Table(data)
    variables = read_variables(formula, table, offset=offset, taken=(left, right, weights, counts))
    rows = Rows.of(table, [variables.design], counts, weights, y=variables.numbers)
    y, at_limit = rows.sample["y"], {}
    for side, limit, sign in (("left", left, 1), ("right", right, -1)):
        margin = np.ones(len(y)) if limit is None else sign * plus(y, table.numbers(side, limit), -1).numerators
        y.require(margin >= 0, f"it lies beyond the limit {side}=; move that, or pass {side}=None")
        at_limit[side] = margin == 0
    y.require(~(at_limit["left"] & at_limit["right"]), "it is at both limits; left= must be below right=")
    errors = _Errors(NORMAL, variables.design, name("sigma"), lambda y: y)
    log_likelihood = stated.add(
        errors.at_or_above(rows, ~(at_limit["left"] | at_limit["right"]), at_limit["right"]),
        errors.below(rows.only(at_limit["left"]), "y"),
    )
    return regression_model(stated.exp(log_likelihood), [variables.design], options, others={"sigma": POSITIVE})


@ready
def aft(
    formula: Any,
    data: Any,
    distribution: str = "weibull",
    *,
    events: Any = None,
    censored: Any = None,
    upper: Any = None,
    entry: Any = None,
    scale_formula: Any = None,
    weights: Any = None,
    counts: Any = None,
    offset: Any = None,
    **options: Any,
) -> Model:
    """log time = predictor + scale * error, for "weibull", "exponential", "lognormal" or "loglogistic" times.

    With `upper`, each event came between the response, which may be 0, and that time, which may be infinite. A row is
    observed only from its time of `entry` on.
    """
    table, law = Table(data), choose("distribution", distribution, DISTRIBUTIONS)
    is_exponential = choose("distribution", distribution, {key: key == "exponential" for key in DISTRIBUTIONS})
    if is_exponential and scale_formula is not None:
        raise InvalidInput('an exponential time has the scale 1; use distribution="weibull" with scale_formula=')
    if upper is not None and (events is not None or censored is not None):
        raise InvalidInput("upper= says which times are censored; leave out events= and censored=")
    variables = read_variables(formula, table, offset=offset, taken=(events, censored, upper, entry, weights, counts))
    designs, y = [variables.design], variables.numbers
    if scale_formula is not None:
        designs.append(read_design(scale_formula, table, "log_scale"))
    if upper is None:
        ends = {"y": y.positive(), "upper": y, "bounded": read_events(table, events, censored)}
    else:
        ends = {"y": y.not_negative(), **_upper_ends(table, upper)}
    rows = Rows.of(table, designs, counts, weights, entry=read_entry(table, entry, y), **ends)
    width, is_bounded = plus(rows.sample["upper"], rows.sample["y"], -1).numerators, rows["bounded"] > 0
    rows.sample["upper"].require(
        ~is_bounded | ((width >= 0) & (rows["upper"] > 0)), "it must be above 0, and not below the response"
    )
    has_scale = not is_exponential and scale_formula is None
    scale = name("scale") if has_scale else ONE if is_exponential else stated.exp(designs[1].in_row)
    errors, exact, started = (
        _Errors(law, designs[0], scale, stated.log),
        rows.only(is_bounded & (width == 0)),
        rows["y"] > 0,
    )
    log_likelihood = stated.add(
        errors.at_or_above(rows, is_bounded & (width == 0), ~is_bounded & started),
        stated.negate(exact.scaled(exact.sample.log_sum("y"))),
        errors.below(rows.only(is_bounded & ~started), "upper"),
        errors.between(rows.only(is_bounded & started & (width > 0)), "y", "upper"),
        stated.negate(errors.above(rows.only(rows["entry"] > 0), "entry")),
    )
    return regression_model(
        stated.exp(log_likelihood), designs, options, others={"scale": POSITIVE} if has_scale else {}
    )


def read_events(table: Table, events: Any, censored: Any) -> Numbers:
    """1 for a time at which the event was seen, and 0 for one that it came after."""
    if events is not None and censored is not None:
        raise InvalidInput("give events= or censored=, not both")
    if censored is not None:
        return plus(constant("events", 1), table.flags("censored", censored), -1)
    return constant("events", 1) if events is None else table.flags("events", events)


def read_entry(table: Table, entry: Any, times: Numbers) -> Numbers:
    if entry is None:
        return constant("entry", 0)
    entries = table.numbers("entry", entry).not_negative()
    times.require(plus(times, entries, -1).numerators >= 0, "it is before the row's time of entry")
    return entries


def _upper_ends(table: Table, upper: Any) -> dict[str, Numbers]:
    cells = table.given("upper", upper)
    is_bounded = np.array([str(each).strip().lower() not in ("inf", "infinity", "oo") for each in cells])
    finite = replace(
        cells, entries=[each if kept else type(each)(0) for each, kept in zip(cells, is_bounded, strict=True)]
    )
    return {"upper": read_numbers("upper", finite), "bounded": Numbers(cells, is_bounded.astype(np.int64))}
