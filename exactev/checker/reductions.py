"""Inferences that replace a goal with one other, which implies it."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from itertools import permutations
from typing import Literal

from flint import fmpq

from . import terms
from .conventions import defined
from .errors import Empty, Unproved, need
from .functions import derivative
from .goals import EMPTY, Goal, products
from .identities import Identity, cleared, logarithm, rewritten
from .region import ANALYTIC, CONTINUOUS, LIPSCHITZ, NEGATIVE, NULL, POSITIVE, Region, Span, rational
from .syntax import Tree
from .terms import MINUS_ONE, ONE, ZERO, Term, add, divide, mul, name, negate, number, power, subtract, summands

Side = Literal["lower", "upper"]
_UNKNOWN_FORM = "the objective has none of the forms whose maximum is known"


def _mapped(goal: Goal, box: dict[str, Span], change: Callable[[Term], Term]) -> list[Goal]:
    """The goal on another box, with each term changed. The ends of a variable that is gone become constraints."""
    constraints, region = list(goal.region.constraints.items()), Region(box)
    for x, span in goal.region.box.items():
        for end, side, is_open in ((span.lower, POSITIVE, span.lower_open), (span.upper, NEGATIVE, span.upper_open)):
            if x not in box and end is not None:
                constraints.append((subtract(name(x), number(end)), side if is_open else side | NULL))
    try:
        for term, signs in constraints:
            region = region.where(cleared(change(term), region), signs)
        return [Goal(region, goal.bound, change(goal.objective))]
    except Empty:
        return [EMPTY]


def _without(region: Region, variable: str) -> Region:
    """Holds the region's projection along a variable."""
    constraints = {term: signs for term, signs in region.constraints.items() if variable not in term.names}
    return Region({other: span for other, span in region.box.items() if other != variable}, constraints)


def rewrite(goal: Goal, identity: Identity) -> list[Goal]:
    """The objective and the constraints keep their values."""
    return _mapped(goal, goal.region.box, lambda term: rewritten(term, identity, goal.region))


def solve(goal: Goal, variable: str, equation: Tree) -> list[Goal]:
    """Where a x + b = 0 and a is not 0, x = -b / a."""
    term = defined(equation, goal.region)
    need(not goal.region.signs(term) & ~NULL, "the equation is not known to hold")
    parts = terms.collect(rewritten(term, "distribute", goal.region), variable)
    slope, offset = parts.pop(name(variable), ZERO), parts.pop(ONE, ZERO)
    need(not parts and not goal.region.signs(slope) & NULL, "the equation is not a x + b, with an a that is never 0")
    value = {variable: negate(divide(offset, slope))}
    return _mapped(goal, _without(goal.region, variable).box, lambda term: terms.substitute(term, value))


def change(goal: Goal, old: str, new: str, forward: Tree, back: Tree) -> list[Goal]:
    """Each point has an image, new = forward(old, others), from which old = back(new, others) recovers it."""
    region, image = goal.region, defined(forward, goal.region)
    need(old in region.box and new not in region.box, "the old variable must exist, and the new one must not")
    gap = subtract(defined(back, region, {new: image}), defined(("name", old), region))
    need(rewritten(rewritten(gap, "denominators", region), "expand", region) is ZERO, "the formulas are not inverse")
    lower, upper = map(rational, region.range(image))
    box = {**_without(region, old).box, new: Span(lower, upper).cut(ZERO.data, region.signs(image))}
    value = {old: defined(back, Region(box))}
    return _mapped(goal, box, lambda term: terms.substitute(term, value))


def periodic(goal: Goal, variable: str, period: Tree) -> list[Goal]:
    """The variable occurs only in sines and cosines, whose angles a period moves by whole turns. One period will do."""
    region, length = goal.region, defined(period, Region({}))

    def hidden(term: Term, args: list[Term]) -> Term:
        if term.op not in ("sin", "cos") or variable not in term.names:
            return terms.make(term.op, tuple(args), term.data)
        turned = subtract(terms.substitute(term.args[0], {variable: add(name(variable), length)}), term.args[0])
        turns = divide(turned, mul(number(2), terms.PI))
        return ZERO if turns.op == "number" and turns.data.q == 1 and region.is_regular(term, CONTINUOUS) else term

    left = {x for term in (goal.objective, *region.constraints) for x in terms.transform(term, hidden, {}).names}
    need(goal.span(variable) == Span(), "the variable must range over all real numbers")
    need(variable not in left and region.signs(length) == POSITIVE, "that is not a period")
    return [replace(goal, region=region.with_span(variable, Span(ZERO.data, rational(region.range(length)[1]))))]


