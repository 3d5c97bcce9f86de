"""Inferences that replace a goal with one other, which implies it."""

from collections.abc import Callable, Sequence
from dataclasses import replace

from .conventions import defined
from .errors import Unproved, need
from .functions import derivative
from .goals import EMPTY, Goal
from .identities import cleared, logarithm, rewritten
from .region import (
    CONTINUOUS,
    LIPSCHITZ,
    NEGATIVE,
    NOT_NEGATIVE,
    NOT_POSITIVE,
    NULL,
    POSITIVE,
    Empty,
    Region,
    Span,
    rational,
    signs_of_product,
)
from .syntax import Tree
from .terms import (
    MINUS_ONE,
    ONE,
    ZERO,
    NoValue,
    Term,
    add,
    as_power,
    collect,
    divide,
    exp,
    mul,
    name,
    negate,
    number,
    power,
    split,
    substitute,
    subtract,
    summands,
)


def _mapped(goal: Goal, box: dict[str, Span], change: Callable[[Term], Term], gone: str | None = None) -> list[Goal]:
    """The goal on another box, with each of its terms changed. The ends of a variable that is `gone` are kept."""
    constraints, region = list(goal.region.constraints.items()), Region(box)
    if gone is not None:
        span = goal.span(gone)
        if span.lower is not None:
            constraints.append((subtract(name(gone), number(span.lower)), POSITIVE | NULL * (not span.lower_open)))
        if span.upper is not None:
            constraints.append((subtract(name(gone), number(span.upper)), NEGATIVE | NULL * (not span.upper_open)))
    try:
        for term, signs in constraints:
            region = region.where(cleared(change(term), region), signs)
        return [Goal(region, goal.bound, change(goal.objective))]
    except (Empty, NoValue):
        return [EMPTY]


def _without(region: Region, variable: str) -> dict[str, Span]:
    return {other: span for other, span in region.box.items() if other != variable}


def _free_of(region: Region, variable: str) -> dict[Term, int]:
    return {term: signs for term, signs in region.constraints.items() if variable not in term.names}


def rewrite(goal: Goal, identity: str) -> list[Goal]:
    """The objective and the constraints keep their values."""
    return _mapped(goal, goal.region.box, lambda term: rewritten(term, identity, goal.region))


def solve(goal: Goal, variable: str, equation: Tree) -> list[Goal]:
    """Where a x + b = 0 and a is not 0, x = -b / a."""
    term = defined(equation, goal.region)
    need(not goal.region.signs(term) & ~NULL, "the equation is not known to hold")
    parts = collect(rewritten(term, "distribute", goal.region), variable)
    slope, offset = parts.pop(name(variable), ZERO), parts.pop(ONE, ZERO)
    need(not parts and slope is not ZERO, "the equation is not linear in the variable")
    need(not goal.region.signs(slope) & NULL, "the variable's coefficient may be 0")
    value = {variable: negate(divide(offset, slope))}
    return _mapped(goal, _without(goal.region, variable), lambda term: substitute(term, value), variable)


def change(goal: Goal, old: str, new: str, forward: Tree, back: Tree) -> list[Goal]:
    """Each point has an image, new = forward(old, others), from which old = back(new, others) recovers it."""
    region = goal.region
    need(old in region.box and new not in region.box, "the old variable must exist, and the new one must not")
    image = defined(forward, region)
    recovered = subtract(defined(back, region, {new: image}), defined(("name", old), region))
    for identity in ("denominators", "expand"):
        recovered = rewritten(recovered, identity, region)
    need(recovered is ZERO, "the two formulas are not seen to be inverse")
    lower, upper = map(rational, region.range(image))
    try:
        box = {**_without(region, old), new: Span(lower, upper).cut(ZERO.data, region.signs(image))}
    except Empty:
        return [EMPTY]
    value = {old: defined(back, Region(box))}
    return _mapped(goal, box, lambda term: substitute(term, value), old)


