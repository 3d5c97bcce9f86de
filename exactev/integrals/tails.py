"""The part of an integral beside an end that is infinite or singular."""

import math
from contextlib import suppress
from dataclasses import dataclass

from flint import arb, fmpq

from exactev import constants
from exactev.arithmetic.rationals import from_float
from exactev.asymptotics import limit, settled_sign
from exactev.errors import Unable
from exactev.formula.algebra import add, exp, factors_of, log, mul, power, scale
from exactev.formula.derivative import derivative
from exactev.formula.evaluate import ball
from exactev.formula.graph import INFINITY, Node, name, number, walk
from exactev.formula.programs import Program
from exactev.formula.rewrite import substitute

_RATES = [fmpq(1, 4**step) for step in range(8)]


class Diverges(Exception):
    """The integral is proved infinite."""


@dataclass(frozen=True)
class Tail:
    """The integral of `formula` over t >= 0. From `start` on it is at most `bound`, and bound * e^(rate t) falls."""

    formula: Node
    bound: Node
    start: int
    rate: fmpq

    def rest(self, cut: int) -> arb:
        """An upper bound of the integral beyond a cut at or after the start."""
        return (ball(self.bound, dict.fromkeys(self.bound.names, arb(cut))) / self.rate).upper()


def tail_toward(formula: Node, variable: str, origin: fmpq, end: Node, direction: int) -> Tail:
    """The integral from the origin to an end above it (direction 1) or below it (-1). Raises `Diverges`."""
    far = name(variable)  # runs from 1 at the origin to infinity at the end
    if end.op == "infinity":
        position = add(number(origin - direction), scale(direction, far))
    else:
        position = add(end, mul(add(number(origin), scale(-1, end)), power(far, -1)))
    stretched = mul(substitute(formula, {variable: position}), scale(direction, derivative(position, variable)))
    majorant = _majorant(stretched, variable)
    for rate in _RATES:
        edge = _falls_from(mul(majorant, power(far, 1 + rate)), variable)
        if edge is not None:
            formula, bound = (substitute(mul(part, far), {variable: exp(far)}) for part in (stretched, majorant))
            return Tail(formula, bound, int(edge.ceil().bit_length()), rate)  # e^bits > 2^bits > edge
        if rate == 1 and _diverges(stretched, variable):
            raise Diverges
    raise Unable("an integral could not be proved finite or infinite at an end of its range")


def _majorant(formula: Node, variable: str) -> Node:
    """The formula with each bounded factor that oscillates replaced by a bound of its size on [1, oo)."""
    factors = []
    for factor in factors_of(formula):
        if _oscillates(factor, variable):
            sizes = [abs(end) for end in Program([factor], [variable]).row_range([1.0], [math.inf])]
            factor = number(from_float(max(sizes))) if all(map(math.isfinite, sizes)) else factor
        factors.append(factor)
    return mul(*factors)


def _oscillates(factor: Node, variable: str) -> bool:
    angles = [part.args[0] for part in walk(factor) if part.op in ("sin", "cos") and not part.rows]
    with suppress(Unable):
        return any(limit(angle, variable, INFINITY, -1).op == "infinity" for angle in angles if angle.names)
    return False


def _falls_from(formula: Node, variable: str) -> fmpq | None:
    """A point from which the formula is proved positive and not to rise, or None."""
    with suppress(Unable):
        slope, edge = settled_sign(derivative(formula, variable), variable, INFINITY, -1, fmpq(1))
        if slope <= 0:
            sign, edge = settled_sign(formula, variable, INFINITY, -1, edge)
            return edge if sign >= 0 else None
    return None


def _diverges(formula: Node, variable: str) -> bool:
    """By comparison with 1 / (x log x)."""
    far = name(variable)
    try:
        return constants.sign(limit(mul(formula, far, log(far)), variable, INFINITY, -1)) > 0
    except Unable:
        return False
