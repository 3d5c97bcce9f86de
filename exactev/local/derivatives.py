"""The score and the information of a stated likelihood at an exact point, where it has them."""

from collections.abc import Sequence
from itertools import chain

from exactev.analysis.places import at_point
from exactev.constants import compare
from exactev.errors import Unable, Undefined
from exactev.formula.algebra import NoValue, add, mul, negate, total
from exactev.formula.derivative import derivative
from exactev.formula.forms import linear_form, solved_for
from exactev.formula.graph import Node
from exactev.formula.place import MixedRows
from exactev.formula.resolve import Resolver
from exactev.formula.rewrite import restate, substitute
from exactev.formula.rows import halves
from exactev.local.covariance import symmetric
from exactev.local.pieces import Near, Point, prepared

Rows = list[list[Node]]
_SEVERAL_PIECES = "several pieces of log f meet at the point"


def score_of(objective: Node, names: Sequence[str]) -> list[Node]:
    return [derivative(objective, x, shares=True) for x in names]


def information_of(objective: Node, names: Sequence[str]) -> Rows:
    score = score_of(objective, names)
    return symmetric(len(names), lambda row, place: negate(derivative(score[row], names[place])))


def smooth_at(formula: Node, point: Point, order: int) -> Node:
    """A smooth formula with the derivatives that log f has at the point, up to the first or the second order.

    Raises `Undefined` if log f has none.
    """
    ahead, behind = Near(point), Near(point, -1)
    first = _piece(formula, ahead)
    if not ahead.walls:
        return first
    try:
        side, height = at_point(point).likelihood(formula)
    except NoValue:
        side = 0
    if side <= 0:
        raise Undefined("log f has no finite value at the point, so it has no derivative there")
    second, walls = _piece(formula, behind), ahead.walls | behind.walls
    if all(walls.values()):
        # Each piece is then log f on an open cone, so log f can have no derivatives but those of both.
        def differ(piece: Node, along: Point) -> bool:
            try:
                return any(map(compare, *[_jet(substitute(each, along), point, order) for each in (first, piece)]))
            except NoValue:
                raise Unable("a formula is singular at the point, though log f may not be") from None

        no_derivative = Undefined(f"log f has a kink or a jump there, and no {'second ' * (order > 1)}derivative")
        if differ(second, {}) or compare(substitute(first, point), height):
            raise no_derivative
        if len(walls) == 1:  # the one other piece is the wall itself, which may have a case of its own
            (wall,) = walls
            if len(point) == 1:
                return first
            third = _piece(formula, on_wall := Near(point, 0))
            if on_wall.walls.keys() - walls.keys():
                raise Unable(_SEVERAL_PIECES)
            if third in (first, second):
                return first
            along = {min(wall.names): solved_for(wall, min(wall.names))} if linear_form(wall) else {}
            if not differ(third, along):
                return first
            if along:
                raise no_derivative
    raise Unable(_SEVERAL_PIECES)


def _jet(piece: Node, point: Point, order: int) -> list[Node]:
    """Its value and its derivatives at the point."""
    names = list(point)
    entries = [piece, *score_of(piece, names), *chain(*information_of(piece, names) if order > 1 else ())]
    return [substitute(entry, point) for entry in entries]


def _piece(formula: Node, place: Near) -> Node:
    try:
        side, objective = Resolver(place).likelihood(formula)
    except NoValue:
        side = 0
    if side <= 0:
        raise Undefined("log f has no finite value on one side of the point, so it has no derivative there")
    return prepared(formula, objective)


def is_interior(condition: Node, point: Point) -> bool:
    """Whether the condition, which holds at the point, holds all around it."""
    places = Near(point), Near(point, -1)
    if not all(Resolver(place).holds(condition) for place in places) and all(_walls(places).values()):
        return False
    walls = _walls(places)
    if not walls or (len(walls) == 1 and all(walls.values()) and not condition.has("!=", "<")):
        return True
    raise Unable("the point may lie on the edge of the region")


def _walls(places: Sequence[Near]) -> dict[Node, bool]:
    return {wall: is_left for place in places for wall, is_left in place.walls.items()}


def gauss_newton_matrix(residual: Node, names: Sequence[str], point: Point) -> Rows:
    """J'J, for the Jacobian J of a stated formula over rows."""
    place = Near(point)

    def parts(body: Node, rows: int) -> list[tuple[list[Node], int]]:
        try:
            return [([derivative(Resolver(place).value(body), x) for x in names], rows)]
        except MixedRows:
            return [part for half in halves(body, restate) for part in parts(half, half.rows or 1)]

    slopes = parts(residual, residual.rows)
    if place.walls:
        raise Unable("a residual may have a kink there")
    return symmetric(len(names), lambda i, j: add(*[total(mul(each[i], each[j]), rows) for each, rows in slopes]))
