"""Batches of boxes, and where to cut them. These choices affect only speed, never what is proved."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from exactev.analysis.systems import System
from exactev.errors import Unable
from exactev.formula.programs import Floats

STUCK = "the search could not rule out a higher value {}; bounds on the parameters, or other parameters, may help"
STUCK_AT_A_POINT = STUCK.format("near a point where the likelihood is flat or not smooth")
_FIRST_CLIMB = 30
_FARTHEST = 1e150
_FULL_BATCH = 1920  # boxes times rows, below which numpy's overhead is most of the cost
_ENOUGH_BOXES = 384


@dataclass
class Boxes:
    lo: Floats
    hi: Floats

    def __len__(self) -> int:
        return len(self.lo)

    def __getitem__(self, index: Any) -> "Boxes":
        return Boxes(self.lo[index], self.hi[index])

    def joined(self, other: "Boxes") -> "Boxes":
        return Boxes(np.concatenate([self.lo, other.lo]), np.concatenate([self.hi, other.hi]))

    def lie_in_any(self, others: "Boxes") -> np.ndarray:
        within = (others.lo <= self.lo[:, None, :]) & (self.hi[:, None, :] <= others.hi)
        return np.asarray(np.any(within.all(axis=2), axis=1))


class Ruler:
    """Measures boxes from a local summit, in units of its breadth, so that the data's own scale plays no part."""

    def __init__(self, whole: Boxes, ascent: System, rows: int) -> None:
        lo, hi = whole.lo[0], whole.hi[0]
        self.origin, self.units, self._rows = np.zeros(len(lo)), np.ones(len(lo)), rows
        self.summit: Floats | None = None
        centre = self.centres(whole)[0]
        skew = np.arange(len(lo)) * np.minimum(0.31, (hi - centre) / (3 * len(lo)))  # off any axis of symmetry
        for is_first in (True, False):
            start = centre + skew if is_first else ascent.scouted(centre, lo, hi) + skew / 100
            summit, unfinished = ascent.climb(start, _FIRST_CLIMB)
            if unfinished is None and (spreads := ascent.spreads(summit)) is not None:
                self.origin, self.units = np.clip(summit, lo, hi), spreads * np.sqrt(max(rows, 4))
                self.summit = summit
                break
        self.units = np.clip(self.units, 1e-300, np.maximum(hi - lo, 1e-300) / 2)

    def centres(self, boxes: Boxes) -> Floats:
        """The middle of a bounded side; on an unbounded one, twice as far from the origin as its end."""
        is_bounded = np.isfinite(boxes.hi - boxes.lo)
        if is_bounded.all():
            return np.minimum(np.maximum(boxes.lo / 2 + boxes.hi / 2, boxes.lo), boxes.hi)
        above = self.origin + 2 * np.maximum(boxes.lo - self.origin, 0) + self.units
        below = self.origin - 2 * np.maximum(self.origin - boxes.hi, 0) - self.units
        unbounded = np.where(np.isfinite(boxes.lo), above, below)
        middle = np.where(is_bounded, boxes.lo / 2 + boxes.hi / 2, unbounded)
        return np.minimum(np.maximum(middle, boxes.lo), boxes.hi)

    def split(self, boxes: Boxes, bounds: Floats, spreads: Floats) -> tuple[Boxes, Floats]:
        """Halve each box, more than once while the batch is small. The halves inherit its bound.

        `spreads` are the widths of the gradient's enclosures, or infinite where those tell nothing.
        """
        while len(boxes):
            rows, axis = np.arange(len(boxes)), self._telling_sides(boxes, spreads)
            widths, cut = (boxes.hi - boxes.lo)[rows, axis], self.centres(boxes)[rows, axis]
            if (abs(cut) > _FARTHEST).any():
                raise Unable(STUCK.format("as a parameter goes to an end of its range"))
            if ((widths > 0) & (widths <= 2.0**-42 * np.maximum(abs(cut), 1e-20 * self.units[axis]))).any():
                raise Unable(STUCK_AT_A_POINT)
            lower, upper = Boxes(boxes.lo, boxes.hi.copy()), Boxes(boxes.lo.copy(), boxes.hi)
            lower.hi[rows, axis] = upper.lo[rows, axis] = cut
            if not widths.all():  # a box that has shrunk to a point has no second half
                return lower.joined(upper[widths > 0]), np.concatenate([bounds, bounds[widths > 0]])
            boxes, bounds, spreads = lower.joined(upper), np.concatenate([bounds] * 2), np.concatenate([spreads] * 2)
            if len(boxes) * self._rows >= _FULL_BATCH or len(boxes) >= _ENOUGH_BOXES:
                break
        return boxes, bounds

    def _telling_sides(self, boxes: Boxes, spreads: Floats) -> np.ndarray:
        """The side that adds most to each box's bound, or else the widest for its distance from the origin."""
        widths = boxes.hi - boxes.lo
        distances = np.maximum(np.maximum(boxes.lo - self.origin, self.origin - boxes.hi), 0) / self.units
        relative = np.where(np.isfinite(widths), widths / self.units / (1 + distances), 4 / np.log2(2 + distances))
        smear = np.where(widths > 0, spreads * widths, 0)
        is_blind = ~np.isfinite(smear).all(axis=1) | (smear.max(axis=1) == 0)
        return np.asarray(np.where(is_blind, relative.argmax(axis=1), smear.argmax(axis=1)))
