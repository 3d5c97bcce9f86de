"""Likelihood sets: their pieces and ends, as sympy sets, and as hypotheses."""

import pytest
import sympy

from exactev import Grade, Likelihood
from tests.truth import (
    LOCATION_SCALE,
    POSITIVE,
    REALS,
    SQUARE,
    UNIT,
    assert_certified,
    assert_exact,
    assert_within,
    coin,
    mp,
    real,
    two_coins,
)

NORMAL = "exp(-((1-m)^2+(2-m)^2+(6-m)^2)/(2*s^2))/s^3"
MIXED = {"n": "integers", "x": "reals"}
POINTS_AND_INTERVAL = {"x": sympy.Union(sympy.Range(4), sympy.Interval(-1, -0.5))}

# formula, space, options, pieces: a pair of brackets ("..": whole numbers only) and the ends
KNOWN = [
    ("exp(-x^2/2)", REALS, {"k": 8}, [("[]", "-sqrt(2*log(8))", "sqrt(2*log(8))")]),
    ("exp(-x^2/2)", REALS, {"support": 2}, [("[]", -2, 2)]),
    ("exp(-x^2/2)", REALS, {"support": 2, "given": "x > 1"}, [("(]", 1, "sqrt(5)")]),
    ("x^3*exp(-x)", POSITIVE, {"k": 8}, [("[]", "-3*LambertW(-1/(2*E))", "-3*LambertW(-1/(2*E), -1)")]),
    ("exp(-x)", POSITIVE, {"k": 8}, [("(]", 0, "log(8)")]),
    ("1/(1+exp(-x))", REALS, {"k": 8}, [("[)", "-log(7)", "oo")]),
    ("piecewise((x^-5, x >= 3), (0, true))", POSITIVE, {"k": 32}, [("[]", 3, 6)]),
    ("piecewise((x^-5, x > 3), (0, true))", POSITIVE, {"k": 32}, [("(]", 3, 6)]),
    ("exp(-abs(x-1)-abs(x-3))", REALS, {"k": 1}, [("[]", 1, 3)]),
    ("p^9*(1-p)^8", UNIT, {"k": 1}, [("[]", "9/17", "9/17")]),
    ("x/(1+x)", POSITIVE, {"k": 1}, []),
    ("p*(1-p)", UNIT, {"k": "4/3", "given": "p != 1/2"}, [("[)", "1/4", "1/2"), ("(]", "1/2", "3/4")]),
    ("cos(x)^2", {"x": "[0, 4]"}, {"k": 2}, [("[]", 0, "pi/4"), ("[]", "3*pi/4", "5*pi/4")]),
    ("1/n", {"n": "3..oo"}, {"k": 8}, [("..", 3, 24)]),
    ("n/(n+1)", {"n": "0..oo"}, {"k": 2}, [("..", 1, "oo")]),
    ("exp(-x^2)", POINTS_AND_INTERVAL, {"k": 2}, [("[]", "-sqrt(log(2))", "-1/2"), ("[]", 0, 0)]),
    ("p*(1-p)", UNIT, {"k": "4/3", "of": "p/(1-p)"}, [("[]", "1/3", 3)]),
    ("p*(1-p)", UNIT, {"k": "4/3", "of": "(p-1/2)^2"}, [("[]", 0, "1/16")]),
    (NORMAL, LOCATION_SCALE, {"k": 8, "of": "m"}, [("[]", "3-sqrt(14)", "3+sqrt(14)")]),
    ("p*q*(1-p*q)", SQUARE, {"k": "4/3", "of": "p"}, [("[]", "1/4", 1)]),
    ("exp(-(x-n/2)^2-(n-2.3)^2)", MIXED, {"k": 8, "of": "n"}, [("..", 1, 3)]),
]


@pytest.mark.parametrize(("formula", "space", "options", "pieces"), KNOWN)
def test_known(formula, space, options, pieces):
    found = Likelihood(formula, space).likelihood_set(**options)
    assert len(found.pieces) == len(pieces)
    for piece, (brackets, lower, upper) in zip(found.pieces, pieces, strict=True):
        assert_exact(piece.lower, lower)
        assert_exact(piece.upper, upper)
        if brackets == "..":
            assert piece.integers and piece.lower in found and piece.lower + 0.5 not in found
        else:
            assert (piece.lower_open, piece.upper_open) == (brackets[0] == "(", brackets[1] == ")")
            assert (piece.lower in found) != piece.lower_open


