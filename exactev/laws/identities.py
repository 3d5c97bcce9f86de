"""Theorem 1, Corollary 1, Lemma 1 and coherence of Bickel (2019), checked on one likelihood.

Each side of a law is a separate question to the engine. A law whose assumptions fail, as when L(R) = 0 or the
likelihood is unbounded, raises `Undefined`.
"""

import operator
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cached_property, reduce
from itertools import combinations, permutations
from typing import Any

from exactev.common.arguments import as_value
from exactev.errors import InvalidInput
from exactev.evidence import Likelihood, Value
from exactev.laws.verdicts import DIGITS, Check, Judge, Report, Sides, judged

Measure = Callable[..., Any]


def implies(f: Likelihood, first: Any, second: Any, *, given: Any = None) -> bool:
    """Whether every point of `first`, within `given`, lies in `second`."""
    outside = f.hypothesis(first) & ~f.hypothesis(second)
    return bool(f.is_empty(outside if given is None else outside & f.hypothesis(given)))


class _Laws:
    """The laws for one likelihood, condition R and partition."""

    def __init__(self, f: Likelihood, given: Any, digits: int, partition: Iterable[Any] | None = None) -> None:
        self.f, self.digits, self.partition = f, digits, partition
        self.given = None if given is None else f.hypothesis(given)

    def L(self, H: Any) -> Value:
        return self.f.likeliness(H, given=self.given)

    def U(self, H: Any) -> Value:
        return self.f.unlikeliness(H, given=self.given)

    def W(self, H: Any, other: Any = None) -> Value:
        return self.f.weight(H, other, given=self.given)

    def restricted(self, H: Any) -> Any:
        return H if self.given is None else H & self.given

    def sup(self, H: Any) -> Value:
        return self.f.supremum(self.restricted(H)).value

    def check(self, law: str, sides: Sides, relation: Any = operator.eq, **hypotheses: Any) -> Check:
        named = hypotheses | ({"R": self.given} if self.given is not None and "|R" in law else {})
        statement = "for " + "; ".join(f"{name}: {H}" for name, H in named.items())
        return judged(law if "R" in named else law.replace("|R", ""), statement, sides, self.digits, relation)

    @cached_property
    def stated_cells(self) -> list[Any]:
        cells = _read_all(self.f, self.partition, "partition")
        missed = ~reduce(operator.or_, cells)
        if not self.f.is_empty(missed):
            raise InvalidInput(f"the partition does not cover the space: add a cell for {missed}")
        return cells

    def cells(self, H: Any) -> list[Any]:
        """The stated partition, or else R and its complement (H, without an R) if both are likely."""
        if self.partition is not None:
            return self.stated_cells
        cutter = H if self.given is None else self.given
        halves = [cutter, ~cutter]
        return halves if all(self.f.likeliness(half) > 0 for half in halves) else [cutter | ~cutter]

    def total(self, judge: Judge, H: Any) -> Any:
        """The right side of (7)."""
        return judge.largest(self.f.likeliness(cell) * self.f.likeliness(H, given=cell) for cell in self.cells(H))

    def theorem_1_of_pair(self, A: Any, B: Any) -> Iterator[Check]:
        L = self.L
        yield self.check("(5) W(A; B|R) = L(A|R) / L(B|R)", lambda _: (self.W(A, B), L(A) / L(B)), A=A, B=B)
        yield self.check(
            "(6) L(A or B|R) = max(L(A|R), L(B|R))", lambda judge: (L(A | B), judge.largest([L(A), L(B)])), A=A, B=B
        )

    def theorem_1(self, H: Any) -> Iterator[Check]:
        yield self.check(
            "(6) L(H|R) = sup f(H|R) / sup f(space|R)",
            lambda _: (self.L(H), self.sup(H) / self.f.supremum(self.given).value),
            H=H,
        )
        yield self.check(
            "(7) L(H) = max of L(cell) L(H|cell)", lambda judge: (self.f.likeliness(H), self.total(judge, H)), H=H
        )

    def corollary_1(self, H: Any) -> Iterator[Check]:
        def marginal(hypothesis: Any) -> Value:
            return self.f.likeliness(self.restricted(hypothesis))

        yield self.check("(8) W(H|R) = L(H|R) / U(H|R)", lambda _: (self.W(H), self.L(H) / self.U(H)), H=H)
        if self.given is not None:
            yield self.check(
                "(8) W(H|R) = L(H and R) / L(R and not H)", lambda _: (self.W(H), marginal(H) / marginal(~H)), H=H
            )
        yield self.check(
            "(8) W(H|R) = sup f(H|R) / sup f(not H|R)", lambda _: (self.W(H), self.sup(H) / self.sup(~H)), H=H
        )
        yield self.check(
            "(9, repaired) W(H) = max of L(cell) L(H|cell) / max of L(cell) U(H|cell)",
            lambda judge: (self.f.weight(H), self.total(judge, H) / self.total(judge, ~H)),
            H=H,
        )

    def lemma_1(self, H: Any) -> Iterator[Check]:
        yield self.check(
            "(Lemma 1) L(H|R) = min(1, W(H|R))", lambda judge: (self.L(H), judge.at_most_one(self.W(H))), H=H
        )
        yield self.check(
            "(Lemma 1) U(H|R) = min(1, 1 / W(H|R))", lambda judge: (self.U(H), judge.at_most_one(1 / self.W(H))), H=H
        )

    def reciprocity(self, A: Any, B: Any) -> Check:
        return self.check(
            "(reciprocity) W(B; A|R) = 1 / W(A; B|R)", lambda _: (self.W(B, A), 1 / self.W(A, B)), A=A, B=B
        )

    def coherence(self, A: Any, B: Any, measure: Callable[[Any], Value], symbol: str) -> Check:
        law = f"(coherence) {symbol}(A|R) <= {symbol}(B|R)"
        return self.check(law, lambda _: (measure(A), measure(B)), operator.le, A=A, B=B)


