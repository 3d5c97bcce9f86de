"""The parameter space: a mapping from names to sets, or the command line's text for one."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from exactev.errors import InvalidInput
from exactev.formula import stated
from exactev.formula.graph import Node
from exactev.reading.inputs import read_assumptions, read_membership
from exactev.reading.limits import MAX_PARAMETERS
from exactev.reading.names import canonical_name, kind_of, listed, shorten
from exactev.reading.results import Assumption, Space
from exactev.reading.tokens import Token, located, tokenize

_FORM = 'give each parameter with its set, as in "p in [0, 1], mu in reals"'
_TOO_MANY = f"the space has more than {MAX_PARAMETERS:,} parameters; fix or profile out some first"


def read_space(space: Mapping[Any, Any], *, constants: Sequence[str] = ()) -> Space:
    """The sets may mention the names in `constants`."""
    if not isinstance(space, Mapping):
        raise InvalidInput(f'the space maps each parameter to its set, as in {{"p": "[0, 1]"}}; got {kind_of(space)}')
    if not space:
        raise InvalidInput('the space has no parameter; give each with its set, as in {"p": "[0, 1]"}')
    if len(space) > MAX_PARAMETERS:
        raise InvalidInput(_TOO_MANY)
    names = tuple(map(canonical_name, space))
    known = [*names, *constants]
    if len(set(known)) < len(known):
        raise InvalidInput(_twice(next(each for each in known if known.count(each) > 1)))
    conditions: list[Node] = []
    assumptions: list[Assumption] = []
    for parameter, (key, given) in zip(names, space.items(), strict=True):
        try:
            membership = read_membership(given, parameter, [each for each in known if each != parameter])
        except InvalidInput as error:
            raise InvalidInput(f"in the set of {shorten(parameter)}: {error}") from None
        if others := sorted(membership.node.names - {parameter, *constants}):
            raise InvalidInput(_dependent(parameter, others))
        found = membership.assumptions + read_assumptions(key, parameter)
        conditions.append(stated.all_of(membership.node, *[each.condition for each in found if each.name == parameter]))
        assumptions += [each for each in found if each.name != parameter]
    return Space(names, tuple(conditions), tuple(dict.fromkeys(assumptions)))


def _twice(parameter: str) -> str:
    return f"{shorten(parameter)} is declared twice; symbols match by name, so give each name one set"


def _dependent(parameter: str, others: Sequence[str]) -> str:
    return (
        f"the set of {shorten(parameter)} mentions the parameter {listed(others)}; "
        'give it a fixed set, and the constraint as where="a <= b"'
    )


def read_space_text(text: str) -> dict[str, str]:
    """Split "p in [0,1], q in (0, oo)" into names and the text of their sets. "p, q in [0, 1]" gives both that set."""
    space: dict[str, str] = {}
    waiting: list[Token] = []
    for entry in _entries(text):
        kinds = [token[0] for token in entry[:2]]
        if kinds[0] != "name":
            raise located(f"a parameter's name is needed here; {_FORM}", text, entry[0][2])
        waiting.append(entry[0])
        if kinds[1] == ",":
            continue
        if kinds[1] not in ("in", ":") or len(entry) < 4:
            raise located(f"the set of {shorten(entry[0][1])} is missing; {_FORM}", text, entry[1][2])
        for _, parameter, start, _ in waiting:
            if parameter in space:
                raise located(_twice(parameter), text, start)
            space[parameter] = text[entry[2][2] : entry[-2][3]]
        waiting.clear()
    return space


def _entries(text: str) -> Iterator[list[Token]]:
    """The tokens up to and including each separator that stands outside brackets."""
    entry: list[Token] = []
    depth = count = 0
    for token in tokenize(text):
        kind = token[0]
        entry.append(token)
        depth += (kind in ("(", "[", "{")) - (kind in (")", "]", "}"))
        if depth < 0 or (kind == "end" and depth):
            raise located(f"the brackets do not match; {_FORM}", text, token[2])
        if not depth and kind in (",", ";", "and", "end"):
            count += 1
            if count > MAX_PARAMETERS:
                raise InvalidInput(_TOO_MANY)
            yield entry
            entry = []
        if kind == "end":
            return
