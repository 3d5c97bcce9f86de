"""Where a likelihood of one parameter reaches a level."""

from itertools import pairwise

from exactev.analysis.crossing import crossings
from exactev.analysis.zeros import search_zeros
from exactev.constants import compare
from exactev.constants.enclosure import float_bounds
from exactev.constants.equations import Throughout
from exactev.errors import Unable
from exactev.formula.algebra import NoValue, subtract
from exactev.formula.graph import Node
from exactev.proof.goals import Problem
from exactev.region.line import solve_condition
from exactev.region.spans import LINE, Span, union, whole_parts
from exactev.solver.bounds import outline
from exactev.solver.engine import Engine
from exactev.solver.piece import Piece
from exactev.solver.reductions.windows import is_beaten_outside, windows
from exactev.solver.unimodal import is_unimodal

_TRIES_BEFORE_A_LIMIT = 4


def level_set(engine: Engine, problem: Problem, level: Node) -> list[Span]:
    """Where in the region log f is at least the level. For a whole-number parameter, right only at whole numbers."""
    try:
        return _within(engine, problem, level, LINE)
    except Unable:
        span = outline(problem, problem.names[0])
        for window in windows(span, span.sample()) if span and not span.is_point else ():
            if span and engine.run(is_beaten_outside(problem, span, window, float_bounds(level)[0])):
                return _within(engine, problem, level, window)
        raise


def _within(engine: Engine, problem: Problem, level: Node, window: Span) -> list[Span]:
    line = engine.line(problem)
    spans = solve_condition(problem.condition, line.variable, window, line.integer)
    found = []
    for span in whole_parts(spans) if line.integer else spans:
        for shared, (part, result) in line.parts(span):
            if isinstance(result, NoValue) or result[0] <= 0:
                continue
            if not result[1].names:
                found += [shared] * (compare(result[1], level) >= 0)
            else:
                found += _on_piece(line.piece(part, result[1]), shared, level)
    return union(found)


def _on_piece(piece: Piece, span: Span, level: Node) -> list[Span]:
    def reaches(point: Node) -> bool:
        return compare(piece.value(point), level) >= 0

    if span.is_point:
        return [span] * reaches(span.lower)
    cuts = _cuts(piece, span, level)
    gaps = [Span(left, right) for left, right in pairwise([span.lower, *cuts, span.upper])]
    ends = [end for end, is_open in ((span.lower, span.lower_open), (span.upper, span.upper_open)) if not is_open]
    return [gap for gap in gaps if reaches(gap.sample())] + [Span.point(x) for x in (*cuts, *filter(reaches, ends))]


def _cuts(piece: Piece, span: Span, level: Node) -> list[Node]:
    """The points inside the span where log f equals the level, unless it does throughout."""
    excess = subtract(piece.objective, level)
    is_one_hill = piece.is_searched and is_unimodal(piece.objective, piece.variable, piece.span)
    if piece.is_searched and not is_one_hill:
        try:
            return search_zeros(excess, piece.variable, span.lower, span.upper)
        except Throughout:
            return []
        except Unable:
            pass  # large values cancel in the level's equation more than in the derivative
    turns = piece.turning_points(span)
    peak = turns[0] if is_one_hill and turns else None
    first, last = (_far_point(piece, peak, end, side, level) for end, side in ((span.lower, 1), (span.upper, -1)))
    places, heights = zip(first, *[(turn, piece.value(turn)) for turn in turns], last, strict=True)
    return crossings(excess, piece.variable, places, [compare(height, level) for height in heights])


def _far_point(piece: Piece, peak: Node | None, end: Node, side: int, level: Node) -> tuple[Node, Node]:
    """The end and the limit there; or, as that is dear with many rows, a point past the one peak, below the level."""
    point = peak
    for _ in range(_TRIES_BEFORE_A_LIMIT):
        if point is None:
            break
        point = (Span(end, point) if side > 0 else Span(point, end)).sample()
        if float_bounds(height := piece.value(point))[1] < float_bounds(level)[0]:
            return point, height
    return end, piece.limit(end, side)
