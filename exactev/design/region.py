"""A set of outcomes, and its chance."""

from __future__ import annotations

import math
from collections.abc import Iterator, Mapping, Sequence
from itertools import islice
from typing import Any

from exactev.analysis.places import at_point
from exactev.common.asking import PROBABILITY, asking
from exactev.design.chance import chance, others
from exactev.design.events import Event
from exactev.design.experiment import Rows, is_finite, put, whole_numbers
from exactev.design.plots import plot_by_parameter
from exactev.design.suprema import supremum
from exactev.errors import InvalidInput
from exactev.evidence import Likelihood, Value
from exactev.evidence.building import read_point
from exactev.evidence.frame import Frame
from exactev.evidence.likelihood_set import SetPiece
from exactev.formula.graph import ONE, Node

_SHOWN_ROWS = 8


class Region:
    """The outcomes of one size of experiment at which the evidence is of one kind. `~region` holds the others."""

    def __init__(self, event: Event, rows: Rows | None) -> None:
        """`rows` is None for several counts that have no end."""
        self.event, self._rows, self._experiment = event, rows, event.experiment
        self._timeout = event.experiment.frame.timeout

    @staticmethod
    def of(event: Event) -> Region:
        experiment = event.experiment
        is_listed = len(experiment.outcomes) == 1 or experiment.count < math.inf
        return Region(event, event.among(experiment.rows) if is_listed else None)

    @property
    def outcomes(self) -> tuple[str, ...]:
        return self._experiment.outcomes

    def __invert__(self) -> Region:
        with asking(self._timeout):
            return Region(self.event.opposite(), None if self._rows is None else others(self._experiment, self._rows))

    def __contains__(self, outcome: Any) -> bool:
        """An outcome is a number, a tuple in the order of `outcomes`, or {name: number}."""
        if isinstance(outcome, tuple | list) and len(outcome) == len(self.outcomes):
            outcome = dict(zip(self.outcomes, outcome, strict=True))
        elif isinstance(outcome, tuple | list) or (isinstance(outcome, Mapping) and len(outcome) != len(self.outcomes)):
            raise InvalidInput(f"an outcome gives {', '.join(self.outcomes)}, and {outcome!r} does not")
        with asking(self._timeout):
            values = read_point(outcome, Frame(self.outcomes, self._experiment.support, self._timeout))
            if not at_point(values).holds(self._experiment.support):
                return False
            if self._rows is None:
                return self.event.holds_at(values)
            start = tuple(int(Value(values[x])) for x in self.outcomes[:-1])
            return any(span.holds(values[self.outcomes[-1]]) for span in self._rows.get(start, []))

    def _finite_rows(self) -> Rows:
        if self._rows is None or not self._experiment.are_counts or not is_finite(self._rows):
            raise TypeError("this region is not a finite list of outcomes; use `in`, or its .pieces")
        return self._rows

    def __iter__(self) -> Iterator[Any]:
        """Whole numbers, or tuples of them for several outcomes."""
        rows = self._finite_rows().items()
        return ((*start, x) if start else x for start, spans in rows for span in spans for x in whole_numbers(span))

    def __len__(self) -> int:
        return sum(len(whole_numbers(span)) for spans in self._finite_rows().values() for span in spans)

    def __bool__(self) -> bool:
        return any(self._finite_rows().values() if self._rows is None else self._rows.values())

    def _pieces(self, start: tuple[int, ...]) -> list[SetPiece]:
        spans = (self._rows or {}).get(start, [])
        return [SetPiece.of(span, self._experiment.are_counts, self._timeout) for span in spans]

    @property
    def pieces(self) -> list[SetPiece]:
        """Of one outcome: ascending and disjoint."""
        if len(self.outcomes) > 1:
            raise InvalidInput("a region of several outcomes has no intervals; iterate over it, or use `in`")
        return self._pieces(())

    def probability(self, at: Any) -> Value:
        """The chance of the region at a point of the parameters, given as {name: number}."""
        with asking(self._timeout, PROBABILITY):
            point = self._experiment.point(at)
            return Value(chance(self.event, self._rows, point), timeout=self._timeout)

    def supremum(self, hypothesis: Any = None) -> Value:
        """The supremum of its chance over a hypothesis, or over the whole space."""
        with asking(self._timeout, PROBABILITY):
            return supremum(self.event, self._rows, self._condition(hypothesis))

    def infimum(self, hypothesis: Any = None) -> Value:
        """The infimum of its chance over a hypothesis, or over the whole space."""
        return 1 - (~self).supremum(hypothesis)

    def _condition(self, hypothesis: Any) -> Node:
        if isinstance(hypothesis, Node):
            return put(hypothesis, dict(self._experiment.size))
        return Likelihood.from_graph(ONE, self._experiment.frame).hypothesis(hypothesis).condition

    def plot(self, *, between: Sequence[Any] | None = None, ax: Any = None) -> Any:
        """Draw its chance against the one parameter, which for a test is the power curve, and return the axes."""
        return plot_by_parameter({self.event.wording: self}, between, ax)

    def lines(self) -> Iterator[str]:
        """The region in words: a line for each value of the outcomes before the last."""
        if self._rows is None:
            yield f"({', '.join(self.outcomes)}) where {self.event.wording}"
        elif not self:
            yield "no outcome"
        for start in (start for start, spans in (self._rows or {}).items() if spans):
            fixed = [f"{x} = {value}" for x, value in zip(self.outcomes, start, strict=False)]
            yield ", ".join([*fixed, f"{self.outcomes[-1]} in {' ∪ '.join(map(repr, self._pieces(start)))}"])

    def __str__(self) -> str:
        lines = list(islice(self.lines(), _SHOWN_ROWS + 1))
        return "; ".join(lines[:_SHOWN_ROWS] + ["..."] * (len(lines) > _SHOWN_ROWS))

    def __repr__(self) -> str:
        return f"Region({self})"
