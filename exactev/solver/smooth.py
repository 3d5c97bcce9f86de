"""A smooth problem: log f on one cell."""

import math
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from exactev.analysis.curvature import is_concave
from exactev.arithmetic.rationals import from_float
from exactev.constants import enclose
from exactev.constants.enclosure import float_bounds
from exactev.constants.points import from_floats, in_balls
from exactev.formula import stated
from exactev.formula.algebra import NoValue, add, factors_of, primitive, scale, split_exponent, terms_of
from exactev.formula.derivative import derivative
from exactev.formula.differences import differences
from exactev.formula.evaluate import balls
from exactev.formula.forms import (
    for_intervals,
    linear_form,
    regularity_checks,
    singular_parts,
    without_exponentials,
)
from exactev.formula.graph import ONE, TRUE, Node
from exactev.formula.grouping import SMALLEST_STATED_GROUP
from exactev.formula.programs import Floats
from exactev.formula.rational import univariate
from exactev.formula.rewrite import substitute
from exactev.formula.rows import bounding_rows
from exactev.formula.signs import NEGATIVE, NON_ZERO, NULL, POSITIVE
from exactev.proof.candidates import Candidate, Move, Standing
from exactev.proof.goals import Problem
from exactev.proof.steps import Substitution
from exactev.region.cell import Cell, Splitter, Surface
from exactev.region.constraint import Constraint, sign_condition
from exactev.region.first_cell import first_cell, sole_cell
from exactev.region.sign_oracle import SignOracle

_HIGHEST_DEGREE = 4


