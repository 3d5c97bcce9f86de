"""Hypotheses as conditions on a likelihood's parameters."""

from __future__ import annotations

from collections.abc import Hashable, Iterable
from dataclasses import dataclass
from typing import Any

from exactev.errors import InvalidInput
from exactev.evidence.frame import LABEL, Frame
from exactev.formula import stated
from exactev.formula.graph import Node, name, number


@dataclass(frozen=True, repr=False)
class Hypothesis:
    """A hypothesis as a likelihood understands it. `&`, `|` and `~` work, and every question takes one."""

    condition: Node
    frame: Frame

    def _joined(self, other: Any, connective: Any) -> Hypothesis:
        if not isinstance(other, Hypothesis):
            return NotImplemented  # type: ignore[no-any-return]
        return Hypothesis(connective(self.condition, other.within(self.frame)), self.frame)

    def __and__(self, other: Hypothesis) -> Hypothesis:
        return self._joined(other, stated.all_of)

    def __or__(self, other: Hypothesis) -> Hypothesis:
        return self._joined(other, stated.any_of)

    def __invert__(self) -> Hypothesis:
        return Hypothesis(stated.opposite(self.condition), self.frame)

    def within(self, frame: Frame) -> Node:
        """The same hypothesis as a condition on another likelihood's parameters."""
        if frame.labels != self.frame.labels:
            if frame.labels is None or self.frame.labels is None:
                raise InvalidInput("a set of labels belongs to a table, and a condition to a formula; they do not mix")
            return of_labels(self.frame.labels_in(self.condition), frame)
        if unknown := sorted(self.condition.names - set(frame.names)):
            raise InvalidInput(
                f"the hypothesis is about {', '.join(unknown)}, but the parameters are {', '.join(frame.names)}"
            )
        return self.condition

    def __str__(self) -> str:
        return self.frame.condition_text(self.condition)

    def __repr__(self) -> str:
        return f"Hypothesis({self})"


def of_labels(chosen: Any, frame: Frame) -> Node:
    """A set of a table's labels, as a condition on their places."""
    places = {label: place for place, label in enumerate(frame.labels or ())}
    if isinstance(chosen, str) or not isinstance(chosen, Iterable):
        raise InvalidInput(
            f"a hypothesis about a table is a set of labels: write {{{chosen!r}}} for the label {chosen!r}"
        )
    members = list(chosen)
    for label in members:
        if not isinstance(label, Hashable) or label not in places:
            known = ", ".join(map(repr, list(places)[:12])) + (", ..." if len(places) > 12 else "")
            raise InvalidInput(f"{label!r} is not a label of the table; its labels are {known}")
    return stated.any_of(*[stated.equal(name(LABEL), number(place)) for place in sorted({places[x] for x in members})])
