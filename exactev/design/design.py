"""A design, and the questions that are asked of it before any data are seen."""

from __future__ import annotations

import math
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from functools import partial
from itertools import count, takewhile
from numbers import Integral
from typing import Any, NamedTuple

from exactev.analysis.places import at_point
from exactev.budget import DEFAULT_TIMEOUT, answering, check_time, seconds_left
from exactev.common.asking import PROBABILITY, asking
from exactev.design.chance import check_total
from exactev.design.events import SIDES, Event
from exactev.design.experiment import Experiment, Point, first_points, is_possible, put, typical_points
from exactev.design.plots import plot_by_parameter, plot_by_size
from exactev.design.region import Region
from exactev.design.sample_size import verdicts
from exactev.design.suprema import supremum_over_sizes
from exactev.errors import InvalidInput, Unable, Undecided, Undefined
from exactev.evidence import Hypothesis, Value
from exactev.evidence.building import read_point
from exactev.evidence.checks import checked_timeout
from exactev.formula import stated
from exactev.formula.graph import INFINITY, TRUE, Node, name, number
from exactev.reading import canonical_name, read_hypothesis, read_space
from exactev.region.first_cell import conjuncts
from exactev.region.line import is_plain, solve_condition
from exactev.region.spans import Span, hull, whole_parts
from exactev.symbolic import SymbolicLikelihood
from exactev.symbolic.merging import Rule
from exactev.writing.text import to_text

LARGEST_SIZE = 20_000
_KEYWORDS = ("H0", "H1", "H2", "at", "ax", "between", "evidence", "largest", "level", "probability", "sizes")
_SECONDS_FOR_SYMBOLS = 0.5  # of the time left
_CHECKED_OUTCOMES = 50_000


class Chances(NamedTuple):
    """Of W >= level, of W between 1/level and level, and of W <= 1/level."""

    strong: Value
    weak: Value
    against: Value


