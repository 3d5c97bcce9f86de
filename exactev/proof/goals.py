"""What the solver can be asked."""

from __future__ import annotations

import math
from dataclasses import dataclass, field, replace

from exactev.formula import stated
from exactev.formula.graph import Node
from exactev.region.first_cell import conjuncts


@dataclass(frozen=True)
class StatedProblem:
    """The supremum of a formula where a condition holds, both as the user stated them."""

    formula: Node
    condition: Node
    names: tuple[str, ...]


@dataclass(frozen=True)
class FindPoint:
    """Any point where the condition holds, or a proof that there is none."""

    condition: Node
    names: tuple[str, ...]
    integers: frozenset[str] = frozenset()


@dataclass(frozen=True)
class Problem:
    """The supremum of a stated formula where a condition holds, with each name plainly real or plainly an integer.

    The incumbent is a value of log f that is reached elsewhere: candidates proved to be below it may be left out.
    """

    formula: Node
    condition: Node
    names: tuple[str, ...]
    integers: frozenset[str] = frozenset()
    incumbent: float = -math.inf
    kept: frozenset[str] = field(default=frozenset(), init=False)

    def with_incumbent(self, incumbent: float) -> Problem:
        return self if incumbent == self.incumbent else replace(self, incumbent=incumbent)

    def keeping(self, names: frozenset[str]) -> Problem:
        plain = self.formula, self.condition, self.names, self.integers, self.incumbent
        return Parametric(*plain, names) if names else Problem(*plain)

    def also(self, *conditions: Node) -> Problem:
        """The conditions come first, so that they are known when the others are read."""
        return replace(self, condition=stated.all_of(*conditions, self.condition))

    def relaxed(self, part: Node) -> Problem:
        """Without one conjunct of its condition."""
        return replace(self, condition=stated.all_of(*[x for x in conjuncts(self.condition) if x != part]))

    def without(self, variable: str, formula: Node, condition: Node) -> Problem:
        names = tuple(other for other in self.names if other != variable)
        smaller = Problem(formula, condition, names, self.integers - {variable}, self.incumbent)
        return smaller.keeping(kept) if (kept := self.kept - {variable}) else smaller


@dataclass(frozen=True)
class Parametric(Problem):
    """The supremum over the other names only, as formulas in the `kept` ones."""

    kept: frozenset[str] = frozenset()
