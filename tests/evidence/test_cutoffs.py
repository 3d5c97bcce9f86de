"""Degrees of freedom under equations, and the bounds of a ratio at the edge of the floats."""

import math

import pytest

from exactev import InvalidInput, Likelihood
from exactev.evidence.questions import _difference

THREE = dict.fromkeys("xyz", "reals")


@pytest.mark.parametrize(
    ("space", "where"),
    [
        (THREE, "x + y + z = 1 and z + y + x = 1"),
        (THREE, "x^2 + y = z"),
        (THREE | {"w": "reals"}, "x = y and y = z and x = z"),
        ({"x": "reals", "y": "reals", "z": "0..5", "w": "0..5"}, "z + w = 5"),
    ],
)
def test_two_degrees_of_freedom_are_left(space, where):
    f = Likelihood.from_log("".join(f"-{variable}^2" for variable in space), space, where=where)
    assert f.likelihood_set(confidence=0.95).level == 20


@pytest.mark.parametrize("where", ["x = y or x = -y", "x^2 = y and 2*x^2 = 2*y"])
def test_unclear_degrees_of_freedom_are_refused(where):
    with pytest.raises(InvalidInput, match="degrees of freedom"):
        Likelihood.from_log("-x^2 - y^2 - z^2", THREE, where=where).likelihood_set(confidence=0.95)


def test_an_overflow_is_no_infinity():
    lower, upper = _difference((1e308, 1e308), (-1.5e308, -1e308))
    assert 1e308 < lower < math.inf == upper
    assert _difference((math.inf, math.inf), (0.0, 1.0)) == (math.inf, math.inf)
    assert _difference((-math.inf, -math.inf), (0.0, 1.0)) == (-math.inf, -math.inf)
