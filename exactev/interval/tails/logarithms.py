"""The logarithm of a sum on unbounded boxes, where the term that leads may differ from box to box and row to row."""

from collections.abc import Sequence
from functools import reduce
from operator import add as plus
from operator import attrgetter

import numpy as np
from flint import fmpq

from exactev.arithmetic.intervals import Intervals, stack
from exactev.formula.graph import ZERO, Node, column, number, walk
from exactev.formula.rewrite import transform
from exactev.interval.tails.growth import NOTHING, Batch, Growth, at_most
from exactev.interval.tails.monomials import Monomial, Rate, above_all, dominates, values

_FAR = 1e6
_DEPTH = 4.0  # at which two bounds are compared, to choose between them


def _rational(rate: Rate) -> fmpq:
    return fmpq(rate.numerator, rate.denominator)


def log_of_monomial(monomial: Monomial) -> Growth:
    size = len(monomial.rates)
    return {Monomial.depth(side, size): number(_rational(rate)) for side, rate in enumerate(monomial.rates) if rate}


def log_of_terms(batch: Batch, growth: Growth, natural: Intervals, rows: int) -> Growth:
    """The size lies between multiples of two exponentials, so its logarithm lies between two linear forms."""
    if not growth:
        return batch.constant(Intervals(-np.inf, -1e300), rows)
    leads = list(dict.fromkeys([batch.one, *[x for x in growth if not any(x.powers)], above_all(list(growth))]))
    quotients = [batch.relative_to(growth, lead) for lead in leads]
    quotients[0] = batch.enclosure(growth, natural)
    logs = stack([abs(quotient).log() for quotient in quotients], 0)
    heights = _DEPTH * np.array([lead.weight for lead in leads]).reshape(-1, *[1] * (logs.lo.ndim - 1))
    lower, upper = (logs.lo + heights).argmax(axis=0), (logs.hi + heights).argmin(axis=0)
    least, most = np.take_along_axis(logs.lo, lower[None], 0)[0], np.take_along_axis(logs.hi, upper[None], 0)[0]
    found = batch.constant(Intervals(np.minimum(least, most), np.maximum(least, most)), rows)
    used = set(lower.flat) | set(upper.flat)
    for side in range(len(batch.one.rates)):
        rates = {leads[place].rates[side] for place in used}
        slopes = stack([Intervals.of_rational(_rational(lead.rates[side])) for lead in leads], 0)
        slope = (
            number(_rational(min(rates))) if len(rates) == 1 else batch.unknown(slopes[lower].hull(slopes[upper]), rows)
        )
        found |= {} if slope == ZERO else {Monomial.depth(side, len(batch.one.rates)): slope}
    return found


def pivot_of(batch: Batch, logarithms: Sequence[Growth], is_total: bool) -> int | None:
    """The term, or the row of a total's one term, that looks the greatest far out, if it is the same in all boxes."""
    promises = np.broadcast_arrays(*[_promise(batch, logarithm) for logarithm in logarithms])
    places = promises[0].argmax(axis=-1, keepdims=True) if is_total else np.argmax(promises, axis=0)
    batch.regimes.append(
        np.broadcast_to(np.where((places == places[:, :1]).all(axis=1), places[:, 0], -1), batch.regimes[0].shape)
    )
    return int(places.flat[0]) if (places == places.flat[0]).all() else None


def _promise(batch: Batch, logarithm: Growth) -> np.ndarray:
    weights = {x: 1.0 if dominates(batch.one, x) else _FAR * (1 + x.weight) for x in logarithm}
    parts = [
        weights[x] * (np.maximum(part.lo, -1e100) + np.minimum(part.hi, 1e100))
        for x, part in batch.ranges(logarithm).items()
    ]
    return np.atleast_2d(sum(parts, np.float64(0.0)))


def row_at(body: Node, row: int) -> Node:
    return transform(body, lambda x: number(x.data.values[row]) if x.op == "column" else x, within=attrgetter("rows"))


def rows_unlike(body: Node, row: int) -> Node:
    """0 in the rows in which all the formula's columns are exactly as in this one, and 1 in the others."""
    columns = [part.data.values for part in walk(body, into=attrgetter("rows")) if part.op == "column"]
    rows = list(zip(*columns, strict=True))
    return column(fmpq(int(other != rows[row])) for other in rows) if rows else ZERO


