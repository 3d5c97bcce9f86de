"""Exact forms are right, and are written as a teacher would."""

import pytest
import sympy
from sympy import LambertW, Rational, acos, atan, exp, log, pi, sqrt

from exactev import Likelihood, Value
from exactev.budget import answering
from exactev.constants import enclose
from exactev.constants.equations import zero_candidates
from exactev.constants.order import ORDER
from exactev.formula.algebra import add, mul, power, scale
from exactev.formula.algebra import exp as exp_of
from exactev.formula.graph import name, number

TURN = "[0, 2*pi)"


@pytest.mark.parametrize(
    ("logarithm", "space", "maximizer", "height"),
    [
        ("x - exp(x) - x^2/2", "reals", 0, -1),
        ("2*x - exp(x) - x^2/2", "reals", 2 - LambertW(exp(2)), None),
        ("(2 + log(2))*x - exp(x) - x^2/2", "reals", log(2), None),
        ("log(x) - exp(x)", "(0, oo)", LambertW(1), None),
        ("3*cos(x) + 4*sin(x)", TURN, atan(Rational(4, 3)), 5),
        ("-3*cos(x) + 4*sin(x)", TURN, pi - atan(Rational(4, 3)), 5),
        ("-5*cos(2*x) - 12*sin(2*x)", "[0, 3]", (pi + atan(Rational(12, 5))) / 2, 13),
        ("cos(x) + 2*sin(x)", "[100, 106]", 32 * pi + atan(2), sqrt(5)),
    ],
)
def test_maxima(logarithm, space, maximizer, height):
    best = Likelihood.from_log(logarithm, {"x": space}).supremum()
    assert best.maximizers[0]["x"].exact == maximizer
    assert height is None or best.value.log().exact == height
    assert float(best.value.exact) == pytest.approx(float(best.value), rel=1e-12)


def test_the_ends_of_a_von_mises_set():
    (piece,) = Likelihood.from_log("-3*cos(x) + 4*sin(x)", {"x": TURN}).likelihood_set(support=3).pieces
    centre, spread = pi - atan(Rational(4, 3)), acos(Rational(2, 5))
    assert (piece.lower.exact, piece.upper.exact) == (centre - spread, centre + spread)


def test_a_damped_wave():
    assert Likelihood("exp(-x)*sin(x)^2", {"x": "[0,oo)"}).weight("x > 3").exact == exp(-pi)


@pytest.mark.parametrize(
    ("exponent", "rate", "level", "zeros"),
    [
        (2, 1, "1/4", [-4.3066, -0.7148, 0.4078]),
        (1, 1, "-1/4", [-2.1533, -0.3574]),
        (1, 1, "-1", []),
        (-1, -1, "1", [0.5671]),
    ],
)
def test_every_zero_of_a_power_times_an_exponential(exponent, rate, level, zeros):
    x = name("x")
    with answering():
        equation = add(mul(power(x, exponent), exp_of(scale(rate, x))), mul(number(-1), Value(level).node))
        found = sorted(float(enclose(zero)) for zero in zero_candidates(equation, "x", ORDER))
    assert found == pytest.approx(zeros, abs=1e-4)


def test_log_w_is_a_sum_of_log_ratios():
    weight = Likelihood("p^9*(1-p)^8", {"p": "[0,1]"}).weight("p > 0.2")
    assert weight.log().exact == 9 * log(Rational(45, 17)) + 8 * log(Rational(10, 17))


@pytest.mark.parametrize(
    ("typed", "shown"),
    [
        ("27/(16*3^(3/2))", "3*sqrt(3)/16"),
        ("sqrt(8)", "2*sqrt(2)"),
        ("sqrt(2/3)", "sqrt(6)/3"),
        ("sqrt(2*log(8))",) * 2,
    ],
)
def test_square_roots(typed, shown):
    assert str(Value(typed)).startswith(f"{shown} ≈ ")


def test_forms_built_without_evaluation_equal_sympys_own():
    assert Value("sqrt(2*log(8))").exact == sqrt(2 * log(8))
    best = Likelihood("(2+t)^125*(1-t)^38*t^34", {"t": "[0,1]"}).supremum()
    t = (15 + sqrt(53809)) / 394
    assert best.value.log().exact == 125 * log(2 + t) + 38 * log(1 - t) + 34 * log(t)
    x = sympy.Symbol("x")
    root = Likelihood.from_log("x + x^2/2 - x^4/4", {"x": "reals"}).supremum().maximizers[0]["x"]
    assert root.exact == sympy.CRootOf(x**3 - x - 1, 0)


HIDDEN_ZERO = "((x + 1)^2 - x^2 - 2*x - 1)"


@pytest.mark.parametrize(
    ("condition", "holds"),
    [
        ("atan({0}) = pi", False),
        ("atan({0}) < pi", True),
        ("atan({0}) = 0", True),
        ("asin({0}) < pi", True),
        ("acos({0}) > -pi/2", True),
        ("acosh({0} + cosh(1)) > -1", True),
        ("log({0} + exp(sqrt(2)))^2 + 3*sqrt(2)*log({0} + exp(sqrt(2))) + 4 > 0", True),
    ],
)
def test_a_false_candidate_that_is_met_throughout_is_no_solution(condition, holds):
    f = Likelihood("x * (1 - x)", {"x": "[0, 1]"})
    assert f.supremum(condition.format(HIDDEN_ZERO)).value == (Rational(1, 4) if holds else 0)
