"""The weight of evidence beside the Bayes factor and the posterior odds."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from itertools import permutations
from typing import Any, NamedTuple

from exactev.bayes.posterior import Posterior
from exactev.bayes.prior import Prior
from exactev.common.arguments import hypothesis_list
from exactev.common.tables import Table, cell
from exactev.errors import Undecided, Undefined
from exactev.evidence import Likelihood, Value
from exactev.evidence.hypothesis import Hypothesis

HEADINGS = ["hypothesis", "W", "Bayes factor", "posterior odds", ""]
Nesting = tuple[int, int]


def two_point_prior(f: Likelihood, hypothesis: Any, *, given: Any = None) -> Prior:
    """Half the mass on a maximizer in the hypothesis and half on one outside it. Its Bayes factor is W."""
    weight = f.weight(hypothesis, given=given)
    sides = {"the hypothesis": weight.numerator, "its complement": weight.denominator}
    for side, supremum in sides.items():
        if not supremum.attained:
            reason = f"is only approached, as {supremum.approach}" if supremum.approach else "is over an empty set"
            raise Undefined(f"the supremum on {side} {reason}, so no two-point prior has W as its Bayes factor")
    return Prior([(supremum.maximizers[0], "1/2") for supremum in sides.values()])


class EvidenceRow(NamedTuple):
    """None stands for a quantity that is undefined."""

    hypothesis: Hypothesis
    weight: Value | None
    bayes_factor: Value | None
    posterior_odds: Value | None


@dataclass(frozen=True, repr=False)
class EvidenceTable(Table):
    """`incoherent` holds each (i, j) where row i implies row j and yet has the larger Bayes factor.

    `undecided` holds the pairs of which that was neither proved nor refuted. W and the odds are always coherent.
    """

    rows: tuple[EvidenceRow, ...]
    incoherent: tuple[Nesting, ...]
    undecided: tuple[Nesting, ...]

    def _cells(self) -> list[list[str]]:
        marks = {place: "?" for pair in self.undecided for place in pair}
        marks |= {place: "*" for pair in self.incoherent for place in pair}
        rows = [[str(row.hypothesis), *map(cell, row[1:]), marks.get(k, "")] for k, row in enumerate(self.rows)]
        return [HEADINGS, *rows]

    def _notes(self) -> list[str]:
        names = [str(row.hypothesis) for row in self.rows]
        proved = [f"* {names[i]} implies {names[j]}, yet has the larger Bayes factor" for i, j in self.incoherent]
        return proved + [f"? the coherence of {names[i]} with {names[j]} is undecided" for i, j in self.undecided]


def compare_measures(f: Likelihood, prior: Any, hypotheses: Any, *, given: Any = None) -> EvidenceTable:
    """W, the Bayes factor and the posterior odds of each hypothesis against its complement."""
    posterior = Posterior(f, prior)
    measures = (f.weight, posterior.bayes_factor, posterior.odds)
    within = f.hypothesis(given)
    rows = [
        EvidenceRow(hypothesis, *[_if_defined(measure, hypothesis, within) for measure in measures])
        for hypothesis in map(f.hypothesis, hypothesis_list(hypotheses))
    ]
    verdicts = {(i, j): _is_incoherent(f, within, rows[i], rows[j]) for i, j in permutations(range(len(rows)), 2)}
    incoherent, undecided = ([pair for pair, found in verdicts.items() if found is kind] for kind in (True, None))
    return EvidenceTable(tuple(rows), tuple(incoherent), tuple(undecided))


def _if_defined(measure: Callable[..., Value], hypothesis: Hypothesis, given: Hypothesis) -> Value | None:
    with suppress(Undefined):
        return measure(hypothesis, given=given)
    return None


def _is_incoherent(f: Likelihood, within: Hypothesis, narrow: EvidenceRow, wide: EvidenceRow) -> bool | None:
    if narrow.bayes_factor is None or wide.bayes_factor is None:
        return False
    with suppress(Undecided):
        return f.is_empty(within & narrow.hypothesis & ~wide.hypothesis) and narrow.bayes_factor > wide.bayes_factor
    return None
