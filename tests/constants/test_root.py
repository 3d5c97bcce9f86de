"""Numbers known as the one zero of some equations in a box."""

import pickle

import numpy as np
import pytest
from flint import fmpq

from exactev.arithmetic.intervals import Intervals
from exactev.budget import precision
from exactev.constants.root import Root
from exactev.formula.algebra import power, scale, subtract
from exactev.formula.graph import TWO, name


@pytest.mark.parametrize("way", [1, -1])
def test_a_pickled_root_keeps_the_direction_of_its_equation(way):
    equation = scale(way, subtract(power(name("x"), 2), TWO))
    slopes = Intervals.of_rational(fmpq(way)) * Intervals(np.array([[2.8]]), np.array([[2.9]]))
    root = Root([equation], ["x"], ((fmpq(141, 100), fmpq(142, 100)),), slopes=slopes)
    with precision(200):
        (value,) = pickle.loads(pickle.dumps(root)).enclose(150)
        assert abs(value**2 - 2) < 1e-40
