"""Calling a model by name, with arguments that come from a command line or a file."""

import inspect
from collections.abc import Callable, Sequence
from typing import Any

from exactev.errors import InvalidInput
from exactev.models import MODELS, Model
from exactev.models.cells import TRUTH_WORDS, Cells, identifier
from exactev.reading.names import did_you_mean, shorten

_SEVERAL_COLUMNS = ("predictors", "conditions", "table")
_SWITCHES = ("equal_variances", "log")
Given = Sequence[tuple[str | None, Any]]  # each value with its argument's name, if it has one


def find_model(name: str) -> Callable[..., Model]:
    key = name.strip().lower().replace("-", "_")
    if key not in MODELS:
        raise InvalidInput(
            f"there is no model {shorten(name)!r}; `exactev models` lists them{did_you_mean(key, MODELS)}"
        )
    return MODELS[key]


def arguments_of(model: Callable[..., Model]) -> list[inspect.Parameter]:
    return [each for each in inspect.signature(model).parameters.values() if each.kind != each.VAR_KEYWORD]


def call_model(name: str, given: Given) -> Model:
    """Values without a name fill the model's first arguments, in order."""
    model = find_model(name)
    known = {each.name: each for each in arguments_of(model)}
    collector = next((key for key in _SEVERAL_COLUMNS if key in known), None)
    named = [(key, value) for key, value in given if key is not None]
    unnamed = [value for key, value in given if key is None]
    slots = [key for key, each in known.items() if each.kind != each.KEYWORD_ONLY and key not in dict(named)]
    arguments: dict[str, Any] = {}
    for key, value in [*_placed(name, unnamed, slots), *named]:
        is_part = isinstance(value, Cells) if key == collector else key not in known and isinstance(value, Cells | list)
        if is_part and (whole := collector or ("data" if "data" in known else None)):
            label = _column_label(value) if key == collector else key
            columns = arguments.setdefault(whole, {})
            if not isinstance(columns, dict):
                raise InvalidInput(f"{whole} is given both as columns and as values; give it once")
            _set_once(columns, label, value)
        else:
            _set_once(arguments, key, _switch(key, value) if key in _SWITCHES else value)
    if missing := [key for key, each in known.items() if each.default is each.empty and key not in arguments]:
        raise InvalidInput(
            f"{model.__name__} needs {', '.join(missing)}; give a column, or one number for all rows "
            f"(--values {missing[0]}=...). `exactev models {name}` shows its arguments"
        )
    return model(**arguments)


def _placed(name: str, values: list[Any], slots: list[str]) -> list[tuple[str, Any]]:
    """An argument that takes several columns takes all that remain."""
    end = next((place for place, key in enumerate(slots) if key in _SEVERAL_COLUMNS), None)
    slots = slots if end is None else slots[:end] + [slots[end]] * len(values)
    if len(values) > len(slots):
        raise InvalidInput(
            f"{name} takes {len(slots)} without a name ({', '.join(slots) or 'none'}), but {len(values)} are given; "
            "join the values of one column with commas, as in x=1,2,3"
        )
    return list(zip(slots, values, strict=False))


def _column_label(cells: Cells) -> str:
    label = identifier(cells.title)
    return label if label.isidentifier() else f"x{label}"


def _set_once(arguments: dict[str, Any], key: str, value: Any) -> None:
    if key in arguments:
        raise InvalidInput(f"{key} is given twice; give it once")
    arguments[key] = value


def _switch(key: str, value: Any) -> bool:
    if (word := TRUTH_WORDS.get(str(value).lower(), str(value))) not in ("0", "1"):
        raise InvalidInput(f"{key} is true or false, not {shorten(word)!r}")
    return word == "1"
