import math
import pickle
import re
import time
from fractions import Fraction

import pytest
from flint import fmpq
from hypothesis import given, settings
from hypothesis import strategies as st

from exactev import InvalidInput, Likelihood, Value, models
from exactev.formula.graph import number
from exactev.presentation.notebook import latex_of
from exactev.presentation.numbers import factored
from exactev.writing.factoring import as_one_power
from exactev.writing.text import to_text


def in_order(text, *parts):
    start = 0
    for part in parts:
        assert part in text[start:], f"{part!r} is missing from\n{text[start:]}"
        start = text.index(part, start) + len(part)


def test_the_working_runs_from_the_log_likelihood_to_the_grade(coin):
    in_order(
        coin.weight("p > 0.2").explain(),
        "f(p) = p^9*(1 - p)^8",
        "H1: p > 1/5 against H2: p <= 1/5",
        "log f = 8*log(1 - p) + 9*log(p)",
        "(9 - 17*p)/(p*(1 - p))",
        "zero at p = 9/17",
        "so the point is a maximum",
        f"(critical point): log f ≈ {9 * math.log(9 / 17) + 8 * math.log(8 / 17):.8f}, the highest",
        "no zero between",
        f"(end of the range): log f ≈ {9 * math.log(0.2) + 8 * math.log(0.8):.8f}, the highest",
        "W = 2^8*3^18*5^17/17^17 ≈ 91.47048052",
        "for H1 over H2 is very strong",
    )


@pytest.mark.parametrize(
    "formula, space, hypothesis, parts",
    [
        (
            "exp(sin(x) - x^2/2)",
            "reals",
            "x > 1",
            ["x -> 1 from above", "not attained", "0.7390851332", "cos(x) - x = 0"],
        ),
        ("exp(x - x^2/2 - x^6/6)", "reals", "x > 0", ["x ≈ 0.7548776662", "x^3 + x^2 - 1 = 0"]),
        (
            "exp(-abs(x-1) - 2*abs(x-2))",
            "reals",
            "x > 3",
            ["x < 1", "1 < x < 2", "x > 2", "x = 2: log f = -1, the highest"],
        ),
        ("x^3*exp(-x)", "0..oo", "x != 3", ["x = 4", "the highest", "W = 64*exp(-1)/27"]),
        ("1/sqrt(x)", "(0, 1]", "x > 1/2", ["f -> oo", "unbounded", "over infinity is 0", "for H2 over H1"]),
        ("x", "[0, 1]", "x <= 1", ["empty set is 0", "W = oo", "over 0 is infinite"]),
        ("2 + sin(x)", "reals", "x > 0", ["period 2*pi", "x = pi/2", "one point of many", "W = 1", "weak"]),
        ("min(x, 1)", "[0, 2]", "x > 1", ["zero throughout", "one point of many", "W = 1"]),
        ("1", "[0, 1]", "x > 1/2", ["constant", "W = 1"]),
        ("x^513000*(1-x)^487000", "[0, 1]", "x != 1/2", ["x = 513/1000", "(513/1000)^513000 ≈ 6.428029628e+146"]),
    ],
)
def test_each_kind_of_problem_is_told_as_it_was_solved(formula, space, hypothesis, parts):
    text = Likelihood(formula, {"x": space}).weight(hypothesis).explain()
    in_order(text, *parts)
    assert "CRootOf" not in text


def test_a_hypothesis_with_a_critical_point_is_not_said_to_have_none(coin):
    assert "no zero" not in coin.supremum("p > 0.2").explain()
    assert "no zero" not in Likelihood("exp(-(n - 1/2)^2)", {"n": "0..oo"}).supremum().explain()


def test_a_nuisance_parameter_and_a_condition(normal):
    text = normal.profile("mu").supremum(given="mu > 0").explain()
    in_order(text, "also over sigma", "given: mu > 0", "mu = 3", "sigma = sqrt(42)/3")


def test_a_change_of_variable_is_declared():
    text = Likelihood("exp(-(x - 7/3)^2)", {"x": "reals"}, where="2*x in integers").supremum().explain()
    in_order(text, "x becomes x/2", "x = 5/2")


def test_the_equations_shown_hold_at_the_point_shown():
    """The search runs over log s, which must not leak into the equations."""
    f = Likelihood("s^3/((s^2 + (m+1)^2)*(s^2 + (m-3)^2)*(s^2 + (m-4)^2))*exp(-s)", {"m": "reals", "s": "(0, oo)"})
    top = f.supremum()
    equations = re.findall(r"^    (.*) = 0(?: where .*)?$", top.explain(), re.MULTILINE)
    (data,) = re.findall(r"where x = \((.*)\)", top.explain())
    assert len(equations) == 2
    for left in equations:
        rows = data.split(", ")
        left = re.sub(
            r"sum\((.*), i = 1\.\.3\)",
            lambda found, rows=rows: "(" + " + ".join(found[1].replace("x[i]", f"({x})") for x in rows) + ")",
            left,
        )
        shown = Likelihood.from_log(left, {"m": "reals", "s": "(0, oo)"})
        assert abs(float(shown.at({x: float(v) for x, v in top.maximizers[0].items()}).log())) < 1e-9


def test_long_lists_are_cut_but_keep_the_winner():
    text = Likelihood.from_table({f"n{k}": 1000 - abs(k - 250) for k in range(300)}).supremum().explain()
    in_order(text, "'n250': f = 1000, the highest", "288 more")
    assert len(text) < 2000


def test_users_text_stays_text_in_markdown():
    f = Likelihood.from_table({"<img src=x>": 1, "$*a*$": 2})
    text = f.weight({"$*a*$"}).explain("markdown")
    assert "<img" not in text and r"\text{\$*a*\$}" in text
    assert "### The weight of evidence" in text


