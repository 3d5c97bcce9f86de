"""The score and the observed information in a case, at a point that is a formula in the constants."""

from collections.abc import Mapping, Sequence

from exactev.errors import Unable, Undefined
from exactev.formula.algebra import NoValue, divide, mul, subtract
from exactev.formula.derivative import derivative
from exactev.formula.forms import singular_parts
from exactev.formula.graph import ONE, RELATIONS, ZERO, Node
from exactev.formula.place import Place
from exactev.formula.resolve import Resolver
from exactev.formula.rewrite import substitute
from exactev.formula.signs import MASK_OF
from exactev.local.derivatives import information_of
from exactev.region.first_cell import conjuncts
from exactev.symbolic.case import Case
from exactev.symbolic.logarithms import normal_form

Rows = list[list[Node]]


class _Around(Place):
    """All points near one, in a case. A sign that is zero at the point itself is not known to hold around it."""

    def __init__(self, case: Case, point: Mapping[str, Node]) -> None:
        self._case, self._point = case, point

    def decide(self, node: Node, mask: int) -> bool:
        if node.names.isdisjoint(self._point):
            return self._case.decide(node, mask)
        if sign := self._case.sign(normal_form(self._case, substitute(node, self._point))):
            return bool(MASK_OF[sign] & mask)
        raise Unable("the point may lie on a kink of log f or an edge of the region; put numbers in")

    def is_whole(self, node: Node) -> bool:
        if node.names.isdisjoint(self._point):
            return self._case.is_whole(node)
        raise Undefined("a whole-number parameter has no derivative")


def check_interior(case: Case, region: Node, point: Mapping[str, Node]) -> None:
    """The point is in the region."""
    for part in conjuncts(region):
        if part.op in RELATIONS and not part.names.isdisjoint(point):
            margin = Resolver(case).gap(part) if part.op == "<=" and not part.has("abs", "min", "max") else ONE
            slopes = [derivative(margin, x) for x in point]
            is_flat = all(x.names.isdisjoint(point) for x in slopes) and any(
                x.op == "number" and x != ZERO for x in slopes
            )
            if part.op == "==" or (is_flat and not case.sign(Resolver(case, point).gap(part))):
                raise Undefined("the maximizer lies on a boundary or a constraint")
    Resolver(_Around(case, point)).holds(region)


def smooth_around(case: Case, formula: Node, point: Mapping[str, Node]) -> Node:
    """log f near the point."""
    try:
        if Resolver(case, point).likelihood(formula)[0] <= 0:
            raise NoValue("f is not positive")
        place = _Around(case, point)
        size = Resolver(place).likelihood(formula)[1]
    except NoValue as reason:
        raise Undefined(f"log f has no value at the point: {reason}") from None
    for part in singular_parts(size):
        place.sign(part)
    return size


def score(case: Case, formula: Node, point: Mapping[str, Node]) -> list[Node]:
    size = smooth_around(case, formula, point)
    return [normal_form(case, substitute(derivative(size, x), point)) for x in point]


def information(case: Case, formula: Node, point: Mapping[str, Node]) -> Rows:
    size = smooth_around(case, formula, point)
    return [[normal_form(case, substitute(x, point)) for x in row] for row in information_of(size, list(point))]


def inverse(case: Case, matrix: Sequence[Sequence[Node]]) -> Rows:
    """Of a matrix that is positive semidefinite, as the information at a maximum is. So no rows need be exchanged."""
    size = len(matrix)
    rows = [[*row, *[ONE if place == own else ZERO for place in range(size)]] for own, row in enumerate(matrix)]
    for own in range(size):
        if not case.sign(pivot := rows[own][own]):
            raise Undefined("the information is singular, so there are no standard errors")
        unit = [normal_form(case, divide(entry, pivot)) for entry in rows[own]]
        rows = [
            unit
            if place == own
            else [normal_form(case, subtract(x, mul(row[own], y))) for x, y in zip(row, unit, strict=True)]
            for place, row in enumerate(rows)
        ]
    return [row[size:] for row in rows]
