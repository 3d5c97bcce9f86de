"""Whether a formula is a likelihood on its space."""

import math
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import islice, product

import numpy as np
from flint import fmpq

from exactev.analysis.places import AtPoint, at_point
from exactev.errors import Unable
from exactev.formula import stated
from exactev.formula.algebra import NoValue, add, scale, subtract
from exactev.formula.forms import as_polynomial, linear_form, solved_for
from exactev.formula.functions import FUNCTIONS, margins
from exactev.formula.graph import ONE, ROW_OPS, ZERO, Node, is_integer, name, number, walk
from exactev.formula.rewrite import restate, substitute, transform
from exactev.formula.rows import on_rows, row_count
from exactev.formula.signs import ANY, NON_ZERO, NULL
from exactev.proof.goals import Problem
from exactev.region.cell import RowByRow, condition_of
from exactev.region.constraint import sign_condition
from exactev.region.first_cell import FirstCell, all_cells, conjuncts, interior, remember_space, rest_of
from exactev.region.lattice import lattice_cases
from exactev.region.line import solve_condition
from exactev.region.spans import LINE, Span, samples, whole_parts
from exactev.solver.bounds import least_by_row, outline, outline_box, value_range
from exactev.solver.engine import Engine
from exactev.solver.reductions.bracket import deciding_distances
from exactev.solver.reductions.periodic import one_period

Point = dict[str, Node]
_MOST_CELLS = 200
_MOST_SAMPLES, _FEW_SAMPLES = 200, 16
_FEW_ROWS, _MOST_HALVINGS = 5, 12
_NUDGE = fmpq(1, 1000003**2)
_ALWAYS_FINITE = ("number", "pi", "name", "column", "add", "mul", "total", "abs", "min", "max")
NEGATIVE_VALUE = "the value is negative"


@dataclass(frozen=True)
class Flaw:
    """Why a formula is no likelihood: "empty", "zero", or a reason that holds at `point`."""

    reason: str
    point: Point | None = None


def find_flaw(engine: Engine, formula: Node, space: Node, names: tuple[str, ...]) -> Flaw | None:
    """In one parameter this is a proof where the line can be cut into pieces; otherwise it is a search."""
    inhabited = positive = False
    for case in lattice_cases(space):
        problem = Problem(case.rescaled(formula), case.condition, names, case.integers)
        flaw = _flaw_of(engine, replace(problem, formula=ONE) if _needs_no_cells(problem) else problem)
        if flaw is not None and flaw.point is not None:
            originals = {variable: at_point(flaw.point).value(value) for variable, value in case.originals().items()}
            return Flaw(flaw.reason, flaw.point | originals)
        inhabited, positive = inhabited or flaw != Flaw("empty"), positive or flaw is None
    return None if positive else Flaw("zero" if inhabited else "empty")


def _needs_no_cells(problem: Problem) -> bool:
    """Whether f has kinks, but is the exponential of a formula that is seen to be finite on a box around the space."""
    formula = problem.formula
    if len(problem.names) == 1 or formula.op != "exp" or not formula.has("abs", "min", "max"):
        return False
    with suppress(Unable):
        box = outline_box(problem)
        return all(_keeps_finite(part, lambda x: value_range(x, problem.names, box)[0]) for part in walk(formula))
    return False


def _keeps_finite(part: Node, least: Callable[[Node], float]) -> bool:
    """Whether this operation has a finite value wherever its arguments have."""
    if part.op == "pow":
        exponent = part.args[1]
        if is_integer(exponent) and exponent.rough >= 0:
            return True
        return least(part.args[0]) >= 0 if exponent.rough > 0 else least(part.args[0]) > 0
    if part.op == "log":
        return least(part.args[0]) > 0
    if (facts := FUNCTIONS.get(part.op)) is not None:
        return facts.definition is None and facts.domain is None and facts.lower is None and facts.upper is None
    return part.op in _ALWAYS_FINITE


