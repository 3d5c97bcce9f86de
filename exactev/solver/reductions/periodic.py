"""Periodic functions of one parameter: one period stands for all."""

from contextlib import suppress
from dataclasses import replace

from flint import fmpq

from exactev.analysis.places import AtPoint, at_point
from exactev.constants.enclosure import float_bounds
from exactev.errors import Unable
from exactev.formula.algebra import add, divide, scale, subtract
from exactev.formula.derivative import derivative
from exactev.formula.functions import PERIODIC
from exactev.formula.graph import PI, ZERO, Node, number, walk
from exactev.formula.rewrite import rebuild, transform
from exactev.proof.candidates import Candidate, contenders
from exactev.proof.goals import Problem
from exactev.proof.steps import Period
from exactev.region.line import solve_condition
from exactev.region.spans import LINE, Span, union
from exactev.solver.bounds import float_span, outline
from exactev.solver.line import Univariate
from exactev.solver.rules import Attempt, Declined, rule
from exactev.solver.terminal.critical_points import on_span

_FEW_PERIODS = 50  # in a span this short every maximizer is listed


@rule(
    "period",
    "If f and the region repeat beyond some windows, those hold the supremum. One point stands for each periodic "
    "family.",
    final=True,
)
def period(goal: Univariate) -> Attempt:
    if (repeating := one_period(goal.problem)) is None:
        return Declined("f and the region are not periodic")
    windows, length = repeating
    yield Period(goal.problem.names, length)
    found = []
    for window in windows:
        found += yield from on_span(goal, window)
    return _one_for_each_family(contenders(found), length)


def _frequencies(node: Node, variable: str) -> list[Node] | None:
    """The slopes of the affine arguments of the periodic functions, if the variable occurs nowhere else."""
    found = []
    for part in walk(node, into=lambda inner: inner.op not in PERIODIC or frequency(inner, variable) is None):
        if part.op == "name":
            return None
        if part.op in PERIODIC and part.names and (slope := frequency(part, variable)) is not None:
            found.append(slope)
    return found


def frequency(periodic: Node, variable: str) -> Node | None:
    argument = periodic.args[0]
    if any(part.names and part.op not in ("add", "mul", "name") for part in walk(argument)):
        return None
    inner = transform(argument, lambda part: rebuild(part, part.args) if part.op in ("add", "mul") else part)
    slope = derivative(inner, variable)
    return None if slope.names or slope.rows else at_point({}).value(slope)


def common_period(slopes: list[Node]) -> Node | None:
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
    oscillates = problem.formula.has(*PERIODIC) or problem.condition.has(*PERIODIC)
    slopes = _frequencies(problem.formula, variable) if oscillates else None
    if slopes is None:
        return None
    relations = [part for part in walk(problem.condition, into=_is_connective) if not _is_connective(part)]
    repeating = {relation: _frequencies(relation, variable) for relation in relations}
    slopes += [slope for found in repeating.values() for slope in found or []]
    if (period := common_period(slopes)) is None or (problem.integers and period.op != "number"):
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


def _one_for_each_family(candidates: list[Candidate], period: Node) -> list[Candidate]:
    """Of points whole periods apart that have the same standing, the one nearest to zero."""
    kept: list[Candidate] = []
    for candidate in sorted(candidates, key=lambda x: abs(float_bounds(x.moves[0].target)[0] - 1e-9)):
        if not any(_repeats(candidate, other, period) for other in kept):
            kept.append(replace(candidate, non_isolated=True))
    return kept


def _repeats(first: Candidate, second: Candidate, period: Node) -> bool:
    with suppress(Unable):
        turns = divide(subtract(first.moves[0].target, second.moves[0].target), period)
        return first.moves[0].side == second.moves[0].side and AtPoint().is_whole(turns)
    return False
