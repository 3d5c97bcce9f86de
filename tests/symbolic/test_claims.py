"""Comparisons of answers in symbols, and their arithmetic."""

import operator
from fractions import Fraction

import numpy as np
import pytest
import sympy

from exactev import InvalidInput, Likelihood, Undecided, Undefined, Value, laws
from exactev.laws import Verdict
from exactev.symbolic import iid


@pytest.fixture(scope="module")
def coin():
    return Likelihood("p^k*(1-p)^(n-k)", {"p": "[0, 1]"}, constants={"n": "1..oo", "k": "0..n", "c": "(0, 1)"})


@pytest.fixture(scope="module")
def w(coin):
    return coin.weight("p > c")


def formula(text, **constants):
    return Likelihood("1", {"t": "[0, 1]"}, constants=constants).supremum() * text


def test_answers_compare_by_value():
    f = Likelihood("exp(-(x-mu)^2/2)", {"mu": "reals"}, constants={"x": "reals"})
    assert f.weight("mu > 0") == f.weight("mu > 0")
    assert bool(f.weight("mu > 0") != f.weight("mu > 0")) is False
    assert f.weight("mu > 0") in [2, None, f.weight("mu > 0")]
    for one in (1, 1.0, Fraction(1), np.float64(1), sympy.Integer(1), Value(1)):
        assert f.supremum().value == one
        assert one == f.supremum().value
        assert bool(one != f.supremum().value) is False
    assert f.supremum() != float("nan")
    with pytest.raises(TypeError, match="unhashable"):
        hash(f.supremum())


def test_a_comparison_is_about_all_the_constants(w):
    assert (w == 1).counterexample == {"n": 1, "k": 0, "c": Fraction(1, 2)}
    assert (w != 1).counterexample == {"n": 2, "k": 1, "c": Fraction(1, 2)}
    assert w
    assert not w.log()


def test_a_counterexample_may_be_far_out(w):
    check = laws.prove(w <= 10**30)
    assert check.verdict is Verdict.REFUTED
    assert check.left == w.subs(check.counterexample) > 10**30


def test_a_false_claim_without_a_small_counterexample_is_not_proved():
    claim = formula("(a*b - 1000003*1000033)^2 + (a - 1000003)^2", a="2..oo", b="2..oo") > 0
    assert laws.prove(claim).verdict is Verdict.UNDECIDED
    with pytest.raises(Undecided, match="neither proved"):
        bool(claim)


def test_the_weight_rises_with_the_count(w):
    assert laws.prove(w.subs(k="k + 1") >= w).verdict is Verdict.PROVED
    assert laws.check_at_most(w.subs(k="k + 1"), w).counterexample == {"n": 1, "k": 0, "c": Fraction(1, 2)}


def test_an_assumption_narrows_a_claim(w):
    assert not laws.prove(w > 1)
    assert laws.prove(w > 1, assuming="k > c*n")
    with pytest.raises(InvalidInput, match="no constants have"):
        laws.prove(w > 1, assuming="k > n")


@pytest.mark.parametrize(
    ("text", "constants"),
    [
        ("x - 1 - log(x)", {"x": "(0, oo)"}),
        ("exp(x) - 1 - x", {"x": "reals"}),
        ("a*log(a/b) - a + b", {"a": "(0, oo)", "b": "(0, oo)"}),
        ("p*log(p/q) + (1-p)*log((1-p)/(1-q)) - 2*(p-q)^2", {"p": "(0, 1)", "q": "(0, 1)"}),
    ],
)
def test_tight_inequalities(text, constants):
    assert formula(text, **constants) >= 0
    assert not formula(text, **constants) > 0


def test_a_claim_prints_where_it_holds(w):
    assert str(w.subs(n=20, c="1/2") >= 8) == "k >= 15"
    assert str(w >= 1) == "c*n <= k"
    assert (w >= 8).subs(n=20, c="1/2", k=15) is True


@pytest.mark.parametrize("operation", [operator.add, operator.sub, operator.mul, operator.truediv])
def test_arithmetic_agrees_with_that_of_numbers(coin, operation):
    first, second = coin.weight("p = 1", "p = 0"), coin.likeliness("p = c").log()
    answer = operation(first, second)
    for k in range(3):
        values = {"n": 2, "k": k, "c": "1/2"}
        try:
            expected = operation(first.subs(values), second.subs(values))
        except Undefined:
            with pytest.raises(Undefined):
                answer.subs(values)
        else:
            assert answer.subs(values) == expected


def test_a_logarithm_is_a_sum_that_holds_at_the_edge(coin):
    support = coin.weight("p != c").log()
    assert str(support) == "k*log(k/(c*n)) + (n - k)*log((n - k)/(n*(1 - c)))"
    assert support.subs(n=1, k=0, c="1/2") == sympy.log(2) == support.exact.subs({"n": 1, "k": 0, "c": sympy.S.Half})


def test_formulas_may_be_put_for_constants(w):
    assert w.subs(k="n - k", c="1 - c") == 1 / w
    assert w.subs(k="n") == "c^(-n)"
    with pytest.raises(InvalidInput, match="outside what was declared"):
        w.subs(k="k + 1").subs(n=3, k=3, c="1/2")


def test_lemma_1_holds_for_all_the_constants(coin):
    assert laws.check_lemma_1(coin, "p > c").verdict is Verdict.PROVED


def test_an_inequality_that_is_tight_only_at_infinity():
    assert formula("(x + 1)*log(1 + 1/x)", x="(0, oo)") > 1
    assert not formula("(x + 1)*log(1 + 1/x)", x="(0, oo)") > "1.001"


def test_coherence_holds_for_all_the_constants():
    f = Likelihood.from_log("-n*(x - m)^2/2", {"m": "reals"}, constants={"n": "1..oo", "x": "reals", "c": "reals"})
    assert laws.check_coherence(f, "m > c", "m > c + 1").verdict is Verdict.PROVED
    assert str(f.is_empty("x < m < c")) == "c <= x"


def test_a_statistic_follows_a_formula_for_a_constant_in_it():
    weibull = iid("exp(-x^c/t)/t", {"t": "(0, oo)"}, sample={"x": "(2, oo)"}, constants={"c": "(0, oo)"})
    estimate = weibull.supremum().maximizers[0]["t"]
    halved = estimate.subs(c="c/2")
    assert halved.subs(x=[4, 16], c=1) == 3
    assert estimate > "2^c"
    assert not halved > "2^c"
    with pytest.raises(InvalidInput, match="on one side and the sum of"):
        bool(halved == estimate)


def test_a_slope_turns_where_an_exponential_crosses_a_level():
    growth = formula("exp(a)", a="reals")
    assert growth >= "1 + a"
    assert laws.prove(growth > "exp(1)*a").counterexample == {"a": 1}
