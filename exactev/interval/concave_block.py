"""Finding coordinates in which log f is concave for each value of the others."""

from collections.abc import Collection
from functools import cache, partial
from typing import NamedTuple

import numpy as np

from exactev.analysis.curvature import is_concave_in
from exactev.formula.algebra import add, terms_of
from exactev.formula.forms import linear_form, singular_parts
from exactev.formula.graph import ZERO, Node
from exactev.formula.programs import Program
from exactev.formula.signs import NULL
from exactev.formula.sums import distributed
from exactev.interval.chart import Chart
from exactev.region.sign_oracle import SignOracle


class Terms(NamedTuple):
    """log f as a sum: terms that are concave in the block, other terms that hold it, and those that do not."""

    concave: Node
    other: Node
    free: Node


def terms_by_curvature(chart: Chart, block: Collection[str]) -> Terms:
    """With the block ranging over all the reals."""
    signs = SignOracle.of_box(chart.box_without_bounds(block)).signs
    terms = terms_of(distributed(chart.objective))
    free = add(*[term for term in terms if term.names.isdisjoint(block)])
    varying = [term for term in terms if not term.names.isdisjoint(block)]
    if is_concave_in(add(*varying), block, signs):
        return Terms(add(*varying), ZERO, free)
    other = [term for term in varying if not is_concave_in(term, block, signs)]
    return Terms(add(*[term for term in varying if term not in other]), add(*other), free)


def concave_block(chart: Chart) -> tuple[str, ...]:
    """Coordinates in which log f is analytic and concave on all the reals, whatever the others are; or if they
    are more, those in which it is concave but for terms that are bounded above. It may be empty."""
    free = chart.free
    plain, limited = tuple(x for x in free if x not in chart.logarithmic), _only_limited(chart)
    terms_in = cache(partial(terms_by_curvature, chart))
    groups = dict.fromkeys((plain + limited, plain))
    block: tuple[str, ...] = ()
    for more in (*groups, *[(x,) for x in (*plain, *limited, *free)]):
        if not set(more) <= set(block) and terms_in(grown := frozenset((*block, *more))).other == ZERO:
            block = tuple(x for x in (*free, *limited) if x in grown)
    larger = (x for x in groups if len(x) > len(block) and _has_a_majorant(chart, x, terms_in(frozenset(x))))
    block = next(larger, block)
    # The plain search is quicker for scales alone, and for one bounded coordinate.
    is_slight = len(block) == 1 and np.isfinite(chart.region.box[block[0]]).all()
    return () if is_slight or chart.logarithmic.issuperset(block) else block


def _only_limited(chart: Chart) -> tuple[str, ...]:
    """Those whose constraints are linear, and beyond which log f goes on."""
    candidates = chart.constrained - chart.logarithmic
    signs = SignOracle.of_box(chart.box_without_bounds(candidates)).structural_signs
    obstacles = [part for part in (*singular_parts(chart.objective), *chart.region.singular) if signs(part) & NULL]
    obstacles += [margin for margin in chart.region.margins if linear_form(margin) is None]
    return tuple(x for x in chart.names if x in candidates and not any(x in part.names for part in obstacles))


def _has_a_majorant(chart: Chart, block: tuple[str, ...], terms: Terms) -> bool:
    if not terms.concave.names >= set(block):
        return False
    (lo, hi), is_in = chart.sides, np.isin(chart.names, block)
    middle = np.nan_to_num(lo / 2 + hi / 2, posinf=1, neginf=-1).clip(lo, hi)
    ends = [np.where(is_in, end, middle)[None] for end in (-np.inf, np.inf)]
    return bool(Program([terms.other], chart.names).intervals(*ends).hi.item() < np.inf)
