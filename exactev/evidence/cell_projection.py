"""The likelihood set of a function on one cell in several real parameters, where the profile has no closed form.

A value is shown to be in the set by a path in the joint set, on which the function is continuous and passes through
that value. It is shown to be outside by the supremum of f where the function lies in an interval around it.
"""

import math
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import cached_property, cmp_to_key

import numpy as np
from flint import fmpq

from exactev.analysis.places import at_point
from exactev.arithmetic.rationals import from_float
from exactev.constants import compare, enclose
from exactev.constants.enclosure import finite_enclosure, float_bounds
from exactev.constants.points import from_floats, rough
from exactev.errors import Unable
from exactev.evidence.contours import Contour, Tangency, on_line
from exactev.evidence.images import Point, extreme, image, infinity, is_continuous_at, value_at
from exactev.evidence.levels import level_set
from exactev.evidence.local_ends import LocalEnd, local_end
from exactev.evidence.threshold import Threshold
from exactev.formula import stated
from exactev.formula.algebra import NoValue, add, subtract
from exactev.formula.forms import as_polynomial, linear_form
from exactev.formula.graph import ONE, ZERO, Node, name, number
from exactev.formula.programs import Floats
from exactev.formula.rewrite import restate, substitute
from exactev.local.optimality import decimals_around
from exactev.proof.candidates import Candidate, Move
from exactev.proof.goals import Problem
from exactev.region.constraint import Constraint
from exactev.region.first_cell import all_cells, first_cell, interior
from exactev.region.line import decompose
from exactev.region.spans import LINE, Span, complement, intersection, union
from exactev.solver.bounds import outline
from exactev.solver.reductions.reparametrise import concave_forms
from exactev.solver.smooth import Smooth

_DEEPEST = 12
_MOST_RESTARTS, _MOST_LOCAL_ENDS = 3, 5
_DIGITS_SHORT = 12
_FAR = 1000
_REACHES = (4, 64, 4096)
_SHARES = 4.0 ** -np.arange(1, 16)
_DIRECTIONS = 16
_NO_END = "the profile has no closed form, and an end of its set could not be proved"


@dataclass(frozen=True)
class Member:
    """A point of the joint set or of its closure, and the subject's value there."""

    point: Point
    value: Node


