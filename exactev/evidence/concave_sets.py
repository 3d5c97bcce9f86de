"""The likelihood set of a linear function in a concave program, whose joint set is convex and compact."""

from contextlib import suppress

from exactev.constants import compare
from exactev.errors import Unable
from exactev.evidence.curve_sets import least_fit
from exactev.evidence.levels import level_set
from exactev.evidence.threshold import Threshold
from exactev.formula.algebra import negate, subtract
from exactev.formula.forms import as_polynomial, linear_form
from exactev.formula.graph import Node
from exactev.region.spans import Span
from exactev.solver.concave_program import ConcaveProgram, concave_program


def in_a_concave_program(threshold: Threshold, subject: Node) -> list[Span] | None:
    line = as_polynomial(subject)
    if line is not None and line.names and linear_form(line) and (program := concave_program(threshold.problem)):
        with suppress(Unable):
            return _spans(threshold, program, line)
    return None


def _spans(threshold: Threshold, program: ConcaveProgram, line: Node) -> list[Span] | None:
    nested, top = program.nested, program.maximum().value
    if nested is not None and line.op == "name" and line.names == set(nested.outer.names):
        return level_set(threshold.engine, nested.given(top), threshold.level)
    level = threshold.level if nested is None else least_fit(threshold, nested)
    if level is None or not line.names <= set(program.names) or compare(top, level) <= 0:
        return None
    excess = subtract(program.objective, level)
    return [Span(negate(program.extreme(negate(line), excess)), program.extreme(line, excess), False, False)]
