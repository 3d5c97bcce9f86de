"""A stated condition as a climb needs it (a box, margins and equations) and as a proof does (what is active)."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from itertools import islice, product

import numpy as np
from flint import fmpq

from exactev.arithmetic.rationals import from_float
from exactev.constants.enclosure import float_bounds
from exactev.errors import Unable
from exactev.formula import stated
from exactev.formula.algebra import NoValue, add, scale, subtract
from exactev.formula.forms import as_polynomial, linear_form, zero_of
from exactev.formula.graph import RELATIONS, Node, number
from exactev.formula.programs import Floats
from exactev.formula.resolve import Resolver
from exactev.local.pieces import Near, Point
from exactev.region.lattice import lattice_cases

_MOST_BRANCHES = 16


def branches(condition: Node) -> Iterator[tuple[Node, ...]]:
    """Conjunctions without choices, the first few of those whose union is the condition."""
    if condition.op == "or":
        found = (branch for part in condition.args for branch in branches(part))
    elif condition.op == "and":
        found = (sum(parts, ()) for parts in product(*map(branches, condition.args)))
    else:
        return iter([(condition,)])
    return islice(found, _MOST_BRANCHES)


def branch_at(condition: Node, resolver: Resolver) -> tuple[Node, ...]:
    """The conjunction that holds at the resolver's point, or else the first."""
    if condition.op == "and":
        return tuple(part for each in condition.args for part in branch_at(each, resolver))
    if condition.op == "or" and condition.args:
        return branch_at(next(filter(resolver.holds, condition.args), condition.args[0]), resolver)
    return (condition,)


@dataclass(frozen=True)
class Grid:
    """The values of a parameter x for which slope * x + shift is whole."""

    slope: fmpq
    shift: Node

    def value(self, index: int) -> Node:
        return scale(1 / self.slope, subtract(number(index), self.shift))

    def moved(self, value: Node, steps: int) -> Node:
        return add(value, number(steps / self.slope))

    def index(self, value: float) -> int:
        return int((self.slope * from_float(value) + from_float(float_bounds(self.shift)[0])).round())


def grids(branch: tuple[Node, ...]) -> dict[str, Grid]:
    """The whole-number parameters."""
    found: dict[str, Grid] = {}
    for part in branch:
        polynomial = as_polynomial(part.args[0]) if part.op == "integer" and len(part.names) == 1 else None
        if polynomial is not None and (line := linear_form(polynomial)) is not None:
            found |= {x: Grid(slope, line[1]) for x, slope in line[0].items()}
    for x in found:  # several conditions may leave a coarser grid, such as the odd numbers
        own = [part for part in branch if part.names == {x} and part.has("integer")]
        if len(own) > 1 and len(cases := lattice_cases(stated.all_of(*own))) == 1:
            for _, step, start in cases[0].scales:
                found[x] = Grid(1 / step, number(-start / step))
    return found


def as_bound(gap: Node) -> tuple[str, fmpq] | None:
    """The name and the slope of a formula that is linear in its one name."""
    line = linear_form(gap) if len(gap.names) == 1 else None
    return next(iter(line[0].items())) if line else None


@dataclass
class Outline:
    """A conjunction of relations, in floats. Bounds on one parameter make the box."""

    lo: Floats
    hi: Floats
    margins: list[Node]
    equations: list[Node]

    @staticmethod
    def of(branch: tuple[Node, ...], point: Point, held: Point) -> "Outline":
        """In the names of the point. Relations with kinks are taken as they are there."""
        names, resolver = list(point), Resolver(Near(point), held)
        outline = Outline(np.full(len(names), -np.inf), np.full(len(names), np.inf), [], [])
        for part in branch:
            with suppress(NoValue):
                if part.op in ("<", "<=", "==") and (gap := resolver.gap(part)).names:
                    outline._add(gap, part.op, names)
        outline.lo = np.minimum(outline.lo, outline.hi)
        return outline

    def _add(self, gap: Node, op: str, names: list[str]) -> None:
        if (bound := as_bound(gap)) is None:
            (self.equations if op == "==" else self.margins).append(gap)
            return
        zero, axis = zero_of(gap), names.index(bound[0])
        end = zero.rough if zero.op == "number" else float_bounds(zero)[bound[1] > 0]
        if op == "==" or bound[1] > 0:
            self.lo[axis] = max(self.lo[axis], end)
        if op == "==" or bound[1] < 0:
            self.hi[axis] = min(self.hi[axis], end)


def active_constraints(condition: Node, place: Near, held: Point, tolerance: float) -> list[tuple[Node, str]] | None:
    """The gaps of the relations that are about to fail at the place's point, each with its operation.

    Within the place's margins the condition holds just where these relations do. None if it holds nowhere there.
    """
    resolver = Resolver(place, held)

    def visit(part: Node) -> list[tuple[Node, str]] | None:
        if part.op in ("and", "or"):
            possible = [found for found in map(visit, part.args) if found is not None]
            if part.op == "and":
                return sum(possible, []) if len(possible) == len(part.args) else None
            if len(possible) > 1 and all(possible):
                raise Unable("it ended where two parts of the region meet")
            return min(possible, key=len, default=None)
        with suppress(NoValue):
            gap = resolver.gap(part) if part.op in RELATIONS else number(0)
            if gap.names and place.is_near_zero(gap, tolerance):
                return [(gap, part.op)]
        return [] if resolver.holds(part) else None

    found = visit(condition)
    return found and list(dict.fromkeys(found))
