"""Regressions that are concave in their coefficients but not in a further parameter. scipy is the oracle."""

from dataclasses import replace

import numpy as np
import pytest
from scipy import optimize, special, stats

from exactev import models, regression
from exactev.budget import answering
from exactev.interval.boxes import Boxes
from exactev.interval.concave_block import concave_block
from exactev.interval.cutting_planes import CuttingPlanes
from exactev.interval.findings import Findings
from exactev.interval.sweep import ruler_of
from exactev.interval.whitening import whitened
from exactev.solver.terminal.search import chart_of
from tests.solver.goals import smooth

RNG = np.random.default_rng(7)
AGE, GROUP = RNG.normal(50, 10, 60).round(), RNG.integers(0, 2, 60)
MEANS = np.exp(-0.5 + 0.03 * AGE + 0.4 * GROUP)
DATA = {
    "age": AGE,
    "group": GROUP,
    "spread": RNG.negative_binomial(2, 2 / (2 + MEANS)),
    "narrow": RNG.binomial(12, MEANS / 12),
    "zeros": RNG.poisson(MEANS) * (RNG.random(60) > 0.3),
}
FREE = {"a": "reals", "b": "reals"}


def means(b):
    return np.exp(b[0] + b[1] * (AGE - 50) / 10 + b[2] * GROUP)


def highest(log_f, start):
    return -optimize.minimize(lambda x: -log_f(x).sum(), start, method="BFGS").fun


@pytest.mark.parametrize("times", [1, 40])
def test_negative_binomial_regression(times):
    counts = DATA["spread"] * times
    found = regression.negative_binomial("y ~ age + group", DATA | {"y": counts}, timeout=60).supremum()
    expected = highest(
        lambda b: stats.nbinom.logpmf(counts, np.exp(b[3]), 1 / (1 + means(b) / np.exp(b[3]))), [np.log(times), 0, 0, 0]
    )
    assert found.attained and float(found.value.log()) == pytest.approx(expected, abs=1e-6)


def test_counts_with_too_little_spread_only_approach_the_poisson_fit():
    found = regression.negative_binomial("narrow ~ age + group", DATA, timeout=60).supremum()
    expected = highest(lambda b: stats.poisson.logpmf(DATA["narrow"], means(b)), [1, 0, 0])
    assert not found.attained and float(found.value.log()) == pytest.approx(expected, abs=1e-6)


def test_zero_inflation_is_a_term_bounded_above():
    line, y = "(a + b*age + c*group)", DATA["zeros"]
    row = f"piecewise((log(w + (1-w)*exp(-exp{line})), zeros < 1), (log(1-w) + zeros*{line} - exp{line}, otherwise))"
    space = FREE | {"c": "reals", "w": "(0, 1)"}
    found = models.iid(row, {x: DATA[x] for x in ("age", "group", "zeros")}, space, log=True, timeout=60).supremum()

    def log_f(b):
        w = special.expit(b[3])
        return np.log(w * (y == 0) + (1 - w) * stats.poisson.pmf(y, means(b))) + special.gammaln(y + 1)

    assert float(found.value.log()) == pytest.approx(highest(log_f, [1, 0, 0, 0]), abs=1e-6)


def test_a_robust_regression_on_correlated_columns():
    y = (MEANS + np.random.default_rng(1).standard_t(4, 60)).round(2)
    row, space = "-log(s) - 5/2*log(1 + (y - a - b*age)^2/(4*s^2))", FREE | {"s": "(0, oo)"}
    found = models.iid(row, {"age": AGE, "y": y}, space, log=True, timeout=60).supremum()
    expected = highest(
        lambda b: stats.t.logpdf(y, 4, b[0] + b[1] * (AGE - 50), np.exp(b[2])) - np.log(3 / 8), [3, 0, 0]
    )
    assert float(found.value.log()) == pytest.approx(expected, abs=1e-6)


