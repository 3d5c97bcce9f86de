"""Tables of Taylor polynomials that make a slow kernel fast on long vectors. Arb proves each cell on first use."""

import math
from collections.abc import Callable
from functools import cached_property

import numpy as np
from flint import arb, arb_series, ctx

from exactev import budget
from exactev.arithmetic.kernels import Kernel, horner
from exactev.arithmetic.rounding import SMALL, UNIT, Floats

UNITS = 5.0
SHORTEST = 200  # fewer points do not repay the cells they would fill
_DEGREE = 8
_ORDER = 16  # of the remainder. Arb overestimates it on a ball, so it lies well past the degree
_OCTAVES = 40  # the table serves sizes from about 2^-40 to 2^40
_STEPS = 128  # the centre of a cell is j 2^e/128, for 64 <= |j| <= 128
_CELLS_OF_OCTAVE = 2 * _STEPS + 1

Series = Callable[[arb_series], arb_series]


def tabulated(slow: Kernel, series: Series) -> Kernel:
    """The same function as `slow`, which still serves short vectors and the cells where the proof fails.

    `series` expands it at a point or a ball. Of an expansion at a ball only the remainder's coefficient is used.
    """
    return Kernel(_Table(slow, series).approximate, max(UNITS, slow.units))


def by_ends(series: Series) -> Series:
    """Expand at the two ends of a ball: valid for the coefficients that are monotonic, and far tighter than Arb."""

    def hull(x: arb_series) -> arb_series:
        if x[0].is_exact():
            return series(x)
        left, right = (series(arb_series([end, 1], prec=x.prec)) for end in (x[0].lower(), x[0].upper()))
        return arb_series([left[n].union(right[n]) for n in range(left.prec)], prec=left.prec)

    return hull


class _Table:
    def __init__(self, slow: Kernel, series: Series) -> None:
        self.slow = slow
        self.series = series
        self.tried = np.zeros((2 * _OCTAVES + 1) * _CELLS_OF_OCTAVE, bool)

    @cached_property
    def coefficients(self) -> Floats:
        """A column for each cell, highest coefficient first. NaN where nothing is proved."""
        return np.full((_DEGREE + 1, self.tried.size), math.nan)

    def approximate(self, x: Floats) -> Floats:
        if x.size < SHORTEST:
            return self.slow.approximate(x)
        fraction, exponent = np.frexp(x)
        served = np.isfinite(x) & (x != 0) & (np.abs(exponent) <= _OCTAVES)
        step = np.rint(np.where(served, fraction, 0.0) * _STEPS)
        cells = (exponent * served + _OCTAVES) * _CELLS_OF_OCTAVE + step.astype(np.intp) + _STEPS
        for cell in set(cells[served & ~self.tried.take(cells)].tolist()):
            self._fill(cell)
        *higher, constant = self.coefficients.take(cells, axis=1)
        values = horner(x - np.ldexp(step / _STEPS, exponent), tuple(higher)) + constant  # the difference is exact
        missing = np.isnan(values)
        if missing.any():
            values[missing] = self.slow.approximate(x[missing])
        return values

    def _fill(self, cell: int) -> None:
        budget.check_time()
        octave, step = divmod(cell, _CELLS_OF_OCTAVE)
        spacing = math.ldexp(1 / _STEPS, octave - _OCTAVES)
        with budget.precision(128):
            polynomial = _proved_polynomial(self.series, (step - _STEPS) * spacing, spacing / 2)
        if polynomial:
            self.coefficients[:, cell] = polynomial[::-1]
        self.tried[cell] = True


def _taylor(series: Series, at: arb) -> list[arb]:
    """The coefficients up to _ORDER."""
    saved, ctx.cap = ctx.cap, _ORDER + 2  # one spare, for a series that ends in a derivative
    try:
        value = series(arb_series([at, 1], prec=ctx.cap))
    except (ValueError, ZeroDivisionError):
        return [arb("nan")] * (_ORDER + 1)
    finally:
        ctx.cap = saved
    return [value[n] if n < value.prec else arb("nan") for n in range(_ORDER + 1)]


def _proved_polynomial(series: Series, centre: float, radius: float) -> list[float] | None:
    """Coefficients, lowest first, on which Horner's rule is within UNITS of the function all over the cell."""
    exact = _taylor(series, arb(centre))
    exact[_ORDER] = _taylor(series, arb(centre, radius))[_ORDER]  # Lagrange's remainder
    rounded = [float(coefficient) for coefficient in exact[: _DEGREE + 1]]
    # At a zero, both the error and the function are divided by the distance from it.
    lead = int(exact[0].is_zero())
    error, least, reach = arb(0), abs(exact[lead]), arb(1)
    for n in range(lead, _ORDER + 1):
        if n <= _DEGREE:  # this term passes 2n + 1 roundings
            error += (abs(exact[n] - rounded[n]) + abs(arb(rounded[n])) * ((2 * n + 1) * UNIT)) * reach
        else:
            error += abs(exact[n]) * reach
        if n > lead:
            least -= abs(exact[n]) * reach
        reach *= radius
    # Values far above SMALL make any underflow on the way negligible.
    return rounded if error < least * (UNITS * UNIT) and least > math.sqrt(SMALL) else None
