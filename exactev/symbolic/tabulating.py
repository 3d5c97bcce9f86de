"""Putting one question to every case of the constants, and writing the answers as a short list of rules."""

from collections.abc import Callable, Sequence
from functools import reduce
from operator import or_
from typing import TypeVar

from exactev.errors import Unable, Undefined
from exactev.formula import stated
from exactev.formula.algebra import NoValue, log, scale, terms_of
from exactev.formula.graph import INFINITY, ZERO, Node, number, walk
from exactev.formula.resolve import Resolver
from exactev.formula.rewrite import restate, transform
from exactev.formula.signs import ANY, NON_NEGATIVE, NON_POSITIVE
from exactev.symbolic.case import Case, explore
from exactev.symbolic.emptiness import functions_in
from exactev.symbolic.merging import Outcome, Rule, merged
from exactev.symbolic.order import throughout
from exactev.symbolic.textbook import exponential, plain, size, tidy, under_one_root

_Result = TypeVar("_Result")


class Table:
    """`cases` are disjoint and cover the values that the constants may take."""

    def __init__(self, cases: Sequence[Case]) -> None:
        self._cases = cases
        self._signs: dict[Node, int] = {}
        self._quick = [Case(case.prover.quick, case.facts, case.values) for case in cases]

    def rules(self, ask: Callable[[Case], Outcome]) -> list[Rule]:
        """`ask` may raise `Undefined` for a case."""
        return merged(self.explored(ask))

    def explored(self, ask: Callable[[Case], _Result]) -> list[tuple[Case, _Result | str]]:
        """With the reason in place of the answer, where `ask` raises `Undefined`."""
        return [answer for case in self._cases for answer in _explored(case, ask)]

    def column(
        self, found: Sequence[tuple[Case, _Result | str]], write: Callable[[Case, _Result], Outcome]
    ) -> list[Rule]:
        """The rules for something that follows from what was explored."""

        def parts(case: Case, each: _Result | str) -> Sequence[tuple[Case, Outcome]]:
            return [(case, each)] if isinstance(each, str) else _explored(case, lambda part: write(part, each))

        return merged([outcome for case, each in found for outcome in parts(case, each)])

    def signs(self, node: Node) -> int:
        """The signs that a smooth formula may have in any case."""
        if node not in self._signs:
            try:
                found = [signs for case in self._quick for _, signs in explore(case, lambda x: x.signs(node))]
            except NoValue:
                found = [ANY]
            self._signs[node] = reduce(or_, found, 0)
        return self._signs[node]

    def written(self, case: Case, logarithm: Node) -> Node:
        """The stated formula that has this logarithm in the case."""
        if logarithm.op == "infinity":
            return INFINITY if logarithm == INFINITY else ZERO
        return under_one_root(exponential(case, logarithm, self.signs))

    def tidy(self, value: Node) -> Node:
        """A smooth formula as a short stated one."""
        return under_one_root(tidy(self.signs, value))

    def rewritten(self, case: Case, formula: Node) -> Node:
        """A stated formula as it is best written in the case."""
        if formula.op in ("min", "max"):
            return extreme(formula.op, _contenders(case, formula.op, [self.rewritten(case, x) for x in formula.args]))
        if any(part.op in ("min", "max") for part in walk(formula, into=lambda part: part.op != "piecewise")):
            return restate(formula, [self.rewritten(case, part) for part in formula.args])
        value = case.reduced(Resolver(case).value(formula))
        if value.op == "infinity" or not value.names:
            return value
        if not any(atom.op == "exp" for atom in functions_in(value)):
            return under_one_root(plain(case, value, self.signs))
        terms = [(case.sign(term), term) for term in terms_of(value)]
        sizes = [(side, self.written(case, log(scale(side, term)))) for side, term in terms if side]
        return stated.add(*[stated.mul(number(side), size) for side, size in sizes])

    def without_log_zero(self, formula: Node) -> Node:
        """With k log b as log(b^k) where b may be zero, since sympy has no value for 0 log 0."""

        def changed(part: Node) -> Node:
            logs = [each for each in part.args if each.op == "log" and each.names] if part.op == "mul" else []
            if len(logs) != 1 or not self._may_fail(stated.less(ZERO, logs[0].args[0])):
                return part
            weight = stated.mul(*[each for each in part.args if each is not logs[0]])
            return stated.log(stated.power(logs[0].args[0], weight)) if weight.names else part

        return transform(formula, changed, within=lambda part: part.has("log"), build=restate)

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


def _explored(case: Case, ask: Callable[[Case], _Result]) -> list[tuple[Case, _Result | str]]:
    def outcome(part: Case) -> _Result | str:
        try:
            return ask(part)
        except Undefined as reason:
            return str(reason)

    try:
        return list(explore(case, outcome))
    except NoValue as reason:
        raise Unable(f"a case of the constants could be neither solved nor ruled out: {reason}") from None


def extreme(op: str, formulas: Sequence[Node]) -> Node:
    """The "min" or "max" of some formulas, without repeats."""
    distinct = sorted(set(formulas), key=lambda formula: formula.digest)
    return distinct[0] if len(distinct) == 1 else Node(op, tuple(distinct))


def _contenders(case: Case, op: str, formulas: Sequence[Node]) -> list[Node]:
    """Without those that are proved never to win in the case."""
    left, mask = list(dict.fromkeys(formulas)), NON_NEGATIVE if op == "max" else NON_POSITIVE
    for formula in sorted(left, key=size, reverse=True):
        if any(other is not formula and throughout(case, other, formula, mask) for other in left):
            left.remove(formula)
    return left
