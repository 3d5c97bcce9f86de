"""Suprema in one parameter whose value and maximizers are known on paper."""

import pytest
import sympy

from exactev import Likelihood
from tests.truth import (
    POSITIVE,
    REALS,
    UNIT,
    assert_certified,
    assert_non_isolated,
    assert_supremum,
    mp,
    stationary_point,
)

BINOMIAL = "3**3 * 7**7 / 10**10"
X = {"x": "[0, 1]"}

# formula, space, hypothesis, supremum, maximizers
ATTAINED = [
    ("x^3*exp(-x)", POSITIVE, None, "27*exp(-3)", [3]),
    ("exp(-5/x)/x^3", POSITIVE, None, "27*exp(-3)/125", ["5/3"]),
    ("p^3*(1-p)^7", UNIT, "p >= 1/2", "1/1024", ["1/2"]),
    ("p^3*(1-p)^7", UNIT, "p = 0", 0, [0]),
    ("p^5", UNIT, None, 1, [1]),
    ("x^x", X, None, 1, [0, 1]),
    ("x^(1/x)", POSITIVE, None, "exp(1/E)", ["E"]),
    ("exp(-p*log(p)-(1-p)*log(1-p))", UNIT, None, 2, ["1/2"]),
    ("exp(-1/x^2/2)/x", {"x": "[0, oo)"}, None, "exp(-1/2)", [1]),
    ("exp(3*x)/(1+exp(x))^10", REALS, None, BINOMIAL, ["log(3/7)"]),
    ("(1-exp(-x))^3*exp(-7*x)", POSITIVE, None, BINOMIAL, ["log(10/7)"]),
    ("exp(-(log(x)-1)^2/2)/x", POSITIVE, None, "exp(-1/2)", [1]),
    ("1/cosh(x-1)/cosh(x+2)", REALS, None, "1/cosh(3/2)**2", ["-1/2"]),
    ("sqrt(x)*(1-x)^(1/3)", X, None, "sqrt(3/5)*(2/5)**(1/3)", ["3/5"]),
    ("x*2^(-x)", POSITIVE, None, "1/(E*log(2))", ["1/log(2)"]),
    ("sin(x)*cos(x)", {"x": "[0, pi/2]"}, None, "1/2", ["pi/4"]),
    ("2+sin(x)", {"x": "[0, 14]"}, None, 3, ["pi/2", "5*pi/2"]),
    ("exp(3*cos(x)+4*sin(x))", {"x": "[0, 2*pi)"}, None, "exp(5)", ["atan(4/3)"]),
    ("x^2", {"x": "[-2, 1]"}, None, 4, [-2]),
    ("exp(-(x*1e400-1)^2)", REALS, "x <= 0", "exp(-1)", [0]),
    ("exp(-(x-1e300)^2)", REALS, None, 1, [10**300]),
    # Whole numbers, with ties between neighbours.
    ("5^n/factorial(n)", {"n": "0..oo"}, None, "625/24", [4, 5]),
    ("binomial(n,4)/2^n", {"n": "0..oo"}, None, "35/128", [7, 8]),
    ("1/binomial(n,4)", {"n": "60..oo"}, None, "1/binomial(60,4)", [60]),
    ("binomial(n-10,8)/binomial(n,12)", {"n": "18..oo"}, None, "binomial(20,8)/binomial(30,12)", [29, 30]),
    ("binomial(-3,n)^2", {"n": "0..5"}, None, 441, [5]),
    ("n+1", {"n": sympy.Complement(sympy.Range(10), sympy.Interval(2, 5))}, "n < 6", 2, [1]),
    ("x", {"x": "[1, 3)"}, "x^2 is an integer", "sqrt(8)", ["sqrt(8)"]),
    # sympy's maximum, solveset or limit gets these wrong, or stalls.
    ("exp(-2*abs(x)-abs(x-1))", {"x": "[-3, 3]"}, None, "exp(-1)", [0]),
    ("min(2*x,1-x)", X, None, "2/3", ["1/3"]),
    (sympy.exp(-sympy.sqrt(sympy.Symbol("x") ** 2)), {"x": "[-1, 2]"}, None, 1, [0]),
    ("exp(-x)", {"x": "[0, oo)"}, "sqrt(x)*(x+1) = 0", 1, [0]),
    ("p^513*(1-p)^487", UNIT, None, "513**513*487**487/1000**1000", ["513/1000"]),
    ("x", {"x": "[0, 5]"}, "x <= log(6) and x >= log(2)+log(3)", "log(6)", ["log(6)"]),
    ("x", {"x": "[0, 2]"}, "x^5-x-1 = 0", "CRootOf(x**5-x-1,0)", ["CRootOf(x**5-x-1,0)"]),
]

