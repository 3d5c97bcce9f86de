"""Normal models with many means or slopes, against least squares in floats."""

import numpy as np
import pytest

from exactev import Likelihood, models


def residual(columns, y):
    return np.linalg.lstsq(np.column_stack([np.ones(len(y)), *columns]), y)[1][0]


@pytest.mark.parametrize(("size", "is_collinear"), [(8, False), (8, True), (45, False)])
def test_a_slope_among_many(size, is_collinear):
    rng = np.random.default_rng(size)
    columns = list(rng.integers(-9, 10, (size, 60)))
    y = columns[0] + rng.integers(-9, 10, 60)
    predictors = {f"x{k}": column for k, column in enumerate(columns + [columns[1] - columns[2]] * is_collinear)}
    f = models.linear(y, predictors)
    assert float(f.weight("x0 > 0").log()) == pytest.approx(
        30 * np.log(residual(columns[1:], y) / residual(columns, y))
    )
    assert f.supremum().isolated != is_collinear


def test_a_slope_along_a_flat_direction_is_unbounded():
    f = Likelihood.from_log("a - (a-b)^2 - (b-c)^2 - (c-d)^2 - (d-e)^2", dict.fromkeys("abcde", "reals"))
    assert f.supremum().value == float("inf")


def test_an_interaction_in_a_large_table():
    x = np.random.default_rng(1).integers(0, 20, (7, 7, 2))
    rows, columns, _ = np.indices(x.shape).reshape(3, -1)
    f = models.two_way(x.ravel(), [f"r{i}" for i in rows], [f"c{j}" for j in columns])
    additive = x.mean((1, 2), keepdims=True) + x.mean((0, 2), keepdims=True) - x.mean()
    ratio = ((x - additive) ** 2).sum() / ((x - x.mean(2, keepdims=True)) ** 2).sum()
    assert float(f.weight("interaction").log()) == pytest.approx(x.size / 2 * np.log(ratio))


def test_equal_means_with_many_variances():
    x = np.random.default_rng(2).integers(0, 30, (15, 6))
    means = np.linspace(0, 30, 30_001)[:, None]
    losses = 3 * np.log1p((means - x.mean(1)) ** 2 / x.var(1)).sum(1)
    weight = models.one_way(x.tolist(), equal_variances=False).weight("unequal means")
    assert float(weight.log()) == pytest.approx(losses.min(), abs=1e-4)
