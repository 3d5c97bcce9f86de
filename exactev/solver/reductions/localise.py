"""A search that needs no cells, for a formula with many kinks or poles, or with curved ones."""

from collections.abc import Iterator
from dataclasses import replace
from functools import cache
from typing import cast

import numpy as np
from flint import fmpq

from exactev.analysis.places import row_signs
from exactev.constants.enclosure import float_bounds
from exactev.errors import Unable
from exactev.formula import stated
from exactev.formula.algebra import NoValue, factors_of, power, split_exponent, terms_of
from exactev.formula.forms import as_polynomial
from exactev.formula.functions import BUT_LOGARITHM, FUNCTIONS
from exactev.formula.graph import LONG, TWO, ZERO, Node, name, walk
from exactev.formula.rational import factor
from exactev.formula.rows import rows_of
from exactev.formula.signs import ANY, NULL, POSITIVE
from exactev.formula.sums import distributed
from exactev.interval.boxes import Boxes
from exactev.interval.squares import as_square
from exactev.proof.candidates import Candidate, contenders, raised_incumbent
from exactev.proof.goals import Problem
from exactev.proof.steps import BoxSearch
from exactev.region.cell import Cell
from exactev.region.constraint import sign_condition
from exactev.region.first_cell import has_few_cells, sole_cell
from exactev.region.unsplit import read_unsplit
from exactev.solver.bounds import outline_box, past
from exactev.solver.cases import Case, best_of
from exactev.solver.reductions.cells import sign_cells
from exactev.solver.rules import Attempt, Declined, Working, rule
from exactev.solver.smooth import Smooth
from exactev.solver.terminal.attained_range import attained_range
from exactev.solver.terminal.search import (
    chart_of,
    critical_points,
    faces_reached,
    new_search,
    refuse_hidden_ridges,
    searched,
)

_FEW_CUTS = 4
_TOLERANCE = 1e-3  # in log f. It affects only how much is left to the cells
_ROUNDS_IF_UNBOUNDED = 60


@rule(
    "localisation",
    "The box search needs no cells: on a box that may hold a kink or a pole it uses only bounds on log f. What it "
    "cannot drop of such boxes lies in a few small ones, which are cut into cells.",
)
def localisation(problem: Problem) -> Attempt:
    if (read := _without_cells(problem)) is None:
        return Declined("the region has few cells")
    smooth, singular = read
    if any(part.has(*FUNCTIONS) for part in singular) and isinstance(found := attained_range.apply(problem), list):
        return found  # cells with such sides would seldom give more
    search = new_search(chart_of(smooth, singular=singular), problem.incumbent, tolerance=_TOLERANCE)
    most_rounds = np.inf if np.isfinite(search.chart.sides).all() else _ROUNDS_IF_UNBOUNDED
    yield BoxSearch(smooth.names, smooth.objective, smooth.cell.condition())
    if (divergence := (yield from searched(search, smooth, problem, most_rounds))) is not None:
        return [divergence]
    faces = faces_reached(smooth, search)
    if any(limit.strict for limit in faces):
        raise Unable("the supremum may be on an open side of the region")
    found, left = critical_points(smooth, search), search.left_over()
    if problem.formula.has("abs", "min", "max"):  # the cell of a critical point may give it in closed form
        ends = [[float_bounds((best.point() or {})[x]) for x in problem.names] for best in contenders(found)]
        left, found = left.joined(Boxes.of(*np.array(ends).transpose(2, 0, 1))) if ends else left, []
    incumbent = raised_incumbent(found, search.findings.incumbent)
    for bounds in _neighbourhoods(left, problem.names):
        near = problem.also(*bounds).with_incumbent(raised_incumbent(found, incumbent))
        found += yield from cast(Working[list[Candidate]], sign_cells.apply(near))
    on_faces = [Case(problem.also(sign_condition(limit.margin, NULL))) for limit in faces]
    found += yield from best_of(on_faces, raised_incumbent(found, incumbent))
    refuse_hidden_ridges(smooth, search, found)
    return found


