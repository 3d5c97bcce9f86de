"""A case: the constants for which some formulas have given signs.

Asked for a sign that it cannot prove, a case raises `Fork`, and `explore` asks again in each of its parts.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import TypeVar

from flint import fmpq

from exactev.analysis.places import AtPoint, agrees, has_whole_coefficients
from exactev.arithmetic.rationals import rational_sign
from exactev.budget import check_time
from exactev.errors import Unable
from exactev.formula.algebra import (
    add,
    divide,
    exp,
    log,
    looks_negative,
    mul,
    negate,
    power,
    primitive,
    scale,
    subtract,
    terms_of,
)
from exactev.formula.forms import without_exponentials, without_logarithms
from exactev.formula.graph import ZERO, Node, name, number, walk
from exactev.formula.place import Place
from exactev.formula.rational import atoms_of, factor
from exactev.formula.rewrite import substitute
from exactev.formula.signs import ANY, MASK_OF, NEGATIVE, NON_ZERO, NULL, POSITIVE, SIGN_OF, mirrored, product_signs
from exactev.region.solutions import solvable
from exactev.symbolic.emptiness import Facts, Prover, functions_in, told_signs
from exactev.symbolic.radicals import roots_in, split_around, with_roots_reduced

_Result = TypeVar("_Result")
MOST_CASES = 2000


class Fork(Exception):
    """The answer depends on which of these masks holds the sign of a primitive formula."""

    def __init__(self, node: Node, masks: list[int]) -> None:
        self.node, self.masks = node, masks


class _Impossible(Exception):
    """The case has turned out to hold no constants."""


@dataclass(frozen=True)
class Survey:
    """The signs that a formula may have. If there are several, the sign of `doubt` is the next thing to settle.

    Unless `follows` is 0, the formula's sign is that of `doubt` times `follows`.
    """

    signs: int
    doubt: Node | None = None
    follows: int = 0

    def times(self, other: Survey) -> Survey:
        signs = product_signs(self.signs, other.signs)
        unsure, rest = (self, other) if self.doubt is not None else (other, self)
        return Survey(signs, None if signs in SIGN_OF else unsure.doubt, unsure.follows * SIGN_OF.get(rest.signs, 0))


class Case(Place):
    """`values` holds the constants for which an equation among the facts has been solved."""

    def __init__(self, prover: Prover, facts: Facts | None = None, values: dict[str, Node] | None = None) -> None:
        self.prover, self.facts, self.values = prover, dict(facts or {}), dict(values or {})
        self._proved: dict[Node, int] = {}
        self._inherited: dict[Node, int] = {}
        self._surveys: dict[Node, Survey] = {}

    def narrowed(self, node: Node, mask: int) -> Case:
        part = Case(self.prover, {**self.facts, node: mask}, self.values)
        part._inherited = {**self._inherited, **self._proved, node: mask}
        part._proved[node] = mask
        if mask == NULL:
            part._solve(node)
        return part

    def _solve(self, equation: Node) -> None:
        equation = self.reduced(equation)
        options = [(*found, x) for x in sorted(equation.names) if (found := self._solution(equation, x)) is not None]
        if options:
            _, value, variable = min(options, key=lambda option: option[0])
            self.values = {x: substitute(old, {variable: value}) for x, old in self.values.items()} | {variable: value}

    def _solution(self, equation: Node, variable: str) -> tuple[int, Node] | None:
        """A cost and the constant's one value, if the equation is linear in it, in a power of it or in its log."""
        found = solvable(equation, variable)
        if found is None or any(part != ZERO for part in found.coefficients[1:-1]):
            return None
        lowest, *middle, leading = found.coefficients
        if not self._is_never_zero(leading):
            return None
        value, unknown = negate(divide(lowest, leading)), name(variable)
        if found.atom == unknown and not middle:
            return found.cost, value
        if found.atom == unknown and (side := SIGN_OF.get(told_signs(self.facts, unknown) & NON_ZERO)):
            return found.cost, scale(side, self._root(scale(side ** (len(middle) + 1), value), len(middle) + 1))
        return (found.cost, exp(value)) if found.atom == log(unknown) and not middle else None

    def _root(self, node: Node, degree: int) -> Node:
        """Factor by factor, if none of them can be negative."""
        content, factors = factor(node)
        if content <= 0 or any(told_signs(self.facts, base) & NEGATIVE for base, _ in factors):
            return power(node, fmpq(1, degree))
        factors += [(number(content.p), fmpq(1)), (number(content.q), fmpq(-1))]
        return mul(*[power(base, exponent / degree) for base, exponent in factors])

    def _is_never_zero(self, node: Node) -> bool:
        if not node.names:
            return AtPoint().decide(node, NON_ZERO)
        key = primitive(node)[1]
        return not told_signs(self.facts, key) & NULL or self.prover.rules_out(self.facts, key, NULL)

    def reduced(self, node: Node) -> Node:
        """A smooth formula without the constants that have been solved for."""
        return substitute(node, self.values)

    def signs(self, node: Node) -> int:
        """The signs that a smooth formula may have, found without splitting the case."""
        return self.survey(node).signs

    def seen(self, node: Node) -> int:
        """The signs, other than zero, that a formula has at some trial points. It proves nothing."""
        return self.prover.samples.signs(self.facts, self.values, node) if node.names else self.signs(node) & NON_ZERO

    def decide(self, node: Node, mask: int) -> bool:
        found = self.survey(node)
        verdict = agrees(found.signs, mask)
        if verdict is not None:
            return verdict
        assert found.doubt is not None
        wanted = mask if found.follows > 0 else mirrored(mask)
        parts = (wanted, ANY & ~wanted) if found.follows else (POSITIVE, NULL, NEGATIVE)
        possible = self._proved_signs(found.doubt)
        raise Fork(found.doubt, [possible & part for part in parts if possible & part])

    def is_whole(self, node: Node) -> bool:
        node = node if has_whole_coefficients(node, self.prover.integers) else self.reduced(node)
        if not node.names:
            return AtPoint().is_whole(node)
        if has_whole_coefficients(node, self.prover.integers):
            return True
        raise Unable("it is not known for which constants a formula is a whole number")

    def survey(self, node: Node) -> Survey:
        if node not in self._surveys:
            check_time()
            self._surveys[node] = self._of_product(self.reduced(node))
        return self._surveys[node]

    def _of_product(self, node: Node) -> Survey:
        if node.rows:
            raise Unable("a sum over data is too long to answer in symbols; state it by its sufficient statistics")
        if not node.names:
            return Survey(MASK_OF[AtPoint().sign(node)])
        if (told := told_signs(self.facts, node)) in SIGN_OF:
            return Survey(told)
        content, factors = factor(with_roots_reduced(node) if node.op == "add" else node)
        found = Survey(MASK_OF[rational_sign(content)])
        for base, exponent in factors:
            is_irreducible = exponent.q == 1 and base.names and base.op not in ("mul", "pow")
            part = self._of_factor(base) if is_irreducible else self.survey(base)
            signs = part.signs & (NON_ZERO if exponent < 0 else ANY)
            is_odd = exponent.q == 1 and exponent.p % 2 == 1
            if not is_odd:
                signs = (signs & NULL) | (POSITIVE if signs & NON_ZERO else 0)
            found = found.times(Survey(signs, None if signs in SIGN_OF else part.doubt, part.follows * is_odd))
        if not found.signs:
            raise _Impossible
        return found

    def _of_factor(self, node: Node) -> Survey:
        if (told := told_signs(self.facts, node)) in SIGN_OF:
            return Survey(told)
        if (plainer := _plainer(node)) is not None:
            return self.survey(plainer)
        if len(terms := terms_of(node)) == 2 and any(map(_is_symbolic_power, atoms_of(node))):
            return self._of_sum(terms[0], terms[1], log)  # g - x^n as log g - n log x, as a score has it
        if (parts := _around_a_root(node)) is not None:
            return self._with_root(*parts)
        content, key = primitive(node)
        signs = self._proved_signs(key)
        return Survey(signs, None if signs in SIGN_OF else key, 1).times(Survey(MASK_OF[rational_sign(content)]))

    def _with_root(self, rest: Node, term: Node, degree: int) -> Survey:
        """The sign of the smaller term does not matter, so the case is not split on it."""
        if degree % 2 == 0:
            order = self.survey(subtract(power(term, degree), power(rest, degree)))
            if order.signs in (POSITIVE, NEGATIVE):
                return self.survey(term if order.signs == POSITIVE else rest)
            if order.doubt is not None and not _agree(self.signs(rest), self.signs(term)):
                return Survey(ANY, order.doubt)
        return self._of_sum(rest, term, lambda part: power(part, degree))

    def _of_sum(self, first: Node, second: Node, size: Callable[[Node], Node]) -> Survey:
        """A sum of two terms of opposite signs has the sign of the one with the larger `size`, a rising function."""
        one, other = self.survey(first), self.survey(second)
        if one.doubt is not None or other.doubt is not None:
            return Survey(ANY, one.doubt or other.doubt)
        side, other_side = SIGN_OF[one.signs], SIGN_OF[other.signs]
        if side * other_side >= 0:
            return Survey(MASK_OF[side or other_side])
        return self.survey(subtract(size(scale(side, first)), size(scale(other_side, second)))).times(one)

    def _proved_signs(self, key: Node) -> int:
        if key not in self._proved:
            signs = self._inherited.get(key, ANY) & told_signs(self.facts, key)
            self._proved[key] = self.prover.narrowest(self.facts, self.values, key, signs)
            if self._proved[key] == NULL:
                self._solve(key)
        return self._proved[key]


