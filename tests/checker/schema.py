"""Writes the JSON Schema from the reader's shapes: python -m tests.checker.schema > the schema's file."""

import json
from functools import partial

from exactev.checker import document, syntax

_NUMBER = r"-?[0-9]+(\.[0-9]+)?(e[-+]?[0-9]+)?(/[0-9]+)?"
_LEAVES = {
    "name": {"type": "string", "pattern": "^[^`]{1,1000}$"},
    "number": {"type": "string", "pattern": f"^{_NUMBER}$"},
    "bound": {"type": "string", "pattern": f"^({_NUMBER}|-?oo)$"},
    "formula": {"type": "string", "maxLength": syntax.MAX_CHARACTERS},
    "precision": {"type": "integer", "minimum": document.PRECISIONS[0], "maximum": document.PRECISIONS[-1]},
}
KINDS = ("supremum", "weight", "joint_set", "likelihood_set", "local_maximum")


def _reference(name):
    return {"$ref": f"#/$defs/{name}"}


def _of(shape):
    if shape is document.unread:
        return _of({str: [syntax.read_number]})  # the data
    if isinstance(shape, partial):
        is_step = shape.func is document.read_step
        return _reference(("upper" if shape.args[0] is document.UPPER else "lower") if is_step else "formula")
    if callable(shape):
        return _reference(shape.__name__.removeprefix("read_"))
    if isinstance(shape, range):
        return _reference("precision")
    if isinstance(shape, set):
        return {"enum": sorted(shape)}
    if isinstance(shape, list):
        return {"type": "array", "items": _of(shape[0])}
    if isinstance(shape, tuple):
        return {"type": "array", "prefixItems": list(map(_of, shape)), "minItems": len(shape), "items": False}
    if str in shape:
        return {"type": "object", "additionalProperties": _of(shape[str])}
    fields = {key.removesuffix("?"): _of(item) for key, item in shape.items()}
    required = [key for key in shape if key in fields]
    return {"type": "object", "properties": fields, "required": required, "additionalProperties": False}


def _steps(table):
    return {"anyOf": [_of(({rule}, *kinds)) for rule, (_, kinds) in table.items()]}


def schema_text():
    parts = {**_LEAVES, "level": {"anyOf": [_reference("formula"), _of((document.read_formula,) * 2)]}}
    parts |= {"upper": _steps(document.UPPER), "lower": _steps(document.LOWER)}
    parts |= {kind: _of({"version": {document.VERSION}, **document.shapes(kind)}) for kind in KINDS}
    head = {"$schema": "https://json-schema.org/draft/2020-12/schema", "title": "An exactev certificate, version 1"}
    lines = ",\n".join(f"    {json.dumps(key)}: {json.dumps(value)}" for key, value in parts.items())
    text = json.dumps({**head, "oneOf": list(map(_reference, KINDS)), "$defs": None}, indent=2)
    return text.replace("null", f"{{\n{lines}\n  }}") + "\n"


if __name__ == "__main__":
    print(schema_text(), end="")
