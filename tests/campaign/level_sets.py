"""Likelihood sets held against sampled points."""

from contextlib import suppress
from fractions import Fraction

import numpy as np

from tests.campaign.claims import above, coordinate
from tests.campaign.oracle import Found, Oracle, point_text
from tests.campaign.precise import At, NoValue, Unsure, mp, real
from tests.campaign.spelling import text
from tests.campaign.trees import primitive, tree

_CLOSE = 0.05  # on a logarithm


def pieces_of(answer):
    def end(value):
        lower = mp.convert(value.bounds(3)[0])
        return lower if mp.isinf(lower) else coordinate(value)

    return [(end(p.lower), end(p.upper), p.lower_open, p.upper_open, p.integers) for p in answer.pieces]


def _within(x, piece):
    lower, upper, lower_open, upper_open, integers = piece
    at = At({"x": x, "lower": lower, "upper": upper})
    mp.prec = at.precision
    after, before = at.sum(x, -lower), at.sum(upper, -x)
    inside = (after > 0 if lower_open else after >= 0) and (before > 0 if upper_open else before >= 0)
    return inside and not (integers and at.whole(x) is None)


def _beside(end, share):
    mp.prec = 400
    return Fraction(mp.nstr(real(end) + share * (abs(real(end)) or 1), 40))


def _points(problem, subject, ends):
    """Random points, high points, and the highest that are found just to either side of each end."""
    oracle = Oracle(problem, problem.given)
    with np.errstate(all="ignore"):
        grid = oracle.sample(60)
    points = [at.point for at in oracle.search()] + [oracle.exact(grid, place) for place in range(60)]
    if list(problem.space) == [subject]:
        return points + [{subject: x} for end in ends for x in (end, *[_beside(end, s) for s in (1e-20, -1e-20)])]
    slices = [_slice(problem, subject, _beside(end, share)) for end in ends[:2] for share in (1e-3, -1e-3)]
    return points + [at.point for found in slices for at in found[:2]]


def _slice(problem, subject, value):
    return Oracle(problem, tree("and", problem.given, tree("=", subject, value))).search()


def probes(pieces):
    """Values just inside and outside each end, each with whether the set holds it."""
    ends = [end for piece in pieces[:3] for end in piece[:2] if mp.isfinite(real(end))]
    values = [_beside(end, share).limit_denominator(10**5) for end in ends for share in (0.01, -0.01)]
    return [(value, any(_within(value, piece) for piece in pieces)) for value in values]


def complaints(problem, subject, pieces, whole, k):
    """Every point above the level is in the set. In one parameter no other is; in more, the ends have witnesses."""
    mp.prec = 1000
    level, oracle = whole.shifted(-mp.log(k)), Oracle(problem, problem.given)
    ends = [end for piece in pieces[:8] for end in piece[:2] if mp.isfinite(real(end))]
    for point in _points(problem, subject, ends):
        with suppress(NoValue, Unsure):
            height = oracle.height(point)
            listed = any(_within(At(point).value(primitive(subject)), piece) for piece in pieces)
            if height == -mp.inf:  # at a rounded end, a tiny factor may have been taken as zero
                height = oracle.log_value(At(point, effort=16, snap=False))
            missing = height is not None and above(height, level.upper) and not listed
            extra = list(point) == [subject] and listed and (height is None or above(level.lower, height))
            if (missing or extra) and (height is None or oracle.is_stable(Found(height, point))):
                cause = "a likelihood set misses a point" if missing else "a likelihood set has a point too many"
                yield "WRONG", cause, f"{point_text(point)}: log f = {height and mp.nstr(height, 20)}, level {level}"
                return
    for lower, upper, lower_open, upper_open, _ in pieces[:2] if len(problem.space) > 1 else ():
        for end, is_open, inward in ((lower, lower_open, 1e-6), (upper, upper_open, -1e-6)):
            value = (
                end if isinstance(end, Fraction) and not is_open else mp.isfinite(real(end)) and _beside(end, inward)
            )
            if isinstance(value, Fraction) and any(_within(value, piece) for piece in pieces):
                found = _slice(problem, subject, value)
                if not found or found[0].height < level.lower - _CLOSE:
                    yield "unconfirmed", "no point reaches a profile's level", f"{text(value)}: {found[:1]}, {level}"
