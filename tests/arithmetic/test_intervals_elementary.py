"""Functions of intervals against mpmath at 300 bits."""

import itertools
import math
import sys
from functools import cache, partial

import mpmath
import numpy as np
import pytest
from flint import arb, arb_series, ctx, fmpq
from mpmath import mp, mpf

from exactev import budget
from exactev.arithmetic import ball_kernels, elementary, kernels, sinusoids, taylor
from exactev.arithmetic.intervals import Intervals
from exactev.errors import OutOfTime
from exactev.formula.functions import FUNCTIONS

INF, MAX = math.inf, sys.float_info.max


def _logerfc(x):
    if x > 1e50:
        return -x * x - mp.log(x * mp.sqrt(mp.pi))
    return mp.log1p(-mp.erf(x)) if x < 1 else mp.log(mp.erfc(x))


def _polygamma(order, x):
    with mp.workprec(100):
        return mp.psi(order, x)


def _positive(function):
    return lambda x: function(x) if x > 0 else None


def _power(exponent):
    def exact(x):
        if exponent.q == 1 and abs(exponent) > 1000 and x:
            return mp.exp(int(exponent) * mp.log(abs(x))) * (-1 if x < 0 and int(exponent) % 2 else 1)
        return x ** (mpf(int(exponent.p)) / int(exponent.q))

    return lambda x: x.power(exponent), exact


PLAIN = [name for name, facts in FUNCTIONS.items() if facts.slope or facts.curvature or facts.parity]
ORACLES = {name: getattr(mpmath, name, None) for name in (*PLAIN, "gamma")} | {
    "erfc": lambda x: mp.exp(_logerfc(x)) if x > 1e50 else mp.erfc(x),
    "loggamma": _positive(mp.loggamma),
    "softplus": lambda x: max(x, 0) + mp.log1p(mp.exp(-abs(x))),
    "sigmoid": lambda x: 1 / (1 + mp.exp(-x)),
    "logerfc": _logerfc,
}
CASES = {name: (getattr(elementary, name), oracle) for name, oracle in ORACLES.items()}
CASES |= {
    f"polygamma {n}": (partial(elementary.polygamma, n), _positive(partial(_polygamma, n))) for n in (0, 1, 2, 8, 9)
}
EXPONENTS = [fmpq(1, 2), fmpq(-5, 2), fmpq(1, 3), fmpq(-7, 10), fmpq(64), fmpq(65), fmpq(-100), fmpq(10**30 + 1)]
CASES |= {f"power {exponent}": _power(exponent) for exponent in EXPONENTS}

SIZES = [0.0, 5e-324, 1e-301, 1e-160, 1e-9, 0.5, 1.0, math.pi / 2, 2.0, math.pi, 26.5, 171.5, 690.0, 709.7, 710.3, 1e15]
SIZES += [2.0**53, 1e160, MAX]
NEAR = [centre + sign * 2.0**-k for centre in (0, 1, 2) for sign in (1, -1) for k in (2, 8, 9, 26, 40, 52)]
_rng = np.random.default_rng(5)
RANDOM = _rng.uniform(-1.1, 1.1, 60).tolist() + (_rng.normal(size=110) * 8).tolist()
POINTS = np.array(sorted([-size for size in SIZES] + SIZES + NEAR + RANDOM))


@pytest.fixture(autouse=True)
def _answering():
    with budget.answering(), mp.workprec(300):
        yield


@cache
def exact(name, x):
    """None where there is no real value."""
    try:
        value = CASES[name][1](mpf(x))
    except (ValueError, ZeroDivisionError):
        return None
    return value if isinstance(value, mpf) and mp.isfinite(value) else None


def assert_valid(x):
    assert np.all((x.lo <= x.hi) & (x.lo < INF) & (x.hi > -INF))  # a NaN fails


def check_points(name, points, width=INF):
    result = CASES[name][0](Intervals.point(points))
    assert_valid(result)
    for x, lo, hi in zip(points.tolist(), result.lo.tolist(), result.hi.tolist(), strict=True):
        if (value := exact(name, x)) is not None:
            assert lo <= value <= hi, (x, lo, hi)
            assert not 1e-300 < abs(value) < 1e300 or hi - lo <= width * abs(value), (x, lo, hi)


@pytest.mark.parametrize("name", CASES)
def test_points_are_held_tightly(name):
    width = {"polygamma 8": 9e-15, "polygamma 2": 5e-15}.get(name, 2e-12 if "power" in name else 4e-15)
    assert POINTS.size >= taylor.SHORTEST
    assert sum(exact(name, x) is not None for x in POINTS.tolist()) > 60
    check_points(name, POINTS, width)
    for part in np.array_split(POINTS, 3):  # too short for the tables
        check_points(name, part, width)


