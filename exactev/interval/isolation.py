"""Proving the zeros that a search meets, each with a box in which it is the only one."""

from collections.abc import Iterator

import numpy as np
from flint import arb, arb_mat

from exactev.arithmetic.intervals import Intervals
from exactev.arithmetic.rationals import from_float, nearest_float
from exactev.budget import precision
from exactev.constants.root import Root
from exactev.formula.algebra import linear_combination, subtract
from exactev.formula.derivative import derivative
from exactev.formula.evaluate import balls
from exactev.formula.graph import name, number
from exactev.formula.programs import Floats
from exactev.formula.rewrite import substitute
from exactev.interval.boxes import Boxes
from exactev.interval.chart import Chart
from exactev.interval.expansion import Expansion
from exactev.interval.findings import CriticalPoint, Findings

_BITS = 128
_ASIDE = 2.0**-50  # a start this far from a root gives it a box wider than its enclosure, even at 0
_NARROW = 1 / 1024  # of a uniqueness box, for the distance in which log f falls by about 1
_RADII = 2.0 ** -np.arange(1.0, 34.0, 1.5)
_NEIGHBOURHOODS = (256.0, 32.0, 4.0, 0.5)  # in radii of the uniqueness box of the whitened coordinates


class Isolation:
    """`settled` holds the boxes in which no zero is left to find. Some are settled only once the searches in
    `whitened` end: those have a chart, and the one uniqueness box in it."""

    def __init__(self, chart: Chart, findings: Findings, units: Floats) -> None:
        self._chart, self._findings, self._units = chart, findings, units
        self.settled = Boxes.of(np.empty((0, len(units))), np.empty((0, len(units))))
        self.whitened: list[tuple[Chart, Boxes]] = []
        self._to_whiten: list[tuple[Floats, Root]] = []
        self._looks = 0

    def may_reach_the_incumbent(self, point: Floats) -> bool:
        height = self._chart.ascent.at(point)[2]
        return bool(height >= self._findings.incumbent - 1e-6 * (1 + abs(height)))

    def look_from(self, centres: Floats, heights: Floats) -> None:
        """From the centres of promising boxes. A climb is made now and then, or from a centre near the incumbent."""
        self._looks += 1
        known = -1
        while known < len(self.settled) and (is_new := ~self.settled.hold(centres, centres)).any():
            known, centres, heights = len(self.settled), centres[is_new], heights[is_new]
            if self._chart.equations:
                for point in self._chart.system.newton(centres[:: max(1, len(centres) // 12)], 1e-3 * self._units):
                    self.record(point)
            elif self._looks % 4 == 0 or heights.max() >= self._findings.incumbent - 1e-4:
                end, unfinished = self._chart.ascent.climb(centres[np.argmax(heights)], 12)
                if unfinished is None and self.may_reach_the_incumbent(end):
                    self.record(end)

    def record(self, point: Floats) -> None:
        chart, here, (lo, hi) = self._chart, point[None, :], self._chart.sides
        is_near = ((lo - 1e-9 * self._units <= point) & (point <= hi + 1e-9 * self._units)).all()
        root = chart.system.certify(point) if is_near and not self.settled.hold(here, here)[0] else None
        if root is None:
            return
        ends = np.array([[nearest_float(end) for end in side] for side in root.box]).T
        inner = np.nextafter(ends[0], -np.inf), np.nextafter(ends[1], np.inf)
        box = inner[0][None, :], inner[1][None, :]
        if chart.misses(*box)[0] or self.settled.hold(*box)[0]:  # Newton's steps may have led to a known zero
            return
        spreads = None if chart.equations else chart.ascent.spreads(point)
        alone = _uniqueness_box(chart, point, self._units / 4 if spreads is None else spreads, *inner)
        if len(alone):
            self.settled = self.settled.joined(alone)
            self._to_whiten += (
                [(point, root)] if spreads is not None and (alone.hi - alone.lo < _NARROW * spreads).any() else []
            )
        elif chart.equations or not self._whiten(point, root):
            return
        self._findings.points.append(_critical_point(chart, root))
        value, is_inside = chart.sample(*box)
        self._findings.raise_incumbent(value.lo[is_inside])
        self._findings.highest_point = max(float(value.hi[0]), self._findings.highest_point)

    def widen(self) -> None:
        """Give the maxima whose uniqueness boxes are narrow neighbourhoods of their own. A quick search needs none."""
        while self._to_whiten:
            point, root = self._to_whiten.pop()
            if self.may_reach_the_incumbent(point):
                self._whiten(point, root)

    def _whiten(self, point: Floats, root: Root) -> bool:
        """In coordinates z with x = point + T z, where T makes the Hessian a multiple of the identity."""
        chart, information = self._chart, -self._chart.ascent.at(point)[1]
        conditional = 1 / np.sqrt(information.diagonal())
        if not np.isfinite(scaled := information * np.outer(conditional, conditional)).all():
            return False
        curvatures, axes = np.linalg.eigh(scaled)
        if curvatures[0] <= 0:
            return False
        matrix = conditional[:, None] * axes / np.sqrt(curvatures)
        matrix /= (np.linalg.norm(matrix, axis=1) / (16 * self._reach(point))).max()
        change = {
            x: linear_combination(
                number(from_float(start)), zip(map(from_float, row), map(name, chart.names), strict=True)
            )
            for x, start, row in zip(chart.names, point.tolist(), matrix.tolist(), strict=True)
        }
        everywhere = chart.changed(change, dict.fromkeys(chart.names, (-np.inf, np.inf)))
        with precision(_BITS):
            inner = _in_coordinates(root.enclose(_BITS), point, matrix)
        alone = _concave_cube(everywhere, *inner)
        for lo, hi in self._neighbourhoods(point, np.linalg.norm(matrix, axis=1) * alone.hi.max(initial=0.0)):
            sides = list(
                zip(map(name, chart.names), map(from_float, lo.tolist()), map(from_float, hi.tolist()), strict=True)
            )
            margins = [gap for x, low, high in sides for gap in (subtract(x, number(low)), subtract(number(high), x))]
            with precision(_BITS):
                outer = _in_coordinates(Intervals(lo, hi).balls(), point, matrix)
            box = dict(zip(chart.names, zip(outer[0].tolist(), outer[1].tolist(), strict=True), strict=True))
            self.whitened.append((chart.changed(change, box, margins), alone))
            self.settled = self.settled.joined(Boxes.of(lo, hi))
            return True
        return False

    def _reach(self, point: Floats) -> Floats:
        return np.asarray(np.maximum(abs(point), self._units) / 16)

    def _neighbourhoods(self, point: Floats, radii: Floats) -> Iterator[tuple[Floats, Floats]]:
        """Boxes that lie inside the region, the widest first."""
        for factor in _NEIGHBOURHOODS if radii.all() else ():
            lo, hi = point - factor * radii, point + factor * radii
            if (
                (hi - lo < self._reach(point)).all()
                and self._chart.sample(lo[None, :], hi[None, :])[1][0]
                and (lo < point).all()
                and (point < hi).all()
            ):
                yield lo, hi


def _critical_point(chart: Chart, root: Root) -> CriticalPoint:
    """As a root of the plain equations if it can be, since the numbers of a change of coordinates hide closed forms.
    A stationary point is one in either chart, so it is the root in whose box it lies."""
    if chart.parent is not None:
        plain, change = chart.parent
        with precision(_BITS):
            old, exact = [change.get(x, name(x)) for x in chart.names], root.enclose(_BITS)
            places, beside = (
                balls(old, dict(zip(root.names, [x + shift for x in exact], strict=True))) for shift in (0, _ASIDE)
            )
            same = plain.system.certify(np.array(list(map(float, beside))))
            if same and all(arb(lo) < x < arb(hi) for x, (lo, hi) in zip(places, same.box, strict=True)):
                chart, root = plain, same
    originals = {x: substitute(original, root.point) for x, original in chart.originals.items()}
    return CriticalPoint(originals, substitute(chart.objective, root.point))


def _uniqueness_box(chart: Chart, point: Floats, shape: Floats, inner_lo: Floats, inner_hi: Floats) -> Boxes:
    """The widest box found about the inner one on which the system is one-to-one, or no box."""
    lo, hi = chart.system.uniqueness_boxes(point, shape)
    usable = chart.is_smooth_on(lo, hi) & ((lo < inner_lo) & (inner_hi < hi)).all(axis=1)
    return Boxes.of(lo[usable][:1], hi[usable][:1])


def _concave_cube(chart: Chart, inner_lo: Floats, inner_hi: Floats) -> Boxes:
    """The widest cube found about the origin and the inner box on which log f is strictly concave, or no box.

    Gershgorin's test suits a Hessian that is nearly a multiple of the identity. Its Taylor models keep that so.
    """
    size = len(chart.names)
    places = [(j, k) for j in range(size) for k in range(j + 1)]
    gradient = [derivative(chart.objective, x) for x in chart.names]
    entries = [derivative(gradient[j], chart.names[k]) for j, k in places]
    hi = np.outer(_RADII, np.ones(size))
    excess = [Intervals.point(np.zeros(len(hi)))] * size
    for (j, k), entry in zip(places, Expansion(entries, chart.names).ranges(-hi, hi), strict=True):
        excess[j] += entry if j == k else abs(entry)
        excess[k] += Intervals.point(0.0) if j == k else abs(entry)
    usable = np.all([row.hi < 0 for row in excess], axis=0) & chart.is_smooth_on(-hi, hi)
    usable &= ((-hi < inner_lo) & (inner_hi < hi)).all(axis=1)
    return Boxes.of(-hi[usable][:1], hi[usable][:1])


def _in_coordinates(sides: list[arb], origin: Floats, matrix: Floats) -> tuple[Floats, Floats]:
    offsets = arb_mat([[side - start] for side, start in zip(sides, origin.tolist(), strict=True)])
    inverse = arb_mat(matrix.tolist()).inv(nonstop=True)
    ends = [Intervals.of_ball(side) for side in (inverse * offsets).entries()]
    return np.array([end.lo for end in ends]), np.array([end.hi for end in ends])
