"""The problem that a seed and an index stand for."""

import random
from dataclasses import dataclass
from fractions import Fraction

from tests.campaign import densities, functions
from tests.campaign.corners import Corners
from tests.campaign.formulas import Formulas, proportion, rational, tiny
from tests.campaign.samples import Sample
from tests.campaign.spelling import text
from tests.campaign.trees import ALWAYS, MINUS_INFINITY, PI, RELATIONS, add, div, interval, log, mul, power, sub, tree

STYLES = {"densities": 30, "mixture": 7, "regression": 10, "arbitrary": 33, "peaks": 5, "corners": 15}
TIMETABLE = {3: "functions", 5: "steps", 8: "samples", 9: "functions", 13: "functions", 18: "samples"}  # of each 20
_BRACKETS = ["[]", "[]", "()", "[)", "(]"]
_ORDERS = ["<", "<=", ">", ">="]


@dataclass(frozen=True)
class Problem:
    style: str
    formula: tuple
    is_log: bool
    space: dict
    where: tuple
    first: tuple  # H1
    second: tuple | None  # H2, or None for the complement
    given: tuple
    subject: object = None  # a function whose set and profile are asked for
    sample: Sample | None = None

    @property
    def region(self):
        return ("and", *[("in", name, domain) for name, domain in self.space.items()], self.where)

    def source(self):
        """Python for the likelihood."""
        space = {name: text(domain) for name, domain in self.space.items()}
        where = "" if self.where == ALWAYS else f", where={text(self.where)!r}"
        return f"Likelihood{'.from_log' * self.is_log}({text(self.formula)!r}, {space}{where})"


def _spot(rng, role):
    """A number in the role's range; now and then irrational, or a hair from a round one."""
    value = proportion(rng) if role == "unit" else rational(rng, 0 if role == "positive" else -4, 4)
    luck = rng.random()
    if luck < 0.05:
        return rng.choice([div(PI, 4), div(1, tree("sqrt", 2)), log(2)])
    if luck < 0.1:
        return value + tiny(rng) * rng.choice([1, -1] if value else [1])
    return Fraction(rng.choice([0, 1])) if luck < 0.2 else value


def _bounded(rng, role):
    lower = (
        proportion(rng) / 2 if role == "unit" else rational(rng, 0, 2) if role == "positive" else rational(rng, -6, 1)
    )
    width = Fraction(1, 2) if role == "unit" else rng.choice([1, 2, 5, 10, 10, 1000, rational(rng, 1, 6)])
    return interval(lower, lower + width, rng.choice(_BRACKETS))


def _domain(rng, role, style):
    luck = rng.random() / (3 if style == "corners" and rng.random() < 0.3 else 1)  # low is discrete, or in parts
    lowest = None if role == "any" else 0
    whole = interval(
        lowest, 1 if role == "unit" else None, rng.choice(_BRACKETS if role == "unit" else ["()", "()", "[]"])
    )
    if luck < 0.06:
        return tree("{}", *dict.fromkeys(_spot(rng, role) for _ in range(rng.randint(2, 5))))
    if luck < 0.18 and role != "unit":
        start = rng.choice([None, -3, 0] if role == "any" else [1, 1, 2])
        return tree("..", start, rng.choice([None, None, 6, 40, 10**6]))
    if luck < 0.24:
        return rng.choice(
            [tree("\\", whole, tree("{}", _spot(rng, role))), tree("∪", _bounded(rng, role), _bounded(rng, role))]
        )
    return _bounded(rng, role) if luck < 0.45 else whole


def _set(rng, role):
    return rng.choice(
        [
            lambda: _bounded(rng, role),
            lambda: interval(_spot(rng, role), None, rng.choice(_BRACKETS)),
            lambda: tree("{}", *[_spot(rng, role) for _ in range(rng.randint(1, 3))]),
            lambda: tree("..", rng.choice([None, 0, 1]), rng.choice([None, 3, 50])),
            lambda: tree(rng.choice("∪∩\\"), _bounded(rng, role), _bounded(rng, role)),
        ]
    )()


def _of_one(rng, roles):
    x = rng.choice(list(roles))
    spot = _spot(rng, roles[x])
    return rng.choice(
        [lambda: tree(rng.choice(_ORDERS), x, spot)] * 6
        + [lambda: tree("in", x, _set(rng, roles[x]))] * 3
        + [
            lambda: tree(rng.choice(["=", "=", "!="]), x, spot),
            lambda: tree(rng.choice(RELATIONS), tree("abs", sub(x, spot)), proportion(rng)),
            lambda: Formulas(rng, {x: roles[x]}).relation(1),
            lambda: rng.choice([tree("whole", div(x, 2)), tree("whole", mul(3, x)), tree("<", power(x, 2), 2)]),
        ]
    )()


