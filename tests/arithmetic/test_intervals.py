"""Interval arithmetic against exact rationals."""

import itertools
import math
import operator
import sys
from fractions import Fraction

import numpy as np
import pytest
from flint import arb, fmpq

from exactev import budget
from exactev.arithmetic import intervals, rounding
from exactev.arithmetic.elementary import share
from exactev.arithmetic.intervals import Intervals, matmul, stack

INF, MAX = math.inf, sys.float_info.max
SIZES = [0.0, 5e-324, 3e-308, 1e-301, 1e-160, 0.1, 1.0, 1 + 2**-52, 3.0, 1e160, MAX, INF]
NASTY = [-size for size in reversed(SIZES)] + SIZES
PAIRS = [(lo, hi) for lo, hi in itertools.combinations_with_replacement(NASTY, 2) if lo < INF and hi > -INF]
BINARY = {
    "add": (operator.add, operator.add),
    "subtract": (operator.sub, operator.sub),
    "multiply": (operator.mul, operator.mul),
    "divide": (operator.truediv, operator.truediv),
    "share": (share, lambda a, b: a / (a + b)),
    "minimum": (Intervals.minimum, min),
    "maximum": (Intervals.maximum, max),
}


@pytest.fixture(autouse=True)
def _answering():
    with budget.answering():
        yield


def batch(pairs):
    return Intervals(*np.array(pairs).T.copy())


def scalar(lo, hi):
    return Intervals.point(lo) if lo == hi else Intervals(lo, hi)


def ends(x):
    assert type(x.lo) is type(x.hi) and x.lo.dtype == np.float64 and x.lo.shape == x.hi.shape
    assert np.all((x.lo <= x.hi) & (x.lo < INF) & (x.hi > -INF)), x  # a NaN fails
    return list(zip(x.lo.ravel().tolist(), x.hi.ravel().tolist(), strict=True))


def members(lo, hi):
    """The ends, reals beyond the range of floats, and zero with its neighbours."""
    far = Fraction(2**1100)
    inner = [x for x in (0, 1 / far, -1 / far) if lo <= x <= hi]
    return {-far if lo == -INF else Fraction(lo), far if hi == INF else Fraction(hi), *map(Fraction, inner)}


def assert_holds(result, exact, *arguments):
    for (lo, hi), *pairs in zip(ends(result), *arguments, strict=True):
        for point in itertools.product(*(members(*pair) for pair in pairs)):
            try:
                value = exact(*point)
            except ZeroDivisionError:
                continue
            assert lo <= value <= hi, (pairs, lo, hi)


def sample(rng, count):
    """Nasty intervals, and as many ordinary ones."""
    ordinary = np.sort(rng.normal(size=(count, 2)) * 10.0 ** rng.integers(-3, 4, (count, 1))).tolist()
    return [PAIRS[rng.integers(len(PAIRS))] if rng.random() < 0.5 else tuple(pair) for pair in ordinary]


def check_binary(name):
    operation, exact = BINARY[name]
    rng = np.random.default_rng(1)
    for count in [400] + [3] * 40:  # long and short arrays are rounded by different means
        a, b = sample(rng, count), sample(rng, count)
        assert_holds(operation(batch(a), batch(b)), exact, a, b)
    for _ in range(60):
        a, b = sample(rng, 1), sample(rng, 3)
        points = [(x, x) for x in np.clip(batch(b).hi, -MAX, MAX).tolist()]
        exactly = Intervals.point(batch(points).lo)
        assert_holds(operation(scalar(*a[0]), batch(b)), exact, a * 3, b)
        assert_holds(operation(batch(b), exactly[0]), exact, b, points[:1] * 3)
        assert_holds(operation(exactly, scalar(*a[0])), exact, points, a * 3)
        assert_holds(operation(exactly, exactly[::-1]), exact, points, points[::-1])
        assert_holds(operation(scalar(*a[0]), scalar(*b[0])), exact, a, b[:1])


@pytest.mark.parametrize("name", BINARY)
def test_binary_operations_hold_exact_points(name):
    check_binary(name)


@pytest.mark.parametrize("name", BINARY)
def test_no_pair_of_nasty_intervals_gives_nan(name):
    x = batch(PAIRS)
    assert len(ends(BINARY[name][0](x[:, None], x))) == len(PAIRS) ** 2


