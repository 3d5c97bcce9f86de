"""Finding the pieces of a likelihood set, in spaces of real numbers, whole numbers or both."""

from dataclasses import replace
from functools import cmp_to_key

from flint import fmpq, fmpq_mat

from exactev.constants import compare
from exactev.errors import InvalidInput, Unable
from exactev.evidence.frame import Frame
from exactev.evidence.images import images
from exactev.evidence.threshold import Threshold
from exactev.formula import stated
from exactev.formula.algebra import add, scale
from exactev.formula.forms import as_polynomial, linear_form
from exactev.formula.graph import ONE, TRUE, Node, name, number, walk
from exactev.proof.goals import Problem
from exactev.region.first_cell import conjuncts
from exactev.region.lattice import lattice_cases
from exactev.region.line import solve_condition
from exactev.region.spans import Span, complement, intersection, union, whole_count, whole_parts, whole_points
from exactev.solver.bounds import outline
from exactev.solver.engine import Engine

_MOST_POINTS = 10_000


def level_parts(
    engine: Engine, formula: Node, condition: Node, names: tuple[str, ...], subject: Node, level: Node
) -> list[tuple[Span, bool]]:
    """Ascending spans of the subject, each with whether only its whole numbers count."""
    reals: list[Span] = []
    wholes: list[Span] = []
    variable = subject.data if subject.op == "name" else ""
    for case in lattice_cases(condition):
        problem = Problem(case.rescaled(formula), case.condition, names, case.integers)
        spans = _projected(engine, problem, subject if variable else case.rescaled(subject), level)
        for punctured, slope, shift in case.punctured if spans else ():
            if not _is_ever_excluded(condition, punctured):
                continue
            if punctured != variable:
                raise Unable(f"a profile's set is not found where {punctured} must avoid whole numbers; use intervals")
            spans = _without_lattice(spans, slope, shift)
        if variable not in case.integers:
            reals += spans
        elif scales := [(step, start) for scaled, step, start in case.scales if scaled == variable]:
            reals += _points(whole_parts(spans), *scales[0])
        else:
            wholes += whole_parts(spans)
    return _disjoint(union(reals), wholes)


def _projected(engine: Engine, problem: Problem, subject: Node, level: Node) -> list[Span]:
    from exactev.evidence.projection import projection  # only sets need its many modules

    if subject.op != "name" and len(subject.names) == 1 and subject.names <= problem.integers:
        (variable,) = subject.names
        runs = whole_parts(projection(engine, problem, name(variable), level))
        if as_polynomial(subject) is None:  # it may take one value infinitely often
            Threshold(engine, problem, level).check_tails(variable, runs)
        return images(subject, [{variable: point.lower} for point in _points(runs, fmpq(1), fmpq(0))])
    try:
        return projection(engine, problem, subject, level)
    except Unable as reason:
        span = outline(problem, problem.names[0]) if len(problem.names) == 1 else None
        if span is None or not span.is_unbounded:
            raise
        raise Unable(f"{reason}; give a bounded space, as the set may have no end of pieces") from None


def _is_ever_excluded(condition: Node, variable: str) -> bool:
    """Unless the condition somewhere asks for a number not to be whole, its other cases admit no point in vain."""
    return any(part.op == "not" and variable in part.names for part in walk(condition))


def _without_lattice(spans: list[Span], slope: fmpq, shift: fmpq) -> list[Span]:
    """Without the x for which slope * x + shift is whole."""
    size = abs(slope)
    offset = shift * size / slope

    def image(end: Node) -> Node:
        return end if end.op == "infinity" else add(scale(size, end), number(offset))

    met = whole_parts([replace(span, lower=image(span.lower), upper=image(span.upper)) for span in spans])
    return intersection([spans, complement(_points(met, 1 / size, -offset / size))])


def _disjoint(reals: list[Span], wholes: list[Span]) -> list[tuple[Span, bool]]:
    """A whole number in a real span, or at an open end of one, is counted with that span."""
    if not wholes:
        return [(span, False) for span in reals]
    # Runs of whole numbers that follow one another are joined by reaching each up to the next.
    reaching = [
        span if span.upper.op == "infinity" else Span(span.lower, add(span.upper, ONE), span.lower_open, True)
        for span in wholes
    ]
    runs = whole_parts(union(reaching))
    ends = union(Span.point(end) for span in reals for end in (span.lower, span.upper) if end.op != "infinity")
    reals = union(reals + whole_parts(intersection([ends, runs])))
    runs = whole_parts(intersection([runs, complement(reals)]))
    parts = [(span, False) for span in reals] + [(span, True) for span in runs]
    return sorted(parts, key=lambda part: cmp_to_key(compare)(part[0].lower))


def _points(runs: list[Span], step: fmpq, start: fmpq) -> list[Span]:
    """step * j + start for the whole numbers j of the runs."""
    if sum(map(whole_count, runs)) > _MOST_POINTS:
        raise Unable(f"the likelihood set has more than {_MOST_POINTS:,} separate pieces; give a smaller space")
    return [Span.point(add(scale(step, point.lower), number(start))) for run in runs for point in whole_points(run)]


def real_parameters(frame: Frame, given: Node = TRUE) -> int:
    """How many of the parameters range over intervals, less one for each independent equation that ties them."""
    region = stated.all_of(frame.space, given)
    parts = conjuncts(region)
    reals = [x for x in frame.names if _is_real(stated.all_of(*[part for part in parts if part.names == {x}]), x)]
    if frame.hidden:
        return len(reals)
    relations = walk(*[part for part in parts if len(part.names) > 1], into=lambda part: part.op in ("and", "or"))
    equations = [part for part in relations if part.op == "==" and part.names & {*reals}]
    lines = [line[0] for x in equations if (gap := as_polynomial(x)) is not None and (line := linear_form(gap))]
    if not set(equations) <= set(parts) or (len(equations) > 1 and len(lines) < len(equations)):
        raise InvalidInput(
            "the degrees of freedom for confidence= are unclear, as the space and `given` have alternative or several "
            "curved equations; give k or support= instead, or pass of="
        )
    rank = fmpq_mat(len(lines), len(reals), [line.get(x, 0) for line in lines for x in reals]).rank()
    return len(reals) - int(rank) - (len(equations) - len(lines))


def _is_real(condition: Node, variable: str) -> bool:
    cases = [case for case in lattice_cases(condition) if not case.integers]
    return not all(span.is_point for case in cases for span in solve_condition(case.condition, variable))
