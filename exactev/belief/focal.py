"""Mass functions on a finite frame, as weights on bit masks.

The mass of a set is its weight over the total. Rational masses therefore become whole numbers, and no rule divides.
A set is listed only if its weight is not zero, and rules only add and multiply, so total conflict is seen from the
masks alone.
"""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from math import lcm
from typing import Any

from exactev.belief.weights import Weight, common_factor
from exactev.budget import check_time
from exactev.errors import Undecided, Undefined

MAX_FOCAL_SETS = 2_000_000


@dataclass(frozen=True)
class FocalSets:
    weights: dict[int, Weight]
    total: Weight

    @staticmethod
    def of(weights: dict[int, Weight], total: Weight) -> "FocalSets":
        """In lowest terms, and without sets of weight 0."""
        common: Any = common_factor([total, *weights.values()])
        if common > 1:
            weights, total = {mask: weight // common for mask, weight in weights.items()}, total // common
        if not all(weights.values()):
            weights = {mask: weight for mask, weight in weights.items() if weight}
        return FocalSets(weights, total)

    def moved(self, move: Callable[[int], int]) -> "FocalSets":
        """Carry the mass of each set to another."""
        return FocalSets.of(gather((move(mask), weight) for mask, weight in self.weights.items()), self.total)

    def product(self, other: "FocalSets", *, unite: bool = False) -> "FocalSets":
        """Give the product of each two masses to the intersection of their sets, or to the union."""
        fewer, more = sorted((self.weights, other.weights), key=len)
        pairs = list(more.items())
        weights: dict[int, Weight] = {}
        known = weights.get
        for left_mask, left_weight in fewer.items():
            check_time()
            for right_mask, right_weight in pairs:
                mask = left_mask | right_mask if unite else left_mask & right_mask
                weights[mask] = known(mask, 0) + left_weight * right_weight
            if len(weights) > MAX_FOCAL_SETS:
                raise Undecided(f"the result has more than {MAX_FOCAL_SETS:,} focal sets; use a coarser frame")
        return FocalSets.of(weights, self.total * other.total)

    def normalized(self) -> "FocalSets":
        """Share the mass of the empty set among the others, in proportion."""
        if 0 not in self.weights:
            return self
        weights = {mask: weight for mask, weight in self.weights.items() if mask}
        if not weights:
            raise Undefined("the conflict is total: all mass falls on the empty set, so none is left to normalise")
        return FocalSets.of(weights, sum(weights.values()))

    def discounted(self, lost: Weight, kept: Weight, everything: int) -> "FocalSets":
        """Move the share lost / (lost + kept) of each mass to the whole frame."""
        shares = [(mask, kept * weight) for mask, weight in self.weights.items()]
        return FocalSets.of(gather([*shares, (everything, lost * self.total)]), (lost + kept) * self.total)

    def spread(self) -> "FocalSets":
        """Share each mass equally among the members of its set."""
        proper = self.normalized()
        scale = lcm(*{mask.bit_count() for mask in proper.weights})
        shares = [(mask, scale // mask.bit_count() * weight) for mask, weight in proper.weights.items()]
        singletons = gather((1 << place, share) for mask, share in shares for place in places(mask))
        return FocalSets.of(singletons, scale * proper.total)


def gather(shares: Iterable[tuple[int, Weight]]) -> dict[int, Weight]:
    weights: dict[int, Weight] = {}
    for mask, share in shares:
        weights[mask] = weights.get(mask, 0) + share
    return weights


def places(mask: int) -> list[int]:
    """The positions of the members of a set, ascending."""
    check_time()
    digits = bin(mask)[:1:-1]
    found = [digits.find("1")]
    while found[-1] >= 0:
        found.append(digits.find("1", found[-1] + 1))
    return found[:-1]


def moebius_inverse(sums: dict[int, Weight], size: int) -> dict[int, Weight]:
    """The weights on these sets whose sum over the subsets of each is the one given."""
    if len(sums) + (0 not in sums) == 1 << size:
        weights = {0: 0, **sums}
        for member in (1 << place for place in range(size)):  # one difference for each member: size * 2^size steps
            check_time()
            for mask in weights:
                if mask & member:
                    weights[mask] = weights[mask] - weights[mask ^ member]
        return weights
    weights = {}
    for mask in sorted(sums, key=int.bit_count):
        check_time()
        weight = sums[mask] - sum(inner_weight for inner, inner_weight in weights.items() if inner & mask == inner)
        if weight != 0:
            weights[mask] = weight
    return weights