def eliminate(goal: Goal, variable: str) -> list[Goal]:
    """The objective is a u + b v + rest, where only u and v hold the variable, and its maximum is known."""
    g, x, signs = goal.objective, name(variable), goal.region.signs
    parts = terms.collect(g, variable)
    if all(terms.is_polynomial(part) for part in terms.subterms([g]) if variable in part.names):
        curvature = derivative(slope := derivative(g, variable), variable)
        need(variable not in curvature.names, _UNKNOWN_FORM)
        taylor = {ONE: g, x: slope, power(x, 2): mul(terms.HALF, curvature)}  # nothing need be multiplied out
        parts = {key: terms.substitute(each, {variable: ZERO}) for key, each in taylor.items()}
    rest, smaller = parts.pop(ONE, ZERO), _without(goal.region, variable)
    need(len(parts) == 2, _UNKNOWN_FORM)
    for (u, a), (v, b) in permutations(parts.items()):
        if v is power(u, 2) and signs(b) == NEGATIVE:
            return [Goal(smaller, goal.bound, add(rest, divide(power(a, 2), mul(number(-4), b))))]
        if u.op == v.op == "log" and add(*u.args, *v.args) is ONE and signs(a) == signs(b) == POSITIVE:  # Gibbs
            own, other, both = (mul(each, logarithm(each, goal.region)) for each in (a, b, add(a, b)))
            return [Goal(smaller, goal.bound, add(rest, own, other, negate(both)))]
        base, exponent = terms.as_power(v)
        if u.op == "log" and u.args[0] is base and signs(a := divide(a, number(exponent))) == POSITIVE:
            if signs(b) == NEGATIVE:  # a log v + b v <= a log(-a / b) - a
                logs = logarithm(a, goal.region), negate(logarithm(negate(b), goal.region))
                return [Goal(smaller, goal.bound, add(rest, mul(a, add(*logs, MINUS_ONE))))]
            if goal.bound is not None:  # the same bound, solved for b
                least = mul(a, terms.exp(add(divide(subtract(rest, goal.bound), a), MINUS_ONE)))
                return [Goal(smaller, ZERO, add(b, least))]
    raise Unproved(_UNKNOWN_FORM)


def majorant(goal: Goal, formula: Tree, scale: Tree) -> list[Goal]:
    """If m (g - h) <= 0 for some m > 0, then g is at most h."""
    above, factor = defined(formula, goal.region), defined(scale, goal.region)
    need(goal.region.signs(factor) == POSITIVE, "the scale may not be positive")
    excess = terms.times_each(factor, subtract(goal.objective, above))
    return [Goal(goal.region, ZERO, excess), replace(goal, objective=above)]


def remainder(goal: Goal, formula: Tree, variable: str, order: fmpq, new: str) -> list[Goal]:
    """If u vanishes to order k at x = 0, it is y x^k, where y is a value of its k-th derivative over k! (Taylor)."""
    part, span, box = defined(formula, goal.region), goal.span(variable), goal.region.box
    need(new not in box and order in range(10), "the new variable must not exist, and the order be from 0 to 9")
    closure, end = (Region({**box, variable: Span(ZERO.data, upper)}) for upper in (span.upper, ZERO.data))
    need(span.lower == 0 and closure.is_regular(part, ANALYTIC), "the formula is not seen to be smooth down to 0")
    last, product = part, mul(name(new), power(name(variable), order))
    for k in range(int(order.p)):
        need(rewritten(last, "simplify", end) is ZERO, "the formula is not seen to vanish to that order")
        last = divide(derivative(last, variable), number(k + 1))
    lower, upper = map(rational, closure.range(last))
    objective = terms.transform(goal.objective, terms.rebuild, {part: product})
    return [Goal(goal.region.with_span(new, Span(lower, upper)), goal.bound, objective)]


def exponentiate(goal: Goal) -> list[Goal]:
    """k + c log u <= bound says that u is at most, or at least, exp((bound - k) / c)."""
    varying = [part for part in summands(goal.objective) if part.names]
    weight, rest = terms.split(varying[0] if len(varying) == 1 else ONE)
    side = {POSITIVE: ONE, NEGATIVE: MINUS_ONE}.get(goal.region.signs(weight))
    if rest.op != "log" or side is None or goal.bound is None:
        raise Unproved("the objective is no multiple of one logarithm")
    bound = terms.exp(divide(subtract(goal.bound, subtract(goal.objective, varying[0])), weight))
    return [Goal(goal.region, mul(side, bound), mul(side, rest.args[0]))]


def multipliers(goal: Goal, pairs: Sequence[tuple[Tree, Tree]]) -> list[Goal]:
    """Lagrange: each multiplier times its constraint is added, and the constraints are dropped."""
    return [Goal(goal.region.hull, goal.bound, add(goal.objective, products(goal.region, pairs)[0]))]


def slope_signs(term: Term, variable: str, scale: Term, hull: Region) -> int:
    """The signs of a derivative, found after it is multiplied through by a positive `scale`."""
    slope, scale = derivative(term, variable), scale if hull.signs(scale) == POSITIVE else ONE
    return hull.signs(terms.times_each(scale, slope))


def monotone(goal: Goal, variable: str, side: Side, scale: Tree) -> list[Goal]:
    """The objective never falls towards one end of a variable, and is continuous up to it: it is greatest there."""
    span, hull, g = goal.span(variable), goal.region.hull, goal.objective
    end, wrong = (span.lower, POSITIVE) if side == "lower" else (span.upper, NEGATIVE)
    need(end is not None and hull.is_regular(g, LIPSCHITZ), "that end is infinite, or the objective may not be smooth")
    face = Region({**hull.box, variable: Span(end, end)}, _without(goal.region, variable).constraints)
    need(span.holds(end) or face.is_regular(g, CONTINUOUS), "the objective may lack a value at that end")
    need(not slope_signs(g, variable, defined(scale, hull), hull) & wrong, "the slope may have the wrong sign")
    return [replace(goal, region=face)]


ALL = rewrite, solve, change, periodic, eliminate, majorant, remainder, exponentiate, multipliers, monotone
