"""The one zero of a formula between two points where its signs differ."""

import math
from collections.abc import Sequence
from itertools import pairwise

import numpy as np
from flint import fmpq

from exactev.analysis.poles import infinite_limit
from exactev.arithmetic.balls import rational_ends
from exactev.arithmetic.rationals import from_float
from exactev.asymptotics import limit
from exactev.constants import compare, enclose, sign
from exactev.constants.enclosure import float_bounds, rational_between
from exactev.constants.root import Root
from exactev.errors import Unable
from exactev.formula.evaluate import balls
from exactev.formula.forms import linear_form, regularity_checks, singular_parts, zero_of
from exactev.formula.functions import SLOWEST
from exactev.formula.graph import Node, number
from exactev.formula.programs import Program
from exactev.formula.rewrite import substitute

_LARGE = 1e300
_EVEN = np.linspace(0, 1, 10)[1:-1]
_NEAR = np.array([side * 10.0**-k for k in (1, 2, 4, 6, 9, 12) for side in (-1, 1)])
_MARGINS = 2.0 ** np.array([-50, -48, -45, -42, -37, -30, -22, -14, -6])
_FARTHEST_BITS = 1 << 17
_COSTLY = ("loggamma", "polygamma", *SLOWEST)
_MOST_COSTLY_BITS = 1 << 13  # of an end beside which such a formula is zero, as one call of Arb cannot be interrupted
_TOO_CLOSE = "a zero lies too close to an end of its interval to be found"


def is_regular_at(formula: Node, variable: str, point: Node) -> bool:
    """Whether the formula is proved analytic at the point."""
    if point.op == "infinity":
        return False
    if (is_regular := _is_plainly_regular(formula, point)) is not None:
        return is_regular
    parts = regularity_checks(singular_parts(formula))
    return all(value.is_finite() for value in balls(parts, {variable: enclose(point, 64)}))


def _is_plainly_regular(formula: Node, point: Node) -> bool | None:
    """None unless the point and the singular points are all rational, and those are the zeros of lines."""
    zeros = [zero_of(part) if len(part.names) == 1 and linear_form(part) else part for part in singular_parts(formula)]
    return point not in zeros if all(x.op == "number" for x in (point, *zeros)) else None


def end_value(formula: Node, variable: str, end: Node, side: int) -> Node:
    """The limit at an end of an interval on which the formula is analytic: from above if `side` is 1."""
    if variable not in formula.names:
        return formula
    if end.op == "number" and _is_plainly_regular(formula, end):
        return substitute(formula, {variable: end})
    if (infinite := infinite_limit(formula, variable, end, side)) is not None:
        return infinite
    if is_regular_at(formula, variable, end):
        return substitute(formula, {variable: end})
    return limit(formula, variable, end, side)


def crossings(formula: Node, variable: str, points: Sequence[Node], signs: Sequence[int]) -> list[Node]:
    """The zeros between the first and last point, of a formula that has these signs at the points (or as limits)
    and is strictly monotone between neighbours."""
    found = []
    for place, (left, right) in enumerate(pairwise(points)):
        if place and signs[place] == 0:
            found.append(left)
        if signs[place] * signs[place + 1] < 0:
            found.append(crossing(formula, variable, left, right, rising=signs[place] < 0))
    return found


def crossing(
    formula: Node, variable: str, lower: Node, upper: Node, rising: bool, program: Program | None = None
) -> Node:
    """The only zero in an open interval, where the formula changes sign. `program` has it as its first output."""
    program = program or Program([formula], [variable])
    direction = 1 if rising else -1
    before, after = _float_bracket(program, float_bounds(lower)[1], float_bounds(upper)[0], direction)
    step, most_bits = 0, _MOST_COSTLY_BITS if formula.has(*_COSTLY) else math.inf
    while before is None or after is None:
        start = before if before is not None else after
        point = (
            rational_between(lower, upper)
            if start is None
            else _towards(upper if after is None else lower, start, step, most_bits)
        )
        side = direction * sign(substitute(formula, {variable: number(point)}))
        if side == 0:
            return number(point)
        before, after = (point, after) if side < 0 else (before, point)
        step = 2 * step + 1
    return Root([formula], [variable], ((before, after),), rising).coordinates[0]


