"""Paths along which an oscillating likelihood grows without bound."""

import math
from contextlib import suppress
from dataclasses import replace

from exactev.analysis.places import at_point
from exactev.errors import Unable
from exactev.formula.algebra import NoValue
from exactev.formula.functions import WAVES
from exactev.formula.graph import INFINITY, number, walk
from exactev.formula.rewrite import replace as replace_parts
from exactev.formula.rewrite import restate, substitute
from exactev.proof.candidates import Candidate, Move
from exactev.proof.goals import Problem
from exactev.proof.steps import (
    Divergence,
)
from exactev.region.line import solve_condition
from exactev.solver.bounds import outline
from exactev.solver.line import Line, Univariate
from exactev.solver.reductions.periodic import along_peaks, common_period, frequency, has_loose_tail, oscillates
from exactev.solver.rules import Attempt, Declined, rule


@rule(
    "growing peaks",
    "At points a common period apart every periodic function has one value. If f tends to infinity along those, with "
    "the other parameters held, the supremum is infinite.",
)
def growing_peaks(goal: Univariate | Problem) -> Attempt:
    problem = goal.problem if isinstance(goal, Univariate) else goal
    if not any(map(oscillates, (problem.formula, problem.condition))):
        return Declined("nothing oscillates")
    spans = {x: outline(problem, x) for x in problem.names}
    spans = {x: span.whole_part() if span and x in problem.integers else span for x, span in spans.items()}
    point = {x: span.sample(x in problem.integers) for x, span in spans.items() if span is not None}
    for variable in [x for x in problem.names if x not in problem.integers] if len(point) == len(spans) else ():
        fixed = {other: value for other, value in point.items() if other != variable}
        with suppress(Unable, NoValue):
            formula, condition = (substitute(x, fixed, build=restate) for x in (problem.formula, problem.condition))
            line = Problem(formula, condition, (variable,))
            if has_loose_tail(line) and (found := _along_a_phase(line)) is not None:
                yield Divergence(problem.names)
                return [found.after(*map(Move, fixed, fixed.values()))]
    return Declined("f was not seen to grow along its peaks")


def _along_a_phase(problem: Problem) -> Candidate | None:
    variable = problem.names[0]
    parts = {
        part: frequency(part, variable)
        for part in walk(problem.formula, problem.condition)
        if part.op in WAVES and part.names
    }
    slopes = [slope for slope in parts.values() if slope is not None]
    period = common_period(slopes) if len(slopes) == len(parts) else None
    if period is None:
        return None
    for phase in map(number, (1, 2, 3, 4, 5, 6)):
        with suppress(Unable, NoValue):
            heights = {part: at_point({variable: phase}).value(part) for part in parts}
            formula, condition = (
                replace_parts(x, heights, build=restate) for x in (problem.formula, problem.condition)
            )
            tails = [x for x in solve_condition(condition, variable) if x.is_unbounded]
            for best in Line(formula, variable, integer=False).candidates(tails, -math.inf)[0]:
                if best.value == INFINITY and best.moves[0].target.op == "infinity":
                    return replace(best, moves=along_peaks(Move(variable, phase), period, best.moves[0].target))
    return None
