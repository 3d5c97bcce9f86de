"""Likelihoods as statisticians write them: products, mixtures and regressions of the usual densities."""

from fractions import Fraction

from tests.campaign.formulas import proportion, rational
from tests.campaign.trees import ALWAYS, add, cases, div, exp, log, mul, neg, power, sub, tree


def _normal(y, mean, scale):
    return div(exp(neg(div(power(sub(y, mean), 2), mul(2, power(scale, 2))))), scale)


def _student(freedom):
    def density(y, centre, scale):
        spread = add(1, div(power(div(sub(y, centre), scale), 2), freedom))
        return div(power(spread, Fraction(-freedom - 1, 2)), scale)

    return density


def _weibull(y, shape, scale):
    return mul(div(shape, scale), power(div(y, scale), sub(shape, 1)), exp(neg(power(div(y, scale), shape))))


def _gamma(y, shape, rate):
    return div(mul(power(rate, shape), power(y, sub(shape, 1)), exp(neg(mul(rate, y)))), tree("gamma", shape))


def _beta(y, a, b):
    return div(mul(power(y, sub(a, 1)), power(1 - y, sub(b, 1))), tree("beta", a, b))


def _binomial(counts, p):
    return mul(power(p, counts[0]), power(sub(1, p), counts[1]))


def _linkage(counts, p):
    return mul(power(add(2, p), counts[0] + 1), _binomial(counts, p))


def _trinomial(counts, p, q):
    return mul(_binomial(counts, p), power(sub(1, mul(p, q)), 2), power(q, counts[1] + 1))


def _unknown_trials(y, extra, p):
    return mul(tree("binomial", add(extra, y), y), power(p, y), power(sub(1, p), extra))


def _recapture(y, unseen):
    total = add(unseen, y + 12)
    return div(tree("binomial", sub(total, 7), y + 1), tree("binomial", total, y + 3))


# name: (kind of observation, role of each argument, density)
FAMILIES = {
    "binomial": ("counts", ["unit"], _binomial),
    "bernoulli": ("counts", ["unit"], _binomial),
    "linkage": ("counts", ["unit"], _linkage),
    "trinomial": ("counts", ["unit", "unit"], _trinomial),
    "poisson": ("count", ["positive"], lambda y, rate: mul(power(rate, y), exp(neg(rate)))),
    "trials": ("count", ["positive", "unit"], _unknown_trials),
    "recapture": ("count", ["positive"], _recapture),
    "negative binomial": (
        "count",
        ["positive", "unit"],
        lambda y, r, p: mul(tree("rf", r, y), power(p, r), power(sub(1, p), y)),
    ),
    "normal": ("any", ["any", "positive"], _normal),
    "gauss": ("any", ["any", "positive"], _normal),
    "cauchy": ("any", ["any", "positive"], _student(1)),
    "student": ("any", ["any", "positive"], _student(4)),
    "laplace": ("any", ["any", "positive"], lambda y, m, s: div(exp(neg(div(tree("abs", sub(y, m)), s))), s)),
    "logistic": ("any", ["any", "positive"], lambda y, m, s: div(power(tree("sech", div(sub(y, m), s)), 2), s)),
    "gumbel": ("any", ["any", "positive"], lambda y, m, s: div(exp(sub(div(sub(m, y), s), exp(div(sub(m, y), s)))), s)),
    "von Mises": ("any", ["any"], lambda y, m: exp(mul(2, tree("cos", sub(y, m))))),
    "exponential": ("positive", ["positive"], lambda y, rate: mul(rate, exp(neg(mul(rate, y))))),
    "shifted": (
        "positive",
        ["any", "positive"],
        lambda y, m, r: cases(mul(r, exp(mul(r, sub(m, y)))), tree("<=", m, y), 0, ALWAYS),
    ),
    "lognormal": ("positive", ["any", "positive"], lambda y, m, s: _normal(log(y), m, s)),
    "uniform": ("positive", ["positive"], lambda y, top: cases(div(1, top), tree(">=", top, y), 0, ALWAYS)),
    "pareto": (
        "positive",
        ["positive", "positive"],
        lambda y, a, m: cases(mul(a, power(div(m, y), a)), tree("<", m, y), 0, ALWAYS),
    ),
    "gamma": ("positive", ["positive", "positive"], _gamma),
    "weibull": ("positive", ["positive", "positive"], _weibull),
    "beta": ("unit", ["positive", "positive"], _beta),
}
_FITS = {"unit": ("unit",), "positive": ("positive",), "any": ("any", "positive")}


