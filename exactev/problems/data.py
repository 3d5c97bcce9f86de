"""Tables of data from CSV, TSV and xlsx files. Cells stay text until a model reads them as exact numbers."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, replace
from itertools import islice, takewhile

from exactev.errors import InvalidInput
from exactev.models.cells import MISSING_WORDS, Cells
from exactev.problems.data_numbers import MARKS, Spelling, is_number
from exactev.problems.data_sources import Row, Source, read_content, source_name, text_rows, workbook_rows
from exactev.reading.names import did_you_mean, listed, shorten

DELIMITERS = "\t;,|"
MAX_CELLS = 50_000_000
_LEADING_ROWS = 200  # the delimiter and the header are told from these
_DECLARED_DELIMITER = re.compile(r'"?sep=(.)"?(?=[\r\n])')
_SUMMARY = re.compile(r"(grand |sub)?totals?:?|sum:?|mean:?|average:?", re.IGNORECASE)


def _key(name: str) -> str:
    return " ".join(name.casefold().replace("_", " ").split())


@dataclass(frozen=True)
class Table:
    """`table["dose"]` is a column that any model takes. Names match whatever their letter case."""

    source: str
    names: tuple[str, ...]
    rows: Sequence[int]
    columns: Sequence[Sequence[str]]
    spelling: Spelling

    def __len__(self) -> int:
        return len(self.rows)

    def __repr__(self) -> str:
        return f"Table({len(self)} rows of {listed(self.names)})"

    def __getitem__(self, name: str) -> Cells:
        places = [i for i, other in enumerate(self.names) if other == name]
        places = places or [i for i, other in enumerate(self.names) if _key(other) == _key(str(name))]
        if not places:
            raise InvalidInput(
                f"{self.source} has no column {shorten(str(name))!r}; its columns are {listed(self.names)}"
                + did_you_mean(str(name), self.names)
            )
        if len(places) > 1:
            raise InvalidInput(f"{self.source} has {len(places)} columns named {name!r}; rename all but one")
        title = self.names[places[0]]
        return Cells(f"column {title!r}", self.columns[places[0]], self.rows, respell=self.spelling, title=title)

    def select(self, name: str, label: object) -> Table:
        """The rows in which a column has this text."""
        cells = self[name]
        for index in {text: index for index, text in reversed(list(enumerate(cells)))}.values():
            cells.refuse_missing(index)
        kept = [index for index, text in enumerate(cells) if text.casefold() == str(label).casefold()]
        if not kept:
            raise InvalidInput(f"no row has {label!r} in {cells.name}, which holds {listed(dict.fromkeys(cells))}")
        columns = [[column[index] for index in kept] for column in self.columns]
        return replace(self, rows=[self.rows[index] for index in kept], columns=columns)


def read_table(
    source: Source,
    *,
    columns: Collection[str] = (),
    delimiter: str | None = None,
    decimal: str | None = None,
    encoding: str | None = None,
    sheet: str | None = None,
) -> Table:
    """Read a path, an open file, or "-" for standard input. `columns`, the names wanted, help to find the header."""
    if decimal not in (None, *MARKS):
        raise InvalidInput(f'the decimal mark is "." or ",", not {decimal!r}')
    if delimiter is not None and (len(delimiter) != 1 or delimiter in '"\r\n'):
        raise InvalidInput(f'the delimiter is one character, such as ";", not {delimiter!r}')
    wanted = set(map(_key, columns))
    try:
        content = read_content(source, encoding)
        if isinstance(content, bytes):
            rows = workbook_rows(content, sheet)
        elif sheet is not None:
            raise InvalidInput("only a workbook has sheets; leave out the sheet")
        else:
            if declared := _DECLARED_DELIMITER.match(content):
                delimiter, content = delimiter or declared[1], content[declared.end() :]
            delimiter = delimiter or _delimiter(content, wanted)
            rows = list(text_rows(content, delimiter))
        names, body = _header_and_body(rows, wanted)
    except InvalidInput as error:
        raise InvalidInput(f"{source_name(source)}: {error}") from None
    cells = [[row[i] if i < len(row) else "" for _, row in body] for i in range(len(names))]
    spelling = Spelling(decimal, delimiter == ";", cells)
    return Table(source_name(source), names, [number for number, _ in body], cells, spelling)


def _leading(rows: Iterable[Row]) -> list[Row]:
    return list(islice((row for row in rows if row[1]), _LEADING_ROWS))


def _usual_width(rows: Sequence[Row]) -> int:
    widths = Counter(len(cells) for _, cells in rows)
    return max(widths, key=lambda width: (widths[width], width), default=0)


def _is_value(text: str) -> bool:
    return is_number(text) or text.lower() in MISSING_WORDS


def _delimiter(text: str, wanted: set[str]) -> str | None:
    """The first that splits both a header and the rows below it. None for a single column, as of 0,7 and 1,5."""
    splitting = []
    for delimiter in filter(text.__contains__, DELIMITERS):
        rows = _leading(text_rows(text, delimiter))
        header = _header(rows, wanted) if rows else None
        below = rows if header is None else rows[rows.index(header) + 1 :]
        if len((header or (rows or [(0, [])])[0])[1]) > 1 and any(len(cells) > 1 for _, cells in below):
            splitting.append((_usual_width(below) == 1, delimiter))
        elif (
            rows and all(len(cells) == 1 for _, cells in rows) and delimiter != "," or _is_padded(rows, text, delimiter)
        ):
            splitting.append((True, delimiter))
    return min(splitting, key=lambda found: found[0])[1] if splitting else None


def _is_padded(rows: Sequence[Row], text: str, delimiter: str) -> bool:
    return bool(rows) and _usual_width(rows) == 1 and f"{delimiter}\n" in text.replace("\r", "\n")


def _header(rows: Sequence[Row], wanted: set[str]) -> Row | None:
    """The row with the names wanted; else the first full row of words, after any title that a blank row sets off."""
    for row in rows if wanted and not all(map(is_number, wanted)) else ():
        if wanted <= set(map(_key, row[1])):
            return row
    width = _usual_width(rows)
    full = [row for row in rows if len(row[1]) >= width]
    if all(map(_is_value, full[0][1])):
        return None
    wordy = list(takewhile(lambda row: not any(map(_is_value, filter(None, row[1]))), full))
    set_off = [row for above, row in zip(wordy, wordy[1:], strict=False) if row[0] > above[0] + 1]
    return set_off[-1] if set_off and len(wordy) < len(full) else full[0]


def _header_and_body(rows: list[Row], wanted: set[str]) -> tuple[tuple[str, ...], list[Row]]:
    """Without a header the columns are named 1, 2, ..."""
    leading = _leading(rows)
    if not leading:
        raise InvalidInput("it is empty")
    header = _header(leading, wanted)
    titles = header[1] if header else [""] * _usual_width(leading)
    names = tuple(title or str(place + 1) for place, title in enumerate(titles))
    below = rows[rows.index(header) + 1 :] if header else rows
    body = [row for row in below if row[1]]
    if not body:
        raise InvalidInput("it has no data below its header")
    if len(body) * len(names) > MAX_CELLS:
        raise InvalidInput(f"it has more than {MAX_CELLS:,} cells; leave out the columns not needed")
    _check_rows(body, len(names))
    if len(names) == 1:
        _refuse_gaps(below, body)
    return names, body


def _check_rows(body: Sequence[Row], width: int) -> None:
    for number, cells in body:
        if len(cells) > width:
            raise InvalidInput(
                f"row {number} has {len(cells)} cells, but the table has {width} columns; name every column, "
                "and put quotation marks around a cell that holds the delimiter, as a decimal comma may be"
            )
    number, cells = body[-1]
    for place, text in enumerate(cells):
        if _SUMMARY.fullmatch(text) and sum(row[place : place + 1] == [text] for _, row in body) == 1:
            raise InvalidInput(f"row {number} is labelled {text!r}, so it may be no observation; remove or relabel it")


def _refuse_gaps(rows: Sequence[Row], body: Sequence[Row]) -> None:
    for number, cells in rows:
        if not cells and body[0][0] < number < body[-1][0]:
            raise InvalidInput(
                f"row {number} is blank, which in a single column may be a missing value; fill it in, or remove the row"
            )
