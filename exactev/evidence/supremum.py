"""The supremum of a likelihood on a hypothesis: its value, and where or how it is reached."""

from __future__ import annotations

from collections.abc import Sequence
from contextlib import suppress
from functools import cached_property, cmp_to_key
from typing import Any

from exactev.budget import answering
from exactev.constants import compare
from exactev.constants.symmetries import by_own_equations
from exactev.errors import Undecided, Undefined
from exactev.evidence.frame import Frame
from exactev.evidence.immutable import Explainable, Sealed
from exactev.evidence.information import Estimate
from exactev.evidence.profile_maxima import Maxima, hides_a_limit, profile_maxima
from exactev.evidence.table import table_candidates
from exactev.evidence.value import Value
from exactev.formula import stated
from exactev.formula.algebra import NoValue
from exactev.formula.graph import INFINITY, MINUS_INFINITY, Node
from exactev.formula.grouping import group_stated
from exactev.formula.rewrite import substitute
from exactev.proof.candidates import Candidate, Move, contenders
from exactev.proof.steps import Step
from exactev.proof.tree import Proof
from exactev.reading.data_read import DataRead
from exactev.writing.text import to_text

_WHERE = "it is undecided where the supremum is: "


class Supremum(Sealed, Estimate, Explainable):
    """`hypothesis` and `given` are the conditions as understood; `candidates` and `proof` are the solver's working."""

    formula: Node
    frame: Frame
    hypothesis: Node
    given: Node
    proof: Proof | None  # a table needs none
    logarithm: Node
    value: Value

    def __init__(
        self,
        formula: Node,
        frame: Frame,
        hypothesis: Node,
        given: Node,
        candidates: Sequence[Candidate],
        proof: Proof | None,
    ) -> None:
        self.formula, self.frame, self.hypothesis, self.given = formula, frame, hypothesis, given
        self._offered, self.proof = tuple(candidates), proof
        self._contenders = [(by_own_equations(candidate.value), candidate) for candidate in contenders(candidates)]
        values = list(dict.fromkeys(value for value, _ in self._contenders))
        if INFINITY in values or len(values) < 2:
            self.logarithm = INFINITY if INFINITY in values else values[0] if values else MINUS_INFINITY
        else:
            self.logarithm = Node("max", tuple(values))
        self.value = Value.from_log(self.logarithm, frame.timeout)

    @cached_property
    def candidates(self) -> tuple[Candidate, ...]:
        """For a table they are all its entries in the hypothesis, though the supremum was found from the highest."""
        if self.frame.labels is None:
            return self._offered
        with self._deriving(_WHERE):
            places = self.frame.places_in(stated.all_of(self.given, self.hypothesis))
            return tuple(table_candidates(self.formula, places))

    @cached_property
    def steps(self) -> tuple[Step, ...]:
        return tuple(self.proof.steps()) if self.proof else ()

    @cached_property
    def winners(self) -> list[Candidate]:
        """The candidates that are proved to reach the supremum."""
        with self._deriving(_WHERE):
            best = max([value for value, _ in self._contenders], key=cmp_to_key(compare), default=MINUS_INFINITY)
            return [candidate for value, candidate in self._contenders if compare(value, best) == 0]

    def _point(self, candidate: Candidate) -> dict[str, Node] | None:
        point = candidate.point() if candidate.attained and candidate.value != INFINITY else None
        return point and {variable: point[variable] for variable in self.frame.names}

    @cached_property
    def _maxima(self) -> Maxima:
        """A profile may attain what the likelihood behind it only approaches."""
        with self._deriving(_WHERE):
            if self.logarithm.op != "infinity" and any(hides_a_limit(winner, self.frame) for winner in self.winners):
                region = stated.all_of(self.frame.space, self.given, self.hypothesis)
                return profile_maxima(self.formula, self.frame, region, self.winners[0].value, self.winners)
            points = list(filter(None, map(self._point, self.winners)))
            return Maxima(points, not any(winner.non_isolated for winner in self.winners))

    @cached_property
    def attained(self) -> bool:
        with self._deriving(_WHERE):
            verdicts = {self._point(candidate) is not None for _, candidate in self._contenders}
            is_plain = verdicts == {True} or (verdicts == {False} and not self.frame.hidden)
            is_attained = verdicts.pop() if is_plain else bool(self._maxima.points)
            if not is_attained:
                self._refuse_doubt()
            return is_attained

    def _refuse_doubt(self) -> None:
        """A value may be proved where its maximizers are not."""
        if any(x.doubt for _, x in self._contenders) and (doubt := max(winner.doubt for winner in self.winners)):
            raise Undecided(doubt)

    @cached_property
    def _points(self) -> list[dict[str, Node]]:
        def order(first: dict[str, Node], second: dict[str, Node]) -> int:
            return next(filter(None, (compare(first[x], second[x]) for x in self.frame.names)), 0)

        with self._deriving(_WHERE):
            self._refuse_doubt()
            points = sorted(self._maxima.points, key=cmp_to_key(order))
            return [point for place, point in enumerate(points) if not place or order(points[place - 1], point)]

    @property
    def maximizers(self) -> list[Any]:
        """Every isolated maximizer, and some points of each plateau, ridge or periodic family. Labels, for a table."""
        if self.frame.labels is not None:
            return [self.frame.label(point) for point in self._points]
        return [{x: Value(value, timeout=self.frame.timeout) for x, value in point.items()} for point in self._points]

    def sole_maximizer(self) -> tuple[Node, Node, dict[str, Node]]:
        self._refuse_doubt()
        may_be_hidden = any(hides_a_limit(winner, self.frame) for winner in self.winners)
        if may_be_hidden and len(self._points) == 1:
            raise Undecided("the profile may reach its supremum as a hidden parameter tends to an end")
        points = [winner.point() for winner in self.winners if winner.attained and winner.value != INFINITY]
        names, first = self.frame.variables, next(iter(points), None)
        if self.frame.labels is not None or first is None or not self.isolated:
            raise Undefined("standard errors need one isolated maximizer in real parameters, and there is none")
        if may_be_hidden or any(x is None or any(compare(x[y], first[y]) for y in names) for x in points[1:]):
            raise Undefined("there are several maximizers; ask for the standard errors of local_maximum(near=one)")
        # Beside the maximizer, a profile may follow a ridge that ends at other values of the hidden parameters.
        ends = [winner.limit_point() for winner in self.winners if self.frame.hidden and not winner.attained]
        if any(end is None or any(x not in end or compare(end[x], first[x]) for x in names) for end in ends):
            raise Undecided("the likelihood behind the profile also approaches its supremum away from the maximizer")
        region = stated.all_of(self.frame.space, self.given, self.hypothesis)
        return group_stated(self.formula), region, {x: first[x] for x in names}

    @property
    def isolated(self) -> bool:
        """Whether the maximizers listed are known to be all of them."""
        return self._maxima.are_all and self.logarithm != MINUS_INFINITY

    @cached_property
    def approach(self) -> str | None:
        """How a supremum that is not attained is approached; None if it is attained, or the hypothesis is empty."""
        with suppress(Undecided):  # the path holds even if a profile may attain the supremum too
            if self.attained or not self._contenders:
                return None
        with self._deriving(_WHERE):
            return "; or ".join(dict.fromkeys(self._path(winner) for winner in self.winners[:4]))

    def _path(self, candidate: Candidate) -> str:
        moves = _settled(candidate.moves)
        limits = [move for move in moves if move.side]
        if not moves:
            return f"the point tends to the {candidate.kind}"
        if not limits:
            point = candidate.point() or {}
            return (
                ", ".join(f"{x} -> {self._shown(point[x])}" for x in self.frame.names) + " from inside the hypothesis"
            )
        ways = [f"{move.variable} -> {self._shown(move.target)}{_way(move)}" for move in limits]
        held = [f"{move.variable} = {self._shown(move.target)}" for move in self._held(moves)]
        return ", then ".join(ways) + (f", with {', '.join(held)}" if held else "")

    def _held(self, moves: list[Move]) -> list[Move]:
        """The coordinates that do not tend anywhere. A variable of the solver's own shows only if another needs it."""
        needed = {x for move in moves for x in move.target.names}.union(self.frame.variables)
        held = [move for move in moves if not move.side and move.variable in needed]
        return [move for move in held if move.variable not in move.target.names]  # a lattice's index takes the name

    def _shown(self, node: Node) -> str:
        return to_text(node) if node.names else Value(node).brief()

    @property
    def data(self) -> DataRead | None:
        """What the model has read, or None for a formula."""
        return self.frame.data

    @property
    def method(self) -> str:
        """The kinds of proof that were used."""
        return ", ".join(dict.fromkeys(step.method for step in self.steps)) or "evaluation"

    def certificate(self, digits: int = 20) -> dict[str, Any]:
        """A proof of the value to that many digits, as JSON data that `exactev verify` checks."""
        from exactev import certificates  # it loads only for those who ask

        return certificates.of_supremum(self, digits)

    def __repr__(self) -> str:
        where = ""
        with suppress(Undecided), answering(0.5):
            if self.approach is None and self._contenders:
                points = [self.frame.point_text(point) for point in self._points[:4]]
                where = f" at {' and at '.join(points)}"
            else:
                where = f" as {self.approach}" if self.approach else " on an empty set"
        return f"Supremum({self.value}{where}{self.frame.data_note})"


def _settled(moves: Sequence[Move]) -> list[Move]:
    """The moves, with each constant coordinate put into the targets that mention it."""
    constants: dict[str, Node] = {}
    settled = []
    for move in reversed(moves):
        target = move.target
        with suppress(NoValue):
            target = substitute(target, constants)
        constants.pop(move.variable, None)
        if not move.side and not target.names:
            constants[move.variable] = target
        settled.append(Move(move.variable, target, move.side))
    return settled[::-1]


def _way(move: Move) -> str:
    return "" if move.target.op == "infinity" else " from above" if move.side > 0 else " from below"
