"""Arbitrary formulas over the whole grammar. Arguments are kept inside each function's domain, but for a few."""

from fractions import Fraction

from tests.campaign.trees import ALWAYS, INDEX, PI, add, cases, div, exp, mul, neg, power, sub, tree

_OF_ANY = [
    "sin",
    "cos",
    "atan",
    "tanh",
    "sinh",
    "cosh",
    "asinh",
    "erf",
    "erfc",
    "abs",
    "cbrt",
    "sinc",
    "sech",
    "expm1",
    "acot",
    "sign",
    "Heaviside",
    "exp",
]
_OF_POSITIVE = [
    "log",
    "log",
    "log",
    "sqrt",
    "sqrt",
    "log1p",
    "log2",
    "log10",
    "gamma",
    "loggamma",
    "factorial",
    "csch",
    "coth",
    "acsch",
]
_OF_UNIT = ["asin", "acos", "atanh", "asech", "tan", "sec", "csc", "cot"]
_OF_LARGE = ["acosh", "asec", "acsc", "acoth"]
_UNGUARDED = 0.04


def rational(rng, low=-4, high=4):
    denominator = rng.choice([1, 1, 1, 2, 2, 3, 4, 5, 10, 100])
    return Fraction(rng.randint(low * denominator, high * denominator), denominator)


def tiny(rng):
    return Fraction(1, 10 ** rng.choice([3, 6, 9, 12, 17, 20, 25]))


def positive_constant(rng):
    luck = rng.random()
    if luck < 0.04:
        return tiny(rng) ** rng.choice([1, -1])
    if luck < 0.1:
        return rng.choice([PI, tree("sqrt", 2), exp(1), tree("log", 3), tree("LambertW", 1)])
    return rational(rng, 0, 4) or Fraction(1)


def proportion(rng):
    denominator = rng.choice([2, 3, 4, 5, 10, 100])
    return Fraction(rng.randint(1, denominator - 1), denominator)


