"""Reads a certificate's JSON, and checks its whole shape before any proof is looked at."""

import json
import math
from collections.abc import Callable, Mapping
from fractions import Fraction
from typing import Any

from flint import fmpq

from .errors import Malformed
from .identities import IDENTITIES
from .steps import LOWER, UPPER, Step, Table
from .syntax import Parser, Tree, read_number

VERSION = 1
MAX_BYTES = 32_000_000
MAX_PARAMETERS = 1_000
PRECISIONS = range(64, 20_001)

Bound = Fraction | float  # a float only if infinite
Read = Callable[[Any, str], Any]


def load(content: bytes) -> Any:
    if len(content) > MAX_BYTES:
        raise Malformed(f"the file is longer than {MAX_BYTES:,} bytes")
    try:
        return json.loads(content, object_pairs_hook=_without_repeats)
    except json.JSONDecodeError as error:
        raise Malformed(f"line {error.lineno}, column {error.colno}: not JSON: {error.msg}") from None
    except RecursionError:
        raise Malformed("the JSON is nested too deeply") from None
    except ValueError as error:
        raise Malformed(f"the file is not JSON in UTF-8: {error}") from None


def _without_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    """A reader might see one value of a repeated key, and the checker another."""
    found: dict[str, Any] = {}
    for key, value in pairs:
        if key in found:
            raise Malformed(f"the key {key[:40]!r} is given twice")
        found[key] = value
    return found


def _expect(holds: object, place: str, what: str) -> None:
    if not holds:
        raise Malformed(f"{place}: expected {what}")


def _record(required: Mapping[str, Read], optional: Mapping[str, Read] | None = None) -> Read:
    def read(value: Any, place: str) -> dict[str, Any]:
        fields = {**required, **(optional or {})}
        _expect(isinstance(value, dict), place, f"an object with the keys {', '.join(required)}")
        for key in [*required, *value]:
            _expect(key in value, place, f"the key {key!r}")
            _expect(key in fields, place, f"only the keys {', '.join(fields)}, not {str(key)[:40]!r}")
        return {key: fields[key](value[key], f"{place}.{key}".removeprefix("certificate.")) for key in value}

    return read


def _list(item: Read, length: int | None = None) -> Read:
    def read(value: Any, place: str) -> list[Any]:
        _expect(
            isinstance(value, list) and length in (None, len(value)), place, f"a list{f' of {length}' * bool(length)}"
        )
        return [item(each, f"{place}[{index}]") for index, each in enumerate(value)]

    return read


def _by_name(item: Read) -> Read:
    def read(value: Any, place: str) -> dict[str, Any]:
        _expect(isinstance(value, dict), place, "an object with names as its keys")
        return {_name(key, place): item(each, f"{place}.{key}") for key, each in value.items()}

    return read


def _one_of(*choices: Any) -> Read:
    def read(value: Any, place: str) -> Any:
        is_among = any(type(value) is type(choice) and value == choice for choice in choices)
        _expect(is_among, place, f"one of {', '.join(map(json.dumps, choices))}")
        return value

    return read


def _anything(value: Any, place: str) -> Any:
    return value


def _name(value: Any, place: str) -> str:
    is_name = isinstance(value, str) and 0 < len(value) <= 1000 and value.isprintable() and "`" not in value
    _expect(is_name, place, "a name of at most 1,000 printable characters, without `")
    return str(value)


def read_bound(value: Any, place: str) -> Bound:
    if value in ("oo", "-oo"):
        return math.inf if value == "oo" else -math.inf
    exact = read_number(value, place)
    return Fraction(int(exact.p), int(exact.q))


def _precision(value: Any, place: str) -> int:
    _expect(type(value) is int and value in PRECISIONS, place, f"a number of bits from 64 to {PRECISIONS[-1]:,}")
    return int(value)


def _formula(value: Any, place: str) -> Tree:
    return Parser(value, place, None, {}).read(is_condition=False)


KINDS: dict[str, Read] = {
    "name": _name,
    "names": _list(_name),
    "number": read_number,
    "formula": _formula,
    "pairs": _list(_list(_formula, 2)),
    "point": _by_name(read_number),
    "points": _list(_by_name(read_number)),
    "curve": _by_name(_formula),
    "side": _one_of("lower", "upper"),
    "identity": _one_of(*IDENTITIES),
    "identities": _list(_one_of(*IDENTITIES)),
}


