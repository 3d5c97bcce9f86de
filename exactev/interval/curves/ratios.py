"""The ratios of a curve's neighbouring values on boxes, or with an offset, those of its neighbouring differences.

They are free of c and d, and stay finite where the curve itself overflows, vanishes or flattens.
"""

from collections.abc import Callable, Iterator
from functools import reduce
from operator import and_
from typing import NamedTuple

import numpy as np
from flint import fmpq

from exactev.arithmetic.intervals import Intervals
from exactev.arithmetic.rounding import Floats, Mask
from exactev.formula.algebra import (
    add,
    divide,
    factors_of,
    log,
    mul,
    negate,
    power,
    scale,
    split_exponent,
    subtract,
    terms_of,
)
from exactev.formula.derivative import derivative
from exactev.formula.forms import as_exponent, singular_parts, with_shared_factors_out, without_exponentials
from exactev.formula.functions import apply
from exactev.formula.graph import Node
from exactev.formula.programs import Program
from exactev.formula.rewrite import substitute, transform
from exactev.formula.rows import on_rows
from exactev.formula.signs import NEGATIVE, NULL, POSITIVE
from exactev.formula.sums import distributed
from exactev.interval.chart import Chart
from exactev.interval.conditioning import exponentials_out
from exactev.interval.curves.form import Curve
from exactev.region.sign_oracle import SignOracle


class Chain(NamedTuple):
    """Of the values or differences u, by box and by k: the range of u[k + 1]/u[k], which is positive, and the sign of
    both, up to one that all rows share. A sign of 0 means that nothing is known."""

    ratios: Intervals
    signs: Floats


