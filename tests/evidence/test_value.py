"""The interface of a Value, and what all results share: they are immutable, and they pickle."""

import copy
import math
import operator
import pickle
from decimal import Decimal
from fractions import Fraction

import mpmath
import numpy as np
import pytest
import sympy

from exactev import InvalidInput, Likelihood, Undecided, Undefined, Value
from tests.truth import REALS, UNIT, assert_certified, assert_exact, assert_within, coin, mp, two_coins

WEIGHT = Fraction(9**9 * 8**8 * 5**17, 17**17 * 4**8)
COMPARISONS = [operator.lt, operator.le, operator.eq, operator.ne, operator.ge, operator.gt]


@pytest.mark.parametrize(
    "kind", [int, float, Fraction, Decimal, np.float64, np.int64, mpmath.mpf, sympy.Integer, Value]
)
def test_comparisons_with_any_number_on_either_side(kind):
    eight = Likelihood("p^3", UNIT).weight("p > 1/2")
    for compare in COMPARISONS:
        for other in (7, 8, 9):
            assert compare(eight, kind(other)) is compare(8, other)
            assert bool(compare(kind(other), eight)) is compare(other, 8)


def test_comparisons_see_past_a_float():
    weight = coin().weight("p > 0.2")
    assert weight == WEIGHT and weight.exact == weight
    assert WEIGHT - Fraction(1, 10**200) < weight < WEIGHT + Fraction(1, 10**200)
    assert sympy.pi < weight < math.inf and weight < sympy.oo
    assert weight not in (None, "a", math.nan, 1j)


@pytest.mark.parametrize(
    ("constant", "sign"),
    [
        ("log(1+10^-30)", 1),
        ("loggamma(1+10^-40)", -1),
        ("acos(1-10^-40)", 1),
        ("log(erf(10))", -1),
        ("1+exp(-1000)-1", 1),
        ("max(log(1+10^-10), 10^-50)-10^-11", 1),
        ("log(6)-log(2)-log(3)", 0),
        ("sqrt(5+2*sqrt(6))-sqrt(2)-sqrt(3)", 0),
    ],
)
def test_signs_that_sympy_gets_wrong_or_leaves_open(constant, sign):
    assert (Value(constant) > 0) - (Value(constant) < 0) == sign


def test_a_tie_is_never_called_a_difference():
    zero = Value("erf(atan(1/2)+atan(1/3)-pi/4)")
    try:
        assert zero == 0
    except Undecided as undecided:
        assert_within(undecided.bounds, 0)
    assert_certified(zero, 0)


def test_arithmetic_stays_exact():
    weight = coin().weight("p > 0.2")
    for operation in (operator.add, operator.sub, operator.mul, operator.truediv):
        assert operation(weight, 3).exact == operation(WEIGHT, 3)
        assert operation(0.1, weight).exact == operation(Fraction(1, 10), WEIGHT)
        assert operation(weight, weight).exact == operation(WEIGHT, WEIGHT)
    assert (abs(-weight) ** -2).exact == WEIGHT**-2 and (2 ** Value(3)).exact == 8
    assert_exact(weight.log(), sympy.log(sympy.Rational(WEIGHT)))
    assert (Value(0).log().exact, (1 / Value(0)).exact, (1 / Value(math.inf)).exact) == (-sympy.oo, sympy.oo, 0)
    for meaningless in (lambda: Value(math.inf) - math.inf, lambda: Value(math.inf) / math.inf, Value(-1).log):
        with pytest.raises(Undefined):
            meaningless()


def test_a_value_is_unhashable_and_stays_out_of_sympy():
    weight = coin().weight("p > 0.2")
    with pytest.raises(TypeError):
        hash(weight)
    for entry in (sympy.sympify, sympy.log, lambda value: sympy.Interval(0, value)):
        with pytest.raises(TypeError, match=r"\.exact"):
            entry(weight)
    with pytest.raises(TypeError):
        sympy.Symbol("x") * weight


@pytest.mark.parametrize(
    ("constant", "digits", "text"),
    [("pi", 5, "3.1416"), ("999.9", 2, "1.0e+3"), ("0", 5, "0"), ("log(1+10^-30)", 3, "1.00e-30"), ("-oo", 3, "-oo")],
)
def test_decimal(constant, digits, text):
    assert Value(constant).decimal(digits) == text


