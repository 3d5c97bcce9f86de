"""A number in symbols: its cases, its arithmetic and its comparisons."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import cache, cached_property
from typing import Any

from exactev.analysis.places import at_point
from exactev.common.asking import asking
from exactev.errors import Undefined
from exactev.evidence import operands
from exactev.evidence.immutable import Immutable
from exactev.evidence.information import Matrix
from exactev.evidence.value import Value
from exactev.formula import stated
from exactev.formula.algebra import NoValue
from exactev.formula.graph import ONE, TRUE, Node
from exactev.formula.resolve import Resolver
from exactev.formula.rewrite import restate, substitute
from exactev.symbolic import operations
from exactev.symbolic.case import Case
from exactev.symbolic.claims import Claim
from exactev.symbolic.constants import Constants
from exactev.symbolic.merging import Outcome, Rule
from exactev.symbolic.questions import Question
from exactev.symbolic.substitution import substitution
from exactev.symbolic.tabulating import Table
from exactev.writing.latex import escape_latex, to_latex
from exactev.writing.text import to_text


def _arithmetic(operation: Callable[[Case, Node, Node], Node], *, reflected: bool = False) -> Callable[..., Any]:
    def method(self: SymbolicValue, other: Any) -> Any:
        if (theirs := self._operand(other)) is None:
            return NotImplemented
        return combined(operation, *((theirs, self) if reflected else (self, theirs)))

    return method


def _comparison(relation: str) -> Callable[..., Any]:
    def method(self: SymbolicValue, other: Any) -> Any:
        if (theirs := self._operand(other)) is None:
            return NotImplemented
        return Claim(self, relation, theirs, self._constants.joined(theirs._constants))

    return method


class SymbolicValue(Immutable):
    """A closed form in the constants, proved for all values that they may take.

    `rules` pairs conditions with formulas, and the first condition that holds counts. Where the answer is undefined,
    the reason stands for the formula. A comparison gives a `Claim`.
    """

    __hash__ = None  # type: ignore[assignment]  # equality is proved, and may be undecided
    __array_ufunc__ = None  # so that a numpy number leaves an operation to this class

    def __init__(self, rules: Sequence[Rule], constants: Constants, timeout: float) -> None:
        reasons = [outcome for _, outcome in rules if isinstance(outcome, str)]
        if len(reasons) == len(rules):
            raise Undefined("; or ".join(dict.fromkeys(reasons)))
        self.rules, self._constants, self.timeout = tuple(rules), constants, timeout

    @property
    def constants(self) -> tuple[str, ...]:
        return self._constants.names

    @property
    def domain(self) -> Node:
        """The condition on the constants under which the answer is proved."""
        return self._constants.stated_domain

    @cached_property
    def exact(self) -> Any:
        """A sympy expression, Piecewise if cases differ, and nan in a case where the answer is undefined.

        It is None if the answer holds a root that has no closed form.
        """
        import sympy  # it loads only for those who ask for it

        from exactev.writing.to_sympy import to_sympy

        symbols = self._constants.sympy_symbols()
        if any(each is None for each in symbols.values()):
            return None
        with asking(self.timeout):
            table, pieces = Table(self._constants.cases()), []
            for condition, outcome in self.rules:
                if isinstance(outcome, str):
                    pieces.append((sympy.nan, to_sympy(condition, symbols)))
                else:
                    # sympy puts in one number at a time, also in cases that will not apply, and its Max refuses 0/0.
                    guarded = stated.all_of(condition, table.guard(outcome))
                    pieces.append((to_sympy(table.without_log_zero(outcome), symbols), to_sympy(guarded, symbols)))
        return pieces[0][0] if len(pieces) == 1 else sympy.Piecewise(*pieces, evaluate=False)

    def subs(self, values: Any = None, /, **keywords: Any) -> Value | SymbolicValue:
        """Put numbers, formulas in the constants or samples for constants. With none left the result is a `Value`."""
        with asking(self.timeout):
            given, left = substitution(self._constants, values, keywords, self.timeout)
            return self.in_terms_of(given, left) if left.names else self.value_at(given)

    def formula_in(self, resolver: Resolver) -> Node:
        """The formula of the first rule that applies at the resolver's place."""
        outcome = next(outcome for condition, outcome in self.rules if resolver.holds(condition))
        if isinstance(outcome, str):
            raise Undefined(outcome)
        return outcome

    def pieces(self) -> list[tuple[Node, Node]]:
        """Disjoint conditions, each with its formula."""
        passed = [stated.opposite(condition) for condition, _ in self.rules]
        return [
            (stated.all_of(*passed[:place], condition), outcome)
            for place, (condition, outcome) in enumerate(self.rules)
            if not isinstance(outcome, str)
        ]

    def value_at(self, point: Mapping[str, Node]) -> Value:
        """At admissible constants."""
        resolver = at_point(self._constants.completed(point))
        formula = self.formula_in(resolver)
        if formula.op in ("mul", "pow", "exp", "min", "max"):
            sign, size = resolver.logarithm(formula)
            if sign > 0:
                return Value.from_log(size, self.timeout)
        return Value(resolver.value(formula), timeout=self.timeout)

    def in_terms_of(self, given: Mapping[str, Node], constants: Constants) -> SymbolicValue:
        """With stated formulas in other constants, which keep them admissible, put for some of its own."""

        def changed(node: Node) -> Node:
            return substitute(node, given, build=restate)

        rules = [(changed(where), each if isinstance(each, str) else changed(each)) for where, each in self.rules]
        return combined(lambda _, formula: formula, SymbolicValue(rules, constants, self.timeout))

    def _operand(self, other: Any) -> SymbolicValue | None:
        if isinstance(other, SymbolicValue):
            return other
        if operands.is_number(other):
            other = operands.real_part_only(other)
        if not (isinstance(other, Value | str) or operands.is_number(other) or operands.is_sympy(other)):
            return None
        node = self._constants.read_number(other, self.timeout)
        as_stated = SymbolicValue([(TRUE, node)], self._constants.meeting(other), self.timeout)
        return combined(lambda _, formula: formula, as_stated) if node.names else as_stated

    __add__, __radd__ = _arithmetic(operations.add), _arithmetic(operations.add, reflected=True)
    __sub__, __rsub__ = _arithmetic(operations.subtract), _arithmetic(operations.subtract, reflected=True)
    __mul__, __rmul__ = _arithmetic(operations.multiply), _arithmetic(operations.multiply, reflected=True)
    __truediv__, __rtruediv__ = _arithmetic(operations.divide), _arithmetic(operations.divide, reflected=True)
    __pow__, __rpow__ = _arithmetic(operations.power), _arithmetic(operations.power, reflected=True)
    __lt__, __le__, __gt__, __ge__ = _comparison("<"), _comparison("<="), _comparison(">"), _comparison(">=")
    __eq__, __ne__ = _comparison("=="), _comparison("!=")

    def __neg__(self) -> SymbolicValue:
        return self * -1  # type: ignore[no-any-return]

    def __pos__(self) -> SymbolicValue:
        return self

    def __abs__(self) -> SymbolicValue:
        return combined(operations.absolute, self)

    def __bool__(self) -> bool:
        return bool(self != 0)

    def _sympy_(self) -> Any:
        raise operands.sympy_refusal()("an answer in symbols enters sympy as its .exact")

    def log(self) -> SymbolicValue:
        """The natural logarithm; -oo for 0."""
        return combined(operations.log, self)

    def exp(self) -> SymbolicValue:
        return combined(operations.exp, self)

    def max(self, other: Any) -> SymbolicValue:
        """The larger of the two for each value of the constants. Python's `max` would pick one of them for all."""
        return _arithmetic(operations.larger)(self, other)  # type: ignore[no-any-return]

    def min(self, other: Any) -> SymbolicValue:
        """The smaller of the two for each value of the constants."""
        return _arithmetic(operations.smaller)(self, other)  # type: ignore[no-any-return]

    def __str__(self) -> str:
        lines = self._lines(to_text, str, "%s  if %s", "%s  otherwise")
        return "\n".join([*lines, *[f"where {line}" for line in self.legend()]])

    def brief(self) -> str:
        """The cases on one line."""
        return "; ".join(self._lines(to_text, str, "%s if %s", "%s otherwise"))

    def __repr__(self) -> str:
        return f"{type(self).__name__}({self.brief()}{legend_clause(self.legend())})"

    def legend(self) -> list[str]:
        """What the names that exactev has made stand for."""
        return self._constants.legend(*[node for rule in self.rules for node in rule if isinstance(node, Node)])

    def printed_rules(self) -> list[Rule]:
        """`rules`, with the names that `legend` has."""
        shown = self._constants.in_print
        return [(shown(where), each if isinstance(each, str) else shown(each)) for where, each in self.rules]

    def latex(self) -> str:
        """For math mode, with amsmath."""

        def prose(text: str) -> str:
            return rf"\text{{{escape_latex(text)}}}"

        lines = self._lines(to_latex, prose, r"%s & \text{if } %s", r"%s & \text{otherwise}")
        cases = lines[0] if len(lines) == 1 else r"\begin{cases} " + r" \\ ".join(lines) + r" \end{cases}"
        return r" \quad ".join([cases, *[prose(f"where {line}") for line in self.legend()]])

    def _repr_latex_(self) -> str:
        return f"${self.latex()}$"

    def _lines(self, write: Callable[[Node], str], prose: Callable[[str], str], case: str, last: str) -> list[str]:
        def shown(outcome: Outcome) -> str:
            return prose(f"undefined ({outcome})") if isinstance(outcome, str) else write(outcome)

        *rules, (_, otherwise) = self.printed_rules()
        lines = [case % (shown(outcome), write(condition)) for condition, outcome in rules]
        return [*lines, (last if lines else "%s") % shown(otherwise)]


