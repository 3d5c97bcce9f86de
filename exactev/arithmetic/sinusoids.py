"""Kernels for sin and cos: reduction by a multiple of pi, in Cody and Waite's way, and Taylor's series."""

import math

import numpy as np
from flint import arb

from exactev.arithmetic.ball_kernels import from_arb
from exactev.arithmetic.kernels import Kernel, horner
from exactev.arithmetic.rounding import Floats, constants

FEWEST = 6  # Arb is quicker on fewer points
_UNITS = 8.3
# These sum to pi within 2^-116. The first two have 31 and 28 bits, so their products with m below are exact.
_PI_PARTS = constants(*map(float.fromhex, ("0x1.921fb544p+1", "0x1.0b4611ap-33", "0x1.898cc51701b84p-63")))
_ONE_OVER_PI, _MOST_TURNS, _NEAREST = constants(1 / math.pi, 2.0**20, 2.0**-58)
_SINE = constants(*((-1) ** (n // 2) / math.factorial(n) for n in range(21, 1, -2)))
_SIGNS, _LAST_BIT = np.array([1.0, -1.0]), np.array(1, np.intp)


def _sinusoid(slow: Kernel, shift: float) -> Kernel:
    """sin(x + shift pi), for a shift of 0 or 1/2. `slow` serves where the reduction would lose digits."""

    def approximate(x: Floats) -> Floats:
        # It is (-1)^k sin r for r = x - m pi, m = k - shift and |r| < 1.571. The three differences cost 3.1, and with
        # |r| >= 2^-58 |m|, the last product and what pi's parts leave out cost 0.1. sin r magnifies none of that.
        # The series after its first term costs 2.6 of |r|, so 4.05 of the result, its remainder 0.02, and the sum 1.
        if x.size < FEWEST:
            return slow.approximate(x)
        k = np.rint(x * _ONE_OVER_PI + shift)
        m = k - shift
        r = x - m * _PI_PARTS[0]
        r -= m * _PI_PARTS[1]
        r -= m * _PI_PARTS[2]
        value = horner(r * r, _SINE)
        value *= r
        value += r
        value *= _SIGNS.take(k.astype(np.intp) & _LAST_BIT)
        turns = np.abs(m)
        is_reduced = (turns <= _MOST_TURNS) & (np.abs(r) >= turns * _NEAREST)
        if np.count_nonzero(is_reduced) < x.size:
            value[~is_reduced] = slow.approximate(x[~is_reduced])
        return value

    return Kernel(approximate, _UNITS)


# At an infinite end they take any value: their callers then find both extrema.
sin = _sinusoid(from_arb(lambda x: arb(x).sin() if math.isfinite(x) else 0.0), 0.0)
cos = _sinusoid(from_arb(lambda x: arb(x).cos() if math.isfinite(x) else 0.0), 0.5)