def log_of_sum(batch: Batch, logarithms: Sequence[Growth], signs: Sequence[Intervals], node: Node) -> Growth:
    """Of a sum, or of a total over rows, from the logarithms of its terms' sizes and the terms' ranges.

    What all the terms have in common is taken out. Of the rest, the sum is at most what it would be if every growing
    coefficient were the greatest. It is at least one of its terms, less those that may have the other sign.
    """
    is_total = node.op == "total"
    monomials = list(dict.fromkeys(x for part in logarithms for x in part if not dominates(batch.one, x)))
    shared = {x: logarithms[0].get(x, ZERO) for x in monomials}
    shared = {
        x: c for x, c in shared.items() if not (is_total and c.rows) and all(part.get(x) == c for part in logarithms)
    }
    varying = [x for x in monomials if x not in shared]
    batch.note_conflicts(varying)
    shape = np.broadcast_shapes(batch.range(node).shape, *[sign.shape for sign in signs])

    def by_term(parts: Sequence[Intervals]) -> Intervals:
        """With the terms along the last axis."""
        whole = [Intervals(np.broadcast_to(part.lo, shape), np.broadcast_to(part.hi, shape)) for part in parts]
        return whole[0][:, None, :] if is_total else stack(whole, -1)

    rests = by_term(
        [batch.relative_to({x: c for x, c in part.items() if x not in monomials}, batch.one) for part in logarithms]
    )
    slopes = {x: by_term([batch.range(part.get(x, ZERO)) for part in logarithms]) for x in varying}
    # The upper ends may be those of any sum that is no less.
    majorants = [batch.majorant({x: c for x, c in part.items() if x in varying}) for part in logarithms]
    tops = {x: by_term([at_most(part.get(x, np.float64(0.0))) for part in majorants]).hi for x in varying}
    sign = by_term(signs)
    promise = np.nan_to_num(rests.lo, neginf=-1e300) + _DEPTH * reduce(
        plus, [np.maximum(part.lo, -1e200) for part in slopes.values()], 0.0
    )
    pivot = promise.argmax(axis=-1)[..., None]

    def of_pivot(part: np.ndarray) -> np.ndarray:
        return np.take_along_axis(part, pivot, -1)

    def heights(levels: dict[Monomial, np.ndarray], base: np.ndarray) -> Intervals:
        """Bounds from above each term over exp(base + the levels times their monomials)."""
        excess = at_most(rests.hi) - Intervals.point(np.where(np.isfinite(base), base, 0.0))
        for x, level in levels.items():
            gap = at_most(tops[x]) - Intervals.point(np.where(np.isfinite(level), level, 0.0))
            excess += Intervals(
                gap.lo,
                np.where(np.isfinite(level), np.where(tops[x] <= level, np.minimum(gap.hi, 0.0), gap.hi), np.inf),
            ) * values(x)
        return excess.exp()

    steepest = {x: part.max(axis=-1, keepdims=True) for x, part in tops.items()}
    greatest = np.nan_to_num(rests.hi.max(axis=-1, keepdims=True), posinf=0.0)
    most = (heights(steepest, greatest).sum(-1).log() + Intervals.point(greatest[..., 0])).hi
    own, base = {x: of_pivot(part.lo) for x, part in slopes.items()}, of_pivot(rests.lo)
    is_opposed = np.where(of_pivot(sign.lo) >= 0, sign.lo < 0, np.where(of_pivot(sign.hi) <= 0, sign.hi > 0, True))
    losses = Intervals(np.zeros(rests.shape), np.where(is_opposed, heights(own, base).hi, 0.0)).sum(-1)
    gains = (
        Intervals.point(1.0)
        if varying
        else Intervals.point(
            np.where(is_opposed | np.isinf(base), 0.0, (rests - Intervals.point(np.nan_to_num(base))).exp().lo)
        ).sum(-1)
    )
    least = (Intervals(base[..., 0], np.float64(np.inf)) + (gains - losses).maximum(NOTHING).log()).lo
    found = {
        x: batch.unknown(Intervals(np.minimum(own[x], steepest[x])[..., 0], steepest[x][..., 0]), node.rows)
        for x in varying
    }
    return shared | found | batch.constant(Intervals(np.minimum(least, most), np.maximum(least, most)), node.rows)
