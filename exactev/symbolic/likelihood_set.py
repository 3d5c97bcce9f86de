"""The set where a likelihood in symbols is at least 1/k of its supremum."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from itertools import pairwise
from typing import Any

from exactev.common.asking import asking
from exactev.errors import InvalidInput, Unable, Undefined
from exactev.evidence.immutable import Immutable
from exactev.formula import rewrite, stated
from exactev.formula.algebra import split_coefficient, subtract
from exactev.formula.graph import MINUS_INFINITY, ONE, ZERO, Node, name, number
from exactev.formula.resolve import Resolver
from exactev.formula.signs import NON_NEGATIVE
from exactev.region.spans import Span
from exactev.symbolic.answers import SymbolicValue, flag, legend_clause
from exactev.symbolic.case import Case
from exactev.symbolic.claims import Claim
from exactev.symbolic.constants import whole_names
from exactev.symbolic.definitions import SetEnd
from exactev.symbolic.emptiness import Prover
from exactev.symbolic.intervals import Interval, NoClosedForm, Point, cells
from exactev.symbolic.logarithms import normal_form, same
from exactev.symbolic.merging import Outcome
from exactev.symbolic.peaks import Elimination, Peak
from exactev.symbolic.problem import Problem
from exactev.symbolic.questions import Question
from exactev.writing.text import to_text


@dataclass(frozen=True, repr=False, eq=False)
class SymbolicSetPiece:
    """An interval or a point. Whether an end is open is a claim, if it depends on the constants."""

    lower: SymbolicValue
    upper: SymbolicValue
    lower_open: bool | Claim
    upper_open: bool | Claim
    integers: bool = False

    def __repr__(self) -> str:
        ends = ((self.lower_open, "[("), (self.upper_open, "])"))
        left, right = (marks[is_open] if isinstance(is_open, bool) else "|" for is_open, marks in ends)
        lower, upper = (x.brief() if len(x.rules) == 1 else f"({x.brief()})" for x in (self.lower, self.upper))
        return f"{left}{lower}, {upper}{right}"


class SymbolicLikelihoodSet(Immutable):
    """`pieces` are ascending and disjoint, and one is undefined in a case that has fewer. `level` is k."""

    def __init__(self, question: Question, support: Node, subject: Node, again: Callable[..., Any]) -> None:
        """The frame has one parameter, which stands for the subject. `again` asks for the set after a `subs`."""
        self.subject, self._question, self._support, self._again = subject, question, support, again
        region = stated.all_of(question.frame.space, question.given)
        if whole_names(region).intersection(question.frame.variables):
            raise Unable("the likelihood set of a whole-number parameter has no closed form here; put numbers in")
        self.level = SymbolicValue(
            question.column(question.explored(bool), lambda _: stated.exp(support)),
            question.constants,
            question.frame.timeout,
        )
        self._problem = Problem(
            question.formula, region, question.frame.variables, question.frame.names, question.constants
        )
        frame = replace(question.frame, space=region)
        self._ends = [SetEnd(f"{frame.names[0]}_{x}", question.formula, frame, support, x) for x in ("lower", "upper")]
        found = question.explored(self._spans)
        count = max([len(spans) for _, spans in found if not isinstance(spans, str)], default=0)
        if not count:
            raise Undefined(
                "; or ".join(dict.fromkeys(x for _, x in found if isinstance(x, str))) or "the set is empty"
            )
        self.pieces = [self._piece(found, place) for place in range(count)]

    def _piece(self, found: list[tuple[Case, list[Span] | str]], place: int) -> SymbolicSetPiece:
        def field(pick: Callable[[Span], Node]) -> SymbolicValue:
            def own(spans: list[Span]) -> Node:
                if place >= len(spans):
                    raise Undefined("the set has fewer pieces")
                return pick(spans[place])

            rules = [(where, self._with_level(each)) for where, each in self._question.column(found, own)]
            used = [end for end in self._ends if any(isinstance(x, Node) and end.key in x.names for _, x in rules)]
            return SymbolicValue(rules, self._question.constants.deriving(*used), self._question.frame.timeout)

        return SymbolicSetPiece(
            field(lambda span: span.lower),
            field(lambda span: span.upper),
            flag(field(lambda span: ONE if span.lower_open else ZERO)),
            flag(field(lambda span: ONE if span.upper_open else ZERO)),
        )

    def _with_level(self, outcome: Outcome) -> Outcome:
        """With log 8 as it was asked for, and not as 3 log 2."""
        if isinstance(outcome, str) or self._support.op != "log" or self._support.names:
            return outcome
        count, part = split_coefficient(normal_form(Case(Prover(frozenset())), self._support))
        if part.op != "log":
            return outcome
        return rewrite.replace(outcome, {part: stated.mul(number(1 / count), self._support)}, build=rewrite.restate)

    def _spans(self, case: Case) -> list[Span]:
        support = Resolver(case).value(self._support)
        if support.op == "infinity" or not case.decide(support, NON_NEGATIVE):
            raise Undefined("k is less than 1")
        top = self._question.normaliser(case, self._question.winners)[0]
        level = subtract(top, support)
        try:
            return self._problem.solved(partial(_closed_forms, case, level))
        except NoClosedForm:
            return [self._problem.solved(partial(self._one_interval, case))]

    def _one_interval(self, case: Case, elimination: Elimination) -> Span:
        """Where log f rises to its top and falls again, continuously, the set is one interval."""
        points, runs = elimination.line(case, {}, 0)
        runs = [run for run in runs if run[0].inner.value != MINUS_INFINITY]
        points = [peak for peak in points if peak.value != MINUS_INFINITY]
        if len(runs) != 1 or any(left.slope < right.slope for left, right in pairwise(runs[0])):
            raise Unable("the ends of the likelihood set have no closed form in the constants; put numbers in")
        ends = []
        for segment, side, implicit in zip((runs[0][0], runs[0][-1]), (1, -1), self._ends, strict=True):
            end, height = segment.end(side), segment.limit(side)
            own = [peak for peak in points if peak.coordinates[0].target == end and same(case, peak.value, height)]
            points = [peak for peak in points if peak not in own]
            if segment.slope != side:
                ends.append((end, not own))
            elif own or height == MINUS_INFINITY:
                ends.append((name(implicit.key), False))
        if points or len(ends) < 2 or not case.sign(Resolver(case).value(self._support)):
            raise Unable("the ends of the likelihood set have no closed form in the constants; put numbers in")
        return Span(ends[0][0], ends[1][0], ends[0][1], ends[1][1])

    @property
    def variable(self) -> str:
        return to_text(self.subject)

    def subs(self, values: Any = None, /, **keywords: Any) -> Any:
        """The set for numbers or formulas in place of constants. With none left it is a `LikelihoodSet`."""
        return self._again(values, keywords)

    @property
    def exact(self) -> Any:
        """A sympy set, or None if an end has no closed form, or if the set's shape depends on the constants."""
        from sympy import Interval as SympyInterval  # it loads only for those who ask for it
        from sympy import Union

        parts = [(x.lower.exact, x.upper.exact, x.lower_open, x.upper_open) for x in self.pieces]
        is_plain = all(None not in part[:2] and all(isinstance(x, bool) for x in part[2:]) for part in parts)
        has_gaps = any(isinstance(x, str) for piece in self.pieces for _, x in piece.lower.rules)
        return (
            Union(*[SympyInterval(*part) for part in parts], evaluate=len(parts) == 1)
            if is_plain and not has_gaps
            else None
        )

    def as_set(self) -> Any:
        if self.exact is None:
            raise InvalidInput("this set is no one sympy set; use its pieces, or put numbers in with `subs`")
        return self.exact

    def __contains__(self, point: Any) -> bool:
        """Whether a number, or a formula in the constants, is in the set for all the constants."""
        question = self._question
        with asking(question.frame.timeout):
            hypothesis = stated.equal(
                name(question.frame.names[0]), question.constants.read_number(point, question.frame.timeout)
            )
            likeliness = SymbolicValue(question.likeliness(hypothesis), question.constants, question.frame.timeout)
        return bool(likeliness * self.level >= 1)

    def __repr__(self) -> str:
        where = legend_clause(line for x in self.pieces for end in (x.lower, x.upper) for line in end.legend())
        return f"LikelihoodSet({self.variable} in {' ∪ '.join(map(repr, self.pieces))}{where})"


def _closed_forms(case: Case, level: Node, elimination: Elimination) -> list[Span]:
    variable = elimination.order[0]

    def reaches(place: Case, peaks: list[Peak]) -> bool:
        finite = [peak.value for peak in peaks if peak.value != MINUS_INFINITY]
        return any(place.decide(normal_form(place, subtract(value, level)), NON_NEGATIVE) for value in finite)

    spans: list[Span] = []
    touches = False
    for cell, inside in cells(Interval(case, variable), lambda part: reaches(part, elimination.peaks(part, {}, 1))):
        if isinstance(cell, Point):
            inside, span = reaches(case, elimination.peaks(case, {variable: cell.value}, 1)), Span.point(cell.value)
        else:
            span = Span(cell.lower, cell.upper)
        if inside and touches:
            spans[-1] = Span(spans[-1].lower, span.upper, spans[-1].lower_open, span.upper_open)
        elif inside:
            spans.append(span)
        touches = bool(inside)
    return spans
