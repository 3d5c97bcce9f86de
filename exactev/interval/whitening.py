"""Charts in which the coefficients of a regression are uncorrelated, so that boxes fit its likelihood."""

from dataclasses import replace

import numpy as np
from flint import fmpq

from exactev.arithmetic.rationals import from_float
from exactev.formula.algebra import add, linear_combination
from exactev.formula.graph import Node, name, number, walk
from exactev.formula.predictors import predictor_terms, with_plain_predictors
from exactev.formula.rewrite import substitute
from exactev.interval.chart import Chart, Region
from exactev.local.climbing import climbs

_BITS = 30  # of the numbers in a change of coordinates


def coefficients(chart: Chart) -> tuple[str, ...]:
    """The free coordinates that have a place in a linear predictor with others."""
    free = tuple(x for x in chart.free if x not in chart.logarithmic)
    sums = [add(*predictor_terms(part, free)).names for part in walk(chart.objective)] if len(free) > 1 else []
    return tuple(x for x in free if any(x in names and len(names) > 1 for names in sums))


def whitened(chart: Chart, block: tuple[str, ...], *, needs_a_maximum: bool = False) -> Chart | None:
    """With the block measured from the best point found, so that its information there is about the identity. The map
    is triangular with no zero on its diagonal, so it is one-to-one and onto. The block's bounds remain as margins."""
    ends = climbs(chart.objective, chart.names, *chart.sides, chart.region.margins) if block else []
    if not ends or (needs_a_maximum and not ends[0].converged):  # a path to infinity is best followed along an axis
        return None
    point = next((end for end in ends if end.converged), ends[0]).point  # far out, rounding may make a false best
    axes = [chart.names.index(x) for x in block]
    information = -chart.ascent.at(point)[1][np.ix_(axes, axes)]
    units = 1 / np.sqrt(information.diagonal())
    scaled = information * np.outer(units, units)
    if not np.isfinite(scaled).all() or np.linalg.eigvalsh(scaled)[0] < 1e-13:
        return None
    matrix = np.triu(units[:, None] * np.linalg.inv(np.linalg.cholesky(scaled)).T)
    change = {
        x: linear_combination(number(_short(start)), zip(map(_short, row), map(name, block), strict=True))
        for x, start, row in zip(block, point[axes].tolist(), matrix.tolist(), strict=True)
    }

    def in_these(formula: Node) -> Node:
        return with_plain_predictors(substitute(formula, change), block)

    margins = list(map(in_these, chart.region.margins))
    is_turned = np.array([[x in block and x in margin.names for x in chart.names] for margin in margins], dtype=bool)
    is_turned = is_turned.reshape(-1, len(chart.names))
    return replace(
        chart,
        objective=in_these(chart.objective),
        region=Region(chart.box_without_bounds(block), margins, list(map(in_these, chart.region.singular))),
        directions=None if chart.directions is None else np.where(is_turned, np.nan, chart.directions),
        originals={x: substitute(original, change) for x, original in chart.originals.items()},
        conditioned=lambda: in_these(chart.conditioned()),
        logarithmic=chart.logarithmic - set(block),
        parent=(chart, change),
    )


def _short(value: float) -> fmpq:
    fraction, exponent = np.frexp(value)
    return from_float(float(np.ldexp(np.rint(np.ldexp(fraction, _BITS)), exponent - _BITS)))
