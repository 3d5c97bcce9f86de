"""The saturated model as a bound: n log u - u is at most n log n - n, whatever the mean u of a count depends on."""

from collections.abc import Callable

from exactev.certificates.changes import DISTRIBUTE, SIMPLIFY, as_variable
from exactev.certificates.leaves import Step, closes, follow, take
from exactev.certificates.text import term_text
from exactev.checker.functions import call
from exactev.checker.goals import Goal
from exactev.checker.terms import HALF, MINUS_ONE, Term, add, mul, split, subtract, summands

_MOST_COUNTS = 30
_RANGE: Step = ["range"]


def _counts(objective: Term) -> list[tuple[Term, Term]]:
    """The summands n log u with n > 0 and u in several variables, unless they are too many to write out in turn."""
    logs = [(n, log) for n, log in map(split, summands(objective)) if log.op == "log" and len(log.names) > 1]
    counts = [(n, log) for n, log in logs if n.op == "number" and n.data > 0]
    return counts if len(counts) <= _MOST_COUNTS else []


def _saturated(objective: Term, n: Term, logarithm: Term) -> Term:
    """With one count's terms replaced by a little more than their greatest value."""
    top = add(mul(n, add(call("log", n), MINUS_ONE)), HALF)
    return add(subtract(objective, mul(n, logarithm)), logarithm.args[0], top)


def by_saturation(stated: Goal, close: Callable[[Goal], list[Step] | None]) -> list[Step] | None:
    """If what is left of the objective, such as a penalty, is low enough by itself. The counts go one at a time."""
    goal, steps = follow(stated, [SIMPLIFY]) if _counts(stated.objective) else None, [SIMPLIFY]
    if goal is None or not (counts := _counts(goal.objective)):
        return None
    bounds = [goal.objective]
    for n, logarithm in counts:
        bounds.append(_saturated(bounds[-1], n, logarithm))
    if not close(Goal(goal.region, goal.bound, bounds[-1])):
        return None
    for (_, logarithm), above in zip(counts, bounds[1:], strict=True):
        step = ["majorant", term_text(above), "1"]
        if not (left := take(goal, step)) or not (change := as_variable(left[0], logarithm.args[0])):
            return None
        proof = [change, DISTRIBUTE, ["eliminate", change[2]]]
        if not (top := follow(left[0], proof)) or not closes(top, _RANGE):
            return None
        goal, steps = left[1], [*steps, step, *proof, _RANGE]
    return steps + last if (last := close(goal)) else None
