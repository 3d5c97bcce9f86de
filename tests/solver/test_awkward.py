"""Problems that are easy on paper but awkward for a solver: cancellation, removable poles, slack curves."""

import pytest

from exactev import Likelihood
from tests.truth import LOCATION_SCALE, PLANE, REALS, SQUARE, assert_certified, assert_supremum, mp, stationary_point

WIDE_BOX = {"x": "(1, 1001]", "y": "(1/2, 1000]"}
THREE_CHANCES = "1/(1+exp(-x-2*y))*(1-1/(1+exp(-x-7*y/4)))*(1-1/(1+exp(y-x)))"
NEAR_TIE = "max(exp(-(x-2)^2-y^2), (1-1e-20)*exp(-(x-3/2)^2-y^2))"

# formula, space, hypothesis, supremum, whether it is attained
KNOWN = [
    ("y*gamma(2*y)", {"y": "[0, 1]"}, None, 1, True),
    ("sinc(log(x))", {"x": "(1/2, 2)"}, None, 1, True),
    ("sinc(tanh(x-1))", {"x": "[1, 11]"}, None, 1, True),
    ("1+erf(-3*x/2)", {"x": "(2, 1002)"}, None, "erfc(3)", False),
    ("1+cos(x)", {"x": "[-6, 994)"}, None, 2, True),
    ("exp(-x^2)", REALS, "atan(x) >= 1", "exp(-tan(1)**2)", True),
    ("exp(-x^2)", {"x": "[-1, 1]"}, "asin(x) >= 1/2", "exp(-sin(1/2)**2)", True),
    ("exp(-x^2)", {"x": "[-1, 1]"}, "acos(x) < 1/2", "exp(-cos(1/2)**2)", False),
    ("exp(-x^2)", {"x": "[1, 9]"}, "acosh(x) >= 1/2", "exp(-cosh(1/2)**2)", True),
    ("x^2", REALS, "1e-9*x in 1..50", 25 * 10**20, True),
    ("rf(x,y)^2", {"x": "-3..0", "y": "0..3"}, None, 36, True),
    ("binomial(x,40)^2", {"x": "-3..41"}, None, 861**2, True),
    ("exp(-(y^2-2)^2-(x/y)^2/2)", {"x": "(1/8, 5/8)", "y": "[0, 1)"}, "exp(x)-x >= 1", "exp(-129/128)", False),
    (THREE_CHANCES, WIDE_BOX, None, "1/((1+exp(-2))*(1+exp(15/8))*(1+exp(1/2)))", False),
    (NEAR_TIE, {"x": "[-4/5, 1/5)", "y": "(0, oo)"}, None, "(1-10**-20)*exp(-169/100)", False),
    ("x*y^6*(1-y)^2+(1-x)*y^6*(1-y)^2", {"x": "[0, 1)", "y": "[0, 1)"}, "y > x", "3**6/4**8", True),
    ("exp(-(x-y)^2-y^2)", {"x": "integers", "y": "(0, 1)"}, "exp(y)-x >= -1", 1, False),
    ("exp(-(z-1)^2)", {"x": "reals", "z": "-3..1e6"}, "sinh(x) > z", 1, True),
    ("atan(1/(x-1/2)^2)", {"x": "reals", "y": "(0, oo)"}, "atan(y) < x", "pi/2", False),
    ("min(1,x+z)", {"x": "[1/4, 3/4]", "z": "(0, oo)"}, "log(z+x) <= 1", 1, True),
    ("exp(-(x^2+y-11)^2-(x+y^2-7)^2)", PLANE, None, 1, True),
    ("exp(-x^2-y^2)", PLANE, "y^3 = exp(x)", "exp(-9*LambertW(2/9)**2/4-9*LambertW(2/9)/2)", True),
    ("1+y", {"x": "(0, oo)", "y": "(0, oo)"}, "not (3*x is an integer)", "oo", False),
    ("(y+1)^x", {"x": "2..oo", "y": "2..1e6"}, None, "oo", False),
    ("1-exp(x)/(1+exp(x))", {"x": "[0, 1e6]"}, None, "1/2", True),
    ("1+sin(x^2)", {"x": "[0, 3]"}, None, 2, True),
]


@pytest.mark.parametrize(("formula", "space", "hypothesis", "value", "attained"), KNOWN)
def test_known(formula, space, hypothesis, value, attained):
    found = Likelihood(formula, space).supremum(hypothesis)
    assert_certified(found.value, value)
    assert found.attained is attained


