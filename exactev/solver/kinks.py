"""Maximising over the other parameters before splitting at the many kinks of one."""

from dataclasses import replace

from exactev.analysis.places import at_point
from exactev.formula import stated
from exactev.formula.distances import SUM, as_distances, sums_of_distances
from exactev.formula.graph import INFINITY, ONE, TRUE, ZERO, Node, name
from exactev.formula.rewrite import replace as replace_parts
from exactev.formula.rewrite import restate, substitute
from exactev.region.first_cell import conjuncts
from exactev.solver.outcome import Candidate, Move, Problem, Solver


def with_kinks_last(solver: Solver, problem: Problem) -> list[Candidate] | None:
    """The sum of distances stands as a name of its own while the others are eliminated. None if they cannot be."""
    sums = sums_of_distances(problem.formula)
    if len(sums) != 1 or problem.kept or problem.integers:
        return None
    (variable,) = sums[0].names
    formula = replace_parts(problem.formula, {sums[0]: name(SUM)}, build=restate)
    distances = as_distances(sums[0])
    known = stated.less(ZERO, name(SUM)) if distances and distances.is_positive else TRUE
    cases = solver.solve(
        Problem(
            formula, stated.all_of(known, problem.condition), (*problem.names, SUM), kept=frozenset([variable, SUM])
        )
    )
    if any(case.unsolved or any(move.variable == variable for move in case.moves) for case in cases):
        return None
    if any(case.marked and not case.attained for case in cases):  # the limit may stand for a plateau
        return None
    cases = [
        replace(case, where=stated.all_of(*[part for part in conjuncts(case.where) if part != known])) for case in cases
    ]
    return [candidate for case in cases for candidate in _of_case(solver, case, sums[0], variable)]


def _of_case(solver: Solver, case: Candidate, distances: Node, variable: str) -> list[Candidate]:
    value, where = (substitute(node, {SUM: distances}, build=restate) for node in (case.value, case.where))
    found = []
    for rival in solver.solve(Problem(ONE if value == INFINITY else stated.exp(value), where, (variable,))):
        point = rival.point()
        at_rival = Move(SUM, distances if point is None else at_point(point).value(distances))
        moves = (*[move for move in case.moves if move.variable != SUM], at_rival, *rival.moves)
        found.append(
            replace(
                rival,
                value=INFINITY if value == INFINITY else rival.value,
                moves=moves,
                marked=rival.marked or case.marked,
            )
        )
    return found
