"""The driver: it tries the strategy's rules on a goal, and owns the recursion, the memory and the proof tree."""

from collections.abc import Generator, Hashable
from types import GeneratorType
from typing import Any, NamedTuple

from exactev.budget import check_time
from exactev.errors import OutOfTime, Unable
from exactev.formula.graph import Node
from exactev.proof.candidates import Candidate
from exactev.proof.failure import UNKNOWN, bounds_on, intersected, with_bounds
from exactev.proof.goals import FindPoint, Problem, StatedProblem
from exactev.proof.steps import Step
from exactev.proof.tree import Premise, Proof
from exactev.solver.line import Line, Univariate
from exactev.solver.rules import Declined, Goal, Lemma, Result, Working
from exactev.solver.smooth import Smooth
from exactev.solver.strategy import rules_for

_DEEPEST = 100  # nested goals without a parameter fewer
_MOST_REMEMBERED = 512


class _Frame(NamedTuple):
    task: Generator[Goal, Proof, Any]
    fewest_names: float
    depth: int  # since the number of names last fell


class Engine:
    """Settles goals, and remembers lines and proofs for later questions about the same likelihood.

    With `most_goals` it gives up after so many, which unlike a timeout does not depend on the machine's speed.
    """

    def __init__(self, most_goals: float = float("inf")) -> None:
        self._goals_left = most_goals
        self._lines: dict[tuple[Node, str, bool], Line] = {}
        self._settled: dict[Hashable, Proof | Declined] = {}

    def supremum(self, formula: Node, condition: Node, names: tuple[str, ...]) -> tuple[list[Candidate], Proof]:
        """Candidates of which the highest is the supremum (none if the region is empty), and their proof."""
        proof = self.prove(StatedProblem(formula, condition, names))
        return proof.candidates, proof

    def solve(self, goal: Goal) -> list[Candidate]:
        return self.prove(goal).candidates

    def prove(self, goal: Goal) -> Proof:
        return self._drive(self._prove(goal))

    def run(self, working: Working[Result]) -> Result:
        """The result of a part of a rule."""
        return self._drive(_relay(working, [], pruned=True))

    def line(self, problem: Problem) -> Line:
        key = problem.formula, problem.names[0], bool(problem.integers)
        return _remember(self._lines, key, self._lines.pop(key) if key in self._lines else Line(*key))

    def _drive(self, root: Generator[Goal, Proof, Result]) -> Result:
        """The stack is a list, so that Python's own does not grow with the number of parameters."""
        stack = [_Frame(root, float("inf"), 0)]
        reply: Any = None
        while stack:
            task, fewest, depth = stack[-1]
            try:
                goal = task.throw(reply) if isinstance(reply, Exception) else task.send(reply)
            except StopIteration as finished:
                stack.pop()
                reply = finished.value
            except Exception as error:
                stack.pop()
                if not stack:
                    raise
                reply = error
            else:
                depth = 0 if len(goal.names) < fewest else depth + 1
                reply = Unable("the problem splits into cases without end") if depth > _DEEPEST else None
                if reply is None:
                    stack.append(_Frame(self._prove(goal), min(fewest, len(goal.names)), depth))
        return reply  # type: ignore[no-any-return]

    def _prove(self, goal: Goal) -> Generator[Goal, Proof, Proof]:
        check_time()
        self._goals_left -= 1
        if self._goals_left < 0:
            raise Unable("the proof takes too many steps")
        key = (Smooth, goal.problem) if isinstance(goal, Smooth) else goal
        known = self._settled.get(key)
        if isinstance(known, Declined):
            raise Unable(known.reason)
        try:
            return known or _remember(self._settled, key, (yield from self._by_first_rule(goal)))
        except Unable as error:
            if bounds_on(goal, error) == UNKNOWN:  # else asking again should give the same bounds
                _remember(self._settled, key, Declined(str(error)))
            raise

    def _by_first_rule(self, goal: Goal) -> Generator[Goal, Proof, Proof]:
        posed = Univariate(goal, self.line(goal)) if type(goal) is Problem and len(goal.names) == 1 else goal
        bounds, reason, is_general = UNKNOWN, "", False
        for rule in rules_for(posed):
            working: list[Step | Premise] = []
            try:
                verdict: Any = rule.apply(posed)
                if isinstance(verdict, GeneratorType):
                    verdict = yield from _relay(verdict, working, pruned=not isinstance(goal, StatedProblem))
            except (Unable, OutOfTime) as error:
                bounds = intersected(bounds, bounds_on(goal, error))
                if rule.final or isinstance(error, OutOfTime):
                    raise with_bounds(error, goal, bounds) from None
                reason, is_general = reason if is_general else str(error), is_general or rule.general
                continue
            if isinstance(verdict, list):
                return Proof(rule.name, goal.problem if isinstance(goal, Smooth) else goal, verdict, tuple(working))
            reason = reason if is_general else verdict.reason
        raise with_bounds(Unable(reason), goal, bounds)


def _relay(working: Working[Result], record: list[Step | Premise], *, pruned: bool) -> Generator[Goal, Proof, Result]:
    """Run a rule: pass its goals on, hand it their candidates or their failures, and record its part of the proof."""
    reply: Any = None
    while True:
        try:
            request = working.throw(reply) if isinstance(reply, Exception) else working.send(reply)
        except StopIteration as finished:
            return finished.value  # type: ignore[no-any-return]
        if isinstance(request, Step):
            record.append(request)
            reply = []
            continue
        try:
            proof = yield request.goal if isinstance(request, Lemma) else request
            reply = [*(proof.contenders if pruned else proof.candidates)]
        except Exception as error:
            reply = error
        else:
            record.append(Premise(proof, type(request) in (Lemma, FindPoint)))


def _remember(memory: dict[Any, Any], key: Hashable, value: Result) -> Result:
    if len(memory) >= _MOST_REMEMBERED:
        del memory[next(iter(memory))]
    memory[key] = value
    return value
