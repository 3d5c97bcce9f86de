"""The forms that answers take, and what is refused."""

import math
import pickle

import pytest
import sympy
from sympy import Interval, Piecewise, Rational, S, Symbol, binomial, exp, oo, symbols

from exactev import InvalidInput, Likelihood, Undecided, Undefined, Value

POSITIVE = "(0, oo)"
n, k = symbols("n k", integer=True, nonnegative=True)
p, c, t, m = symbols("p c t m")
RATIO = (k / (c * n)) ** k * ((n - k) / (n * (1 - c))) ** (n - k)  # f(k/n) / f(c)


@pytest.fixture(scope="module")
def coin():
    constants = {n: S.Naturals, k: S.Naturals0, c: Interval.open(0, 1)}
    return Likelihood(
        binomial(n, k) * p**k * (1 - p) ** (n - k), {p: Interval(0, 1)}, constants=constants, assuming=k <= n
    )


@pytest.fixture(scope="module")
def one_sided(coin):
    return coin.weight(p > c)


def test_two_cases_serve_for_every_k_and_the_binomial_coefficient_cancels(one_sided):
    assert one_sided.exact.free_symbols == {n, k, c}
    (first, condition), (second, _) = one_sided.exact.args
    above, below = (first, second) if condition.subs({n: 4, k: 3, c: S.Half}) else (second, first)
    assert above.doit() == RATIO
    assert sympy.powsimp(above.doit() * below.doit()) == 1


def test_a_point_hypothesis_needs_no_cases(coin):
    assert coin.weight(sympy.Ne(p, c)).exact.doit() == RATIO


def test_only_the_inside_of_an_interval_needs_a_minimum(coin):
    forms = [form for form, _ in coin.weight("c/2 < p < c").exact.args]
    assert sorted(form.has(sympy.Min, sympy.Max) for form in forms) == [False, False, True]


def test_bickels_example(one_sided):
    expected = Rational(75668064257812500000000, 827240261886336764177)
    value = one_sided.subs({n: 17, "k": 9}, c=0.2)
    assert isinstance(value, Value)
    assert value.exact == one_sided.exact.subs({n: 17, k: 9, c: Rational(1, 5)}) == expected


def test_huge_counts_are_not_expanded(one_sided):
    assert one_sided.subs(n=10**9, k=10**9, c="1/10").decimal(3) == "1.00e+1000000000"


def test_some_constants_may_be_left(coin, one_sided):
    assert one_sided.subs(k=0).exact == (1 - c) ** n
    assert one_sided.subs(k=0).subs(n=3, c="1/2") == Rational(1, 8)
    assert coin.necessity(p < c).subs(k=0).exact.doit() == 1 - (1 - c) ** n
    assert coin.subs(n=2, k=2).weight(p > c).exact == c**-2


@pytest.mark.parametrize(
    ("values", "message"),
    [
        ({"n": 3, "k": 5, "c": 0.5}, "k <= n"),
        ({"n": 3, "k": 1.5, "c": 0.5}, "k is an integer"),
        ({"c": 1}, "c < 1"),
        ({"c": "oo"}, "finite"),
        ({"p": 0.5}, "p is not a constant"),
        ({"n": 3, n: 3}, "twice"),
        ([3, 1, 0.5], "by name"),
    ],
)
def test_values_outside_the_declaration_are_refused(one_sided, values, message):
    with pytest.raises(InvalidInput, match=message):
        one_sided.subs(values)


def test_a_value_that_leaves_no_room_for_the_others_is_refused():
    f = Likelihood("p^a", {"p": "[0, 1]"}, constants={"a": POSITIVE, "b": "(0, 1)"}, assuming="a < b")
    with pytest.raises(InvalidInput, match="outside what was declared"):
        f.subs(a=2)


def test_the_sides_of_a_weight_survive_pickling(one_sided):
    copy = pickle.loads(pickle.dumps(one_sided))
    assert copy.numerator.value.subs(n=2, k=1, c="1/4") == S.Half
    assert copy.denominator.subs(n=2, k=1, c="1/4") == Rational(3, 8)


