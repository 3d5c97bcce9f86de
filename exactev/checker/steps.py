"""Every inference by its name, with the kinds of its arguments; and the replay of a list of them."""

from collections.abc import Callable, Sequence
from typing import Any

from . import bounds, goals, reductions, witnesses
from .errors import Unproved, need
from .goals import EMPTY, Goal

Step = tuple[str, list[Any], str]  # the name, the arguments, and the place in the file
Table = dict[str, tuple[Callable[..., Any], tuple[str, ...]]]

# These also apply before the formula is interpreted.
CASES: Table = {
    "split": (goals.split, ("name", "number")),
    "sign": (goals.sign, ("formula",)),
    "either": (goals.either, ()),
    "assume": (goals.assume, ()),
    "interpret": (goals.interpret, ()),
    "empty": (goals.empty, ()),
    "contradiction": (reductions.contradiction, ("pair list",)),
}
UPPER: Table = {
    **CASES,
    "rewrite": (reductions.rewrite, ("identity",)),
    "solve": (reductions.solve, ("name", "formula")),
    "change": (reductions.change, ("name", "name", "formula", "formula")),
    "periodic": (reductions.periodic, ("name", "formula")),
    "eliminate": (reductions.eliminate, ("name",)),
    "exponentiate": (reductions.exponentiate, ()),
    "multipliers": (reductions.multipliers, ("pair list",)),
    "monotone": (reductions.monotone, ("name", "side", "formula")),
    "range": (bounds.by_range, ()),
    "mean_value": (bounds.mean_value, ("point",)),
    "taylor": (bounds.taylor, ("point",)),
    "dual": (bounds.dual, ("point",)),
    "concave": (bounds.concave, ("name list", "point list")),
}
LOWER: Table = {
    "nothing": (witnesses.nothing, ()),
    "point": (witnesses.point, ("curve",)),
    "root": (witnesses.root, ("curve", "number", "number", "formula")),
    "diverges": (witnesses.diverges, ("curve", "number", "number", "identity list")),
}


def infer(goal: Goal, rule: str, arguments: Sequence[Any]) -> list[Goal]:
    """The goals that together imply this one."""
    need(goal is not EMPTY or rule == "empty", "the region is empty, so the step must be 'empty'")
    need(goal.formula is None or rule in CASES, "the formula must be interpreted first")
    return UPPER[rule][0](goal, *arguments)  # type: ignore[no-any-return]


def replay(goal: Goal, steps: Sequence[Step], place: str) -> None:
    """Each step applies to the first goal that is open, and puts the goals that it leaves in its place."""
    stack = [goal]
    for rule, arguments, where in steps:
        try:
            need(stack, "every goal is closed already")
            stack += reversed(infer(stack.pop(), rule, arguments))
        except Unproved as failure:
            raise Unproved(f"{where} ({rule}): {failure}") from None
    need(not stack, f"{place}: the steps end while a case is still open")
