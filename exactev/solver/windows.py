"""Waves in one parameter that repeat: one period stands for all, and points a period apart share their heights."""

import math
from contextlib import suppress
from dataclasses import replace

from flint import fmpq

from exactev.analysis.places import AtPoint, at_point
from exactev.constants.enclosure import float_bounds
from exactev.errors import Unable
from exactev.formula import stated
from exactev.formula.algebra import NoValue, add, divide, mul, scale, subtract
from exactev.formula.derivative import derivative
from exactev.formula.functions import WAVES
from exactev.formula.graph import INFINITY, PI, ZERO, Node, name, number, walk
from exactev.formula.rewrite import rebuild, restate, transform
from exactev.formula.rewrite import replace as replace_parts
from exactev.region.cell import Cell, Surface
from exactev.region.line import solve_condition
from exactev.region.spans import LINE, Span, union
from exactev.solver.bounds import RoughBounds, float_span, outline
from exactev.solver.line import Line
from exactev.solver.outcome import Candidate, Move, Problem

TURNS = "whole_turns"
CREST = "a_crest"  # stands for a parameter that tends to an end along crests only
_FEW_PERIODS = 50  # in a span this short every maximizer is listed
_FAR = 1e6


def oscillates(node: Node) -> bool:
    return node.has(*WAVES) and any(part.op in WAVES and part.names for part in walk(node))


def with_waves_in_sight(problem: Problem) -> Problem:
    """A limit that was put off is taken now, if it holds waves and depends on no sign that varies."""
    pending = problem.formula.args[0] if problem.formula.op == "exp" else ZERO
    if pending.op == "deferred" and oscillates(pending.data.objective):
        with suppress(Unable, NoValue, Surface):
            everywhere = Cell()
            value = pending.data.resolve(pending.args, everywhere)
            if not everywhere.alternatives and value.op != "infinity":
                return replace(problem, formula=stated.exp(value))
    return problem


def _frequencies(node: Node, variable: str) -> list[Node] | None:
    """The slopes of the affine arguments of the waves, if the variable occurs nowhere else."""
    found = []
    for part in walk(node, into=lambda inner: inner.op not in WAVES or _slope(inner, variable) is None):
        if part.op == "name":
            return None
        if part.op in WAVES and part.names and (slope := _slope(part, variable)) is not None:
            found.append(slope)
    return found


def _slope(wave: Node, variable: str) -> Node | None:
    argument = wave.args[0]
    if any(part.names and part.op not in ("add", "mul", "name") for part in walk(argument)):
        return None
    inner = transform(argument, lambda part: rebuild(part, part.args) if part.op in ("add", "mul") else part)
    slope = derivative(inner, variable)
    return None if slope.names or slope.rows else at_point({}).value(slope)


def _common_period(slopes: list[Node]) -> Node | None:
    slopes = [slope for slope in slopes if AtPoint().sign(slope)]
    ratios = [divide(slope, slopes[0]) for slope in slopes]
    if not slopes or any(ratio.op != "number" for ratio in ratios):
        return None
    unit = fmpq(0)
    for ratio in ratios:
        unit = unit.gcd(ratio.data)
    return divide(scale(2 * AtPoint().sign(slopes[0]) / unit, PI), slopes[0])


def one_period(problem: Problem) -> tuple[list[Span], Node] | None:
    """Windows and a period, if beyond the windows both f and the region repeat what is in them."""
    variable = problem.names[0]
    is_wavy = problem.formula.has(*WAVES) or problem.condition.has(*WAVES)
    slopes = _frequencies(problem.formula, variable) if is_wavy else None
    if slopes is None:
        return None
    relations = [part for part in walk(problem.condition, into=_is_connective) if not _is_connective(part)]
    repeating = {relation: _frequencies(relation, variable) for relation in relations}
    slopes += [slope for found in repeating.values() for slope in found or []]
    if (period := _common_period(slopes)) is None or (problem.integers and period.op != "number"):
        return None
    period = number(period.data.p) if problem.integers else period
    bounds = float_span(outline(problem, variable) or LINE)
    if bounds[1] - bounds[0] < _FEW_PERIODS * float_bounds(period)[0]:
        return None
    spans = [span for part, found in repeating.items() if found is None for span in solve_condition(part, variable)]
    ends = [end for span in spans for end in (span.lower, span.upper) if end.op != "infinity"] or [ZERO]
    reach = scale(fmpq(9, 8), period)
    return union([Span(subtract(end, reach), add(end, reach), False, False) for end in ends]), period


def _is_connective(node: Node) -> bool:
    return node.op in ("and", "or", "not")


def one_for_each_family(candidates: list[Candidate], period: Node) -> list[Candidate]:
    """Of points whole periods apart that have the same standing, the one nearest to zero."""
    kept: list[Candidate] = []
    for candidate in sorted(candidates, key=lambda rival: abs(float_bounds(rival.moves[0].target)[0] - 1e-9)):
        if not any(_repeats(candidate, other, period) for other in kept):
            kept.append(replace(candidate, marked=True))
    return kept


def _repeats(first: Candidate, second: Candidate, period: Node) -> bool:
    with suppress(Unable):
        turns = divide(subtract(first.moves[0].target, second.moves[0].target), period)
        return first.moves[0].side == second.moves[0].side and AtPoint().is_whole(turns)
    return False


def has_loose_tail(problem: Problem) -> bool:
    """Whether interval arithmetic gives f no bound far out, where a search could then drop no box."""
    ends = float_span(outline(problem, problem.names[0]) or LINE)
    tails = [(min(end, far), max(end, far)) for end, far in zip(ends, (-_FAR, _FAR), strict=True) if math.isinf(end)]
    return any(RoughBounds(problem).ceiling([tail]) == math.inf for tail in tails)


def growing_crests(problem: Problem) -> list[Candidate] | None:
    """An infinite supremum, shown along points a period apart, where every wave has one value."""
    variable = problem.names[0]
    waves = {
        part: _slope(part, variable)
        for part in walk(problem.formula, problem.condition)
        if part.op in WAVES and part.names
    }
    slopes = [slope for slope in waves.values() if slope is not None]
    period = _common_period(slopes) if len(slopes) == len(waves) else None
    if period is None or problem.integers:
        return None
    for phase in map(number, (1, 2, 3, 4, 5, 6)):
        with suppress(Unable, NoValue):
            heights = {wave: at_point({variable: phase}).value(wave) for wave in waves}
            formula, condition = (
                replace_parts(x, heights, build=restate) for x in (problem.formula, problem.condition)
            )
            tails = [x for x in solve_condition(condition, variable) if x.is_unbounded]
            for rival in Line(formula, variable, integer=False).candidates(tails, -math.inf, []):
                if rival.value == INFINITY and rival.moves[0].target.op == "infinity":
                    return [replace(rival, moves=along_crests(Move(variable, phase), period, rival.moves[0].target))]
    return None


def along_crests(crest: Move, period: Node, end: Node) -> tuple[Move, ...]:
    """The path to an infinite end through the points that are whole periods from this one."""
    return replace(crest, target=add(crest.target, mul(period, name(TURNS)))), Move(TURNS, end, -end.data)