def _agree(signs: int, others: int) -> bool:
    return (signs | others) & NON_ZERO != NON_ZERO


def _holds_logarithm(node: Node) -> bool:
    return any(part.op == "log" and part.names for part in walk(node))


def _is_symbolic_power(node: Node) -> bool:
    return node.op == "exp" and _holds_logarithm(node)


def _plainer(node: Node) -> Node | None:
    """A formula of the same sign without logarithms or exponentials, or with its exponential turned."""
    if (exponent := without_exponentials(node)) is not None and not _holds_logarithm(node):
        return exponent
    plain = without_logarithms(node)
    if plain is not None and not _holds_logarithm(plain):
        return plain
    parts = turned_exponential(node)
    return parts[1] if parts else None


def turned_exponential(node: Node) -> tuple[Node, Node] | None:
    """a + b exp(-x) as the factors exp(-x) and a exp(x) + b, so that all facts and formulas in x agree."""
    exponentials = [atom for atom in functions_in(node) if atom.op == "exp" and not _holds_logarithm(atom)]
    if len(exponentials) != 1 or not looks_negative(exponentials[0].args[0]):
        return None
    turned = add(*[divide(term, exponentials[0]) for term in terms_of(node)])
    return None if exponentials[0] in walk(turned) else (exponentials[0], turned)


def _around_a_root(node: Node) -> tuple[Node, Node, int] | None:
    """A formula a + b r^(1/q) as a, b r^(1/q) and q."""
    for root in roots_in(node):
        if root.names and (terms := split_around(node, root)) is not None:
            return *terms, int(root.args[1].data.q)
    return None


def explore(case: Case, ask: Callable[[Case], _Result]) -> Iterator[tuple[Case, _Result]]:
    """Disjoint cases that cover the given one, each with the answer that holds throughout it."""
    pending = [case]
    for _ in range(MOST_CASES):
        if not pending:
            return
        check_time()
        part = pending.pop()
        try:
            yield part, ask(part)
        except Fork as fork:
            pending += [part.narrowed(fork.node, mask) for mask in reversed(fork.masks)]
        except _Impossible:
            continue
    raise Unable(f"the answer splits into more than {MOST_CASES} cases; assume more about the constants")
