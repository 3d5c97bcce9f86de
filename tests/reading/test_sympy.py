import json
from itertools import product
from pathlib import Path

import mpmath
import pytest
import sympy as sp
from sympy import ConditionSet, FiniteSet, ImageSet, Interval, Lambda, ProductSet, Range, Rational, S, oo

from exactev.formula import stated
from exactev.formula.graph import ZERO
from exactev.reading import read_formula, read_hypothesis, read_number, read_space
from tests.reading.meaning import meaning, refusal

p, q, r, x, y, k = sp.symbols("p q r x y k")
U = Interval(0, 1)
CASES = Path(__file__).parents[1] / "cases"
UNARY = """exp log sqrt Abs sign Heaviside sin cos tan sec csc cot sinc asin acos atan asec acsc acot sinh cosh tanh
sech csch coth asinh acosh atanh asech acsch acoth gamma loggamma factorial erf erfc"""
SAMPLES = [Rational(n, 4) for n in (-9, -4, -1, 0, 3, 4, 8, 13)]


def assert_means_the_same(expr, symbols, points):
    """Wherever sympy gives a finite real value."""
    names = [str(symbol) for symbol in symbols]
    nodes = read_formula(expr, names).node, read_formula(str(expr), names).node
    compared = 0
    for point in points:
        truth = expr.subs(dict(zip(symbols, point, strict=True))).doit().evalf(20)
        if truth.is_real and truth.is_finite:
            compared += 1
            for node in nodes:
                value = meaning(node, **dict(zip(names, map(float, point), strict=True)))
                assert complex(value) == pytest.approx(float(truth), rel=1e-10, abs=1e-12), point
    assert compared


@pytest.mark.parametrize("function", UNARY.split())
def test_functions_of_one_argument(function):
    assert_means_the_same(getattr(sp, function)(x), [x], zip(SAMPLES))


@pytest.mark.parametrize("function", [sp.atan2, sp.Min, sp.Max, sp.Heaviside])
def test_functions_of_two_arguments(function):
    assert_means_the_same(function(x, y), [x, y], product((-2, 0, 3), repeat=2))


@pytest.mark.parametrize("function", [sp.binomial, sp.rf, sp.ff, sp.beta])
def test_factorial_family(function):
    assert_means_the_same(function(x, y), [x, y], product((1, 3, Rational(7, 2)), (1, 2, 5, Rational(1, 4))))


@pytest.mark.parametrize(("function", "count"), [*product([sp.rf, sp.ff], [-2, 0, 1, 3])])
def test_factorials_with_a_whole_count_hold_everywhere(function, count):
    node = read_formula(f"{function.__name__}(x, {count})", ["x"]).node
    for point in (-4, Rational(-1, 2), 3):
        assert float(meaning(node, x=float(point))) == pytest.approx(float(function(point, count)))


@pytest.mark.parametrize(
    "expr",
    [
        sp.Sum(sp.binomial(9, k) * sp.binomial(10, 10 - k) * x**k, (k, 0, 9)),
        sp.Product(x + y * k, (y, 1, k), (k, 1, 3)),
        x + sp.Sum(x**2, (x, 1, 3)),
        sp.Piecewise((x, (x > 0) & (x < 1)), (2, sp.Eq(x, 2)), (sp.pi * sp.E, True)),
        sp.log(x, 3, evaluate=False),
        sp.UnevaluatedExpr(x) * 2,
        x * sp.CRootOf(y**5 - 4 * y + 1, 2) + sp.LambertW(Rational(-1, 5), -1) + sp.LambertW(2),
    ],
    ids=str,
)
def test_expressions(expr):
    assert_means_the_same(expr, [x], zip(SAMPLES))


def test_what_sympy_adds_for_symbols_that_might_be_complex():
    assert meaning(read_formula(sp.Abs(sp.exp(x)), ["x"]).node, x=1) == mpmath.exp(1)


def test_minus_infinity_is_the_log_of_zero():
    assert read_formula(sp.Piecewise((x, x > 0), (-oo, True)), ["x"]).node.args[-1] == stated.log(ZERO)


