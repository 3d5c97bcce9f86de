import math
import subprocess
import sys

import pytest

from exactev.formula import stated
from exactev.formula.graph import FALSE, TRUE, name
from exactev.reading import read_formula, read_hypothesis
from tests.reading.meaning import meaning, refusal

NAMES = ("p", "x", "s", "mu", "n")
POINT = {"p": 0.25, "x": -3, "s": 2, "mu": 5, "n": 4}


def formula(text, names=NAMES):
    return read_formula(text, names).node


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("2p", 0.5),
        ("p(1-p)", 0.1875),
        ("p^2(1-p)^3", 0.25**2 * 0.75**3),
        ("p^{2}[1-p]", 0.25**2 * 0.75),
        ("(1-p)(1+p) s", 1.875),
        ("-x^2", -9),
        ("2^3^2", 512),
        ("s**-1", 0.5),
        ("2^-s^2", 1 / 16),
        ("x² s⁻¹", 4.5),
        ("(1/2)ⁿ", 1 / 16),
        ("pˢ(1-p)ⁿ⁻ˢ", 0.25**2 * 0.75**2),
        ("s²ⁿ + s⁽ⁿ⁺¹⁾ + eˣ", 256 + 32 + math.exp(-3)),
        ("n [1-p] + max(1,500) + max(2, 1, 300)", 803),
        ("n/s/s*x", -3),
        ("n-s-x", 5),
        ("n − s × μ", -6),
        ("2e-3 + 1E2 + .5 + 2. + 1_000", 1102.502),
        ("2e - 3", 2 * math.e - 3),
        ("\ufeff p\u00a0+\n\t1\r\n", 1.25),
        ("ln(s) + log(8, s) + log10(100)", math.log(2) + 5),
        ("e^s E^x", math.exp(-1)),
        ("2π", 2 * math.pi),
        ("√(n) + cbrt(x - 5)", 0),
        ("2|x| + 3|p-1|", 8.25),
        ("||x| - 5|", 2),
        ("|x||s|", 6),
        ("|2(|x| - 4)|s", 4),
        ("-n!", -24),
        ("s^(n-1)!/n!", 64 / 24),
        ("n!^2", 576),
        ("min(x, s, p) + max(x, s) + sign(x) + heaviside(0)", -1.5),
        ("arctan(1) + sin(p)^2 + cos(p)^2", math.pi / 4 + 1),
        ("piecewise((1, x > 0), (s, -5 < x <= 0), (0, otherwise))", 2),
        ("piecewise((1, x > 0), (-∞, True))", -math.inf),
        ("Sum(binomial(n, k), (k, 0, 4))", 16),
        ("sum(k(k+1), k = 1..3) + prod(k, k in 1..4) + sum(k, k, 2, 1)", 44),
        ("Sum(j, (j, 1, k), (k, 1, 3))", 10),
        ("sum(n, n = 1..3) + n", 10),
        ("Rational(1, 4) + choose(5, 2) + rf(s, 3) + ff(n, 2)", 46.25),
        ("CRootOf(y**3 - 3*y + 1, 1)", 2 * math.cos(4 * math.pi / 9)),
        ("LambertW(-2*exp(-2), -1)", -2),
    ],
)
def test_formula(text, expected):
    assert float(meaning(formula(text), **POINT)) == pytest.approx(expected, rel=1e-12, abs=1e-12)


def test_decimals_are_exact_and_nothing_is_simplified():
    assert formula("0.7") == formula("7/10")
    assert formula("0.1 + 0.2") == formula("3e-1")
    assert formula("x/x") == stated.divide(name("x"), name("x"))
    assert formula("0*log(x)").names == {"x"}


@pytest.mark.parametrize("word", ["lambda", "beta", "gamma", "N", "E", "e", "pi", "I", "S", "OR", "R", "inf", "is"])
def test_declared_names_win(word):
    assert meaning(formula(f"2{word}*(1 - {word})^2", [word]), **{word: 3}) == 24
    assert meaning(read_hypothesis(f"{word} > 2", [word]).node, **{word: 3})


def test_greek_letters_are_their_names():
    assert formula("λ σ μ₁ µ", ["lambda", "sigma", "mu1", "mu"]).names == {"lambda", "sigma", "mu1", "mu"}
    assert formula("Γ(γ)", ["gamma"]) == stated.gamma(name("gamma"))


