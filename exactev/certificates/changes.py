"""Changes of variable and eliminations that may make a goal concave, or smaller."""

from collections.abc import Iterator
from math import lcm

from exactev.certificates.ascent import live_constraints
from exactev.certificates.leaves import Step
from exactev.certificates.text import term_text
from exactev.checker.bounds import variables_of
from exactev.checker.functions import derivative
from exactev.checker.goals import Goal
from exactev.checker.region import NULL, POSITIVE, Span
from exactev.checker.terms import ONE, ZERO, Term, as_power, collect, divide, name, subterms
from exactev.checker.words import name_text

DISTRIBUTE, EXPAND, DENOMINATORS, SIMPLIFY = (
    ["rewrite", identity] for identity in ("distribute", "expand", "denominators", "simplify")
)
_MOST_RIDGES = 8


def fresh(goal: Goal, old: str, mark: str) -> str:
    new = f"{old[:50]}_{mark}"
    return fresh(goal, old, mark + "_") if new in goal.region.box else new


def _change(goal: Goal, old: str, mark: str, forward: str, back: str, other: str = "") -> Step:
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
            yield [_change(goal, x, "log", "log({x})", "exp({y})"), SIMPLIFY]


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
        changes = [_change(goal, x, "scaled", "{x}*{z}", "{y}/{z}", factor) for x in movable if x in beside - {old}]
        return [*changes, DENOMINATORS, DISTRIBUTE]

    for s in positive:
        if beside := _beside(g, s, -1):
            for forward, back in (("1/{x}", "1/{y}"), ("1/sqrt({x})", "1/{y}^2")):
                inverse = _change(goal, s, "inverse", forward, back)
                yield [inverse, *scaled(beside, s, inverse[2])]
        elif (beside := _beside(g, s, 1)) - {s}:
            yield scaled(beside, s, s)
    for s in positive:
        yield [_change(goal, s, "log", "log({x})", "exp({y})"), SIMPLIFY]


def ridges(goal: Goal) -> Iterator[list[Step]]:
    """A product or a sum of several variables becomes a variable, in case the objective depends on it alone."""
    joints = [part for part in subterms([goal.objective]) if part.op in ("add", "mul") and len(part.names) > 1]
    for joint in [part for part in joints if part is not goal.objective][
        : _MOST_RIDGES * (len(joints) <= _MOST_RIDGES)
    ]:
        for x in sorted(joint.names):
            parts = collect(joint, x)
            slope, offset = parts.pop(name(x), ZERO), parts.pop(ONE, ZERO)
            if not parts:
                new = fresh(goal, x, "joint")
                back = f"({name_text(new)} - ({term_text(offset)}))/({term_text(slope)})"
                yield [["change", x, new, term_text(joint), back], DISTRIBUTE]
                break


def periods(goal: Goal) -> Iterator[list[Step]]:
    """The least common multiple of the waves' periods, where their frequencies are commensurate."""
    waves = [part for part in subterms([goal.objective, *goal.region.constraints]) if part.op in ("sin", "cos")]
    for x in (x for x in goal.region.free if goal.span(x) == Span()):
        rates = [derivative(wave.args[0], x) for wave in waves if x in wave.names]
        ratios = [divide(rate, rates[0]) for rate in rates if rates[0] is not ZERO and not rate.names]
        if ratios and all(ratio.op == "number" for ratio in ratios):
            yield [["periodic", x, f"abs({lcm(*[int(r.data.q) for r in ratios])}*2*pi/({term_text(rates[0])}))"]]


def eliminations(goal: Goal) -> Iterator[list[Step]]:
    """Scales first, and variables that constraints hold last. A variable inside a function of more is never one."""
    held = {x for constraint in live_constraints(goal.region) for x in constraint.names}
    inner = [part for part in subterms([goal.objective]) if _hides_variables(part)]
    variables = [x for x in variables_of(goal) if not any(x in part.names for part in inner)]
    variables.sort(key=lambda x: (x in held, x not in _positive(goal)))
    for rewrites in ([], [DISTRIBUTE], [EXPAND], [DENOMINATORS, EXPAND]):
        for x in variables:  # expanding costs intervals more than a bounded variable does
            if EXPAND not in rewrites or None in (goal.span(x).lower, goal.span(x).upper):
                yield [*rewrites, ["eliminate", x]]


def _hides_variables(term: Term) -> bool:
    if term.op in ("add", "mul", "name") or (term.op == "pow" and term.data in (2, -1)):
        return False
    return term.op not in ("log", "pow") or len(term.names) > 1
