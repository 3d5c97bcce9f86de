"""What the engine says of a likelihood that is to be drawn: its suprema, its likelihood sets and its hypotheses."""

import math
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from exactev.arithmetic.rationals import from_float
from exactev.budget import answering
from exactev.errors import InvalidInput, Undecided, Undefined
from exactev.evidence import Hypothesis, Likelihood, LikelihoodSet, Supremum, Value
from exactev.evidence.cutoff import log_cutoff
from exactev.formula import stated
from exactev.formula.algebra import subtract
from exactev.formula.graph import MINUS_INFINITY, ONE, Node, number
from exactev.presentation.numbers import brief, figures
from exactev.presentation.sampling import Sample, as_float
from exactev.proof.candidates import Candidate
from exactev.reading import Reading
from exactev.reports.report import plain

_SECONDS_FOR_A_SET = 5.0
_SHOWN_DIGITS = 4
_LARGEST_FLOAT_LOGARITHM = 1e11


class Stretch(NamedTuple):
    """An interval or a point of an axis. If `integers`, only its whole numbers count. `point` is exact."""

    lower: float
    upper: float
    integers: bool = False
    point: Node | None = None


@dataclass(frozen=True)
class Side:
    """A supremum, the logarithm of its share of the whole, and the points where it is attained or approached."""

    title: str
    supremum: Supremum
    height: float
    places: list[tuple[dict[str, float], bool]]


@dataclass(frozen=True)
class Level:
    k: Value
    title: str

    @property
    def height(self) -> float:
        return -float(self.k.log())


class Scene:
    """`sides` are the two hypotheses, or the whole space if there are none."""

    def __init__(
        self, likelihood: Likelihood, hypothesis: Any, against: Any, given: Any, levels: Sequence[Any]
    ) -> None:
        self.likelihood, self.frame = likelihood, likelihood.frame
        self.given = likelihood.hypothesis(given)
        self.region = stated.all_of(likelihood.space, self.given.condition)
        self.levels = [_level(k) for k in levels]
        likelihood.likeliness(None, given=self.given)  # raises Undefined, with the reason, if f cannot be normalised
        self._top = likelihood.supremum(given=self.given)
        self.whole = self._side("maximum", self._top)
        self.weight = None if hypothesis is None else likelihood.weight(hypothesis, against, given=self.given)
        suprema = [] if self.weight is None else [("H1", self.weight.numerator), ("H2", self.weight.denominator)]
        self.sides = [self._side(*pair) for pair in suprema] or [self.whole]
        self._sets: dict[tuple[Node, Node], list[Stretch] | None] = {}
        self._flat = Likelihood.from_graph(ONE, self.frame, check_now=False)

    @property
    def log_top(self) -> float:
        return as_float(self._top.logarithm)

    @property
    def suits_floats(self) -> bool:
        """Whether log f is small enough for its rounding not to show in a picture."""
        return abs(self.log_top) < _LARGEST_FLOAT_LOGARITHM

    def height(self, supremum: Supremum) -> float:
        if supremum.logarithm == MINUS_INFINITY:
            return -math.inf if supremum.candidates else math.nan
        return as_float(subtract(supremum.logarithm, self._top.logarithm))

    def _side(self, title: str, supremum: Supremum) -> Side:
        winners = []
        with suppress(Undecided):
            winners = supremum.winners
        winners = [winner for winner in winners if winner.attained] or winners
        if supremum.logarithm == MINUS_INFINITY:  # f is zero throughout, so no point of a whole region stands out
            winners = [winner for winner in winners if len(self.frame.variables) == 1 and not winner.non_isolated]
        places = [(_coordinates(winner), winner.attained) for winner in winners if winner.moves]
        if any(attained and any(map(math.isinf, point.values())) for point, attained in places):
            raise InvalidInput(
                "a supremum lies beyond the range of floats, so it cannot be drawn; rescale the parameters"
            )
        return Side(title, supremum, self.height(supremum), places)

    def profile_height(self, subject: Node, value: Node) -> float:
        at = Hypothesis(stated.equal(subject, value), self.frame)
        with suppress(Undecided), answering(_SECONDS_FOR_A_SET):
            return self.height(self.likelihood.supremum(at, given=self.given))
        return math.nan

    def likely(self, k: Value, subject: Node) -> list[Stretch] | None:
        """The likelihood set, or None if it is undecided."""
        key = k.node, subject
        if key not in self._sets:
            self._sets[key] = None
            with suppress(Undecided), answering(_SECONDS_FOR_A_SET):
                self._sets[key] = _stretches(self.likelihood.likelihood_set(k, of=Reading(subject), given=self.given))
        return self._sets[key]

    def projection(self, subject: Node, *conditions: Node) -> list[Stretch] | None:
        """The values that the subject takes where the conditions hold, or None if that is undecided."""
        within = Hypothesis(stated.all_of(self.given.condition, *conditions), self.frame)
        try:
            with answering(_SECONDS_FOR_A_SET):  # a constant likelihood is at its supremum everywhere
                return _stretches(self._flat.likelihood_set(2, of=Reading(subject), given=within))
        except Undefined:
            return []
        except Undecided:
            return None


def between(subject: Node, lower: float, upper: float) -> Node:
    low, high = (number(from_float(end)) for end in (lower, upper))
    return stated.all_of(stated.at_most(low, subject), stated.at_most(subject, high))


def short_text(value: Value) -> str:
    return plain([brief(figures(value, _SHOWN_DIGITS), longest=7)])


def _level(k: Any) -> Level:
    value = Value(k)
    log_cutoff(k, None, None, 1)  # refuses what is no level
    text = short_text(value)
    return Level(value, f"1/({text}) set" if "/" in text else f"1/{text} set")


def _stretches(likely: LikelihoodSet) -> list[Stretch]:
    ends = [(piece.lower.node, piece.upper.node, piece.integers) for piece in likely.pieces]
    return [Stretch(as_float(low), as_float(high), whole, low if low == high else None) for low, high, whole in ends]


def _coordinates(candidate: Candidate) -> dict[str, float]:
    """Where the candidate is, or where it tends to; nan for a coordinate that floats cannot tell."""
    point: dict[str, float] = {}
    for move in reversed(candidate.moves):
        known = {variable: np.full((1, 1), point.get(variable, math.nan)) for variable in move.target.names}
        point[move.variable] = Sample(known).value(move.target).item() if known else as_float(move.target)
    return point
