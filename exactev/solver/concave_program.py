"""A concave log f under linear constraints on every row, as where a link must keep each mean in its range."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from flint import fmpq, fmpq_mat

from exactev.analysis.curvature import is_concave
from exactev.analysis.systems import Derivatives, System
from exactev.constants import enclose
from exactev.constants.points import from_floats
from exactev.errors import Unable
from exactev.formula import stated
from exactev.formula.algebra import NoValue
from exactev.formula.forms import as_polynomial, expanded_arguments, linear_form, without_exponentials
from exactev.formula.graph import ZERO, Node
from exactev.formula.programs import Floats
from exactev.formula.rewrite import substitute
from exactev.formula.rows import rows_of
from exactev.formula.signs import ANY, NULL, POSITIVE, possible_signs
from exactev.local.interior_point import BARRIER_WEIGHTS, Polyhedron
from exactev.local.optimality import Optimality
from exactev.local.pieces import Piece
from exactev.proof.candidates import Candidate, Standing
from exactev.proof.goals import Problem
from exactev.region.cell import Cell
from exactev.region.constraint import Constraint, sign_condition
from exactev.region.first_cell import conjuncts, sole_cell
from exactev.region.row_conditions import on_every_row
from exactev.region.unsplit import Unsplit, read_unsplit
from exactev.solver.reductions.nested import Nested, nestings

_FEW_SIDES = 12  # the cells cope with so many, and may give closed forms
_FEW_ON_A_LINE = 100  # the same for the rules in one parameter


@dataclass(frozen=True)
class ConcaveProgram:
    """The objective is analytic and concave where the `sides` hold and the `domain`'s margins are positive. f has no
    value where one of those is negative. With `nested`, the objective is the fit that a further parameter weighs."""

    objective: Node
    names: tuple[str, ...]
    sides: list[Constraint]
    domain: list[Node]
    nested: Nested | None

    @cached_property
    def _constraints(self) -> list[Constraint]:
        """The domain's come first."""
        own = set(self.domain)
        return [*[Constraint(x, True) for x in self.domain], *[x for x in self.sides if x.margin not in own]]

    @cached_property
    def _polyhedron(self) -> Polyhedron:
        return Polyhedron([side.margin for side in self._constraints], self.names)

    @cached_property
    def _system(self) -> System:
        return System.gradient_of(self.objective, self.names)

    @cached_property
    def _central_path(self) -> list[Floats]:
        path = [self._polyhedron.inner_point()]
        for weight in BARRIER_WEIGHTS:
            path.append(self._polyhedron.centre(self._system.at, weight, path[-1]))
        return path

    def maximum(self) -> tuple[Candidate, Problem | None]:
        """A strict local maximum of a concave function is its only one. It comes with its `_face`."""
        start, *_, before, last = self._central_path
        active = self._active(before, last, self._system.at(last)[0])
        proof, is_inside = self._proved(self.objective, [], active, last)
        if not is_inside and not all(x.sign_at(from_floats(self.names, start)) > 0 for x in self._constraints):
            raise Unable("the region was not proved to have an inside")
        best = Candidate.at(proof.point, proof.logarithm, "point" if active else "critical point")
        return best if is_inside else replace(best, standing=Standing.IN_CLOSURE), self._face(active, proof)

    def extreme(self, line: Node, excess: Node) -> tuple[Node, Problem | None]:
        """The greatest value of a linear formula where the objective's excess over a level is not negative; and its
        `_face`."""
        slopes, system = Polyhedron([line], self.names).normals[0], System.gradient_of(excess, self.names)
        path = [self._central_path[-2]]
        if (spread := self._spread(slopes, path[0])) is None:
            raise Unable("the maximum is too flat")
        for weight in BARRIER_WEIGHTS:
            path.append(self._polyhedron.centre(_tilted(system, slopes / spread, weight), weight / 100, path[-1]))
        gradient = _tilted(system, slopes / spread, BARRIER_WEIGHTS[-1])(path[-1])[0]
        active = self._active(path[-2], path[-1], gradient)
        proof, is_inside = self._proved(line, [excess], active, path[-1])
        if not is_inside:
            raise Unable("the end of the set is on an open side of the region")
        return proof.logarithm, self._face(active, proof)

    def _face(self, active: list[Node], proof: Optimality) -> Problem | None:
        """The objective where the active constraints are equations, and the other slanted sides are left out. By
        concavity it has the same optimum, which other rules may put in closed form. None if they might be slow."""
        is_line = len(self.names) - len(active) == 1 and len(self.domain) <= _FEW_ON_A_LINE
        if not is_line and (self.domain or not is_concave(self.objective, Cell().signs)):
            return None
        bounds = [x for x in self.sides if len(x.margin.names) == 1 and x.margin not in active]
        # An open bound that the point may lie on is closed.
        kept = [replace(x, strict=x.strict and enclose(substitute(x.margin, proof.point)) > 0) for x in bounds]
        kept += [Constraint(x, True) for x in self.domain]
        condition = stated.all_of(*[sign_condition(x, NULL) for x in active], *[x.condition() for x in kept])
        return Problem(stated.exp(self.objective), condition, self.names)

    def _spread(self, slopes: Floats, point: Floats) -> float | None:
        spreads = self._system.spreads(point)
        return None if spreads is None else float(abs(slopes) @ spreads)

    def _active(self, before: Floats, last: Floats, gradient: Floats) -> list[Node]:
        places = self._polyhedron.active(before, last, gradient)
        if any(place < len(self.domain) for place in places):
            raise Unable("log f rises to an edge of its domain")
        return [self._constraints[place].margin for place in places]

    def _proved(
        self, objective: Node, curved: list[Node], active: list[Node], guess: Floats
    ) -> tuple[Optimality, bool]:
        """The local maximum under the active constraints, which meets the others; and whether it is in the region."""
        try:
            proof = Optimality(Piece(objective, ()), [(x, "<=") for x in (*curved, *active)], self.names, guess)
            proof.prove()
        except NoValue:
            raise Unable("the maximum lies too close to a side on which log f is singular") from None
        is_inside, follows = True, _span_of(active, self.names)
        for place, side in enumerate(self._constraints):
            found = 0 if follows(side.margin) else side.sign_at(proof.point)
            if found < (place < len(self.domain)):
                raise Unable("the proposed maximum is outside the region")
            is_inside &= found >= side.strict
        return proof, is_inside


