"""A stated formula near a point: the smooth formula that it is there, and the margins within which that holds."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from decimal import Decimal

import numpy as np
from flint import arb, fmpq

from exactev.analysis.places import AtPoint, agrees, constant_signs, floor, row_signs
from exactev.constants import enclose, sign
from exactev.constants.enclosure import float_bounds
from exactev.errors import Unable
from exactev.formula import stated
from exactev.formula.algebra import NoValue, add, primitive, scale, subtract
from exactev.formula.derivative import derivative
from exactev.formula.evaluate import ball
from exactev.formula.forms import for_intervals, with_sufficient_statistics
from exactev.formula.graph import HALF, ONE, TWO, Node, column, name, notes_on, number
from exactev.formula.place import MixedRows, Place
from exactev.formula.programs import Floats
from exactev.formula.resolve import Resolver
from exactev.formula.rewrite import restate, substitute, transform
from exactev.formula.rows import on_rows
from exactev.formula.signs import MASK_OF, SIGN_OF, possible_signs
from exactev.local.climbing import SOFTNESS

Point = dict[str, Node]
_KINKS = ("abs", "min", "max")
_FEW_NAMES = 6  # sums over the rows are then worth writing as statistics, which gives exact forms


def exact_point(names: tuple[str, ...], values: Floats) -> Point:
    """The shortest decimals that round to these floats."""
    if not np.isfinite(values).all():
        raise Unable("a climb needs parameters within the range of floats; rescale them")
    ratios = [Decimal(repr(value)).as_integer_ratio() for value in values.tolist()]
    return {x: number(fmpq(*ratio)) for x, ratio in zip(names, ratios, strict=True)}


def prepared(formula: Node, objective: Node, *, for_floats: bool = False) -> Node:
    """A form of a piece of the stated formula that suits evaluating. Statistics would cancel badly in floats."""
    objective = for_intervals(objective)
    if len(objective.names) <= _FEW_NAMES and not for_floats:
        objective = with_sufficient_statistics(objective)
    notes = notes_on(formula)  # the last such node is used again, with the derivatives that are kept on it
    if notes.get(prepared) != objective:
        notes[prepared] = objective
    return notes[prepared]  # type: ignore[no-any-return]


class Near(Place):
    """Answers as at a point. The answers hold wherever all `margins` are positive.

    Formulas that are zero at the point are kept in `walls`. They are given the sign that they take on a short step in
    one fixed direction, or in its opposite if `way` is -1. If it is 0 they stay zero.
    """

    def __init__(self, point: Mapping[str, Node], way: int = 1) -> None:
        self.point, self._way = dict(point), way
        self.margins: dict[Node, None] = {}
        self.walls: dict[Node, bool] = {}  # each with whether that step is known to leave it
        self._signs: dict[Node, int] = {}

    def decide(self, node: Node, mask: int) -> bool:
        if not node.names:
            return AtPoint().decide(node, mask)
        if node not in self._signs:
            if (verdict := agrees(possible_signs(node, constant_signs), mask)) is not None:
                return verdict
            self._signs[node] = self._sign(node)
            self.margins[scale(self._signs[node], node)] = None
        return bool(MASK_OF[self._signs[node]] & mask)

    def _sign(self, node: Node) -> int:
        signs = row_signs(node, {x: float_bounds(self.point[x]) for x in node.names})
        if signs in SIGN_OF and SIGN_OF[signs]:
            return SIGN_OF[signs]
        if node.rows:
            raise MixedRows
        if found := sign(substitute(node, self.point)):
            return found
        steps = {x: fmpq(1009, 1013 + 37 * place**2) for place, x in enumerate(self.point)}
        slope = sign(substitute(add(*[scale(steps[x], derivative(node, x)) for x in node.names]), self.point))
        self.walls[primitive(node)[1]] = bool(slope)
        return self._way * slope or abs(self._way)

    def is_whole(self, node: Node) -> bool:
        if not node.names:
            return AtPoint().is_whole(node)
        if node.rows:
            raise MixedRows
        below = floor(substitute(node, self.point))
        side = self.sign(subtract(node, number(below)))
        self.sign(subtract(node, number(below + side)))  # the margins now keep it between two whole numbers
        return side == 0

    def rows(self, node: Node) -> Floats:
        """Roughly, the value in each row."""
        values = ball(node, {x: enclose(self.point[x]) for x in node.names})
        return np.array([float(value) for value in ([values] if isinstance(values, arb) else values)])

    def is_near_zero(self, node: Node, tolerance: float) -> bool:
        """Whether changes of this relative size in the coordinates could make a formula without rows zero."""
        # A climb ends exactly on a bound of one parameter, but only close to other walls, even if they pass through 0.
        least = tolerance**0.25 if len(node.names) > 1 else 0.0
        reach = sum(abs(self.rows(derivative(node, x))[0]) * (abs(self.rows(name(x))[0]) + least) for x in node.names)
        return bool(abs(self.rows(node)[0]) <= tolerance * reach)


@dataclass
class Piece:
    """Where all margins are positive, log f is `objective`, with |wall| put for each name of `kinks`."""

    objective: Node
    margins: tuple[Node, ...]
    kinks: dict[str, Node] = field(default_factory=dict)


def piece_at(formula: Node, point: Point, held: Point, tolerance: float | None) -> Piece:
    """The piece that has the kinks within this tolerance of the point. With None, all kinks are rounded off.

    Raises `NoValue` unless f is positive there.
    """
    place = Near(point)
    resolver = Resolver(place, held)
    kinks = _Kinks(place, resolver, tolerance)
    lifted = transform(formula, kinks.lifted, within=_has_kinks_to_lift, build=restate)
    side, objective = resolver.likelihood(lifted)
    if side <= 0:
        raise NoValue("the likelihood is zero")
    if objective.op == "infinity":
        raise Unable("the likelihood is infinite")
    used = objective.names.union(*[margin.names for margin in place.margins])
    return Piece(objective, tuple(place.margins), {x: wall for wall, x in kinks.labels.items() if x in used})


def _has_kinks_to_lift(node: Node) -> bool:
    """Those in cases that depend on kinks, or on parameters row by row, are left to the resolver."""
    conditions = node.args[::2] if node.op == "piecewise" else ()
    return node.has(*_KINKS) and not any(part.has(*_KINKS) or (part.rows and part.names) for part in conditions)


class _Kinks:
    """Writes |u| as u times its sign in each row, and with a name of its own where u is about zero."""

    def __init__(self, place: Near, resolver: Resolver, tolerance: float | None) -> None:
        self._place, self._resolver, self._tolerance = place, resolver, tolerance
        self.labels: dict[Node, str] = {}
        self._own = frozenset(place.point)
        place.point[SOFTNESS] = HALF

    def lifted(self, node: Node) -> Node:
        if node.op not in _KINKS or node.names.isdisjoint(self._own):
            return node
        try:
            result = self._size(node.args[0]) if node.op == "abs" else node.args[0]
            for other in node.args[1:]:
                spread = self._size(stated.subtract(result, other))
                spread = spread if node.op == "max" else stated.negate(spread)
                result = stated.mul(HALF, stated.add(result, other, spread))
        except (MixedRows, NoValue):  # the resolver takes it as it is, row by row
            return node
        return result

    def _size(self, inner: Node) -> Node:
        smooth = self._resolver.value(inner)
        if not smooth.names:
            raise NoValue("it is no kink")
        values = self._place.rows(smooth)
        typical = float(abs(values).mean()) if smooth.rows else 1.0
        if not np.isfinite([typical, *values]).all():
            raise NoValue("it is no kink")
        if self._tolerance is None:
            rounding = stated.mul(number(fmpq(2) ** int(np.frexp(typical)[1])), name(SOFTNESS))
            return stated.sqrt(stated.add(stated.power(inner, TWO), stated.power(rounding, TWO)))
        signs = [fmpq(int(side)) for side in np.sign(values)]
        weights: dict[str, list[fmpq]] = {}
        for row in np.flatnonzero(abs(values) <= self._tolerance * typical).tolist():
            own = on_rows(smooth, [row])
            if not own.names:
                signs[row] = fmpq(sign(own))
            elif own.names <= self._own:
                content, wall = primitive(own)
                label = self.labels.setdefault(wall, f"kink {len(self.labels)}")
                self._place.point[label] = number(0)
                signs[row] = fmpq(0)
                weights.setdefault(label, [fmpq(0)] * len(signs))[row] = abs(content)
            else:
                raise Unable("one kink lies inside another")
        sides = _rows(signs)
        margin = add(self._resolver.value(stated.mul(sides, inner)), _rows([ONE.data - abs(side) for side in signs]))
        self._place.margins[margin] = None
        return stated.add(stated.mul(sides, inner), *[stated.mul(_rows(w), name(x)) for x, w in weights.items()])


def _rows(values: list[fmpq]) -> Node:
    return number(values[0]) if len(set(values)) == 1 else column(values)
