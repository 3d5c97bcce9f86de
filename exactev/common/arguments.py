"""Checks of arguments that are not formulas."""

import math
from collections.abc import Iterable, Mapping
from typing import Any, TypeVar

from exactev.errors import InvalidInput
from exactev.evidence import Value
from exactev.reading.names import did_you_mean, listed, shorten

_Choice = TypeVar("_Choice")


def as_value(number: Any) -> Value:
    """A Value is kept as it is, with its timeout."""
    return number if isinstance(number, Value) else Value(number)


def check_count(name: str, value: Any, least: int, most: float = math.inf) -> None:
    if not isinstance(value, int) or not least <= value <= most:
        allowed = f", {least} or more" if most == math.inf else f" from {least} to {most}"
        raise InvalidInput(f"{name} must be a whole number{allowed}, not {value!r}")


def hypothesis_list(hypotheses: Any) -> list[Any]:
    """A single hypothesis can be iterable too, so only a list or the like is taken for several."""
    is_single = isinstance(hypotheses, str | set | frozenset | Mapping) or hasattr(hypotheses, "free_symbols")
    if is_single or not isinstance(hypotheses, Iterable):
        raise InvalidInput('give a list of hypotheses, such as ["p <= 1/4", "p <= 1/2"] or [{"a"}, {"a", "b"}]')
    return list(hypotheses)


def choose(argument: str, given: Any, choices: Mapping[str, _Choice]) -> _Choice:
    key = str(given).strip().lower().replace("-", "_").replace(" ", "_")
    if key not in choices:
        raise InvalidInput(f"{argument} is one of {listed(choices)}, not {shorten(key)!r}{did_you_mean(key, choices)}")
    return choices[key]
