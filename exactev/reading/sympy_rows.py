"""A long sympy sum or product, read straight into terms over data columns. No node is made for each term."""

from __future__ import annotations

from collections.abc import Sequence
from operator import attrgetter, truediv
from typing import TYPE_CHECKING, Any

import numpy as np
import sympy
from flint import fmpq

from exactev.formula.graph import Column, Node
from exactev.formula.grouping import SMALLEST_STATED_GROUP, Alike, over_rows
from exactev.formula.outlines import Trees

if TYPE_CHECKING:
    from exactev.reading.from_sympy import SympyReader

LONG = 2 * SMALLEST_STATED_GROUP  # a shorter one is shown as it was typed
RATIONALS = (sympy.Rational, sympy.Integer, *map(type, (sympy.S.Zero, sympy.S.One, sympy.S.NegativeOne, sympy.S.Half)))
_OPENED = {sympy.Add: "add", sympy.Mul: "mul", sympy.Pow: "pow", sympy.log: "log", sympy.exp: "exp"}
_OPS = _OPENED | dict.fromkeys(RATIONALS, "number")
_LARGEST_ENTRY = 1 << 256


def _op(expr: Any) -> str | None:
    return _OPS.get(type(expr))


def _is_opened(expr: Any) -> bool:
    return type(expr) in _OPENED and (type(expr) is not sympy.log or len(expr._args) == 1)


_TREES = Trees(_op, attrgetter("_args"), _is_opened)


class _NeedsChecking(Exception):
    """Each term holds a constant that might be past a limit, so the terms are read one by one."""


def grouped_parts(reader: SympyReader, op: str, terms: Sequence[Any]) -> list[Node]:
    """Parts with the same sum ("add") or product ("mul") as the terms."""
    alike: list[Alike] = []
    for places in _TREES.classes(terms):
        try:
            alike.append((places, _side_by_side(reader, [terms[place] for place in places])))
        except _NeedsChecking:
            alike += [([place], reader.value(terms[place])) for place in places]
    grouped, others = over_rows(op, alike)
    reader.builder.steps += len(terms)
    return grouped + [reader.value(terms[place]) for place in others]


def _side_by_side(reader: SympyReader, exprs: Sequence[Any]) -> Node:
    op = _op(exprs[0])
    if len(set(map(id, exprs))) == 1 or not (op == "number" or _is_opened(exprs[0])):
        return reader.value(exprs[0])
    if op == "number":
        tops, bottoms = [expr.p for expr in exprs], [expr.q for expr in exprs]
        if len(set(tops)) == len(set(bottoms)) == 1:
            return reader.value(exprs[0])
        if max(max(tops), -min(tops), max(bottoms)) > _LARGEST_ENTRY:
            raise _NeedsChecking
        return Node("column", (), Column(map(fmpq, tops, bottoms), np.array(list(map(truediv, tops, bottoms)))))
    args = tuple([_side_by_side(reader, parts) for parts in _TREES.arguments(exprs)])
    if not any(argument.rows for argument in args):
        return reader.value(exprs[0])
    if op == "add" or op == "mul":
        return reader.builder.combine(op, args)
    if op != "log" and not args[-1].names and (args[-1].rows or not (args[0].names or args[0].op == "column")):
        raise _NeedsChecking
    return reader.builder.power(*args) if op == "pow" else Node(str(op), args)
