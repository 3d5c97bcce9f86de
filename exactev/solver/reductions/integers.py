"""Integer parameters beside others: listed when few, else by branching on the real relaxation."""

from dataclasses import replace

from exactev.analysis.places import AtPoint, ceiling, floor
from exactev.constants import compare
from exactev.constants.enclosure import float_bounds
from exactev.errors import Unable
from exactev.formula import stated
from exactev.formula.graph import Node, name, number
from exactev.proof.candidates import Candidate, contenders, raised_incumbent
from exactev.proof.goals import Problem
from exactev.region.spans import whole_count, whole_parts, whole_points
from exactev.solver.bounds import outline
from exactev.solver.cases import Case, best_of
from exactev.solver.rules import Attempt, Declined, rule
from exactev.solver.smooth import Smooth

_FEW = 6
_MOST_LISTED = 5000
_MOST_BRANCHES = 2000


@rule("enumeration", "An integer parameter with few values takes each in turn.")
def enumeration(problem: Problem) -> Attempt:
    return _by_listing(problem, _MOST_LISTED)


def _by_listing(problem: Problem, most: int) -> Attempt:
    """One problem for each value of the integer parameter that has the fewest, if those are few enough."""
    spans = {
        x: whole_parts([span] if (span := outline(problem, x)) else []) for x in sorted(problem.integers - problem.kept)
    }
    counts = {variable: sum(map(whole_count, parts)) for variable, parts in spans.items()}
    shortest = min(counts, key=counts.__getitem__, default=None)
    if shortest is None or counts[shortest] > most:
        return Declined("no integer parameter has few values")
    points = [point for span in spans[shortest] for point in whole_points(span)]
    cases = (Case(problem.also(point.condition(name(shortest)))) for point in points)
    return contenders((yield from best_of(cases, problem.incumbent, covering=problem)))


@rule(
    "integer branching",
    "The supremum over real values is no less than that over integers. Where it is not reached at integers, a "
    "parameter is at most the integer below or at least the one above.",
    final=True,
)
def branching(smooth: Smooth) -> Attempt:
    if not smooth.problem.integers:
        return Declined("no parameter is an integer")
    if not isinstance(listed := (yield from _by_listing(smooth.problem, _FEW)), Declined):
        return listed
    found: list[Candidate] = []
    pending = [(replace(smooth.problem, integers=frozenset()), frozenset[str]())]
    for _ in range(_MOST_BRANCHES):
        if not pending:
            return found
        problem, pinned = pending.pop()
        problem = problem.with_incumbent(raised_incumbent(found, smooth.incumbent))
        best = [candidate for candidate in (yield problem) if float_bounds(candidate.value)[1] >= problem.incumbent]
        best = _without_needless_limits(contenders(best), smooth.problem.integers)
        cuts = [cut for candidate in best if (cut := _cut(candidate, smooth.problem.integers - pinned))]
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


def _without_needless_limits(found: list[Candidate], integers: frozenset[str]) -> list[Candidate]:
    """A limit that does no better than a point with whole values need not be looked into."""
    points = [candidate for candidate in found if candidate.attained and _cut(candidate, integers) is None]
    needless = [x for x in found if not x.attained and any(compare(x.value, point.value) <= 0 for point in points)]
    tied = [point for point in points if any(compare(x.value, point.value) == 0 for x in needless)]
    return [replace(x, hides_limits=True) if x in tied else x for x in found if x not in needless]


def _cut(candidate: Candidate, integers: frozenset[str]) -> tuple[str, Node] | None:
    """A parameter and a value to branch at, unless the candidate is a point of the region with whole values."""
    point = candidate.point()
    fixed = point or {move.variable: move.target for move in candidate.moves if not move.target.names}
    values = [(x, fixed[x]) for x in sorted(integers) if x in fixed and fixed[x].op != "infinity"]
    strays = [(x, value) for x, value in values if not AtPoint().is_whole(value)]
    if not integers or (candidate.attained and point is not None and not strays):
        return None
    # Along whole numbers a limit is the same, if each of them stays put or goes to infinity.
    wholes = [move for move in candidate.moves if move.variable in integers]
    moving = [move for move in wholes if move.side or move.target.names]
    is_endless = all(move.target.op == "infinity" for move in moving)
    if is_endless and len(wholes) == len(integers) and not candidate.outside and not strays:
        return None
    values = values or [(x, value) for x, value in (candidate.limit_point() or {}).items() if x in integers]
    if not values:
        raise Unable("the supremum over real values is only approached, which says too little about whole numbers")
    return (strays or values)[0]
