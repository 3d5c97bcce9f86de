"""Fits that come down to one parameter or to a concave problem, however they are spelt.

Each supremum is checked by a climb in floats on the formula as stated, which uses none of the reductions.
"""

import numpy as np
import pytest
from scipy import optimize, special, stats

from exactev import Likelihood, models

POSITIVE, REALS = "(0, oo)", "reals"
NAMES = {"exp": np.exp, "log": np.log, "max": np.maximum, "Phi": special.ndtr, "loggamma": special.gammaln}
QUANTILES = (np.arange(40) + 0.5) / 40
NOISE = np.round(np.random.default_rng(7).normal(size=40), 2)
DOSES = np.round(0.3 + 6 * QUANTILES, 2)
SKEWED = np.round(stats.lomax(2).ppf(QUANTILES) + 0.01, 3)
HUMPED = np.round(stats.gamma(4).ppf(QUANTILES), 2)
LATENT = DOSES / 3 + NOISE
GRADES = {"x": DOSES, "u": 1 * (LATENT < 1), "v": 1 * ((LATENT >= 1) & (LATENT < 2)), "w": 1 * (LATENT >= 2)}


def curve(mean):
    return {"x": DOSES, "y": np.round(mean + NOISE / 5, 2)}


def graded(cdf):
    low, high = cdf.format("c - b*x"), cdf.format("d - b*x")
    return f"u*log({low}) + v*log({high} - {low}) + w*log(1 - {high})"


FITS = {
    "a shape beside a scale": ("log(c/s) - (c+1)*log(1 + x/s)", {"x": SKEWED}, {"c": POSITIVE, "s": POSITIVE}, None),
    "a constrained shape": ("log(c/s) - (c+1)*log(1 + x/s)", {"x": SKEWED}, {"c": "[4, oo)", "s": POSITIVE}, None),
    "a quadratic in a reciprocal": (
        "-3/2*log(x/s) - (x/s - m)^2/(2*x/s*m^2) - log(s)",
        {"x": HUMPED},
        {"m": POSITIVE, "s": POSITIVE},
        None,
    ),
    "a probability": (
        "loggamma(x + n) - loggamma(n) + n*log(p) + x*log(1 - p)",
        {"x": stats.nbinom(2, 0.3).ppf(QUANTILES)},
        {"n": POSITIVE, "p": "(0, 1)"},
        None,
    ),
    "a threshold at a closed end": (
        "log(c/s) + (x-m)/s - c*(exp((x-m)/s) - 1)",
        {"x": HUMPED},
        {"c": POSITIVE, "m": f"(-oo, {HUMPED[0]}]", "s": POSITIVE},
        None,
    ),
    "a curve that vanishes, and overflows": (
        "-(y - a*(1 - exp(-100*b*x)))^2",
        curve(4 * (1 - np.exp(-DOSES / 2))),
        {"a": REALS, "b": REALS},
        None,
    ),
    "two linear coefficients and a variance": (
        "-log(s) - (y - a - b*x^k)^2/(2*s^2)",
        curve(1 + DOSES**1.5),
        {"a": REALS, "b": REALS, "k": "[1/2, 4]", "s": POSITIVE},
        None,
    ),
    "a variance ratio": (
        "-log(v + u*x)/2 - (y - m)^2/(2*(v + u*x))",
        {"x": DOSES, "y": np.round(NOISE * np.sqrt(9 + DOSES), 2)},
        {"m": REALS, "u": "[0, oo)", "v": POSITIVE},
        None,
    ),
    "a bounded coefficient beside a variance ratio": (
        "-log(v + u*x)/2 - (y - m - b*x)^2/(2*(v + u*x))",
        {"x": DOSES[::4], "y": np.round(NOISE * np.sqrt(9 + DOSES), 2)[::4]},
        {"m": "[3, oo)", "b": REALS, "u": "[0, oo)", "v": POSITIVE},
        None,
    ),
    "a dispersion": (
        "k*log(k) - loggamma(k) + k*(log(y) - a - b*x - y*exp(-a - b*x))",
        curve(2 + DOSES),
        {"a": REALS, "b": REALS, "k": POSITIVE},
        None,
    ),
    "entry times of zero": (
        "log(k/s) + (k-1)*log(x/s) - (x/s)^k + (w/s)^k",
        {"x": HUMPED, "w": np.round(HUMPED * (NOISE > 0) / 2, 2)},
        {"k": POSITIVE, "s": POSITIVE},
        None,
    ),
    "powers of distances": ("-log(s) - abs((x-m)/s)^1.4", {"x": NOISE}, {"m": REALS, "s": POSITIVE}, None),
    "a quantile": ("-log(s) - max(2*(x-m)/s, (m-x)/s)", {"x": NOISE}, {"m": REALS, "s": POSITIVE}, None),
    "a free quantile": (
        "-log(s) - log(k + 1/k) - max(k*(x-m)/s, (m-x)/(k*s))",
        {"x": NOISE},
        {"k": POSITIVE, "m": REALS, "s": POSITIVE},
        None,
    ),
    "ordered probit": (graded("Phi({})"), GRADES, dict.fromkeys("bcd", REALS), "c < d"),
    "ordered logit": (graded("1/(1 + exp(-({})))"), GRADES, dict.fromkeys("bcd", REALS), "c < d"),
    "intervals": (
        "log(exp(-(l/s)^k) - exp(-(r/s)^k))",
        {"l": np.floor(HUMPED), "r": np.floor(HUMPED) + 1},
        {"k": POSITIVE, "s": POSITIVE},
        None,
    ),
    "censoring by a weight": (
        "(1-d)*log(Phi((m - log(x))/s)) - d*(log(s) + (log(x) - m)^2/(2*s^2))",
        {"x": HUMPED, "d": 1 * (NOISE < 0.5)},
        {"m": REALS, "s": POSITIVE},
        None,
    ),
}


