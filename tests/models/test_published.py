"""The reference cases give the same answers through the models."""

import json
import math
import re
from fractions import Fraction
from pathlib import Path

import pytest

from exactev import models as m

CASES = {
    case["id"]: case
    for path in (Path(__file__).parents[1] / "cases").glob("*_parameter*.json")
    for case in json.loads(path.read_text(encoding="utf-8"))
}
SLEEP = [0.7, -1.6, -0.2, -1.2, -0.1, 3.4, 3.7, 0.8, 0, 2]
HOURS = [3, 5, 7, 18, 43, 85, 91, 98, 100, 130, 230, 487]
LINKAGE = [125, 18, 20, 34], ["(2+t)/4", "(1-t)/4", "(1-t)/4", "t/4"], {"t": "[0, 1]"}


def challenger():
    rows = re.findall(r"\((\d)\*\(a\+(\d+)\*b\)", CASES["challenger"]["loglikelihood"])
    failed, temperature = zip(*rows, strict=True)
    return m.logistic(failed, {"b": temperature})


def budworm():
    dead = [1, 4, 9, 13, 18, 20, 0, 2, 6, 10, 12, 16]
    return m.logistic(dead, {"sex": ["M"] * 6 + ["F"] * 6, "dose": [*range(6)] * 2}, trials=20)


def two_coins():
    density = "(a^x*(1-a)^(10-x) + b^x*(1-b)^(10-x))/2"
    return m.iid(density, [5, 9, 8, 4, 7], {"a": "[0, 1]", "b": "[0, 1]"})


WEIGHTS = {
    "nine_of_seventeen": lambda: m.binomial(9, 17).weight("p > 0.2"),
    "nine_of_seventeen_given": lambda: m.binomial(9, 17).weight("p > 0.2", given="p <= 0.4"),
    "huge_binomial": lambda: m.binomial(5_130_000, 10**7).weight("p > 1/2"),
    "linkage_weight": lambda: m.multinomial(*LINKAGE).weight("t > 1/4", "t = 1/4"),
    "capture_recapture": lambda: m.capture_recapture(10, 8, 3).weight("N <= 40"),
    "exact_tie_cauchy": lambda: m.cauchy([0, 3], scale=1).weight("loc < 3/2"),
    "laplace_kink": lambda: m.laplace([0, 0, 1], scale=1).weight("loc < 1/2"),
    "uniform_touches_support": lambda: m.uniform([1, 2, 0.5], lower=0).weight("upper <= 2", "upper > 3"),
    "uniform_two_ends": lambda: m.uniform([1, 2, 4]).weight("lower + upper = 0"),
    "gamma_shape": lambda: m.gamma([1, 2, 4], scale=1).weight("shape < 2"),
    "correlation_two_modes": lambda: m.standard_correlation(n=5, u=4, v=0).weight("rho != 0"),
    "hardy_weinberg_curve": lambda: m.multinomial([3, 2, 5]).weight("p2^2 = 4*p1*p3"),
    "logistic_complete_separation": lambda: m.logistic([0, 1], {"b": [-1, 1]}).weight("b > 0"),
    "sleep": lambda: m.normal(SLEEP).weight("mu != 0"),
    "ecmo": lambda: m.two_binomials(28, 29, 6, 10).weight("p1 > p2"),
    "two_coins": lambda: two_coins().weight("a != b"),
    "challenger": lambda: challenger().weight("b < 0"),
}
SETS = {
    "nine_of_seventeen_set": lambda: m.binomial(9, 17).likelihood_set(8),
    "binomial_support_2": lambda: m.binomial(18, 23).likelihood_set(support=2),
    "aircondit_set": lambda: m.exponential(HOURS).likelihood_set(8),
    "two_pieces": lambda: m.cauchy([-10, 10], scale=1).likelihood_set(8),
    "sleep_set": lambda: m.normal(SLEEP).likelihood_set(support=2, of="mu"),
    "budworm_slope": lambda: budworm().likelihood_set(confidence=0.95, of="dose"),
}


def agrees(value, reference):
    return abs(Fraction(value.decimal(28)) / Fraction(reference) - 1) < Fraction(1, 10**25)


@pytest.mark.parametrize("case", WEIGHTS)
def test_weight(case):
    weight = WEIGHTS[case]()
    assert agrees(weight, CASES[case]["answer"])
    assert CASES[case]["need"] != "exact" or weight.exact is not None


@pytest.mark.parametrize("case", SETS)
def test_likelihood_set(case):
    for piece, (lower, upper) in zip(SETS[case]().pieces, CASES[case]["answer"], strict=True):
        assert agrees(piece.lower, lower)
        assert agrees(piece.upper, upper)


def test_conditional_odds_ratio():
    (best,) = m.conditional_odds_ratio([[2, 7], [8, 2]]).supremum().maximizers
    assert agrees(best["psi"], CASES["conditional_odds_ratio"]["maximizer"]["psi"])


def test_weibull_without_a_maximum():
    f = m.weibull([13467, 13760, 12011, 7798, 7928], censored=[True, False, True, True, True])
    assert float(f.supremum().value) == math.inf


def test_models_multiply():
    both = m.binomial(4, 9) * m.binomial(5, 8)
    assert agrees(both.weight("p > 0.2"), CASES["nine_of_seventeen"]["answer"])
