"""Sets, each known by the condition that a point lies in it."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import accumulate, pairwise

from exactev.errors import InvalidInput
from exactev.formula import stated
from exactev.formula.graph import FALSE, INFINITY, MINUS_INFINITY, ONE, TRUE, ZERO, Node, is_integer, name, number
from exactev.formula.stated import all_of, any_of
from exactev.reading.builder import Builder
from exactev.reading.calls import check_count
from exactev.reading.conditions import connect, relation
from exactev.reading.limits import MAX_PARAMETERS
from exactev.reading.names import listed

Point = tuple[Node, ...]


@dataclass(frozen=True)
class Set:
    dimension: int | None  # None if any will do, as for the empty set
    test: Callable[[Point], Node]

    def contains(self, point: Point) -> Node:
        if self.dimension not in (None, len(point)):
            raise InvalidInput(
                f"a set of dimension {self.dimension} cannot hold a point of dimension {len(point)}; "
                "give one set for each coordinate"
            )
        return self.test(point)

    def as_hypothesis(self, coordinates: Sequence[str]) -> Node:
        """A bare set, whose coordinates are the parameters in their order."""
        if self.dimension not in (None, len(coordinates)):
            raise InvalidInput(
                f"a bare set of dimension {self.dimension} does not fit a space with the parameters "
                f'({listed(coordinates)}); name the parameter, as in "{next(iter(coordinates), "p")} in [0, 1]", '
                "or give a ProductSet with one set for each"
            )
        return self.test(tuple(map(name, coordinates)))


def interval(lower: Node, upper: Node, lower_open: bool = False, upper_open: bool = False) -> Set:
    """An infinite end is open however it is written."""
    above = "<" if lower_open or lower.op == "infinity" else "<="
    below = "<" if upper_open or upper.op == "infinity" else "<="
    return Set(1, lambda point: all_of(relation(above, lower, point[0]), relation(below, point[0], upper)))


def whole_numbers(first: Node, last: Node, step: Node = ONE, anchor: Node = ZERO) -> Set:
    """The numbers anchor + n * step from first to last, both included."""
    for end in (first, last):
        if end.op == "number" and not is_integer(end):
            raise InvalidInput("the ends of a range must be whole numbers; an interval is written [a, b]")
    bounds = interval(first, last)

    def test(point: Point) -> Node:
        index = point[0] if step == ONE else stated.divide(stated.subtract(point[0], anchor), step)
        return all_of(stated.whole(index), bounds.test(point))

    return Set(1, test)


def progression(start: Node, stop: Node, step: Node) -> Set:
    """Python's range and sympy's Range, which leave out the stop."""
    if not is_integer(step) or step == ZERO or any(end.op == "number" and end.data.q != 1 for end in (start, stop)):
        raise InvalidInput("a Range needs whole numbers, and a step other than 0")
    anchor = next((end for end in (start, stop) if end.op != "infinity"), ZERO)
    last = stop
    if start.op == stop.op == "number":
        last = number(start.data + (((stop.data - start.data) / step.data).ceil() - 1) * step.data)
    elif stop.op != "infinity":
        last = stated.add(stop, number(-1 if step.data > 0 else 1))
    lower, upper = (start, last) if step.data > 0 else (last, start)
    return whole_numbers(lower, upper, number(abs(step.data)), anchor)


def finite(members: Sequence[Point]) -> Set:
    def is_at(point: Point, member: Point) -> Node:
        return all_of(*[relation("==", own, other) for own, other in zip(point, member, strict=True)])

    return Set(_shared_dimension([*map(len, members)]), lambda point: any_of(*[is_at(point, each) for each in members]))


def product(factors: Sequence[Set]) -> Set:
    """Nested products are flat: (A x B) x C is A x B x C."""
    ends = [0, *accumulate(factor.dimension or 1 for factor in factors)]
    if ends[-1] > MAX_PARAMETERS:
        raise InvalidInput(f"a product of sets has more than {MAX_PARAMETERS:,} coordinates; no space has as many")
    slices = [(factor, slice(*span)) for factor, span in zip(factors, pairwise(ends), strict=True)]
    return Set(ends[-1], lambda point: all_of(*[factor.test(point[span]) for factor, span in slices]))


# Under sympy's names, with the connective that each is for membership.
OPERATIONS = {"Union": "Or", "Intersection": "And", "SymmetricDifference": "Xor", "Complement": "And"}


def join(builder: Builder, operation: str, memberships: Sequence[Node]) -> Node:
    """Membership of a union or the like, from membership of its parts."""
    check_count(operation, len(memberships), 2 if operation == "Complement" else 1, math.inf)
    if operation == "Complement":
        memberships = [memberships[0], *map(builder.opposite, memberships[1:])]
    return connect(builder, OPERATIONS[operation], memberships)


def combine(builder: Builder, operation: str, parts: Sequence[Set]) -> Set:
    dimension = _shared_dimension([part.dimension for part in parts])
    return Set(dimension, lambda point: join(builder, operation, [part.test(point) for part in parts]))


def _shared_dimension(dimensions: Sequence[int | None]) -> int | None:
    found = sorted({dimension for dimension in dimensions if dimension is not None})
    if len(found) > 1:
        raise InvalidInput(f"a set mixes points of dimension {found[0]} and {found[1]}; give all the same coordinates")
    return found[0] if found else None


# Under sympy's names.
NAMED = {
    "Reals": interval(MINUS_INFINITY, INFINITY),
    "Integers": whole_numbers(MINUS_INFINITY, INFINITY),
    "Naturals": whole_numbers(ONE, INFINITY),
    "Naturals0": whole_numbers(ZERO, INFINITY),
    "EmptySet": Set(None, lambda _: FALSE),
    "UniversalSet": Set(None, lambda _: TRUE),
}
