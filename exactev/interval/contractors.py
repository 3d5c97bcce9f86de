"""The tests that drop or shrink boxes. Each keeps every point to which a maximising sequence may tend, or notes it."""

from collections.abc import Sequence
from functools import cached_property

import numpy as np

from exactev.arithmetic.intervals import Intervals
from exactev.arithmetic.rounding import Floats, Mask
from exactev.formula.algebra import add, mul, power, scale, terms_of
from exactev.formula.derivative import derivative
from exactev.formula.graph import ONE, ZERO, Node
from exactev.formula.programs import Program
from exactev.interval.boxes import Boxes, Ruler, taken
from exactev.interval.chart import Chart
from exactev.interval.far_ranges import FarRanges
from exactev.interval.findings import Findings
from exactev.interval.isolation import Isolation
from exactev.interval.majorant import Majorant
from exactev.interval.tails.bounds import row_terms, tail_bound

_SAMPLES = 32
_NEAR_A_LIMIT = 4.0  # in log f


class FirstOrder:
    """Ranges, the mean value form, and the gradient's signs.

    A bounded box on which log f is smooth is dropped if it has no zero but one already found, and the faces that it
    meets are noted. An unbounded box may only shrink to a face of its own, where log f is monotone across it.
    """

    def __init__(self, chart: Chart, findings: Findings, ruler: Ruler, isolation: Isolation) -> None:
        self._chart, self._findings, self._ruler, self._isolation = chart, findings, ruler, isolation
        groups = [[chart.objective], chart.gradient, chart.equations, chart.region.margins, chart.regularity]
        self._program = Program([node for group in groups for node in group], chart.names)
        self._places = np.cumsum([len(group) for group in groups[:-1]])
        self.spares_faces = False  # whether a box on a face is split further, in the hope that a bound drops it
        self._is_main = chart.directions is not None  # a ridge that slides past a face is sought only along its axes
        self._far: FarRanges | None = None
        self._escapes: Sequence[str] = ()

    def mind_the_tails(self, escapes: Sequence[str]) -> None:
        """Use dearer enclosures. Where log f rises to an unbounded end of one of the `escapes`, note that end."""
        chart = self._chart
        unscaled = [
            _slope_in_original(slope, chart.originals[x], x)
            for x, slope in zip(chart.names, chart.gradient, strict=True)
        ]
        self._far = FarRanges([chart.objective, *chart.gradient, *unscaled, *chart.region.margins], chart.names)
        self._escapes = escapes

    def __call__(self, boxes: Boxes) -> Boxes:
        findings, (first, second, third, fourth) = self._findings, self._places
        ranges = self._program.intervals(boxes.lo, boxes.hi)
        kept = ((ranges.hi[:, 0] >= findings.incumbent) & (ranges.hi[:, third:fourth] >= 0).all(axis=1)).nonzero()[0]
        if len(kept) < len(boxes):
            boxes, ranges = boxes[kept], Intervals(taken(ranges.lo, kept), taken(ranges.hi, kept))
        if not len(boxes):
            return boxes
        climbs, bounded, centres = not self._chart.equations, boxes.bounded, self._ruler.centres(boxes)
        samples, feasible = self._chart.sample(centres)
        slopes, margins = ranges[:, first:second], ranges[:, third:fourth]
        smooth = np.isfinite(ranges[:, fourth:].magnitude()).all(axis=1)
        change = slopes * (Intervals(boxes.lo, boxes.hi) - Intervals.point(centres))
        centred = np.where(smooth, (samples + change.sum(1)).hi, np.inf)
        upper, tilts = np.minimum(np.minimum(ranges.hi[:, 0], centred), boxes.upper), [slopes]
        if self._far is not None and not bounded.all():
            far, last = self._far.intervals(boxes.lo, boxes.hi), second + len(self._chart.names)
            upper, tilts = np.minimum(upper, far.hi[:, 0]), [slopes, far[:, first:second], far[:, second:last]]
            margins = margins.intersect(far[:, last:])
            tilts += self._towards_limits(boxes, upper)
        findings.raise_incumbent(samples.lo[feasible & climbs])
        alive = (margins.hi >= 0).all(axis=1) & (upper >= findings.incumbent)
        residuals = tilts if climbs else [ranges[:, second:third]]
        has_no_zero = np.any([residual.excludes_zero() for residual in residuals], axis=(0, 2))
        promising = alive & feasible & smooth & ~has_no_zero
        self._isolation.look_from(centres[promising], samples.lo[promising])
        alive &= upper >= findings.incumbent
        finished = alive & smooth & bounded & (has_no_zero | self._isolation.settled.hold(boxes.lo, boxes.hi))
        touched = margins.lo <= 0
        telling = centred - samples.lo <= 2 * (ranges.hi[:, 0] - samples.lo)
        blame = np.where(telling[:, None], (slopes.hi - slopes.lo) * (boxes.hi - boxes.lo), np.nan)
        left = Boxes(boxes.lo, boxes.hi, upper, np.where(np.isnan(boxes.blame), blame, boxes.blame))
        if climbs and (on_faces := finished & touched.any(axis=1)).any():
            touched[on_faces] = self._blocking(slopes[on_faces], touched[on_faces])
        noted = finished & touched.any(axis=1)
        if self.spares_faces and findings.highest_point >= findings.incumbent:
            looks_beaten = noted & (samples.hi < findings.incumbent - 1e-9 * abs(findings.incumbent))
            looks_beaten &= has_no_zero & ((boxes.hi - boxes.lo) > 1e-4 * self._ruler.units).any(axis=1)
            finished, noted = finished & ~looks_beaten, noted & ~looks_beaten
        if climbs and (sliding := alive & smooth & ~bounded & (self._is_main | ~touched.any(axis=1))).any():
            noted = noted | self._slide(left, sliding, tilts, touched)
        findings.note_faces(touched[noted], upper[noted])
        return left[alive & ~finished]

    def _towards_limits(self, boxes: Boxes, upper: Floats) -> list[Intervals]:
        """The signs of slopes that vanish at infinity, from their expansions. They are sought only on boxes that lead
        to a limit about as high as the incumbent, since no bound on log f will drop those."""
        findings, chart = self._findings, self._chart
        directions = np.isinf(boxes.hi).astype(int) - np.isinf(boxes.lo)
        is_due = (np.isinf(boxes.hi - boxes.lo).sum(axis=1) == 1) & directions.any(axis=1)
        is_due &= (findings.highest_point < findings.incumbent) & (abs(upper - findings.incumbent) < _NEAR_A_LIMIT)
        if not is_due.any():
            return []
        lo, hi = np.full(boxes.lo.shape, -np.inf), np.full(boxes.lo.shape, np.inf)
        for pattern in np.unique(directions[is_due], axis=0):
            (axis,), group = np.flatnonzero(pattern), np.flatnonzero(is_due & (directions == pattern).all(axis=1))
            if chart.names[axis] in self._escapes:
                fall = row_terms(scale(-int(pattern[axis]), derivative(chart.objective, chart.names[axis])))
                part = boxes[group]
                most, _ = tail_bound(fall, chart.names, part.lo, part.hi, pattern, self._ruler.reaches(part), 0.0)
                (lo if pattern[axis] > 0 else hi)[group[most <= 0], axis] = 0.0
        return [Intervals(lo, hi)]

    def _blocking(self, slopes: Intervals, touched: Mask) -> Mask:
        """The faces that matter. If log f rises along an axis, every point has a better one beside it, unless it is on
        a face whose margin may fall that way. The axis with the fewest such faces is taken."""
        if (directions := self._chart.directions) is None:
            return touched
        may_fall = np.concatenate([~(directions >= 0), ~(directions <= 0)], axis=1)
        rises = np.concatenate([slopes.lo > 0, slopes.hi < 0], axis=1)
        way = np.where(rises, touched.astype(float) @ may_fall, np.inf).argmin(axis=1)
        return touched & (may_fall.T[way] | ~rises.any(axis=1, keepdims=True))

    def _slide(self, boxes: Boxes, sliding: Mask, tilts: list[Intervals], touched: Mask) -> Mask:
        """Along each line of such a box, log f is highest at one end or where the line leaves the region."""
        rises = sliding[:, None] & np.any([tilt.lo >= 0 for tilt in tilts], axis=0)
        falls = sliding[:, None] & np.any([tilt.hi <= 0 for tilt in tilts], axis=0)
        lo: Floats = np.where(rises & np.isfinite(boxes.hi), boxes.hi, boxes.lo)
        hi: Floats = np.where(falls & np.isfinite(lo), lo, boxes.hi)
        for variable in self._escapes:  # the box shrinks to its finite face, which a line of maximizers would cross
            axis = self._chart.names.index(variable)
            for direction, near, far, gains in (
                (1, lo[:, axis], hi[:, axis], rises),
                (-1, hi[:, axis], lo[:, axis], falls),
            ):
                if (leaving := gains[:, axis] & np.isfinite(near) & np.isinf(far)).any():
                    far[leaving] = near[leaving]
                    known = self._findings.ends.get((variable, direction), -np.inf)
                    self._findings.ends[variable, direction] = float(boxes.upper[leaving].max(initial=known))
        shrunk = (lo != boxes.lo) | (hi != boxes.hi)
        self._findings.slid |= shrunk[touched.any(axis=1)].any(axis=0)
        boxes.lo, boxes.hi = lo, hi
        return shrunk.any(axis=1)


