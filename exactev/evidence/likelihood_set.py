"""The set where the likelihood is at least 1/k of its supremum."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any

from exactev.errors import InvalidInput
from exactev.evidence.frame import Frame
from exactev.evidence.hypothesis import Hypothesis
from exactev.evidence.immutable import Immutable
from exactev.evidence.value import Value
from exactev.formula import stated
from exactev.formula.graph import FALSE, Node
from exactev.region.spans import Span
from exactev.writing.text import to_text


@dataclass(frozen=True, repr=False, eq=False)
class SetPiece:
    """An interval or a point. If `integers`, only its whole numbers belong to the set."""

    lower: Value
    upper: Value
    lower_open: bool
    upper_open: bool
    integers: bool = False

    def __repr__(self) -> str:
        lower, upper = (end.brief() for end in (self.lower, self.upper))
        if self.lower.node == self.upper.node:
            return f"{{{lower}}}"
        return (
            f"{lower}..{upper}" if self.integers else f"{'[('[self.lower_open]}{lower}, {upper}{'])'[self.upper_open]}"
        )


class LikelihoodSet(Immutable):
    """`level` is k. `subject` is the parameter, or the function of them, that the pieces are of; None for a joint set.

    `definition` is the condition f >= sup f / k, where the set is not a profile's.
    """

    def __init__(
        self, frame: Frame, level: Value, subject: Node | None, parts: list[tuple[Span, bool]], definition: Node | None
    ) -> None:
        self.level, self.subject, self.definition = level, subject, definition
        self.hypothesis = Hypothesis(definition or FALSE if subject is None else _condition(parts, subject), frame)
        self._frame, self._parts = frame, parts

    @property
    def variable(self) -> str:
        return ", ".join(self._frame.names) if self.subject is None else to_text(self.subject)

    @property
    def pieces(self) -> list[SetPiece]:
        """Ascending and disjoint."""
        if self.subject is None:
            raise InvalidInput(
                "a joint likelihood set has no intervals; pass of= for those of one parameter, or use it as a hypothesis"
            )
        if self._frame.labels is not None:
            raise InvalidInput("a table's likelihood set has no intervals; as_set() gives its labels")
        timeout = self._frame.timeout
        return [
            SetPiece(
                Value(span.lower, timeout=timeout),
                Value(span.upper, timeout=timeout),
                span.lower_open,
                span.upper_open,
                whole,
            )
            for span, whole in self._parts
        ]

    def as_set(self) -> Any:
        """A sympy set, or a Python set of labels. An end with no exact form makes it a ConditionSet."""
        from exactev.evidence.sympy_sets import as_sympy_set  # sympy loads only for those who ask for it

        if self._frame.labels is not None:
            return set(self._frame.labels_in(self.hypothesis.condition))
        return as_sympy_set(self, self._frame)

    def __contains__(self, point: Any) -> bool:
        """Whether a number is in a set of one parameter, or a label in a table's."""
        if self._frame.labels is not None:
            return point in self.as_set()
        value = Value(point)
        for piece in self.pieces:
            above = value > piece.lower if piece.lower_open else value >= piece.lower
            if above and (value < piece.upper if piece.upper_open else value <= piece.upper):
                return not piece.integers or value.is_whole()
        return False

    def __repr__(self) -> str:
        if self.subject is None:
            return f"LikelihoodSet(({self.variable}) where L >= 1/k, for k = {self.level.brief()})"
        if self._frame.labels is not None:
            return f"LikelihoodSet({self.hypothesis})"
        return f"LikelihoodSet({self.variable} in {' ∪ '.join(map(repr, self.pieces)) or '{}'})"


def _condition(parts: list[tuple[Span, bool]], subject: Node) -> Node:
    whole = stated.whole(subject)
    return stated.any_of(*[stated.all_of(span.condition(subject), *[whole] * integers) for span, integers in parts])
