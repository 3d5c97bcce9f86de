"""A column of data as the user holds it, and the means to point at one of its entries."""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence, Set
from dataclasses import dataclass, replace
from decimal import Context, Decimal
from typing import Any

import numpy as np

from exactev.budget import check_time
from exactev.errors import InvalidInput
from exactev.models.frames import frame_column, frame_columns
from exactev.models.margins import Marked, marked_rows, summary_row
from exactev.reading.data_read import ColumnRead, note
from exactev.reading.names import canonical_name, kind_of, shorten

UNSAVED = "a formula with no saved value"
MISSING_WORDS = frozenset(("", "na", "n/a", "#n/a", "<na>", "nan", "null", ".", "-", "?", UNSAVED))
TRUTH_WORDS = {"true": "1", "false": "0", "yes": "1", "no": "0"}
_TRUTH_LETTERS = ({"y": "1", "n": "0"}, {"t": "1", "f": "0"})  # a column has one pair: N and T are other labels

GROUP_SPACES = " \u00a0\u202f\u2009'’"
NUMBER = re.compile(rf"[-+−]?[.,]?[0-9][0-9.,/{GROUP_SPACES}]*(?:[eE][-+]?[0-9]+)?")  # in any spelling
NUMBER_LIKE = re.compile(r"\s*[-+−<>≤≥~$€£(']*\s*(?:[.,]?\d|(?i:inf)\b)|#[A-Z/0]+[!?]")  # perhaps a spoilt number
_DATE_OR_TIME = re.compile(r"\d+([-/.])\w+\1\d|\d+:\d\d")
_DECIMAL_LABEL = re.compile(r"[-+]?[0-9]*[.,]?[0-9]+(?:e[-+]?[0-9]{1,4})?")
_GENOTYPE = re.compile(r"(?:([a-z])\1){1,3}", re.IGNORECASE)
BLOCK = 1 << 13  # rows between looks at the clock


@dataclass(frozen=True)
class Cells:
    """`rows` holds the entries' rows in a file; without it they count from 1.

    `respell` gives the entries with the file's way of writing numbers turned into the usual one. `source` names the
    file. The entries of a categorical column are labels, even if they look like numbers.
    """

    name: str
    entries: Any
    rows: Any = None
    is_single: bool = False
    respell: Callable[[Cells], Any] | None = None
    title: str = ""
    source: str | None = None
    is_categorical: bool = False

    def __len__(self) -> int:
        return len(self.entries)

    def __iter__(self) -> Iterator[Any]:
        entries: Iterable[Any] = self.entries
        return iter(entries)

    def __getitem__(self, index: int) -> Any:
        return self.entries[index]

    def respelt(self) -> Any:
        return self.respell(self) if self.respell else self.entries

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

    def refuse_summaries(self, labels: Iterable[Marked]) -> None:
        if found := summary_row(labels, self.entries):
            index, label = found
            cause = f"is labelled {shorten(label)!r}" if label else "has no label and sums up the others"
            raise InvalidInput(f"{self.place(index)} {cause}, so it may be no observation; remove or relabel it")

    def are_words(self) -> bool:
        """Whether these are labels. One may start with a digit, but dates and numbers with one unit are none."""
        if self.is_categorical or not all(isinstance(entry, str) or entry is None for entry in self):
            return self.is_categorical
        texts = {entry.strip() for entry in self if entry is not None}
        spoilt = [text for text in texts if NUMBER_LIKE.match(text)]
        if any(NUMBER.fullmatch(text) or _DATE_OR_TIME.match(text) for text in spoilt):
            return False
        units = {NUMBER.sub("", text, count=1).strip("<>≤≥~ ") for text in spoilt}
        return len(spoilt) < len(texts) or (len(units) > 1 and all(re.search(r"\w", unit) for unit in units))

    def has_texts(self) -> bool:
        is_numeric = isinstance(self.entries, np.ndarray) and self.entries.dtype.kind in "biuf"
        return not is_numeric and any(isinstance(entry, str) for entry in self)

    def are_flags(self) -> bool:
        return all(isinstance(entry, str) for entry in self) and _folded(self) <= truth_words(self).keys()

    def repeated(self, count: int) -> Cells:
        return replace(self, entries=list(self.entries) * count)


def _folded(entries: Iterable[Any]) -> set[str]:
    return {text.strip().lower() for text in {entry for entry in entries if isinstance(entry, str)}}


def truth_words(entries: Iterable[Any]) -> dict[str, str]:
    """The words and letters that stand for 1 and 0 in this column."""
    found = _folded(entries)
    pairs = [pair for pair in _TRUTH_LETTERS if not found.isdisjoint(pair)]
    return TRUTH_WORDS | pairs[0] if len(pairs) == 1 else TRUTH_WORDS


def _is_missing(entry: Any) -> bool:
    if isinstance(entry, str):
        return entry.strip().lower() in MISSING_WORDS
    if isinstance(entry, Decimal):
        return entry.is_nan()
    if isinstance(entry, float | np.floating):
        return bool(np.isnan(entry))
    return entry is None or type(entry).__name__ in ("NAType", "NaTType", "NaN")


