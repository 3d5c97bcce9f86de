"""Regions and their chances, against worked figures, enumeration and scipy."""

from fractions import Fraction
from itertools import product
from math import comb, log, sqrt

import numpy as np
import pytest
from scipy import optimize, stats

from exactev import InvalidInput, Undecided, Value
from exactev.design import Design


def mass(n, k, p):
    return comb(n, k) * p**k * (1 - p) ** (n - k)


def weight(n, k, cut):
    """For p > cut."""
    ratio = mass(n, k, Fraction(k, n)) / mass(n, k, cut)
    return ratio if Fraction(k, n) > cut else 1 / ratio


def test_worked_figures(binomial):
    region = binomial.region("p > 1/2", n=20)
    assert list(region) == [*range(15, 21)] and str(region) == "k in 15..20"
    assert 15 in region and {"k": 20} in region and not any(x in region for x in (14, 15.5, 21))
    assert binomial.misleading("p > 1/2", n=20) == Fraction(5425, 262144)
    assert binomial.misleading("p > 1/5", n=40).decimal(10) == "0.01940736893"
    assert list(binomial.rejection_region("p <= 1/2", n=10)) == [9, 10]
    assert binomial.size("p <= 1/2", n=10) == Fraction(11, 1024)
    assert binomial.power("p <= 1/2", at={"p": 0.8}, n=10) == Fraction(3670016, 9765625)


@pytest.mark.parametrize(("n", "cut", "level", "p"), [(1, "1/2", 2, "0"), (9, "1/3", 8, "1"), (90, "3/10", 32, "2/5")])
def test_chances_agree_with_enumeration(binomial, n, cut, level, p):
    weights = [weight(n, k, Fraction(cut)) for k in range(n + 1)]
    kinds = [lambda w: w >= level, lambda w: Fraction(1, level) < w < level, lambda w: w * level <= 1]
    expected = [sum(mass(n, k, Fraction(p)) for k, w in enumerate(weights) if kind(w)) for kind in kinds]
    assert list(binomial.chances(f"p > {cut}", at=p, level=level, n=n)) == expected


def test_a_weight_equal_to_the_level_is_strong(binomial):
    assert str(binomial.region("p = 2/3", "p = 1/3", n=101)) == "k in 52..101"  # W = 2^(2k - n)


def test_a_long_tail_is_exact(binomial):
    n = 3000
    first = binomial.region("p >= 1/2", n=n).pieces[0].lower
    assert weight(n, int(first) - 1, Fraction(1, 2)) < 8 <= weight(n, int(first), Fraction(1, 2))
    assert binomial.misleading("p >= 1/2", n=n) == Fraction(sum(comb(n, k) for k in range(int(first), n + 1)), 2**n)


@pytest.mark.parametrize(
    ("first", "evidence", "over", "ends"),
    [
        ("p < 1/2", "strong", "p >= 0.4", (0.4, 1)),
        ("p < 0.3 or p > 0.6", "strong", "0.3 <= p < 0.6", (0.3, 0.6)),
        ("p < 0.3 or p > 0.6", "strong", "p < 0.5", (0, 0.5)),
        ("p > 1/2", "weak", "p > 0.2", (0.2, 1)),
        ("p > 1/2", "weak", "p > 0.7", (0.7, 1)),
        ("p > 1/2", "weak", "0.1 < p < 0.45", (0.1, 0.45)),
    ],
)
def test_extremes_agree_with_a_grid(binomial, first, evidence, over, ends):
    region = binomial.region(first, evidence=evidence, n=18)
    curve = stats.binom.pmf(np.array(list(region))[:, None], 18, np.linspace(*ends, 4001)).sum(0)
    assert float(region.supremum(over)) == pytest.approx(curve.max(), abs=1e-6)
    assert float(region.infimum(over)) == pytest.approx(curve.min(), abs=1e-6)


def test_an_inner_region_of_many_trials(binomial):
    region = binomial.region("0.4 <= p <= 0.6", n=1000)
    assert binomial.misleading("0.4 <= p <= 0.6", n=1000) == region.probability(0.4) > 0.01


def test_a_count_without_end(poisson):
    region = poisson.region("m > 2", n=10)
    assert str(region) == "k in 30..oo" and 10**9 in region
    assert poisson.misleading("m > 2", n=10) == region.probability(2)
    assert region.probability(2).exact is not None
    assert float(region.probability(3)) == pytest.approx(stats.poisson.sf(29, 30), rel=1e-12)
    with pytest.raises(TypeError, match="not a finite list"):
        len(region)


def test_trials_until_the_nth_success():
    design = Design("binomial(k-1,n-1)*p^n*(1-p)^(k-n)", {"p": "(0, 1]"}, outcomes={"k": "n..oo"}, size="n")
    assert str(design.region("p = 1/5", "p = 1/2", n=3)) == "k in 14..oo"
    assert design.misleading("p = 1/5", "p = 1/2", n=3) == sum(mass(13, k, Fraction(1, 2)) for k in range(3))


def test_two_arms(two_arms):
    n, p, q = 9, Fraction(3, 4), Fraction(1, 3)

    def is_strong(a, b):
        pooled = Fraction(a + b, 2 * n)
        free = mass(n, a, Fraction(a, n)) * mass(n, b, Fraction(b, n))
        return a > b and free >= 8 * mass(n, a, pooled) * mass(n, b, pooled)

    expected = [pair for pair in product(range(n + 1), repeat=2) if is_strong(*pair)]
    region = two_arms.region("p > q", n=n)
    assert list(region) == expected and expected[0] in region and {"a": 0, "b": 9} not in region
    assert region.probability({"p": p, "q": q}) == sum(mass(n, a, p) * mass(n, b, q) for a, b in expected)


