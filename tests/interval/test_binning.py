"""The bound from binned rows holds the values of the whole sample, and drops boxes far from the maximum."""

import numpy as np
import pytest
from flint import fmpq

from exactev.budget import answering
from exactev.formula.algebra import add, exp, log, mul, negate, power, scale, subtract, total
from exactev.formula.graph import ONE, column, name
from exactev.interval.binning import Binned
from exactev.interval.boxes import Boxes
from exactev.interval.chart import Chart, Region
from exactev.interval.findings import Findings
from exactev.interval.sweep import ruler_of

RNG = np.random.default_rng(0)
X = column(fmpq(int(x), 1000) for x in 1000 * (RNG.normal(size=500) + 3 * (RNG.random(500) < 0.3)))
COUNTS = column(fmpq(int(count)) for count in RNG.integers(1, 4, 500))
A, B, W = map(name, "abw")


def bump(centre):
    return exp(scale(fmpq(-1, 2), power(subtract(X, centre), 2)))


BODIES = {
    "mixture": log(add(mul(W, bump(A)), mul(subtract(ONE, W), bump(B)))),
    "Cauchy, with counts": mul(COUNTS, negate(log(add(W, power(subtract(X, mul(A, B)), 2))))),
    "a pole between the data": negate(power(add(X, A, mul(B, W)), -2)),
}


@pytest.mark.parametrize("body", BODIES.values(), ids=BODIES)
def test_no_box_is_dropped_that_reaches_the_incumbent(body):
    rng, dropped = np.random.default_rng(1), 0
    with answering():
        chart = Chart.of(total(body, 500), Region({"a": (-9, 9), "b": (-9, 9), "w": (0, 1)}, []), [])
        for _ in range(40):
            lo = rng.uniform([-8, -4, 0.1], [8, 4, 0.7])
            hi = lo + 0.3 * 10 ** rng.uniform(-4, 0, 3)
            point = rng.uniform(lo, hi)
            value = chart.sample(point[None])[0].lo.item()
            findings = Findings(value, np.zeros(0), np.zeros(3, dtype=bool))
            binned = Binned.of(chart, findings, ruler_of(chart))
            left = Boxes.joined(*binned(Boxes.of(lo, hi)))
            assert left.hold(point[None], point[None])[0] and left.upper[0] >= value
            findings.incumbent = value + abs(value) / 5
            dropped += not len(Boxes.joined(*binned(Boxes.of(lo, hi))))
    assert dropped >= 5
