"""Reads a certificate's JSON, and checks its whole shape before any proof is looked at."""

import json
from collections import Counter
from collections.abc import Mapping, Sequence
from fractions import Fraction
from functools import partial
from typing import Any, get_type_hints

from flint import fmpq

from . import bounds, reductions, witnesses
from .errors import Malformed
from .goals import CASES, Step
from .identities import IDENTITIES, Identity
from .syntax import Parser, Tree, read_number

VERSION, PRECISIONS = 1, range(64, 20_001)
MAX_BYTES, MAX_VALUES, MAX_PARAMETERS = 16_000_000, 1_000_000, 1_000
Bound = Fraction | float  # a float only if infinite


def read_file(path: Any) -> Any:
    try:
        with open(path, "rb") as file:
            return load(file.read(MAX_BYTES + 1))
    except OSError as error:
        raise Malformed(f"the file cannot be read: {error.strerror}") from None


def load(content: bytes) -> Any:
    _expect(len(content) <= MAX_BYTES, "the file", f"at most {MAX_BYTES:,} bytes")
    _expect(content.count(b",") < MAX_VALUES, "the file", f"at most {MAX_VALUES:,} values, as counted by its commas")
    try:
        return json.loads(content, object_pairs_hook=_without_repeats)
    except (ValueError, RecursionError) as error:
        raise Malformed(f"the file is not JSON, or is nested too deeply: {error}") from None


def _without_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    """A person might see one value of a repeated key, and the checker another."""
    if len(found := dict(pairs)) < len(pairs):
        raise Malformed(f"the key {Counter(key for key, _ in pairs).most_common()[0][0][:40]!r} is given twice")
    return found


def _expect(holds: object, place: str, what: str) -> None:
    if not holds:
        raise Malformed(f"{place}: expected {what}")


def shaped(shape: Any, value: Any, place: str) -> Any:
    """The value, read by its shape. That is a function, a set or range of choices, [item] for a list, a tuple of
    shapes, {str: item} for items by name, or else an object's shapes by key, where "key?" may be left out."""
    if callable(shape):
        return shape(value, place)
    if isinstance(shape, set | range):
        choices = f"{shape[0]} to {shape[-1]:,}" if isinstance(shape, range) else json.dumps(sorted(shape))[1:-1]
        _expect(type(value) is type(next(iter(shape))) and value in shape, place, f"one of {choices}")
        return value
    if isinstance(shape, list | tuple):
        _expect(isinstance(value, list), place, "a list")
        items = shape * len(value) if isinstance(shape, list) else shape
        _expect(len(value) == len(items), place, f"a list of {len(items)}")
        return [shaped(item, value[index], f"{place}[{index}]") for index, item in enumerate(items)]
    _expect(isinstance(value, dict), place, "an object")
    if str in shape:
        return {read_name(key, place): shaped(shape[str], each, f"{place}.{key}") for key, each in value.items()}
    fields = {key.removesuffix("?"): item for key, item in shape.items()}
    for key in [*shape, *value]:
        _expect(key in value or key[-1] == "?", place, f"the key {key!r}")
        _expect(key in fields or key not in value, place, f"only {', '.join(fields)}, not {str(key)[:40]!r}")
    return {key: shaped(fields[key], each, f"{place}.{key}") for key, each in value.items()}


def unread(value: Any, place: str) -> Any:
    return value


def read_name(value: Any, place: str) -> str:
    is_name = isinstance(value, str) and 0 < len(value) <= 1000 and value.isprintable() and "`" not in value
    _expect(is_name, place, "a name of at most 1,000 printable characters, without `")
    return str(value)


def read_bound(value: Any, place: str) -> Bound:
    if value in ("oo", "-oo"):
        return float(value.replace("oo", "inf"))
    exact = read_number(value, place)
    return Fraction(int(exact.p), int(exact.q))


def read_formula(value: Any, place: str, names: Any = None, data: Any = (), is_condition: bool = False) -> Tree:
    return Parser(value, place, names, dict(data)).read(is_condition)


def read_level(value: Any, place: str) -> Any:
    """k, as the least and the greatest that it may be."""
    return shaped((partial(read_formula, names=()),) * 2, value if isinstance(value, list) else [value] * 2, place)


def read_step(table: Mapping[str, Any], value: Any, place: str) -> Step:
    if not (isinstance(value, list) and value and isinstance(value[0], str) and value[0] in table):
        raise Malformed(f"{place}: expected a list that starts with one of {', '.join(table)}")
    rule, kinds = table[value[0]]
    return rule, shaped((unread, *kinds), value, place)[1:], f"{place} ({value[0]})"


