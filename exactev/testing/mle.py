"""Checking a claimed maximum-likelihood estimate."""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from exactev.analysis.places import at_point
from exactev.budget import answering
from exactev.errors import InvalidInput, Undecided
from exactev.evidence import Hypothesis, Likelihood, Supremum, Value
from exactev.evidence.checks import checked_logarithm
from exactev.formula import stated
from exactev.formula.algebra import NoValue
from exactev.formula.graph import ZERO, Node, name
from exactev.region.first_cell import conjuncts
from exactev.testing.closeness import (
    DEFAULT_RTOL,
    Tolerance,
    agreeing_digits,
    digits_text,
    is_infinite,
    is_rounding,
    is_zero,
    read_claim,
    shown,
    size_of,
)
from exactev.testing.fits import claimed_point, searched_region
from exactev.testing.verdicts import Diagnosis, Verdict, judging, miss
from exactev.writing.text import to_text

Point = dict[str, Value]
_REACHES = (1 / 50, 1 / 4)  # of the way to the true maximizer: where a lesser peak is looked for


@judging
def check_mle(
    f: Likelihood,
    claimed: Any,
    hypothesis: Any = None,
    *,
    given: Any = None,
    rtol: Any = DEFAULT_RTOL,
    atol: Any = None,
    max_loss: Any = None,
    distribution: Any = None,
) -> Verdict:
    """Check an MLE: each coordinate is near one true maximizer, and it loses at most `max_loss` of log-likelihood.

    `claimed` is {name: number}, numbers in the order of the space, a frozen scipy distribution, the fit tuple of
    `distribution`, or a result of statsmodels, iminuit or `scipy.stats.fit`. `hypothesis` restricts the fit.
    """
    tolerance = Tolerance(rtol, atol)
    most_loss = tolerance.most_loss(max_loss)
    if f.labels is not None:
        return _check_label(f.supremum(hypothesis, given=given), claimed)
    numbers = {x: read_claim(number) for x, number in claimed_point(claimed, f, distribution).items()}
    region = searched_region(f, claimed, hypothesis, given)
    best = f.supremum(region)
    if not best.attained:
        return no_mle(best)
    point = {x: number for x, number in numbers.items() if number is not None and not is_infinite(number)}
    if len(point) < len(numbers):
        message = f"the MLE is {_text(best.maximizers[0])}; the claim {_text(numbers)} is not finite"
        return Verdict(Diagnosis.OUTSIDE_SPACE, message, 0.0)
    return _Fit(f, region, best, point, tolerance).verdict(most_loss)


def no_mle(best: Supremum) -> Verdict:
    if is_infinite(best.value):
        return Verdict(Diagnosis.NO_MLE, f"the likelihood is unbounded, as {best.approach}")
    if best.approach is None:
        return Verdict(Diagnosis.NO_MLE, "no point of the space is in the hypothesis")
    top = shown(best.value.log())
    return Verdict(Diagnosis.NO_MLE, f"the log-likelihood only approaches its supremum, {top}, as {best.approach}")


def _check_label(best: Supremum, claimed: Any) -> Verdict:
    kind = Diagnosis.CORRECT if claimed in best.maximizers else Diagnosis.WRONG
    kind = kind if claimed in (best.frame.labels or ()) else Diagnosis.OUTSIDE_SPACE
    return Verdict(kind, f"the likeliest labels are {best.maximizers}; the claim is {claimed!r}")


