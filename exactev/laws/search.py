"""The search for a smallest counterexample: every small case in order of size, then random cases, shrunk."""

import inspect
import math
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from fractions import Fraction
from itertools import combinations, combinations_with_replacement, islice, product
from random import Random
from typing import Any

from exactev.belief import BeliefFunction
from exactev.common import subsets
from exactev.common.arguments import check_count
from exactev.errors import InvalidInput
from exactev.evidence import Likelihood
from exactev.laws.conjecture import Counterexample, Kind, Outcome, assume, ignores_first, kinds_of, outcome
from exactev.laws.identities import Measure, implies
from exactev.laws.verdicts import Check, check_at_most

VALUES = (Fraction(1), Fraction(1, 2), Fraction(1, 4), Fraction(0))
_RANDOM_REACH = 10


def _all_likelihoods(frame: Sequence[Any]) -> Iterator[Likelihood]:
    rows = (row for row in product(VALUES, repeat=len(frame)) if VALUES[0] in row)
    return (Likelihood.from_table(dict(zip(frame, row, strict=True))) for row in rows)


def _simple_beliefs(frame: Sequence[Any]) -> Iterator[BeliefFunction]:
    focal = [subset for subset in subsets.all_subsets(frame) if subset]
    for count in (1, 2):
        for chosen in combinations(focal, count):
            yield BeliefFunction(dict.fromkeys(chosen, Fraction(1, count)), frame=list(frame))


