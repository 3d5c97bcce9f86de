"""Likelihood sets: as hypotheses, as sympy sets, and in spaces with whole numbers."""

import pickle
from fractions import Fraction

import mpmath
import pytest
import sympy
from sympy import FiniteSet, Interval, Range, Rational, Union

from exactev import InvalidInput, Likelihood, Undecided, Value, models
from exactev.evidence import Hypothesis
from exactev.formula import stated

REALS = {"x": "reals"}
TINY = Fraction(1, 10**60)


def coin():
    return Likelihood("p^9*(1-p)^8", {"p": "[0,1]"})


def coins():
    return Likelihood("p^7*(1-p)^3*q^3*(1-q)^7", {"p": "[0,1]", "q": "[0,1]"})


@pytest.mark.parametrize(("make", "of"), [(coin, "p/(1-p)"), (coins, "p-q"), (coins, "p/q"), (coins, "q")])
def test_a_set_weighs_exactly_k(make, of):
    likely = make().likelihood_set(8, of=of)
    assert make().weight(likely) == 8
    assert make().unlikeliness(pickle.loads(pickle.dumps(likely))).exact == Rational(1, 8)
    assert make().weight(~likely.hypothesis, likely) == Fraction(1, 8)


def test_a_set_that_ends_at_a_jump_weighs_more():
    f = Likelihood(
        sympy.Piecewise((1, sympy.Symbol("x") <= 1), (Rational(1, 8) - Rational(1, 10**60), True)), {"x": "[0,2]"}
    )
    assert f.weight(f.likelihood_set(8, of="2*x")) == 1 / (Fraction(1, 8) - TINY)


def test_values_beside_the_edge_are_not_taken_for_the_level():
    f = coins()
    likely = f.likelihood_set(8, of="p-q")
    end = likely.pieces[0].upper
    beyond, within = (Hypothesis(stated.less((end + step).node, likely.subject), f.frame) for step in (TINY, -TINY))
    assert f.likeliness(beyond) < Fraction(1, 8) < f.likeliness(within)


@pytest.mark.parametrize(
    ("make", "level"),
    [
        (coin, {"k": 8}),
        (coin, {"confidence": 0.95}),
        (coins, {"k": 8}),
        (lambda: models.cauchy([1, 2, 4, 7, 3]), {"k": 8}),
        (lambda: Likelihood.from_log("sin(x) - x^2/2", REALS), {"support": 2}),
    ],
)
def test_a_set_comes_back_from_sympy_exactly(make, level):
    likely = make().likelihood_set(**level)
    assert make().weight(likely.as_set()) == likely.level


def test_certified_ends_are_sympy_numbers_of_any_precision():
    interval = Likelihood.from_log("-x^2/2", REALS).likelihood_set(confidence=0.95).as_set()
    with mpmath.workdps(60):
        quantile = mpmath.sqrt(2) * mpmath.erfinv(mpmath.mpf(95) / 100)
        assert abs(mpmath.mpf(interval.end.evalf(55)) - quantile) < 1e-53
    assert isinstance(interval, Interval) and Rational(195, 100) in interval and 2 not in interval
    assert str(interval) == "Interval(-1.95996398454005..., 1.95996398454005...)"
    assert sympy.latex(interval.end) == r"1.95996398454005\ldots"
    assert pickle.loads(pickle.dumps(interval.end)) == interval.end != interval.start
    assert Value(interval.start) == -Value(interval.end)


def test_separate_points_make_one_finite_set():
    f = Likelihood("p^2*(1-p)", {"p": "{0.3,0.9,1}"})
    assert f.likelihood_set(8).as_set() == FiniteSet(Rational(3, 10), Rational(9, 10))


@pytest.mark.parametrize(
    ("space", "where", "pieces"),
    [
        (Union(Range(0, 9), Interval(-1, Rational(-1, 2))), None, "[-1, -1/2] ∪ 0..3"),
        ("reals", "x in integers or 0 < x < 3/2", "-3..-1 ∪ [0, 3/2) ∪ 2..3"),
        ("reals", "x in 0..oo or 1/4 < x < 1/2", "{0} ∪ (1/4, 1/2) ∪ 1..3"),
        ("[0, oo)", "not (x/2 in integers)", "(0, 2) ∪ (2, 3]"),
        ("[0, oo)", "not (1/2 - x in integers) and x < 2", "[0, 1/2) ∪ (1/2, 3/2) ∪ (3/2, 2)"),
    ],
)
def test_spaces_that_mix_intervals_and_whole_numbers(space, where, pieces):
    likely = Likelihood.from_log("-x^2", {"x": space}, where=where).likelihood_set(support=9)
    assert repr(likely) == f"LikelihoodSet(x in {pieces})"


def test_a_function_of_a_whole_parameter():
    f = Likelihood("exp(-abs(n))", {"n": "integers"})
    assert f.likelihood_set(8, of="n^2").as_set() == FiniteSet(0, 1, 4)


def test_a_set_without_end_says_what_would_help():
    with pytest.raises(Undecided, match="give a bounded space"):
        Likelihood("cos(x)^2", REALS).likelihood_set(2)


def test_points_in_sets_of_several_parameters():
    joint = coins().likelihood_set(8)
    points = [(0.7, 0.3), (0.1, 0.3), (0, 0.3), (2, 0.3)]
    assert [{"p": p, "q": q} in joint for p, q in points] == [True, False, False, False]
    assert {"p": 0.7} in coins().likelihood_set(8, of="p")
    difference = coins().likelihood_set(8, of="p-q")
    assert {"p": 0.4, "q": 0} in difference and {"p": 0.1, "q": 0.9} not in difference
    with pytest.raises(InvalidInput, match="mapping from p, q"):
        assert 0.7 in joint


@pytest.mark.parametrize(
    ("of", "hypothesis"),
    [
        ("p-q", "p-q > 0"),
        ("p-q", "p > q"),
        ("p-q", "abs(q - p + 0.1) < 0.2"),
        ("p/q", "log(p/q) > 0"),
        (["q", "p"], "p > q"),
    ],
)
def test_a_profile_is_asked_in_the_users_words(of, hypothesis):
    assert coins().profile(of).weight(hypothesis) == coins().weight(hypothesis)


def test_a_profile_takes_the_sets_of_its_function():
    profile = coins().profile("p-q")
    assert profile.weight(coins().likelihood_set(8, of="p-q")) == 8
    assert profile.weight(profile.likelihood_set(8, of="p-q").as_set()) == 8


@pytest.mark.parametrize("hypothesis", ["p > 1/2", "p + q > 1", "p - 2*q > 0", "p - q > q"])
def test_a_profile_refuses_what_it_has_maximised_over(hypothesis):
    with pytest.raises(InvalidInput, match="write it in terms of psi = p - q"):
        coins().profile("p-q").weight(hypothesis)


def test_pythons_own_connectives_are_refused():
    f = Likelihood("p * (1 - p)", {"p": "[0, 1]"})
    with pytest.raises(InvalidInput, match="A & B"):
        f.likeliness(f.hypothesis("p < 1/10") or f.hypothesis("p > 1/3"))