def _read_all(f: Likelihood, hypotheses: Any, name: str) -> list[Any]:
    read = [] if isinstance(hypotheses, str) else [f.hypothesis(H) for H in hypotheses]
    if not read:
        raise InvalidInput(f"{name} must hold at least one hypothesis, and be a list of them")
    return read


def check_theorem_1(
    f: Likelihood,
    H1: Any,
    H2: Any = None,
    *,
    given: Any = None,
    partition: Iterable[Any] | None = None,
    digits: int = DIGITS,
) -> Report:
    """(5), (6) and (7). `H2` defaults to the complement of `H1`."""
    laws, A = _Laws(f, given, digits, partition), f.hypothesis(H1)
    return Report((*laws.theorem_1_of_pair(A, ~A if H2 is None else f.hypothesis(H2)), *laws.theorem_1(A)))


def check_corollary_1(
    f: Likelihood, H: Any, *, given: Any = None, partition: Iterable[Any] | None = None, digits: int = DIGITS
) -> Report:
    """(8), and (9) with W(H) on its left."""
    return Report(tuple(_Laws(f, given, digits, partition).corollary_1(f.hypothesis(H))))


def check_lemma_1(f: Likelihood, H: Any, *, given: Any = None, digits: int = DIGITS) -> Report:
    """Likeliness and unlikeliness, recovered from the weight of evidence."""
    return Report(tuple(_Laws(f, given, digits).lemma_1(f.hypothesis(H))))


def check_coherence(
    f: Likelihood, *hypotheses: Any, given: Any = None, measure: Measure | None = None, digits: int = DIGITS
) -> Report:
    """For each pair where A implies B, that A has no more evidence than B.

    `measure(f, H)` replaces the weight of evidence. It gets each hypothesis as it was passed here, and `given=` if
    there is one.
    """
    laws, condition = _Laws(f, given, digits), {} if given is None else {"given": given}

    def evidence(H: Any) -> Value:
        return laws.W(H) if measure is None else as_value(measure(f, H, **condition))

    nested = [(A, B) for A, B in permutations(hypotheses, 2) if implies(f, A, B, given=given)]
    if not nested:
        raise InvalidInput("no hypothesis implies another, so coherence says nothing of them: add a nested pair")
    return Report(tuple(laws.coherence(A, B, evidence, "W" if measure is None else "measure") for A, B in nested))


def check_laws(
    f: Likelihood, *hypotheses: Any, given: Any = None, partition: Iterable[Any] | None = None, digits: int = DIGITS
) -> Report:
    """Every law, on each hypothesis and each pair. A single hypothesis is paired with its complement."""
    laws = _Laws(f, given, digits, partition)
    read: Sequence[Any] = _read_all(f, hypotheses, "the arguments after the likelihood")
    checks = [check for H in read for law in (laws.theorem_1, laws.corollary_1, laws.lemma_1) for check in law(H)]
    for A, B in combinations(read, 2) if len(read) > 1 else [(read[0], ~read[0])]:
        checks += [*laws.theorem_1_of_pair(A, B), laws.reciprocity(A, B)]
        checks += [
            laws.coherence(small, large, laws.W, "W") for H in (A, B) for small, large in ((A & B, H), (H, A | B))
        ]
    return Report(tuple(checks))
