"""Finding coordinates in which log f is concave for each value of the others, and making them uncorrelated."""

from collections.abc import Iterable
from dataclasses import replace
from typing import NamedTuple

import numpy as np
from flint import fmpq

from exactev.analysis.curvature import is_concave_in
from exactev.arithmetic.rationals import from_float
from exactev.formula.algebra import add, linear_combination, mul, split_coefficient, terms_of
from exactev.formula.derivative import derivative
from exactev.formula.forms import linear_form, singular_parts
from exactev.formula.graph import ONE, ZERO, Node, column, name, number
from exactev.formula.programs import Floats, Program
from exactev.formula.rewrite import substitute, transform
from exactev.formula.signs import NULL
from exactev.formula.sums import distributed
from exactev.interval.chart import Chart, FloatBox, Region
from exactev.region.knowledge import Knowledge

_BITS = 30  # of the numbers in a change of coordinates


class Terms(NamedTuple):
    """log f as a sum: terms that are concave in the block, other terms that hold it, and those that do not."""

    concave: Node
    other: Node
    free: Node


def terms_by_curvature(chart: Chart, block: tuple[str, ...]) -> Terms:
    """With the block ranging over all the reals."""
    signs = Knowledge.of_box(_unbounded(chart, block)).signs
    terms = terms_of(distributed(chart.objective))
    free = add(*[term for term in terms if term.names.isdisjoint(block)])
    varying = [term for term in terms if not term.names.isdisjoint(block)]
    if is_concave_in(add(*varying), block, signs):
        return Terms(add(*varying), ZERO, free)
    other = [term for term in varying if not is_concave_in(term, block, signs)]
    return Terms(add(*[term for term in varying if term not in other]), add(*other), free)


def _unbounded(chart: Chart, block: Iterable[str]) -> FloatBox:
    return chart.region.box | dict.fromkeys(block, (-np.inf, np.inf))


def concave_block(chart: Chart) -> tuple[str, ...]:
    """Coordinates in which log f is analytic and concave on all the reals, whatever the others are; or if they
    are more, those in which it is concave but for terms that are bounded above. It may be empty."""
    bound = frozenset().union(*[margin.names for margin in chart.region.margins])
    free = [x for x, sides in chart.region.box.items() if np.isinf(sides).all() and x not in bound]
    plain, limited = tuple(x for x in free if x not in chart.logarithmic), _only_limited(chart, bound)
    block: tuple[str, ...] = ()
    for more in (plain + limited, plain, *[(x,) for x in (*plain, *limited, *free)]):
        if not set(more) <= set(block) and terms_by_curvature(chart, grown := (*{*block, *more},)).other == ZERO:
            block = tuple(x for x in (*free, *limited) if x in grown)
    larger = (x for x in (plain + limited, plain) if len(x) > len(block) and _has_a_majorant(chart, x))
    block = next(larger, block)
    # The plain search is quicker for scales alone, and for one bounded coordinate.
    is_slight = len(block) == 1 and np.isfinite(chart.region.box[block[0]]).all()
    return () if is_slight or chart.logarithmic.issuperset(block) else block


def _only_limited(chart: Chart, bound: frozenset[str]) -> tuple[str, ...]:
    """Those whose constraints are linear, and beyond which log f goes on."""
    candidates = bound - chart.logarithmic
    signs = Knowledge.of_box(_unbounded(chart, candidates)).structural_signs
    obstacles = [part for part in (*singular_parts(chart.objective), *chart.region.singular) if signs(part) & NULL]
    obstacles += [margin for margin in chart.region.margins if linear_form(margin) is None]
    return tuple(x for x in chart.names if x in candidates and not any(x in part.names for part in obstacles))


def _has_a_majorant(chart: Chart, block: tuple[str, ...]) -> bool:
    terms, (lo, hi), is_in = terms_by_curvature(chart, block), chart.sides, np.isin(chart.names, block)
    middle = np.nan_to_num(lo / 2 + hi / 2, posinf=1, neginf=-1).clip(lo, hi)
    ends = [np.where(is_in, end, middle)[None] for end in (-np.inf, np.inf)]
    return Program([terms.other], chart.names).intervals(*ends).hi.item() < np.inf and terms.concave.names >= set(block)


def whitened(chart: Chart, block: tuple[str, ...], point: Floats) -> Chart | None:
    """With the block measured from the point, so that its information there is about the identity. The map is
    triangular with no zero on its diagonal, so it is one-to-one and onto. The block's bounds remain as margins."""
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
        region=Region(_unbounded(chart, block), margins, list(map(in_these, chart.region.singular))),
        directions=None if chart.directions is None else np.where(is_turned, np.nan, chart.directions),
        originals={x: substitute(original, change) for x, original in chart.originals.items()},
        conditioned=lambda: in_these(chart.conditioned()),
        logarithmic=chart.logarithmic - set(block),
        block=block,
        parent=(chart, change),
    )


def _short(value: float) -> fmpq:
    fraction, exponent = np.frexp(value)
    return from_float(float(np.ldexp(np.rint(np.ldexp(fraction, _BITS)), exponent - _BITS)))


def _collected(node: Node, block: tuple[str, ...]) -> Node:
    """A sum with each name of the block once in its linear terms, so that their range is exact."""
    if node.op != "add":
        return node
    linear = [
        term
        for term in terms_of(node)
        if term.names <= set(block) and not any(derivative(term, x).names for x in term.names)
    ]
    if not any(term.rows and term.names for term in linear):
        return node
    line = add(*linear)
    slopes = [mul(_as_column(derivative(line, x)), name(x)) for x in block]
    intercept = _as_column(substitute(line, dict.fromkeys(block, ZERO)))
    return add(intercept, *slopes, *[term for term in terms_of(node) if term not in linear])


def _as_column(node: Node) -> Node:
    """A rational combination of columns as one, whose totals with others are then numbers and cancel exactly."""
    parts = list(map(split_coefficient, terms_of(node)))
    if not node.rows or not all(part == ONE or part.op == "column" for _, part in parts):
        return node
    weighted = [
        [weight] * node.rows if part == ONE else [weight * x for x in part.data.values] for weight, part in parts
    ]
    return column(sum(row, fmpq(0)) for row in zip(*weighted, strict=True))
