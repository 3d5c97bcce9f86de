"""Suprema and weights in several parameters whose answers are known on paper."""

import pytest
import sympy

from exactev import Likelihood
from tests.truth import (
    LOCATION_SCALE,
    PLANE,
    SQUARE,
    assert_certified,
    assert_exact,
    assert_non_isolated,
    assert_supremum,
    mp,
    real,
    stationary_point,
    two_coins,
)

BELL = "exp(-(x^2+y^2)/2)"
NORMAL = "exp(-((1-m)^2+(2-m)^2+(6-m)^2)/(2*s^2))/s^3"
SHARES = dict.fromkeys("abcd", "[0, 1]")
QUADRANT = {"x": "(0, oo)", "y": "(0, oo)"}
MIXED = {"n": "integers", "x": "reals"}

# formula, space, hypothesis, supremum, maximizers
KNOWN = [
    (NORMAL, LOCATION_SCALE, None, "(14/3)**(-3/2)*exp(-3/2)", [(3, "sqrt(14/3)")]),
    (NORMAL, {"m": "reals", "s": "[0, oo)"}, "m <= 0", "(41/3)**(-3/2)*exp(-3/2)", [(0, "sqrt(41/3)")]),
    (NORMAL, LOCATION_SCALE, "m < 0", "(41/3)**(-3/2)*exp(-3/2)", []),
    ("exp(-(6-3*m)/s)/s^3", {"m": "(-oo, 1]", "s": "(0, oo)"}, None, "exp(-3)", [(1, 1)]),
    ("x^10*exp(-2*x)*y^3*exp(-y)", QUADRANT, "x/y <= 1", "(13/3)**13*exp(-13)", [("13/3", "13/3")]),
    ("a^5*b^3*c^8*d^4", SHARES, "a+b+c+d = 1 and a <= b <= c", "2**8/5**20", [("1/5", "1/5", "2/5", "1/5")]),
    ("a^5*b^3*c^0*d^2", SHARES, "a+b+c+d = 1", "27/800000", [("1/2", "3/10", 0, "1/5")]),
    # A stationary point that is not the top, isolated points, and closures that are not the relaxed region.
    (BELL, PLANE, "x^2+4*y^2 >= 4", "exp(-1/2)", [(0, -1), (0, 1)]),
    (BELL, PLANE, "x*y >= 1", "exp(-1)", [(-1, -1), (1, 1)]),
    (BELL, PLANE, "y^2 = x^2*(x-1)", 1, [(0, 0)]),
    (BELL, PLANE, "y^2 < x^2*(x-1)", "exp(-1/2)", []),
    ("exp(-(x+1)^2-(y+1)^2)", {"x": "(0, 1)", "y": "reals"}, "sinh(y) < gamma(x)", "exp(-1)", []),
    ("exp(-(x^2-1)^2-(y^2-1)^2)", PLANE, None, 1, [(-1, -1), (-1, 1), (1, -1), (1, 1)]),
    ("exp(-100*(y-x^2)^2-(1-x)^2)", PLANE, None, 1, [(1, 1)]),
    ("exp(-(x*y-1)^2-x^2)", PLANE, None, 1, []),
    ("s^3/((s^2+(m-1)^2)*(s^2+(m+1)^2)*(s^2+m^2))", LOCATION_SCALE, None, "3*sqrt(3)/16", [(0, "1/sqrt(3)")]),
    # Whole, finite and real parameters together.
    ("exp(-(x-n/2)^2-(n-2.3)^2)", MIXED, "x <= 0", "exp(-109/100)", [(2, 0)]),
    ("exp(-(x-n/2)^2-(n-2.3)^2)", MIXED, "x < 0", "exp(-109/100)", []),
    ("exp(-(x-1.5)^2-(y-x)^2)", dict.fromkeys("xy", "integers"), None, "exp(-1/4)", [(1, 1), (2, 2)]),
    ("exp(-(x-1)^2/(2*s^2))/s", {"x": "[2, 3]", "s": "{1/2, 1, 3}"}, None, "exp(-1/2)", [(2, 1)]),
    (
        "binomial(n,3)*binomial(n,5)*p^8*(1-p)^(2*n-8)",
        {"n": "5..oo", "p": "[0, 1]"},
        None,
        "10*4**8/5**10",
        [(5, "4/5")],
    ),
]


@pytest.mark.parametrize(("formula", "space", "hypothesis", "value", "points"), KNOWN)
def test_known(formula, space, hypothesis, value, points):
    assert_supremum(Likelihood(formula, space).supremum(hypothesis), value, points)


