"""Putting one question to every case of the constants, and writing the answers as a short list of rules."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import reduce
from operator import or_
from typing import TypeVar

from exactev.errors import Unable, Undefined
from exactev.formula import stated
from exactev.formula.algebra import NoValue
from exactev.formula.graph import INFINITY, ZERO, Node, walk
from exactev.formula.resolve import Resolver
from exactev.formula.signs import ANY
from exactev.symbolic.case import Case, explore
from exactev.symbolic.merging import Outcome, Rule, merged
from exactev.symbolic.textbook import exponential

_Result = TypeVar("_Result")


class Table:
    """`cases` are disjoint and cover the values that the constants may take."""

    def __init__(self, cases: Sequence[Case]) -> None:
        self._cases = cases

    def rules(self, ask: Callable[[Case], Outcome]) -> list[Rule]:
        """`ask` may raise `Undefined` for a case."""

        def outcome(case: Case) -> Outcome:
            try:
                return ask(case)
            except Undefined as reason:
                return str(reason)

        try:
            return merged(self._in_each(outcome))
        except NoValue as reason:
            raise Unable(f"a case of the constants could be neither solved nor ruled out: {reason}") from None

    def signs(self, node: Node) -> int:
        """The signs that a smooth formula may have in any case."""
        with suppress(NoValue):
            return reduce(or_, [signs for _, signs in self._in_each(lambda case: case.signs(node))], 0)
        return ANY

    def written(self, case: Case, logarithm: Node) -> Node:
        """The stated formula that has this logarithm in the case."""
        if logarithm.op == "infinity":
            return INFINITY if logarithm == INFINITY else ZERO
        return exponential(case, logarithm, self.signs)

    def guard(self, formula: Node) -> Node:
        """That no power inside a minimum or maximum divides by zero, as far as the domain does not say so already."""
        extremes = [part for part in walk(formula) if part.op in ("min", "max")]
        powers = [part.args for part in walk(*extremes) if part.op == "pow"]
        guards = [
            stated.any_of(stated.unequal(base, ZERO), *[stated.at_most(ZERO, exponent)] * bool(exponent.names))
            for base, exponent in powers
            if base.names and not (exponent.op == "number" and exponent.data > 0)
        ]
        return stated.all_of(*filter(self._may_fail, guards))

    def _may_fail(self, condition: Node) -> bool:
        return any(holds is False for _, holds in self._in_each(lambda case: Resolver(case).holds(condition)))

    def _in_each(self, ask: Callable[[Case], _Result]) -> list[tuple[Case, _Result]]:
        return [answer for case in self._cases for answer in explore(case, ask)]


def extreme(op: str, formulas: Sequence[Node]) -> Node:
    """The "min" or "max" of some formulas, without repeats."""
    distinct = sorted(set(formulas), key=lambda formula: formula.digest)
    return distinct[0] if len(distinct) == 1 else Node(op, tuple(distinct))