class Design:
    """An experiment that is yet to be made.

    `formula` is the chance, or the density, of the `outcomes`, which map names to sets: counts, or one continuous
    statistic. `size` names the size of the experiment, a whole number from 1; it may be a list of names, or map them to
    their sets. `where` cuts the space, and `assuming` the outcomes. Each question takes the size by its name.
    """

    def __init__(
        self,
        formula: Any,
        space: Mapping[Any, Any],
        *,
        outcomes: Mapping[Any, Any],
        size: Any = None,
        where: Any = None,
        assuming: Any = None,
        timeout: float | None = DEFAULT_TIMEOUT,
    ) -> None:
        if not isinstance(outcomes, Mapping) or not outcomes:
            raise InvalidInput('outcomes maps each outcome to its set, as in {"k": "0..n"}')
        if not isinstance(size, Mapping):
            size = dict.fromkeys(size if isinstance(size, list | tuple) else [] if size is None else [size], "1..oo")
        self.sizes, self.outcomes = tuple(map(canonical_name, size)), tuple(map(canonical_name, outcomes))
        if clash := [x for x in self.sizes if x in _KEYWORDS or x in self.outcomes]:
            raise InvalidInput(f"{clash[0]} is the name of an outcome or an argument; give the size another, such as n")
        self.timeout = checked_timeout(timeout)
        self._likelihood = SymbolicLikelihood(
            formula, space, constants={**size, **outcomes}, assuming=assuming, where=where, timeout=timeout
        )
        self._weights: dict[tuple[Node, Node], Sequence[Rule] | str] = {}
        with asking(self.timeout):
            known = (*self.sizes, *self.outcomes)
            parts = [
                part
                for key, given in {**size, **outcomes}.items()
                for part in conjuncts(
                    read_space({key: given}, constants=[x for x in known if x != canonical_name(key)]).conditions[0]
                )
            ]
            parts += [] if assuming is None else conjuncts(read_hypothesis(assuming, known).node)
            self._admissible = stated.all_of(*[part for part in parts if part.names <= set(self.sizes)])
            support = stated.all_of(*[part for part in parts if not part.names <= set(self.sizes)])
            self._experiment = Experiment(self._likelihood.formula, self._likelihood.frame, self.outcomes, support)
            self._refuse_outcomes(self._experiment.frame.space, "the space")
            self.are_counts = self._experiment.are_counts
        with suppress(Undecided), answering(self.timeout):  # each question checks again, at its own size
            for point in first_points(self._admissible, self.sizes, 2)[-1:] if self.sizes else [{}]:
                self._check_total(self._experiment.of_size(point))

    @property
    def names(self) -> tuple[str, ...]:
        return self._likelihood.names

    def __repr__(self) -> str:
        return f"Design({to_text(self._experiment.formula)} for {to_text(self._experiment.support)})"

    def _refuse_outcomes(self, condition: Node, what: str) -> Node:
        if mentioned := sorted(condition.names & set(self.outcomes)):
            raise InvalidInput(f"{what} mentions the outcome {mentioned[0]}; it must be fixed before the experiment")
        return condition

    @staticmethod
    def _check_total(experiment: Experiment) -> None:
        if not experiment.are_counts or experiment.count == math.inf or experiment.count <= _CHECKED_OUTCOMES:
            for point in typical_points(experiment.frame.space, experiment.frame.names):
                check_total(experiment, tuple(point.items()))

    def _size(self, given: Mapping[str, Any], free: str | None = None) -> Point:
        if unknown := [key for key in given if key not in self.sizes]:
            known = f"its size is {', '.join(self.sizes)}" if self.sizes else "it has no size"
            raise InvalidInput(f"the design takes no argument {unknown[0]}; {known}")
        if missing := [x for x in self.sizes if x not in given and x != free]:
            raise InvalidInput(f"give the size by its name, as in {missing[0]}=20")
        size = {x: Value(value, timeout=self.timeout).node for x, value in given.items()}
        if any(x.op == "infinity" for x in size.values()) or not (free or at_point(size).holds(self._admissible)):
            shown = ", ".join(f"{x} = {value}" for x, value in given.items())
            raise InvalidInput(f"{shown} is no size of this design, which needs {to_text(self._admissible)}")
        return size

    def _free_size(self, given: Mapping[str, Any]) -> str:
        free = [x for x in self.sizes if x not in given]
        if len(free) != 1:
            raise InvalidInput(
                f"this question runs over one size; of {', '.join(self.sizes)}, leave out that one and give the others"
                if self.sizes
                else 'this question runs over the size, and the design has none; name it, as in size="n"'
            )
        return free[0]

    def _condition(self, hypothesis: Any) -> Node:
        return self._refuse_outcomes(self._likelihood.hypothesis(hypothesis).condition, "the hypothesis")

    def _event(self, H1: Any, H2: Any, level: Any, evidence: str = "strong") -> Event:
        if H1 is None:
            raise InvalidInput('a hypothesis is needed, such as "p > 1/2"')
        if not isinstance(evidence, str) or evidence not in SIDES:
            raise InvalidInput(f"evidence is one of {', '.join(map(repr, SIDES))}, not {evidence!r}")
        bound = Value(level, timeout=self.timeout)
        if not 1 <= bound < Value(INFINITY):
            raise InvalidInput(f"level is a finite weight of at least 1, such as 8 or 32, not {bound}")
        first = self._condition(H1)
        pair = first, stated.opposite(first) if H2 is None else self._condition(H2)
        return Event(self._experiment, pair, bound.log().node, evidence, partial(self._rules, pair))

    def _rules(self, pair: tuple[Node, Node]) -> Sequence[Rule]:
        """W in symbols. If that fails, time is left for the numeric engine."""
        if pair not in self._weights:
            try:
                with answering(seconds_left() * _SECONDS_FOR_SYMBOLS):
                    frame = self._likelihood.hypothesis(None).frame
                    weight = self._likelihood.weight(*[Hypothesis(condition, frame) for condition in pair])
                nodes = [part for rule in weight.rules for part in rule if isinstance(part, Node)]
                is_closed = all(node.names <= {*self.sizes, *self.outcomes} for node in nodes)
                self._weights[pair] = weight.rules if is_closed else "it has no closed form"
            except Undecided as reason:
                self._weights[pair] = str(reason)
        if isinstance(rules := self._weights[pair], str):
            raise Unable(f"W was not found as a formula in {', '.join(self.outcomes)}: {rules}")
        return rules

    def region(self, H1: Any, H2: Any = None, *, level: Any = 8, evidence: str = "strong", **size: Any) -> Region:
        """The outcomes with W >= level for H1 against H2, which is its complement by default.

        With `evidence="against"` they have W <= 1/level, and with "weak" W lies strictly between the two.
        """
        with asking(self.timeout):
            event = self._event(H1, H2, level, evidence).of_size(self._size(size))
            self._check_total(event.experiment)
            return Region.of(event)

    def probability(
        self, H1: Any, H2: Any = None, *, at: Any, level: Any = 8, evidence: str = "strong", **size: Any
    ) -> Value:
        """The chance of `region` at a point of the parameters."""
        with asking(self.timeout, PROBABILITY):
            return self.region(H1, H2, level=level, evidence=evidence, **size).probability(at)

    def chances(self, H1: Any, H2: Any = None, *, at: Any, level: Any = 8, **size: Any) -> Chances:
        """Of strong evidence for H1, of weak evidence, and of strong evidence against it."""
        kinds = Chances._fields
        return Chances(*[self.probability(H1, H2, at=at, level=level, evidence=kind, **size) for kind in kinds])

    def misleading(self, H1: Any, H2: Any = None, *, level: Any = 8, **size: Any) -> Value:
        """The supremum over H2 of the chance of strong evidence for H1."""
        with asking(self.timeout, PROBABILITY):
            region = self.region(H1, H2, level=level, **size)
            return region.supremum(region.event.hypotheses[1])

    def weak(self, H1: Any, H2: Any = None, *, level: Any = 8, **size: Any) -> Value:
        """The supremum over both hypotheses of the chance of weak evidence."""
        with asking(self.timeout, PROBABILITY):
            region = self.region(H1, H2, level=level, evidence="weak", **size)
            return region.supremum(stated.any_of(*region.event.hypotheses))

    def rejection_region(self, H0: Any, *, level: Any = 8, **size: Any) -> Region:
        """Of the likelihood-ratio test, which rejects H0 if sup f on H0 / sup f <= 1/level."""
        with asking(self.timeout):
            return self.region(self._likelihood.hypothesis(None), self._null(H0), level=level, **size)

    def size(self, H0: Any, *, level: Any = 8, **size: Any) -> Value:
        """Of the likelihood-ratio test: the supremum over H0 of the chance that it rejects."""
        return self.misleading(self._likelihood.hypothesis(None), self._null(H0), level=level, **size)

    def power(self, H0: Any, *, at: Any, level: Any = 8, **size: Any) -> Value:
        """Of the likelihood-ratio test: the chance that it rejects H0, at a point of the parameters."""
        return self.rejection_region(H0, level=level, **size).probability(at)

    @staticmethod
    def _null(H0: Any) -> Any:
        if H0 is None:
            raise InvalidInput('a null hypothesis is needed, such as "p <= 1/2"')
        return H0

    def _whole_sizes(self, size: str, condition: Node) -> tuple[Iterator[int], float]:
        """The whole numbers from 0 that meet a condition on one size, and a bound on the last."""
        plain = stated.all_of(*filter(is_plain, conjuncts(condition)))
        spans = whole_parts(solve_condition(plain, size, Span(number(0), INFINITY, False)))
        if not spans:
            raise InvalidInput(f"no whole number {size} has {to_text(condition)}")
        ends = hull(spans)
        first, last = int(ends.lower.data.p), math.inf if ends.is_unbounded else int(ends.upper.data.p)
        is_every = len(spans) == 1 and set(conjuncts(condition)) <= {*conjuncts(plain), stated.whole(name(size))}

        def sizes() -> Iterator[int]:
            for n in takewhile(lambda n: n <= last, count(first)):
                check_time()
                if is_every or at_point({size: number(n)}).holds(condition):
                    yield n

        return sizes(), last

    def peak_misleading(self, H1: Any, H2: Any = None, *, level: Any = 8, sizes: Any = None, **size: Any) -> Value:
        """The supremum of `misleading` over all sizes of the design, or over those in the set `sizes`."""
        with asking(self.timeout, PROBABILITY):
            free = self._free_size(size)
            fixed = self._size(size, free)
            cut = TRUE if sizes is None else read_space({free: sizes}).conditions[0]
            condition = stated.all_of(put(self._admissible, fixed), cut)
            if not is_possible(condition, [free]):
                raise InvalidInput(f"the design has no size with {to_text(condition)}")
            if not is_possible(stated.all_of(condition, stated.opposite(stated.whole(name(free)))), [free]):
                listed, last = self._whole_sizes(free, condition)
                if last < math.inf:
                    return max(self.misleading(H1, H2, level=level, **size, **{free: n}) for n in listed)
            event = self._event(H1, H2, level).of_size(fixed)
            return supremum_over_sizes(event, event.hypotheses[1], free, condition)

    def sample_size(
        self,
        H1: Any,
        H2: Any = None,
        *,
        at: Any,
        probability: Any,
        level: Any = 8,
        largest: int = LARGEST_SIZE,
        **size: Any,
    ) -> int:
        """The least whole size at which the chance of W >= level is at least `probability`, at a point.

        A larger size may fall short again. Sizes above `largest` are not tried.
        """
        if isinstance(largest, bool) or not isinstance(largest, Integral) or largest < 1:
            raise InvalidInput(f"largest is the last size to try, a positive whole number, not {largest!r}")
        refuted = None
        with asking(self.timeout):
            free = self._free_size(size)
            fixed = self._size(size, free)
            event, target = self._event(H1, H2, level).of_size(fixed), Value(probability, timeout=self.timeout)
            if not 0 < target <= 1:
                raise InvalidInput(f"no size reaches a probability of {target}; give one in (0, 1], such as 0.8")
            point = read_point(at, event.experiment.frame)
            sizes, last = self._whole_sizes(free, put(self._admissible, fixed))
            if free not in event.experiment.frame.space.names:
                event.experiment.point(at)
                _refuse_hopeless(event, point, target, free)
            try:
                tried = takewhile(lambda n: n <= largest, sizes)
                for n, verdict in verdicts(event, free, tried, point, target.node):
                    if verdict is not False:
                        sized = event.of_size({free: number(n)})
                        if verdict or Region.of(sized).probability(at) >= target:
                            sized.experiment.point(at)
                            self._check_total(sized.experiment)
                            return n
                    refuted = n
            except Undecided as reason:
                known = "" if refuted is None else f"no size up to {refuted:,} reaches the target, and then: "
                raise Undecided(f"{known}{reason}") from None
        goal = f"a chance of {target.brief()} of strong evidence{event.experiment.where(point)}"
        if last <= largest:
            raise Undefined(f"no whole size of the design reaches {goal}; lower the probability or the level")
        raise Undecided(
            f"no size up to {largest:,} reaches {goal}; check that this point favours the first hypothesis, "
            "lower the probability or the level, or raise `largest`"
        )

    def plot(
        self,
        H1: Any,
        H2: Any = None,
        *,
        level: Any = 8,
        at: Any = None,
        sizes: Sequence[int] | None = None,
        between: Sequence[Any] | None = None,
        ax: Any = None,
        **size: Any,
    ) -> Any:
        """Draw the chances of strong, weak and opposite evidence, and return the matplotlib axes.

        Given the size, they are drawn against the parameter, over the pair `between`. Given `at` and a range of
        `sizes`, they are drawn against the size.
        """
        if (at is None) != (sizes is None):
            raise InvalidInput("a plot against the size needs both a point and sizes, as in at=0.8, sizes=range(1, 60)")

        def regions(**more: Any) -> dict[str, Region]:
            found = [self.region(H1, H2, level=level, evidence=kind, **size, **more) for kind in Chances._fields]
            return {f"{region.event.kind}: {region.event.wording}": region for region in found}

        if sizes is None:
            return plot_by_parameter(regions(), between, ax)
        free = self._free_size(size)
        return plot_by_size(lambda n: regions(**{free: n}), free, sizes, at, ax)


def _refuse_hopeless(event: Event, point: Point, target: Value, size: str) -> None:
    """Say so where a theorem shows that no size reaches the target."""
    (first, second), frame = event.hypotheses, event.experiment.frame
    if size in first.names | second.names or (level := Value(event.cutoff).exp()) == 1:
        return
    outside = stated.all_of(frame.space, first, stated.opposite(second))
    if not is_possible(outside, frame.names):
        raise Undefined("no size reaches the target: the first hypothesis lies within the second, so W is at most 1")
    points = first_points(stated.all_of(frame.space, first), frame.names, 2)
    if len(points) == 1 and at_point(point).holds(second) and target * level > 1:
        # W is at most the likelihood ratio against this point, whose mean is at most 1: Markov's inequality.
        raise Undefined(
            f"no size reaches the target: {frame.point_text(point)} is in the second hypothesis, where the chance of "
            f"strong evidence for the first is at most {(1 / level).brief()}; give a point of the first hypothesis"
        )
