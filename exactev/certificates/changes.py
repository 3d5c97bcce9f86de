"""Changes of variable and eliminations that may make a goal concave, or smaller."""

from collections.abc import Iterator

from exactev.certificates.ascent import live_constraints
from exactev.certificates.leaves import Step
from exactev.certificates.text import name_text, term_text
from exactev.checker.bounds import variables_of
from exactev.checker.goals import Goal
from exactev.checker.region import NULL, POSITIVE
from exactev.checker.terms import Term, as_power, name, subterms

DISTRIBUTE, EXPAND, DENOMINATORS, SIMPLIFY = (
    ["rewrite", identity] for identity in ("distribute", "expand", "denominators", "simplify")
)


def fresh(goal: Goal, old: str, mark: str) -> str:
    new = f"{old[:50]}_{mark}"
    return fresh(goal, old, mark + "_") if new in goal.region.box else new


def _change(goal: Goal, old: str, mark: str, forward: str, back: str, other: str = "") -> Step:
    """The formulas have x for the old variable, y for the new one, and z for another."""
    new = fresh(goal, old, mark)
    names = {"x": name_text(old), "y": name_text(new), "z": name_text(other or old)}
    return ["change", old, new, forward.format(**names), back.format(**names)]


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


def _beside(term: Term, marks: set[Term]) -> set[str]:
    """The variables in products that have one of these factors."""
    products = [part for part in subterms([term]) if part.op == "mul" and marks.intersection(part.args)]
    return {x for product in products for x in product.names}


def towards_concavity(goal: Goal) -> Iterator[list[Step]]:
    g, positive, variables = goal.objective, _positive(goal), variables_of(goal)
    parts = subterms([g])
    for s in positive:
        inverses = {part for part in parts if as_power(part)[0] is name(s) and as_power(part)[1] < 0}
        locations = [x for x in variables if x in _beside(g, inverses) and x != s and not goal.span(x).whole]
        if inverses:  # a scale: a log-concave density is concave in 1/s and location/s; or a variance
            for forward, back in (("1/{x}", "1/{y}"), ("1/sqrt({x})", "1/{y}^2"))[: 1 + bool(locations)]:
                steps = [_change(goal, s, "inverse", forward, back)]
                steps += [_change(goal, x, "scaled", "{x}*{z}", "{y}/{z}", steps[0][2]) for x in locations]
                yield [*steps, DENOMINATORS, DISTRIBUTE]
        exponents = [part.args[0] for part in parts if part.op == "exp" and s in part.names]
        for c in (c for c in positive if c != s and any(name(c) in map(_base, subterms([each])) for each in exponents)):
            yield [_change(goal, s, "log", "{z}*log({x})", "exp({y}/{z})", c), SIMPLIFY, DISTRIBUTE]  # (x/s)^c
    for s in positive:
        yield [_change(goal, s, "log", "log({x})", "exp({y})"), SIMPLIFY]


def _base(term: Term) -> Term:
    return as_power(term)[0]


def ridges(goal: Goal) -> Iterator[list[Step]]:
    """Where the objective has a variable only through one product or sum, that becomes the variable."""
    for x in variables_of(goal):
        (user, *others) = _users(goal.objective, x) or [name(x)]
        if not others and user.op in ("add", "mul") and len(user.names) > 1 and user is not goal.objective:
            rest = [each for each in user.args if each is not name(x)]
            if not any(x in each.names for each in rest):
                joined = (" + " if user.op == "add" else "*").join(f"({term_text(each)})" for each in rest)
                new = fresh(goal, x, "joint")
                back = f"{name_text(new)} {'-' if user.op == 'add' else '/'} ({joined})"
                yield [["change", x, new, term_text(user), back], SIMPLIFY]


def eliminations(goal: Goal) -> Iterator[list[Step]]:
    """Scales first, and variables that constraints hold last."""
    held = {x for constraint in live_constraints(goal.region) for x in constraint.names}
    variables = sorted(variables_of(goal), key=lambda x: (x in held, x not in _positive(goal)))
    for rewrites in ([], [DISTRIBUTE], [EXPAND]):
        for x in variables:
            yield [*rewrites, ["eliminate", x]]