def _flaw_of(engine: Engine, problem: Problem, most_halvings: float = _MOST_HALVINGS) -> Flaw | None:
    try:
        return _on_line(engine, problem) if len(problem.names) == 1 else _in_cells(engine, problem, most_halvings)
    except RowByRow:
        return _by_extreme_rows(engine, problem)
    except Unable:
        return _by_sampling(engine, problem)


def _by_extreme_rows(engine: Engine, problem: Problem) -> Flaw | None:
    """Where each row cuts the space anew, cells are too many. A few rows suggest a point, and all are tried there."""

    def thinned(part: Node) -> Node:
        if part.op not in ROW_OPS:
            return part
        rows = [on_rows(part.args[0], [row], restate) for row in _suspect_rows(problem, part)]
        return stated.add(*rows) if part.op == "total" else stated.mul(*rows)

    formula = transform(problem.formula, thinned, within=lambda part: part.has(*ROW_OPS), build=restate)
    suspect = _flaw_of(engine, replace(problem, formula=formula))
    if suspect is None:
        return _by_sampling(engine, problem, _FEW_SAMPLES)
    with suppress(Unable):
        if (flaw := _flaw_at(engine, problem, suspect.point) if suspect.point else None) is not None:
            return flaw
    return _flaw_of(engine, problem, math.inf)


def _suspect_rows(problem: Problem, over_rows: Node) -> list[int]:
    """The extremes of the column with most values, and the rows where what must not be negative may fall lowest."""
    body = over_rows.args[0]
    parts = [part for part in walk(body) if part.rows]
    columns = [part.data.floats for part in parts if part.op == "column"]
    widest = max(columns, key=lambda values: len(set(values.tolist())), default=np.zeros(1))
    rows = [widest.argmin(), widest.argmax()]
    needed = [body] * (over_rows.op == "product") + [margin for part in parts for margin in _domain_of(part)]
    for margin in [margin for margin in needed if margin.rows and margin.names]:
        with suppress(Unable):
            least = least_by_row(margin, problem.names, outline_box(problem))
            if least.min() < min(0, least[rows].min()):
                rows.append(least.argmin())
    return list(dict.fromkeys(map(int, rows)))[:_FEW_ROWS]


def _domain_of(part: Node) -> list[Node]:
    """Formulas that must not be negative, if this one is to have a value."""
    if part.op == "pow":
        return [] if is_integer(part.args[1]) else [part.args[0]]
    found = margins(part.op, part.args, part.data) if part.op in FUNCTIONS else ()
    return [margin.formula for margin in found if margin.relation != "!="]


def _on_line(engine: Engine, problem: Problem) -> Flaw | None:
    line = engine.line(problem)
    windows = (one_period(problem) or ([LINE],))[0]
    spans = [
        span for window in windows for span in solve_condition(problem.condition, line.variable, window, line.integer)
    ]
    spans = whole_parts(spans) if line.integer else spans
    if spans and problem.formula.has("abs") and deciding_distances(problem.formula):  # it is positive everywhere
        return None
    positive = False
    for span in spans:
        for shared, (_, result) in line.parts(span):
            if not isinstance(result, NoValue) and result[0] >= 0:
                positive = positive or result[0] > 0
            elif not isinstance(result, NoValue) or line.integer or span.is_point or not shared.is_point:
                reason = str(result) if isinstance(result, NoValue) else NEGATIVE_VALUE
                return Flaw(reason, {line.variable: shared.sample(line.integer)})
    return None if positive else Flaw("zero" if spans else "empty")


