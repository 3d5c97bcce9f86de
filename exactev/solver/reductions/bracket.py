"""A concave formula with a kink in each row, cut down to the few pieces beside its maximum."""

import math

import numpy as np

from exactev.analysis.curvature import is_concave
from exactev.arithmetic.rationals import from_float
from exactev.constants.enclosure import float_bounds
from exactev.formula.graph import ONE, number
from exactev.formula.programs import Program
from exactev.formula.rows import row_count
from exactev.proof.steps import Window
from exactev.region.first_cell import first_cell
from exactev.region.kinked import read_kinked
from exactev.region.spans import Span
from exactev.solver.line import Univariate
from exactev.solver.medians import deciding_distances
from exactev.solver.rules import Attempt, Declined, rule
from exactev.solver.terminal.critical_points import on_span

_FEW_KINKS = 12
_POINTS = 9
_ROUNDS = 8


@rule(
    "concave bracket",
    "If log f is concave on an interval and is lower at one point than at another, it is lower still beyond the first.",
)
def concave_bracket(goal: Univariate) -> Attempt:
    problem = goal.problem
    if problem.integers or not problem.formula.has("abs", "min", "max") or row_count(problem.formula) <= _FEW_KINKS:
        return Declined("f has few kinks")
    if deciding_distances(problem.formula) is not None:
        return Declined("the median decides")
    first = first_cell(ONE, problem.condition, frozenset())
    is_interval = first.logarithm is not None and not first.alternatives and first.cell.is_polyhedron()
    objective = read_kinked(problem.formula, first.cell) if is_interval else None
    if objective is None or not is_concave(objective, first.cell.signs):
        return Declined("log f is not seen to be concave across its kinks")
    span = first.cell.span(goal.line.variable)
    window = _bracket(Program([objective], problem.names), span)
    yield Window(problem.names, window.lower, window.upper)
    return (yield from on_span(goal, window))


def _bracket(objective: Program, span: Span) -> Span:
    """Each round keeps what lies between the nearest points that are proved lower than the best."""
    inner = float_bounds(span.lower)[1], float_bounds(span.upper)[0]
    lower, upper = -math.inf, math.inf
    powers = 4.0 ** np.arange(-16, 32)
    points = np.concatenate([-powers[::-1], [0.0], powers])
    if np.isfinite(inner).all():
        points = np.union1d(points, np.linspace(*inner, _POINTS))
    for _ in range(_ROUNDS):
        points = points[(inner[0] < points) & (points < inner[1])]
        if not len(points):
            break
        heights = objective.intervals(points[:, None])[:, 0]
        best = int(np.nan_to_num(heights.lo, nan=-math.inf).argmax())
        beaten = points[heights.hi < heights.lo[best]]
        lower = float(beaten[beaten < points[best]].max(initial=lower))
        upper = float(beaten[beaten > points[best]].min(initial=upper))
        ends = max(lower, inner[0]), min(upper, inner[1])
        if not np.isfinite(ends).all():
            break
        points = np.linspace(*ends, _POINTS)
    low, high = (None if math.isinf(end) else number(from_float(end)) for end in (lower, upper))
    return Span(low or span.lower, high or span.upper, not low and span.lower_open, not high and span.upper_open)
