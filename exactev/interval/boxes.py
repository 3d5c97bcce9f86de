"""Batches of boxes, and where to cut them. These choices affect only speed, never what is proved."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from functools import cache
from typing import Any

import numpy as np

from exactev.arithmetic.rounding import Floats, Mask
from exactev.budget import check_time

_FARTHEST = 400.0  # in e-folds from the origin; floats overflow at 709
_FAR = 2.0  # beyond which an unbounded side is cut only once in a round
_FLAT = 1e4  # e-folds of a scale parameter in which log f falls by about 1 for each row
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
        if isinstance(index, slice):
            return Boxes(self.lo[index], self.hi[index], self.upper[index], self.blame[index])
        places = index.nonzero()[0] if index.dtype == bool else index
        return Boxes(taken(self.lo, places), taken(self.hi, places), self.upper.take(places), taken(self.blame, places))

    def joined(self, other: Boxes) -> Boxes:
        if not len(self.lo) or not len(other.lo):
            return self if len(self.lo) else other
        return Boxes(*[np.concatenate(pair) for pair in zip(vars(self).values(), vars(other).values(), strict=True)])

    @property
    def bounded(self) -> Mask:
        return np.isfinite(self.hi - self.lo).all(axis=1)

    def hold(self, lo: Floats, hi: Floats) -> Mask:
        """For each of those boxes, whether it lies in one of these."""
        return ((self.lo[:, :, None] <= lo.T) & (self.hi[:, :, None] >= hi.T)).all(axis=1).any(axis=0)


def taken(table: Floats, places: np.ndarray) -> Floats:
    """These rows, with each column in one piece: numpy is slow to reduce along a short axis that is the inner one."""
    return table.T.take(places, axis=1).T


class Ruler:
    """Measures boxes from an origin in units of the likelihood's breadth, so that the data's scale plays no part."""

    def __init__(self, lo: Floats, hi: Floats, is_logarithmic: Mask, rows: int) -> None:
        self._lo, self._hi, self._is_logarithmic = lo, hi, is_logarithmic
        self._enough = min(_ENOUGH_BOXES, -(-_FULL_BATCH // rows))
        self._is_geometric = (lo * hi > 0) & np.isfinite(hi - lo) & (abs(np.log(hi / lo)) > 3) & ~is_logarithmic
        self.origin = np.zeros(len(lo))
        self.centre_on(self.origin, np.ones(len(lo)))
        self.farthest = _FARTHEST
        self.spared: Callable[[Floats], Mask] | None = None  # from the widths, the sides that are not to be cut

    def centre_on(self, origin: Floats, units: Floats) -> Ruler:
        """A climb that ended where a scale has no effect was on its way to a limit, and that scale keeps its origin."""
        is_flat = self._is_logarithmic & (units > _FLAT)
        self.origin = np.clip(np.where(is_flat, self.origin, origin), self._lo, self._hi)
        widest = np.minimum(np.maximum(self._hi - self._lo, 1e-300) / 2, np.where(self._is_logarithmic, 1.0, np.inf))
        least = np.maximum(2 * _narrowest(self.origin, 0 * units), 1e-300)  # or a tail's cut would be at its own end
        self.units = np.clip(units, least, widest)
        return self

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

    def reaches(self, boxes: Boxes) -> Floats:
        """The distances by which the tails of plain coordinates are scaled, so that their depths are in e-folds too."""
        return np.where(self._is_logarithmic, 0.0, self.distances(boxes))

    def depths(self, boxes: Boxes) -> Floats:
        """How far each side is from the origin, in e-folds."""
        distances = self.distances(boxes)
        return np.where(self._is_logarithmic, distances, np.log1p(distances / self.units))

    def split(self, boxes: Boxes, *, is_first: bool = True) -> tuple[Boxes, Boxes]:
        """The halves of each box, halved again while they are few; and the boxes that floats cannot halve."""
        stuck = done = boxes[:0]
        if len(boxes) and (parts := self._evenly_split(boxes)) is not None:
            return parts, stuck
        while len(boxes):
            check_time()
            rows, depths = np.arange(len(boxes)), self.depths(boxes)
            axis = self._claims(boxes, depths).argmax(axis=1)
            widths, cut = (boxes.hi - boxes.lo)[rows, axis], self.centres(boxes)[rows, axis]
            is_stuck = widths <= _narrowest(cut, self.units[axis])
            is_stuck |= np.isinf(widths) & (depths[rows, axis] > (self.farthest if is_first else _FAR))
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
            if len(boxes) >= self._enough:
                break
        return done.joined(boxes), stuck

    def _evenly_split(self, boxes: Boxes) -> Boxes | None:
        """All the halvings at once, where each is at the middle of a bounded side and none comes near rounding."""
        widths = boxes.hi - boxes.lo
        if self._is_geometric.any() or not np.isfinite(widths).all():
            return None
        (count, size), halvings = widths.shape, max(1, ((self._enough - 1) // len(widths)).bit_length())
        claims, shares, rows = self._claims(boxes, 0.0), np.ones((count, size)), np.arange(count)
        steps = np.zeros((size, count, halvings))
        for halving in range(halvings):
            axis = (claims * shares).argmax(axis=1)
            shares[rows, axis] = steps[axis, rows, halving] = shares[rows, axis] / 2
        if ((shares < 1) & (widths * shares <= _narrowest(np.maximum(-boxes.lo, boxes.hi), self.units))).any():
            return None
        # The shares of each side at which the parts start and stop are exact, so neighbours get the very same cut.
        starts = steps @ _choices(halvings)
        lo, hi = (
            (boxes.lo.T[..., None] * (1 - at) + boxes.hi.T[..., None] * at).reshape(size, -1).T
            for at in (starts, starts + shares.T[..., None])
        )
        parts = 1 << halvings
        return Boxes(lo, hi, boxes.upper.repeat(parts), (boxes.blame * shares).T.repeat(parts, axis=1).T)

    def _claims(self, boxes: Boxes, depths: Floats) -> Floats:
        """Of each side to be cut: what it adds to the bound, or else its width for its distance from the origin."""
        widths = boxes.hi - boxes.lo
        relative = np.where(np.isfinite(widths), widths / (self.units + self.distances(boxes)), 8 / (2 + depths) ** 2)
        if self.spared is not None:
            relative = np.where(self.spared(widths), 0.0, relative)
        blame = np.where(relative > _NEGLECT * relative.max(axis=1, keepdims=True), boxes.blame, 0)
        if self._is_geometric.any():  # linear measures do not see how many decades a side spans
            blame = blame * np.where(self._is_geometric, np.maximum(np.log(boxes.hi / boxes.lo) ** 2, 1), 1)
        is_blind = ~np.isfinite(blame).all(axis=1) | (blame.max(axis=1) == 0) | np.isinf(widths).any(axis=1)
        return np.where(is_blind[:, None], relative, blame)


def _narrowest(place: Floats, units: Floats) -> Floats:
    """The width of a side there that floats can no longer halve to any purpose."""
    return 2.0**-42 * np.maximum(abs(place), 1e-20 * units)


@cache
def _choices(halvings: int) -> Floats:
    """A column for each part: whether it takes the upper half, at each halving."""
    return (np.arange(1 << halvings) >> np.arange(halvings)[:, None] & 1).astype(float)
