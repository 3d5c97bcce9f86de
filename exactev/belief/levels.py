"""The sum, by Dempster's rule, of support functions on a space whose points cannot be listed.

The support function of f is the random set {f >= u sup f}, for u uniform on [0, 1]. The sum is the common part of
independent such sets, given that it is not empty.
"""

from __future__ import annotations

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property, cmp_to_key
from typing import Any

from exactev import constants
from exactev.belief.arcs import Arc, Contour, arcs_of, cut
from exactev.belief.hitting import hitting_method
from exactev.common.asking import PROBABILITY, asking
from exactev.constants.order import settle_maxima
from exactev.errors import InvalidInput, Unable, Undefined
from exactev.evidence import Likelihood, Value
from exactev.evidence.hypothesis import Hypothesis
from exactev.formula import stated
from exactev.formula.algebra import divide, mul, subtract
from exactev.formula.graph import INFINITY, ONE, TRUE, ZERO, Node, walk
from exactev.region.first_cell import conjuncts
from exactev.region.lattice import lattice_cases
from exactev.region.line import solve_condition
from exactev.region.spans import Span


@dataclass(frozen=True)
class Source:
    likelihood: Likelihood
    contour: Contour


@dataclass(frozen=True)
class LevelSets:
    """`sources` leaves out vacuous ones. `domain` is where spaces and conditions meet; `reader` reads hypotheses."""

    reader: Likelihood
    sources: tuple[Source, ...]
    domain: Node
    timeout: float

    @staticmethod
    def of(f: Likelihood) -> LevelSets:
        top = f.supremum()
        if top.logarithm == INFINITY:
            raise Undefined(f"the likelihood is unbounded ({top.approach}), so it has no support function")
        logarithm = top.logarithm
        with suppress(Unable):
            logarithm = settle_maxima(logarithm)
        sources = (Source(f, Contour(f.formula, logarithm, 1)),) if f.formula.names or f.frame.hidden else ()
        return LevelSets(f, sources, TRUE if f.frame.hidden else f.space, f.timeout)

    def _answer(self, hypothesis: Any, question: str) -> Value | None:
        """One support function is L itself, and the engine's own answer has the better bounds if it is undecided."""
        if [source.contour.count for source in self.sources] != [1]:
            return None
        f = self.sources[0].likelihood
        given = None if self.domain in (TRUE, f.space) else Hypothesis(self.domain, f.frame)
        answer: Value = getattr(f, question)(hypothesis, given=given)
        return answer

    def plausibility(self, hypothesis: Any) -> Value:
        if (answer := self._answer(hypothesis, "likeliness")) is not None:
            return answer
        with asking(self.timeout, PROBABILITY):
            condition = self.reader.hypothesis(hypothesis).condition
            inside = self.chance(condition)
            return self._share(self.total if self._missed(condition, inside) == ZERO else inside)

    def belief(self, hypothesis: Any) -> Value:
        if (answer := self._answer(hypothesis, "necessity")) is not None:
            return answer
        with asking(self.timeout, PROBABILITY):
            outside = stated.opposite(self.reader.hypothesis(hypothesis).condition)
            return self._share(self._missed(outside, self.chance(outside)))

    def _share(self, chance: Node) -> Value:
        return Value(ONE if chance == self.total else divide(chance, self.total), timeout=self.timeout)

    def _missed(self, condition: Node, chance: Node) -> Node:
        """The total less the chance of meeting the condition. Integrals over the same ranges cancel exactly."""
        missed = subtract(self.total, chance)
        if chance == ZERO or len(self.sources) < 2 or all(part.op != "certified" for part in walk(missed)):
            return missed
        spans = sorted([*self._spans(condition), *self._spans(stated.opposite(condition))], key=cmp_to_key(_by_place))
        return subtract(self._chance_in(spans), chance)

    @cached_property
    def total(self) -> Node:
        """The chance that the level sets have a common point: 1 less their conflict."""
        return self.chance(TRUE)

    def chance(self, condition: Node) -> Node:
        """The chance that they have a common point where the condition holds."""
        if len(self.sources) > 1:
            return self._chance_in(self._spans(condition))
        region = Hypothesis(stated.all_of(self.domain, condition), self.reader.frame)
        if not self.sources:
            return ZERO if self.reader.is_empty(region) else ONE
        return self.sources[0].contour.of(self.sources[0].likelihood.supremum(region).logarithm)

    def _spans(self, condition: Node) -> list[Span]:
        return solve_condition(stated.all_of(self.domain, condition), self._variable)

    def _chance_in(self, spans: list[Span]) -> Node:
        return hitting_method(self._arcs)(cut(self._arcs, spans, self._variable), self._variable)

    @cached_property
    def _variable(self) -> str:
        if self.reader.labels is not None:
            raise Unable("Dempster's rule for different tables needs at most 10,000 labels; use a coarser frame")
        if any(len(source.likelihood.frame.variables) > 1 for source in self.sources):
            raise Unable("Dempster's rule for different likelihoods needs one parameter, or a finite space")
        if all(case.integers for case in lattice_cases(self.domain)):
            raise Unable("Dempster's rule on whole numbers needs a short range of them; bound the space")
        return self.reader.names[0]

    @cached_property
    def _arcs(self) -> list[Arc]:
        return arcs_of([source.contour for source in self.sources], self._variable, self.domain)

    def product(self, others: Sequence[LevelSets]) -> LevelSets:
        sources: dict[tuple[Node, Node], Source] = {}
        for part in (self, *others):
            if part.reader.labels != self.reader.labels:
                raise InvalidInput("these belief functions have different labels; give each the same frame")
            if set(part.reader.names) != set(self.reader.names):
                mine, theirs = (", ".join(side.reader.names) for side in (self, part))
                raise InvalidInput(f"one belief function is about {mine} and another about {theirs}; use one space")
            for source in part.sources:
                key = source.likelihood.formula, source.likelihood.space
                count = source.contour.count + (sources[key].contour.count if key in sources else 0)
                sources[key] = replace(source, contour=replace(source.contour, count=count))
        domain = stated.all_of(*[part.domain for part in (self, *others)])
        return LevelSets(self.reader, tuple(sources.values()), domain, max(part.timeout for part in (self, *others)))

    def combined(self, others: Sequence[LevelSets]) -> LevelSets:
        joint = self.product(others)
        has_news = (len(joint.sources), joint.domain) != (len(self.sources), self.domain)
        return joint._checked() if has_news else joint

    def conditioned(self, hypothesis: Any) -> LevelSets:
        condition = self.reader.hypothesis(hypothesis).condition
        return replace(self, domain=stated.all_of(self.domain, condition))._checked()

    def _checked(self) -> LevelSets:
        if not self._arcs if len(self.sources) > 1 else self.total == ZERO:
            raise Undefined("the conflict is total: no point is possible under all the evidence together")
        return self

    def equals(self, other: LevelSets) -> bool:
        if set(self.reader.names) != set(other.reader.names) or self.reader.labels != other.reader.labels:
            return False
        mine, theirs = ({source.contour for source in side.sources} for side in (self, other))
        if mine != theirs or set(conjuncts(self.domain)) != set(conjuncts(other.domain)):
            raise Unable("these belief functions come from different formulas or spaces; compare their answers instead")
        return True

    def conflict(self, others: Sequence[LevelSets]) -> Value:
        agreement = divide(self.product(others).total, mul(*[part.total for part in (self, *others)]))
        return Value(subtract(ONE, agreement), timeout=self.timeout)


def _by_place(first: Span, second: Span) -> int:
    return constants.compare(first.lower, second.lower) or constants.compare(first.upper, second.upper)
