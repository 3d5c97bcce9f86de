"""Problems that break a rule unless it is applied with all its conditions."""

import math

import pytest

from exactev import Likelihood, Undecided


def test_a_strict_bound_on_a_whole_parameter_holds_along_a_limit():
    f = Likelihood.from_log("-exp(y-x) - y^(3/2) - (x-3)^2 + 3log(1+y)", {"x": "integers", "y": "(0, oo)"})
    at_minus_three = -36 - math.e**3  # as y -> 0
    assert float(f.supremum("x < -2").value.log()) == pytest.approx(at_minus_three, abs=1e-12)


def test_the_top_level_set_of_a_flat_likelihood_is_the_whole_space():
    pieces = Likelihood("1", {"x": "{-1} ∪ [0, 1]", "y": "{0, 1}"}).likelihood_set(1, of="x").pieces
    assert [(float(piece.lower), float(piece.upper)) for piece in pieces] == [(-1, -1), (0, 1)]


def test_all_isolated_maximizers_are_listed():
    assert len(Likelihood("z", {"z": "{1, 2}", "x": "{0, 1}", "y": "{0, 1}"}).supremum().maximizers) == 4


def test_a_tail_is_cut_beside_a_peak_that_is_narrower_than_floats():
    text = "-cosh(x) - cosh(y + 3/2) - cosh(z - 1/2) - (x + y + z - 1/2)^2 - cosh(x + y + z + 1)"
    f = Likelihood.from_log(text, {"x": "reals", "y": "(-2, oo)", "z": "[-1, 1]"})
    left, right = f.likelihood_set(32, of="(x + 3/2) + (x + 3/2)^(-3)").pieces
    assert [float(left.upper), float(right.lower)] == pytest.approx([-702.73082, 4 / 3**0.75])


def test_a_condition_that_holds_nowhere_does_not_stop_the_search_for_a_best_point():
    text = "18*log(y) + 11*log(1 - y) + 10*log(sinh(x)) + 10*log(1 - sinh(x))"
    f = Likelihood.from_log(text, {"y": "(0, 1)", "x": "reals"}, where="sinh(x) in [0, 1]", timeout=2)
    with pytest.raises(Undecided, match="whole number"):
        f.supremum("not (sinh(x) in 0..oo and (sinh(x) in {2/3, 1/2, 1/3} or y in 0..50))")


def test_validity_is_checked_where_all_rows_share_one_bound():
    steps = "*".join(f"piecewise((1/y, y >= {k}/4), (0, otherwise))" for k in range(2, 21))
    f = Likelihood(f"{steps}*exp(-(x + 3)^2/(2*y^2))/y", {"x": "reals", "y": "[0, oo)"})
    assert 1 / f.supremum().value.exact == 5**20


def test_a_witness_is_sought_where_one_equation_settles_another():
    text = "atan2(x - 2*z, -3*z - 7/2) + x*log(x^2 + 1/2) - y + 5/2"
    f = Likelihood.from_log(text, {"x": "(2, 7)", "y": "[0, 1]", "z": "(0, oo)"}, where="x = z")
    best = f.supremum("not (((x - 1/4)^2 + y^2 = 2 or abs(x - 7/2) != 2/5) and z^2 + y^2 < 4/3)")
    at_seven = math.atan2(-7, -24.5) + 7 * math.log(49.5) + 2.5
    assert float(best.certificate()["claim"]["log_lower"]) == pytest.approx(at_seven)
