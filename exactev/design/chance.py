"""The chance of a set of outcomes at one point of the parameters, and the check that all chances sum to 1."""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import lru_cache

import numpy as np
from flint import arb, fmpq

from exactev.arithmetic.rationals import prime_powers
from exactev.bayes.measure import Density
from exactev.budget import precision
from exactev.constants import enclose
from exactev.design.boxes import bulk, log_chances
from exactev.design.events import Event
from exactev.design.experiment import Experiment, Point, Rows, is_finite, put, runs, whole_span
from exactev.design.sums import sum_over
from exactev.errors import InvalidInput, Unable
from exactev.evidence import Value
from exactev.formula import stated
from exactev.formula.algebra import add, mul, power, subtract
from exactev.formula.graph import INFINITY, ONE, ZERO, Node, name, number
from exactev.formula.rewrite import transform
from exactev.integrals.refinable import Refinable
from exactev.region.spans import Span, complement, intersection

_TOLERANCE = fmpq(1, 10**25)  # for a total that is an infinite sum or an integral
_FACTORED_BITS = 64
_CHECKED_BITS, _CHECKED_DEPTH = 100, 75.0


def others(experiment: Experiment, rows: Rows, among: Rows | None = None) -> Rows:
    """The outcomes that are not in these rows."""
    found = {
        start: intersection([spans, complement(rows.get(start, []))])
        for start, spans in (experiment.rows if among is None else among).items()
    }
    return {start: runs(spans) for start, spans in found.items()} if experiment.are_counts else found


def chance_of_rows(experiment: Experiment, rows: Rows, point: Point) -> Node:
    """Of an interval or of finitely many counts."""
    formula, last = put(experiment.formula, point), experiment.outcomes[-1]
    if not experiment.are_counts:
        integral = Density(formula, last).over(stated.any_of(*[span.condition(name(last)) for span in rows[()]]))
        return transform(integral, _by_primes)
    parts = [sum_over(put(formula, experiment.values(x)), last, span) for x, spans in rows.items() for span in spans]
    return add(ZERO, *parts)


def _by_primes(node: Node) -> Node:
    """A root of a rational as roots of primes, so that those of the size in a density and in its limits cancel."""
    if node.op != "pow" or node.args[0].op != "number" or node.args[0].data.height_bits() > _FACTORED_BITS:
        return node
    base, exponent = node.args[0].data, node.args[1].data
    return mul(*[power(number(prime), count * exponent) for prime, count in prime_powers(base)])


def chance(event: Event, rows: Rows | None, point: Point) -> Node:
    """`rows` are the event's, or None where they cannot be listed."""
    experiment = event.experiment
    check_total(experiment, tuple(point.items()), is_relied_on=rows is not None and not is_finite(rows))
    if rows is not None and (not experiment.are_counts or is_finite(rows)):
        return chance_of_rows(experiment, rows, point)
    if rows is not None and is_finite(rest := others(experiment, rows)):
        return subtract(ONE, chance_of_rows(experiment, rest, point))
    return Node("certified", (), _Series(event, tuple(point.items())))


def likely_box(experiment: Experiment, point: Point, depth: float) -> Sequence[Span]:
    """For counts: a finite box that seems to hold all but about exp(-depth) of the chance."""
    ends = bulk(log_chances(experiment, put(experiment.formula, point)), (), experiment.box, True, depth)
    return [whole_span(int(first), int(last)) for first, last in ends]


@dataclass(frozen=True)
class _Series(Refinable):
    """The chance is at least that of the event within a box, and at most 1 less that of the rest of the box."""

    event: Event
    point: tuple[tuple[str, Node], ...]

    def compute(self, bits: int) -> arb:
        experiment, point = self.event.experiment, dict(self.point)
        box = experiment.rows_in(likely_box(experiment, point, 0.7 * bits + 5))
        rows = self.event.among(box)
        inside, outside = (chance_of_rows(experiment, x, point) for x in (rows, others(experiment, rows, box)))
        with precision(bits + 16):
            return enclose(inside, bits + 16).union(1 - enclose(outside, bits + 16))


def _bits_left_out(experiment: Experiment, point: Point) -> int:
    """How small the formula is just beyond the end of one count. That outcome may have been left out by mistake."""
    if not experiment.are_counts or len(experiment.outcomes) > 1:
        return 0
    (span,), formula = experiment.box, put(experiment.formula, point)
    beyond = np.array([[span.lower.rough - 1], [span.upper.rough + 1]])
    unbounded = replace(experiment, support=stated.whole(name(experiment.outcomes[0])))
    logs = log_chances(unbounded, formula).expansion(beyond, beyond).centre.lo
    return math.ceil(-float(logs[np.isfinite(logs)].min(initial=0)) / math.log(2))


@lru_cache(maxsize=256)
def check_total(experiment: Experiment, values: tuple[tuple[str, Node], ...], is_relied_on: bool = False) -> None:
    """The total is relied on where a chance is given as 1 less the rest."""
    point, is_exact = dict(values), experiment.count < float("inf")
    extra = _bits_left_out(experiment, point) if is_relied_on else 0
    rows, over = None, ""
    if experiment.are_counts and not is_exact:
        box = likely_box(experiment, point, _CHECKED_DEPTH + extra * math.log(2))
        ranges = [f"{x} = {span.lower}..{span.upper}" for x, span in zip(experiment.outcomes, box, strict=True)]
        over = f" (over {', '.join(ranges)}, beyond which they seem to fade)"
    try:
        rows = experiment.rows_in(box) if over else experiment.rows
        total = chance_of_rows(experiment, rows, point)
    except Unable as reason:
        raise Unable(f"the chances could not be shown to sum to 1{experiment.where(point)}: {reason}") from None
    if is_exact:
        is_one = Value(total) == 1
    else:
        gap = None if total == INFINITY else enclose(subtract(total, ONE), _CHECKED_BITS + extra)
        is_one = gap is not None and not abs(gap) > _TOLERANCE / 2**extra
    if not is_one:
        verb = "sum" if experiment.are_counts else "integrate"
        is_near = total != INFINITY and abs(enclose(total) - 1) < 1e-6  # its digits would read as 1
        shown = f"1 - ({Value(subtract(ONE, total)).brief()})" if is_near else Value(total).brief()
        raise InvalidInput(
            f"the chances do not sum to 1: they {verb} to {shown}{experiment.where(point)}{over}; "
            "give the whole chance or density, with constants such as binomial(n, k), and every outcome"
        )
