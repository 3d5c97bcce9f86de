"""Shrinking the sides of a box in which log f is concave, without cutting them: tangent planes enclose the maximum."""

from functools import reduce

import numpy as np

from exactev.analysis.systems import System
from exactev.arithmetic.intervals import Intervals, matmul, stack
from exactev.arithmetic.rounding import Floats, Mask
from exactev.errors import Unable
from exactev.formula.algebra import add
from exactev.formula.derivative import derivative
from exactev.formula.graph import ZERO
from exactev.formula.programs import Program
from exactev.interval.boxes import Boxes, Ruler
from exactev.interval.chart import Chart
from exactev.interval.concave_block import terms_by_curvature
from exactev.interval.findings import Findings
from exactev.interval.tails.bounds import expansion_on, row_terms, tail_bound
from exactev.interval.tails.monomials import ratio

_NEWTON_STEPS, _HALVINGS = 30, 40
_MOST_FAILURES = 1500
_WIDE = 1.0  # in breadths of the likelihood
_LEAST_RADIUS = 1e-7  # this and the others are in units in which the information is the identity
_RADIUS_OVER_SLOPE = 3.0
_RADIUS_OVER_REACH = 0.25


class CuttingPlanes:
    """Let log f be concave in the block b for each value s of the other coordinates, and have the gradient g at (v, s).
    Where g.(b - v) < 0, log f(b, s) is below log f(v, s), so that point may be dropped. If only some terms are concave,
    the same holds where g.(b - v) is below minus the excess: the most by which log f(v, s) may pass the incumbent when
    the other terms are at their highest. The planes at 2 points on each axis of the block leave a bounded set.
    """

    def __init__(self, chart: Chart, findings: Findings, ruler: Ruler) -> None:
        self._chart, self._findings, self._ruler = chart, findings, ruler
        self._in_block = np.isin(chart.names, chart.block)
        self._block, self._others = np.flatnonzero(self._in_block), np.flatnonzero(~self._in_block)
        terms = terms_by_curvature(chart, chart.block)
        self._is_exact = terms.other == ZERO
        self._failures = 0
        self._limits = Program([ZERO, *chart.region.margins], chart.names)
        self._is_limit = np.array([not margin.names.isdisjoint(chart.block) for margin in chart.region.margins], bool)
        self._system = System.gradient_of(terms.concave, chart.names)
        self._gradient = [self._system.equations[axis] for axis in self._block]
        self._plain_gradient = [derivative(terms.concave, x) for x in np.array(chart.names)[self._block].tolist()]
        mixed = [derivative(slope, chart.names[axis]) for axis in self._others for slope in self._gradient]
        self._at_points = Program(self._gradient, chart.names)
        self._on_boxes = Program([*self._gradient, *mixed], chart.names)
        self._rest = add(terms.concave, terms.free)
        self._heights, self._other_terms = (Program([part], chart.names) for part in (self._rest, terms.other))

    def shrinks(self, widths: Floats) -> Mask:
        """Which sides need no cuts. An excess leaves a wide set, which is then searched as any other."""
        return self._in_block & (np.isinf(widths) | self._is_exact)

    def __call__(self, boxes: Boxes) -> Boxes:
        is_due = self.shrinks(boxes.hi - boxes.lo).any(axis=1)
        is_due &= ~(np.isinf(boxes.lo) & np.isinf(boxes.hi))[:, self._others].any(axis=1)
        if not is_due.any():
            return boxes
        due = boxes[is_due]
        sides = self._enclosure(due)
        if self._is_exact and self._is_limit.any():
            sides = self._within_limits(due, sides)
        self._failures += int(np.isinf(sides.magnitude()).any(axis=1).sum())
        if self._failures > _MOST_FAILURES:
            raise Unable("the best values of the concave parameters could not be enclosed")
        due.lo[:, self._block] = np.fmax(due.lo[:, self._block], sides.lo)
        due.hi[:, self._block] = np.fmin(due.hi[:, self._block], sides.hi)
        return due[(due.lo <= due.hi).all(axis=1)].joined(boxes[~is_due])

    def _within_limits(self, boxes: Boxes, sides: Intervals) -> Intervals:
        """A point of tangency may be outside the region. By concavity, every point between it and one that
        it drops is better than the latter, so a face between them is noted. An enclosure that is still wide is not
        worth that, and is not used."""
        lo, hi = boxes.lo.copy(), boxes.hi.copy()
        lo[:, self._block], hi[:, self._block] = sides.lo, sides.hi
        margins = self._limits.intervals(lo, hi)[:, 1:]
        is_met = (margins.lo <= 0) & self._is_limit
        is_wide = (sides.hi - sides.lo > _WIDE * self._ruler.units[self._block]).any(axis=1)
        is_wide &= (is_met & (margins.hi > 0)).any(axis=1)
        self._findings.note_faces(is_met[~is_wide], boxes.upper[~is_wide])
        return Intervals(np.where(is_wide[:, None], -np.inf, sides.lo), np.where(is_wide[:, None], np.inf, sides.hi))

    def _enclosure(self, boxes: Boxes) -> Intervals:
        """With b = centre + T z, the plane at a point on axis j bounds z_j by c + r max |z|, and r < 1 will do."""
        count, size = len(boxes), len(self._block)
        centres, matrices = self._maximizers(boxes)
        transposed = matrices.swapaxes(1, 2)
        slopes, excess = self._planes(boxes, centres[:, None, :])
        radii = _RADIUS_OVER_SLOPE * matmul(transposed, slopes[:, 0, :, None]).magnitude().sum(axis=(1, 2))
        radii = np.fmin(radii + _RADIUS_OVER_REACH * np.sqrt(2 * excess[:, 0]) + _LEAST_RADIUS, 1e6)
        points = centres[:, None, :] + radii[:, None, None] * np.concatenate([transposed, -transposed], axis=1)
        slopes, excess = self._planes(boxes, points)
        offsets = (slopes * (Intervals.point(centres[:, None, :]) - Intervals.point(points))).sum(2)
        tilts = matmul(transposed[:, None], slopes[..., None])[..., 0]
        is_own, ways = np.tile(np.eye(size, dtype=bool), (2, 1)), np.repeat([1.0, -1.0], size)
        inward = np.minimum(-ways * tilts.lo[:, is_own], -ways * tilts.hi[:, is_own])
        across = Intervals(np.zeros(tilts.shape), np.where(is_own, 0.0, tilts.magnitude())).sum(2).hi
        is_closed = (inward > across).all(axis=1)
        firm = Intervals.point(np.where(is_closed[:, None], inward, 1.0)) - Intervals(np.zeros(across.shape), across)
        reach = ((offsets + Intervals(np.zeros(excess.shape), excess)) / firm).hi.max(axis=1).clip(0.0)
        reach = np.where(is_closed & np.isfinite(reach), reach, np.inf)
        cube = np.broadcast_to(reach[:, None, None], (count, size, 1))
        tangencies = Intervals(points.min(axis=1), points.max(axis=1))
        return (Intervals.point(centres) + matmul(matrices, Intervals(-cube, cube))[..., 0]).hull(tangencies)

    def _maximizers(self, boxes: Boxes) -> tuple[Floats, Floats]:
        """In floats: the best block at each box's centre, or at the finite end of a tail, by whose gradient those of
        its expansion are scaled; and a triangular T that whitens the information there."""
        block, middle = self._block, np.nan_to_num(boxes.lo / 2 + boxes.hi / 2)
        points = np.where(np.isinf(boxes.hi), boxes.lo, np.where(np.isinf(boxes.lo), boxes.hi, middle))
        is_wide = (boxes.hi - boxes.lo > self._ruler.units)[:, block].any(axis=1)
        points[np.ix_(is_wide, block)] = self._ruler.origin[block]
        gradients, hessians, _ = self._system.floats(points)
        for _ in range(_NEWTON_STEPS):
            matrices = _whitening(-hessians[:, block][:, :, block])
            pulls = np.nan_to_num(np.einsum("bjk,bj->bk", matrices, gradients[:, block]), posinf=0.0, neginf=0.0)
            steps = np.zeros(points.shape)
            steps[:, block] = np.einsum("bjk,bk->bj", matrices, pulls)
            rises, live = (pulls * pulls).sum(axis=1), np.flatnonzero(abs(pulls).max(axis=1) > _LEAST_RADIUS)
            if not len(live):
                break
            for _ in range(_HALVINGS):  # until the step does not go far past the top
                slopes, curvatures, _ = self._system.floats(points[live] + steps[live])
                is_good = (slopes * steps[live])[:, block].sum(axis=1) > -rises[live] / 2
                taken, live = live[is_good], live[~is_good]
                points[taken] += steps[taken]
                gradients[taken], hessians[taken] = slopes[is_good], curvatures[is_good]
                steps[live], rises[live] = steps[live] / 2, rises[live] / 2
                if not len(live):
                    break
        return points[:, block], matrices

    def _planes(self, boxes: Boxes, points: Floats) -> tuple[Intervals, Floats]:
        """For some points of the block in each box, and any s in it: the gradient and a bound on the excess, both
        divided by one positive number."""
        count, each, size = points.shape
        at = boxes[np.repeat(np.arange(count), each)]
        at.lo[:, self._block] = at.hi[:, self._block] = points.reshape(-1, size)
        slopes, excess = self._by_mean_value(at), np.zeros(len(at))
        if not self._is_exact:
            others = self._other_terms.intervals(boxes.lo, boxes.hi)[np.repeat(np.arange(count), each), 0]
            excess = self._excess(self._heights.intervals(at.lo, at.hi).hi[:, 0], others)
        directions = np.isinf(at.hi).astype(int) - np.isinf(at.lo)
        reaches = self._ruler.reaches(at)
        for pattern in np.unique(directions[~at.bounded], axis=0):
            group = (directions == pattern).all(axis=1)
            tail = self._chart.names, at.lo[group], at.hi[group], pattern, reaches[group]
            expansion = expansion_on(*tail)
            batch, growths = expansion.batch, [expansion.value(slope) for slope in self._plain_gradient]
            if (lead := batch.lead(reduce(dict.__or__, growths))) is not None:
                found = stack([batch.relative_to(growth, lead) for growth in growths], -1)
                slopes.lo[group], slopes.hi[group] = found.lo.reshape(-1, size), found.hi.reshape(-1, size)
                if not self._is_exact:
                    most = self._excess(tail_bound(row_terms(self._rest), *tail)[0], others[group])
                    excess[group] = (Intervals(np.zeros(len(most)), most) * ratio(batch.one, lead)).hi
        return Intervals(slopes.lo.reshape(points.shape), slopes.hi.reshape(points.shape)), excess.reshape(count, each)

    def _excess(self, heights: Floats, others: Intervals) -> Floats:
        highest = Intervals(np.full(len(heights), -np.inf), heights) + others
        return np.fmax((highest + Intervals(-np.inf, -self._findings.incumbent)).hi, 0.0)

    def _by_mean_value(self, boxes: Boxes) -> Intervals:
        size, centres = len(self._block), self._ruler.centres(boxes)
        ranges, centred = self._on_boxes.intervals(boxes.lo, boxes.hi), self._at_points.intervals(centres)
        steps = Intervals(boxes.lo, boxes.hi) - Intervals.point(centres)
        for place, axis in enumerate(self._others.tolist(), 1):
            centred += ranges[:, place * size : (place + 1) * size] * steps[:, [axis]]
        is_smooth = self._chart.is_smooth_on(boxes.lo, boxes.hi)[:, None]
        centred = Intervals(np.where(is_smooth, centred.lo, -np.inf), np.where(is_smooth, centred.hi, np.inf))
        return ranges[:, :size].intersect(centred)


def _whitening(information: Floats) -> Floats:
    """Upper triangular matrices with no zero on the diagonal; the identity where the information is not definite."""
    identity = np.eye(information.shape[-1])
    units = 1 / np.sqrt(np.einsum("bjj->bj", information))
    scaled = information * units[:, :, None] * units[:, None, :]
    is_usable = np.isfinite(scaled).all(axis=(1, 2)) & (units > 0).all(axis=1)
    is_usable[is_usable] = np.linalg.eigvalsh(scaled[is_usable])[:, 0] > 1e-12
    scaled[~is_usable], units[~is_usable] = identity, 1.0
    return np.triu(units[:, :, None] * np.linalg.inv(np.linalg.cholesky(scaled)).swapaxes(1, 2))
