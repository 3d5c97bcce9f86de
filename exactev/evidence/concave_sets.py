"""The likelihood set of a linear function in a concave program, whose joint set is convex and compact."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace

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

ClosedForm = Callable[[Threshold, Node], list[Span] | None]  # the set of a function, if its profile has a closed form


def in_a_concave_program(threshold: Threshold, subject: Node, closed_form: ClosedForm) -> list[Span] | None:
    line = as_polynomial(subject)
    if line is not None and line.names and linear_form(line) and (program := concave_program(threshold.problem)):
        with suppress(Unable):
            return _spans(threshold, program, line, closed_form)
    return None


def _spans(threshold: Threshold, program: ConcaveProgram, line: Node, closed_form: ClosedForm) -> list[Span] | None:
    nested, top = program.nested, program.maximum()[0].value
    if nested is not None and line.op == "name" and line.names == set(nested.outer.names):
        return level_set(threshold.engine, nested.given(top), threshold.level)
    level = threshold.level if nested is None else least_fit(threshold, nested)
    if level is None or not line.names <= set(program.names) or compare(top, level) <= 0:
        return None

    def greatest(subject: Node) -> Node:
        end, face = program.extreme(subject, subtract(program.objective, level))
        spans = None if face is None else closed_form(replace(threshold, problem=face, level=level), subject)
        return spans[-1].upper if spans else end

    return [Span(negate(greatest(negate(line))), greatest(line), False, False)]
