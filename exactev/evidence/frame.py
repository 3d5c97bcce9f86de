"""The parameters of a likelihood, and their space."""

from __future__ import annotations

from collections.abc import Hashable, Mapping
from dataclasses import dataclass, field
from functools import cached_property

from exactev.evidence.showing import Glance
from exactev.evidence.value import Value
from exactev.formula import stated
from exactev.formula.graph import Node, is_integer
from exactev.reading.data_read import DataRead
from exactev.region.line import solve_condition
from exactev.region.spans import whole_parts, whole_points
from exactev.writing.text import to_text

LABEL = "label"  # a table is a likelihood in the place of the label, from 0


@dataclass(frozen=True)
class Frame:
    """`space` is a condition on `names` and `hidden`. Hidden parameters are maximised over in every question."""

    names: tuple[str, ...]
    space: Node
    timeout: float
    hidden: tuple[str, ...] = ()
    labels: tuple[Hashable, ...] | None = None
    data: DataRead | None = field(default=None, compare=False)  # what a model has read
    residual: Node | None = field(default=None, compare=False)  # of least squares: stated, a row for each observation

    @property
    def data_note(self) -> str:
        """For the end of a repr."""
        return "" if self.data is None else f"; read {self.data}"

    @property
    def variables(self) -> tuple[str, ...]:
        return self.names + self.hidden

    @cached_property
    def places(self) -> dict[Hashable, int]:
        return {label: place for place, label in enumerate(self.labels or ())}

    def label(self, point: Mapping[str, Node]) -> Hashable:
        return (self.labels or ())[int(point[LABEL].data.p)]

    def point_text(self, point: Mapping[str, Node]) -> str:
        if self.labels is not None:
            return repr(self.label(point))
        return ", ".join(" ".join((x, *Glance.of(Value(value)).brief())) for x, value in point.items())

    def condition_text(self, condition: Node) -> str:
        if self.labels is None:
            return to_text(condition)
        return "{" + ", ".join(map(repr, self.labels_in(condition))) + "}"

    def labels_in(self, condition: Node) -> list[Hashable]:
        return [(self.labels or ())[place] for place in self.places_in(condition)]

    def places_in(self, condition: Node) -> list[int]:
        """The places of a table's labels at which the condition holds, ascending."""
        return sorted(self._places_in(condition, frozenset(self.places.values())))

    def _places_in(self, condition: Node, everywhere: frozenset[int]) -> frozenset[int]:
        if condition.op == "and":  # by what each part leaves out, which is little in a long conjunction
            return everywhere - self._places_in(stated.opposite(condition), everywhere)
        if condition.op == "or":
            return frozenset().union(*[self._places_in(part, everywhere) for part in condition.args])
        if condition.op == "==" and condition.args[0].op == "name" and is_integer(condition.args[1]):
            return everywhere & {int(condition.args[1].data.p)}
        spans = whole_parts(solve_condition(stated.all_of(condition, self.space), LABEL, integer=True))
        return frozenset(int(point.lower.data.p) for span in spans for point in whole_points(span))