def test_floats_are_their_shortest_decimal_up_to_12_digits():
    assert read_formula(0.7 * x + 1e-30, ["x"]) == read_formula("1e-30 + 0.7x", ["x"])
    assert read_hypothesis(x > 0.123456789012, ["x"]) == read_hypothesis("x > 0.123456789012", ["x"])
    assert read_formula(sp.Float("0.1", 50) * x, ["x"]) == read_formula(sp.Float("0.1", 4) * x, ["x"])
    for rounded in (x > 1 / 3, x > 0.1234567890123, Interval(0, 0.1 + 0.2), {1 / 3}, x > sp.N(1 + S(10) ** -400, 500)):
        assert "rounded already" in refusal(read_hypothesis, rounded, ["x"])


@pytest.mark.parametrize(
    ("expr", "cause"),
    [
        (q, "unknown name 'q'"),
        (sp.besselj(0, p), "besselj is not supported"),
        (sp.Function("exp")(p), "not supported"),
        (sp.I * p, "real"),
        (p / S.Zero, "division by zero"),
        (p + oo, "oo is no value"),
        (p > 0, "Piecewise"),
        (sp.Sum(p**k, (k, 0, oo)), "finite"),
        (sp.CRootOf(x**5 - x - 1, 3), "not real"),
        (sp.Symbol("p", imaginary=True), "assumptions"),
        (sp.Symbol("p", prime=True), "assumptions"),
        (sp.Symbol("p", rational=True), "assumptions"),
        (lambda p: p, "Python function"),
        (None, "NoneType"),
        (True, "true or false"),
    ],
)
def test_refused_formula(expr, cause):
    assert cause in refusal(read_formula, expr, ["p"])


GRID = [Rational(n, 2) for n in range(-9, 14)]


@pytest.mark.parametrize(
    "given",
    [
        *(U, Interval.open(0, oo), Interval.Lopen(-1, 2), Interval.Ropen(-oo, 2), FiniteSet(1, S.Half, sp.pi)),
        *(Range(5), Range(-3, 6, 3), Range(5, -4, -2), Range(1, oo, 2), Range(-oo, 3, 3), Range(oo, 0, -2), Range(0)),
        *(Range(4, -oo, -3), Range(-oo, oo), S.Integers, S.Naturals, S.Naturals0, S.Reals, S.EmptySet, S.UniversalSet),
        sp.Union(U, Range(3, 5)),
        sp.Intersection(S.Integers, Interval(-1, 3), evaluate=False),
        sp.Complement(Range(10), Interval(2, 5)),
        ConditionSet(x, x**2 > 2, S.Integers),
        ConditionSet(p, p > 2),
        ImageSet(Lambda(k, 2 * k + 1), S.Integers),
        ImageSet(Lambda(k, 3 - k / 2), S.Naturals),
    ],
    ids=str,
)
def test_sets_hold_what_sympy_says(given):
    expected = [point for point in GRID if given.contains(point) == sp.true]
    for node in (read_hypothesis(given, ["p"]).node, read_space({p: given}).conditions[0]):
        assert [point for point in GRID if meaning(node, p=float(point))] == expected


A, B, C = p > 0, sp.Eq(q, 1), r <= 0


@pytest.mark.parametrize(
    "given",
    [A & B | C, ~(A & B), sp.Xor(A, B, C), sp.Implies(A, B), sp.Equivalent(A, B, C), sp.ITE(A, B, C)]
    + [sp.Contains(p + q, U), ~sp.Contains(p - r, S.Naturals)],
    ids=str,
)
def test_booleans(given):
    node = read_hypothesis(given, ["p", "q", "r"]).node
    for point in product((0, 1), repeat=3):
        truth = given.subs(dict(zip((p, q, r), point, strict=True)))
        assert meaning(node, **dict(zip("pqr", point, strict=True))) == bool(truth)


