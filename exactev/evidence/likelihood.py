"""A likelihood on its space, and the questions that can be asked of it."""

from __future__ import annotations

import math
import time
from collections import deque
from collections.abc import Callable, Hashable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from functools import cached_property, partial
from typing import Any

from exactev import delegates
from exactev.budget import DEFAULT_TIMEOUT, answering, preparing
from exactev.errors import InvalidInput, Undecided, Undefined
from exactev.evidence import building, information
from exactev.evidence.base import BaseLikelihood
from exactev.evidence.checks import (
    ZERO_THROUGHOUT,
    checked_logarithm,
    checked_timeout,
)
from exactev.evidence.cutoff import log_cutoff
from exactev.evidence.edges import Edge
from exactev.evidence.frame import Frame
from exactev.evidence.guards import GuardFailure
from exactev.evidence.hypothesis import Hypothesis
from exactev.evidence.information import Matrix
from exactev.evidence.level_sets import real_parameters
from exactev.evidence.likelihood_set import LikelihoodSet
from exactev.evidence.local_maximum import LocalMaximum
from exactev.evidence.questions import Question, exp_bounds, one_minus, seconds_to_reserve
from exactev.evidence.supremum import Supremum
from exactev.evidence.table import entries, of_labels, read_table
from exactev.evidence.value import Value, float_pair
from exactev.evidence.weight import Weight, log_ratio
from exactev.formula import stated
from exactev.formula.graph import INFINITY, MINUS_INFINITY, ONE, TRUE, Node, name
from exactev.formula.grouping import group_stated
from exactev.reading import Assumption
from exactev.reading.data_read import DataRead
from exactev.solver.engine import Engine
from exactev.writing.text import to_text

_SHOWN_CHARACTERS = 300
_REMEMBERED_SETS = 8
_FREE_SECONDS = 0.25  # of building, which may go on loading modules
_FEW_FACTORS = 16  # a longer product is checked with its first question, so that a chain of them is not checked in turn


