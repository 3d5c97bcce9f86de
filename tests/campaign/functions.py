"""Tame likelihoods with awkward functions of their parameters to profile: ones that turn, jump or have poles."""

from fractions import Fraction

from tests.campaign.trees import ALWAYS, add, div, exp, interval, log, mul, neg, power, sub, tree


def _small(rng):
    return Fraction(rng.randint(-4, 4), 2)


def _line(rng, names):
    return add(*[mul(rng.choice([1, 1, -1, 2]), name) for name in names], _small(rng))


def log_likelihood(rng, names):
    """Falling functions of each parameter and of their combinations, so that few profiles have a closed form."""
    shapes = [lambda u: tree("cosh", u)] * 3 + [lambda u: power(u, 2)] * 2 + [lambda u: tree("abs", u)]
    terms = [rng.choice(shapes[:5])(sub(name, _small(rng))) for name in names]
    shapes.append(lambda u: mul(3, log(add(1, power(u, 2)))))
    terms += [rng.choice(shapes)(_line(rng, names)) for _ in range(rng.randint(len(names) > 1, 2))]
    return mul(rng.choice([-1, -1, -3, Fraction(-1, 10)]), add(*terms))


def domain(rng):
    lower = _small(rng) - 1
    sides = [
        interval(lower, lower + rng.choice([1, 2, 4]), rng.choice(["[]", "[]", "()"])),
        interval(lower, None, "()"),
    ]
    return rng.choice([interval(None, None)] * 2 + sides)


def condition(rng, names):
    x, y, size = names[0], names[-1], Fraction(rng.randint(1, 6), 4)
    curved = rng.choice([power(x, 2), power(x, 2), add(power(x, 2), power(y, 2)), mul(x, y)])
    return tree(rng.choice(["<=", ">=", "<"]), curved, size) if rng.random() < 0.3 else ALWAYS


def subject(rng, names):
    x, y = names[0], names[-1]
    u = rng.choice([x, sub(x, _small(rng)), _line(rng, names)])
    of_one = [
        tree(rng.choice(["cos", "sin", "abs", "sign", "cosh"]), u),
        power(u, rng.choice([2, -1, -2])),
        add(u, power(u, rng.choice([-1, -3]))),
        sub(power(u, 3), u),
        mul(u, exp(neg(power(u, 2)))),
        tree("min", u, _small(rng)),
    ]
    of_two = [x, x, x, div(y, x), div(y, sub(x, _small(rng))), mul(x, y), add(power(x, 2), power(y, 2))]
    of_two += [tree("max", x, y), add(exp(x), y), sub(power(x, 2), y), add(tree("abs", x), y)]
    return rng.choice(of_two if x != y and rng.random() < 0.7 else of_one)


def steps(rng, names):
    """A sum of many piecewise terms, which may add up to the highest peak far from the others."""
    x, centre = names[0], rng.choice([3, 10, 100, 100, 400])
    bump = exp(neg(power(div(sub(x, centre), rng.choice([Fraction(centre, 2), 2])), 2)))
    branch = rng.choice([bump, bump, 1, div(x, add(1, power(x, 2)))])
    first, count = centre - rng.randint(0, 12), rng.randint(5, 12)
    terms = [tree("piecewise", branch, tree(">", x, first + k), 0, ALWAYS) for k in range(count)]
    sinusoid = rng.choice([power(tree("cos", x), 2), add(2, tree("sin", x)), 1])
    return mul(
        add(*terms, div(rng.randint(1, 6), add(1, power(x, 2)))), sinusoid, *[exp(neg(power(y, 2))) for y in names[1:]]
    )
