"""What a likelihood of numbers and one in symbols share: checking it, and reading what is asked of it."""

from __future__ import annotations

from collections.abc import Iterable
from functools import cached_property
from typing import Any

from exactev.errors import InvalidInput
from exactev.evidence.checks import check_assumptions, check_hypothesis, check_likelihood, check_subject
from exactev.evidence.frame import Frame
from exactev.evidence.immutable import Sealed
from exactev.evidence.profiles import in_own_names, profile_frame
from exactev.formula.graph import Node
from exactev.reading import Assumption, read_formula, read_hypothesis
from exactev.solver.engine import Engine


class BaseLikelihood(Sealed):
    formula: Node
    frame: Frame
    _engine: Engine
    _unchecked: tuple[Assumption, ...] | None  # None once the likelihood has been checked

    @property
    def names(self) -> tuple[str, ...]:
        return self.frame.names

    @property
    def space(self) -> Node:
        return self.frame.space

    @property
    def timeout(self) -> float:
        return self.frame.timeout

    @property
    def _constant_names(self) -> tuple[str, ...]:
        return ()

    @property
    def _whole_frame(self) -> Frame:
        """Where input must be valid: the space, for any constants."""
        return self.frame

    @cached_property
    def _grouped(self) -> Node:
        """The formula as the solvers take it."""
        return self.formula

    def __getstate__(self) -> dict[str, Any]:
        return {**self.__dict__, "_engine": Engine()}

    def _check(self) -> None:
        if self._unchecked is not None:
            self._check_assumptions(self._unchecked)
            check_likelihood(self._engine, self._grouped, self._whole_frame)
            self._unchecked = None

    def _check_assumptions(self, assumptions: Iterable[Assumption]) -> None:
        check_assumptions(self._engine, dict.fromkeys(assumptions), self._whole_frame)

    def _read_condition(self, hypothesis: Any) -> Node:
        """From text or sympy. It is still to be checked."""
        reading = read_hypothesis(hypothesis, self.names, constants=self.frame.hidden + self._constant_names)
        self._check_assumptions(reading.assumptions)
        return in_own_names(reading.node, self.frame)

    def _checked(self, condition: Node) -> Node:
        check_hypothesis(self._engine, condition, self._grouped, self._whole_frame)
        return condition

    def _subject(self, of: Any) -> Node:
        if self.frame.labels is not None:
            raise InvalidInput("a table has no parameters to profile")
        if isinstance(of, list | tuple):
            raise InvalidInput('of= takes one parameter, or one function of them, such as of="p - q"')
        reading = read_formula(of, self.frame.variables + self._constant_names)
        if reading.node.names.isdisjoint(self.frame.variables):
            raise InvalidInput(f"{of} is a constant; name a parameter ({', '.join(self.names)}) or a function of them")
        self._check_assumptions(reading.assumptions)
        check_subject(self._engine, reading.node, self._grouped, self._whole_frame)
        return in_own_names(reading.node, self.frame)

    def _profile_frame(self, of: Any) -> Frame:
        subjects = of if isinstance(of, list | tuple) else [of]
        if not subjects:
            raise InvalidInput(f"a profile needs a parameter to keep: {', '.join(self.names)}, or a function of them")
        return profile_frame(self.frame, list(map(self._subject, subjects)), self._constant_names)
