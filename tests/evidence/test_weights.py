"""Weights, likeliness, tables, products and profiles, with their conventions and refusals."""

from fractions import Fraction

import pytest
import sympy
from sympy import Complement, ConditionSet, FiniteSet, Interval, Rational, Symbol, Union

from exactev import ExactevError, Grade, InvalidInput, Likelihood, Undecided, Undefined
from tests.truth import POSITIVE, REALS, SQUARE, UNIT, assert_exact, assert_supremum, coin, two_coins

p, x = sympy.symbols("p x")
FIFTH = Rational(1, 5)


def height(at):
    return Rational(at) ** 9 * (1 - Rational(at)) ** 8


@pytest.mark.parametrize(
    "hypothesis",
    [
        "p > 0.2",
        "p in (1/5, 1]",
        "0.2 < p <= 0.5 or p > 1/2",
        "not p ≤ 0.2",
        "abs(p - 1) < 0.8",
        p > 0.2,
        Symbol("p", real=True) > FIFTH,
        sympy.Or(p > FIFTH, sympy.Eq(p, 0)),
        Interval.Lopen(FIFTH, 1),
        Interval.open(FIFTH, sympy.oo),
        Complement(sympy.Reals, Interval(0, FIFTH)),
        Union(Interval.open(FIFTH, 1), FiniteSet(7)),
        ConditionSet(x, x > FIFTH, sympy.Reals),
    ],
    ids=str,
)
def test_every_form_of_a_hypothesis_gives_one_weight(hypothesis):
    assert coin().weight(hypothesis).exact == height("9/17") / height("1/5")


@pytest.mark.parametrize(
    ("formula", "space", "h1", "h2", "weight"),
    [
        ("p*(1-p)", UNIT, sympy.EmptySet, None, 0),
        ("p*(1-p)", UNIT, sympy.Reals, None, "oo"),
        ("p*(1-p)", UNIT, sympy.EmptySet, sympy.EmptySet, 1),
        ("p*(1-p)", UNIT, "p = 0", "p = 1", 1),
        ("p*(1-p)", UNIT, "p = 1/3", "p = 1", "oo"),
        ("p*(1-p)", UNIT, sympy.Integers, None, 0),
        ("p*(1-p)", UNIT, "p != 1/2", None, 1),
        ("p*(1-p)", UNIT, "p <= 1/2", "p <= 1/4", "4/3"),
        ("1/x", POSITIVE, "x > 1", None, 0),
        ("1/x", POSITIVE, "x < 1", None, "oo"),
        ("p^0*(1-p)^5", UNIT, "p = 0", "p = 1/2", 32),
        ("exp(0*log(p)+5*log(1-p))", UNIT, "p = 0", "p = 1/2", 32),
        ("exp(log(p))", UNIT, "p = 0", None, 0),
        ("x+2", {"x": "[-1, 5]"}, "1/x > 2", None, "5/14"),
        ("3-x^2", {"x": "[-1, 1]"}, "1/x > 0", "1/x <= 0 and x >= 0", "oo"),  # x = 0 is on neither side
        ("lambda^3*exp(-lambda)", {"lambda": "(0, ∞)"}, "λ ≥ 1", None, "27*exp(-2)"),
        ("exp(-x)*sin(x)^2", {"x": "[0, oo)"}, "x > 3", None, "exp(-pi)"),
    ],
)
def test_conventions(formula, space, h1, h2, weight):
    assert_exact(Likelihood(formula, space).weight(h1, h2), weight)


def test_conditional_and_marginal_measures():
    f = coin()
    assert f.weight("p > 0.2", given="p < 0.3").exact == height("3/10") / height("1/5")
    assert f.likeliness("p < 0.2").exact == f.unlikeliness("p > 0.2").exact == height("1/5") / height("9/17")
    assert f.likeliness("p < 0.2", given="p < 0.3").exact == height("1/5") / height("3/10")
    assert f.necessity("p > 0.2", given="p < 0.3").exact == 1 - height("1/5") / height("3/10")
    assert (f.necessity("p < 0.2").exact, f.necessity("p <= 1").exact) == (0, 1)