_LISTS: dict[Kind, Callable[..., Iterable[Any]]] = {
    Kind.LIKELIHOOD: _all_likelihoods,
    Kind.BELIEF: _simple_beliefs,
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
    largest: int
    counts: Counter[Outcome] = field(default_factory=Counter)
    searched: list[str] = field(default_factory=list)
    found: Counterexample | None = None
    refusal: InvalidInput | None = None

    def fails(self, arguments: Mapping[str, Any]) -> bool:
        try:
            result = outcome(self.conjecture, arguments)
        except InvalidInput as refusal:
            # Not all arguments go together: more successes than trials, or likelihoods whose product is zero.
            kinds = list(self.kinds.values())
            if Kind.WHOLE not in kinds and Kind.LIKELIHOOD not in kinds[1:]:
                raise
            self.refusal, result = self.refusal or refusal, Outcome.SKIPPED
        self.counts[result] += 1
        if result is Outcome.FAILED:
            self.found = Counterexample.of(arguments)
        return result is Outcome.FAILED

    def choices(self, kind: Kind, frame: Sequence[Any] | None) -> list[Any] | None:
        """Every argument of a kind, cut off once they are too many; None if they cannot be listed."""
        if kind is Kind.HYPOTHESIS and self.candidates is not None:
            return list(self.candidates)
        if kind is Kind.WHOLE:
            return list(range(min(self.largest, self.max_cases) + 1))
        return None if frame is None else list(islice(_LISTS[kind](frame), self.max_cases + 1))

    def exhaust(self, scope: str, firsts: Sequence[Any] | None, frame: Sequence[Any] | None) -> bool:
        """Try every case on one frame, if that fits in `max_cases`. Returns whether it did.

        `firsts` may give the choices for the first argument.
        """
        kinds = list(self.kinds.values())
        listed = {kind: self.choices(kind, frame) for kind in kinds[firsts is not None :]}
        pools = [firsts or listed[kinds[0]], *[listed[kind] for kind in kinds[1:]]]
        if None in pools:
            return False
        scope += f", with whole numbers from 0 to {self.largest}" * (Kind.WHOLE in kinds)
        if self.counts.total() + math.prod(len(pool or ()) for pool in pools) > self.max_cases:
            self.searched.append(f"not every case of {scope}: that would exceed max_cases={self.max_cases}")
            return False
        cases: Iterable[tuple[Any, ...]] = product(*filter(None, pools))
        if Kind.WHOLE in kinds:
            cases = sorted(cases, key=lambda case: sum(x for x in case if type(x) is int))
        if not any(self.fails(dict(zip(self.kinds, each, strict=True))) for each in cases):
            self.searched.append(f"every case of {scope}")
        return True

    def small_frames(self, points: int) -> None:
        kinds = list(self.kinds.values())
        grid = ", ".join(map(str, VALUES))
        if set(kinds[kinds[0] is Kind.LIKELIHOOD and ignores_first(self.conjecture) :]) == {Kind.WHOLE}:
            self.exhaust("the arguments", None, subsets.letters(1))
            return
        for size in range(1, points + 1):
            frame, on = subsets.letters(size), f"on {size} point{'s' * (size > 1)}"
            firsts = list(map(Likelihood.from_table, _tables(size))) if kinds[0] is Kind.LIKELIHOOD else None
            parts = [f"tables {on}, descending from 1, in {{{grid}}}"] * (firsts is not None)
            parts += ["further tables in any order"] * (Kind.LIKELIHOOD in kinds[1:])
            parts += [f"belief functions {on}, with one focal set or two of equal mass"] * (Kind.BELIEF in kinds)
            if not self.exhaust(", and ".join(parts), firsts, frame) or self.found:
                return

    def at_random(self, likelihoods: Any, examples: int, seed: int) -> None:
        from exactev import strategies  # noqa: I001  (first, since it names the extra if hypothesis is missing)
        import hypothesis
        from hypothesis import strategies as st

        def argument(kind: Kind, f: Likelihood) -> Any:
            if kind is Kind.WHOLE:
                return st.integers(0, _RANDOM_REACH * self.largest)
            if kind is Kind.HYPOTHESIS:
                return strategies.hypotheses(f) if self.candidates is None else st.sampled_from(self.candidates)
            if kind is Kind.PARTITION:
                return strategies.partitions(f)
            if f.labels is None and kind is Kind.LIKELIHOOD:
                return source.filter(lambda g: (g.names, g.space) == (f.names, f.space))
            if f.labels is None:
                raise InvalidInput(f"{kind.value}s are drawn only for tables: search over tables, or fix one yourself")
            if kind is Kind.LIKELIHOOD:
                tables = strategies.tables(min_points=len(f.labels), max_points=len(f.labels))
                return tables.map(lambda x: Likelihood.from_table(dict(zip(f.labels or (), x.values(), strict=True))))
            return (strategies.priors if kind is Kind.PRIOR else strategies.belief_functions)(f.labels)

        def cases(f: Likelihood) -> Any:
            if not isinstance(f, Likelihood):
                raise InvalidInput(f"the strategy gave {f!r}, not a Likelihood: map Likelihood.from_table over tables")
            drawn = [
                st.just(f) if kind is Kind.LIKELIHOOD and not place else argument(kind, f)
                for place, kind in enumerate(self.kinds.values())
            ]
            return st.tuples(*drawn).map(lambda each: dict(zip(self.kinds, each, strict=True)))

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
            hypothesis.find(source.flatmap(cases), self.fails, settings=settings, random=Random(seed))
        self.searched.append(f"{self.counts.total() - before} random cases of {scope}, seed {seed}")

    def result(self) -> Search:
        if self.refusal is not None and self.counts[Outcome.SKIPPED] == self.counts.total():
            raise self.refusal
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
    largest: int = 8,
    max_cases: int = 50_000,
    examples: int = 200,
    seed: int = 0,
) -> Search:
    """Search for a case in which `conjecture(f, H, ...)` returns False or fails an assert.

    Arguments whose names start with `likelihood`, `belief`, `partition`, `prior` or `whole` are those. So f and g are
    likelihoods, and i, j, k, m and n whole numbers up to `largest`, also with digits after them. The others are
    hypotheses. A case that raises `Undefined` is outside the conjecture's assumptions.

    By default every small table on up to `points` points is
    tried, within `max_cases`, then `examples` random ones. `likelihoods` is one Likelihood, or a strategy, to use in
    their place; `hypotheses` is a list to choose from for it.
    """
    subsets.letters(points)
    check_count("max_cases", max_cases, 0)
    check_count("examples", examples, 0)
    check_count("largest", largest, 0)
    if hypotheses is not None and (likelihoods is None or not isinstance(hypotheses, list | tuple) or not hypotheses):
        raise InvalidInput("hypotheses must be a non-empty list, and needs likelihoods= to say what they are about")
    searcher = _Searcher(conjecture, kinds_of(conjecture), hypotheses, max_cases, largest)
    if likelihoods is not None and next(iter(searcher.kinds.values())) is not Kind.LIKELIHOOD:
        raise InvalidInput("likelihoods= is for a conjecture whose first argument is a likelihood")
    complete = False
    if likelihoods is None:
        searcher.small_frames(points)
    elif isinstance(likelihoods, Likelihood):
        complete = searcher.exhaust("the given likelihood", [likelihoods], likelihoods.labels)
        complete &= {Kind.HYPOTHESIS, Kind.PARTITION}.issuperset(list(searcher.kinds.values())[1:])
    if examples and not complete and searcher.found is None:
        searcher.at_random(likelihoods, examples, seed)
    return searcher.result()


def find_incoherence(measure: Measure, **options: Any) -> Search:
    """Search for A inside B to which `measure(f, H)` gives more evidence than to B.

    The measure may also take a `prior` or further hypotheses, which A and B share. Options are those of
    `find_counterexample`.
    """
    names = list(kinds_of(measure))[1:]
    if not names or {"A", "B"} & set(names[1:]):
        raise InvalidInput("a measure takes a likelihood and a hypothesis, then optionally others not named A or B")

    def coherent(f: Likelihood, A: Any, B: Any, **shared: Any) -> Check:
        assume(implies(f, A, B))
        return check_at_most(measure(f, A, **shared), measure(f, B, **shared))

    plain = [inspect.Parameter(name, inspect.Parameter.POSITIONAL_OR_KEYWORD) for name in ("_", "A", "B", *names[1:])]
    coherent.__signature__ = inspect.Signature(plain)  # type: ignore[attr-defined]
    return find_counterexample(coherent, **options)
