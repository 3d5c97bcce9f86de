"""All zeros of a formula on an open interval where it is analytic: in closed form, else by an interval search."""

import math
from bisect import bisect_left, bisect_right
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cmp_to_key

import numpy as np
from flint import fmpq

from exactev.analysis.angles import angle_equations
from exactev.analysis.crossing import crossing
from exactev.analysis.cuts import around_maximizer, subdivided, trial_points
from exactev.analysis.rolle import NOT_ISOLATED, zeros_by_rolle
from exactev.analysis.simple_zeros import Newton
from exactev.arithmetic.intervals import Intervals
from exactev.arithmetic.rationals import from_float
from exactev.asymptotics import settled_sign
from exactev.constants import compare, sign
from exactev.constants.enclosure import float_bounds, rational_between
from exactev.constants.equations import Throughout, zero_candidates
from exactev.constants.identities import vanishes
from exactev.constants.order import ORDER
from exactev.errors import Unable
from exactev.formula.algebra import NoValue
from exactev.formula.derivative import derivative
from exactev.formula.forms import for_intervals
from exactev.formula.graph import ZERO, Node, number, walk
from exactev.formula.growth import Growth
from exactev.formula.programs import Floats, Program
from exactev.formula.rewrite import substitute

MOST_BOXES = 20_000
MOST_ROUNDS = 60
MOST_ZEROS = 2000
_LARGEST_SOLVED = 500  # nodes; a search is quicker for more, and the exact form waits until it is asked for
_ROUNDS_BEFORE_SERIES = 3
_SMALL_BATCH = 700  # boxes times the effort of one


@dataclass
class Incumbent:
    """When the zeros sought are critical points: the objective, and a proved lower bound on its supremum.

    `admit` turns points of the interval into points where the objective may be sampled.
    The search fills `cleared` with the sides (1 for the lower end) where the objective stays below the value.
    """

    objective: Node
    value: float
    admit: Callable[[Floats], Floats]
    cleared: set[int] = field(default_factory=set)


def inside(points: list[Node], lower: Node, upper: Node) -> list[Node]:
    """The distinct points strictly between the ends, ascending."""
    ordered = sorted([x for x in points if compare(lower, x) < 0 < compare(upper, x)], key=cmp_to_key(compare))
    return [x for place, x in enumerate(ordered) if not place or compare(ordered[place - 1], x)]


def between(ascending: list[Node], lower: Node, upper: Node) -> list[Node]:
    """The same, for points that are in order already."""
    key = cmp_to_key(compare)
    return ascending[bisect_right(ascending, key(lower), key=key) : bisect_left(ascending, key(upper), key=key)]


def closed_form_zeros(formula: Node, variable: str) -> list[Node] | None:
    parts = walk(formula)
    if len(parts) > _LARGEST_SOLVED:
        return None
    if formula.has("polygamma", "total") and any(
        part.names and (part.op == "polygamma" or (part.rows and part.op == "exp")) for part in parts
    ):
        return None
    with suppress(Unable, NoValue):
        return zero_candidates(formula, variable, ORDER)
    return None


def search_zeros(
    formula: Node, variable: str, lower: Node, upper: Node, incumbent: Incumbent | None = None
) -> list[Node]:
    """The zeros, ascending, except where the incumbent rules a maximum out.

    Raises `Throughout` for a formula that is zero on the whole interval.
    """
    angles = angle_equations(formula, variable, lower, upper) if incumbent is None else None
    if angles is None:
        try:
            return inside(_Search(formula, variable, lower, upper, incumbent, rescales=True).run(), lower, upper)
        except _Overflow:
            return inside(_rescaled_zeros(formula, variable, lower, upper, incumbent), lower, upper)
    found = []
    for equation in angles:
        exact = None if derivative(equation, variable).names else closed_form_zeros(equation, variable)  # none false
        found += search_zeros(equation, variable, lower, upper) if exact is None else exact
    return inside(found, lower, upper)


class _Overflow(Exception):
    """Floats cannot hold a sum of exponentials in a part of the interval that matters."""


