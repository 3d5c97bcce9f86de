"""Seeing early that a search cannot end. This only saves time: the search would give up later anyway."""

from collections.abc import Sequence

import numpy as np

from exactev.arithmetic.rounding import Floats
from exactev.formula.programs import Program
from exactev.interval.chart import Chart


def singular_peak(chart: Chart, ends: Sequence[Floats]) -> float | None:
    """A bound on log f, if it is reached at a point that cannot be isolated, so that no box around it can be dropped.

    The points tried are the one nearest the origin, and the `ends` of climbs, rounded.
    """
    lo, hi = chart.sides
    if chart.equations or not np.isfinite(hi - lo).all():
        return None
    for point in (np.clip(np.rint(4 * end) / 4, lo, hi) for end in (np.zeros(len(lo)), *ends)):
        gradient, hessian, height = chart.ascent.at(point)
        if not np.isfinite(height) or (gradient.any() and np.isfinite(hessian).all()):
            continue
        here = point[None, :]
        values = Program([chart.objective], chart.names).intervals(np.array([point, lo]), np.array([point, hi]))[:, 0]
        rounding, bound = values.hi[0] - values.lo[0], float(values.hi[1])
        is_reached = rounding <= 1e-9 * (1 + abs(height)) and bound <= values.hi[0] + rounding
        if not is_reached or chart.misses(here, here)[0]:
            continue
        if not chart.is_smooth_on(here, here)[0] or chart.system.certify(point) is None:
            return bound
    return None
