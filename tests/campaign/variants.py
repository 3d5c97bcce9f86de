"""The same problem in other coordinates, which must have the same suprema."""

from dataclasses import replace
from fractions import Fraction

from tests.campaign.formulas import rational, tiny
from tests.campaign.trees import ALWAYS, add, div, exp, interval, log, mul, neg, power, sub, substitute, tree

_LINE = interval(None, None)


def _change(rng, name, domain):
    """A formula for the old parameter, and a domain of the new one that it maps onto all values that are needed."""
    if domain[0] == "..":
        return rng.choice([sub(name, rng.choice([1, 7, 10**9])), neg(name)]), tree("..", None, None)
    changes = [
        (sub(name, rng.choice([rational(rng), 1 / tiny(rng)])), _LINE),
        (mul(rng.choice([Fraction(-1), Fraction(3, 7), tiny(rng), 1 / tiny(rng)]), name), _LINE),
        rng.choice([(power(name, 3), _LINE), (log(name), interval(0, None, "()")), (tree("sinh", name), _LINE)]),
    ]
    if domain[:2] == ("()", 0):
        changes += [(exp(name), _LINE), (div(1, name), interval(0, None, "()"))]
    return rng.choice(changes)


def variant(rng, problem):
    """The new problem, and the logarithm of the constant that its likelihood was multiplied by."""
    name = rng.choice(list(problem.space))
    old, domain = _change(rng, name, problem.space[name])
    inside = tree("in", name, problem.space[name])
    where = inside if problem.where == ALWAYS else tree("and", inside, problem.where)
    gain = rng.choice([0, 0, 1, -2000, 10**6])
    formula = problem.formula
    if gain:
        formula = add(formula, gain) if problem.is_log else mul(exp(gain), formula)
    parts = {
        "formula": formula,
        "where": where,
        "first": problem.first,
        "second": problem.second,
        "given": problem.given,
    }
    space = dict(reversed((problem.space | {name: domain}).items()))
    return replace(problem, space=space, **{key: substitute(part, {name: old}) for key, part in parts.items()}), gain
