"""A column of data as the user holds it, and the means to point at one of its entries."""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence, Set
from dataclasses import dataclass, replace
from decimal import Decimal
from typing import Any

import numpy as np

from exactev.errors import InvalidInput
from exactev.reading.names import canonical_name, kind_of, shorten

MISSING_WORDS = frozenset(("", "na", "n/a", "#n/a", "<na>", "nan", "null", ".", "-", "?"))

TRUTH_WORDS = {"true": "1", "false": "0", "yes": "1", "no": "0"}
NUMBER_LIKE = re.compile(r"\s*[-+−<>≤≥~$€£(']*\s*(?:[.,]?\d|inf\b)|#[A-Z/0]+[!?]")  # a number, if perhaps a spoilt one


@dataclass(frozen=True)
class Cells:
    """`rows` holds the entries' rows in a file; without it they count from 1.

    `respell` gives the entries with the file's way of writing numbers turned into the usual one.
    """

    name: str
    entries: Any
    rows: Sequence[int] | None = None
    is_single: bool = False
    respell: Callable[[Cells], Sequence[str]] | None = None
    title: str = ""

    def __len__(self) -> int:
        return len(self.entries)

    def __iter__(self) -> Iterator[Any]:
        entries: Iterable[Any] = self.entries
        return iter(entries)

    def __getitem__(self, index: int) -> Any:
        return self.entries[index]

    def place(self, index: int) -> str:
        if self.is_single:
            return self.name
        return f"{self.name}, row {index + 1 if self.rows is None else self.rows[index]}"

    def fault(self, index: int, cause: str) -> InvalidInput:
        return InvalidInput(f"{self.place(index)}: {cause}")

    def refuse_missing(self, index: int) -> None:
        entry = self.entries[index]
        if _is_missing(entry):
            shown = f" ({shorten(str(entry))})" if str(entry) else ""
            raise self.fault(index, f"the value is missing{shown}; fill it in, or remove the row")

    def are_words(self) -> bool:
        return all(isinstance(entry, str) and not NUMBER_LIKE.match(entry) for entry in self)

    def are_flags(self) -> bool:
        return all(isinstance(entry, str) and entry.lower() in TRUTH_WORDS for entry in self)

    def repeated(self, count: int) -> Cells:
        return replace(self, entries=list(self.entries) * count)


def _is_missing(entry: Any) -> bool:
    if isinstance(entry, str):
        return entry.strip().lower() in MISSING_WORDS
    if isinstance(entry, Decimal):
        return entry.is_nan()
    if isinstance(entry, float | np.floating):
        return bool(np.isnan(entry))
    return entry is None or type(entry).__name__ in ("NAType", "NaTType", "NaN")


def is_column(data: Any) -> bool:
    return isinstance(data, Iterable) and not isinstance(data, str | bytes) and getattr(data, "ndim", 1) > 0


def as_cells(name: str, data: Any) -> Cells:
    """From a list, an array, a pandas column, any other iterable, or a single value."""
    if isinstance(data, Cells):
        return data
    if not is_column(data):
        return Cells(name, [data[()] if isinstance(data, np.ndarray) else data], is_single=True)
    if isinstance(data, Mapping | Set) or getattr(data, "ndim", 1) > 1:
        raise InvalidInput(f"{name} must be one column, such as a list, not {kind_of(data)} of another shape")
    if isinstance(data, np.ma.MaskedArray):
        entries: Any = [None if entry is np.ma.masked else entry for entry in data]
    else:
        entries = np.asarray(data) if isinstance(getattr(data, "dtype", None), np.dtype) else list(data)
    if not len(entries):
        raise InvalidInput(f"{name} is empty; give at least one value")
    return Cells(name, entries)


def named_columns(name: str, data: Any) -> dict[Any, Any]:
    """The columns of a mapping or a pandas table."""
    if not hasattr(data, "items") or getattr(data, "ndim", 2) != 2:
        raise InvalidInput(f'{name} must map names to columns, as in {{"dose": [1, 2, 4]}}; got {kind_of(data)}')
    columns = dict(data.items())
    if len(columns) < len(data.keys()):
        raise InvalidInput(f"two columns of {name} have the same name; rename one")
    return columns


def identifier(label: Any) -> str:
    """The label as a part of a name that can be typed in a hypothesis."""
    text = str(int(label) if isinstance(label, float) and label.is_integer() else label).strip()
    text = re.sub(r"^-(?=[0-9.])|-$", "_minus_", unicodedata.normalize("NFKC", text)).replace("+", "_plus_")
    return canonical_name(name) if (name := re.sub(r"[\W_]+", "_", text).strip("_")) else ""


def rows_by_label(cells: Cells) -> dict[Any, list[int]]:
    """In the order of first appearance. Labels that differ by a slip of typing are refused."""
    rows: dict[Any, list[int]] = {}
    for index, label in enumerate(cells.entries.tolist() if isinstance(cells.entries, np.ndarray) else cells):
        try:
            rows.setdefault(label, []).append(index)
        except TypeError:
            raise cells.fault(index, f"a label is text or a number, not {kind_of(label)}") from None
    seen: dict[str, Any] = {}
    for label, (first, *_) in rows.items():
        cells.refuse_missing(first)
        if (other := seen.setdefault(loosely(label), label)) is not label:
            raise cells.fault(first, f"{label!r} and {other!r} may be one label or two; spell them alike, or apart")
    return rows


def loosely(label: Any) -> str:
    """What is left of a name or label without its letter case, its spacing and any closing stop."""
    text = " ".join(unicodedata.normalize("NFKC", str(label)).casefold().replace("_", " ").split())
    return re.sub(r"(?<=[0-9])[.,]0+$", "", text).rstrip(".,;:")


def levels(cells: Cells) -> dict[str, list[int]]:
    """The rows of each label, by keys that can be parts of names."""
    rows = rows_by_label(cells)
    return dict(zip(suffixes(list(rows)), rows.values(), strict=True))


def suffixes(labels: Sequence[Any]) -> list[str]:
    """The labels as parts of names, or their places from 1 if that would not tell them apart."""
    parts = [identifier(label) for label in labels]
    return parts if all(parts) and len(set(parts)) == len(parts) else [str(i + 1) for i in range(len(parts))]
