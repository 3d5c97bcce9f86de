"""A unimodal formula with a kink in each row, cut down to the few pieces beside its maximum."""

import math
from collections.abc import Callable
from contextlib import suppress
from functools import partial

import numpy as np

from exactev.analysis.on_interval import KnownZeros, OnInterval, Split
from exactev.analysis.places import at_point
from exactev.arithmetic.rationals import from_float
from exactev.constants import compare
from exactev.constants.enclosure import float_bounds
from exactev.errors import Unable
from exactev.formula.algebra import NoValue
from exactev.formula.derivative import derivative
from exactev.formula.distances import SUM, Distances, as_distances, sums_of_distances
from exactev.formula.graph import INFINITY, ONE, ZERO, Node, kept_on_node, name, number
from exactev.formula.place import MixedRows
from exactev.formula.programs import Program
from exactev.formula.resolve import Resolver
from exactev.formula.rewrite import replace, restate
from exactev.formula.rows import row_count
from exactev.proof.goals import Problem
from exactev.proof.steps import Bracket
from exactev.region.first_cell import first_cell
from exactev.region.kinked import read_kinked
from exactev.region.line import solve_condition
from exactev.region.spans import Span, hull, overlap
from exactev.solver.line import Univariate
from exactev.solver.rules import Attempt, Declined, rule
from exactev.solver.terminal.critical_points import on_spans
from exactev.solver.unimodal import is_unimodal

_FEW_KINKS = 12  # the working shows each of so many pieces
_POINTS = 9
_ROUNDS = 8


@rule(
    "concave bracket",
    "Let f be a strictly increasing function of one that is concave on an interval, in the parameter or its "
    "logarithm. If f is lower at one point than at another, it is lower still beyond the first. A median, or a search "
    "in floats, only proposes the points.",
)
def concave_bracket(goal: Univariate) -> Attempt:
    problem = goal.problem
    if problem.integers or not problem.formula.has("abs", "min", "max") or row_count(problem.formula) <= _FEW_KINKS:
        return Declined("f has few kinks")
    propose: Callable[[Span], tuple[Span, Node]]
    if (distances := deciding_distances(problem.formula)) is not None:
        propose = partial(_beside_the_median, distances)
    elif goal.span and (objective := _concave_logarithm(problem, goal.span)) is not None:
        propose = partial(_by_floats, Program([objective], problem.names))
    else:
        return Declined("log f is not seen to be concave across its kinks")
    spans, windows = solve_condition(problem.condition, goal.line.variable), []
    for span in spans:
        window, best = propose(span)
        cuts = [end for end in (window.lower, window.upper) if end not in (span.lower, span.upper)]
        top, *others = [_height(problem, point) for point in (best, *cuts)]
        if not window.holds(best) or any(compare(other, top) >= 0 for other in others):
            return Declined("the proposed points do not bracket the maximum")
        windows.append(window)
    if windows:
        yield Bracket(problem.names, hull(windows).lower, hull(windows).upper)
    ends = {end for span in spans for end in (span.lower, span.upper)}  # elsewhere f is continuous, or beaten
    return [x for x in (yield from on_spans(goal, windows)) if x.kind != "limit" or x.moves[0].target in ends]


def _height(problem: Problem, point: Node) -> Node:
    return at_point({problem.names[0]: point}).likelihood(problem.formula)[1]


def _concave_logarithm(problem: Problem, span: Span) -> Node | None:
    first = first_cell(ONE, span.condition(name(problem.names[0])), frozenset())
    objective = None if first.logarithm is None else read_kinked(problem.formula, first.cell)
    return objective if objective is not None and is_unimodal(objective, problem.names[0], span) else None


@kept_on_node
def deciding_distances(formula: Node) -> Distances | None:
    """The sum of distances, which is convex, if the formula is a positive, strictly falling function of that alone."""
    sums = sums_of_distances(formula)
    distances = as_distances(sums[0]) if len(sums) == 1 else None
    if distances is None or not distances.is_positive:
        return None
    outer = replace(formula, {sums[0]: name(SUM)}, build=restate)
    if outer.names == {SUM}:
        place = OnInterval(SUM, ZERO, INFINITY, KnownZeros())
        with suppress(Split, NoValue, Unable, MixedRows):
            sign, size = Resolver(place).likelihood(outer)
            if sign > 0 and size.names and place.sign(derivative(size, SUM)) < 0:
                return distances
    return None


def _beside_the_median(distances: Distances, span: Span) -> tuple[Span, Node]:
    """The stretch between the knots on each side of the span's points that are nearest the median, and a high point."""
    first, last = map(number, distances.medians())
    if (nearest := overlap(span, Span(first, last, False, False))) is None:
        nearest = Span.point(span.upper if compare(span.upper, first) <= 0 else span.lower)
    before = distances.knots_beside(lambda knot: compare(number(knot), nearest.lower))[0]
    after = distances.knots_beside(lambda knot: compare(number(knot), nearest.upper))[1]
    window = overlap(span, Span(before, after)) or span
    return window, (overlap(nearest, window) or window).sample()


def _by_floats(objective: Program, span: Span) -> tuple[Span, Node]:
    """Each round keeps what lies between the nearest points that are clearly lower than the best."""
    inner = float_bounds(span.lower)[1], float_bounds(span.upper)[0]
    lower, upper, best = -math.inf, math.inf, span.sample()
    powers = 4.0 ** np.arange(-16, 32)
    points = np.concatenate([-powers[::-1], [0.0], powers])
    if np.isfinite(inner).all():
        points = np.union1d(points, np.linspace(*inner, _POINTS))
    for _ in range(_ROUNDS):
        points = points[(inner[0] < points) & (points < inner[1])]
        if not len(points):
            break
        heights = objective.intervals(points[:, None])[:, 0]
        top = int(np.nan_to_num(heights.lo, nan=-math.inf).argmax())
        beaten, best = points[heights.hi < heights.lo[top]], number(from_float(points[top]))
        lower = float(beaten[beaten < points[top]].max(initial=lower))
        upper = float(beaten[beaten > points[top]].min(initial=upper))
        ends = max(lower, inner[0]), min(upper, inner[1])
        if not np.isfinite(ends).all():
            break
        points = np.linspace(*ends, _POINTS)
    low, high = (None if math.isinf(end) else number(from_float(end)) for end in (lower, upper))
    return Span(
        low or span.lower, high or span.upper, bool(low) or span.lower_open, bool(high) or span.upper_open
    ), best
