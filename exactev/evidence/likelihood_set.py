"""The set where the likelihood is at least 1/k of its supremum."""

from __future__ import annotations

from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Any

from exactev.analysis.places import at_point
from exactev.budget import answering
from exactev.constants.order import settle_maxima
from exactev.errors import InvalidInput, Unable
from exactev.evidence.building import read_point
from exactev.evidence.edges import Edge
from exactev.evidence.hypothesis import Hypothesis
from exactev.evidence.images import images
from exactev.evidence.immutable import Sealed
from exactev.evidence.level_sets import level_parts
from exactev.evidence.questions import Question
from exactev.evidence.supremum import Supremum
from exactev.evidence.value import Value
from exactev.formula import stated
from exactev.formula.algebra import NoValue, subtract
from exactev.formula.graph import TRUE, Node
from exactev.proof.candidates import contenders
from exactev.reading import canonical_name
from exactev.reading.data_read import DataRead
from exactev.region.first_cell import conjuncts
from exactev.region.spans import Span
from exactev.solver.reductions.levels import level_condition
from exactev.writing.text import to_text


@dataclass(frozen=True, repr=False, eq=False)
class SetPiece:
    """An interval or a point. If `integers`, only its whole numbers belong to the set."""

    lower: Value
    upper: Value
    lower_open: bool
    upper_open: bool
    integers: bool = False

    @staticmethod
    def of(span: Span, integers: bool, timeout: float) -> SetPiece:
        lower, upper = (Value(end, timeout=timeout) for end in (span.lower, span.upper))
        return SetPiece(lower, upper, span.lower_open, span.upper_open, integers)

    def __repr__(self) -> str:
        lower, upper = (end.brief() for end in (self.lower, self.upper))
        if self.lower.node == self.upper.node:
            return f"{{{lower}}}"
        return (
            f"{lower}..{upper}" if self.integers else f"{'[('[self.lower_open]}{lower}, {upper}{'])'[self.upper_open]}"
        )


class LikelihoodSet(Sealed):
    """`level` is k. `subject` is the parameter, or the function of them, that the pieces are of; None for a joint set.

    `definition` is the condition f >= sup f / k, where the set is not a profile's.
    """

    level: Value
    subject: Node | None
    definition: Node | None
    hypothesis: Hypothesis

    def __init__(self, question: Question, whole: Supremum, cutoff: Node, subject: Node | None) -> None:
        """The set where log f is within `cutoff` of its supremum, `whole`."""
        top = whole.logarithm
        with suppress(Unable):
            top = settle_maxima(top)
        frame, level = question.frame, subtract(top, cutoff)
        self.level, self.subject = Value.from_log(cutoff, frame.timeout), subject
        self._frame = frame
        self._whole, self._cutoff = whole, cutoff
        self._parts: list[tuple[Span, bool]] = []
        is_whole = subject is None or (len(frame.variables) == 1 and subject.op == "name")
        definition = stated.all_of(question.given, level_condition(question.formula, level))
        self.definition = definition if is_whole else None
        if subject is None:
            self.hypothesis = Hypothesis(definition, frame)
            return
        asked = question.formula, stated.all_of(frame.space, question.given), frame.variables, subject
        try:
            self._parts = level_parts(question.engine, *asked, level)
        except Unable:
            if level != top or not whole.isolated or any(x.hides_limits or not x.attained for x in whole.winners):
                raise
            self._parts = [
                (span, False) for span in images(subject, [winner.point() or {} for winner in whole.winners])
            ]
        if frame.labels is None:
            question.guard(TRUE).check_set(question.engine, subject, self._parts, level, contenders(whole.candidates))
        is_real = frame.labels is None and not any(integers for _, integers in self._parts)
        edges = (Edge(*asked, tuple(span for span, _ in self._parts), level),) * is_real
        self.hypothesis = Hypothesis(_condition(self._parts, subject), frame, edges)

    @property
    def data(self) -> DataRead | None:
        """What the model has read, or None for a formula."""
        return self._frame.data

    @property
    def variable(self) -> str:
        return ", ".join(self._frame.names) if self.subject is None else to_text(self.subject)

    @property
    def pieces(self) -> list[SetPiece]:
        """Ascending and disjoint."""
        if self.subject is None:
            raise InvalidInput(
                "a joint likelihood set has no intervals; "
                "pass of= for those of one parameter, or use it as a hypothesis"
            )
        if self._frame.labels is not None:
            raise InvalidInput("a table's likelihood set has no intervals; as_set() gives its labels")
        return [SetPiece.of(span, whole, self._frame.timeout) for span, whole in self._parts]

    def as_set(self) -> Any:
        """A sympy set, or a Python set of labels. An end with no exact form is a sympy number of any precision."""
        from exactev.evidence.sympy_sets import as_sympy_set  # sympy loads only for those who ask for it

        if self._frame.labels is not None:
            return set(self._frame.labels_in(self.hypothesis.condition))
        return as_sympy_set(self, self._frame)

    def __contains__(self, point: Any) -> bool:
        """Whether a point, given as {name: number}, is in the set; or a value of the subject, or a table's label."""
        if self._frame.labels is not None:
            return point in self._frame.labels_in(self.hypothesis.condition)
        if self.subject is None or isinstance(point, Mapping):
            return self._holds_at(point)
        value = Value(point)
        for piece in self.pieces:
            above = value > piece.lower if piece.lower_open else value >= piece.lower
            if above and (value < piece.upper if piece.upper_open else value <= piece.upper):
                return not piece.integers or value.is_whole()
        return False

    def _holds_at(self, point: Any) -> bool:
        frame, condition = self._frame, self.hypothesis.condition
        if self.subject is not None and set(map(canonical_name, point)) == self.subject.names:
            frame = replace(frame, names=tuple(self.subject.names))  # the other parameters are profiled out
        values = read_point(point, frame)
        known = [part for part in conjuncts(frame.space) if part.names <= set(values)]
        with answering(frame.timeout), suppress(NoValue):
            return all(at_point(values).holds(part) for part in (*known, condition))
        return False

    def certificate(self, digits: int = 20) -> dict[str, Any]:
        """A proof of the set to that many digits, as JSON data that `exactev verify` checks."""
        from exactev import certificates  # it loads only for those who ask

        return certificates.of_likelihood_set(self._whole, self._cutoff, self.subject, self._parts, digits)

    def __repr__(self) -> str:
        note = self._frame.data_note
        if self.subject is None:
            return f"LikelihoodSet(({self.variable}) where L >= 1/k, for k = {self.level.brief()}{note})"
        if self._frame.labels is not None:
            return f"LikelihoodSet({self.hypothesis})"
        return f"LikelihoodSet({self.variable} in {' ∪ '.join(map(repr, self.pieces)) or '{}'}{note})"


def _condition(parts: list[tuple[Span, bool]], subject: Node) -> Node:
    whole = stated.whole(subject)
    return stated.any_of(*[stated.all_of(span.condition(subject), *[whole] * integers) for span, integers in parts])
