import pickle
from fractions import Fraction

import numpy as np
import pytest
import sympy
from hypothesis import given, settings
from hypothesis import strategies as st

from exactev import InvalidInput, Likelihood, Undecided, Undefined
from exactev.belief import BeliefFunction


def support(formula, space="[0, 1]"):
    return BeliefFunction.from_likelihood(Likelihood(formula, {"p": space}))


HEAD, TAIL = support("p"), support("1 - p")


def test_one_head_and_one_tail():
    both, quarter = HEAD.combine(TAIL), sympy.Interval(0, sympy.Rational(1, 4))
    assert HEAD.conflict(TAIL).exact == sympy.Rational(1, 2)
    assert (both.belief(quarter).exact, both.plausibility(quarter).exact) == (
        sympy.Rational(1, 16),
        sympy.Rational(7, 16),
    )
    assert (both.belief("p = 1/4"), both.plausibility("p = 1/4")) == (0, Fraction(3, 8))
    assert (both.belief("[0, 1]"), both.plausibility("p > 2")) == (1, 0)
    # The common part is the interval between two ordered uniform points.
    assert both.belief("p < 1/4 or 1/2 < p < 1") == Fraction(1, 16) + Fraction(1, 4)
    assert both.belief("p != 1/2") == Fraction(1, 2)
    assert both.condition("p <= 1/2").plausibility(quarter) == Fraction(7, 16) / Fraction(3, 4)
    assert repr(both.combine(TAIL)) == "BeliefFunction(p with 1 - p (2 times), on 0 <= p <= 1)"
    assert pickle.loads(pickle.dumps(both)).belief(quarter) == Fraction(1, 16)


def test_tosses_give_order_statistics():
    """After k heads in n tosses, the common part runs between the kth and the next of n ordered uniform points."""
    both = BeliefFunction.combine(*[HEAD] * 600, *[TAIL] * 400)
    assert both.belief("p <= 1/2") == sum(Fraction(int(sympy.binomial(1000, k)), 2**1000) for k in range(601, 1001))
    assert HEAD.conflict(HEAD, TAIL, TAIL) == Fraction(5, 6)
    assert HEAD.combine(TAIL).conflict(TAIL.combine(HEAD)) == Fraction(1, 3)


def test_one_support_function_is_the_likeliness_in_any_space():
    for formula, space, hypothesis in [
        ("p^9*(1-p)^8", {"p": "[0, 1]"}, "p > 0.2"),
        ("n*exp(-n/3)", {"n": "1..oo"}, "n < 6"),
        ("exp(-x^2 - (y-1)^2)", {"x": "reals", "y": "reals"}, "y > x"),
    ]:
        f = Likelihood(formula, space)
        function, vacuous = BeliefFunction.from_likelihood(f), BeliefFunction.vacuous(space)
        outside = ~f.hypothesis(hypothesis)
        for same in (function, function.combine(vacuous), vacuous.combine(function)):
            assert 0 < same.plausibility(outside) == f.likeliness(outside)
            assert same.belief(hypothesis) == 1 - f.unlikeliness(hypothesis)
        assert function.combine(function).plausibility(outside) == f.likeliness(outside) ** 2
        assert function.conflict(vacuous) == 0 and vacuous.combine(function) == function


def on_a_grid(formulas, inside, points):
    """The volume under the curve (L_1, L_2), over the points that are inside."""
    x, y = (values / values.max() for values in (formula(points) for formula in formulas))
    order = np.argsort(-x[inside])
    x, y = x[inside][order], np.maximum.accumulate(y[inside][order])
    return float(np.sum(x * np.diff(y, prepend=0)))


def assert_matches_a_grid(texts, lower, upper, cuts, space=None):
    p = sympy.Symbol("p")
    formulas = [sympy.lambdify(p, sympy.sympify(text)) for text in texts]
    points = np.linspace(lower, upper, 60_001)
    inside = ((cuts[0] < points) & (points < cuts[1])) | (cuts[2] < points)
    whole, meeting, missing = (on_a_grid(formulas, part, points) for part in (points == points, inside, ~inside))
    first, second = (support(text, space or f"[{lower}, {upper}]") for text in texts)
    both, hypothesis = first.combine(second), f"{cuts[0]} < p < {cuts[1]} or p > {cuts[2]}"
    answers = first.conflict(second), both.plausibility(hypothesis), both.belief(hypothesis)
    expected = [1 - whole, meeting / whole, 1 - missing / whole]
    assert [float(answer.bounds(8)[0]) for answer in answers] == pytest.approx(expected, abs=1e-3)


@pytest.mark.parametrize(
    ("texts", "lower", "upper", "cuts", "space"),
    [
        (("exp(-p^2/2)", "exp(-(p-2)^2/2)"), -9, 9, (0, 1, 1.5), "reals"),
        (("1/(1+p^2)", "1/(1+(p-2)^2)"), -20, 20, (-1, 0.5, 1.5), "reals"),
        (("sqrt(p)", "(1-p)^(1/3)"), 0, 1, (0.1, 0.5, 0.7), None),
        (("1/(1+exp(-p))", "1/(1+exp(2*p))"), -15, 15, (-1, 0, 2), "reals"),
        (("exp(-abs(p))", "Piecewise((1/p, p >= 1), (0, True))"), 0.5, 5, (0.8, 1.5, 3), None),
        (("(2*p-1)^2", "p*(1-p)"), 0, 1, (0.1, 0.3, 0.8), None),
        (("1/((1+(p+3)^2)*(1+(p-4)^2))", "1/(1+(p-1)^2)"), -20, 20, (-2, 0, 3), "reals"),
        (("(1+p/20)/((1+(p+2)^2)*(1+(p-2)^2))", "exp(-(p+1/2)^2)"), -5, 5, (-3, -1, 1), None),
        (("2+sin(p)", "2+cos(p)"), 0, 14, (0.3, 1, 7.5), None),
    ],
    ids=lambda value: " with ".join(value) if isinstance(value, tuple) and isinstance(value[0], str) else "",
)
def test_against_a_grid(texts, lower, upper, cuts, space):
    assert_matches_a_grid(texts, lower, upper, cuts, space)


