"""Tables of data from CSV, TSV and xlsx files. Cells stay text until a model reads them as exact numbers."""

from __future__ import annotations

import re
from collections.abc import Collection, Iterable
from dataclasses import dataclass, replace
from functools import cached_property, partial
from string import whitespace

import numpy as np

from exactev.budget import preparing
from exactev.errors import InvalidInput
from exactev.evidence.checks import checked_timeout
from exactev.models.cells import NUMBER_LIKE, Cells, loosely, rows_by_label
from exactev.models.decimals import Array
from exactev.models.margins import Marked, marked_rows
from exactev.problems.data_layout import Hints, find_delimiter, rows_naming, table_in, text_table_rows
from exactev.problems.data_numbers import MARKS, Spelling, having
from exactev.problems.data_sources import Row, Source, read_content, source_name, workbook_rows
from exactev.reading.names import did_you_mean, listed, shorten

_DECLARED_DELIMITER = re.compile(r'"?sep=(.)"?(?=[\r\n])')
_WORD = re.compile(r"[^\W\d_e]|∑")


@dataclass(frozen=True, eq=False)
class Table:
    """`table["dose"]` is a column that any model takes. Names match whatever their letter case."""

    source: str
    names: tuple[str, ...]
    rows: Array
    columns: list[Array]
    spelling: Spelling

    def __len__(self) -> int:
        return len(self.rows)

    def __repr__(self) -> str:
        return f"Table({len(self)} rows of {listed(self.names)})"

    def __getitem__(self, name: str) -> Cells:
        cells = self._cells(name)
        cells.refuse_summaries(self._marked)
        return cells

    @cached_property
    def _marked(self) -> list[Marked]:
        """The rows are labelled by the columns with words, and by the first if its last cell is no number."""
        first = self.columns[0] if not NUMBER_LIKE.match(self.columns[0][-1]) else None
        return [marked_rows(each) for each in self.columns if each is first or having(_WORD, each)]

    def _cells(self, name: str) -> Cells:
        places = [i for i, other in enumerate(self.names) if other == name]
        places = places or [i for i, other in enumerate(self.names) if loosely(other) == loosely(str(name))]
        if not places:
            raise InvalidInput(
                f"{self.source} has no column {shorten(str(name))!r}; its columns are {listed(self.names)}"
                + did_you_mean(str(name), self.names)
            )
        if len(places) > 1:
            raise InvalidInput(f"{self.source} has {len(places)} columns named {name!r}; rename all but one")
        title, respell = self.names[places[0]], partial(self.spelling.respelt, places[0])
        column = self.columns[places[0]]
        return Cells(f"column {title!r}", column, self.rows, respell=respell, title=title, source=self.source)

    def select(self, name: str, label: object) -> Table:
        """The rows in which a column has this text."""
        cells = self._cells(name)
        groups = rows_by_label(cells)
        alike = [rows for text, rows in groups.items() if loosely(text) == loosely(label)]
        kept = groups.get(str(label)) or (alike[0] if len(alike) == 1 else None)
        if not kept:
            raise InvalidInput(f"no row has {label!r} in {cells.name}, which holds {listed(dict.fromkeys(cells))}")
        return replace(self, rows=self.rows[kept], columns=[column[kept] for column in self.columns])


def read_table(
    source: Source,
    *,
    columns: Collection[str] = (),
    delimiter: str | None = None,
    decimal: str | None = None,
    encoding: str | None = None,
    sheet: str | None = None,
    header: bool | None = None,
    timeout: float | None = None,
) -> Table:
    """Read a path, an open file, or "-" for standard input. `columns`, the names wanted, help to find the header."""
    if decimal not in (None, *MARKS):
        raise InvalidInput(f'the decimal mark is "." or ",", not {decimal!r}')
    if delimiter is not None and (len(delimiter) != 1 or delimiter in '"\r\n'):
        raise InvalidInput(f'the delimiter is one character, such as ";", not {delimiter!r}')
    hints, name, seconds = (
        Hints(set(map(loosely, columns)), header, decimal),
        source_name(source),
        checked_timeout(timeout),
    )
    try:
        content = read_content(source, encoding)
        with preparing(f"{name} was not read", seconds):
            if isinstance(content, bytes):
                rows: Iterable[Row] = workbook_rows(
                    content, sheet, lambda found: bool(rows_naming(found, hints.wanted))
                )
            elif sheet is not None:
                raise InvalidInput("only a workbook has sheets; leave out the sheet")
            else:
                if declared := _DECLARED_DELIMITER.match(content):
                    delimiter, content = delimiter or declared[1], content[declared.end() :]
                delimiter = delimiter or find_delimiter(content, hints)
                # In a single column, a last line of "" is how pandas writes a missing value.
                rows = text_table_rows(content.rstrip(whitespace + (delimiter or "")), delimiter, hints)
            kind = object if isinstance(content, bytes) else np.dtypes.StringDType()
            names, numbers, cells = table_in(rows, hints, kind, is_spaced=delimiter == " " and kind is not object)
    except InvalidInput as error:
        raise InvalidInput(f"{name}: {error}") from None
    return Table(name, names, numbers, cells, Spelling(decimal, delimiter == ";", cells))
