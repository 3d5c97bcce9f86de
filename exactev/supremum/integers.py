"""Whole-number parameters beside others: listed when few, else by branching on the real relaxation."""

from dataclasses import replace

from exactev.analysis.places import AtPoint, floor
from exactev.constants.enclosure import float_bounds
from exactev.errors import Unable
from exactev.formula import stated
from exactev.formula.algebra import negate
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
    pending = [replace(smooth.on(smooth.cell.condition()), integers=frozenset())]
    for _ in range(_MOST_BRANCHES):
        if not pending:
            return found
        problem = replace(pending.pop(), floor=floor_of(found, smooth.problem.floor))
        best = [rival for rival in solver.solve(problem) if float_bounds(rival.value)[1] >= problem.floor]
        fractions = [pair for candidate in contenders(best) for pair in _fractions(candidate, smooth.problem.integers)]
        if not fractions:
            found += best
            continue
        variable, below = fractions[0]
        pending.append(problem.also(stated.at_most(number(below + 1), name(variable))))
        pending.append(problem.also(stated.at_most(name(variable), number(below))))
    raise Unable("branching on whole numbers did not end")


def _fractions(candidate: Candidate, integers: frozenset[str]) -> list[tuple[str, int]]:
    """The parameters that should be whole and are not, each with the whole number to branch after."""
    point = candidate.point()
    fixed: dict[str, Node] = point or {m.variable: m.target for m in candidate.moves if not (m.side or m.target.names)}
    strays = [(x, floor(fixed[x])) for x in sorted(integers) if x in fixed and not AtPoint().is_whole(fixed[x])]
    ends = [
        m
        for m in candidate.moves
        if m.variable in integers and m.side and not m.target.names and m.target.op != "infinity"
    ]
    strays += [(m.variable, floor(m.target) if m.side > 0 else -floor(negate(m.target)) - 1) for m in ends]
    if not strays and (candidate.outside or not integers <= fixed.keys()):
        raise Unable("the supremum over real values is only approached, which says too little about whole numbers")
    return strays