@pytest.mark.parametrize(
    ("module", "planted", "fault", "name"),
    [
        (intervals, "down", lambda x: np.minimum(x, MAX), "add"),
        (intervals, "up", lambda x: np.maximum(x, -MAX), "subtract"),
        (rounding, "_ULP", np.array(2.0**-55), "multiply"),
        (rounding, "_BELOW", np.array(INF), "multiply"),
        (rounding, "_TINY", np.array(0.0), "multiply"),
    ],
)
def test_a_planted_inward_rounding_is_caught(monkeypatch, module, planted, fault, name):
    monkeypatch.setattr(module, planted, fault)
    with pytest.raises(AssertionError):
        check_binary(name)


@pytest.mark.parametrize("n", [-3, -2, -1, 0, 1, 2, 3, 7])
def test_small_powers_hold_exact_points(n):
    pairs = sample(np.random.default_rng(2), 200)
    assert_holds(batch(pairs).power(fmpq(n)), lambda x: x**n, pairs)
    for pair in pairs[:40]:
        assert_holds(scalar(*pair).power(fmpq(n)), lambda x: x**n, [pair])


@pytest.mark.parametrize(
    ("operation", "exact"), [(abs, abs), (operator.neg,) * 2, (Intervals.reciprocal, lambda x: 1 / x)]
)
def test_unary_operations_hold_exact_points(operation, exact):
    assert_holds(operation(batch(PAIRS)), exact, PAIRS)


@pytest.mark.parametrize("shape", [(), (3,), (500,)])
def test_signs_survive_rounding(shape):
    def filled(lo, hi):
        return Intervals(np.full(shape, lo)[()], np.full(shape, hi)[()])

    unit, tiny, one = filled(0.0, 1.0), filled(1e-200, 1e-190), Intervals.point(1.0)
    results = [unit * unit, unit + unit, one - unit, tiny * tiny, (-tiny) * (-tiny), unit * filled(1.0, INF)]
    results += [
        unit / unit,
        filled(-1.0, 1.0).power(fmpq(2)),
        tiny.power(fmpq(3)),
        unit.sqrt(),
        filled(-INF, 0.0).exp(),
    ]
    results += [one - (-unit).exp(), unit.exp() - one, filled(1.0, INF).reciprocal(), stack([unit, unit], 0).sum(0)]
    results += [-(unit * -unit), -(-unit - unit), -(-tiny * tiny), -(-tiny).power(fmpq(3)), -unit.log()]
    results += [unit.power(fmpq(101)), one - unit.power(fmpq(1, 3))]
    for result in results:
        assert np.all(result.lo == 0), result


@pytest.mark.parametrize(
    ("compute", "expected"),
    [
        (lambda: Intervals(0, 2).reciprocal(), (0.5, INF)),
        (lambda: Intervals(-0.0, 2).reciprocal(), (0.5, INF)),
        (lambda: Intervals(-2, 0).reciprocal(), (-INF, -0.5)),
        (lambda: Intervals(-1, 1).reciprocal(), (-INF, INF)),
        (lambda: Intervals.point(0) * Intervals(1, INF), (0, 0)),
        (lambda: Intervals(0, 0) * Intervals(-INF, INF), (0, 0)),
        (lambda: Intervals(-2, 3) * Intervals(-5, 7), (-15, 21)),
        (lambda: Intervals(-1, 4).power(fmpq(1, 2)), (0, 2)),
        (lambda: Intervals(-1, 4).power(fmpq(-3, 2)), (1 / 8, INF)),
        (lambda: Intervals(-1, 8).power(fmpq(2, 3)), (0, 4)),
        (lambda: Intervals(-3, 2).power(fmpq(4)), (0, 81)),
        (lambda: Intervals(-1, 2).power(fmpq(-2)), (0.25, INF)),
        (lambda: Intervals(-1, 0.5).power(fmpq(10**30)), (0, 1)),
        (lambda: Intervals(-1, 1).power(fmpq(10**30 + 1)), (-1, 1)),
        (lambda: share(Intervals(1, 3), Intervals(1, 3)), (0.25, 0.75)),
        (lambda: share(Intervals(0, INF), Intervals(-0.0, INF)), (0, 1)),
        (lambda: share(Intervals(1, INF), Intervals(0, 1)), (0.5, 1)),
        (lambda: Intervals(0, 1).hull(Intervals(3, 4)), (0, 4)),
        (lambda: Intervals(0, 3).intersect(Intervals(2, 4)), (2, 3)),
        (lambda: abs(Intervals(-3, 2)), (0, 3)),
    ],
)
def test_results_are_tight(compute, expected):
    assert ends(compute())[0] == pytest.approx(expected, rel=3e-15, abs=0)


