"""Random smooth formulas over a column of data, and their values in Arb."""

from contextlib import suppress

from flint import arb, fmpq

from exactev.budget import precision
from exactev.formula.algebra import NoValue, add, exp, log, mul, power, scale, total
from exactev.formula.evaluate import ball
from exactev.formula.functions import apply
from exactev.formula.graph import ONE, Column, Node, name, number

NAMES = ("a", "b", "c")
DATA = Node("column", (), Column(fmpq(k, 2) for k in (-3, 0, 1, 2, 7)))
FUNCTIONS = ("softplus", "logerfc", "asinh", "cosh", "sinh", "atan", "tanh", "sin", "sigmoid")


def coefficient(rng):
    return fmpq(rng.choice([-3, -2, -1, -1, 1, 1, 2, 5]), rng.choice([1, 1, 2, 3]))


def positive(rng, depth):
    inner = formula(rng, depth - 1)
    forms = (
        exp(inner),
        add(ONE, power(inner, 2)),
        add(exp(inner), exp(formula(rng, depth - 1))),
        apply("softplus", inner),
    )
    return rng.choice([*forms, add(power(DATA, 2), exp(inner)), total(exp(inner), 5)])


def formula(rng, depth):
    if depth <= 0:
        variable = name(rng.choice(NAMES))
        return rng.choice([variable, exp(variable), exp(scale(-1, variable)), add(DATA, variable), mul(DATA, variable)])
    kind = rng.randrange(9)
    if kind < 2:
        return add(
            scale(coefficient(rng), formula(rng, depth - 1)), formula(rng, depth - 1), number(rng.randint(-1, 1))
        )
    if kind < 4:
        return mul(formula(rng, depth - 1), formula(rng, depth - 1))
    if kind == 4:
        return power(formula(rng, depth - 1), rng.choice([2, 2, 3, -1, -2]))
    if kind == 5:
        return apply(rng.choice(FUNCTIONS), formula(rng, depth - 1))
    base = positive(rng, depth)
    special = [apply("polygamma", base, data=0), apply("log_besseli", ONE, base)]
    return rng.choice([log(base), log(base), power(base, coefficient(rng)), apply("loggamma", base), base, *special])


def objective(rng, depth=2):
    """A total of a few terms, some of them squares."""
    while True:
        with suppress(NoValue):
            terms = [scale(coefficient(rng), formula(rng, depth)) for _ in range(rng.randint(0, 2))]
            squares = [scale(-1, power(formula(rng, depth), 2)) for _ in range(rng.randint(0, 2))]
            squares += [
                scale(-1, power(add(DATA, mul(formula(rng, 0), power(add(formula(rng, 0), ONE), -1))), 2))
            ] * rng.randrange(2)
            if (found := total(add(*terms, *squares), 5)).names:
                return found


def value_at(node, point, bits=400):
    with precision(bits):
        return ball(node, dict(zip(NAMES, map(arb, point), strict=True)))
