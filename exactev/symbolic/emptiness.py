"""Proving that no constants have some given signs.

The signs are relaxed to a system of polynomials over the reals, which the engine decides. A relaxed system without a
solution proves the claim; one with a solution proves nothing, and costs at most a case that never occurs.
"""

from __future__ import annotations

from collections.abc import Mapping
from contextlib import suppress
from functools import cached_property
from itertools import combinations

from exactev.analysis.places import constant_signs, has_whole_coefficients
from exactev.arithmetic.rationals import common_measure
from exactev.budget import answering, check_time
from exactev.errors import Unable, Undecided
from exactev.formula import stated
from exactev.formula.algebra import NoValue, primitive, scale, split_coefficient, subtract, terms_of
from exactev.formula.forms import linear_form
from exactev.formula.graph import ONE, ZERO, Node, name
from exactev.formula.rational import atoms_of
from exactev.formula.rewrite import replace, substitute
from exactev.formula.signs import (
    ANY,
    NEGATIVE,
    NON_NEGATIVE,
    NON_ZERO,
    NULL,
    POSITIVE,
    SIGN_OF,
    mirrored,
    possible_signs,
)
from exactev.proof.goals import Problem
from exactev.region.constraint import sign_condition
from exactev.solver.engine import Engine
from exactev.symbolic.positivity import evident_signs
from exactev.symbolic.samples import Samples

Facts = Mapping[Node, int]  # the signs that each primitive formula may have
_GOALS_FOR_A_PROOF, _SECONDS_FOR_A_PROOF = 120, 2.0
_KEPT = "a name that is kept"


def told_signs(facts: Facts, node: Node) -> int:
    """The signs that follow from the structure of a formula, and from the facts about its parts."""

    def known(part: Node) -> int:
        if not part.names:
            return constant_signs(part)
        content, key = primitive(part)
        return facts.get(key, ANY) if content > 0 else mirrored(facts.get(key, ANY))

    return possible_signs(node, known)


def with_coprime_coefficients(node: Node) -> Node:
    """The positive multiple of a formula whose coefficients are whole numbers without a common factor."""
    return scale(1 / common_measure([split_coefficient(term)[0] for term in terms_of(node)]), node)


def tightened(node: Node, mask: int, integers: frozenset[str]) -> tuple[Node, int]:
    """The same fact, with x > 0 as x - 1 >= 0 if x takes whole values."""
    if mask in (POSITIVE, NEGATIVE) and node.names:
        whole = with_coprime_coefficients(node)
        if has_whole_coefficients(whole, integers):
            return subtract(scale(SIGN_OF[mask], whole), ONE), NON_NEGATIVE
    return node, mask


def functions_in(*nodes: Node) -> list[Node]:
    """What keeps the formulas from being quotients of polynomials."""
    return [atom for atom in atoms_of(*nodes) if atom.names and atom.op != "name"]


