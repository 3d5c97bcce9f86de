"""log f and its region in the coordinates that a search cuts."""

from __future__ import annotations

from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property, partial

import numpy as np

from exactev.analysis.systems import System
from exactev.arithmetic.intervals import Intervals
from exactev.formula.algebra import exp
from exactev.formula.derivative import derivative
from exactev.formula.forms import for_intervals, linear_form, regularity_checks, singular_parts
from exactev.formula.graph import ONE, ZERO, Node, name
from exactev.formula.programs import Floats, Program
from exactev.formula.rewrite import substitute, transform
from exactev.formula.signs import NULL
from exactev.interval.conditioning import exponentials_out, with_rising_factorials
from exactev.interval.stirling import with_stirling_remainders
from exactev.region.sign_oracle import SignOracle

Equations = Callable[[Node, dict[str, Node]], list[Node]]  # from log f and the parameters, both in the coordinates
FloatBox = dict[str, tuple[float, float]]


@dataclass
class Region:
    """Where the `margins` are positive, with some of its boundary, inside a closed box.

    log f is analytic where none of its singular parts is zero, nor any of the `singular` formulas.
    """

    box: FloatBox
    margins: Sequence[Node]
    singular: Sequence[Node] = ()


@dataclass
class Chart:
    """`originals` are the parameters as formulas in the coordinates, which have the same names.

    The search finds the zeros of the `equations`, or if there are none, the stationary points.
    """

    objective: Node
    region: Region
    originals: dict[str, Node]
    conditioned: Callable[[], Node]  # gives an equal formula for Taylor models, in which fewer terms cancel
    logarithmic: frozenset[str] = frozenset()  # the coordinates that are logarithms
    equations: Sequence[Node] = ()
    directions: np.ndarray | None = None  # the sign of each margin's slope along each axis; NaN if unknown
    block: tuple[str, ...] = ()  # coordinates that are enclosed by cutting planes, and not cut
    parent: tuple[Chart, Mapping[str, Node]] | None = None  # a plainer chart, and its coordinates in these

    @staticmethod
    def of(objective: Node, region: Region, scales: Sequence[str], equations_of: Equations | None = None) -> Chart:
        """With the positive `scales` in logarithms."""
        originals = {x: exp(name(x)) if x in scales else name(x) for x in region.box}
        logs = {x: Intervals(*region.box[x]).log() for x in scales}
        box = region.box | {x: (float(side.lo), float(side.hi)) for x, side in logs.items()}
        changed = {x: originals[x] for x in scales}
        tight = for_intervals(substitute(with_rising_factorials(objective), changed))
        equations = () if equations_of is None else equations_of(tight, originals)
        directions = np.array([_directions(margin, list(box)) for margin in region.margins]).reshape(-1, len(box))
        return Chart(
            tight,
            _substituted(region, changed, box),
            originals,
            partial(with_stirling_remainders, tight),
            frozenset(scales),
            equations,
            directions,
        )

    def changed(
        self,
        change: Mapping[str, Node],
        box: FloatBox,
        margins: Sequence[Node] = (),
        logarithmic: frozenset[str] = frozenset(),
    ) -> Chart:
        """In new coordinates, of which the old are these formulas. The margins added are in the old."""
        region = Region(box, [*self.region.margins, *margins], self.region.singular)
        originals = {x: substitute(original, change) for x, original in self.originals.items()}

        def in_these(formula: Node) -> Node:
            return (
                transform(substitute(formula, change), exponentials_out) if logarithmic else substitute(formula, change)
            )

        region = _substituted(region, change, box)
        block = self.block if change.keys().isdisjoint(self.block) else ()
        return Chart(
            in_these(self.objective), region, originals, lambda: in_these(self.conditioned()), logarithmic, block=block
        )

    @cached_property
    def names(self) -> tuple[str, ...]:
        return tuple(self.region.box)

    @cached_property
    def sides(self) -> tuple[Floats, Floats]:
        lo, hi = np.array(list(self.region.box.values()), dtype=float).T
        return lo, hi

    @cached_property
    def constrained(self) -> frozenset[str]:
        return frozenset().union(*[margin.names for margin in self.region.margins])

    @cached_property
    def free(self) -> tuple[str, ...]:
        """The coordinates that range over all the reals, whatever the others are."""
        return tuple(x for x, sides in self.region.box.items() if np.isinf(sides).all() and x not in self.constrained)

    @property
    def whitened(self) -> Collection[str]:
        """The coordinates along which several parameters move."""
        return self.parent[1].keys() if self.parent else ()

    def box_without_bounds(self, names: Iterable[str]) -> FloatBox:
        return self.region.box | dict.fromkeys(names, (-np.inf, np.inf))

    @cached_property
    def gradient(self) -> list[Node]:
        return [derivative(self.objective, x, shares=True) for x in self.names]

    @cached_property
    def ascent(self) -> System:
        return System(self.gradient, self.names, self.objective)

    @cached_property
    def system(self) -> System:
        return System(self.equations, self.names) if self.equations else self.ascent

    @cached_property
    def regularity(self) -> list[Node]:
        """Formulas that are finite on a box only if log f, the margins and the equations are analytic there."""
        outline = SignOracle.of_box(self.region.box)
        formulas = (self.objective, *self.region.margins, *self.equations, *self.region.singular)
        parts = dict.fromkeys([*self.region.singular, *[part for node in formulas for part in singular_parts(node)]])
        return regularity_checks([part for part in parts if outline.structural_signs(part) & NULL])

    @cached_property
    def _regularity(self) -> Program:
        return Program([ZERO, *self.regularity], self.names)

    def is_smooth_on(self, lo: Floats, hi: Floats) -> np.ndarray:
        return np.asarray(np.isfinite(self._regularity.intervals(lo, hi).magnitude()).all(axis=1))

    @cached_property
    def _margins(self) -> Program:
        return Program([ZERO, *self.region.margins], self.names)

    def misses(self, lo: Floats, hi: Floats) -> np.ndarray:
        """Whether each box is proved to lie outside the region's closure."""
        return np.asarray((self._margins.intervals(lo, hi).hi < 0).any(axis=1))

    @cached_property
    def _at_points(self) -> Program:
        return Program([self.objective, *self.region.margins, *self.regularity], self.names)

    @property
    def rows(self) -> int:
        return self._at_points.rows

    @cached_property
    def _height(self) -> Program:
        return Program([self.objective], self.names)

    def heights(self, points: Floats) -> Floats:
        """Approximate values of log f."""
        return self._height.floats(points)[:, 0]

    def sample(self, lo: Floats, hi: Floats | None = None) -> tuple[Intervals, np.ndarray]:
        """log f at points or on narrow boxes, and whether each is proved to be inside the region, with log f smooth."""
        values, count = self._at_points.narrow_intervals(lo, hi), len(self.region.margins)
        is_smooth = np.isfinite(values[:, 1 + count :].magnitude()).all(axis=1)
        return values[:, 0], (values.lo[:, 1 : 1 + count] > 0).all(axis=1) & is_smooth


def _substituted(region: Region, change: Mapping[str, Node], box: FloatBox) -> Region:
    margins, singular = ([substitute(node, change) for node in nodes] for nodes in (region.margins, region.singular))
    return Region(box, [ONE if margin.op == "exp" else margin for margin in margins], singular)


def _directions(margin: Node, names: list[str]) -> list[float]:
    line = linear_form(margin)
    return [
        0.0 if x not in margin.names else np.nan if line is None else 1.0 if line[0][x] > 0 else -1.0 for x in names
    ]
