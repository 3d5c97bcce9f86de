"""Where to cut the boxes of a search along one parameter."""

import math

import numpy as np

from exactev.formula.programs import Floats

_MOST_PARTS, _MOST_PARTS_AT_AN_END = 64, 32
_FEW_PARTS = 16
_SIZES = np.array([side * size for side in (-1, 1) for size in (0.25, 1, 4, 32)])
_REACHES = np.array([side * reach for side in (-1, 1) for reach in (0.06, 0.18, 0.4, 0.9, 2.5)])


def subdivided(lo: Floats, hi: Floats, inner: tuple[float, float], effort: int) -> tuple[Floats, Floats]:
    """Into more parts when the batch is small, as a small batch costs as much as one box. A box that reaches past
    `inner` is at an end of the interval."""
    parts = _parts(len(lo), effort)
    at_end = (lo <= inner[0]) | (hi >= inner[1])
    edges = [_even_cuts(lo[~at_end], hi[~at_end], parts)]
    for low, high in zip(lo[at_end], hi[at_end], strict=True):
        edges.append(
            _end_cuts(low, high, low <= inner[0], high >= inner[1], max(min(parts, _MOST_PARTS_AT_AN_END), 6))[None, :]
        )
    lo = np.concatenate([cuts[:, :-1].ravel() for cuts in edges])
    hi = np.concatenate([cuts[:, 1:].ravel() for cuts in edges])
    return lo[lo < hi], hi[lo < hi]


def _parts(boxes: int, effort: int) -> int:
    return int(min(max(600 / (boxes * effort**0.8), 2), _MOST_PARTS))


def _along(inner: tuple[float, float], parts: int) -> Floats:
    return inner[0] + np.arange(1, parts) * ((inner[1] - inner[0]) / parts)


def trial_points(inner: tuple[float, float], columns: list[Floats], effort: int) -> Floats:
    """Where to look for a maximizer first: along the interval, and in the thick of the data."""
    middles = [np.sort(column)[np.arange(1, 4) * len(column) // 4] for column in columns]
    along = _along(inner, max(8, 4 * _parts(4, effort))) if math.isfinite(inner[1] - inner[0]) else _SIZES
    points = np.concatenate([along, *middles, *[-middle for middle in middles]])
    return points[(inner[0] < points) & (points < inner[1])]


def around_maximizer(maximizer: float, breadth: float, inner: tuple[float, float], effort: int) -> Floats:
    """Ascending cuts inside the interval. `breadth` is that of the likelihood of one row."""
    cuts = maximizer + breadth * _REACHES
    if math.isfinite(inner[1] - inner[0]) and _parts(4, effort) > _FEW_PARTS:  # more boxes then cost next to nothing
        cuts = np.concatenate([cuts, _along(inner, _parts(4, effort))])
    cuts = np.unique(cuts)
    return cuts[(inner[0] < cuts) & (cuts < inner[1])]


def _even_cuts(lo: Floats, hi: Floats, parts: int) -> Floats:
    """Cuts of finite boxes, one row each: even, or geometric where the ends differ by orders of magnitude."""
    shares = np.linspace(0, 1, parts + 1)
    low, high = lo[:, None], hi[:, None]
    ratio = high / low
    cuts = np.where(
        (ratio > 1e3) | ((ratio > 0) & (ratio < 1e-3)), low * ratio**shares, low * (1 - shares) + high * shares
    )
    cuts = np.maximum.accumulate(np.clip(np.where(np.isfinite(cuts), cuts, low / 2 + high / 2), low, high), axis=1)
    cuts[:, 0], cuts[:, -1] = lo, hi
    return cuts


def _end_cuts(low: float, high: float, at_lower: bool, at_upper: bool, parts: int) -> Floats:
    """Cuts of a box at an end of the interval, crowding towards that end."""
    growth = 4.0 ** np.arange(1, parts // 2 + 1)
    if np.isfinite(low) and np.isfinite(high):
        width = high / 2 - low / 2
        cuts = [_even_cuts(np.array([low]), np.array([high]), parts // 2)[0]]
        cuts += [low + width / growth] * int(at_lower) + [high - width / growth] * int(at_upper)
    else:
        start = low if np.isfinite(low) else high if np.isfinite(high) else 0.0
        reach = max(1.0, abs(start)) * np.concatenate([[0.0, 0.25, 1.0], growth])
        cuts = [start + reach, start - reach]
    points = np.concatenate([*cuts, [low, high]])
    return np.unique(points[(low <= points) & (points <= high)])
