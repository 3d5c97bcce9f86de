"""A finite frame of discernment, and its subsets as bit masks."""

from __future__ import annotations

from collections.abc import Hashable, Iterable
from dataclasses import dataclass
from functools import cached_property
from itertools import islice
from typing import Any

from exactev.analysis.places import at_point
from exactev.belief.focal import places
from exactev.errors import InvalidInput
from exactev.evidence import Likelihood
from exactev.evidence.hypothesis import Hypothesis
from exactev.formula.graph import Node
from exactev.reading.names import is_sympy, listed

Point = dict[str, Node]
MOST_LABELS = 100_000


@dataclass(frozen=True)
class Discernment:
    """A frame that is not `declared` holds just the labels met so far, and grows when it is joined to another.

    The frame of a formula has its `points`, one for each label, and the `likelihood` that reads its hypotheses.
    """

    labels: tuple[Hashable, ...]
    declared: bool = True
    points: tuple[Point, ...] = ()
    likelihood: Likelihood | None = None

    @staticmethod
    def declaring(frame: Any) -> Discernment:
        if isinstance(frame, str) or not isinstance(frame, Iterable) or not (labels := members(frame)):
            raise InvalidInput('a frame is a collection of one or more labels, such as ["a", "b", "c"]')
        return Discernment(tuple(dict.fromkeys(labels)))

    @cached_property
    def _places(self) -> dict[Hashable, int]:
        return {label: place for place, label in enumerate(self.labels)}

    @property
    def everything(self) -> int:
        return (1 << len(self.labels)) - 1

    def mask(self, labels: Iterable[Hashable]) -> int:
        try:
            return sum(1 << place for place in {self._places[label] for label in labels})
        except KeyError as unknown:
            remedy = "check its spelling" if self.declared else "list every label with frame=[...]"
            raise InvalidInput(f"{unknown} is not in the frame {self}; {remedy}") from None

    def read(self, hypothesis: Any) -> int:
        if self.likelihood is not None:
            condition = self.likelihood.hypothesis(hypothesis).condition
            return sum(1 << place for place, point in enumerate(self.points) if at_point(point).holds(condition))
        if isinstance(hypothesis, Hypothesis) and hypothesis.frame.labels is not None:
            return self.mask(hypothesis.frame.labels_in(hypothesis.condition))
        if isinstance(hypothesis, str) or not isinstance(hypothesis, Iterable):
            raise InvalidInput(f"a hypothesis is a set of labels: write {{{hypothesis!r}}} for that one label")
        return self.mask(map(self._label, members(hypothesis)))

    def _label(self, member: Any) -> Hashable:
        """Symbols match by name, since sympy's FiniteSet("a") holds a Symbol."""
        is_symbol = is_sympy(member) and member.is_Symbol and member not in self._places
        return member.name if is_symbol else member  # type: ignore[no-any-return]

    def subset(self, mask: int) -> tuple[Hashable, ...]:
        return tuple(self.labels[place] for place in places(mask))

    def joined(self, other: Discernment) -> Discernment:
        """The frame on which functions on these two can be combined."""
        if self.points and other.points and list(self.points[0]) != list(other.points[0]):
            mine, theirs = (", ".join(frame.points[0]) for frame in (self, other))
            raise InvalidInput(f"one belief function is about {mine} and another about {theirs}; use one space")
        if not (self.declared or other.declared):
            return Discernment(tuple(dict.fromkeys(self.labels + other.labels)), declared=False)
        for outer, inner in ((self, other), (other, self)):
            holds = inner._places.keys() <= outer._places.keys()
            if outer.declared and holds and (not inner.declared or len(inner.labels) == len(outer.labels)):
                return outer
        raise InvalidInput(f"the frames {self} and {other} differ; give each belief function the same frame or space")

    def shown(self, mask: int) -> str:
        return "{" + listed(list(map(str if self.points else repr, self.subset(mask)))) + "}"

    def __str__(self) -> str:
        return self.shown(self.everything)


def members(labels: Any) -> list[Hashable]:
    """The labels of a collection, or the one label given. Those of a Python set are sorted, as its order varies."""
    if isinstance(labels, str) or not isinstance(labels, Iterable):
        return [labels]
    found = sorted(labels, key=repr) if isinstance(labels, set | frozenset) else list(islice(labels, MOST_LABELS + 1))
    if len(found) > MOST_LABELS:
        raise InvalidInput(f"a set has more than {MOST_LABELS:,} labels; use a coarser frame")
    try:
        hash(tuple(found))
    except TypeError:
        raise InvalidInput("a label must be hashable, as text, numbers and tuples of them are") from None
    return found