class Likelihood(BaseLikelihood):
    """A function f >= 0 of some parameters, on a space.

    `formula` is a sympy expression or text. `space` maps each parameter to a sympy set or text, and `where` cuts it.
    `timeout` is the seconds allowed for each question. With `constants`, symbols that are data, and `assuming`, a
    condition on them, the result is a `SymbolicLikelihood`.
    """

    def __new__(cls, *arguments: Any, constants: Any = None, assuming: Any = None, **options: Any) -> Any:
        if cls is not Likelihood or (constants is None and assuming is None):
            return super().__new__(cls)
        return delegates.symbolic_likelihood(
            *arguments, constants=constants, assuming=assuming, is_log=False, **options
        )

    def __init__(
        self,
        formula: Any,
        space: Mapping[Any, Any],
        *,
        where: Any = None,
        timeout: float | None = DEFAULT_TIMEOUT,
        constants: Mapping[Any, Any] | None = None,
        assuming: Any = None,
    ) -> None:
        self._build(partial(building.from_input, formula, space, where, is_log=False), timeout)

    @classmethod
    def from_log(
        cls,
        formula: Any,
        space: Mapping[Any, Any],
        *,
        where: Any = None,
        timeout: float | None = DEFAULT_TIMEOUT,
        constants: Mapping[Any, Any] | None = None,
        assuming: Any = None,
    ) -> Any:
        """The likelihood whose logarithm is the formula."""
        if constants is not None or assuming is not None:
            options = {"where": where, "timeout": timeout, "constants": constants, "assuming": assuming}
            return delegates.symbolic_likelihood(formula, space, is_log=True, **options)
        return object.__new__(cls)._build(partial(building.from_input, formula, space, where, is_log=True), timeout)

    @classmethod
    def from_table(cls, table: Mapping[Hashable, Any], *, timeout: float | None = DEFAULT_TIMEOUT) -> Likelihood:
        """A likelihood on a finite frame. Its hypotheses are sets of labels."""
        return object.__new__(cls)._build(lambda seconds: (*read_table(table, seconds), ()), timeout)

    @classmethod
    def from_graph(
        cls, formula: Node, frame: Frame, assumptions: tuple[Assumption, ...] = (), *, check_now: bool = True
    ) -> Likelihood:
        """From a stated node for f itself. Unless `check_now`, its validity is settled with the first question."""
        likelihood = object.__new__(cls)
        likelihood._start(formula, frame, assumptions, check_now)
        return likelihood

    def _build(self, read: Callable[[float], building.Parts], timeout: float | None) -> Likelihood:
        started, seconds = time.monotonic(), checked_timeout(timeout)
        with preparing("the likelihood was not read", seconds):
            parts = read(seconds)
        self._start(*parts, spent=time.monotonic() - started)
        return self

    def _start(
        self,
        formula: Node,
        frame: Frame,
        assumptions: tuple[Assumption, ...],
        check_now: bool = True,
        spent: float = 0.0,
    ) -> None:
        started = time.monotonic()
        self.formula, self.frame = formula, frame
        self._engine = Engine()
        self._edges: deque[Edge] = deque(maxlen=_REMEMBERED_SETS)
        self._unchecked = assumptions
        if check_now:
            with suppress(Undecided), answering(frame.timeout, spent=spent):  # the first question tries again
                self._check()
        self._count_building(spent + time.monotonic() - started)

    def _count_building(self, seconds: float) -> None:
        """The time that building took counts towards the first question's timeout."""
        self._spent = max(0.0, seconds - _FREE_SECONDS)

    @cached_property
    def _grouped(self) -> Node:
        """The formula as the solvers take it, with like terms gathered over columns."""
        return self.formula if self.labels is not None else group_stated(self.formula)

    @property
    def labels(self) -> tuple[Hashable, ...] | None:
        return self.frame.labels

    @property
    def data(self) -> DataRead | None:
        """What the model has read, or None for a formula."""
        return self.frame.data

    def __mul__(self, other: Likelihood) -> Likelihood:
        """The likelihood of independent data."""
        if not isinstance(other, Likelihood):
            return NotImplemented
        formula, frame = building.product(self.formula, self.frame, other.formula, other.frame)
        is_short = len((formula.args[0] if formula.op == "exp" else formula).args) <= _FEW_FACTORS
        check_now = frame.labels is not None or (is_short and frame != self.frame)
        return Likelihood.from_graph(formula, frame, check_now=check_now)

    def __pow__(self, exponent: Any) -> Likelihood:
        """The adjusted likelihood f^c, for a positive number c."""
        with self._answering():  # f is checked first, as an even power would hide a negative value
            power = Value(exponent, timeout=self.timeout)
            if not 0 < power < Value(INFINITY):
                raise InvalidInput(f"the power of a likelihood must be positive and finite, not {power}")
            return Likelihood.from_graph(*building.power(self.formula, self.frame, power.node), check_now=False)

    def profile(self, of: Any) -> Likelihood:
        """The likelihood of a parameter, a function of them or a list of such, with the others maximised over."""
        with self._answering():
            frame = self._profile_frame(of)
        profile = Likelihood.from_graph(self.formula, frame, check_now=False)
        profile._unchecked = None  # it has the formula that was just checked
        profile._edges.extend(self._edges)
        return profile

    @contextmanager
    def _answering(
        self, bounds: Callable[[], tuple[Any, Any] | None] = lambda: None, reserve: float = 0.0
    ) -> Iterator[None]:
        """One question's deadline. If it stays undecided, `bounds` says what is known, in the seconds of `reserve`."""
        spent, self._spent = self._spent, 0.0
        try:
            with answering(self.timeout, spent=spent + reserve):
                self._check()
                yield
        except GuardFailure:
            raise
        except Undecided as undecided:
            raise Undecided(str(undecided), bounds()) from None

    def hypothesis(self, hypothesis: Any) -> Hypothesis:
        """The hypothesis as it is understood."""
        with self._answering():
            return Hypothesis(self._condition(hypothesis), self.frame, tuple(self._edges))

    def _condition(self, hypothesis: Any) -> Node:
        if hypothesis is None:
            return TRUE
        if isinstance(hypothesis, LikelihoodSet):
            hypothesis = hypothesis.hypothesis
        if isinstance(hypothesis, Hypothesis):
            self._remember(hypothesis)
            return hypothesis.within(self.frame)
        if self.labels is not None:
            return of_labels(hypothesis, self.frame)
        condition = self._read_condition(hypothesis)
        if type(hypothesis).__name__ == "ConditionSet":
            from exactev.evidence.sympy_sets import with_level_recognised  # it needs sympy, which is loaded by now

            condition = with_level_recognised(condition, self._grouped, self.frame)
        return self._checked(condition)

    def _remember(self, hypothesis: Hypothesis) -> None:
        """Keep the edges of likelihood sets, by which f at their ends is known exactly."""
        self._edges.extend(edge for edge in hypothesis.edges if edge not in self._edges)

    def is_empty(self, hypothesis: Any) -> bool:
        """Whether no point of the space is in the hypothesis."""
        with self._answering():
            if self.labels is not None:
                return not self.frame.places_in(self._condition(hypothesis))
            region = stated.all_of(self.space, self._condition(hypothesis))
            return not self._engine.supremum(ONE, region, self.frame.variables)[0]

    def at(self, point: Any) -> Value:
        """f at a point of the space, given as {name: number}; or at a table's label."""
        with self._answering(lambda: float_pair(0.0, float("inf"))):
            if not self.frame.hidden:
                values = building.read_member(point, self.frame)
                return Value.from_log(checked_logarithm(self._grouped, values, self.frame), self.timeout)
            values = building.read_point(point, self.frame)
            if not (found := self._question(None).supremum(stated.fixing(values))).candidates:
                raise building.outside_the_space(values, self.frame)
            return found.value

    def _question(self, given: Any) -> Question:
        return Question(self._engine, self.formula, self._grouped, self.frame, self._condition(given), self._edges)

    @contextmanager
    def _asking(self, given: Any, *, log_at_most: float = math.inf) -> Iterator[Question]:
        """A question whose answer is a number. If it stays undecided, the error carries bounds on what it sought."""
        question = None

        def bounds() -> tuple[Any, Any]:
            return exp_bounds(*question.log_bounds() if question else (), at_most=log_at_most)

        try:
            with self._answering(bounds, seconds_to_reserve(self.timeout)):
                question = self._question(given)
                yield question
        except Undecided as undecided:
            if question is not None:
                question.add_best(undecided)
                question.correct_advice(undecided)
            raise

    def supremum(self, hypothesis: Any = None, *, given: Any = None) -> Supremum:
        """The supremum of f on the hypothesis, or on the whole space."""
        with self._asking(given) as question:
            (condition,) = question.seek(self._condition(hypothesis))
            return question.supremum(condition)

    def local_maximum(self, near: Any = None, H: Any = None) -> LocalMaximum:
        """The strict local maximum on the hypothesis H that climbing from `near` reaches, or else the best found."""
        with self._asking(None) as question:
            return question.local_search(self._condition(H)).local_maximum(near)

    def score(self, point: Any) -> dict[str, Value]:
        """The gradient of log f at a point of the space."""
        with self._answering():
            return information.score(self._grouped, self.frame, point)

    def information(self, point: Any) -> Matrix:
        """Minus the Hessian of log f at a point of the space."""
        with self._answering():
            return information.information(self._grouped, self.frame, point)

    def weight(self, h1: Any, h2: Any = None, *, given: Any = None) -> Weight:
        """W = sup f on h1 / sup f on h2, within `given`. `h2` is the complement of `h1` by default."""
        if h1 is None:
            raise InvalidInput('weight needs a hypothesis, such as "p > 1/2"')
        with self._asking(given) as question:
            first = self._condition(h1)
            sides = question.seek(first, stated.opposite(first) if h2 is None else self._condition(h2))
            numerator, denominator = (question.supremum(side, after_the_whole=h2 is None) for side in sides)
            if numerator.logarithm == denominator.logarithm == MINUS_INFINITY:
                _check_possible(question.supremum(TRUE))
            return Weight(numerator, denominator)

    def likeliness(self, hypothesis: Any, *, given: Any = None) -> Value:
        """L = sup f on the hypothesis / sup f, within `given`: a possibility measure."""
        return self._likeliness(hypothesis, given, negated=False)

    def unlikeliness(self, hypothesis: Any, *, given: Any = None) -> Value:
        """U, the likeliness of the complement."""
        return self._likeliness(hypothesis, given, negated=True)

    def necessity(self, hypothesis: Any, *, given: Any = None) -> Value:
        """1 - U: a necessity measure, and Shafer's support."""
        try:
            return 1 - self.unlikeliness(hypothesis, given=given)
        except Undecided as undecided:
            raise Undecided(str(undecided), one_minus(undecided.bounds)) from None

    def _likeliness(self, hypothesis: Any, given: Any, negated: bool) -> Value:
        with self._asking(given, log_at_most=0.0) as question:
            condition = self._condition(hypothesis)
            side, _ = question.seek(stated.opposite(condition) if negated else condition, TRUE)
            whole = _check_normalisable(question.supremum(TRUE))
            part = question.supremum(side, after_the_whole=True).logarithm
            return Value.from_log(log_ratio(part, whole), self.timeout)

    def likelihood_set(
        self, k: Any = None, *, support: Any = None, confidence: Any = None, of: Any = None, given: Any = None
    ) -> LikelihoodSet:
        """Where L >= 1/k. In place of k give `support`, which is log k, or `confidence`. `of` profiles."""
        with self._answering():
            subject = self._subject(of) if of is not None else name(self.names[0]) if len(self.names) == 1 else None
            if subject is None and self.frame.hidden:
                raise InvalidInput("a profile of several parameters has no joint set; pass of= for that of one of them")
            question = self._question(given)
            degrees = 1 if of is not None or confidence is None else real_parameters(self.frame, question.given)
            cutoff = log_cutoff(k, support, confidence, degrees)
            whole = question.supremum(TRUE)
            _check_normalisable(whole)
            found = LikelihoodSet(question, whole, cutoff, subject)
            self._remember(found.hypothesis)
            return found

    def plot(
        self,
        hypothesis: Any = None,
        *,
        against: Any = None,
        given: Any = None,
        of: Any = None,
        levels: Sequence[Any] = (8, 32),
        ax: Any = None,
    ) -> Any:
        """Draw the normalised or profile likelihood on matplotlib axes, and return them."""
        return delegates.plot(self, hypothesis, against=against, given=given, of=of, levels=levels, ax=ax)

    def __repr__(self) -> str:
        if self.labels is not None:
            shown = ", ".join(f"{key!r}: {to_text(value)}" for key, value in entries(self.formula, self.frame).items())
        else:
            free = [variable for variable in self.names if variable not in self.space.names]
            sets = [f"real {', '.join(free)}"] * bool(free) + [to_text(self.space)] * (self.space != TRUE)
            shown = f"{to_text(self.formula)} for {' and '.join(sets)}"
            shown += f", maximised over {', '.join(self.frame.hidden)}" if self.frame.hidden else ""
        shown = shown if len(shown) <= _SHOWN_CHARACTERS else shown[:_SHOWN_CHARACTERS] + " ..."
        return f"Likelihood({shown}{self.frame.data_note})"


def _check_possible(whole: Supremum) -> None:
    if whole.logarithm == MINUS_INFINITY and whole.given == TRUE:
        raise InvalidInput(ZERO_THROUGHOUT)
    if whole.logarithm == MINUS_INFINITY:
        raise Undefined(f"the likelihood is zero throughout the condition {whole.frame.condition_text(whole.given)}")


def _check_normalisable(whole: Supremum) -> Node:
    _check_possible(whole)
    if whole.logarithm == INFINITY:
        raise Undefined(f"the likelihood is unbounded ({whole.approach}), so it cannot be normalised")
    return whole.logarithm
