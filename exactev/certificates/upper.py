"""Finds the steps that prove an upper bound: cases, then reductions, then concavity or boxes."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import chain

from exactev.budget import check_time
from exactev.certificates import changes
from exactev.certificates.ascent import Point, climb, live_constraints, start_for, value_at
from exactev.certificates.boxes import Search, Stuck, to_a_face
from exactev.certificates.leaves import Step, by_concavity, by_contradiction, follow, plainly, slack_at, take
from exactev.certificates.text import term_text
from exactev.checker.bounds import variables_of
from exactev.checker.conventions import OpenSign, defined
from exactev.checker.document import read_formula
from exactev.checker.errors import Unproved
from exactev.checker.goals import EMPTY, Goal, conjuncts
from exactev.checker.steps import infer
from exactev.checker.terms import subterms
from exactev.errors import OutOfTime, Unable

_EXPONENTIATE: Step = ["exponentiate"]


def cases(goal: Goal) -> Iterator[Step | Goal]:
    """The steps that interpret a stated goal, with each goal that they leave where its own steps belong."""
    stack = [(goal, "assume")]
    while stack:
        check_time()
        goal, rule = stack.pop()
        if goal is EMPTY or goal.formula is None:
            yield goal
            continue
        step: Step = [rule]
        if rule == "interpret" and any(part[0] == "or" for part in conjuncts(goal.conditions)):
            step = ["either"]
        try:
            left = infer(goal, step[0], [])
        except OpenSign as doubt:
            step, left = _by_sign(goal, doubt)
        except Unproved as failure:
            raise Unable(str(failure)) from None
        yield step
        then = {"assume": "interpret", "either": "assume"}.get(step[0], "assume" if goal.conditions else rule)
        stack += [(each, then) for each in reversed(left)]


def _by_sign(goal: Goal, doubt: OpenSign) -> tuple[Step, list[Goal]]:
    """Cases on the open sign, or first on that of a part which it needs for a value."""
    for term in [doubt.term, *[part.args[0] for part in subterms([doubt.term]) if len(part.args) == 1]]:
        step = ["sign", term_text(term)]
        left = take(goal, step) if term.names else None
        if left and all(each.region is not goal.region for each in left):
            return step, left
    raise Unable(f"the checker cannot tell the sign of {term_text(doubt.term)[:80]}")


@dataclass(frozen=True)
class Route:
    """Steps that each left one goal, the last such goal, and the hints in its variables."""

    steps: list[Step]
    goal: Goal
    hints: Sequence[Point]

    def then(self, steps: Sequence[Step]) -> Route | None:
        goal, hints = self.goal, self.hints
        for count, step in enumerate(steps, 1):
            before, after = goal, follow(goal, [step])
            if after is None:
                return None
            if (goal := after) is EMPTY:
                return Route([*self.steps, *steps[:count]], goal, hints)
            if step[0] == "change":
                image = defined(read_formula(step[3], "a change"), before.region)
                moved = [(hint, value_at(image, hint)) for hint in hints]
                hints = [{**hint, step[2]: value} if value.is_finite() else hint for hint, value in moved]
        return Route([*self.steps, *steps], goal, hints)

    @property
    def size(self) -> int:
        return len(variables_of(self.goal))

    def first(self, options: Iterator[list[Step]]) -> Route | None:
        return next(filter(None, map(self.then, options)), None)

    def closed(self) -> list[Step] | None:
        """All the steps, if the goal can be closed without boxes."""
        for route in filter(None, (self, self.then([_EXPONENTIATE]))):
            if found := plainly(route.goal) or by_concavity(route.goal, route.hints):
                return route.steps + found
        return None

    def seems_true(self) -> bool:
        """An elimination forgets the ends of its variable, which may have mattered."""
        goal = self.goal
        start = None if live_constraints(goal.region) else start_for(goal.objective, goal.region.box, self.hints)
        return start is None or not slack_at(goal, climb(goal.objective, goal.region.box, start, steps=3)) < 0


def _reduced(route: Route) -> Route:
    """After the steps that lose nothing."""
    while route.goal is not EMPTY:
        goal = route.goal
        smaller = route.first(chain(changes.equations(goal), changes.periods(goal)))
        if smaller is None and (face := to_a_face(goal)):
            smaller = route.then([*face[0], changes.SIMPLIFY])
        if smaller is None:
            break
        route = smaller
    return route


def _eliminated(route: Route) -> Iterator[Route]:
    """With one variable fewer each time."""
    while route.size > 1:
        options = filter(None, map(route.then, changes.eliminations(route.goal)))
        smaller = next((option for option in options if option.seems_true()), None)
        if smaller is None:
            return
        yield (route := smaller)


def _routes(route: Route) -> Iterator[Route]:
    """Forms of the goal."""
    yield route
    yield from _eliminated(route)
    while (logged := route.first(changes.logarithms(route.goal))) is not None:
        yield (route := logged)
    for changed in filter(None, map(route.then, changes.towards_concavity(route.goal))):
        yield changed
        yield from _eliminated(changed)
    yield from (each for each in map(route.then, changes.ridges(route.goal)) if each and each.size < route.size)


def prove(goal: Goal, hints: Sequence[Point], digits: int) -> list[Step]:
    """Steps that close an interpreted goal."""
    if found := plainly(goal) or by_contradiction(goal):
        return found
    if not any(changes.equations(goal)) and (found := by_concavity(goal, hints)):
        return found
    routes, reduced = [], _reduced(Route([], goal, hints))
    for route in _routes(reduced):
        if found := route.closed():
            return found
        routes.append(route)
    smallest = min(routes, key=lambda route: route.size)
    chosen = [smallest] if smallest is reduced else [smallest, reduced]
    return _by_boxes(list(map(_for_boxes, chosen)), digits)


def _for_boxes(route: Route) -> Route:
    """Without an outer logarithm, and with the kinks of ratios made linear."""
    if any(part.op == "abs" and not changes.is_linear(part.args[0]) for part in subterms([route.goal.objective])):
        cleared = route.then([changes.DENOMINATORS])
        kinks = [part.args[0] for part in subterms([cleared.goal.objective]) if part.op == "abs"] if cleared else []
        route = cleared if cleared and all(map(changes.is_linear, kinks)) else route
    return route.then([_EXPONENTIATE]) or route


def _by_boxes(routes: list[Route], digits: int) -> list[Step]:
    """The routes take turns, the first of them most often."""
    searches = [(route, Search(route.goal, route.hints, digits).run()) for route in routes]
    reasons, boxes = [], 0
    while searches:
        route, search = searches[boxes // 8 % len(searches) if boxes % 8 == 7 else 0]
        boxes += 1
        try:
            next(search)
        except StopIteration as done:
            return route.steps + done.value  # type: ignore[no-any-return]
        except Stuck as stuck:
            searches.remove((route, search))
            reasons.append(str(stuck))
        except OutOfTime as late:
            raise OutOfTime(f"the search for an upper bound was still open after {boxes:,} boxes: {late}") from None
    raise Unable(reasons[-1])


def upper_steps(parts: Sequence[Step | Goal], hints: Sequence[Point], digits: int) -> list[Step]:
    """The whole proof, from what `cases` gave."""
    return [step for part in parts for step in (prove(part, hints, digits) if isinstance(part, Goal) else [part])]
