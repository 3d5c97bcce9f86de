"""A point in its three forms: exact constants, balls that hold them, and floats near them."""

from collections.abc import Iterable, Mapping

import numpy as np
from flint import arb

from exactev.arithmetic.rationals import from_float
from exactev.constants.enclosure import enclose
from exactev.formula.graph import Node, number
from exactev.formula.programs import Floats


def from_floats(names: Iterable[str], values: Floats) -> dict[str, Node]:
    """Exactly these finite floats."""
    return {x: number(from_float(value)) for x, value in zip(names, values.tolist(), strict=True)}


def in_balls(point: Mapping[str, Node]) -> dict[str, arb]:
    return {x: enclose(value) for x, value in point.items()}


def rough(point: Mapping[str, Node], names: Iterable[str]) -> Floats:
    return np.array([float(enclose(point[x])) for x in names])