@pytest.mark.parametrize(
    ("formula", "space", "expected"),
    [
        ("exp(-x)", POSITIVE, sympy.Interval.Lopen(0, sympy.log(8))),
        ("1/n", {"n": "3..oo"}, sympy.Range(3, 25)),
        ("1", {"n": "integers"}, sympy.Integers),
        ("n^2", {"n": "{1/2, 1, 5/2}"}, sympy.FiniteSet(1, sympy.Rational(5, 2))),
    ],
)
def test_as_set(formula, space, expected):
    assert Likelihood(formula, space).likelihood_set(8).as_set() == expected


def test_capture_recapture_against_a_scan():
    heights = {n: sympy.binomial(n - 10, 8) / sympy.binomial(n, 12) for n in range(18, 200)}
    found = Likelihood("binomial(n-10,8)/binomial(n,12)", {"n": "18..oo"}).likelihood_set(8)
    assert set(found.as_set()) == {n for n, height in heights.items() if 8 * height >= heights[30]}


def test_confidence_has_the_chi_square_cut_off():
    quantile = mp.sqrt(2) * mp.erfinv(mp.mpf("0.95"))
    bell = Likelihood("exp(-(x^2+y^2+z^2)/2)", dict.fromkeys("xyz", "reals"))
    interval = bell.likelihood_set(confidence=0.95, of="x")
    assert_certified(interval.pieces[0].upper, quantile)
    assert_within([real(interval.as_set().end)] * 2, quantile)
    assert two_coins().likelihood_set(confidence=0.95).level == 20
    half_quantile = mp.findroot(lambda t: mp.gammainc(1.5, 0, t, regularized=True) - mp.mpf("0.95"), 3.9)
    assert_certified(bell.likelihood_set(confidence=0.95).level.log(), half_quantile)


def test_the_profile_interval_of_a_difference_against_mpmath():
    # By symmetry the profile at p - q = d is taken at q = 1 - p.
    def gap(d):
        return 14 * mp.log((1 + d) * 5 / 7) + 6 * mp.log((1 - d) * 5 / 3) + mp.log(8)

    (piece,) = two_coins().likelihood_set(8, of="p - q").pieces
    assert_certified(piece.lower, mp.findroot(gap, (-0.1, 0), "anderson"))
    assert_certified(piece.upper, mp.findroot(gap, (0.7, 0.8), "anderson"))


def test_a_ratio_whose_denominator_may_vanish_has_two_unbounded_pieces():
    # Fieller: the profile of r = y/x is exp(-(4 - r)^2 / (2 (1 + r^2))).
    f = Likelihood("exp(-((x-1)^2+(y-4)^2)/2)", {"x": "reals", "y": "reals"})
    left, right = f.likelihood_set(support=2, of="y/x").pieces
    assert left.lower == -sympy.oo and right.upper == sympy.oo
    assert_certified(left.upper, "(-4-2*sqrt(13))/3")
    assert_certified(right.lower, "(-4+2*sqrt(13))/3")


@pytest.mark.parametrize(
    ("build", "of"),
    [
        (coin, None),
        (coin, "p/(1-p)"),
        (two_coins, None),
        (two_coins, "p"),
        (two_coins, "p - q"),
        (lambda: Likelihood(NORMAL, LOCATION_SCALE), "s"),
        (lambda: Likelihood("x*exp(-x-x^2/2)*cos(x)^2", {"x": "[0, 1]"}), None),
    ],
)
def test_a_set_as_a_hypothesis_weighs_exactly_k(build, of):
    f = build()
    weight = f.weight(f.likelihood_set(8, of=of))
    assert weight == 8 and weight.exact == 8 and weight.grade is Grade.STRONG


def test_a_set_weighs_more_than_k_where_the_likelihood_jumps_over_its_level():
    f = Likelihood("1/n", {"n": "3..oo"})
    assert_exact(f.weight(f.likelihood_set(8)), "25/3")


def test_a_joint_set_holds_points_and_conditions_a_question():
    f = two_coins()
    region = f.likelihood_set(8)
    assert {"p": 0.5, "q": 0.5} in region and {"p": 0.3, "q": 0.7} not in region
    assert f.weight("p > q", given=region) == f.weight("p > q")