@dataclass
class _Fit:
    """A finite claimed point, in a region where the supremum is attained."""

    f: Likelihood
    region: Hypothesis
    best: Supremum
    point: Point
    tolerance: Tolerance

    def verdict(self, most_loss: Value) -> Verdict:
        loss = self._loss(self.point)
        maximizers = self.best.maximizers if self.best.isolated else self._on_ridge(loss) + self.best.maximizers
        near = [maximizer for maximizer in maximizers if self._is_near(maximizer)]
        truth = max(near or maximizers, key=self._closeness)
        digits = self._closeness(truth)[0]
        message = f"{'the' if self.best.isolated and len(maximizers) == 1 else 'an'} MLE is {_text(truth)}; "
        message += f"the claim {_text(self.point)} has {digits_text(digits)} ({self.tolerance})"
        is_right = bool(near) and self._loses_little(truth, loss, most_loss)
        if loss is None:
            if is_right:
                return Verdict(Diagnosis.CORRECT, message, digits)
            space = to_text(stated.all_of(self.f.space, self.region.condition))
            return Verdict(Diagnosis.OUTSIDE_SPACE, f"{message}, but it does not satisfy {space}", digits)
        message += f" and loses {size_of(loss):.3g} of log-likelihood"
        if is_right:
            return Verdict(Diagnosis.CORRECT, message, digits, size_of(loss))
        if near:
            message += f" (max_loss {shown(most_loss)})"
        try:
            peak = self._lesser_peak(truth)
        except Undecided:
            peak, message = None, f"{message}; whether it is at a lesser peak is undecided"
        if peak is None:
            return Verdict(miss(digits), message, digits, size_of(loss))
        return Verdict(
            Diagnosis.LOCAL_MAXIMUM, f"{message}; it is by a lesser peak, at {_text(peak)}", digits, size_of(loss)
        )

    def _loses_little(self, truth: Point, loss: Value | None, most_loss: Value) -> bool:
        if loss is not None and loss <= most_loss:
            return True
        # No float need lie in the support, or on the right side of an edge, where the true maximizer does.
        off = {x: claim for x, claim in self.point.items() if not is_rounding(claim, truth[x])}
        if not off:
            return True
        point = {**truth, **off}
        if (loss := self._loss(point)) is not None:
            return loss <= most_loss
        if not self._misses_only_equations(point):
            return False
        # Off an equation f may gain what it loses along it. At the mirror image the gain is a loss too.
        own, mirrored = map(self._loss_anywhere, (point, {x: 2 * truth[x] - point[x] for x in truth}))
        if own is None or not -most_loss <= own <= most_loss:
            return False
        return mirrored is None or is_infinite(mirrored) or mirrored <= most_loss

    def _loss_anywhere(self, point: Point) -> Value | None:
        """log sup f - log f by the formula alone, or None where that has no value."""
        try:
            with answering(self.f.timeout):
                height = checked_logarithm(self.f.formula, {x: value.node for x, value in point.items()}, self.f.frame)
        except InvalidInput:
            return None
        return self.best.value.log() - Value(height)

    def _loss(self, point: Point) -> Value | None:
        """log sup f - log f, or None outside the region."""
        try:
            height = self.f.at(point)
        except InvalidInput:
            return None
        return (self.best.value / height).log() if self._holds(self.region.condition, point) else None

    def _holds(self, condition: Node, point: Point) -> bool:
        try:
            with answering(self.f.timeout):
                return bool(at_point({x: value.node for x, value in point.items()}).holds(condition))
        except NoValue:
            return False

    def _misses_only_equations(self, point: Point) -> bool:
        """Floats seldom satisfy an equation exactly."""
        parts = [] if self.f.frame.hidden else conjuncts(stated.all_of(self.f.space, self.region.condition))
        return {part.op for part in parts if not self._holds(part, point)} == {"=="}

    def _closeness(self, maximizer: Point) -> tuple[float, float]:
        digits = min(agreeing_digits(self.point[x], maximizer[x]) for x in maximizer)
        return digits, -max(self._distances(maximizer).values())

    def _distances(self, maximizer: Point) -> dict[str, float]:
        return {x: size_of(self.point[x] - maximizer[x]) for x in maximizer}

    def _is_near(self, maximizer: Point) -> bool:
        return all(
            self._is_near_zero(x, maximizer) or self.tolerance.allows(self.point[x], truth)
            for x, truth in maximizer.items()
        )

    def _is_near_zero(self, x: str, maximizer: Point) -> bool:
        """A coordinate that the likelihood cannot tell from 0, such as a mean of 1e-17, has the tolerance of 0."""
        rtol, truth = self.tolerance.rtol, maximizer[x]
        if not (-rtol <= truth <= rtol and self.tolerance.allows(self.point[x], truth, as_zero=True)):
            return False
        loss = self._loss({**maximizer, x: Value(0)})
        return loss is not None and loss <= rtol * rtol

    def _on_ridge(self, loss: Value | None) -> list[Point]:
        """Maximizers within tolerance of the claim, where a listed one stands for a whole plateau or ridge."""
        if loss is not None and is_zero(loss):
            return [self.point]
        rtol, atol = self.tolerance.rtol, self.tolerance.atol or Value(0)
        # Within rtol/(1 + rtol) of the claim is within rtol of the truth.
        radii = {x: max(abs(claim) * rtol / (1 + rtol), atol) for x, claim in self.point.items()}
        sides = [
            stated.any_of(self._side(x, radius), stated.equal(name(x), ZERO))
            if self.tolerance.allows(self.point[x], Value(0))
            else self._side(x, radius)
            for x, radius in radii.items()
        ]
        top = self.f.supremum(self._within(*sides))
        return top.maximizers if top.value == self.best.value else []

    def _lesser_peak(self, truth: Point) -> Point | None:
        """A point that is the top of a box around the claim, and inside it, is a local maximum."""
        distances = self._distances(truth)
        farthest = max(distances.values())
        for reach in _REACHES if 0 < farthest < math.inf else ():
            sizes = {x: max(distances[x], min(size_of(self.point[x]), farthest), farthest / 100) for x in truth}
            radii = {x: Value(f"{reach * size:.2g}") for x, size in sizes.items()}
            box = [self._side(x, radius) for x, radius in radii.items()]
            top = self.f.supremum(self._within(*box))
            for peak in top.maximizers if top.isolated else []:
                is_inside = all(self.point[x] - radii[x] < peak[x] < self.point[x] + radii[x] for x in radii)
                if is_inside and top.value < self.best.value and all(self._has_lower_sides(peak, x, box) for x in peak):
                    return dict(peak)
        return None

    def _has_lower_sides(self, peak: Point, x: str, box: list[Node]) -> bool:
        """A discrete coordinate is alone in a small box, so it is held against the whole numbers beside it."""
        if not self.f.is_empty(self._within(*box, stated.unequal(name(x), peak[x].node))):
            return True
        own, *beside = (self._loss({**peak, x: peak[x] + step}) for step in (0, -1, 1))
        losses = [loss for loss in beside if loss is not None]
        return own is not None and bool(losses) and all(loss >= own for loss in losses)

    def _side(self, x: str, radius: Value) -> Node:
        lower, upper = (self.point[x] - radius).node, (self.point[x] + radius).node
        return stated.all_of(stated.at_most(lower, name(x)), stated.at_most(name(x), upper))

    def _within(self, *conditions: Node) -> Hypothesis:
        return self.region & Hypothesis(stated.all_of(*conditions), self.f.frame)


def _text(point: Mapping[str, Value | None]) -> str:
    return ", ".join(f"{x} = {shown(value)}" for x, value in point.items())