@pytest.mark.parametrize(
    ("row", "more", "log_f"),
    [
        ("-log(1 + R^2) + a - 2*log(1 + exp(a))", {}, lambda r, a, _: stats.logistic.logpdf(a) - np.log1p(r * r)),
        (
            "(w^2*(3 - w) - log(1 + w*R^2))/100",
            {"w": "[1, 4]"},
            lambda r, _, w: (w * w * (3 - w) - np.log1p(w * r * r)) / 100,
        ),
    ],
    ids=["a tail of its own", "a box that slides along a side"],
)
def test_what_whitened_axes_cannot_settle_is_searched_along_the_plain_ones(row, more, log_f):
    x = np.arange(-6, 8) / 2
    y = (1 + x / 2 + np.random.default_rng(0).standard_t(3, 14) / 2).round(2)
    f = models.iid(row.replace("R", "(y - a - b*x)"), {"x": x, "y": y}, FREE | more, log=True, timeout=60)
    expected = highest(lambda p: log_f(y - p[0] - p[1] * x, p[0], p[2]), [1, 0.5, 2])
    assert float(f.supremum().value.log()) == pytest.approx(expected, abs=1e-6)


def rows(term):
    return "+".join(f"({term})".replace("X", f"({x})").replace("Y", str(x * x % 5 + 1)) for x in range(-5, 7))


@pytest.mark.parametrize(
    ("term", "block"),
    [
        ("-(Y - a - b*X)^2/(1 + s^2*Y)", ("a", "b")),
        ("(s - Y)*exp(a + b*X) + a", ()),  # convex once s is large
        ("Y*(a + b*X) - exp(a + b*X + s) + s*cos(a + b*X)", ("a", "b")),
        ("Y*(a + b*X) - exp(a + b*X + s) + s*(a + b*X)^3", ()),  # the other term has no bound
    ],
)
def test_the_block_is_concave_for_every_value_of_the_rest(term, block):
    with answering():
        assert concave_block(chart_of(smooth(rows(term), FREE | {"s": "[0, 9]"}))) == block


@pytest.mark.parametrize("other", ["0", "cos(a + b*X)/10"])
def test_the_planes_keep_the_best_block_for_each_value_of_the_rest(other):
    term = f"Y*(a + b*X) - (Y + 1/s)*log(1 + s*exp(a + b*X)) + Y*log(s) - s + {other}"
    edges = np.array([-np.inf, *np.arange(-4, 4.1, 0.125), np.inf])
    boxes = Boxes.of(
        *[np.c_[np.full((len(side), 2), end), side] for side, end in ((edges[:-1], -np.inf), (edges[1:], np.inf))]
    )
    with answering():
        chart = chart_of(smooth(rows(term), FREE | {"s": "(0, oo)"}))
        chart = replace(whitened(chart, ("a", "b")), block=("a", "b"))
        kept = 0
        for place in range(0, len(boxes), 5):
            box = boxes[place : place + 1]
            s = np.clip(np.random.default_rng(place).uniform(-9, 9), box.lo[0, 2], box.hi[0, 2])
            best = optimize.minimize(lambda b, s=s: -chart.heights(np.array([[*b, s]]))[0], [0, 0], method="Powell")
            findings = Findings(-best.fun - 1e-9, np.zeros(0), np.zeros(3, dtype=bool))
            left = CuttingPlanes(chart, findings, ruler_of(chart))(box)
            assert (left.lo[0, :2] - 1e-3 <= best.x).all() and (best.x <= left.hi[0, :2] + 1e-3).all()
            kept += np.isfinite(left.hi - left.lo)[0, :2].all()
    assert kept >= 10


@pytest.mark.parametrize("bound", [0.1, 0.6])
def test_a_constraint_on_a_coefficient_is_met_inside_or_on_its_face(bound):
    f = regression.negative_binomial("spread ~ age + group", DATA, timeout=60)

    def loss(b):
        return -stats.nbinom.logpmf(DATA["spread"], np.exp(b[3]), 1 / (1 + means(b) / np.exp(b[3]))).sum()

    for relation, side in ((">=", (bound, None)), ("<=", (None, bound))):
        free = (None, None)
        expected = -optimize.minimize(loss, [1, 0, bound, 0], bounds=[free, free, side, free], tol=1e-13).fun
        assert float(f.supremum(f"group {relation} {bound}").value.log()) == pytest.approx(expected, abs=1e-6)
