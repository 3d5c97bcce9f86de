"""Kernels for large arguments, from asymptotic series whose error is less than the first term left out.

They spare a search that strays far the cost of a table's cell for each magnitude. Errors are in units, as in `kernels`.
"""

import math

import numpy as np
from flint import fmpq

from exactev.arithmetic import kernels
from exactev.arithmetic.kernels import Kernel, horner, kernel
from exactev.arithmetic.rounding import ONE, Floats, constants

_FAR = 16.0
_MILLS = constants(*(math.prod(range(1, 2 * k, 2)) / (-2.0) ** k for k in range(9, 0, -1)))
_STIRLING = constants(*(float(fmpq.bernoulli(n) / (n * (n - 1))) for n in range(14, 0, -2)))
_DIGAMMA = constants(*(float(fmpq.bernoulli(n) / n) for n in range(14, 0, -2)))


def with_far_series(near: Kernel, far: Kernel, least: float = -math.inf) -> Kernel:
    """Below `least` the function must be constant to a hundredth of a unit."""

    def approximate(x: Floats) -> Floats:
        x, is_far = np.maximum(x, least), (x >= _FAR) & (x < math.inf)
        if not is_far.any():
            return near.approximate(x)
        values = np.empty(x.size)
        values[is_far], values[~is_far] = far.approximate(x[is_far]), near.approximate(x[~is_far])
        return values

    return Kernel(approximate, max(near.units + 0.01, far.units))


@kernel(4.2)
def erfcx(x: Floats) -> Floats:
    # The constant, the quotient, the sum and the product cost 1 each. The series is under 0.002 and leaves out 0.01.
    return 0.5641895835477563 / x * (ONE + horner(ONE / (x * x), _MILLS))


@kernel(2.2)
def logerfc(x: Floats) -> Floats:
    # The square and the difference cost 1 each, and the logarithm is under 0.014 of the result.
    return kernels.log.approximate(erfcx.approximate(x)) - x * x


@kernel(14.0)
def loggamma(x: Floats) -> Floats:
    # log x is at most 1.57 times log x - 1, so it costs 9.8. Two differences, the product and the sum cost 1 each, and
    # the positive rest, log(2 pi)/2 - 1/2 and the series, is under 0.016 of the result. It leaves out under 0.01.
    rest = 0.41893853320467274 + horner(ONE / (x * x), _STIRLING) * np.minimum(x, 1e200)
    return (x - 0.5) * (kernels.log.approximate(x) - ONE) + rest


@kernel(7.5)
def digamma(x: Floats) -> Floats:
    # The logarithm costs 6.2 of 1.012 times the result, and the difference 1. What is taken away is under 0.012 of it.
    return kernels.log.approximate(x) - (0.5 / x + horner(ONE / (x * x), _DIGAMMA))