def _rescaled_zeros(formula: Node, variable: str, lower: Node, upper: Node, incumbent: Incumbent | None) -> list[Node]:
    """Each side of zero is searched with the largest exponential there taken out of every sum."""
    holds_zero = sign(lower) < 0 < sign(upper)
    found = [ZERO] if holds_zero and sign(substitute(formula, {variable: ZERO})) == 0 else []
    for ends in [(ZERO, upper), (lower, ZERO)] if holds_zero else [(lower, upper)]:
        way = 1 if sign(ends[0]) >= 0 else -1
        growth = Growth(variable, way)
        if incumbent is None:
            found += _Search(formula, variable, *ends, None, alike=growth.rest(formula)).run()
            continue
        own = Incumbent(growth.whole(incumbent.objective), incumbent.value, incumbent.admit)
        found += _Search(derivative(own.objective, variable), variable, *ends, own).run()
        incumbent.value = own.value
        incumbent.cleared |= own.cleared - {way} if holds_zero else own.cleared
    return found


def _has_exponential_sum(formula: Node, variable: str) -> bool:
    """Whether exponentials of lines are added up, and the sum then multiplied, divided or taken the logarithm of."""
    sums = [x for part in walk(formula) if part.op in ("mul", "pow", "log") and not part.rows for x in part.args]
    inner = walk(
        *[x for x in sums if x.op in ("add", "total")], into=lambda x: x.op != "log" and not _is_row_quotient(x)
    )
    return any(part.op == "exp" and part.names and not derivative(part.args[0], variable).names for part in inner)


def _is_row_quotient(node: Node) -> bool:
    return node.op == "pow" and bool(node.rows) and node.args[1].data < 0