roots = st.lists(st.integers(0, 6), min_size=1, max_size=3)


@settings(max_examples=8, derandomize=True, deadline=None, database=None)
@given(roots, roots, st.lists(st.integers(1, 9), min_size=3, max_size=3, unique=True))
def test_random_polynomials_against_a_grid(first, second, cuts):
    texts = [f"{lift} + " + "*".join(f"(6*p-{r})^2" for r in own) for lift, own in ((0, first), (1, second))]
    assert_matches_a_grid(texts, 0, 1, [cut / 10 for cut in sorted(cuts)])


def test_three_likelihoods_against_random_level_sets():
    p = np.linspace(0, 1, 501)
    curves = {
        "p^2*(1-p)": p**2 * (1 - p),
        "p*(1-p)^3": p * (1 - p) ** 3,
        "exp(-9*(p-1/2)^2)": np.exp(-9 * (p - 0.5) ** 2),
    }
    levels = np.random.default_rng(0).random((3, 20_000, 1))
    common = np.all(
        [curve / curve.max() >= level for curve, level in zip(curves.values(), levels, strict=True)], axis=0
    )
    inside, hypothesis = ((p > 0.2) & (p < 0.4)) | (p > 0.5), "0.2 < p < 0.4 or p > 0.5"
    whole, meeting, missing = (common[:, part].any(axis=1).mean() for part in (p == p, inside, ~inside))
    parts = list(map(support, curves))
    both = BeliefFunction.combine(*parts)
    answers = BeliefFunction.conflict(*parts), both.plausibility(hypothesis), both.belief(hypothesis)
    assert list(map(float, answers)) == pytest.approx([1 - whole, meeting / whole, 1 - missing / whole], abs=0.01)


def test_crossing_slides_are_certified_to_many_digits():
    """Two straight slides, from (0, 1) to (1/2, 0) and from (0, 1/2) to (1, 0), cross at (1/3, 1/3)."""
    first = support("Piecewise((p/2, p <= 1), (p - 1, True))", "[0, 2]")
    second = support("Piecewise((1 - p, p <= 1), (1 - p/2, True))", "[0, 2]")
    lower, upper = first.conflict(second).bounds(40)
    assert (
        Fraction(lower.man) * Fraction(2) ** lower.exp < Fraction(2, 3) < Fraction(upper.man) * Fraction(2) ** upper.exp
    )


def test_symmetry_and_shared_integrals_keep_answers_exact():
    both = support("(2*p-1)^2").combine(support("p*(1-p)"))
    assert both.belief("p < 0.3 or 0.6 < p < 0.8").exact == sympy.Rational(1, 25)
    peak, peaks = support("1/(1+(p-1)^2)", "reals"), support("1/((1+(p+3)^2)*(1+(p-4)^2))", "reals")
    assert peak.combine(peaks).belief("p < 0").exact == 0
    two_peaks, one_peak = support("(1/20+abs(p-9/10))*(1-p)"), support("(1-p)^3/(1+60*(p-1/10)^2)")
    assert two_peaks.combine(one_peak).belief("p > 0.8").exact == 0
    both = peak.combine(support("1/(1+p^2)", "reals"))
    assert (both.belief("p = 1/2").exact, both.plausibility("p != 1/2").exact) == (0, 1)


def test_an_isolated_point_counts():
    spike = support("Piecewise((1, p = 3/4), (1/2, p <= 1/2), (0, True))")
    assert spike.conflict(HEAD) == Fraction(1, 4)
    assert spike.combine(HEAD).belief("p = 3/4") == Fraction(2, 3)


def test_what_has_no_answer():
    left, right = support("Max(0, 1/2 - p)"), support("Max(0, p - 1/2)")
    assert left.conflict(right) == 1
    for undefined in (lambda: left.combine(right), lambda: left.condition("p > 1/2"), lambda: support("1/p", "(0, 1]")):
        with pytest.raises(Undefined):
            undefined()
    with pytest.raises(Undecided, match="one peak") as caught:
        HEAD.conflict(TAIL, support("(2*p - 1)^2"))
    assert caught.value.bounds == (0, 1)
    with pytest.raises(Undecided, match="different formulas"):
        assert HEAD != TAIL
    with pytest.raises(Undecided, match="whole numbers"):
        support("1/p", "1..oo").combine(support("p*exp(-p)", "1..oo"))
    for invalid in (
        HEAD.pignistic,
        lambda: HEAD.combine(TAIL, rule="yager"),
        lambda: HEAD.combine(support("p", "{0, 1}")),
        lambda: HEAD.combine(BeliefFunction.vacuous({"q": "[0, 1]"})),
    ):
        with pytest.raises(InvalidInput):
            invalid()
