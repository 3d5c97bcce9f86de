from decimal import Decimal
from fractions import Fraction
from types import SimpleNamespace

import mpmath
import numpy as np
import pytest
import sympy
from flint import fmpq, fmpz

from exactev.formula.graph import INFINITY, MINUS_INFINITY, PI, TRUE, number
from exactev.reading import canonical_name, read_hypothesis, read_number, read_rational, read_space, read_space_text
from tests.reading.meaning import meaning, refusal


@pytest.mark.parametrize(
    ("given", "condition"),
    [
        ("[0, 1]", "0 <= p <= 1"),
        ("(0, oo)", "p > 0"),
        ("[-inf, pi]", "p <= pi"),
        ("integers", "p is an integer"),
        ("3..oo", "p is an integer and p >= 3"),
        ("{0.3, 0.9}", "p = 3/10 or p = 9/10"),
        ({0.9, Fraction(3, 10), "1/2"}, "p = 0.3 or p = 0.5 or p = 0.9"),
        (range(10**30), "p is an integer and 0 <= p <= 10^30 - 1"),
    ],
)
def test_sets_of_a_space(given, condition):
    assert read_space({"p": given}).conditions == (read_hypothesis(condition, ["p"]).node,)


@pytest.mark.parametrize("given", [range(1, 9, 3), range(7, -3, -4), range(3, 3), range(4, 1), range(2, 3, 5)], ids=str)
def test_python_ranges(given):
    (node,) = read_space({"n": given}).conditions
    assert [n for n in range(-12, 12) if meaning(node, n=n)] == sorted(given)


def test_order_and_names():
    space = read_space({"σ": "(0, oo)", sympy.Symbol("μ"): "reals"})
    assert space.names == ("sigma", "mu") and space.conditions[1] == TRUE
    assert canonical_name("λ₀") == "lambda0"


def test_sets_may_mention_constants():
    n = sympy.Symbol("n", integer=True)
    space = read_space({"k": sympy.Range(1, n + 1)}, constants=["n"])
    assert [k for k in range(6) if meaning(space.conditions[0], k=k, n=3)] == [1, 2, 3]
    assert [each.name for each in space.assumptions] == ["n"]


@pytest.mark.parametrize(
    ("space", "cause"),
    [
        ({}, "no parameter"),
        ("p in [0, 1]", "maps each parameter"),
        ({"p": (0, 1)}, "two ways"),
        ({"p": [0, 1]}, "two ways"),
        ({"p": None}, "in the set of p"),
        ({"p": "real"}, "Did you mean reals?"),
        ({"p": "0 < p < 1"}, "a set is needed"),
        ({"p": "[0, p]"}, "unknown name"),
        ({"p": "[0, 1]^2"}, "dimension"),
        ({"a": "reals", "b": "[a, oo)"}, "where="),
        ({"mu": "reals", "μ": "reals"}, "twice"),
        ({1: "reals"}, "Symbol"),
        ({" ": "reals"}, "empty name"),
    ],
)
def test_refused_space(space, cause):
    assert cause in refusal(read_space, space)


@pytest.mark.parametrize(
    ("text", "space"),
    [
        ("p in [0,1], q in (0, oo)", {"p": "[0,1]", "q": "(0, oo)"}),
        (" p, q in [0, 1) ; μ ∈ reals and n: 1..oo ", {"p": "[0, 1)", "q": "[0, 1)", "mu": "reals", "n": "1..oo"}),
        ("OR in {1, 2} U (3, 4]", {"OR": "{1, 2} U (3, 4]"}),
    ],
)
def test_space_text(text, space):
    assert list(read_space_text(text).items()) == list(space.items())


@pytest.mark.parametrize("text", ["", "p", "p in", "p,", "0 < p < 1", "p in [0, 1", "p in 0, 1]", "p in R, p in Z"])
def test_refused_space_text(text):
    assert "at position" in refusal(read_space_text, text)


@pytest.mark.parametrize(
    "tenth",
    [0.1, np.float64(0.1), np.float32(0.1), np.float16(0.1), Fraction(1, 10), Decimal("1E-1"), fmpq(1, 10)]
    + ["0.1", " +1/10 ", ".10", "1e-1", sympy.Rational(1, 10), sympy.Float(0.1)],
    ids=repr,
)
def test_a_tenth(tenth):
    assert read_rational(tenth) == fmpq(1, 10)
    assert read_number(tenth) == number(fmpq(1, 10))


def test_other_numbers():
    assert read_rational(1 / 3) == read_rational(sympy.Float(1 / 3)) == fmpq(3333333333333333, 10**16)
    assert read_rational(5e-324) == fmpq(5, 10**324)
    assert [read_rational(each) for each in (np.uint8(200), "−2", True, np.False_)] == [200, -2, 1, 0]
    assert read_rational(mpmath.mpf(-3) / 8) == fmpq(-3, 8)
    assert read_rational("9" * 5000) == read_rational(10**5000 - 1) == fmpz(10) ** 5000 - 1
    assert read_number(SimpleNamespace(node=PI)) is PI


@pytest.mark.parametrize(
    "cell", ["", "NA", "1,5", "2020-01-02", "1/2/2020", "1/0", "pi", np.nan, np.inf, Decimal("NaN"), None, 1j, sympy.pi]
)
def test_refused_cell(cell):
    assert refusal(read_rational, cell)


@pytest.mark.parametrize("infinity", ["oo", np.inf, sympy.oo, Decimal("Infinity"), mpmath.inf], ids=repr)
def test_infinity_is_read_only_on_request(infinity):
    assert "finite" in refusal(read_number, infinity)
    assert read_number(infinity, infinite=True) == INFINITY
    assert read_number("-oo" if infinity == "oo" else -infinity, infinite=True) == MINUS_INFINITY