# formula, space, hypothesis, supremum, approach
APPROACHED = [
    ("p^3*(1-p)^7", UNIT, "p > 1/2", "1/1024", "p -> 1/2 from above"),
    ("p^3*(1-p)^7", UNIT, "p < 1/5", "4**7/5**10", "p -> 1/5 from below"),
    ("p^3*(1-p)^7", UNIT, "p != 3/10", BINOMIAL, "p -> 3/10 from"),
    ("p^3*(1-p)^7", UNIT, "p > 2", 0, None),
    ("sin(x)/x", {"x": "[-1, 1]"}, None, 1, "x -> 0 from"),
    ("1/(x-1)^2", REALS, None, "oo", "x -> 1 from"),
    ("exp(-x)", REALS, None, "oo", "x -> -oo"),
    ("atan(x)", POSITIVE, None, "pi/2", "x -> oo"),
    ("(1+1/n)^n", {"n": "1..oo"}, None, "E", "n -> oo"),
    ("binomial(n-10,8)/binomial(n,8)", {"n": "18..oo"}, None, 1, "n -> oo"),
    ("x", {"x": "[6, 10]"}, "sin(x) > 0", "3*pi", "x -> 3*pi from below"),
    ("Heaviside(x)*exp(-x)", REALS, None, 1, "x -> 0 from above"),
    ("piecewise((x^-3, x > 2), (0, true))", POSITIVE, None, "1/8", "x -> 2 from above"),
]


@pytest.mark.parametrize(("formula", "space", "hypothesis", "value", "points"), ATTAINED)
def test_attained(formula, space, hypothesis, value, points):
    found = Likelihood(formula, space).supremum(hypothesis)
    assert_supremum(found, value, points)
    assert found.approach is None and found.method


@pytest.mark.parametrize(("formula", "space", "hypothesis", "value", "approach"), APPROACHED)
def test_approached(formula, space, hypothesis, value, approach):
    found = Likelihood(formula, space).supremum(hypothesis)
    assert_supremum(found, value, [])
    assert found.approach.startswith(approach) if approach else found.approach is None


@pytest.mark.parametrize(
    ("formula", "space", "hypothesis", "value"),
    [
        ("exp(-abs(x-1)-abs(x-3))", REALS, None, "exp(-2)"),
        ("piecewise((x^-3, x >= 2), (0, true))", POSITIVE, "x < 2", 0),
        ("(log(6)-log(2)-log(3))*x+1", POSITIVE, None, 1),
        ("sin(x)^2+cos(x)^2", POSITIVE, None, 1),
        ("1", REALS, "not (x in 0..oo) and x <= -4", 1),
        ("2+sin(x)", REALS, "x > 0", 3),
        ("sin(x)^2", REALS, "x != 4", 1),
        ("exp(2*cos(x))", POSITIVE, "x < 1 or x >= 11", "exp(2)"),
    ],
)
def test_a_plateau_or_a_periodic_family_has_a_non_isolated_point(formula, space, hypothesis, value):
    assert_non_isolated(Likelihood(formula, space), hypothesis, value)


@pytest.mark.parametrize(
    ("formula", "space", "function", "start"),
    [
        ("1/gamma(x)", POSITIVE, mp.rgamma, 1.5),
        ("(1+erf(x))^3*erfc(x)^7", REALS, lambda x: (1 + mp.erf(x)) ** 3 * mp.erfc(x) ** 7, -0.4),
        ("exp(-x)*sin(x)^2", {"x": "[3, oo)"}, lambda x: mp.exp(-x) * mp.sin(x) ** 2, 4.2),
        ("exp(-x^4+4*x^2+x)", {"x": "[-3, 3]"}, lambda x: mp.exp(-(x**4) + 4 * x**2 + x), 1.5),
        ("asin(x)*acos(x)^2*tanh(x)", X, lambda x: mp.asin(x) * mp.acos(x) ** 2 * mp.tanh(x), 0.7),
        ("(3/4)^x/beta(x,3)", POSITIVE, lambda x: 0.75**x / mp.beta(x, 3), 9.5),
        ("exp(-x)*Sum(x^k/k!, (k,2,4))", POSITIVE, lambda x: mp.exp(-x) * (x**2 / 2 + x**3 / 6 + x**4 / 24), 2.9),
    ],
)
def test_certified_against_mpmath(formula, space, function, start):
    point = stationary_point(function, [start])
    assert_supremum(Likelihood(formula, space).supremum(), function(*point), [point], assert_certified)


@pytest.mark.parametrize(
    ("formula", "space", "written"),
    [
        ("(2+p)^125*(1-p)^38*p^34", UNIT, "(15+sqrt(53809))/394"),
        ("exp(-x^4+4*x^2+x)", REALS, "CRootOf(4*x**3-8*x-1, 2)"),
        ("exp(3*x)/(1+exp(x))^10", REALS, "log(3/7)"),
        ("x*exp(-exp(x))", POSITIVE, "LambertW(1)"),
        ("exp(x-exp(x)-x^2/2)", REALS, "0"),
    ],
)
def test_a_maximizer_is_written_as_a_teacher_would(formula, space, written):
    ((maximizer,),) = (point.values() for point in Likelihood(formula, space).supremum().maximizers)
    assert maximizer.exact == sympy.sympify(written)


@pytest.mark.parametrize(("hypothesis", "end"), [("x <= 1", "1"), ("x >= 9", "9")])
def test_a_concave_function_that_falls_away_from_an_end_is_highest_there(hypothesis, end):
    f = Likelihood.from_log("x - loggamma(x)", POSITIVE)  # its maximum is near 3.2
    assert_supremum(f.supremum(hypothesis), f"exp({end})/gamma({end})", [end])
