"""What a rule is: a function of a goal, declared with its theorem, that concludes or declines.

It concludes by returning candidates among which is the supremum. On the way it may `yield`: a goal, for that goal's
candidates; a `Lemma`, for the same without its being told as working; or a `Step`, as a witness. Yielding is the only
way to recurse. A rule that does not apply returns `Declined`; one that applies but fails raises `Unable`.
"""

from collections.abc import Callable, Generator
from dataclasses import dataclass
from typing import Any, Generic, NamedTuple, TypeVar

from exactev.proof.candidates import Candidate
from exactev.proof.goals import FindPoint, Problem, StatedProblem
from exactev.proof.steps import Step
from exactev.solver.smooth import Smooth

Goal = StatedProblem | FindPoint | Problem | Smooth


class Lemma(NamedTuple):
    """A goal about another function than f."""

    goal: Goal


class Declined(NamedTuple):
    reason: str


Result = TypeVar("Result")
Posed = TypeVar("Posed")
Working = Generator[Goal | Lemma | Step, list[Candidate], Result]
Verdict = list[Candidate] | Declined
Attempt = Working[Verdict]


@dataclass(frozen=True)
class Rule(Generic[Posed]):
    """The failure of a `general` rule is the reason given for the goal, though later rules are still tried. A `final`
    rule leaves an equivalent goal or is the last resort, so its failure ends the attempt."""

    name: str
    theorem: str
    apply: Callable[[Posed], Attempt | Verdict]
    general: bool = False
    final: bool = False


def rule(
    name: str, theorem: str, *, general: bool = False, final: bool = False
) -> Callable[[Callable[[Posed], Attempt | Verdict]], Rule[Posed]]:
    return lambda apply: Rule(name, theorem, apply, general or final, final)


Rules = tuple[Rule[Any], ...]