def _without_cells(problem: Problem) -> tuple[Smooth, list[Node]] | None:
    """The problem on the cell of its region, and what is singular on that, if it is best not cut."""
    if problem.integers:
        return None
    may_be_a_curve_fit = problem.formula.has("total", LONG) and _is_bounded(problem)
    if not may_be_a_curve_fit and has_few_cells(problem.formula, problem.condition):
        return None
    is_bounded = _is_bounded(problem)
    cell = sole_cell(problem.condition)
    read = None if cell is None else read_unsplit(problem.formula, cell)
    if cell is None or read is None or read.logarithm.names != set(problem.names):
        return None
    if any(map(_vanishes_in_a_row, (*read.positive, *read.nonzero))):  # log f is then smooth on no box
        return None

    def may_cut(part: Node) -> bool:
        has_any_sign = cell.structural_signs(part) == ANY and cell.signs(part) == ANY
        return has_any_sign or (is_bounded and _has_curved_zeros(part, cell))

    @cache
    def may_not_be_positive(part: Node) -> bool:
        return _may_have(ANY & ~POSITIVE, part, cell)

    nonzero = [part for part in read.nonzero if _may_have(NULL, part, cell)]
    cuts = [part for part in read.positive if may_cut(part) and may_not_be_positive(part)]
    cuts = [part for part in (*cuts, *filter(may_cut, nonzero)) if not _holds_a_kink(part, nonzero)]
    if not is_bounded:  # what a valid formula needs to be positive, the cells may see to be so
        cuts = [cut for cut in cuts if cut in nonzero or not cut.has(*FUNCTIONS)]
    if not is_bounded and _has_algebraic_cells(read.logarithm, cuts, cell):
        return None
    are_few = len(cuts) <= _FEW_CUTS and not any(cut.rows or (is_bounded and not as_polynomial(cut)) for cut in cuts)
    if are_few and not (may_be_a_curve_fit and _is_curve_fit(read.logarithm)):
        return None
    positive = list(filter(may_not_be_positive, read.positive))
    if not all(part.names for part in (*positive, *nonzero)):
        return None
    singular = [*nonzero, *[Node("max", (part, ZERO)) for part in positive]]
    return Smooth(replace(problem, condition=cell.condition()), cell, read.logarithm), singular


def _is_bounded(problem: Problem) -> bool:
    return bool(np.isfinite(outline_box(problem)).all())


def _has_algebraic_cells(objective: Node, cuts: list[Node], cell: Cell) -> bool:
    """Cuts along one parameter make no more cells than there are rows, and each of these has closed forms."""
    changing = {x for cut in cuts for part, _ in factor(cut)[1] if cell.signs(part) == ANY for x in part.names}
    return len(changing) == 1 and not objective.has(*BUT_LOGARITHM)


def _has_curved_zeros(part: Node, cell: Cell) -> bool:
    """A square keeps its sign, but the cells must still cut where its base changes sign."""
    bases = [base for base, _ in map(split_exponent, factors_of(part))]
    return any(not as_polynomial(base) and cell.signs(base) == ANY for base in bases)


def _vanishes_in_a_row(part: Node) -> bool:
    """Or has no value there, for all parameters, as y - a x does where x = y = 0. One point screens the rows."""
    point = {x: (np.log(place),) * 2 for place, x in enumerate(sorted(part.names), 3)}
    try:
        return bool(part.rows and row_signs(power(part, 2), point) & NULL) and ZERO in rows_of(part)
    except NoValue:
        return True


def _may_have(signs: int, part: Node, cell: Cell) -> bool:
    """The region may hold a constraint for each row, as that of a regression whose mean must be positive does."""
    return cell.may_have(part, signs) and (not part.rows or any(cell.may_have(row, signs) for row in rows_of(part)))


def _holds_a_kink(part: Node, kinks: list[Node]) -> bool:
    """Then its sign is not known only because the kink's side is not."""
    return any(inner.op == "pow" and inner.args[0] in kinks and inner.args[1] == TWO for inner in walk(part))


def _is_curve_fit(objective: Node) -> bool:
    """The search's bounds on nonlinear least squares need the residuals as they are, with nothing eliminated."""
    squares = [as_square(term) for term in terms_of(distributed(objective)) if term.names]
    return all(squares) and not all(square and as_polynomial(square[1]) for square in squares)


def _neighbourhoods(boxes: Boxes, names: tuple[str, ...]) -> Iterator[list[Node]]:
    """Bounds in few digits, on open boxes that together hold the given ones."""
    while len(boxes):
        lo, hi = boxes.lo[0], boxes.hi[0]
        while True:
            margin = np.maximum(hi - lo, 1e-4 * np.maximum(abs(lo), abs(hi)) + 1e-9) / 4
            meets = ((boxes.lo <= hi + 2 * margin) & (lo - 2 * margin <= boxes.hi)).all(axis=1)
            if not meets.any():
                break
            lo, hi = np.minimum(lo, boxes.lo[meets].min(axis=0)), np.maximum(hi, boxes.hi[meets].max(axis=0))
            boxes = boxes[~meets]
        bounds = []
        for x, low, high, step in zip(names, lo.tolist(), hi.tolist(), np.floor(np.log10(margin / 2)), strict=True):
            unit = fmpq(10) ** int(step)
            bounds.append(stated.at_most(past(low, -1, unit), name(x)))
            bounds.append(stated.at_most(name(x), past(high, 1, unit)))
        yield bounds
