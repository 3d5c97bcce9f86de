"""The belief function that users hold."""

from __future__ import annotations

from collections.abc import Hashable, Mapping
from typing import Any

from exactev.belief.consonant import MOST_LISTED_POINTS, finite_support
from exactev.belief.discernment import Discernment
from exactev.belief.finite import Finite
from exactev.belief.focal import FocalSets, places
from exactev.belief.levels import LevelSets
from exactev.belief.masses import by_inversion, from_masses
from exactev.belief.symbolic_mass import SymbolicMass
from exactev.budget import DEFAULT_TIMEOUT
from exactev.common.asking import PROBABILITY, asking
from exactev.common.tables import cell
from exactev.errors import InvalidInput
from exactev.evidence import Likelihood, Value
from exactev.evidence.checks import checked_timeout
from exactev.evidence.immutable import Immutable
from exactev.reading.names import kind_of, shorten
from exactev.writing.text import to_text

RULES = ("dempster", "unnormalised", "disjunctive", "yager")
_SHOWN_SETS = 12


class BeliefFunction(Immutable):
    """Masses on sets of labels, such as `{("a",): "2/5", ("a", "b"): "3/5"}`.

    Without `frame`, the frame is the labels mentioned. Answers are Values, or SymbolicMasses if masses hold symbols.
    """

    _body: Finite | LevelSets
    __hash__ = None  # type: ignore[assignment]  # equality is proved, and may be undecided

    def __init__(
        self, masses: Mapping[Any, Any], frame: Any = None, *, timeout: float | None = DEFAULT_TIMEOUT
    ) -> None:
        with asking(seconds := checked_timeout(timeout)):
            self._body = Finite(*from_masses(masses, frame), seconds)

    @classmethod
    def _of(cls, body: Finite | LevelSets) -> BeliefFunction:
        function = object.__new__(cls)
        function._body = body
        return function

    @classmethod
    def vacuous(cls, frame: Any) -> BeliefFunction:
        """Total ignorance, on a collection of labels or on a space such as `{"p": "[0, 1]"}`."""
        if isinstance(frame, Mapping):
            return cls.from_likelihood(Likelihood(1, frame))
        labels = Discernment.declaring(frame).labels
        return cls({labels: 1}, labels)

    @classmethod
    def from_likelihood(cls, f: Likelihood) -> BeliefFunction:
        """Shafer's support function: the plausibility of H is sup f on H / sup f."""
        if not isinstance(f, Likelihood):
            raise InvalidInput(f"a Likelihood is needed, not {kind_of(f)}; for a table use Likelihood.from_table")
        with asking(f.timeout):
            return cls._of(finite_support(f) or LevelSets.of(f))

    @classmethod
    def from_belief(cls, beliefs: Mapping[Any, Any], frame: Any = None) -> BeliefFunction:
        """The Moebius inverse. Sets that are not listed have no mass, but the whole frame takes what is left."""
        return cls._inverse(beliefs, frame, "belief")

    @classmethod
    def from_plausibility(cls, plausibilities: Mapping[Any, Any], frame: Any = None) -> BeliefFunction:
        """As `from_belief`, from the plausibility of the complement of each focal set, or of every set."""
        return cls._inverse(plausibilities, frame, "plausibility")

    @classmethod
    def from_commonality(cls, commonalities: Mapping[Any, Any], frame: Any = None) -> BeliefFunction:
        """From the commonality of each focal set, or of every set."""
        return cls._inverse(commonalities, frame, "commonality")

    @classmethod
    def _inverse(cls, table: Mapping[Any, Any], frame: Any, kind: str) -> BeliefFunction:
        with asking(DEFAULT_TIMEOUT):
            return cls._of(Finite(*by_inversion(table, frame, kind), DEFAULT_TIMEOUT))

    def _finite(self, purpose: str) -> Finite:
        if isinstance(self._body, LevelSets):
            raise InvalidInput(
                f"{purpose} needs a finite frame; use a space of at most {MOST_LISTED_POINTS:,} points, "
                "or a table of at most 10,000 labels"
            )
        return self._body

    @property
    def frame(self) -> tuple[Hashable, ...] | None:
        """The labels, or None for a space whose points are not listed."""
        return self._body.frame.labels if isinstance(self._body, Finite) else None

    @property
    def masses(self) -> dict[frozenset[Hashable], Any]:
        """Each focal set with its mass: the Moebius inverse of belief."""
        body = self._finite("listing the masses")
        with asking(body.timeout):
            return {frozenset(body.frame.subset(mask)): body.number(w) for mask, w in _in_order(body.focal)}

    def mass(self, hypothesis: Any) -> Any:
        return self._finite("the mass of a set").mass_where(hypothesis, lambda mask, subset: mask == subset)

    def belief(self, hypothesis: Any) -> Any:
        """The mass of the sets, other than the empty one, that lie inside the hypothesis."""
        return self._body.belief(hypothesis)

    def plausibility(self, hypothesis: Any) -> Any:
        """The mass of the sets that meet the hypothesis."""
        return self._body.plausibility(hypothesis)

    def commonality(self, hypothesis: Any) -> Any:
        """The mass of the sets that hold the hypothesis."""
        return self._finite("commonality").mass_where(hypothesis, lambda mask, subset: mask & subset == subset)

    def _alike(self, others: tuple[BeliefFunction, ...]) -> list[Any]:
        for other in others:
            if not isinstance(other, BeliefFunction):
                raise InvalidInput(f"a BeliefFunction is needed, not {kind_of(other)}; pass several as combine(*parts)")
            if type(other._body) is not type(self._body):
                raise InvalidInput("one belief function has a finite frame and another has not; use one space")
        return [other._body for other in others]

    def combine(self, *others: BeliefFunction, rule: str = "dempster") -> BeliefFunction:
        """Dempster's rule, or "unnormalised" (conflict stays on the empty set), "yager" (it goes to the whole frame)
        or "disjunctive" (sets are united)."""
        rule = str(rule).lower().replace("unnormalized", "unnormalised")
        if rule not in RULES:
            raise InvalidInput(f"unknown rule {shorten(rule)!r}; use one of {', '.join(RULES)}")
        bodies = self._alike(others)
        with asking(max(body.timeout for body in (self._body, *bodies))):
            if isinstance(self._body, LevelSets) and rule == "dempster":
                return self._of(self._body.combined(bodies))
            joint = self._finite(f"the {rule} rule").product(bodies, unite=rule == "disjunctive")
            if rule == "yager":
                return self._of(joint.with_conflict_as_ignorance())
            return self._of(joint.normalized() if rule == "dempster" else joint)

    def conflict(self, *others: BeliefFunction) -> Any:
        """The mass that combination puts on the empty set, before it is normalised."""
        bodies = self._alike(others)
        with asking(max(body.timeout for body in (self._body, *bodies)), PROBABILITY):
            if isinstance(self._body, LevelSets):
                return self._body.conflict(bodies)
            joint = self._body.product(bodies)
            return joint.number(joint.focal.weights.get(0, 0))

    def weight_of_conflict(self, *others: BeliefFunction) -> Any:
        """-log(1 - conflict), which is infinite for total conflict."""
        agreement = 1 - self.conflict(*others)
        if isinstance(agreement, Value):
            return -agreement.log()
        import sympy

        return SymbolicMass(sympy.oo if agreement == 0 else -sympy.log(agreement))

    def condition(self, hypothesis: Any) -> BeliefFunction:
        """Dempster's conditioning: combination with certainty in the hypothesis."""
        with asking(self._body.timeout):
            return self._of(self._body.conditioned(hypothesis))

    def discount(self, rate: Any) -> BeliefFunction:
        """Move this share of every mass to the whole frame: 0 changes nothing, and 1 leaves the vacuous function."""
        with asking(self._body.timeout):
            return self._of(self._finite("discounting").discounted(rate))

    def pignistic(self) -> dict[Hashable, Any]:
        """The probability of each label when every mass is shared equally within its set."""
        body = self._finite("the pignistic transform")
        with asking(body.timeout):
            shares = body.normalized().focal.spread()
            weights = {places(mask)[0]: weight for mask, weight in shares.weights.items()}
            return {label: body.number(weights.get(k, 0), shares.total) for k, label in enumerate(body.frame.labels)}

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, BeliefFunction) or type(other._body) is not type(self._body):
            return NotImplemented
        with asking(self._body.timeout):
            return self._body.equals(*self._alike((other,)))

    def __repr__(self) -> str:
        body = self._body
        if isinstance(body, LevelSets):
            parts = [str(source.contour) for source in body.sources[:_SHOWN_SETS]]
            parts += ["..."] * (len(body.sources) > _SHOWN_SETS)
            return f"BeliefFunction({' with '.join(parts) or 'vacuous'}, on {to_text(body.domain)})"
        parts = []
        for mask, weight in _in_order(body.focal)[:_SHOWN_SETS]:
            mass = body.number(weight)
            parts.append(f"{body.frame.shown(mask)}: {cell(mass) if isinstance(mass, Value) else mass}")
        return f"BeliefFunction({', '.join(parts + ['...'] * (len(body.focal.weights) > _SHOWN_SETS))})"


def _in_order(focal: FocalSets) -> list[tuple[int, Any]]:
    return sorted(focal.weights.items(), key=lambda pair: (pair[0].bit_count(), pair[0]))
