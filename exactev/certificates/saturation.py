"""The saturated model as a bound: n log u - u is at most n log n - n, whatever the mean u of a count depends on."""

from collections.abc import Mapping

from flint import fmpq

from exactev.certificates.changes import DISTRIBUTE, SIMPLIFY, as_variable
from exactev.certificates.leaves import Step, closes, follow, take
from exactev.certificates.text import number_text, term_text
from exactev.checker.functions import call
from exactev.checker.goals import Goal
from exactev.checker.terms import HALF, MINUS_ONE, Term, add, mul, split, subtract, summands

_MOST_COUNTS = 30
_RANGE: Step = ["range"]


def _counts(objective: Term) -> list[tuple[Term, Term]]:
    """The summands n log u with n > 0, where u is in several variables and its own summands occur too."""
    parts = list(map(split, summands(objective)))
    rests = {rest for _, rest in parts}
    logs = [(n, log) for n, log in parts if log.op == "log" and len(log.names) > 1 and n.op == "number" and n.data > 0]
    counts = [(n, log) for n, log in logs if all(split(u)[1] in rests for u in summands(log.args[0]) if u.names)]
    return counts if len(counts) <= _MOST_COUNTS else []  # each step writes out the whole objective


def _saturated(objective: Term, n: Term, logarithm: Term) -> Term:
    """With one count's terms replaced by a little more than their greatest value."""
    top = add(mul(n, add(call("log", n), MINUS_ONE)), HALF)
    return add(subtract(objective, mul(n, logarithm)), logarithm.args[0], top)


def by_saturation(stated: Goal) -> list[Step] | None:
    """If what is left of the objective, such as a penalty, is low enough by itself. The counts go one at a time."""
    goal, steps = follow(stated, [SIMPLIFY]) if _counts(stated.objective) else None, [SIMPLIFY]
    if goal is None or not (counts := _counts(goal.objective)):
        return None
    bounds = [goal.objective]
    for n, logarithm in counts:
        bounds.append(_saturated(bounds[-1], n, logarithm))
    if not closes(Goal(goal.region, goal.bound, bounds[-1]), _RANGE):
        return None
    for (_, logarithm), above in zip(counts, bounds[1:], strict=True):
        step = ["majorant", term_text(above), "1"]
        if not (left := take(goal, step)) or not (change := as_variable(left[0], logarithm.args[0])):
            return None
        proof = [change, DISTRIBUTE, ["eliminate", change[2]]]
        if not (top := follow(left[0], proof)) or not closes(top, _RANGE):
            return None
        goal, steps = left[1], [*steps, step, *proof, _RANGE]
    return [*steps, _RANGE] if closes(goal, _RANGE) else None


def saturating_cut(goal: Goal, cuts: Mapping[str, fmpq]) -> str | None:
    """A variable whose cut leaves a part that the saturated model bounds."""
    for x, cut in cuts.items() if _counts(goal.objective) else ():
        if any(map(by_saturation, take(goal, ["split", x, number_text(cut)]) or ())):
            return x
    return None
