"""sympy's sets, read by their structure."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import sympy

from exactev.errors import InvalidInput
from exactev.formula import stated
from exactev.formula.graph import Node, name
from exactev.reading import polynomials, sets
from exactev.reading.names import canonical_name, listed
from exactev.reading.sets import Point, Set

if TYPE_CHECKING:
    from exactev.reading.from_sympy import SympyReader

_NAMED = {type(getattr(sympy.S, title)): named for title, named in sets.NAMED.items()}
_OPERATIONS = {getattr(sympy, operation) for operation in sets.OPERATIONS}


def read_bare_set(reader: SympyReader, given: Any, coordinates: Sequence[str]) -> Node:
    """A set as a hypothesis. Each part of a union or the like finds its own parameters."""
    if type(given) in _OPERATIONS:
        parts = [read_bare_set(reader, part, coordinates) for part in given.args]
        return sets.join(reader.builder, type(given).__name__, parts)
    found = read_set(reader, given, coordinates)
    if isinstance(given, sympy.ConditionSet) and (point := _named_point(given, coordinates)):
        return found.contains(point)
    return found.as_hypothesis(coordinates)


def read_set(reader: SympyReader, given: Any, coordinates: Sequence[str] = ()) -> Set:
    """`coordinates` are the names by which the symbols of a ConditionSet match."""
    kind, parts = type(given), given.args
    reader.builder.steps += 1 + len(parts)
    if kind in _NAMED:
        return _NAMED[kind]
    if kind is sympy.Interval:
        return sets.interval(reader.extended(parts[0]), reader.extended(parts[1]), bool(parts[2]), bool(parts[3]))
    if kind is sympy.Range:
        return sets.progression(*map(reader.extended, parts))
    if kind is sympy.FiniteSet:
        return sets.finite([read_point(reader, member) for member in parts])
    if kind is sympy.ProductSet:
        return sets.product([read_set(reader, part, coordinates) for part in parts])
    if kind in _OPERATIONS:
        return sets.combine(reader.builder, kind.__name__, [read_set(reader, part, coordinates) for part in parts])
    if kind is sympy.ConditionSet:
        return _condition_set(reader, given, coordinates)
    if kind is sympy.ImageSet:
        return _image_set(reader, given)
    raise InvalidInput(
        f"sympy's {kind.__name__} is not a set that can be searched; "
        "use Interval, FiniteSet, Range, Integers, Reals, ConditionSet, or their unions and products"
    )


def read_point(reader: SympyReader, given: Any) -> Point:
    return tuple(map(reader.extended, _flattened(given)))


def _flattened(given: Any) -> list[Any]:
    return [leaf for part in given.args for leaf in _flattened(part)] if isinstance(given, sympy.Tuple) else [given]


def _named_point(given: Any, coordinates: Sequence[str]) -> Point:
    """The parameters that a ConditionSet's symbols name, or nothing if they match by position."""
    names = [canonical_name(symbol) for symbol in _flattened(given.sym)]
    matched = [each for each in names if each in coordinates]
    if matched and len(matched) < len(names):
        raise InvalidInput(
            f"of the ConditionSet's symbols ({listed(names)}) only some are parameters ({listed(matched)}); "
            "use parameters throughout, to match by name, or none, to match by position"
        )
    return tuple(map(name, matched))


def _condition_set(reader: SympyReader, given: Any, coordinates: Sequence[str]) -> Set:
    symbols, named = _flattened(given.sym), _named_point(given, coordinates)
    base = read_set(reader, given.base_set, coordinates)

    def test(point: Point) -> Node:
        if named and point != named:
            raise InvalidInput(
                f"a ConditionSet in ({listed([x.data for x in named])}) stands in the place of other parameters; "
                "follow the order of the space, or write a relation"
            )
        for symbol, x in zip(symbols, point, strict=True):
            reader.note_assumptions(symbol, x)
        condition = reader.binding(symbols, point, lambda: reader.condition(given.condition))
        return stated.all_of(base.contains(point), condition)

    return Set(len(symbols), test)


def _image_set(reader: SympyReader, given: Any) -> Set:
    """x is a * n + b for an n in the base exactly if (x - b) / a is in the base."""
    variables, builder = given.lamda.variables, reader.builder
    if len(variables) != 1:
        raise InvalidInput("only an ImageSet in one variable can be read; state the set as a relation")
    image = reader.binding(variables, [polynomials.VARIABLE], lambda: reader.value(given.lamda.expr))
    slope, offset = polynomials.slope_and_offset(builder, image)
    if not builder.magnitudes.is_nonzero(slope):
        raise InvalidInput("the slope of an ImageSet must be a constant other than 0; state the set as a relation")
    base = read_set(reader, given.base_sets[0])
    return Set(1, lambda point: base.contains((builder.divide(builder.subtract(point[0], offset), slope),)))
