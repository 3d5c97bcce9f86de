"""Outward rounding of floats, from what IEEE 754 guarantees.

Errors are counted in units of u = 2^-53, the largest relative error of one rounding to a normal float.
Every function here keeps signs: what is known to be >= 0 gets a lower bound >= 0.
"""

import math
from collections.abc import Callable
from typing import Any

import numpy as np

Floats = Any  # a float64 array or a numpy scalar, which numpy's stubs cannot tell apart
Mask = Any

UNIT = 2.0**-53
SMALL = 2.0**-1000  # below this size a result may have underflowed, and only its sign is used
TINY = 2.0**-960  # the bound given for such a result: far from the subnormals, on which multiplication is slow
HUGE = 2.0**1022  # the bound given for a result that overflowed
FEW = 160  # up to this many elements, one slow call of nextafter beats four fast calls


def constants(*values: float) -> tuple[Floats, ...]:
    """numpy converts a Python number at every call, and an array of no dimensions never."""
    return tuple(map(np.array, values))


ZERO, ONE = constants(0.0, 1.0)
_ULP, _ABOVE, _BELOW, _CEILING, _FLOOR = constants(2 * UNIT, math.inf, -math.inf, HUGE, -HUGE)
_SMALL, _TINY, _MINUS_TINY = constants(SMALL, TINY, -TINY)


def down(x: Floats) -> Floats:
    """A lower bound on a sum or a root whose nearest float is x. Those are exact when x is zero or subnormal."""
    if not x.ndim:
        return np.float64(math.nextafter(x, -math.inf)) if x else x
    if x.size <= FEW and np.count_nonzero(x) == x.size:
        return np.nextafter(x, _BELOW)
    return _lowered(x, np.abs(x), _ULP)  # 2u|x| is at least the gap to the next float


def up(x: Floats) -> Floats:
    """The mirror image of `down`."""
    if not x.ndim:
        return np.float64(math.nextafter(x, math.inf)) if x else x
    if x.size <= FEW and np.count_nonzero(x) == x.size:
        return np.nextafter(x, _ABOVE)
    return _raised(x, np.abs(x), _ULP)


def below(x: Floats, units: float, may_be_negative: Callable[[], Mask]) -> Floats:
    """A lower bound on a value that x approximates within `units` (0 when x is its nearest float).

    Where x is infinite the value must be past HUGE. Where x is under SMALL in size, or NaN, the value must be under
    TINY in size, and `may_be_negative` is asked for its sign.
    """
    size = abs(x)
    if _none_small(size):
        return _lowered(x, size, _margin(units)) if units or x.size > FEW else _next(x, _BELOW)
    return np.where(size >= _SMALL, _lowered(x, size, _margin(units)), may_be_negative() * _MINUS_TINY)[()]


def above(x: Floats, units: float, may_be_positive: Callable[[], Mask]) -> Floats:
    """The mirror image of `below`."""
    size = abs(x)
    if _none_small(size):
        return _raised(x, size, _margin(units)) if units or x.size > FEW else _next(x, _ABOVE)
    return np.where(size >= _SMALL, _raised(x, size, _margin(units)), may_be_positive() * _TINY)[()]


def _margin(units: float) -> Floats:
    """One unit more pays for applying the margin, and a hundredth for all terms of second order."""
    return (units + 1.01) * UNIT if units else _ULP


def _none_small(size: Floats) -> Mask:
    if not size.ndim:
        return size >= SMALL
    return not size.size or size.item(size.argmin()) >= SMALL  # argmin finds a NaN first, and is faster than min


def _next(x: Floats, towards: Floats) -> Floats:
    return np.nextafter(x, towards) if x.ndim else np.float64(math.nextafter(x, towards))


def _lowered(x: Floats, size: Floats, margin: Floats) -> Floats:
    """x - margin * size, written over `size`. fmin turns the NaN of inf - inf into HUGE."""
    if not x.ndim:
        return x - size * float(margin) if x < HUGE else np.float64(HUGE)
    size *= margin
    return np.fmin(np.subtract(x, size, size), _CEILING, size)


def _raised(x: Floats, size: Floats, margin: Floats) -> Floats:
    if not x.ndim:
        return x + size * float(margin) if x > -HUGE else np.float64(-HUGE)
    size *= margin
    return np.fmax(np.add(x, size, size), _FLOOR, size)


def sum_below(terms: Floats) -> Floats:
    """A lower bound on the sum over the last axis. No term is +inf."""
    bound = _sum_less_error(terms)
    if np.count_nonzero(bound < math.inf) < bound.size:
        capped = _sum_less_error(np.minimum(terms, 2.0**960))  # cannot overflow upwards
        bound = np.where(bound < math.inf, bound, capped)
    return down(bound)


def _sum_less_error(terms: Floats) -> Floats:
    # In any order of summation, terms that each pass d additions err by at most du/(1 - du) times the sum of sizes.
    # The error is a multiple of the least subnormal, so an underflow in the product does not take the bound under it.
    total, additions = _folded_sum(terms)
    return total - _folded_sum(np.abs(terms))[0] * (1.001 * UNIT * additions)


def _folded_sum(terms: Floats) -> tuple[Floats, int]:
    """The sum over the last axis, and the most additions that any term passes. numpy promises no order of its own."""
    additions = 0
    while terms.shape[-1] > 512:
        width, rest = divmod(terms.shape[-1], 16)
        folded = np.add.reduce(terms[..., rest:].reshape(*terms.shape[:-1], 16, width), -2)
        folded[..., :rest] += terms[..., :rest]
        terms, additions = folded, additions + 16
    return np.add.reduce(terms, -1), additions + max(terms.shape[-1], 1)
