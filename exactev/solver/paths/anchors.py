"""What each parameter may do along a path: keep or close a gap to an anchor, or run away from it."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from typing import NamedTuple

import numpy as np
from flint import fmpq

from exactev.analysis.places import at_point
from exactev.constants.enclosure import float_bounds
from exactev.errors import Unable
from exactev.formula import algebra, stated
from exactev.formula.algebra import NoValue
from exactev.formula.graph import (
    HALF,
    MINUS_ONE,
    ONE,
    RELATIONS,
    ROW_OPS,
    TWO,
    ZERO,
    Node,
    kept_on_node,
    name,
    number,
    walk,
)
from exactev.formula.rows import row_count
from exactev.proof.goals import Problem
from exactev.region.spans import LINE, Span
from exactev.solver.bounds import float_span, outline
from exactev.solver.paths.rows import extreme_rows, on_rows, parted, special_rows
from exactev.solver.paths.screen import Screen

TIME = "path time"  # no parameter can have this name
_T = name(TIME)
CLOSING, OPENING = algebra.exp(algebra.negate(_T)), algebra.exp(_T)
_CLOSING_SLOWLY, _CLOSING_FAST = algebra.power(_T, -1), algebra.real_power(_T, algebra.negate(_T))
_MOST_POINTS, _MOST_SURFACES = 5, 4  # anchors of one parameter: constants, and formulas in the others


class Choice(NamedTuple):
    """A parameter is `anchor + gap`: a stated formula in the others, and a smooth one in TIME."""

    anchor: Node
    gap: Node
    cost: int  # the cheaper a path, the simpler it is


def with_rows_in_reach(problem: Problem) -> Problem:
    """Where a parameter's range lets it meet some rows but no special one, one of them is set apart."""
    formula = problem.formula
    for total in [part for part in walk(formula) if part.op in ROW_OPS]:
        apart = set()
        for part in [x for x in _plain_parts(total.args[0]) if len(x.names) == 1 and x.rows == total.data]:
            (variable,) = part.names
            lowest, highest = float_span(outline(problem, variable) or LINE)
            if (zero := _solved(part, variable, ZERO)) is not None and zero.rows:
                with np.errstate(all="ignore"):
                    zeros = Screen({}, np.arange(total.data)).value(zero).floats().ravel()
                    is_met = np.abs(np.clip(zeros, lowest, highest) - zeros) <= 1e-14 * np.abs(zeros)
                if is_met.any() and not is_met[special_rows(total)].any():
                    apart.add(int(np.flatnonzero(is_met)[is_met.sum() // 2]))
        if apart:
            formula = parted(formula, [*[[row] for row in apart], [x for x in range(total.data) if x not in apart]])
    return replace(problem, formula=formula)


def choices(problem: Problem) -> list[list[Choice]]:
    """For each parameter, the first of which is to stay at a plain value."""
    spans = [outline(problem, x) or LINE for x in problem.names]
    is_coupled = any(len(part.names) > 1 for part in walk(problem.condition) if part.op in RELATIONS)
    shares = 1 + sum(not span.is_unbounded for span in spans) if is_coupled else 2  # weights may sum to less than 1
    columns = [part.data for part in walk(problem.formula) if part.op == "column"]
    count = max([row_count(problem.formula), *[abs(x.floats).sum() for x in columns if x.is_whole], 10])
    largest = max([count, *[abs(x.floats).max() for x in columns]])
    small, large = (
        number(fmpq(10) ** (way * len(str(int(min(4 * x, 1e30)))))) for way, x in ((-1, count), (1, largest))
    )
    found = []
    for variable, span in zip(problem.names, spans, strict=True):
        cheapest: dict[tuple[Node, Node], Choice] = {}
        for anchor, gap, cost in (*_in_range(span, shares, small, large), *_at_anchors(problem, variable, span)):
            key = (algebra.add(anchor, gap), ZERO) if not anchor.names and not gap.names else (anchor, gap)
            cheapest.setdefault(key, Choice(*key, cost))
        found.append(list(cheapest.values()))
    return found


def _in_range(span: Span, shares: int, small: Node, large: Node) -> Iterator[Choice]:
    if span.is_point:
        yield Choice(span.lower, ZERO, 0)
        return
    width = ONE if span.is_unbounded else algebra.subtract(span.upper, span.lower)
    plain = span.sample() if span.is_unbounded else algebra.add(span.lower, algebra.scale(fmpq(1, shares), width))
    yield Choice(plain, ZERO, 0)
    gaps = [(algebra.mul(small, width), 2), (CLOSING, 3), (_CLOSING_SLOWLY, 4)]
    if span == LINE:
        gaps = [(ONE, 2), (TWO, 2), (large, 4), (OPENING, 4), (CLOSING, 5), (_T, 6)]
    elif span.is_unbounded:
        gaps += [(ONE, 1), (HALF, 1), (TWO, 1), (large, 3), (OPENING, 3), (_T, 4), (_CLOSING_FAST, 5)]
    for end, side, is_open in ((span.lower, 1, span.lower_open), (span.upper, -1, span.upper_open)):
        if span == LINE or end.op != "infinity":
            for gap, cost in gaps if is_open else [(ZERO, 1), *gaps]:
                yield Choice(ZERO if span == LINE else end, algebra.scale(side, gap), cost)


def _at_anchors(problem: Problem, variable: str, span: Span) -> Iterator[Choice]:
    lowest, highest = float_span(span)
    points: dict[Node, None] = {}
    surfaces: dict[Node, None] = {}
    for part in () if span.is_point else (*vanishing_parts(problem.condition), *vanishing_parts(problem.formula)):
        is_point = len(part.names) == 1
        if variable not in part.names or (len(points) >= _MOST_POINTS if is_point else len(surfaces) >= _MOST_SURFACES):
            continue
        if (zero := _solved(part, variable, ZERO)) is not None and not is_point:
            surfaces[zero] = None
        elif zero is not None:
            with suppress(Unable, NoValue):
                value = at_point({}).value(zero)
                if lowest < float_bounds(value)[0] and float_bounds(value)[1] < highest:
                    points[value] = None
    for anchor in points:
        yield from (Choice(anchor, algebra.scale(side, CLOSING), 4 if side else 1) for side in (0, 1, -1))
    for rank, anchor in enumerate(surfaces):
        yield Choice(anchor, ZERO, 2 + rank)
        for gap, cost in ((ONE, 1 + 2 * rank), (CLOSING, 4 + rank)):
            yield from (Choice(anchor, algebra.scale(side, gap), cost) for side in (1, -1))


@kept_on_node
def vanishing_parts(node: Node) -> list[Node]:
    """Plain parts at whose zeros something may happen: first those of the data's special rows, then the others."""
    found = []
    for total in [part for part in walk(node) if part.op in ROW_OPS]:
        for part in _plain_parts(total.args[0]):
            rows = special_rows(total) if len(part.names) == 1 else extreme_rows(part)[:2]
            found += [on_rows(part, [row]) for row in rows] if part.rows == total.data else []
    return [*dict.fromkeys(found), *[part for part in _plain_parts(node) if not part.rows]]


def _plain_parts(node: Node) -> Iterator[Node]:
    """Sums, the two sides of relations, and u - 1 for u in a logarithm or under a varying power."""
    for part in walk(node):
        if part.op in RELATIONS:
            part = stated.subtract(*part.args)
        elif part.op == "log" or part.op == "pow" and part.args[1].names:
            base = part.args[0]
            part = stated.subtract(base, ONE) if len(base.names) == 1 and base.op == "mul" else part
        if part.op == "add" and part.names and _is_plain(part):
            yield part


def _is_plain(node: Node) -> bool:
    if node.op in ("log", "exp") and node.names:
        return node.args[0].op == "name"
    is_rational = node.op in ("add", "mul", "name") or node.op == "pow" and node.args[1] == MINUS_ONE
    return not node.names or is_rational and all(map(_is_plain, node.args))


def _solved(node: Node, variable: str, value: Node) -> Node | None:
    """Where a plain part has this value, if the variable occurs in it once."""
    if node.op == "name":
        return value
    inner, *again = [part for part in node.args if variable in part.names]
    others = [part for part in node.args if variable not in part.names]
    if again or (value == ZERO and node.op in ("pow", "exp")):
        return None
    if node.op == "add":
        value = stated.subtract(value, stated.add(*others))
    elif node.op == "mul":
        value = stated.divide(value, stated.mul(*others))
    else:
        value = (
            stated.power(value, MINUS_ONE) if node.op == "pow" else Node("exp" if node.op == "log" else "log", (value,))
        )
    return _solved(inner, variable, value)
