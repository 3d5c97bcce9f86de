"""Finding the pieces of a likelihood set, in spaces of real numbers, whole numbers or both."""

from functools import cmp_to_key

from exactev.constants import compare
from exactev.errors import Unable
from exactev.evidence.frame import Frame
from exactev.formula import stated
from exactev.formula.algebra import add, scale
from exactev.formula.graph import ONE, Node, number
from exactev.region.first_cell import conjuncts
from exactev.region.lattice import LatticeCase, lattice_cases
from exactev.region.line import solve_condition
from exactev.region.spans import Span, union, whole_count, whole_parts, whole_points
from exactev.supremum.engine import Engine
from exactev.supremum.outcome import Problem
from exactev.supremum.projection import projection

_MOST_POINTS = 10_000


def level_parts(
    engine: Engine, formula: Node, condition: Node, names: tuple[str, ...], subject: Node, level: Node
) -> list[tuple[Span, bool]]:
    """Ascending spans of the subject, each with whether only its whole numbers count."""
    reals: list[Span] = []
    wholes: list[Span] = []
    variable = subject.data if subject.op == "name" else ""
    for case in lattice_cases(condition):
        if case.punctured:
            raise Unable(
                "likelihood sets are not found in a space that mixes intervals with infinite sets of whole numbers"
            )
        spans = projection(
            engine,
            Problem(case.rescaled(formula), case.condition, names, case.integers),
            subject if variable else case.rescaled(subject),
            level,
        )
        if variable not in case.integers:
            reals += spans
        elif any(scaled == variable for scaled, _, _ in case.scales):
            reals += _listed(whole_parts(spans), case, variable)
        else:
            wholes += whole_parts(spans)
    # Runs of whole numbers that follow one another are joined by reaching each up to the next.
    reaching = union(
        [
            span if span.upper.op == "infinity" else Span(span.lower, add(span.upper, ONE), span.lower_open, True)
            for span in wholes
        ]
    )
    parts = [(span, False) for span in union(reals)] + [(span, True) for span in whole_parts(reaching)]
    return sorted(parts, key=lambda part: cmp_to_key(compare)(part[0].lower))


def _listed(spans: list[Span], case: LatticeCase, variable: str) -> list[Span]:
    if sum(map(whole_count, spans)) > _MOST_POINTS:
        raise Unable(f"the likelihood set has more than {_MOST_POINTS:,} separate points")
    step, start = next((step, start) for scaled, step, start in case.scales if scaled == variable)
    return [Span.point(add(scale(step, point.lower), number(start))) for span in spans for point in whole_points(span)]


def real_parameters(frame: Frame) -> int:
    """How many of the parameters range over intervals, less one for each equation that ties them."""
    parts = conjuncts(frame.space)
    count = -sum(part.op == "==" and len(part.names) > 1 and not frame.hidden for part in parts)
    for variable in frame.names:
        cases = lattice_cases(stated.all_of(*[part for part in parts if part.names == {variable}]))
        spans = [span for case in cases if not case.integers for span in solve_condition(case.condition, variable)]
        count += not all(span.is_point for span in spans)
    return max(count, 0)
