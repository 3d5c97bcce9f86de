"""Data in every form are read exactly, and bad data are named."""

import re
from decimal import Decimal
from fractions import Fraction

import numpy as np
import pandas as pd
import pytest

from exactev import InvalidInput
from exactev import models as m
from exactev.models.numbers import read_numbers


def exactly(numbers):
    return [Fraction(numerator, numbers.denominator) for numerator in numbers.numerators.tolist()]


def test_floats_are_their_shortest_decimals():
    random = np.random.default_rng(0)
    landmarks = np.array([2.0**k for k in range(-40, 60)] + [10.0**k for k in range(-12, 24)])
    floats = np.concatenate(
        [
            random.normal(size=20_000) * 10.0 ** random.integers(-10, 16, 20_000),
            *[np.round(random.normal(size=500) * 1000, places) for places in range(14)],
            random.integers(1, 2**53, 5000) / 2.0 ** random.integers(8, 70, 5000),
            random.integers(1, 2**20, 5000) / 2.0 ** random.integers(8, 40, 5000),
            *[landmarks, np.nextafter(landmarks, 0), np.nextafter(landmarks, np.inf), [0, -0.0, 0.1 + 0.2]],
        ]
    )
    assert exactly(read_numbers("x", floats)) == [Fraction(repr(value)) for value in floats.tolist()]


@pytest.mark.parametrize(
    "data",
    [
        [0.1, 2, -3.5],
        ["0.10", "2e0", "-7/2"],
        (Fraction(1, 10), np.int8(2), Decimal("-3.5")),
        np.array([0.1, 2, -3.5], dtype=np.float32),
        np.array([".1", "+2.", "-3.5"]),
        pd.Series([0.1, 2, -3.5], index=[7, 5, 3]),
        pd.Series([0.1, 2, -3.5], dtype="Float64"),
        pd.Series([0.1, 2, -3.5], dtype="float32"),
        np.ma.array([0.1, 2, -3.5]),
    ],
)
def test_forms_of_a_column(data):
    assert exactly(read_numbers("x", data)) == [Fraction(1, 10), 2, Fraction(-7, 2)]


@pytest.mark.parametrize("size", [2**31, 2**62, 2**63, 10**30])
def test_sums_do_not_overflow(size):
    (best,) = m.normal([size - 1, size - 3, size - 2]).supremum().maximizers
    assert best["mu"] == size - 2
    assert best["sigma"] * best["sigma"] == Fraction(2, 3)


def test_tables_from_pandas():
    frame = pd.DataFrame({"a": [2, 8], "b": [7, 2], "c": [1, 4]})
    labels = m.contingency(row=[1, 1, 1, 2, 2, 2], column=list("abcabc"), counts=[2, 7, 1, 8, 2, 4])
    assert m.contingency(frame).weight("association") == labels.weight("association")
    assert m.contingency(frame.to_numpy()).formula == m.contingency(frame).formula
    assert m.logistic([0, 1], frame[["a"]]).names == ("intercept", "a")


def test_a_row_seen_no_times_does_not_bound_the_support():
    assert m.uniform([1, 2, 9], counts=[1, 1, 0], lower=0).supremum().maximizers[0]["upper"] == 2


def test_where_cuts_the_space():
    assert m.binomial(9, 17, where="p <= 1/2").supremum().maximizers[0]["p"] == Fraction(1, 2)


def test_cells_are_never_negative():
    f = m.multinomial([2, 2, 2], ["p", "q", "1-p-q"], {"p": "[0, 1]", "q": "[0, 1]"})
    assert f.supremum().value == Fraction(90, 3**6)


