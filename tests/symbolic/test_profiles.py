"""Where a profile in symbols is highest, when the likelihood behind it only tends to that height."""

import pytest

from exactev import Likelihood, Undecided

PLANE, HALF_PLANE = {"x": "reals", "y": "reals"}, {"x": "reals", "y": "(0, oo)"}
TWO_PEAKS = "Piecewise((-c*x^2 - y^2, y < 1), (-c*(x - 3)^2 - 1/y, True))"


def top_of(log_f, space, of, where=None):
    return Likelihood.from_log(log_f, space, where=where, constants={"c": "(0, oo)"}).profile(of).supremum()


@pytest.mark.parametrize(
    ("log_f", "space", "of", "where", "maximizers"),
    [
        (TWO_PEAKS, PLANE, "x", None, [0, 3]),
        (TWO_PEAKS, PLANE, "2*x", None, [0, 6]),
        ("-c*x^2 - y", HALF_PLANE, "x + y", None, [0]),
        ("-c*x^2 - y^2", PLANE, "x", "x != y", [0]),
        ("-c*x^2 - y", HALF_PLANE, "y", None, []),
    ],
)
def test_a_profile_attains_what_a_hidden_parameter_approaches(log_f, space, of, where, maximizers):
    top = top_of(log_f, space, of, where)
    assert [value.subs(c=2) for point in top.maximizers for value in point.values()] == maximizers
    assert top.attained is bool(maximizers)


def test_a_path_that_ends_at_a_maximizer_stands_for_no_other_path():
    log_f = "Piecewise((-c*y - x^2*y^2, y > 0), (-x^2, True))"  # every x tends to 0 as y does
    assert top_of(log_f, {"x": "reals", "y": "[0, 1]"}, "2*x").isolated is False


@pytest.mark.parametrize(
    ("build", "formula"),
    [
        (Likelihood, "p^a*(1 - p)*q^c*(1 - q)^2"),
        (Likelihood.from_log, "a*log(p) + log(1 - p) + c*log(q) + 2*log(1 - q)"),
    ],
)
def test_on_a_closed_box_a_profile_has_the_maximizers_of_its_likelihood(build, formula):
    f = build(formula, {"p": "[0, 1]", "q": "[0, 1]"}, constants=dict.fromkeys("ac", "0..oo"))
    (point,) = f.profile("p - q").supremum().maximizers
    assert [point["psi"].subs(a=a, c=c) for a, c in ((0, 0), (1, 0), (3, 2))] == [0, 0.5, 0.25]


def test_a_bound_that_is_infinite_in_one_case_closes_no_box_there():
    log_f = "-(x - 3 + 3*exp(-y))^2 - exp(-y)*(1 - exp(-y))"  # 0 at x = y = 0, and at x = 3 as y grows without end
    f = Likelihood.from_log(log_f, {"x": "[-5, 5]", "y": "[0, -log(c)]"}, constants={"c": "[0, 1/9]"})
    assert [point["x"].subs(c=0) for point in f.profile("x").supremum().maximizers] == [0, 3]


@pytest.mark.parametrize("jump", ["exp(log(c)*y)*(1 - y)", "max(0, 1 + log(c)*y)"])
def test_a_coefficient_that_is_infinite_in_one_case_makes_a_jump_there(jump):
    log_f = f"-(x - 3*y)^2 - y*(1 - y) - {jump}"  # at c = 0 it is 0 at x = 3, and at x = 0 as y nears 0
    f = Likelihood.from_log(log_f, {"x": "[-5, 5]", "y": "[0, 1]"}, constants={"c": "0..1"})
    assert [point["x"].subs(c=0) for point in f.profile("x").supremum().maximizers] == [0, 3]


def test_a_hidden_whole_number_without_end_leaves_it_open():
    with pytest.raises(Undecided, match="hidden parameter tends to an end"):
        _ = top_of("-c*x^2 - 1/y", {"x": "reals", "y": "1..oo"}, "x").attained


@pytest.mark.parametrize("ridge", ["(-c*x^2/100 - 1/y, y > 1)", "(-c*x^2/100, x*y == 1)"])
def test_a_profile_may_take_its_curvature_from_a_limit(ridge):
    top = top_of(f"Piecewise({ridge}, (-c*x^2 - y^2, True))", PLANE, "x")  # the profile is -c*x^2/100
    with pytest.raises(Undecided, match="along a path"):
        _ = top.standard_errors


def test_a_plain_profile_has_its_standard_error():
    assert top_of("-c*x^2 - (y - x)^2", PLANE, "x").standard_errors["x"].subs(c=2) == 0.5


def test_a_profiled_function_is_not_said_to_lie_on_a_constraint():
    with pytest.raises(Undecided, match="profiled function"):
        _ = top_of("-c*x^2 - y^2", PLANE, "x + y").standard_errors


def test_a_set_given_whole_numbers_is_no_interval_of_reals():
    f = Likelihood.from_log("-c*x^2", {"x": "reals"}, constants={"c": "(0, oo)"})
    with pytest.raises(Undecided, match="whole-number parameter"):
        f.likelihood_set(8, given="x in -10..10")


def test_counts_that_may_be_zero_leave_the_other_cases_their_errors():
    counts = dict.fromkeys("abcd", "0..oo")
    f = Likelihood("p^a*(1 - p)^b*q^c*(1 - q)^d", {"p": "[0, 1]", "q": "[0, 1]"}, constants=counts)
    assert f.profile("p").supremum().standard_errors["p"].subs(a=2, b=2, c=1, d=3) == 0.25