def test_conversions_hold_their_values():
    for value in (Fraction(1, 3), Fraction(10**400), Fraction(1, 10**400), Fraction(1, 10**320), Fraction(2**53 + 1)):
        for exact in (value, -value):
            rational = fmpq(exact.numerator, exact.denominator)
            for x in (Intervals.of_rational(rational), Intervals.of_ball(arb(rational))):
                [(lo, hi)] = ends(x)
                assert lo < exact < hi and (lo >= 0 or hi <= 0)
    assert ends(Intervals.of_rational(fmpq(3, 4))) == ends(Intervals.of_ball(arb(0.75))) == [(0.75, 0.75)]
    assert ends(Intervals.of_ball(arb("nan"))) == [(-INF, INF)]
    assert ends(Intervals.of_ball(arb(10**30).exp())) == [(MAX, INF)]
    assert ends(Intervals.of_ball(arb(-(10**30)).exp())) == [(0, 5e-324)]
    for (lo, hi), x in zip(ends(Intervals.around(NASTY)), NASTY, strict=True):
        assert lo <= math.nextafter(x, -INF) and math.nextafter(x, INF) <= hi


@pytest.mark.parametrize("rows", [0, 1, 7, 513, 9001])
def test_sums_hold_the_exact_sum(rows):
    rng = np.random.default_rng(rows)
    terms = np.array([rng.normal(size=rows), np.full(rows, 0.1), rng.normal(size=rows) * 1e-320])
    exact = [sum(map(Fraction, row)) for row in terms.tolist()]
    for total in (Intervals.point(terms).sum(-1), Intervals.point(terms.T).sum(0, keepdims=True)):
        assert all(lo <= value <= hi for (lo, hi), value in zip(ends(total), exact, strict=True))
    assert total.shape == (1, 3)
    assert Intervals.point(terms).sum(1, keepdims=True).shape == (3, 1)


def test_sums_of_nasty_terms():
    rng = np.random.default_rng(3)
    a, b, c = ([PAIRS[i] for i in rng.integers(len(PAIRS), size=150)] for _ in range(3))
    assert_holds(stack([batch(a), batch(b), batch(c)], -1).sum(1), lambda *terms: sum(terms), a, b, c)
    assert Intervals.point([MAX] * 3).sum(0).lo > 1e280


def test_a_long_sum_is_nearly_tight():
    [(lo, hi)] = ends(Intervals.point(np.full(100_000, 0.1)).sum(0))
    assert lo <= 100_000 * Fraction(0.1) <= hi < lo * (1 + 1e-13)


@pytest.mark.parametrize("nasty", [False, True])
def test_matmul_holds_exact_products(nasty):
    rng = np.random.default_rng(4)
    for _ in range(40):
        matrix = rng.choice(NASTY[1:-1], (2, 2)) if nasty else rng.normal(size=(2, 2))
        a, b = sample(rng, 2) if nasty else [(x, x) for x in rng.normal(size=2).tolist()]
        product = matmul(matrix[None], batch([a, b])[None, :, None])
        assert product.shape == (1, 2, 1)
        for i, (p, q) in enumerate(matrix.tolist()):
            assert_holds(product[0, i], lambda x, y, p=p, q=q: Fraction(p) * x + Fraction(q) * y, [a], [b])
        assert nasty or np.all(product.hi - product.lo < 1e-14)


def test_matmul_takes_a_missing_entry_as_any_real():
    assert ends(matmul(np.array([[math.nan]]), batch([(1.0, 2.0)])[:, None])) == [(-INF, INF)]


def test_midpoints_magnitudes_and_zeros():
    x = batch(PAIRS)
    for (lo, hi), middle, size, excluded in zip(PAIRS, x.midpoint(), x.magnitude(), x.excludes_zero(), strict=True):
        assert lo <= middle <= hi and math.isfinite(middle) and middle == scalar(lo, hi).midpoint()
        assert size == max(abs(lo), abs(hi))
        assert excluded == (not lo <= 0 <= hi)
    assert Intervals(1, 3).midpoint() == 2


def test_empty_batches():
    empty = Intervals(np.empty((0, 1)), np.empty((0, 1)))
    for operation, _ in BINARY.values():
        assert operation(empty, Intervals.around([1.0, 2.0])).shape == (0, 2)
