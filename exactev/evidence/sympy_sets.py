"""Likelihood sets as sympy sets. sympy is never asked to compare their ends."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import sympy

from exactev.budget import answering
from exactev.constants.closed_form import closed_form
from exactev.errors import Undecided
from exactev.evidence.frame import Frame
from exactev.formula import stated
from exactev.formula.graph import Node, name, walk
from exactev.formula.rewrite import restate, transform
from exactev.writing.to_sympy import to_sympy

if TYPE_CHECKING:
    from exactev.evidence.likelihood_set import LikelihoodSet, SetPiece


def as_sympy_set(found: LikelihoodSet, frame: Frame) -> Any:
    if found.subject is not None and all(p.lower.exact is not None and p.upper.exact is not None for p in found.pieces):
        parts = [_interval(piece) for piece in found.pieces]
        return parts[0] if len(parts) == 1 else sympy.Union(*parts, evaluate=False) if parts else sympy.EmptySet
    with answering(frame.timeout):
        level = None if found.definition is None else transform(found.definition, _closed, build=restate)
        if level is None or any(part.op == "root" for part in walk(level)):
            raise Undecided(
                "the set has no exact form in sympy; its .pieces have certified ends, and it serves as a hypothesis"
            )
        symbols = [to_sympy(name(variable)) for variable in frame.names]
        condition = to_sympy(stated.all_of(frame.space, level))
    if len(symbols) == 1:
        return sympy.ConditionSet(symbols[0], condition, sympy.Reals)
    return sympy.ConditionSet(sympy.Tuple(*symbols), condition, sympy.Reals ** len(symbols))


def _closed(node: Node) -> Node:
    return (closed_form(node) or node) if node.op == "root" else node


def _interval(piece: SetPiece) -> Any:
    lower, upper = piece.lower.exact, piece.upper.exact
    if piece.lower.node == piece.upper.node:
        return sympy.FiniteSet(lower)
    if piece.integers:
        return sympy.Integers if lower.is_infinite and upper.is_infinite else sympy.Range(lower, upper + 1)
    # Interval() would compare the ends itself, slowly and not always rightly.
    return sympy.Basic.__new__(sympy.Interval, lower, upper, sympy.S(piece.lower_open), sympy.S(piece.upper_open))
