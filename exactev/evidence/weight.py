"""The weight of evidence, and its grade."""

from __future__ import annotations

from enum import Enum
from functools import cached_property
from typing import Any

from exactev.errors import Undefined
from exactev.evidence.immutable import Explainable
from exactev.evidence.supremum import Supremum
from exactev.evidence.value import Value
from exactev.formula.algebra import subtract
from exactev.formula.graph import INFINITY, MINUS_INFINITY, ZERO, Node
from exactev.reading.data_read import DataRead


class Grade(Enum):
    """Royall's benchmarks of 8 and 32, for the first hypothesis or against it."""

    VERY_STRONG = "very strong"
    STRONG = "strong"
    WEAK = "weak"
    STRONG_AGAINST = "strong against"
    VERY_STRONG_AGAINST = "very strong against"

    def __str__(self) -> str:
        return self.value


def log_ratio(numerator: Node, denominator: Node) -> Node:
    """The logarithm of a ratio of suprema, from theirs: 0/0 is 1, x/0 is oo, and x/oo is 0."""
    if numerator == denominator == INFINITY:
        raise Undefined("the likelihood is unbounded on both sides, and oo/oo has no value")
    if numerator == denominator:
        return ZERO
    if numerator == INFINITY or denominator == MINUS_INFINITY:
        return INFINITY
    return MINUS_INFINITY if "infinity" in (numerator.op, denominator.op) else subtract(numerator, denominator)


class Weight(Value, Explainable):
    """W = sup f on H1 / sup f on H2."""

    numerator: Supremum
    denominator: Supremum

    def __init__(self, numerator: Supremum, denominator: Supremum) -> None:
        super().__init__(log_ratio(numerator.logarithm, denominator.logarithm), timeout=numerator.frame.timeout)
        self._is_logarithm = True
        self.numerator, self.denominator = numerator, denominator

    @property
    def data(self) -> DataRead | None:
        """What the model has read, or None for a formula."""
        return self.numerator.frame.data

    def certificate(self, digits: int = 20) -> dict[str, Any]:
        """A proof of the weight to that many digits, as JSON data that `exactev verify` checks."""
        from exactev import certificates  # it loads only for those who ask

        return certificates.of_weight(self.numerator, self.denominator, digits)

    def __repr__(self) -> str:
        sides = [side.frame.condition_text(side.hypothesis) for side in (self.numerator, self.denominator)]
        about = " for {} against {}".format(*sides)
        return f"Weight({self}{about if len(about) <= 120 else ''}{self.numerator.frame.data_note})"

    @cached_property
    def grade(self) -> Grade:
        if self >= 8:
            return Grade.VERY_STRONG if self >= 32 else Grade.STRONG
        if self > "1/8":
            return Grade.WEAK
        return Grade.STRONG_AGAINST if self > "1/32" else Grade.VERY_STRONG_AGAINST
