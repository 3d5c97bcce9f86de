"""The last resort on a cell in several parameters: branch and bound over boxes."""

from __future__ import annotations

import math
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from typing import TYPE_CHECKING

from exactev.arithmetic.balls import ball_sign
from exactev.constants.enclosure import float_bounds
from exactev.constants.points import in_balls
from exactev.errors import Unable, Undecided
from exactev.formula.derivative import derivative
from exactev.formula.evaluate import ball
from exactev.formula.graph import Node, name
from exactev.formula.signs import POSITIVE
from exactev.interval.chart import Chart, Equations, Region
from exactev.interval.concave_block import concave_block
from exactev.interval.findings import AT_AN_END
from exactev.interval.whitening import coefficients, whitened
from exactev.proof.candidates import Candidate, contenders, raised_incumbent
from exactev.proof.failure import with_bounds
from exactev.proof.goals import Problem
from exactev.proof.steps import BoxSearch, Divergence
from exactev.region.constraint import Constraint
from exactev.solver.reductions.eliminate import Elimination, boundaries, has_open_totals
from exactev.solver.reductions.faces import on_faces
from exactev.solver.rules import Attempt, Declined, Working, rule
from exactev.solver.smooth import Smooth
from exactev.solver.stationary import monotone
from exactev.solver.terminal.paths import path_to_infinity

if TYPE_CHECKING:
    from exactev.interval.search import Search

_ROUNDS_BEFORE_PATHS = 16
_FLATTEST = 4  # the order of a derivative


@rule(
    "box search",
    "A box is dropped if it misses the region, or if it is bounded, log f is smooth on it, and it has no stationary "
    "point but one already proved. It is dropped, or shrinks, where a bound on log f is below an attained value: its "
    "range, or a quadratic from a Taylor model, in which squared residuals are bounded one by one. An unbounded box "
    "may also shrink to a face, where log f is monotone across it. The region's faces, and each open end that log f "
    "rises towards, are goals of their own. The search gives up if such a box may have hidden a ridge.",
    final=True,
)
def box_search(smooth: Smooth) -> Attempt:
    chart = chart_of(smooth)
    yield BoxSearch(smooth.names, smooth.objective, smooth.cell.condition())
    if (uncorrelated := whitened(chart, coefficients(chart), needs_a_maximum=True)) is not None:
        with suppress(Unable):  # tails and ridges may be told only along the parameters' own axes
            return (yield from _search_in(uncorrelated, smooth))
    return (yield from _search_in(chart, smooth))


@rule(
    "concave block",
    "The box search need not cut parameters in which log f is concave for each value of the others. A point below a "
    "tangent plane is beaten by the point of tangency, and a few such planes enclose all that are not. If some terms "
    "are not concave but are bounded above, the planes enclose the points that may reach an attained value.",
)
def concave_block_search(smooth: Smooth) -> Attempt:
    if not has_open_totals(smooth.objective) or smooth.problem.integers:
        return Declined("log f has no rows, or an integer parameter")
    chart = chart_of(smooth)
    block = concave_block(chart)
    if (uncorrelated := whitened(chart, block)) is None:
        return Declined("log f is not seen to be strictly concave in some of its parameters")
    yield BoxSearch(smooth.names, smooth.objective, smooth.cell.condition())
    return (yield from _search_in(replace(uncorrelated, block=block), smooth))


def _search_in(chart: Chart, smooth: Smooth) -> Attempt:
    escapes = [x for x in smooth.names if x not in chart.whitened and boundaries(smooth, x) is not None]
    search = new_search(chart, smooth.incumbent, escapes=escapes)
    if (divergence := (yield from searched(search, smooth, smooth))) is not None:
        return [divergence]
    findings, found = search.findings, critical_points(smooth, search)
    found += yield from on_faces(smooth, faces_reached(smooth, search), raised_incumbent(found, findings.incumbent))
    for variable, direction in findings.ends_reached():
        raised = smooth.with_incumbent(raised_incumbent(found, findings.incumbent))
        found += yield from Elimination(raised, monotone(variable, direction), boundaries(smooth, variable) or {}).run()
    refuse_hidden_ridges(smooth, search, found)
    return found


