"""sympy.stats variables. Their densities mostly leave out the support, so it is taken from the distribution."""

from collections.abc import Callable, Sequence
from operator import attrgetter
from typing import Any

import sympy
from sympy.stats.rv import RandomSymbol

from exactev.errors import InvalidInput
from exactev.formula import stated
from exactev.formula.graph import ZERO, number
from exactev.models.continuous import supported
from exactev.models.model import holds
from exactev.models.sample import Sample
from exactev.reading import Reading, read_formula
from exactev.reading.inputs import read_membership

_CORRECTED_SUPPORTS: dict[str, Callable[[Any], Any]] = {  # for each of these sympy 1.14 says [0, oo)
    "KumaraswamyDistribution": lambda _: sympy.Interval(0, 1),
    "FrechetDistribution": lambda frechet: sympy.Interval.open(frechet.m, sympy.oo),
    "DavisDistribution": lambda davis: sympy.Interval.open(davis.mu, sympy.oo),
}


def random_likelihood(variable: Any, key: str, names: Sequence[str]) -> Callable[[Sample], Reading]:
    """What states the likelihood of a sample, whose column is `key`."""
    space = variable.pspace if isinstance(variable, RandomSymbol) else None
    distribution = getattr(space, "distribution", None)
    if space is None or distribution is None or not (space.is_Continuous or space.is_Discrete or space.is_Finite):
        raise InvalidInput(
            "give one plain sympy.stats variable: for a function of one, sympy loses the support; "
            "write its density as a formula, with support="
        )
    if any(isinstance(part, RandomSymbol) for part in sympy.preorder_traversal(distribution)):
        raise InvalidInput("a parameter of this variable is itself random; write its density as a formula")
    members = _CORRECTED_SUPPORTS.get(type(distribution).__name__, attrgetter("set"))(distribution)
    inside = read_membership(members, key, names).node
    if space.is_Continuous:
        density = read_formula(distribution.pdf(sympy.Symbol(key, real=True)), [*names, key])
        return lambda sample: Reading(
            supported(sample.throughout(inside), sample.product(density.node)), density.assumptions
        )

    def state(sample: Sample) -> Reading:
        possible = sample.throughout(inside)
        if not possible.names and not holds(possible):
            return Reading(ZERO)
        tally, denominator = sample.tally(key), sample[key].denominator
        masses = [read_formula(_mass(space, sympy.Rational(x, denominator)), names) for (x,), _ in tally]
        factors = [stated.power(mass.node, number(count)) for mass, (_, count) in zip(masses, tally, strict=True)]
        assumptions = dict.fromkeys(found for mass in masses for found in mass.assumptions)
        return Reading(supported(possible, stated.mul(*factors)), tuple(assumptions))

    return state


def _mass(space: Any, value: Any) -> Any:
    """At a number, since at a symbol sympy decides from its assumptions whether it is whole."""
    mass = (space.distribution.pmf if space.is_Finite else space.distribution.pdf)(value)
    return mass(value) if isinstance(mass, sympy.Lambda) else mass
