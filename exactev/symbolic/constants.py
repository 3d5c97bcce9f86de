"""The declared constants: their names, the values that they may take, and the user's symbols for them."""

from __future__ import annotations

import math
from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any

from exactev.analysis.places import at_point
from exactev.errors import InvalidInput
from exactev.evidence.checks import check_assumptions
from exactev.evidence.frame import Frame
from exactev.evidence.value import Value
from exactev.formula import stated
from exactev.formula.forms import as_polynomial
from exactev.formula.graph import TRUE, Node
from exactev.formula.resolve import Resolver
from exactev.formula.rewrite import restate, substitute
from exactev.reading import Assumption, canonical_name, read_formula, read_hypothesis, read_space
from exactev.reading.names import is_sympy
from exactev.region.first_cell import conjuncts
from exactev.solver.engine import Engine
from exactev.symbolic.case import Case, explore
from exactev.symbolic.emptiness import Prover
from exactev.writing.text import to_text


@dataclass(frozen=True)
class Constants:
    """`domain` is the condition that the sets and `assuming` state. `symbols` holds the sympy symbols met so far."""

    names: tuple[str, ...]
    domain: Node
    symbols: Mapping[str, Any]

    @staticmethod
    def read(constants: Any, assuming: Any) -> tuple[Constants, tuple[Assumption, ...]]:
        """With the assumptions of the symbols that were met, which the caller must check."""
        if not isinstance(constants, Mapping) or not constants:
            raise InvalidInput('constants maps each constant to its set, as in {"n": "1..oo", "c": "(0, 1)"}')
        names = [canonical_name(key) for key in constants]
        sets = [
            read_space({key: given}, constants=names[:place] + names[place + 1 :])
            for place, (key, given) in enumerate(constants.items())
        ]
        cuts = [] if assuming is None else [read_hypothesis(assuming, names)]
        domain = stated.all_of(*[each.conditions[0] for each in sets], *[cut.node for cut in cuts])
        assumptions = [*[each.assumptions for each in sets], *[cut.assumptions for cut in cuts]]
        return Constants(tuple(names), domain, {}).meeting(constants, assuming), sum(assumptions, ())

    def meeting(self, *inputs: Any) -> Constants:
        """With the symbols in these inputs, for the constants that have none yet."""
        parts = [
            part for given in inputs for part in ([*given, *given.values()] if isinstance(given, Mapping) else [given])
        ]
        met = [symbol for part in parts if is_sympy(part) for symbol in sorted(part.free_symbols, key=str)]
        named = {canonical_name(symbol): symbol for symbol in reversed(met)}
        return replace(self, symbols={x: symbol for x, symbol in named.items() if x in self.names} | dict(self.symbols))

    def sympy_symbols(self) -> dict[str, Any]:
        from sympy import Symbol  # it loads only for those who ask for it

        # A plain symbol is what sympy makes of a name, so that `exact.subs("n", 10)` finds it.
        return {x: self.symbols.get(x, Symbol(x)) for x in self.names}

    def read_formula(self, formula: Any) -> Node:
        reading = read_formula(formula, self.names)
        self._check(reading.assumptions)
        return reading.node

    def assuming(self, condition: Any) -> Constants:
        reading = read_hypothesis(condition, self.names)
        self._check(reading.assumptions)
        fewer = replace(self, domain=stated.all_of(self.domain, reading.node))
        if not fewer.cases():
            raise InvalidInput(f"no constants have {to_text(fewer.domain)}; assume less")
        return fewer

    def _check(self, assumptions: tuple[Assumption, ...]) -> None:
        check_assumptions(Engine(), assumptions, Frame(self.names, self.domain, math.inf))

    def joined(self, other: Constants) -> Constants:
        """Constants of one name are one constant, which must lie in both its sets."""
        names = tuple(dict.fromkeys(self.names + other.names))
        return Constants(names, stated.all_of(self.domain, other.domain), {**other.symbols, **self.symbols})

    def cases(self) -> list[Case]:
        """Disjoint cases that cover the domain."""
        everything, condition = Case(Prover(whole_names(self.domain))), over_reals(self.domain)
        return [case for case, holds in explore(everything, lambda case: Resolver(case).holds(condition)) if holds]

    def read_values(self, given: Any, keywords: Mapping[str, Any], timeout: float) -> dict[str, Node]:
        if given is not None and not isinstance(given, Mapping):
            raise InvalidInput(f"give the constants by name, as in subs({self.names[0]}=1) or subs({{name: 1}})")
        values: dict[str, Node] = {}
        for key, value in [*(given or {}).items(), *keywords.items()]:
            constant = canonical_name(key)
            if constant not in self.names:
                raise InvalidInput(f"{constant} is not a constant here; the constants are {', '.join(self.names)}")
            if constant in values:
                raise InvalidInput(f"{constant} is given twice; give it one value")
            try:
                values[constant] = self._read_value(value, timeout)
            except InvalidInput as error:
                raise InvalidInput(f"the value of {constant}: {error}") from None
            if values[constant].op == "infinity":
                raise InvalidInput(f"the value of {constant} is infinite; a constant is a finite number")
        return values

    def _read_value(self, value: Any, timeout: float) -> Node:
        try:
            return Value(value, timeout=timeout).node
        except InvalidInput:
            if (isinstance(value, str) or is_sympy(value)) and (formula := self.read_formula(value)).names:
                return formula
            raise

    def without(self, values: Mapping[str, Node]) -> Constants:
        """The constants that are left once these are set. Values outside the domain are refused.

        A constant that a formula mentions stays in its own set, and the formula must lie in that of what it replaces.
        """
        numbers = {x: value for x, value in values.items() if not value.names}
        mentioned = frozenset().union(*[value.names for value in values.values()])
        names = tuple(x for x in self.names if x not in values or x in mentioned)
        conditions = [part for part in conjuncts(self.domain) if part.names <= set(names)]
        for condition in conjuncts(self.domain):
            if not condition.names <= numbers.keys():
                conditions.append(substitute(condition, values, build=restate))
            elif not at_point(numbers).holds(condition):
                raise _outside({x: value for x, value in values.items() if x in condition.names}, condition)
        # A relation holds only where its sides have a value.
        conditions += [
            stated.equal(value, value) for value in values.values() if value.names and as_polynomial(value) is None
        ]
        left = replace(self, names=names, domain=stated.all_of(*conditions))
        if not left.cases():
            raise _outside(values, self.domain)
        return left


def whole_names(condition: Node) -> frozenset[str]:
    """The names that the condition plainly makes whole numbers."""
    wholes = [part.args[0] for part in conjuncts(condition) if part.op == "integer"]
    return frozenset(node.data for node in wholes if node.op == "name")


def over_reals(condition: Node) -> Node:
    """The condition without what it says of whole numbers. It holds wherever the condition does."""
    if condition.op in ("and", "or"):
        return (stated.all_of if condition.op == "and" else stated.any_of)(*map(over_reals, condition.args))
    return TRUE if condition.op in ("integer", "not") else condition


def _outside(values: Mapping[str, Node], condition: Node) -> InvalidInput:
    shown = ", ".join(f"{constant} = {to_text(value)}" for constant, value in values.items())
    return InvalidInput(
        f"{shown} is outside what was declared, that {to_text(condition)}; "
        "give other values, or widen `constants` and `assuming`"
    )
