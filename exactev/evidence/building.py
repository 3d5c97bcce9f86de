"""Making a likelihood's formula and frame: from input, from a table, as a product, or as a profile."""

from collections.abc import Hashable, Mapping
from dataclasses import replace
from typing import Any

from exactev.errors import InvalidInput
from exactev.evidence.frame import LABEL, Frame
from exactev.evidence.hypothesis import of_labels
from exactev.evidence.value import Value
from exactev.formula import stated
from exactev.formula.graph import ZERO, Node, name, number
from exactev.formula.rewrite import restate, substitute
from exactev.reading import Assumption, canonical_name, read_formula, read_hypothesis, read_space

Parts = tuple[Node, Frame, tuple[Assumption, ...]]
PROFILED = "psi"  # the name of a profiled function of the parameters


def from_input(formula: Any, space: Mapping[Any, Any], where: Any, timeout: float, *, is_log: bool) -> Parts:
    read = read_space(space)
    reading = read_formula(formula, read.names)
    cuts = [] if where is None else [read_hypothesis(where, read.names)]
    frame = Frame(read.names, stated.all_of(*read.conditions, *[cut.node for cut in cuts]), timeout)
    assumptions = (*read.assumptions, *reading.assumptions, *[found for cut in cuts for found in cut.assumptions])
    return stated.exp(reading.node) if is_log else reading.node, frame, tuple(dict.fromkeys(assumptions))


def from_table(table: Mapping[Hashable, Any], timeout: float) -> Parts:
    if not isinstance(table, Mapping) or not table:
        raise InvalidInput('a table maps one or more labels to numbers, such as {"a": 1, "b": "1/2"}')
    values = []
    for label, entry in table.items():
        try:
            values.append(Value(entry, timeout=timeout).node)
        except InvalidInput as error:
            raise InvalidInput(f"the entry for {label!r}: {error}") from None
        if values[-1].op == "infinity":
            raise InvalidInput(f"the entry for {label!r} is infinite; a table holds finite numbers")
    return *_table(dict(zip(table, values, strict=True)), timeout), ()


def _table(values: Mapping[Hashable, Node], timeout: float) -> tuple[Node, Frame]:
    place = name(LABEL)
    space = stated.all_of(stated.whole(place), stated.at_most(ZERO, place), stated.less(place, number(len(values))))
    return Node("lookup", (place, *values.values())), Frame((LABEL,), space, timeout, labels=tuple(values))


def product(formula: Node, frame: Frame, other_formula: Node, other: Frame) -> tuple[Node, Frame]:
    timeout = max(frame.timeout, other.timeout)
    if frame.labels is not None and other.labels is not None:
        theirs = dict(zip(other.labels, other_formula.args[1:], strict=True))
        mine = zip(frame.labels, formula.args[1:], strict=True)
        shared = {label: stated.mul(value, theirs[label]) for label, value in mine if label in theirs}
        if not shared:
            raise InvalidInput("the two tables have no label in common, so their product has an empty space")
        return _table(shared, timeout)
    if frame.labels is not None or other.labels is not None:
        raise InvalidInput("a table and a formula cannot be multiplied; write the formula's values as a table")
    formula, frame = _hidden_apart(formula, frame, other.variables)
    other_formula, other = _hidden_apart(other_formula, other, frame.variables)
    names = tuple(dict.fromkeys(frame.names + other.names))
    joint = Frame(names, stated.all_of(frame.space, other.space), timeout, frame.hidden + other.hidden)
    if formula.op == other_formula.op == "exp":
        return stated.exp(stated.add(formula.args[0], other_formula.args[0])), joint
    return stated.mul(formula, other_formula), joint


def _hidden_apart(formula: Node, frame: Frame, taken: tuple[str, ...]) -> tuple[Node, Frame]:
    """Rename the hidden parameters that clash: each profile maximises over its own."""
    renamed: dict[str, str] = {}
    for variable in frame.hidden:
        if variable in taken:
            renamed[variable] = _fresh(variable, (*taken, *frame.variables, *renamed.values()))
    nodes = {old: name(new) for old, new in renamed.items()}
    formula, space = (substitute(node, nodes, build=restate) for node in (formula, frame.space))
    return formula, replace(
        frame, space=space, hidden=tuple(renamed.get(variable, variable) for variable in frame.hidden)
    )


def _fresh(stem: str, taken: tuple[str, ...]) -> str:
    return next(new for count in range(len(taken) + 1) if (new := f"{stem}{count + 1 if count else ''}") not in taken)


def profile(formula: Node, frame: Frame, subject: Node) -> Parts:
    variable = subject.data if subject.op == "name" else _fresh(PROFILED, frame.variables)
    space = frame.space if subject.op == "name" else stated.all_of(frame.space, stated.equal(name(variable), subject))
    hidden = tuple(other for other in frame.variables if other != variable)
    return formula, replace(frame, names=(variable,), space=space, hidden=hidden), ()


def read_point(point: Any, frame: Frame) -> dict[str, Node]:
    if frame.labels is not None:
        return {LABEL: of_labels([point], frame).args[1]}
    if not isinstance(point, Mapping):
        if len(frame.names) > 1:
            raise InvalidInput(f"give the point as a mapping from {', '.join(frame.names)} to numbers")
        point = {frame.names[0]: point}
    values = {canonical_name(key): Value(value, timeout=frame.timeout).node for key, value in point.items()}
    if set(values) != set(frame.names):
        raise InvalidInput(
            f"the point gives {', '.join(values) or 'nothing'}, but the parameters are {', '.join(frame.names)}"
        )
    if any(value.op == "infinity" for value in values.values()):
        raise InvalidInput("a point has finite coordinates; ask for a supremum to learn a limit")
    return values
