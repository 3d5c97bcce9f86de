"""Formulas, hypotheses and numbers, in whichever form they come. sympy is imported only once it is met."""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence
from collections.abc import Set as PythonSet
from decimal import Decimal
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np
from flint import fmpq

from exactev.budget import check_time
from exactev.errors import InvalidInput
from exactev.formula.graph import INFINITY, MINUS_INFINITY, Node, name, number
from exactev.reading import limits, literals, sets
from exactev.reading.builder import Builder
from exactev.reading.calls import as_value
from exactev.reading.from_text import BARE_TRUTH, TextReader
from exactev.reading.names import is_sympy, kind_of
from exactev.reading.results import Assumption, Reading
from exactev.reading.sets import Point, Set

if TYPE_CHECKING:
    from exactev.reading.from_sympy import SympyReader

_TRUTH_TYPES = ("bool", "BooleanTrue", "BooleanFalse")  # numpy's is named bool too


def read_formula(formula: object, names: Sequence[str], *, groups: bool = False) -> Reading:
    """Text, a sympy expression or a number, in the given names. With `groups`, the result may have data columns."""
    reader = _Reader(names, groups)
    return reader.finish(lambda: reader.formula(formula))


def read_hypothesis(hypothesis: object, names: Sequence[str], *, constants: Sequence[str] = ()) -> Reading:
    """A condition on `names`, which are the coordinates of a bare set. `constants` may be mentioned too."""
    reader = _Reader([*names, *constants])
    return reader.finish(lambda: reader.hypothesis(hypothesis, names))


def read_membership(given: object, parameter: str, names: Sequence[str]) -> Reading:
    """The condition that the parameter lies in a set."""
    reader = _Reader(names)
    return reader.finish(lambda: reader.membership(given, (name(parameter),)))


def read_assumptions(key: object, parameter: str) -> tuple[Assumption, ...]:
    """What the key of a parameter in the space assumes of it."""
    if not is_sympy(key):
        return ()
    from exactev.reading.sympy_symbols import restriction

    found = restriction(key, name(parameter))
    return () if found is None else (Assumption(parameter, *found),)


def read_number(value: object, *, infinite: bool = False) -> Node:
    """A constant. A float is its shortest decimal. With `infinite`, oo and -oo are let through."""
    reader = _Reader(())
    node = reader.finish(lambda: reader.number(value, as_data=True)).node
    if node.op == "infinity" and not infinite:
        raise InvalidInput("a finite number is needed here, not an infinity")
    return node


def read_rational(value: object) -> fmpq:
    """A cell of data. Text is a decimal or a ratio of two, and True and False are 1 and 0."""
    if isinstance(value, float | int | str) or not (is_sympy(value) or hasattr(value, "node")):
        return literals.from_python(value)
    node = read_number(value)
    if node.op != "number":
        raise InvalidInput("data must be rational numbers; round this constant to a decimal")
    return node.data


class _Reader:
    def __init__(self, names: Sequence[str], groups: bool = False) -> None:
        self.names, self.builder, self._groups = names, Builder(), groups

    @cached_property
    def sympy(self) -> SympyReader:
        from exactev.reading.from_sympy import SympyReader

        return SympyReader(self.names, self.builder, self._groups)

    def finish(self, read: Callable[[], Node]) -> Reading:
        try:
            node = read()
        except RecursionError:
            raise InvalidInput(limits.TOO_DEEP) from None
        limits.check_depth(node)
        limits.count_relations(node)
        return Reading(node, tuple(self.sympy.assumptions) if "sympy" in vars(self) else ())

    def formula(self, given: object) -> Node:
        if isinstance(given, str):
            return TextReader(given, self.names, self.builder).formula()
        if callable(given) and not is_sympy(given):
            raise InvalidInput('a Python function cannot be analysed; give a sympy expression, or text such as "p^2"')
        return as_value(self.number(given))

    def number(self, given: Any, as_data: bool = False) -> Node:
        """It may be infinite. Outside data, a float must be short enough to be what was typed."""
        if isinstance(given, str):
            return TextReader(given, self.names, self.builder).constant()
        if type(given).__name__ in _TRUTH_TYPES:
            raise InvalidInput("true or false stands where a number is needed; write 1 or 0")
        if is_sympy(given):
            if as_data and given.is_Float:
                from exactev.reading.from_sympy import shortest_decimal

                return number(literals.from_text(shortest_decimal(given)))
            return self.sympy.extended(given)
        if isinstance(node := getattr(given, "node", None), Node):
            return node
        if given.is_infinite() if isinstance(given, Decimal) else _is_infinite_float(given):
            return INFINITY if given > 0 else MINUS_INFINITY
        if isinstance(given, literals.FLOATS) and not as_data:
            literals.check_unrounded(np.format_float_scientific(given, trim="-"))
        return number(literals.from_python(given))

    def hypothesis(self, given: Any, coordinates: Sequence[str]) -> Node:
        if isinstance(given, str):
            return TextReader(given, self.names, self.builder).hypothesis(coordinates)
        if type(given).__name__ in _TRUTH_TYPES:
            raise InvalidInput(BARE_TRUTH)
        if not is_sympy(given):
            return self.python_set(given).as_hypothesis(coordinates)
        return self.sympy.hypothesis(given, coordinates)

    def membership(self, given: object, point: Point) -> Node:
        if isinstance(given, str):
            return TextReader(given, self.names, self.builder).membership(point)
        if not is_sympy(given):
            return self.python_set(given).contains(point)
        return self.sympy.membership(given, point)

    def python_set(self, given: object) -> Set:
        if isinstance(given, range):
            return sets.progression(*map(self.number, (given.start, given.stop, given.step)))
        if isinstance(given, PythonSet):
            limits.check_members(len(given))
            return sets.finite(sorted(map(self.point, given), key=_order))
        if isinstance(given, tuple | list) and len(given) == 2:
            raise InvalidInput(
                "a pair (a, b) or [a, b] reads two ways, as an interval and as two points; "
                'write the text "[a, b]" or "(a, b)", or Interval(a, b), for an interval, and {a, b} for the points'
            )
        raise InvalidInput(
            f'{kind_of(given)} is no set or condition; give text such as "[0, 1]" or "p > 0.2", a sympy set or '
            "relation, a range, or a Python set such as {1, 2, 3} or set()"
        )

    def point(self, given: object) -> Point:
        check_time()
        if isinstance(given, tuple):
            return tuple(coordinate for part in given for coordinate in self.point(part))
        return (self.number(given),)


def _is_infinite_float(value: Any) -> bool:
    return (isinstance(value, literals.FLOATS) or hasattr(value, "_mpf_")) and abs(value) == math.inf


def _order(point: Point) -> list[tuple[bool, Any]]:
    """Rationals ascending, then the rest: the order of a Python set changes from run to run."""
    return [(x.op != "number", x.data if x.op == "number" else x.digest) for x in point]
