"""Validity where the rows cut the space into too many cells to read."""

import pytest

from exactev import InvalidInput, Likelihood, models
from tests.truth import SQUARE, assert_certified, assert_exact

SAMPLE = [-3, -2.5, -2, -1.2, -0.6, 0, 0.5, 1.1, 1.7, 2.2, 2.6, 3]
SPACE = {"a": "(-1/100, 1.01)", "b": "[1, 2]", "m": "[-3, 3]"}


@pytest.mark.parametrize(
    ("density", "row"),
    [("sqrt(a + b*x^2)", 6), ("(a + b*x^2)", 6), ("sqrt(a + (x - b)^2)", 8), ("acos(a/(b + x^2))", 6)],
)
def test_a_flaw_in_a_middle_row_is_found_beside_kinks(density, row):
    with pytest.raises(InvalidInput, match=f"row {row}"):
        models.iid(f"{density} * exp(-abs(x - m))", SAMPLE, SPACE)


@pytest.mark.parametrize("part", ["log(abs(x) - y)", "sqrt(y - abs(x))", "(x - y)^(1/3)", "asin(x + y)", "x^y"])
def test_a_part_without_a_value_is_found_beside_kinks(part):
    with pytest.raises(InvalidInput, match="no real value"):
        Likelihood.from_log(f"{part} - abs(x*y)", dict.fromkeys("xy", "[-1, 1]"))


def test_an_empty_space_is_found_under_a_formula_that_is_finite_everywhere():
    with pytest.raises(InvalidInput, match="empty"):
        Likelihood.from_log("-abs(sin(x*y))", dict.fromkeys("xy", "[-1, 1]"), where="x + y > 2")


@pytest.mark.parametrize(
    ("logarithm", "space", "where"),
    [
        (
            "-log(y*piecewise((sin(x)^2 + cos(x)^2 - 1, x < 5/2), (1, otherwise))) - x",
            {"x": "[2, 3]", "y": "[2, 3]"},
            None,
        ),
        ("-log(y*(sin(x)^2 + cos(x)^2 - 1)) - x - y", {"x": "[2, 3]", "y": "[2, 3]"}, None),
        ("-log((cosh(x)^2 - sinh(x)^2 - 1)^2) - x - y", {"x": "[2, 3]", "y": "[2, 3]"}, None),
        ("-y/(sin(x)^2 + cos(x)^2 - 1)^2", {"x": "[2, 3]", "y": "[2, 3]"}, None),
        ("-log(x*n^2 + n) - x - n", {"x": "[1, 2]", "n": "0..3"}, None),
        ("-log(erf(n*x)) - x - n", {"x": "[1, 2]", "n": "0..3"}, None),
        ("-log(sin(n*x/9)) - x - n", {"x": "[1, 2]", "n": "0..3"}, None),
        ("-log(n) - x - n", {"x": "[1, 2]", "n": "[0, 2]"}, "n*(n - 1) >= 0"),
        ("-1/n - x", {"x": "[1, 2]", "n": "[0, 2]"}, "n*(n - 1) >= 0"),
    ],
)
def test_a_part_of_the_space_that_is_no_limit_of_points_with_values_is_refused(logarithm, space, where):
    with pytest.raises(InvalidInput, match="no real value"):
        Likelihood.from_log(logarithm, space, where=where)


@pytest.mark.parametrize(("logarithm", "top"), [("-1/(x - n)^2", "-1/9"), ("log(x*n^2 + n) - 9*n", "log(4) - 9")])
def test_a_pole_or_a_zero_of_f_at_an_integer_is_no_flaw(logarithm, top):
    f = Likelihood.from_log(logarithm, {"x": "[1, 3]", "n": "0..3"})
    assert_exact(f.supremum().value.log(), top)


@pytest.mark.parametrize(
    ("logarithm", "whole", "where", "top"),
    [
        ("-1/(q + n*p)", "0..1", "p + q <= 1", "-1"),
        ("-1/(q + n*p)", "1..2", "p <= 1e-12 and q <= 1e-12", "-10^12/3"),
        ("-1/(q + n*p)", "0..5", "q <= p^2", "-1/6"),
        ("-1/(erf(p) + erf(q)) - n", "0..1", "p^2 <= q <= 2*p^2", "-1/(2*erf(1))"),
    ],
)
def test_a_corner_or_a_cusp_without_a_value_is_no_flaw(logarithm, whole, where, top):
    f = Likelihood.from_log(logarithm, SQUARE | {"n": whole}, where=where)
    assert_certified(f.supremum().value.log(), top)
