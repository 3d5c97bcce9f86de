"""The multistart in floats, and the proof of a stationary point."""

import numpy as np
import pytest
from flint import arb, arb_mat, fmpq

from exactev.analysis.systems import System
from exactev.budget import answering
from exactev.constants import enclose
from exactev.formula.algebra import add, mul, power, total
from exactev.formula.evaluate import ball, balls
from exactev.formula.graph import column, name
from exactev.formula.resolve import Resolver
from exactev.local.climbing import climbs
from exactev.local.matrices import is_positive_definite
from exactev.local.pieces import Near, exact_point
from exactev.reading import read_formula

XY = ("x", "y")
PLANE = np.full(2, -np.inf), np.full(2, np.inf)


@pytest.fixture(autouse=True)
def _in_a_question():
    with answering():
        yield


def smooth(text):
    return Resolver(Near(exact_point(XY, np.array([0.3, 0.4])))).value(read_formula(text, XY).node)


def stationary_point(objective, names, point):
    return System.gradient_of(objective, names).certify(point)


def test_the_ends_are_distinct_best_first_and_the_same_each_time():
    objective = smooth("-(x^2 - 1)^2 + x/10 - (y - x)^2")
    first, second = (climbs(objective, XY, *PLANE, effort=2) for _ in range(2))
    assert [round(end.point[0]) for end in first] == [1, -1]
    assert all(end.converged for end in first)
    assert [end.point.tolist() for end in first] == [end.point.tolist() for end in second]


def test_parameters_of_very_different_sizes():
    objective = smooth("-(log(x) + 20)^2 - (x*y - 3)^2")
    best = climbs(objective, XY, np.zeros(2), np.full(2, np.inf))[0]
    assert best.point == pytest.approx([np.exp(-20), 3 * np.exp(20)])


def test_a_climb_slides_along_a_margin():
    (end,) = climbs(
        smooth("-x^2 - 2*y^2"), XY, *PLANE, [smooth("x^2 + y^2 - 1")], starts=np.array([[2.0, 1]]), effort=0
    )
    assert end.point == pytest.approx([1, 0], abs=1e-6)
    assert not end.converged


def test_a_climb_goes_on_where_floats_overflow():
    objective = smooth("-log(1 + (exp(x) - exp(y))^2) - (x - 800)^2 - (y - 700)^2")
    (end,) = climbs(objective, XY, *PLANE, starts=np.array([[790.0, 690.0]]), effort=0)
    assert end.point == pytest.approx([799, 700])


def test_precision_rises_with_the_conditioning():
    root = stationary_point(smooth("-(x - y)^2 - (exp(x) - 2)^2/10^90"), XY, np.array([0.7, 0.7]))
    assert enclose(root.coordinates[1]).overlaps(arb(2).log())
    assert enclose(root.coordinates[1]).rad() < 1e-30


def test_a_ridge_has_no_isolated_stationary_point():
    assert stationary_point(smooth("-(x - y)^2"), XY, np.array([0.7, 0.7])) is None


@pytest.mark.parametrize(
    ("rows", "expected"),
    [
        ([[2, 1], [1, 2]], True),
        ([[1, 2], [2, 1]], False),
        ([[-1, 0], [0, -1]], False),
        ([[1, 1], [1, 1]], False),
        ([[1, arb(0.9, 0.2)], [arb(0.9, 0.2), 1]], False),
    ],
)
def test_a_definite_matrix_has_only_definite_members(rows, expected):
    assert is_positive_definite(arb_mat(rows)) is expected


def test_many_cross_products_at_once_are_those_found_one_by_one():
    random = np.random.default_rng(0)
    counts, *data = (column(fmpq(int(k), 7) for k in random.integers(1, 99, 11)) for _ in range(10))
    weight = power(add(name("x"), data[0]), -1)
    sums = [total(mul(counts, weight, first, second), 11) for first in data for second in data]
    for node, value in zip(sums, balls(sums, {"x": arb(2)}), strict=True):
        assert value.overlaps(ball(node, {"x": arb(2)}))
        assert value.rel_accuracy_bits() > 100