@pytest.mark.parametrize(
    ("formula", "space", "hypothesis", "value"),
    [
        ("(p*q)^3*(1-p*q)^7", SQUARE, None, "3**3*7**7/10**10"),
        ("exp(-(x+y-1)^2)", PLANE, "x > 5", 1),
        (BELL, PLANE, "x^2+y^2 >= 4", "exp(-2)"),
        ("exp(-abs(x-1)-abs(y-x)-abs(y))", PLANE, None, "exp(-1)"),
        ("s^2/((s^2+(m-1)^2)*(s^2+(m+1)^2))", LOCATION_SCALE, None, "1/4"),
        ("1", {"x": "(0, 1)", "y": "[-5, 5]"}, "y^3+y+x^3+x = 1", 1),
        ("y", {"x": "(0, oo)", "y": "[0, 1]"}, "not (x in 1..oo)", 1),
    ],
)
def test_a_ridge_has_a_non_isolated_point(formula, space, hypothesis, value):
    assert_non_isolated(Likelihood(formula, space), hypothesis, value)


@pytest.mark.parametrize(
    ("formula", "space", "approach"),
    [
        ("exp(-(1-m)^2/(2*s^2))/s", LOCATION_SCALE, "s -> 0 from above, with m = 1"),
        ("s^3/((s^2+(m-1)^2)*(s^2+m^2)^2)", LOCATION_SCALE, "s -> 0 from above, with m = 0"),
        ("(2^(x-1)*exp(-2/y)/y^x/gamma(x))^3", QUADRANT, "x -> oo, with y = 2/x"),
    ],
)
def test_an_unbounded_likelihood_comes_with_its_path(formula, space, approach):
    found = Likelihood(formula, space).supremum()
    assert_supremum(found, "oo", [])
    assert found.approach == approach


def two_coins_at(p, q):
    return real(f"({p})**7*(1-({p}))**3*({q})**3*(1-({q}))**7")


# The data are symmetric under (p, q) -> (1 - q, 1 - p), so each symmetric boundary has its top where q = 1 - p.
@pytest.mark.parametrize(
    ("hypothesis", "p"),
    [
        ("p <= q", "1/2"),
        ("abs(p - q) <= 0.1", "11/20"),
        ("p*(1-q)/(q*(1-p)) <= 2", "2 - sqrt(2)"),
        ("(p-1/2)^2 + (q-1/2)^2 <= 1/25", "1/2 + sqrt(2)/10"),
        (sympy.ProductSet(sympy.Interval(0, 0.5), sympy.Interval(0.5, 1)), "1/2"),
        (sympy.ConditionSet(sympy.symbols("u v"), sympy.Le(*sympy.symbols("u v")), sympy.Reals**2), "1/2"),
        (sympy.ConditionSet(sympy.symbols("q p"), sympy.Ge(*sympy.symbols("q p")), sympy.Reals**2), "1/2"),
        (sympy.FiniteSet((0.6, 0.4), (0.3, 0.7)), "3/5"),
    ],
)
def test_two_binomials(hypothesis, p):
    assert_exact(two_coins().weight(hypothesis), two_coins_at(p, f"1-({p})") / two_coins_at("7/10", "3/10"))


def test_hardy_weinberg_on_a_simplex():
    f = Likelihood("p^10*q^20*(1-p-q)^30", SQUARE, where="p + q <= 1")
    curve, free = "(1/9)**10*(4/9)**50", "(1/6)**10*(1/3)**20*(1/2)**30"
    assert_exact(f.weight("q^2 = 4*p*(1-p-q)"), f"{curve}/({free})")


DATA = (1, 2, 5, 9)
DENSITIES = {
    "gamma": ("{}^(m-1)*exp(-{}/s)/s^m/gamma(m)", lambda x, m, s: x ** (m - 1) * mp.exp(-x / s) / s**m / mp.gamma(m)),
    "weibull": (
        "m/s*({}/s)^(m-1)*exp(-({}/s)^m)",
        lambda x, m, s: m / s * (x / s) ** (m - 1) * mp.exp(-((x / s) ** m)),
    ),
    "gumbel": ("exp(-({}-m)/s-exp(-({}-m)/s))/s", lambda x, m, s: mp.exp((m - x) / s - mp.exp((m - x) / s)) / s),
    "logistic": ("exp(-({}-m)/s)/s/(1+exp(-({}-m)/s))^2", lambda x, m, s: mp.sech((x - m) / s / 2) ** 2 / s / 4),
    "student": ("(1+(({}-m)/s)^2/3)^-2/s", lambda x, m, s: (1 + ((x - m) / s) ** 2 / 3) ** -2 / s),
}


@pytest.mark.parametrize(
    ("family", "first_range", "start"),
    [
        ("gamma", "(0, oo)", (1.7, 2.5)),
        ("weibull", "(0, oo)", (1.4, 4.7)),
        ("gumbel", "reals", (2.8, 2.4)),
        ("logistic", "reals", (4, 1.9)),
        ("student", "reals", (3.7, 2.7)),
    ],
)
def test_a_typed_out_family_against_mpmath(family, first_range, start):
    text, density = DENSITIES[family]
    f = Likelihood("*".join(f"({text.format(x, x)})" for x in DATA), {"m": first_range, "s": "(0, oo)"})
    point = stationary_point(lambda m, s: mp.log(mp.fprod(density(x, m, s) for x in DATA)), start)
    assert_supremum(f.supremum(), mp.fprod(density(x, *point) for x in DATA), [point], assert_certified)
