"""Making a likelihood's formula and frame: from input or as a product; and reading a point of it."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from exactev.analysis.places import at_point
from exactev.errors import InvalidInput
from exactev.evidence import operands
from exactev.evidence.frame import LABEL, Frame
from exactev.evidence.profiles import fresh_name
from exactev.evidence.table import entries, places_of, table_product
from exactev.formula import stated
from exactev.formula.graph import Node, name, number
from exactev.formula.rewrite import restate, substitute
from exactev.reading import Assumption, canonical_name, read_formula, read_hypothesis, read_space
from exactev.writing.text import to_text

Parts = tuple[Node, Frame, tuple[Assumption, ...]]


def from_input(
    formula: Any, space: Mapping[Any, Any], where: Any, timeout: float, *, is_log: bool, constants: tuple[str, ...] = ()
) -> Parts:
    read = read_space(space, constants=constants)
    reading = read_formula(formula, read.names + constants, groups=not constants)
    cuts = [] if where is None else [read_hypothesis(where, read.names, constants=constants)]
    frame = Frame(read.names, stated.all_of(*read.conditions, *[cut.node for cut in cuts]), timeout)
    assumptions = (*read.assumptions, *reading.assumptions, *[found for cut in cuts for found in cut.assumptions])
    return stated.exp(reading.node) if is_log else reading.node, frame, tuple(dict.fromkeys(assumptions))


def product(formula: Node, frame: Frame, other_formula: Node, other: Frame) -> tuple[Node, Frame]:
    timeout = max(frame.timeout, other.timeout)
    if frame.labels is not None and other.labels is not None:
        return table_product(entries(formula, frame), entries(other_formula, other), timeout)
    if frame.labels is not None or other.labels is not None:
        raise InvalidInput("a table and a formula cannot be multiplied; write the formula's values as a table")
    formula, frame = _hidden_apart(formula, frame, other.variables)
    other_formula, other = _hidden_apart(other_formula, other, frame.variables)
    names = tuple(dict.fromkeys(frame.names + other.names))
    data = frame.data + other.data if frame.data else other.data
    space, hidden = stated.all_of(frame.space, other.space), frame.hidden + other.hidden
    joint = Frame(names, space, timeout, hidden, data=data)
    if formula.op == other_formula.op == "exp":
        return stated.exp(stated.add(formula.args[0], other_formula.args[0])), joint
    return stated.mul(formula, other_formula), joint


def power(formula: Node, frame: Frame, exponent: Node) -> tuple[Node, Frame]:
    """f^c for a positive c, which commutes with maximising over hidden parameters."""
    if frame.labels is not None:
        return Node("lookup", (formula.args[0], *[operands.power(x, exponent) for x in formula.args[1:]])), frame
    if formula.op == "exp":
        return stated.exp(stated.mul(exponent, formula.args[0])), frame
    return stated.power(formula, exponent), frame


def _hidden_apart(formula: Node, frame: Frame, taken: tuple[str, ...]) -> tuple[Node, Frame]:
    """Rename the hidden parameters that clash: each profile maximises over its own."""
    if not frame.hidden:
        return formula, frame
    renamed: dict[str, str] = {}
    for variable in frame.hidden:
        if variable in taken:
            renamed[variable] = fresh_name(variable, (*taken, *frame.variables, *renamed.values()))
    nodes = {old: name(new) for old, new in renamed.items()}
    formula, space = (substitute(node, nodes, build=restate) for node in (formula, frame.space))
    hidden = tuple(renamed.get(variable, variable) for variable in frame.hidden)
    return formula, replace(frame, space=space, hidden=hidden)


def read_point(point: Any, frame: Frame) -> dict[str, Node]:
    if frame.labels is not None:
        return {LABEL: number(places_of([point], frame)[0])}
    if not isinstance(point, Mapping):
        if len(frame.names) > 1:
            raise InvalidInput(f"give the point as a mapping from {', '.join(frame.names)} to numbers")
        point = {frame.names[0]: point}
    values = {canonical_name(key): operands.constant_of(value, frame.timeout) for key, value in point.items()}
    if set(values) != set(frame.names):
        raise InvalidInput(
            f"the point gives {', '.join(values) or 'nothing'}, but the parameters are {', '.join(frame.names)}"
        )
    if any(value.op == "infinity" for value in values.values()):
        raise InvalidInput("a point has finite coordinates; ask for a supremum to learn a limit")
    return values


def read_member(point: Any, frame: Frame) -> dict[str, Node]:
    """A point that must lie in the space, of a frame that has no hidden parameters."""
    values = read_point(point, frame)
    if not at_point(values).holds(frame.space):
        raise outside_the_space(values, frame)
    return values


def outside_the_space(point: Mapping[str, Node], frame: Frame) -> InvalidInput:
    return InvalidInput(f"{frame.point_text(point)} is outside the space, where {to_text(frame.space)}")
