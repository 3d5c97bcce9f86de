"""Likelihoods that oscillate for ever. The values are model-labelled, each from the derivation beside it."""

import math

import pytest
from scipy.optimize import brentq

from exactev import Likelihood, Undecided, Value
from exactev.budget import answering
from exactev.constants.enclosure import float_bounds
from exactev.errors import Unable
from exactev.formula import stated
from exactev.formula.graph import name, number
from exactev.proof.candidates import contenders
from exactev.proof.goals import Problem
from exactev.solver.engine import Engine
from exactev.solver.reductions.integers import _cut
from exactev.solver.reductions.oscillation import _at_the_bound
from exactev.solver.reductions.windows import envelope_and_oscillation


def _log_supremum(likelihood, hypothesis=None):
    answer = likelihood.supremum(hypothesis)
    return float(answer.value.log()), answer.attained


def _witnesses(formula, start):
    region = stated.less(number(start), name("x"))
    with answering():
        envelope, factor = envelope_and_oscillation(formula)
        tops = contenders(Engine().solve(Problem(envelope, region, ("x",))))
        return Engine().run(_at_the_bound(Problem(formula, region, ("x",)), envelope, factor, tops))


def test_whole_numbers_come_as_close_as_wished_to_a_peak():
    f = Likelihood.from_log("2cos(n - 1/5) + 2cos(n - 7/2)", {"n": "0..oo"})
    # The sum is 4 cos(33/20) cos(n - 37/20), whose peaks are irrational.
    assert _log_supremum(f) == (pytest.approx(4 * abs(math.cos(33 / 20)), abs=1e-13), False)


@pytest.mark.parametrize(("hypothesis", "maximizers"), [("n >= 0", [4]), ("n >= 5", []), ("n <= 4", [4])])
def test_a_peak_on_a_whole_number_is_attained_if_the_region_has_it(hypothesis, maximizers):
    answer = Likelihood.from_log("2cos(n - 4)", {"n": "integers"}).supremum(hypothesis)
    assert (answer.value.log().exact, [float(point["n"]) for point in answer.maximizers]) == (2, maximizers)


def test_a_whole_peak_between_two_phases_is_found():
    answer = Likelihood.from_log("cos(n - 1000) + cos(n - 1002)", {"n": "integers"}).supremum()
    assert float(answer.value.log()) == pytest.approx(2 * math.cos(1), abs=1e-13)
    assert any(candidate.attained and candidate.point()["n"].data == 1001 for candidate in answer.candidates)


@pytest.mark.parametrize(
    ("formula", "truth"),
    [
        ("piecewise((5, cos(n) = 0), (1, otherwise))", 1),  # no whole number is at the lone high point
        ("(2 + sin(2*pi*n/3))*n/(n + 1)", 2 + math.sqrt(3) / 2),  # three phases only
    ],
)
def test_peaks_that_whole_numbers_miss_do_not_count(formula, truth):
    try:
        assert float(Likelihood(formula, {"n": "1..oo"}, timeout=0.3).supremum().value) == pytest.approx(truth)
    except Undecided as undecided:
        assert undecided.bounds[0] <= truth <= undecided.bounds[1]


@pytest.mark.parametrize("space", ["[1, oo)", "1..oo"])
def test_peaks_under_a_rising_envelope(space):
    assert _log_supremum(Likelihood("(2 + sin(x))*atan(x)", {"x": space})) == (
        pytest.approx(math.log(3 * math.pi / 2)),
        False,
    )
    assert _log_supremum(Likelihood("sin(x)^2*abs(x - 7)", {"x": space})) == (math.inf, False)


def test_two_negative_factors_beat_the_far_peaks():
    # The far peaks tend to 1, but at 3 pi/2 both factors are negative and the product is 10.
    formula = Likelihood("sin(x)*piecewise((-10, x < 5), (x/(x + 1), otherwise))", {"x": "[4, 5)"}).supremum().formula
    assert _witnesses(formula, 4) == []


def test_a_rational_period_has_few_phases():
    answer = Likelihood("2 + sin(2*pi*n/3)", {"n": "1..oo"}).supremum()
    assert (float(answer.value), answer.attained) == (pytest.approx(2 + math.sqrt(3) / 2), True)
    assert [float(point["n"]) % 3 for point in answer.maximizers] == [1]


