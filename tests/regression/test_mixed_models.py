"""Hypotheses on the coefficients of mixed models, against generalised least squares on a grid of variances."""

import numpy as np
import pytest
from scipy import optimize, stats

from exactev import models, regression

RANDOM = np.random.default_rng(2)
ROWS = 60
GROUPS = RANDOM.integers(0, 9, ROWS)
COLUMNS = {"x": RANDOM.integers(20, 80, ROWS), "year": RANDOM.integers(1990, 2020, ROWS), "z": np.arange(ROWS) % 2}
Y = np.round(COLUMNS["x"] / 40 + RANDOM.normal(size=9)[GROUPS] + RANDOM.normal(size=ROWS), 2)
VARIANCES = np.round(RANDOM.uniform(0.1, 1, ROWS), 2)
DATA = COLUMNS | {"y": Y, "g": GROUPS, "v": VARIANCES}


def profile(kind, slope):
    """log f with the slope of x held, and all else at its best."""
    design, y = np.column_stack([np.ones(ROWS), COLUMNS["year"] - 2000, COLUMNS["z"]]), Y - slope * COLUMNS["x"]

    def depth(t):
        covariance = np.diag(VARIANCES + t) if kind == "studies" else np.eye(ROWS) + t * (GROUPS[:, None] == GROUPS)
        weights = np.linalg.inv(covariance)
        residuals = y - design @ np.linalg.solve(design.T @ weights @ design, design.T @ weights @ y)
        scale = 1 if kind == "studies" else residuals @ weights @ residuals / ROWS
        return -stats.multivariate_normal(cov=scale * covariance).logpdf(residuals)

    return -optimize.minimize_scalar(depth, bounds=(0, 20), options={"xatol": 1e-9}).fun


@pytest.mark.parametrize("kind", ["groups", "studies"])
def test_a_slope_s_supremum_weight_and_set(kind):
    if kind == "groups":
        f = regression.random_intercept("y ~ x + year + z", DATA, "g")
    else:
        f = regression.meta_analysis("y ~ x + year + z", DATA, variances="v")
    top = f.supremum()
    height = profile(kind, float(top.maximizers[0]["x"]))
    assert float(top.value.log()) == pytest.approx(height, abs=1e-8)
    assert float(f.weight("x > 0").log()) == pytest.approx(height - profile(kind, 0), abs=1e-8)
    (piece,) = f.likelihood_set(8, of="x").pieces
    assert [height - profile(kind, float(end)) for end in (piece.lower, piece.upper)] == pytest.approx([np.log(8)] * 2)


def test_two_coefficients_on_a_column_far_from_zero():
    f, centred = (
        regression.meta_analysis("y ~ year", DATA | {"year": COLUMNS["year"] - origin}, variances="v")
        for origin in (0, 2000)
    )
    assert f.supremum().value.decimal(25) == centred.supremum().value.decimal(25)


def test_a_fourth_power_that_shows_only_in_single_rows_is_no_square():
    rows = {key: DATA[key][:20] for key in "xyzv"} | {"u": GROUPS[:20]}
    x, y, z, v, u = rows.values()
    log_f = "-((y - a - b*x - c*u)^2 + ((z*a)^2 + 1 - z)^2)/(2*(v + t)) - log(v + t)/2"
    top = models.iid(log_f, rows, dict.fromkeys("abc", "reals") | {"t": "[0, 9]"}, log=True).supremum()

    def depth(point):
        a, b, c, t = point
        return (((y - a - b * x - c * u) ** 2 + ((z * a) ** 2 + 1 - z) ** 2) / (v + t) + np.log(v + t)).sum() / 2

    best = optimize.minimize(depth, [0, 0, 0, 1], bounds=[(None, None)] * 3 + [(0, 9)], tol=1e-13)
    assert float(top.value.log()) == pytest.approx(-best.fun, abs=1e-6)
