"""Tables of data from CSV, TSV and xlsx files. Cells stay text until a model reads them as exact numbers."""

from __future__ import annotations

import re
from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from string import whitespace

from exactev.errors import InvalidInput
from exactev.models.cells import Cells, loosely, rows_by_label
from exactev.problems.data_layout import find_delimiter, header_and_body, rows_naming
from exactev.problems.data_numbers import MARKS, Spelling
from exactev.problems.data_sources import Source, read_content, source_name, text_rows, workbook_rows
from exactev.reading.names import did_you_mean, listed, shorten

_DECLARED_DELIMITER = re.compile(r'"?sep=(.)"?(?=[\r\n])')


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
        places = places or [i for i, other in enumerate(self.names) if loosely(other) == loosely(str(name))]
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
        kept = next((rows for text, rows in rows_by_label(cells).items() if loosely(text) == loosely(label)), None)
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
    wanted = set(map(loosely, columns))
    try:
        content = read_content(source, encoding)
        if isinstance(content, bytes):
            rows = workbook_rows(content, sheet, lambda found: bool(rows_naming(found, wanted)))
        elif sheet is not None:
            raise InvalidInput("only a workbook has sheets; leave out the sheet")
        else:
            if declared := _DECLARED_DELIMITER.match(content):
                delimiter, content = delimiter or declared[1], content[declared.end() :]
            delimiter = delimiter or find_delimiter(content, wanted)
            # In a single column, a last line of "" is how pandas writes a missing value.
            rows = list(text_rows(content.rstrip(whitespace + (delimiter or "")), delimiter))
        names, body = header_and_body(rows, wanted)
    except InvalidInput as error:
        raise InvalidInput(f"{source_name(source)}: {error}") from None
    cells = [[row[i] if i < len(row) else "" for _, row in body] for i in range(len(names))]
    spelling = Spelling(decimal, delimiter == ";", cells)
    return Table(source_name(source), names, [number for number, _ in body], cells, spelling)