@pytest.mark.parametrize(
    ("text", "one", "other"),
    [
        ("1/2p", "(1/2)*p", "1/(2*p)"),
        ("x^2/2s^2", "(x^2/2)*s^2", "x^2/(2*s^2)"),
        ("1 + n/s(1-p)", "(n/s)*(1-p)", "n/(s*(1-p))"),
        ("e^-2x", "(e^-2)*x", "e^(-2*x)"),
        ("2**2n", "(2^2)*n", "2^(2*n)"),
        ("gamma(x)", "gamma*(x)", "Gamma(x)"),
        ("|2|x|-1|", "|a|*b*|c|", "|a*|b|*c|"),
        ("n!!", "(n!)!", "double factorial"),
    ],
)
def test_both_readings_are_shown(text, one, other):
    message = refusal(formula, text, [*NAMES, "gamma"])
    assert one in message and other in message


@pytest.mark.parametrize(
    ("text", "position", "cause"),
    [
        ("", 1, "text ends"),
        ("p^9*(1-q)", 8, "unknown name 'q'"),
        ("p*(1-p", 3, "never closed"),
        ("p*(1-p]", 7, "brackets"),
        ("p + * 2", 5, "unexpected '*'"),
        ("mu1", 1, "Did you mean mu?"),
        ("2 + ps", 5, "Did you mean p*s?"),
        ("Exp(x)", 1, "Did you mean exp?"),
        ("besselj(0, x)", 1, "unknown function"),
        ("sin x", 1, "sin(x)"),
        ("1 + exp(x, 2)", 5, "takes 1 argument"),
        ("0,5*p", 2, "decimals with a point"),
        ("1 000", 3, "operator is missing"),
        ("1.5.3", 4, "operator is missing"),
        ("p + oo", 5, "oo is no value"),
        ("p*(p > 0)", 4, "piecewise"),
        ("Sum(k, (k, 1, n))", 1, "whole numbers"),
        ("Sum(k, (k, 1, oo))", 15, "finite"),
        ("Sum(k, (k, 5, 1))", 1, "backwards"),
        ("LambertW(x, 1)", 1, "branches"),
        ("CRootOf(y^2 + 1, 0)", 1, "not real"),
        ("__import__('os')", 12, "unexpected"),
        ("(1).__class__", 4, "unexpected"),
    ],
)
def test_errors_give_cause_and_position(text, position, cause):
    message = refusal(formula, text)
    assert message.startswith(f"at position {position}:") and cause in message


GRID = [-2, -1, 0, 0.5, 1, 2, 3]


@pytest.mark.parametrize(
    ("text", "members"),
    [
        ("0 < p <= 1 or p = 3", [0.5, 1, 3]),
        ("2 > p ≥ 0 and p ≠ 1", [0, 0.5]),
        ("not p > 0 and p == -1 or p > 2", [-1, 3]),
        ("not (p > 0 or p < -1)", [-1, 0]),
        ("(p < -1) | (p > 0) & ~(p > 1)", [-2, 0.5, 1]),
        ("|p| <= 1/2", [0, 0.5]),
        ("p in [0, 1/2)", [0]),
        ("2p - 1 ∈ (-1, 1]", [0.5, 1]),
        ("p not in {1, 2} U (-oo, 0)", [0, 0.5, 3]),
        ("p ∉ integers", [0.5]),
        ("p/2 is an integer", [-2, 0, 2]),
        ("p is not an integer or p > 2", [0.5, 3]),
        ("[0, 1/2)", [0]),
        ("(0, 2)", [0.5, 1]),
        ("0..2", [0, 1, 2]),
        ("-oo..-1", [-2, -1]),
        ("{0.5, 2..oo}", [0.5, 2, 3]),
        ("{}", []),
        ("[0, 1] or [3, ∞]", [0, 0.5, 1, 3]),
        ("ℝ \\ {0} \\ [1, 2]", [-2, -1, 0.5, 3]),
        ("reals - naturals0", [-2, -1, 0.5]),
        ("(integers ∩ [0, 1]) ∪ {3}", [0, 1, 3]),
        ("Interval.Lopen(0, 1)", [0.5, 1]),
        ("Range(3, -2, -2)", [-1, 1, 3]),
        ("And(Ne(p, 0), Implies(p > 0, p > 2))", [-2, -1, 3]),
        ("-oo < p < 0", [-2, -1]),
        ("log(abs(p)) > -oo", [-2, -1, 0.5, 1, 2, 3]),
        ("-log(abs(p)) = oo", [0]),
        ("oo > -log(abs(p))", [-2, -1, 0.5, 1, 2, 3]),
    ],
)
def test_hypothesis(text, members):
    node = read_hypothesis(text, ["p"]).node
    assert [p for p in GRID if meaning(node, p=p)] == members
    assert [p for p in GRID if not meaning(stated.opposite(node), p=p)] == members


