import decimal
import time
from fractions import Fraction

import mpmath
import pytest
from flint import arb, fmpq, fmpz
from hypothesis import given, settings
from hypothesis import strategies as st

from exactev.budget import precision
from exactev.writing.decimals import decimal_text, outward_mpf


def all_roundings(ball, digits):
    return [decimal_text(ball, digits, rounding) for rounding in (-1, 0, 1)]


@pytest.mark.parametrize(
    ("value", "digits", "expected"),
    [
        (fmpq(75668064257812500000000, 827240261886336764177), 10, "91.47048052"),
        (fmpq(1204 * 10**1465), 4, "1.204e+1468"),
        (fmpq(1234), 4, "1234"),
        (fmpq(1234), 3, "1.23e+3"),
        (fmpq(1200), 1, "1e+3"),
        (fmpq(-1, 80000), 3, "-0.0000125"),
        (fmpq(1, 800000), 3, "1.25e-6"),
        (fmpq(99999, 10000), 3, "10.0"),
        (fmpq(0), 5, "0"),
    ],
)
def test_notation(value, digits, expected):
    with precision(128):
        assert decimal_text(arb(value), digits) == expected


@settings(derandomize=True, max_examples=300, deadline=None)
@given(st.integers(-(10**25), 10**25), st.integers(-300, 300), st.integers(0, 2**20), st.integers(1, 40))
def test_each_rounding_agrees_with_the_decimal_module(mantissa, exponent, radius, digits):
    ball = arb((mantissa, exponent), (radius, exponent - 40))
    middle, width = (Fraction(str(part.fmpq())) for part in (ball.mid(), ball.rad()))
    modes = decimal.ROUND_FLOOR, decimal.ROUND_HALF_UP, decimal.ROUND_CEILING
    ends = middle - width, middle, middle + width
    expected = [
        decimal.Context(digits, mode).divide(*end.as_integer_ratio()) for mode, end in zip(modes, ends, strict=True)
    ]
    assert list(map(decimal.Decimal, all_roundings(ball, digits))) == expected
    assert [Fraction(*map(int, mpmath.libmp.to_rational(end._mpf_))) for end in outward_mpf(ball)] == [ends[0], ends[2]]


@pytest.mark.parametrize(("value", "text"), [(10**40, "1.00e+40"), (1000, "1.00e+3"), (0.125, "0.125"), (1, "1.00")])
def test_a_short_decimal_is_not_rounded_outward(value, text):
    assert all_roundings(arb(value), 3) == [text] * 3


def test_infinite_and_unknown_balls():
    assert all_roundings(arb("inf"), 3) == ["inf"] * 3
    assert all_roundings(arb("-inf"), 3) == ["-inf"] * 3
    assert outward_mpf(arb("inf")) == (mpmath.inf, mpmath.inf)
    for unknown in (arb("nan"), arb(1, float("inf"))):
        assert all_roundings(unknown, 3)[::2] == ["-inf", "inf"]
        assert outward_mpf(unknown) == (-mpmath.inf, mpmath.inf)


@pytest.mark.parametrize("sign", [1, -1])
def test_exponents_of_thirty_digits(sign):
    with precision(400):
        ball = arb(10) ** (sign * 10**30) * arb.pi()
    assert all_roundings(ball, 5) == [f"{figures}e{sign * 10**30:+}" for figures in ("3.1415", "3.1416", "3.1416")]
    lower, upper = outward_mpf(ball)
    assert arb(lower) < arb(ball.mid()) < arb(upper)


def test_a_radius_far_below_the_midpoint_still_counts():
    ball = arb(1, (1, -(10**20)))
    assert all_roundings(ball, 3) == ["0.999", "1.00", "1.01"]
    lower, upper = outward_mpf(ball)
    assert lower < 1 < upper


def test_a_hundred_thousand_digits():
    start = time.process_time()
    with precision(333_000):
        lower, _, upper = all_roundings(arb(2) / 3, 100_000)
    assert (lower, upper) == ("0." + "6" * 100_000, "0." + "6" * 99_999 + "7")
    assert time.process_time() - start < 1


def test_the_callers_precision_plays_no_part():
    with precision(300):
        ball = arb(fmpz(3) ** 100 + 1)
    with mpmath.workprec(5), precision(5):
        ends, text = outward_mpf(ball), decimal_text(ball, 48)
    assert (*map(int, ends), int(text)) == (3**100 + 1,) * 3
