"""The trapezoidal rule for the upper incomplete gamma function and Bessel's K, against Arb."""

import numpy as np
import pytest
from flint import arb

from exactev.arithmetic.intervals import Intervals
from exactev.arithmetic.trapezoids import STEPS
from exactev.budget import answering, precision
from exactev.formula.functions import FUNCTIONS, with_data


def test_each_step_is_fine_enough():
    for (step, degree), height in zip(STEPS, map(arb, (1.1, 0.7, 0.35)), strict=True):
        assert 2 * height.sec() ** degree / (2 * arb.pi() * height / step).expm1() < 2.0**-50


@pytest.mark.parametrize(
    ("op", "orders"),
    [
        ("log_gamma_q", None),
        ("log_expint", None),
        *[("expint_moment", k) for k in [(1, 0), (0, 1), (3, 0), (1, 2)]],
        ("log_besselk", None),
        ("besselk_moment", (0, 1)),
        ("besselk_moment", (0, 3)),
    ],
)
def test_points_are_held_tightly(op, orders):
    rng = np.random.default_rng(2)
    a = np.array([*10 ** rng.uniform(-2, 2.7, 25), 17.9, 113.9, 1e-9, 2.5, 2.5, 600])
    x = np.array([*10 ** rng.uniform(-3, 3, 25), 1e-9, 100, 1, 1e12, 1e-12, 3])
    a[:3] *= 1 if op == "log_gamma_q" else -1
    with answering(), precision(64):
        held = with_data(FUNCTIONS[op].intervals, orders)(Intervals.point(a), Intervals.point(x))
        for shape, point, lo, hi in zip(a, x, held.lo, held.hi, strict=True):
            truth = with_data(FUNCTIONS[op].ball, orders)(arb(shape), arb(point))
            assert lo <= truth <= hi, (shape, point)
            assert hi - lo < 2e-9 * (abs(hi) + (orders is None)), (shape, point)
