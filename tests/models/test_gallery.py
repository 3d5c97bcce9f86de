"""The gallery's answers agree with plain floating-point ones."""

import re

import numpy as np
import pandas as pd
import pytest
from scipy import optimize, special, stats


def top(log_likelihood, start):
    options = {"xatol": 1e-10, "fatol": 1e-12, "maxiter": 5000}
    return -optimize.minimize(lambda v: -np.sum(log_likelihood(*v)), start, method="Nelder-Mead", options=options).fun


def paired(first, second):
    return len(first) / 2 * np.log1p(stats.ttest_rel(first, second).statistic ** 2 / (len(first) - 1))


def saxony(d):
    def at(p):
        return d.families * stats.binom.logpmf(d.boys, 12, p)

    return top(at, [0.5]) - at(0.5).sum()


def federalist(d):
    def at(mean, r=5):
        return d.blocks * stats.nbinom.logpmf(d.may, r, r / (r + mean))

    return top(at, [1, 1]) - top(at, [1])


def shuttle(d):
    def at(a, b=0):
        return stats.bernoulli.logpmf(d.failed == "yes", special.expit(a + b * (d.temperature - 70)))

    return top(at, [0.1, 0.1]) - top(at, [0.1])


def colours(d):
    table = d.pivot(index="hair", columns="eyes", values="students")
    return stats.chi2_contingency(table, lambda_="log-likelihood").statistic / 2


LOG_WEIGHTS = {
    "sleep": lambda d: paired(d.extra[10:], d.extra[:10]),
    "maize": lambda d: paired(d.crossed, d.selfed),
    "plant-growth": lambda d: 15 * np.log1p(stats.f_oneway(*d.weight.to_numpy().reshape(3, 10)).statistic * 2 / 27),
    "saxony": saxony,
    "federalist": federalist,
    "shuttle": shuttle,
    "hair-and-eyes": colours,
}


@pytest.mark.parametrize("name", LOG_WEIGHTS)
def test_gallery_answer(name, at_root):
    page = (at_root / "examples/gallery/README.md").read_text(encoding="utf-8")
    shown = re.search(rf"""data\("{name}"\).*?\n'(.*?)'""", page, re.DOTALL)[1]
    expected = np.exp(LOG_WEIGHTS[name](pd.read_csv(f"examples/gallery/{name}.csv")))
    assert float(shown) == pytest.approx(expected, rel=1e-5)
