"""Maximising over one parameter in closed form, for any values of the others.

For fixed others the cell is a union of intervals in this parameter, so the supremum is at a stationary point or at an
end: a root of a constraint, or an infinity. Each of these gives a problem with one parameter fewer. An end that is only
approached is put in as `end + epsilon`, as in the virtual substitution of Loos and Weispfenning.
"""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace

from exactev.analysis.places import at_point
from exactev.asymptotics import limit
from exactev.constants import compare
from exactev.errors import Unable
from exactev.formula import stated
from exactev.formula.algebra import NoValue, add, scale, subtract, terms_of
from exactev.formula.derivative import derivative
from exactev.formula.forms import simplified
from exactev.formula.functions import PERIODIC
from exactev.formula.graph import FALSE, INFINITY, MINUS_INFINITY, TRUE, ZERO, Node, kept_on_node, name, walk
from exactev.formula.place import Place
from exactev.formula.rewrite import restate, substitute
from exactev.formula.signs import NULL, POSITIVE
from exactev.proof.candidates import Candidate, Move, raised_incumbent
from exactev.proof.goals import FindPoint, Problem
from exactev.proof.steps import Profile
from exactev.region.cell import Splitter
from exactev.region.constraint import Constraint, sign_condition
from exactev.region.solutions import Solvable, solvable
from exactev.solver.cases import Case, best_of
from exactev.solver.rules import Attempt, Declined, Working, rule
from exactev.solver.smooth import Smooth, substitution
from exactev.solver.stationary import Stationary, algebraic_stationary

_DEAR = 8  # a general quadratic: its square root is worth having only with one parameter to go
_FEW = 6  # with more parameters, the first cheap plan is taken without weighing all
_LARGE = 200  # nodes; the coefficients of such a formula are better left unfactored
_NO_CLOSED_FORM = Declined("no parameter can be maximised out in closed form")
_Stationaries = list[tuple[Node, Node, Node | None]]
_Ends = list[tuple[Constraint, Node, Node]]


@rule(
    "elimination",
    "For fixed others the supremum over one parameter is at a stationary point or an end of the section. An open end "
    "counts only where the points beside it satisfy every constraint (virtual substitution). Here the stationary "
    "points are roots of polynomials, or there are none. A root of even multiplicity is passed over, as the score "
    "keeps its sign there.",
)
def elimination(smooth: Smooth) -> Attempt | Declined:
    if _waits_for_signs(smooth):
        return Declined("the signs of totals over rows are to be found first")
    return _by_eliminating(smooth, smooth.concave_domain is not None and smooth.fills_domain)


@rule(
    "elimination by cases",
    "The same where the coefficients are totals of unknown sign, which then become constraints; or where some names "
    "are kept, so that each case is a formula in those, with the condition under which it holds.",
)
def elimination_by_cases(smooth: Smooth) -> Attempt:
    if not smooth.problem.kept:
        return (yield from _by_eliminating(smooth)) if _waits_for_signs(smooth) else _NO_CLOSED_FORM
    unsolved = tuple(variable for variable in smooth.names if variable not in smooth.problem.kept)
    if unsolved and not isinstance(found := (yield from _by_eliminating(smooth)), Declined):
        return found
    return [Candidate(smooth.objective, (), "case", where=smooth.cell.condition(), unsolved=unsolved)]


def _waits_for_signs(smooth: Smooth) -> bool:
    in_totals = _names_in_totals(smooth.objective)
    is_large = bool(in_totals) or (len(smooth.names) == 2 and len(walk(smooth.objective)) > _LARGE)
    return is_large and (smooth.concave_domain is None or in_totals.issuperset(smooth.names))


@kept_on_node
def _names_in_totals(objective: Node) -> frozenset[str]:
    parts = walk(objective, into=lambda part: part.op != "total" and part.has("total"))
    return frozenset().union(*[part.names for part in parts if part.op == "total"])


def has_open_totals(objective: Node) -> bool:
    """Whether some total has parameters in it, so that the rows have no sufficient statistics."""
    return bool(_names_in_totals(objective))


def _by_eliminating(smooth: Smooth, is_concave_domain: bool = False) -> Attempt:
    problem = smooth.problem
    plans: list[tuple[int, int, Stationary, dict[Constraint, Solvable]]] = []
    is_large = len(smooth.names) > _FEW
    for variable in _least_tied_first(smooth) if is_large else smooth.names:
        stationary = None if variable in problem.integers | problem.kept else algebraic_stationary(smooth, variable)
        sides = None if stationary is None else boundaries(smooth, variable)
        if stationary is not None and sides is not None:
            plans.append((stationary.cost + sum(roots.cost for roots in sides.values()), len(plans), stationary, sides))
            if plans[-1][0] <= 1 or (is_large and plans[-1][0] < _DEAR):
                break
    is_tangled = len(set(smooth.names) - problem.kept) > 2 or (smooth.objective.has("exp") and not problem.kept)
    if not plans or (min(plans)[2].cost >= _DEAR and is_tangled):
        return _NO_CLOSED_FORM
    return (
        yield from Elimination(smooth, *min(plans)[2:]).run(is_whole_goal=True, is_concave_domain=is_concave_domain)
    )


