"""Profiles: where they are highest, and hypotheses in their own terms."""

from contextlib import suppress

import pytest

from exactev import InvalidInput, Likelihood, Undecided
from tests.truth import assert_exact

HALF_PLANE = {"x": "reals", "y": "(0, oo)"}


@pytest.mark.parametrize(
    ("formula", "best"), [("-(x-y)^2-y", 0), ("-(x-1)^2-(x+y)^2", "1/2"), ("-cosh(x-1)-cosh(x+y)-y*cosh(y)", "1/2")]
)
def test_a_profile_is_attained_though_a_hidden_parameter_is_at_an_open_end(formula, best):
    top = Likelihood.from_log(formula, HALF_PLANE).profile("x").supremum()
    assert top.attained and top.approach is None
    assert [point["x"] == best if best == 0 else 2 * point["x"] == 1 for point in top.maximizers] == [True]


def test_a_profile_is_not_attained_at_an_open_end_of_its_own():
    top = Likelihood.from_log("-(x-y)^2-y", HALF_PLANE).profile("x").supremum("x > 0")
    assert top.value == 1 and not top.attained and top.approach


@pytest.mark.parametrize("formula", ["-y*(1+x^2)", "-y*exp(-x)"])
def test_a_flat_profile_is_attained_and_not_isolated(formula):
    top = Likelihood.from_log(formula, HALF_PLANE).profile("x").supremum()
    assert top.value == 1 and top.attained and not top.isolated


@pytest.mark.parametrize("more", ["0", "-(z - 1)^2"])
def test_a_whole_maximizer_does_not_stand_for_a_limit_that_ties_with_it(more):
    space = {"n": "integers", "y": "[0, 1)"} | ({"z": "reals"} if "z" in more else {})
    f = Likelihood.from_log(f"-(n - 3*y)^2 - y*(1 - y)*exp(y) + {more}", space)  # 0 at n = 0, and at n = 3 as y nears 1
    top = f.profile("n").supremum()
    assert f.supremum().isolated and (not top.isolated or [point["n"] for point in top.maximizers] == [0, 3])
    with suppress(Undecided):
        assert 3 in f.likelihood_set(1, of="n")


def test_the_side_of_a_weight_keeps_the_limits_that_its_profile_attains():
    profile = Likelihood.from_log("-(x - 3*y)^2 - y*(1 - y)", {"x": "reals", "y": "[0, 1)"}).profile("x")
    assert [point["x"] for point in profile.weight("x < 5").numerator.maximizers] == [0, 3]


def test_an_equation_of_the_space_does_not_hide_the_profiled_function():
    f = Likelihood.from_log("-p^2-q^2-r^2", dict.fromkeys("pqr", "reals"), where="r == p - q")
    assert_exact(f.profile("p - q").weight("p - q > 1"), "exp(-3/2)")
    assert_exact(f.profile("r").weight("p - q > 1"), "exp(-3/2)")
    with pytest.raises(InvalidInput, match="maximised over"):
        f.profile("p").weight("p - q > 1")


@pytest.mark.parametrize(
    ("log_f", "space", "where", "of", "maximizers"),
    [
        ("-1/y - x^2", {"x": "reals", "y": "(0, oo)"}, None, "x + 1/y", [0]),
        ("-y - x^2", {"x": "reals", "y": "(0, oo)"}, None, "x + y", [0]),
        ("x - y - y^2", {"x": "reals", "y": "reals"}, "x < y", "x", [0]),
        ("-x/y - (y - 1)^2", {"y": "(0, oo)", "x": "(0, oo)"}, None, "x - y", [-1]),
        ("-x - y", {"x": "(0, 1)", "y": "(0, 1)"}, None, "x + y", []),
    ],
)
def test_an_open_side_that_moves_with_a_hidden_parameter(log_f, space, where, of, maximizers):
    top = Likelihood.from_log(log_f, space, where=where).profile(of).supremum()
    assert [value for point in top.maximizers for value in point.values()] == maximizers
    assert top.attained == bool(maximizers)