def test_the_t_statistic():
    f = Likelihood(
        "s^(-n) * exp(-(n - 1 + (t - sqrt(n)*mu)^2) / (2*s^2))",
        {"mu": "reals", "s": POSITIVE},
        constants={n: "2..oo", "t": "reals"},
    )
    assert f.weight("mu != 0").exact.doit() == (1 + t**2 / (n - 1)) ** (n / 2)


def test_the_uniform():
    f = Likelihood(Piecewise((t**-n, t >= m), (0, True)), {t: POSITIVE}, constants={n: "1..oo", m: POSITIVE})
    assert f.weight(t > 1).exact.doit() == Piecewise((oo, m > 1), (m**n, True))


def test_a_whole_parameter_stops_at_the_next_whole_number():
    f = Likelihood("1/N^n", {"N": "m..oo"}, constants={"m": "1..oo", n: "1..oo", "c": "m..oo"})
    assert f.weight("N <= c").exact.doit() == ((c + 1) / m) ** n
    with pytest.raises(Undecided, match="not proved to be in the region"):
        f.weight("N <= c + 1/2")


def test_a_logit_gives_the_same_weight_as_a_probability(one_sided):
    f = Likelihood(
        "1 / ((1 + exp(-t))^k * (1 + exp(t))^(n - k))", {"t": "reals"}, constants={"n": "1..oo", "k": "0..n"}
    )
    weight = f.weight("t > 0")
    for count in range(4):
        assert weight.subs(n=3, k=count) == one_sided.subs(n=3, k=count, c="1/2")


def test_a_hypothesis_on_the_log_odds_needs_no_minimum():
    f = Likelihood("p^a * (1 - p)^b", {"p": "(0, 1)"}, constants={"a": POSITIVE, "b": POSITIVE, "c": "reals"})
    weight = f.weight("log(p / (1 - p)) > c")
    assert not weight.exact.has(sympy.Min, sympy.Max)
    assert weight.subs(a=2, b=1, c=0) == 1 / weight.subs(a=1, b=2, c=0) == Rational(32, 27)


def test_two_rates_need_no_maximum():
    constants = {"a": "0..oo", "b": "0..oo", "s": POSITIVE}
    f = Likelihood.from_log("a*log(x) - s*x + b*log(y) - y", {"x": POSITIVE, "y": POSITIVE}, constants=constants)
    weight = f.weight("x > y")
    assert not weight.exact.has(sympy.Min, sympy.Max)
    for a, b in [(0, 0), (0, 2), (3, 0), (2, 1), (1, 3), (5, 1)]:
        assert weight.subs(a=a, b=b, s=2) == f.subs(a=a, b=b, s=2).weight("x > y")


def test_sympy_can_put_numbers_into_a_maximum_that_does_not_apply():
    constants = {"a": "0..oo", "b": "0..oo", "s": POSITIVE, "c": POSITIVE}
    f = Likelihood("x^a * exp(-s*x) * y^b * exp(-y)", {"x": "[0, oo)", "y": "[0, oo)"}, constants=constants)
    form = f.likeliness("x <= c*y or x >= 1 - c").exact
    assert form.has(sympy.Max)
    assert form.subs([("a", 0), ("b", 0), ("c", S.Half), ("s", 2)]) == 1


def test_a_tie_between_numbers_makes_no_case():
    f = Likelihood("p^9 * (1 - p)^8", {"p": "[0, 1]"}, constants={"c": "(0, 1)"})
    assert len(f.weight("p > c").rules) == 2


def test_an_equation_with_a_transcendental_coefficient_is_solved():
    f = Likelihood("p^a * exp(-p)", {"p": POSITIVE}, constants={"a": POSITIVE, "c": POSITIVE})
    tie = {"a": 1, "c": "log(2)"}  # f(c) = f(2 c), where a log 2 = c
    assert float(f.weight("c <= p < 2*c").subs(tie)) == pytest.approx(2 / (math.e * math.log(2)), rel=1e-14)


