"""Closed forms with numbers put in, against the engine's answers for those numbers."""

import random
from contextlib import suppress
from functools import partial

import pytest
import sympy

from exactev import InvalidInput, Likelihood, Undefined

POSITIVE, HALVES = "(0, oo)", ["1/2", 1, 2, 3]
SHARES, REALS = ["1/4", "1/2", "3/4"], [-1, 0, "1/2", 1]
NORMAL = "sigma^(-n) * exp(-((n - 1)*v + n*(m - mu)^2) / (2*sigma^2))"

# The formula, the space, and each constant's set with a few values. So few values often meet on a boundary.
FAMILIES = {
    "binomial": (
        "binomial(n, k) * p^k * (1 - p)^(n - k)",
        {"p": "[0, 1]"},
        {"n": ("1..oo", [1, 2, 4]), "k": ("0..n", [0, 1, 2, 4]), "c": ("(0, 1)", SHARES)},
    ),
    "binomial, any cut": (
        "p^k * (1 - p)^(n - k)",
        {"p": "[0, 1]"},
        {"n": ("0..oo", [0, 1, 2]), "k": ("0..n", [0, 1, 2]), "c": ("reals", [*REALS, 2])},
    ),
    "poisson": (
        "(t*p)^k * exp(-t*p) / factorial(k)",
        {"p": "[0, oo)"},
        {"t": (POSITIVE, HALVES), "k": ("0..oo", [0, 1, 2]), "c": (POSITIVE, HALVES)},
    ),
    "log rate": (
        "exp(k*p - n*exp(p))",
        {"p": "reals"},
        {"n": ("1..oo", [1, 2]), "k": ("0..oo", [0, 1, 2]), "c": ("reals", REALS)},
    ),
    "negative binomial": (
        "binomial(k + r - 1, k) * p^r * (1 - p)^k",
        {"p": "(0, 1]"},
        {"r": ("1..oo", [1, 3]), "k": ("0..oo", [0, 1, 3]), "c": ("(0, 1)", SHARES)},
    ),
    "gamma rate": (
        "p^a * x^(a - 1) * exp(-p*x) / gamma(a)",
        {"p": POSITIVE},
        {"a": (POSITIVE, HALVES), "x": (POSITIVE, HALVES), "c": (POSITIVE, HALVES)},
    ),
    "exponential mean": (
        "exp(-s/p) / p^n",
        {"p": POSITIVE},
        {"n": ("1..oo", [1, 2]), "s": ("[0, oo)", [0, 1, 2]), "c": (POSITIVE, HALVES)},
    ),
    "pareto": (
        "p^n * x^(n*p) / g^(p + 1)",
        {"p": POSITIVE},
        {"n": ("1..oo", [1, 2]), "x": (POSITIVE, [1, 2]), "g": ("[x^n, oo)", [1, 4, 9]), "c": (POSITIVE, HALVES)},
    ),
    "normal mean": (
        "exp(-n*(m - p)^2 / (2*s^2))",
        {"p": "reals"},
        {"n": ("1..oo", [1, 3]), "s": (POSITIVE, HALVES), "m": ("reals", REALS), "c": ("reals", REALS)},
    ),
    "normal spread": (
        "p^(-4) * exp(-3*s^2 / (2*p^2))",
        {"p": POSITIVE},
        {"s": (POSITIVE, HALVES), "c": (POSITIVE, ["sqrt(3)", "sqrt(3)/2", 1])},
    ),
    "uniform": (
        "piecewise((p^(-n), p >= m), (0, true))",
        {"p": POSITIVE},
        {"n": ("1..oo", [1, 3]), "m": (POSITIVE, HALVES), "c": (POSITIVE, HALVES)},
    ),
    "normal, unknown variance": (
        NORMAL.replace("mu", "p"),
        {"p": "reals", "sigma": POSITIVE},
        {"n": ("2..oo", [2, 5]), "v": ("[0, oo)", [0, 1, 2]), "m": ("reals", REALS), "c": ("reals", REALS)},
    ),
    "normal, unknown mean": (
        NORMAL.replace("sigma", "p"),
        {"mu": "reals", "p": POSITIVE},
        {"n": ("2..oo", [2, 5]), "v": (POSITIVE, [2, 5]), "m": ("reals", REALS), "c": (POSITIVE, HALVES)},
    ),
}
QUESTIONS = [
    ("weight", ["p > c"], {}),
    ("weight", ["p != c"], {}),
    ("weight", ["c/2 < p <= c"], {}),
    ("weight", ["p = c", "p = 1/2"], {}),
    ("weight", ["p < c"], {"given": "p >= 1/2"}),
    ("supremum", ["p <= c"], {}),
    ("likeliness", ["p >= c"], {}),
    ("necessity", ["p > c"], {}),
]