class Formulas:
    """`roles` gives each parameter's range: "unit", "positive" or "any"."""

    def __init__(self, rng, roles):
        self.rng, self.roles = rng, roles

    def parameter(self, *roles):
        names = [name for name, role in self.roles.items() if not roles or role in roles]
        return self.rng.choice(names) if names else None

    def _one_of(self, *makers):
        return self.rng.choice(makers)()

    def linear(self):
        x, rng = self.parameter(), self.rng
        return self._one_of(
            lambda: x,
            lambda: x,
            lambda: sub(x, rational(rng)),
            lambda: mul(positive_constant(rng), x),
            lambda: add(mul(rational(rng) or 1, x), rational(rng)),
            lambda: add(x, mul(rational(rng) or 1, self.parameter())),
        )

    def polynomial(self):
        x = self.parameter()
        degree = self.rng.randint(2, 4)
        terms = [mul(rational(self.rng) or 1, power(x, k) if k > 1 else self.parameter()) for k in range(1, degree + 1)]
        return add(rational(self.rng), *terms)

    def relation(self, depth=0):
        return tree(self.rng.choice(["<", "<=", ">", ">="]), self.any(depth), rational(self.rng, -1, 2))

    def any(self, depth):
        if depth <= 0:
            return self.linear()
        rng, inner = self.rng, lambda: self.any(depth - self.rng.choice([1, 1, 2]))
        return self._one_of(
            lambda: add(inner(), inner()),
            lambda: sub(inner(), inner()),
            lambda: mul(inner(), inner()),
            lambda: div(inner(), self.positive(depth - 1)),
            lambda: neg(self.positive(depth)),
            lambda: power(inner(), rng.randint(2, 4)),
            self.polynomial,
            lambda: tree(rng.choice(_OF_ANY), inner()),
            lambda: tree(rng.choice(_OF_ANY), inner()),
            lambda: tree(rng.choice(_OF_POSITIVE), self.positive(depth - 1)),
            lambda: self._rare(depth, inner),
        )

    def _rare(self, depth, inner):
        rng = self.rng
        return self._one_of(
            lambda: tree(rng.choice(_OF_UNIT), self.unit(depth - 1)),
            lambda: tree(rng.choice(_OF_LARGE), add(1, self.positive(depth - 1))),
            lambda: tree(rng.choice(["min", "max"]), inner(), inner()),
            lambda: cases(inner(), self.relation(), inner(), ALWAYS),
            lambda: tree("atan2", inner(), inner()),
            lambda: tree(rng.choice(["binomial", "rf", "ff"]), inner(), rng.randint(2, 4)),
            lambda: tree("Sum", div(tree("cos", mul(INDEX, self.linear())), INDEX), 1, rng.randint(2, 4)),
            lambda: tree("Product", sub(self.linear(), INDEX), 0, rng.randint(1, 3)),
        )

    def positive(self, depth):
        rng = self.rng
        if rng.random() < _UNGUARDED:
            return self.any(depth)
        if depth <= 0:
            x = self.parameter("unit", "positive")
            if x and rng.random() < 0.8:
                return rng.choice([x, x, add(x, positive_constant(rng)), mul(positive_constant(rng), x)])
            return add(rng.choice([power(self.linear(), 2), tree("abs", self.linear())]), positive_constant(rng))
        inner = lambda: self.positive(depth - rng.choice([1, 1, 2]))  # noqa: E731
        return self._one_of(
            lambda: add(inner(), inner()),
            lambda: mul(inner(), inner()),
            lambda: div(inner(), inner()),
            lambda: power(inner(), rational(rng, -3, 3) or 2),
            lambda: exp(self.any(depth - 1)),
            lambda: exp(neg(inner())),
            lambda: add(power(self.any(depth - 1), 2), rng.choice([0, 1, positive_constant(rng)])),
            lambda: tree("abs", self.any(depth - 1)),
            lambda: self.unit(depth),
            lambda: self._rare_positive(depth, inner),
        )

    def _rare_positive(self, depth, inner):
        rng = self.rng
        return self._one_of(
            lambda: power(inner(), self.any(depth - 2)),
            lambda: add(rng.choice([1, 2]), tree(rng.choice(["sin", "cos", "tanh", "erf"]), self.any(depth - 1))),
            lambda: tree(rng.choice(["sqrt", "log1p", "gamma", "cosh", "erfc", "atan"]), inner()),
            lambda: tree(rng.choice(["min", "max", "beta"]), inner(), inner()),
            lambda: tree("max", 0, self.any(depth - 1)),
            lambda: cases(inner(), self.relation(depth - 1), rng.choice([0, 1, inner()]), ALWAYS),
            lambda: tree("Sum", div(power(self.positive(0), INDEX), tree("factorial", INDEX)), 0, rng.randint(2, 5)),
        )

    def unit(self, depth):
        x = self.parameter("unit")
        if x and (depth <= 0 or self.rng.random() < 0.3):
            return self.rng.choice([x, sub(1, x), mul(x, sub(1, self.parameter("unit")))])
        return self._one_of(
            lambda: div(1, add(1, self.positive(depth - 1))),
            lambda: div(1, add(1, exp(self.any(depth - 1)))),
            lambda: exp(neg(power(self.any(depth - 1), 2))),
            lambda: power(tree("sin", self.any(depth - 1)), 2),
        )

    def peaks(self):
        """Two peaks whose heights are equal or nearly so, or one of which is very narrow."""
        rng = self.rng
        shape = rng.choice([lambda z: exp(neg(z)), lambda z: div(1, add(1, z)), lambda z: tree("max", 0, sub(1, z))])

        def peak(width):
            centres = {x: proportion(rng) if role == "unit" else rational(rng, 0, 4) for x, role in self.roles.items()}
            return shape(add(*[power(div(sub(x, centre), width), 2) for x, centre in centres.items()]))

        width = proportion(rng)
        height = 1 + rng.choice([0, 1, -1]) * tiny(rng)
        return tree(rng.choice(["+", "+", "max"]), peak(width), mul(height, peak(rng.choice([width, tiny(rng)]))))