def test_products():
    f = Likelihood("x^k * exp(-x)", {"x": "[0, oo)"}, constants={k: "0..oo"})
    numeric = Likelihood("x * exp(-2*x)", {"x": "[0, oo)"})
    assert (f * f).supremum().exact.doit() == k ** (2 * k) * exp(-2 * k)
    assert (f * numeric).supremum().subs(k=2) == (numeric * f).supremum().subs(k=2) == exp(-3)
    with pytest.raises(InvalidInput, match="k is a constant in one factor"):
        f * Likelihood("k", {"k": "[0, 1]"})


def test_values_at_points(coin):
    assert coin.at({p: c}).subs(n=4, k=2, c="1/2") == Rational(3, 8)
    assert coin.at(0).subs(n=4, k=0, c="1/2") == 1
    with pytest.raises(Undefined, match="outside the space"):
        coin.at("2*c").subs(n=4, k=2, c="3/4")
    with pytest.raises(InvalidInput, match="outside the space"):
        coin.at(2)


def test_a_case_without_an_answer_says_why():
    f = Likelihood("exp(-x^2)", {"x": "reals"}, constants={"c": "reals"})
    answer = f.likeliness("x > 1/c")
    assert "undefined (a condition has no value: division by zero)" in str(answer)
    assert answer.exact.subs("c", 0) is sympy.nan
    assert answer.subs(c=1) == exp(-1)


def test_an_answer_undefined_in_every_case_is_an_error():
    with pytest.raises(Undefined, match="unbounded"):
        Likelihood("x^a", {"x": POSITIVE}, constants={"a": POSITIVE}).likeliness("x < 1")


def test_no_closed_form_is_undecided():
    with pytest.raises(Undecided, match="no closed form") as caught:
        Likelihood("x^a / gamma(a)", {"a": POSITIVE}, constants={"x": POSITIVE}).weight("a > 1")
    assert caught.value.bounds is None


@pytest.mark.parametrize(
    ("formula", "options", "message"),
    [
        ("a*p", {"constants": {"a": "reals"}}, "negative at"),
        ("p^a", {"constants": {"a": POSITIVE}, "assuming": "a < 0"}, "no constants have"),
        ("p^a", {"constants": {"a": POSITIVE}, "assuming": "a < p"}, "unknown name 'p'"),
        ("p", {"assuming": "p > 0"}, "constants maps each constant"),
        ("p", {"constants": {"p": "reals"}}, "declared twice"),
        (p ** Symbol("a", positive=True), {"constants": {"a": "[0, oo)"}}, "declared positive"),
    ],
)
def test_bad_declarations(formula, options, message):
    with pytest.raises(InvalidInput, match=message):
        Likelihood(formula, {"p": "[0, 1]"}, **options)


def test_factorials_of_whole_numbers_are_written_as_such():
    counts = {"k": "0..oo", "a": "(0, oo)"}
    top = Likelihood("l^k*exp(-l)/(factorial(k)*gamma(a))", {"l": "[0, oo)"}, constants=counts).supremum()
    assert "factorial(k)" in str(top)
    assert "gamma(a)" in str(top)
    assert "k!" in top.latex()


@pytest.mark.parametrize("beyond", ["(x - 5)^2", "Max(0, abs(x - 5) - 1)"])
def test_a_plateau_stands_for_no_maximizer_apart_from_it(beyond):
    f = Likelihood.from_log(f"-c*Max(0, abs(x) - 1)*{beyond}", {"x": "reals"}, constants={"c": "(0, oo)"})
    near, far = (point["x"].subs(c=1) for point in f.supremum().maximizers)
    assert -1 <= near <= 1 and 4 <= far <= 6


def test_a_plateau_stands_for_no_maximizer_that_is_level_with_its_end():
    log_f = "Piecewise((-c*((x - 1)^2 + (y - 5)^2), y > 3), (-c*(y^2 + Max(0, abs(x) - 1)), True))"
    f = Likelihood.from_log(log_f, {"x": "reals", "y": "reals"}, constants={"c": "(0, oo)"})
    assert [point["y"].subs(c=1) for point in f.supremum().maximizers] == [0, 5]
