"""Special functions of float arrays, for proposing points. They prove nothing, and spare the import of scipy."""

import math

import numpy as np
from flint import fmpq

from exactev.arithmetic.kernels import horner
from exactev.arithmetic.rounding import Floats

_SHIFT = 12  # from here on Stirling's series is right to a float
_BERNOULLI = {k: float(fmpq.bernoulli(k)) for k in range(16, 0, -2)}
_CIRCLE = 24
_FAR = 20.0  # and from here on that of erfc
_MILLS = tuple(np.array(math.prod(range(1, 2 * k, 2)) / (-2) ** k) for k in range(9, 0, -1))
_lgamma, _erfc = np.frompyfunc(math.lgamma, 1, 1), np.frompyfunc(math.erfc, 1, 1)


def loggamma(x: Floats) -> Floats:
    return np.asarray(_lgamma(np.where((x > 0) & (x < 1e300), x, math.nan)), float)


def polygamma(order: int, x: Floats) -> Floats:
    inverse, size = 1 / np.where(x > 0, x + _SHIFT, math.nan), math.factorial(order)
    series = tuple(np.array(b * math.perm(k + order - 1, order) / k) for k, b in _BERNOULLI.items())
    main = size / order if order else np.log(inverse)
    tail = inverse**order * (main + size * inverse / 2 + horner(inverse * inverse, series))
    head = ((1 / np.add.outer(np.arange(_SHIFT), x)) ** (order + 1)).sum(axis=0)
    return np.asarray((tail + size * head) * (1 if order % 2 else -1))


def erfc(x: Floats) -> Floats:
    return np.asarray(_erfc(x), float)


def _mills_correction(x: Floats) -> Floats:
    """x sqrt(pi) exp(x^2) erfc(x) - 1, for large x."""
    return horner(1 / (x * x), _MILLS)


def logerfc(x: Floats) -> Floats:
    return np.where(x < _FAR, np.log(erfc(x)), np.log((1 + _mills_correction(x)) / (x * math.sqrt(math.pi))) - x * x)


def erfc_hazard(order: int, x: Floats) -> Floats:
    """Minus the slope of log erfc, or the derivative of that."""
    near, correction = 2 / math.sqrt(math.pi) * np.exp(-x * x) / erfc(x), _mills_correction(x)
    hazard = np.where(x < _FAR, near, 2 * x / (1 + correction))
    return hazard * np.where(x < _FAR, near - 2 * x, -hazard * correction) if order else hazard


def zeta(order: int, s: Floats, a: Floats) -> Floats:
    """For s > 0, by Euler and Maclaurin. Derivatives in s are means over a small circle."""
    turns = np.exp(2j * np.pi * np.arange(_CIRCLE) / _CIRCLE) if order else np.zeros(1)
    radius = np.minimum(abs(s - 1), 1.0) / 4
    z, start = s[..., None] + radius[..., None] * turns, a[..., None]
    far = start + _SHIFT
    rest, term = far / (z - 1) + 0.5, z / (2 * far)
    for k, bernoulli in reversed(_BERNOULLI.items()):
        rest, term = rest + bernoulli * term, term * (z + k - 1) * (z + k) / ((k + 1) * (k + 2) * far * far)
    values = sum(np.exp(-z * np.log(start + n)) for n in range(_SHIFT)) + rest * np.exp(-z * np.log(far))
    return np.asarray((values * turns.conj() ** order).mean(axis=-1).real * math.factorial(order) / radius**order)