class CellProjection:
    """`found` holds only values that are in the set."""

    def __init__(self, threshold: Threshold, objective: Node, sides: list[Constraint], subject: Node) -> None:
        self.threshold, self._sides, self.subject = threshold, sides, subject
        self.contour = Contour(objective, threshold.level, [side.margin for side in sides], threshold.problem.names)
        self.engine, self.problem, self.names = threshold.engine, threshold.problem, threshold.problem.names
        self.found: list[Span] = []
        self._is_linear = (plain := as_polynomial(subject)) is not None and linear_form(plain) is not None

    def spans(self) -> list[Span]:
        if self._start is not None:
            for side in (-1, 1):
                self._outward(self._start, infinity(side), side, 0)
        return self.found

    @cached_property
    def _start(self) -> Member | None:
        """Where log f is concave, a climb finds the maximizer that a global solve would."""
        with suppress(Unable):
            if self._is_concave:
                centre = rough({x: (outline(self.problem, x) or LINE).sample() for x in self.names}, self.names)
                if (end := self.contour.climbed_inside(centre)) is not None:
                    return self._inside(from_floats(self.names, end))
        return self._member()

    @property
    def _is_concave(self) -> bool:
        return self._concave_form is not None and not self._concave_form[0]

    @cached_property
    def _region(self) -> Node:
        """The cell within those bounds that are found, beyond which f is below the level."""
        assert self._start is not None
        centres = rough(self._start.point, self.names)
        bounds = []
        for variable, centre, spread in zip(self.names, centres, self.contour.spreads(centres), strict=True):
            span = outline(self.problem, variable) or LINE
            for side, end, is_open in ((-1, span.lower, span.lower_open), (1, span.upper, span.upper_open)):
                room = abs(float_bounds(end)[0] - centre)
                for reach in _REACHES if is_open else ():
                    edge = centre + side * (reach * spread if math.isinf(room) else room * (1 - 1 / reach))
                    bound = stated.at_most(*(name(variable), number(from_float(float(edge))))[::side])
                    with suppress(Unable):
                        if not self.threshold.candidates(stated.at_most(*bound.args[::-1])):
                            bounds.append(bound)
                            break
        return stated.all_of(*bounds, self.problem.condition)

    @cached_property
    def _concave_form(self) -> tuple[Point, Problem] | None:
        """For a polynomial subject: coordinates in which log f is concave on a polyhedron, and the problem in them.

        The joint set is then connected. And f rises along any segment towards a point inside it, so f stays below the
        level beyond a value of the subject at which it just reaches the level, at one point.
        """
        first = first_cell(self.problem.formula, self.problem.condition, frozenset())
        if as_polynomial(self.subject) is None or first.logarithm is None or first.alternatives:
            return None
        smooth = Smooth.of(self.problem, first.cell, first.logarithm[1])
        for change, problem, _ in [({}, self.problem, first.cell)] if smooth.concave_domain else concave_forms(smooth):
            first = first_cell(problem.formula, problem.condition, frozenset())
            if first.cell.is_polyhedron() and not first.alternatives:
                return change, problem
        return None

    def _candidates_from(self, value: Node, limit: Node) -> list[Candidate]:
        """Those that must be ruled out, to show that f is below the level between a value and the limit."""
        if self._concave_form is None:
            return self._candidates_between(value, limit)
        change, problem = self._concave_form
        at_the_value = stated.equal(substitute(self.subject, change, build=restate), value)
        moves = list(map(Move, change, change.values()))
        return [x.after(*moves) for x in replace(self.threshold, problem=problem).candidates(at_the_value)]

    def _add(self, *spans: Span) -> None:
        self.found = union([*self.found, *spans])

    def _between(self, first: Node, second: Node) -> list[Node]:
        """The conditions that the subject lies between two values, or at one of them."""
        lower, upper = (first, second) if compare(first, second) <= 0 else (second, first)
        return [Span(lower, upper, False, False).condition(self.subject)]

    def _candidates_between(self, first: Node, second: Node, *conditions: Node) -> list[Candidate]:
        """A search beside a curved side does far better within bounds."""
        bounds = [] if self._is_linear else [self._region]
        return self.threshold.candidates(*conditions, *self._between(first, second), *bounds)

    def _outward(self, start: Member, limit: Node, side: int, depth: int) -> None:
        """Settle every value from the start's to the limit, which is infinite or not in the set."""
        self._join(start, self._last_member(start, limit, side), depth)

    def _join(self, inner: Member, other: Member, depth: int) -> None:
        """Settle every value between those of two members, of which the first is inside the joint set."""
        order = compare(inner.value, other.value)
        low, high = (inner, other) if order < 0 else (other, inner)
        span = Span(low.value, high.value)
        gaps = intersection([[span], complement(self.found)]) if order else []
        if not gaps:
            return
        segment = other.point, inner.point
        if self._concave_form or (self.contour.holds_segment(*segment) and self._is_continuous(*segment)):
            self._add(span)
            return
        if depth > _DEEPEST:
            raise Unable("the profile has no closed form, and no path was found through its joint set")
        value = gaps[0].sample()
        middle = self._member(stated.equal(self.subject, value), within=gaps[0])
        if middle is None:
            for member, side in ((low, 1), (high, -1)):
                its_side = Span(infinity(-1), value) if side > 0 else Span(value, infinity(1))
                start = member if member is inner else self._inside(member.point, its_side)
                if side * compare(start.value, value) >= 0:
                    raise Unable(_NO_END)
                self._join(start, member, depth + 1)
                self._outward(start, value, side, depth + 1)
            return
        for direction in np.eye(len(self.names)) if depth else ():  # they bridge a jump from one mode to another
            self._add_line(middle.point, direction)
        self._join(inner, middle, depth + 1)
        self._join(middle, other, depth + 1)

    def _is_continuous(self, start: Point, end: Point) -> bool:
        """Whether the subject is, on the closed segment."""
        if as_polynomial(self.subject) is not None:
            return True
        variable, line = on_line(start, end, self.names)
        along = substitute(self.subject, line, build=restate)
        return all(
            not isinstance(smooth, NoValue) and (not part.is_point or is_continuous_at(along, {variable: part.lower}))
            for part, smooth in decompose(lambda at: at.value(along), variable, Span(ZERO, ONE, False, False))
        )

    def _member(self, *conditions: Node, within: Span = LINE) -> Member | None:
        """A point inside the joint set, at or beside one where the conditions hold; None if f stays below the level."""
        candidates = self.threshold.reaching(*conditions)
        if not candidates:
            return None
        for box in [[], *[self._box(reach) for reach in _REACHES]]:  # the supremum may lie at infinity
            for candidate in self.threshold.reaching(*conditions, *box):
                if (point := candidate.limit_point()) is not None:
                    with suppress(Unable):
                        return self._inside(point, within)
        raise Unable("the profile has no closed form, and no point was found inside its joint set")

    def _box(self, reach: int) -> list[Node]:
        return [Span(number(-reach), number(reach), False, False).condition(name(x)) for x in self.names]

    def _inside(self, near: Point, within: Span = LINE) -> Member:
        """A rational point inside the joint set: this one rounded, or else one beside it. If it can be, its value is
        within the span."""
        members = []
        for floats in self._points_beside(rough(near, self.names)):
            point = {x: number(from_float(value)) for x, value in zip(self.names, floats.tolist(), strict=True)}
            if (value := value_at(self.subject, point)) is not None:
                if within.holds(value):
                    members = [Member(point, value)]
                    break
                members.append(Member(point, value))
        if not members:
            raise Unable("the profile has no closed form, and no point was found inside its joint set")
        self._add(Span.point(members[0].value))
        return members[0]

    def _points_beside(self, centre: Floats) -> Iterator[Floats]:
        spreads = self.contour.spreads(centre)
        spreads = np.where(spreads > 0, spreads, 1.0)
        grain = 2.0 ** (np.floor(np.log2(spreads)) - 10)
        rounded = np.round(centre / grain) * grain
        if self.contour.surely_inside(rounded + np.array([[0], [1], [-1]]) * grain).all():
            yield rounded
        directions = np.random.default_rng(0).normal(size=(_DIRECTIONS, len(centre)))
        for share in _SHARES:
            points = centre + share * spreads * np.concatenate([directions, -directions])
            points = points[self.contour.surely_inside(points)]
            if len(points) and self.contour.surely_inside(middle := points.mean(axis=0, keepdims=True))[0]:
                yield middle[0]
            yield from points
        for candidate in self.engine.supremum(ONE, interior(self.problem.condition), self.names)[0]:  # a narrow corner
            if (inner := candidate.point()) is not None:
                points = centre + _SHARES[:, None] * (rough(inner, self.names) - centre)
                yield from points[self.contour.surely_inside(points)]

    def _add_line(self, start: Point, direction: Floats) -> None:
        """The subject's values where a whole line meets the joint set. It may cross a pole, or run to infinity."""
        if not direction.any():
            return
        shares = [Fraction(share).limit_denominator(_FAR) for share in direction / abs(direction).max()]
        steps = {x: number(fmpq(*share.as_integer_ratio())) for x, share in zip(self.names, shares, strict=True)}
        variable, line = on_line(start, {x: add(start[x], steps[x]) for x in self.names}, self.names)
        formula, condition, subject = (
            substitute(node, line, build=restate)
            for node in (self.problem.formula, self.problem.condition, self.subject)
        )
        with suppress(Unable):
            spans = level_set(self.engine, Problem(formula, condition, (variable,)), self.threshold.level)
            self._add(*image(self.engine, subject, variable, spans))

    def _last_member(self, start: Member, limit: Node, side: int) -> Member:
        """A member such that every value from its own to the limit is settled."""
        if limit.op == "infinity" and (member := self._in_endless_span(start, side)) is not None:
            return member
        for way in (self._by_tangency, self._by_local_ends, self._by_lines, self._by_the_region):
            with suppress(Unable):
                if (member := way(start, limit, side)) is not None:
                    return member
        return self._by_the_joint_set(start, limit, side)

    def _in_endless_span(self, start: Member, side: int) -> Member | None:
        last = self.found[-1 if side > 0 else 0]
        if (last.upper if side > 0 else last.lower).op != "infinity":
            return None
        if last.holds(start.value):
            return start
        member = self._member(stated.equal(self.subject, last.sample()))
        return member if member is not None and last.holds(member.value) else None

    def _by_tangency(self, start: Member, limit: Node, side: int) -> Member | None:
        """A maximizer of f from the tangency's value on is stationary, or else has that value and parallel gradients.

        So where only the tangency itself can be such a point, f is below the level at every value beyond.
        """
        origin = start.point
        for _ in range(_MOST_RESTARTS):
            subject, margins = self._smooth_subject(origin)
            contour = self.contour.within(margins)
            tangency = contour.tangency(subject, rough(origin, self.names), side)
            if tangency is None or not is_continuous_at(self.subject, tangency.point):
                return None
            value = at_point(tangency.point).value(self.subject)
            if side * compare(value, start.value) <= 0 or side * compare(limit, value) <= 0:
                return None
            others = []
            for candidate in [] if self._is_below_beyond(tangency) else self._candidates_from(value, limit):
                point = candidate.limit_point() if candidate.proved and not candidate.non_isolated else None
                if point is None or not tangency.is_the_only_one(point) or not self._is_short_of(point, limit, side):
                    others.append(point)
            if not others:
                self._add(Span.point(value))
                return Member(tangency.point, value)
            if others[0] is None:
                return None
            origin = self._inside(others[0]).point
        return None

    def _is_below_beyond(self, tangency: Tangency) -> bool:
        """Whether log f is concave, and so lies below its tangent plane there, which is the level plus a multiple of
        the change in a linear subject. That multiple is positive towards the start, and so negative beyond."""
        return self._is_linear and not tangency.is_on_a_face and self._is_concave

    def _by_local_ends(self, start: Member, limit: Node, side: int) -> Member | None:
        """Outside the boxes of some local extremes, f is below the level from just short of the farthest one on."""
        ends: list[LocalEnd] = []
        origin = start.point
        for _ in range(_MOST_LOCAL_ENDS):
            ends.append(local_end(self.contour.excess, self._sides, self.subject, origin, side))
            last = (max if side > 0 else min)(ends, key=lambda end: cmp_to_key(compare)(end.value))
            if side * compare(last.value, start.value) <= 0 or side * compare(limit, last.value) <= 0:
                return None
            short = number(decimals_around(last.value, _DIGITS_SHORT, 1e-3)[side < 0])
            candidates = self._candidates_between(short, limit, *[end.elsewhere for end in ends])
            if not (points := [x.limit_point() for x in candidates if compare(x.value, self.threshold.level) >= 0]):
                self._add(*[Span.point(end.value) for end in ends if end.is_member])
                return Member(last.point, last.value)
            if points[0] is None:
                return None
            origin = self._inside(points[0]).point
        return None

    def _is_short_of(self, point: Point, limit: Node, side: int) -> bool:
        value = value_at(self.subject, point)
        return value is not None and side * compare(limit, value) > 0

    def _smooth_subject(self, point: Point) -> tuple[Node, list[Node]]:
        """What the subject is around the point, and formulas that are positive only where it is that."""
        for _, first in all_cells(stated.exp(self.subject), stated.all_of(), frozenset()):
            if first.logarithm is not None and at_point(point).holds(first.cell.condition()):
                return first.logarithm[1], [side.margin for side in first.cell.constraints()]
        raise Unable(_NO_END)

    def _by_the_region(self, start: Member, limit: Node, side: int) -> Member | None:
        """The subject's extreme on the whole region, if the joint set attains it or comes up to it."""
        if limit.op != "infinity":
            return None
        value, winners = extreme(self.engine, self.subject, self._region, self.names, side)
        if not any(winner.attained for winner in winners):
            return self._on_open_side(value) if value.op != "infinity" else None
        for candidate in self._attained(winners) or self.threshold.reaching(stated.equal(self.subject, value)):
            if (point := candidate.limit_point()) is not None and is_continuous_at(self.subject, point):
                self._add(Span.point(value))
                return Member(point, value)
        return None

    def _on_open_side(self, value: Node) -> Member | None:
        """A point of the cell's boundary with this value, where a segment in the joint set ends."""
        closure = stated.all_of(*[stated.at_most(ZERO, side.margin) for side in self._sides])
        closed = replace(self.threshold, problem=replace(self.problem, condition=closure))
        at_the_value = stated.equal(self.subject, value)
        for point in filter(None, map(Candidate.point, closed.reaching(at_the_value))):
            with suppress(NoValue):
                is_above = enclose(substitute(self.contour.excess, point)) > 0
                if is_above and self.contour.holds_segment(point, self._inside(point).point):
                    self._add(*[Span.point(value)] * bool(self.threshold.reaching(at_the_value)))
                    return Member(point, value)
        return None

    def _attained(self, candidates: list[Candidate]) -> list[Candidate]:
        """Those that are points at which log f is plainly above the level."""
        points = [(candidate, candidate.point()) for candidate in candidates if candidate.attained]
        return [x for x, point in points if point and enclose(substitute(self.contour.excess, point)) > 0]

    def _by_lines(self, start: Member, limit: Node, side: int) -> Member | None:
        """A line on which the subject runs to infinity: along an axis, or through a member that is far out."""
        if limit.op != "infinity":
            return None
        for point, direction in self._lines(start, side):
            self._add_line(point, direction)
            if (member := self._in_endless_span(start, side)) is not None:
                return member
        return None

    def _lines(self, origin: Member, side: int) -> Iterator[tuple[Point, Floats]]:
        for _ in range(2):  # the second round follows the ridge
            yield from ((origin.point, axis) for axis in np.eye(len(self.names)))
            far = number(side * _FAR * (1 + int(abs(float(finite_enclosure(origin.value))) ** 0.5)))
            if (member := self._member(stated.equal(self.subject, add(far, origin.value)))) is None:
                return
            yield origin.point, rough(member.point, self.names) - rough(origin.point, self.names)
            origin = member

    def _by_the_joint_set(self, start: Member, limit: Node, side: int) -> Member:
        """The subject's extreme on the joint set."""

        def extreme_above(level: Node) -> tuple[Node, list[Candidate]]:
            joint = stated.at_most(level, self.contour.objective)
            condition = stated.all_of(self._region, *self._between(infinity(-side), limit), joint)
            return extreme(self.engine, self.subject, condition, self.names, side)

        value, winners = extreme_above(self.threshold.level)
        point = next(filter(None, (winner.limit_point() for winner in winners)), None)
        if point is None or value.op == "infinity":
            raise Unable(_NO_END)
        # Beyond the joint set, f may still tend to the level. It cannot where it stays below a lower level.
        lower = subtract(self.threshold.level, number(fmpq(1, _FAR)))
        if not self._attained(winners) or compare(extreme_above(lower)[0], value) != 0:
            for candidate in self._candidates_between(value, limit):
                if not self._tends_to(candidate, value):
                    raise Unable(_NO_END)
        if any(winner.attained for winner in winners) or self.threshold.reaching(stated.equal(self.subject, value)):
            self._add(Span.point(value))
        return Member(point, value)

    def _tends_to(self, candidate: Candidate, value: Node) -> bool:
        """Whether a candidate from beyond the joint set's extreme can reach the level only at that value."""
        point = candidate.limit_point() if candidate.proved and not candidate.non_isolated else None
        if point is None or candidate.attained:
            return point is not None
        return is_continuous_at(self.subject, point) and compare(at_point(point).value(self.subject), value) == 0
