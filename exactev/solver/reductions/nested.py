"""log f = h(v) + w(v) g(others), where a scale or a dispersion only weighs the fit of the other parameters."""

import math
from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

from exactev.formula import stated
from exactev.formula.algebra import add, mul, negate
from exactev.formula.graph import ONE, Node, name
from exactev.formula.signs import NEGATIVE, POSITIVE
from exactev.formula.sums import collected, summed
from exactev.proof.candidates import Candidate
from exactev.proof.goals import Problem
from exactev.proof.steps import Nesting
from exactev.region.cell import Cell
from exactev.region.kinked import kinked_cell, with_sizes
from exactev.solver.rules import Attempt, Declined, rule
from exactev.solver.smooth import Smooth

_NOT_NESTED = Declined("no parameter only weighs a function of the others")


@rule(
    "nested maximum",
    "Let log f be h(v) + w(v) g, where w is positive, and neither g nor the others' constraints hold v. Then log f "
    "rises with g, so g is maximised first, and v with that value put in.",
)
def nested_maximum(smooth: Smooth) -> Attempt:
    return _nested(smooth.problem, smooth.cell, smooth.objective)


@rule("nested maximum over kinks", "The same before the region is cut at kinks, across which log f is continuous.")
def nested_maximum_over_kinks(problem: Problem) -> Attempt:
    if (read := kinked_cell(problem.formula, problem.condition, problem.integers)) is None:
        return Declined("f has no kink in each row")
    return (yield from _nested(problem, *read))


class Nested(NamedTuple):
    """log f is `rest` + `weight` * `fit`. `inner` asks for the best fit, and `outer` has the region of v."""

    rest: Node
    weight: Node
    fit: Node
    inner: Problem
    outer: Problem

    def given(self, fit: Node) -> Problem:
        return replace(self.outer, formula=stated.exp(with_sizes(add(self.rest, mul(self.weight, fit)))))


def nestings(problem: Problem, cell: Cell, objective: Node) -> Iterator[Nested]:
    sides = cell.constraints()
    for variable in problem.names:
        own = [side for side in sides if variable in side.margin.names]
        if not own or not problem.kept <= {variable} or any(len(side.margin.names) > 1 for side in own):
            continue
        terms = dict(collected(objective, variable, cell.signs(name(variable)) == POSITIVE))
        weights = [factor for factor, coefficient in terms.items() if coefficient.names]
        if len(weights) != 1 or weights[0] == ONE or any(len(factor.names) > 1 for factor in terms):
            continue
        if (signs := cell.signs(weights[0])) not in (POSITIVE, NEGATIVE):
            continue
        weight, fit = (part if signs == POSITIVE else negate(part) for part in (weights[0], terms.pop(weights[0])))
        others = stated.all_of(*[side.condition() for side in sides if side not in own])
        inner = replace(problem.without(variable, stated.exp(with_sizes(fit)), others), incumbent=-math.inf)
        outer = replace(
            problem,
            condition=stated.all_of(*[side.condition() for side in own]),
            names=(variable,),
            integers=problem.integers & {variable},
        )
        yield Nested(summed(terms), weight, fit, inner, outer)


def _nested(problem: Problem, cell: Cell, objective: Node) -> Attempt:
    if (nested := next(nestings(problem, cell, objective), None)) is None:
        return _NOT_NESTED
    yield Nesting(nested.inner.names, nested.fit)
    return (yield from with_outer_maximum(nested, (yield nested.inner)))


def with_outer_maximum(nested: Nested, fits: list[Candidate]) -> Attempt:
    found = []
    for best in fits:
        if best.value.op == "infinity":
            return Declined("the fit of the other parameters has no finite supremum")
        found += [last.joined(best) for last in (yield nested.given(best.value))]
    return found
