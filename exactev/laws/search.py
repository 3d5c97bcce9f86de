"""The search for a smallest counterexample: every small case in order of size, then random cases, shrunk."""

import inspect
import math
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from fractions import Fraction
from itertools import combinations_with_replacement, islice, product
from random import Random
from typing import Any

from exactev.common import subsets
from exactev.common.arguments import check_count
from exactev.errors import InvalidInput
from exactev.evidence import Likelihood
from exactev.laws.conjecture import Counterexample, Kind, Outcome, assume, kinds_of, outcome
from exactev.laws.identities import Measure, implies
from exactev.laws.verdicts import Check, check_at_most

VALUES = (Fraction(1), Fraction(1, 2), Fraction(1, 4), Fraction(0))
_LISTS: dict[Kind, Callable[..., Iterable[Any]]] = {
    Kind.HYPOTHESIS: subsets.all_subsets,
    Kind.PARTITION: subsets.all_partitions,
    Kind.PRIOR: subsets.simple_priors,
}


@dataclass(frozen=True, eq=False)
class Search:
    """What a search found and where it looked. True as a bool if it found a counterexample."""

    counterexample: Counterexample | None
    searched: tuple[str, ...]
    held: int
    skipped: int
    undecided: int

    @property
    def found(self) -> bool:
        return self.counterexample is not None

    def __bool__(self) -> bool:
        return self.found

    def __repr__(self) -> str:
        if self.found:
            return f"Counterexample:\n{self.counterexample}"
        counts = f"{self.held} cases held, {self.skipped} were outside the assumptions, {self.undecided} undecided."
        tested = "No counterexample found. This is not a proof." if self.held else "Nothing was tested: no case held."
        return "\n".join([tested, *(f"- {stage}" for stage in self.searched), counts])


@dataclass
class _Searcher:
    conjecture: Callable[..., Any]
    kinds: dict[str, Kind]
    candidates: Sequence[Any] | None
    max_cases: int
    counts: Counter[Outcome] = field(default_factory=Counter)
    searched: list[str] = field(default_factory=list)
    found: Counterexample | None = None

    def fails(self, f: Likelihood, arguments: Mapping[str, Any]) -> bool:
        result = outcome(self.conjecture, f, arguments)
        self.counts[result] += 1
        if result is Outcome.FAILED:
            self.found = Counterexample(f, arguments)
        return result is Outcome.FAILED

    def choices(self, kind: Kind, frame: Sequence[Any] | None) -> list[Any] | None:
        """Every argument of a kind, cut off once they are too many; None if they cannot be listed."""
        if kind is Kind.HYPOTHESIS and self.candidates is not None:
            return list(self.candidates)
        return None if frame is None else list(islice(_LISTS[kind](frame), self.max_cases + 1))

    def exhaust(self, scope: str, likelihoods: Iterable[Likelihood], count: int, frame: Sequence[Any] | None) -> bool:
        """Try every case of `count` likelihoods on one frame, if that fits in `max_cases`. Returns whether it did."""
        pools = [pool for kind in self.kinds.values() if (pool := self.choices(kind, frame)) is not None]
        if len(pools) < len(self.kinds):
            return False
        if self.counts.total() + count * math.prod(map(len, pools)) > self.max_cases:
            self.searched.append(f"not every case of {scope}: that would exceed max_cases={self.max_cases}")
            return False
        cases = ((f, dict(zip(self.kinds, each, strict=True))) for f in likelihoods for each in product(*pools))
        if not any(self.fails(*case) for case in cases):
            self.searched.append(f"every case of {scope}")
        return True

    def small_tables(self, points: int) -> None:
        for size in range(1, points + 1):
            tables = list(_tables(size))
            scope = f"tables on {size} point{'s' * (size > 1)}, descending from 1, in {{{', '.join(map(str, VALUES))}}}"
            if not self.exhaust(scope, map(Likelihood.from_table, tables), len(tables), list(tables[0])) or self.found:
                return

    def at_random(self, likelihoods: Any, examples: int, seed: int) -> None:
        from exactev import strategies  # noqa: I001  (first, since it names the extra if hypothesis is missing)
        import hypothesis
        from hypothesis import strategies as st

        def argument(kind: Kind, f: Likelihood) -> Any:
            if kind is Kind.HYPOTHESIS:
                return strategies.hypotheses(f) if self.candidates is None else st.sampled_from(self.candidates)
            if kind is Kind.PARTITION:
                return strategies.partitions(f)
            if f.labels is None:
                raise InvalidInput("priors are drawn only for tables: search over tables, or fix the prior yourself")
            return strategies.priors(f.labels)

        def cases(f: Likelihood) -> Any:
            if not isinstance(f, Likelihood):
                raise InvalidInput(f"the strategy gave {f!r}, not a Likelihood: map Likelihood.from_table over tables")
            return st.tuples(st.just(f), st.fixed_dictionaries({n: argument(k, f) for n, k in self.kinds.items()}))

        if likelihoods is None:
            scope, source = "tables on up to 6 points", strategies.likelihoods(0)
        elif isinstance(likelihoods, Likelihood):
            scope, source = "the given likelihood", st.just(likelihoods)
        elif isinstance(likelihoods, st.SearchStrategy):
            scope, source = "the given strategy", likelihoods
        else:
            raise InvalidInput(f"likelihoods must be a Likelihood or a hypothesis strategy, not {likelihoods!r}")
        before = self.counts.total()
        phases = hypothesis.Phase.generate, hypothesis.Phase.shrink
        settings = hypothesis.settings(max_examples=examples, phases=phases, database=None, deadline=None)
        # A case that fails and then times out on its replay is "flaky", but has been refuted all the same.
        with suppress(hypothesis.errors.NoSuchExample, hypothesis.errors.Flaky):
            hypothesis.find(source.flatmap(cases), lambda c: self.fails(*c), settings=settings, random=Random(seed))
        self.searched.append(f"{self.counts.total() - before} random cases of {scope}, seed {seed}")

    def result(self) -> Search:
        counts = (self.counts[each] for each in (Outcome.HELD, Outcome.SKIPPED, Outcome.UNDECIDED))
        return Search(self.found, tuple(self.searched), *counts)


