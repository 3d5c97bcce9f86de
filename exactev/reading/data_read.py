"""What a model has read, so that each answer can say it and a misread shows."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, field
from decimal import ROUND_CEILING, ROUND_FLOOR, Context, Decimal
from typing import Any

from flint import fmpq

from exactev.reading.names import listed, shorten

LISTED_ROWS = 32
Statistic = tuple[str, fmpq]
_SHOWN_COLUMNS = 12
_SHOWN_DIGITS = 17
_noted: ContextVar[list[ColumnRead | Statistic] | None] = ContextVar("noted", default=None)


@dataclass(frozen=True)
class ColumnRead:
    """Numbers from `least` to `greatest`, or else `labels`. `source` names the file, if it came from one."""

    name: str
    rows: int
    least: fmpq | None = None
    greatest: fmpq | None = None
    labels: tuple[str, ...] = ()
    source: str | None = None
    entries: tuple[fmpq, ...] = field(default=(), compare=False)  # of a column of at most `LISTED_ROWS` numbers

    @property
    def texts(self) -> list[str]:
        """The entries, each exactly."""
        shown = [(entry, _text(entry, ROUND_FLOOR)) for entry in self.entries]
        return [text if text == _text(entry, ROUND_CEILING) else str(entry) for entry, text in shown]

    @property
    def range(self) -> tuple[str, str] | None:
        """As text, rounded outwards if it is long."""
        if self.least is None or self.greatest is None:
            return None
        return _text(self.least, ROUND_FLOOR), _text(self.greatest, ROUND_CEILING)

    @property
    def json(self) -> dict[str, Any]:
        ends = self.range
        held = {"labels": list(self.labels)} if ends is None else {"min": ends[0], "max": ends[1]}
        return {"name": self.name, "rows": self.rows, **held}

    def __str__(self) -> str:
        name, ends = shorten(self.name), self.range
        if ends is None:
            return f"{name} with the labels {listed(self.labels)}"
        return f"{name} = {ends[0]}" if ends[0] == ends[1] else f"{name} from {ends[0]} to {ends[1]}"


@dataclass(frozen=True, repr=False)
class DataRead:
    """`statistics` are the sufficient statistics that the model has formed, by their usual names."""

    columns: tuple[ColumnRead, ...]
    statistics: tuple[Statistic, ...] = ()

    @property
    def rows(self) -> int:
        """Of the longest column."""
        return max(column.rows for column in self.columns)

    @property
    def sources(self) -> list[str]:
        return list(dict.fromkeys(column.source for column in self.columns if column.source))

    @property
    def json(self) -> dict[str, Any]:
        return {"summary": str(self), "rows": self.rows, "columns": [column.json for column in self.columns]}

    def __add__(self, other: DataRead | None) -> DataRead:
        return self if other is None else DataRead(self.columns + other.columns, self.statistics + other.statistics)

    def __repr__(self) -> str:
        is_ragged = len({column.rows for column in self.columns} - {1}) > 1
        parts = [f"{each} in {_rows(each.rows)}" if is_ragged else str(each) for each in self.columns[:_SHOWN_COLUMNS]]
        if len(self.columns) > _SHOWN_COLUMNS:
            parts.append(f"and {len(self.columns) - _SHOWN_COLUMNS:,} more")
        size = f"{len(self.columns):,} columns" if is_ragged else _rows(self.rows)
        return printable(f"{size}{f' of {listed(self.sources)}' if self.sources else ''}: {'; '.join(parts)}")


def printable(text: str) -> str:
    """A line break or a terminal's escape code in a name could pass for an answer."""
    return "".join(character if character.isprintable() else repr(character)[1:-1] for character in text)


def _rows(count: int) -> str:
    return "1 row" if count == 1 else f"{count:,} rows"


def _text(value: fmpq, rounding: str) -> str:
    context = Context(prec=_SHOWN_DIGITS, rounding=rounding)
    rounded = context.divide(Decimal(str(value.p)), Decimal(str(value.q))).normalize(context)
    if value.height_bits() < 32 and fmpq(*rounded.as_integer_ratio()) != value:
        return str(value)
    return format(rounded, "f" if -7 < rounded.adjusted() < _SHOWN_DIGITS else "e")


@contextmanager
def noting() -> Iterator[None]:
    """Keep the columns that are read inside."""
    token = _noted.set([])
    try:
        yield
    finally:
        _noted.reset(token)


def note(column: ColumnRead) -> None:
    if (columns := _noted.get()) is not None and column not in columns:
        columns.append(column)


def note_statistics(statistics: Mapping[str, fmpq | int], suffix: str = "") -> None:
    if (found := _noted.get()) is not None:
        found += [(label + suffix, fmpq(value)) for label, value in statistics.items()]


def noted() -> DataRead | None:
    found = _noted.get() or []
    columns = tuple(each for each in found if isinstance(each, ColumnRead))
    return DataRead(columns, tuple(each for each in found if isinstance(each, tuple))) if columns else None