def test_the_result_is_a_string_that_displays_well(coin):
    weight = coin.weight("p > 0.2")
    text = pickle.loads(pickle.dumps(weight.explain()))
    assert isinstance(text, str) and repr(text) == text
    assert text._repr_markdown_() == weight.explain(format="markdown")
    assert weight.explain(format="latex")._repr_markdown_() is None
    with pytest.raises(InvalidInput, match="'markdown'.*not 'html'"):
        weight.explain("html")


@settings(derandomize=True, max_examples=60, deadline=None)
@given(st.dictionaries(st.integers(2, 10**7), st.integers(-90, 90), max_size=4), st.sampled_from([1, -1]))
def test_factoring_keeps_the_value(powers, sign):
    value = math.prod([fmpq(base) ** count for base, count in powers.items()], start=fmpq(sign))
    assert Value(to_text(factored(number(value)))) == value


def test_notebook_displays(coin, normal):
    table = Likelihood.from_table({"a_1": 1, "b": "1/9"})
    for shown, expected in [
        (coin, r"f(p) = p^{9} \left(1 - p\right)^{8} \qquad \text{for }0 \le p \le 1"),
        (coin.weight("p > 0.2"), r"W = \frac{2^{8} \cdot 3^{18} \cdot 5^{17}}{17^{17}}"),
        (coin.supremum(), r"\text{at }p = \frac{9}{17}"),
        (coin.supremum("p < 0.2"), r"p \to \frac{1}{5}\text{ from below}"),
        (coin.supremum("p > 2"), "empty"),
        (coin.likelihood_set(8), r"p \in \left[0.2924096867, 0.7574952927\right]"),
        (normal.likelihood_set(8), r"\{(\mu,\ \sigma) : L \ge \frac{1}{8}\}"),
        (table.likelihood_set(8), r"\{\text{a\_1}\}"),
        (Value(Fraction(3**20000, 7**9000)), r"\frac{3^{20000}}{7^{9000}}"),
    ]:
        assert expected in shown._repr_latex_()
    assert latex_of(coin.hypothesis("p > 0.2")) == r"$\displaystyle p > \frac{1}{5}$"
    assert latex_of(object()) is None


def test_large_things_display_briefly_and_at_once():
    terms = " + ".join(f"sin({k}*x)^{k % 7 + 1}" for k in range(1, 400))
    large = [Value(3**200_000 + 2), models.cauchy(range(20_000), scale=1), Likelihood.from_log(terms, {"x": "[0, 1]"})]
    started = time.process_time()
    assert all(len(latex_of(shown)) < 1000 for shown in large)
    assert time.process_time() - started < 2


@pytest.mark.parametrize("formula", ["(2+sin(x))*x/(1+x)", "x*(2+sin(x^2))", "2+sin(1/x)"])
def test_what_holds_of_a_factor_is_not_said_of_the_likelihood(formula):
    working = Likelihood(formula, {"x": "(0, oo)"}).supremum().explain()
    assert "has the period" not in working and "the score" not in working
    assert "envelope" in working or "tends to infinity" in working


def test_the_data_their_statistics_and_the_weight_as_one_power():
    text = models.normal([1, 2, 6, 7.2]).weight("mu > 0").explain()
    in_order(text, "4 rows", "x: 1, 2, 6, 7.2", "mean: 81/20", "cancels in W", "W = (9284/2723)^2")
    assert "pi" not in text.partition("cancels in W")[2]


def test_coefficients_stay_as_binomials_and_nothing_is_derived_twice():
    text = models.binomial(9, 17).weight("p > 0.2").explain()
    assert "f(p) = binomial(17, 9)*p^9*(1 - p)^8" in text and text.count("d log f/d p") == 1
    genotypes = "binomial(1029,342)*binomial(687,500)*(t^2)^342*(2*t*(1-t))^500*((1-t)^2)^187"
    text = Likelihood(genotypes, {"t": "[0, 1]"}).weight("t > 1/2").explain()
    assert "1029!/(342!*500!*187!)" in text and not re.search(r"\d{20}", text)
    assert "binomial" not in Likelihood("24311*p^9*(1-p)^8", {"p": "[0, 1]"}).supremum().explain()


def test_the_laplace_working_says_median():
    in_order(models.laplace([1, 2.5, 4, 7, 9]).weight("loc > 2").explain(), "median, loc = 4", "W = (31/25)^5")
    typed = Likelihood("exp(-abs(1-m) - abs(m-2) - abs(4-m) - abs(9-m))", {"m": "reals"})
    assert "median, from 2 to 4" in typed.weight("m > 5").explain()
    assert "median" not in Likelihood("exp(abs(1-m) + abs(m-2))", {"m": "[0, 5]"}).supremum().explain()


@settings(derandomize=True, max_examples=40, deadline=None)
@given(st.fractions(Fraction(1, 999), 999, max_denominator=999), st.integers(2, 60))
def test_one_power_keeps_the_value(base, count):
    value = fmpq(*base.as_integer_ratio()) ** count
    assert Value(to_text(as_one_power(number(value)) or number(value))) == value


def test_rules_without_a_score_give_their_reason():
    cone = Likelihood("exp(-sqrt(x^2 + y^2))*cos(x*y)^2", {"x": "[-1, 1]", "y": "[-1, 1]"})
    assert "end of its own range" in cone.supremum().explain()
    misfits = " + ".join(f"abs(a + {x}*b - {y})" for x, y in enumerate([1, 3, 2, 6, 5, 9], 1))
    text = Likelihood.from_log(f"-a^2 - ({misfits})", {"a": "[-5, 5]", "b": "[-5, 5]"}).supremum().explain()
    in_order(text, "few small boxes", "a = -1/4")
    assert "end of the range" not in text
