"""$column and ${column name} in a problem, which stand for data."""

import re
from collections.abc import Callable, Mapping
from typing import Any

PLACEHOLDER = re.compile(r"\$(?:(\w+)|\{([^{}]+)\})")


def column_of(match: re.Match[str]) -> str:
    return match[1] or match[2]


def map_texts(value: Any, change: Callable[[str], Any]) -> Any:
    """The value, with each text in it changed."""
    if isinstance(value, Mapping):
        return {key: map_texts(member, change) for key, member in value.items()}
    if isinstance(value, list):
        return [map_texts(member, change) for member in value]
    return change(value) if isinstance(value, str) else value


def columns_in(value: Any) -> list[str]:
    found: list[str] = []
    map_texts(value, lambda text: found.extend(map(column_of, PLACEHOLDER.finditer(text))))
    return list(dict.fromkeys(found))
