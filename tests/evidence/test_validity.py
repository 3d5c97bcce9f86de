"""Validity where the rows cut the space into too many cells to read."""

import pytest

from exactev import InvalidInput, models

SAMPLE = [-3, -2.5, -2, -1.2, -0.6, 0, 0.5, 1.1, 1.7, 2.2, 2.6, 3]
SPACE = {"a": "(-1/100, 1.01)", "b": "[1, 2]", "m": "[-3, 3]"}


@pytest.mark.parametrize(
    ("density", "row"),
    [("sqrt(a + b*x^2)", 6), ("(a + b*x^2)", 6), ("sqrt(a + (x - b)^2)", 8), ("acos(a/(b + x^2))", 6)],
)
def test_a_flaw_in_a_middle_row_is_found_beside_kinks(density, row):
    with pytest.raises(InvalidInput, match=f"row {row}"):
        models.iid(f"{density} * exp(-abs(x - m))", SAMPLE, SPACE)