def _tables(points: int) -> Iterator[dict[Any, Fraction]]:
    """Tables that start at 1 and never rise. Those with zeros or ties come last, as the less telling examples."""
    rows = [(VALUES[0], *rest) for rest in combinations_with_replacement(VALUES, points - 1)]
    for row in sorted(rows, key=lambda row: (row.count(Fraction(0)), -len(set(row)))):
        yield dict(zip(subsets.letters(points), row, strict=True))


def find_counterexample(
    conjecture: Callable[..., Any],
    *,
    likelihoods: Any = None,
    hypotheses: Sequence[Any] | None = None,
    points: int = 3,
    max_cases: int = 50_000,
    examples: int = 200,
    seed: int = 0,
) -> Search:
    """Search for a case in which `conjecture(f, H, ...)` returns False or fails an assert.

    Arguments whose names start with `partition` or `prior` are those; the others are hypotheses. A case that raises
    `Undefined` is outside the conjecture's assumptions. By default every small table on up to `points` points is
    tried, within `max_cases`, then `examples` random ones. `likelihoods` is one Likelihood, or a strategy, to use in
    their place; `hypotheses` is a list to choose from for it.
    """
    subsets.letters(points)
    check_count("max_cases", max_cases, 0)
    check_count("examples", examples, 0)
    if hypotheses is not None and (likelihoods is None or not isinstance(hypotheses, list | tuple) or not hypotheses):
        raise InvalidInput("hypotheses must be a non-empty list, and needs likelihoods= to say what they are about")
    searcher = _Searcher(conjecture, kinds_of(conjecture), hypotheses, max_cases)
    complete = False
    if likelihoods is None:
        searcher.small_tables(points)
    elif isinstance(likelihoods, Likelihood):
        complete = searcher.exhaust("the given likelihood", [likelihoods], 1, likelihoods.labels)
        complete &= Kind.PRIOR not in searcher.kinds.values()
    if examples and not complete and searcher.found is None:
        searcher.at_random(likelihoods, examples, seed)
    return searcher.result()


def find_incoherence(measure: Measure, **options: Any) -> Search:
    """Search for A inside B to which `measure(f, H)` gives more evidence than to B.

    The measure may also take a `prior` or further hypotheses, which A and B share. Options are those of
    `find_counterexample`.
    """
    names = list(kinds_of(measure))
    if not names or {"A", "B"} & set(names[1:]):
        raise InvalidInput("a measure takes a likelihood and a hypothesis, then optionally others not named A or B")

    def coherent(f: Likelihood, A: Any, B: Any, **shared: Any) -> Check:
        assume(implies(f, A, B))
        return check_at_most(measure(f, A, **shared), measure(f, B, **shared))

    plain = [inspect.Parameter(name, inspect.Parameter.POSITIONAL_OR_KEYWORD) for name in ("_", "A", "B", *names[1:])]
    coherent.__signature__ = inspect.Signature(plain)  # type: ignore[attr-defined]
    return find_counterexample(coherent, **options)
