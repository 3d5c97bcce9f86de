"""Signs seen at trial values of the constants.

They only say which proofs are not worth trying. A sign that is wrongly thought possible costs a case, never the truth.
"""

from collections.abc import Mapping
from zlib import crc32

import numpy as np
from numpy.typing import NDArray

from exactev.formula.graph import Node
from exactev.formula.programs import Program
from exactev.formula.signs import NEGATIVE, NULL, POSITIVE

Floats = NDArray[np.float64]
_TRIALS = 1500
_ROUNDING = 1e-7


class Samples:
    """Trial values for each name, drawn alike in every run. `integers` names those that are whole numbers."""

    def __init__(self, integers: frozenset[str]) -> None:
        self._integers = integers
        self._columns: dict[tuple[str, frozenset[tuple[Node, int]]], Floats] = {}

    def signs(self, facts: Mapping[Node, int], solved: Mapping[str, Node], node: Node) -> int:
        """The signs, other than zero, that the formula takes at trials which fit the facts and solved equations."""
        names = sorted(node.names.union(*[other.names for other in (*facts, *solved.values())]))
        points = self._points(names, facts)
        for place, variable in enumerate(names):
            if variable in solved:
                points[:, place] = Program([solved[variable]], names).floats(points)[:, 0]
        values = Program([node], names).floats(points[_fit(facts, names, points)])
        return POSITIVE * bool((values > _ROUNDING).any()) | NEGATIVE * bool((values < -_ROUNDING).any())

    def fit(self, facts: Mapping[Node, int]) -> bool:
        """Whether some trial has these signs."""
        names = sorted(frozenset().union(*[node.names for node in facts]))
        return bool(_fit(facts, names, self._points(names, facts)).any())

    def _points(self, names: list[str], facts: Mapping[Node, int]) -> Floats:
        return np.column_stack([self._column(variable, facts) for variable in names])

    def _column(self, variable: str, facts: Mapping[Node, int]) -> Floats:
        own = {node: mask for node, mask in facts.items() if node.names == {variable}}
        key = variable, frozenset(own.items())
        if key not in self._columns:
            generator = np.random.default_rng(crc32(variable.encode()))
            values = np.exp(generator.normal(0, 1.5, _TRIALS)) * generator.choice((1, 1, -1), _TRIALS)
            values = np.round(3 * values) if variable in self._integers else values
            fitting = values[_fit(own, [variable], values[:, None])]
            self._columns[key] = generator.choice(fitting, _TRIALS) if len(fitting) else values
        return self._columns[key]


def _fit(facts: Mapping[Node, int], names: list[str], points: Floats) -> NDArray[np.bool_]:
    values = Program(list(facts), names).floats(points)
    signs = POSITIVE * (values > _ROUNDING) + NEGATIVE * (values < -_ROUNDING) + NULL * (abs(values) <= _ROUNDING)
    return np.asarray((signs & np.array(list(facts.values()), dtype=int)).all(axis=1))