def _in_cells(engine: Engine, problem: Problem, most_halvings: float) -> Flaw | None:
    """Read the space cell by cell, and look for a point wherever a sign or a value is in doubt."""
    halvings = most_halvings if row_count(problem.formula) > _FEW_ROWS else math.inf
    cells = list(
        islice(
            all_cells(problem.formula, problem.condition, problem.integers, halvings),
            int(min(_MOST_CELLS, halvings + 1)),
        )
    )
    if len(cells) > halvings:
        raise RowByRow("the rows cut the space into many cells")
    remember_space(problem.formula, problem.condition, cells[0][1])
    is_sliced = cells[0][1].equation is not None or any(map(_may_slice, conjuncts(problem.condition)))
    doubts = [doubt for condition, first in cells for doubt in _doubts(first, condition, problem.integers)]
    surfaces = [x for _, x in cells if x.equation is not None and (is_sliced or x.equation.names <= problem.integers)]
    searches = [_points(engine, problem, doubt) for doubt in doubts]
    for suspects in searches + [_suspects_on_surface(engine, problem, surface) for surface in surfaces]:
        with suppress(Unable):
            for point in suspects:
                if (flaw := _flaw_at(engine, problem, point)) is not None:
                    return flaw
    if len(cells) == _MOST_CELLS:
        return _by_sampling(engine, problem)
    zeros = [node for _, first in cells for _, node, signs in first.ruled_out if signs & NULL]
    sampled = None
    if doubts or any(_may_vanish_widely(x, problem.integers) for x in zeros):
        sampled = _by_sampling(engine, problem, _MOST_SAMPLES if doubts else _FEW_SAMPLES)
    return sampled or _as_a_whole(engine, problem, [x for _, x in cells])


def _may_slice(part: Node) -> bool:
    """Whether the condition may hold on a surface but not beside it, as n (n - 1) >= 0 does at 0 where n >= 0."""
    return part.op in ("==", "or") or (part.op == "<=" and not linear_form(as_polynomial(part) or part))


def _may_vanish_widely(node: Node, integers: frozenset[str]) -> bool:
    """Whether it may be zero on an open set of the real parameters: by an identity, or at some integer."""
    return not node.names <= integers and (as_polynomial(node) is None or not node.names.isdisjoint(integers))


def _doubts(first: FirstCell, condition: Node, integers: frozenset[str]) -> Iterator[Node]:
    """Regions where f may be negative or lack a value. The zeros of a denominator in real parameters are left out."""
    for before, node, signs in first.ruled_out:
        if refused := signs & (ANY if node.names <= integers else NON_ZERO):
            yield stated.all_of(condition_of(before), sign_condition(node, refused), condition)
    if first.valueless or (first.logarithm is not None and first.logarithm[0] < 0):
        yield first.cell.condition()


def _suspects_on_surface(engine: Engine, problem: Problem, first: FirstCell) -> Iterator[Point]:
    equation = first.equation or ZERO
    line = linear_form(equation)
    if line is None:
        yield from _points(engine, problem, rest_of(first, sign_condition(equation, NULL)))
        return
    variable = min(line[0], key=lambda x: (x in problem.integers, x))
    value = solved_for(equation, variable)
    formula, condition = (substitute(x, {variable: value}, build=restate) for x in (problem.formula, rest_of(first)))
    flaw = _flaw_of(engine, problem.without(variable, formula, condition))
    if flaw is not None and flaw.point is not None:
        point = flaw.point | {variable: substitute(value, flaw.point)}
        if all(AtPoint().is_whole(point[x]) for x in problem.integers):
            yield {x: point[x] for x in problem.names}


def _as_a_whole(engine: Engine, problem: Problem, cells: list[FirstCell]) -> Flaw | None:
    """Whether the space is empty, or f is zero throughout it. The cheapest signs that it is not come first."""
    positive = [first.cell for first in cells if first.logarithm is not None and first.logarithm[0] > 0]
    if not problem.integers and any(cell.is_polyhedron_with_points() for cell in positive):
        return None
    if _is_positive_at_sample(problem) or any(any(_points(engine, problem, cell.condition())) for cell in positive):
        return None
    inside = list(_points(engine, problem, interior(problem.condition)))
    if any(_is_positive(problem, point) for point in inside):
        return None
    if not inside and not any(_points(engine, problem, problem.condition)):
        return Flaw("empty")
    return None if any(candidate.kind != "zero" for candidate in engine.solve(problem)) else Flaw("zero")


