"""Samples with a kink in each row, whose maximum is at an observation and so can be listed."""

import numpy as np
import pytest

from exactev import models

POSITIVE = "(0, oo)"
SAMPLE = np.round(np.random.default_rng(3).laplace(size=60), 2)
LOPSIDED = {"k": POSITIVE, "m": "reals", "s": POSITIVE}


def lopsided_profile(sample, m):
    """With k and s at their best, which is known in closed form."""
    above, below, n = np.maximum(sample - m, 0).sum(), np.maximum(m - sample, 0).sum(), len(sample)
    return n * (np.log(n) - 1 - 2 * np.log(np.sqrt(above) + np.sqrt(below)))


@pytest.mark.parametrize(
    "density",
    [
        "exp(-max(k*(x-m)/s, (m-x)/(k*s)))",
        "piecewise((exp((x-m)/(k*s)), x < m), (exp(-k*(x-m)/s), otherwise))",
        "exp(piecewise((k*(m-x)/s, m <= x), ((x-m)/k/s, otherwise)))",
        "exp(-((k + 1/k)*abs(x-m) + (k - 1/k)*(x-m))/(2*s))",
    ],
)
def test_a_lopsided_kink_is_seen_however_it_is_spelt(density):
    top = models.iid(f"{density}/(s*(k + 1/k))", SAMPLE, LOPSIDED).supremum()
    best = max(SAMPLE, key=lambda m: lopsided_profile(SAMPLE, m))
    assert float(top.value.log()) == pytest.approx(lopsided_profile(SAMPLE, best), abs=1e-9)
    assert [float(point["m"]) for point in top.maximizers] == [best]
    assert "kinks last" in [premise.proof.rule for premise in top.proof.working]


def test_a_sample_with_no_left_tail_has_its_supremum_at_an_exponential_limit():
    sample = np.round(-np.log1p(-(np.arange(20) + 0.5) / 20), 2)
    top = models.distribution("laplace_asymmetric", sample).supremum()
    assert not top.attained
    assert float(top.value.log()) == pytest.approx(lopsided_profile(sample, sample.min()), abs=1e-9)


def test_branches_that_jump_are_not_read_as_a_kink():
    sample, space = SAMPLE[:14], {"m": "reals", "s": POSITIVE}
    top = models.iid("piecewise(((x-m)/s + 1/2, x < m), ((m-x)/s, otherwise)) - log(s)", sample, space, log=True)
    just_above = [(sample <= m).sum() / 2 - 14 * (1 + np.log(abs(sample - m).mean())) for m in sample]
    assert float(top.supremum().value.log()) == pytest.approx(max(just_above), abs=1e-9)
    assert not top.supremum().attained


def test_a_kink_in_the_logarithm_is_bracketed():
    sample = np.round(np.exp(np.random.default_rng(4).laplace(size=301) / 3), 4)
    (best,) = models.distribution("loglaplace", sample, loc=0).supremum().maximizers
    assert float(best["scale"]) == np.median(sample)
    assert float(best["c"]) == pytest.approx(1 / abs(np.log(sample / np.median(sample))).mean())


def test_the_pieces_are_searched_where_the_sums_on_each_side_cannot_be_kept():
    sample, space = SAMPLE[:14], {"a": POSITIVE, "b": POSITIVE, "m": "reals"}
    two_scales = "piecewise(((x-m)/a, x < m), ((m-x)/b, otherwise)) - log(a + b)"
    top = models.iid(two_scales, sample, space, log=True).supremum()
    assert float(top.value.log()) == pytest.approx(max(lopsided_profile(sample, m) for m in sample), abs=1e-9)


@pytest.mark.parametrize(
    ("log_f", "span", "height"),
    [
        ("-abs(y - a*x - b*x^2)", "reals", -4.64),  # on the line y = 1.22 x
        ("-abs(y - a*x - b*x^2)", "[1/9, 3]", -4.64),
        ("-(y - (a*x)^b)^2", "[1/9, 3]", -5.445174),
    ],
)
def test_a_row_at_the_origin_is_on_its_kink_for_all_parameters(log_f, span, height):
    rows = {"x": range(6), "y": [0, 1.9, 1.2, 4.4, 2.9, 6.1]}
    top = models.iid(log_f, rows, dict.fromkeys("ab", span), log=True).supremum()
    assert float(top.value.log()) == pytest.approx(height, abs=1e-6)
