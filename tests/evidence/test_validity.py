"""Validity where the rows cut the space into too many cells to read."""

import pytest

from exactev import InvalidInput, Likelihood, models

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
