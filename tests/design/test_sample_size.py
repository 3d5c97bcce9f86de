"""The least size, against a scan of every size with scipy."""

from math import ceil, log, sqrt

import numpy as np
import pytest
from scipy import special, stats

from exactev import InvalidInput, Undecided, Undefined
from exactev.design import Design


def binomial_log_weight(k, n, cut):
    gap = stats.binom.logpmf(k, n, k / n) - stats.binom.logpmf(k, n, cut)
    return np.where(k > cut * n, gap, -gap)


def least(chance, target):
    return next(n for n in range(1, 10**5) if chance(n) >= target)


def test_the_worked_figure_is_least_though_the_next_size_falls_short(binomial):
    asked = {"H1": "p = 1/2", "H2": "p = 1/5", "at": {"p": 0.5}}
    assert binomial.sample_size(**asked, probability=0.8) == 19
    assert binomial.probability(**asked, n=21) < binomial.probability(**asked, n=19)
    reached = binomial.probability(**asked, n=19)
    assert binomial.sample_size(**asked, probability=reached) == 19
    assert binomial.sample_size(**asked, probability=reached + 1e-30) > 19


@pytest.mark.parametrize(("cut", "p", "target"), [(0.5, 0.62, 0.9), (0.01, 0.035, 0.6), (0.9, 0.99, 0.999)])
def test_binomial_sizes_agree_with_a_scan(binomial, cut, p, target):
    def chance(n):
        k = np.arange(n + 1)
        return stats.binom.pmf(k, n, p)[binomial_log_weight(k, n, cut) >= log(8)].sum()

    assert binomial.sample_size(f"p > {cut}", at=p, probability=target) == least(chance, target)


def test_ten_thousand_trials(binomial):
    n = np.arange(1, 12000)
    first = np.ceil((log(8) - n * log(0.484 / 0.5)) / log(0.516 / 0.484))
    expected = n[stats.binom.sf(first - 1, n, 0.516) >= 0.8][0]
    assert binomial.sample_size("p = 0.516", "p = 1/2", at=0.516, probability=0.8) == expected > 8000


def test_poisson_sizes_agree_with_a_scan(poisson):
    def chance(n):
        k = np.arange(200)
        strong = (k > n / 10) & (special.xlogy(k, k / (n / 10)) - k + n / 10 >= log(32))
        return stats.poisson.pmf(k, n / 5)[strong].sum()

    assert poisson.sample_size("m > 0.1", at=0.2, probability=0.8, level=32) == least(chance, 0.8)


def test_a_normal_mean(normal):
    expected = ceil(((sqrt(2 * log(8)) + stats.norm.ppf(0.8)) / 0.1) ** 2)
    assert normal.sample_size("m > 0", at=0.1, probability=0.8) == expected


def test_two_arms(two_arms):
    def chance(n):
        a, b = np.ogrid[: n + 1, : n + 1]
        gain = sum(stats.binom.logpmf(x, n, x / n) - stats.binom.logpmf(x, n, (a + b) / (2 * n)) for x in (a, b))
        return (stats.binom.pmf(a, n, 0.7) * stats.binom.pmf(b, n, 0.4))[(a > b) & (gain >= log(8))].sum()

    assert two_arms.sample_size("p > q", at={"p": 0.7, "q": 0.4}, probability=0.8) == least(chance, 0.8)


def test_targets_that_no_size_reaches(binomial):
    with pytest.raises(InvalidInput, match="no size reaches"):
        binomial.sample_size("p > 1/2", at=0.8, probability=80)
    with pytest.raises(Undefined, match=r"no size reaches.*at most 1/8"):
        binomial.sample_size("p = 1/2", "p = 1/5", at=0.2, probability=0.8)
    with pytest.raises(Undefined, match="lies within the second"):
        binomial.sample_size("p = 1/2", "p >= 1/5", at=0.5, probability=0.8)
    with pytest.raises(Undecided, match="no size up to 150 reaches"):
        binomial.sample_size("p > 1/2", at=0.4, probability=0.8, largest=150)
    with pytest.raises(Undecided, match="no size up to 2,000 reaches"):
        binomial.sample_size("p > 1/2", at=0.9, probability=1, largest=2000)
    few = Design("binomial(n,k)*p^k*(1-p)^(n-k)", {"p": "[0, 1]"}, outcomes={"k": "0..n"}, size={"n": "{5, 10}"})
    with pytest.raises(Undefined, match="no whole size of the design reaches"):
        few.sample_size("p > 1/2", at=0.6, probability=0.8)


def test_sizes_that_no_float_holds():
    first = 10**17 + 9
    formula = f"binomial(n-{first},k)*p^k*(1-p)^(n-{first}-k)"
    late = Design(formula, {"p": "[0, 1]"}, outcomes={"k": f"0..n-{first}"}, size={"n": f"{first + 1}..oo"})
    assert late.sample_size("p = 1/2", "p = 1/5", at=0.5, probability=0.8, largest=first + 30) == first + 19
