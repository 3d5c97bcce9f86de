"""A sample from a family, some of whose parameters are held, and the other routes by which it can be stated."""

from dataclasses import dataclass
from fractions import Fraction

from exactev import Likelihood, models
from tests.campaign.spelling import text
from tests.campaign.sympy_forms import sympy_formula
from tests.campaign.trees import ALWAYS, PI, add, cases, div, exp, mul, neg, power, sub, substitute, tree

_DATUM = "datum"


def _standard(location, scale):
    return div(sub(_DATUM, location), scale)


# The density, and the role of each parameter. A family that `models` has goes by that name.
FAMILIES = {
    "normal": (
        div(exp(div(power(_standard("mu", "sigma"), 2), -2)), mul("sigma", tree("sqrt", mul(2, PI)))),
        {"mu": "any", "sigma": "positive"},
    ),
    "laplace": (
        div(exp(neg(tree("abs", _standard("loc", "scale")))), mul(2, "scale")),
        {"loc": "any", "scale": "positive"},
    ),
    "cauchy": (
        div(1, mul(PI, "scale", add(1, power(_standard("loc", "scale"), 2)))),
        {"loc": "any", "scale": "positive"},
    ),
    # Holding a at 1 settles the cases, and leaves a density without the datum.
    "power": (
        cases(div(1, "t"), tree("=", "a", 1), div(mul("a", power(_DATUM, sub("a", 1))), power("t", "a")), ALWAYS),
        {"t": "positive", "a": "positive"},
    ),
}


@dataclass(frozen=True)
class Sample:
    family: str
    data: tuple
    held: tuple  # pairs of a name and its value

    @staticmethod
    def drawn(rng, count):
        """With so many free parameters."""
        family = rng.choice(list(FAMILIES))
        data = tuple(Fraction(rng.randint(1, 24), 4) for _ in range(rng.choice([3, 4, 5, 9])))
        held = rng.sample(list(FAMILIES[family][1]), max(0, 2 - count))
        return Sample(family, data, tuple((name, Fraction(rng.choice([1, 1, 2]))) for name in held))

    @property
    def roles(self):
        return {name: role for name, role in FAMILIES[self.family][1].items() if name not in dict(self.held)}

    def formula(self):
        """The product, written out."""
        density = FAMILIES[self.family][0]
        if self.family == "power":
            density = cases(density, tree("<=", _DATUM, "t"), 0, ALWAYS)
        return mul(*[substitute(density, {_DATUM: x, **dict(self.held)}) for x in self.data])

    def routes(self, space, timeout):
        """Ways to build the same likelihood, by name."""
        density, roles = FAMILIES[self.family]
        options = dict(self.held) | {"timeout": timeout}
        whole = {name: "reals" if role == "any" else "(0, oo)" for name, role in roles.items()}
        support = {"support": "[0, t]"} if self.family == "power" else {}
        found = {
            "sympy": lambda: Likelihood(sympy_formula(self.formula()), space, timeout=timeout),
            "iid": lambda: models.iid(text(density), self.data, whole, variable=_DATUM, **support, **options),
        }
        if not support:
            found["model"] = lambda: getattr(models, self.family)(self.data, **options)
        return found