def _least_tied_first(smooth: Smooth) -> list[str]:
    """The minimum-degree order: eliminating a parameter ties together all that share a term with it."""
    neighbours: dict[str, set[str]] = {variable: set() for variable in smooth.names}
    for names in {part.names for part in (*terms_of(smooth.objective), *[x.margin for x in smooth.constraints])}:
        for variable in names:
            neighbours[variable] |= names
    return sorted(smooth.names, key=lambda variable: len(neighbours[variable]))


@dataclass(frozen=True)
class DeferredLimit:
    """The data of a `deferred` node: a limit in one name, to be taken once the signs in the others can be told."""

    objective: Node
    move: Move
    names: tuple[str, ...]

    def resolve(self, values: Sequence[Node], place: Place) -> Node:
        given = dict(zip(self.names, values, strict=True))
        end = substitute(self.move.target, given)
        return limit(substitute(self.objective, given), self.move.variable, end, self.move.side, place.sign)


def boundaries(smooth: Smooth, variable: str) -> dict[Constraint, Solvable] | None:
    """The constraints on the variable, if each is a polynomial in it with closed-form roots."""
    found = {}
    for constraint in smooth.constraints:
        if variable in constraint.margin.names:
            roots = solvable(constraint.margin, variable)
            if roots is None or roots.atom.op != "name" or not roots.is_exact:
                return None
            found[constraint] = roots
    return found


def _has_point(found: list[Candidate]) -> bool:
    return any(candidate.attained for candidate in found)


