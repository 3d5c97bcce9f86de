"""What is left to prove of an upper bound, and the inferences that cut it into cases."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace

from flint import fmpq

from .conventions import RELATIONS, Meaning, defined
from .errors import Empty, need
from .region import NEGATIVE, NULL, POSITIVE, Region, Span
from .syntax import Tree
from .terms import ZERO, Term


@dataclass(frozen=True)
class Goal:
    """The claim that `objective` <= `bound` at each point of `region` where it has a value.

    A `bound` of None is -oo: the claim is that there is no such point. Until the step `interpret`, the objective is
    the logarithm of the stated `formula`, and the stated `conditions` cut the region further.
    """

    region: Region
    bound: Term | None
    objective: Term = ZERO
    formula: Tree | None = None
    conditions: tuple[Tree, ...] = ()

    def within(self, narrowed: Callable[..., Region], *arguments: object) -> Goal:
        try:
            return replace(self, region=narrowed(*arguments))
        except Empty:
            return EMPTY

    def span(self, variable: str) -> Span:
        need(variable in self.region.box, f"{variable[:40]!r} is no variable here")
        return self.region.box[variable]


EMPTY = Goal(Region({}), None)


def conjuncts(conditions: tuple[Tree, ...]) -> Iterator[Tree]:
    for condition in conditions:
        yield from conjuncts(condition[1:]) if condition[0] == "and" else [condition]


def split(goal: Goal, variable: str, at: fmpq) -> list[Goal]:
    """The variable is at most `at`, or at least that."""
    span, cut = goal.span(variable), goal.region.with_span
    return [goal.within(lambda side: cut(variable, span.cut(at, side | NULL)), side) for side in (NEGATIVE, POSITIVE)]


def sign(goal: Goal, formula: Tree) -> list[Goal]:
    """A formula that has a value throughout is negative, 0 or positive."""
    term = defined(formula, goal.region)
    return [goal.within(goal.region.where, term, signs) for signs in (NEGATIVE, NULL, POSITIVE)]


def either(goal: Goal) -> list[Goal]:
    """One part of the first disjunction holds."""
    parts = list(conjuncts(goal.conditions))
    need(places := [place for place, part in enumerate(parts) if part[0] == "or"], "no disjunction is left")
    cases, others = parts.pop(places[0])[1:], ("and", *parts)
    return [replace(goal, conditions=(case, others)) for case in cases]


def assume(goal: Goal) -> list[Goal]:
    """The stated relations become constraints, and so does all that they need for a value."""
    meaning, parts = Meaning(goal.region, narrowing=True), list(conjuncts(goal.conditions))

    def narrowed() -> Region:
        for part in parts:
            if part[0] == "integer" and part[1][0] == "name":
                span = replace(meaning.region.box[part[1][1]], whole=True).checked()
                meaning.region = meaning.region.with_span(part[1][1], span)
            elif part[0] in RELATIONS:
                meaning.require(meaning.gap(part), RELATIONS[part[0]])
        for op, tree in (part for part in parts if part[0] in ("integer", "fractional")):
            if meaning.is_whole(meaning.finite(tree)) is (op == "fractional"):
                raise Empty
        return meaning.region

    return [replace(goal, conditions=tuple(part for part in parts if part[0] not in RELATIONS)).within(narrowed)]


def interpret(goal: Goal) -> list[Goal]:
    """log f becomes a term, at the points where f is positive. Conditions not yet assumed are dropped."""
    need(goal.formula is not None, "the formula has been interpreted already")
    meaning = Meaning(goal.region, narrowing=True)
    try:
        objective = meaning.log_likelihood(goal.formula or ())
    except Empty:
        return [EMPTY]
    return [Goal(meaning.region, goal.bound, objective)]


def empty(goal: Goal) -> list[Goal]:
    """The region has been found empty, or a constraint fails throughout the box."""
    hull, constraints = goal.region.hull, goal.region.constraints
    is_violated = any(not hull.signs(term) & signs for term, signs in constraints.items())
    need(goal is EMPTY or is_violated, "the region is not seen to be empty")
    return []