def bracketed_zero(formula: Node, variable: str, lower: Node, upper: Node, rising: bool) -> Node | None:
    """The zero of a formula that has at most one in the open interval, if floats find a proved change of sign."""
    program = Program([formula], [variable])
    before, after = _float_bracket(program, float_bounds(lower)[1], float_bounds(upper)[0], 1 if rising else -1)
    if before is None or after is None:
        return None
    return Root([formula], [variable], ((before, after),), rising).coordinates[0]


def _towards(end: Node, start: fmpq, step: int, most_bits: float) -> fmpq:
    """A rational between the start and the end, about 2^step times nearer to the end."""
    if step > _FARTHEST_BITS:
        raise Unable(_TOO_CLOSE)
    if end.op == "infinity":
        return start + end.data * (1 + abs(start)) * fmpq(2) ** step
    bits = 128 + 4 * step + 2 * start.height_bits()
    if bits > most_bits and end.op != "number":
        raise Unable(_TOO_CLOSE)
    below, above = (end.data, end.data) if end.op == "number" else rational_ends(enclose(end, bits))
    near = below if compare(number(start), end) < 0 else above
    point = near + (start - near) / fmpq(2) ** (step + 1)
    if below <= start <= above:
        raise Unable(_TOO_CLOSE)
    return point


def _float_bracket(program: Program, lower: float, upper: float, direction: int) -> tuple[fmpq | None, fmpq | None]:
    """Floats inside the interval, close to the zero, that are proved to lie before and after it."""
    lower, upper = max(lower, -_LARGE), min(upper, _LARGE)
    if not lower < upper:
        return None, None
    guess = _float_zero(program, lower, upper, direction)
    margins = np.concatenate([_MARGINS * abs(guess), _MARGINS * min(1.0, upper - lower)])
    points = np.unique(np.concatenate([guess - margins, guess + margins]))
    points = points[(lower < points) & (points < upper)]
    values = program.intervals(points[:, None])[:, 0]
    values = values if direction > 0 else -values
    before, after = points[values.hi < 0], points[values.lo > 0]
    return from_float(before[-1]) if len(before) else None, from_float(after[0]) if len(after) else None


def _float_zero(program: Program, lower: float, upper: float, direction: int) -> float:
    at_lower = at_upper = np.nan
    for _ in range(40):
        width = upper - lower
        if width <= 2.0**-51 * max(abs(lower), abs(upper)):
            break
        secant = lower + width * at_lower / (at_lower - at_upper)
        if np.isfinite(secant):
            points = np.concatenate([lower + width * _EVEN, secant + width * _NEAR, [secant]])
        else:
            points = np.concatenate([lower + width * _EVEN, _by_magnitude(lower, upper)])
        points = np.sort(points[(lower < points) & (points < upper)])
        values = direction * program.floats(points[:, None])[:, 0]
        points, values = points[~np.isnan(values)], values[~np.isnan(values)]
        if not len(points):
            break
        place = int(np.argmax(values >= 0)) if values.max() >= 0 else len(points)
        if place < len(points):
            upper, at_upper = points[place], values[place]
            if at_upper == 0:
                return float(upper)
        if place:
            lower, at_lower = points[place - 1], values[place - 1]
    return float(lower / 2 + upper / 2)


def _by_magnitude(lower: float, upper: float) -> np.ndarray:
    """Points at every scale from either end of the interval, or from zero where an end is far away."""
    sizes = 8.0 ** np.arange(-6, 7)
    far = np.sinh(np.linspace(np.arcsinh(lower), np.arcsinh(upper), 10))
    return np.concatenate([lower + sizes, upper - sizes, sizes, -sizes, far])
