"""Names that stand for a function of the other constants, or of a sample, which no formula of the graph can state.

Algebra treats each as one more constant, within bounds that hold for it. Its value is worked out when numbers come.
"""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cmp_to_key
from typing import Any

from flint import fmpq

from exactev.analysis.places import at_point, floor
from exactev.constants import compare
from exactev.evidence.frame import Frame
from exactev.evidence.likelihood import Likelihood
from exactev.evidence.value import Value
from exactev.formula import stated
from exactev.formula.algebra import NoValue, add, mul, scale, subtract
from exactev.formula.graph import ONE, ZERO, Node, name, number
from exactev.formula.rewrite import restate, substitute
from exactev.writing.text import to_text

Values = Mapping[str, Node]


def is_observation(variable: str) -> bool:
    return variable.endswith("[i]")


def sample_of(observation: str) -> str:
    return observation.removesuffix("[i]")


def text_with_observations(node: Node) -> str:
    text = to_text(node)
    for variable in filter(is_observation, node.names):
        text = text.replace(repr(variable), variable)
    return text


@dataclass(frozen=True)
class Derived(ABC):
    """A function of the constants. `stem` is what it is called in print."""

    stem: str

    @property
    def key(self) -> str:
        """Its name in formulas, which only an equal definition has."""
        return f"{self.stem} {self.parts()}"

    @abstractmethod
    def parts(self) -> tuple[Any, ...]: ...

    @property
    @abstractmethod
    def names(self) -> frozenset[str]: ...

    @abstractmethod
    def substituted(self, values: Values) -> Derived: ...

    @abstractmethod
    def value(self) -> Node:
        """Once no constant is left in it."""

    @abstractmethod
    def legend(self) -> str: ...

    @abstractmethod
    def sympy(self, symbols: Mapping[str, Any]) -> Any:
        """None if it has no closed form."""


@dataclass(frozen=True)
class Floor(Derived):
    """Where the argument has no value, it is 0 and no answer mentions it."""

    argument: Node

    def parts(self) -> tuple[Any, ...]:
        return (self.argument,)

    @property
    def names(self) -> frozenset[str]:
        return self.argument.names

    def substituted(self, values: Values) -> Floor:
        return replace(self, argument=substitute(self.argument, values, build=restate))

    def value(self) -> Node:
        try:
            return number(floor(at_point({}).value(self.argument)))
        except NoValue:
            return ZERO

    def legend(self) -> str:
        return f"floor({to_text(self.argument)})"

    def sympy(self, symbols: Mapping[str, Any]) -> Any:
        from sympy import floor as sympy_floor  # it loads only for those who ask for it

        from exactev.writing.to_sympy import to_sympy

        return sympy_floor(to_sympy(self.argument, symbols))

    def bounds(self) -> Node:
        own = name(self.key)
        return stated.all_of(stated.at_most(own, self.argument), stated.less(self.argument, stated.add(own, ONE)))


@dataclass(frozen=True)
class SetEnd(Derived):
    """An end of the likelihood set of the frame's one parameter, where that is one interval with no closed form."""

    formula: Node
    frame: Frame
    support: Node
    side: str

    def parts(self) -> tuple[Any, ...]:
        return self.formula, self.frame.space, self.frame.names, self.frame.hidden, self.support

    @property
    def names(self) -> frozenset[str]:
        return (self.formula.names | self.frame.space.names | self.support.names) - set(self.frame.variables)

    def substituted(self, values: Values) -> SetEnd:
        formula, space, support = (
            substitute(node, values, build=restate) for node in (self.formula, self.frame.space, self.support)
        )
        return replace(self, formula=formula, frame=replace(self.frame, space=space), support=support)

    def value(self) -> Node:
        f = Likelihood.from_graph(self.formula, self.frame, check_now=False)
        (piece,) = f.likelihood_set(support=Value(at_point({}).value(self.support))).pieces
        end: Value = getattr(piece, self.side)
        return end.node

    def legend(self) -> str:
        level = to_text(stated.exp(self.support) if self.support.op != "log" else self.support.args[0])
        return (
            f"the {self.side} end of the 1/{level if level.isalnum() else f'({level})'} interval, with no closed form"
        )

    def sympy(self, symbols: Mapping[str, Any]) -> None:
        return None


@dataclass(frozen=True)
class Statistic:
    """Of `size` observations. By `kind` it is the "sum", "mean", "min" or "max" of one term, or the sum of
    "products" of two terms about their means."""

    kind: str
    terms: tuple[Node, ...]
    size: Node

    @property
    def names(self) -> frozenset[str]:
        return self.size.names.union(*[term.names for term in self.terms])

    def substituted(self, values: Values) -> Statistic:
        size, *terms = (substitute(node, values, build=restate) for node in (self.size, *self.terms))
        return Statistic(self.kind, tuple(terms), size)

    def value(self, rows: Sequence[Values]) -> Node:
        """Once no constant is left in it."""
        columns = [[at_point(row).value(term) for row in rows] for term in self.terms]
        if any(value.op == "infinity" for column in columns for value in column):
            raise NoValue("a term is infinite")
        if self.kind in ("min", "max"):
            return (min if self.kind == "min" else max)(columns[0], key=cmp_to_key(compare))
        sums = [add(*column) for column in columns]
        if self.kind == "products":
            return subtract(add(*map(mul, *columns)), scale(fmpq(1, len(rows)), mul(*sums)))
        return scale(fmpq(1, len(rows)) if self.kind == "mean" else 1, sums[0])

    def legend(self) -> str:
        terms = list(map(text_with_observations, self.terms))
        if self.kind != "products":
            return f"the {self.kind} of {terms[0]}"
        if terms[0] == terms[1]:
            return f"the sum of squares of {terms[0]} about its mean"
        return f"the sum of products of {terms[0]} and {terms[1]} about their means"

    def sympy(self, symbols: Mapping[str, Any]) -> Any:
        """None for an extreme, which sympy cannot state."""
        import sympy  # it loads only for those who ask for it

        from exactev.writing.to_sympy import to_sympy

        if self.kind in ("min", "max"):
            return None
        size = to_sympy(self.size, symbols)

        def terms(index: Any) -> list[Any]:
            bases = {x: symbols.get(x, sympy.IndexedBase(sample_of(x))) for x in filter(is_observation, self.names)}
            return [to_sympy(term, {**symbols, **{x: base[index] for x, base in bases.items()}}) for term in self.terms]

        i, j = (sympy.Dummy(x, integer=True) if x in symbols else sympy.Symbol(x, integer=True) for x in "ij")
        if self.kind == "products":
            means = [sympy.Sum(term, (j, 1, size)) / size for term in terms(j)]
            return sympy.Sum(sympy.Mul(*[x - mean for x, mean in zip(terms(i), means, strict=True)]), (i, 1, size))
        return sympy.Sum(terms(i)[0], (i, 1, size)) / (size if self.kind == "mean" else 1)