def _greatest(parts: dict[Term, Term], region: Region) -> Term:
    """A bound on a sum of two keys, each times its value, whatever the keys' common variable may be."""
    (first, a), (second, b) = sorted(parts.items(), key=lambda part: (part[0].op != "log", part[0].op != "name"))
    base, exponent = as_power(second)
    for u, square in ((first, second), (second, first)):
        if square is power(u, 2) and region.signs(parts[square]) == NEGATIVE:  # a u + b u^2 <= -a^2 / (4 b)
            return divide(power(parts[u], 2), mul(number(-4), parts[square]))
    if first.op == second.op == "log" and add(first.args[0], second.args[0]) is ONE:  # Gibbs' inequality
        need(region.signs(a) == region.signs(b) == POSITIVE, "the coefficients are not seen to be positive")
        own, other, both = (mul(each, logarithm(each, region)) for each in (a, b, add(a, b)))
        return subtract(add(own, other), both)
    if first.op == "log" and base is first.args[0]:
        a = divide(a, number(exponent))
    else:
        need(second.op == "exp", "the objective has none of the forms whose maximum is known")
        rate = divide(second.args[0], first)
        need(rate.op == "number", "the objective has none of the forms whose maximum is known")
        a = divide(a, rate)
    need(
        (region.signs(a), region.signs(b)) == (POSITIVE, NEGATIVE), "the coefficients are not seen to have their signs"
    )
    return mul(a, add(logarithm(a, region), negate(logarithm(negate(b), region)), MINUS_ONE))  # of a log t + b t


def eliminate(goal: Goal, variable: str) -> list[Goal]:
    """The objective is at most its maximum over one variable, which is known in closed form."""
    parts = collect(goal.objective, variable)
    rest = parts.pop(ONE, ZERO)
    need(len(parts) == 2, "the objective has none of the forms whose maximum is known")
    region = Region(_without(goal.region, variable), _free_of(goal.region, variable))
    return [Goal(region, goal.bound, add(rest, _greatest(parts, goal.region)))]


def exponentiate(goal: Goal) -> list[Goal]:
    """k + c log u <= bound says that u is at most, or at least, exp((bound - k) / c)."""
    varying = [part for part in summands(goal.objective) if part.names]
    weight, rest = split(varying[0] if len(varying) == 1 else ONE)
    signs = goal.region.signs(weight)
    if rest.op != "log" or signs not in (POSITIVE, NEGATIVE) or goal.bound is None:
        raise Unproved("the objective is no multiple of one logarithm")
    side = ONE if signs == POSITIVE else MINUS_ONE
    bound = exp(divide(subtract(goal.bound, subtract(goal.objective, varying[0])), weight))
    return [Goal(goal.region, mul(side, bound), mul(side, rest.args[0]))]


def multipliers(goal: Goal, pairs: Sequence[tuple[Tree, Tree]]) -> list[Goal]:
    """Lagrange: a multiplier times a constraint is added, where that product is >= 0. The constraints are dropped."""
    region, products = goal.region, []
    for pair in pairs:
        weight, term = (defined(tree, region) for tree in pair)
        signs = signs_of_product(region.signs(weight), region.signs(term))
        need(not signs & NEGATIVE, "a multiplier times its constraint may be negative")
        products.append(mul(weight, term))
    return [Goal(region.hull, goal.bound, add(goal.objective, *products))]


def contradiction(goal: Goal, pairs: Sequence[tuple[Tree, Tree]]) -> list[Goal]:
    """Farkas: a combination of the constraints has a sign that it has nowhere in the box."""
    region, products, signs = goal.region, [], NULL
    for pair in pairs:
        weight, term = (defined(tree, region) for tree in pair)
        found = signs_of_product(region.signs(weight), region.signs(term))
        need(not found & NEGATIVE, "a multiplier times its constraint may be negative")
        products.append(mul(weight, term))
        signs = POSITIVE if POSITIVE in (signs, found) else NOT_NEGATIVE
    total = rewritten(add(*products), "expand", region.hull)
    need(not region.hull.signs(total) & signs, "the combination is not seen to be impossible")
    return []


def slope_signs(term: Term, variable: str, scale: Term, hull: Region) -> int:
    """The signs of a derivative, found after it is multiplied through by a positive `scale`."""
    slope = derivative(term, variable)
    if scale is ONE or hull.signs(scale) != POSITIVE:
        return hull.signs(slope)
    return hull.signs(add(*[mul(scale, part) for part in summands(slope)]))


def monotone(goal: Goal, variable: str, side: str, scale: Tree) -> list[Goal]:
    """The objective never falls towards one end of a variable, and is continuous up to it: it is greatest there."""
    span, hull = goal.span(variable), goal.region.hull
    end = span.lower if side == "lower" else span.upper
    need(end is not None, "that end is infinite")
    face = Region({**hull.box, variable: Span(end, end)}, _free_of(goal.region, variable))
    need(hull.is_regular(goal.objective, LIPSCHITZ), "the objective is not seen to be smooth on the box")
    need(span.holds(end) or face.is_regular(goal.objective, CONTINUOUS), "the objective may lack a value at that end")
    signs = slope_signs(goal.objective, variable, defined(scale, hull), hull)
    need(not signs & ~(NOT_POSITIVE if side == "lower" else NOT_NEGATIVE), "the slope may have the wrong sign")
    return [replace(goal, region=face)]