@pytest.mark.parametrize("digits", [0, -1, 2.5, True, 10**7])
def test_senseless_digits_are_refused(digits):
    with pytest.raises(InvalidInput, match="digits"):
        Value(1).bounds(digits)


def test_float_and_format():
    weight = coin().weight("p > 0.2")
    assert float(weight) == float(WEIGHT) and float(Value("-oo")) == -math.inf
    assert (f"{weight:.3f}", f"{weight:.2e}") == ("91.470", "9.15e+1")


@pytest.mark.parametrize("digits", [1000, 10_000])
def test_thousands_of_digits_of_a_certified_maximizer(digits):
    maximizer = Likelihood.from_log("sin(x) - x^2/2", REALS).supremum().maximizers[0]["x"]
    with mp.workdps(digits + 20):
        lower, upper = map(mp.mpf, maximizer.bounds(digits))
        assert mp.cos(lower) > lower and mp.cos(upper) < upper and upper - lower <= lower * mp.mpf(10) ** -digits
    assert len(maximizer.decimal(digits)) == len("0.") + digits


def test_a_huge_exact_form_is_never_expanded():
    weight = Likelihood("p^(513*10^9)*(1-p)^(487*10^9)", UNIT).weight("p > 1/2")
    logarithm = 10**9 * (513 * mp.log(mp.mpf(513) / 500) + 487 * mp.log(mp.mpf(487) / 500))
    assert_exact(weight.log(), logarithm)
    assert_certified(weight, mp.exp(logarithm))
    assert max(map(len, (str(weight.exact), sympy.latex(weight.exact), repr(weight)))) < 200
    assert weight + 1 > weight > 10**400 and pickle.loads(pickle.dumps(weight)) == weight
    assert float(1 / weight) == 0
    with pytest.raises(OverflowError):
        float(weight)


def test_a_huge_constant_factor_cancels():
    plain, scaled = (Likelihood(f"{c}*p^513000*(1-p)^487000", UNIT) for c in (1, "binomial(10^6, 513000)"))
    assert plain.weight("p > 1/2") == scaled.weight("p > 1/2")


def test_a_number_too_long_for_str_still_prints():
    assert repr(Value(Fraction(1, 3**10000))).endswith("6.129891724e-4772)")


def searched():
    return Likelihood("exp(-x^2-y^2)*(2+sin(x+2*y))", {"x": "[-2, 2]", "y": "[-2, 2]"}).supremum()


# how to make it, a public attribute, and a question whose answer a copy must share
RESULTS = {
    "likelihood": (coin, "timeout", lambda f: f.weight("p > 0.2").exact),
    "table": (lambda: Likelihood.from_table({"a": 1, "b": 2}), "labels", lambda f: f.supremum().maximizers),
    "profile": (lambda: two_coins().profile("p - q"), "names", lambda f: f.weight("psi > 0").exact),
    "weight": (lambda: coin().weight("p > 0.2"), "numerator", lambda w: (w.exact, w.grade, w.denominator.attained)),
    "value": (lambda: searched().value, "exact", lambda value: value.decimal(60)),
    "supremum": (searched, "value", lambda top: top.maximizers[0]["y"].decimal(60)),
    "limit": (lambda: Likelihood("exp(x)", REALS).supremum(), "attained", lambda top: top.approach),
    "set": (lambda: coin().likelihood_set(confidence=0.9), "pieces", lambda found: found.pieces[0].lower.decimal(60)),
    "piece": (lambda: coin().likelihood_set(8).pieces[0], "lower", lambda piece: piece.upper.decimal(60)),
    "hypothesis": (lambda: coin().hypothesis("p > 0.2"), "condition", lambda h: coin().weight(h).exact),
}


@pytest.mark.parametrize("kind", RESULTS)
def test_results_pickle_and_never_change(kind):
    make, attribute, ask = RESULTS[kind]
    result = make()
    fresh = pickle.loads(pickle.dumps(result))
    answer = ask(result)
    assert ask(fresh) == ask(pickle.loads(pickle.dumps(result))) == ask(copy.deepcopy(result)) == answer
    with pytest.raises(AttributeError):
        setattr(result, attribute, 1)
    with pytest.raises(AttributeError):
        delattr(result, attribute)


def test_undecided_keeps_its_bounds_in_a_pickle():
    bounds = mpmath.mpf(1), mpmath.mpf(2)
    assert pickle.loads(pickle.dumps(Undecided("reason", bounds))).bounds == bounds
