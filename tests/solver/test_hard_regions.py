"""Scales, tails and edges that defeat floats. The values are model-labelled, derived beside each."""

import math

import numpy as np
import pytest
from flint import fmpq
from scipy.optimize import minimize

from exactev import Likelihood
from exactev.analysis.rolle import zeros_by_rolle
from exactev.budget import answering
from exactev.constants.enclosure import float_bounds
from exactev.formula.algebra import exp, mul, power, scale, subtract
from exactev.formula.graph import name, number
from exactev.interval.far_ranges import FarRanges

PLANE = {"x": "(-oo, oo)", "y": "(-oo, oo)"}


def _point(answer):
    (point,) = answer.maximizers
    return [float(value) for value in point.values()]


def test_a_fit_with_one_count_a_trillion_times_another():
    # Two groups and two parameters: each fitted probability is its own proportion.
    groups = [("x + y", 3 * 10**12, 10**12), ("x - 2y", 2, 5)]
    terms = [f"{ones}*log(1 - exp(-exp({line}))) - {zeros}*exp({line})" for line, ones, zeros in groups]
    first, second = (math.log(math.log(1 + ones / zeros)) for _, ones, zeros in groups)
    y = (first - second) / 3
    assert _point(Likelihood.from_log(" + ".join(terms), PLANE).supremum()) == pytest.approx([first - y, y], abs=1e-13)


@pytest.mark.parametrize(("height", "maximizer"), [("(1 + 1e-9)", [13 / 4, 2 / 3]), ("(1 - 1e-9)", [-3, 1])])
def test_a_peak_narrower_than_floats_wins_only_if_it_is_higher(height, maximizer):
    f = Likelihood(f"exp(-4(x + 3)^2 - 4(y - 1)^2) + {height}*exp(-((x - 13/4)/1e-17)^2 - ((y - 2/3)/1e-17)^2)", PLANE)
    assert _point(f.supremum()) == pytest.approx(maximizer, abs=1e-12)


def test_branching_at_a_limit_of_the_real_problem():
    # For each n the best x tends to min(n, 5/2) from below: n = 2 gives 2 - 2/25, and n = 3 gives 5/2 - 32/25.
    f = Likelihood.from_log("x - 2(n - 11/5)^2", {"n": "integers", "x": "[0, 5/2]"})
    answer = f.supremum("x < n")
    assert (float(answer.value.log()), answer.attained) == (pytest.approx(48 / 25), False)


def test_a_maximizer_on_a_whole_number_that_is_left_out_is_approached():
    f = Likelihood("exp(-(x - y)^2 - (y - 2)^2) + exp(-2(x - y)^2 - 3(y - 2)^2)", {"x": "[0, 3]", "y": "[0, 3]"})
    answer = f.supremum("not (y in integers)")
    assert (float(answer.value), answer.attained) == (pytest.approx(2), False)


def _best_of_many_climbs(log_f, starts):
    fits = [minimize(lambda point: -log_f(*point), start, method="Nelder-Mead", tol=1e-12) for start in starts]
    return -min(fit.fun for fit in fits)


def test_tails_whose_terms_cancel_in_interval_arithmetic():
    data = [15 / 4, 1, 2 / 5]

    def log_f(u, v):
        x, y = 19 / 5 + u**2, math.exp(v)
        return sum(math.log(x * math.exp(-x * t) / 10 + 9 * y * math.exp(-y * t) / 10) for t in data)

    formula = "*".join(f"(x*exp(-x*{t})/10 + 9y*exp(-y*{t})/10)" for t in ("15/4", "1", "2/5"))
    answer = Likelihood(formula, {"x": "[19/5, oo)", "y": "(0, oo)"}).supremum()
    assert float(answer.value.log()) == pytest.approx(
        _best_of_many_climbs(log_f, [(u, v) for u in (0, 3) for v in (-2, 2)])
    )


def test_a_scale_that_shrinks_under_logistic_errors():
    def log_f(x, t):
        return sum(-2 * math.log(math.cosh((a - x) / math.exp(t))) - t for a in (-11 / 4, 1, 4 / 3)) + math.exp(t) / 9

    f = Likelihood(
        "exp(y/9)*(sech((-11/4 - x)/y)*sech((1 - x)/y)*sech((4/3 - x)/y))^2/y^3", {"x": "[-4, 6]", "y": "(0, 9]"}
    )
    assert float(f.supremum().value.log()) == pytest.approx(_best_of_many_climbs(log_f, [(0, 0), (1, 1)]))


@pytest.mark.parametrize("side", [1, -1])
def test_far_ranges_hold_a_part_that_peaks_late(side):
    # x^900 exp(-x), scaled to be 1 at its peak: no tail that starts before 900 may be taken as monotone.
    x = scale(side, name("x"))
    part = mul(power(scale(fmpq(1, 900), x), 900), exp(subtract(number(900), x)))
    starts = np.array([1.0, 16, 500, 899, 1e5])
    lo, hi = np.sort([side * starts, side * np.inf * starts], axis=0)
    with answering():
        found = FarRanges([part], ["x"]).intervals(lo[:, None], hi[:, None])
    assert (found.hi[:4, 0] >= 1).all()
    assert (found.lo[:, 0] <= 0).all()


