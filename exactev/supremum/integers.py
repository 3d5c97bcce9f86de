"""Whole-number parameters beside others: listed when few, else by branching on the real relaxation."""

from dataclasses import replace

from exactev.analysis.places import AtPoint, ceiling, floor
from exactev.constants.enclosure import float_bounds
from exactev.errors import Unable
from exactev.formula import stated
from exactev.formula.graph import Node, name, number
from exactev.region.spans import whole_count, whole_points
from exactev.supremum.outcome import Candidate, Solver, contenders, floor_of
from exactev.supremum.smooth import Smooth

_FEW = 6
_MOST_LISTED = 5000
_MOST_BRANCHES = 2000


def by_branching(solver: Solver, smooth: Smooth) -> list[Candidate]:
    spans = {variable: smooth.cell.span(variable).whole_part() for variable in sorted(smooth.problem.integers)}
    counts = {variable: 0 if span is None else whole_count(span) for variable, span in spans.items()}
    shortest = min(counts, key=counts.__getitem__)
    if counts[shortest] > _FEW:
        try:
            return _relaxed(solver, smooth)
        except Unable:
            if counts[shortest] > _MOST_LISTED:
                raise
    span = spans[shortest]
    values = [] if span is None else [point.lower for point in whole_points(span)]
    return solver.solve(
        smooth.on(smooth.cell.condition(), stated.any_of(*[stated.equal(name(shortest), v) for v in values]))
    )


def _relaxed(solver: Solver, smooth: Smooth) -> list[Candidate]:
    found: list[Candidate] = []
    pending = [(replace(smooth.on(smooth.cell.condition()), integers=frozenset()), frozenset[str]())]
    for _ in range(_MOST_BRANCHES):
        if not pending:
            return found
        problem, pinned = pending.pop()
        problem = replace(problem, floor=floor_of(found, smooth.problem.floor))
        best = [rival for rival in solver.solve(problem) if float_bounds(rival.value)[1] >= problem.floor]
        cuts = [cut for candidate in contenders(best) if (cut := _cut(candidate, smooth.problem.integers - pinned))]
        if not cuts:
            found += best
            continue
        variable, value = cuts[0]
        below, above = floor(value), ceiling(value)
        is_whole = below == above
        pending.append((problem.also(stated.at_most(number(above + is_whole), name(variable))), pinned))
        pending.append((problem.also(stated.at_most(name(variable), number(below - is_whole))), pinned))
        if is_whole:
            pending.append((problem.also(stated.equal(name(variable), number(below))), pinned | {variable}))
    raise Unable("branching on whole numbers did not end")


def _cut(candidate: Candidate, integers: frozenset[str]) -> tuple[str, Node] | None:
    """A parameter and a value to branch at, unless the candidate is a point of the region with whole values."""
    point = candidate.point()
    fixed = point or {move.variable: move.target for move in candidate.moves if not move.target.names}
    values = [(x, fixed[x]) for x in sorted(integers) if x in fixed and fixed[x].op != "infinity"]
    strays = [(x, value) for x, value in values if not AtPoint().is_whole(value)]
    if not integers or (candidate.attained and point is not None and not strays):
        return None
    if not values:
        raise Unable("the supremum over real values is only approached, which says too little about whole numbers")
    return (strays or values)[0]
