"""Cutting the line into points and open intervals on which a formula or a condition is one thing."""

from collections.abc import Callable, Iterator
from typing import TypeVar

from exactev.analysis.on_interval import KnownZeros, OnInterval, Split
from exactev.analysis.places import at_point
from exactev.budget import check_time
from exactev.errors import Unable
from exactev.formula.algebra import NoValue
from exactev.formula.forms import as_polynomial, linear_form
from exactev.formula.graph import INFINITY, MINUS_INFINITY, RELATIONS, Node
from exactev.formula.resolve import Resolver
from exactev.formula.signs import RELATION_MASKS
from exactev.region.constraint import sign_condition
from exactev.region.spans import LINE, Span, complement, hull, intersection, overlap, union

MOST_PIECES = 20_000
_Result = TypeVar("_Result")


def decompose(
    task: Callable[[Resolver], _Result], variable: str, span: Span, integer: bool = False
) -> Iterator[tuple[Span, _Result | NoValue]]:
    """Ascending points and open intervals that cover the span, each with the task's result throughout it."""
    zeros = KnownZeros()
    pending = [span] if span.is_point else [Span(span.lower, span.upper)]
    if not span.is_point:
        pending = (
            [Span.point(span.upper)] * (not span.upper_open)
            + pending
            + [Span.point(span.lower)] * (not span.lower_open)
        )
    for _ in range(MOST_PIECES):
        if not pending:
            return
        check_time()
        part = pending.pop()
        if integer and part.whole_part() is None:
            continue
        if part.is_point:
            resolver = at_point({variable: part.lower})
        else:
            resolver = Resolver(OnInterval(variable, part.lower, part.upper, zeros, integer))
        try:
            result: _Result | NoValue = task(resolver)
        except NoValue as reason:
            result = reason
        except Split as split:
            pending += [Span(split.point, part.upper), Span.point(split.point), Span(part.lower, split.point)]
            continue
        yield part, result
    raise Unable(f"the formula has more than {MOST_PIECES} pieces")


def solve_condition(condition: Node, variable: str, within: Span = LINE, integer: bool = False) -> list[Span]:
    """Where in the span the condition holds. If `integer`, the answer is right only at whole numbers."""
    if condition.op == "or":
        return union([span for part in condition.args for span in solve_condition(part, variable, within, integer)])
    if condition.op == "and":
        plain, others = [], []
        for part in condition.args:
            if not is_plain(part):
                others.append(part)
            else:
                plain.append(_plain_spans(part) if part.op in RELATIONS else solve_condition(part, variable, within))
        spans = intersection([*plain, [within]])
        for part in others:
            spans = spans and intersection([spans, solve_condition(part, variable, hull(spans), integer)])
        return spans
    condition = _isolated(condition)
    if is_plain(condition):
        return [common for span in _plain_spans(condition) if (common := overlap(span, within))]
    parts = decompose(lambda resolver: resolver.holds(condition), variable, within, integer)
    return union([part for part, verdict in parts if verdict is True])


def _isolated(condition: Node) -> Node:
    """A linear relation with the variable alone on one side."""
    gap = as_polynomial(condition) if condition.op in RELATIONS and not is_plain(condition) else None
    return sign_condition(gap, RELATION_MASKS[condition.op]) if gap and gap.names and linear_form(gap) else condition


def is_plain(condition: Node) -> bool:
    """Whether the condition only compares the variable with constants."""
    if condition.op in ("and", "or"):
        return all(map(is_plain, condition.args))
    if condition.op not in RELATIONS:
        return False
    left, right = condition.args
    return (left.op == "name" and not right.names) or (right.op == "name" and not left.names)


def _plain_spans(relation: Node) -> list[Span]:
    left, right = relation.args
    bound = right if left.op == "name" else left
    try:
        bound = at_point({}).value(bound) if bound.args else bound
    except NoValue:
        return []
    if relation.op in ("==", "!="):
        point = [] if bound.op == "infinity" else [Span.point(bound)]
        return point if relation.op == "==" else complement(point)
    is_open = relation.op == "<" or bound.op == "infinity"
    span = Span(MINUS_INFINITY, bound, True, is_open) if left.op == "name" else Span(bound, INFINITY, is_open, True)
    return [] if span.is_point else [span]
