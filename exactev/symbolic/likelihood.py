"""A likelihood whose formula holds constants, and the questions that can be answered in them."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import replace
from typing import Any, NoReturn

from exactev.budget import DEFAULT_TIMEOUT, answering
from exactev.common.asking import asking
from exactev.errors import InvalidInput, Undecided, Undefined
from exactev.evidence import building
from exactev.evidence.checks import check_assumptions, check_hypothesis, check_likelihood, checked_timeout
from exactev.evidence.frame import Frame
from exactev.evidence.hypothesis import Hypothesis
from exactev.evidence.immutable import Immutable
from exactev.evidence.likelihood import Likelihood
from exactev.formula import stated
from exactev.formula.graph import TRUE, Node
from exactev.formula.rewrite import restate, substitute
from exactev.reading import Assumption, canonical_name, read_formula, read_hypothesis
from exactev.solver.engine import Engine
from exactev.symbolic.answers import SymbolicSupremum, SymbolicValue, SymbolicWeight
from exactev.symbolic.constants import Constants
from exactev.symbolic.questions import Question
from exactev.writing.text import to_text


class SymbolicLikelihood(Immutable):
    """What `Likelihood(..., constants=...)` returns. `constants` maps symbols that are data, not parameters, to their
    sets, and `assuming` is a further condition on them. The space and hypotheses may mention them too."""

    def __init__(
        self,
        formula: Any,
        space: Mapping[Any, Any],
        *,
        constants: Mapping[Any, Any] | None,
        assuming: Any = None,
        where: Any = None,
        timeout: float | None = DEFAULT_TIMEOUT,
        is_log: bool = False,
    ) -> None:
        declared, assumptions = Constants.read(constants, assuming)
        node, frame, found = building.from_input(
            formula, space, where, checked_timeout(timeout), is_log=is_log, constants=declared.names
        )
        self._start(node, frame, declared.meeting(formula, space, where), assumptions + found)

    def _start(self, formula: Node, frame: Frame, constants: Constants, assumptions: tuple[Assumption, ...]) -> None:
        self.formula, self.frame, self._constants = formula, frame, constants
        self._unchecked: tuple[Assumption, ...] | None = assumptions
        with suppress(Undecided), answering(frame.timeout):  # the first question tries again
            self._check()

    def _check(self) -> None:
        if self._unchecked is not None:
            if not self._constants.cases():
                raise InvalidInput(
                    f"no constants have {to_text(self._constants.domain)}; check their sets, and `assuming`"
                )
            self._check_assumptions(self._unchecked)
            check_likelihood(Engine(), self.formula, self._joint_frame)
            self._unchecked = None

    def _check_assumptions(self, assumptions: Iterable[Assumption]) -> None:
        check_assumptions(Engine(), dict.fromkeys(assumptions), self._joint_frame)

    @property
    def _joint_frame(self) -> Frame:
        space = stated.all_of(self._constants.domain, self.frame.space)
        return replace(self.frame, names=self.names + self.constants, space=space)

    @property
    def names(self) -> tuple[str, ...]:
        return self.frame.names

    @property
    def constants(self) -> tuple[str, ...]:
        return self._constants.names

    @property
    def timeout(self) -> float:
        return self.frame.timeout

    def __mul__(self, other: SymbolicLikelihood | Likelihood) -> SymbolicLikelihood:
        """The likelihood of independent data. Constants of one name are one constant."""
        return _product(self, other) if isinstance(other, SymbolicLikelihood | Likelihood) else NotImplemented

    def __rmul__(self, other: Likelihood) -> SymbolicLikelihood:
        return _product(other, self) if isinstance(other, Likelihood) else NotImplemented

    def subs(self, values: Any = None, /, **keywords: Any) -> Likelihood | SymbolicLikelihood:
        """Put numbers for constants. With all of them set the result is a `Likelihood`."""
        with asking(self.timeout):
            given = self._constants.read_values(values, keywords, self.timeout)
            left = self._constants.without(given)
        formula, space = (substitute(node, given, build=restate) for node in (self.formula, self.frame.space))
        frame = replace(self.frame, space=space)
        return _from_graph(formula, frame, left) if left.names else Likelihood.from_graph(formula, frame)

    @contextmanager
    def _answering(self) -> Iterator[None]:
        with asking(self.timeout):
            self._check()
            yield

    def hypothesis(self, hypothesis: Any) -> Hypothesis:
        """The hypothesis as it is understood."""
        with self._answering():
            return Hypothesis(self._condition(hypothesis), self._joint_frame)

    def _condition(self, hypothesis: Any) -> Node:
        if hypothesis is None:
            return TRUE
        if isinstance(hypothesis, Hypothesis):
            return hypothesis.within(self._joint_frame)
        reading = read_hypothesis(hypothesis, self.names, constants=self.constants)
        self._check_assumptions(reading.assumptions)
        check_hypothesis(Engine(), reading.node, self.formula, self._joint_frame)
        return reading.node

    def _question(self, given: Any, *inputs: Any) -> Question:
        return Question(self.formula, self.frame, self._constants.meeting(*inputs, given), self._condition(given))

    def at(self, point: Any) -> SymbolicValue:
        """f at a point, given as {name: a number or a formula in the constants}."""
        if not isinstance(point, Mapping):
            point = {self.names[0]: point}
        with self._answering():
            readings = {canonical_name(key): read_formula(value, self.constants) for key, value in point.items()}
            if set(readings) != set(self.names):
                raise InvalidInput(f"give the point as a mapping from {', '.join(self.names)} to their values")
            self._check_assumptions(found for reading in readings.values() for found in reading.assumptions)
            question = self._question(None, point)
            rules = question.at({variable: reading.node for variable, reading in readings.items()})
        try:
            return SymbolicValue(rules, question.constants, self.timeout)
        except Undefined as reason:
            raise InvalidInput(f"{reason}, whatever the constants are") from None

    def supremum(self, hypothesis: Any = None, *, given: Any = None) -> SymbolicSupremum:
        """The supremum of f on the hypothesis, or on the whole space."""
        with self._answering():
            return SymbolicSupremum(self._question(given, hypothesis), self._condition(hypothesis))

    def weight(self, h1: Any, h2: Any = None, *, given: Any = None) -> SymbolicWeight:
        """W = sup f on h1 / sup f on h2, within `given`. `h2` is the complement of `h1` by default."""
        if h1 is None:
            raise InvalidInput('weight needs a hypothesis, such as "p > c"')
        with self._answering():
            question, first = self._question(given, h1, h2), self._condition(h1)
            return SymbolicWeight(question, first, stated.opposite(first) if h2 is None else self._condition(h2))

    def likeliness(self, hypothesis: Any, *, given: Any = None) -> SymbolicValue:
        """L = sup f on the hypothesis / sup f, within `given`."""
        return self._likeliness(hypothesis, given, negated=False)

    def unlikeliness(self, hypothesis: Any, *, given: Any = None) -> SymbolicValue:
        """U, the likeliness of the complement."""
        return self._likeliness(hypothesis, given, negated=True)

    def necessity(self, hypothesis: Any, *, given: Any = None) -> SymbolicValue:
        """1 - U."""
        return 1 - self.unlikeliness(hypothesis, given=given)  # type: ignore[no-any-return]

    def _likeliness(self, hypothesis: Any, given: Any, negated: bool) -> SymbolicValue:
        with self._answering():
            question, condition = self._question(given, hypothesis), self._condition(hypothesis)
            rules = question.likeliness(stated.opposite(condition) if negated else condition)
            return SymbolicValue(rules, question.constants, self.timeout)

    def _needs_numbers(self, *arguments: Any, **options: Any) -> NoReturn:
        """Not answered in symbols."""
        raise InvalidInput(f"this needs numbers for {', '.join(self.constants)}; put them in with `subs` first")

    likelihood_set = profile = plot = _needs_numbers

    def __repr__(self) -> str:
        parts = map(to_text, (self.formula, self.frame.space, self._constants.domain))
        return "SymbolicLikelihood({} on {}, for {})".format(*parts)


def _from_graph(formula: Node, frame: Frame, constants: Constants) -> SymbolicLikelihood:
    likelihood = object.__new__(SymbolicLikelihood)
    likelihood._start(formula, frame, constants, ())
    return likelihood


def _product(first: SymbolicLikelihood | Likelihood, second: SymbolicLikelihood | Likelihood) -> SymbolicLikelihood:
    declared = [factor._constants for factor in (first, second) if isinstance(factor, SymbolicLikelihood)]
    constants = declared[0].joined(declared[-1])
    formula, frame = building.product(first.formula, first.frame, second.formula, second.frame)
    if clashes := [variable for variable in frame.variables if variable in constants.names]:
        raise InvalidInput(f"{clashes[0]} is a constant in one factor and a parameter in the other; rename one")
    return _from_graph(formula, frame, constants)
