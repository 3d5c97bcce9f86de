"""A supremum where each part of the formula is at an end of its own range, as at the tip of a cone."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from fractions import Fraction
from functools import cache

import numpy as np
from flint import fmpq

from exactev.analysis.places import at_point
from exactev.arithmetic.rationals import from_float
from exactev.constants import compare, sign
from exactev.constants.enclosure import float_bounds
from exactev.errors import Unable
from exactev.formula import stated
from exactev.formula.algebra import NoValue, subtract
from exactev.formula.derivative import derivative
from exactev.formula.forms import as_polynomial, linear_form, solved_for
from exactev.formula.functions import FUNCTIONS
from exactev.formula.functions.trigonometric import PERIODIC
from exactev.formula.graph import ROW_OPS, ZERO, Node, is_integer, number, walk
from exactev.formula.programs import Floats
from exactev.formula.rewrite import restate, substitute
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
            if (found := _Extremes(problem, point).maximizer()) is not None:
                return [found.doubting(_DOUBT)]
    return Declined("no point was found at which the formula reaches the end of its range")


@rule(
    "sole extreme point",
    "Take the point at which the bases of squares and absolute values are zero, if it passes the tests of an attained "
    "range. Any other maximizer gives each extreme term the same value, and so each argument of a one-to-one function "
    "among them. If such equations fix the parameters one after another, there is no other maximizer.",
)
def sole_extreme_point(problem: Problem) -> Verdict:
    formula = problem.formula
    if problem.integers or formula.has(*ROW_OPS) or not formula.has("pow", "abs"):
        return Declined("f has rows, or integers, or no squares")
    bases = list(filter(None, map(_folded_base, walk(formula))))
    if not formula.has("abs", *PERIODIC) and all(map(linear_form, bases)):
        return Declined("the working of other rules tells more")
    outermost = filter(None, map(_folded_base, walk(formula, into=lambda part: _folded_base(part) is None)))
    with suppress(Unable, NoValue):
        if (point := _only_solution([*outermost, *bases], problem.names)) is not None:
            extremes = _Extremes(problem, point)
            if (found := extremes.maximizer()) is not None and extremes.is_alone():
                return [found]
    return Declined("the formula's squares do not single out a point at the end of its range")


def _folded_base(node: Node) -> Node | None:
    """The polynomial of which this is the size, or a power that is least where that is zero."""
    if node.op == "pow" and node.names:
        exponent = node.args[1]
        is_folded = not (exponent.rough < 0 or (is_integer(exponent) and exponent.data.p % 2))
        return as_polynomial(node.args[0]) if is_folded and node.args[0].names else None
    return as_polynomial(node.args[0]) if node.op == "abs" and node.names else None


def _only_solution(equations: list[Node], names: tuple[str, ...]) -> dict[str, Node] | None:
    """Of some of these polynomials being zero, where each in turn is a multiple of one name plus names already fixed.

    Then they are also near zero only near that point, so no path that leaves it can tie with it.
    """
    point: dict[str, Node] = {}
    while len(point) < len(names):
        last_names = ((part, min(left)) for part in equations if len(left := part.names - point.keys()) == 1)
        if (found := next((pair for pair in last_names if _is_steady(derivative(*pair))), None)) is None:
            return None
        point[found[1]] = solved_for(substitute(found[0], point), found[1])
    return {x: point[x] for x in names}


def _is_steady(slope: Node) -> bool:
    return slope.op == "number" and slope != ZERO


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

    def __init__(self, problem: Problem, point: dict[str, Node]) -> None:
        self._problem, self._point, self.at, box = problem, point, at_point(point), outline_box(problem)
        self._range = cache(lambda node: value_range(node, problem.names, box))
        self.reaches = cache(self._reaches)

    def maximizer(self) -> Candidate | None:
        """The point, if it is in the region and f is positive and greatest there."""
        if self.at.holds(self._problem.condition) and self.reaches(self._problem.formula, 1):
            side, logarithm = self.at.likelihood(self._problem.formula)
            return Candidate.at(self._point, logarithm, "point") if side > 0 else None
        return None

    def is_alone(self) -> bool:
        """Whether f has its value at the point nowhere else in the box."""
        fixed = [part for part in self._fixed_by(self._problem.formula) if as_polynomial(part) is not None]
        equations = [subtract(as_polynomial(part) or part, self.at.value(part)) for part in fixed]
        return _only_solution(equations, self._problem.names) is not None

    def _fixed_by(self, node: Node) -> Iterator[Node]:
        """Parts that have their values at the point wherever this one has."""
        if node.names and self.at.value(node).op != "infinity":
            yield node
            for argument in self._fixed_arguments(node):
                yield from self._fixed_by(argument)

    def _fixed_arguments(self, node: Node) -> Sequence[Node]:
        op, args = node.op, node.args
        varying = [argument for argument in args if argument.names]
        if op == "add":  # no term can make up for another that falls short
            is_tight = len(varying) == 1 or any(all(self.reaches(x, way) for x in args) for way in (-1, 1))
            return varying if is_tight else ()
        if op == "mul":
            return self._fixed_factors(args)
        if op == "abs" or (op == "pow" and not args[1].names and sign(self.at.value(args[1]))):
            is_odd = op == "pow" and is_integer(args[1]) and args[1].data.p % 2
            return varying if is_odd or not sign(self.at.value(args[0])) or self._side(args[0]) else ()
        if op == "pow":  # with a bounded base and exponent, it nears zero only where its base does
            return args[:1] if not sign(self.at.value(node)) and np.isfinite([*map(self._range, args)]).all() else ()
        return varying if op in FUNCTIONS and FUNCTIONS[op].slope else ()

    def _fixed_factors(self, factors: tuple[Node, ...]) -> Sequence[Node]:
        if zeros := [factor for factor in factors if not sign(self.at.value(factor))]:
            others = [self._range(factor) for factor in factors if factor is not zeros[0]]
            return zeros if len(zeros) == 1 and all(low > 0 or high < 0 for low, high in others) else ()
        # With no factor zero, both steps of g h <= g0 h <= g0 h0 are equalities only if h = h0 and g = g0.
        varying = [factor for factor in factors if factor.names]
        is_tight = len(varying) == 1 or any(self._product_reaches(factors, way) for way in (1, -1))
        return self._signed_and_rest(factors) if is_tight else ()

    def _side(self, node: Node) -> int:
        """1 if it is nowhere negative, -1 if nowhere positive, else 0."""
        lowest, highest = self._range(node) if node.names or node.rows else float_bounds(self.at.value(node))
        return 1 if lowest >= 0 else -1 if highest <= 0 else 0

    def _reaches(self, node: Node, way: int) -> bool:
        if not node.names or self._reaches_by_parts(node, way):
            return True
        if node.op in ("add", "exp") or (node.op == "mul" and sum(bool(factor.names) for factor in node.args) == 1):
            return False  # its range is at an end only where those of its parts are
        end = self._range(node)[way > 0]
        return bool(np.isfinite(end)) and compare(self.at.value(node), number(from_float(end))) == 0

    def _reaches_by_parts(self, node: Node, way: int) -> bool:
        op, args = node.op, node.args
        if op in ROW_OPS:
            join = stated.add if op == "total" else stated.mul
            return node.data <= _MOST_ROWS and self.reaches(join(*rows_of(args[0], build=restate)), way)
        if op in ("add", "min", "max"):
            return all(self.reaches(argument, way) for argument in args)
        if op == "mul":
            return self._product_reaches(args, way) or self._is_largest(node, args, way)
        if op == "pow":
            is_rising = args[1].rough > 0
            return self._power_reaches(args[0], args[1], way) or (is_rising and self._is_largest(node, args[:1], way))
        if op == "abs":
            return (side := self._side(args[0])) != 0 and self.reaches(args[0], way * side)
        return op in FUNCTIONS and (slope := FUNCTIONS[op].slope) != 0 and self.reaches(args[0], way * slope)

    def _is_largest(self, node: Node, parts: tuple[Node, ...], way: int) -> bool:
        """Whether it has this sign, and its size, which rises with those of the parts, is greatest as theirs are."""
        sizes = (Node("abs", (part,)) for part in parts)
        return (
            self.at.value(node).op != "infinity"
            and sign(self.at.value(node)) == way
            and all(self.reaches(size, 1) for size in sizes)
        )

    def _signed_and_rest(self, factors: tuple[Node, ...]) -> tuple[Node, Node]:
        """A factor that keeps its sign, if there is one, and the product of the others."""
        place = next((place for place, factor in enumerate(factors) if self._side(factor)), 0)
        others = factors[:place] + factors[place + 1 :]
        return factors[place], others[0] if len(others) == 1 else Node("mul", others)

    def _product_reaches(self, factors: tuple[Node, ...], way: int) -> bool:
        """Where h >= 0 and g <= g0, g h <= g0 h. That is greatest where h is, or if g0 < 0, where h is least."""
        signed, rest = self._signed_and_rest(factors)
        side = self._side(signed)
        if not side or not self.reaches(rest, way * side):
            return False
        weight = sign(self.at.value(rest))
        return weight == 0 or self.reaches(signed, way * weight)

    def _power_reaches(self, base: Node, exponent: Node, way: int) -> bool:
        if exponent.names:
            return way < 0 and self._side(base) > 0 and sign(self.at.value(base)) == 0 < sign(self.at.value(exponent))
        rises, is_even = sign(self.at.value(exponent)), is_integer(exponent) and exponent.data.p % 2 == 0
        if is_even and way < 0 < rises and not sign(self.at.value(base)):
            return True
        if (side := self._side(base)) > 0:
            return self.reaches(base, way * rises)
        return (
            is_integer(exponent)
            and (side < 0 or rises > 0 and not is_even)
            and self.reaches(base, way * rises * (-1 if is_even else 1))
        )
