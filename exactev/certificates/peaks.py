"""The boxes around a local maximum."""

from collections.abc import Mapping

from flint import ctx, fmpq

from exactev.certificates.text import number_text, rounded, unit_below
from exactev.checker.claims import goal_of
from exactev.checker.goals import assume
from exactev.checker.witnesses import Question
from exactev.constants.enclosure import enclose
from exactev.formula.graph import Node

Box = dict[str, list[str]]
_GUARD = 10  # digits: intervals overestimate the range of log f on the box


def boxes_around(question: Question, point: Mapping[str, Node], digits: int) -> tuple[Box, Box]:
    """A box that holds the point, flat where it is whole or on a face; and a neighbourhood of that box."""
    spans, box, near = assume(goal_of(question, None))[0].region.box, {}, {}
    for x, node in point.items():
        value, span = enclose(node, ctx.prec), spans[x]
        unit = fmpq(10) ** -(max(digits, 20) + _GUARD) * (unit_below(abs(value)) if 0 < abs(value) < 1 else 1)
        is_held = node.op == "number" and (span.whole or node.data in (span.lower, span.upper))
        centre, radius = (node.data, 0) if is_held else (rounded(value, unit), 2 * unit)
        box[x], near[x] = ([number_text(centre + side * each) for side in (-1, 1)] for each in (radius, 3 * unit))
    return box, near