def blocks_of(rows: int, largest: int = 1) -> Iterator[slice]:
    """Slices with a look at the clock before each. They are short if the work is on numbers as long as `largest`."""
    step = max(1, BLOCK // (1 + largest.bit_length() // 256))
    for start in range(0, rows, step):
        check_time()
        yield slice(start, start + step)


def is_column(data: Any) -> bool:
    return isinstance(data, Iterable) and not isinstance(data, str | bytes) and getattr(data, "ndim", 1) > 0


def as_cells(name: str, data: Any) -> Cells:
    """From a list, an array, a column of a data frame, any other iterable, or a single value."""
    if isinstance(data, Cells):
        return data
    if has_named_columns(data) or isinstance(data, Set) or getattr(data, "ndim", 1) > 1:
        raise InvalidInput(f"{name} must be one column, such as a list, not {kind_of(data)} of another shape")
    if not is_column(data):
        return Cells(name, [data[()] if isinstance(data, np.ndarray) else data], is_single=True)
    if (column := frame_column(data)) is not None:
        cells = Cells(name, column.entries, is_categorical=column.is_categorical)
        cells.refuse_summaries(map(marked_rows, column.row_labels))
    elif isinstance(data, np.ma.MaskedArray):
        cells = Cells(name, [None if entry is np.ma.masked else entry for entry in data])
    else:
        cells = Cells(name, np.asarray(data) if isinstance(getattr(data, "dtype", None), np.dtype) else list(data))
    if not len(cells):
        raise InvalidInput(f"{name} is empty; give at least one value")
    return cells


def has_named_columns(data: Any) -> bool:
    return _columns_of(data) is not None


def _columns_of(data: Any) -> dict[Any, Any] | None:
    if isinstance(data, np.ndarray) and data.dtype.names:
        return {key: data[key] for key in data.dtype.names}
    return dict(data) if isinstance(data, Mapping) else frame_columns(data)


def named_columns(name: str, data: Any) -> dict[Any, Any]:
    """The columns of a mapping, a data frame or a structured array. A frame's words may label a summary row."""
    columns = _columns_of(data)
    if columns is None:
        raise InvalidInput(f'{name} must map names to columns, as in {{"dose": [1, 2, 4]}}; got {kind_of(data)}')
    if not isinstance(data, Mapping):
        every = [as_cells(str(key), column) for key, column in columns.items()]
        worded = [cells for cells in every if cells.has_texts() or (cells is every[0] and cells[-1] is None)]
        labels = list(filter(None, map(marked_rows, worded)))
        for cells in every if labels else ():
            cells.refuse_summaries(labels)
    return columns


def refuse_summary_names(name: str, labels: Sequence[Any], counts: Sequence[int] = ()) -> None:
    """Of categories or columns, as Total among a, b and Total."""
    if found := summary_row([marked_rows(labels)], counts or [None] * len(labels), are_counts=bool(counts)):
        raise InvalidInput(f"{found[1]!r} in {name} may be a margin or a summary, and no data; remove or rename it")


def identifier(label: Any) -> str:
    """The label as a part of a name that can be typed in a hypothesis."""
    text = str(int(label) if isinstance(label, float) and label.is_integer() else label).strip()
    text = re.sub(r"^-(?=[0-9.])|-$", "_minus_", unicodedata.normalize("NFKC", text)).replace("+", "_plus_")
    return canonical_name(name) if (name := re.sub(r"[\W_]+", "_", text).strip("_")) else ""


def rows_by_label(cells: Cells) -> dict[Any, list[int]]:
    """In the order of first appearance. Labels that differ by a slip of typing are refused."""
    rows: dict[Any, list[int]] = {}
    for index, label in enumerate(cells.entries.tolist() if isinstance(cells.entries, np.ndarray) else cells):
        if not index % BLOCK:
            check_time()
        try:
            rows.setdefault(label, []).append(index)
        except TypeError:
            raise cells.fault(index, f"a label is text or a number, not {kind_of(label)}") from None
    seen: dict[str, Any] = {}
    for label, (first, *_) in rows.items():
        check_time()
        if str(label) != "-" or "+" not in rows:
            cells.refuse_missing(first)
        if (other := seen.setdefault(loosely(label), label)) is not label and not _are_genotypes(label, rows):
            raise cells.fault(first, f"{label!r} and {other!r} may be one label or two; spell them alike, or apart")
    return rows


def _are_genotypes(label: Any, labels: Iterable[Any]) -> bool:
    """Whether letter case has a meaning here, as in AA, Aa and aa."""
    alike = [str(each) for each in labels if loosely(each) == loosely(label)] if _GENOTYPE.fullmatch(str(label)) else []
    return all(map(_GENOTYPE.fullmatch, alike)) and any(each[::2] != each[1::2] for each in alike)


def loosely(label: Any) -> str:
    """What is left of a name or label without its letter case, its spacing, a closing stop, and a number's spelling."""
    text = " ".join(unicodedata.normalize("NFKC", str(label)).casefold().replace("_", " ").split()).rstrip(".,;:")
    if len(text) < 1000 and _DECIMAL_LABEL.fullmatch(text):
        return str(Decimal(text.replace(",", ".")).normalize(Context(prec=len(text))))
    return re.sub(r"(?<=[0-9])[.,]0+$", "", text)


def levels(cells: Cells) -> dict[str, list[int]]:
    """The rows of each label, by keys that can be parts of names."""
    rows = rows_by_label(cells)
    note(ColumnRead(cells.title or cells.name, len(cells), labels=tuple(map(str, rows)), source=cells.source))
    return dict(zip(suffixes(list(rows)), rows.values(), strict=True))


def suffixes(labels: Sequence[Any]) -> list[str]:
    """The labels as parts of names, or their places from 1 if that would not tell them apart."""
    parts = [identifier(label) for label in labels]
    return parts if all(parts) and len(set(parts)) == len(parts) else [str(i + 1) for i in range(len(parts))]