@dataclass(frozen=True)
class Smooth:
    """`objective` is log f throughout `cell`, which is the region of `problem`."""

    problem: Problem
    cell: Cell
    objective: Node

    @staticmethod
    def of(outline: Problem, cell: Cell, objective: Node) -> "Smooth":
        """With the names and the incumbent of the outline."""
        return Smooth(replace(outline, formula=stated.exp(objective), condition=cell.condition()), cell, objective)

    @property
    def names(self) -> tuple[str, ...]:
        return self.problem.names

    @property
    def incumbent(self) -> float:
        return self.problem.incumbent

    def with_incumbent(self, incumbent: float) -> "Smooth":
        return self if incumbent == self.incumbent else replace(self, problem=self.problem.with_incumbent(incumbent))

    @cached_property
    def constraints(self) -> list[Constraint]:
        return self.cell.constraints()

    @cached_property
    def tight(self) -> Node:
        return for_intervals(self.objective)

    @property
    def steady(self) -> Node:
        """For work at single points: the tight form only where it averts overflow, or gathers many terms."""
        is_plain = not self.objective.has("exp", "erfc") and len(terms_of(self.objective)) < SMALLEST_STATED_GROUP
        return self.objective if is_plain else self.tight

    @cached_property
    def singular(self) -> list[Node]:
        return singular_parts(self.objective)

    @cached_property
    def _singular_signs(self) -> list[Node]:
        """The singular parts as the cell has them."""
        return [part for whole in self.singular for part in self._deciding(whole)]

    def _deciding(self, part: Node) -> Sequence[Node]:
        """Formulas that keep their signs just where this one does."""
        if (exponent := without_exponentials(part)) is not None and linear_form(exponent):
            return [exponent]
        if found := differences(part):
            return [factor for factor in found[-1].sign_factors if factor.op != "number"]
        ends = bounding_rows(part) if part.rows and part.names else None
        lines = [split_exponent(factor)[0] for end in ends or () for factor in factors_of(end) if factor.names]
        if ends and all(map(linear_form, lines)) and self.cell.signs(part) in (POSITIVE, NEGATIVE):
            return lines
        return [exponent or part]

    @cached_property
    def soft(self) -> list[Constraint]:
        """The constraints that the objective does not need in order to have a value."""
        needed = {primitive(part)[1] for part in self._singular_signs}
        return [limit for limit in self.constraints if primitive(limit.margin)[1] not in needed]

    def on(self, *conditions: Node) -> Problem:
        """The same objective on another region."""
        return replace(self.problem, formula=stated.exp(self.objective), condition=stated.all_of(*conditions))

    def violated(self, point: Mapping[str, Node]) -> list[Constraint]:
        return [limit for limit in self.constraints if limit.sign_at(point) < limit.strict]

    def float_ends(self) -> tuple[Floats, Floats]:
        """The lower and the upper corner of a box around the cell."""
        lo, hi = np.array(list(self.cell.float_box(self.names).values())).T
        return lo, hi

    def attained_value(self, point: Floats) -> float:
        """The incumbent, or log f at the point if that is in the cell and higher."""
        exact = from_floats(self.names, point)
        with suppress(NoValue):
            if not self.violated(exact):
                return max(self.incumbent, float_bounds(substitute(self.objective, exact))[0])
        return self.incumbent

    def beside(self, side: Constraint) -> list[Constraint]:
        """The other constraints, on the closure of the cell."""
        others = [limit for limit in self.constraints if limit.margin != side.margin]
        return [replace(limit, strict=False) if limit in self.soft else limit for limit in others]

    def face(self, side: Constraint) -> Problem:
        """The closure of the cell, where one soft constraint is an equation."""
        return self.on(*[limit.condition() for limit in self.beside(side)], sign_condition(side.margin, NULL))

    def substituted(self, move: Move, objective: Node, constraints: list[Constraint]) -> "Smooth | None":
        """The problem with a formula put for one parameter, if it is plainly a smooth one again."""
        if linear_form(move.target) is None and not (len(self.names) == 2 and _is_rational(move.target)):
            return None
        given = {move.variable: move.target}
        try:
            margins = [Constraint(substitute(side.margin, given), side.strict) for side in constraints]
        except NoValue:
            return None
        return on_polyhedron(self.problem.without(move.variable, ONE, TRUE), objective, margins)

    def has_continuous_sides(self) -> bool:
        """Whether each constraint has a value all over the cell's closure, so that the faces cover its boundary."""
        parts = [part for side in self.constraints for part in singular_parts(side.margin)]
        outline = SignOracle.of_box(self.cell.float_box(self.names)) if parts else self.cell
        return not any(outline.structural_signs(part) & NULL and part not in self.singular for part in parts)

    def from_closure(self, candidate: Candidate) -> Candidate:
        """Settle whether a point of the relaxed cell is in the cell, or at least a limit of its points."""
        point = candidate.point()
        if not any(limit.strict for limit in self.soft):
            return candidate
        if point is not None and not self.violated(point):
            return replace(candidate, standing=Standing.IN_REGION)
        is_flat = self.cell.is_polyhedron_with_points()
        if point is None and is_flat:
            return replace(candidate, standing=max(candidate.standing, Standing.IN_CLOSURE))
        end = point or candidate.limit_point()
        reachable = end is not None and self.is_continuous_at(end) and (is_flat or self._has_way_in(end))
        return replace(candidate, standing=Standing.IN_CLOSURE if reachable else Standing.BOUND)

    def is_continuous_at(self, point: Mapping[str, Node]) -> bool:
        return all(value.is_finite() for value in balls(regularity_checks(self.singular), in_balls(point)))

    def tight_at(self, point: Mapping[str, Node]) -> list[Node]:
        return [limit.margin for limit in self.constraints if limit.sign_at(point) == 0]

    def _has_way_in(self, point: Mapping[str, Node]) -> bool:
        """Whether some direction raises every constraint that is tight at the point."""
        if any(limit.sign_at(point) < 0 for limit in self.constraints) or not self.has_continuous_sides():
            return False
        try:
            slopes = [[substitute(derivative(side, x), point) for x in self.names] for side in self.tight_at(point)]
        except NoValue:
            return False
        rough = np.array([[float(enclose(slope)) for slope in row] for row in slopes])
        if not slopes or not np.isfinite(rough).all():
            return not slopes
        direction = np.linalg.lstsq(rough, np.linalg.norm(rough, axis=1))[0]
        rises = [add(*[scale(from_float(d), slope) for d, slope in zip(direction, row, strict=True)]) for row in slopes]
        return all(enclose(rise) > 0 for rise in rises)

    @cached_property
    def domain(self) -> "Smooth | None":
        """The objective on all of its domain around the cell, if that is a polyhedron."""
        signs = {}
        for part in self._singular_signs:
            signs[part] = (self.cell if linear_form(part) else Cell()).signs(part)
            if signs[part] & NULL:
                return None
        if not self.soft and self.cell.is_polyhedron():
            return self.with_incumbent(-math.inf)
        cell = Splitter()
        try:
            for part in filter(linear_form, signs):
                cell.require(part, signs[part], "")
        except NoValue:  # the cell is empty, unknown to itself, so its signs contradict each other
            return None
        return Smooth.of(self.problem.with_incumbent(-math.inf), cell.cell(), self.objective)

    @cached_property
    def concave_domain(self) -> "Smooth | None":
        """The domain, if the parameters are real and the objective is proved concave there, but is not a constant."""
        domain = self.domain if self.objective.names and not self.problem.integers else None
        return domain if domain is not None and is_concave(self.steady, domain.cell.signs) else None

    @cached_property
    def fills_domain(self) -> bool:
        domain = self.domain
        return domain is not None and all(
            linear_form(limit.margin) and not domain.cell.signs(limit.margin) & ~limit.signs for limit in self.soft
        )


