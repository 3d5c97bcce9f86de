"""Regressions whose link bounds the predictor in every row, against scipy's SLSQP on the same constraints."""

from contextlib import suppress

import numpy as np
import pytest
from scipy import optimize, special, stats

from exactev import Undecided, models, regression

ROWS = 150
RANDOM = np.random.default_rng(11)
X, GROUP = np.round(RANDOM.uniform(0, 1, ROWS), 3), np.arange(ROWS) % 2
DESIGN = np.column_stack([np.ones(ROWS), X, GROUP])
RISING = 1 * (RANDOM.random(ROWS) < np.minimum(1, 0.1 + 1.6 * X))  # certain for large x, so that a bound is met
COUNTS = RANDOM.poisson(6 * X**3)
TIMES = np.round(RANDOM.gamma(3, 1 / (1 + X)), 3)


def bernoulli(p):
    return (special.xlogy(RISING, p) + special.xlog1py(1 - RISING, -p)).sum()


# The response, family and link; log f in the predictor; the predictor's range; and a start.
FITS = {
    "relative risk": (RISING, "binomial", "log", lambda z: bernoulli(np.exp(z)), (-np.inf, 0), -1),
    "risk difference": (RISING, "binomial", "identity", bernoulli, (0, 1), 0.5),
    "additive rates": (COUNTS, "poisson", "identity", lambda z: stats.poisson.logpmf(COUNTS, z).sum(), (0, np.inf), 1),
}


def fitted(y, family, link=None, **options):
    return regression.glm("y ~ x + g", {"y": y, "x": X, "g": GROUP}, family, link, **options)


def best_by_scipy(kind, slopes=(None, None)):
    *_, log_f, (lower, upper), start = FITS[kind]
    found = optimize.minimize(
        lambda b: -log_f(np.clip(DESIGN @ b, lower + 1e-13, upper - 1e-13)),
        [start, 0, 0],
        method="SLSQP",
        bounds=[(None, None), slopes, (None, None)],
        constraints=optimize.LinearConstraint(DESIGN, lower, upper),
        options={"ftol": 1e-13, "maxiter": 500},
    )
    return -found.fun


@pytest.mark.parametrize("kind", FITS)
def test_a_maximum_on_the_edge_of_the_means_range(kind):
    top = fitted(*FITS[kind][:3]).supremum()
    predictor = DESIGN @ [float(value) for value in top.maximizers[0].values()]
    assert float(top.value.log()) == pytest.approx(best_by_scipy(kind), abs=1e-6)
    assert min(abs(predictor - end).min() for end in FITS[kind][4]) < 1e-12
    assert top.isolated
    assert "(critical point)" not in str(top.explain())


@pytest.mark.parametrize("kind", FITS)
def test_an_open_hypothesis_that_misses_the_maximum_is_approached(kind):
    top = fitted(*FITS[kind][:3]).supremum("x < 0.3")
    assert float(top.value.log()) == pytest.approx(best_by_scipy(kind, (None, 0.3)), abs=1e-6)
    assert not top.attained


@pytest.mark.parametrize("kind", FITS)
def test_the_profile_falls_to_the_level_at_the_ends_of_a_set(kind):
    (piece,) = fitted(*FITS[kind][:3]).likelihood_set(8, of="x").pieces
    falls = [best_by_scipy(kind) - best_by_scipy(kind, (float(end),) * 2) for end in (piece.lower, piece.upper)]
    assert falls == pytest.approx([np.log(8)] * 2, abs=1e-5)


def test_many_rows_on_one_edge():
    # With no count in one group, its mean is 0 in every row, and the other's is its average.
    y = np.where(GROUP, 0, 1 + np.arange(ROWS) % 3)
    top = regression.glm("y ~ x + g", {"y": y, "x": X, "g": GROUP}, "poisson", "identity").supremum()
    assert [float(value) for value in top.maximizers[0].values()] == pytest.approx([2, 0, -2], abs=1e-12)


@pytest.mark.parametrize(
    ("family", "density"),
    [
        ("gamma", lambda z, k: stats.gamma.logpdf(TIMES, k, scale=1 / (z * k))),
        ("inverse_gaussian", lambda z, k: stats.invgauss.logpdf(TIMES, z**-0.5 / k, scale=k)),
    ],
)
def test_a_dispersion_under_the_canonical_link(family, density):
    f = fitted(TIMES, family)
    top = f.supremum()
    start = np.array([float(value) for value in top.maximizers[0].values()])

    def profile(place, value):
        def depth(others):
            point = np.insert(others, place, value)
            return -density(DESIGN @ point[:3], point[3]).sum()

        options = {"xatol": 1e-7, "fatol": 1e-9}
        return -optimize.minimize(depth, np.delete(start, place), method="Nelder-Mead", options=options).fun

    assert profile(1, start[1]) == pytest.approx(float(top.value.log()), abs=1e-7)
    for place, variable in ((1, "x"), (3, "shape")):
        (piece,) = f.likelihood_set(8, of=variable).pieces
        assert profile(place, float(piece.upper)) == pytest.approx(float(top.value.log()) - np.log(8), abs=1e-6)


