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
from exactev.formula.algebra import NoValue, scale
from exactev.formula.derivative import derivative
from exactev.formula.forms import simplified
from exactev.formula.graph import FALSE, INFINITY, MINUS_INFINITY, ONE, TRUE, ZERO, Node, name
from exactev.formula.place import Place
from exactev.formula.rewrite import restate, substitute
from exactev.formula.signs import NULL, POSITIVE
from exactev.region.constraint import Constraint, sign_condition
from exactev.region.solutions import Solvable, solvable
from exactev.solver.outcome import Candidate, Move, Problem, Solver, Step, floor_of
from exactev.solver.smooth import Smooth, substitution_step
from exactev.solver.stationary import Stationary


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


class Elimination:
    def __init__(
        self, solver: Solver, smooth: Smooth, stationary: Stationary, sides: dict[Constraint, Solvable]
    ) -> None:
        self.solver, self.smooth, self.stationary, self.sides = solver, smooth, stationary, sides
        self.variable = stationary.variable
        self.floor = smooth.problem.floor

    def run(self, *, is_concave_domain: bool = False) -> list[Candidate]:
        """On the whole domain of a concave function, a stationary point needs no comparing with the ends."""
        cell = self.smooth.cell
        summits = self.stationary.points(cell)
        ends = [(side, *root) for side, roots in self.sides.items() for root in roots.solutions(cell)]
        self.others = [side.condition() for side in cell.constraints() if side not in self.sides]
        found: list[Candidate] = []
        for offered in self._branches(summits, ends):
            found += offered
            self.floor = floor_of(offered, self.floor)
            constant = not self.smooth.objective.names and not self.smooth.problem.kept
            if (constant or (is_concave_domain and summits)) and any(candidate.attained for candidate in offered):
                break
        if not self.stationary.is_flat:
            return found
        # With linear sides each section is one interval, for which one point is enough.
        skipped = all(len(roots.coefficients) == 2 for roots in self.sides.values())
        by_rest = {(rival.moves[skipped:], rival.where, rival.value): rival for rival in reversed(found)}
        return [self._free(candidate) for candidate in reversed(by_rest.values())]

    def _is_summit(self, candidate: Candidate, summits: list[tuple[Node, Node, Node | None]]) -> bool:
        """Whether a closed end is a stationary point as well, and so is offered already."""
        point = None if self.smooth.problem.kept or candidate.marked else candidate.point()
        for summit, _, _ in summits if point else ():
            with suppress(Unable, NoValue):
                if point and compare(at_point(point).value(summit), point[self.variable]) == 0:
                    return True
        return False

    def _branches(
        self, summits: list[tuple[Node, Node, Node | None]], ends: list[tuple[Constraint, Node, Node]]
    ) -> Iterator[list[Candidate]]:
        for point, valid, value in summits:
            yield self._at(point, valid, value, None)
        for side, point, valid in ends:
            if not side.strict and self.stationary.approaches:
                yield [rival for rival in self._at(point, valid, None, side) if not self._is_summit(rival, summits)]
        for direction in self.stationary.approaches:
            for side, point, valid in ends:
                if side.strict:
                    yield self._towards(Move(self.variable, point, direction), valid, side)
            yield self._towards(
                Move(self.variable, MINUS_INFINITY if direction > 0 else INFINITY, direction), TRUE, None
            )

    def _solve(self, objective: Node, conditions: list[Node], move: Move) -> list[Candidate]:
        condition = stated.all_of(*self.others, *conditions)
        if condition == FALSE:
            return []
        problem = self.smooth.problem.without(self.variable, stated.exp(objective), condition)
        return [candidate.after(move) for candidate in self.solver.solve(replace(problem, floor=self.floor))]

    def _at(self, point: Node, valid: Node, value: Node | None, met: Constraint | None) -> list[Candidate]:
        given, move = {self.variable: point}, Move(self.variable, point)
        conditions = [substitute(side.condition(), given, build=restate) for side in self.sides if side != met]
        if not point.names and any(not part.names and not at_point({}).holds(part) for part in (valid, *conditions)):
            return []
        try:
            objective = simplified(substitute(self.smooth.objective, given) if value is None else value)
        except NoValue:
            return []
        step = Step("profile", (self.variable,), (point, objective), valid, "reduction")
        self.solver.steps.append(step if met is None else substitution_step(move, met.margin))
        sides = [side for side in self.smooth.cell.constraints() if side != met]
        reduced = self.smooth.substituted(move, objective, sides, self.floor) if valid == TRUE else None
        if reduced is None:
            return self._solve(objective, [valid, *conditions], move)
        return [candidate.after(move) for candidate in self.solver.solve(reduced.problem, reduced)]

    def _towards(self, move: Move, valid: Node, met: Constraint | None) -> list[Candidate]:
        if move.target in self.stationary.beaten_ends:
            return []
        conditions = [valid]
        for side in sorted(self.sides, key=lambda side: side != met):
            try:
                conditions.append(self._holds_near(side, move, side == met))
            except NoValue:
                return []
            if conditions[-1] == FALSE:
                return []
        objective = self.smooth.objective
        if self.variable in objective.names:
            with suppress(Unable, NoValue):
                if (
                    limit(objective, self.variable, move.target, move.side, self.smooth.cell.known_sign)
                    == MINUS_INFINITY
                ):
                    return []
            names = tuple(sorted((objective.names | move.target.names) - {self.variable}))
            objective = Node("deferred", tuple(map(name, names)), DeferredLimit(objective, move, names))
        return [candidate for candidate in self._solve(objective, conditions, move) if candidate.kind != "zero"]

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

    def _free(self, candidate: Candidate) -> Candidate:
        """Where f does not depend on the parameter, any value of it in the cell serves."""
        rest = replace(candidate, moves=candidate.moves[1:])
        if candidate.moves[0].side == 0 or self.smooth.problem.kept:  # with kept names no point can be picked
            return replace(candidate, marked=True)
        point = None if candidate.outside else rest.point()
        if point is None:
            return candidate
        conditions = [substitute(side.condition(), point, build=restate) for side in self.sides]
        choices = self.solver.solve(Problem(ONE, stated.all_of(*conditions), (self.variable,)))
        return replace(rest, marked=True).after(*choices[0].moves)
