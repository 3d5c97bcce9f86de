"""A bounded box that holds every shape of a curve with which the fit may reach the incumbent."""

from __future__ import annotations

from typing import Self

import numpy as np

from exactev.arithmetic.intervals import Intervals
from exactev.arithmetic.rounding import Floats
from exactev.errors import Unable
from exactev.formula.graph import Node
from exactev.formula.programs import Program
from exactev.interval.boxes import Boxes, Ruler
from exactev.interval.chart import Chart
from exactev.interval.curves.cone import least_squares
from exactev.interval.curves.form import Curve
from exactev.interval.curves.ratios import Chain, Ratios
from exactev.interval.findings import Findings
from exactev.interval.sweep import Sweep, ruler_of
from exactev.interval.tails.bounds import expansion_on
from exactev.interval.tails.monomials import Monomial

_MOST_BOXES = 25_000  # after which the search gives up
_BATCH_ELEMENTS = 8000
_PROBES = 32
_NARROW = 2.0**-12  # for its distance from that point, a box that is kept as it is
_FARTHEST = 1e9  # in e-folds. The logarithms of ratios overflow far later than the curve
_GAVE_UP = "curves far from the best one known could not be ruled out"


class _ShapeSweep(Sweep):
    """Its only contractor is the bound on the fit, so that it keeps every point that may reach the incumbent."""

    def __init__(self, chart: Chart, findings: Findings, ruler: Ruler, curve: Curve, nesting: int = 0) -> None:
        super().__init__(chart, findings, ruler, nesting)
        self._curve, self._ratios = curve, Ratios(curve, chart)
        self._originals = Program(list(chart.originals.values()), chart.names)
        self._core = ruler.units  # boxes within this distance of the origin are kept as they are
        ruler.farthest = _FARTHEST
        self._watch_tails(self._tail_bound)

    def _upper(self, chain: Chain) -> Floats:
        return (Intervals(-np.inf, self._curve.highest) - Intervals.point(least_squares(self._curve, chain))).hi

    def _tail_bound(
        self, lo: Floats, hi: Floats, directions: np.ndarray, reaches: Floats, level: float
    ) -> tuple[Floats, list[Monomial]]:
        expansion = expansion_on(self.chart.names, lo, hi, directions, reaches)

        def enclosure(formula: Node) -> Intervals:
            expansion.batch.note_conflicts(list(expansion.value(formula)))
            return expansion.range(formula)

        chain = self._ratios.on(lo, hi, self.ruler.centres(Boxes.of(lo, hi)), enclosure)[0]
        upper = self._upper(chain)
        return np.where(upper < level, upper, np.inf), expansion.batch.conflicts  # a finite bound delays a blow-up

    def _contracted(self, batch: Boxes) -> Boxes:
        size = 1 + _BATCH_ELEMENTS // self.chart.rows
        for part in [batch[start : start + size] for start in range(0, len(batch), size)]:
            chain, part.blame[:] = self._ratios.on(part.lo, part.hi, self.ruler.centres(part))
            part.upper[:] = np.minimum(part.upper, self._upper(chain))
        batch = batch[batch.upper >= self.findings.incumbent]
        return batch if self._tails is None else self._tails(batch)

    def _last_try(self, stuck: Boxes) -> Boxes:
        return stuck

    def _child(self, chart: Chart, ruler: Ruler) -> Self:
        return type(self)(chart, self.findings, ruler, self._curve, self._nesting + 1)

    def _widen_core(self, points: Floats) -> None:
        """The final box must hold every point at which the bound reaches the incumbent, so cuts there are vain."""
        reaches = self._upper(self._ratios.on(points, points, points)[0]) >= self.findings.incumbent
        is_near = (abs(points - self.ruler.origin) <= 4 * self._core).all(axis=1)
        self._core = np.max([self._core, *(1.5 * abs(points - self.ruler.origin)[reaches & is_near])], axis=0)

    def retired(self) -> Intervals:
        """Take from the queue the boxes that are not worth cutting. Returns them in the parameters themselves."""
        queue, ruler = self.queue, self.ruler
        is_kept = (queue.hi - queue.lo <= _NARROW * (ruler.units + ruler.distances(queue))).all(axis=1)
        if not self._nesting and len(queue):
            self._widen_core(ruler.centres(queue[:: 1 + len(queue) // _PROBES]))
            is_kept |= (np.maximum(queue.hi - ruler.origin, ruler.origin - queue.lo) <= self._core).all(axis=1)
        self.queue = queue[~is_kept]
        return self._originals.intervals(queue.lo[is_kept], queue.hi[is_kept])


def enclosing_box(curve: Curve, chart: Chart, best: Floats, breadths: Floats, incumbent: float) -> Intervals | None:
    """In the order of the chart's names, or None if no point reaches the incumbent."""
    ruler = ruler_of(chart)
    ruler.centre_on(best, breadths)
    sweeps = [_ShapeSweep(chart, Findings(incumbent, np.zeros(0), np.zeros(0, dtype=bool)), ruler, curve)]
    kept = []
    while (sweep := next((sweep for sweep in sweeps if len(sweep.queue)), None)) is not None:
        if len(sweep.advance()) or sum(each.boxes for each in sweeps) > _MOST_BOXES:
            raise Unable(_GAVE_UP)
        kept.append(sweep.retired())
        sweeps += sweep.offspring()
    lo, hi = np.concatenate([part.lo for part in kept]), np.concatenate([part.hi for part in kept])
    if not np.isfinite(hi - lo).all():
        raise Unable(_GAVE_UP)
    return Intervals(lo.min(axis=0), hi.max(axis=0)) if len(lo) else None
