"""Climbing a stated formula where a condition holds, across its pieces and whole numbers, and proving the end."""

import math
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import groupby

import numpy as np

from exactev.analysis.places import at_point, logarithm_at
from exactev.constants import compare, enclose
from exactev.constants.enclosure import float_bounds
from exactev.constants.points import rough
from exactev.errors import Unable
from exactev.formula.algebra import NoValue
from exactev.formula.graph import MINUS_INFINITY, Node
from exactev.formula.programs import Floats
from exactev.local.climbing import Climb, Climber
from exactev.local.constraints import Grid, Outline, active_constraints, branch_at, branches, grids
from exactev.local.optimality import Optimality
from exactev.local.pieces import Near, Piece, Point, exact_point, piece_at, prepared
from exactev.local.starts import data_values, moved_inside, scattered

_TOLERANCES = (1e-14, 1e-8, 1e-5)
_MOST_PIECES, _LEAST_REACH = 60, 1e-6
_SAMPLES, _PIECES_EXPLORED, _MOST_UNFINISHED = 24, 4, 8
_FARTHEST_WHOLE = 2**62


class AtOpenEdge(Unable):
    """f rises towards a point that is not in the region."""


@dataclass(frozen=True, eq=False)
class End:
    """Where a climb in one branch of the region ended: the real parameters in floats, and the `wholes` exactly."""

    branch: tuple[Node, ...]
    names: tuple[str, ...]
    wholes: Point
    climb: Climb
    climber: Climber | None = None

    @property
    def point(self) -> Point:
        return exact_point(self.names, self.climb.point) | self.wholes

    def neighbours(self) -> Iterator[tuple[str, Node]]:
        """Each whole-number parameter, with its values one step up and one step down."""
        return ((x, grid.moved(self.wholes[x], way)) for x, grid in grids(self.branch).items() for way in (1, -1))


