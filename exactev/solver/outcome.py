"""What a supremum is asked of, and what the solvers find."""

from __future__ import annotations

import math
from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Protocol

from exactev.constants.enclosure import float_bounds
from exactev.formula import stated
from exactev.formula.algebra import NoValue
from exactev.formula.graph import MINUS_INFINITY, TRUE, Node
from exactev.formula.rewrite import substitute

if TYPE_CHECKING:
    from exactev.solver.smooth import Smooth

UNREACHED = "the highest point of the region's boundary could not be proved a limit of its points"


@dataclass(frozen=True)
class Problem:
    """The supremum of a stated formula where a condition holds. Candidates whose logarithm is proved to be below
    `floor` may be left out. The names in `kept` are not maximised over, so that answers are formulas in them."""

    formula: Node
    condition: Node
    names: tuple[str, ...]
    integers: frozenset[str] = frozenset()
    floor: float = -math.inf
    kept: frozenset[str] = frozenset()

    def also(self, *conditions: Node) -> Problem:
        """The conditions come first, so that they are known when the others are read."""
        return replace(self, condition=stated.all_of(*conditions, self.condition))

    def without(self, variable: str, formula: Node, condition: Node) -> Problem:
        names = tuple(other for other in self.names if other != variable)
        return Problem(formula, condition, names, self.integers - {variable}, self.floor, self.kept - {variable})


@dataclass(frozen=True)
class Move:
    """One coordinate of a candidate. It equals `target`, or tends to it: from above if `side` is 1, else from below.

    The target may mention the names of the moves after it.
    """

    variable: str
    target: Node
    side: int = 0


@dataclass(frozen=True)
class Candidate:
    """A value of log f that is taken or approached in the region.

    `kind` says how it arose. `marked` means that the point stands for a whole plateau, ridge or periodic family.
    `outside` means that the point is only a limit of the region's points. Unless `proved`, it may not even be that,
    and the value is no more than an upper bound on some part of the region.

    In a problem with kept names, `value` is a formula that counts where `where` holds. It may also mention `unsolved`
    names, over which it is still to be maximised there.
    """

    value: Node
    moves: tuple[Move, ...]
    kind: str
    marked: bool = False
    outside: bool = False
    proved: bool = True
    where: Node = TRUE
    unsolved: tuple[str, ...] = ()

    @property
    def attained(self) -> bool:
        return not self.outside and all(move.side == 0 for move in self.moves)

    def after(self, *moves: Move) -> Candidate:
        """With the coordinates that were eliminated before this candidate was found."""
        return replace(self, moves=(*moves, *self.moves)) if moves else self

    def limit_point(self) -> dict[str, Node] | None:
        """The point that the path tends to, if it is finite."""
        if any(move.target.op == "infinity" for move in self.moves):
            return None
        return replace(self, moves=tuple(Move(move.variable, move.target) for move in self.moves)).point()

    def point(self) -> dict[str, Node] | None:
        """The coordinates, or None where a limit is needed to reach them."""
        point: dict[str, Node] = {}
        for move in reversed(self.moves):
            if move.side:
                return None
            try:
                point[move.variable] = substitute(move.target, point)
            except NoValue:
                return None
        return point


@dataclass(frozen=True)
class Step:
    """One thing that a solver did, for explaining. `formulas` are smooth, and `where` is a condition.

    kind            variables           formulas
    "smooth piece"  the parameter       log f, its derivative
    "substitute"    the one solved for  its value, from an equation of the region
    "profile"       the one maximised   its best value for given others, and log f with that put in
    "separate"      one group           the terms of log f that they share
    "concave"       all                 log f
    "multinomial"   all                 log f, and the best value of each
    "search"        all                 log f
    "period"        the parameter       the period
    "tails"         the parameter       the ends beyond which f is bounded below the best value
    """

    kind: str
    variables: tuple[str, ...]
    formulas: tuple[Node, ...]
    where: Node
    method: str = ""


class Solver(Protocol):
    """What a route may ask of the engine: a smaller problem solved, and a step recorded."""

    steps: list[Step]

    def solve(self, problem: Problem, smooth: Smooth | None = None) -> list[Candidate]:
        """`smooth` may say what the problem comes to, if it is known to be one cell."""


def contenders(candidates: Iterable[Candidate]) -> list[Candidate]:
    """The candidates that a first enclosure does not show to be beaten."""
    listed = list(candidates)
    finite = [candidate for candidate in listed if candidate.value != MINUS_INFINITY]
    if len(finite) < 2 or any(candidate.value.names or candidate.where != TRUE for candidate in finite):
        return finite or listed[:1]
    bounds = [float_bounds(candidate.value) for candidate in finite]
    best = max([low for (low, _), candidate in zip(bounds, finite, strict=True) if candidate.proved], default=-math.inf)
    return [candidate for candidate, (_, high) in zip(finite, bounds, strict=True) if high >= best]


def floor_of(candidates: Iterable[Candidate], floor: float) -> float:
    values = [candidate.value for candidate in candidates if candidate.proved and candidate.where == TRUE]
    return max([floor, *[float_bounds(value)[0] for value in values if not value.names]])
