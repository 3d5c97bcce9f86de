"""Upper bounds on log f over boxes with unbounded sides."""

from collections.abc import Sequence
from operator import attrgetter

import numpy as np

from exactev.arithmetic.intervals import Intervals
from exactev.formula.algebra import add, factors_of, mul, terms_of, total
from exactev.formula.graph import Node, number
from exactev.formula.programs import Floats
from exactev.formula.sums import distributed
from exactev.interval.tails.expansion import TailExpansion
from exactev.interval.tails.growth import Batch, Growth, summed
from exactev.interval.tails.monomials import Monomial, values

_MOST_TRIES = 5
_SLACK = 30.0  # by which a term's expansion may be looser than its range, for the sake of what it may cancel


def row_terms(objective: Node) -> list[tuple[Node, int]]:
    """The terms, each with the number of rows over which it is totalled, or 0."""
    terms = terms_of(distributed(objective))
    found = [(add(*[term for term in terms if not term.names]), 0)]
    for term in filter(attrgetter("names"), terms):
        totals = [factor for factor in factors_of(term) if factor.op == "total" and factor.names]
        others = [factor for factor in factors_of(term) if factor not in totals[:1]]
        found.append((mul(totals[0].args[0], *others), totals[0].data) if totals else (term, 0))
    return found


def tail_bound(
    terms: Sequence[tuple[Node, int]],
    names: Sequence[str],
    lo: Floats,
    hi: Floats,
    directions: np.ndarray,
    reaches: Floats,
    level: float = -np.inf,
) -> tuple[Floats, list[Monomial]]:
    """A bound on each box, and the conflicts met. The boxes are as `expansion_on` takes them.

    Terms cancel exactly only if all boxes are in one regime, so those that reach the level are tried again by regimes.
    """
    upper, pending = np.full(len(lo), np.inf), [np.arange(len(lo))]
    conflicts: list[Monomial] = []
    for _ in range(_MOST_TRIES):
        if not pending:
            break
        group = pending.pop()
        found, batch = _bound(terms, names, lo[group], hi[group], directions, reaches[group])
        upper[group], conflicts = np.fmin(upper[group], found), conflicts + batch.conflicts
        kinds = np.unique(np.array(batch.regimes, dtype=float), axis=1, return_inverse=True)[1].ravel()
        parts = [group[(kinds == kind) & (upper[group] >= level)] for kind in range(kinds.max() + 1)]
        pending = sorted(pending + [part for part in parts if len(part) and len(parts) > 1], key=len)
    return upper, conflicts


def expansion_on(
    names: Sequence[str], lo: Floats, hi: Floats, directions: np.ndarray, reaches: Floats
) -> TailExpansion:
    """On boxes that are all unbounded in the `directions`: 1, -1 or 0 by side.

    Such a side is its finite end plus or minus the depth L, or, where its reach r is positive, r (exp L - 1).
    """
    axes = np.flatnonzero(directions).tolist()
    batch = Batch({x: Intervals(lo[:, [axis]], hi[:, [axis]]) for axis, x in enumerate(names)}, len(axes))
    given: dict[str, Growth] = {}
    for side, axis in enumerate(axes):
        way, ends = int(directions[axis]), Intervals.point((lo if directions[axis] > 0 else hi)[:, [axis]])
        if reaches[:, axis].all():
            reach = Intervals.point(way * reaches[:, [axis]])
            growing = Monomial.exponential([int(place == side) for place in range(len(axes))])
            given[names[axis]] = {batch.one: batch.unknown(ends - reach, 0), growing: batch.unknown(reach, 0)}
        else:
            given[names[axis]] = {batch.one: batch.unknown(ends, 0), Monomial.depth(side, len(axes)): number(way)}
    return TailExpansion(batch, given)


def _bound(
    terms: Sequence[tuple[Node, int]],
    names: Sequence[str],
    lo: Floats,
    hi: Floats,
    directions: np.ndarray,
    reaches: Floats,
) -> tuple[Floats, Batch]:
    expansion = expansion_on(names, lo, hi, directions, reaches)
    batch = expansion.batch
    expanded = [expansion.value(term) for term, _ in terms]
    cautious = [
        _no_worse_than_its_range(batch, term, growth) for (term, _), growth in zip(terms, expanded, strict=True)
    ]
    upper = np.full(len(lo), np.inf)
    for growths in [expanded, cautious][: 1 + (cautious != expanded)]:
        pairs = zip(growths, terms, strict=True)
        whole = summed(
            {x: total(c, rows) for x, c in growth.items()} if rows else growth for growth, (_, rows) in pairs
        )
        batch.note_conflicts(list(whole))
        batch.sharpen([part for part in whole.values() if part.names], lo, hi)
        upper = np.fmin(upper, np.ravel(batch.supremum(whole)))
    return upper, batch


def _no_worse_than_its_range(batch: Batch, term: Node, growth: Growth) -> Growth:
    if all(values(monomial).hi < np.inf for monomial in growth):
        return growth
    natural = batch.range(term)
    is_worse = batch.supremum(growth) > natural.hi + _SLACK + abs(natural.hi)
    return batch.where(is_worse, batch.constant(natural, term.rows), growth, term.rows)
