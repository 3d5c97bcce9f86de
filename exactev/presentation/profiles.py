"""A profile likelihood as a curve: the engine's suprema at some points, and a smooth line through them."""

import math
import time
from collections.abc import Callable, Sequence
from itertools import pairwise

import numpy as np
from flint import fmpq

from exactev.formula.graph import Node, number
from exactev.formula.programs import Floats
from exactev.presentation.scene import Stretch

_FIRST_KNOTS, _MOST_KNOTS = 9, 160
_SECONDS_FOR_REFINING = 3.0
_TOLERANCE = 0.002  # in the normalised likelihood; about a pixel
_FLOOR = -30.0
_RESOLUTION, _ROUNDING = 3, 1e-14


def trace(height: Callable[[Node], float], part: Stretch, landmarks: Sequence[float], points: Floats) -> Floats:
    """log L at the points. Each gap between knots is halved until the line foretells the height in its middle."""
    unit = fmpq(1) if part.integers else _unit(part, landmarks)
    first, last = math.ceil(part.lower / float(unit)), math.floor(part.upper / float(unit))
    starts = [*np.linspace(part.lower, part.upper, _FIRST_KNOTS), *landmarks]
    places = sorted({min(max(round(x / float(unit)), first), last) for x in starts if math.isfinite(x)})
    known = {place: height(number(place * unit)) for place in places}
    gaps = list(pairwise(places))
    deadline = time.monotonic() + _SECONDS_FOR_REFINING
    while gaps and len(known) < _MOST_KNOTS and time.monotonic() < deadline:
        left, right = gaps.pop(0)
        if right - left > 1:
            middle = (left + right) // 2
            expected = _interpolate(known, np.array([float(middle)]))[0]
            known[middle] = height(number(middle * unit))
            is_off = abs(np.exp(expected) - np.exp(known[middle])) > _TOLERANCE
            halves = (left, middle), (middle, right)
            gaps += [(low, high) for low, high in halves if is_off or _is_steep(known[low], known[high])]
    return _interpolate(known, points / float(unit))


def _unit(part: Stretch, landmarks: Sequence[float]) -> fmpq:
    """Knots are multiples of this power of ten: it tells the landmarks apart, and short rationals are quick."""
    inner = np.unique([part.lower, part.upper, *[x for x in landmarks if part.lower < x < part.upper]])
    gaps = np.diff(inner)
    least = gaps.min(where=gaps > _ROUNDING * abs(inner).max(), initial=part.upper - part.lower)
    return fmpq(10) ** (math.floor(math.log10(least)) - _RESOLUTION)


def _is_steep(first: float, second: float) -> bool:
    """Whether a visible part of the curve changes too much between two knots for one test in the middle to vouch."""
    low, high = sorted(np.exp([first, second]))
    return bool(high > _TOLERANCE and (high - low > 0.2 or high > 10 * low))


def _interpolate(known: dict[int, float], points: Floats) -> Floats:
    """Cubics with the slopes of parabolas, limited so that the line never overshoots its knots."""
    knots = sorted(place for place, height in known.items() if not math.isnan(height))
    if len(knots) < 2:
        return np.full(len(points), np.nan)
    x, y = np.array(knots, dtype=float), np.maximum([known[place] for place in knots], _FLOOR)
    chords = np.diff(y) / np.diff(x)
    before, after = np.append(chords[0], chords), np.append(chords, chords[-1])
    limit = 3 * np.minimum(abs(before), abs(after)) * (before * after > 0)
    slopes = np.clip(np.gradient(y, x), -limit, limit)
    gap = np.clip(np.searchsorted(x, points) - 1, 0, len(x) - 2)
    width = x[gap + 1] - x[gap]
    t = np.clip((points - x[gap]) / width, 0, 1)
    curvature = (slopes[gap] - chords[gap]) * (1 - t) - (slopes[gap + 1] - chords[gap]) * t
    line = y[gap] + width * t * (chords[gap] + (1 - t) * curvature)
    everywhere = sorted(known)
    undecided = np.interp(points, everywhere, [math.isnan(known[place]) for place in everywhere]) > 0.5
    return np.where(undecided, np.nan, line)