@pytest.mark.parametrize("name", CASES)
def test_intervals_hold_their_members(name):
    rng = np.random.default_rng(6)
    grid = np.array([-INF, *POINTS, INF])
    first = rng.integers(0, POINTS.size, 300)
    last = np.minimum(first + rng.choice([1, 3, 10, 30, 300], 300), grid.size - 1)
    first[:10] = 0
    result = CASES[name][0](Intervals(grid[first], grid[last]))
    assert_valid(result)
    values = [None, *(exact(name, x) for x in POINTS.tolist()), None]
    order = sorted((i for i, value in enumerate(values) if value is not None), key=values.__getitem__)
    for i, j, lo, hi in zip(first.tolist(), last.tolist(), result.lo.tolist(), result.hi.tolist(), strict=True):
        if inside := [k for k in order if i <= k <= j]:
            assert lo <= values[inside[0]] and values[inside[-1]] <= hi, (grid[i], grid[j], lo, hi)


@pytest.mark.parametrize("name", CASES)
def test_scalars_and_empty_batches_keep_their_shape(name):
    for lo, hi in itertools.combinations([-INF, -MAX, -1.0, -0.0, 0.0, 1.0, MAX, INF], 2):
        result = CASES[name][0](Intervals(lo, hi))
        assert_valid(result)
        assert result.shape == ()
    assert CASES[name][0](Intervals(np.empty((0, 3)), np.empty((0, 3)))).shape == (0, 3)


@pytest.mark.parametrize(
    ("name", "argument", "expected"),
    [
        ("exp", (-INF, INF), (0, INF)),
        ("log", (-1, 2), (-INF, math.log(2))),
        ("log", (1, INF), (0, INF)),
        ("sin", (0, 3), (0, 1)),
        ("sin", (2, 4), (math.sin(4), math.sin(2))),
        ("sin", (-2, 0.5), (-1, math.sin(0.5))),
        ("cos", (3, 4), (-1, math.cos(4))),
        ("cos", (-1, 0.5), (math.cos(1), 1)),
        ("cos", (0, INF), (-1, 1)),
        ("tan", (1, 2), (-INF, INF)),
        ("tan", (2, 4), (math.tan(2), math.tan(4))),
        ("asin", (-5, 5), (-math.pi / 2, math.pi / 2)),
        ("acos", (-5, 5), (0, math.pi)),
        ("atan", (0, INF), (0, math.pi / 2)),
        ("sinh", (-INF, 0), (-INF, 0)),
        ("cosh", (-2, 1), (1, math.cosh(2))),
        ("tanh", (-INF, INF), (-1, 1)),
        ("asinh", (0, INF), (0, INF)),
        ("acosh", (0, INF), (0, INF)),
        ("atanh", (-2, 0), (-INF, 0)),
        ("erf", (-INF, INF), (-1, 1)),
        ("erfc", (-INF, INF), (0, 2)),
        ("logerfc", (-INF, INF), (-INF, math.log(2))),
        ("softplus", (-INF, INF), (0, INF)),
        ("sigmoid", (-INF, INF), (0, 1)),
        ("loggamma", (-1, 2), (-0.1214862905358496, INF)),
        ("loggamma", (2, 4), (0, math.log(6))),
        ("gamma", (1, 4), (0.8856031944108887, 6)),
        ("gamma", (-1, 0), (-INF, -3.544643611155005)),
        ("gamma", (-2, -1), (2.302407258339680, INF)),
        ("gamma", (-1, 1e-30), (-INF, INF)),
        ("gamma", (-(2.0**53) - 2, -(2.0**53)), (-INF, INF)),
        ("polygamma 0", (-1, INF), (-INF, INF)),
        ("polygamma 1", (1, INF), (0, math.pi**2 / 6)),
        ("polygamma 2", (0, 1), (-INF, -2.4041138063191885)),
    ],
)
def test_wide_intervals_are_tight(name, argument, expected):
    result = CASES[name][0](Intervals(*argument))
    assert (float(result.lo), float(result.hi)) == pytest.approx(expected, rel=3e-15, abs=0)


def test_the_least_loggamma_is_bounded():
    trough = mp.findroot(mp.digamma, 1.46)
    assert elementary._GAMMA_TROUGH[0] < trough < elementary._GAMMA_TROUGH[1]
    assert float(elementary.loggamma(Intervals(1, 2)).lo) <= mp.loggamma(trough)


