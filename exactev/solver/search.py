"""Branch and bound over boxes, in batches: every zero of a system where log f may reach a floor."""

from collections.abc import Callable

import numpy as np

from exactev.analysis.systems import System
from exactev.arithmetic.balls import ball_sign
from exactev.arithmetic.intervals import Intervals
from exactev.arithmetic.rationals import nearest_float
from exactev.constants import enclose
from exactev.constants.root import Root
from exactev.errors import Unable
from exactev.formula.algebra import exp
from exactev.formula.derivative import derivative
from exactev.formula.evaluate import ball
from exactev.formula.forms import for_intervals, linear_form, regularity_checks, singular_parts
from exactev.formula.graph import ZERO, Node, name
from exactev.formula.programs import Floats, Program
from exactev.formula.rewrite import substitute
from exactev.formula.signs import NULL, POSITIVE
from exactev.proof.candidates import Candidate, Move
from exactev.region.constraint import Constraint
from exactev.region.knowledge import Knowledge
from exactev.solver.boxes import STUCK, STUCK_AT_A_POINT, Boxes, Ruler
from exactev.solver.far_ranges import FarRanges
from exactev.solver.fence import fence_radius
from exactev.solver.smooth import Smooth

MOST_QUEUED_NUMBERS = 20_000_000  # 160 MB, and a few times that while it is being split
LARGEST_BATCH = 4096
_PATIENCE = 900  # boxes without a finite bound, before a line to infinity is looked for
_ROUNDS_BEFORE_CARE = 10  # with unbounded boxes left, before the search starts again with dearer enclosures
_FLATTEST = 4  # the order of a derivative

Equations = Callable[[Node, dict[str, Node]], list[Node]]  # from log f, and the parameters, in the search's names


