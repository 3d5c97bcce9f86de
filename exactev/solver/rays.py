"""Looking for a line along which the likelihood is proved to grow without bound."""

from collections import Counter
from contextlib import suppress

from exactev.arithmetic.balls import two_to
from exactev.asymptotics import limit
from exactev.budget import precision
from exactev.constants import enclose
from exactev.errors import Unable
from exactev.formula import stated
from exactev.formula.algebra import NoValue, scale
from exactev.formula.evaluate import ball
from exactev.formula.forms import linear_form
from exactev.formula.graph import INFINITY, Node, name
from exactev.formula.rewrite import restate, substitute
from exactev.formula.rows import row_count, unroll
from exactev.proof.candidates import Candidate, Move
from exactev.proof.goals import FindPoint
from exactev.region.line import solve_condition
from exactev.region.spans import samples
from exactev.solver.rules import Working
from exactev.solver.smooth import Smooth

_MOST_ROWS = 2000
_ANCHORS_FOR_EACH = 3


def diverging_ray(smooth: Smooth) -> Working[Candidate | None]:
    for pin in _pins(smooth):
        point = None
        with suppress(Unable):
            members = yield FindPoint(stated.all_of(pin, smooth.cell.condition()), smooth.names)
            point = members[0].point() if members else None
        if point is None:
            continue
        for variable in smooth.names:
            fixed = {other: value for other, value in point.items() if other != variable}
            span = smooth.cell.span(variable)
            for end, side, is_open in ((span.lower, 1, span.lower_open), (span.upper, -1, span.upper_open)):
                with suppress(Unable, NoValue):
                    if is_open and _diverges(substitute(smooth.objective, fixed), variable, end, side):
                        condition = substitute(smooth.cell.condition(), fixed, build=restate)
                        spans = solve_condition(condition, variable, span)
                        if spans and (spans[0].lower if side > 0 else spans[-1].upper) == end:
                            return Candidate(
                                INFINITY, (*map(Move, fixed, fixed.values()), Move(variable, end, side)), "limit"
                            )
    return None


def _diverges(objective: Node, variable: str, end: Node, side: int) -> bool:
    """A look at three points spares most lines the cost of a series."""
    with precision(512):
        steps = [two_to(-bits) * side for bits in (40, 80, 160)]
        points = [-1 / step if end.op == "infinity" else enclose(end, 512) + step for step in steps]
        near, nearer, nearest = (ball(objective, {variable: point}) for point in points)
        if nearer < near or nearest < nearer or nearest - near < 1:
            return False
    return limit(objective, variable, end, side) == INFINITY


def _pins(smooth: Smooth) -> list[Node]:
    """Conditions for points of the cell: any one, then some with a parameter moved, or put on an observation."""
    anchors: dict[str, Counter[Node]] = {variable: Counter() for variable in smooth.names}
    pending = [unroll(smooth.objective)] if row_count(smooth.objective) <= _MOST_ROWS else []
    while pending:
        node = pending.pop()
        line = linear_form(node) if len(node.names) == 1 and node.op in ("add", "name") else None
        if line is None:
            pending += [argument for argument in node.args if argument.names]
        else:
            ((variable, slope),) = line[0].items()
            anchors[variable][scale(-1 / slope, line[1])] += 1
    pins = [stated.all_of()]
    for variable, values in anchors.items():
        held = [value for value, _ in values.most_common() if smooth.cell.span(variable).holds(value)]
        others = samples(smooth.cell.span(variable), integer=False)[5:9]
        pins += [stated.equal(name(variable), value) for value in held[:_ANCHORS_FOR_EACH] + others]
    return pins
