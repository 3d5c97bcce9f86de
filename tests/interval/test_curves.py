"""Curves fitted by least squares, with parameters that range without end. numpy and scipy are the oracles."""

import re

import mpmath
import numpy as np
import pytest
from scipy import optimize

from exactev import models
from exactev.budget import answering
from exactev.formula.algebra import total
from exactev.formula.rewrite import substitute
from exactev.interval.boxes import Boxes
from exactev.interval.chart import Chart, Region
from exactev.interval.curves.cone import least_squares
from exactev.interval.curves.form import as_curve
from exactev.interval.curves.ratios import Ratios
from exactev.interval.sweep import ruler_of
from exactev.interval.tails.bounds import expansion_on
from tests.solver.goals import smooth

X = np.array([7, 1, 2, 2, 3, 4.5, 6, 7, 8.5, 10, 12, 15])
SPACE = {"c": "reals", "m": "reals", "s": "(0, oo)"}
# Each with its own values of m and s.
SHAPES = {
    "1/(1 + exp((m - x)/s))": (6, 1.5),
    "exp(-exp(m - s*x))": (2, 0.4),
    "exp(-(x - m)^2/s^2)": (6, 3),
    "1/(s + (x - m)^2)": (6, 4),
    "(1 - exp(-s*(x - m)))": (2.5, 0.3),
    "x^s/(exp(m*s) + x^s)": (1.7, 3),
    "(x - m)*exp(-s*x)": (4, 0.3),
}
WITH_OFFSETS = [list(SHAPES)[place] for place in (0, 1, 2, 3, 5)]


def values(shape, m, s):
    names = {"exp": mpmath.exp, "m": mpmath.mpf(m), "s": mpmath.mpf(s)}
    return [eval(shape.replace("^", "**"), names | {"x": mpmath.mpf(x)}) for x in X]


def responses(shape):
    curve = np.array(values(shape, *SHAPES[shape]), dtype=float)
    return (10 * curve / abs(curve).max() + np.random.default_rng(3).normal(0, 0.2, len(X))).round(2)


def residual_squares(shape, y, m, s, has_offset):
    """With the best c and d."""
    with mpmath.workdps(400):
        g, y = np.array(values(shape, m, s)), y - y.mean() * has_offset
        g = g - g.mean() * has_offset
        return float(y @ y - ((g @ y) ** 2 / (g @ g) if g @ g else 0))


@pytest.mark.parametrize(("shape", "has_offset"), [*[(x, False) for x in SHAPES], *[(x, True) for x in WITH_OFFSETS]])
def test_no_curve_of_a_box_fits_better_than_its_bound(shape, has_offset):
    rng, y = np.random.default_rng(len(shape)), responses(shape)
    at = [re.sub(r"\bx\b", str(x), shape) for x in X]
    rows = [f"({response} - {'d' if has_offset else 0} - c*{g})^2" for g, response in zip(at, y, strict=True)]
    with answering():
        curve = as_curve(smooth(f"-({'+'.join(rows)})", SPACE | ({"d": "reals"} if has_offset else {})).tight)
        body = total(substitute(curve.shape, curve.covariates), len(curve.weights.lo))
        chart = Chart.of(body, Region({"m": (-np.inf, np.inf), "s": (0.0, np.inf)}, []), ["s"])
        ratios, sharp = Ratios(curve, chart), 0
        for directions in [(0, 0)] * 8 + [(1, 0), (-1, 0), (0, 1), (0, -1), (1, -1), (-1, 1)]:
            start = rng.uniform([-4, -1.5], [9, 1.5])
            lo = np.where(np.less(directions, 0), -np.inf, start)[None]
            hi = np.where(np.greater(directions, 0), np.inf, start + 10 ** rng.uniform(-4, 0))[None]
            far = expansion_on(chart.names, lo, hi, directions, np.zeros((1, 2))).range if any(directions) else None
            chain, _ = ratios.on(lo, hi, ruler_of(chart).centres(Boxes.of(lo, hi)), far)
            bound = least_squares(curve, chain).item() - curve.highest
            inside = rng.uniform(np.maximum(lo[0], start - 2), np.minimum(hi[0], start + 2), (3, 2))
            least = min(residual_squares(shape, y, m, np.exp(s), has_offset) for m, s in inside)
            assert bound <= least * (1 + 1e-9), (lo, hi)
            sharp += bound > 0.7 * least
    assert sharp


@pytest.mark.parametrize(("shape", "offset"), [*[(shape, "0") for shape in list(SHAPES)[:5]], (list(SHAPES)[5], "d")])
def test_everyday_curves_are_decided(shape, offset):
    y, space = responses(shape), SPACE | ({"d": "reals"} if offset == "d" else {})
    found = models.iid(f"-(y - {offset} - c*{shape})^2", {"x": X, "y": y}, space, log=True, timeout=20).supremum()
    best = optimize.minimize(
        lambda p: residual_squares(shape, y, *p, offset == "d"), SHAPES[shape], method="Nelder-Mead", tol=1e-5
    )
    assert found.attained and float(found.value.log()) == pytest.approx(-best.fun, abs=1e-6)


@pytest.mark.parametrize("subject", ["m", "s"])
def test_a_profile_set_of_a_curve_with_unknown_noise(subject):
    shape = next(iter(SHAPES))
    y, row = responses(shape), f"-log(v)/2 - (y - c*{shape})^2/(2*v)"
    f = models.iid(row, {"x": X, "y": y}, SPACE | {"v": "(0, oo)"}, log=True, timeout=20)
    (piece,) = f.likelihood_set(8, of=subject).pieces

    def least(value):
        def fit(other):
            return residual_squares(shape, y, *[value, other][:: 1 if subject == "m" else -1], False)

        return optimize.minimize_scalar(fit, bounds=(0.5, 3) if subject == "m" else (4, 8)).fun

    best = least(float(f.supremum().maximizers[0][subject]))
    ratios = [(least(float(end)) / best) ** (len(X) / 2) for end in (piece.lower, piece.upper)]
    assert ratios == pytest.approx([8, 8], rel=1e-5)


def test_a_total_inside_the_curve_is_not_read_as_a_covariate():
    inner = "+".join(f"exp(-s*{k})" for k in range(1, 13))
    rows = [f"({9 - x} - c*exp(-m*{x})/({x} + ({inner})))^2" for x in range(1, 8)]
    with answering():
        assert as_curve(smooth(f"-({'+'.join(rows)})", SPACE).tight) is None
