"""Batches of boxes, and where to cut them. These choices affect only speed, never what is proved."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any

import numpy as np

from exactev.arithmetic.rounding import Floats, Mask

_FARTHEST = 400.0  # in e-folds from the origin; floats overflow at 709
_FAR = 2.0  # beyond which an unbounded side is cut only once in a round
_NEGLECT = 2.0**-14  # blame is a guess, so no side is left this much wider than the one that is cut
_FULL_BATCH = 1920  # boxes times rows, below which numpy's overhead is most of the cost
_ENOUGH_BOXES = 384


@dataclass
class Boxes:
    """`upper` bounds log f on each box. `blame` says how much each side adds to that bound; NaN if it is not known."""

    lo: Floats
    hi: Floats
    upper: Floats
    blame: Floats

    @staticmethod
    def of(lo: Floats, hi: Floats) -> Boxes:
        lo, hi = np.atleast_2d(lo, hi)
        return Boxes(lo, hi, np.full(len(lo), np.inf), np.full(lo.shape, np.nan))

    def __len__(self) -> int:
        return len(self.lo)

    def __getitem__(self, index: Any) -> Boxes:
        return Boxes(self.lo[index], self.hi[index], self.upper[index], self.blame[index])

    def joined(self, other: Boxes) -> Boxes:
        if not len(self) or not len(other):
            return self if len(self) else other
        return Boxes(*[np.concatenate(pair) for pair in zip(vars(self).values(), vars(other).values(), strict=True)])

    @property
    def bounded(self) -> Mask:
        return np.isfinite(self.hi - self.lo).all(axis=1)

    def hold(self, lo: Floats, hi: Floats) -> Mask:
        """For each of those boxes, whether it lies in one of these."""
        return ((self.lo <= lo[:, None, :]) & (hi[:, None, :] <= self.hi)).all(axis=2).any(axis=1)


class Ruler:
    """Measures boxes from an origin in units of the likelihood's breadth, so that the data's scale plays no part."""

    def __init__(self, lo: Floats, hi: Floats, is_logarithmic: Mask, rows: int) -> None:
        self._lo, self._hi, self._is_logarithmic, self._rows = lo, hi, is_logarithmic, rows
        self._is_geometric = (lo * hi > 0) & np.isfinite(hi - lo) & (abs(np.log(hi / lo)) > 3) & ~is_logarithmic
        self.centre_on(np.zeros(len(lo)), np.ones(len(lo)))

    def centre_on(self, origin: Floats, units: Floats) -> None:
        self.origin = np.clip(origin, self._lo, self._hi)
        widest = np.minimum(np.maximum(self._hi - self._lo, 1e-300) / 2, np.where(self._is_logarithmic, 1.0, np.inf))
        self.units = np.clip(units, 1e-300, widest)

    def centres(self, boxes: Boxes) -> Floats:
        """The middle of a bounded side; on an unbounded one, twice as far from the origin as its end."""
        middle, is_bounded = boxes.lo / 2 + boxes.hi / 2, np.isfinite(boxes.hi - boxes.lo)
        if self._is_geometric.any():
            middle = np.where(self._is_geometric, np.sqrt(boxes.hi / boxes.lo) * boxes.lo, middle)
        if not is_bounded.all():
            above = np.where(boxes.lo < self.origin, self.origin, 2 * boxes.lo - self.origin) + self.units
            below = np.where(boxes.hi > self.origin, self.origin, 2 * boxes.hi - self.origin) - self.units
            middle = np.where(is_bounded, middle, np.where(np.isfinite(boxes.lo), above, below))
        return np.minimum(np.maximum(middle, boxes.lo), boxes.hi)

    def distances(self, boxes: Boxes) -> Floats:
        return np.maximum(np.maximum(boxes.lo - self.origin, self.origin - boxes.hi), 0)

    def depths(self, boxes: Boxes) -> Floats:
        """How far each side is from the origin, in e-folds."""
        distances = self.distances(boxes)
        return np.where(self._is_logarithmic, distances, np.log1p(distances / self.units))

    def split(self, boxes: Boxes, *, is_first: bool = True) -> tuple[Boxes, Boxes]:
        """The halves of each box, halved again while they are few; and the boxes that floats cannot halve."""
        stuck = done = boxes[:0]
        while len(boxes):
            rows, depths = np.arange(len(boxes)), self.depths(boxes)
            axis = self._telling_sides(boxes, depths)
            widths, cut = (boxes.hi - boxes.lo)[rows, axis], self.centres(boxes)[rows, axis]
            is_stuck = widths <= 2.0**-42 * np.maximum(abs(cut), 1e-20 * self.units[axis])
            is_stuck |= np.isinf(widths) & (depths[rows, axis] > (_FARTHEST if is_first else _FAR))
            if is_stuck.any():
                stuck, done = (
                    (stuck.joined(boxes[is_stuck]), done) if is_first else (stuck, done.joined(boxes[is_stuck]))
                )
                boxes = boxes[~is_stuck]
                continue
            halves, is_first = boxes.joined(boxes), False
            halves.hi[rows, axis] = halves.lo[len(boxes) + rows, axis] = cut
            halves.blame[rows, axis] = halves.blame[len(boxes) + rows, axis] = boxes.blame[rows, axis] / 2
            boxes = halves
            if len(boxes) * self._rows >= _FULL_BATCH or len(boxes) >= _ENOUGH_BOXES:
                break
        return done.joined(boxes), stuck

    def _telling_sides(self, boxes: Boxes, depths: Floats) -> np.ndarray:
        """The side that adds most to each box's bound, or else the widest for its distance from the origin."""
        widths = boxes.hi - boxes.lo
        relative = np.where(np.isfinite(widths), widths / (self.units + self.distances(boxes)), 8 / (2 + depths) ** 2)
        blame = np.where(relative > _NEGLECT * relative.max(axis=1, keepdims=True), boxes.blame, 0)
        if self._is_geometric.any():  # linear measures do not see how many decades a side spans
            blame = blame * np.where(self._is_geometric, np.maximum(np.log(boxes.hi / boxes.lo) ** 2, 1), 1)
        is_blind = ~np.isfinite(blame).all(axis=1) | (blame.max(axis=1) == 0) | np.isinf(widths).any(axis=1)
        return np.asarray(np.where(is_blind, relative.argmax(axis=1), blame.argmax(axis=1)))
