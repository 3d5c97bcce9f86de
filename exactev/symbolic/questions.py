"""Suprema and their ratios, case by case."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import suppress
from functools import reduce
from operator import or_

from exactev.errors import Unable, Undefined
from exactev.evidence.frame import Frame
from exactev.evidence.weight import log_ratio
from exactev.formula import stated
from exactev.formula.algebra import NoValue
from exactev.formula.graph import INFINITY, MINUS_INFINITY, TRUE, ZERO, Node, walk
from exactev.formula.resolve import Resolver
from exactev.formula.signs import ANY
from exactev.supremum.engine import Engine
from exactev.supremum.outcome import Candidate, Problem
from exactev.symbolic.case import Case
from exactev.symbolic.constants import Constants, in_each, whole_names
from exactev.symbolic.merging import Outcome, Rule, merged
from exactev.symbolic.ranking import Ranking
from exactev.symbolic.textbook import exponential

Ratio = tuple[Sequence[Node], Sequence[Node]]  # the logarithms of which the largest stands above the line, and below
_UNIT = (ZERO,)


class Question:
    """What one answer needs. `given` is the condition that is taken as known."""

    def __init__(self, formula: Node, frame: Frame, constants: Constants, given: Node = TRUE) -> None:
        self.formula, self.frame, self.constants, self.given = formula, frame, constants, given
        self._engine = Engine()
        self._cases = constants.cases()
        self._found: dict[Node, list[Candidate]] = {}

    def supremum(self, hypothesis: Node) -> list[Rule]:
        def ratio(case: Case) -> Ratio:
            top = self._highest(case, self.given, hypothesis)
            if top == [MINUS_INFINITY] and self._highest(case) == top:
                raise Undefined("the likelihood is nowhere positive")
            return top, _UNIT

        return self._rules(ratio, hypothesis)

    def weight(self, first: Node, second: Node) -> list[Rule]:
        def ratio(case: Case) -> Ratio:
            top, bottom = (self._highest(case, self.given, side) for side in (first, second))
            if top == bottom == [MINUS_INFINITY]:
                self._whole(case)
            return top, bottom

        return self._rules(ratio, first, second)

    def likeliness(self, hypothesis: Node) -> list[Rule]:
        def ratio(case: Case) -> Ratio:
            if (whole := self._whole(case)) == [INFINITY]:
                raise Undefined("the likelihood is unbounded, so it cannot be normalised")
            return self._highest(case, self.given, hypothesis), whole

        return self._rules(ratio, hypothesis)

    def at(self, point: Mapping[str, Node]) -> list[Rule]:
        def ratio(case: Case) -> Ratio:
            try:
                values = {variable: Resolver(case).value(value) for variable, value in point.items()}
                resolver = Resolver(case, values)
                if any(value.op == "infinity" for value in values.values()) or not resolver.holds(self.frame.space):
                    raise Undefined("the point is outside the space")
                sign, logarithm = resolver.likelihood(self.formula)
            except NoValue as reason:
                raise Undefined(f"the likelihood has no value at the point: {reason}") from None
            if sign < 0:
                raise Undefined("the likelihood is negative at the point")
            return [logarithm], _UNIT

        return self._rules(ratio)

    def _solve(self, region: Node) -> list[Candidate]:
        condition = stated.all_of(self.constants.over_reals, self.frame.space, region)
        names, kept = self.frame.variables + self.constants.names, frozenset(self.constants.names)
        integers = whole_names(self.frame.space) - kept
        return self._engine.solve(Problem(self.formula, condition, names, integers, kept=kept))

    def _highest(self, case: Case, *conditions: Node) -> list[Node]:
        region = stated.all_of(*conditions)
        if region not in self._found:
            self._found[region] = self._solve(region)
        return Ranking(case, self.formula, self.frame.variables).highest(self._found[region])

    def _whole(self, case: Case) -> list[Node]:
        whole = self._highest(case, self.given)
        if whole == [MINUS_INFINITY]:
            raise Undefined("the likelihood is nowhere positive" + (" under the condition" * (self.given != TRUE)))
        return whole

    def _rules(self, ratio: Callable[[Case], Ratio], *hypotheses: Node) -> list[Rule]:
        fixed = list(self._fixed_parts(self.frame.space, self.given, *hypotheses))

        def outcome(case: Case) -> Outcome:
            try:
                for part in fixed:
                    _check_has_value(case, part)
                top, bottom = ratio(case)
                rows = [[self._written(case, log_ratio(above, below)) for below in bottom] for above in top]
            except Undefined as reason:
                return str(reason)
            return _extreme("max", [_extreme("min", row) for row in rows])

        try:
            return merged(in_each(self._cases, outcome))
        except NoValue as reason:
            raise Unable(f"a case of the constants could be neither solved nor ruled out: {reason}") from None

    def _fixed_parts(self, *conditions: Node) -> Iterator[Node]:
        """The largest formulas in the constants alone that the conditions always read."""

        def is_opened(node: Node) -> bool:
            is_condition = node.op in ("and", "or", "not", "integer", "<", "<=", "==", "!=")
            return is_condition or (node.op != "piecewise" and not node.names <= set(self.constants.names))

        return (part for part in walk(*conditions, into=is_opened) if part.op != "piecewise" and not is_opened(part))

    def _written(self, case: Case, logarithm: Node) -> Node:
        if logarithm.op == "infinity":
            return INFINITY if logarithm == INFINITY else ZERO
        return exponential(case, logarithm, self._signs)

    def _signs(self, node: Node) -> int:
        """Over all cases, so that a value is written alike in each. They choose between equal forms, no more."""
        with suppress(NoValue):
            return reduce(or_, [signs for _, signs in in_each(self._cases, lambda case: case.signs(node))], 0)
        return ANY


def _check_has_value(case: Case, node: Node) -> None:
    try:
        Resolver(case).value(node)
    except NoValue as reason:
        raise Undefined(f"a condition has no value: {reason}") from None


def _extreme(op: str, formulas: list[Node]) -> Node:
    distinct = sorted(set(formulas), key=lambda formula: formula.digest)
    return distinct[0] if len(distinct) == 1 else Node(op, tuple(distinct))