def _of_several(rng, roles):
    x, y = rng.sample(list(roles), 2)
    op, spot = rng.choice([*_ORDERS, *_ORDERS, "=", "="]), _spot(rng, roles[x])
    odds = div(mul(x, sub(1, y)), mul(y, sub(1, x))) if roles[x] == roles[y] == "unit" else mul(x, y)
    left, right = rng.choice(
        [
            (x, y),
            (x, y),
            (sub(x, y), spot),
            (add(*[mul(rational(rng) or 1, name) for name in roles]), spot),
            (div(x, y), rational(rng, 0, 3)),
            (odds, rational(rng, 0, 3)),
            (add(power(sub(x, spot), 2), power(y, 2)), rational(rng, 0, 2)),
            (y, power(x, 2)),
            (Formulas(rng, roles).any(1), spot),
        ]
    )
    return tree(op, left, right)


def _hypothesis(rng, roles, depth=2):
    if depth and rng.random() < 0.2:
        parts = [_hypothesis(rng, roles, depth - 1) for _ in range(2)]
        return rng.choice([tree("and", *parts), tree("or", *parts), tree("and", parts[0], tree("not", parts[1]))])
    return (_of_several if len(roles) > 1 and rng.random() < 0.55 else _of_one)(rng, roles)


def _logarithm(node):
    """log f as a person would expand it."""
    op, *args = node if isinstance(node, tuple) else (None,)
    if op in ("*", "/"):
        return (add if op == "*" else sub)(*map(_logarithm, args))
    if op == "piecewise":
        return tree(op, *[arg if place % 2 else _logarithm(arg) for place, arg in enumerate(args)])
    if op == "^":
        return mul(args[1], log(args[0]))
    return (
        args[0]
        if op == "exp"
        else tree("loggamma", *args)
        if op == "gamma"
        else MINUS_INFINITY
        if node == 0
        else log(node)
    )


def _formula(rng, style, roles, is_log):
    formulas = Formulas(rng, roles)
    if style == "arbitrary":
        part = formulas.any if is_log else formulas.positive
        return (add if is_log else mul)(
            *[part(rng.choice([1, 2, 2, 3]) - (len(roles) > 1)) for _ in range(rng.choice([1, 2]) + (len(roles) > 1))]
        )
    makers = {
        "densities": densities.product_of_densities,
        "mixture": densities.mixture,
        "regression": densities.regression,
    }
    shapes = {"peaks": formulas.peaks, "corners": Corners(rng, roles).formula}
    formula = shapes[style]() if style in shapes else mul(*makers[style](rng, roles))
    return _logarithm(formula) if is_log else formula


def _special(rng, style, count):
    names = list("xyz"[:count])
    roles = dict.fromkeys(names, "any")
    if style == "functions":
        formula, space = functions.log_likelihood(rng, names), {name: functions.domain(rng) for name in names}
        cuts = rng.sample([functions.condition(rng, names), ALWAYS], 2)
        first, subject = tree(">", "x", rational(rng)), functions.subject(rng, names)
        return Problem(style, formula, True, space, cuts[0], first, None, cuts[1], subject)
    sample = Sample.drawn(rng, count) if style == "samples" else None
    roles = sample.roles if sample else roles | {"x": rng.choice(["any", "positive"])}
    space = {name: interval(None if role == "any" else 0, None, "()") for name, role in roles.items()}
    name = rng.choice(list(roles))
    first = tree(rng.choice(_ORDERS), name, rational(rng, 0, 8) if sample else _spot(rng, roles[name]))
    formula = sample.formula() if sample else functions.steps(rng, names)
    return Problem(style, formula, False, space, ALWAYS, first, None, ALWAYS, sample=sample)


def generate(seed, index, parameters=None, style=None):
    """`parameters` and `style` are drawn too, unless they are given."""
    rng = random.Random(f"{seed}/{index}")
    count = rng.choices([1, 2, 3], [6, 3, 1])[0]
    style = style or TIMETABLE.get(index % 20)
    if style in TIMETABLE.values():
        return _special(rng, style, parameters or rng.choices([1, 2, 3], [4, 5, 1])[0])
    style = style or rng.choices(list(STYLES), list(STYLES.values()))[0]
    choices = ["any", "any", "any", "positive"] if style == "regression" else ["unit", "positive", "any"]
    roles = {name: rng.choice(choices) for name in "xyz"[: parameters or count]}
    is_log = rng.random() < 0.25
    return Problem(
        style,
        _formula(rng, style, roles, is_log),
        is_log,
        {name: _domain(rng, role, style) for name, role in roles.items()},
        _of_several(rng, roles) if len(roles) > 1 and rng.random() < 0.12 else ALWAYS,
        Corners(rng, roles).hypothesis() if style == "corners" else _hypothesis(rng, roles),
        _hypothesis(rng, roles) if rng.random() < 0.15 else None,
        _hypothesis(rng, roles, 0) if rng.random() < 0.08 else ALWAYS,
    )
