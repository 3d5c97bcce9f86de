"""The values that a function takes on points and on spans of one variable, and its extremes on a region."""

from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from functools import cmp_to_key, partial

from exactev.analysis.places import at_point
from exactev.constants import compare, sign
from exactev.errors import Unable
from exactev.formula import stated
from exactev.formula.algebra import NoValue, scale
from exactev.formula.graph import INFINITY, MINUS_INFINITY, RELATIONS, Node, name, walk
from exactev.proof.candidates import Candidate, contenders
from exactev.region.line import decompose
from exactev.region.spans import Span, union
from exactev.solver.engine import Engine

Point = dict[str, Node]


def value_at(function: Node, point: Mapping[str, Node]) -> Node | None:
    """The function's value, if it has a finite one."""
    with suppress(NoValue):
        value = at_point(point).value(function)
        return None if value.op == "infinity" else value
    return None


def images(function: Node, points: Iterable[Point]) -> list[Span]:
    return union(Span.point(value) for point in points if (value := value_at(function, point)) is not None)


def smooth_parts(function: Node, variable: str, spans: Iterable[Span]) -> Iterator[tuple[Span, Node]]:
    """The points and open intervals on which the function is finite and analytic, each with what it is there."""
    for span in spans:
        for part, smooth in decompose(lambda resolver: resolver.value(function), variable, span):
            if not isinstance(smooth, NoValue) and smooth.op != "infinity":
                yield part, smooth


def extreme(
    engine: Engine, function: Node, condition: Node, names: tuple[str, ...], side: int
) -> tuple[Node, list[Candidate]]:
    """A function's supremum (side 1) or infimum (side -1) where the condition holds, and its candidates."""
    signed = function if side > 0 else stated.negate(function)
    candidates = contenders(engine.supremum(stated.exp(signed), condition, names)[0])
    if not candidates:
        return infinity(-side), []
    order = partial(_order, function)
    candidates.sort(key=lambda candidate: len(walk(candidate.value)))  # of equal values, the simplest is kept
    best = max(candidates, key=cmp_to_key(order))
    value = infinity(side * best.value.data) if best.value.op == "infinity" else scale(side, best.value)
    return value, [candidate for candidate in candidates if order(candidate, best) == 0]


def _order(function: Node, first: Candidate, second: Candidate) -> int:
    """One point may be found on two faces, with values that look different."""
    try:
        return compare(first.value, second.value)
    except Unable:
        mine, theirs = first.limit_point(), second.limit_point()
        is_shared = mine and theirs and all(compare(mine[x], theirs[x]) == 0 for x in function.names)
        if is_shared and is_continuous_at(function, mine or {}):
            return 0
        raise


def infinity(side: int) -> Node:
    return INFINITY if side > 0 else MINUS_INFINITY


def image(engine: Engine, function: Node, variable: str, spans: Iterable[Span]) -> list[Span]:
    """On an interval a continuous function takes every value between its infimum and its supremum."""
    found = []
    for part, smooth in smooth_parts(function, variable, spans):
        if not smooth.names:
            found.append(Span.point(smooth))
            continue
        ends = [extreme(engine, smooth, part.condition(name(variable)), (variable,), side) for side in (-1, 1)]
        is_open = [not any(winner.attained for winner in winners) for _, winners in ends]
        found.append(Span(ends[0][0], ends[1][0], *is_open))
    return union(found)


def is_continuous_at(function: Node, point: Mapping[str, Node]) -> bool:
    """True only if it is: every part of it is finite at the point, no case changes there, and no 0^0 is taken."""
    for part in walk(function):
        if not part.names or part.op in ("and", "or", "name"):
            continue
        if part.op in ("integer", "not"):
            return False
        if part.op in RELATIONS:
            with suppress(NoValue):
                if sign(at_point(point).gap(part)):
                    continue
            return False
        if value_at(part, point) is None:
            return False
        if part.op == "pow" and part.args[1].names and sign(at_point(point).value(part.args[0])) <= 0:
            return False
    return True