def _datum(rng, kind):
    if kind in ("count", "counts"):
        scale = 10 ** rng.choice([0] * 8 + [2, 6, 12]) if kind == "counts" else 1
        counts = [Fraction(rng.randint(0, 9 * scale)) for _ in range(2)]
        return counts if kind == "counts" else counts[0]
    return proportion(rng) if kind == "unit" else rational(rng) if kind == "any" else rational(rng, 0, 5) or Fraction(1)


def _sample(rng, family, arguments, most):
    kind, _, density = family
    return [density(_datum(rng, kind), *arguments()) for _ in range(rng.randint(1, 2 if kind == "counts" else most))]


def _arguments(rng, family, roles, wanted):
    """Each slot takes a parameter that fits it, those in `wanted` first, or else a constant."""
    arguments = []
    for slot in family[1]:
        fitting = [name for name in roles if roles[name] in _FITS[slot] and name not in arguments]
        fresh = [name for name in fitting if name in wanted]
        shared = fitting if rng.random() < 0.6 else []
        arguments.append(rng.choice(fresh or shared or [_datum(rng, slot)]))
    return arguments


def product_of_densities(rng, roles):
    factors, wanted = [], set(roles)
    while wanted or rng.random() < 0.15:
        family = rng.choice(list(FAMILIES.values()))
        arguments = _arguments(rng, family, roles, wanted)
        if set(arguments) & (wanted or set(roles)):
            factors += _sample(rng, family, arguments.copy, rng.choice([5, 5, 5, 5, 20]))
            wanted -= set(arguments)
    return factors


def mixture(rng, roles):
    family = FAMILIES[rng.choice(["normal", "normal", "cauchy", "poisson", "exponential", "binomial", "laplace"])]
    weight = next((name for name in roles if roles[name] == "unit"), proportion(rng))
    others = {name: role for name, role in roles.items() if name != weight}
    first = _arguments(rng, family, others, set(others))
    second = _arguments(rng, family, others, set(others) - set(first))

    def density(y):
        return add(mul(weight, family[2](y, *first)), mul(sub(1, weight), family[2](y, *second)))

    return _sample(rng, (family[0], None, density), list, 5)


def regression(rng, roles):
    family, link = rng.choice(
        [
            ("binomial", lambda z: div(1, add(1, exp(neg(z))))),
            ("binomial", lambda z: div(exp(z), add(1, exp(z)))),
            ("binomial", lambda z: div(add(1, tree("erf", z)), 2)),
            ("binomial", lambda z: sub(1, exp(neg(exp(z))))),
            ("poisson", exp),
            ("exponential", exp),
            ("normal", lambda z: z),
            ("normal", exp),
            ("cauchy", lambda z: z),
            ("laplace", lambda z: z),
        ]
    )
    kind, slots, density = FAMILIES[family]
    names = list(roles)
    rest = [Fraction(1)] * (len(slots) - 1)
    if rest and len(names) > 1 and roles[names[-1]] == "positive":
        rest = [names.pop()]
    binary = kind == "counts" and rng.random() < 0.5

    def row():
        predictor = add(names[0], *[mul(rational(rng, -2, 2), name) for name in names[1:]])
        y = rng.sample([0, 1], 2) if binary else _datum(rng, kind)
        return density(y, link(predictor if names[1:] else mul(rational(rng, -2, 2) or 1, names[0])), *rest)

    return [row() for _ in range(rng.randint(len(roles), 6))]
