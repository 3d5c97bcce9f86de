"""Where to start climbing: seeded points at the scales of the box and of the data."""

from collections.abc import Callable, Sequence

import numpy as np

from exactev.formula.derivative import derivative
from exactev.formula.graph import Node, walk
from exactev.formula.programs import Floats, Program

_MOST_DATA_VALUES = 60
_PROJECTIONS = 30
_SIZES = 10.0 ** np.arange(-9, 10)


def data_values(*formulas: Node) -> Floats:
    """Numbers near which a location or a scale may lie: quantiles and spreads of columns, or the numbers written."""
    parts = walk(*formulas)
    columns = [np.sort(part.data.floats) for part in parts if part.op == "column"]
    found = [x for rows in columns for x in (*rows[np.arange(1, 10, 2) * len(rows) // 10], rows.std())]
    values = np.array(sorted({abs(x) for x in found or [part.rough for part in parts] if 0 < abs(x) < np.inf} | {1.0}))
    return values[:: 1 + len(values) // _MOST_DATA_VALUES]


def scattered(lo: Floats, hi: Floats, data: Floats, count: int) -> Floats:
    """Points of the box, the same each time. The first is its plainest, and a little off any symmetry."""
    random, shape = np.random.default_rng(0), (count, len(lo))
    shares = random.random(shape)
    sizes = np.where(random.random(shape) < 0.3, random.choice(data, shape), np.exp(random.normal(-0.5, 2, shape)))
    sizes *= np.exp(random.normal(0, 0.05, shape))
    signed = sizes * random.choice([-1, 1], shape)
    shares[0], sizes[0], signed[0] = 0.45 + shares[0] / 10, 1 + shares[0] / 10, shares[0] / 1000
    in_logarithms = (lo * hi > 0) & (np.maximum(hi / lo, lo / hi) > 30)
    within = np.where(in_logarithms, lo * (hi / lo) ** shares, lo + shares * (hi - lo))
    half_line = np.where(np.isfinite(lo), lo + sizes, hi - sizes)
    unbounded = np.where(np.isfinite(lo) | np.isfinite(hi), half_line, signed)
    return np.asarray(np.where(np.isfinite(hi - lo), within, unbounded).clip(lo, hi))


def varied(point: Floats, samples: Floats) -> Floats:
    """Points that take one or two coordinates from a sample, or lie a random share of the way to it."""
    random, (count, size) = np.random.default_rng(1), samples.shape
    chosen = (random.integers(size, size=(2, count, 1)) == np.arange(size)).any(axis=0)
    shares = np.where(random.random((count, 1)) < 0.5, chosen, 10 ** random.uniform(-3, 0, (count, 1)))
    return np.asarray(point + shares * (samples - point))


def scouted(heights: Callable[[Floats], Floats], point: Floats, lo: Floats, hi: Floats, data: Floats) -> Floats:
    """A better start: each unbounded coordinate in turn is tried at all scales, and at the data."""
    sizes = np.concatenate([_SIZES, data, -_SIZES, -data])
    for axis in np.flatnonzero(np.isinf(hi - lo)).tolist() * 2:
        values = sizes[(lo[axis] < sizes) & (sizes < hi[axis])]
        trials = np.tile(point, (len(values) + 1, 1))
        trials[1:, axis] = values
        point = trials[heights(trials).argmax()]
    return point


def moved_inside(points: Floats, names: Sequence[str], lo: Floats, hi: Floats, margins: Sequence[Node]) -> Floats:
    """The points after Newton steps on their worst margin, which overshoot by a tenth. Some may stay outside."""
    margins = [margin for margin in margins if not margin.rows]
    if not margins:
        return points
    values = Program(margins, names)
    slopes = Program([derivative(margin, x) for margin in margins for x in names], names)
    points = points.copy()
    for _ in range(_PROJECTIONS):
        found = values.floats(points)
        outside = np.flatnonzero((found <= 0).any(axis=1))
        if not len(outside):
            break
        here, worst = points[outside], np.nan_to_num(found[outside], nan=np.inf).argmin(axis=1)
        slope = slopes.floats(here).reshape(len(here), len(margins), -1)[np.arange(len(here)), worst]
        room = np.where(slope > 0, hi - here, here - lo)
        way = slope * np.minimum(room, abs(here) + 1) ** 2
        lack = 1e-9 * (abs(slope) * (abs(here) + 1e-3)).sum(axis=1) - 1.1 * found[outside, worst]
        step = np.nan_to_num(way * (lack / (way * slope).sum(axis=1))[:, None])
        points[outside] = here + step.clip(-0.9 * room, 0.9 * room)
    return points
