"""Suprema and their ratios, case by case."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import suppress
from typing import TypeVar

from exactev.errors import Unable, Undefined
from exactev.evidence.frame import Frame
from exactev.evidence.weight import log_ratio
from exactev.formula import stated
from exactev.formula.algebra import NoValue, subtract
from exactev.formula.graph import INFINITY, MINUS_INFINITY, TRUE, ZERO, Node, name, walk
from exactev.formula.resolve import Resolver
from exactev.symbolic.case import Case
from exactev.symbolic.compactness import attains_in_hidden
from exactev.symbolic.constants import Constants
from exactev.symbolic.logarithms import normal_form, same
from exactev.symbolic.merging import Rule
from exactev.symbolic.peaks import Peak
from exactev.symbolic.problem import Problem
from exactev.symbolic.tabulating import Table, extreme
from exactev.symbolic.whole_numbers import NeedsFloor

Ratio = tuple[Sequence[Node], Sequence[Node]]  # the logarithms of which the largest stands above the line, and below
_Result = TypeVar("_Result")
_UNIT = (ZERO,)


class Question:
    """What one answer needs. `given` is the condition that is taken as known."""

    def __init__(self, formula: Node, frame: Frame, constants: Constants, given: Node = TRUE) -> None:
        self.formula, self.frame, self.constants, self.given = formula, frame, constants, given
        self.table = Table(constants.cases())
        self._problems: dict[tuple[Node, tuple[str, ...], tuple[str, ...]], Problem] = {}

    def supremum(self, hypothesis: Node) -> list[Rule]:
        def ratio(case: Case) -> Ratio:
            top = self._highest(case, self.given, hypothesis)
            self.check_somewhere_positive(case, top)
            return top, _UNIT

        return self._rules(ratio)

    def check_somewhere_positive(self, case: Case, found: Sequence[Node]) -> None:
        """`found` has the highest values of log f on a part of the space."""
        if set(found) <= {MINUS_INFINITY} and self._highest(case) == [MINUS_INFINITY]:
            raise Undefined("the likelihood is nowhere positive")

    def weight(self, first: Node, second: Node) -> list[Rule]:
        def ratio(case: Case) -> Ratio:
            top, bottom = (self._highest(case, self.given, side) for side in (first, second))
            if top == bottom == [MINUS_INFINITY]:
                self._check_possible(self._highest(case, self.given))
            return top, bottom

        return self._rules(ratio)

    def likeliness(self, hypothesis: Node) -> list[Rule]:
        def ratio(case: Case) -> Ratio:
            whole = self.normaliser(case, self.peaks)
            return self._highest(case, self.given, hypothesis), whole

        return self._rules(ratio)

    def height(self) -> list[Rule]:
        """The supremum on the space, which is 0 where that is empty."""
        return self._rules(lambda case: (self._highest(case), _UNIT))

    def at(self, point: Mapping[str, Node]) -> list[Rule]:
        def ratio(case: Case) -> Ratio:
            values = self.located(case, point)
            if self.frame.hidden:
                peaks = self.peaks(case, *[stated.equal(name(x), value) for x, value in point.items()])
                if not peaks:
                    raise Undefined("the point is outside the space")
                return _values(case, peaks), _UNIT
            try:
                sign, logarithm = Resolver(case, values).likelihood(self.formula)
            except NoValue as reason:
                raise Undefined(f"the likelihood has no value at the point: {reason}") from None
            if sign < 0:
                raise Undefined("the likelihood is negative at the point")
            return [logarithm], _UNIT

        return self._rules(ratio)

    def located(self, case: Case, point: Mapping[str, Node]) -> dict[str, Node]:
        """The smooth coordinates of a point, which must be in the space."""
        try:
            values = {variable: Resolver(case).value(value) for variable, value in point.items()}
        except NoValue as reason:
            raise Undefined(f"the likelihood has no value at the point: {reason}") from None
        is_finite = all(value.op != "infinity" for value in values.values())
        if not is_finite or not (self.frame.hidden or Resolver(case, values).holds(self.frame.space)):
            raise Undefined("the point is outside the space")
        return values

    def peaks(self, case: Case, *conditions: Node, ties: bool = False) -> list[Peak]:
        """Those among which is the supremum on the space, where the conditions hold."""
        return self._problem(case, conditions, self._outermost).peaks(case, ties)

    @property
    def _outermost(self) -> tuple[str, ...]:
        """Nuisance parameters go first, unless that means solving an equation for them."""
        return self.frame.names if self.frame.hidden and not self.frame.space.has("==") else ()

    def _problem(
        self, case: Case, conditions: Sequence[Node], outermost: tuple[str, ...], profiled: tuple[str, ...] = ()
    ) -> Problem:
        region, names = stated.all_of(self.frame.space, *conditions), self.frame.variables
        for part in self._fixed_parts(region):
            _check_has_value(case, part)
        if (key := (region, outermost, profiled)) not in self._problems:
            self._problems[key] = Problem(self.formula, region, names, outermost, self.constants, profiled)
        return self._problems[key]

    def winners(self, case: Case, *conditions: Node) -> list[Peak]:
        """The peaks that reach the supremum."""
        return _best(case, self.peaks(case, *conditions, ties=True))

    def profile_winners(self, case: Case, *conditions: Node) -> list[Peak]:
        """The same with every limit that ties, since a profile may attain what its likelihood only approaches."""
        with suppress(NoValue):
            if attains_in_hidden(case, self.formula, stated.all_of(self.frame.space, *conditions), self.frame):
                return self.winners(case, *conditions)
        for outermost in dict.fromkeys((self._outermost, self.frame.names)):
            best = _best(case, self._problem(case, conditions, outermost, self.frame.names).peaks(case, ties=True))
            if all(peak.value.op == "infinity" or peak.settles(self.frame.names) for peak in best):
                return best
        raise Unable("the profile may reach its supremum as a hidden parameter tends to an end; put numbers in")

    def _highest(self, case: Case, *conditions: Node) -> list[Node]:
        """Values of log f whose largest is the supremum. There are several only if no closed form tells them apart."""
        return _values(case, self.peaks(case, *conditions))

    def normaliser(self, case: Case, peaks: Callable[..., list[Peak]]) -> list[Node]:
        """The same for the supremum within what is given, which must be positive and finite."""
        whole = _values(case, peaks(case, self.given))
        self._check_possible(whole)
        if whole == [INFINITY]:
            raise Undefined("the likelihood is unbounded, so it cannot be normalised")
        return whole

    def _check_possible(self, whole: list[Node]) -> None:
        if whole == [MINUS_INFINITY]:
            raise Undefined("the likelihood is nowhere positive" + (" under the condition" * (self.given != TRUE)))

    def explored(self, ask: Callable[[Case], _Result]) -> list[tuple[Case, _Result | str]]:
        """Cases that cover the domain, each with its answer or the reason why it has none."""
        while True:
            try:
                return self.table.explored(ask)
            except NeedsFloor as need:
                self.constants = self.constants.with_floor(need.floor)
                self.table, self._problems = Table(self.constants.cases()), {}

    def column(self, found: Sequence[tuple[Case, _Result | str]], pick: Callable[[_Result], Node]) -> list[Rule]:
        """One smooth formula from each of those answers. `pick` may raise `Undefined`."""
        return self.table.column(found, lambda case, each: self.table.rewritten(case, pick(each)))

    def _rules(self, ratio: Callable[[Case], Ratio]) -> list[Rule]:
        def outcome(case: Case, sides: Ratio) -> Node:
            rows = [[self.table.written(case, log_ratio(above, below)) for below in sides[1]] for above in sides[0]]
            return extreme("max", [extreme("min", row) for row in rows])

        found = self.explored(ratio)
        return self.table.column(found, outcome)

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


def _best(case: Case, peaks: list[Peak]) -> list[Peak]:
    """The case is split on whatever tells them apart."""
    best: list[Peak] = []
    for peak in peaks:
        order = case.sign(normal_form(case, subtract(peak.value, best[0].value))) if best else 1
        best = [peak] if order > 0 else best if order < 0 else [*best, peak]
    return best


def _values(case: Case, peaks: list[Peak]) -> list[Node]:
    values: list[Node] = []
    for peak in peaks:
        values += [] if any(same(case, peak.value, other) for other in values) else [peak.value]
    return values or [MINUS_INFINITY]
