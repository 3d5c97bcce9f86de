"""Values beside Python's and sympy's numbers, what results show, and long tables and products."""

import math
import random
from decimal import Decimal
from fractions import Fraction

import pytest
import sympy
from hypothesis import given, settings
from hypothesis import strategies as st
from sympy import Integer, Rational, oo, pi, sqrt

from exactev import InvalidInput, Likelihood, Undecided, Value, distributions, models

COIN = Likelihood("p^9*(1-p)^8", {"p": "[0,1]"})
W = COIN.weight("p > 0.2")


def test_sympy_numbers_on_the_left():
    assert all([Rational(32) < W, W.exact == W, pi < W, oo > W, not Integer(92) <= W])
    assert Integer(2) * W == W + W and Integer(1) / W == 1 / W and sqrt(2) + W - W == sqrt(2)


@pytest.mark.parametrize("use", [sympy.sympify, sympy.log, lambda value: sympy.Symbol("x") * value])
def test_a_value_still_does_not_enter_sympy(use):
    with pytest.raises(TypeError, match=r"use its \.exact"):
        use(W)


@pytest.mark.parametrize("other", [math.nan, 1j, Decimal("nan"), sympy.nan, sympy.zoo, 1 + 2 * sympy.I])
def test_what_is_no_real_number_is_unequal(other):
    assert Value(1) != other and (Value(1) == other) is False


@settings(derandomize=True, max_examples=60, deadline=None)
@given(st.integers(-4000, 4000), st.integers(-2, 3))
def test_rounding_agrees_with_fractions(eighths, places):
    exact = Fraction(eighths, 8)
    for rounding in (int, math.floor, math.ceil, math.trunc, round):
        assert rounding(Value(exact)) == rounding(exact)
    assert round(Value(exact), places) == float(round(exact, places))


@pytest.mark.parametrize("huge", [Value("oo"), Value(10**12).exp()])
def test_a_huge_value_has_no_int(huge):
    with pytest.raises(OverflowError):
        int(huge)


def test_formats():
    assert f"{W:e} {W:g} {W:f} {W:.3} {W:8.1f} {W:.1%}" == "9.147048e+1 91.4705 91.470481 91.5     91.5 9147.0%"
    assert f"{Value(0):.2e} {Value('oo'):.2f} {Value('10^400'):.1e} {Value(2):>3}" == "0.00e+0 inf 1.0e+400   2"
    assert f"{Value('1/3'):.60f}" == "0." + "3" * 60 and f"{Value(3**200):.0f}" == str(3**200)


@pytest.mark.parametrize(
    ("value", "shown"),
    [("1/5", "1/5 = 0.2"), ("-27/8", "-27/8 = -3.375"), ("1/3", "1/3 ≈ 0.3333333333"), ("120", "120"), ("oo", "oo")],
)
def test_only_a_rounded_decimal_is_marked_so(value, shown):
    assert str(Value(value)) == shown


def test_what_results_show():
    assert str(Value(Fraction(1, 2**217))) == "1/2^217 ≈ 4.747783873e-66"
    best = Likelihood.from_log("sin(x) - x^2/2", {"x": "reals"}).supremum()
    assert repr(best).endswith(" at x ≈ 0.7390851332)") and repr(best).startswith("Supremum(≈ 1.49")
    assert COIN.hypothesis("p > 0.2")._repr_latex_() == r"$\displaystyle p > \frac{1}{5}$"
    assert "'" not in models.logistic([0, 0, 1, 1], {"x": [1, 2, 3, 4]}).supremum().approach


@pytest.mark.parametrize("result", [COIN, W, W.numerator, COIN.likelihood_set(8), models.binomial(1, 2)])
def test_results_take_no_new_attribute(result):
    with pytest.raises(AttributeError, match="cannot be changed"):
        result.colour = "red"


def test_a_long_table_against_brute_force():
    draw = random.Random(0)
    table = {label: draw.randrange(200) for label in range(1000)}
    f = Likelihood.from_table(table)
    for size in (1, 40, 500):
        chosen, among = set(draw.sample(range(1000), size)), set(draw.sample(range(1000), 900))
        top = max(table[label] for label in chosen)
        assert f.supremum(chosen).maximizers == sorted(label for label in chosen if table[label] == top)
        sides = [max((table[label] for label in side), default=0) for side in (chosen & among, among - chosen)]
        assert f.weight(chosen, given=among) == Fraction(*sides)
    best = max(table.values())
    assert f.likelihood_set(2).as_set() == {label for label, value in table.items() if 2 * value >= best}


@pytest.mark.parametrize(("table", "cause"), [({"a": 1, "b": "1 - pi"}, "negative at 'b'.*exp"), ({"a": 0}, "zero")])
def test_a_table_that_is_no_likelihood(table, cause):
    with pytest.raises(InvalidInput, match=cause):
        Likelihood.from_table(table)


def test_a_long_product_is_checked_with_its_first_question():
    factors = [Likelihood("1/x", {"x": f"[{least}, oo)"}) for least in range(1, 41)]
    product = math.prod(factors[1:], start=factors[0])
    assert product.supremum().value == Fraction(1, 40**40)
    with pytest.raises(InvalidInput, match="the space is empty"):
        (product * Likelihood("x", {"x": "[0, 1]"})).supremum()


def test_digits_that_would_outlast_any_timeout_are_refused_at_once():
    top = Likelihood("1/gamma(x)", {"x": "(0,oo)"}).supremum().value
    with pytest.raises(Undecided, match="pass timeout=None") as refusal:
        top.decimal(100_000)
    assert 1.129 < refusal.value.bounds[0] <= refusal.value.bounds[1] < 1.13
    assert len(Value("erf(1)", timeout=None).decimal(100_001)) == len("0.") + 100_001


@pytest.mark.parametrize(
    ("ask", "function"),
    [
        (lambda: Value("besselk(10^13, 2)").decimal(), "besselk"),
        (lambda: Value("besselk(10^13, 2)") > 1, "besselk"),
        (lambda: distributions.moyal().cdf(-10_000).decimal(), "erfc"),
    ],
)
def test_a_function_out_of_reach_is_named_and_not_taken_for_a_tie(ask, function):
    with pytest.raises(Undecided, match=f"{function} cannot be evaluated at so extreme an argument"):
        ask()