class _Search:
    """Floats work on `alike`, if it is given: a formula of the same sign. One that `rescales` stops at an overflow."""

    def __init__(
        self,
        formula: Node,
        variable: str,
        lower: Node,
        upper: Node,
        incumbent: Incumbent | None,
        rescales: bool = False,
        alike: Node | None = None,
    ) -> None:
        self.formula, self.variable, self.incumbent, self.rescales = formula, variable, incumbent, rescales
        self.ends = {1: lower, -1: upper}
        (self.outer_lo, self.inner_lo), (self.inner_hi, self.outer_hi) = float_bounds(lower), float_bounds(upper)
        if incumbent is None:
            self.tight = for_intervals(alike or formula)
            objective = []
        else:
            objective = [for_intervals(incumbent.objective)]
            self.tight = derivative(objective[0], variable, shares=True)
        self.on_boxes = Program([self.tight, derivative(self.tight, variable), *objective], [variable])
        self.at_points = Program([self.tight, *objective], [variable])
        self.newton, self.maximizer = Newton(self.tight, variable), math.nan
        self.monotone: list[tuple[float, float, bool]] = []
        self.stubborn: list[tuple[float, float]] = []

    def run(self) -> list[Node]:
        if self.inner_lo < self.inner_hi:
            self._subdivide()
        else:
            self.stubborn.append((self.outer_lo, self.outer_hi))
        if len(self.monotone) > MOST_ZEROS * 10 or len(runs := _merged(self.monotone)) > MOST_ZEROS:
            raise Unable(NOT_ISOLATED)
        found = self._in_runs(runs)
        clusters = _merged([(low, high, True) for low, high in self.stubborn], gap=1e-9)
        if len(clusters) > 50:
            raise Unable(NOT_ISOLATED)
        for low, high, _ in clusters:
            left = self.ends[1] if low <= self.inner_lo else number(from_float(low))
            right = self.ends[-1] if high >= self.inner_hi else number(from_float(high))
            found += self._in_cluster(left, right)
        return found

    def _subdivide(self) -> None:
        lo, hi = self._first_boxes()
        for round_number in range(1, MOST_ROUNDS):
            lo, hi = self._sift(lo, hi, round_number)
            if round_number == _ROUNDS_BEFORE_SERIES:
                lo, hi = self._settle_ends(lo, hi)
            narrow = hi - lo <= 2.0**-44 * np.maximum(np.minimum(abs(lo), abs(hi)), 1e-280)
            narrow &= round_number >= _ROUNDS_BEFORE_SERIES
            self.stubborn += zip(lo[narrow], hi[narrow], strict=True)
            lo, hi = lo[~narrow], hi[~narrow]
            if not len(lo) or 4 * len(lo) > MOST_BOXES:
                break
            lo, hi = self._split(lo, hi)
        self.stubborn += zip(lo, hi, strict=True)

    def _first_boxes(self) -> tuple[Floats, Floats]:
        """Cuts that widen away from a maximizer mostly settle everything in one round."""
        whole = np.array([self.outer_lo]), np.array([self.outer_hi])
        inner = self.inner_lo, self.inner_hi
        if self.incumbent is None:
            return self._split(*whole)
        effort = self.on_boxes.effort
        samples = trial_points(inner, [part.data.floats for part in walk(self.tight) if part.op == "column"], effort)
        objective = Program([for_intervals(self.incumbent.objective)], [self.variable])
        heights = np.fmax(objective.floats(samples[:, None])[:, 0], -np.inf)
        start = float(samples[heights.argmax()]) if len(samples) else None
        if start is None or self._rises_to_an_end(start, samples):
            return self._split(*whole)
        found = self.newton.approximate(*inner, False, start)
        if found is None or not self.inner_lo < found[0] < self.inner_hi:
            return self._split(*whole)
        self.maximizer = found[0]
        cuts = around_maximizer(found[0], math.sqrt(self.on_boxes.rows / -found[1]), inner, effort)
        return np.concatenate([whole[0], cuts]), np.concatenate([cuts, whole[1]])

    def _rises_to_an_end(self, best: float, samples: Floats) -> bool:
        """Whether the best sample is the outermost, and log f still rises at the finite end beyond it."""
        ends = ((self.inner_lo, -1, samples.min()), (self.inner_hi, 1, samples.max()))
        return any(
            best == last and math.isfinite(end) and 0 < way * self.newton.value(end) < math.inf
            for end, way, last in ends
        )

    def _sift(self, lo: Floats, hi: Floats, round_number: int) -> tuple[Floats, Floats]:
        """Set aside the boxes that hold no zero, no maximum, or at most one zero."""
        boxes = Intervals(lo, hi)
        centres = boxes.midpoint()
        ranges, samples = self._enclosed(lo, hi, centres)
        usable = (self.inner_lo < centres) & (centres < self.inner_hi)
        offsets = boxes - Intervals.point(centres)
        values = _by_mean_value(ranges[:, 0], samples[:, 0], ranges[:, 1] * offsets, usable)
        keep = ~values.excludes_zero()
        if round_number == 1 and keep.all() and not samples[:, 0].excludes_zero().any() and vanishes(self.formula):
            raise Throughout
        if self.incumbent is not None:
            heights = _by_mean_value(ranges[:, 2], samples[:, 1], values * offsets, usable)
            self._raise_incumbent(self.incumbent, centres[usable], samples[usable, 1])
            below = heights.hi < self.incumbent.value
            keep &= ~below
            for side, touches in ((1, lo <= self.outer_lo), (-1, hi >= self.outer_hi)):
                if (below & touches).any():
                    self.incumbent.cleared.add(side)
        if self.rescales and (keep & usable & np.isinf(samples.hi[:, 0] - samples.lo[:, 0])).any():
            if _has_exponential_sum(self.formula, self.variable):
                raise _Overflow
            self.rescales = False
        settled = keep & ranges[:, 1].excludes_zero() & (self.inner_lo < lo) & (hi < self.inner_hi)
        self.monotone += zip(lo[settled], hi[settled], ranges.lo[settled, 1] > 0, strict=True)
        return lo[keep & ~settled], hi[keep & ~settled]

    def _enclosed(self, lo: Floats, hi: Floats, centres: Floats) -> tuple[Intervals, Intervals]:
        """On the boxes and at their centres: in one pass, if its overhead is most of the cost."""
        if len(lo) * self.on_boxes.effort > _SMALL_BATCH:
            return self.on_boxes.intervals(lo[:, None], hi[:, None]), self.at_points.intervals(centres[:, None])
        both = self.on_boxes.intervals(np.concatenate([lo, centres])[:, None], np.concatenate([hi, centres])[:, None])
        return both[: len(lo)], both[len(lo) :, ::2]

    def _raise_incumbent(self, incumbent: Incumbent, points: Floats, heights: Intervals) -> None:
        admitted = incumbent.admit(points)
        if admitted is not points:
            admitted = admitted[(self.inner_lo < admitted) & (admitted < self.inner_hi)]
            heights = self.at_points.intervals(admitted[:, None])[:, 1]
        incumbent.value = float(heights.lo.max(initial=incumbent.value))

    def _settle_ends(self, lo: Floats, hi: Floats) -> tuple[Floats, Floats]:
        """Where boxes at an end persist, cut off a stretch on which a series shows the formula to keep its sign."""
        for side in (1, -1):
            if not (lo <= self.inner_lo if side > 0 else hi >= self.inner_hi).any():
                continue
            edge = self._edge(side)
            if edge is not None:
                cut = Intervals.of_rational(edge)
                if side > 0 and cut.lo > self.inner_lo:
                    lo = np.maximum(lo, cut.lo)
                elif side < 0 and cut.hi < self.inner_hi:
                    hi = np.minimum(hi, cut.hi)
                lo, hi = lo[lo <= hi], hi[lo <= hi]
        return lo, hi

    def _edge(self, side: int, within: fmpq | None = None) -> fmpq | None:
        with suppress(Unable):
            within = rational_between(self.ends[1], self.ends[-1]) if within is None else within
            found, edge = settled_sign(self.formula, self.variable, self.ends[side], side, within)
            if found == 0:
                raise Throughout
            return edge
        return None

    def _split(self, lo: Floats, hi: Floats) -> tuple[Floats, Floats]:
        return subdivided(lo, hi, (self.inner_lo, self.inner_hi), self.on_boxes.effort)

    def _in_runs(self, runs: list[tuple[float, float, bool]]) -> list[Node]:
        """The zeros in stretches where the formula is monotone. That at the maximizer needs no signs at the ends."""
        found, others = [], []
        for run in runs:
            zero = self.newton.zero(*run, self.maximizer) if run[0] < self.maximizer < run[1] else None
            if zero is None:
                others.append(run)
            else:
                found.append(zero)
        if others:
            values = self.at_points.intervals(np.array([run[:2] for run in others]).reshape(-1, 1))[:, 0]
            for place, run in enumerate(others):
                found += self._monotone_zeros(*run, values[2 * place : 2 * place + 2])
        return found

    def _monotone_zeros(self, low: float, high: float, rising: bool, values: Intervals) -> list[Node]:
        ends = [number(from_float(low)), number(from_float(high))]
        signs = [
            1 if values.lo[place] > 0 else -1 if values.hi[place] < 0 else self._sign_at(end)
            for place, end in enumerate(ends)
        ]
        if signs[0] * signs[1] < 0:
            equation = self.formula if self.incumbent is None else self.tight
            quick = self.newton.zero(low, high, rising) if equation == self.tight else None
            return [quick or crossing(equation, self.variable, ends[0], ends[1], signs[0] < 0, self.at_points)]
        return [end for end, side in zip(ends, signs, strict=True) if side == 0]

    def _sign_at(self, point: Node) -> int:
        return sign(substitute(self.tight, {self.variable: point}))

    def _in_cluster(self, left: Node, right: Node) -> list[Node]:
        """The zeros in a closed stretch that floats cannot resolve."""
        if left == self.ends[1] or right == self.ends[-1]:
            middle = rational_between(left, right)
            edges = [
                self._edge(side, middle) if end == self.ends[side] else None for side, end in ((1, left), (-1, right))
            ]
            left, right = (
                end if edge is None else number(edge) for end, edge in zip((left, right), edges, strict=True)
            )
        if "infinity" in (left.op, right.op):
            raise Unable(NOT_ISOLATED)
        return zeros_by_rolle(self.formula, self.variable, left, right)


def _by_mean_value(natural: Intervals, at_centre: Intervals, change: Intervals, usable: np.ndarray) -> Intervals:
    return natural.intersect(at_centre + change).where(usable, natural)


def _merged(boxes: list[tuple[float, float, bool]], gap: float = 0.0) -> list[tuple[float, float, bool]]:
    runs: list[tuple[float, float, bool]] = []
    for low, high, kind in sorted(boxes):
        if runs and runs[-1][2] == kind and low - runs[-1][1] <= gap * min(abs(low), 1e300):
            runs[-1] = runs[-1][0], max(high, runs[-1][1]), kind
        else:
            runs.append((low, high, kind))
    return runs