def _points(engine: Engine, problem: Problem, condition: Node) -> Iterator[Point]:
    for candidate in engine.solve(Problem(ONE, condition, problem.names, problem.integers)):
        point = candidate.point()
        if point is None or candidate.outside:
            raise Unable("no point of the region was found")
        yield {variable: point[variable] for variable in problem.names}


def _is_positive_at_sample(problem: Problem) -> bool:
    spans = {variable: outline(problem, variable) or LINE for variable in problem.names}
    point = {variable: span.sample(variable in problem.integers) for variable, span in spans.items()}
    return bool(at_point(point).holds(problem.condition)) and _is_positive(problem, point)


def _is_positive(problem: Problem, point: Point) -> bool:
    with suppress(NoValue):
        return at_point(point).likelihood(problem.formula)[0] > 0
    return False


def _flaw_at(engine: Engine, problem: Problem, point: Point) -> Flaw | None:
    """A point without a value is a flaw unless it can be nudged, within the space, to a point that has one."""
    try:
        resolver = at_point(point)
        is_negative = resolver.holds(problem.condition) and resolver.likelihood(problem.formula)[0] < 0
        return Flaw(NEGATIVE_VALUE, point) if is_negative else None
    except NoValue as reason:
        neighbours = 0
        for resolver in map(at_point, _nudged(engine, problem, point)):
            if resolver.holds(problem.condition):
                neighbours += 1
                with suppress(NoValue):
                    resolver.likelihood(problem.formula)
                    return None
        is_on_curve = not neighbours and any(
            part.op == "==" and len(part.names) > 1 for part in walk(problem.condition)
        )
        return None if is_on_curve else Flaw(str(reason), point)


def _nudged(engine: Engine, problem: Problem, point: Point) -> Iterator[Point]:
    """Points close by: along the axes and diagonals; towards the inside, which keeps to linear equations; and any in
    the inside, as no straight line enters a cusp."""
    reals = [variable for variable in problem.names if variable not in problem.integers]
    for directions in islice(product((1, -1, 0), repeat=len(reals)), _MOST_SAMPLES):
        moves = zip(reals, directions, range(8, len(reals) + 8), strict=True)
        if any(directions):
            yield point | {x: add(point[x], number(way * _NUDGE * size**2)) for x, way, size in moves}
    pins = stated.fixing({x: point[x] for x in problem.names if x in problem.integers})
    inside = stated.all_of(pins, interior(problem.condition, problem.integers))
    with suppress(Unable):
        for inner in _points(engine, problem, inside):
            yield point | {x: add(point[x], scale(_NUDGE, subtract(inner[x], point[x]))) for x in reals}
    with suppress(Unable):
        if reals and not at_point(point).holds(inside):
            step = number(_NUDGE)
            box = [Span(subtract(point[x], step), add(point[x], step)).condition(name(x)) for x in reals]
            yield from _points(engine, problem, stated.all_of(*box, inside))


def _by_sampling(engine: Engine, problem: Problem, most: int = _MOST_SAMPLES) -> Flaw | None:
    grids = []
    for variable in problem.names:
        own = [part for part in conjuncts(problem.condition) if part.names == {variable}]
        with suppress(Unable):
            spans = solve_condition(stated.all_of(*own), variable)
            grids.append([value for span in spans for value in samples(span, variable in problem.integers)])
    each = max(2, int(most ** (1 / len(problem.names))))
    for values in islice(product(*[grid[:each] for grid in grids]), most) if len(grids) == len(problem.names) else ():
        with suppress(Unable):
            if (flaw := _flaw_at(engine, problem, dict(zip(problem.names, values, strict=True)))) is not None:
                return flaw
    return None