def ends_of(text):
    return (-np.inf, np.inf) if text == REALS else [eval(end, {"oo": np.inf}) for end in text[1:-1].split(",")]


@pytest.mark.parametrize("kind", FITS)
def test_a_fit_is_decided_and_no_climb_passes_it(kind):
    formula, data, space, where = FITS[kind]
    top = models.iid(formula, data, space, log=True, where=where).supremum()
    height, point = float(top.value.log()), np.array([float(top.maximizers[0][x]) for x in space])

    def depth(at):
        with np.errstate(all="ignore"):
            value = np.sum(eval(formula.replace("^", "**"), NAMES | data | dict(zip(space, at, strict=True))))
        return -value if np.isfinite(value) else 1e100

    bounds = np.array([ends_of(text) for text in space.values()])
    starts = [np.clip(point * stretch, *bounds.T) for stretch in (0.7, 1.5)]
    climbs = [optimize.minimize(depth, start, method="Nelder-Mead", bounds=bounds).fun for start in starts]
    assert -depth(point) == pytest.approx(height, abs=1e-8)
    assert height - 0.05 < -min(climbs) < height + 1e-8


def test_where_a_curve_vanishes_its_coefficient_is_free():
    # No positive multiple of the curve helps with negative data, so the best is where it is zero.
    space = {"a": "(1, 2)", "b": "[0, oo)"}
    top = models.iid("-(y - a*(1 - exp(-b*x)))^2", {"x": [1, 2, 4], "y": [-1, -2, -1]}, space, log=True).supremum()
    assert top.value.log() == -6
    assert top.attained


def test_a_constraint_on_the_profiled_parameter_still_bounds_the_others():
    # Only c > 0 and c <= b - 1 together bound b below, and log f rises without end as b falls.
    space, x = {"c": POSITIVE, "b": REALS}, [1, 2, 3]
    fit = models.iid("log(c)/3 - c*exp(b*x) - 9*b", x, space, log=True, where="c <= b - 1")
    best = fit.supremum().maximizers[0]
    assert float(best["b"]) > 1
    assert float(best["c"]) == pytest.approx(
        min(1 / np.exp(float(best["b"]) * np.array(x)).sum(), float(best["b"]) - 1)
    )


def test_a_perfect_fit_with_a_free_variance_is_unbounded():
    space = {"a": REALS, "b": "[-2, 3]", "s": POSITIVE}
    fit = models.iid("-log(s) - (y - a*x^b)^2/s^2", {"x": [1, 2, 4], "y": [2, 4, 8]}, space, log=True)
    assert float(fit.supremum().value) == np.inf


def test_sums_of_exponentials_beyond_the_range_of_floats():
    # With u = 1.001^t the sum is 3000^(2t) (u - 2)^2 + 1, which is least where u = 2.
    f = Likelihood.from_log("-log((3003^t - 2*3000^t)^2 + 3000^(2*t)) + 2*t*log(3000)", {"t": "[100, 2000]"})
    assert float(f.supremum().maximizers[0]["t"]) == pytest.approx(np.log(2) / np.log(1.001))


def test_the_likelihood_set_of_a_power_transformation():
    x = np.array([2, 3, 7, 11, 30, 52, 90, 260])
    space = {"l": "[-2, 2]", "m": REALS, "s": POSITIVE}
    fit = models.iid("-log(s) - ((x^l - 1)/l - m)^2/(2*s^2) + (l-1)*log(x)", x, space, log=True)
    below, above = fit.likelihood_set(8, of="l").pieces  # the formula has no value at 0
    best = stats.boxcox_llf(stats.boxcox_normmax(x, method="mle"), x)
    assert below.upper == above.lower == 0
    assert [best - stats.boxcox_llf(float(end), x) for end in (below.lower, above.upper)] == pytest.approx(
        [np.log(8)] * 2
    )


@pytest.mark.parametrize(("family", "shape"), [("lognorm", "s"), ("fisk", "c"), ("invweibull", "c")])
def test_a_censored_family_in_log_time_needs_no_search(family, shape):
    seen, censored = HUMPED[::2], HUMPED[1::4]
    top = models.distribution(family, seen, right=censored, loc=0).supremum()
    expected = getattr(stats, family).fit(stats.CensoredData(seen, right=censored), floc=0)
    assert [float(top.maximizers[0][x]) for x in (shape, "scale")] == pytest.approx(expected[::2], rel=1e-3)
    assert "concav" in top.method
