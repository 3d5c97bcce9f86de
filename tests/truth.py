"""Holding the engine's answers against values from algebra on paper, or from mpmath at 80 digits."""

import mpmath
import sympy

from exactev import Likelihood

mp = mpmath.mp.clone()  # a context of its own, so that the engine is called at the default precision
mp.dps = 80

UNIT, REALS, POSITIVE = {"p": "[0, 1]"}, {"x": "reals"}, {"x": "(0, oo)"}
SQUARE, PLANE = {"p": "[0, 1]", "q": "[0, 1]"}, {"x": "reals", "y": "reals"}
LOCATION_SCALE = {"m": "reals", "s": "(0, oo)"}


def coin(**options):
    return Likelihood("p^9 * (1 - p)^8", UNIT, **options)


def two_coins():
    return Likelihood("p^7 * (1 - p)^3 * q^3 * (1 - q)^7", SQUARE)


def real(truth):
    """An mpf from a number, a sympy constant or its text."""
    if hasattr(truth, "_mpf_"):
        return mp.mpf(truth)
    exact = sympy.sympify(truth, rational=True)
    return mp.inf * int(sympy.sign(exact)) if exact.is_infinite else mp.mpf(sympy.re(exact.evalf(80, maxn=2000)))


def assert_within(bounds, truth, digits=60):
    """The bounds hold a truth that is known to so many digits."""
    lower, upper, truth = *map(mp.mpf, bounds), real(truth)
    slack = 0 if mp.isinf(truth) else abs(truth) * mp.mpf(10) ** -digits
    assert lower <= upper and lower <= truth + slack and truth - slack <= upper, f"{bounds} misses {truth}"


def assert_certified(value, truth, digits=60):
    lower, upper = map(mp.mpf, value.bounds(40))
    assert_within((lower, upper), truth, digits)
    assert lower == upper or upper - lower <= (1 if lower <= 0 <= upper else abs(lower)) * mp.mpf(10) ** -40


def assert_exact(value, truth, digits=60):
    assert_certified(value, truth, digits)
    assert value.exact is not None, "certified, but an exact form exists"
    assert not value.exact.has(sympy.Float) and not value.exact.free_symbols
    assert_within([real(value.exact)] * 2, truth, digits)


def assert_supremum(found, value, points, check=assert_exact):
    """`points` lists every maximizer, ascending, each a number or a tuple of them; none if it is not attained."""
    check(found.value, value)
    assert found.attained is bool(points)
    assert len(found.maximizers) == len(points)
    for maximizer, point in zip(found.maximizers, points, strict=True):
        for coordinate, truth in zip(maximizer.values(), point if type(point) is tuple else [point], strict=True):
            check(coordinate, truth)


def assert_non_isolated(f, hypothesis, value):
    """The supremum is reached on a continuum or a periodic family, and at each point that is listed."""
    found = f.supremum(hypothesis)
    assert_exact(found.value, value)
    assert found.attained and found.maximizers and not found.isolated
    for point in found.maximizers:
        assert_certified(f.at(point), value)


def stationary_point(function, start):
    """A zero of the gradient near `start`, by mpmath's Newton iteration on numerical derivatives."""
    orders = [[int(row == column) for column in range(len(start))] for row in range(len(start))]
    return tuple(mp.findroot(lambda *point: [mp.diff(function, point, order) for order in orders], start))
