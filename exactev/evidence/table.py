"""Likelihoods on a finite frame: f is a list of constants, looked up by the place of the label."""

from collections.abc import Hashable, Iterable, Mapping
from typing import Any

from exactev.budget import check_time
from exactev.constants import sign
from exactev.constants.order import log_of_size
from exactev.errors import InvalidInput
from exactev.evidence.frame import LABEL, Frame
from exactev.evidence.operands import constant_of
from exactev.formula import stated
from exactev.formula.algebra import mul
from exactev.formula.graph import MINUS_INFINITY, ZERO, Node, name, number
from exactev.proof.candidates import Candidate, Move

_PLACE = name(LABEL)


def read_table(table: Mapping[Hashable, Any], timeout: float) -> tuple[Node, Frame]:
    if not isinstance(table, Mapping) or not table:
        raise InvalidInput('a table maps one or more labels to numbers, such as {"a": 1, "b": "1/2"}')
    return _table({label: _entry(label, entry, timeout) for label, entry in table.items()}, timeout)


def _entry(label: Hashable, entry: Any, timeout: float) -> Node:
    check_time()
    try:
        value = constant_of(entry, timeout)
    except InvalidInput as error:
        raise InvalidInput(f"the entry for {label!r}: {error}") from None
    if value.op == "infinity":
        raise InvalidInput(f"the entry for {label!r} is infinite; a table holds finite numbers")
    return value


def _table(values: Mapping[Hashable, Node], timeout: float) -> tuple[Node, Frame]:
    space = stated.all_of(stated.whole(_PLACE), stated.at_most(ZERO, _PLACE), stated.less(_PLACE, number(len(values))))
    return Node("lookup", (_PLACE, *values.values())), Frame((LABEL,), space, timeout, labels=tuple(values))


def entries(formula: Node, frame: Frame) -> dict[Hashable, Node]:
    return dict(zip(frame.labels or (), formula.args[1:], strict=True))


def check_entries(formula: Node, frame: Frame) -> None:
    signs = {label: sign(value) for label, value in entries(formula, frame).items()}
    for label, side in signs.items():
        if side < 0:
            raise InvalidInput(
                f"the likelihood is negative at {label!r}; a table holds likelihoods, so for a logarithm x give exp(x)"
            )
    if not any(signs.values()):
        raise InvalidInput("the likelihood is zero throughout the table, so the data are impossible; check its entries")


def table_product(mine: dict[Hashable, Node], theirs: dict[Hashable, Node], timeout: float) -> tuple[Node, Frame]:
    shared = {label: mul(value, theirs[label]) for label, value in mine.items() if label in theirs}
    if not shared:
        raise InvalidInput("the two tables have no label in common, so their product has an empty space")
    return _table(shared, timeout)


def places_of(chosen: Any, frame: Frame) -> list[int]:
    """The places of a set of labels, ascending."""
    if isinstance(chosen, str) or not isinstance(chosen, Iterable):
        raise InvalidInput(
            f"a hypothesis about a table is a set of labels: write {{{chosen!r}}} for the label {chosen!r}"
        )
    places, found = frame.places, set()
    for label in chosen:
        try:
            found.add(places[label])
        except (KeyError, TypeError):
            known = ", ".join(map(repr, list(places)[:12])) + (", ..." if len(places) > 12 else "")
            raise InvalidInput(f"{label!r} is not a label of the table; its labels are {known}") from None
    return sorted(found)


def of_labels(chosen: Any, frame: Frame) -> Node:
    """A set of a table's labels, as a condition on their places."""
    return stated.any_of(*[stated.equal(_PLACE, number(place)) for place in places_of(chosen, frame)])


def highest_places(formula: Node, places: list[int]) -> list[int]:
    """Without the rational entries that another rational beats."""
    values = {place: formula.args[1 + place] for place in places}
    best = max((value.data for value in values.values() if value.op == "number"), default=0)
    return [place for place, value in values.items() if value.op != "number" or value.data == best]


def table_candidates(formula: Node, places: list[int]) -> list[Candidate]:
    return [_candidate(place, formula.args[1 + place]) for place in places]


def _candidate(place: int, value: Node) -> Candidate:
    moves = (Move(LABEL, number(place)),)
    return Candidate(log_of_size(value), moves, "point") if sign(value) else Candidate(MINUS_INFINITY, moves, "zero")
