"""Branch and bound over boxes, in batches: one loop of contractors, on each chart in turn."""

from collections.abc import Sequence
from functools import cached_property

import numpy as np

from exactev.errors import Unable
from exactev.formula.programs import Floats, Program
from exactev.interval.boxes import Boxes, Ruler
from exactev.interval.chart import Chart
from exactev.interval.coercivity import coercivity_radius
from exactev.interval.findings import AT_A_POINT, AT_AN_END, STUCK, Findings
from exactev.interval.singular import singular_peak
from exactev.interval.sweep import Sweep, ruler_of
from exactev.local.climbing import Climber

MOST_QUEUED_NUMBERS = 20_000_000  # 160 MB, and a few times that while they are being split
_FIRST_CLIMB = 30
_FEW_ROWS = 32
_QUICK_ROUNDS = 10  # after which the dearer contractors are used; four times as many once all boxes are bounded
_QUICK_WORK = 120_000  # boxes times rows, likewise
_BOXES_BEFORE_A_CLIMB = 4000
# The sides of a box that is set aside, for its distance from the origin, and the same once a smooth maximum leads.
_SMALL, _TINY = 2.0**-6, 2.0**-20
_STALLED_BOXES = 20_000


class Search:
    """Finds the zeros of the chart's system, the faces and the ends at which log f may reach the incumbent.

    The caller must be able to find the supremum at an unbounded end of each of the `escapes`. With a `tolerance`, a box
    on which log f may not be smooth is `set_aside` for the caller, once its bound is that close to the incumbent.
    """

    def __init__(self, chart: Chart, incumbent: float, *, escapes: Sequence[str] = (), tolerance: float = 0.0) -> None:
        self.chart, self._escapes, self._tolerance = chart, escapes, tolerance
        faces, slid = np.full(len(chart.region.margins), -np.inf), np.zeros(len(chart.names), dtype=bool)
        self.findings = Findings(incumbent, faces, slid)
        whole = Boxes.of(*chart.sides)
        ruler = ruler_of(chart)
        end, breadth = _first_climb(chart, ruler, whole)
        if breadth is not None:
            ruler.centre_on(end, breadth)
        self._main = main = Sweep(chart, self.findings, ruler)
        self._sweeps, self.set_aside = [main], whole[:0]
        self._next_climb, self._stalled = _BOXES_BEFORE_A_CLIMB, 0
        self._take(ruler.origin, is_maximizer=breadth is not None)
        if (radius := coercivity_radius(chart.objective, chart.region.box, self.findings.incumbent)) is not None:
            whole = Boxes.of(
                np.where(np.isinf(whole.lo), -radius, whole.lo), np.where(np.isinf(whole.hi), radius, whole.hi)
            )
        self._whole = main.queue = whole
        if self.findings.points:
            main.queue = Boxes.joined(*main.ruler.split(whole))  # it holds a maximum, so it cannot be dropped
        bound = None if tolerance else singular_peak(chart, [] if self.findings.points else [end])
        self._is_stuck = bound is not None and bound >= self.findings.incumbent
        main.queue.upper[:] = np.inf if bound is None else bound

    @cached_property
    def _climber(self) -> Climber:
        chart = self.chart
        return Climber(chart.objective, chart.names, *chart.sides, chart.region.margins)

    def _take(self, point: Floats, *, is_maximizer: bool) -> None:
        if not self.chart.equations:
            isolation, known = self._main.isolation, len(self.findings.points)
            if is_maximizer and isolation.may_reach_the_incumbent(point):
                isolation.record(point)
            if len(self.findings.points) == known:
                value, is_inside = self.chart.sample(point[None, :])
                self.findings.raise_incumbent(value.lo[is_inside])

    @property
    def upper(self) -> float:
        """With the incumbent, this bounds log f on the region."""
        findings = self.findings
        if any(sweep.has_handed_over for sweep in self._sweeps):
            return np.inf
        boxes = [self.set_aside, *[sweep.queue for sweep in self._sweeps]]
        noted = [findings.incumbent, findings.highest_point, *findings.faces.tolist(), *findings.ends.values()]
        return max(*noted, *[float(part.upper.max(initial=-np.inf)) for part in boxes])

    def left_over(self) -> Boxes:
        """Boxes in the parameters themselves that hold those set aside, where log f may still reach the incumbent."""
        boxes = self.set_aside[self.set_aside.upper >= self.findings.incumbent]
        sides = Program(list(self.chart.originals.values()), self.chart.names).intervals(boxes.lo, boxes.hi)
        if not np.isfinite(sides.magnitude()).all():
            raise Unable(AT_AN_END)
        return Boxes.of(sides.lo, sides.hi)

    @property
    def is_done(self) -> bool:
        return not any(len(sweep.queue) for sweep in self._sweeps)

    def run(self, most_rounds: float = np.inf) -> None:
        """It may be run again after it has stopped for its number of rounds."""
        if self._is_stuck:
            raise Unable(AT_A_POINT)
        while not self.is_done and self._main.rounds < most_rounds:
            sweep = next(sweep for sweep in self._sweeps if len(sweep.queue))
            if sweep is self._main:
                self._escalate()
            if len(sweep.queue) * (1 + 3 * len(self.chart.names)) > MOST_QUEUED_NUMBERS:
                raise Unable(STUCK.format("within its memory"))
            before = sweep.boxes
            self._put_aside(sweep, sweep.advance())
            self._watch(sweep.boxes - before)
            self._sweeps += sweep.offspring()

    def _escalate(self) -> None:
        """A search that is not quick gets dearer contractors, and more climbs whenever its work has grown fourfold."""
        main, chart = self._main, self.chart
        if main.second_order is None and (
            main.rounds >= _QUICK_ROUNDS * (1 if not main.queue.bounded.all() else 4)
            or main.boxes * (8 + chart.rows) >= _QUICK_WORK
            or chart.block
        ):
            main.work_harder()
            ends = (
                []
                if chart.equations or self.findings.highest_point >= self.findings.incumbent
                else self._climber.explore()
            )
            for end in ends:
                self._take(end.point, is_maximizer=end.converged)
            if ends and ends[0].converged and (spreads := chart.ascent.spreads(ends[0].point)) is not None:
                main.ruler.centre_on(ends[0].point, breadth(spreads, chart.rows))
            if not main.queue.bounded.all():
                main.first_order.mind_the_tails(self._escapes)
            if not main.queue.bounded.all() or self.findings.faces_reached():
                main.queue, self.findings.faces[:] = self._whole, -np.inf
        if main.second_order is not None and main.boxes >= self._next_climb and not chart.equations:
            best = max(
                self._climber.climb(main.ruler.centres(main.queue[:: 1 + len(main.queue) // 8]), _FIRST_CLIMB),
                key=lambda end: end.height,
            )
            if not best.converged and self.findings.highest_point < self.findings.incumbent:
                (best,) = self._climber.climb(best.point[None, :])
            self._take(best.point, is_maximizer=best.converged)
            self._next_climb = 4 * main.boxes
        if main.second_order is not None:
            main.isolation.widen()

    def _put_aside(self, sweep: Sweep, stuck: Boxes) -> None:
        if len(stuck) and sweep.second_order is None:
            sweep.queue, sweep.rounds = sweep.queue.joined(stuck), 4 * _QUICK_ROUNDS
        elif len(stuck):
            self.set_aside = self.set_aside.joined(stuck)
            is_at_a_point = stuck.bounded.all()
            if not (is_at_a_point and self._tolerance and sweep is self._main):
                raise Unable(AT_A_POINT if is_at_a_point else AT_AN_END)
        if self._tolerance and sweep is self._main and len(queue := sweep.queue):
            is_close = queue.bounded & (queue.upper <= self.findings.incumbent + self._tolerance)
            small = _TINY if self.findings.highest_point >= self.findings.incumbent else _SMALL
            is_close &= (queue.hi - queue.lo <= small * (sweep.ruler.units + sweep.ruler.distances(queue))).all(axis=1)
            is_close[is_close] = ~self.chart.is_smooth_on(queue.lo[is_close], queue.hi[is_close])
            self.set_aside, sweep.queue = self.set_aside.joined(queue[is_close]), queue[~is_close]

    def _watch(self, boxes: int) -> None:
        """Bounds that meet at no proved zero are those of a ridge or a singular maximum, which no split will settle."""
        incumbent = self.findings.incumbent
        has_met = self.findings.highest_point < incumbent and self.upper <= incumbent + 1e-11 * (1 + abs(incumbent))
        self._stalled = self._stalled + boxes + 200 if has_met else 0
        if self._stalled > _STALLED_BOXES and not self.is_done:
            raise Unable(AT_A_POINT)


def _first_climb(chart: Chart, ruler: Ruler, whole: Boxes) -> tuple[Floats, Floats | None]:
    """Where a climb or two end, and the likelihood's breadth there if that is a local maximum."""
    (lo, hi), ascent, centre = chart.sides, chart.ascent, ruler.centres(whole)[0]
    skew = np.arange(len(lo)) * np.minimum(0.31, (hi - centre) / (3 * len(lo)))  # off any axis of symmetry
    if chart.rows <= _FEW_ROWS and whole.bounded[0]:  # a grid then costs less than proving a peak that is not the best
        grid = ruler.centres(Boxes.joined(*ruler.split(whole)))
        heights = chart.heights(grid)
        start = grid[np.where(np.isfinite(heights), heights, -np.inf).argmax()] + skew / 100
        climbs = iter([ascent.climb(start, _FIRST_CLIMB, (2 * lo - hi, 2 * hi - lo))])
    else:
        starts = (centre + skew if is_first else ascent.scouted(centre, lo, hi) + skew / 100 for is_first in (1, 0))
        climbs = (ascent.climb(start, _FIRST_CLIMB) for start in starts)
    for maximizer, unfinished in climbs:
        if unfinished is None and (spreads := ascent.spreads(maximizer)) is not None:
            return maximizer, breadth(spreads, chart.rows)
    return maximizer, None


def breadth(spreads: Floats, rows: int) -> Floats:
    """That of one observation's likelihood."""
    return np.asarray(spreads * np.sqrt(max(rows, 4)))