@pytest.mark.parametrize("point", [{p: Rational(1, 10)}, {"p": 0.1}, {"p": "1/10"}, {"p": Fraction(1, 10)}, 0.1])
def test_at(point):
    assert coin().at(point).exact == height("1/10")


@pytest.mark.parametrize(
    ("ratio", "grade"),
    [
        ("32", Grade.VERY_STRONG),
        ("32 - 10^-50", Grade.STRONG),
        ("8", Grade.STRONG),
        ("8 - 10^-50", Grade.WEAK),
        ("1/8 + 10^-50", Grade.WEAK),
        ("1/8", Grade.STRONG_AGAINST),
        ("1/32", Grade.VERY_STRONG_AGAINST),
        ("0", Grade.VERY_STRONG_AGAINST),
    ],
)
def test_grades_change_exactly_at_their_benchmarks(ratio, grade):
    assert Likelihood.from_table({"a": ratio, "b": 1}).weight({"a"}).grade is grade


def test_a_table():
    table = Likelihood.from_table({"a": 1, "b": "1/2", "c": 0, 3: Fraction(1, 8), (1, 2): 0.125})
    assert [table.weight({"a"}, other).exact for other in (None, {"c"}, {3})] == [2, sympy.oo, 8]
    assert table.weight(set()) == 0 and table.necessity({"a"}) == 0.5 and table.at("b") == 0.5
    assert table.supremum({3, (1, 2), "c"}).maximizers == [3, (1, 2)]
    assert table.likelihood_set(8).as_set() == {"a", "b", 3, (1, 2)}
    assert table.likelihood_set(7).as_set() == {"a", "b"}
    assert (table * table).weight({"a"}) == 4


def test_a_product_shares_parameters_and_intersects_spaces():
    joint = coin() * Likelihood("q", {"q": "[0, 1]", "p": "[0, 1/2]"})
    assert joint.names == ("p", "q")
    assert_supremum(joint.supremum(), height("1/2"), [("1/2", 1)])
    assert (coin() * coin()).weight("p > 0.2").exact == (height("9/17") / height("1/5")) ** 2


def test_a_profile_is_a_likelihood():
    difference = two_coins().profile("p - q")
    assert_supremum(difference.supremum(), "(7**7*3**3/10**10)**2", ["2/5"])
    assert_exact(difference.at({"psi": 0}), "2**-20")
    for positive in (Interval.open(0, sympy.oo), "psi > 0", "p - q > 0"):
        assert_exact(difference.weight(positive), "(7**7*3**3/5**10)**2")
    assert_exact((difference * difference).at({"psi": 0}), "2**-40")
    assert_exact(two_coins().profile(p).at({"p": 0.5}), "7**7*3**3/20**10")


def test_assumptions_on_the_symbols_of_the_space_cut_it():
    size, count = Symbol("z", positive=True), Symbol("z", integer=True)
    assert_supremum(Likelihood(1 - size, {size: Interval(0, 1)}).supremum(), 1, [])
    assert_supremum(Likelihood(count**2, {count: Interval(0, 3.5)}).supremum(), 9, [3])


UNDEFINED = [
    lambda: Likelihood("x^2", REALS).weight("x > 0"),
    lambda: Likelihood("1/x", POSITIVE).likeliness("x > 1"),
    lambda: Likelihood("1/x", POSITIVE).necessity("x > 1"),
    lambda: Likelihood("1/x", POSITIVE).likelihood_set(8),
    lambda: coin().weight("p > 0.2", given="p = 0"),
    lambda: coin().weight("p > 0.2", given="p > 2"),
    lambda: coin().likeliness("p > 0.2", given="p = 1"),
    lambda: coin().likelihood_set(8, given="p = 1"),
]


@pytest.mark.parametrize("question", UNDEFINED)
def test_undefined(question):
    with pytest.raises(Undefined):
        question()


