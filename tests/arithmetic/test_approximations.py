"""The float forms of special functions agree with Arb."""

import numpy as np
import pytest
from flint import arb

from exactev.budget import answering
from exactev.formula.evaluate import ball
from exactev.formula.graph import Node, name
from exactev.formula.programs import Program

POSITIVE = [1e-8, 0.3, 1.25, 2.5, 11.9, 19.99, 20.01, 26.0, 1e3, 1e9]
REAL = [-8.0, -1.5, 0.1, *POSITIVE[1:]]


@pytest.mark.parametrize(
    ("op", "data", "points"),
    [("loggamma", None, POSITIVE), ("erfc", None, REAL), ("logerfc", None, REAL)]
    + [("polygamma", order, POSITIVE) for order in (0, 1, 2, 5)]
    + [("erfc_hazard", order, REAL) for order in (0, 1)],
)
def test_floats_agree_with_balls(op, data, points):
    node = Node(op, (name("x"),), data)
    with answering():
        program = Program([node], ["x"])
        expected = [float(ball(node, {"x": arb(x)})) for x in points]
        assert program.floats(np.array(points)[:, None])[:, 0] == pytest.approx(expected, rel=1e-9, abs=0)
        assert program.at(points[1:2]) == pytest.approx(expected[1:2])
