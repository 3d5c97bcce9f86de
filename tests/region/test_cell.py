"""A cell never changes: splitting it gives a part, and conditions for the rest."""

import pytest

from exactev import Likelihood
from exactev.analysis.places import at_point
from exactev.budget import answering
from exactev.formula.algebra import subtract
from exactev.formula.graph import TRUE, name, number
from exactev.reading import read_formula, read_hypothesis
from exactev.region.cell import Cell
from exactev.region.first_cell import all_cells, has_few_cells
from tests.truth import assert_supremum


def test_a_split_covers_the_cell_and_leaves_it_whole():
    plane = Cell()
    with answering():
        sign, part, rest = plane.split(lambda cell: cell.sign(subtract(name("x"), name("y"))))
        for x in (-1, 0, 1):
            here = at_point({"x": number(x), "y": number(0)})
            assert here.holds(part.condition()) == (x == sign)
            assert sum(map(here.holds, rest)) == (x != sign)
    assert plane.condition() == TRUE and not hasattr(part, "decide")


@pytest.mark.parametrize(
    ("logarithm", "surfaces"),
    [("-3*log(s) - a^2/s^2", 0), ("(1 + exp(a))*log(s) - s", 0), ("(a - 1)*log(s) - s", 1)],  # the last is 0 at (1, 0)
)
def test_the_zero_of_a_logarithm_is_a_case_only_where_its_weight_may_be_zero(logarithm, surfaces):
    f = Likelihood.from_log(logarithm, {"a": "[1, 2]", "s": "[0, 1]"})
    with answering():
        assert sum(first.equation is not None for _, first in all_cells(f.formula, f.space, frozenset())) == surfaces


def test_a_logarithm_of_zero_with_no_weight_counts():
    f = Likelihood.from_log("(a - 1)*log(s) - s - a", {"a": "[1, 2]", "s": "[0, 1]"})
    assert_supremum(f.supremum(), "exp(-1)", [(1, 0)])


def test_few_cells_on_a_part_say_nothing_of_the_whole():
    poles = read_formula("exp(1/(x - y) + 1/(x + y) + 1/(x - 2*y) + 1/(x^2 + y^2 - 1))", ("x", "y")).node
    far, near = (read_hypothesis(text, ("x", "y")).node for text in ("x > 9 and 0 < y < 1", "0 < y < 1"))
    with answering():
        assert has_few_cells(poles, far)
        assert not has_few_cells(poles, near)