def test_a_falling_envelope_rules_out_the_tail():
    # The score 1/x - 1/10 + 2 cot x is zero once in each arch; the arch around 7 pi/2 is nearest to x = 10.
    x = brentq(lambda x: 1 / x - 0.1 + 2 / math.tan(x), 10, 12, xtol=1e-14)
    answer = Likelihood("x*exp(-x/10)*sin(x)^2", {"x": "[0, oo)"}).supremum()
    assert [float(point["x"]) for point in answer.maximizers] == [pytest.approx(x, abs=1e-10)]


def test_a_far_bump_of_the_envelope_is_not_cut_off():
    f = Likelihood("(x*exp(-x) + 3*exp(-(x - 31*pi/2)^2))*sin(x)^2", {"x": "[0, oo)"})
    assert float(f.supremum().value) == pytest.approx(3)


def test_a_pole_of_the_wave_ends_the_search():
    assert float(Likelihood("exp(-x^2)/(1 + cos(x - 4))", {"x": "(-oo, oo)"}).supremum().value) == math.inf


def test_waves_in_a_limit_are_seen_to_repeat():
    f = Likelihood("exp(2cos(y - 3))*x", {"x": "(0, 2)", "y": "(-oo, oo)"})
    assert _log_supremum(f, "x + y < 1") == (pytest.approx(2 + math.log(2)), False)


def test_a_peak_of_a_curved_angle_is_a_maximizer():
    answer = Likelihood("1 + cos(x^(1/3))", {"x": "[4, oo)"}).supremum()
    turns = float(answer.maximizers[0]["x"]) ** (1 / 3) / math.tau
    assert (answer.value.exact, answer.isolated, turns) == (2, False, pytest.approx(max(1, round(turns))))


def test_an_angle_that_stops_short_of_the_peak_does_not_reach_it():
    # Interval arithmetic gives the angle no bound, but it only rises to 1.
    assert _log_supremum(Likelihood("sin(x/(x + 1))^2", {"x": "(0, oo)"})) == (
        pytest.approx(2 * math.log(math.sin(1))),
        False,
    )
    answer = Likelihood("sin(6x/(x + 1))^2", {"x": "(0, oo)"}).supremum()
    peaks = [candidate.point()["x"] for candidate in answer.candidates if candidate.kind == "critical point"]
    assert [float_bounds(x)[0] for x in peaks] == pytest.approx(
        [angle / (6 - angle) for angle in (math.pi / 2, 3 * math.pi / 2)]
    )


def test_a_growing_envelope_counts_only_where_the_angle_grows_too():
    assert float(Likelihood("(x^2 + 1)*sin(log(x + 2))^2", {"x": "[0, oo)"}).supremum().value) == math.inf
    # The envelope grows only at infinity, and the angle only at 0. x sin(1/x) is below 1, and tends to it.
    formula = Likelihood("x^2*sin(1/x)^2", {"x": "[1, 2]"}).supremum().formula
    assert _witnesses(formula, 0) == []


def test_a_path_along_peaks_is_not_taken_for_one_along_whole_numbers():
    # The periodic factor is zero at every whole number, though over the reals the supremum is infinite.
    (candidate,) = Likelihood("n*(1 - cos(2*pi*n^2))", {"n": "[1, oo)"}).supremum().candidates
    with answering(), pytest.raises(Unable):
        _cut(candidate, frozenset("n"))


def test_a_region_that_repeats_has_far_points():
    assert float(Likelihood("x^2 + 1", {"x": "(0, oo)"}).supremum("cos(x) <= 1/5").value) == math.inf
    assert float(Likelihood("x^2 + 1", {"x": "(0, oo)"}).supremum("cos(x) > 2 or x < 3").value) == 10
    # cos(x) <= -1/2 first holds at 2 pi/3, beyond the mode.
    answer = Likelihood("x*exp(-x)", {"x": "(0, oo)"}).supremum("cos(x) <= -1/2")
    assert [float(point["x"]) for point in answer.maximizers] == [pytest.approx(2 * math.pi / 3)]


def test_peaks_a_multiple_of_pi_apart_avoid_whole_numbers():
    assert float(Likelihood("x*sin(x)^2", {"x": "(0, oo)"}).supremum("not (x in integers)").value) == math.inf
    # This one is 0 but at whole numbers, where its peaks all are.
    f = Likelihood("x*piecewise((1, cos(2*pi*x) = 1), (0, otherwise))", {"x": "(0, oo)"})
    with pytest.raises(Undecided, match="avoids whole numbers") as caught:
        f.supremum("not (x in integers)")
    assert caught.value.bounds[0] == 0  # the true supremum


