"""A chance as a stated formula in the parameters."""

from __future__ import annotations

from collections.abc import Callable, Sequence

from exactev.design.cases import DecisionTree
from exactev.design.chance import others
from exactev.design.experiment import Experiment, Rows, is_finite, put, whole_numbers
from exactev.errors import Unable
from exactev.evidence.frame import Frame
from exactev.formula import stated
from exactev.formula.algebra import mul, negate
from exactev.formula.derivative import derivative
from exactev.formula.graph import INFINITY, MINUS_INFINITY, ONE, ZERO, Node, name
from exactev.formula.rational import coefficients
from exactev.formula.resolve import Resolver
from exactev.formula.signs import NEGATIVE
from exactev.reading import read_formula
from exactev.region.spans import Span, whole_count

_MOST_TERMS = 20_000
NO_FORMULA = "the chance could not be written as a formula in the parameters; ask for it at a point"


def inner_support(experiment: Experiment) -> Node:
    """The support, without the ends of an interval, which have no chance."""
    (outcome,), (span,) = experiment.outcomes, experiment.box
    if len(experiment.rows[()]) > 1:
        raise Unable("the outcomes have a gap")
    return experiment.support if experiment.are_counts else Span(span.lower, span.upper).condition(name(outcome))


def chance_formula(experiment: Experiment, rows: Rows) -> Node:
    """The chance as a stated formula in the parameters."""
    frame = experiment.frame
    if not experiment.are_counts:
        ends = [(span.lower, span.upper) for span in rows[()] if not span.is_point]
        return by_cases(experiment, frame, lambda resolver: chance_between(experiment, resolver, ends))
    if is_finite(rows):
        return _written_out(experiment, rows)
    if is_finite(rest := others(experiment, rows)):
        return stated.subtract(ONE, _written_out(experiment, rest))
    raise Unable(NO_FORMULA)


def _written_out(experiment: Experiment, rows: Rows) -> Node:
    if sum(whole_count(span) for spans in rows.values() for span in spans) > _MOST_TERMS:
        raise Unable(f"the chance is a sum of more than {_MOST_TERMS:,} terms; ask for it at a point")
    outcomes = [(*start, x) for start, spans in rows.items() for span in spans for x in whole_numbers(span)]
    return stated.add(ZERO, *[put(experiment.formula, experiment.values(outcome)) for outcome in outcomes])


def by_cases(experiment: Experiment, frame: Frame, task: Callable[[Resolver], Node]) -> Node:
    found = list(DecisionTree(task).cases(frame.space, frame.names, experiment.outcomes[0], inner_support(experiment)))
    cases = [(case, formula) for case, formula in found if formula is not None]
    if len(cases) < len(found):
        raise Unable(NO_FORMULA)
    return cases[0][1] if len(cases) == 1 else stated.piecewise(*cases)


def chance_between(experiment: Experiment, resolver: Resolver, ends: Sequence[tuple[Node, Node]]) -> Node:
    """The chance of some intervals, for a normal or a gamma density. Only its shape is read, as its total is 1."""
    (outcome,), (whole,), place = experiment.outcomes, experiment.box, resolver.place
    logarithm = resolver.likelihood(experiment.formula)[1]
    slope = ZERO if logarithm.op == "infinity" else derivative(logarithm, outcome)
    if (whole.lower, whole.upper) == (MINUS_INFINITY, INFINITY):
        line, cumulative = coefficients(slope, outcome), "Phi((x - a/b)*sqrt(b))"
    elif (whole.lower, whole.upper) == (ZERO, INFINITY):
        line, cumulative = coefficients(mul(name(outcome), slope), outcome), "lowergamma(a + 1, b*x)/gamma(a + 1)"
    else:
        line = None
    if line is None or len(line) != 2 or not place.decide(line[1], NEGATIVE):
        raise Unable(NO_FORMULA)
    template = read_formula(cumulative, ("x", "a", "b")).node

    def below(end: Node) -> Node:
        if end in (whole.lower, whole.upper):
            return ZERO if end == whole.lower else ONE
        return put(template, {"x": end, "a": line[0], "b": negate(line[1])})

    return stated.add(ZERO, *[stated.subtract(below(upper), below(lower)) for lower, upper in ends])