def test_cauchy_location_and_scale_against_mpmath():
    data = (-1, 3, 4, 10)

    def at(m, s):
        return mp.fsum(mp.log(s / (s**2 + (m - x) ** 2)) for x in data)

    free, (scale,) = stationary_point(at, (3.4, 1.6)), stationary_point(lambda s: at(0, s), [3.3])
    f = Likelihood("*".join(f"s/(s^2+(m-({x}))^2)" for x in data), LOCATION_SCALE)
    assert_certified(f.weight("m > 0").log(), at(*free) - at(0, scale))


def test_the_odds_ratio_with_a_zero_cell_has_only_a_lower_end():
    def at(p, ratio):
        return p**11 * ratio * (1 - p) / (p + ratio * (1 - p))

    def conditions(p, ratio):
        return at(p, ratio) - mp.mpf(1) / 8, mp.diff(lambda chance: at(chance, ratio), p)

    (piece,) = Likelihood("p^11*(1-q)", SQUARE).likelihood_set(8, of="p*(1-q)/(q*(1-p))").pieces
    assert_certified(piece.lower, mp.findroot(conditions, (0.94, 5.1))[1])
    assert piece.upper == float("inf")


@pytest.mark.parametrize(
    ("formula", "space", "of", "lower", "upper"),
    [
        ("exp(-abs(2-x))*y*(1-y)", {"x": "-3..40", "y": "[0, 1]"}, "y", "1/2-sqrt(2)/4", "1/2+sqrt(2)/4"),
        ("2^(-(x-n/2)^2-(n-2)^2/2)", {"n": "integers", "x": "reals"}, "x", "1/2-sqrt(1/2)", "3/2+sqrt(1/2)"),
        ("x*(31/50)^(10^12)+(1-x)*(9/10)^(10^12)", {"x": "(0, 1)"}, "x", 0, "1/2"),  # to some 10^11 digits
    ],
)
def test_the_set_where_the_likeliness_is_a_half(formula, space, of, lower, upper):
    (piece,) = Likelihood(formula, space).likelihood_set(2, of=of).pieces
    assert_certified(piece.lower, lower)
    assert_certified(piece.upper, upper)


@pytest.mark.parametrize(
    ("formula", "space", "k", "of", "members"),
    [
        ("exp(-cosh(x+y)-x^2)", {"x": "-3..60", "y": "2..6"}, 32, "y", {2, 3}),
        ("exp(-x^2)", {"x": "integers"}, 100, "2*x", {-4, -2, 0, 2, 4}),
        ("exp(-abs(x))", {"x": "integers"}, 8, "x^2", {0, 1, 4}),
        ("p^7*(1-p)^3*q^3*(1-q)^7", SQUARE, 1, "5*(p-q)", {2}),
    ],
)
def test_a_profile_set_of_separate_points(formula, space, k, of, members):
    assert set(Likelihood(formula, space).likelihood_set(k, of=of).as_set()) == members


@pytest.mark.parametrize("space", ["(0, 1)", "[0, 1]", "(0, oo)", "reals"])
def test_a_concave_piece_that_is_constant_is_a_plateau(space):
    top = Likelihood("exp(x - sqrt(x^2))", {"x": space}).supremum()
    assert top.value == 1 and top.attained and not top.isolated


@pytest.mark.parametrize("penalty", ["(a + 1)^4", "5*log(1 + (a + 1)^2) + (a + 1)^2*exp(a)"])
def test_an_end_is_kept_where_a_false_stationary_point_falls_on_it(penalty):
    # v = a^2 is stationary only for a > 0, but at a = -1 it is the end v = 1.
    f = Likelihood.from_log(f"a*log(v) - 2*sqrt(v) - ({penalty})", {"a": "[-2, 1]", "v": "[1, oo)"})
    assert_supremum(f.supremum(), "exp(-2)", [(-1, 1)])


def test_a_sum_with_a_negative_term_may_be_zero_in_its_last_row():
    rows = [f"Piecewise((-p - q, {k}/30 < p + q), (5, True))" for k in range(1, 31)]
    f = Likelihood.from_log(" + ".join(rows), {"p": "[1/2, 5)", "q": "[1/2, 5)"})
    assert_supremum(f.supremum(), "exp(-24)", [("1/2", "1/2")])


@pytest.mark.parametrize(("hypothesis", "end"), [("a < b^2", 4), ("a*b < 1", 1)])
def test_a_total_has_a_limit_at_an_end_that_holds_another_parameter(hypothesis, end):
    f = Likelihood.from_log(" + ".join(f"log(1 + {k}*a/30)" for k in range(1, 31)), {"a": "(0, oo)", "b": "[1, 2]"})
    assert_supremum(f.supremum(hypothesis), "*".join(f"(1 + {k}*{end}/30)" for k in range(1, 31)), [])