def test_infinite_sides():
    assert read_hypothesis("p < oo", ["p"]).node == TRUE
    assert read_hypothesis("p^2 + 1 <= -oo", ["p"]).node == FALSE
    assert read_hypothesis("1/p < oo", ["p"]).node.names == {"p"}  # it still has no value at 0


@pytest.mark.parametrize(
    ("text", "same"),
    [
        ("[0, 1] x (2, 3]", "0 <= p <= 1 and 2 < q <= 3"),
        ("[0, 1]^2", "0 <= p <= 1 and 0 <= q <= 1"),
        ("{(0, 1), (1, 0)}", "p = 0 and q = 1 or p = 1 and q = 0"),
        ("(q, p) in {1} × reals", "q = 1"),
    ],
)
def test_several_coordinates(text, same):
    assert read_hypothesis(text, ["p", "q"]) == read_hypothesis(same, ["p", "q"])


def test_constants_are_no_coordinates():
    assert read_hypothesis("[c, 1]", ["p"], constants=["c"]) == read_hypothesis("c <= p <= 1", ["p", "c"])


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("true", "bare true or false"),
        ("(False)", "bare true or false"),
        ("[0, 1]", "name the parameter"),
        ("p", "write a relation"),
        ("p = 0 or 1", "write a relation"),
        ("p not in [0, 1] or [2, 3]", "name its parameter"),
        ("0 < p, q < 1", '"and"'),
        ("p > 0 AND q > 0", "Did you mean and?"),
        ("p < 0.2 | p > 0.5", '"or"'),
        ("p != q != 1", "two ways"),
        ("p in [0, 1] U [2, 3] \\ {1}", "two ways"),
        ("0 < p in [0, 1]", "chained"),
        ("p in [1, 2, 3]", "{1, 2, 3}"),
        ("p in {1, 2, ...}", "1..oo"),
        ("p in 0.5..2", "whole numbers"),
        ("p in integer", "Did you mean integers?"),
        ("(p, q) in [0, 1]", "dimension"),
        ("p > 5%", "0.05"),
    ],
)
def test_refused_hypothesis(text, cause):
    assert cause in refusal(read_hypothesis, text, ["p", "q"])


def test_text_does_not_import_sympy():
    script = """
import sys
from exactev.reading import *
read_space(read_space_text("p in [0, 1]"))
read_formula("p^2 sum(k, k = 1..3) CRootOf(x^3 - 2, 0)", ["p"])
read_hypothesis({0.5}, ["p"]), read_hypothesis("p > 1/2", ["p"]), read_number("exp(2)"), read_rational(0.5)
sys.exit("sympy" in sys.modules)
"""
    assert subprocess.run([sys.executable, "-c", script], check=False).returncode == 0


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("n in {500, 1,000}", "thousands separators"),
        ("n in {500, 1,500}", "thousands separators"),
        ("n in {1,000}", "thousands separators"),
        ("n in [1,000]", "thousands separators"),
        ("p in {0,25, 0,5}", "decimals with a point"),
        ("max(n, 2,500) > 1", "thousands separators"),
        ("mu[n] > 0", "subscript"),
        ("mu{n} > 0", "subscript"),
        ("(x)ₙ > 0", "subscript"),
        ("x⁺ > 0", "superscript"),
    ],
)
def test_what_reads_two_ways_is_refused(text, cause):
    assert cause in refusal(read_hypothesis, text, NAMES)
