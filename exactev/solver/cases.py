"""The one way to split a goal: the supremum on a union is the greatest of the suprema on its parts."""

import math
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from typing import NamedTuple

from exactev.constants.enclosure import float_bounds
from exactev.errors import Undecided
from exactev.formula.graph import TRUE
from exactev.proof.candidates import Candidate, Move, raised_incumbent
from exactev.proof.failure import bounds_on, with_bounds
from exactev.proof.goals import Problem
from exactev.proof.steps import Step
from exactev.solver.rules import Goal, Working
from exactev.solver.smooth import Smooth


class Case(NamedTuple):
    """A part of a goal. `moves` give the coordinates that it lacks, and `lift` may amend or drop its candidates.

    `settles` says whether its candidates leave no need for the cases after it.
    """

    goal: Problem | Smooth
    moves: tuple[Move, ...] = ()
    step: Step | None = None
    lift: Callable[[list[Candidate]], list[Candidate]] = list
    settles: Callable[[list[Candidate]], bool] = lambda _: False


def best_of(cases: Iterable[Case], incumbent: float, *, covering: Goal | None = None) -> Working[list[Candidate]]:
    """The candidates of all the cases, up to the first that settles the goal.

    Each case is posed with the best value so far as its incumbent. If together they have just the supremum of the goal
    that they are `covering`, then a failure carries bounds on that.
    """
    found: list[Candidate] = []
    offered: list[Candidate] = []
    pending = iter(cases)
    for case in pending:
        incumbent = raised_incumbent(offered, incumbent)
        posed = case.goal.with_incumbent(incumbent)
        if case.step is not None:
            yield case.step
        try:
            offered = yield posed
        except Undecided as error:
            if covering is None:
                raise
            lower, upper = bounds_on(posed, error)
            upper = _upper_bound(found, pending, max(upper, incumbent)) if upper < math.inf else upper
            raise with_bounds(error, covering, (max(lower, incumbent), upper)) from None
        offered = case.lift([candidate.after(*case.moves) for candidate in offered])
        found += offered
        if case.settles(offered):
            break
    return found


def _upper_bound(found: list[Candidate], pending: Iterator[Case], upper: float) -> float:
    """Infinite unless the case that failed was the last."""
    with suppress(Undecided):
        if next(pending, None) is None and not any(x.value.names or x.where != TRUE for x in found):
            return max([upper, *[float_bounds(candidate.value)[1] for candidate in found]])
    return math.inf


def equivalent(goal: Problem | Smooth, case: Case) -> Working[list[Candidate]]:
    return best_of([case], goal.incumbent, covering=goal)
