"""A comparison of answers in symbols: a claim about all the values that the constants may take."""

from __future__ import annotations

from collections.abc import Iterable
from contextlib import suppress
from functools import cached_property
from typing import TYPE_CHECKING, Any

from exactev.analysis.places import at_point
from exactev.common.asking import asking
from exactev.errors import Unable, Undecided, Undefined
from exactev.evidence.immutable import Immutable
from exactev.evidence.value import Value
from exactev.formula import stated
from exactev.formula.algebra import NoValue
from exactev.formula.graph import FALSE, INFINITY, MINUS_INFINITY, TRUE, Node, name
from exactev.formula.resolve import Resolver
from exactev.formula.signs import ANY, MASK_OF, NEGATIVE, NON_NEGATIVE, NON_POSITIVE, NON_ZERO, NULL, POSITIVE
from exactev.region.line import solve_condition
from exactev.region.spans import Span, whole_parts
from exactev.symbolic.case import Case, explore
from exactev.symbolic.constants import Constants, over_reals, whole_names
from exactev.symbolic.definitions import SetEnd
from exactev.symbolic.monotonicity import MANY_STEPS
from exactev.symbolic.order import decide, proves_order
from exactev.symbolic.substitution import substitution
from exactev.symbolic.tabulating import Table
from exactev.symbolic.trials import Point, Trials
from exactev.writing.text import to_text

if TYPE_CHECKING:
    from exactev.symbolic.answers import SymbolicValue

_MASKS = {"<": NEGATIVE, "<=": NON_POSITIVE, "==": NULL, "!=": NON_ZERO, ">=": NON_NEGATIVE, ">": POSITIVE}
_FIRST_STEPS, _LATER_STEPS, _DRAWS = 60, 1500, 150


