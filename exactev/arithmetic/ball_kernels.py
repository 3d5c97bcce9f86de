"""Kernels that ask Arb for each distinct point."""

import math
from collections.abc import Callable

import numpy as np
from flint import arb

from exactev import budget
from exactev.arithmetic.kernels import Kernel
from exactev.arithmetic.rounding import SMALL, Floats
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


sin = from_arb(lambda x: arb(x).sin() if math.isfinite(x) else 0.0)
cos = from_arb(lambda x: arb(x).cos() if math.isfinite(x) else 0.0)
tan = from_arb(lambda x: arb(x).tan() if math.isfinite(x) else x)
asin = from_arb(lambda x: arb(x).asin())
acos = from_arb(lambda x: arb(x).acos())
atan = from_arb(lambda x: arb(min(max(x, -1e30), 1e30)).atan())
asinh = from_arb(lambda x: arb(x).asinh() if math.isfinite(x) else x)
acosh = from_arb(lambda x: arb(x).acosh() if x < math.inf else x)
atanh = from_arb(lambda x: arb(x).atanh() if abs(x) < 1 else x * math.inf)
erf = from_arb(lambda x: arb(x).erf() if abs(x) < 7 else math.copysign(1.0, x))  # erfc 7 is 4e-23
erfc = from_arb(lambda x: arb(min(max(x, -7.0), 27.0)).erfc())  # erfc 27 is under SMALL
loggamma = from_arb(lambda x: arb(x).lgamma() if 0 < x < math.inf else math.inf)
digamma = from_arb(lambda x: arb(x).digamma() if 0 < x < math.inf else x or -math.inf)


@from_arb
def logerfc(x: float) -> arb | float:
    if x > 1e10:
        return -x * x  # what is left out, about log(x sqrt pi), is under 0.01 units
    return (-arb(x).erf()).log1p() if abs(x) < 0.5 else arb(max(x, -7.0)).erfc().log()


@from_arb
def gamma_size(x: float) -> arb | float:
    """|gamma x|."""
    if x > 172 or x == -math.inf or (x <= 0 and x.is_integer()):
        return math.inf
    return abs(arb(x).gamma())


def polygamma(order: int) -> Kernel:
    """The size of the polygamma function of an order >= 1."""

    def size(x: float) -> arb | float:
        if x == math.inf:
            return 0.0
        return arb(order + 1).zeta(arb(x)) * math.factorial(order) if x else math.inf

    return from_arb(size)