class Prover:
    """`integers` names the constants that are whole numbers. The engine is asked about linear systems, and about
    others in up to `reach` names; beyond that it is slow and seldom succeeds. With no reach it is not asked at all."""

    def __init__(self, integers: frozenset[str], reach: int = 4) -> None:
        self.integers, self._reach = integers, reach
        self.samples = Samples(integers)
        self._verdicts: dict[frozenset[tuple[Node, int]], bool] = {}

    @cached_property
    def over_reals(self) -> Prover:
        """The prover that takes no name to be whole."""
        return Prover(frozenset(), reach=2)

    @cached_property
    def quick(self) -> Prover:
        """For signs that only decide how an answer is written."""
        return Prover(self.integers, reach=0)

    def narrowest(self, facts: Facts, solved: Mapping[str, Node], node: Node, signs: int) -> int:
        """Those of a primitive formula's signs that the facts are not proved to rule out."""
        if signs in SIGN_OF or any(atom.op == "log" for atom in set(functions_in(node)) - set(functions_in(*facts))):
            return signs
        signs &= self._evident(facts, solved, node)
        if signs in SIGN_OF or not signs or not self._reach:
            return signs
        seen = self.samples.signs(facts, solved, node) & signs
        if seen == NON_ZERO:
            return signs
        if seen and signs != seen and self.rules_out(facts, node, signs & ~seen):
            return seen
        for sign in (NEGATIVE, POSITIVE, NULL):
            if signs & ~seen & sign and signs not in (sign, sign | seen) and self.rules_out(facts, node, sign):
                signs &= ~sign
        return signs

    def _evident(self, facts: Facts, solved: Mapping[str, Node], node: Node) -> int:
        with suppress(Unable, NoValue):
            near = _linked({substitute(fact, solved): mask for fact, mask in facts.items()}, node.names)
            atoms = {x: told_signs(facts, x) for x in atoms_of(node, *near)}
            return evident_signs([tightened(*fact, self.integers) for fact in near.items()], atoms, node)
        return ANY

    def rules_out(self, facts: Facts, node: Node, mask: int) -> bool:
        """Whether the facts prove that the sign of a primitive formula is not in the mask."""
        return any(self._contradicts({**_linked(some, node.names), node: mask}) for some in _selections(facts))

    def _contradicts(self, facts: Facts) -> bool:
        key = frozenset(facts.items())
        if key not in self._verdicts:
            unknowns = [atom for atom in atoms_of(*facts) if atom.names]
            is_in_reach = len(unknowns) <= self._reach or all(map(linear_form, facts))
            self._verdicts[key] = is_in_reach and not self.samples.fit(facts) and self._is_empty(self._relaxed(facts))
        return self._verdicts[key]

    def _relaxed(self, facts: Facts) -> Node:
        """Each function becomes a name of its own, of which only the sign and the order are kept."""
        functions = functions_in(*facts)
        signs = [*facts.items(), *[(atom, told_signs(facts, atom)) for atom in functions]]
        exponentials = [(ONE, ZERO), *[(atom, atom.args[0]) for atom in functions if atom.op == "exp"]]
        logarithms = [(atom, atom.args[0]) for atom in functions if atom.op == "log"]
        for (first, x), (second, y) in (*combinations(exponentials, 2), *combinations(logarithms, 2)):
            signs.append((subtract(first, second), told_signs(facts, subtract(x, y))))
        names = {atom: name(f"function {place}") for place, atom in enumerate(functions)}
        conditions = [
            sign_condition(*tightened(replace(node, names), mask, self.integers)) for node, mask in signs if mask != ANY
        ]
        for atom in functions:
            if atom.op == "log" and not functions_in(atom.args[0]):
                conditions.append(_alike_in_sign(names[atom], subtract(atom.args[0], ONE)))
        return stated.all_of(*conditions)

    def _is_empty(self, condition: Node) -> bool:
        """It gives up after a count of goals, so that the form of an answer does not depend on the machine's speed."""
        problem = Problem(ONE, condition, tuple(sorted(condition.names)))
        if len(problem.names) > 2:  # with a name kept the engine only eliminates, and starts no long search of boxes
            problem = Problem(ONE, condition, (*problem.names, _KEPT)).keeping(frozenset([_KEPT]))
        try:
            with answering(_SECONDS_FOR_A_PROOF):
                return not Engine(most_goals=_GOALS_FOR_A_PROOF).solve(problem)
        except Undecided:
            check_time()
            return False


def _alike_in_sign(*nodes: Node) -> Node:
    return stated.any_of(*[stated.all_of(*[sign_condition(node, mask) for node in nodes]) for mask in SIGN_OF])


def _selections(facts: Facts) -> list[Facts]:
    """The linear facts with each other fact in turn, and then all. Most proofs need no more, and are far quicker so."""
    linear = {node: mask for node, mask in facts.items() if linear_form(node) is not None}
    return [*[linear | {node: facts[node]} for node in reversed(list(facts)) if node not in linear], facts]


def _linked(facts: Facts, names: frozenset[str]) -> Facts:
    """The facts that a chain of shared names ties to these names."""
    linked = {node: mask for node, mask in facts.items() if node.names & names}
    reached = names.union(*[node.names for node in linked])
    return linked if reached == names else _linked(facts, reached)
