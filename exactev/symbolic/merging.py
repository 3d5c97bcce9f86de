"""From many small cases to a short list of rules, of which the first that applies gives the answer.

The search for short rules is greedy. Their truth does not rest on it: a rule is made only if its formula is proved
equal to the answer in every case that the rule may reach.
"""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import reduce
from itertools import combinations
from operator import and_

from exactev.budget import check_time
from exactev.errors import Unable
from exactev.formula import stated
from exactev.formula.algebra import NoValue
from exactev.formula.graph import RELATIONS, TRUE, Node
from exactev.formula.resolve import Resolver
from exactev.formula.signs import ANY, NEGATIVE, NON_NEGATIVE, NON_POSITIVE, NON_ZERO, NULL, POSITIVE
from exactev.symbolic.case import Case, Fork, explore
from exactev.symbolic.emptiness import functions_in
from exactev.symbolic.order import are_equal
from exactev.symbolic.textbook import relation, size

Outcome = Node | str  # a stated formula, an infinity or a condition; or the reason why there is no answer
Rule = tuple[Node, Outcome]  # a condition, and what holds there
_NOT_NUMBERS = {"infinity", "and", "or", *RELATIONS}
_MASKS = (POSITIVE, NEGATIVE, NULL, NON_NEGATIVE, NON_POSITIVE, NON_ZERO)


@dataclass(frozen=True)
class _Test:
    """A sign condition, with the cases in which it may hold and those in which it must. Sets of cases are bit masks."""

    node: Node
    mask: int
    may: int
    must: int


def merged(answers: Sequence[tuple[Case, Outcome]]) -> list[Rule]:
    """The cases must come from one `explore`, so that the facts of any two contradict each other."""
    cases = [case for case, _ in answers]
    outcomes = sorted(dict.fromkeys(outcome for _, outcome in answers), key=_length)
    serves = {outcome: _bits([_agrees(case, own, outcome) for case, own in answers]) for outcome in outcomes}
    left = _bits([True] * len(cases))
    tests = [] if left in serves.values() else _tests(cases)
    rules: list[Rule] = []
    while (last := next((outcome for outcome in outcomes if not left & ~serves[outcome]), None)) is None:
        chosen, outcome = _best_rule(cases, tests, serves, left)
        left &= ~reduce(and_, [test.must for test in chosen])
        condition = stated.all_of(*[relation(test.node, test.mask) for test in chosen])
        if rules and rules[-1][1] == outcome:
            condition = stated.any_of(rules.pop()[0], condition)
        rules.append((condition, outcome))
    return [*rules, (TRUE, last)]


def _length(outcome: Outcome) -> tuple[int, int]:
    """With a tie-break that does not depend on the order in which cases were met."""
    return (0, 0) if isinstance(outcome, str) else (size(outcome), outcome.digest)


def _bits(truths: Sequence[bool]) -> int:
    return sum(truth << place for place, truth in enumerate(truths))


def _agrees(case: Case, own: Outcome, other: Outcome) -> bool:
    if own == other or isinstance(own, str) or isinstance(other, str) or {own.op, other.op} & _NOT_NUMBERS:
        return own == other

    def is_equal(part: Case) -> bool:
        try:
            return are_equal(part, other, own)
        except Fork as fork:
            if functions_in(fork.node):  # such as which side of a maximum wins: dear to follow, and seldom of use
                return False
            raise

    with suppress(NoValue, Unable):
        return all(equal for _, equal in explore(case, is_equal))
    return False


def _tests(cases: Sequence[Case]) -> list[_Test]:
    tests = []
    for node in dict.fromkeys(node for case in cases for node in case.facts):
        if len({case.facts.get(node) for case in cases}) > 1 and all(_has_value(case, node) for case in cases):
            signs = [_signs(case, node) for case in cases]
            for mask in _MASKS:
                may, must = _bits([bool(each & mask) for each in signs]), _bits([not each & ~mask for each in signs])
                tests += [_Test(node, mask, may, must)] if must else []
    return tests


def _signs(case: Case, node: Node) -> int:
    return case.facts.get(node, ANY) & sum(signs for _, signs in explore(case, lambda part: part.signs(node)))


def _has_value(case: Case, node: Node) -> bool:
    """sympy reads every condition that it meets, so each must have a value in all cases."""
    with suppress(NoValue, Unable):
        values = explore(case, lambda part: Resolver(part).value(node)) if functions_in(node) else ()
        return all(value == node for _, value in values)
    return False


def _best_rule(
    cases: Sequence[Case], tests: Sequence[_Test], serves: dict[Outcome, int], left: int
) -> tuple[Sequence[_Test], Outcome]:
    """Best is a short rule after which one formula fewer is needed; failing that, one that settles many cases."""
    needed = _formulas_needed(serves, left)
    options: list[tuple[tuple[int, ...], int, Sequence[_Test], Outcome]] = []
    for chosen in _conjunctions(cases, tests, serves, left):
        reached, settled = _reached(chosen, left), reduce(and_, [test.must for test in chosen], left)
        outcome = next((outcome for outcome, served in serves.items() if not reached & ~served), None)
        if settled and outcome is not None:
            is_last = _formulas_needed(serves, left & ~settled) < needed
            length = sum(size(test.node) for test in chosen)
            count = -settled.bit_count()
            order = list(serves).index(outcome)
            rank = (0, len(chosen), length, order, count) if is_last else (1, count, len(chosen), length, order)
            options.append((rank, len(options), chosen, outcome))
    return min(options)[2:] if options else _own_rule(cases, serves, left)


def _own_rule(cases: Sequence[Case], serves: dict[Outcome, int], left: int) -> tuple[Sequence[_Test], Outcome]:
    """One case by its own facts. Some may have no value in another case, but one of them is false there."""
    own = left & -left
    facts = cases[own.bit_length() - 1].facts.items()
    tests = [_Test(node, mask, own, own) for node, mask in facts if any(x.facts.get(node) != mask for x in cases)]
    return tests, next(outcome for outcome, served in serves.items() if served & own)


def _reached(chosen: Sequence[_Test], left: int) -> int:
    return reduce(and_, [test.may for test in chosen], left)


def _conjunctions(
    cases: Sequence[Case], tests: Sequence[_Test], serves: dict[Outcome, int], left: int
) -> Iterator[Sequence[_Test]]:
    """Every one or two tests; and for each case, all that it passes, less those that can be spared."""
    yield from combinations(tests, 1)
    for pair in combinations(tests, 2):
        check_time()
        yield pair
    for place in range(len(cases)):
        check_time()
        if left >> place & 1:
            chosen = [test for test in tests if test.must >> place & 1]
            for test in sorted(chosen, key=lambda test: (test.must & left).bit_count()):
                fewer = [other for other in chosen if other is not test]
                if any(not _reached(fewer, left) & ~served for served in serves.values()):
                    chosen = fewer
            yield chosen


def _formulas_needed(serves: dict[Outcome, int], left: int) -> int:
    count = 0
    while left:
        left, count = min([left & ~served for served in serves.values()], key=int.bit_count), count + 1
    return count