REFUSED = [
    (lambda: Likelihood("sin(x)", {"x": "[0, 4]"}), "negative at x = "),
    (lambda: Likelihood("binomial(x, 4)", {"x": "[0, 5]"}), "negative at x = "),
    (lambda: Likelihood("p - q", SQUARE), "negative at p = .*, q = "),
    (lambda: Likelihood("sqrt(x)", {"x": "[-1, 1]"}), "no real value at x = -"),
    (lambda: Likelihood("1/x", {"x": "0..5"}), "no real value at x = 0"),
    (lambda: Likelihood("piecewise((1/x, x > 2))", POSITIVE), "no case"),
    (lambda: Likelihood("0*x", REALS), "zero throughout"),
    (lambda: Likelihood("x", {"x": "[1, 0]"}), "space is empty"),
    (lambda: Likelihood("p", SQUARE, where="p + q > 2"), "space is empty"),
    (lambda: Likelihood("x", {}), "no parameter"),
    (lambda: Likelihood("p*y", UNIT), "unknown name 'y'"),
    (lambda: Likelihood(sympy.besselj(0, p), UNIT), "besselj"),
    (lambda: Likelihood("9^9^9^9*p", UNIT), "position"),
    (lambda: coin(timeout=0), "timeout"),
    (lambda: coin().weight(p == 1), "Eq"),
    (lambda: coin().weight(Symbol("p", positive=True) > 0), "bare true or false"),
    (lambda: coin().weight(Symbol("p", positive=True) > FIFTH), "declared positive"),
    (lambda: coin().weight(p > 1 / 3), "Rational"),
    (lambda: coin().weight("sqrt(p - 1/2) < 2"), "no value at p = "),
    (lambda: Likelihood("x + 2", {"x": "-1..5"}).weight("1/x > 2"), "no value at x = 0"),
    (lambda: two_coins().weight(Interval(0, 1)), "dimension 1"),
    (lambda: coin().at({"p": 2}), "outside the space"),
    (lambda: coin().at({"q": 0}), "parameters are p"),
    (lambda: coin() * Likelihood("p", {"p": "[2, 3]"}), "space is empty"),
    (lambda: coin() * Likelihood.from_table({"a": 1}), "table"),
    (lambda: Likelihood.from_table({"a": -1, "b": 1}), "negative"),
    (lambda: Likelihood.from_table({"a": 0}), "zero throughout"),
    (lambda: Likelihood.from_table({"a": 1}).weight({"z"}), "not a label"),
    (lambda: Likelihood.from_table({"a": 1}).weight("a"), "set of labels"),
    (lambda: coin().likelihood_set(1 / 8), "at least 1"),
    (lambda: coin().likelihood_set(8, support=2), "exactly one"),
    (lambda: coin().likelihood_set(confidence=95), "between 0 and 1"),
    (lambda: two_coins().likelihood_set(8).pieces, "of="),
    (lambda: two_coins().profile("2"), "constant"),
    (lambda: two_coins().profile("p - q").weight("p > 1/2"), "psi"),
]


@pytest.mark.parametrize(("question", "cause"), REFUSED)
def test_refused_with_the_cause(question, cause):
    with pytest.raises(InvalidInput, match=cause):
        question()


def test_the_family_of_errors():
    assert all(issubclass(error, ExactevError) for error in (InvalidInput, Undefined, Undecided))
    assert issubclass(InvalidInput, ValueError)


# A change of variable makes a tie between two different exact forms, which no enclosure can settle.
@pytest.mark.parametrize(
    ("formula", "space", "hypothesis", "change"),
    [
        ("X^4*(1-X)^3", {"x": "[0, 1]"}, "X >= 1/2", "(x^2)"),
        ("(2+X)*(1-X)^4*X^3", {"x": "[0, 1]"}, "X < 1/2", "(x^2)"),
        ("exp(-((X+1)^2+1)/y^2)/y^2", {"x": "reals", "y": "(0, oo)"}, "X = 3", "(x^3)"),
        ("exp(-(y^2+1)/X^2)/X^2", {"y": "reals", "x": "(0, oo)"}, "y <= 1/2", "(3*x)"),
    ],
)
def test_a_tie_under_a_change_of_variable_is_proved(formula, space, hypothesis, change):
    first, second = (
        Likelihood(formula.replace("X", x), space).weight(hypothesis.replace("X", x)) for x in ("x", change)
    )
    assert first == second
