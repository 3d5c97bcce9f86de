"""What the batched forms by the trapezoidal rule share.

If moving the path of an integral over the whole line by an imaginary d multiplies the integral of the size by at most
sec(d)^N, the rule with step h has a relative error under 2 sec(d)^N/(exp(2 pi d/h) - 1). N is called its degree.
"""

from collections.abc import Callable, Iterator
from typing import Any

import numpy as np

from exactev.arithmetic.intervals import Intervals
from exactev.arithmetic.rounding import Floats, Mask
from exactev.budget import check_time

# A step, and the largest degree that it serves. With d = 1.1, 0.7 and 0.35 the relative error is under 2^-50.
STEPS = ((2.0**-3, 24), (2.0**-4, 120), (2.0**-5, 540))
_FEWEST = 2  # boxes that repay numpy's overhead
_POINTS_AT_ONCE = 64


def batches(degrees: Floats, x: Floats) -> Iterator[tuple[Any, float, int]]:
    """The places of points that share their nodes, with a step and its degree. The least x sets how many nodes."""
    levels = np.searchsorted([degree for _, degree in STEPS], degrees)
    for level, (step, degree) in enumerate(STEPS):
        places = np.flatnonzero(levels == level)
        places = places[np.argsort(x[places])]
        for start in range(0, len(places), _POINTS_AT_ONCE):
            check_time()
            yield places[start : start + _POINTS_AT_ONCE], step, degree


def by_corners(
    serves: Callable[[Floats, Floats], Mask],
    at: Callable[[Floats, Floats], Intervals],
    slow: Callable[..., Intervals],
    a: Intervals,
    x: Intervals,
    is_sharp: Callable[[Floats, Floats], Mask] | None = None,
) -> Intervals:
    """For a function that rises with a and falls with x. `slow` takes the boxes that have a corner out of range."""
    a_lo, a_hi, x_lo, x_hi = np.broadcast_arrays(a.lo, a.hi, x.lo, x.hi)
    served = serves(a_lo, x_hi) & serves(a_hi, x_lo)
    if np.count_nonzero(served) < _FEWEST:
        return slow(a, x)
    lo, hi = np.empty((2, *served.shape))
    lo[served], hi[served] = at(a_lo[served], x_hi[served]).lo, at(a_hi[served], x_lo[served]).hi
    rest = ~served if is_sharp is None else ~(served & is_sharp(a_lo, lo))
    if rest.any():
        found = slow(Intervals(a_lo[rest], a_hi[rest]), Intervals(x_lo[rest], x_hi[rest]))
        lo[rest], hi[rest] = found.lo, found.hi
    return Intervals(lo, hi)