class Claim(Immutable):
    """That `left` stands in `relation` to `right` for all admissible constants at which both have a value.

    As a bool it is True if that is proved, False if a counterexample is, and else raises `Undecided`.
    """

    __hash__ = None  # type: ignore[assignment]

    def __init__(self, left: SymbolicValue, relation: str, right: SymbolicValue, constants: Constants) -> None:
        self.left, self.relation, self.right = left, relation, right
        self._constants, self._mask, self._timeout = constants, _MASKS[relation], max(left.timeout, right.timeout)

    @property
    def domain(self) -> Node:
        """The condition on the constants that the claim is about."""
        return self._constants.stated_domain

    def assuming(self, condition: Any) -> Claim:
        """The same claim, for the constants that meet a further condition."""
        with asking(self._timeout):
            return Claim(self.left, self.relation, self.right, self._constants.assuming(condition))

    @cached_property
    def counterexample(self) -> dict[str, Value] | None:
        """Small constants at which the claim fails, or None if it is proved."""
        with asking(self._timeout):
            point = self._refutation()
            for variable in self._constants.names * 2 if point else ():
                assert point is not None
                point = self._first_failure(Trials(self._constants).simpler(point, variable), []) or point
        return None if point is None else {x: Value(value, timeout=self._timeout) for x, value in point.items()}

    def __bool__(self) -> bool:
        return self.counterexample is None

    def __eq__(self, other: object) -> bool:
        return bool(self) == bool(other) if isinstance(other, bool | Claim) else NotImplemented

    @property
    def _is_on_line(self) -> bool:
        return len(self._constants.names) == 1 and not self._constants.derived and not self._constants.statistics

    def _refutation(self) -> Point | None:
        trials, doubts = Trials(self._constants), list[Point]()
        if (found := self._first_failure(trials.simplest(_FIRST_STEPS), doubts)) is not None or self._is_proved():
            return found
        is_dear = any(isinstance(each, SetEnd) for each in self._constants.derived.values())  # a search at each point
        for points in () if is_dear else (trials.simplest(_LATER_STEPS), trials.scattered(_DRAWS)):
            if (found := self._first_failure(points, doubts)) is not None or (trials.is_exhausted and not doubts):
                return found
        if self._is_on_line:
            with suppress(Unable):
                failures = self._spans(False)
                if not failures:
                    return None
                is_whole = bool(whole_names(self._constants.domain))
                points = ({self._constants.names[0]: span.sample(is_whole)} for span in failures)
                admissible = (point for point in points if at_point(point).holds(self._constants.domain))
                if (found := self._first_failure(admissible, doubts)) is not None:
                    return found
        raise Unable("the comparison was neither proved for all the constants, nor refuted at any that were tried")

    def _first_failure(self, points: Iterable[Point], doubts: list[Point]) -> Point | None:
        for point in points:
            try:
                if not self._holds_at(point):
                    return point
            except Undefined:
                continue
            except Unable:
                doubts.append(point)
        return None

    def _holds_at(self, point: Point) -> bool:
        left, right = self.left.value_at(point), self.right.value_at(point)
        return bool(self._mask & MASK_OF[0 if left == right else 1 if left > right else -1])

    def _sides(self, case: Case) -> tuple[Node, Node]:
        return self.left.formula_in(Resolver(case)), self.right.formula_in(Resolver(case))

    def _is_proved(self) -> bool:
        def holds(case: Case) -> bool | None:
            with suppress(Undefined):
                return proves_order(case, *self._sides(case), self._mask, MANY_STEPS)
            return None

        verdicts = set()
        with suppress(Unable, NoValue):
            for _, verdict in (found for case in self._constants.cases() for found in explore(case, holds)):
                if verdict is False:
                    return False
                verdicts.add(verdict)
            if True not in verdicts:
                raise Undefined("there are no constants at which both sides have a value")
            return True
        return False

    def _spans(self, truth: bool) -> list[Span]:
        """Where the only constant makes the relation true, or false."""
        relation = next(sign for sign, mask in _MASKS.items() if mask == (self._mask if truth else ANY & ~self._mask))
        options = [
            stated.all_of(first, second, _related(left, relation, right))
            for first, left in self.left.pieces()
            for second, right in self.right.pieces()
        ]
        return self._solved(stated.any_of(*options))

    def _solved(self, condition: Node) -> list[Span]:
        domain, is_whole = self._constants.domain, bool(whole_names(self._constants.domain))
        spans = solve_condition(
            stated.all_of(over_reals(domain), condition), self._constants.names[0], integer=is_whole
        )
        return whole_parts(spans) if is_whole else spans

    @cached_property
    def condition(self) -> Node:
        """The condition under which admissible constants satisfy the relation."""
        with asking(self._timeout):
            if self._is_on_line:
                with suppress(Unable):
                    return self._on_line()
            rules = Table(self._constants.cases()).rules(self._truth)
        condition = FALSE
        for test, outcome in reversed(rules):
            assert isinstance(outcome, Node)
            rest = condition if outcome == TRUE else stated.all_of(stated.opposite(test), condition)
            condition = stated.any_of(stated.all_of(test, outcome), rest)
        return condition

    def _truth(self, case: Case) -> Node:
        with suppress(Undefined):
            left, right = self._sides(case)
            verdict = decide(case, left, right, self._mask)
            return _related(left, self.relation, right) if verdict is None else TRUE if verdict else FALSE
        return FALSE

    def _on_line(self) -> Node:
        """Without the bounds that the domain sets anyway."""
        whole, variable, parts = self._solved(TRUE), name(*self._constants.names), []
        for span in self._spans(True):
            starts = (span.lower, span.lower_open) == (whole[0].lower, whole[0].lower_open)
            stops = (span.upper, span.upper_open) == (whole[-1].upper, whole[-1].upper_open)
            lower, upper = MINUS_INFINITY if starts else span.lower, INFINITY if stops else span.upper
            wider = span if span.is_point else Span(lower, upper, span.lower_open, span.upper_open)
            parts.append(wider.condition(variable))
        return stated.any_of(*parts)

    @cached_property
    def exact(self) -> Any:
        """`condition` as a sympy Boolean."""
        from exactev.writing.to_sympy import to_sympy  # sympy loads only for those who ask for it

        return to_sympy(self.condition, self._constants.sympy_symbols())

    def subs(self, values: Any = None, /, **keywords: Any) -> bool | Claim:
        """Put numbers or formulas for constants. With all of them set the result is a bool."""
        with asking(self._timeout):
            given, left = substitution(self._constants, values, keywords, self._timeout)
            if not left.names:
                return self._holds_at(given)
            return Claim(self.left.in_terms_of(given, left), self.relation, self.right.in_terms_of(given, left), left)

    def __str__(self) -> str:
        """True if it is proved, and else the condition under which it holds."""
        with suppress(Undecided):
            if self:
                return "True"
        try:
            return "False" if self.condition == FALSE else to_text(self._constants.in_print(self.condition))
        except Undecided as undecided:
            return f"undecided ({undecided})"

    def __repr__(self) -> str:
        text = str(self)
        return text if text in ("True", "False") else f"Claim({text})"


def _related(left: Node, relation: str, right: Node) -> Node:
    if left == right:
        return TRUE if _MASKS[relation] & NULL else FALSE
    return Node(relation.replace(">", "<"), (right, left) if ">" in relation else (left, right))
