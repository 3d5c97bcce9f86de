"""Rates of growth as X -> oo: products of powers of X, log X, log log X, ... and of exponentials of large monomials."""

from __future__ import annotations

from functools import lru_cache
from weakref import WeakValueDictionary

from flint import fmpq

from exactev.asymptotics.coefficients import NOUGHT, UNITY, Coefficient, add_up, times
from exactev.errors import Unable
from exactev.formula.graph import Node

DEPTHS = 6  # X and five iterated logarithms
_CACHED = 4096


class Monomial:
    """A product of bases to exact exponents. A base is a depth d, for log applied d times to X, or m, for exp(m).

    Monomials are interned, so they hash by identity. Two may still be equal, as exp(X log 6) and
    exp(X (log 2 + log 3)) are: only an `Order` tells. `rank` sorts those that are rational powers of depths.
    """

    __slots__ = ("__weakref__", "depth", "exponents", "rank")

    def __init__(self, exponents: dict[int | Monomial, Coefficient]) -> None:
        self.exponents = exponents
        plain = all(isinstance(base, int) and not isinstance(exponent, Node) for base, exponent in exponents.items())
        self.rank = tuple([exponents.get(depth, NOUGHT) for depth in range(DEPTHS)]) if plain else None
        is_logarithm = self.rank is not None and list(exponents.values()) == [UNITY]
        self.depth: int | None = self.rank.index(UNITY) if self.rank and is_logarithm else None


Terms = dict[Monomial, Coefficient]
_interned: WeakValueDictionary[frozenset[tuple[int | Monomial, Coefficient]], Monomial] = WeakValueDictionary()


def _monomial(exponents: dict[int | Monomial, Coefficient]) -> Monomial:
    exponents = {base: exponent for base, exponent in exponents.items() if exponent}
    key = frozenset(exponents.items())
    return _interned.get(key) or _interned.setdefault(key, Monomial(exponents))


UNIT = _monomial({})
LOGARITHMS = [_monomial({depth: UNITY}) for depth in range(DEPTHS)]
X = LOGARITHMS[0]
RECIPROCAL = _monomial({0: -UNITY})


@lru_cache(_CACHED)
def product(left: Monomial, right: Monomial) -> Monomial:
    exponents = dict(left.exponents)
    for base, exponent in right.exponents.items():
        exponents[base] = add_up((exponents[base], exponent)) if base in exponents else exponent
    return _monomial(exponents)


@lru_cache(_CACHED)
def _power(monomial: Monomial, numerator: int, denominator: int) -> Monomial:
    factor = fmpq(numerator, denominator)
    return _monomial({base: times(factor, exponent) for base, exponent in monomial.exponents.items()})


def power(monomial: Monomial, exponent: fmpq | int) -> Monomial:
    return _power(monomial, int(exponent.numerator), int(exponent.denominator))  # an fmpq is slow to hash


@lru_cache(_CACHED)
def quotient(left: Monomial, right: Monomial) -> Monomial:
    return product(left, power(right, -1))


def exponential(large: Terms) -> Monomial:
    """exp of a sum of terms whose monomials tend to infinity."""
    return _monomial({(term.depth - 1 if term.depth else term): factor for term, factor in large.items()})


def logarithm(monomial: Monomial) -> Terms:
    """The inverse of `exponential`."""
    if DEPTHS - 1 in monomial.exponents:
        raise Unable("logarithms are nested too deeply for a series")
    return {LOGARITHMS[base + 1] if isinstance(base, int) else base: e for base, e in monomial.exponents.items()}