class Landscape:
    """A stated likelihood in some names, where a condition holds."""

    def __init__(self, formula: Node, condition: Node, names: tuple[str, ...]) -> None:
        self.formula, self.condition, self.names = formula, condition, names
        self._climbers: dict[tuple[Node, ...], Climber] = {}

    def logarithm(self, point: Point) -> Node:
        return logarithm_at(self.formula, self.condition, point)

    def _climber(self, end: End) -> Climber | None:
        """For the piece at the end's point, or None if f is not positive there."""
        point = exact_point(end.names, end.climb.point)
        try:
            objective = prepared(
                self.formula, piece_at(self.formula, point, end.wholes, None).objective, for_floats=True
            )
        except (NoValue, Unable):
            return None
        outline = Outline.of(end.branch, point, end.wholes)
        key = objective, *outline.margins, *outline.equations, *end.branch, *end.wholes.values()
        if key not in self._climbers:
            self._climbers[key] = Climber(
                objective, end.names, outline.lo, outline.hi, outline.margins, outline.equations
            )
        return self._climbers[key]

    def _placed(self, end: End, point: Floats) -> End:
        """At this point, with the piece and the height that f has there."""
        end = replace(end, climb=Climb(point, -math.inf, False))
        climber = self._climber(end)
        height = -math.inf if climber is None else float(climber.ascent.heights(point[None])[0])
        return replace(end, climb=Climb(point, height, False), climber=climber)

    def _start(self, end: End) -> End:
        """At the end's point or, if f is zero or singular there, just beside it."""
        point = end.climb.point
        placed = self._placed(end, point)
        if placed.climb.height == -math.inf and len(point):
            outline = Outline.of(end.branch, exact_point(end.names, point), end.wholes)
            inward = scattered(outline.lo, outline.hi, np.ones(1), 1)[0]
            point = point.clip(outline.lo, outline.hi)
            for share in (0, 1e-6):
                trial = (point + share * (inward - point))[None]
                trial = moved_inside(trial, end.names, outline.lo, outline.hi, outline.margins)[0]
                if (placed := self._placed(end, trial)).climb.height > -math.inf:
                    break
        return placed

    def _climb_reals(self, end: End) -> End:
        """Each piece is climbed as if it went on. Where f then fails to rise, the climb's reach is cut."""
        if not end.names:
            height = float(enclose(self.logarithm(end.wholes)))
            return replace(end, climb=Climb(end.climb.point, height, True))
        wholly = [part for part in end.branch if part.names <= set(end.wholes)]
        if not all(map(at_point(end.wholes).holds, wholly)):
            return replace(end, climb=Climb(end.climb.point, -math.inf, False))
        end = self._start(end)
        if end.climber is not None and end.climb.height > -math.inf and not self._has_cases:
            return replace(end, climb=end.climber.climb(end.climb.point[None])[0])
        reach = math.inf
        for _ in range(_MOST_PIECES):
            if end.climber is None or end.climb.height == -math.inf or reach < _LEAST_REACH:
                break
            here = end.climb.point
            (climb,) = end.climber.around(here, reach * (abs(here) + 1)).climb(here[None])
            trial, moved = self._placed(end, climb.point), (abs(climb.point - here) / (abs(here) + 1)).max()
            if trial.climber is end.climber and moved < reach / 2:
                return replace(end, climb=climb)
            end, reach = (trial, 2 * reach) if trial.climb.height > end.climb.height else (end, min(moved, 4) / 4)
        return end

    @property
    def _has_cases(self) -> bool:
        return self.formula.has("piecewise", "lookup") or self.condition.has("piecewise", "abs", "min", "max")

    def climb(self, end: End) -> End:
        """Whole numbers move one at a time, by steps that double and then halve, and the reals follow each move."""
        end, lattices, has_moved = self._climb_reals(end), grids(end.branch), True
        while has_moved:
            has_moved = False
            for x, grid in lattices.items():
                step = 1
                while step:
                    trials = (self._climb_reals(_stepped(end, x, grid, way * step)) for way in (1, -1))
                    better = next((trial for trial in trials if self._is_higher(trial, end)), None)
                    end, step = (end, step // 2) if better is None else (better, 2 * step)
                    has_moved |= better is not None and len(lattices) > 1
                    if step > _FARTHEST_WHOLE:
                        return end
        return end

    def _is_higher(self, first: End, second: End) -> bool:
        if first.names:
            return first.climb.height > second.climb.height
        return compare(self.logarithm(first.wholes), self.logarithm(second.wholes)) > 0

    def _at(self, branch: tuple[Node, ...], values: Floats) -> End:
        lattices, given = grids(branch), exact_point(self.names, values)
        reals = tuple(x for x in self.names if x not in lattices)
        wholes = {x: grid.value(grid.index(given[x].rough)) for x, grid in lattices.items()}
        return End(branch, reals, wholes, Climb(np.array([given[x].rough for x in reals]), -math.inf, False))

    def climb_from(self, point: Point) -> End:
        return self.climb(self._at(branch_at(self.condition, at_point(point)), rough(point, self.names)))

    def explore(self, effort: float = 1) -> list[End]:
        """The ends of climbs from many starts, best first."""
        ends = [end for branch in branches(self.condition) for end in self._explore(branch, effort)]
        ends = sorted((end for end in ends if end.climb.height > -math.inf), key=lambda end: -end.climb.height)
        # Unfinished climbs of one height are mostly on one ridge, and two of them tell as much as all.
        levels = groupby(ends, key=lambda end: f"{end.climb.height:.9g}")
        ends = [end for _, level in levels for end in sorted(level, key=lambda end: not end.climb.converged)[:2]]
        surplus = [end for end in ends if not end.climb.converged][_MOST_UNFINISHED:]
        return [end for end in ends if end not in surplus]

    def _explore(self, branch: tuple[Node, ...], effort: float) -> Iterator[End]:
        outline = Outline.of(branch, exact_point(self.names, 1 + np.arange(len(self.names)) / 7), {})
        samples = scattered(outline.lo, outline.hi, data_values(self.formula), _SAMPLES * math.ceil(min(effort, 4)))
        seen: list[Climber | None] = []
        misses = 0
        for sample in moved_inside(samples, self.names, outline.lo, outline.hi, outline.margins):
            if seen and not self._has_cases and not grids(branch):  # yet log(u^2) has a piece on each side of u = 0
                if any(each and each.ascent.heights(sample[None])[0] > -math.inf for each in seen):
                    continue
                if (misses := misses + 1) > _PIECES_EXPLORED:
                    return
            start = self._at(branch, sample)
            if start.wholes:
                end = self.climb(start)
                seen += [None] * (end.climb.height > -math.inf)
                yield end
            elif (climber := self._climber(start)) is not None and climber not in seen:
                seen.append(climber)
                ends = [replace(start, climb=climb, climber=climber) for climb in climber.explore(effort)]
                yield from map(self._climb_reals, [start, *ends[:2]]) if self._has_cases else ends
            if len(seen) >= min(_PIECES_EXPLORED, 2 * effort):
                return

    def prove(self, end: End) -> Optimality:
        """The strict local maximum in the real parameters beside a climb's end. Raises `Unable` if none is proved."""
        point, tried, reason = exact_point(end.names, end.climb.point), [], Unable("it lies outside the region")
        for tolerance in _TOLERANCES:
            try:
                place = Near(point)
                active = active_constraints(self.condition, place, end.wholes, tolerance)
                if active is None:
                    continue
                if any(op in ("<", "!=") for _, op in active):
                    raise AtOpenEdge("it ran to an edge that the space or the hypothesis leaves out")
                piece = piece_at(self.formula, point, end.wholes, tolerance)
                if (active, piece.kinks) in tried:
                    continue
                tried.append((active, piece.kinks))
                piece = Piece(prepared(self.formula, piece.objective), (*piece.margins, *place.margins), piece.kinks)
                found = Optimality(piece, active, end.names, end.climb.point)
                found.prove()
                return found
            except (Unable, NoValue) as error:
                reason = error if isinstance(error, Unable) else Unable(str(error))
        raise reason

    def proved_height(self, end: End) -> tuple[float, Point]:
        """A point of the region at or right beside the end, and a lower bound on log f there, which may be -oo."""
        point, trials = end.climb.point, [end.point]
        if end.climber is not None:  # a side of the box may be left out, or have been rounded outward
            lo, hi = np.nextafter(end.climber.lo, np.inf), np.nextafter(end.climber.hi, -np.inf)
            lo, hi = np.where(lo == 5e-324, 1e-100, lo), np.where(hi == -5e-324, -1e-100, hi)
            inside = moved_inside(point.clip(lo, hi)[None], end.names, lo, hi, end.climber.margins)[0]
            nudge = 1e-12 * (abs(point) + 1e-9) * (1 + np.arange(len(point)) / 7)
            trials += [exact_point(end.names, each) | end.wholes for each in (inside, inside + nudge, inside - nudge)]
        for trial in trials:
            with suppress(Unable):
                if (logarithm := self.logarithm(trial)) != MINUS_INFINITY:
                    return float_bounds(logarithm)[0], trial
        return -math.inf, end.point


def _stepped(end: End, x: str, grid: Grid, steps: int) -> End:
    return replace(end, wholes=end.wholes | {x: grid.moved(end.wholes[x], steps)})