def trials(f, declared, count, seed):
    """Values for the constants, each with the likelihood that they give."""
    chooser, seen = random.Random(seed), []
    while len(seen) < count:
        values = {name: chooser.choice(choices) for name, (_, choices) in declared.items()}
        try:
            seen.append((values, f.subs(values)))
        except InvalidInput as refusal:
            assert "outside what was declared" in str(refusal)
    return seen


def with_numbers(hypothesis, values):
    return hypothesis.replace("c", f"({values['c']})")


def check(answer, values, ask_numbers):
    through_sympy = answer.exact.subs({name: sympy.S(value) for name, value in values.items()})
    try:
        expected = ask_numbers()
    except Undefined:
        assert through_sympy is sympy.nan, values
        with pytest.raises(Undefined):
            answer.subs(values)
        return
    expected = float(getattr(expected, "value", expected))
    assert float(answer.subs(values)) == pytest.approx(expected, rel=1e-12, abs=0), values
    through_sympy = sympy.expand_log(through_sympy)  # or log(4) - 2 log(2) rounds to a tiny number, not to 0
    assert float(through_sympy) == pytest.approx(expected, rel=1e-12, abs=0), values


def check_family(family, questions, count):
    formula, space, declared = FAMILIES[family]
    f = Likelihood(formula, space, constants={name: where for name, (where, _) in declared.items()}, timeout=None)
    for method, hypotheses, options in questions:
        answer = getattr(f, method)(*hypotheses, **options)
        for values, numeric in trials(f, declared, count, f"{family} {method} {hypotheses}"):
            filled = [with_numbers(hypothesis, values) for hypothesis in hypotheses]
            check(answer, values, partial(getattr(numeric, method), *filled, **options))


@pytest.mark.parametrize("family", FAMILIES)
def test_numbers_put_in_give_the_numeric_answer(family):
    """Each family meets the first question, and one of the others in turn."""
    place = list(FAMILIES).index(family)
    check_family(family, [QUESTIONS[0], QUESTIONS[-1 - place % (len(QUESTIONS) - 1)]], 6)


def defined(answers, values):
    """The rows of answers that have a value for these constants, as floats."""
    rows = []
    for row in answers:
        with suppress(Undefined):
            rows.append([float(each.subs(values)) for each in row])
    return rows


def assert_rows_agree(found, expected):
    assert found == [pytest.approx([float(each) for each in row], rel=1e-12) for row in expected]


SHAPES = {
    "two peaks": ("exp(a*p^2 - p^4)", {"p": "reals"}, {"a": ("reals", REALS), "c": ("reals", REALS)}),
    "a jump": (
        "piecewise((a*p, p < 1/2), (1 - p, true))",
        {"p": "[0, 1]"},
        {"a": (POSITIVE, HALVES), "c": ("(0, 1)", SHARES)},
    ),
    "whole numbers": (
        "exp(-(p - x)^2)",
        {"p": "0..oo"},
        {"x": ("reals", ["1/2", "3/2", "7/4", -1]), "c": ("0..oo", [0, 1, 2])},
    ),
    **{family: FAMILIES[family] for family in ("binomial", "uniform", "normal, unknown mean")},
}


@pytest.mark.parametrize("family", SHAPES)
def test_maximizers_are_the_numeric_ones(family):
    formula, space, declared = SHAPES[family]
    f = Likelihood(formula, space, constants={name: where for name, (where, _) in declared.items()}, timeout=None)
    points = [point.values() for point in f.supremum("p != c").maximizers]
    for values, numeric in trials(f, declared, 10, family):
        expected = numeric.supremum(with_numbers("p != c", values))
        if expected.isolated:
            assert_rows_agree(defined(points, values), [point.values() for point in expected.maximizers])


@pytest.mark.parametrize("family", ["binomial", "poisson", "uniform", "normal mean", "normal, unknown mean"])
def test_likelihood_sets_are_the_numeric_ones(family):
    formula, space, declared = FAMILIES[family]
    f = Likelihood(formula, space, constants={name: where for name, (where, _) in declared.items()}, timeout=None)
    ends = [(piece.lower, piece.upper) for piece in f.likelihood_set(6, of="p").pieces]
    for values, numeric in trials(f, declared, 3, family):
        expected = numeric.likelihood_set(6, of="p").pieces
        assert_rows_agree(defined(ends, values), [(piece.lower, piece.upper) for piece in expected])
