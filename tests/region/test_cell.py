"""A cell never changes: splitting it gives a part, and conditions for the rest."""

from exactev.analysis.places import at_point
from exactev.budget import answering
from exactev.formula.algebra import subtract
from exactev.formula.graph import TRUE, name, number
from exactev.region.cell import Cell


def test_a_split_covers_the_cell_and_leaves_it_whole():
    plane = Cell()
    with answering():
        sign, part, rest = plane.split(lambda cell: cell.sign(subtract(name("x"), name("y"))))
        for x in (-1, 0, 1):
            here = at_point({"x": number(x), "y": number(0)})
            assert here.holds(part.condition()) == (x == sign)
            assert sum(map(here.holds, rest)) == (x != sign)
    assert plane.condition() == TRUE and not hasattr(part, "decide")