class Search:
    """Finds the stationary points of log f in the cell, or the zeros of what `equations_of` makes of it.

    A box is dropped when it misses the cell, when log f is below the floor on it, or when it is bounded, log f is
    smooth on it, and it holds no zero but one already found. What it may hold of the cell's faces is noted.
    Scale parameters are searched by their logarithms. If log f rises on a box towards an unbounded end of one of the
    `escapes`, that end is noted too, and the caller must find the supremum there.
    """

    def __init__(
        self, smooth: Smooth, floor: float, equations_of: Equations | None = None, *, maximises: bool = False
    ) -> None:
        self.smooth, self.floor, self.climbs = smooth, floor, equations_of is None
        self._maximises = maximises or self.climbs  # whether each zero in the cell raises the floor
        names, cell = smooth.names, smooth.cell
        self.size = len(names)
        box = cell.float_box(names)
        logged = [
            x
            for x in names
            if cell.signs(name(x)) == POSITIVE and name(x) in smooth.singular and box[x][1] > 4 * box[x][0]
        ]
        self.originals = {x: exp(name(x)) if x in logged else name(x) for x in names}
        for x in logged:
            sides = Intervals(*box[x]).log()
            box[x] = float(sides.lo), float(sides.hi)
        self.start = Boxes(*(np.array([[box[x][side] for x in names]]) for side in (0, 1)))
        self.objective = for_intervals(substitute(smooth.objective, self.originals))
        gradient = [derivative(self.objective, x, shares=True) for x in names]
        equations = [] if equations_of is None else equations_of(self.objective, self.originals)
        ascent = System(gradient, names, self.objective)
        self.system = System(equations, names) if equations else ascent
        self.sides = [side for side in smooth.constraints if side in smooth.soft or linear_form(side.margin)]
        margins = [substitute(side.margin, self.originals) for side in self.sides]
        checks = self._smoothness_checks(box, [*margins, *equations])
        self._on_boxes = Program([self.objective, *gradient, *equations, *margins, *checks], names)
        self._checks = Program([ZERO, *checks], names)
        feasibility = [substitute(side.margin, self.originals) for side in smooth.constraints]
        self._at_points = Program([self.objective, *feasibility], names)
        self._places = np.cumsum([1, self.size, len(equations), len(margins)])
        self.roots: list[Root] = []
        self.escapes: list[str] = []
        self._slid = np.zeros(self.size, dtype=bool)  # the axes along which a box that met a side has shrunk
        self._far: FarRanges | None = None
        self._gradient, self._margins = gradient, margins
        self._end_heights: dict[tuple[str, int], float] = {}
        self._rounds = 0
        self._lone = Boxes(np.empty((0, self.size)), np.empty((0, self.size)))
        self._face_heights = np.full(len(margins), -np.inf)
        self._ruler = Ruler(self.start, ascent, self._on_boxes.rows)
        self._raise_floor(self._at_points.intervals(np.clip(self._ruler.origin, self.start.lo, self.start.hi)))
        if (radius := fence_radius(substitute(smooth.objective, self.originals), box, self.floor)) is not None:
            lo, hi = self.start.lo, self.start.hi
            self.start = Boxes(np.where(np.isinf(lo), -radius, lo), np.where(np.isinf(hi), radius, hi))

    def _raise_floor(self, samples: Intervals) -> None:
        """By the samples that are proved to satisfy every constraint strictly."""
        if self.climbs:
            self.floor = float(samples.lo[(samples.lo[:, 1:] > 0).all(axis=1), 0].max(initial=self.floor))

    def _smoothness_checks(self, box: dict[str, tuple[float, float]], others: list[Node]) -> list[Node]:
        """Formulas that are finite on a box only if log f and the constraints are analytic there."""
        outline = Knowledge.of_box(box)
        parts = [part for node in (self.objective, *others) for part in singular_parts(node)]
        return regularity_checks([part for part in dict.fromkeys(parts) if outline.structural_signs(part) & NULL])

    def faces(self) -> list[Constraint]:
        """The soft constraints on whose faces log f may reach the floor, likeliest first."""
        order = np.argsort(-self._face_heights, kind="stable")
        reached = [self.sides[place] for place in order if -np.inf < self._face_heights[place] >= self.floor]
        return [side for side in reached if side in self.smooth.soft]

    def ends(self) -> list[tuple[str, int]]:
        """The parameters, each with a direction, at whose ends log f may reach the floor."""
        return [end for end, height in self._end_heights.items() if height >= self.floor]

    def point(self, root: Root) -> dict[str, Node]:
        at_root = dict(zip(root.names, root.coordinates, strict=True))
        return {variable: substitute(original, at_root) for variable, original in self.originals.items()}

    def summits(self) -> list[Candidate]:
        """The zeros found that lie in the cell."""
        found = []
        for root in self.roots:
            point = self.point(root)
            if not self.smooth.violated(point):
                value = substitute(self.objective, dict(zip(root.names, root.coordinates, strict=True)))
                found.append(Candidate(value, tuple(map(Move, point, point.values())), "critical point"))
        return found

    def may_hide_a_ridge(self, top: Candidate) -> bool:
        """A box may shrink to a face outside the cell, and so lose a line of maximizers. That line ends on a side."""
        point = top.point()
        if point is None or top.marked:
            return top.marked and top.outside and bool(self._slid.any())
        slid = [variable for variable, has_slid in zip(self.smooth.names, self._slid, strict=True) if has_slid]
        return not all(_varies_at(self.smooth.objective, variable, point) for variable in slid)

    def run(self, on_trouble: Callable[[], bool] = lambda: False) -> None:
        """`on_trouble` is called once if boxes with no finite bound persist, and ends the search by returning True."""
        queue, heights = self._first_boxes()
        troubled = rounds = 0
        while len(queue):
            rounds += 1
            if rounds == _ROUNDS_BEFORE_CARE and not np.isfinite(queue.hi - queue.lo).all():
                self._far, queue, heights = self._far_ranges(), self.start, np.array([np.inf])
            if len(queue) * self.size * 2 > MOST_QUEUED_NUMBERS:
                raise Unable(STUCK.format("within its memory"))
            order = np.argsort(-heights, kind="stable") if len(queue) > LARGEST_BATCH else np.arange(len(queue))
            batch, waiting = order[:LARGEST_BATCH], order[LARGEST_BATCH:]
            waiting = waiting[heights[waiting] >= self.floor]
            boxes, bounds, weights = self._sift(queue[batch])
            before, troubled = troubled, troubled + (10 + len(batch)) * bool((bounds > 1e300).any())
            if before < _PATIENCE <= troubled and on_trouble():
                return
            boxes, bounds = self._ruler.split(boxes, bounds, weights)
            queue, heights = queue[waiting].joined(boxes), np.concatenate([heights[waiting], bounds])

    def _first_boxes(self) -> tuple[Boxes, Floats]:
        """A summit that is known already is proved at once. The whole box then cannot be dropped, so it is split."""
        summit, unbounded = self._ruler.summit, np.array([np.inf])
        if self.climbs and summit is not None and self._may_reach_the_floor(summit):
            self._record(summit)
        if not self.roots or self.start.lie_in_any(self._lone)[0]:
            return self.start, unbounded
        return self._ruler.split(self.start, unbounded, np.full((1, self.size), np.inf))

    def _may_reach_the_floor(self, point: Floats) -> bool:
        height = self.system.at(point)[2]
        return height >= self.floor - 1e-6 * (1 + abs(height))

    def _far_ranges(self) -> FarRanges:
        """For log f, its slopes, those in the parameters themselves, which have the same signs, and the margins."""
        tight = self.smooth.tight
        plain = [substitute(derivative(tight, x, shares=True), self.originals) for x in self.smooth.names]
        return FarRanges([self.objective, *self._gradient, *plain, *self._margins], self.smooth.names)

    def _sift(self, boxes: Boxes) -> tuple[Boxes, Floats, Floats]:
        """The boxes that are left, an upper bound on each, and how much each side adds to that bound."""
        whole = Intervals(boxes.lo, boxes.hi)
        centres = self._ruler.centres(boxes)
        ranges, samples = self._on_boxes.intervals(boxes.lo, boxes.hi), self._at_points.intervals(centres)
        first, second, third, fourth = self._places
        slopes, margins = ranges[:, first:second], ranges[:, third:fourth]
        smooth = np.isfinite(ranges[:, fourth:].magnitude()).all(axis=1)
        bounded = np.isfinite(boxes.hi - boxes.lo).all(axis=1)
        change = slopes * (whole - Intervals.point(centres))
        centred = np.where(smooth, (samples[:, 0] + change.sum(1)).hi, np.inf)
        bounds = np.minimum(ranges.hi[:, 0], centred)
        tilts = [slopes]
        if self._far is not None:
            far = self._far.intervals(boxes.lo, boxes.hi)
            last = second + self.size
            bounds, tilts = np.minimum(bounds, far.hi[:, 0]), [slopes, far[:, first:second], far[:, second:last]]
            margins = margins.intersect(far[:, last:])
        feasible = (samples.lo[:, 1:] > 0).all(axis=1) & smooth
        self._raise_floor(samples)
        alive = (margins.hi >= 0).all(axis=1) & (bounds >= self.floor)
        residuals = tilts if self.climbs else [ranges[:, second:third]]
        zeroless = np.any([residual.excludes_zero() for residual in residuals], axis=(0, 2))
        self._look_for_roots(centres, samples.lo[:, 0], alive & feasible & ~zeroless & ~boxes.lie_in_any(self._lone))
        alive &= bounds >= self.floor
        finished = alive & smooth & bounded & (zeroless | boxes.lie_in_any(self._lone))
        sliding = alive & smooth & ~bounded & self.climbs
        rises = sliding[:, None] & np.any([tilt.lo >= 0 for tilt in tilts], axis=0)
        falls = sliding[:, None] & np.any([tilt.hi <= 0 for tilt in tilts], axis=0)
        lo = np.where(rises & np.isfinite(boxes.hi), boxes.hi, boxes.lo)
        hi = np.where(falls & np.isfinite(lo), lo, boxes.hi)
        if self._far is not None:
            self._escape(Boxes(lo, hi), rises, falls, bounds)
        shrunk = (lo != boxes.lo) | (hi != boxes.hi)
        self._slid |= shrunk[(margins.lo <= 0).any(axis=1)].any(axis=0)
        gone = finished | shrunk.any(axis=1)
        touched = np.where(margins.lo[gone] <= 0, bounds[gone, None], -np.inf)
        self._face_heights = np.maximum(self._face_heights, touched.max(axis=0, initial=-np.inf))
        left = alive & ~finished
        if (boxes.lo == boxes.hi).all(axis=1)[left].any():
            raise Unable(STUCK_AT_A_POINT)
        telling = centred - samples.lo[:, 0] <= 2 * (ranges.hi[:, 0] - samples.lo[:, 0])
        return Boxes(lo, hi)[left], bounds[left], np.where(telling[:, None], slopes.hi - slopes.lo, np.inf)[left]

    def _escape(self, boxes: Boxes, rises: np.ndarray, falls: np.ndarray, bounds: Floats) -> None:
        """Along each line of such a box, log f is highest at the unbounded end or where the line leaves the cell.

        The box shrinks to its finite face, which any line of maximizers in it would cross.
        """
        for variable in self.escapes:
            axis = self.smooth.names.index(variable)
            lo, hi = boxes.lo[:, axis], boxes.hi[:, axis]
            for direction, near, far, gains in ((1, lo, hi, rises), (-1, hi, lo, falls)):
                if (leaving := gains[:, axis] & np.isfinite(near) & np.isinf(far)).any():
                    far[leaving] = near[leaving]
                    known = self._end_heights.get((variable, direction), -np.inf)
                    self._end_heights[variable, direction] = float(bounds[leaving].max(initial=known))

    def _look_for_roots(self, centres: Floats, heights: Floats, promising: np.ndarray) -> None:
        """From the centres of promising boxes. A climb is made now and then, or from a centre near the floor."""
        self._rounds += 1
        known = -1
        while known < len(self.roots):
            known = len(self.roots)
            promising = promising & ~Boxes(centres, centres).lie_in_any(self._lone)
            if not promising.any():
                return
            if not self.climbs:
                starts = centres[promising][:: max(1, int(promising.sum()) // 12)]
                for point in self.system.newton(starts, 1e-3 * self._ruler.units):
                    self._record(point)
            elif self._rounds % 4 == 0 or heights[promising].max() >= self.floor - 1e-4:
                summit, unfinished = self.system.climb(centres[promising][np.argmax(heights[promising])], 12)
                if unfinished is None and self._may_reach_the_floor(summit):
                    self._record(summit)

    def _record(self, point: Floats) -> None:
        here = Boxes(point[None, :], point[None, :])
        slack = 1e-9 * self._ruler.units
        is_near = here.lie_in_any(Boxes(self.start.lo - slack, self.start.hi + slack))[0]
        root = None if not is_near or here.lie_in_any(self._lone)[0] else self.system.certify(point)
        if root is None:
            return
        spreads = self.system.spreads(point) if self.climbs else None
        lo, hi = self.system.lone_boxes(point, self._ruler.units / 4 if spreads is None else spreads)
        inner = np.array([[nearest_float(end) for end in side] for side in root.box])
        usable = np.isfinite(self._checks.intervals(lo, hi).magnitude()).all(axis=1)
        usable &= ((lo < inner[:, 0]) & (inner[:, 1] < hi)).all(axis=1)
        if usable.any():
            self.roots.append(root)
            self._lone = self._lone.joined(Boxes(lo, hi)[usable][:1])
            sample = self._at_points.intervals(
                np.nextafter(inner[None, :, 0], -np.inf), np.nextafter(inner[None, :, 1], np.inf)
            )
            if self._maximises and (sample.lo[0, 1:] > 0).all():
                self.floor = max(self.floor, float(sample.lo[0, 0]))


def _varies_at(objective: Node, variable: str, point: dict[str, Node]) -> bool:
    """Whether one of the first few derivatives is seen not to be zero."""
    at = {x: enclose(value) for x, value in point.items()}
    for _ in range(_FLATTEST):
        objective = derivative(objective, variable)
        if ball_sign(ball(objective, at)):
            return True
    return False
