"""Values of log f among which the supremum is, each with the point or the path that reaches it."""

from __future__ import annotations

import math
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from enum import IntEnum
from typing import Literal

from exactev.constants.enclosure import float_bounds
from exactev.formula.algebra import NoValue
from exactev.formula.graph import MINUS_INFINITY, TRUE, Node
from exactev.formula.rewrite import substitute

UNREACHED = "the highest point of the region's boundary could not be proved a limit of its points"

Kind = Literal[
    "point",
    "zero",
    "end",
    "limit",
    "plateau",
    "critical point",
    "next to a critical point",
    "edge of a likelihood set",
    "case",
]


class Standing(IntEnum):
    """What is proved of a candidate's point or path, from the most to the least."""

    IN_REGION = 0
    IN_CLOSURE = 1  # it is a limit of the region's points, so the value is approached
    BOUND = 2  # the value is no more than an upper bound on some part of the region


@dataclass(frozen=True)
class Move:
    """One coordinate of a candidate. It equals `target`, or tends to it: from above if `side` is 1, else from below.

    The target may mention the names of the moves after it.
    """

    variable: str
    target: Node
    side: int = 0


def moves_to(targets: Mapping[str, Node]) -> tuple[Move, ...]:
    return tuple(map(Move, targets, targets.values()))


@dataclass(frozen=True)
class Candidate:
    """A value of log f that is attained in the region, approached there, or only a bound.

    A point that is `non_isolated` stands for others of the same value: a plateau, a ridge or a periodic family. If it
    is only not known whether there are others, `doubt` says why. A point that `hides_limits` ties with limits
    that are not listed, which matters only to a profile.

    In a parametric problem, `value` is a formula that counts where `where` holds. It may also mention `unsolved`
    names, over which it is still to be maximised there.
    """

    value: Node
    moves: tuple[Move, ...]
    kind: Kind
    non_isolated: bool = False
    standing: Standing = Standing.IN_REGION
    where: Node = TRUE
    unsolved: tuple[str, ...] = ()
    doubt: str = ""
    hides_limits: bool = False

    @staticmethod
    def at(point: Mapping[str, Node], value: Node, kind: Kind = "critical point") -> Candidate:
        return Candidate(value, moves_to(point), kind, non_isolated=kind == "plateau")

    @staticmethod
    def along(path: Mapping[str, Node], end: Move, value: Node) -> Candidate:
        """The limit of log f on a path: formulas in one new variable, which lie in the region as that nears its end."""
        return Candidate(value, (*moves_to(path), end), "limit")

    def doubting(self, reason: str) -> Candidate:
        """The same value, where other points may have it too."""
        return replace(self, non_isolated=True, doubt=reason)

    @property
    def outside(self) -> bool:
        return self.standing is not Standing.IN_REGION

    @property
    def proved(self) -> bool:
        """Whether the value is attained or approached."""
        return self.standing is not Standing.BOUND

    @property
    def attained(self) -> bool:
        return self.standing is Standing.IN_REGION and all(move.side == 0 for move in self.moves)

    def after(self, *moves: Move) -> Candidate:
        """With the coordinates that were eliminated before this candidate was found."""
        return replace(self, moves=(*moves, *self.moves)) if moves else self

    def joined(self, *others: Candidate) -> Candidate:
        """With the coordinates of candidates for other parameters. No more is proved of it than of each part."""
        parts = (*others, self)
        return replace(
            self,
            moves=tuple(move for part in parts for move in part.moves),
            non_isolated=any(part.non_isolated for part in parts),
            standing=max(part.standing for part in parts),
            doubt=max(part.doubt for part in parts),
            hides_limits=any(part.hides_limits for part in parts),
        )

    def limit_point(self) -> dict[str, Node] | None:
        """The point that the path tends to, if it is finite."""
        if any(move.target.op == "infinity" for move in self.moves):
            return None
        return replace(self, moves=tuple(Move(move.variable, move.target) for move in self.moves)).point()

    def point(self) -> dict[str, Node] | None:
        """The coordinates, or None where none are known or a limit is needed to reach them."""
        if self.kind == "edge of a likelihood set":
            return None
        point: dict[str, Node] = {}
        for move in reversed(self.moves):
            if move.side:
                return None
            try:
                point[move.variable] = substitute(move.target, point)
            except NoValue:
                return None
        return point


def contenders(candidates: Iterable[Candidate]) -> list[Candidate]:
    """The candidates that a first enclosure does not show to be beaten."""
    listed = list(candidates)
    finite = [candidate for candidate in listed if candidate.value != MINUS_INFINITY]
    if len(finite) < 2 or any(candidate.value.names or candidate.where != TRUE for candidate in finite):
        return finite or listed[:1]
    bounds = {value: float_bounds(value) for value in dict.fromkeys([candidate.value for candidate in finite])}
    best = max([bounds[candidate.value][0] for candidate in finite if candidate.proved], default=-math.inf)
    return [candidate for candidate in finite if bounds[candidate.value][1] >= best]


def raised_incumbent(candidates: Iterable[Candidate], incumbent: float) -> float:
    values = [candidate.value for candidate in candidates if candidate.proved and candidate.where == TRUE]
    return max([incumbent, *[float_bounds(value)[0] for value in values if not value.names]])