@dataclass(frozen=True)
class OnSurface(Smooth):
    """The region of `problem` is the part of the cell where `equation` is zero."""

    equation: Node


def sole_smooth(problem: Problem) -> Smooth | None:
    """The problem in real parameters as a smooth one, if its region is one cell."""
    first = None if problem.integers else first_cell(problem.formula, problem.condition, frozenset())
    if first is None or first.logarithm is None or first.alternatives or first.equation is not None:
        return None
    return Smooth.of(problem, first.cell, first.logarithm[1]) if first.logarithm[0] > 0 else None


def on_polyhedron(outline: Problem, objective: Node, constraints: list[Constraint]) -> Smooth | None:
    """The smooth problem in the outline's names, without reading its formula anew. That is possible when the
    constraints leave a polyhedron, on which the objective's singular parts are nowhere zero."""
    parts = singular_parts(objective)
    if outline.kept or outline.integers or not outline.names:
        return None
    margins = [side.margin for side in constraints]
    if not all(linear_form(node) or (len(outline.names) == 1 and _is_rational(node)) for node in (*parts, *margins)):
        return None
    cell = Splitter()
    try:
        for side in sorted(constraints, key=lambda side: (linear_form(side.margin) is None, len(side.margin.names))):
            for pole in singular_parts(side.margin):
                cell.require(pole, NON_ZERO, "")
            cell.require(side.margin, side.signs, "")
    except (Surface, NoValue):
        return None
    if cell.alternatives or not cell.is_polyhedron():
        return None
    if any(cell.signs(part) not in (POSITIVE, NEGATIVE) for part in parts):
        return None
    return Smooth.of(outline, cell.cell(), objective)


def as_smooth(problem: Problem, objective: Node) -> Smooth | Problem:
    """For an objective that is known to be analytic on the region: a smooth problem, if that is a polyhedron."""
    cell = None if problem.integers else sole_cell(problem.condition)
    return Smooth.of(problem, cell, objective) if cell is not None and cell.is_polyhedron_with_points() else problem


def _is_rational(node: Node) -> bool:
    return len(node.names) == 1 and univariate(node, min(node.names), _HIGHEST_DEGREE) is not None


def substitution(move: Move, equation: Node) -> Substitution:
    return Substitution((move.variable,), move.target, sign_condition(equation, NULL))
