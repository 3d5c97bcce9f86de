"""Finds the steps that prove an upper bound: cases, then reductions, then concavity or boxes."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import chain

from flint import arb

from exactev.budget import check_time
from exactev.certificates import changes
from exactev.certificates.ascent import Point, climb, live_constraints, start_for, value_at
from exactev.certificates.boxes import Search, Stuck, to_a_face
from exactev.certificates.leaves import (
    Step,
    by_concavity,
    by_contradiction,
    by_squares,
    follow,
    plainly,
    slack_at,
    take,
)
from exactev.certificates.plans import Plan
from exactev.certificates.text import number_text, rounded, term_text, unit_below
from exactev.checker.bounds import variables_of
from exactev.checker.conventions import OpenSign, defined
from exactev.checker.document import UPPER, read_formula
from exactev.checker.errors import Unproved
from exactev.checker.goals import EMPTY, Goal, conjuncts, infer
from exactev.checker.terms import ZERO, Term, add, collect, factors, mul, number, power, subterms, summands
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
            left = infer(goal, UPPER[step[0]][0], [])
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
    after: Sequence[Step] = ()  # they close the goals that were put aside

    def then(self, steps: Sequence[Step]) -> Route | None:
        goal, hints = self.goal, self.hints
        for count, step in enumerate(steps, 1):
            before, after = goal, follow(goal, [step])
            if after is None:
                return None
            if (goal := after) is EMPTY:
                return Route([*self.steps, *steps[:count]], goal, hints, self.after)
            if step[0] == "change":
                image = defined(read_formula(step[3], "a change"), before.region)
                moved = [(hint, value_at(image, hint)) for hint in hints]
                hints = [{**hint, step[2]: value} if value.is_finite() else hint for hint, value in moved]
        return Route([*self.steps, *steps], goal, hints, self.after)

    def times(self, scale: Term) -> Route | None:
        """A goal g <= 0, multiplied by a positive scale."""
        step = ["majorant", "0", term_text(scale)]
        left = take(self.goal, step)
        return Route([*self.steps, step], left[0], self.hints, [["range"], *self.after]) if left else None

    def ending(self, steps: list[Step]) -> list[Step]:
        return [*self.steps, *steps, *self.after]

    @property
    def size(self) -> int:
        return len(variables_of(self.goal))

    def first(self, options: Iterator[list[Step]]) -> Route | None:
        return next(filter(None, map(self.then, options)), None)

    def closed(self) -> list[Step] | None:
        """All the steps, if the goal can be closed without boxes."""
        for route in filter(None, (self, self.then([_EXPONENTIATE]))):
            if found := plainly(route.goal) or by_concavity(route.goal, route.hints):
                return route.ending(found)
        return None

    def seems_true(self) -> bool:
        """An elimination forgets the ends of its variable, which may have mattered."""
        goal = self.goal
        is_cut = live_constraints(goal.region) or any(goal.span(x).whole for x in variables_of(goal))
        start = None if is_cut else start_for(goal.objective, goal.region.box, self.hints)
        return start is None or not slack_at(goal, climb(goal.objective, goal.region.box, start, steps=3)) < 0


def _over_a_summand(route: Route) -> Route | None:
    """An elimination that is solved for its coefficient leaves g <= 0, whose largest exponential may divide out."""
    if route.goal.bound is not ZERO or route.size < 2:
        return None
    growths = [factor for part in summands(route.goal.objective) for factor in factors(part) if factor.op == "exp"]
    longest = max(growths, key=lambda growth: len(subterms([growth])), default=None)
    return route.times(power(longest, -1)) if longest else None


def _reduced(route: Route) -> Route:
    """After the steps that lose nothing."""
    while route.goal is not EMPTY:
        goal = route.goal
        smaller = route.first(chain(changes.equations(goal), changes.periods(goal)))
        if smaller is None and (face := to_a_face(goal)):
            smaller = route.then([*face[0], changes.SIMPLIFY])
        if smaller is None and (scaled := _over_a_summand(route)) and (face := to_a_face(scaled.goal)):
            smaller = scaled.then([*face[0], changes.SIMPLIFY])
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


def _on_constraints(route: Route, plan: Plan) -> Route:
    """With the variables that the solver put on a constraint moved there, where the objective rises towards it."""
    for x in plan.substituted:
        options = map(route.then, changes.straightened(route.goal, x)) if x in variables_of(route.goal) else ()
        route = next((each for each in map(_reduced, filter(None, options)) if each.size < route.size), route)
    return route


def _between_kinks(goal: Goal, plan: Plan) -> list[Step] | None:
    """The solver's cells. In each the absolute values are gone, and the rows add up to a short formula."""
    variables = [x for x in variables_of(goal) if x in plan.substituted or x not in plan.profiled]
    variables = variables if plan.profiled and plan.substituted else []
    x, kinks = next(((x, kinks) for x in variables if (kinks := changes.hidden_kinks(goal, x))), ("", []))
    if not kinks:
        return None
    cut: Step = ["split", x, number_text(kinks[len(kinks) // 2])]
    steps, rewrites = [cut], [changes.SIMPLIFY, changes.DISTRIBUTE]
    for half in take(goal, cut) or ():
        short = None if changes.hidden_kinks(half, x) else follow(half, rewrites)
        steps += [*rewrites, *prove(short, plan)] if short else prove(half, plan)
    return steps


def _profiled(route: Route, variables: Sequence[str]) -> Route:
    """With these variables eliminated in turn, as far as the checker follows on the whole box."""
    for x in variables:
        if x in variables_of(route.goal) and route.size > 1:
            centre = next((hint[x] for hint in route.hints[:1] if x in hint), arb(0))
            options = filter(
                None,
                map(
                    route.then,
                    chain(changes.centred(route.goal, x, centre, variables), changes.profiles(route.goal, x)),
                ),
            )
            smaller = next((option for option in options if option.seems_true()), None)
            route = _reduced(smaller) if smaller and not changes.is_unwieldy(smaller.goal.objective) else route
    return route


def _planned(route: Route, plan: Plan) -> Route:
    """With the solver's eliminations. Scales come first, or else last, as the sign that each needs may be lost."""
    squared = [x for x in plan.profiled if changes.is_quadratic(route.goal.objective, x)]
    scales = [x for x in plan.profiled if x not in squared]
    first = _profiled(route, scales + squared)
    if not scales or not squared or first.size <= max(1, route.size - len(plan.profiled)):
        return first
    return min(first, _profiled(route, squared + scales), key=lambda route: route.size)


def _by_nesting(route: Route, plan: Plan) -> list[Step] | None:
    """h(v) + w(v) F is at most h(v) + w(v) c, where c is just above the greatest F. Both are smaller goals."""
    outer = [x for x in variables_of(route.goal) if x not in plan.nested]
    spread = route.then([changes.DISTRIBUTE]) if len(outer) == 1 < route.size else None
    start = spread and start_for(spread.goal.objective, spread.goal.region.box, route.hints)
    if not spread or not start:
        return None
    goal = spread.goal
    fits = [(weight, fit) for weight, fit in collect(goal.objective, outer[0]).items() if fit.names]
    if len(fits) != 1 or len(fits[0][0].names) != 1 or not (room := slack_at(goal, start)) > 0:
        return None
    (weight, fit), rest = fits[0], collect(goal.objective, outer[0])
    margin = room / 2 / value_at(weight, start)
    rest[weight] = number(rounded(value_at(fit, start) + margin, unit_below(abs(margin) / 10)))
    above = add(*[mul(key, value) for key, value in rest.items()])
    step = ["majorant", term_text(above), f"1/abs({term_text(weight)})"]
    if not (parts := take(goal, step)):
        return None
    return spread.ending([step, *upper_steps(parts, replace(plan, hints=route.hints, steps=()))])


def prove(goal: Goal, plan: Plan) -> list[Step]:
    """Steps that close an interpreted goal: by the solver's plan, or else by any route that the checker can take."""
    if found := plainly(goal) or by_contradiction(goal) or by_squares(goal) or _between_kinks(goal, plan):
        return found
    if not any(changes.equations(goal)) and (found := by_concavity(goal, plan.hints)):
        return found
    reduced = _on_constraints(_reduced(Route([], goal, plan.hints)), plan)
    routes = [_planned(reduced, plan)]
    if routes[0] is not reduced and (found := routes[0].closed()):
        return found
    left = routes[0].goal
    pending = [x for x in plan.profiled if changes.is_quadratic(left.objective, x) or take(left, ["eliminate", x])]
    pending = pending[: routes[0].size - 1]
    is_on_a_line = routes[0].size - len(pending) <= 1 < reduced.size
    for route in () if is_on_a_line else _routes(reduced):
        if found := route.closed():
            return found
        routes.append(route)
    with suppress(Stuck):
        if plan.nested and (found := _by_nesting(reduced, plan)):
            return found
    smallest = min(routes, key=lambda route: route.size)
    chosen = [(routes[0], pending)] if routes[0].size - len(pending) <= smallest.size else [(smallest, [])]
    chosen += [(reduced, [])] * (chosen != [(reduced, [])])
    return _by_boxes([(_for_boxes(route), later) for route, later in chosen], plan)


def _for_boxes(route: Route) -> Route:
    """Without an outer logarithm, and with the kinks of ratios made linear."""
    if any(part.op == "abs" and not changes.is_linear(part.args[0]) for part in subterms([route.goal.objective])):
        cleared = route.then([changes.DENOMINATORS])
        kinks = [part.args[0] for part in subterms([cleared.goal.objective]) if part.op == "abs"] if cleared else []
        route = cleared if cleared and all(map(changes.is_linear, kinks)) else route
    return route.then([_EXPONENTIATE]) or route


def _by_boxes(routes: list[tuple[Route, list[str]]], plan: Plan) -> list[Step]:
    """The routes take turns, the first of them most often."""
    searches = [
        (route, Search(route.goal, replace(plan, hints=route.hints), pending).run()) for route, pending in routes
    ]
    reasons, boxes = [], 0
    while searches:
        route, search = searches[boxes // 8 % len(searches) if boxes % 8 == 7 else 0]
        boxes += 1
        try:
            next(search)
        except StopIteration as done:
            return route.ending(done.value)
        except Stuck as stuck:
            searches.remove((route, search))
            reasons.append(str(stuck))
        except OutOfTime as late:
            raise OutOfTime(f"the search for an upper bound was still open after {boxes:,} boxes: {late}") from None
    raise Stuck(reasons[0])


def upper_steps(parts: Sequence[Step | Goal], plan: Plan) -> list[Step]:
    """The whole proof, from what `cases` gave."""
    return [step for part in parts for step in (prove(part, plan) if isinstance(part, Goal) else [part])]
