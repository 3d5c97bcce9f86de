"""Suprema and their ratios, case by case."""

from collections.abc import Callable, Iterator, Mapping, Sequence

from exactev.errors import Undefined
from exactev.evidence.frame import Frame
from exactev.evidence.weight import log_ratio
from exactev.formula import stated
from exactev.formula.algebra import NoValue
from exactev.formula.graph import INFINITY, MINUS_INFINITY, TRUE, ZERO, Node, walk
from exactev.formula.resolve import Resolver
from exactev.symbolic.case import Case
from exactev.symbolic.constants import Constants
from exactev.symbolic.merging import Rule
from exactev.symbolic.peaks import Peak
from exactev.symbolic.problem import Problem
from exactev.symbolic.tabulating import Table, extreme

Ratio = tuple[Sequence[Node], Sequence[Node]]  # the logarithms of which the largest stands above the line, and below
_UNIT = (ZERO,)


class Question:
    """What one answer needs. `given` is the condition that is taken as known."""

    def __init__(self, formula: Node, frame: Frame, constants: Constants, given: Node = TRUE) -> None:
        self.formula, self.frame, self.constants, self.given = formula, frame, constants, given
        self._table = Table(constants.cases())
        self._problems: dict[Node, Problem] = {}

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

    def peaks(self, case: Case, *conditions: Node) -> list[Peak]:
        """Those among which is the supremum on the space, where the conditions hold."""
        region = stated.all_of(self.frame.space, *conditions)
        if region not in self._problems:
            self._problems[region] = Problem(self.formula, region, self.frame.variables, case.prover.integers)
        return self._problems[region].peaks(case)

    def _highest(self, case: Case, *conditions: Node) -> list[Node]:
        """Values of log f whose largest is the supremum. There are several only if no closed form tells them apart."""
        return [peak.value for peak in self.peaks(case, *conditions)] or [MINUS_INFINITY]

    def _whole(self, case: Case) -> list[Node]:
        whole = self._highest(case, self.given)
        if whole == [MINUS_INFINITY]:
            raise Undefined("the likelihood is nowhere positive" + (" under the condition" * (self.given != TRUE)))
        return whole

    def _rules(self, ratio: Callable[[Case], Ratio], *hypotheses: Node) -> list[Rule]:
        fixed = list(self._fixed_parts(self.frame.space, self.given, *hypotheses))

        def outcome(case: Case) -> Node:
            for part in fixed:
                _check_has_value(case, part)
            top, bottom = ratio(case)
            rows = [[self._table.written(case, log_ratio(above, below)) for below in bottom] for above in top]
            return extreme("max", [extreme("min", row) for row in rows])

        return self._table.rules(outcome)

    def _fixed_parts(self, *conditions: Node) -> Iterator[Node]:
        """The largest formulas in the constants alone that the conditions always read."""

        def is_opened(node: Node) -> bool:
            is_condition = node.op in ("and", "or", "not", "integer", "<", "<=", "==", "!=")
            return is_condition or (node.op != "piecewise" and not node.names <= set(self.constants.names))

        return (part for part in walk(*conditions, into=is_opened) if part.op != "piecewise" and not is_opened(part))


def _check_has_value(case: Case, node: Node) -> None:
    try:
        Resolver(case).value(node)
    except NoValue as reason:
        raise Undefined(f"a condition has no value: {reason}") from None
