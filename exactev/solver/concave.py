"""Concave problems: a stationary point is the global maximum, and a direction that never falls shows there is none."""

from contextlib import suppress
from dataclasses import replace
from functools import cached_property

import numpy as np

from exactev.analysis.curvature import is_concave
from exactev.analysis.systems import System
from exactev.constants import enclose
from exactev.constants.enclosure import float_bounds
from exactev.errors import Unable
from exactev.formula import stated
from exactev.formula.algebra import add, scale
from exactev.formula.forms import linear_form
from exactev.formula.graph import ONE, Node, name
from exactev.formula.programs import Floats, Program
from exactev.formula.rewrite import restate, substitute
from exactev.formula.rows import unroll
from exactev.region.first_cell import first_cell
from exactev.solver.active_set import constrained_summit, lone_summit
from exactev.solver.eliminate import Elimination, boundaries
from exactev.solver.members import at_sample
from exactev.solver.multinomial import multinomial_summit
from exactev.solver.outcome import Candidate, Move, Problem, Solver, contenders
from exactev.solver.recession import Direction, endless_direction
from exactev.solver.smooth import Smooth
from exactev.solver.stationary import monotone

_STEPS_BEFORE_DOUBT = 24


def concave_domain(smooth: Smooth) -> Smooth | None:
    """The objective on its convex domain, if it is proved concave there."""
    domain = smooth.domain
    return domain if domain is not None and is_concave(smooth.steady, domain.cell.signs) else None


class Concave:
    """A smooth problem whose objective is concave on `domain`."""

    def __init__(self, solver: Solver, smooth: Smooth, domain: Smooth) -> None:
        self.solver, self.smooth, self.domain = solver, smooth, domain

    @cached_property
    def is_constrained(self) -> bool:
        """False only if the cell is all of the domain."""
        return any(
            linear_form(side.margin) is None or self.domain.cell.signs(side.margin) & ~side.signs
            for side in self.smooth.soft
        )

    def by_relaxing(self) -> list[Candidate] | None:
        """From any point, f rises along the segment to the free maximum, until that leaves the cell through a face."""
        free = multinomial_summit(self.solver, self.smooth.objective, self.smooth.names)
        if free is None and self.is_constrained:
            free = lone_summit(self.solver, self.domain)
        point = None if free is None else free.point()
        if free is None or point is None:
            return None
        violated = self.smooth.violated(point)
        if not violated:
            return [free]
        self.solver.steps.append(self.smooth.step("concave", "concavity"))
        known_steps = len(self.solver.steps)
        with suppress(Unable):
            is_flat = any(linear_form(side.margin) for side in violated)
            summit = constrained_summit(self.solver, self.smooth, self.domain, free) if is_flat else None
            if summit is not None and (summit := self.smooth.from_closure(summit)).proved:
                return [summit]
        del self.solver.steps[known_steps:]
        curved = [side for side in self.smooth.constraints if linear_form(side.margin) is None and side not in violated]
        if not self.smooth.has_continuous_sides():
            return None
        found = self.smooth.on_faces(self.solver, violated + curved, self.smooth.problem.floor)
        return found if all(rival.proved for rival in contenders(found)) else None

    def without_curved_sides(self) -> list[Candidate] | None:
        """The supremum within the flat sides alone, if the curved ones hold all around the point where it is."""
        flat = [side for side in self.smooth.constraints if linear_form(side.margin) is not None]
        curved = [side.margin for side in self.smooth.constraints if side not in flat]
        if not curved:
            return None
        found = self.solver.solve(self.smooth.on(*[side.condition() for side in flat]))
        box = np.array(list(self.smooth.cell.float_box(self.smooth.names).values()))
        for point in [rival.limit_point() for rival in found]:
            if point is None:
                return None
            near = np.array([float_bounds(point[variable]) for variable in self.smooth.names])
            near = np.clip(near + 1e-9 * (1 + abs(near)) * [-1, 1], box[:, :1], box[:, 1:])
            if (Program(curved, self.smooth.names).intervals(near[None, :, 0], near[None, :, 1]).lo <= 0).any():
                return None
        return found

    @cached_property
    def system(self) -> System:
        return System.gradient_of(self.smooth.steady, self.smooth.names)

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
        return [Candidate(substitute(self.smooth.steady, point), moves, "critical point")]

    def endless_direction(self) -> tuple[Direction, int] | None:
        point, step = self.ascent
        return endless_direction(self.domain, self.start, [point] if step is None else [step, point])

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