def _tilted(excess: System, slopes: Floats, weight: float) -> Derivatives:
    """The linear function, with a barrier for the excess."""

    def at(point: Floats) -> tuple[Floats, Floats, float]:
        gradient, hessian, height = excess.at(point)
        push = gradient / height
        barrier_hessian = hessian / height - push[:, None] * push
        return slopes + weight * push, weight * barrier_hessian, slopes @ point + weight * np.log(height)

    return at


def _span_of(lines: Sequence[Node], names: Sequence[str]) -> Callable[[Node], bool]:
    """Tells whether a line is one of these, or a rational combination of them, and so is zero where they are."""

    def row(line: Node) -> list[fmpq] | None:
        slopes, offset = linear_form(line) or ({}, ZERO)
        return [*[slopes.get(x, fmpq(0)) for x in names], offset.data] if offset.op == "number" else None

    rows = list(filter(None, map(row, lines)))
    rank = fmpq_mat(rows).rank() if rows else 0
    return lambda line: line in lines or bool(rows and (own := row(line)) and fmpq_mat([*rows, own]).rank() == rank)


def concave_program(problem: Problem) -> ConcaveProgram | None:
    if problem.integers or problem.kept or not problem.formula.has("total", "product"):
        return None
    parts = conjuncts(problem.condition)
    bounds = [part for part in parts if len(part.names) < 2 and not part.has("total")]
    relations = [on_every_row(part) or part for part in parts if part not in bounds]
    if sum(x.rows or 1 for x in relations) <= _FEW_SIDES or any(x.op not in ("<", "<=") for x in relations):
        return None
    cell = sole_cell(stated.all_of(*bounds))
    if cell is None or not cell.is_polyhedron() or (read := read_unsplit(problem.formula, cell)) is None:
        return None
    sides = [(_lines(as_polynomial(relation)), relation.op == "<") for relation in relations]
    if (found := _domain(read, cell)) is None or not all(lines for lines, _ in sides):
        return None
    domain, signs = found
    slanted = [Constraint(line, strict) for lines, strict in sides for line in lines or ()]
    tied = frozenset().union(*[line.names for line in domain], *[relation.names for relation in relations])
    for nested in (None, *[x for x in nestings(problem, cell, read.logarithm) if tied.isdisjoint(x.outer.names)]):
        names, fit = (problem.names, read.logarithm) if nested is None else (nested.inner.names, nested.fit)
        if is_concave(fit, signs) or is_concave(expanded_arguments(fit), signs):
            own = [side for side in cell.constraints() if side.margin.names <= set(names)]
            return ConcaveProgram(fit, names, list(dict.fromkeys([*own, *slanted])), domain, nested)
    return None


def _lines(margin: Node | None) -> list[Node] | None:
    """Its rows, if each is linear."""
    try:
        rows = [] if margin is None else list(dict.fromkeys(rows_of(margin))) if margin.rows else [margin]
    except NoValue:  # as 1/(a x) has none where x = 0
        return None
    return rows if rows and all(map(linear_form, rows)) else None


def _domain(read: Unsplit, cell: Cell) -> tuple[list[Node], Callable[[Node], int]] | None:
    """Lines that are positive wherever f has a value, but for their zeros; and the signs of formulas there."""
    unknown = [part for part in read.positive if cell.signs(part) != POSITIVE]
    lines = {part: found for part in unknown if (found := _lines(without_exponentials(part) or part))}

    def signs(node: Node) -> int:
        return possible_signs(node, lambda x: POSITIVE if x in lines else ANY if x.rows and x.names else cell.signs(x))

    if any(signs(part) != POSITIVE for part in unknown) or any(signs(part) & NULL for part in read.nonzero):
        return None
    return list(dict.fromkeys(line for found in lines.values() for line in found)), signs
