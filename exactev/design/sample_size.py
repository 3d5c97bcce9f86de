"""The least size at which an event has a given chance. It is not monotone, so every smaller size is refuted."""

from __future__ import annotations

import math
from collections.abc import Iterator, Sequence
from itertools import islice, repeat

import numpy as np

from exactev.arithmetic.intervals import Intervals
from exactev.budget import check_time
from exactev.constants.enclosure import float_bounds
from exactev.design.boxes import Expansion, bulk, log_chances
from exactev.design.events import Event
from exactev.design.experiment import Point, put
from exactev.errors import Unable
from exactev.formula.graph import ONE, Node, number
from exactev.formula.programs import Floats

_FIRST_BATCH, _GROWTH, _LARGEST_BATCH = 32, 4, 4096
_ANCHORS, _PARTS, _MOST_ROUNDS, _MOST_BOXES = 4, 4, 30, 1_500_000
_SUM_ERROR = 1e-9  # relative; adding `_MOST_BOXES` floats of one sign errs by less
_TOKEN = 1e-100
_EIGHTH = Intervals.point(np.float64(0.125))


def verdicts(
    event: Event, size: str, sizes: Iterator[int], point: Point, target: Node
) -> Iterator[tuple[int, bool | None]]:
    """For each size in turn, whether the chance reaches the target; None where bounds do not tell."""
    try:
        screen = _Screen(event, size, point, target)
    except Unable:
        yield from zip(sizes, repeat(None))
        return
    length = _FIRST_BATCH
    while batch := list(islice(sizes, length)):
        yield from zip(batch, screen.verdicts(batch), strict=True)
        length = min(length * _GROWTH, _LARGEST_BATCH // 8 ** (len(event.experiment.outcomes) - 1) or 1)


class _Screen:
    """Bounds on the chance for many sizes at once.

    Boxes of outcomes lie in the event, outside it, or are not yet told. The chance is at least that of the boxes
    inside, and at most 1 less that of the boxes outside. Boxes are split only for sizes that are still open.
    """

    def __init__(self, event: Event, size: str, point: Point, target: Node) -> None:
        self._event, self._size, self._target = event, size, float_bounds(target)
        experiment = event.experiment
        self._weights = event.on_boxes([size])
        self._chances = log_chances(experiment, put(experiment.formula, point), [size])
        self._unit = float(experiment.are_counts)  # a box of counts holds both its ends
        self._is_certain = target == ONE  # then any chance outside the event refutes a size, however small
        self._depth = 1e6 if self._is_certain else 12 - math.log(max(1e-15, min(self._target[0], 1 - self._target[1])))

    def _windows(self, sizes: Floats) -> tuple[Floats, Floats]:
        anchors = np.unique(sizes[np.rint(np.linspace(0, 1, _ANCHORS) ** 2 * (len(sizes) - 1)).astype(int)])
        experiment, found = self._event.experiment, []
        for n in map(int, anchors):
            box = experiment.of_size({self._size: number(n)}).box
            found.append(bulk(self._chances, [n], box, experiment.are_counts, self._depth))
        lo, hi = (np.column_stack([np.interp(sizes, anchors, x) for x in side]) for side in np.transpose(found))
        return (np.floor(lo), np.ceil(hi)) if self._unit else (lo, hi)

    def verdicts(self, batch: Sequence[int]) -> list[bool | None]:
        sizes = np.array(batch, dtype=float)
        lo, hi = self._windows(sizes)
        scales, owner = hi - lo + self._unit, np.arange(len(sizes))
        for _ in range(lo.shape[1] + 1):
            owner, lo, hi = self._split(owner, lo, hi, scales)
        reached, refuted = np.zeros((2, len(sizes)), bool)
        boxes: tuple[np.ndarray, ...] = owner, lo, hi, *self._measure(sizes[owner], lo, hi)
        for _ in range(_MOST_ROUNDS):
            check_time()
            owner, lo, hi, inside, outside, loss = boxes
            within, without = (np.bincount(owner, x, len(sizes)) * (1 - _SUM_ERROR) for x in (inside, outside))
            is_sound = within + without <= 1  # or else the chances do not sum to 1, which the caller will find
            reached |= is_sound & (within > self._target[1])
            refuted |= is_sound & (without > (0 if self._is_certain else np.nextafter(1 - self._target[0], 2)))
            is_open = (is_sound & ~refuted & (np.cumsum(reached) == 0))[owner]
            mean = np.bincount(owner, loss, len(sizes)) / np.maximum(np.bincount(owner, loss > 0, len(sizes)), 1)
            chosen = is_open & (loss > 0) & (loss >= mean[owner] / 2)
            if not chosen.any() or is_open.sum() + _PARTS * chosen.sum() > _MOST_BOXES:
                break
            owner, lo, hi = self._split(owner[chosen], lo[chosen], hi[chosen], scales)
            parts = owner, lo, hi, *self._measure(sizes[owner], lo, hi)
            boxes = tuple(np.concatenate([old[is_open & ~chosen], new]) for old, new in zip(boxes, parts, strict=True))
        return [True if yes else False if no else None for yes, no in zip(reached, refuted, strict=True)]

    def _split(self, owner: np.ndarray, lo: Floats, hi: Floats, scales: Floats) -> tuple[np.ndarray, Floats, Floats]:
        """Each box in parts, across the side that is longest for its window."""
        rows, side = np.arange(len(lo)), np.argmax((hi - lo) / scales[owner], axis=1)
        first, stop = lo[rows, side], hi[rows, side] + self._unit
        cuts = np.minimum(first[:, None] + (stop - first)[:, None] * np.linspace(0, 1, _PARTS + 1), stop[:, None])
        cuts = np.floor(cuts) if self._unit else cuts
        rows, part = np.nonzero(cuts[:, 1:] > cuts[:, :-1])
        lo, hi, places = lo[rows], hi[rows], (np.arange(len(rows)), side[rows])
        lo[places], hi[places] = cuts[rows, part], cuts[rows, part + 1] - self._unit
        return owner[rows], lo, hi

    def _measure(self, sizes: Floats, lo: Floats, hi: Floats) -> tuple[Floats, Floats, Floats]:
        """For each box, a lower bound on its chance inside the event and outside; and a guess at what these miss."""
        ends = [np.column_stack([sizes, end]) for end in (lo, hi)]
        is_inside, is_outside = self._event.verdicts(self._weights.expansion(*ends).range(lo, hi))
        chances = self._chances.expansion(*ends)
        least, guess = self._masses(chances, lo, hi)
        if (unknown := chances.centre.lo < chances.centre.hi - 1).any():  # such a box straddles a case
            middle = np.column_stack([sizes, np.floor((lo + hi) / 2) if self._unit else (lo + hi) / 2])[unknown]
            height = np.exp(self._chances.expansion(middle, middle).centre.lo)
            guess[unknown] = (
                height * np.prod(hi - lo + self._unit, axis=1)[unknown] + 1e-4 * np.any(hi > lo, 1)[unknown]
            )
        loss = np.where((hi > lo).any(1), guess - least * (is_inside | is_outside), 0.0)
        return least * is_inside, least * is_outside, loss

    def _masses(self, chances: Expansion, lo: Floats, hi: Floats) -> tuple[Floats, Floats]:
        """A lower bound on the chance of each box, and a guess at it.

        By Jensen's inequality the mean of exp(g) is at least exp of the mean of g. A box is symmetric about its centre,
        so the linear part of g has mean 0; the rest is at least -(width of the slope) / 2 times the mean distance from
        the centre, which is at most a quarter of the side.
        """
        sides = Intervals.point(hi) - Intervals.point(lo) + Intervals.point(np.float64(self._unit))
        spread = np.where(hi > lo, np.nextafter(chances.slopes.hi - chances.slopes.lo, np.inf), 0.0)
        defect = (Intervals(np.zeros_like(spread), spread) * sides * _EIGHTH).sum(1)
        volume = sides.log().sum(1)
        mean = Intervals(chances.centre.lo, np.maximum(chances.centre.lo, 0.0)) + volume
        if self._is_certain:  # only whether the chance is positive is used
            return _TOKEN * (np.isfinite(chances.centre.lo) & np.isfinite(defect.hi)), np.full(len(lo), _TOKEN)
        least = np.where(np.isfinite(chances.centre.lo), np.maximum((mean - defect).exp().lo, 0.0), 0.0)
        tilt = np.where(hi > lo, chances.slopes.magnitude() * sides.hi, 0.0).sum(1)
        return least, np.minimum(np.exp(chances.centre.lo + volume.lo + np.minimum(tilt**2 / 24, tilt / 2)), 1.0)
