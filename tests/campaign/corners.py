"""Small formulas and conditions whose zeros, poles, kinks and ties all fall on the same few points."""

from fractions import Fraction

from tests.campaign.trees import ALWAYS, RELATIONS, add, cases, div, exp, log, mul, neg, power, sub, tree

_LEVELS = [Fraction(0), Fraction(0), Fraction(1), Fraction(1), Fraction(1, 2), Fraction(2), Fraction(-1)]


class Corners:
    def __init__(self, rng, roles):
        self.rng, self.roles = rng, roles

    def _names(self, *roles):
        names = [name for name, role in self.roles.items() if not roles or role in roles]
        return self.rng.choices(names, k=2) if names else (None, None)

    def signed(self):
        rng, (x, y), size = self.rng, self._names(), self.size(0)
        level = rng.choice(_LEVELS)
        simple = [x, sub(x, level), sub(x, y), sub(add(x, y), level), sub(mul(x, y), level), sub(y, power(x, 2))]
        curved = [div(x, size), log(size), mul(x, log(size)), sub(size, self.size(0)), add(power(x, 3), x, y)]
        return rng.choice(rng.choice([simple, simple, curved, [sub(tree(rng.choice(["sinh", "atan", "exp"]), x), y)]]))

    def size(self, depth):
        """A formula that is not negative."""
        rng, (x, y), (p, q) = self.rng, self._names(), self._names("unit", "positive")
        if depth == 0:
            squares = [power(sub(x, rng.choice(_LEVELS)), 2), add(power(x, 2), power(y, 2)), tree("abs", sub(x, 1))]
            return rng.choice([p, p, p, add(p, q), mul(p, q), add(p, 1)] if p and rng.random() < 0.7 else squares)
        a, b, signed = self.size(depth - 1), self.size(0), self.signed()
        return rng.choice(
            [
                *[a, mul(a, b), div(a, add(a, b)), div(1, add(1, a)), tree("sqrt", a), power(a, b), tree("min", a, b)],
                *[
                    exp(neg(a)),
                    exp(neg(div(a, b))),
                    exp(signed),
                    exp(neg(power(signed, 2))),
                    exp(neg(power(signed, 2))),
                ],
                *[exp(neg(tree("abs", signed))), tree("max", 0, signed), tree("min", 1, a), tree("atan", div(1, a))],
                *[tree("Heaviside", signed), cases(a, self.relation(), rng.choice([0, 1, b]), ALWAYS)],
                *[div(1, tree("gamma", add(a, 1))), mul(power(a, 2), exp(neg(a)))],
            ]
        )

    def _concave_term(self):
        rng, (x, y), (p, _) = self.rng, self._names(), self._names("unit", "positive")
        line = sub(rng.choice([x, neg(x), sub(x, y), add(x, y), add(x, mul(2, y))]), rng.choice([*_LEVELS, 3]))
        convex = [power(line, 2), power(line, 2), exp(line), tree("cosh", line), log(add(1, exp(line))), line]
        at_zero = [power(p, Fraction(3, 2)), mul(p, log(p)), neg(log(add(1, p))), neg(tree("sqrt", p))] if p else []
        return neg(rng.choice([*convex, tree("abs", line), *at_zero]))

    def formula(self):
        if self.rng.random() < 0.35:
            return exp(add(*[self._concave_term() for _ in range(len(self.roles) + self.rng.randint(0, 2))]))
        return mul(*[self.size(self.rng.choice([1, 1, 2])) for _ in range(self.rng.randint(1, len(self.roles) + 1))])

    def relation(self):
        rng = self.rng
        other = self.size(0) if rng.random() < 0.2 else rng.choice(_LEVELS)
        return tree(rng.choice([*RELATIONS, "<", ">="]), self.signed(), other)

    def hypothesis(self):
        op = self.rng.choice([None, None, None, "and", "or"])
        return tree(op, self.relation(), self.relation()) if op else self.relation()
