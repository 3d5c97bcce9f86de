"""Subsets, partitions and priors of a finite frame, listed simplest first."""

from collections.abc import Hashable, Iterable, Iterator, Sequence
from collections.abc import Set as AbstractSet
from fractions import Fraction
from itertools import combinations, product
from math import gcd
from string import ascii_lowercase
from typing import Any

from exactev.common.arguments import check_count

Prior = dict[Hashable, Fraction]


class Subset(frozenset[Any]):
    """A frozenset of labels that knows its frame, so that `~H` is its complement."""

    frame: tuple[Hashable, ...]

    def __new__(cls, members: Iterable[Hashable], frame: Sequence[Hashable]) -> "Subset":
        subset = super().__new__(cls, members)
        subset.frame = tuple(frame)
        return subset

    def __invert__(self) -> "Subset":
        return Subset((label for label in self.frame if label not in self), self.frame)

    def __and__(self, other: AbstractSet[Any]) -> "Subset":
        return Subset(frozenset(self) & other, self.frame)

    def __or__(self, other: AbstractSet[Any]) -> "Subset":
        return Subset(frozenset(self) | other, self.frame)

    def __sub__(self, other: AbstractSet[Any]) -> "Subset":
        return Subset(frozenset(self) - other, self.frame)

    def __xor__(self, other: AbstractSet[Any]) -> "Subset":
        return Subset(frozenset(self) ^ other, self.frame)

    def __reduce__(self) -> tuple[Any, ...]:
        return Subset, (tuple(self), self.frame)

    def __repr__(self) -> str:
        ordered = [label for label in self.frame if label in self] + [*set(self).difference(self.frame)]
        return "{" + ", ".join(map(repr, ordered)) + "}" if self else "set()"


def letters(points: int) -> tuple[str, ...]:
    """The labels a, b, c, ... of a frame of that many points."""
    check_count("the number of points", points, 1, len(ascii_lowercase))
    return tuple(ascii_lowercase[:points])


def all_subsets(frame: Sequence[Hashable]) -> Iterator[Subset]:
    for size in range(len(frame) + 1):
        for members in combinations(frame, size):
            yield Subset(members, frame)


def partition_by(cells: Sequence[int], frame: Sequence[Hashable]) -> tuple[Subset, ...]:
    """The partition that puts each label into the cell with its number."""
    pairs = list(zip(frame, cells, strict=True))
    return tuple(Subset((label for label, own in pairs if own == cell), frame) for cell in dict.fromkeys(cells))


def all_partitions(frame: Sequence[Hashable]) -> Iterator[tuple[Subset, ...]]:
    cells = [0] * len(frame)
    while True:
        yield partition_by(cells, frame)
        # Cells are numbered as they first appear, so each partition has one numbering.
        last = next((i for i in reversed(range(1, len(cells))) if cells[i] <= max(cells[:i])), None)
        if last is None:
            return
        cells[last:] = [cells[last] + 1] + [0] * (len(cells) - last - 1)


def prior_from(weights: Sequence[int], frame: Sequence[Hashable]) -> Prior:
    total = sum(weights)
    return {label: Fraction(weight, total) for label, weight in zip(frame, weights, strict=True)}


def simple_priors(frame: Sequence[Hashable]) -> Iterator[Prior]:
    """Every prior whose masses are in proportions of 1 and 2."""
    return (prior_from(weights, frame) for weights in product((1, 2), repeat=len(frame)) if gcd(*weights) == 1)