class Elimination:
    def __init__(self, smooth: Smooth, stationary: Stationary, sides: dict[Constraint, Solvable]) -> None:
        self.smooth, self.stationary, self.sides = smooth, stationary, sides
        self.variable = stationary.variable
        self._roots, self.cell, self._rest = smooth.cell.split(self._read)

    def _read(self, cell: Splitter) -> tuple[_Stationaries, _Ends]:
        points = self.stationary.points(cell)
        ends = [(side, *root) for side, roots in self.sides.items() for root in roots.solutions(cell)]
        cell.pick_sides()
        return points, ends

    def run(self, *, is_whole_goal: bool = False, is_concave_domain: bool = False) -> Working[list[Candidate]]:
        smooth, found = self.smooth, []
        if self._roots is not None:
            cases: Iterator[Case] = filter(None, self._cases(*self._roots, is_concave_domain))
            if not smooth.objective.names and not smooth.problem.kept:  # any point will do
                cases = (case._replace(settles=_has_point) for case in cases)
            covering = smooth if is_whole_goal and not self._rest else None
            found = yield from best_of(cases, smooth.incumbent, covering=covering)
        if self.stationary.is_flat:
            found = yield from self._on_plateaus(found)
        if not self._rest:
            return found
        rest = [Case(smooth.on(other)) for other in self._rest]
        return found + (yield from best_of(rest, raised_incumbent(found, smooth.incumbent)))

    def _on_plateaus(self, found: list[Candidate]) -> Working[list[Candidate]]:
        # With linear sides each section is one interval, for which one point is enough.
        skipped = all(len(roots.coefficients) == 2 for roots in self.sides.values())
        by_rest = {(x.moves[skipped:], x.where, x.value): x for x in reversed(found)}
        freed = []
        for candidate in reversed(by_rest.values()):
            freed.append((yield from self._free(candidate)))
        return freed

    def _is_stationary(self, candidate: Candidate, points: _Stationaries) -> bool:
        """Whether a closed end is a stationary point as well, and so is offered already."""
        point = None if self.smooth.problem.kept or candidate.non_isolated else candidate.point()
        if not point:
            return False
        there = at_point(point)
        for stationary, valid, _ in points:
            with suppress(Unable, NoValue):
                if there.holds(valid) and compare(there.value(stationary), point[self.variable]) == 0:
                    return True
        return False

    def _cases(self, points: _Stationaries, ends: _Ends, is_concave_domain: bool) -> Iterator[Case | None]:
        for point, valid, value in points:
            case = self._at(point, valid, value, None)
            # On the whole domain of a concave function, a root that has no condition of its own is in the cell for an
            # open set of the others. A maximum on that set is a local one, and so global.
            yield case._replace(settles=_has_point) if case and is_concave_domain and valid == TRUE else case
        for side, point, valid in ends:
            if not side.strict and self.stationary.approaches and (case := self._at(point, valid, None, side)):
                yield case._replace(lift=lambda found: [x for x in found if not self._is_stationary(x, points)])
        for direction in self.stationary.approaches:
            for side, point, valid in ends:
                if side.strict:
                    yield self._towards(Move(self.variable, point, direction), valid, side)
            yield self._towards(
                Move(self.variable, MINUS_INFINITY if direction > 0 else INFINITY, direction), TRUE, None
            )

    def _reduced(self, objective: Node, conditions: list[Node]) -> Problem | None:
        others = [side.condition() for side in self.cell.constraints() if side not in self.sides]
        condition = stated.all_of(*others, *conditions)
        return (
            None if condition == FALSE else self.smooth.problem.without(self.variable, stated.exp(objective), condition)
        )

    def _at(self, point: Node, valid: Node, value: Node | None, met: Constraint | None) -> Case | None:
        given, move = {self.variable: point}, Move(self.variable, point)
        conditions = [substitute(side.condition(), given, build=restate) for side in self.sides if side != met]
        if not point.names and any(not part.names and not at_point({}).holds(part) for part in (valid, *conditions)):
            return None
        try:
            objective = self._tidied(substitute(self.smooth.objective, given) if value is None else value)
        except NoValue:
            return None
        step = Profile((self.variable,), point, objective, valid) if met is None else substitution(move, met.margin)
        sides = [side for side in self.cell.constraints() if side != met]
        smooth = self.smooth.substituted(move, objective, sides) if valid == TRUE else None
        reduced = smooth or self._reduced(objective, [valid, *conditions])
        return None if reduced is None else Case(reduced, (move,), step)

    def _tidied(self, objective: Node) -> Node:
        """Among many parameters only the terms that changed, as a common denominator would tie all of them together."""
        if len(self.smooth.names) <= _FEW:
            return simplified(objective)
        untouched = [term for term in terms_of(self.smooth.objective) if self.variable not in term.names]
        return add(simplified(subtract(objective, add(*untouched))), *untouched)

    def _towards(self, move: Move, valid: Node, met: Constraint | None) -> Case | None:
        conditions = [valid]
        for side in sorted(self.sides, key=lambda side: side != met):
            try:
                conditions.append(self._holds_near(side, move, side == met))
            except NoValue:
                return None
            if conditions[-1] == FALSE:
                return None
        objective = self.smooth.objective
        if self.variable in objective.names:
            names = tuple(sorted((objective.names | move.target.names) - {self.variable}))
            objective = Node("deferred", tuple(map(name, names)), DeferredLimit(objective, move, names))
            with suppress(Unable, NoValue):
                value = limit(self.smooth.objective, self.variable, move.target, move.side, self.cell.known_sign)
                if value == MINUS_INFINITY:
                    return None
                objective = value if value.has(*PERIODIC) else objective  # a deferred limit would hide its period
        reduced = self._reduced(objective, conditions)
        return (
            None
            if reduced is None
            else Case(reduced, (move,), lift=lambda found: [x for x in found if x.kind != "zero"])
        )

    def _holds_near(self, side: Constraint, move: Move, is_root: bool) -> Node:
        """The constraint holds close to the end just when the first of these terms that is not zero is positive."""
        polynomial = self.sides[side].coefficients
        if move.target.op == "infinity":
            terms = [scale(move.target.data**degree, part) for degree, part in enumerate(polynomial)][::-1]
        else:
            slopes = [side.margin]
            for _ in polynomial[1:]:
                slopes.append(scale(move.side, derivative(slopes[-1], self.variable)))
            terms = [substitute(slope, {self.variable: move.target}) for slope in slopes[is_root:]]
        condition = FALSE if side.strict else TRUE
        for term in reversed(terms):
            if term.op != "number":
                condition = stated.any_of(
                    sign_condition(term, POSITIVE), stated.all_of(sign_condition(term, NULL), condition)
                )
            elif term != ZERO:
                condition = TRUE if term.data > 0 else FALSE
        return condition

    def _free(self, candidate: Candidate) -> Working[Candidate]:
        """Where f does not depend on the parameter, any value of it in the cell serves."""
        rest = replace(candidate, moves=candidate.moves[1:])
        if candidate.moves[0].side == 0 or self.smooth.problem.kept:  # with kept names no point can be picked
            return replace(candidate, non_isolated=True)
        point = None if candidate.outside else rest.point()
        if point is None:
            return candidate
        conditions = [substitute(side.condition(), point, build=restate) for side in self.sides]
        choices = yield FindPoint(stated.all_of(*conditions), (self.variable,))
        return replace(rest, non_isolated=True).after(*choices[0].moves)
