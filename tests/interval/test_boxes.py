"""Splitting loses no point."""

from fractions import Fraction
from math import prod

import numpy as np
import pytest

from exactev.budget import answering
from exactev.interval.boxes import Boxes, Ruler


def volume(boxes):
    sides = zip(boxes.lo.tolist(), boxes.hi.tolist(), strict=True)
    return sum(prod(Fraction(high) - Fraction(low) for low, high in zip(*box, strict=True)) for box in sides)


@pytest.mark.parametrize("size", [1, 2, 4])
@pytest.mark.parametrize("width", [10.0, 1e-9, 1e-12])
def test_the_parts_of_a_box_tile_it_exactly(size, width):
    rng = np.random.default_rng(size)
    lo = rng.normal(size=size)
    whole = Boxes.of(lo, lo + width * rng.uniform(0.1, 1, size))
    with answering():
        ruler = Ruler(np.full(size, -99.0), np.full(size, 99.0), np.zeros(size, dtype=bool), 20)
        parts = Boxes.joined(*ruler.split(whole))
    overlaps = (np.maximum(parts.lo[:, None], parts.lo) < np.minimum(parts.hi[:, None], parts.hi)).all(axis=2)
    assert (overlaps == np.eye(len(parts))).all() and whole.hold(parts.lo, parts.hi).all()
    assert volume(parts) == volume(whole) and len(parts) > (width > 1e-10)


def test_a_tail_is_cut_beyond_its_end_however_small_the_units():
    lo, hi = np.array([99.0]), np.array([np.inf])
    with answering(5):
        ruler = Ruler(lo, hi, np.zeros(1, dtype=bool), 1).centre_on(lo, np.array([1e-22]))
        halves, _ = ruler.split(Boxes.of(lo, hi))
    assert halves.lo.min() == 99 < halves.lo[~halves.bounded].min()
