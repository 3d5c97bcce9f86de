"""Concave problems: a stationary point is the global maximum, and a direction that never falls shows there is none."""

from contextlib import suppress
from dataclasses import replace
from functools import cached_property

import numpy as np
from flint import fmpq

from exactev.analysis.curvature import AFFINE, curvature, is_concave
from exactev.analysis.systems import System
from exactev.arithmetic.linear import null_space
from exactev.arithmetic.rationals import from_float, nearest_float, simplest_between
from exactev.asymptotics import limit
from exactev.constants import enclose, sign
from exactev.errors import Unable
from exactev.formula import stated
from exactev.formula.algebra import NoValue, add, scale, subtract, terms_of
from exactev.formula.derivative import derivative
from exactev.formula.evaluate import Floats
from exactev.formula.forms import linear_form
from exactev.formula.graph import INFINITY, MINUS_INFINITY, ONE, Node, name, walk
from exactev.formula.rewrite import restate, substitute
from exactev.formula.rows import rows_of, unroll
from exactev.formula.signs import ANY
from exactev.region.first_cell import first_cell
from exactev.supremum.eliminate import Elimination, boundaries
from exactev.supremum.members import at_sample
from exactev.supremum.outcome import Candidate, Move, Problem, Solver, contenders
from exactev.supremum.smooth import Smooth
from exactev.supremum.stationary import monotone

Direction = list[fmpq]
_STEPS_BEFORE_DOUBT = 24
_TOLERANCES = [fmpq(1, 10**digits) for digits in (1, 2, 4, 8, 16)]  # the simplest direction that works is the one shown


def concave_domain(smooth: Smooth) -> Smooth | None:
    """The objective on its convex domain, if it is proved concave there."""
    domain = smooth.domain
    return domain if domain is not None and is_concave(smooth.tight, domain.cell.signs) else None


