"""Checks of arguments that are not formulas."""

import math
from collections.abc import Iterable, Mapping
from typing import Any

from exactev.errors import InvalidInput
from exactev.evidence import Value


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
