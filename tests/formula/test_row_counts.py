"""A total or product counts its rows whatever becomes of its body."""

import math
import pickle
from fractions import Fraction

import numpy as np
import pytest
from flint import arb, fmpq

from exactev import Likelihood, models
from exactev.budget import answering
from exactev.formula import stated
from exactev.formula.evaluate import ball
from exactev.formula.graph import Node, column, name, number
from exactev.formula.grouping import group_stated
from exactev.formula.programs import Program
from exactev.formula.rewrite import rebuild, restate
from exactev.solver.bounds import value_range

X = name("x")
BODY = stated.add(X, column(map(fmpq, [1, 2, 3])))


@pytest.mark.parametrize("build", [rebuild, restate, lambda node, args: Node(node.op, args, node.data)])
def test_a_body_that_loses_its_columns_counts_once_for_each_row(build):
    total = pickle.loads(pickle.dumps(build(Node("total", (BODY,)), (X,))))
    program = Program([total], ["x"])
    assert ball(total, {"x": arb(2)}) == 6
    assert program.at([2.0]) == [6]
    assert program.intervals(np.array([[2.0]])).lo[0, 0] == pytest.approx(6)


def test_a_product_without_columns_is_a_power():
    assert restate(Node("product", (BODY,)), (X,)) == stated.power(X, number(3))


@pytest.mark.parametrize(("body", "count"), [(X, None), (BODY, 4)])
def test_a_count_that_is_unknown_or_disagrees_is_an_error(body, count):
    with pytest.raises(ValueError, match="rows"):
        Node("total", (body,), count)


def test_a_tail_bound_counts_every_row_of_a_sum_of_cases():
    steps = "+".join(f"piecewise((exp(-((x-100)/50)^2), x > {90 + k}), (0, True))" for k in range(8))
    f = Likelihood(f"({steps} + 3/(1+x^2))*cos(x)^2", {"x": "[0, oo)"})
    assert float(f.supremum().value) >= (8 + 3 / 10001) * math.cos(100) ** 2


def test_a_held_parameter_keeps_the_sample_size():
    density = "piecewise((1/t, a = 1), (a*x^(a-1)/t^a, otherwise))"
    f = models.iid(density, [1, 4, 2], {"t": "(0, oo)", "a": "(0, oo)"}, support="[0, t]", a=1)
    assert f.supremum().value == Fraction(1, 64)
    assert f.weight("t < 8") == 8


def test_rough_bounds_count_every_row():
    steps = "+".join(f"piecewise((x/20, x > {k}), (0, True))" for k in range(1, 9))
    signs = "+".join(f"sign(x - {k})" for k in range(1, 9))
    for text in (steps, signs):
        formula = group_stated(Likelihood.from_log(text, {"x": "[0, 20]"}).formula)
        assert formula.has("total")
        with answering():
            assert value_range(formula, ["x"], [(19.0, 20.0)])[1] >= math.exp(8)


def test_a_maximum_is_taken_row_by_row_in_balls():
    assert ball(Node("total", (Node("max", (BODY, number(0))),)), {"x": arb(-1)}) == 3
    assert ball(Node("total", (Node("max", (number(0), BODY)),)), {"x": arb(-2)}) == 1


def test_the_greatest_of_two_is_taken_in_each_row():
    with answering(5):
        rows = ball(Node("max", (rebuild(BODY, list(BODY.args)), number(0))), {"x": arb(-2)})
    assert [float(row) for row in rows] == [0, 0, 1]
