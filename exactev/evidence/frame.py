"""The parameters of a likelihood, and their space."""

from collections.abc import Hashable, Mapping
from dataclasses import dataclass

from exactev.evidence.value import Value
from exactev.formula import stated
from exactev.formula.graph import Node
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

    @property
    def variables(self) -> tuple[str, ...]:
        return self.names + self.hidden

    def label(self, point: Mapping[str, Node]) -> Hashable:
        return (self.labels or ())[int(point[LABEL].data.p)]

    def point_text(self, point: Mapping[str, Node]) -> str:
        if self.labels is not None:
            return repr(self.label(point))
        return ", ".join(f"{variable} = {Value(value).brief()}" for variable, value in point.items())

    def condition_text(self, condition: Node) -> str:
        if self.labels is None:
            return to_text(condition)
        return "{" + ", ".join(map(repr, self.labels_in(condition))) + "}"

    def labels_in(self, condition: Node) -> list[Hashable]:
        spans = whole_parts(solve_condition(stated.all_of(condition, self.space), LABEL, integer=True))
        return [self.label({LABEL: point.lower}) for span in spans for point in whole_points(span)]
