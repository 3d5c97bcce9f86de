"""Pooled evidence beside Dempster-combined evidence, and the condition under which combining makes sense."""

from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass
from functools import cmp_to_key, reduce
from operator import mul
from typing import Any, NamedTuple

from exactev import constants
from exactev.belief.consonant import table_of
from exactev.belief.function import BeliefFunction
from exactev.common.arguments import hypothesis_list
from exactev.common.asking import asking
from exactev.common.tables import Table, cell
from exactev.errors import InvalidInput, Unable, Undecided
from exactev.evidence import Likelihood, Value
from exactev.evidence.hypothesis import Hypothesis
from exactev.formula import algebra, stated
from exactev.formula.graph import INFINITY, MINUS_INFINITY, TRUE, ZERO, Node
from exactev.proof.candidates import contenders
from exactev.solver.engine import Engine

HEADINGS = ["hypothesis", "pooled Bel", "combined Bel", "pooled Pl", "combined Pl"]
VERDICTS = {
    True: "the parts multiply to the joint likelihood",
    False: "the parts do not multiply to the joint likelihood, so Dempster's rule does not apply",
    None: "it is undecided whether the parts multiply to the joint likelihood",
}


class PoolingRow(NamedTuple):
    hypothesis: Hypothesis
    pooled_belief: Value
    combined_belief: Value
    pooled_plausibility: Value
    combined_plausibility: Value


@dataclass(frozen=True, repr=False)
class PoolingTable(Table):
    """`factorises` is None where it is undecided."""

    rows: tuple[PoolingRow, ...]
    conflict: Value
    factorises: bool | None

    def _cells(self) -> list[list[str]]:
        return [HEADINGS, *[[str(row.hypothesis), *map(cell, row[1:])] for row in self.rows]]

    def _notes(self) -> list[str]:
        return [f"conflict {cell(self.conflict)}; {VERDICTS[self.factorises]}"]


def compare_pooling(parts: Iterable[Likelihood], hypotheses: Any, *, joint: Likelihood | None = None) -> PoolingTable:
    """Support from all the data at once, beside the sum by Dempster's rule of the support from each part.

    `joint` is the likelihood of all the data. By default the parts are independent, and it is their product.
    """
    parts, hypotheses = _likelihoods(parts, joint), hypothesis_list(hypotheses)
    first, *others = map(BeliefFunction.from_likelihood, parts)
    combined = first.combine(*others)
    whole = reduce(mul, parts) if joint is None else joint
    pooled = BeliefFunction.from_likelihood(whole)
    rows = [
        PoolingRow(h, pooled.belief(h), combined.belief(h), pooled.plausibility(h), combined.plausibility(h))
        for h in map(whole.hypothesis, hypotheses)
    ]
    verdict = None
    with suppress(Undecided):
        verdict = joint is None or factorises(parts, joint)
    return PoolingTable(tuple(rows), first.conflict(*others), verdict)


def factorises(parts: Iterable[Likelihood], joint: Likelihood) -> bool:
    """Whether the product of the parts is a constant times the joint likelihood, wherever their spaces meet."""
    product = reduce(mul, _likelihoods(parts, joint))
    if (product.labels is None) != (joint.labels is None) or set(product.names) != set(joint.names):
        raise InvalidInput("the joint likelihood has other parameters than the parts; give all the same space")
    with asking(max(product.timeout, joint.timeout)):
        if joint.labels is not None:
            mine, theirs = table_of(product), table_of(joint)
            return _in_proportion([(mine[label], theirs[label]) for label in mine if label in theirs])
        if product.frame.hidden or joint.frame.hidden:
            raise Unable("profile likelihoods cannot be compared point by point; give the full likelihoods")
        space = stated.all_of(joint.space, product.space)
        return _have_a_constant_ratio(product.formula, joint.formula, space, joint.names)


def _likelihoods(parts: Any, joint: Any) -> list[Likelihood]:
    found = list(parts) if isinstance(parts, Iterable) else []
    if not found or not all(isinstance(f, Likelihood) for f in found) or not isinstance(joint, Likelihood | None):
        raise InvalidInput("give a list of Likelihoods, one for each part of the data, and a Likelihood as the joint")
    return found


def _in_proportion(pairs: list[tuple[Node, Node]]) -> bool:
    positive = [pair for pair in pairs if any(map(constants.sign, pair))]
    if not positive or not all(all(map(constants.sign, pair)) for pair in positive):
        return False
    return all(constants.compare(algebra.divide(*pair), algebra.divide(*positive[0])) == 0 for pair in positive)


def _have_a_constant_ratio(first: Node, second: Node, space: Node, names: tuple[str, ...]) -> bool:
    """They have if sup(f/g) sup(g/f) = 1, and each is zero where the other is."""

    def log_supremum(formula: Node, condition: Node = TRUE) -> Node:
        candidates, _ = Engine().supremum(formula, stated.all_of(space, condition), names)
        values = [candidate.value for candidate in contenders(candidates)]
        return max(values, key=cmp_to_key(constants.compare), default=MINUS_INFINITY)

    pairs = (first, second), (second, first)
    extremes = [log_supremum(stated.divide(*pair)) for pair in pairs]
    if INFINITY in extremes or MINUS_INFINITY in extremes or constants.sign(algebra.add(*extremes)) != 0:
        return False
    return all(log_supremum(one, stated.equal(other, ZERO)) == MINUS_INFINITY for one, other in pairs)