def test_a_profile_is_not_checked_again_row_by_row():
    top = fitted(COUNTS, "poisson", "identity").profile("x").supremum()
    assert float(top.value.log()) == pytest.approx(best_by_scipy("additive rates"), abs=1e-6)


def test_a_set_where_the_dispersion_rests_on_its_bound():
    (piece,) = fitted(TIMES, "gamma").likelihood_set(8, of="x", given="shape <= 1").pieces

    def profile(slope):
        def depth(b):
            return -stats.expon.logpdf(TIMES, scale=1 / (DESIGN @ [b[0], slope, b[1]])).sum()

        return -optimize.minimize(depth, [0.4, 0], method="Nelder-Mead", options={"xatol": 1e-7, "fatol": 1e-9}).fun

    top = -optimize.minimize_scalar(lambda slope: -profile(slope), bounds=(0, 1), options={"xatol": 1e-7}).fun
    assert [top - profile(float(end)) for end in (piece.lower, piece.upper)] == pytest.approx([np.log(8)] * 2)


def test_a_constraint_beyond_the_range_of_floats_is_no_crash():
    with suppress(Undecided):
        top = fitted(COUNTS, "poisson", "identity", timeout=0.5).supremum("1e400*x + g < 1")
        assert float(top.value.log()) == pytest.approx(best_by_scipy("additive rates", (None, 0)), abs=1e-6)


FAR_SIDES = " and ".join(f"a + {k}*b < {k * k + 30}" for k in range(1, 15))


@pytest.mark.parametrize(("term", "best"), [("1e-30*log(a)", 1e-30), ("-1e-30/a", 1e-15)])
def test_a_maximum_beside_a_singular_bound(term, best):
    f = models.iid(f"{term} - a + b*x/3 - log(1 + exp(b*x))", {"x": X[:20]}, {"a": "(0, oo)", "b": "reals"}, log=True)
    assert float(f.supremum(FAR_SIDES).maximizers[0]["a"]) == pytest.approx(best, rel=1e-9, abs=0)


def few_rows(y, family, link=None):
    return regression.glm("y ~ x", {"y": y[:20], "x": X[:20]}, family, link)


@pytest.mark.parametrize(("side", "face"), [("x >= 9", "x == 9"), ("x + intercept >= 9", "x + intercept == 9")])
def test_a_maximum_on_a_side_ties_with_that_of_the_side(side, face):
    assert few_rows(1 + COUNTS, "poisson", "identity").weight(side, face).exact == 1


@pytest.mark.parametrize("other", ["x > -10", "shape > 1/2", "intercept > 0.1"])
def test_hypotheses_that_share_a_maximum_with_a_dispersion_tie(other):
    assert few_rows(TIMES, "gamma").weight("x > -9", other).exact == 1


def test_sides_that_do_not_bind_keep_the_closed_forms():
    data = {"x": [0, 1, 2], "y": [1, 2, 4]}
    f = models.iid("-(log(y) - a - b*x)^2", data, {"a": "reals", "b": "reals"}, log=True)
    (piece,) = f.likelihood_set(8, of="b", given=FAR_SIDES).pieces
    assert f.supremum(FAR_SIDES).value.exact == 1
    assert float(piece.lower.exact) == pytest.approx(np.log(2) - np.sqrt(np.log(8) / 2))
    assert float(piece.upper.exact) == pytest.approx(np.log(2) + np.sqrt(np.log(8) / 2))


def test_an_end_on_a_side_keeps_its_closed_form():
    x = np.arange(-7, 8)
    y = 2 * (x == -4) + 3 * (x == 0) + 4 * (x == 2)
    (piece,) = regression.glm("y ~ x", {"y": y, "x": x}, "poisson", "identity").likelihood_set(8, of="x").pieces
    slope = float(piece.upper.exact)  # the intercept is 7 times that
    fall = stats.poisson.logpmf(y, 0.6).sum() - stats.poisson.logpmf(y, slope * (7 + x)).sum()
    assert fall == pytest.approx(np.log(8))


def test_a_row_whose_predictor_is_always_a_pole_is_no_crash():
    x, g = np.arange(-7, 11) / 16, np.arange(1, 19) % 2  # both are 0 in one row
    f = regression.glm("y ~ 0 + x + g", {"y": RISING[:18], "x": x, "g": g}, "binomial", "inverse")
    assert f.supremum("x < 3").value == 0
