"""Priors: point masses, a density in one parameter, or a mixture of both."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from exactev.errors import InvalidInput
from exactev.evidence import Value
from exactev.evidence.immutable import Immutable
from exactev.formula import algebra, stated
from exactev.formula.graph import MINUS_ONE, ONE, TRUE, TWO, ZERO, Node, name
from exactev.formula.rewrite import restate, substitute
from exactev.reading import Reading, read_formula
from exactev.reading.names import shorten
from exactev.writing.text import to_text

_X = name("x")


@dataclass(frozen=True)
class _Shape:
    """A named density, written in x, which stands for whatever the likelihood calls its parameter."""

    formula: Node

    def __str__(self) -> str:
        return to_text(self.formula)


class Prior(Immutable):
    """`points` maps points to masses, or lists (point, mass) pairs. `density` is a formula in the parameter.

    The density is needed only up to a constant: on the likelihood's space it gets the mass that the points leave.
    """

    def __init__(self, points: Any = None, *, density: Any = None) -> None:
        self.points = tuple((point, _mass(point, mass)) for point, mass in _pairs(points))
        self.density = density
        total = Value(algebra.add(*[mass.node for _, mass in self.points]))
        if density is None and total != 1:
            raise InvalidInput(
                f'the masses sum to {total}, not 1; write a fraction as text ("1/3"), or give a density for the rest'
            )
        if density is not None and total >= 1:
            raise InvalidInput(f"the point masses sum to {total}, which leaves nothing for the density; lower them")
        self.density_mass = 1 - total

    @classmethod
    def uniform(cls, lower: Any, upper: Any, *, points: Any = None) -> Prior:
        start = _finite("lower", lower)
        _positive("upper - lower", Value(_finite("upper", upper)) - Value(start))
        return cls._on(ONE, points, stated.at_most(start, _X), stated.at_most(_X, _finite("upper", upper)))

    @classmethod
    def beta(cls, a: Any, b: Any, *, points: Any = None) -> Prior:
        shape = stated.mul(_below(_X, _positive("a", a)), _below(stated.subtract(ONE, _X), _positive("b", b)))
        return cls._on(shape, points, stated.less(ZERO, _X), stated.less(_X, ONE))

    @classmethod
    def gamma(cls, shape: Any, *, rate: Any = None, scale: Any = None, points: Any = None) -> Prior:
        if (rate is None) == (scale is None):
            raise InvalidInput("a gamma prior needs one of rate= and scale=")
        decay = _positive("rate", rate) if scale is None else stated.divide(ONE, _positive("scale", scale))
        formula = stated.mul(_below(_X, _positive("shape", shape)), stated.exp(stated.mul(MINUS_ONE, decay, _X)))
        return cls._on(formula, points, stated.less(ZERO, _X))

    @classmethod
    def normal(cls, mean: Any, sd: Any, *, points: Any = None) -> Prior:
        return cls._on(stated.exp(stated.negate(stated.divide(_squared(mean, sd, "sd"), TWO))), points)

    @classmethod
    def cauchy(cls, loc: Any, scale: Any, *, points: Any = None) -> Prior:
        return cls._on(stated.divide(ONE, stated.add(ONE, _squared(loc, scale, "scale"))), points)

    @classmethod
    def _on(cls, formula: Node, points: Any, *support: Node) -> Prior:
        if support:
            formula = stated.piecewise((stated.all_of(*support), formula), (TRUE, ZERO))
        return cls(points, density=_Shape(formula))

    def density_in(self, parameter: str) -> Reading:
        """The density, up to a constant, as a stated formula."""
        if isinstance(self.density, _Shape):
            return Reading(substitute(self.density.formula, {_X.data: name(parameter)}, build=restate))
        return read_formula(self.density, [parameter])

    def __repr__(self) -> str:
        parts = [f"{to_text(mass.node)} at {point!r}" for point, mass in self.points]
        if self.density is not None:
            parts.append(f"{to_text(self.density_mass.node)} spread as {self.density}")
        return f"Prior({', '.join(parts)})"


def _pairs(points: Any) -> list[tuple[Any, Any]]:
    pairs = [] if points is None else list(points.items()) if isinstance(points, Mapping) else points
    if not isinstance(pairs, list | tuple) or not all(isinstance(p, list | tuple) and len(p) == 2 for p in pairs):
        raise InvalidInput('points maps each point to its mass, as in {"1/2": "1/2"}; give a formula as density=')
    return [(point, mass) for point, mass in pairs]


def _mass(point: Any, given: Any) -> Value:
    what = f"the mass at {shorten(repr(point))}"
    mass = Value(_finite(what, given))
    if mass < 0:
        raise InvalidInput(f"{what} is {mass}, which is negative; use 0 or more")
    return mass


def _finite(what: str, given: Any) -> Node:
    try:
        node = Value(given).node
    except InvalidInput as error:
        raise InvalidInput(f"{what}: {error}") from None
    if node.op == "infinity":
        raise InvalidInput(f"{what} is infinite; give a finite number")
    return node


def _positive(what: str, given: Any) -> Node:
    node = _finite(what, given)
    if Value(node) <= 0:
        raise InvalidInput(f"{what} must be positive, not {Value(node)}")
    return node


def _below(base: Node, exponent: Node) -> Node:
    """base^(exponent - 1)."""
    return stated.power(base, stated.subtract(exponent, ONE))


def _squared(centre: Any, spread: Any, what: str) -> Node:
    return stated.power(stated.divide(stated.subtract(_X, _finite("the centre", centre)), _positive(what, spread)), TWO)
