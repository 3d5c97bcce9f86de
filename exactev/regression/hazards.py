"""Cox's proportional hazards."""

from dataclasses import replace
from itertools import groupby
from typing import Any

import numpy as np
from flint import fmpq

from exactev.arithmetic.risk_sets import Ratios, RiskSets
from exactev.common.arguments import choose
from exactev.errors import InvalidInput
from exactev.formula import stated
from exactev.formula.functions.risk_sets import LOG_RISK
from exactev.formula.graph import Node, name, number
from exactev.models.design import Design, regression_model
from exactev.models.model import Model, ready
from exactev.models.numbers import Numbers, constant
from exactev.models.sample import Sample
from exactev.regression.censored import read_events
from exactev.regression.columns import coded, plus
from exactev.regression.table import Table
from exactev.regression.variables import read_variables

PARTIAL = "partial"
_MOST_WRITTEN_TERMS = 400  # written out, a likelihood without a maximum shows how it rises


@ready
def cox(
    formula: Any,
    data: Any,
    *,
    events: Any = None,
    censored: Any = None,
    ties: str = "efron",
    strata: Any = None,
    entry: Any = None,
    weights: Any = None,
    offset: Any = None,
    **options: Any,
) -> Model:
    """The partial likelihood, with ties by "efron" or "breslow". A row is at risk after `entry`, until its time."""
    table, is_efron = Table(data), choose("ties", ties, {"efron": True, "breslow": False})
    taken = (events, censored, strata, entry, weights)
    variables = read_variables(formula, table, offset=offset, taken=taken, has_intercept=False)
    design, times = variables.design, variables.numbers
    if not design.columns:
        raise InvalidInput("a Cox model needs a predictor, since the baseline hazard is not a parameter")
    # Only differences between rows matter, and with one row's values taken off no exponential is needlessly large.
    centred = replace(design, columns={key: _centred(column) for key, column in design.columns.items()})
    columns = {"time": times, "event": read_events(table, events, censored), **centred.keyed}
    columns["weight"] = constant("weights", 1) if weights is None else table.numbers("weights", weights).positive()
    columns["offset"] = design.offset or constant("offset", 0)
    if entry is not None:
        columns["entry"] = table.numbers("entry", entry)
        times.require(plus(times, columns["entry"], -1).numerators > 0, "it must be after the row's time of entry")
    if strata is not None:
        labels = table.given("strata", strata)
        columns["stratum"] = Numbers(labels, coded(labels)[1])
    sample = Sample.of(**columns)
    if not sample["event"].numerators.any():
        raise InvalidInput("no event was seen, so the partial likelihood is constant")
    sets, coefficients = _risk_sets(sample, centred, is_efron), tuple(map(name, design.columns))
    is_short = sum(sets.last) < _MOST_WRITTEN_TERMS
    denominator = _written_out(sets, coefficients) if is_short else Node(LOG_RISK, coefficients, (sets, ()))
    seen = sample.only(sample["event"].numerators > 0)
    likelihood = stated.exp(stated.subtract(centred.score(seen, "weight"), denominator))
    return regression_model(likelihood, [design], options, kind=PARTIAL)


def _centred(column: Numbers) -> Numbers:
    middle = int(np.sort(column.numerators)[len(column) // 2])
    return plus(column, Numbers(constant("", 0).cells, np.array([middle], dtype=object), column.denominator), -1)


def _risk_sets(sample: Sample, design: Design, is_efron: bool) -> RiskSets:
    size, has_entry = sample.size, "entry" in sample.columns
    stratum = sample["stratum"].numerators if "stratum" in sample.columns else np.zeros(size, np.int64)
    times, entries = sample["time"], sample["entry" if has_entry else "time"]
    both = [one.numerators.astype(object) * other.denominator for one, other in ((times, entries), (entries, times))]
    time, entry = np.unique(np.concatenate(both), return_inverse=True)[1].reshape(2, size)
    # Latest first, and at one time the events last: then a risk set is a leading part, with or without its events.
    order = np.lexsort((sample["event"].numerators, -time, stratum))
    stratum, time, entry, sample = stratum[order], time[order], entry[order], sample.only(order)
    by_entry, starts = np.lexsort((-entry, stratum)), np.flatnonzero(np.diff(stratum, prepend=-1))
    keys, weights = (stratum * 2 * size - entry)[by_entry], sample["weight"].numerators.tolist()
    terms = []
    for (place, moment), group in groupby(np.flatnonzero(sample["event"].numerators), lambda i: (stratum[i], time[i])):
        rows, start = list(map(int, group)), starts[place]
        waiting = int(np.searchsorted(keys, place * 2 * size - moment, "right")) - 1
        ends = rows[-1], rows[0] - 1 if rows[0] > start else -1, waiting if waiting >= start else -1
        steps = len(rows) if is_efron else 1
        multiple = sum(weights[row] for row in rows), sample["weight"].denominator * steps
        terms += [(*ends, (step, steps), multiple) for step in range(steps)]

    def ratios(key: str) -> Ratios:
        return tuple(sample[key].numerators.tolist()), sample[key].denominator

    predictors = tuple(map(ratios, list(design.keyed)[: len(design.columns)]))
    orders = tuple(starts.tolist()), tuple(by_entry.tolist()) if has_entry else ()
    return RiskSets(predictors, ratios("offset"), ratios("weight"), *orders, *zip(*terms, strict=True))


def _written_out(sets: RiskSets, coefficients: tuple[Node, ...]) -> Node:
    def score(row: int, share: fmpq) -> Node:
        offset, weight, *values = (fmpq(each[row], unit) for each, unit in (sets.offsets, sets.weights, *sets.columns))
        terms = [stated.mul(number(x), b) for x, b in zip(values, coefficients, strict=True) if x]
        return stated.mul(number(share * weight), stated.exp(stated.add(number(offset), *terms)))

    logarithms = []
    for k, multiple in enumerate(sets.multiples):
        scores = [score(row, share) for row, share in sets.members(k).items()]
        logarithms.append(stated.mul(number(fmpq(*multiple)), stated.log(stated.add(*scores))))
    return stated.add(*logarithms)