def _table(*rules: Any) -> dict[str, Any]:
    """A step has the name of its inference, and its arguments after the first, whose types give their shapes."""
    kinds = {rule: [KINDS[kind] for kind in list(get_type_hints(rule).values())[1:-1]] for rule in rules}
    return {rule.__name__.removeprefix("by_"): (rule, kinds[rule]) for rule in rules}


CURVE = {str: read_formula}
KINDS: dict[Any, Any] = {str: read_name, fmpq: read_number, Tree: read_formula, reductions.Side: {"lower", "upper"}}
KINDS |= {Mapping[str, fmpq]: {str: read_number}, Mapping[str, Tree]: CURVE, Identity: set(IDENTITIES)}
KINDS |= {Sequence[kind]: [shape] for kind, shape in {**KINDS, tuple[Tree, Tree]: (read_formula,) * 2}.items()}  # type: ignore[valid-type]
UPPER = _table(*CASES, *reductions.ALL, bounds.by_range, bounds.mean_value, bounds.taylor, bounds.dual, bounds.concave)
LOWER = _table(witnesses.nothing, witnesses.point, witnesses.root, witnesses.diverges)
STEPS = [partial(read_step, UPPER)]
PIECES = [{"lower": (read_bound,) * 2, "upper": (read_bound,) * 2, "integers": {False, True}}]
INSIDE = {"curve": CURVE, "start": read_bound, "stop": read_bound, "steps": STEPS}
_ENCLOSURE, _BOX = {"log_lower": read_bound, "log_upper": read_bound}, {str: (read_number,) * 2}
_SUPREMUM = {**_ENCLOSURE, "lower": partial(read_step, LOWER), "upper": STEPS}
_SET = {"supremum": _SUPREMUM, "log_outside": read_number, "log_inside": read_number}
# For each kind of claim, the keys of its own in the problem, the claim and the proof.
_OWN: dict[str, tuple[list[str], dict[str, Any], dict[str, Any]]] = {
    "supremum": (["hypothesis?"], {}, {"supremum": _SUPREMUM}),
    "weight": (["hypothesis", "against"], {}, {"numerator": _SUPREMUM, "denominator": _SUPREMUM}),
    "joint_set": (["k"], {}, {"supremum": _SUPREMUM}),
    "likelihood_set": (["k", "of"], {"pieces": PIECES}, {**_SET, "outside": [STEPS], "inside": [INSIDE]}),
    "local_maximum": (["hypothesis?"], {"box": _BOX}, {"neighbourhood": _BOX}),
}


def shapes(kind: str, names: Any = (), data: Any = ()) -> dict[str, Any]:
    """Of a certificate's parts."""
    keys, claim, proof = _OWN[kind]
    formula, condition = (partial(read_formula, names=names, data=data, is_condition=each) for each in (False, True))
    problem = {"parameters": [read_name], "likelihood?": formula, "log_likelihood?": formula, "data?": unread}
    problem |= {"space": condition, "given?": condition, "labels?": [read_name]}
    problem |= {key: {"k": read_level, "of": formula}.get(key, condition) for key in keys}
    claim, proof = {"kind": {kind}, **_ENCLOSURE, **claim}, {"precision": PRECISIONS, **proof}
    return {"problem": problem, "claim": claim, "proof": proof}


def read_problem(value: Any, kind: str) -> Any:
    _expect(isinstance(value, dict), "problem", "an object")
    names = shaped([read_name], value.get("parameters"), "problem.parameters")
    data = shaped({str: [read_number]}, value.get("data", {}), "problem.data")
    _expect(0 < len(names) <= MAX_PARAMETERS, "problem.parameters", f"from 1 to {MAX_PARAMETERS:,} names")
    _expect(len({*names, *data}) == len(names) + len(data), "problem", "each parameter and column to be named once")
    _expect(all(data.values()), "problem.data", "each column to have a row")
    _expect(("likelihood" in value) != ("log_likelihood" in value), "problem", "either likelihood or log_likelihood")
    return shaped(shapes(kind, set(names), data)["problem"], value, "problem")


def read(certificate: Any) -> list[Any]:
    """The problem, the claim and the proof, with trees for formulas and numbers for decimals."""
    _expect(isinstance(certificate, dict), "the certificate", "an object")
    shaped({VERSION}, certificate.get("version"), "version (a later one needs a later checker)")
    shaped(dict.fromkeys(("version", "problem", "claim", "proof"), unread), certificate, "the certificate")
    _expect(isinstance(certificate["claim"], dict), "claim", "an object")
    kind = shaped(set(_OWN), certificate["claim"].get("kind"), "claim.kind")
    parts = [shaped(shapes(kind)[part], certificate[part], part) for part in ("claim", "proof")]
    return [read_problem(certificate["problem"], kind), *parts]
