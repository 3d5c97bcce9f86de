"""What is left to prove of an upper bound, the inferences that cut it into cases, and the replay of a proof."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any

from flint import fmpq

from .conventions import FINITE, RELATIONS, Meaning, defined
from .errors import Empty, at_place, need
from .identities import rewritten
from .region import NEGATIVE, NULL, POSITIVE, Region, Span, signs_of_product
from .syntax import Tree
from .terms import ZERO, Term, add, mul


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

    def within(self, narrowed: Callable[..., Region], *arguments: object) -> "Goal":
        try:
            return replace(self, region=narrowed(*arguments))
        except Empty:
            return EMPTY

    def span(self, variable: str) -> Span:
        need(variable in self.region.box, f"{variable[:40]!r} is no variable here")
        return self.region.box[variable]


EMPTY = Goal(Region({}), None)
Step = tuple[Callable[..., Any], list[Any], str]  # an inference, its arguments, and its place in the file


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
        objective = meaning.finite(("log", goal.formula), FINITE)
    except Empty:
        return [EMPTY]
    return [Goal(meaning.region, goal.bound, objective)]


def empty(goal: Goal) -> list[Goal]:
    """The region has been found empty, or a constraint fails throughout the box."""
    hull, constraints = goal.region.hull, goal.region.constraints
    is_violated = any(not hull.signs(term) & signs for term, signs in constraints.items())
    need(goal is EMPTY or is_violated, "the region is not seen to be empty")
    return []


def products(region: Region, pairs: Sequence[tuple[Tree, Tree]]) -> tuple[Term, bool]:
    """A sum of products that are each >= 0 in the region, and whether one of them is positive."""
    factors = [[defined(tree, region) for tree in pair] for pair in pairs]
    signs = [signs_of_product(*map(region.signs, pair)) for pair in factors]
    need(not any(each & NEGATIVE for each in signs), "a multiplier times its constraint may be negative")
    return add(*[mul(*pair) for pair in factors]), POSITIVE in signs


def contradiction(goal: Goal, pairs: Sequence[tuple[Tree, Tree]]) -> list[Goal]:
    """Farkas: a combination of the constraints has a sign that it has nowhere in the box."""
    hull, (total, is_positive) = goal.region.hull, products(goal.region, pairs)
    signs = hull.signs(rewritten(total, "expand", hull))
    need(not signs & (POSITIVE if is_positive else POSITIVE | NULL), "the combination is not seen to be impossible")
    return []


CASES = split, sign, either, assume, interpret, empty, contradiction  # only these apply to a formula as stated


def infer(goal: Goal, rule: Callable[..., list[Goal]], arguments: Sequence[Any]) -> list[Goal]:
    """The goals that together imply this one."""
    need(goal is not EMPTY or rule is empty, "the region is empty, so the step must be 'empty'")
    need(goal.formula is None or rule in CASES, "the formula must be interpreted first")
    return rule(goal, *arguments)


def replay(goal: Goal, steps: Sequence[Step], place: str) -> None:
    """Each step applies to the first goal that is open, and puts the goals that it leaves in its place."""
    stack = [goal]
    for rule, arguments, where in steps:
        with at_place(where):
            need(stack, "every goal is closed already")
            stack += reversed(infer(stack.pop(), rule, arguments))
    need(not stack, f"{place}: the steps end while a case is still open")