def test_peaks_that_grow_with_another_parameter_held():
    f = Likelihood("x*(x + y)^2*max(log(x + 3), 1 + sin(3y))", {"x": "[1/8, 5/8]", "y": "(-oo, oo)"})
    assert float(f.supremum("y < x^2").value) == math.inf


def test_peaks_beyond_the_region_do_not_count():
    # f rises in y up to 1/sqrt(x), and falls along that curve.
    f = Likelihood("(1 + x)*y^2*(2 + sin(y))", {"x": "[1, 2]", "y": "[0, oo)"})
    assert float(f.supremum("x*y^2 <= 1").value) == pytest.approx(2 * (2 + math.sin(1)))


def test_an_envelope_that_is_constant_on_the_hypothesis():
    f = Likelihood.from_log("sign(x) + sin(pi*x)", {"x": "(-oo, oo)"})
    assert [_log_supremum(f, side) for side in ("x >= 4", "x < 0")] == [(2, True), (0, True)]
    assert float(f.supremum("-2 <= x <= 1/6").value.log()) == pytest.approx(3 / 2)


def test_of_many_peaks_those_near_the_top_of_the_envelope_are_enough():
    # The score 1 + 3 cos(3x) / (1 + sin(3x)) is zero where tan(3x/2 - pi/4) = 1/3.
    first = (math.pi / 2 + 2 * math.atan(1 / 3)) / 3
    last = first + math.floor((10**5 - first) / (math.tau / 3)) * math.tau / 3
    log_f = [x + math.log(1 + math.sin(3 * x)) for x in (last, 10**5)]
    answer = Likelihood("exp(x)*(1 + sin(3x))", {"x": "[0, 1e5]"}).supremum()
    assert float(answer.value.log()) == pytest.approx(max(log_f), abs=1e-8)


def test_a_wave_is_zero_where_its_angle_was_found_to_be_pi():
    f = Likelihood("x*sin(x^(1/3) + 18x/5)^2", {"x": "[3/10, 4/5]"})
    grid = [0.3 + step / 200_000 for step in range(100_001)]
    assert float(f.supremum().value) == pytest.approx(max(x * math.sin(x ** (1 / 3) + 3.6 * x) ** 2 for x in grid))


@pytest.mark.parametrize(
    ("formula", "space", "truth"),
    [
        ("(2 + sin(x^2))*x/(x + 1)", "(0, oo)", 3),
        ("(2 + sin(1/x))*exp(-x)", "(0, 1]", 3),
        ("(2 + sin(cos(log(x))))/(1 + x)", "(0, oo)", "2 + sin(1)"),  # the inner angle is the one set free
    ],
)
def test_a_bounded_envelope_is_approached_along_the_peaks_of_a_curved_angle(formula, space, truth):
    answer = Likelihood(formula, {"x": space}).supremum()
    assert (answer.value, answer.attained) == (Value(truth), False)


def test_a_window_lies_around_the_top_of_the_envelope_however_far_out():
    answer = Likelihood("(2 + cos(x - 10^6))/(1 + abs(x - 10^6))", {"x": "reals"}).supremum()
    assert (answer.value, answer.maximizers) == (3, [{"x": 10**6}])


def test_a_window_is_as_narrow_as_the_waves_need():
    answer = Likelihood("exp(-(x - 1/3)^2)*(2 + cos(10^5*(x - 1/3)))", {"x": "[0, 1]"}).supremum()
    assert float(answer.value) == pytest.approx(3, abs=1e-12)
    assert [float(point["x"]) for point in answer.maximizers] == [pytest.approx(1 / 3, abs=1e-12)]


def test_no_window_is_taken_where_the_envelope_rises_beyond_all():
    with pytest.raises(Undecided) as caught:
        Likelihood("exp(-1/x)", {"x": "(0, oo)"}, timeout=0.3).supremum("cos(x) > 0")
    assert caught.value.bounds[0] <= 1 <= caught.value.bounds[1]


def test_a_few_periods_far_from_zero_have_all_their_peaks_listed():
    top = Likelihood("(2 + sin(pi*x))*(2 + sin(5*pi*x))", {"x": "[400, 422]"}).supremum()  # both are 3 at 1/2 + 2k
    assert top.isolated and [float(point["x"]) for point in top.maximizers] == [400.5 + 2 * k for k in range(11)]
