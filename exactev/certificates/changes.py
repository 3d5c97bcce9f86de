"""Changes of variable and eliminations that may make a goal concave, or smaller."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from math import lcm

from flint import arb, fmpq

from exactev.certificates.ascent import live_constraints
from exactev.certificates.leaves import Step, follow
from exactev.certificates.text import number_text, rounded, term_text, unit_below
from exactev.checker.bounds import variables_of
from exactev.checker.errors import Empty
from exactev.checker.functions import call, derivative
from exactev.checker.goals import Goal
from exactev.checker.region import NULL, POSITIVE, Span
from exactev.checker.terms import (
    ONE,
    ZERO,
    Term,
    as_power,
    collect,
    divide,
    factors,
    is_polynomial,
    name,
    negate,
    number,
    split,
    substitute,
    subterms,
    summands,
)
from exactev.checker.words import name_text

DISTRIBUTE, EXPAND, DENOMINATORS, DOMINANT, SIMPLIFY = (
    ["rewrite", identity] for identity in ("distribute", "expand", "denominators", "dominant", "simplify")
)
_MOST_RIDGES, _MOST_GROWTHS, _MOST_FACTORS = 8, 1000, 16


def fresh(goal: Goal, old: str, mark: str) -> str:
    new = f"{old[:50]}_{mark}"
    return fresh(goal, old, mark + "_") if new in goal.region.box else new


def change_step(goal: Goal, old: str, mark: str, forward: str, back: str, other: str = "") -> Step:
    """The formulas have x for the old variable, y for the new one, and z for another."""
    new = fresh(goal, old, mark)
    names = {"x": name_text(old), "y": name_text(new), "z": name_text(other or old)}
    return ["change", old, new, forward.format(**names), back.format(**names)]


def is_linear(term: Term) -> bool:
    return not any(derivative(term, x).names for x in term.names)


def equations(goal: Goal) -> Iterator[list[Step]]:
    for term, signs in goal.region.constraints.items():
        for x in reversed(goal.region.free) if signs == NULL else ():
            if x in term.names:
                yield [["solve", x, term_text(term)], SIMPLIFY]


def _users(term: Term, variable: str) -> list[Term]:
    """The subterms that take the variable itself as an argument."""
    return [part for part in subterms([term]) if name(variable) in part.args]


def _positive(goal: Goal) -> list[str]:
    return [x for x in variables_of(goal) if goal.region.signs(name(x)) == POSITIVE and not goal.span(x).whole]


def logarithms(goal: Goal) -> Iterator[list[Step]]:
    """For a variable that the objective has only through its logarithm."""
    for x in _positive(goal):
        if all(user.op == "log" for user in _users(goal.objective, x)):
            yield [change_step(goal, x, "log", "log({x})", "exp({y})"), SIMPLIFY]


def tighter_forms(goal: Goal) -> Iterator[list[Step]]:
    """Intervals may lose less on x^k exp(-x) in log x, and on sums of exponentials once each is over its largest."""
    products = (part for part in subterms([goal.objective]) if part.op == "mul")
    growing = [part for part in products if any(factor.op == "exp" for factor in part.args)]
    if growing:
        yield [DOMINANT]
    powered = {factor.args[0] for part in growing for factor in part.args if factor.op == "pow"}
    if logged := [x for x in _positive(goal) if name(x) in powered and goal.span(x).lower]:
        yield [*[change_step(goal, x, "log", "log({x})", "exp({y})") for x in logged], SIMPLIFY]


def _beside(term: Term, variable: str, side: int) -> set[str]:
    """The variables in products that have a positive (1) or negative (-1) power of this one."""
    products = (part for part in subterms([term]) if part.op == "mul")
    powers = ((each, *as_power(factor)) for each in products for factor in each.args)
    return {x for each, base, exponent in powers if base is name(variable) and exponent * side > 0 for x in each.names}


def towards_concavity(goal: Goal) -> Iterator[list[Step]]:
    """A log-concave density is concave in 1/scale and location/scale; and so in a shape c and c log(scale)."""
    g, positive = goal.objective, _positive(goal)
    movable = [x for x in variables_of(goal) if not goal.span(x).whole]

    def scaled(beside: set[str], old: str, factor: str) -> list[Step]:
        changes = [change_step(goal, x, "scaled", "{x}*{z}", "{y}/{z}", factor) for x in movable if x in beside - {old}]
        return [*changes, DENOMINATORS, DISTRIBUTE]

    for s in positive:
        if beside := _beside(g, s, -1):
            for forward, back in (("1/{x}", "1/{y}"), ("1/sqrt({x})", "1/{y}^2")):
                inverse = change_step(goal, s, "inverse", forward, back)
                yield [inverse, *scaled(beside, s, inverse[2])]
        elif (beside := _beside(g, s, 1)) - {s}:
            yield scaled(beside, s, s)
    for s in positive:
        yield [change_step(goal, s, "log", "log({x})", "exp({y})"), SIMPLIFY]


def ridges(goal: Goal) -> Iterator[list[Step]]:
    """A product or a sum of several variables becomes a variable, in case the objective depends on it alone."""
    joints = [part for part in subterms([goal.objective]) if part.op in ("add", "mul") and len(part.names) > 1]
    for joint in joints if len(joints) <= _MOST_RIDGES else ():
        if joint is not goal.objective and (change := as_variable(goal, joint)):
            yield [change, DISTRIBUTE]


def as_variable(goal: Goal, joint: Term) -> Step | None:
    """A term takes the place of a variable in which it is linear."""
    for x in sorted(joint.names):
        parts = collect(joint, x)
        slope, offset = parts.pop(name(x), ZERO), parts.pop(ONE, ZERO)
        if not parts:
            new = fresh(goal, x, "joint")
            return [
                "change",
                x,
                new,
                term_text(joint),
                f"({name_text(new)} - ({term_text(offset)}))/({term_text(slope)})",
            ]
    return None


def periods(goal: Goal) -> Iterator[list[Step]]:
    """The least common multiple of the sinusoids' periods, where their frequencies are commensurate."""
    sinusoids = [part for part in subterms([goal.objective, *goal.region.constraints]) if part.op in ("sin", "cos")]
    for x in (x for x in goal.region.free if goal.span(x) == Span()):
        rates = [derivative(sinusoid.args[0], x) for sinusoid in sinusoids if x in sinusoid.names]
        ratios = [divide(rate, rates[0]) for rate in rates if rates[0] is not ZERO and not rate.names]
        if ratios and all(ratio.op == "number" for ratio in ratios):
            yield [["periodic", x, f"abs({lcm(*[int(r.data.q) for r in ratios])}*2*pi/({term_text(rates[0])}))"]]


