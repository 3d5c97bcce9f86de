"""Quadratics that lie above a sum of squares with negative weights, built one observation at a time."""

from collections.abc import Sequence

import numpy as np

from exactev.arithmetic.intervals import Intervals
from exactev.arithmetic.rounding import TINY, UNIT, ZERO, Floats
from exactev.formula.algebra import add, factors_of, mul, negate, power, split_exponent, terms_of
from exactev.formula.graph import TWO, Node
from exactev.formula.programs import Program
from exactev.interval.quadratic import Quadratic
from exactev.interval.taylor_models import LARGE, TaylorModel, rounded_up


def as_square(term: Node) -> tuple[Node, Node] | None:
    """The weight w > 0 and the residual u, if the term is -w u^2 or a total of that."""
    weights, rows = [], 0
    while term.op in ("mul", "total"):
        varying = [factor for factor in factors_of(term) if factor.names]
        if len(varying) != 1 or (term.op == "total" and rows):
            return None
        weights += [factor for factor in factors_of(term) if not factor.names]
        term, rows = (term.args[0], term.data) if term.op == "total" else (varying[0], rows)
    if term.op != "pow" or term.args[1] != TWO or term.rows != rows or not term.names:
        return None
    weight = negate(mul(*weights))
    return (weight, term.args[0]) if Program([weight], ()).row_range((), ())[0] >= 0 else None


def without_denominators(weight: Node, residual: Node) -> tuple[Node, Node]:
    """w (y - n/d)^2 as (w/d^2) (y d - n)^2. The new residual is far nearer to linear, and has no pole."""
    powers = [split_exponent(factor) for term in terms_of(residual) for factor in factors_of(term)]
    denominator = mul(*{base: None for base, exponent in powers if exponent == -1 and base.op == "add" and base.names})
    cleared = add(*[mul(term, denominator) for term in terms_of(residual)]) if denominator.names else residual
    if not cleared.names or cleared.rows != residual.rows:  # it would have no model, or none for each row
        return weight, residual
    return mul(weight, power(denominator, -2)), cleared


class Squares:
    """-sum w u^2 on a batch of boxes, from Taylor models of the residuals u. Arrays end in the rows and the boxes."""

    def __init__(self, weights: Sequence[Intervals], models: Sequence[TaylorModel], size: int, row_axis: int) -> None:
        def joined(parts: list[Floats]) -> Floats:
            whole = [np.broadcast_to(part, model.radius.shape) for part, model in zip(parts, models, strict=True)]
            return (whole[0] if len(whole) == 1 else np.concatenate(whole, row_axis)).swapaxes(0, row_axis)

        keys = {key for model in models for key in model.terms} | {(axis,) for axis in range(size)}
        self._terms = {key: joined([model.terms.get(key, ZERO) for model in models]) for key in sorted(keys)}
        self._blame = [joined([model.blame.get(axis, ZERO) for model in models]) for axis in range(size)]
        self._value, self._slopes = self._terms[()], np.stack([self._terms[axis,] for axis in range(size)])
        self._weight = joined([np.clip(weight.lo, 0.0, LARGE) for weight in weights])
        self._magnitude = joined([model.magnitude for model in models])
        self._least = np.minimum(joined([abs(model.range).lo for model in models]), LARGE)
        self._by_range = self._weight * self._least * self._least
        self.remainder = joined([model.remainder for model in models])
        self.nonlinear = joined([model.remainder + model.higher_size for model in models])
        self.typical = np.abs(self._value) + joined([model.linear_size for model in models]) / 4

    def at(self, point: Floats) -> Floats:
        """The linear parts of the residuals."""
        return self._value + np.einsum("jrb,jb->rb", self._slopes, point)

    def _above(self, constants: Floats, magnitudes: Floats) -> Floats:
        return constants.sum(0) + rounded_up((len(constants) + 8) * UNIT * (magnitudes + np.abs(constants)).sum(0))

    def range_bound(self) -> Floats:
        return self._above(-self._by_range, ZERO)

    def minorants(self, sizes: Floats, error: Floats) -> tuple[Floats, Floats]:
        """k and c with w u^2 >= k z^2 - c wherever |u - z| <= error, nearly sharp where |z| has the given sizes.

        For any t >= 0, u^2 >= z^2 t / (t + error) - t error. A row whose range says more is bounded by its range.
        """
        t = np.maximum(sizes - error, 0.0) + 0.02 * np.minimum(sizes, error) * np.minimum(sizes / error, 1.0)
        is_modelled = (t > self._least) & (t + error < LARGE)
        share = np.where(is_modelled, self._weight * (t / rounded_up(t + error)), 0.0)
        return share, np.where(is_modelled, self._weight * t * error, -self._by_range)

    def linearised(self, shares: Floats, offsets: Floats) -> Quadratic:
        """sum of c - k z^2 for the linear parts z. It lies above if the minorants allow for all that is `nonlinear`."""
        pull = shares * self._value
        curvature = np.einsum("jrb,krb->jkb", self._slopes * shares, self._slopes)
        constant = self._above(
            offsets - pull * self._value, shares * self._magnitude * self._magnitude + np.abs(offsets)
        )
        return Quadratic(
            constant, -2 * np.einsum("jrb,rb->jb", self._slopes, pull), curvature + curvature.swapaxes(0, 1)
        )

    def dual(self, multipliers: Floats) -> Quadratic:
        """From -w u^2 <= m^2 / w - 2 m u for any m. Where m is orthogonal to the terms of u, their sums cancel."""
        sizes, is_used = 2 * np.abs(multipliers), np.abs(multipliers) > 0
        multipliers = np.where(is_used, multipliers, 0.0)
        own = multipliers * (multipliers / self._weight) + sizes * self.remainder
        sums = {key: -2 * np.einsum("rb,rb->b", part, multipliers) for key, part in self._terms.items()}
        constant = self._above(np.where(is_used, own, -self._by_range), np.where(is_used, sizes * self._magnitude, 0.0))
        return Quadratic.of(sums, len(self._slopes)).raised(constant)

    def blame(self) -> Floats:
        """A row with a pole is left out of the bounds, so it counts for no more than a few ordinary ones."""
        errors = np.fmin(sum(self._blame), LARGE) + TINY
        most = 4 * np.sort(errors[:: 1 + len(errors) // 8], axis=0)[min(len(errors), 8) // 2 - 1]
        force = self._weight * np.minimum(most / errors, 1.0)
        return np.array([np.einsum("rb,rb->b", part, force) for part in self._blame])