def legend_clause(lines: Iterable[str]) -> str:
    text = "; ".join(dict.fromkeys(lines))
    return text and f", where {text}"


def combined(operation: Callable[..., Node], *values: SymbolicValue) -> SymbolicValue:
    """`operation` takes a case and the values' formulas there, and gives a stated formula."""
    constants, timeout = values[0]._constants.joined(values[-1]._constants), max(each.timeout for each in values)

    def outcome(case: Case) -> Node:
        formulas = [value.formula_in(Resolver(case)) for value in values]
        try:
            return table.rewritten(case, operation(case, *formulas))
        except NoValue as reason:
            raise Undefined(f"the result has no value: {reason}") from None

    with asking(timeout):
        table = Table(constants.cases())
        return SymbolicValue(table.rules(outcome), constants, timeout)


def flag(indicator: SymbolicValue) -> bool | Claim:
    """That an answer of 0 or 1 is 1: a bool if it is the same wherever it has a value."""
    outcomes = {outcome for _, outcome in indicator.rules if not isinstance(outcome, str)}
    return outcomes == {ONE} if len(outcomes) == 1 else indicator == 1


class SymbolicMatrix(Matrix):
    """A symmetric matrix of answers in symbols over the parameters: m["a", "b"], m[0, 1] or m[0][1]."""

    def __init__(self, names: tuple[str, ...], values: list[list[Any]]) -> None:
        self.names, self.shape, self._values = names, (len(names),) * 2, values

    @staticmethod
    def of(question: Question, found: Sequence[tuple[Case, list[list[Node]] | str]]) -> SymbolicMatrix:
        @cache
        def entry(row: int, place: int) -> SymbolicValue:
            rules = question.column(found, lambda rows: rows[row][place])
            return SymbolicValue(rules, question.constants, question.frame.timeout)

        places = range(len(question.frame.names))
        return SymbolicMatrix(question.frame.names, [[entry(*sorted((i, j))) for j in places] for i in places])

    @property
    def exact(self) -> Any:
        """A sympy matrix."""
        import sympy  # it loads only for those who ask for it

        return sympy.Matrix([[entry.exact for entry in row] for row in self])

    def subs(self, values: Any = None, /, **keywords: Any) -> Matrix:
        rows = [[entry.subs(values, **keywords) for entry in row] for row in self]
        if isinstance(rows[0][0], SymbolicValue):
            return SymbolicMatrix(self.names, rows)
        return Matrix(self.names, [[entry.node for entry in row] for row in rows], self[0, 0].timeout)
