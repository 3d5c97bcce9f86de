"""Holding a document against the published schema, and saying where and why it falls short."""

import json
from functools import cache
from importlib.resources import files
from typing import Any

from exactev.problems.parsing import PlacedError
from exactev.reading.names import did_you_mean, shorten

FORMAT_VERSION = 1
_KINDS = {str: "text", dict: "an object", list: "a list", bool: "true or false", type(None): "null"}


def schema() -> dict[str, Any]:
    """The JSON Schema of a problem file."""
    source = files("exactev.problems") / f"problem-file-{FORMAT_VERSION}.schema.json"
    return dict(json.loads(source.read_text(encoding="utf-8")))


def validate_outline(document: Any) -> None:
    """All but the problems themselves, so that in a batch a bad one costs only its own row."""
    if isinstance(document, dict) and "version" in document:  # a later version's new keys are not the cause
        _validate("version", document["version"], "version")
    _validate("outline", document)


def validate_problem(problem: Any) -> None:
    _validate("problem", problem)


@cache
def _validators() -> dict[str, Any]:
    from jsonschema import Draft202012Validator, validators  # slow to load, and most commands read no problem file

    outline = schema()
    del outline["properties"]["problems"]["items"]
    definitions = outline.pop("$defs")
    definitions["problem"]["properties"]["questions"]["items"] = definitions["question"]  # quicker than a $ref
    parts = {"outline": outline, "version": outline["properties"]["version"], "problem": definitions["problem"]}
    types = Draft202012Validator.TYPE_CHECKER.redefine("array", lambda _, value: isinstance(value, list | tuple))
    # Python callers write pairs as tuples.
    validator = validators.extend(Draft202012Validator, type_checker=types)  # type: ignore[no-untyped-call]
    return {key: validator(part) for key, part in parts.items()}


def _validate(part: str, value: Any, *place: str) -> None:
    errors = _validators()[part].iter_errors(value)
    first = next(errors, None)
    if first is not None:
        raise PlacedError((*place, *first.absolute_path), _cause(first))


def _cause(error: Any) -> str:
    found, rule, wanted = error.instance, error.validator, error.validator_value
    if "propertyNames" in error.schema_path:
        return _unknown("key", found, wanted)
    if rule == "additionalProperties":
        known = list(error.schema["properties"])
        return _unknown("key", next(key for key in found if key not in known), known)
    if rule == "enum" and isinstance(found, str):
        return _unknown("question", found, wanted)
    if rule == "required":
        missing = next(key for key in wanted if key not in found)
        return f'"{missing}" is missing' + (f"; this is version {FORMAT_VERSION}" if missing == "version" else "")
    if rule == "dependentRequired":
        key, missing = next(
            (key, other) for key in wanted if key in found for other in wanted[key] if other not in found
        )
        return f'"{missing}" is missing, and "{key}" needs it'
    if rule == "oneOf":
        return "give exactly one of " + ", ".join(f'"{choice["required"][0]}"' for choice in wanted)
    if rule == "anyOf":
        return '"space" goes with a formula; a model or a table has its own, which "given" can narrow'
    return f"expected {error.schema['description']}; found {_described(found)}"


def _unknown(kind: str, word: Any, known: list[str]) -> str:
    return f"unknown {kind} {shorten(str(word))!r}; use one of {', '.join(known)}{did_you_mean(str(word), known)}"


def _described(value: Any) -> str:
    if isinstance(value, str):
        return f"the text {shorten(value)!r}"
    if isinstance(value, list | dict):
        return f"{_KINDS[list if isinstance(value, list) else dict]} of length {len(value)}"
    return _KINDS.get(type(value)) or shorten(str(value))
