"""Maximising over the other parameters before splitting at the many kinks of one."""

from dataclasses import replace

from exactev.analysis.places import at_point
from exactev.formula import stated
from exactev.formula.distances import SUM, as_distances, sums_of_distances
from exactev.formula.graph import INFINITY, TRUE, ZERO, Node, name
from exactev.formula.rewrite import replace as replace_parts
from exactev.formula.rewrite import restate, substitute
from exactev.proof.candidates import Candidate, Move
from exactev.proof.goals import FindPoint, Problem
from exactev.region.first_cell import conjuncts
from exactev.solver.rules import Attempt, Declined, Working, rule


@rule(
    "kinks last",
    "Suprema may be taken in any order. A sum of distances stands as a name of its own while the other parameters are "
    "eliminated, which leaves problems in one.",
    final=True,
)
def kinks_last(problem: Problem) -> Attempt:
    sums = sums_of_distances(problem.formula)
    if len(sums) != 1 or problem.integers:
        return Declined("f has no one sum of distances")
    (variable,) = sums[0].names
    formula = replace_parts(problem.formula, {sums[0]: name(SUM)}, build=restate)
    distances = as_distances(sums[0])
    known = stated.less(ZERO, name(SUM)) if distances and distances.is_positive else TRUE
    outer = Problem(formula, stated.all_of(known, problem.condition), (*problem.names, SUM))
    cases = yield outer.keeping(frozenset([variable, SUM]))
    is_stuck = any(case.unsolved or any(move.variable == variable for move in case.moves) for case in cases)
    if is_stuck or any(case.non_isolated and not case.attained for case in cases):  # a limit may stand for a plateau
        return Declined("the other parameters could not be eliminated")
    found = []
    for case in cases:
        where = stated.all_of(*[part for part in conjuncts(case.where) if part != known])
        found += yield from _of_case(replace(case, where=where), sums[0], variable)
    return found


def _of_case(case: Candidate, distances: Node, variable: str) -> Working[list[Candidate]]:
    value, where = (substitute(node, {SUM: distances}, build=restate) for node in (case.value, case.where))
    found = []
    for best in (
        yield FindPoint(where, (variable,)) if value == INFINITY else Problem(stated.exp(value), where, (variable,))
    ):
        point = best.point()
        at_best = Move(SUM, distances if point is None else at_point(point).value(distances))
        moves = (*[move for move in case.moves if move.variable != SUM], at_best, *best.moves)
        found.append(
            replace(
                best,
                value=INFINITY if value == INFINITY else best.value,
                moves=moves,
                non_isolated=best.non_isolated or case.non_isolated,
            )
        )
    return found