def eliminations(goal: Goal) -> Iterator[list[Step]]:
    """Scales first, and variables that constraints hold last. A variable inside a function of more is never one."""
    held = {x for constraint in live_constraints(goal.region) for x in constraint.names}
    inner = [part for part in subterms([goal.objective]) if _hides_variables(part)]
    variables = [x for x in variables_of(goal) if not any(x in part.names for part in inner)]
    variables.sort(key=lambda x: (x in held, x not in _positive(goal)))
    squared = {x for part in subterms([goal.objective]) if part.op == "pow" and part.args[0].args for x in part.names}
    for rewrites in ([], [DISTRIBUTE], [EXPAND], [DENOMINATORS, EXPAND]):
        for x in variables:  # multiplying out costs intervals more than a bounded variable does
            expands = EXPAND in rewrites or (x in squared and is_quadratic(goal.objective, x))
            if not expands or None in (goal.span(x).lower, goal.span(x).upper):
                yield [*rewrites, ["eliminate", x]]


def profiles(goal: Goal, x: str) -> Iterator[list[Step]]:
    """Ways to eliminate a variable: as it is, and in coordinates that give it a form which the checker knows."""
    last: Step = ["eliminate", x]
    yield [last]
    if is_quadratic(goal.objective, x):
        yield [DOMINANT, last]
        yield [DISTRIBUTE, DOMINANT, DOMINANT, last]
        if change := _normalised(goal, x):
            yield [change, EXPAND, ["eliminate", change[2]]]
        return
    yield [DISTRIBUTE, last]
    if change := _as_power(goal, x):
        yield [change, SIMPLIFY, DISTRIBUTE, ["eliminate", change[2]]]
    if ratios := common_scale(goal, x):
        yield [*ratios, DISTRIBUTE, last]
    if origin := _common_origin(goal, x):
        yield [DENOMINATORS, origin, SIMPLIFY, DISTRIBUTE, last]
    inverse = change_step(goal, x, "inverse", "1/{x}", "1/{y}")
    yield [inverse, DENOMINATORS, ["eliminate", inverse[2]]]
    if ratios:  # the reciprocal of a common scale may be an amplitude
        yield [EXPAND, *ratios[:-1], inverse, DENOMINATORS, ["eliminate", inverse[2]]]
    yield [DENOMINATORS, DISTRIBUTE, last]
    yield [EXPAND, last]
    yield [DENOMINATORS, EXPAND, last]


def centred(goal: Goal, x: str, centre: arb, profiled: Sequence[str]) -> Iterator[list[Step]]:
    """The top of a parabola cancels less when it is measured from nearby; but in a tail the cancellation would grow."""
    spans = [goal.span(y) for y in variables_of(goal) if y not in profiled]
    is_bounded = all(None not in (span.lower, span.upper) for span in spans)
    if is_bounded and 1e-30 < abs(centre) < 1e30 and is_quadratic(goal.objective, x):
        near = number_text(rounded(centre, unit_below(abs(centre) / 1000)))
        shift = change_step(goal, x, "centred", f"{{x}} - ({near})", f"{{y}} + ({near})")
        yield [shift, ["eliminate", shift[2]]]


