"""Refusing what is not a likelihood or not a hypothesis, with the cause and the remedy."""

import math
import numbers
from collections.abc import Iterable, Mapping
from contextlib import suppress
from typing import Any

from exactev.analysis.places import at_point
from exactev.errors import InvalidInput, Unable
from exactev.evidence.frame import Frame
from exactev.evidence.relations import find_valueless_relation
from exactev.evidence.table import check_entries
from exactev.evidence.validity import NEGATIVE_VALUE, find_flaw
from exactev.formula import stated
from exactev.formula.algebra import NoValue
from exactev.formula.graph import ONE, Node
from exactev.reading import Assumption
from exactev.solver.engine import Engine
from exactev.writing.text import to_text

ZERO_THROUGHOUT = (
    "the likelihood is zero throughout the space, so the data are impossible; check the formula and the space"
)


def checked_timeout(timeout: Any) -> float:
    if timeout is None:
        return math.inf
    if isinstance(timeout, bool) or not isinstance(timeout, numbers.Real) or not float(timeout) > 0:
        raise InvalidInput(f"timeout must be a positive number of seconds, or None for no limit, not {timeout!r}")
    return float(timeout)


def check_likelihood(engine: Engine, formula: Node, frame: Frame) -> None:
    if frame.labels is not None:
        check_entries(formula, frame)
        return
    flaw = find_flaw(engine, formula, frame.space, frame.variables)
    if flaw is None:
        return
    if flaw.reason == "empty":
        raise InvalidInput(
            f"the space is empty: no point has {to_text(frame.space)}; check the order of its ends, and `where`"
        )
    if flaw.point is None:
        raise InvalidInput(ZERO_THROUGHOUT)
    where = frame.point_text(flaw.point)
    if flaw.reason == NEGATIVE_VALUE:
        raise InvalidInput(
            f"the likelihood is negative at {where}; "
            "narrow the space, or use from_log (--log) if this is a log-likelihood"
        )
    raise InvalidInput(
        f"the likelihood has no real value at {where}: {flaw.reason}; narrow the space, or add a piecewise case"
    )


def check_assumptions(engine: Engine, assumptions: Iterable[Assumption], frame: Frame) -> None:
    """sympy may have simplified with an assumption, so it must hold on the whole space."""
    for assumption in assumptions:
        if engine.supremum(ONE, stated.all_of(frame.space, stated.opposite(assumption.condition)), frame.variables)[0]:
            raise InvalidInput(
                f"the symbol {assumption.name} is declared {assumption.wording}, which leaves out part of its space; "
                f"use Symbol({assumption.name!r}, real=True), or use this same symbol as the key of the space"
            )


def check_hypothesis(engine: Engine, condition: Node, formula: Node, frame: Frame) -> None:
    if lack := _lack_of_value(engine, condition, formula, frame):
        raise InvalidInput(
            f"the hypothesis {to_text(condition)} {lack}; "
            "say with a further condition on which side such points belong, or narrow the space"
        )


def check_subject(engine: Engine, subject: Node, formula: Node, frame: Frame) -> None:
    if lack := _lack_of_value(engine, stated.at_most(subject, ONE), formula, frame):
        raise InvalidInput(f"the function {to_text(subject)} {lack}; narrow the space, or add a piecewise case")


def _lack_of_value(engine: Engine, condition: Node, formula: Node, frame: Frame) -> str | None:
    with suppress(Unable):
        flaw = find_valueless_relation(engine, condition, formula, frame.space, frame.variables)
        if flaw is not None:
            at = f" at {frame.point_text(flaw.point)}" if flaw.point else ""
            return f"has no value{at}: {flaw.reason}"
    return None


def checked_logarithm(formula: Node, point: Mapping[str, Node], frame: Frame) -> Node:
    """log f at a point of the space."""
    try:
        sign, size = at_point(point).likelihood(formula)
    except NoValue as reason:
        raise InvalidInput(f"the likelihood has no value at {frame.point_text(point)}: {reason}") from None
    if sign < 0:
        raise InvalidInput(f"the likelihood is negative at {frame.point_text(point)}; narrow the space")
    return size
