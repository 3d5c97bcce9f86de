"""The steps of a proof that a worked solution tells: those that lead to the supremum."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass

from flint import fmpq

from exactev.budget import answering
from exactev.errors import Undecided
from exactev.evidence.supremum import Supremum
from exactev.formula import stated
from exactev.formula.algebra import split_coefficient
from exactev.formula.forms import as_polynomial, linear_form, zero_of
from exactev.formula.graph import ONE, ZERO, Node, column, name, number
from exactev.formula.rewrite import restate, transform
from exactev.proof.steps import Profile, Step, Substitution
from exactev.proof.tree import Premise, Proof
from exactev.solver.engine import Engine
from exactev.solver.reductions.bracket import deciding_distances

_SECONDS_FOR_A_REASON = 1.0
_REMARKS = {
    "localisation": "A search first narrows the region to a few small boxes. Only those are then worked case by case.",
    "attained range": "Each part of f is at the end of its own range at the point below, so no point is higher.",
    "sole extreme point": "Each part of f is at the end of its own range at the point below, and at no other point.",
    "majorant": "A simpler function that lies above f shows that the supremum is not far out in the space.",
    "monotone parameter": "The score in one parameter keeps its sign, so the supremum is towards an end of its range.",
}
LOWER_CASES = "The other cases lie outside the hypothesis, or give no higher value."


@dataclass(frozen=True)
class Remark(Step):
    """The reason for a rule that has no witness of its own."""

    text: str


@dataclass(frozen=True)
class Median(Step):
    """f falls as a sum of distances grows, which is least from `lower` to `upper`."""

    lower: fmpq
    upper: fmpq


@dataclass(frozen=True)
class Fixed(Step):
    """The region leaves the variable no other value."""

    value: Node


def told_steps(supremum: Supremum) -> list[Step]:
    if supremum.proof is None:
        return []
    is_line, steps, seen = len(supremum.frame.variables) == 1, list[Step](), set[Proof]()
    pending: list[Step | Proof] = [supremum.proof]
    with answering():
        while pending:
            if isinstance(part := pending.pop(), Step):
                # In several parameters the solver also maximises the constant 1, merely to find a point of a region.
                steps += [part] * (is_line or getattr(part, "objective", None) != ZERO)
            elif part not in seen:
                seen.add(part)
                pending += reversed(list(_parts(part, is_line)))
    remark = Remark((), LOWER_CASES)
    return [_with_reason(step, supremum) for step in steps if step != remark] + [remark] * (remark in steps)


def _parts(proof: Proof, is_line: bool) -> Iterator[Step | Proof]:
    if len(names := proof.goal.names) == 1 and (median := _median(getattr(proof.goal, "formula", ONE), names)):
        yield median
        return
    if proof.rule in _REMARKS:
        yield Remark((), _REMARKS[proof.rule])
    working = [part for part in proof.working if isinstance(part, Step) or not part.is_lemma]
    losers = set() if is_line else _losers(proof, working)
    for place, part in enumerate(working):
        if place not in losers and not (place + 1 in losers and isinstance(part, Profile | Substitution)):
            yield part if isinstance(part, Step) else part.proof
    if losers:
        yield Remark((), LOWER_CASES)


def _losers(proof: Proof, working: list[Step | Premise]) -> set[int]:
    """The places of the cases that fall short, where one case gives the proof's own value."""
    cases = {place: part.proof.candidates for place, part in enumerate(working) if isinstance(part, Premise)}
    best = {candidate.value for candidate in proof.contenders}
    if proof.rule == "separation" or any(x.value.names for found in cases.values() for x in found):
        return set()
    losers = {place for place, found in cases.items() if best.isdisjoint(candidate.value for candidate in found)}
    return losers if len(losers) < len(cases) else set()


def _median(formula: Node, names: tuple[str, ...]) -> Median | None:
    if not formula.has("abs") or formula.names != set(names):
        return None
    distances = deciding_distances(formula) or deciding_distances(transform(formula, _gathered, build=restate))
    return None if distances is None else Median(names, *distances.medians())


def _gathered(node: Node) -> Node:
    """A sum of distances that was typed term by term, as one total."""
    terms = [split_coefficient(term) for term in node.args if term.names] if node.op == "add" else []
    if len(terms) < 2 or len({weight for weight, _ in terms}) > 1 or any(rest.op != "abs" for _, rest in terms):
        return node
    (variable,), knots = node.names, []
    for _, rest in terms:
        line = as_polynomial(rest.args[0])
        form = line and linear_form(line)
        if not line or not form or abs(form[0][variable]) != 1 or zero_of(line).op != "number":
            return node
        knots.append(zero_of(line).data)
    total = Node("total", (Node("abs", (stated.subtract(column(knots), name(variable)),)),))
    return stated.add(stated.mul(number(terms[0][0]), total), *[term for term in node.args if not term.names])


def _with_reason(step: Step, supremum: Supremum) -> Step:
    names = supremum.frame.variables
    if isinstance(step, Substitution) and {*step.variables, *step.value.names} <= set(names):
        differs = stated.unequal(name(step.variables[0]), step.value)
        with suppress(Undecided), answering(_SECONDS_FOR_A_REASON):
            region = stated.all_of(supremum.frame.space, supremum.given, supremum.hypothesis, differs)
            if not Engine().supremum(ONE, region, names)[0]:
                return Fixed(step.variables, step.value)
    return step
