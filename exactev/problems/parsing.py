"""JSON and TOML text as plain values, with exact decimals and within stated limits."""

import json
import re
import stat
import tomllib
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from decimal import Decimal, InvalidOperation
from pathlib import Path
from typing import Any, TextIO

from exactev.errors import InvalidInput
from exactev.reading.names import shorten

MAX_CHARACTERS = 16_000_000
MAX_NESTING = 16
MAX_WHOLE_DIGITS = 4_000  # Python refuses to read or print an int of more than 4,300

Place = tuple[str | int, ...]

_TOO_DEEP = f"lists and objects are nested more than {MAX_NESTING} deep; no problem needs that"
_TOO_LONG = f"a whole number has more than {MAX_WHOLE_DIGITS:,} digits; put it in quotes"
_LARGEST_WHOLE = 10**MAX_WHOLE_DIGITS
# tomllib takes time and memory quadratic in the parts of a dotted key, so a long one is refused before it is read.
_LONG_KEY = re.compile(rf"""(?:\.[ \t]*+(?:[\w-]++|"(?:[^"\\\n]|\\.)*+"|'[^'\n]*+')[ \t]*+){{{MAX_NESTING}}}""")


@dataclass(frozen=True)
class _Flaw:
    """Stands for what the parser's hooks refuse, since they are not told where they are."""

    cause: str


def place_text(place: Iterable[str | int]) -> str:
    """Such as problems[2].questions[0].for."""
    return "".join(f"[{step}]" if isinstance(step, int) else f".{shorten(step)}" for step in place).removeprefix(".")


@contextmanager
def at(*place: str | int) -> Iterator[None]:
    """Put the place before the message of any `InvalidInput`."""
    try:
        yield
    except InvalidInput as error:
        raise PlacedError((*place, *getattr(error, "place", ())), getattr(error, "cause", str(error))) from None


@contextmanager
def in_file(path: Path) -> Iterator[None]:
    """Put the file's name before the message of any `InvalidInput`, and make one of a failure to read it."""
    try:
        yield
    except InvalidInput as error:
        raise InvalidInput(f"{path}: {error}") from None
    except UnicodeDecodeError:
        raise InvalidInput(f"{path} is not UTF-8 text; save it as UTF-8") from None
    except OSError as error:
        raise InvalidInput(f"cannot read {path}: {error.strerror}") from None


class PlacedError(InvalidInput):
    def __init__(self, place: Place, cause: str) -> None:
        super().__init__(place, cause)
        self.place, self.cause = place, cause

    def __str__(self) -> str:
        return f"{place_text(self.place)}: {self.cause}" if self.place else self.cause


def open_text(path: Path) -> TextIO:
    """Problems are read more than once, and a named pipe would wait for ever for a second writer."""
    if not stat.S_ISREG(path.stat().st_mode):
        raise InvalidInput("it is not an ordinary file; save the problems in one, and name that")
    return path.open(encoding="utf-8-sig")


def parse_file(path: Path) -> Any:
    syntax = path.suffix.lower()
    if syntax not in (".json", ".toml"):
        raise InvalidInput("the name of a problem file ends in .json or .toml, which says how to read it")
    with open_text(path) as file:
        text = file.read(MAX_CHARACTERS + 1)
    return parse_text(text, is_toml=syntax == ".toml")


def parse_text(text: str, *, is_toml: bool = False) -> Any:
    if len(text) > MAX_CHARACTERS:
        raise InvalidInput(f"it has more than {MAX_CHARACTERS:,} characters; split it, or run a batch on a .jsonl file")
    if is_toml and (key := _LONG_KEY.search(text)):
        line = text.count("\n", 0, key.start()) + 1
        raise InvalidInput(f"line {line}: {_TOO_DEEP}")
    try:
        if is_toml:
            document = tomllib.loads(text, parse_float=_decimal)
        else:
            document = json.loads(text, parse_float=_decimal, parse_constant=_decimal, object_pairs_hook=_object)
    except json.JSONDecodeError as error:
        raise InvalidInput(f"not valid JSON: {error.msg} (at line {error.lineno}, column {error.colno})") from None
    except tomllib.TOMLDecodeError as error:
        raise InvalidInput(f"not valid TOML: {error}") from None
    except RecursionError:
        raise InvalidInput(_TOO_DEEP) from None
    except ValueError:
        raise InvalidInput(_TOO_LONG) from None
    _check_values(document, ())
    return document


def _decimal(text: str) -> Decimal | _Flaw:
    try:
        return Decimal(text)
    except InvalidOperation:
        return _Flaw(f'the exponent of {shorten(text)} is too large; write it as text, such as "10^(10^20)"')


def _object(pairs: list[tuple[str, Any]]) -> dict[str, Any] | _Flaw:
    members = dict(pairs)
    if len(members) == len(pairs):
        return members
    [(repeated, _)] = Counter(key for key, _ in pairs).most_common(1)
    return _Flaw(f"the key {shorten(repeated)!r} is given twice; keep one")


def _check_values(value: Any, place: Place) -> None:
    if isinstance(value, dict | list):
        if len(place) >= MAX_NESTING:
            raise PlacedError(place, _TOO_DEEP)
        for step, member in value.items() if isinstance(value, dict) else enumerate(value):
            _check_values(member, (*place, step))
    elif isinstance(value, _Flaw):
        raise PlacedError(place, value.cause)
    elif isinstance(value, int):
        if abs(value) >= _LARGEST_WHOLE:
            raise PlacedError(place, _TOO_LONG)
    elif not isinstance(value, str | Decimal | None):
        raise PlacedError(place, f"{value} reads as a date or a time; put it in quotes")