@pytest.mark.parametrize(("slope", "attained"), [(-1, False), (1, True)])
def test_a_supremum_at_a_singular_edge_is_approached_only_if_f_rises_to_it(slope, attained):
    def log_f(x, y):
        return slope * x - x**1.5 - (x + y - 2) ** 2 - math.log(1 + math.exp(x - y - 1 / 2))

    f = Likelihood.from_log(
        f"{slope}*x - x^(3/2) - (x + y - 2)^2 - log(1 + exp(x - y - 1/2))", {"x": "(0, 1)", "y": "(0, oo)"}
    )
    answer = f.supremum()
    truth = _best_of_many_climbs(lambda u, y: log_f(u * u, y), [(0.1, 2), (0.8, 1)])
    assert (float(answer.value.log()), answer.attained) == (pytest.approx(truth), attained)


def test_the_greater_of_two_peaks_is_solved_peak_by_peak():
    peaks = "max(1/(1 + (x - 2/3)^2 + (y - 1/2)^2), (1 + 1e-9)/(1 + (x - 3/5)^2 + (y - 1/2)^2))"
    assert _point(Likelihood(peaks, {"x": "[0, 1)", "y": "(2/5, 1]"}, where="y > x^2").supremum()) == [3 / 5, 1 / 2]


def test_a_peak_does_not_count_where_the_other_branch_has_no_value():
    f = Likelihood("max(2exp(-x^2 - y^2), exp(-1/(x^2 + y^2) - x^2 - y^2))", PLANE)
    assert not f.supremum().attained


def test_a_path_along_a_curve_avoids_whole_numbers():
    answer = Likelihood("exp(y - x/9)", {"x": "(0, 2)", "y": "[0, 1)"}).supremum("x >= y^2 and not (x in integers)")
    assert (float(answer.value.log()), answer.attained) == (pytest.approx(8 / 9), False)


def test_exponentials_of_two_rates_in_one_logarithm():
    f = Likelihood.from_log("log(x - x^2) - (2x - 1 + y^2)^2 + log(atan(1/y^2))", {"x": "(2/3, 1)", "y": "(0, oo)"})
    # Each term falls in both parameters.
    assert float(f.supremum().value.log()) == pytest.approx(math.log(2 / 9) - 1 / 9 + math.log(math.pi / 2))


def test_a_narrow_peak_in_one_parameter():
    answer = Likelihood("exp(-((x - 9/50)/(2/3))^2) + exp(-((x - 3/4)/1e-25)^2)", {"x": "(0, 1)"}).supremum()
    assert float(answer.value) == pytest.approx(1 + math.exp(-((57 / 100 * 3 / 2) ** 2)))


def test_a_stretch_where_floats_overflow():
    assert _point(Likelihood("x*exp(x) + x^2 + x + 1/2", {"x": "[1, 1000]"}).supremum()) == [1000]


def test_the_sign_at_infinity_hides_no_zero_before_it():
    x = name("x")
    with answering():
        (zero,) = zeros_by_rolle(subtract(exp(x), exp(number(800))), "x", number(710), number(1000))
        assert float_bounds(zero) == pytest.approx((800, 800))


def test_a_ridge_that_crosses_a_curved_region():
    f = Likelihood("x*(1 - x)", {"x": "(0, 1)", "y": "(0, 1)"})
    answer = f.supremum("atan(x/y) + y^3 > 1")
    x, y = _point(answer)
    assert (float(answer.value), answer.isolated, x, math.atan(x / y) + y**3 > 1) == (1 / 4, False, 1 / 2, True)


def test_a_ridge_that_misses_a_curved_region_does_not_count():
    # The region needs x > 3/4 + exp(y)/100 + y^3, so f tends to its value at x = 19/25.
    f = Likelihood("x*(1 - x)", {"x": "(0, 1)", "y": "(0, 1)"})
    assert float(f.supremum("x > 3/4 + exp(y)/100 + y^3").value) == pytest.approx(19 / 25 * 6 / 25)


def test_a_disc_is_seen_to_be_bounded_though_its_equation_is_multiplied_out():
    def log_f(angle):  # f rises in x, so its maximum is on the right half of the circle
        x, y = math.pi / 4 + math.cos(angle) / 4, 1 / 2 + math.sin(angle) / 4
        return math.log((x + y) * x**2 / ((x + y) ** 2 + 1000)) - 3 * y - y**2 / 4

    f = Likelihood("(x + y)*x^2/((x + y)^2 + 1000)*exp(-3y - y^2/4)", {"x": "(0, oo)", "y": "[0, 1]"})
    answer = f.supremum("(x - pi/4)^2 + (y - 1/2)^2 <= 1/16")
    assert float(answer.value.log()) == pytest.approx(_best_of_many_climbs(log_f, [(0,), (-1,)]))


@pytest.mark.parametrize("term", ["0", "sin(a*b)"])
def test_a_cell_that_an_irrational_side_empties_is_no_crash(term):
    log_f = f"piecewise((log(a) + log(b) + log(-a - b - 1) + {term}, a > 0 and b > 0 and a + b < -1), (-1, otherwise))"
    top = Likelihood.from_log(log_f, {"a": "reals", "b": "reals"}).supremum("a > 0 and a + b < -pi")
    assert top.value.log() == -1
