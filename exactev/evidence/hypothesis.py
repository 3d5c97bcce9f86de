"""Hypotheses as conditions on a likelihood's parameters."""

from __future__ import annotations

from dataclasses import dataclass, field, replace
from typing import Any

from exactev.errors import InvalidInput
from exactev.evidence.edges import Edge
from exactev.evidence.frame import Frame
from exactev.evidence.immutable import Displayed
from exactev.evidence.profiles import in_own_names
from exactev.evidence.table import of_labels
from exactev.formula import stated
from exactev.formula.graph import Node


@dataclass(frozen=True, repr=False)
class Hypothesis(Displayed):
    """A hypothesis as a likelihood understands it. `&`, `|` and `~` work, and every question takes one.

    `edges` are those of the likelihood sets that it was made from.
    """

    condition: Node
    frame: Frame
    edges: tuple[Edge, ...] = field(default=(), compare=False)

    def _joined(self, other: Any, connective: Any) -> Hypothesis:
        if not isinstance(other, Hypothesis):
            return NotImplemented  # type: ignore[no-any-return]
        return Hypothesis(connective(self.condition, other.within(self.frame)), self.frame, self.edges + other.edges)

    def __and__(self, other: Hypothesis) -> Hypothesis:
        return self._joined(other, stated.all_of)

    def __or__(self, other: Hypothesis) -> Hypothesis:
        return self._joined(other, stated.any_of)

    def __invert__(self) -> Hypothesis:
        return replace(self, condition=stated.opposite(self.condition))

    def __bool__(self) -> bool:
        """Python would take `A or B` for A."""
        raise InvalidInput("`and`, `or` and `not` do not work on hypotheses; write A & B, A | B and ~A")

    def within(self, frame: Frame) -> Node:
        """The same hypothesis as a condition on another likelihood's parameters."""
        if frame.labels != self.frame.labels:
            if frame.labels is None or self.frame.labels is None:
                raise InvalidInput("a set of labels belongs to a table, and a condition to a formula; they do not mix")
            return of_labels(self.frame.labels_in(self.condition), frame)
        if unknown := sorted(self.condition.names - set(frame.variables)):
            raise InvalidInput(
                f"the hypothesis is about {', '.join(unknown)}, but the parameters are {', '.join(frame.names)}"
            )
        return in_own_names(self.condition, frame)

    def __str__(self) -> str:
        return self.frame.condition_text(self.condition)

    def __repr__(self) -> str:
        return f"Hypothesis({self})"
