"""The score, the information, standard errors and Wald intervals."""

import pickle
from fractions import Fraction as F

import numpy as np
import pytest

from exactev import InvalidInput, Likelihood, Undecided, Undefined, Value, models

log_f = Likelihood.from_log
PLANE = {"x": "reals", "y": "reals"}


@pytest.mark.parametrize("ask", ["supremum", "local_maximum"])
def test_a_proportion(ask):
    found = getattr(models.binomial(8, 10), ask)()
    assert found.information["p", "p"].exact == F(125, 2)
    assert found.standard_errors["p"] == Value("sqrt(2/125)")
    lower, upper = found.wald_intervals()["p"]
    assert [float(lower), float(upper)] == pytest.approx(0.8 + 1.959963984540054 * 0.016**0.5 * np.array([-1, 1]))


def test_the_normal_covariance_is_exact_and_a_profile_keeps_its_part():
    f = models.normal([1, 2, 2, 4])
    assert f.local_maximum().covariance.tolist() == [[F(19, 64), 0], [0, F(19, 128)]]
    tilted = log_f("-x^2 - x*y - y^2", PLANE)
    assert tilted.profile("x").supremum().covariance[0][0] == tilted.supremum().covariance["x"]["x"] == F(2, 3)
    assert tilted.profile("x").supremum().information[0, 0] == F(3, 2)


def test_score_and_information_at_any_point():
    f = log_f("x^2*y - exp(x) + abs(y)", PLANE)
    assert f.score({"y": -2, "x": 1}) == {"x": Value("-4 - exp(1)"), "y": 0}
    assert f.information({"x": 1, "y": -2}) == [[Value("4 + exp(1)"), -2], [-2, 0]]
    with pytest.raises(InvalidInput, match="outside the space"):
        models.binomial(8, 10).score(2)


def test_derivatives_are_given_only_where_they_exist():
    joined = log_f("piecewise((-x^2/2, x <= 1), (1/2 - x, otherwise))", {"x": "reals"})
    assert joined.score(1) == {"x": -1}
    spike = log_f("piecewise((1, x = 0), (-x^2, otherwise))", {"x": "reals"})
    for ask, at in [(joined.information, 1), (log_f("-abs(x)", {"x": "reals"}).score, 0), (spike.score, 0)]:
        with pytest.raises(Undefined, match="kink or a jump"):
            ask(at)
    with pytest.raises(Undefined, match="no finite value"):
        models.binomial(8, 10).score(0)


@pytest.mark.parametrize(
    ("make", "said"),
    [
        (lambda: models.binomial(0, 10).local_maximum(), "boundary"),
        (lambda: models.binomial(8, 10).supremum("p <= 4/5"), "boundary"),
        (lambda: models.binomial(8, 10).supremum("p < 1/2"), "one isolated maximizer"),
        (lambda: models.multinomial([1, 2, 3]).supremum(), "constraint"),
        (lambda: log_f("-(n - 3)^2", {"n": "0..9"}).supremum(), "whole-number"),
        (lambda: log_f("-(x^2 - 1)^2", {"x": "reals"}).supremum(), "several maximizers"),
        (lambda: log_f("-abs(x) - y^2", PLANE).local_maximum(), "kink"),
        (lambda: log_f("-x^4 - y^2", PLANE).supremum(), "singular"),
    ],
)
def test_where_there_are_no_standard_errors(make, said):
    found = make()
    with pytest.raises(Undefined, match=said):
        _ = found.standard_errors


@pytest.mark.parametrize("kind", ["logistic", "normal"])
def test_a_regression_with_many_columns(kind):
    random = np.random.default_rng(3)
    design = random.normal(size=(150, 9)).round(2)
    y = (random.random(150) < 0.5) * 1.0
    line = "(" + " + ".join(f"b{j}*x{j}" for j in range(9)) + ")"
    term = f"y*{line} - log(1 + exp{line})" if kind == "logistic" else f"-(y - {line})^2/(2*s^2) - log(s)"
    space = {f"b{j}": "reals" for j in range(9)} | ({"s": "(0, oo)"} if kind == "normal" else {})
    found = models.iid(term, {"y": y} | {f"x{j}": design[:, j] for j in range(9)}, space, log=True).local_maximum()
    estimates = np.array([float(value) for value in found.point.values()])
    chances = 1 / (1 + np.exp(-design @ estimates[:9]))
    weights = chances * (1 - chances) if kind == "logistic" else estimates[9] ** -2
    covariance = pickle.loads(pickle.dumps(found.covariance))
    assert np.array(covariance)[:9, :9] == pytest.approx(np.linalg.inv(design.T * weights @ design), rel=1e-9)
    assert kind == "logistic" or covariance["s", "b0"].exact == 0


