"""A supremum where each part of the formula is at an end of its own range, as at the tip of a cone."""

from collections.abc import Iterator
from contextlib import suppress
from fractions import Fraction
from functools import cache

import numpy as np
from flint import fmpq

from exactev.analysis.places import at_point
from exactev.arithmetic.rationals import from_float
from exactev.constants import compare, sign
from exactev.errors import Unable
from exactev.formula import stated
from exactev.formula.algebra import NoValue
from exactev.formula.functions import FUNCTIONS
from exactev.formula.graph import ROW_OPS, Node, is_integer, number
from exactev.formula.programs import Floats
from exactev.formula.rewrite import restate
from exactev.formula.rows import rows_of
from exactev.local.climbing import climbs
from exactev.proof.candidates import Candidate
from exactev.proof.goals import Problem
from exactev.region.cell import Cell
from exactev.region.unsplit import read_unsplit
from exactev.solver.bounds import RoughBounds, outline_box, value_range
from exactev.solver.rules import Declined, Verdict, rule

_MOST_ROWS = 200
_DENOMINATORS = (1, 4, 12, 100, 10_000)
_DOUBT = "the bound is reached at a point where log f is flat or not smooth, and there may be other such points"


@rule(
    "attained range",
    "A sum is greatest where each term is, a monotone function where its argument is extreme, and a product where its "
    "factors are extreme with fitting signs. So is any part whose value is an end of its interval range. A point of "
    "the region that passes these tests is a maximizer; there may be others.",
)
def attained_range(problem: Problem) -> Verdict:
    box = outline_box(problem)
    highest = RoughBounds(problem).ceiling(box)
    for point in _simple_points(problem, box, highest) if highest < np.inf else ():
        with suppress(Unable, NoValue):
            extremes = _Extremes(problem.names, box, point)
            if extremes.at.holds(problem.condition) and extremes.reaches(problem.formula, 1):
                side, logarithm = extremes.at.likelihood(problem.formula)
                if side > 0:
                    return [Candidate.at(point, logarithm, "point").doubting(_DOUBT)]
    return Declined("no point was found at which the formula reaches the end of its range")


def _simple_points(problem: Problem, box: list[tuple[float, float]], highest: float) -> Iterator[dict[str, Node]]:
    """The point of the box nearest the origin, then the ends of climbs rounded to simple fractions."""
    lo, hi = np.array(box).T
    yield from _rounded(problem, [np.clip(0.0, lo, hi)])
    if (read := read_unsplit(problem.formula, Cell())) is not None and read.logarithm.names:
        ends = climbs(read.logarithm, problem.names, lo, hi)
        yield from _rounded(
            problem, [end.point for end in ends[:6] if end.height > highest - 1e-2 * (1 + abs(highest))]
        )


def _rounded(problem: Problem, ends: list[Floats]) -> Iterator[dict[str, Node]]:
    rounded = [tuple(Fraction(x).limit_denominator(most) for x in end) for end in ends for most in _DENOMINATORS]
    for fractions in dict.fromkeys(rounded):
        if all(x.denominator == 1 for x, own in zip(fractions, problem.names, strict=True) if own in problem.integers):
            yield {
                x: number(fmpq(*value.as_integer_ratio())) for x, value in zip(problem.names, fractions, strict=True)
            }


class _Extremes:
    """Whether parts of a stated formula are greatest (1) or least (-1) at a point, among their values on a box."""

    def __init__(self, names: tuple[str, ...], box: list[tuple[float, float]], point: dict[str, Node]) -> None:
        self.at = at_point(point)
        self._range = cache(lambda node: value_range(node, names, box))

    def _side(self, node: Node) -> int:
        """1 if it is nowhere negative, -1 if nowhere positive, else 0."""
        lowest, highest = self._range(node)
        return 1 if lowest >= 0 else -1 if highest <= 0 else 0

    def reaches(self, node: Node, way: int) -> bool:
        if not node.names:
            return True
        end = self._range(node)[way > 0]
        if np.isfinite(end) and compare(self.at.value(node), number(from_float(end))) == 0:
            return True
        op, args = node.op, node.args
        if op in ROW_OPS:
            join = stated.add if op == "total" else stated.mul
            return node.data <= _MOST_ROWS and self.reaches(join(*rows_of(args[0], build=restate)), way)
        if op in ("add", "min", "max"):
            return all(self.reaches(argument, way) for argument in args)
        if op == "mul":
            return self._product_reaches(args, way)
        if op == "pow":
            return self._power_reaches(args[0], args[1], way)
        if op == "abs":
            return (side := self._side(args[0])) != 0 and self.reaches(args[0], way * side)
        return op in FUNCTIONS and (slope := FUNCTIONS[op].slope) != 0 and self.reaches(args[0], way * slope)

    def _product_reaches(self, factors: tuple[Node, ...], way: int) -> bool:
        """Where h >= 0 and g <= g0, g h <= g0 h. That is greatest where h is, or if g0 < 0, where h is least."""
        signed, *others = sorted(factors, key=lambda factor: self._side(factor) == 0)
        rest, side = others[0] if len(others) == 1 else Node("mul", tuple(others)), self._side(signed)
        if not side or not self.reaches(rest, way * side):
            return False
        weight = sign(self.at.value(rest))
        return weight == 0 or self.reaches(signed, way * weight)

    def _power_reaches(self, base: Node, exponent: Node, way: int) -> bool:
        if exponent.names:
            return way < 0 and self._side(base) > 0 and sign(self.at.value(base)) == 0 < sign(self.at.value(exponent))
        rises, side = sign(self.at.value(exponent)), self._side(base)
        if side > 0:
            return self.reaches(base, way * rises)
        is_even = is_integer(exponent) and exponent.data.p % 2 == 0
        return (
            is_integer(exponent)
            and (side < 0 or rises > 0 and not is_even)
            and self.reaches(base, way * rises * (-1 if is_even else 1))
        )