def _slope_in_original(slope: Node, original: Node, variable: str) -> Node:
    """The slope in a scale parameter itself, which has the same sign as that in its logarithm."""
    factor = power(derivative(original, variable), -1)
    return add(*[mul(term, factor) for term in terms_of(slope)])


class Stationarity:
    """A box shrinks to where the gradient may be zero: that is where minus its squared length reaches 0.

    Near a maximum this tells more than values do, whose differences are lost in rounding. It notes no faces, so it
    serves only a chart that lies inside the region.
    """

    def __init__(self, chart: Chart) -> None:
        slopes = [derivative(chart.objective, x) for x in chart.names]
        self._majorant = Majorant(ZERO, [(ONE, slope) for slope in slopes if slope.names], chart.names)

    def __call__(self, boxes: Boxes) -> Boxes:
        return self._majorant.contract(boxes, 0.0, bounds_log_f=False)


class SecondOrder:
    """Quadratics above log f, from Taylor models. A box shrinks to where they reach the incumbent."""

    def __init__(self, chart: Chart, findings: Findings, ruler: Ruler, isolation: Isolation) -> None:
        self._chart, self._findings, self._ruler, self._isolation = chart, findings, ruler, isolation

    @cached_property
    def _majorants(self) -> list[Majorant]:
        return Majorant.all_of(self._chart.conditioned(), self._chart.names)

    def __call__(self, boxes: Boxes) -> Boxes:
        findings = self._findings
        boxes = boxes[~self._chart.misses(boxes.lo, boxes.hi)]
        unbounded, boxes = boxes[~boxes.bounded], boxes[boxes.bounded]
        for majorant in self._majorants if len(boxes) else ():
            boxes = majorant.contract(boxes, findings.incumbent)
        if len(boxes) and not self._chart.equations:
            self._sample(self._ruler.centres(boxes))
        return boxes.joined(unbounded)

    def _sample(self, centres: Floats) -> None:
        heights = np.nan_to_num(self._chart.heights(centres), nan=-np.inf)
        best = centres[np.argsort(-heights)[:_SAMPLES]]
        values, feasible = self._chart.sample(best)
        self._findings.raise_incumbent(values.lo[feasible])
        self._isolation.look_from(best[feasible], values.lo[feasible])
