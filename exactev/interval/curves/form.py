"""Reading a sum of squares as a fit of one curve to data."""

from operator import attrgetter
from typing import NamedTuple

import numpy as np

from exactev.arithmetic.intervals import Intervals
from exactev.formula.algebra import add, factors_of, mul, negate, terms_of
from exactev.formula.graph import Node, name, walk
from exactev.formula.programs import Program
from exactev.formula.rewrite import replace
from exactev.formula.rows import on_rows
from exactev.formula.sums import distributed
from exactev.interval.squares import as_square

_FEWEST_ROWS = 4


class Curve(NamedTuple):
    """log f is at most `highest` - sum w (y - d - c g)^2, where all rows share the `factor` c and the `offset` d.

    g is `shape` with the `covariates` put for their names. The rows are sorted, and no two are alike.
    """

    shape: Node
    covariates: dict[str, Node]
    factor: Node
    offset: Node
    responses: Intervals
    weights: Intervals
    highest: float

    @property
    def has_offset(self) -> bool:
        return bool(self.offset.names)

    @property
    def parameters(self) -> frozenset[str]:
        return self.shape.names - self.covariates.keys()


def as_curve(objective: Node) -> Curve | None:
    """From the longest total of squares. Other squares are left out, which only raises log f."""
    terms = terms_of(distributed(objective))
    squares = [as_square(term) for term in terms if term.names]
    if not squares or not all(squares):
        return None
    weight, residual = max(filter(None, squares), key=lambda square: square[1].rows)
    curves = [term for term in terms_of(residual) if term.names and term.rows]
    if len(curves) != 1:
        return None
    shape = mul(*[factor for factor in factors_of(curves[0]) if factor.rows])
    offset = negate(add(*[term for term in terms_of(residual) if term.names and not term.rows]))
    outermost = walk(shape, into=attrgetter("names"))
    if any(part.op == "total" for part in outermost):  # it has rows of its own
        return None
    covariates = {f"covariate {k}": x for k, x in enumerate(x for x in outermost if x.rows and not x.names)}
    constants = [add(*[term for term in part if not term.names]) for part in (terms, terms_of(residual))]
    highest, responses, weights, *places = Program([*constants, weight, *covariates.values()], ()).on_intervals([])
    if not covariates or (offset.names and len(covariates) > 1) or not np.all(weights.lo > 0):
        return None
    groups = _alike(shape, places[0].lo)
    if len(groups) < _FEWEST_ROWS:
        return None
    means, totals, spread = _pooled(responses, weights, groups, residual.rows)
    firsts = [group[0] for group in groups]
    if offset.names and not (places[0].hi[firsts[:-1]] < places[0].lo[firsts[1:]]).all():
        return None
    return Curve(
        replace(shape, {x: name(label) for label, x in covariates.items()}),
        {label: on_rows(x, firsts) for label, x in covariates.items()},
        negate(mul(*[factor for factor in factors_of(curves[0]) if not factor.rows])),
        offset,
        means,
        totals,
        float((highest - spread).hi),
    )


def _alike(shape: Node, places: np.ndarray) -> list[list[int]]:
    """The rows that have the very same data, in the order of their places."""
    columns = [part.data.values for part in walk(shape, into=attrgetter("rows")) if part.op == "column"]
    groups: dict[tuple[object, ...], list[int]] = {}
    for row in np.argsort(places, kind="stable").tolist():
        groups.setdefault(tuple(values[row] for values in columns), []).append(row)
    return list(groups.values())


def _pooled(
    responses: Intervals, weights: Intervals, groups: list[list[int]], rows: int
) -> tuple[Intervals, Intervals, Intervals]:
    """Each group's weighted mean and its weight, and the sum of squares within the groups."""
    most = max(map(len, groups))
    members = np.array([group + [rows] * (most - len(group)) for group in groups])
    y, w = (
        Intervals(*[np.append(np.broadcast_to(end, rows), 0.0)[members] for end in (part.lo, part.hi)])
        for part in (responses, weights)
    )
    totals = w.sum(1)
    means = (w * y).sum(1) / totals
    gaps = abs(y - means[:, None])
    return means, totals, (w * gaps * gaps).sum(1).sum(0)
