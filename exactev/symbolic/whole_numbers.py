"""The best value of a whole-number parameter, from the ratio of successive terms.

f(N) > f(N - 1) just where the step of log f is positive. If the step changes sign once, from positive to negative at a
real r, then the maximizer is the whole part of r; and r - 1 ties with it if r is whole.
"""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from itertools import islice

from exactev.analysis.places import has_whole_coefficients
from exactev.errors import Unable
from exactev.formula.algebra import add, log, scale, subtract
from exactev.formula.derivative import derivative
from exactev.formula.forms import as_polynomial, linear_form, singular_parts, solved_for
from exactev.formula.graph import INFINITY, MINUS_INFINITY, ONE, RELATIONS, Node, is_integer, name, number, walk
from exactev.formula.rational import factored
from exactev.formula.rewrite import replace, substitute
from exactev.formula.signs import NULL
from exactev.symbolic.case import Case
from exactev.symbolic.definitions import Derived, Floor
from exactev.symbolic.intervals import Interval, Point, cells
from exactev.symbolic.logarithms import limit_in, normal_form, same
from exactev.symbolic.peaks import Coordinate, Elimination, Peak, Reason, unbeaten

NOT_WHOLE = "the highest point found is not proved to be in the region; put numbers in"
_STEEPEST = 4


class NeedsFloor(Exception):
    """The question is to be asked again, with this among its constants."""

    def __init__(self, floor: Floor) -> None:
        self.floor = floor


def peaks_by_steps(case: Case, elimination: Elimination, derived: Mapping[str, Derived], ties: bool) -> list[Peak]:
    """The outermost name is the whole number. Each range of it must have whole ends, and one formula up to them.

    Looking for `ties` splits the case, which the value alone does not need.
    """
    points, intervals = elimination.cells(case, {}, 0)
    # The case may have solved an equation for a constant, after which a whole formula need not look it.
    lines = [as_polynomial(part) for part in walk(elimination.condition) if part.op in RELATIONS]
    variable = elimination.order[0]
    edges = [solved_for(x, variable) for x in lines if x and variable in x.names and linear_form(x)]
    for target in [peak.coordinates[0].target for peak in points]:
        if not any(_is_whole(case, edge) and same(case, edge, target) for edge in (target, *edges)):
            raise Unable(NOT_WHOLE)
    found = list(points)
    for interval, inner in intervals:
        if inner.value != MINUS_INFINITY:
            ends = [_end(interval, inner, side, points) for side in (1, -1)]
            found = [peak for peak in found if peak not in ends]
            found += islice(_on_range(interval, inner, ends, derived), None if ties else 1)
    return unbeaten(case, found, elimination.profiled)


def _is_whole(case: Case, node: Node) -> bool:
    return has_whole_coefficients(node, case.prover.integers)


def _end(interval: Interval, inner: Peak, side: int, points: list[Peak]) -> Peak:
    case, end = interval.outer, interval.lower if side > 0 else interval.upper
    value = limit_in(case, inner.value, interval.variable, end, side)
    if end.op == "infinity":
        return inner.after(value, Coordinate(interval.variable, end, Reason.LIMIT, side))
    for peak in points:
        if peak.coordinates[0].target == end and same(case, peak.value, value):
            return peak
    raise Unable(NOT_WHOLE)


def _on_range(interval: Interval, inner: Peak, ends: list[Peak], derived: Mapping[str, Derived]) -> Iterator[Peak]:
    """The highest, and then any that ties with it."""
    case, variable = interval.outer, interval.variable
    if inner.value == INFINITY or not inner.is_attained:
        raise Unable(NOT_WHOLE)
    step = _step(inner.value, variable)

    def at(point: Node, tied: Peak | None = None) -> Peak:
        value = tied.value if tied else normal_form(case, substitute(inner.value, {variable: point}))
        return inner.after(value, Coordinate(variable, point, Reason.STEP, score=step))

    # The step is taken only at whole numbers above the lower end, but its sign is found on all the reals between.
    if any(interval.signs(part) & NULL for part in singular_parts(step)):
        raise Unable(NOT_WHOLE)
    found = list(cells(interval, lambda part: part.sign(normal_form(part, step))))
    signs = [sign for cell, sign in found if isinstance(cell, Interval)]
    if signs == [-1]:
        best, edge = ends[0], interval.upper
    elif signs == [1]:
        best, edge = ends[1], interval.upper
    elif signs == [1, -1]:
        (root,) = [cell.value for cell, _ in found if isinstance(cell, Point)]
        best, edge = at(_floor(case, root, variable, derived)), root
    else:
        raise Unable(NOT_WHOLE)
    first, *others = best.coordinates
    if first.reason is Reason.EDGE:
        best = Peak(best.value, (Coordinate(variable, first.target, Reason.STEP, score=step), *others))
    yield best
    # A step of 0 is a tie. At the upper end it may be 0 though it is not inside.
    if signs == [1, -1] and not case.sign(subtract(edge, point := best.coordinates[0].target)):
        yield at(subtract(point, ONE), best)
    elif signs == [1] and edge != INFINITY and not case.sign(normal_form(case, substitute(step, {variable: edge}))):
        yield at(subtract(edge, ONE), best)
    elif signs == [-1] and "infinity" not in (edge.op, interval.lower.op):
        is_next = not case.sign(subtract(edge, add(interval.lower, ONE)))
        if is_next and not case.sign(normal_form(case, substitute(step, {variable: edge}))):
            yield at(edge, best)


def _floor(case: Case, root: Node, variable: str, derived: Mapping[str, Derived]) -> Node:
    if _is_whole(case, root):
        return root
    if not root.names:
        return Floor("", root).value()
    for key, each in derived.items():
        if isinstance(each, Floor) and same(case, each.argument, root):
            return name(key)
    if root.names & derived.keys():
        raise Unable(NOT_WHOLE)
    raise NeedsFloor(Floor(f"{variable}_hat", factored(root)))


def _step(value: Node, variable: str) -> Node:
    """The value less that at one fewer, by gamma(u + 1) = u gamma(u)."""
    back = {variable: subtract(name(variable), ONE)}
    lowered = {}
    for part in walk(value):
        if part.op == "loggamma" and is_integer(rate := derivative(part.args[0], variable)):
            count = int(rate.data.p)
            if 0 < abs(count) <= _STEEPEST:
                shifts = range(-count, 0) if count > 0 else range(-count)
                factors = [log(add(part.args[0], number(shift))) for shift in shifts]
                lowered[part] = add(substitute(part, back), scale(1 if count > 0 else -1, add(*factors)))
    return subtract(replace(value, lowered), substitute(value, back))