def test_gauss_newton_errors_count_repeated_rows():
    x, y = np.array([1, 2, 2, 3, 5, 8.0]), np.array([2.1, 3.4, 3.4, 4.6, 5.2, 6.1])
    found = models.curve("v*x/(k + x)", y, x, {"v": "(0, oo)", "k": "(0, oo)"}).local_maximum({"v": 1, "k": 1})
    v, k = float(found.point["v"]), float(found.point["k"])
    jacobian, squares = np.array([x / (k + x), -v * x / (k + x) ** 2]), ((y - v * x / (k + x)) ** 2).sum()
    assert float(found.residual_sum_of_squares) == pytest.approx(squares)
    assert float(found.residual_standard_deviation) == pytest.approx((squares / 4) ** 0.5)
    expected = np.sqrt(squares / 4 * np.diag(np.linalg.inv(jacobian @ jacobian.T)))
    assert list(map(float, found.gauss_newton_errors.values())) == pytest.approx(expected)
    with pytest.raises(InvalidInput, match="models.curve"):
        _ = models.binomial(8, 10).local_maximum().gauss_newton_errors


def test_a_case_on_a_line_counts_in_the_derivatives():
    origin = {"x": 0, "y": 0}
    with pytest.raises(Undefined, match="no derivative"):
        log_f("Piecewise((y, x == 0), (-y, True))", PLANE).score(origin)
    with pytest.raises(Undefined, match="no second derivative"):
        _ = log_f("Piecewise((-y^2, x == 0), (-x^2 - 2*y^2, True))", PLANE).supremum().standard_errors
    assert log_f("Piecewise((y + 7*x, x == 0), (y, True))", PLANE).score(origin) == {"x": 0, "y": 1}


def test_the_profile_of_a_function_has_its_own_information():
    f = log_f("-x^2 - y^2", PLANE)
    difference = f.profile("x - y")  # its logarithm is -psi^2 / 2
    assert difference.supremum().information[0, 0] == difference.supremum("psi < 1").standard_errors["psi"] == 1
    assert difference.local_maximum().kind == "interior"
    assert (difference * log_f("-psi^2", {"psi": "reals"})).supremum().covariance[0, 0] == F(1, 3)
    assert f.profile(["x", "x + y"]).supremum().covariance.tolist() == [[F(1, 2), F(1, 2)], [F(1, 2), 1]]
    logit = models.binomial(8, 10).profile("log(p/(1 - p))").supremum()
    assert logit.covariance[0, 0] == F(1, 8) + F(1, 2)
    for of, hypothesis, cause in (
        ("x^2", None, "stationary"),
        ("abs(x)", None, "no deriv"),
        ("x-y", "psi>=1", "bound"),
    ):
        with pytest.raises(Undefined, match=cause):
            _ = f.profile(of).supremum(hypothesis).standard_errors


def test_a_maximizer_that_may_not_be_alone_is_not_said_to_be_missing():
    with pytest.raises(Undecided, match="there may be other"):
        _ = log_f("-sqrt(x^2 + y^2)*((x - 1)^2 + y^4)", PLANE).supremum().standard_errors


@pytest.mark.parametrize(
    "formula", ["Piecewise((abs(y), x == 0), (y, True))", "Piecewise((1, (x == 0) & (y > 0)), (0, True))"]
)
def test_a_line_with_cases_of_its_own_gives_no_score(formula):
    with pytest.raises(Undecided, match="several pieces"):
        log_f(formula, PLANE).score({"x": 0, "y": 0})


def test_a_case_at_whole_numbers_counts_in_the_derivatives():
    with pytest.raises(Undefined, match="no derivative"):
        log_f("Piecewise((y, Contains(x, Integers)), (0, True))", PLANE).score({"x": 0, "y": 0})


@pytest.mark.parametrize("of", ["x", "2*x"])
def test_a_profile_may_take_its_curvature_from_a_limit(of):
    f = log_f("Piecewise((-x^2 - y^2, y < 1), (-x^2/100 - 1/y, True))", PLANE)  # the profile is -x^2/100
    with pytest.raises(Undecided, match="hidden parameter tends to an end"):
        _ = f.profile(of).supremum().standard_errors


@pytest.mark.parametrize("of", ["x", "2*x"])
@pytest.mark.parametrize("ridge", ["x*y == 1", "(y == 5) & (x != 0)"])
def test_a_profile_may_take_its_curvature_from_a_ridge_that_misses_the_maximizer(ridge, of):
    f = log_f(f"Piecewise((-x^2/100, {ridge}), (-x^2 - y^2, True))", PLANE)  # the profile is -x^2/100
    with pytest.raises(Undecided, match="supremum"):
        _ = f.profile(of).supremum().standard_errors


def test_a_profile_with_one_maximizer_is_not_said_to_have_none():
    f = log_f("-x^2 - y", {"x": "reals", "y": "(0, oo)"})  # the profile is -x^2
    with pytest.raises(Undecided, match="hidden parameter tends to an end"):
        _ = f.profile("x").supremum().standard_errors
