"""Kernels that ask Arb: for each distinct point, or on long vectors for a table of Taylor polynomials."""

import math
from collections.abc import Callable

import numpy as np
from flint import arb, arb_series, ctx

from exactev import budget
from exactev.arithmetic import far_series, kernels
from exactev.arithmetic.far_series import with_far_series
from exactev.arithmetic.kernels import Kernel
from exactev.arithmetic.rounding import SMALL, Floats
from exactev.arithmetic.taylor import SHORTEST, by_ends, tabulated
from exactev.errors import Unable

UNITS = 2.1  # a ball right to 58 bits, and its midpoint rounded either way
_PRECISIONS = (80, 160, 400, 1200, 4000)


def from_arb(function: Callable[[float], arb | float]) -> Kernel:
    """`function` gives a ball, or a float that already meets the contract of a kernel, such as a limit."""

    def approximate(x: Floats) -> Floats:
        points = x.tolist()
        values: dict[float, float] = {}
        pending = set(points)
        for bits in _PRECISIONS:
            with budget.precision(bits):
                for point in pending:
                    budget.check_time()
                    if (value := _accurate_float(function(point))) is not None:
                        values[point] = value
            pending.difference_update(values)
            if not pending:
                return np.array([values[point] for point in points], np.float64)
        raise Unable(f"Arb could not evaluate a function at {pending.pop()!r}")

    return Kernel(approximate, UNITS)


def _accurate_float(ball: arb | float) -> float | None:
    if isinstance(ball, float):
        return ball
    if not ball.is_finite() or ball.rel_accuracy_bits() < 58:
        return None
    return float(ball) or (int(ball > 0) - int(ball < 0)) * SMALL / 2


def _logerfc(x: float) -> arb | float:
    if x > 1e10:
        return -x * x  # what is left out, about log(x sqrt pi), is under 0.01 units
    return (-arb(x).erf()).log1p() if abs(x) < 0.5 else arb(max(x, -7.0)).erfc().log()


def _erfcx_series(x: arb_series) -> arb_series:
    with budget.precision(ctx.prec + 2 * (x.prec + 1) * max(0, math.frexp(float(x[0]))[1])):  # the product cancels
        return (x * x).exp() * x.erfc()


def _logerfc_series(x: arb_series) -> arb_series:
    """Where erfc is small, through exp(x^2) erfc x: a Laplace transform, all of whose derivatives are monotonic."""
    return x.erfc().log() if x[0] < 2 else by_ends(_erfcx_series)(x).log() - x * x


def _erfcx(x: float) -> arb | float:
    return (arb(x) * x).exp() * arb(x).erfc() if x < 1e10 else 1 / (arb.pi().sqrt() * x) if x < math.inf else 0.0


def _gaussian(x: Floats) -> Floats:
    """exp(-x^2) for 0 <= x <= 27, within 5.9 units: the head's square is exact, and the rest is under 2^-14."""
    head = np.rint(x * 2.0**20) * 2.0**-20
    return kernels.exp.approximate(-head * head) * kernels.exp.approximate((head - x) * (head + x))


@kernels.kernel(13.0)
def erfc(x: Floats) -> Floats:
    # 5.9 for the exponential, 5 for the table and 1 for the product. On the left, what is taken from 2 is at most 1.
    if x.size < SHORTEST:
        return _erfc.approximate(x)
    size = np.minimum(np.abs(x), 27.0)
    tail = np.maximum(_gaussian(size) * erfcx.approximate(size), SMALL / 2)
    return np.where(x < 0, 2 - tail, tail)


tan = from_arb(lambda x: arb(x).tan() if math.isfinite(x) else x)
asin = from_arb(lambda x: arb(x).asin())
acos = from_arb(lambda x: arb(x).acos())
atan = tabulated(from_arb(lambda x: arb(min(max(x, -1e30), 1e30)).atan()), arb_series.atan)
asinh = tabulated(
    from_arb(lambda x: arb(x).asinh() if math.isfinite(x) else x),
    lambda x: (1 + x * x).rsqrt().integral() + x[0].asinh(),
)
acosh = from_arb(lambda x: arb(x).acosh() if x < math.inf else x)
atanh = from_arb(lambda x: arb(x).atanh() if abs(x) < 1 else x * math.inf)
# erfc 7 is 4e-23, and erfc 27 is under SMALL.
erf = tabulated(from_arb(lambda x: arb(x).erf() if abs(x) < 7 else math.copysign(1.0, x)), arb_series.erf)
_erfc = from_arb(lambda x: arb(min(max(x, -7.0), 27.0)).erfc())
# exp(x^2) erfc x, for x >= 0
erfcx = with_far_series(tabulated(from_arb(_erfcx), by_ends(_erfcx_series)), far_series.erfcx)
erfinv = from_arb(lambda x: arb(x).erfinv() if abs(x) < 1 else x * math.inf)
logerfc = with_far_series(tabulated(from_arb(_logerfc), _logerfc_series), far_series.logerfc, least=-7.0)
# From the second on, the derivatives of loggamma are monotonic.
_loggamma = from_arb(lambda x: arb(x).lgamma() if 0 < x < math.inf else math.inf)
loggamma = with_far_series(tabulated(_loggamma, by_ends(arb_series.lgamma)), far_series.loggamma)
_digamma = from_arb(lambda x: arb(x).digamma() if 0 < x < math.inf else x or -math.inf)
digamma = with_far_series(tabulated(_digamma, by_ends(lambda x: x.lgamma().derivative())), far_series.digamma)


@from_arb
def gamma_size(x: float) -> arb | float:
    """|gamma x|."""
    if x > 172 or x == -math.inf or (x <= 0 and x.is_integer()):
        return math.inf
    return abs(arb(x).gamma())
