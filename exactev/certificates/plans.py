"""What the solver's proof tree says of how to prove an upper bound."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from exactev.certificates.ascent import Point
from exactev.proof import steps as witnesses
from exactev.proof.steps import Step

_PRIME = "'"  # the solver's mark on a variable that it has changed


@dataclass(frozen=True)
class Plan:
    """`hints` are points at which the objective is near its bound, and `steps` are the solver's witnesses."""

    hints: Sequence[Point]
    digits: int
    steps: Sequence[Step] = ()
    is_careful: bool = True  # whether the checker tries each forecast at once, and not only in the finished proof

    def _variables(self, *kinds: type[Step]) -> list[list[str]]:
        """Of each such step."""
        return [[x.rstrip(_PRIME) for x in step.variables] for step in self.steps if isinstance(step, kinds)]

    @property
    def profiled(self) -> list[str]:
        """The variables that the solver maximised over in closed form, in its order."""
        searched = max(
            self._variables(witnesses.BoxSearch), key=len, default=[]
        )  # its faces have profiles of their own
        found = _joined(self._variables(witnesses.Profile, witnesses.NormalEquations))
        return [x for x in found if x not in searched]

    @property
    def substituted(self) -> list[str]:
        """The variables that the solver put on a constraint, at an end or at a kink."""
        return _joined(self._variables(witnesses.Substitution))

    @property
    def nested(self) -> list[str]:
        """The variables whose fit the solver maximised first."""
        return _joined(self._variables(witnesses.Nesting))

    @property
    def hardest_step(self) -> str | None:
        """In words: the analysis in the most variables, and the eliminations that led to it."""
        analyses = [step for step in self.steps if step.method != "reduction"]
        if (step := max(analyses, key=lambda step: len(step.variables), default=None)) is None:
            return None
        before = f", after profiling {', '.join(self.profiled)}" * bool(self.profiled)
        return f"{step.method} in {', '.join(x.rstrip(_PRIME) for x in step.variables)}{before}"


def _joined(lists: Iterable[list[str]]) -> list[str]:
    return list(dict.fromkeys(x for variables in lists for x in variables))
