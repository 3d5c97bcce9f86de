"""Problems that break a rule unless it is applied with all its conditions."""

import math

import pytest

from exactev import Likelihood


def test_a_strict_bound_on_a_whole_parameter_holds_along_a_limit():
    f = Likelihood.from_log("-exp(y-x) - y^(3/2) - (x-3)^2 + 3log(1+y)", {"x": "integers", "y": "(0, oo)"})
    at_minus_three = -36 - math.e**3  # as y -> 0
    assert float(f.supremum("x < -2").value.log()) == pytest.approx(at_minus_three, abs=1e-12)


def test_the_top_level_set_of_a_flat_likelihood_is_the_whole_space():
    pieces = Likelihood("1", {"x": "{-1} ∪ [0, 1]", "y": "{0, 1}"}).likelihood_set(1, of="x").pieces
    assert [(float(piece.lower), float(piece.upper)) for piece in pieces] == [(-1, -1), (0, 1)]


def test_all_isolated_maximizers_are_listed():
    assert len(Likelihood("z", {"z": "{1, 2}", "x": "{0, 1}", "y": "{0, 1}"}).supremum().maximizers) == 4
