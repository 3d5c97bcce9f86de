"""Models from a formula: `iid` and `curve`."""

from fractions import Fraction

import pytest
from sympy import Symbol, stats

from exactev import InvalidInput
from exactev import models as m


@pytest.mark.parametrize("family", [lambda at: stats.Frechet("X", 1, 1, at), lambda at: stats.Davis("X", 1, 2, at)])
def test_a_support_starts_at_the_location(family):
    at = Symbol("m", positive=True)
    f = m.iid(family(at), [2, 3, 5], {at: "(0, 10)"})
    assert f.at({at: 2.5}) == 0 and f.at({at: 1.5}) > 0


@pytest.mark.parametrize(
    ("density", "data", "counts"),
    [
        ("(1 + t*x)/2", [-0.5, 0.9], [2, 2]),
        ("(1 + t*x)/2", [0.9, 0.9], None),
        ("t^2 + x^2 - 1", [-2, -0.5, 0.5, 2], None),  # only the two inner rows are negative, and together
    ],
)
def test_negative_densities_do_not_hide_each_other(density, data, counts):
    with pytest.raises(InvalidInput, match="with the value .* negative"):
        m.iid(density, data, {"t": "[-5, 5]"}, counts=counts)


def test_a_straight_curve_is_a_linear_regression():
    x, y = [1, 2, 2, 4], [2, 3, 3, 7]
    f = m.curve("intercept + slope*dose", y, {"dose": x, "id": list("abcd")}, {"intercept": "reals", "slope": "reals"})
    assert f.supremum().value == m.linear(y, {"slope": x}).supremum().value
    best = f.local_maximum()  # by hand: Sxx = 19/4, Sxy = 33/4, Syy = 59/4
    assert best.residual_sum_of_squares == Fraction(8, 19)
    assert best.gauss_newton_errors["slope"] == Fraction(4, 19)


def test_a_curve_through_its_points(exactev):
    line = "maximum --model curve 'a^x' --space 'a in (0,9)' --values y=1.5,2.25 x=1,2 --fix sigma=1 --format json"
    assert Fraction(exactev(line).json["maximizers"][0]["a"]["exact"]) == Fraction(3, 2)


@pytest.mark.parametrize(
    ("formula", "message"), [("a", "none of the predictors"), ("x", "does not mention a"), ("a*x*sigma", "sigma")]
)
def test_a_curve_is_checked(formula, message):
    with pytest.raises(InvalidInput, match=message):
        m.curve(formula, [1, 2], [3, 4], {"a": "reals"})