def test_tables_and_constants_are_nearest_floats():
    assert kernels._powers_of_two().tolist() == [float(mpf(2) ** (mpf(j) / 2048)) for j in range(2048)]
    assert all(kernels._logarithms()[j] == float(mp.log1p(j / 256)) for j in range(-76, 257))
    assert float(mp.ln2 - kernels._LN2_HEAD) == kernels._LN2_TAIL
    assert abs(float(kernels._LN2) / mp.ln2 - 1) < 0.31 * 2**-53
    assert abs(sum(mpf(float(part)) for part in sinusoids._PI_PARTS) - mp.pi) < mpf(2) ** -116


@pytest.mark.parametrize("s", range(2, kernels.HIGHEST_POLYGAMMA + 2))
def test_the_remainder_of_polygamma_is_as_stated(s):
    # The first omitted term over x^(1 - s)/(s - 1), which is under the sum, is greatest at this x.
    x = mpf(12 * (s - 1)) / 18
    omitted = mp.bernoulli(18) / mp.factorial(18) * mp.rf(s, 17) / (x + 12) ** (s + 17)
    assert omitted * (s - 1) * x ** (s - 1) < 0.01 * 2**-53


@pytest.mark.parametrize("name", ["exp", "log", "softplus", "sigmoid", "sinh", "loggamma"])
def test_a_planted_error_bound_that_is_too_small_is_caught(monkeypatch, name):
    module = kernels if hasattr(kernels, name) else ball_kernels
    monkeypatch.setattr(module, name, getattr(module, name)._replace(units=-0.9))
    with pytest.raises(AssertionError):
        check_points(name, POINTS)


def test_a_table_refuses_cells_where_its_polynomial_is_poor(monkeypatch):
    monkeypatch.setattr(
        sinusoids, "sin", taylor.tabulated(ball_kernels.from_arb(lambda x: arb(x).sin()), arb_series.sin)
    )
    check_points("sin", np.linspace(1000, 1100, taylor.SHORTEST), 4e-15)


def test_long_arrays_are_cut_into_chunks_without_loss():
    x = np.linspace(0.1, 50, 3 * kernels.CHUNK + 3).reshape(3, -1).T
    result = elementary.log(Intervals(x, x + 1))
    assert np.allclose(result.lo, np.log(x), rtol=3e-15, atol=0)
    assert np.allclose(result.hi, np.log(x + 1), rtol=3e-15, atol=0)


def test_the_deadline_and_flint_settings_are_kept():
    settings = ctx.prec, ctx.cap
    elementary.erf(Intervals.point(np.linspace(1e-7, 2e-7, taylor.SHORTEST)))
    assert (ctx.prec, ctx.cap) == settings
    with pytest.raises(OutOfTime), budget.answering(-1):
        elementary.asinh(Intervals.point(POINTS))


def _near_quarter_turns(rng):
    turns = np.concatenate([np.arange(-60, 60), rng.integers(-(2**23), 2**23, 200), [2**21 - 1, 2**21, 2**21 + 1]])
    centres = np.array([float(mp.pi * int(k) / 2) for k in turns])
    return np.concatenate([centres, np.nextafter(centres, INF), np.nextafter(centres, -INF)])


@pytest.mark.parametrize("name", ["sin", "cos"])
def test_a_wave_is_within_its_stated_error_of_arb(name):
    rng, kernel = np.random.default_rng(8), getattr(sinusoids, name)
    points = np.concatenate([_near_quarter_turns(rng), rng.normal(size=2000) * 10.0 ** rng.integers(-3, 8, 2000)])
    for x, value in zip(points.tolist(), kernel.at(points).tolist(), strict=True):
        truth = getattr(arb(x), name)()
        assert abs(truth - value) <= abs(truth) * (kernel.units * 2.0**-53), x


@pytest.mark.parametrize("name", ["sin", "cos", "tan"])
def test_an_extremum_or_a_pole_between_neighbouring_floats_is_seen(name):
    turns = np.concatenate([np.arange(-50, 50), np.random.default_rng(9).integers(-(2**50), 2**50, 100)]).tolist()
    places = [arb.pi() * (k + (0 if name == "cos" else fmpq(1, 2))) for k in turns]
    nearest = np.array([float(place) for place in places])
    result = getattr(elementary, name)(Intervals(np.nextafter(nearest, -INF), np.nextafter(nearest, INF)))
    for k, lo, hi in zip(turns, result.lo.tolist(), result.hi.tolist(), strict=True):
        assert (lo, hi) == (-INF, INF) if name == "tan" else lo <= (-1) ** k <= hi
