"""Answers in symbols."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import cached_property
from typing import Any, NoReturn

from exactev.analysis.places import at_point
from exactev.common.asking import asking
from exactev.errors import InvalidInput, Undefined
from exactev.evidence.immutable import Immutable
from exactev.evidence.value import Value
from exactev.formula import stated
from exactev.formula.graph import INFINITY, ONE, Node
from exactev.formula.resolve import Resolver
from exactev.symbolic.case import Case
from exactev.symbolic.constants import Constants
from exactev.symbolic.merging import Outcome, Rule
from exactev.symbolic.questions import Question
from exactev.symbolic.tabulating import Table, extreme
from exactev.writing.latex import escape_latex, to_latex
from exactev.writing.text import to_text


class SymbolicValue(Immutable):
    """A closed form in the constants, proved for all values that they may take.

    `rules` pairs conditions with formulas, and the first condition that holds counts. Where the answer is undefined,
    the reason stands for the formula.
    """

    def __init__(self, rules: Sequence[Rule], constants: Constants, timeout: float) -> None:
        reasons = [outcome for _, outcome in rules if isinstance(outcome, str)]
        if len(reasons) == len(rules):
            raise Undefined("; or ".join(dict.fromkeys(reasons)))
        self.rules, self._constants, self._timeout = tuple(rules), constants, timeout

    @property
    def constants(self) -> tuple[str, ...]:
        return self._constants.names

    @property
    def domain(self) -> Node:
        """The condition on the constants under which the answer is proved."""
        return self._constants.domain

    @cached_property
    def exact(self) -> Any:
        """A sympy expression, Piecewise if cases differ, and nan in a case where the answer is undefined."""
        import sympy  # it loads only for those who ask for it

        from exactev.writing.to_sympy import to_sympy

        # A plain symbol is what sympy makes of a name, so that `exact.subs("n", 10)` finds it.
        symbols = {x: self._constants.symbols.get(x, sympy.Symbol(x)) for x in self.constants}
        with asking(self._timeout):
            table, pieces = Table(self._constants.cases()), []
            for condition, outcome in self.rules:
                if isinstance(outcome, str):
                    pieces.append((sympy.nan, to_sympy(condition, symbols)))
                else:
                    # sympy puts in one number at a time, also in cases that will not apply, and its Max refuses 0/0.
                    guarded = stated.all_of(condition, table.guard(outcome))
                    pieces.append((to_sympy(outcome, symbols), to_sympy(guarded, symbols)))
        return pieces[0][0] if len(pieces) == 1 else sympy.Piecewise(*pieces, evaluate=False)

    def subs(self, values: Any = None, /, **keywords: Any) -> Value | SymbolicValue:
        """Put numbers for constants. With all of them set the result is a `Value`."""
        with asking(self._timeout):
            given = self._constants.read_values(values, keywords, self._timeout)
            left = self._constants.without(given)
            if left.names:
                return self._in_fewer(given, left)
            return Value.from_log(_logarithm(at_point(given), self._formula(at_point(given))), self._timeout)

    def explain(self, format: str = "text") -> NoReturn:
        """Not answered in symbols."""
        raise InvalidInput("the working needs numbers; put them into the likelihood with `subs`, and ask that")

    def _formula(self, resolver: Resolver) -> Node:
        outcome = next(outcome for condition, outcome in self.rules if resolver.holds(condition))
        if isinstance(outcome, str):
            raise Undefined(outcome)
        return outcome

    def _in_fewer(self, given: dict[str, Node], left: Constants) -> SymbolicValue:
        table = Table(left.cases())

        def rewritten(case: Case, formula: Node) -> Node:
            if formula.op in ("min", "max"):
                return extreme(formula.op, [rewritten(case, part) for part in formula.args])
            return table.written(case, _logarithm(Resolver(case, given), formula))

        rules = table.rules(lambda case: rewritten(case, self._formula(Resolver(case, given))))
        return SymbolicValue(rules, left, self._timeout)

    def __str__(self) -> str:
        return "\n".join(self._lines(to_text, str, "%s  if %s", "%s  otherwise"))

    def __repr__(self) -> str:
        return f"{type(self).__name__}({'; '.join(self._lines(to_text, str, '%s if %s', '%s otherwise'))})"

    def latex(self) -> str:
        """For math mode, with amsmath."""
        lines = self._lines(
            to_latex, lambda prose: rf"\text{{{escape_latex(prose)}}}", r"%s & \text{if } %s", r"%s & \text{otherwise}"
        )
        return lines[0] if len(lines) == 1 else r"\begin{cases} " + r" \\ ".join(lines) + r" \end{cases}"

    def _repr_latex_(self) -> str:
        return f"${self.latex()}$"

    def _lines(self, write: Callable[[Node], str], prose: Callable[[str], str], case: str, last: str) -> list[str]:
        def shown(outcome: Outcome) -> str:
            return prose(f"undefined ({outcome})") if isinstance(outcome, str) else write(outcome)

        lines = [case % (shown(outcome), write(condition)) for condition, outcome in self.rules[:-1]]
        return [*lines, (last if lines else "%s") % shown(self.rules[-1][1])]


class Complement(SymbolicValue):
    """1 less another answer."""

    def __init__(self, other: SymbolicValue) -> None:
        rules = [(where, each if isinstance(each, str) else stated.subtract(ONE, each)) for where, each in other.rules]
        super().__init__(rules, other._constants, other._timeout)
        self._other = other

    def subs(self, values: Any = None, /, **keywords: Any) -> Value | SymbolicValue:
        other = self._other.subs(values, **keywords)
        return Complement(other) if isinstance(other, SymbolicValue) else 1 - other


class SymbolicSupremum(SymbolicValue):
    """`hypothesis` and `given` are the conditions as understood."""

    def __init__(self, question: Question, hypothesis: Node) -> None:
        with asking(question.frame.timeout):
            super().__init__(question.supremum(hypothesis), question.constants, question.frame.timeout)
        self.hypothesis, self.given = hypothesis, question.given

    @property
    def value(self) -> SymbolicValue:
        """The answer itself, under the name that it has in a `Supremum`."""
        return self


class SymbolicWeight(SymbolicValue):
    """W = sup f on H1 / sup f on H2. The two suprema are written out on first use."""

    def __init__(self, question: Question, first: Node, second: Node) -> None:
        super().__init__(question.weight(first, second), question.constants, question.frame.timeout)
        self.hypotheses, self.given, self._question = (first, second), question.given, question

    @cached_property
    def numerator(self) -> SymbolicSupremum:
        return SymbolicSupremum(self._question, self.hypotheses[0])

    @cached_property
    def denominator(self) -> SymbolicSupremum:
        return SymbolicSupremum(self._question, self.hypotheses[1])


def _logarithm(resolver: Resolver, formula: Node) -> Node:
    return INFINITY if formula == INFINITY else resolver.likelihood(formula)[1]