def step_of(table: Table) -> Callable[[Any, str], Step]:
    def read(value: Any, place: str) -> Step:
        is_known = isinstance(value, list) and value and isinstance(value[0], str) and value[0] in table
        _expect(is_known, place, "a list that starts with one of " + ", ".join(table) * (not is_known))
        kinds = table[value[0]][1]
        _expect(len(value) == len(kinds) + 1, place, f"{value[0]} to be followed by: {', '.join(kinds) or 'nothing'}")
        return value[0], [KINDS[kind](value[i], f"{place}[{i}]") for i, kind in enumerate(kinds, 1)], place

    return read


_STEPS = _list(step_of(UPPER))
_ENCLOSURE = {"log_lower": read_bound, "log_upper": read_bound}
_SUPREMUM = _record({**_ENCLOSURE, "lower": step_of(LOWER), "upper": _STEPS})
_PIECE = _record({"lower": _list(read_bound, 2), "upper": _list(read_bound, 2), "integers": _one_of(False, True)})
read_pieces = _list(_PIECE)
read_inside = _record({"curve": KINDS["curve"], "start": read_bound, "stop": read_bound, "steps": _STEPS})
_BOX = _by_name(_list(read_number, 2))
_SET = {"log_outside": read_number, "log_inside": read_number, "outside": _list(_STEPS), "inside": _list(read_inside)}
# For each kind of claim: the problem's own keys, required and optional; the claim's; and the proof's.
_SHAPES: dict[str, tuple[tuple[str, ...], tuple[str, ...], dict[str, Read], dict[str, Read]]] = {
    "supremum": ((), ("hypothesis",), {}, {"supremum": _SUPREMUM}),
    "weight": (("hypothesis", "against"), (), {}, {"numerator": _SUPREMUM, "denominator": _SUPREMUM}),
    "joint_set": (("k",), (), {}, {"supremum": _SUPREMUM}),
    "likelihood_set": (("k", "of"), (), {"pieces": read_pieces}, {"supremum": _SUPREMUM, **_SET}),
    "local_maximum": ((), ("hypothesis",), {"box": _BOX}, {"neighbourhood": _BOX}),
}


def read_problem(value: Any, kind: str) -> dict[str, Any]:
    required, optional, _, _ = _SHAPES[kind]
    _expect(isinstance(value, dict), "problem", "an object")
    names = _list(_name)(value.get("parameters"), "problem.parameters")
    data: dict[str, list[fmpq]] = _by_name(_list(read_number))(value.get("data", {}), "problem.data")
    _expect(0 < len(names) <= MAX_PARAMETERS, "problem.parameters", f"from 1 to {MAX_PARAMETERS:,} names")
    _expect(len({*names, *data}) == len(names) + len(data), "problem", "each parameter and column to be named once")
    _expect(all(data.values()), "problem.data", "each column to have a row")
    _expect(("likelihood" in value) != ("log_likelihood" in value), "problem", "either likelihood or log_likelihood")

    def formula(text: Any, place: str) -> Tree:
        return Parser(text, place, names, data).read(is_condition=False)

    def condition(text: Any, place: str) -> Tree:
        return Parser(text, place, names, data).read(is_condition=True)

    def level(text: Any, place: str) -> list[Tree]:
        return _list(_formula, 2)(text, place) if isinstance(text, list) else [_formula(text, place)] * 2

    readers = {"of": formula, "k": level, "hypothesis": condition, "against": condition}
    common = {"likelihood": formula, "log_likelihood": formula, "given": condition, "data": _anything}
    read = _record(
        {"parameters": _anything, "space": condition, **{key: readers[key] for key in required}},
        {**common, "labels": _list(_name), **{key: readers[key] for key in optional}},
    )
    return read(value, "problem")  # type: ignore[no-any-return]


def read(certificate: Any) -> tuple[dict[str, Any], dict[str, Any], dict[str, Any]]:
    """The problem, the claim and the proof, with trees for formulas and numbers for decimals."""
    if isinstance(certificate, dict) and type(certificate.get("version")) is int and certificate["version"] > VERSION:
        raise Malformed(f"version: this checker reads version {VERSION} only; get a newer one")
    parts = {"version": _one_of(VERSION), "problem": _anything, "claim": _anything, "proof": _anything}
    _record(parts)(certificate, "certificate")
    _expect(isinstance(certificate["claim"], dict), "claim", "an object")
    kind = _one_of(*_SHAPES)(certificate["claim"].get("kind"), "claim.kind")
    _, _, claim, proof = _SHAPES[kind]
    return (
        read_problem(certificate["problem"], kind),
        _record({"kind": _anything, **_ENCLOSURE, **claim})(certificate["claim"], "claim"),
        _record({"precision": _precision, **proof})(certificate["proof"], "proof"),
    )