def _root(term: Term, x: str) -> Term | None:
    """Where a term that is linear in x is 0."""
    slope = derivative(term, x)
    if slope is ZERO or x in slope.names or not all(is_polynomial(u) for u in subterms([term]) if x in u.names):
        return None
    return negate(divide(substitute(term, {x: ZERO}), slope))


def straightened(goal: Goal, x: str) -> Iterator[list[Step]]:
    """A constraint x >= c u becomes an end of the box, once x is measured in units of u."""
    roots = filter(None, (_root(constraint, x) for constraint in live_constraints(goal.region)))
    for unit in list(dict.fromkeys(split(root)[1] for root in roots if root.names))[:_MOST_RIDGES]:
        new, text = fresh(goal, x, "units"), term_text(unit)
        yield [["change", x, new, f"{name_text(x)}/({text})", f"{name_text(new)}*({text})"], SIMPLIFY]


def hidden_kinks(goal: Goal, x: str) -> list[fmpq]:
    """The values of x inside its span at which an absolute value turns, whatever the other variables in it are."""
    span, found = goal.region.box.get(x, Span()), set()
    for inner in (part.args[0] for part in subterms([goal.objective]) if part.op == "abs" and len(part.names) > 1):
        with suppress(Empty):
            root = _root(inner, x) or name(x)
            first, second = (substitute(root, dict.fromkeys(root.names - {x}, number(k))) for k in (2, 3))
            if first is second and first.op == "number" and span.holds(first.data):
                found.add(first.data)
    return sorted(found - {span.lower, span.upper})


def is_unwieldy(term: Term) -> bool:
    """An elimination that is solved for its coefficient may leave a product over the rows, whose Hessian is cubic."""
    return any(len(factors(part)) > _MOST_FACTORS for part in summands(term))


def is_quadratic(term: Term, x: str) -> bool:
    if not all(is_polynomial(part) for part in subterms([term]) if x in part.names):
        return False
    curvature = derivative(derivative(term, x), x)
    return curvature is not ZERO and x not in curvature.names


def _normalised(goal: Goal, x: str) -> Step | None:
    """A coefficient is scaled by the largest of the exponentials that it multiplies, so that they have limits."""
    products = [part for part in subterms([goal.objective]) if part.op == "mul" and name(x) in part.args]
    growths = list(dict.fromkeys(factor for part in products for factor in part.args if factor.op == "exp"))
    for size in growths if len(growths) < _MOST_GROWTHS else ():
        if all(goal.region.range(divide(other, size))[1] <= 1 for other in growths):
            new, unit = fresh(goal, x, "scaled"), term_text(size)
            return ["change", x, new, f"{name_text(x)}*{unit}", f"{name_text(new)}/{unit}"]
    return None


def _as_power(goal: Goal, x: str) -> Step | None:
    """exp(c x) or x^c becomes the variable, if that is how every exponential holds x."""
    exponents = [part.args[0] for part in subterms([goal.objective]) if part.op == "exp" and x in part.names]
    for inner, back in ((call("log", name(x)), "exp(log({y})/({c}))"), (name(x), "log({y})/({c})")):
        rates = {divide(derivative(each, x), derivative(inner, x)) for each in exponents}
        if len(rates) == 1 and x not in (rate := rates.pop()).names:
            new, c = fresh(goal, x, "power"), term_text(rate)
            return ["change", x, new, f"exp(({c})*{term_text(inner)})", back.format(y=name_text(new), c=c)]
    return None


def common_scale(goal: Goal, x: str) -> list[Step]:
    """The variables that are added to x are measured in units of it."""
    sums = [part for part in subterms([goal.objective]) if part.op == "add" and x in part.names and is_linear(part)]
    others = sorted({y for part in sums for y in part.names} - {x}) if x in _positive(goal) else []
    return [*[change_step(goal, y, "ratio", "{x}/{z}", "{y}*{z}", x) for y in others], DOMINANT] * bool(others)


def _common_origin(goal: Goal, x: str) -> Step | None:
    """Where x shifts another variable alike in every row, as a scale moves a support, that one takes it in."""
    cleared = follow(goal, [DENOMINATORS])
    sums = [part for part in subterms([cleared.objective]) if part.op == "add" and x in part.names] if cleared else []
    linear = [part for part in sums if is_linear(part)]
    for y in sorted(linear[0].names - {x}) if linear else ():
        if all(y in part.names for part in linear):
            rates = {divide(derivative(part, x), derivative(part, y)) for part in linear}
            if len(rates) == 1:
                shift = f"({term_text(rates.pop())})*{{z}}"
                return change_step(goal, y, "origin", f"{{x}} + {shift}", f"{{y}} - {shift}", x)
    return None


def _hides_variables(term: Term) -> bool:
    if term.op in ("add", "mul", "name") or (term.op == "pow" and term.data in (2, -1)):
        return False
    return term.op not in ("log", "pow") or len(term.names) > 1
