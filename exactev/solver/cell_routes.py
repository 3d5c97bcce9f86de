"""The supremum of a smooth formula on a cell in several parameters: the cheapest proof first."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import replace
from functools import partial
from itertools import product

from exactev.budget import check_time
from exactev.constants.enclosure import float_bounds
from exactev.errors import Unable
from exactev.formula import stated
from exactev.formula.algebra import add, terms_of
from exactev.formula.graph import INFINITY, ZERO
from exactev.region.constraint import Constraint
from exactev.region.solutions import Solvable
from exactev.solver.changes import about_narrow_feature, in_concave_coordinates
from exactev.solver.concave import Concave, concave_domain
from exactev.solver.eliminate import Elimination, boundaries
from exactev.solver.integers import by_branching
from exactev.solver.members import at_sample, by_subdividing
from exactev.solver.outcome import Candidate, Problem, Solver, Step, contenders, floor_of
from exactev.solver.rays import diverging_ray
from exactev.solver.ridges import on_ridge
from exactev.solver.search import Search
from exactev.solver.smooth import Smooth, on_polyhedron
from exactev.solver.stationary import Stationary, algebraic_stationary, exponential_stationary, monotone

_DEAR_ELIMINATION = 8  # a general quadratic: its square root is worth having only with one parameter to go


def solve_smooth(solver: Solver, smooth: Smooth) -> list[Candidate]:
    problem = smooth.problem
    if smooth.objective == INFINITY:
        anywhere = solver.solve(
            replace(problem, formula=stated.exp(ZERO), condition=smooth.cell.condition(), floor=-1e300)
        )
        return [replace(candidate, value=INFINITY) for candidate in anywhere]
    if problem.kept:
        return _with_kept_names(solver, smooth)
    if not smooth.objective.names and (member := at_sample(smooth)) is not None:
        return member
    if len(groups := _independent_groups(smooth)) > 1:
        return _separately(solver, smooth, groups)
    for route in _routes_without_search(solver, smooth):
        with suppress(Unable):
            if (found := route()) is not None:
                return found
    if problem.integers:
        return by_branching(solver, smooth)
    return _by_search(solver, smooth) if smooth.objective.names else by_subdividing(solver, smooth)


def _routes_without_search(solver: Solver, smooth: Smooth) -> Iterator[Callable[[], list[Candidate] | None]]:
    has_shape = bool(smooth.objective.names) and not smooth.problem.integers
    domain = concave_domain(smooth) if has_shape else None
    if domain is None:
        yield partial(_by_eliminating, solver, smooth, algebraic_stationary)
    else:
        concave = Concave(solver, smooth, domain)
        yield concave.by_relaxing
        yield partial(_by_eliminating, solver, smooth, algebraic_stationary, not concave.is_constrained)
        yield concave.without_curved_sides
        yield concave.by_newton
    yield partial(_by_eliminating, solver, smooth, exponential_stationary)
    if has_shape and domain is None:
        yield partial(in_concave_coordinates, solver, smooth)
        yield lambda: about_narrow_feature(solver, smooth.on(smooth.cell.condition()))
    yield partial(on_ridge, solver, smooth)


def _with_kept_names(solver: Solver, smooth: Smooth) -> list[Candidate]:
    unsolved = tuple(variable for variable in smooth.names if variable not in smooth.problem.kept)
    for finder in (algebraic_stationary, exponential_stationary) if unsolved else ():
        if (found := _by_eliminating(solver, smooth, finder)) is not None:
            return found
    return [Candidate(smooth.objective, (), "case", where=smooth.cell.condition(), unsolved=unsolved)]


def _independent_groups(smooth: Smooth) -> list[frozenset[str]]:
    groups = [frozenset([variable]) for variable in smooth.names]
    for part in (*terms_of(smooth.objective), *[side.margin for side in smooth.constraints]):
        linked = [group for group in groups if not group.isdisjoint(part.names)]
        if len(linked) > 1:
            groups = [group for group in groups if group not in linked] + [frozenset().union(*linked)]
    return groups


def _separately(solver: Solver, smooth: Smooth, groups: list[frozenset[str]]) -> list[Candidate]:
    """The cell is a product and log f a sum, which is finite throughout: so the suprema add."""
    offers = []
    for group in groups:
        names = tuple(variable for variable in smooth.names if variable in group)
        objective = add(*[term for term in terms_of(smooth.objective) if term.names & group])
        sides = [side for side in smooth.constraints if side.margin.names & group]
        condition = stated.all_of(*[side.condition() for side in sides])
        solver.steps.append(Step("separate", names, (objective,), condition))
        problem = Problem(stated.exp(objective), condition, names, smooth.problem.integers & group)
        offers.append(solver.solve(problem, on_polyhedron(problem, objective, sides)))
        if not offers[-1]:
            return []
    constant = add(*[term for term in terms_of(smooth.objective) if not term.names])
    found = []
    for parts in product(*offers):
        check_time()
        values = [part.value for part in parts]
        found.append(
            Candidate(
                INFINITY if INFINITY in values else add(constant, *values),
                tuple(move for part in parts for move in part.moves),
                parts[0].kind,
                marked=any(part.marked for part in parts),
                outside=any(part.outside for part in parts),
                proved=all(part.proved for part in parts),
            )
        )
    return found


def _by_eliminating(
    solver: Solver, smooth: Smooth, finder: Callable[[Smooth, str], Stationary | None], is_concave_domain: bool = False
) -> list[Candidate] | None:
    problem = smooth.problem
    plans: list[tuple[int, int, Stationary, dict[Constraint, Solvable]]] = []
    for variable in smooth.names:
        stationary = None if variable in problem.integers | problem.kept else finder(smooth, variable)
        sides = None if stationary is None else boundaries(smooth, variable)
        if stationary is not None and sides is not None:
            plans.append((stationary.cost + sum(roots.cost for roots in sides.values()), len(plans), stationary, sides))
            if plans[-1][0] <= 1:
                break
    is_tangled = len(set(smooth.names) - problem.kept) > 2 or (smooth.objective.has("exp") and not problem.kept)
    if not plans or (min(plans)[2].cost >= _DEAR_ELIMINATION and is_tangled):
        return None
    return Elimination(solver, smooth, *min(plans)[2:]).run(is_concave_domain=is_concave_domain)


def _by_search(solver: Solver, smooth: Smooth) -> list[Candidate]:
    solver.steps.append(smooth.step("search", "branch and bound"))
    search = Search(smooth, smooth.problem.floor)
    search.escapes = [variable for variable in smooth.names if boundaries(smooth, variable) is not None]
    found: list[Candidate] = []

    def is_unbounded() -> bool:
        found.extend(filter(None, [diverging_ray(solver, smooth)]))
        return bool(found)

    search.run(is_unbounded)
    if found:
        return found
    found = search.summits()
    found += smooth.on_faces(solver, search.faces(), floor_of(found, search.floor))
    for variable, direction in search.ends():
        floored = replace(smooth, problem=replace(smooth.problem, floor=floor_of(found, search.floor)))
        if (sides := boundaries(floored, variable)) is None:  # read anew, as an elimination may narrow the cell
            raise Unable("the sides of the region could not be followed to an end")
        found += Elimination(solver, floored, monotone(variable, direction), sides).run()
    if any(float_bounds(top.value)[1] >= search.floor and search.may_hide_a_ridge(top) for top in contenders(found)):
        raise Unable("the likelihood may be flat along a line from its highest point on a side of the region")
    return found
