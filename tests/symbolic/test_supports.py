"""Samples from densities whose support depends on a parameter."""

from fractions import Fraction

import pytest

from exactev import InvalidInput, Undefined
from exactev.symbolic import iid


def test_a_sample_that_no_parameter_allows_has_no_maximizer():
    top = iid(
        "Piecewise((1/t, (t <= x) & (x <= 2*t)), (0, True))", {"t": "(0, oo)"}, sample={"x": "(0, oo)"}
    ).supremum()
    estimate = top.maximizers[0]["t"]
    assert estimate.subs(x=[4, 6]) == 3
    with pytest.raises(Undefined, match="nowhere positive"):
        estimate.subs(x=[1, 6])


def test_the_greatest_of_whole_numbers_is_whole():
    tanks = iid("Piecewise((1/N, x <= N), (0, True))", {"N": "1..oo"}, sample={"x": "1..oo"})
    estimate = tanks.supremum().maximizers[0]["N"]
    assert estimate.brief() == "x_max"
    assert tanks.weight("N > 10").subs(x=[3, 7]) == Fraction(49, 121)
    with pytest.raises(InvalidInput, match="outside what was declared"):
        estimate.subs(n=2, x_max="5/2")


@pytest.mark.parametrize(
    ("density", "expected"),
    [("Piecewise((1/(2*t), abs(x) <= t), (0, True))", 3), ("Piecewise((t, t <= x^2 + 1), (0, True))", 2)],
)
def test_a_bound_on_a_function_of_each_observation(density, expected):
    top = iid(density, {"t": "(0, oo)"}, sample={"x": "reals"}).supremum()
    assert top.maximizers[0]["t"].subs(x=[1, -3, 2]) == expected