@pytest.mark.parametrize(
    ("given", "text"),
    [
        (U * FiniteSet(2) * S.Reals, "0 <= p <= 1 and q = 2"),
        (ProductSet(S.Reals, FiniteSet((1, 2))), "q = 1 and r = 2"),
        (FiniteSet(((1, 2), 3)), "p = 1 and q = 2 and r = 3"),
        ({(1, 2, 0.5)}, "p = 1 and q = 2 and r = 0.5"),
        (sp.Contains(p, ConditionSet(q, q > r), evaluate=False), "p > r"),
        (
            sp.SymmetricDifference(ConditionSet(p, p > 0), ConditionSet(q, q > 0), evaluate=False),
            "p > 0 and q <= 0 or p <= 0 and q > 0",
        ),
        (ConditionSet(q, q > r, U), "0 <= q <= 1 and q > r"),
        (ConditionSet((r, p), r > p, U * S.Reals), "0 <= r <= 1 and r > p"),
        (ConditionSet((y, x, k), y > k, S.Reals**3), "p > r"),
        (sp.Union(ConditionSet(q, q > 0), ConditionSet(r, r > 0)), "q > 0 or r > 0"),
        (ProductSet(S.Reals, ConditionSet(q, q > 0), ConditionSet(x, x < 0)), "q > 0 and r < 0"),
    ],
    ids=str,
)
def test_several_coordinates(given, text):
    assert read_hypothesis(given, ["p", "q", "r"]) == read_hypothesis(text, ["p", "q", "r"])


@pytest.mark.parametrize(
    ("given", "cause"),
    [
        (p == 1, "Eq(p, 1)"),
        (sp.Symbol("p", positive=True) > 0, "bare true or false"),
        (U, "name the parameter"),
        (U**3, "dimension 3"),
        (ConditionSet(x, x > 0), "dimension 1"),
        (ConditionSet((p, x), p > x, U * U), "only some"),
        (ProductSet(ConditionSet(q, q > 0), U), "order of the space"),
        (FiniteSet(1, (1, 2)), "mixes"),
        (ImageSet(Lambda(k, k**2), S.Integers), "linear"),
        (S.Rationals, "Rationals"),
        (p, "no condition"),
        ((0, 1), "two ways"),
        ({"p": U}, "dict"),
    ],
    ids=str,
)
def test_refused_hypothesis(given, cause):
    assert cause in refusal(read_hypothesis, given, ["p", "q"])


FACTS = "positive negative nonnegative nonpositive nonzero zero integer even odd"


@pytest.mark.parametrize(
    "assumed",
    [{fact: truth} for fact in FACTS.split() for truth in (True, False)]
    + [{"real": True}, {"finite": True}, {"noninteger": True}]
    + [{}, {"extended_positive": True}, {"integer": True, "positive": True}, {"odd": True, "negative": True}],
    ids=str,
)
def test_assumptions_cut_the_space_and_are_reported(assumed):
    symbol = sp.Symbol("p", **assumed)
    expected = [point for point in GRID if all(getattr(point, f"is_{fact}") == assumed[fact] for fact in assumed)]
    reported = read_formula(sp.sin(symbol, evaluate=False), ["p"]).assumptions
    assert [each.name for each in reported] == ["p"] * (expected != GRID)
    for node in (read_space({symbol: "reals"}).conditions[0], stated.all_of(*[each.condition for each in reported])):
        assert [point for point in GRID if meaning(node, p=float(point))] == expected


def test_a_bound_symbol_passes_its_assumptions_to_its_parameter():
    positive = sp.Symbol("x", positive=True)
    (assumption,) = read_hypothesis(ConditionSet(positive, positive < 1), ["p"]).assumptions
    assert (assumption.name, assumption.wording) == ("p", "positive")


def test_constants():
    assert read_number(sp.exp(2)) == read_number("exp(2)")
    assert "unknown name" in refusal(read_number, x)


@pytest.mark.parametrize("file", ["one_parameter", "several_parameters"])
def test_cases_read_alike_from_text_and_from_sympy(file):
    for case in json.loads((CASES / f"{file}.json").read_text()):
        symbols = {each: sp.Symbol(each, real=True) for each in case["space"]}
        space = read_space(case["space"])
        assert space == read_space({symbols[each]: sp.sympify(text) for each, text in case["space"].items()})
        text = case.get("likelihood") or case["loglikelihood"]
        point = {each: 20 if each == "n" else 0.3 + place / 8 for place, each in enumerate(symbols)}
        first, second = (read_formula(given, space.names).node for given in (text, sp.sympify(text, locals=symbols)))
        assert mpmath.almosteq(meaning(first, **point), meaning(second, **point), 1e-8, 0), text
