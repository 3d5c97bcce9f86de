"""Maximising over the other parameters before splitting at the many kinks of one."""

from dataclasses import replace
from typing import NamedTuple

from flint import fmpq

from exactev.analysis.places import at_point
from exactev.errors import Unable
from exactev.formula import stated
from exactev.formula.algebra import add, scale, subtract
from exactev.formula.distances import SUM, as_distances, sums_of_distances
from exactev.formula.forms import with_sufficient_statistics
from exactev.formula.graph import INFINITY, ONE, ZERO, Node, name, number
from exactev.formula.rational import cancel
from exactev.formula.rewrite import replace as replace_parts
from exactev.formula.rewrite import restate, substitute
from exactev.formula.sums import collected, distributed, summed
from exactev.proof.candidates import Candidate, Move
from exactev.proof.goals import FindPoint, Problem
from exactev.region.first_cell import conjuncts
from exactev.region.kinked import kinked_cell, with_sizes
from exactev.solver.rules import Attempt, Declined, Working, rule

_BELOW, _ABOVE = "the sum of distances below", "the sum of distances above"
_STUCK = Declined("the other parameters could not be eliminated")


@rule(
    "kinks last",
    "Suprema may be taken in any order. A sum of distances, or its parts on each side, stand as names of their own "
    "while the other parameters are eliminated, which leaves problems in one.",
    final=True,
)
def kinks_last(problem: Problem) -> Attempt:
    if problem.integers or (found := _one_sum(problem.formula) or _two_sides(problem)) is None:
        return Declined("f has no one sum of distances")
    formula, variable, sums, known = found
    outer = Problem(formula, stated.all_of(*known, problem.condition), (*problem.names, *sums))
    try:
        cases = yield outer.keeping(frozenset([variable, *sums]))
    except Unable:  # the new names range over more than the sums do
        return _STUCK
    is_stuck = any(case.unsolved or any(move.variable == variable for move in case.moves) for case in cases)
    if is_stuck or any(case.non_isolated and not case.attained for case in cases):  # a limit may stand for a plateau
        return _STUCK
    candidates = []
    for case in cases:
        where = stated.all_of(*[part for part in conjuncts(case.where) if part not in known])
        candidates += yield from _of_case(replace(case, where=where), sums, variable)
    return candidates


class _InSums(NamedTuple):
    """f with new names, which stand for the `sums` in one variable, and of which the conditions `known` hold."""

    formula: Node
    variable: str
    sums: dict[str, Node]
    known: list[Node]


def _one_sum(formula: Node) -> _InSums | None:
    if len(sums := sums_of_distances(formula)) != 1:
        return None
    distances = as_distances(sums[0])
    known = [stated.less(ZERO, name(SUM))] if distances and distances.is_positive else []
    named = replace_parts(formula, {sums[0]: name(SUM)}, build=restate)
    return _InSums(named, min(sums[0].names), {SUM: sums[0]}, known)


def _two_sides(problem: Problem) -> _InSums | None:
    """Where the rows' kinks are lopsided, f holds the distances to the points below and to those above."""
    if (read := kinked_cell(problem.formula, problem.condition, problem.integers)) is None:
        return None
    whole = _one_sum(stated.exp(with_sizes(with_sufficient_statistics(distributed(read[1])))))
    if whole is None or not whole.known or whole.variable not in whole.formula.names:
        return None
    distances = as_distances(whole.sums[SUM])
    assert distances is not None
    signed = distances.line(name(whole.variable), lambda _: True)
    below, above = name(_BELOW), name(_ABOVE)
    place = scale(1 / distances.weights[-1], add(subtract(below, above), number(distances.moments[-1])))
    objective = substitute(whole.formula.args[0], {SUM: add(below, above), whole.variable: place})
    sums = {}
    for side, way in ((_BELOW, 1), (_ABOVE, -1)):
        terms = collected(objective, side, False)
        objective = summed({part: weight if part == ONE else cancel(weight) for part, weight in terms.items()})
        sums[side] = stated.mul(number(fmpq(1, 2)), stated.add(whole.sums[SUM], scale(way, signed)))
    known = [stated.at_most(ZERO, below), stated.at_most(ZERO, above), stated.less(ZERO, add(below, above))]
    return _InSums(stated.exp(objective), whole.variable, sums, known)


def _of_case(case: Candidate, sums: dict[str, Node], variable: str) -> Working[list[Candidate]]:
    value, where = (substitute(node, sums, build=restate) for node in (case.value, case.where))
    found = []
    for best in (
        yield FindPoint(where, (variable,)) if value == INFINITY else Problem(stated.exp(value), where, (variable,))
    ):
        point = best.point()
        at_best = [Move(x, own if point is None else at_point(point).value(own)) for x, own in sums.items()]
        moves = (*[move for move in case.moves if move.variable not in sums], *at_best, *best.moves)
        found.append(
            replace(
                best,
                value=INFINITY if value == INFINITY else best.value,
                moves=moves,
                non_isolated=best.non_isolated or case.non_isolated,
            )
        )
    return found