def test_outcomes_that_bound_each_other():
    formula = "n!/(a!*b!*(n-a-b)!)*(t^2)^a*(2*t*(1-t))^b*((1-t)^2)^(n-a-b)"
    design = Design(formula, {"t": "[0, 1]"}, outcomes={"a": "0..n", "b": "0..n-a"}, size="n")
    half = Fraction(1, 2)  # 2a + b is binomial
    assert design.misleading("t > 1/2", n=5) == sum(mass(10, k, half) for k in range(11) if weight(10, k, half) >= 8)


def test_two_counts_without_end():
    formula = "exp(-u-v)*u^a*v^b/(a!*b!)"
    design = Design(formula, {"u": "(0, oo)", "v": "(0, oo)"}, outcomes={"a": "0..oo", "b": "0..oo"})
    region = design.region("u = 2 and v = 1", "u = 1 and v = 2")  # W = 2^(a - b)
    assert (5, 2) in region and (5, 3) not in region
    assert float(region.probability({"u": 2, "v": 1})) == pytest.approx(stats.skellam.sf(2, 2, 1), rel=1e-12)


def test_a_normal_mean(normal):
    bump = Value("Phi(-sqrt(2*log(8)))")
    assert normal.region("m = 1", "m = 0", n=4).pieces[0].lower == Value("1/2 + log(8)/4")
    assert normal.peak_misleading("m = 1", "m = 0") == bump == normal.misleading("m > 0", n=7)
    assert normal.peak_misleading("m = 1", "m = 0", sizes="1..9") == normal.misleading("m = 1", "m = 0", n=4) < bump
    assert normal.size("m = 0", n=9) == 2 * bump
    assert float(normal.weak("m > 0", n=4)) == pytest.approx(1 - 2 * stats.norm.cdf(-sqrt(2 * log(8))))


def test_a_total_time_on_test():
    design = Design("r^n*x^(n-1)*exp(-r*x)/gamma(n)", {"r": "(0, oo)"}, outcomes={"x": "(0, oo)"}, size="n")
    edge = optimize.brentq(lambda x: 10 * log(5 / x) - 10 + 2 * x - log(8), 0.1, 5)
    assert float(design.misleading("r > 2", n=10)) == pytest.approx(stats.gamma.cdf(2 * edge, 10))


@pytest.mark.parametrize(
    ("formula", "space", "outcomes"),
    [
        ("p^k*(1-p)^(n-k)", {"p": "[0, 1]"}, {"k": "0..n"}),
        ("binomial(n,k)*p^k*(1-p)^(n-k)", {"p": "[0, 1]"}, {"k": "1..n"}),
        ("exp(-m)*(n*m)^k/k!", {"m": "(0, oo)"}, {"k": "0..oo"}),
        ("exp(-n*(x-m)^2/2)", {"m": "reals"}, {"x": "reals"}),
    ],
)
def test_chances_that_do_not_sum_to_one(formula, space, outcomes):
    with pytest.raises(InvalidInput, match="do not sum to 1"):
        Design(formula, space, outcomes=outcomes, size="n").region(f"{next(iter(space))} > 1/2", n=5)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"at": 0.5}, "give the size"),
        ({"at": 0.5, "m": 3}, "no argument m"),
        ({"at": 0.5, "n": 2.5}, "no size of this design"),
        ({"at": 2, "n": 3}, "outside the space"),
        ({"at": 0.5, "n": 3, "level": 0.5}, "at least 1"),
        ({"at": 0.5, "n": 3, "evidence": "mild"}, "evidence is one of"),
        ({"at": 0.5, "n": 3, "H2": "p < k/n"}, "mentions the outcome k"),
    ],
)
def test_bad_questions(binomial, arguments, message):
    with pytest.raises(InvalidInput, match=message):
        binomial.probability("p > 1/2", **arguments)


def test_a_peak_over_endless_counts_is_undecided(binomial):
    with pytest.raises(Undecided, match="finitely many sizes"):
        binomial.peak_misleading("p > 1/2")


@pytest.mark.parametrize("n", [10**17, 2**63 + 5, 10**20])
def test_counts_that_no_float_holds(n):
    formula = "binomial(70,k-n)*p^(k-n)*(1-p)^(70-k+n)"
    shifted = Design(formula, {"p": "[0, 1]"}, outcomes={"k": "n..n+70"}, size="n")
    assert list(shifted.region("p = 3/4", "p = 1/2", n=n)) == [n + k for k in range(71) if 3**k >= 8 * 2**70]


def test_a_constant_left_out_is_noticed_in_any_parameter():
    with pytest.raises(InvalidInput, match="do not sum to 1"):
        Design("exp(-(x-m)^2/(2*s^2))/sqrt(2*pi)", {"m": "reals", "s": "(0, oo)"}, outcomes={"x": "reals"})


def test_an_unlikely_outcome_left_out_is_not_added_to_a_tail():
    def tail(formula, first):
        design = Design(formula, {"m": "[100, 200]"}, outcomes={"k": f"{first}..oo"})
        return design.probability("m = 150", "m = 100", at=100)

    with pytest.raises(InvalidInput, match=r"they sum to 1 - \(.*3\.72007\d*e-44"):
        tail("exp(-m)*m^k/k!", 1)
    whole, truncated = tail("exp(-m)*m^k/k!", 0), tail("m^k/k!/(exp(m) - 1)", 1)
    assert float(1 - whole / truncated) == pytest.approx(3.720075976e-44, rel=1e-9, abs=0)
