"""Likelihood sets as sympy sets. sympy is never asked to compare their ends."""

from __future__ import annotations

from contextlib import suppress
from typing import TYPE_CHECKING, Any

import sympy

from exactev.analysis.places import at_point
from exactev.budget import answering
from exactev.constants.closed_form import closed_form
from exactev.errors import Undecided
from exactev.evidence.frame import Frame
from exactev.evidence.value import Value
from exactev.formula import stated
from exactev.formula.graph import Node, name, walk
from exactev.formula.rewrite import restate, transform
from exactev.reading import read_formula
from exactev.region.first_cell import conjuncts
from exactev.solver.reductions.levels import level_condition
from exactev.writing.certified import Certified
from exactev.writing.to_sympy import to_sympy

if TYPE_CHECKING:
    from exactev.evidence.likelihood_set import LikelihoodSet, SetPiece


def as_sympy_set(found: LikelihoodSet, frame: Frame) -> Any:
    if found.subject is not None:
        points = [_end(piece.lower) for piece in found.pieces if piece.lower.node == piece.upper.node]
        parts = [_interval(piece) for piece in found.pieces if piece.lower.node != piece.upper.node]
        parts += [sympy.FiniteSet(*points)] if points else []
        return parts[0] if len(parts) == 1 else sympy.Union(*parts, evaluate=False) if parts else sympy.EmptySet
    with answering(frame.timeout):
        level = transform(found.hypothesis.condition, _closed, within=_has_root, build=restate)
        symbols = [to_sympy(name(variable)) for variable in frame.names]
        condition = to_sympy(stated.all_of(frame.space, level))
    if len(symbols) == 1:
        return sympy.ConditionSet(symbols[0], condition, sympy.Reals)
    return sympy.ConditionSet(sympy.Tuple(*symbols), condition, sympy.Reals ** len(symbols))


def with_level_recognised(condition: Node, formula: Node, frame: Frame) -> Node:
    """A joint set that has been through sympy, with f written as the solver knows it again."""
    parts = conjuncts(condition)
    for part in parts:
        if part.op != "<=" or part.args[0].names or part.args[1].op != "log" or len(formula.names) < 2:
            continue
        if part.args[1] == read_formula(to_sympy(stated.log(formula)), frame.variables).node:
            level = level_condition(formula, at_point({}).value(part.args[0]))
            return stated.all_of(
                level, *[rest for rest in parts if rest != part and rest not in conjuncts(frame.space)]
            )
    return condition


def _has_root(node: Node) -> bool:
    return any(part.op == "root" for part in walk(node))


def _closed(node: Node) -> Node:
    return (closed_form(node) or node) if node.op == "root" else node


def _end(value: Value) -> Any:
    with suppress(Undecided):
        if value.exact is not None:
            return value.exact
    return Certified(value.node)


def _interval(piece: SetPiece) -> Any:
    lower, upper = _end(piece.lower), _end(piece.upper)
    if piece.integers:
        return sympy.Integers if lower.is_infinite and upper.is_infinite else sympy.Range(lower, upper + 1)
    # Interval() would compare the ends itself, slowly and not always rightly.
    return sympy.Basic.__new__(sympy.Interval, lower, upper, sympy.S(piece.lower_open), sympy.S(piece.upper_open))
