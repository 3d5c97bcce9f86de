"""The loop of contractors on one chart."""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial
from typing import Self

import numpy as np

from exactev.interval.binning import Binned
from exactev.interval.boxes import Boxes, Ruler
from exactev.interval.chart import Chart
from exactev.interval.contractors import FirstOrder, SecondOrder, Stationarity
from exactev.interval.cutting_planes import CuttingPlanes
from exactev.interval.findings import Findings
from exactev.interval.isolation import Isolation
from exactev.interval.tails.blow_up import BlowUp
from exactev.interval.tails.bounds import row_terms, tail_bound
from exactev.interval.tails.contractor import TailBound, Tails

_LARGEST_BATCH = 4096
_FEW_TAIL_ELEMENTS = 20_000  # unbounded boxes times rows, below which their expansions' algebra is most of the cost
_MOST_BLOW_UPS = 4  # one within another


def ruler_of(chart: Chart) -> Ruler:
    return Ruler(*chart.sides, np.array([x in chart.logarithmic for x in chart.names]), chart.rows)


class Sweep:
    """The boxes of one chart that are still to be looked at. It starts with only the cheapest contractor."""

    def __init__(self, chart: Chart, findings: Findings, ruler: Ruler, nesting: int = 0) -> None:
        self.chart, self.findings, self.ruler, self._nesting = chart, findings, ruler, nesting
        self.isolation = Isolation(chart, findings, ruler.units)
        self.first_order = FirstOrder(chart, findings, ruler, self.isolation)
        self.second_order: SecondOrder | None = None
        self._stationarity: Stationarity | None = None
        self._tails: Tails | None = None
        self._binned: Binned | None = None
        self._planes: CuttingPlanes | None = None
        self._blown_up: dict[BlowUp, Self] = {}
        self.queue = Boxes.of(*chart.sides)
        self.rounds = self.boxes = self._first_order_due = 0

    def work_harder(self) -> None:
        self.first_order.spares_faces = True
        self.second_order = SecondOrder(self.chart, self.findings, self.ruler, self.isolation)
        self._binned = Binned.of(self.chart, self.findings, self.ruler)
        if self.chart.block:
            self._planes = CuttingPlanes(self.chart, self.findings, self.ruler)
            self.ruler.spared = self._planes.shrinks
        self._watch_tails(partial(tail_bound, row_terms(self.chart.objective), self.chart.names))

    def _watch_tails(self, bound: TailBound) -> None:
        if not np.isfinite(self.chart.sides).all():
            may_blow_up = self._nesting < _MOST_BLOW_UPS and not self.chart.equations
            self._tails = Tails(self.chart, self.findings, self.ruler, may_blow_up, bound)

    def advance(self) -> Boxes:
        """Contract and split a batch of the highest boxes. Returns those that can be split no further."""
        queue, self.rounds = self.queue, self.rounds + 1
        order = (queue.upper >= self.findings.incumbent).nonzero()[0]
        if len(queue) > _LARGEST_BATCH:
            order = order[np.argsort(-queue.upper[order], kind="stable")]
        batch, waiting = queue[order[:_LARGEST_BATCH]], queue[order[_LARGEST_BATCH:]]
        self.boxes += len(batch)
        batch.blame[:] = np.nan
        halves, stuck = self.ruler.split(self._contracted(batch))
        if len(stuck):  # they may have shrunk so far only now
            again, stuck = self.ruler.split(self._last_try(stuck))
            halves = halves.joined(again)
        if self._tails is not None and 0 < np.count_nonzero(~halves.bounded) * self.chart.rows < _FEW_TAIL_ELEMENTS:
            halves = halves[halves.bounded].joined(self.ruler.split(halves[~halves.bounded], is_first=False)[0])
        self.queue = waiting.joined(halves)
        return stuck

    def _last_try(self, stuck: Boxes) -> Boxes:
        return self.first_order(stuck)

    def _contracted(self, batch: Boxes) -> Boxes:
        if self.second_order is None:
            return self.first_order(batch) if len(batch) else batch
        batch = batch if self._planes is None else self._planes(batch)
        batch, waiting = (batch, batch[:0]) if self._binned is None else self._binned(batch)
        batch = self.second_order(batch)
        batch = batch if self._stationarity is None else self._stationarity(batch)
        if self.rounds >= self._first_order_due and len(batch):
            left = self.first_order(batch)
            self._first_order_due = self.rounds + (4 if len(left) > 0.97 * len(batch) and batch.bounded.all() else 1)
        elif (needs_it := ~batch.bounded | self.isolation.settled.hold(batch.lo, batch.hi)).any():
            left = batch[~needs_it].joined(self.first_order(batch[needs_it]))
        else:
            left = batch
        return waiting.joined(left if self._tails is None else self._tails(left))

    @property
    def has_handed_over(self) -> bool:
        """Whether some boxes have left the queue, and are not yet in that of another chart."""
        return bool(self.isolation.whitened or (self._tails and self._tails.handed_over))

    def offspring(self) -> Iterator[Self]:
        """Put those boxes in their charts' queues, and give the sweeps that are new."""
        while self.isolation.whitened:
            chart, alone = self.isolation.whitened[-1]
            yield (sweep := self._child(chart, ruler_of(chart).centre_on(np.zeros(len(chart.names)), alone.hi[0])))
            sweep.isolation.settled, sweep._stationarity = alone, Stationarity(chart)
            self.isolation.whitened.pop()
        while self._tails and self._tails.handed_over:
            blow_up, boxes = self._tails.handed_over[-1]
            if blow_up not in self._blown_up:
                origin, units, axes = self.ruler.origin.copy(), self.ruler.units.copy(), [side.axis for side in blow_up]
                origin[axes], units[axes] = 0.0, 1.0
                chart = blow_up.chart(self.chart)
                yield (sweep := self._child(chart, ruler_of(chart).centre_on(origin, units)))
                self._blown_up[blow_up], sweep.queue = sweep, boxes[:0]
            self._blown_up[blow_up].queue = self._blown_up[blow_up].queue.joined(blow_up.boxes(boxes))
            self._tails.handed_over.pop()

    def _child(self, chart: Chart, ruler: Ruler) -> Self:
        child = type(self)(chart, self.findings, ruler, self._nesting + 1)
        child.work_harder()
        return child