REFUSED = [
    (lambda: m.normal([1, None]), "x, row 2: the value is missing"),
    (lambda: m.normal(np.array([1, 2, np.nan])), "row 3: the value is missing"),
    (lambda: m.normal(pd.Series([1, None], dtype="Int64")), "row 2: the value is missing"),
    (lambda: m.normal(np.ma.array([1, 2], mask=[0, 1])), "row 2: the value is missing"),
    (lambda: m.normal([1, np.inf]), "row 2: 'inf' is not a finite number"),
    (lambda: m.normal([1, 2j]), "row 2: an object of type complex"),
    (lambda: m.normal(np.array([1, 2], dtype="m8[ns]")), "row 1: an object of type timedelta64"),
    (lambda: m.normal([]), "x is empty"),
    (lambda: m.normal({1, 2}), "must be one column"),
    (lambda: m.normal(np.ones((2, 2))), "must be one column"),
    (lambda: m.normal(["1e-99999"] + ["1"] * 10_000), "too long a common denominator"),
    (lambda: m.normal([1, 2], n=2), "either the data"),
    (lambda: m.normal(n=3, mean=0, sd=-1), "sd: -1 is impossible"),
    (lambda: m.normal([1, 2], sigma=0), "sigma cannot be held at 0"),
    (lambda: m.normal([1, 2], sigm=1), "Did you mean sigma?"),
    (lambda: m.normal([1, 2], counts=[0, 0]), "no data"),
    (lambda: m.binomial(18, 17), "k: 18 is impossible: it is more than the number of trials, n = 17"),
    (lambda: m.binomial([1, 6], 5), "k, row 2: 6 is impossible"),
    (lambda: m.binomial(6, [7, 5]), "n = 5"),
    (lambda: m.binomial(1.5, 5), "whole number"),
    (lambda: m.binomial(1, 5, p=0.5), "every parameter is held fixed"),
    (lambda: m.two_binomials(1, 5, 1, 5, p1=0), "zero throughout"),
    (lambda: m.geometric([1, 0]), "row 2: 0 is impossible"),
    (lambda: m.poisson([1, 2], [1, -1]), "exposure, row 2: -1 is impossible"),
    (lambda: m.paired([1, 2], [1, 2, 3]), "x has 2 rows and y has 3"),
    (lambda: m.capture_recapture(3, 8, 4), "recaptured: 4 is impossible"),
    (lambda: m.weibull([1, -2.5]), "x, row 2: -2.5 is impossible"),
    (lambda: m.weibull([1, 0]), "x, row 2: 0 is impossible"),
    (lambda: m.weibull([1, 2], censored=[0, 2]), "censored, row 2: 2 is impossible"),
    (lambda: m.beta([0.5, 1]), "row 2: 1 is impossible"),
    (lambda: m.uniform([1, -1], lower=0), "row 2: -1 is impossible: it lies below lower = 0"),
    (lambda: m.pareto([3, 1], scale=2), "row 2: 1 is impossible"),
    (lambda: m.pareto([1, 3, 1], censored=[1, 0, 0], scale=2), "row 3: 1 is impossible"),
    (lambda: m.one_way([1, 2, 3], ["a", None, "b"]), "group, row 2: the value is missing"),
    (lambda: m.one_way([1, 2, 3], ["a", "b", "A."]), "row 3: 'A.' and 'a' may be one label"),
    (lambda: m.correlation([1, 1], [1, 2]), "every value of x is the same"),
    (lambda: m.logistic([0, 2], {"x": [1, 2]}), "y, row 2: 2 is impossible"),
    (lambda: m.logistic([0, 1], {"x": ["1", "two"]}), "x, row 2: 'two' is not"),
    (lambda: m.linear([0, 1], {"sigma": [1, 2]}), "two parameters would be named sigma"),
    (lambda: m.multinomial([1, 2], ["t", "1 - t/2"], {"t": "[0, 1]"}), "must add up to 1"),
    (lambda: m.contingency([[1, 2], [3]]), "all of one length"),
    (lambda: m.contingency([[1, 2], [3, -4]]), "-4 is impossible"),
    (lambda: m.iid("2*x/t^2", [-1, -2], {"t": "(0, oo)"}), "the likelihood is negative"),
    (lambda: m.iid("exp(-x/t)/t", [1, -2], {"t": "(0, oo)"}, support="[0, oo)"), "row 2: with the value -2"),
    (lambda: m.iid("t", [1], {"t": "(0, oo)"}), "does not mention x"),
]


@pytest.mark.parametrize(("call", "message"), REFUSED, ids=[message for _, message in REFUSED])
def test_bad_data_are_named(call, message):
    with pytest.raises(InvalidInput, match=re.escape(message)):
        call()


@pytest.mark.parametrize(
    ("model", "shown"),
    [
        (lambda: m.poisson([1, 2, 4]), "rate^7*exp(-3*rate)/48 for"),
        (lambda: m.normal([1, 3], sigma=1), "exp(-(2*(mu - 2)^2 + 2)/2)/(2*pi) for"),
        (lambda: m.uniform([1, 2, 4], lower=0), "piecewise((1/upper^3, upper >= 4), (0, true)) for"),
        (lambda: m.pareto([1, 2, 4], scale=1), "shape^3*exp(sum(log(x[i]), i = 1..3)*(-shape - 1)) where"),
    ],
)
def test_a_fixed_value_leaves_no_clutter_in_the_formula(model, shown):
    assert repr(model()).startswith(f"Likelihood({shown}")
