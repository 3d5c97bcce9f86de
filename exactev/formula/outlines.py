"""Sorting expression trees by their outline, which is all of a tree but its numbers other than exponents.

Trees are taken apart side by side, a list at a time, so that each part costs a few list entries and no call.
"""

from collections import defaultdict
from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass
from typing import Any

from exactev.budget import check_time

_MOST_PARTS = 10_000


class TooLarge(Exception):
    """Written out, the trees have too many parts, as happens when they share parts many times over."""


class Allowance:
    def __init__(self, trees: int) -> None:
        self._left = trees * _MOST_PARTS

    def spend(self, parts: int) -> None:
        self._left -= parts
        if self._left < 0:
            raise TooLarge


@dataclass(frozen=True)
class Trees:
    """How to take one kind of tree apart. `op` says "number" and "pow" for those. What is not opened counts whole."""

    op: Callable[[Any], Hashable]
    args: Callable[[Any], Sequence[Any]]
    is_opened: Callable[[Any], bool]

    def classes(self, trees: Sequence[Any]) -> list[list[int]]:
        """The places of the trees of each outline."""
        try:
            return _gathered(self._labels(trees, Allowance(len(trees))))
        except TooLarge:
            return [[place] for place in range(len(trees))]

    def arguments(self, trees: Sequence[Any]) -> list[Sequence[Any]]:
        """All the first arguments, then all the second, and so on."""
        return list(zip(*map(self.args, trees), strict=True))

    def _labels(self, trees: Sequence[Any], allowance: Allowance) -> Sequence[Hashable]:
        allowance.spend(len(trees))
        same = [0] * len(trees)
        if len(set(map(id, trees))) == 1:
            return same
        check_time()
        ops, sizes = list(map(self.op, trees)), list(map(len, map(self.args, trees)))
        if len(set(ops)) > 1 or len(set(sizes)) > 1:
            labels: list[Hashable] = list(zip(ops, sizes, strict=True))
            for places in _gathered(labels):
                alike = [trees[place] for place in places]
                for place, label in zip(places, self._labels(alike, allowance), strict=True):
                    labels[place] = labels[place], label
            return labels
        if ops[0] == "number":
            return same
        if not self.is_opened(trees[0]):
            return trees
        arguments = self.arguments(trees)
        parts = [self._labels(argument, allowance) for argument in arguments]
        if ops[0] == "pow" and len(set(map(id, arguments[1]))) > 1:
            parts.append([exponent if self.op(exponent) == "number" else None for exponent in arguments[1]])
        varying = [part for part in parts if len(set(part)) > 1]
        return list(zip(*varying, strict=True)) if varying else same


def _gathered(labels: Sequence[Hashable]) -> list[list[int]]:
    places: dict[Hashable, list[int]] = defaultdict(list)
    for place, label in enumerate(labels):
        places[label].append(place)
    return list(places.values())
