"""Charts in which the coefficients of a regression are uncorrelated, so that boxes fit its likelihood."""

from dataclasses import replace

import numpy as np
from flint import fmpq

from exactev.arithmetic.rationals import from_float
from exactev.formula.algebra import add, linear_combination, mul, split_coefficient, terms_of
from exactev.formula.derivative import derivative
from exactev.formula.graph import ONE, ZERO, Node, column, name, number, walk
from exactev.formula.rewrite import substitute, transform
from exactev.interval.chart import Chart, Region
from exactev.local.climbing import climbs

_BITS = 30  # of the numbers in a change of coordinates


def coefficients(chart: Chart) -> tuple[str, ...]:
    """The free coordinates that have a place in a linear predictor with others."""
    free = tuple(x for x in chart.free if x not in chart.logarithmic)
    sums = [add(*_predictor_terms(part, free)).names for part in walk(chart.objective)] if len(free) > 1 else []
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
        return transform(substitute(formula, change), lambda part: _collected(part, block), within=lambda x: x.names)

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


def _collected(node: Node, block: tuple[str, ...]) -> Node:
    """A sum with each name of the block once in its linear terms, so that their range is exact."""
    if not (linear := _predictor_terms(node, block)):
        return node
    line = add(*linear)
    slopes = [mul(_as_column(derivative(line, x)), name(x)) for x in block]
    intercept = _as_column(substitute(line, dict.fromkeys(block, ZERO)))
    return add(intercept, *slopes, *[term for term in terms_of(node) if term not in linear])


def _predictor_terms(node: Node, block: tuple[str, ...]) -> list[Node]:
    """The terms of a sum that are affine in the block and hold no other name, if a slope differs between rows."""
    terms = [term for term in node.args if term.names <= set(block)] if node.op == "add" and node.rows else []
    linear = [term for term in terms if not any(derivative(term, x).names for x in term.names)]
    return linear if any(term.rows and term.names for term in linear) else []


def _as_column(node: Node) -> Node:
    """A rational combination of columns as one, whose totals with others are then numbers and cancel exactly."""
    parts = list(map(split_coefficient, terms_of(node)))
    if not node.rows or not all(part == ONE or part.op == "column" for _, part in parts):
        return node
    weighted = [
        [weight] * node.rows if part == ONE else [weight * x for x in part.data.values] for weight, part in parts
    ]
    return column(sum(row, fmpq(0)) for row in zip(*weighted, strict=True))
