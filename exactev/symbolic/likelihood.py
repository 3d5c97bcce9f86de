"""A likelihood whose formula holds constants, and the questions that can be answered in them."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import dataclass, replace
from functools import cached_property, partial
from operator import itemgetter
from typing import Any, NoReturn

from exactev.analysis.places import at_point
from exactev.budget import DEFAULT_TIMEOUT, answering
from exactev.common.asking import asking
from exactev.errors import InvalidInput, Undecided, Undefined
from exactev.evidence import building
from exactev.evidence.base import BaseLikelihood
from exactev.evidence.checks import check_assumptions, checked_timeout
from exactev.evidence.cutoff import log_cutoff
from exactev.evidence.frame import Frame
from exactev.evidence.hypothesis import Hypothesis
from exactev.evidence.likelihood import Likelihood
from exactev.evidence.profiles import in_own_names
from exactev.evidence.value import Value
from exactev.formula import stated
from exactev.formula.graph import ONE, TRUE, ZERO, Node, name
from exactev.formula.resolve import Resolver
from exactev.formula.rewrite import restate, substitute
from exactev.reading import Assumption, canonical_name, read_formula
from exactev.reading.builder import SAMPLE_OPS
from exactev.reading.names import observation
from exactev.region.first_cell import conjuncts
from exactev.solver.engine import Engine
from exactev.symbolic import curvature
from exactev.symbolic.answers import SymbolicMatrix, SymbolicValue, flag, legend_clause
from exactev.symbolic.case import Case, explore
from exactev.symbolic.claims import Claim
from exactev.symbolic.constants import Constants, declared_name
from exactev.symbolic.likelihood_set import SymbolicLikelihoodSet
from exactev.symbolic.questions import Question
from exactev.symbolic.substitution import substitution
from exactev.symbolic.sufficiency import reduced, samples_in
from exactev.symbolic.suprema import SymbolicSupremum, SymbolicWeight
from exactev.writing.text import to_text

_GLANCE_SECONDS = 3.0


class SymbolicLikelihood(BaseLikelihood):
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
        keys = [*constants, *space] if isinstance(constants, Mapping) and isinstance(space, Mapping) else []
        observations = samples_in(formula, set(map(declared_name, keys)))
        with asking(timeout := checked_timeout(timeout)):
            declared, assumptions = Constants.read(constants, observations)
            names = (*declared.names, *observations)
            node, frame, found = building.from_input(formula, space, where, timeout, is_log=is_log, constants=names)
            declared, assumptions = declared.meeting(formula, space, where), assumptions + found
            if observations:
                support = stated.all_of(declared.domain, *declared.supports.values(), frame.space)
                check_assumptions(Engine(), assumptions, Frame(frame.names + names, support, timeout))
                (node, declared), assumptions = reduced(node, frame.space, frame.names, declared), ()
            self._start(node, frame, declared if assuming is None else declared.assuming(assuming), assumptions)

    @classmethod
    def iid(
        cls,
        density: Any,
        space: Mapping[Any, Any],
        *,
        sample: Mapping[Any, Any],
        size: Any = "n",
        constants: Mapping[Any, Any] | None = None,
        log: bool = False,
        **options: Any,
    ) -> SymbolicLikelihood:
        """The likelihood of `size` independent observations. `sample` maps each name in the density that is observed
        to its set, and `log` says that the formula is the log density. Other options are those of `Likelihood`."""
        if not isinstance(sample, Mapping) or not sample:
            raise InvalidInput('sample maps each observed name to its set, as in {"x": "(0, oo)"}')
        size, observed = canonical_name(size), list(map(canonical_name, sample))
        constants = {**(constants or {}), **sample}
        if size not in map(canonical_name, constants):
            constants = {size: "1..oo", **constants}
        names = [*map(canonical_name, space), *map(canonical_name, constants)]
        term = substitute(read_formula(density, names).node, {x: name(observation(x)) for x in observed}, build=restate)
        formula = _Stated(Node(SAMPLE_OPS["add" if log else "mul"], (term, name(size))))
        return cls(formula, space, constants=constants, is_log=log, **options)

    def _start(
        self, formula: Node, frame: Frame, constants: Constants, assumptions: tuple[Assumption, ...] | None
    ) -> None:
        self.formula, self.frame, self._constants = formula, frame, constants
        self._engine, self._unchecked = Engine(), assumptions
        with suppress(Undecided), answering(frame.timeout):  # the first question tries again
            self._check()

    def _check(self) -> None:
        if self._unchecked is not None:
            self._constants.check_possible()
        super()._check()

    @property
    def _whole_frame(self) -> Frame:
        space = stated.all_of(self._constants.domain, self.frame.space)
        return replace(self.frame, names=self.frame.variables + self.constants, hidden=(), space=space)

    @property
    def constants(self) -> tuple[str, ...]:
        return self._constants.names

    _constant_names = constants

    def __mul__(self, other: SymbolicLikelihood | Likelihood) -> SymbolicLikelihood:
        """The likelihood of independent data. Constants of one name are one constant."""
        return _product(self, other) if isinstance(other, SymbolicLikelihood | Likelihood) else NotImplemented

    def __rmul__(self, other: Likelihood) -> SymbolicLikelihood:
        return _product(other, self) if isinstance(other, Likelihood) else NotImplemented

    def __pow__(self, exponent: Any) -> SymbolicLikelihood:
        """The adjusted likelihood f^c, for a number or a formula in the constants that is always positive."""
        with self._answering():
            power = self._number(exponent)
            if power.op == "infinity" or not _always(self._constants, stated.less(ZERO, power)):
                raise InvalidInput(
                    f"the power of a likelihood must be positive and finite; {to_text(power)} may not be"
                )
        return _from_graph(*building.power(self.formula, self.frame, power), self._constants.meeting(exponent))

    def _number(self, given: Any) -> Node:
        return given.node if isinstance(given, _Stated) else self._constants.read_number(given, self.timeout)

    def profile(self, of: Any) -> SymbolicLikelihood:
        """The likelihood of a parameter, a function of them or a list of such, with the others maximised over."""
        with self._answering():
            frame = self._profile_frame(of)
        constants = self._constants.meeting(*of) if isinstance(of, list | tuple) else self._constants.meeting(of)
        return _from_graph(self.formula, frame, constants, is_checked=True)

    @cached_property
    def value(self) -> SymbolicValue:
        """f as an answer in the constants and its own parameters. For a profile, the others are maximised over."""
        known = {*self.names, *self.constants}
        own = [part for part in conjuncts(self.frame.space) if part.names <= known]
        others = stated.all_of(*[part for part in conjuncts(self.frame.space) if not part.names <= known])
        constants = replace(
            self._constants, names=self.constants + self.names, domain=stated.all_of(self._constants.domain, *own)
        )
        with self._answering():
            question = Question(self.formula, Frame(self.frame.hidden, others, self.timeout), constants)
            return SymbolicValue(question.height(), question.constants, self.timeout)

    @property
    def exact(self) -> Any:
        """`value` as a sympy expression."""
        return self.value.exact

    def subs(self, values: Any = None, /, **keywords: Any) -> Likelihood | SymbolicLikelihood:
        """Put numbers, formulas in the constants or samples for constants. With none left it is a `Likelihood`."""
        with asking(self.timeout):
            given, left = substitution(self._constants, values, keywords, self.timeout)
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
            return Hypothesis(self._condition(hypothesis), self._whole_frame)

    def _condition(self, hypothesis: Any) -> Node:
        if hypothesis is None:
            return TRUE
        if isinstance(hypothesis, Hypothesis):
            return in_own_names(hypothesis.within(self._whole_frame), self.frame)
        return self._checked(self._read_condition(hypothesis))

    def is_empty(self, hypothesis: Any) -> bool | Claim:
        """Whether no point of the space is in the hypothesis. A claim, if that depends on the constants."""
        with self._answering():
            question = Question(ONE, self.frame, self._constants.meeting(hypothesis), self._condition(hypothesis))
            found = question.explored(lambda case: question.peaks(case, question.given))
            rules = question.column(found, lambda peaks: ZERO if peaks else ONE)
            return flag(SymbolicValue(rules, question.constants, self.timeout))

    def _question(self, given: Any, *inputs: Any) -> Question:
        return Question(self.formula, self.frame, self._constants.meeting(*inputs, given), self._condition(given))

    def _point(self, point: Any) -> dict[str, Node]:
        if not isinstance(point, Mapping):
            point = {self.names[0]: point}
        values = {canonical_name(key): self._number(value) for key, value in point.items()}
        if set(values) != set(self.names):
            raise InvalidInput(f"give the point as a mapping from {', '.join(self.names)} to their values")
        return {x: values[x] for x in self.names}

    def at(self, point: Any) -> SymbolicValue:
        """f at a point, given as {name: a number or a formula in the constants}."""
        with self._answering():
            question = self._question(None, point)
            rules = question.at(self._point(point))
        try:
            return SymbolicValue(rules, question.constants, self.timeout)
        except Undefined as reason:
            raise InvalidInput(f"{reason}, whatever the constants are") from None

    def score(self, point: Any) -> dict[str, SymbolicValue]:
        """The gradient of log f at a point."""
        with self._answering():
            question, found = self._derivatives(point, curvature.score)
            columns = [question.column(found, itemgetter(place)) for place in range(len(self.names))]
            return {
                x: SymbolicValue(rules, question.constants, self.timeout)
                for x, rules in zip(self.names, columns, strict=True)
            }

    def information(self, point: Any) -> SymbolicMatrix:
        """Minus the Hessian of log f at a point."""
        with self._answering():
            return SymbolicMatrix.of(*self._derivatives(point, curvature.information))

    def _derivatives(self, point: Any, take: Callable[..., Any]) -> tuple[Question, list[tuple[Case, Any]]]:
        if self.frame.hidden:
            raise InvalidInput("a profile has no derivatives to take; ask the likelihood in all its parameters")
        question, values = self._question(None, point), self._point(point)
        return question, question.explored(lambda case: take(case, self.formula, question.located(case, values)))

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

    def likelihood_set(
        self, k: Any = None, *, support: Any = None, confidence: Any = None, of: Any = None, given: Any = None
    ) -> SymbolicLikelihoodSet:
        """Where L >= 1/k. In place of k give `support`, which is log k, or `confidence`. `of` profiles.

        k and the support may be formulas in the constants.
        """
        if of is None and len(self.names) > 1:
            raise InvalidInput("a joint likelihood set needs numbers; pass of= for one parameter, or use `subs` first")
        with self._answering():
            subject = name(self.names[0]) if of is None else self._subject(of)
            known = self._condition(given)
            levels = [self._number(each) for each in (k, support) if each is not None]
            is_formula = confidence is None and len(levels) == 1 and bool(levels[0].names)
            cutoff = levels[0] if is_formula else log_cutoff(k, support, confidence, 1)
            cutoff = stated.log(cutoff) if is_formula and k is not None else cutoff
            frame = self.frame if of is None else self._profile_frame(of)
            question = Question(self.formula, frame, self._constants.meeting(k, support, of, given), known)
            return SymbolicLikelihoodSet(question, cutoff, subject, partial(_set_after, self, cutoff, subject, known))

    def plot(self, *arguments: Any, **options: Any) -> NoReturn:
        """Not answered in symbols."""
        raise InvalidInput(f"a plot needs numbers for {', '.join(self.constants)}; put them in with `subs` first")

    def __repr__(self) -> str:
        if self.frame.hidden:
            with suppress(Undecided, Undefined), answering(_GLANCE_SECONDS):
                value = self.value.brief() + legend_clause(self.value.legend())
                return f"SymbolicLikelihood({value}, for {to_text(self.value.domain)})"
        parts = map(to_text, (self._constants.in_print(self.formula), self.frame.space, self._constants.domain))
        hidden = f", maximised over {', '.join(self.frame.hidden)}" if self.frame.hidden else ""
        legend = legend_clause(self._constants.legend(self.formula))
        return "SymbolicLikelihood({} on {}, for {}{}{})".format(*parts, hidden, legend)


@dataclass(frozen=True)
class _Stated:
    """A formula that has been read already, as the readers take one."""

    node: Node


def _always(constants: Constants, condition: Node) -> bool:
    return all(
        holds for case in constants.cases() for _, holds in explore(case, lambda x: Resolver(x).holds(condition))
    )


def _set_after(f: SymbolicLikelihood, cutoff: Node, subject: Node, given: Node, values: Any, keywords: Any) -> Any:
    """The same likelihood set, with something put for constants."""
    with asking(f.timeout):
        changes, _ = substitution(f._constants, values, keywords, f.timeout)
    cutoff, subject, given = (substitute(node, changes, build=restate) for node in (cutoff, subject, given))
    g = f.subs(values, **keywords)
    with asking(f.timeout):
        support = _Stated(cutoff) if cutoff.names else Value(at_point({}).value(cutoff))
    return g.likelihood_set(support=support, of=_Stated(subject), given=Hypothesis(given, g.frame))


def _from_graph(formula: Node, frame: Frame, constants: Constants, is_checked: bool = False) -> SymbolicLikelihood:
    likelihood = object.__new__(SymbolicLikelihood)
    likelihood._start(formula, frame, constants, None if is_checked else ())
    return likelihood


def _product(first: SymbolicLikelihood | Likelihood, second: SymbolicLikelihood | Likelihood) -> SymbolicLikelihood:
    declared = [factor._constants for factor in (first, second) if isinstance(factor, SymbolicLikelihood)]
    constants = declared[0].joined(declared[-1])
    formula, frame = building.product(first.formula, first.frame, second.formula, second.frame)
    if clashes := [variable for variable in frame.variables if variable in constants.names]:
        raise InvalidInput(f"{clashes[0]} is a constant in one factor and a parameter in the other; rename one")
    return _from_graph(formula, frame, constants)
