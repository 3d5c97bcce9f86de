"""A cheaper first look at boxes, for a long sample: rows with nearby values are taken together."""

from collections.abc import Sequence
from itertools import pairwise

import numpy as np
from flint import fmpq

from exactev.analysis.curvature import Signs
from exactev.arithmetic.rounding import Floats
from exactev.formula.algebra import add, factors_of, mul, terms_of, total
from exactev.formula.derivative import derivative
from exactev.formula.forms import regularity_checks, singular_parts
from exactev.formula.graph import ZERO, Node, column, name, walk
from exactev.formula.programs import Program
from exactev.formula.rewrite import replace, substitute
from exactev.formula.signs import NEGATIVE
from exactev.formula.sums import distributed
from exactev.interval.boxes import Boxes, Ruler
from exactev.interval.chart import Chart
from exactev.interval.findings import Findings
from exactev.interval.majorant import Majorant
from exactev.region.sign_oracle import SignOracle

_DATUM = "the datum"
_FEWEST_ROWS = 400
_BINS_OVER_ROOT = 2.5  # of the number of rows, so that the error does not grow with them
_DOUBT = 3.0  # in errors of the binned formula, above the incumbent: where the rows themselves are looked at


class Binned:
    """By Taylor's theorem, the total of w g(x) over a bin is W g(m) + S g''(u)/2 for some u within it, if g is smooth
    there and no w is negative. W, m and S are the bin's weight, its mean and its sum of squares about that."""

    def __init__(self, chart: Chart, findings: Findings, ruler: Ruler) -> None:
        self._findings, self._ruler = findings, ruler
        signs = SignOracle.of_box(chart.region.box).structural_signs
        terms = [_binned(term, signs) for term in terms_of(distributed(chart.conditioned()))]
        objective = add(*[term for term, _, _ in terms])
        self._majorant, self._heights = Majorant(objective, [], chart.names), Program([objective], chart.names)
        checks = regularity_checks([part for _, _, parts in terms for part in parts])
        self._remainder = Program([add(*[remainder for _, remainder, _ in terms]), ZERO, *checks], chart.names)

    @staticmethod
    def of(chart: Chart, findings: Findings, ruler: Ruler) -> "Binned | None":
        found = Binned(chart, findings, ruler) if chart.rows >= _FEWEST_ROWS and not chart.equations else None
        return found if found is not None and 2 * found._heights.rows < chart.rows else None

    def _errors(self, boxes: Boxes) -> Floats:
        found = self._remainder.intervals(boxes.lo, boxes.hi)
        return np.where(np.isfinite(found[:, 1:].magnitude()).all(axis=1) & boxes.bounded, found.hi[:, 0], np.inf)

    def __call__(self, boxes: Boxes) -> tuple[Boxes, Boxes]:
        """What is left of the boxes: those that need a closer look, and those that are better cut first."""
        incumbent, errors = self._findings.incumbent, self._errors(boxes)
        is_due = np.isfinite(errors)
        left = self._majorant.contract(boxes[is_due], incumbent, excess=errors[is_due])
        errors, heights = self._errors(left), self._heights.floats(self._ruler.centres(left))[:, 0]
        can_wait = (left.upper > incumbent + _DOUBT * (1 + abs(errors))) & (heights + errors < incumbent)
        return left[~can_wait].joined(boxes[~is_due]), left[can_wait]


def _binned(term: Node, signs: Signs) -> tuple[Node, Node, list[Node]]:
    """The term with each bin at its mean; the remainder; and the singular parts of g on the bins."""
    varying = [factor for factor in factors_of(term) if factor.names]
    if len(varying) != 1 or varying[0].op != "total" or varying[0].data < _FEWEST_ROWS:
        return term, ZERO, []
    factors = factors_of(varying[0].args[0])
    counts = next((x for x in factors if x.op == "column" and min(x.data.values) > 0), None)
    body = mul(*[factor for factor in factors if factor != counts], *[x for x in factors_of(term) if not x.names])
    columns = [part for part in walk(body) if part.op == "column"]
    if len(columns) != 1 or body.has("total"):
        return term, ZERO, []
    weights = [fmpq(1)] * varying[0].data if counts is None else counts.data.values
    weight, mean, half_squares, least, most = map(column, zip(*_bins(columns[0], weights), strict=True))
    function, between = replace(body, {columns[0]: name(_DATUM)}), {_DATUM: Node("hull", (least, most))}
    curvature = derivative(derivative(function, _DATUM, shares=True), _DATUM, shares=True)
    remainder = Node("total", (Node("mul", (half_squares, substitute(curvature, between))),))
    singular = [substitute(part, between) for part in singular_parts(function) if _may_vanish(part, signs)]
    return total(mul(weight, substitute(function, {_DATUM: mean})), weight.rows), remainder, singular


def _may_vanish(part: Node, signs: Signs) -> bool:
    """Between the data, though at none of them. A sum of exponentials with no negative weight cannot."""
    weights = [mul(*[factor for factor in factors_of(term) if factor.op != "exp"]) for term in terms_of(part)]
    return _DATUM in part.names and any(_DATUM in weight.names or signs(weight) & NEGATIVE for weight in weights)


def _bins(data: Node, weights: Sequence[fmpq]) -> list[tuple[fmpq, ...]]:
    """Half the cuts are evenly spaced in the values, and half in the ranks."""
    values, order = data.data.values, np.argsort(data.data.floats, kind="stable")
    floats, count = data.data.floats[order], int(_BINS_OVER_ROOT * len(order) ** 0.5 / 2)
    even = np.searchsorted(floats, np.linspace(floats[0], floats[-1], count))
    found = []
    for start, stop in pairwise(np.unique([*even, *np.linspace(0, len(order), count).astype(int)]).tolist()):
        rows = [(weights[row], values[row]) for row in order[start:stop].tolist()]
        weight = sum(w for w, _ in rows)
        mean = sum(w * x for w, x in rows) / weight
        half_squares = sum(w * (x - mean) ** 2 for w, x in rows) / 2
        found.append((weight, mean, half_squares, min(x for _, x in rows), max(x for _, x in rows)))
    return found
