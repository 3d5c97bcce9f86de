"""The outcomes at which the evidence is strong, weak or strong against."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from exactev.analysis.places import AtPoint
from exactev.arithmetic.intervals import Intervals
from exactev.constants.enclosure import float_bounds
from exactev.design.boxes import OnBoxes, integers_of
from exactev.design.experiment import (
    MOST_OUTCOMES,
    Experiment,
    Point,
    Rows,
    is_finite,
    put,
    runs,
    whole_numbers,
    whole_span,
)
from exactev.errors import InvalidInput, Unable, Undefined
from exactev.evidence import Hypothesis, Likelihood, Value
from exactev.evidence.checks import ZERO_THROUGHOUT
from exactev.formula.algebra import NoValue, subtract
from exactev.formula.extended import times
from exactev.formula.graph import INFINITY, ZERO, Node
from exactev.formula.place import Place
from exactev.formula.resolve import Resolver
from exactev.formula.signs import NON_NEGATIVE
from exactev.region.line import decompose
from exactev.region.spans import Span, union, whole_count
from exactev.symbolic.merging import Rule

SIDES = {"strong": (1,), "against": (-1,), "weak": (1, -1)}
_FEW_OUTCOMES = 64  # the numeric engine goes through so many before W is found in symbols


@dataclass(frozen=True)
class Event:
    """That W for one hypothesis against the other is of a kind in `SIDES`, at a level whose logarithm is `cutoff`.

    `in_symbols` gives the rules of W as a formula in the outcomes and sizes, or raises `Unable`.
    """

    experiment: Experiment
    hypotheses: tuple[Node, Node]
    cutoff: Node
    kind: str
    in_symbols: Callable[[], Sequence[Rule]]
    is_negated: bool = False

    def opposite(self) -> Event:
        return replace(self, is_negated=not self.is_negated)

    @property
    def _is_unreached(self) -> bool:
        """Whether it holds where no side reaches the level."""
        return (self.kind == "weak") != self.is_negated

    @property
    def wording(self) -> str:
        level = Value(self.cutoff).exp().brief()
        inverse = f"1/{level}" if level.isdigit() else f"1/({level})"
        text = {"strong": f"W ≥ {level}", "against": f"W ≤ {inverse}", "weak": f"{inverse} < W < {level}"}[self.kind]
        return f"not {text}" if self.is_negated else text

    def of_size(self, size: Point) -> Event:
        first, second = (put(hypothesis, size) for hypothesis in self.hypotheses)
        return replace(self, experiment=self.experiment.of_size(size), hypotheses=(first, second))

    def log_weight(self) -> Callable[[Resolver], Node]:
        """The task of resolving log W."""
        size = dict(self.experiment.size)
        rules = [(put(where, size), x if isinstance(x, str) else put(x, size)) for where, x in self.in_symbols()]
        return partial(_log_weight, rules)

    def holds(self, place: Place, log_weight: Node) -> bool:
        def reaches(size: Node) -> bool:
            if size.op == "infinity":
                return size == INFINITY
            return place.decide(subtract(size, self.cutoff), NON_NEGATIVE)

        return any(reaches(times(side, log_weight)) for side in SIDES[self.kind]) != self._is_unreached

    def holds_at(self, outcome: Point) -> bool:
        """By the numeric engine."""
        frame = self.experiment.frame
        likelihood = Likelihood.from_graph(put(self.experiment.formula, outcome), frame, check_now=False)
        try:
            weight = likelihood.weight(*[Hypothesis(condition, frame) for condition in self.hypotheses])
        except Undefined as reason:
            raise Undefined(f"W has no value{self.experiment.where(outcome)}: {reason}") from None
        except InvalidInput as error:
            if str(error) != ZERO_THROUGHOUT:
                raise
            return self.holds(AtPoint(), ZERO)  # 0/0 is 1
        return self.holds(AtPoint(), weight.log().node)

    def verdicts(self, log_weights: Intervals) -> tuple[np.ndarray, np.ndarray]:
        """Where it surely holds, and where it surely does not."""
        least, most = float_bounds(self.cutoff)
        sizes = [log_weights if side > 0 else -log_weights for side in SIDES[self.kind]]
        reached = np.any([size.lo >= most for size in sizes], axis=0)
        missed = np.all([size.hi < least for size in sizes], axis=0)
        return (missed, reached) if self._is_unreached else (reached, missed)

    def on_boxes(self, sizes: Sequence[str] = ()) -> OnBoxes:
        return OnBoxes(self.log_weight(), sizes, self.experiment.outcomes, integers_of(self.experiment, sizes))

    def among(self, rows: Rows) -> Rows:
        """The outcomes of the event that are in these rows."""
        if self.experiment.are_counts and is_finite(rows):
            return self._one_by_one(rows)
        return {(): self._on_the_line(rows[()])}

    def _on_the_line(self, support: list[Span]) -> list[Span]:
        log_weight, (outcome,), are_counts = self.log_weight(), self.experiment.outcomes, self.experiment.are_counts
        found = []
        for span in support:
            for part, verdict in decompose(lambda r: self.holds(r.place, log_weight(r)), outcome, span, are_counts):
                if isinstance(verdict, NoValue):
                    where = part.whole_part() or part if are_counts else part
                    verdict = self.holds_at({outcome: where.sample(are_counts)})  # it says why if W has no value
                    if not where.is_point:
                        raise Unable(f"W could not be found for all values of {outcome}")
                found += [part] * verdict
        return runs(found) if are_counts else union(found)

    def _one_by_one(self, rows: Rows) -> Rows:
        blocks = [(start, whole_numbers(span)) for start, spans in rows.items() for span in spans]
        if not blocks:
            return {}
        count = sum(whole_count(span) for spans in rows.values() for span in spans)
        if count > MOST_OUTCOMES:
            raise Unable(f"there are more than {MOST_OUTCOMES:,} outcomes to go through")
        points = np.concatenate(
            [
                np.column_stack([np.tile(start, (len(x), 1)), np.arange(len(x), dtype=float) + x[0]])
                for start, x in blocks
            ]
        ).astype(float)
        inside, outside = np.zeros((2, len(points)), bool)
        if count > _FEW_OUTCOMES:
            with suppress(Unable):
                inside, outside = self.verdicts(self.on_boxes().expansion(points, points).centre)
        found: Rows = {start: [] for start in rows}
        stops = np.cumsum([len(x) for _, x in blocks])
        for (start, values), held, missed in zip(
            blocks, np.split(inside, stops), np.split(outside, stops), strict=False
        ):
            for place in np.flatnonzero(~(held | missed)):
                held[place] = self.holds_at(self.experiment.values((*start, values[place])))
            edges = np.flatnonzero(np.diff(held, prepend=False, append=False)).reshape(-1, 2)
            found[start] += [whole_span(values[first], values[stop - 1]) for first, stop in edges]
        return found


def _log_weight(rules: Sequence[Rule], resolver: Resolver) -> Node:
    outcome = next((outcome for condition, outcome in rules if resolver.holds(condition)), "no case applies")
    if isinstance(outcome, str):
        raise NoValue(outcome)
    return outcome if outcome == INFINITY else resolver.logarithm(outcome)[1]
