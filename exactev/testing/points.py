"""A claimed point, held against the maximizers of a supremum or against a local maximum."""

from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property

from exactev.analysis.places import at_point
from exactev.budget import answering
from exactev.errors import InvalidInput, Undecided
from exactev.evidence import Hypothesis, Likelihood, Supremum, Value
from exactev.evidence.checks import checked_logarithm
from exactev.evidence.local_maximum import LocalMaximum
from exactev.formula import stated
from exactev.formula.algebra import NoValue
from exactev.formula.graph import ZERO, Node, name
from exactev.region.first_cell import conjuncts
from exactev.testing.closeness import (
    Tolerance,
    agreeing_digits,
    digits_text,
    is_infinite,
    is_rounding,
    is_zero,
    rounding_reach,
    shown,
    size_of,
)
from exactev.testing.searching import Point
from exactev.testing.verdicts import Diagnosis, Verdict, miss
from exactev.writing.text import to_text


@dataclass
class ClaimedPoint:
    """A finite claimed point, and what it may miss by."""

    f: Likelihood
    region: Hypothesis
    point: Point
    tolerance: Tolerance
    most_loss: Value

    @cached_property
    def log_height(self) -> Value | None:
        return self.log_at(self.point)

    def log_at(self, point: Point) -> Value | None:
        """log f, or None outside the region."""
        try:
            height = self.f.at(point)
        except InvalidInput:
            return None
        return height.log() if self.holds(self.region.condition, point) else None

    def holds(self, condition: Node, point: Point) -> bool:
        try:
            with answering(self.f.timeout):
                return bool(at_point({x: value.node for x, value in point.items()}).holds(condition))
        except NoValue:
            return False

    @property
    def allowed(self) -> Node:
        return stated.all_of(self.f.space, self.region.condition)

    def is_clearly_outside(self) -> bool:
        """Whether it is outside the region by more than rounding. An equation may be missed by more."""
        if self.log_height is not None or self.allowed.has("=="):
            return False
        sides = [_side(x, claim, rounding_reach(claim)) for x, claim in self.point.items()]
        with suppress(Undecided):
            return self.f.is_empty(self._within(sides))
        return False

    def surroundings(self) -> Hypothesis:
        """Points of the region that the claim is within tolerance of."""
        rtol, atol, sides = self.tolerance.rtol, self.tolerance.atol or Value(0), []
        for x, claim in self.point.items():
            if rtol < 1:  # rtol is a share of the truth, so it reaches farther from 0 than towards it
                ends = claim / (1 + rtol), claim / (1 - rtol), claim - atol, claim + atol
                side = _between(x, min(ends), max(ends))
            else:
                error, size = (Node("abs", (each,)) for each in (stated.subtract(name(x), claim.node), name(x)))
                side = stated.any_of(stated.at_most(error, stated.mul(rtol.node, size)), _side(x, claim, atol))
            may_be_zero = self.tolerance.allows(claim, Value(0))
            sides.append(stated.any_of(side, stated.equal(name(x), ZERO)) if may_be_zero else side)
        return self._within(sides)

    def _within(self, sides: list[Node]) -> Hypothesis:
        return self.region & Hypothesis(stated.all_of(*sides), self.f.frame)


def _side(x: str, centre: Value, radius: Value) -> Node:
    return _between(x, centre - radius, centre + radius)


def _between(x: str, lower: Value, upper: Value) -> Node:
    return stated.all_of(stated.at_most(lower.node, name(x)), stated.at_most(name(x), upper.node))


class Comparison:
    """`truth` is the maximizer that suits the claim best."""

    def __init__(self, claim: ClaimedPoint, top: Supremum | LocalMaximum) -> None:
        self.claim, self.point, self.tolerance, self.top = claim, claim.point, claim.tolerance, top
        self.loss = None if claim.log_height is None else top.value.log() - claim.log_height
        if isinstance(top, LocalMaximum):
            maximizers, self.title = [top.point], "the local maximum"
        else:
            maximizers = top.maximizers if top.isolated else self._on_ridge() + top.maximizers
            self.title = "the MLE" if top.isolated and len(maximizers) == 1 else "an MLE"
        near = [maximizer for maximizer in maximizers if self._is_near(maximizer)]
        self.is_near, self.truth = bool(near), max(near or maximizers, key=self._closeness)
        self.digits = self._closeness(self.truth)[0]

    @cached_property
    def loses_little(self) -> bool:
        truth, most_loss = self.truth, self.claim.most_loss
        if self.loss is not None and self.loss <= most_loss:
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

    @property
    def is_at(self) -> bool:
        """Whether the claim is that maximum, if to fewer digits than were asked."""
        return self.loses_little and (self.is_near or self.digits >= 1)

    def verdict(self) -> Verdict:
        is_right, digits = self.is_near and self.loses_little, self.digits
        message = f"{self.title} is {point_text(self.truth)}; the claim {point_text(self.point)} has "
        message += f"{digits_text(digits)} ({self.tolerance})"
        loss = None if self.loss is None else size_of(self.loss)
        if loss is not None:
            message += f" and loses {loss:.3g} of log-likelihood"
        if is_right:
            return Verdict(Diagnosis.CORRECT, message, digits, loss)
        if loss is None:
            message += f", but it does not satisfy {condition_text(self.claim)}"
            return Verdict(Diagnosis.OUTSIDE_SPACE, message, digits)
        if not self.loses_little:
            message += f" (max_loss {shown(self.claim.most_loss)})" * self.is_near + ", so it is not the maximum"
        return Verdict(miss(digits), message, digits, loss, self.truth)

    def _loss(self, point: Point) -> Value | None:
        height = self.claim.log_at(point)
        return None if height is None else self.top.value.log() - height

    def _loss_anywhere(self, point: Point) -> Value | None:
        """By the formula alone, or None where that has no value."""
        f = self.claim.f
        try:
            with answering(f.timeout):
                height = checked_logarithm(f.formula, {x: value.node for x, value in point.items()}, f.frame)
        except InvalidInput:
            return None
        return self.top.value.log() - Value(height)

    def _misses_only_equations(self, point: Point) -> bool:
        """Floats seldom satisfy an equation exactly."""
        parts = [] if self.claim.f.frame.hidden else conjuncts(self.claim.allowed)
        return {part.op for part in parts if not self.claim.holds(part, point)} == {"=="}

    def _closeness(self, maximizer: Point) -> tuple[float, float]:
        digits = min(agreeing_digits(self.point[x], maximizer[x]) for x in maximizer)
        return digits, -max(self.distances(maximizer).values())

    def distances(self, other: Point) -> dict[str, float]:
        return {x: size_of(self.point[x] - other[x]) for x in other}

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

    def _on_ridge(self) -> list[Point]:
        """Maximizers within tolerance of the claim, where a listed one stands for a whole plateau or ridge."""
        if self.loss is not None and is_zero(self.loss):
            return [self.point]
        near = self.claim.f.supremum(self.claim.surroundings())
        return near.maximizers if near.value == self.top.value else []


def condition_text(claim: ClaimedPoint) -> str:
    """The parts of the space and the hypothesis that the claim breaks."""
    parts = conjuncts(claim.allowed)
    broken = [] if claim.f.frame.hidden else [part for part in parts if not claim.holds(part, claim.point)]
    return to_text(stated.all_of(*(broken[:3] or parts)))


def point_text(point: Mapping[str, Value | None]) -> str:
    return ", ".join(f"{x} = {shown(value)}" for x, value in point.items())
