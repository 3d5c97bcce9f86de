"""The statement of a problem, and the proof of one supremum."""

from __future__ import annotations

from collections.abc import Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from itertools import islice
from typing import Any, Protocol

from flint import arb, ctx, fmpq

from exactev.certificates.leaves import Step
from exactev.certificates.lower import diverging_witnesses, finite_witnesses, places, reaches
from exactev.certificates.plans import Plan
from exactev.certificates.text import Writer, number_text, rounded
from exactev.certificates.upper import cases, upper_steps
from exactev.checker.claims import goal_of
from exactev.checker.goals import EMPTY, Goal
from exactev.checker.witnesses import Question
from exactev.constants.enclosure import enclose
from exactev.errors import Unable, Undecided
from exactev.formula.graph import INFINITY, MINUS_INFINITY, TRUE, Node
from exactev.proof import steps as witnesses
from exactev.proof.candidates import Candidate, contenders

_MOST_WINNERS = 40


class Frame(Protocol):
    """What a certificate needs of a likelihood's frame."""

    @property
    def variables(self) -> tuple[str, ...]: ...
    @property
    def space(self) -> Node: ...
    @property
    def labels(self) -> tuple[Hashable, ...] | None: ...
    @property
    def timeout(self) -> float: ...


class Answer(Protocol):
    """What it needs of a supremum, or of a local maximum."""

    formula: Node
    hypothesis: Node
    logarithm: Node

    @property
    def frame(self) -> Frame: ...


class Supremum(Answer, Protocol):
    given: Node

    @property
    def candidates(self) -> Sequence[Candidate]: ...
    @property
    def steps(self) -> Sequence[witnesses.Step]: ...


class LocalMaximum(Answer, Protocol):
    @property
    def point(self) -> Mapping[str, Any]: ...


def statement(formula: Node, frame: Frame, given: Node, **others: Node) -> dict[str, Any]:
    """The problem, in the checker's syntax."""
    writer = Writer(frame.variables)
    problem: dict[str, Any] = {"parameters": list(frame.variables)}
    if formula.op == "exp":
        problem["log_likelihood"] = writer.text(formula.args[0])
    else:
        problem["likelihood"] = writer.text(formula)
    nodes = {"space": frame.space, **({} if given == TRUE else {"given": given}), **others}
    problem |= {key: writer.text(node) for key, node in nodes.items()}
    if frame.labels is not None:
        problem["labels"] = [ascii(label).replace("`", "'")[:1000] for label in frame.labels]
    return problem | ({"data": writer.data} if writer.data else {})


def bounded_above(question: Question, bound: fmpq | None, plan: Plan) -> list[Step]:
    return upper_steps(list(cases(goal_of(question, bound))), plan)


@dataclass(frozen=True)
class Side:
    """A supremum as the engine found it."""

    question: Question
    answer: Supremum
    is_careful: bool = True

    @property
    def winners(self) -> list[Candidate]:
        return contenders(self.answer.candidates)[:_MOST_WINNERS]

    def plan(self, digits: int) -> Plan:
        hints = [islice(places(winner, self.question.parameters, digits), 1) for winner in self.winners]
        return Plan([point for first in hints for point in first], digits, self.answer.steps, self.is_careful)

    def proof(self, unit: fmpq, digits: int, *, lower: bool = True, upper: bool = True) -> dict[str, Any]:
        """Of bounds that are multiples of the unit. One that is not asked for is left infinite."""
        try:
            return self._proof(self.answer.logarithm, unit, digits, lower, upper)
        except Undecided as failure:
            if step := Plan([], digits, self.answer.steps).hardest_step:
                raise Unable(f"the solver's step ({step}) has no proof in the checker: {failure}") from None
            raise

    def _proof(self, logarithm: Node, unit: fmpq, digits: int, lower: bool, upper: bool) -> dict[str, Any]:
        proof: dict[str, Any] = {"log_lower": "-oo", "log_upper": "oo", "lower": ["nothing"], "upper": []}
        if logarithm == INFINITY:
            witness = self._witness(diverging_witnesses(self.question, self.winners), arb.pos_inf())
            return proof | {"log_lower": "oo", "lower": witness}
        if logarithm == MINUS_INFINITY:
            return proof | {"log_upper": "-oo", "upper": bounded_above(self.question, None, Plan([], digits))}
        value = enclose(logarithm, ctx.prec)
        least, most = rounded(value, unit) - unit, rounded(value, unit) + unit
        parts = list(cases(goal_of(self.question, most)))
        if lower:
            cells = [part for part in parts if isinstance(part, Goal) and part is not EMPTY]
            witness = self._witness(finite_witnesses(self.question, self.winners, cells, digits), arb(least))
            if reaches(self.question, witness, arb(most + unit)):
                raise Unable("the checker finds the likelihood above the answer, which is a fault in exactev")
            proof |= {"log_lower": number_text(least), "lower": witness}
        if upper:
            proof |= {"log_upper": number_text(most), "upper": upper_steps(parts, self.plan(digits))}
        return proof

    def _witness(self, options: Iterable[Step], level: arb) -> Step:
        for step in options:
            if reaches(self.question, step, level):
                return step
        if level.is_finite():
            raise Unable("no point was found that the checker sees to be in the region, and near the supremum")
        raise Unable("no curve was found along which the checker sees the likelihood diverge")