class Concave:
    """A smooth problem whose objective is concave on `domain`."""

    def __init__(self, solver: Solver, smooth: Smooth, domain: Smooth) -> None:
        self.solver, self.smooth, self.domain = solver, smooth, domain

    @cached_property
    def is_constrained(self) -> bool:
        return any(self.domain.cell.signs(side.margin) & ~side.signs for side in self.smooth.soft)

    def by_relaxing(self) -> list[Candidate] | None:
        """From any point, f rises along the segment to the free maximum, until that leaves the cell through a face."""
        if not self.is_constrained:
            return None
        try:
            free = self.solver.solve(self.domain.problem, self.domain)
        except Unable:
            return None
        point = free[0].point() if len(free) == 1 and free[0].attained and not free[0].marked else None
        if point is None:
            return None
        violated = self.smooth.violated(point)
        if not violated:
            return free
        curved = [side for side in self.smooth.constraints if linear_form(side.margin) is None and side not in violated]
        if not self.smooth.has_continuous_sides():
            return None
        self.solver.steps.append(self.smooth.step("concave", "concavity"))
        found = self.smooth.on_faces(self.solver, violated + curved, self.smooth.problem.floor)
        return found if all(rival.proved for rival in contenders(found)) else None

    @cached_property
    def system(self) -> System:
        return System.gradient_of(self.smooth.tight, self.smooth.names)

    @cached_property
    def start(self) -> dict[str, Node]:
        inner = at_sample(self.domain) or self.solver.solve(
            Problem(ONE, self.domain.problem.condition, self.smooth.names)
        )
        point = inner[0].point() if inner else None
        if point is None:
            raise Unable("no point was found to start from")
        return point

    @cached_property
    def ascent(self) -> tuple[Floats, Floats | None]:
        start = np.array([float(enclose(self.start[variable])) for variable in self.smooth.names])
        return self.system.climb(start, _STEPS_BEFORE_DOUBT)

    def by_newton(self) -> list[Candidate] | None:
        point, step = self.ascent
        found = None if step is not None else self._at_summit(point)
        if found is None and (way := self.endless_direction()) is not None:
            return self._along(*way)
        return found or self._at_summit(self.system.climb(point, 500)[0])

    def _at_summit(self, approximation: Floats) -> list[Candidate] | None:
        root = self.system.certify(approximation)
        point = {} if root is None else dict(zip(root.names, root.coordinates, strict=True))
        if root is None or self.smooth.violated(point):
            return None
        self.solver.steps.append(self.smooth.step("concave", "concavity"))
        moves = tuple(Move(variable, value) for variable, value in point.items())
        return [Candidate(substitute(self.smooth.tight, point), moves, "critical point")]

    def endless_direction(self) -> tuple[Direction, int] | None:
        """A direction along which log f is constant (0) or strictly rising (1) from every point of its domain."""
        names, slopes = self.smooth.names, self._slopes()
        if slopes is None:
            return None
        linear = [derivative(_linear_part(self.smooth.tight), variable) for variable in names]
        for direction in null_space(slopes, len(names)).values():
            tilt = sign(add(*[scale(d, slope) for d, slope in zip(direction, linear, strict=True)]))
            return [d * (tilt or 1) for d in direction], abs(tilt)
        rough = np.array([[nearest_float(entry) for entry in row] for row in slopes])
        step = self.ascent[1]
        for guess in [vector for vector in (step, self.ascent[0]) if vector is not None and vector.any()]:
            moved = abs(rough @ guess)
            still = [row for row, size in zip(slopes, moved, strict=True) if size <= 1e-5 * moved.max()]
            basis = null_space(still, len(names))
            for tolerance in _TOLERANCES if basis else ():
                weights = {free: _near(guess[free] / abs(guess).max(), tolerance) for free in basis}
                direction = [sum(weights[free] * basis[free][place] for free in basis) for place in range(len(names))]
                pushes = (rough @ [nearest_float(share) for share in direction]) * (rough @ guess)
                if (pushes[moved > 1e-5 * moved.max()] > 0).all() and self._rises_forever(direction):
                    return direction, 1
        return None

    def _slopes(self) -> list[list[fmpq]] | None:
        """The rational gradients of the affine forms through which the nonlinear terms depend on the parameters."""
        objective, names = self.smooth.tight, self.smooth.names
        nonlinear = subtract(objective, _linear_part(objective))
        rows = []
        for form in walk(nonlinear, into=lambda node: not _is_affine(node)):
            if form.names and _is_affine(form):
                slopes = [derivative(form, variable) for variable in names]
                columns = [list(rows_of(slope)) if slope.rows else [slope] * max(form.rows, 1) for slope in slopes]
                if any(entry.op != "number" for entries in columns for entry in entries):
                    return None
                rows += [[entry.data for entry in row] for row in zip(*columns, strict=True)]
        return rows

    def _sheared(self, direction: Direction) -> tuple[str, int, dict[str, Node]]:
        """Coordinates in which the direction is that of one parameter: its name, its way, and the old in the new."""
        pivot = max(range(len(direction)), key=lambda place: abs(direction[place]))
        lead = self.smooth.names[pivot]
        change = {
            variable: add(name(variable + "'"), scale(share / direction[pivot], name(lead)))
            for variable, share in zip(self.smooth.names, direction, strict=True)
            if share and variable != lead
        }
        return lead, 1 if direction[pivot] > 0 else -1, change

    def _in_sheared(self, smooth: Smooth, change: dict[str, Node]) -> Smooth | None:
        names = tuple(variable + "'" if variable in change else variable for variable in smooth.names)
        objective = substitute(unroll(smooth.objective), change)
        condition = substitute(smooth.cell.condition(), change, build=restate)
        found = first_cell(ONE, condition, frozenset())
        if found.logarithm is None or found.cell.alternatives:
            return None
        return Smooth(
            replace(smooth.problem, formula=stated.exp(objective), condition=condition, names=names),
            found.cell,
            objective,
        )

    def _rises_forever(self, direction: Direction) -> bool:
        """A concave function that is bounded below along a ray never falls along it."""
        names = self.smooth.names

        def slope(node: Node) -> Node:
            return add(*[scale(share, derivative(node, x)) for x, share in zip(names, direction, strict=True)])

        if any(sign(slope(side.margin)) < 0 for side in self.domain.constraints):
            return False
        lead = names[0]
        with suppress(Unable, NoValue):
            # All parallel rays of a concave function have one slope at infinity, so one ray decides.
            ray = {x: add(self.start[x], scale(share, name(lead))) for x, share in zip(names, direction, strict=True)}
            if limit(substitute(self.smooth.objective, ray), lead, INFINITY, -1) != MINUS_INFINITY:
                return sign(substitute(slope(self.smooth.objective), self.start)) > 0
        return False

    def _along(self, direction: Direction, rise: int) -> list[Candidate] | None:
        lead, way, change = self._sheared(direction)
        sheared = self._in_sheared(self.smooth, change)
        sides = None if sheared is None else boundaries(sheared, lead)
        if sheared is None or sides is None:
            return None
        self.solver.steps.append(self.smooth.step("concave", "concavity"))
        found = Elimination(self.solver, sheared, monotone(lead, way * rise), sides).run()
        if sheared.cell.alternatives:
            raise Unable("the sides of the region could not be followed along a direction")
        return [candidate.after(*[Move(*pair) for pair in change.items()]) for candidate in found]


def _is_affine(node: Node) -> bool:
    return curvature(node, lambda _: ANY) == AFFINE


def _linear_part(node: Node) -> Node:
    return add(*filter(_is_affine, terms_of(node)))


def _near(value: float, tolerance: fmpq) -> fmpq:
    exact = from_float(value)
    return simplest_between(exact - tolerance, exact + tolerance)
