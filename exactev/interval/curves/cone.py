"""A lower bound on the squared distance from the data to every curve whose neighbours have the given ratios."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from flint import fmpq

from exactev.arithmetic.intervals import Intervals
from exactev.arithmetic.rounding import UNIT, Floats
from exactev.interval.curves.form import Curve
from exactev.interval.curves.ratios import Chain

_SWEEPS = 3
_PADDING = 1e-12  # of a normal, for the rounding of its multiples
_LEAST = 1e-100  # of a factor in them, so that none underflows


class _Planes(NamedTuple):
    """Half-spaces first (v[a] - v[b]) + second (v[c] - v[b]) <= 0 that hold the curve v, or else all hold -v. No two
    share a row. A curve without an offset has a last row of zeros for b."""

    rows: tuple[np.ndarray, np.ndarray, np.ndarray]
    first: Floats
    second: Floats


def least_squares(curve: Curve, chain: Chain) -> Floats:
    """For each box. A combination m of the normals, with no negative weight, has m.v <= 0, and so
    sum w (y - v)^2 >= sum 2 m y - m^2 / w. Hildreth's method proposes the weights, for v and for -v."""
    planes = list(_planes(chain, len(curve.weights.lo), curve.has_offset))
    ways = np.array([1.0, -1.0])[:, None]
    responses, variances = np.append(curve.responses.lo, 0.0), np.append(1 / curve.weights.lo, 0.0)
    fitted = responses[:, None, None] * ways * np.ones(len(chain.signs))
    weights = [np.zeros(())] * len(planes)
    for _ in range(_SWEEPS):
        for place, ((a, b, c), first, second) in enumerate(planes):
            moves = [
                variances[rows, None, None] * part for rows, part in ((a, first), (b, -first - second), (c, second))
            ]
            length = moves[0] * first + moves[2] * second - moves[1] * (first + second) + _LEAST**2
            excess = first * (fitted[a] - fitted[b]) + second * (fitted[c] - fitted[b])
            step = np.maximum(excess / length, -weights[place])
            weights[place] = weights[place] + step
            for rows, move in zip((a, b, c), moves, strict=True):
                fitted[rows] -= move * step
    combination, magnitude = np.zeros((2, *fitted.shape))
    for ((a, b, c), first, second), weight in zip(planes, weights, strict=True):
        weight = np.where((weight > _LEAST) & (weight < 1 / _LEAST), weight, 0.0)
        for rows, part in ((a, first), (b, -first), (c, second), (b, -second)):
            combination[rows] += weight * part
            magnitude[rows] += abs(weight * part)
    error = (4 * len(planes) + 4) * UNIT * magnitude[:-1]
    m = Intervals.point(combination[:-1] * ways) + Intervals(-error, error)
    y, w = curve.responses[:, None, None], curve.weights[:, None, None]
    return np.maximum((m * (y + y) - m.power(fmpq(2)) / w).sum(0).lo.min(axis=0), 0.0)


def _planes(chain: Chain, count: int, has_offset: bool) -> Iterator[_Planes]:
    """Rows far apart are compared too, and first, so that the method converges in a few sweeps."""
    spans = list(_spans_of_differences(chain) if has_offset else _spans_of_values(chain))
    for level, (ratios, signs) in reversed(list(enumerate(spans))):
        gap, starts = 1 << level, np.arange(signs.shape[1])
        rows = (starts, starts + gap, starts + 2 * gap) if has_offset else (starts, 0 * starts + count, starts + gap)
        least, most, signs = (part.T[:, None, :] for part in (ratios.lo, ratios.hi, signs))
        sides = [(_less(least), -_more(1 / least)), (-_more(most), _less(1 / most))]
        for turn in range(2 + has_offset):
            if (chosen := starts // gap % (2 + has_offset) == turn).any():
                a, b, c = (part[chosen] for part in rows)
                for first, second in sides:
                    yield _Planes((a, b, c), (first * signs * (1 - 2 * has_offset))[chosen], (second * signs)[chosen])


def _less(factor: Floats) -> Floats:
    return np.where(factor > _LEAST, np.minimum(factor, 1.0) * (1 - _PADDING), 0.0)


def _more(factor: Floats) -> Floats:
    return np.clip(abs(factor), _LEAST, 1.0) * (1 + _PADDING)


def _spans_of_values(chain: Chain) -> Iterator[Chain]:
    """The ratios of values 1, 2, 4, ... rows apart."""
    (ratios, signs), gap = chain, 1
    while signs.shape[1]:
        yield Chain(ratios, signs)
        ratios, signs, gap = ratios[:, :-gap] * ratios[:, gap:], signs[:, :-gap] * abs(signs[:, gap:]), 2 * gap


def _spans_of_differences(chain: Chain) -> Iterator[Chain]:
    """The ratios of neighbouring differences over 1, 2, 4, ... rows. Each is a run of the first differences, whose sum
    is kept in units of its first term and of its last."""
    count, links = chain.signs.shape
    is_known, gap = np.ones((count, links + 1)), 1
    by_first = by_last = last_by_first = Intervals.point(is_known)
    while is_known.shape[1] > gap:
        left, right, between = np.s_[:, :-gap], np.s_[:, gap:], np.s_[:, gap - 1 : links + 1 - gap]
        link, signs = chain.ratios[between], chain.signs[between] * is_known[left] * is_known[right]
        yield Chain(link * by_first[right] / by_last[left], signs)
        by_first = by_first[left] + last_by_first[left] * link * by_first[right]
        by_last = by_last[right] + by_last[left] / (link * last_by_first[right])
        last_by_first, is_known, gap = last_by_first[left] * link * last_by_first[right], abs(signs), 2 * gap
