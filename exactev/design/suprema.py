"""The supremum of a chance over a hypothesis."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace

from exactev.analysis.on_interval import KnownZeros, OnInterval, Split
from exactev.analysis.places import at_point
from exactev.constants import compare
from exactev.design.cases import DecisionTree
from exactev.design.chance import chance, check_total
from exactev.design.events import Event
from exactev.design.experiment import Point, Rows, first_points, is_finite, typical_points
from exactev.design.formulas import NO_FORMULA, by_cases, chance_between, chance_formula, inner_support
from exactev.errors import InvalidInput, Unable
from exactev.evidence import Likelihood, Value
from exactev.evidence.checks import ZERO_THROUGHOUT
from exactev.evidence.frame import Frame
from exactev.formula import stated
from exactev.formula.algebra import NoValue, add, divide, factors_of, mul, negate, scale, subtract, terms_of
from exactev.formula.derivative import derivative
from exactev.formula.forms import singular_parts
from exactev.formula.graph import INFINITY, ONE, Node, name
from exactev.formula.rational import coefficients, expand
from exactev.formula.resolve import Resolver
from exactev.formula.rewrite import substitute
from exactev.formula.signs import POSITIVE
from exactev.region.line import solve_condition
from exactev.region.spans import Span
from exactev.writing.text import to_text

_FEW_POINTS = 6


def supremum(event: Event, rows: Rows | None, hypothesis: Node) -> Value:
    experiment = event.experiment
    region = stated.all_of(experiment.frame.space, hypothesis)
    points = first_points(region, experiment.frame.names, _FEW_POINTS + 1)
    if not points:
        raise InvalidInput(f"no point of the space has {to_text(hypothesis)}, so there is no chance to bound")
    if len(points) > _FEW_POINTS:
        if rows is None:
            raise Unable(NO_FORMULA)
        try:
            points = _extreme_points(event, rows, hypothesis)
        except Unable:
            (point,) = typical_points(region, experiment.frame.names)
            check_total(experiment, tuple(point.items()), is_relied_on=not is_finite(rows))
            return _maximised(chance_formula(experiment, rows), replace(experiment.frame, space=region))
    return max(Value(chance(event, rows, point), timeout=experiment.frame.timeout) for point in points)


def _maximised(formula: Node, frame: Frame) -> Value:
    try:
        return Likelihood.from_graph(formula, frame, check_now=False).supremum().value
    except InvalidInput as error:
        if str(error) != ZERO_THROUGHOUT:
            raise
        return Value(0)


def _extreme_points(event: Event, rows: Rows, hypothesis: Node) -> list[Point]:
    """A few points, at one of which the chance is its supremum.

    In an exponential family with a monotone statistic, the chance of an upper tail rises with the natural parameter,
    that of a lower tail falls, and that of both together has no interior maximum (Karlin's variation diminishing).
    The chance of one inner interval rises and then falls.
    """
    experiment = event.experiment
    if len(experiment.outcomes) > 1:
        raise Unable("there are several outcomes")
    (outcome,), (whole,), frame = experiment.outcomes, experiment.box, experiment.frame
    spans = [span for span in rows[()] if experiment.are_counts or not span.is_point]
    if not spans:
        return first_points(stated.all_of(frame.space, hypothesis), frame.names, 1)
    tails = [1 if span.upper == whole.upper else -1 if span.lower == whole.lower else 0 for span in spans]
    if 0 in tails and (len(tails) > 1 or len(frame.names) > 1 or frame.space.has("integer")):
        raise Unable("the outcomes are neither tails nor one interval")
    points: list[Point] = []
    tree = DecisionTree(lambda resolver: resolver.likelihood(experiment.formula)[1])
    for case, logarithm in tree.cases(frame.space, frame.names, outcome, inner_support(experiment)):
        region = stated.all_of(case, hypothesis)
        if len(few := first_points(region, frame.names, 3)) < 3:
            points += few
        elif logarithm is None or logarithm.op == "infinity":
            raise Unable("the formula has cases")
        else:
            natural = _natural_parameter(logarithm, outcome, whole)
            if tails == [0]:
                points += _nearest_the_peak(event, rows, natural, case, region)
            else:
                points += [_furthest(scale(side, natural), replace(frame, space=region), case) for side in tails]
    return points


def _nearest_the_peak(event: Event, rows: Rows, natural: Node, case: Node, region: Node) -> Iterator[Point]:
    """For each piece of the region, its end towards a point outside it where the chance is higher still.

    A chance that rises and then falls, and is higher beyond that end, has been rising up to it.
    """
    frame = event.experiment.frame
    (variable,) = frame.names
    gaps = solve_condition(stated.all_of(case, stated.opposite(region)), variable)
    witnesses = [{variable: gap.sample()} for gap in gaps]

    def rises_beyond(end: Point, side: int) -> bool:
        beyond = [x for x in witnesses if compare(substitute(natural, x), substitute(natural, end)) == side]
        return any(compare(chance(event, rows, x), chance(event, rows, end)) > 0 for x in beyond)

    for span in solve_condition(region, variable):
        for side in (1, -1):
            with suppress(Unable):
                end = _furthest(scale(side, natural), replace(frame, space=span.condition(name(variable))), case)
                if rises_beyond(end, side):
                    yield end
                    break
        else:
            raise Unable("the chance may have its peak in the hypothesis")


def _natural_parameter(logarithm: Node, outcome: str, span: Span) -> Node:
    """eta, if the log chance is eta T(x) + a(x) + b for an increasing T, where only eta and b have the parameters."""
    parts: dict[Node, list[Node]] = {}
    for term in terms_of(expand(derivative(logarithm, outcome))):
        if term.names - {outcome}:
            slope = mul(ONE, *[factor for factor in factors_of(term) if outcome in factor.names])
            parts.setdefault(slope, []).append(divide(term, slope))
    if len(parts) != 1 or next(iter(parts)).names - {outcome}:
        raise Unable("the family is not exponential with one statistic")
    ((slope, terms),) = parts.items()
    place = OnInterval(outcome, span.lower, span.upper, KnownZeros())
    try:
        for part in singular_parts(slope):  # T must have no pole between two counts
            place.sign(part)
        return scale(place.sign(slope), add(*terms))
    except Split:
        raise Unable("the statistic is not monotone") from None


def _furthest(natural: Node, frame: Frame, case: Node) -> Point:
    """A point of the case where the natural parameter has its supremum on the frame's space.

    It may lie just outside that space, since the chance is continuous in the natural parameter.
    """
    top = Likelihood.from_graph(stated.exp(natural), frame, check_now=False).supremum()
    for winner in top.winners if top.logarithm != INFINITY else ():
        point = winner.point() or {move.variable: move.target for move in winner.moves}
        point = {x: point.get(x, INFINITY) for x in frame.names}
        with suppress(NoValue):
            is_inside = not any(x.names or x.op == "infinity" for x in point.values()) and at_point(point).holds(case)
            if is_inside and compare(substitute(natural, point), winner.value) == 0:
                return point
    raise Unable("the natural parameter has its supremum at an end of the space")


def supremum_over_sizes(event: Event, hypothesis: Node, size: str, sizes: Node) -> Value:
    """Of the chance of strong evidence, for a continuous statistic in which log W is linear."""
    experiment, log_weight = event.experiment, event.log_weight()
    if experiment.are_counts or size in experiment.support.names:
        raise Unable('the peak is found among finitely many sizes here; give them, as in sizes="1..100"')
    (outcome,), (whole,) = experiment.outcomes, experiment.box

    def task(resolver: Resolver) -> Node:
        logarithm, place = log_weight(resolver), resolver.place
        line = None if logarithm.op == "infinity" else coefficients(subtract(logarithm, event.cutoff), outcome)
        if line is None or len(line) != 2 or not (side := place.sign(line[1])):
            raise Unable(f'log W is not linear in {outcome}; give finitely many sizes, as in sizes="1..100"')
        edge = negate(divide(*line))
        if whole.lower.op != "infinity" and not place.decide(subtract(edge, whole.lower), POSITIVE):
            edge = whole.lower
        return chance_between(experiment, resolver, [(edge, whole.upper) if side > 0 else (whole.lower, edge)])

    space = stated.all_of(experiment.frame.space, hypothesis, sizes)
    frame = replace(experiment.frame, names=(*experiment.frame.names, size), space=space)
    return _maximised(by_cases(experiment, frame, task), frame)
