"""The declared constants: their names, the values that they may take, and the user's symbols for them."""

from __future__ import annotations

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

from exactev.analysis.places import has_whole_coefficients
from exactev.errors import InvalidInput, Unable
from exactev.evidence.checks import check_assumptions
from exactev.evidence.frame import Frame
from exactev.evidence.profiles import fresh_name
from exactev.evidence.value import Value
from exactev.formula import stated
from exactev.formula.algebra import subtract
from exactev.formula.forms import as_polynomial, singular_parts
from exactev.formula.graph import ONE, TRUE, ZERO, Node, name
from exactev.formula.rational import atoms_of
from exactev.formula.resolve import Resolver
from exactev.formula.rewrite import restate, substitute, transform
from exactev.reading import Assumption, canonical_name, read_formula, read_hypothesis, read_space
from exactev.reading.names import is_sympy, observation
from exactev.region.first_cell import conjuncts
from exactev.solver.engine import Engine
from exactev.symbolic.case import Case, explore
from exactev.symbolic.definitions import Derived, Floor, Statistic, sample_of
from exactev.symbolic.emptiness import Prover
from exactev.writing.text import to_text


@dataclass(frozen=True)
class Constants:
    """`domain` is the condition that the sets and `assuming` state. `symbols` holds the sympy symbols met so far.

    `statistics` are those of the names that come from samples, and `supports` has the condition on each observation.
    `derived` are further names in formulas, which follow from the others.
    """

    names: tuple[str, ...]
    domain: Node
    symbols: Mapping[str, Any] = field(default_factory=dict)
    statistics: Mapping[str, Statistic] = field(default_factory=dict)
    supports: Mapping[str, Node] = field(default_factory=dict)
    derived: Mapping[str, Derived] = field(default_factory=dict)

    @staticmethod
    def read(constants: Any, observations: Sequence[str]) -> tuple[Constants, tuple[Assumption, ...]]:
        """With the assumptions of the symbols that were met, which the caller must check. The set of a sample x, or
        of x[i], is that of each observation."""
        if not isinstance(constants, Mapping) or not constants:
            raise InvalidInput('constants maps each constant to its set, as in {"n": "1..oo", "c": "(0, 1)"}')
        keys = {key: declared_name(key) for key in constants}
        names = [x for x in keys.values() if observation(sample_of(x)) not in observations]
        conditions, supports, assumptions = [], dict.fromkeys(observations, TRUE), list[Assumption]()
        for key, given in constants.items():
            if keys[key] in names:
                others = list(names)
                others.remove(keys[key])
                read = read_space({key: given}, constants=others)
                conditions.append(read.conditions[0])
            else:
                variable = observation(sample_of(keys[key]))
                read = read_space({variable: given}, constants=names)
                supports[variable] = read.conditions[0]
            assumptions += read.assumptions
        found = Constants(tuple(names), stated.all_of(*conditions), supports=supports)
        return found.meeting(constants), tuple(assumptions)

    def meeting(self, *inputs: Any) -> Constants:
        """With the symbols in these inputs, for the constants that have none yet."""
        parts = [
            part for given in inputs for part in ([*given, *given.values()] if isinstance(given, Mapping) else [given])
        ]
        met = [symbol for part in parts if is_sympy(part) for symbol in sorted(part.free_symbols, key=str)]
        named = {
            observation(declared_name(x)) if x.is_Indexed else canonical_name(x): x.base if x.is_Indexed else x
            for x in reversed(met)
        }
        return replace(self, symbols=named | dict(self.symbols))

    def sympy_symbols(self) -> dict[str, Any]:
        """What stands for each name in sympy: None for one with no closed form."""
        from sympy import Symbol  # it loads only for those who ask for it

        # A plain symbol is what sympy makes of a name, so that `exact.subs("n", 10)` finds it.
        symbols = {x: self.symbols.get(x, Symbol(x)) for x in self.names}
        bases = {x: base for x, base in self.symbols.items() if x in self.supports}
        sums = {x: each.sympy(symbols | bases) for x, each in self.statistics.items()}
        symbols |= {x: each for x, each in sums.items() if each is not None}
        return symbols | {x: each.sympy(symbols) for x, each in self.derived.items()}

    def in_print(self, node: Node) -> Node:
        """With each derived name as it is shown, and the gamma function of a whole number as a factorial."""
        gammas = ("gamma", "loggamma")

        def as_factorial(part: Node) -> Node:
            above = as_polynomial(part.args[0]) if part.op in gammas and part.names else None
            if above is None or not has_whole_coefficients(above, whole_names(self.domain)):
                return part
            factorial = Node("factorial", (subtract(above, ONE),))
            return factorial if part.op == "gamma" else stated.log(factorial)

        # A binomial coefficient is known by its cases, so those stay as they are.
        node = transform(node, as_factorial, within=lambda x: x.has(*gammas) and x.op != "piecewise", build=restate)
        return substitute(node, {key: name(label) for key, label in self._labels().items()}, build=restate)

    def legend(self, *nodes: Node) -> list[str]:
        """What the statistics and derived names in some formulas stand for."""
        used = frozenset().union(*[node.names for node in nodes])
        defined = [(label, self.derived[key]) for key, label in self._labels().items() if key in used]
        used = used.union(*[each.names for _, each in defined])
        lines = [f"{label} is {each.legend()}" for label, each in defined]
        return lines + [f"{x} is {each.legend()}" for x, each in self.statistics.items() if x in used]

    def _labels(self) -> dict[str, str]:
        labels: dict[str, str] = {}
        for key, each in self.derived.items():
            labels[key] = fresh_name(each.stem, (*self.names, *labels.values()))
        return labels

    @property
    def stated_domain(self) -> Node:
        """The domain without what it says of derived names."""
        return stated.all_of(*[part for part in conjuncts(self.domain) if part.names.isdisjoint(self.derived)])

    def deriving(self, *derived: Derived) -> Constants:
        return replace(self, derived={**self.derived, **{each.key: each for each in derived}})

    def with_floor(self, floor: Floor) -> Constants:
        """It lies within 1 below its argument, where that has a value."""
        poles = [stated.equal(part, ZERO) for part in singular_parts(floor.argument)]
        if any(atom.op != "name" and atom.names for atom in atoms_of(floor.argument)):
            raise Unable("the best whole number is the whole part of a formula that is not rational; put numbers in")
        bounds = stated.all_of(stated.whole(name(floor.key)), stated.any_of(*poles, floor.bounds()))
        return replace(self.deriving(floor), domain=stated.all_of(self.domain, bounds))

    def completed(self, point: Mapping[str, Node]) -> dict[str, Node]:
        """A point of all the constants, with the values of the derived names."""
        return {
            **point,
            **{key: point.get(key) or each.substituted(point).value() for key, each in self.derived.items()},
        }

    def read_number(self, given: Any, timeout: float) -> Node:
        """A number, an infinity, or a stated formula in the constants."""
        try:
            return Value(given, timeout=timeout).node
        except InvalidInput:
            if isinstance(given, str) or is_sympy(given):
                reading = read_formula(given, self.names)
                self._check(reading.assumptions)
                if reading.node.names:
                    return reading.node
            raise

    def assuming(self, condition: Any) -> Constants:
        reading = read_hypothesis(condition, self.names)
        self._check(reading.assumptions)
        fewer = replace(self.meeting(condition), domain=stated.all_of(self.domain, reading.node))
        fewer.check_possible()
        return fewer

    def check_possible(self) -> None:
        if not self.cases():
            raise InvalidInput(f"no constants have {to_text(self.domain)}; check their sets, and `assuming`")

    def _check(self, assumptions: tuple[Assumption, ...]) -> None:
        check_assumptions(Engine(), assumptions, Frame(self.names, self.domain, math.inf))

    def joined(self, other: Constants) -> Constants:
        """Constants of one name are one constant, which must lie in both its sets."""
        if other is self:
            return self
        for variable in self.statistics.keys() & other.statistics.keys():
            mine, theirs = self.statistics[variable], other.statistics[variable]
            if mine.size != theirs.size:
                raise InvalidInput(f"{variable} is a statistic of two different samples; give them different names")
            if mine != theirs:
                raise InvalidInput(
                    f"{variable} is {mine.legend()} on one side and {theirs.legend()} on the other; "
                    "put in the sample first, or state each side by a likelihood of its own"
                )
        supports = {x: stated.all_of(each, other.supports.get(x, TRUE)) for x, each in self.supports.items()}
        return Constants(
            tuple(dict.fromkeys(self.names + other.names)),
            stated.all_of(self.domain, other.domain),
            {**other.symbols, **self.symbols},
            {**self.statistics, **other.statistics},
            {**other.supports, **supports},
            {**self.derived, **other.derived},
        )

    def cases(self) -> list[Case]:
        return cases_of(self.domain)


def cases_of(domain: Node) -> list[Case]:
    """Disjoint cases that cover the points where a condition holds."""
    everything, condition = Case(Prover(whole_names(domain))), over_reals(domain)
    return [case for case, holds in explore(everything, lambda case: Resolver(case).holds(condition)) if holds]


def declared_name(key: Any) -> str:
    """Of a constant, or of sympy's indexed sample."""
    base = getattr(key, "base", key) if getattr(key, "is_Indexed", False) else key
    return canonical_name(getattr(base, "label", base))


def whole_names(condition: Node) -> frozenset[str]:
    """The names that the condition plainly makes whole numbers."""
    wholes = [part.args[0] for part in conjuncts(condition) if part.op == "integer"]
    return frozenset(node.data for node in wholes if node.op == "name")


def over_reals(condition: Node) -> Node:
    """The condition without what it says of whole numbers. It holds wherever the condition does."""
    if condition.op in ("and", "or"):
        return (stated.all_of if condition.op == "and" else stated.any_of)(*map(over_reals, condition.args))
    return TRUE if condition.op in ("integer", "not") else condition
