"""Resolving a stated formula case by case, where the caller answers the questions about signs."""

from collections.abc import Callable, Iterator, Sequence
from typing import Generic, TypeVar

from exactev.analysis.places import AtPoint
from exactev.design.experiment import is_possible
from exactev.formula import stated
from exactev.formula.algebra import NoValue
from exactev.formula.graph import Node
from exactev.formula.place import Place
from exactev.formula.resolve import Resolver
from exactev.region.constraint import sign_condition

Answers = tuple[bool, ...]
_Result = TypeVar("_Result")


class Question(Exception):
    """Whether the sign of a smooth formula is in the mask; with no mask, whether it is a whole number."""

    def __init__(self, node: Node, mask: int | None) -> None:
        self.node, self.mask = node, mask

    @property
    def condition(self) -> Node:
        return stated.whole(self.node) if self.mask is None else sign_condition(self.node, self.mask)


class _Replay(Place):
    def __init__(self, answers: Answers) -> None:
        self._answers = iter(answers)
        self._given: dict[tuple[Node, int | None], bool] = {}

    def _answer(self, node: Node, mask: int | None) -> bool:
        if (node, mask) not in self._given:
            answer = next(self._answers, None)
            if answer is None:
                raise Question(node, mask)
            self._given[node, mask] = answer
        return self._given[node, mask]

    def decide(self, node: Node, mask: int) -> bool:
        return self._answer(node, mask) if node.names else AtPoint().decide(node, mask)

    def is_whole(self, node: Node) -> bool:
        return self._answer(node, None) if node.names else AtPoint().is_whole(node)


class DecisionTree(Generic[_Result]):
    """What a task comes to after each series of answers: its result, or its next question."""

    def __init__(self, task: Callable[[Resolver], _Result]) -> None:
        self._task = task
        self._known: dict[Answers, _Result | Question | NoValue] = {}

    def after(self, answers: Answers) -> _Result | Question | NoValue:
        if answers not in self._known:
            try:
                self._known[answers] = self._task(Resolver(_Replay(answers)))
            except (Question, NoValue) as stop:
                self._known[answers] = stop.with_traceback(None)
        return self._known[answers]

    def cases(
        self, region: Node, names: Sequence[str], outcome: str, support: Node, answers: Answers = ()
    ) -> Iterator[tuple[Node, _Result | None]]:
        """Parts that cover the region, each with the result for every outcome of the support; None if there is none."""
        found = self.after(answers)
        if not isinstance(found, Question):
            yield region, None if isinstance(found, NoValue) else found
            return
        sides = {True: found.condition, False: stated.opposite(found.condition)}
        open_ = [x for x in sides if is_possible(stated.all_of(region, support, sides[x]), (*names, outcome))]
        if len(open_) == 1:
            yield from self.cases(region, names, outcome, support, (*answers, *open_))
        elif outcome in found.node.names or not open_:
            yield region, None
        else:
            for answer, side in sides.items():
                yield from self.cases(stated.all_of(region, side), names, outcome, support, (*answers, answer))