class Ratios:
    """By the mean value theorem in the covariates, and by the formula itself, which is sharp on narrow boxes."""

    def __init__(self, curve: Curve, chart: Chart) -> None:
        self._names, self._labels = chart.names, frozenset(curve.covariates)
        ranges = {x: Program([column], ()).row_range((), ()) for x, column in curve.covariates.items()}
        self._signs = SignOracle.of_box(chart.region.box | ranges).structural_signs
        shape = substitute(curve.shape, chart.originals)
        count, width = len(curve.weights.lo), 2 + curve.has_offset
        stencil = [
            {x: on_rows(column, range(start, count - width + 1 + start)) for x, column in curve.covariates.items()}
            for start in range(width)
        ]
        between = {x: Node("hull", tuple(rows[x] for rows in stencil)) for x in self._labels}
        size = self._log_size(shape)
        smooth, factors = [shape, size], [shape]
        if curve.has_offset:
            (x,) = self._labels
            factors.append(derivative(size, x))
            smooth.append(add(size, self._log_size(factors[1])))
            # By Cauchy's theorem, two integrals of g' are as the integrands at the same share of their intervals.
            first, second = (subtract(stencil[k + 1][x], stencil[k][x]) for k in (0, 1))
            change = mul(Node("hull", (first, second)), substitute(derivative(smooth[-1], x), between))
            by_slopes = add(log(divide(second, first)), change)
            low, middle, high = (substitute(shape, rows) for rows in stencil)
            direct = scale(fmpq(1, 2), log(power(divide(subtract(high, middle), subtract(middle, low)), 2)))
        else:
            steps = {x: subtract(stencil[1][x], stencil[0][x]) for x in self._labels}
            by_slopes = add(*[mul(steps[x], substitute(derivative(size, x), between)) for x in sorted(self._labels)])
            direct = subtract(substitute(size, stencil[1]), substitute(size, stencil[0]))
        # What holds no covariate is the same in all rows. In the region it has a value, and it may only scale c.
        singular = [x for whole in smooth for part in singular_parts(whole) for x, _ in self._vanishing(part)]
        sign = mul(*[x for whole in factors for x, is_odd in self._vanishing(whole) if is_odd])
        formulas = [by_slopes, direct, *[substitute(part, between) for part in (sign, *dict.fromkeys(singular))]]
        self._formulas = [transform(formula, _factored) for formula in formulas]
        self._links, direct = count - width + 1, self._formulas[1]
        self._ranges, self._direct = Program(self._formulas, chart.names), Program([direct], chart.names)
        slopes, poles = [derivative(direct, x) for x in chart.names], filter(self._may_vanish, singular_parts(direct))
        self._slopes = Program([*slopes, *poles], chart.names)

    def _varies(self, part: Node) -> bool:
        return not part.names.isdisjoint(self._labels)

    def _may_vanish(self, part: Node) -> bool:
        return bool(self._signs(part) & NULL)

    def _vanishing(self, node: Node) -> Iterator[tuple[Node, bool]]:
        """Formulas that are zero wherever it is zero in just some rows, and whether its sign changes with each."""
        for base, degree in map(split_exponent, factors_of(node)):
            is_odd = degree.q == 1 and degree.p % 2 == 1
            if self._varies(base) and self._signs(base) not in (POSITIVE, NEGATIVE):
                inner = without_exponentials(base) or base
                parts = self._vanishing(inner) if inner != base or base.op in ("mul", "pow") else [(base, True)]
                yield from [(part, is_odd and is_inner_odd) for part, is_inner_odd in parts]

    def _log_size(self, node: Node) -> Node:
        """log |node|, less what is the same in all rows, in terms that do not overflow."""
        found = []
        for base, degree in map(split_exponent, factors_of(node)):
            exponents = [as_exponent(term) for term in terms_of(base)]
            if not self._varies(base):
                continue
            if base.op == "sigmoid":
                size = negate(apply("softplus", negate(base.args[0])))
            elif len(exponents) == 2 and None not in exponents:
                first, second = sorted(filter(None, exponents), key=lambda x: not self._cancels(x, degree, node))
                size = add(first, apply("softplus", subtract(second, first)))
            else:
                size = log(base) if self._signs(base) == POSITIVE else scale(fmpq(1, 2), log(power(base, 2)))
            found.append(scale(degree, size))
        return add(*found)

    def _cancels(self, exponent: Node, degree: fmpq, product: Node) -> bool:
        """Whether the product, with this exponential taken out of one of its factors, has none of the rows."""
        others = [factor.args[0] for factor in factors_of(product) if factor.op == "exp"]
        return not self._varies(add(scale(degree, exponent), *others))

    def on(
        self, lo: Floats, hi: Floats, centres: Floats, enclosure: Callable[[Node], Intervals] | None = None
    ) -> tuple[Chain, Floats]:
        """With each side's share in the widths of the ratios. `enclosure` may replace interval arithmetic."""
        size, shape = len(self._names), (len(lo), self._links)
        sides = [Intervals(lo[:, [axis]], hi[:, [axis]]) for axis in range(size)]
        middle = [Intervals.point(centres[:, [axis]]) for axis in range(size)]
        slopes = self._slopes.on_intervals(sides)
        changes = [slope * (side - at) for slope, side, at in zip(slopes, sides, middle, strict=False)]
        centred = _where(_are_not_zero(slopes[size:]), sum(changes, self._direct.on_intervals(middle)[0]))
        by_slopes, direct, *others = map(enclosure, self._formulas) if enclosure else self._ranges.on_intervals(sides)
        logs = by_slopes.intersect(direct).intersect(centred)
        signs = np.broadcast_to(np.sign(others[0].hi) * (_are_not_zero(others) & (logs.lo <= logs.hi)), shape)
        blame = np.stack([np.broadcast_to(change.hi - change.lo, shape).sum(axis=1) for change in changes], axis=1)
        return Chain(_where(signs != 0, logs).exp(), signs), blame


def _factored(node: Node) -> Node:
    """A sum with what grows taken out, so that its sign is seen on wide boxes."""
    return with_shared_factors_out(exponentials_out(distributed(node))) if node.op == "add" else node


def _are_not_zero(parts: list[Intervals]) -> Mask:
    return reduce(and_, [part.excludes_zero() for part in parts], np.True_)


def _where(is_valid: Mask, found: Intervals) -> Intervals:
    return Intervals(np.where(is_valid, found.lo, -np.inf), np.where(is_valid, found.hi, np.inf))