def new_search(chart: Chart, incumbent: float, *, escapes: Sequence[str] = (), tolerance: float = 0.0) -> Search:
    from exactev.interval.search import Search  # most commands never need its many modules

    return Search(chart, incumbent, escapes=escapes, tolerance=tolerance)


def chart_of(smooth: Smooth, equations_of: Equations | None = None, singular: Sequence[Node] = ()) -> Chart:
    """A positive parameter at whose zero log f is singular is searched by its logarithm, if it spans a wide range."""
    box = smooth.cell.float_box(smooth.names)
    scales = [
        x
        for x in smooth.names
        if smooth.cell.signs(name(x)) == POSITIVE and name(x) in smooth.singular and box[x][1] > 4 * box[x][0]
    ]
    # Only soft constraints have faces, so the others count as singular even if they cancel from the chart's formula.
    needed = [limit.margin for limit in smooth.constraints if limit not in smooth.soft]
    region = Region(box, [limit.margin for limit in smooth.constraints], [*singular, *needed])
    return Chart.of(smooth.objective, region, scales, equations_of)


def searched(
    search: Search, smooth: Smooth, goal: Smooth | Problem, most_rounds: float = math.inf
) -> Working[Candidate | None]:
    """Run the search to its end, unless a path is found along which f is unbounded."""
    try:
        try:
            search.run(_ROUNDS_BEFORE_PATHS)
        except Unable:
            if search.upper > 1e300 and (path := (yield from _divergence(goal))) is not None:
                return path
            raise
        if search.upper > 1e300 and (path := (yield from _divergence(goal))) is not None:
            return path
        search.run(most_rounds)
        if not search.is_done:
            raise Unable(AT_AN_END)
    except Undecided as error:
        raise with_bounds(error, goal, (search.findings.incumbent, search.upper)) from None
    return None


def _divergence(goal: Smooth | Problem) -> Working[Candidate | None]:
    if (path := path_to_infinity(goal.problem if isinstance(goal, Smooth) else goal)) is not None:
        yield Divergence(goal.names)
    return path


def critical_points(smooth: Smooth, search: Search) -> list[Candidate]:
    return [Candidate.at(point, value) for point, value in search.findings.points if not smooth.violated(point)]


def faces_reached(smooth: Smooth, search: Search) -> list[Constraint]:
    """Only the soft constraints have faces: log f is not smooth on a box that meets another."""
    limits = [smooth.constraints[place] for place in search.findings.faces_reached()]
    return [limit for limit in limits if limit in smooth.soft]


def refuse_hidden_ridges(smooth: Smooth, search: Search, found: list[Candidate]) -> None:
    """A box may shrink to a face outside the cell, and so lose a line of maximizers. That line ends on a constraint."""
    slid = [variable for variable, has_slid in zip(smooth.names, search.findings.slid, strict=True) if has_slid]
    for best in contenders(found) if slid else ():
        if (point := best.point()) is None or best.non_isolated:
            may_be_flat = best.non_isolated and best.outside
        else:
            is_turned = any(x in search.chart.whitened for x in slid)
            may_be_flat = is_turned or not all(_varies_at(smooth.objective, x, point) for x in slid)
        if may_be_flat and float_bounds(best.value)[1] >= search.findings.incumbent:
            raise Unable("the likelihood may be flat along a line from its highest point on a side of the region")


def _varies_at(objective: Node, variable: str, point: dict[str, Node]) -> bool:
    """Whether one of the first few derivatives is seen not to be zero."""
    at = in_balls(point)
    for _ in range(_FLATTEST):
        objective = derivative(objective, variable)
        if ball_sign(ball(objective, at)):
            return True
    return False
