"""Where the table lies in a file: its delimiter, its header and its rows of data."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, dropwhile, islice, pairwise, takewhile, tee
from typing import Any, NamedTuple

import numpy as np

from exactev.budget import check_time
from exactev.errors import InvalidInput
from exactev.models.cells import BLOCK, MISSING_WORDS, NUMBER, NUMBER_LIKE, TRUTH_WORDS, Cells, loosely
from exactev.models.decimals import Array
from exactev.problems.data_numbers import is_spelt_with
from exactev.problems.data_sources import Row, text_lines, text_rows

DELIMITERS = "\t;,| "
MAX_CELLS = 50_000_000
_LEADING_ROWS = 200  # the delimiter and the header are told from these


class Hints(NamedTuple):
    """What the user has said: the names wanted, whether there is a header, and the decimal mark."""

    wanted: set[str]
    header: bool | None
    decimal: str | None


def _leading(rows: Iterable[Row]) -> list[Row]:
    return list(islice((row for row in rows if row[1]), _LEADING_ROWS))


def _usual_width(rows: Sequence[Row]) -> int:
    widths = Counter(len(cells) for _, cells in rows)
    return max(widths, key=lambda width: (widths[width], width), default=0)


def _is_value(text: str) -> bool:
    return bool(NUMBER_LIKE.match(text)) or text.lower() in MISSING_WORDS or text.lower() in TRUTH_WORDS


def find_delimiter(text: str, hints: Hints) -> str | None:
    """The one that best splits both a header and the rows below it. None for a single column, as of 0,7 and 1,5."""
    whole = _leading(text_rows(text, None, strict=False))
    ranks: dict[str, tuple[Any, ...]] = {}
    for delimiter in filter(text.__contains__, DELIMITERS):
        if not (rows := _leading(text_table_rows(text, delimiter, hints, strict=False))):
            continue
        header = _header(rows, hints)
        top = rows.index(header or rows[0])
        width, below = len(rows[top][1]), [len(cells) for _, cells in rows[top + 1 :] or rows[top:]]
        is_named = bool(rows_naming(rows, hints.wanted))
        if width > 1 and max(below) > 1:
            if delimiter == " " and (set(below) != {width} or not (is_named or top == 0)):
                continue  # spaces also stand inside titles and labels
            if not is_named and (rows_naming(whole, hints.wanted) or _are_numbers(whole, header, delimiter, hints)):
                continue
            misfits = sum(each == 1 or each > width for each in below) / len(below)
            ranks[delimiter] = (not is_named, delimiter == " ", _usual_width(rows[top:]) == 1, round(misfits, 1), top)
        elif max(below) == 1 and delimiter != " " and text.rstrip("\r\n").endswith(delimiter):
            ranks[delimiter] = (not is_named, False, True, 2, top)  # one column, padded with empty cells
    return min(ranks, key=ranks.__getitem__, default=None)


def _are_numbers(lines: Sequence[Row], header: Row | None, delimiter: str, hints: Hints) -> bool:
    """Whether lines with no header, such as 1,5 or 1 100, are one number each. It is refused if they only may be."""
    texts = [cells[0] for _, cells in lines]
    marks = [
        mark for mark in hints.decimal or ".," if all(is_spelt_with(mark, t) or t.lstrip("+-").isdigit() for t in texts)
    ]
    if header is not None or not marks:
        return False
    if delimiter == hints.decimal:
        return True
    remedy = "--delimiter comma or --decimal comma" if delimiter == "," else "--delimiter space"
    raise InvalidInput(
        f"row {lines[0][0]}, {texts[0]!r}, may be one number or several; head each column with a name, or give {remedy}"
    )


def text_table_rows(text: str, delimiter: str | None, hints: Hints, *, strict: bool = True) -> Iterator[Row]:
    """R heads no column of row names, so its header is short by one. It quotes both the names and the row names."""
    rows = text_rows(text, delimiter, strict=strict)
    lines = list(islice(text_lines(text), _LEADING_ROWS))
    if hints.header is False or len(lines) < 2 or not all(line.startswith('"') for line in lines if line.strip()):
        return rows
    first, *others = islice(rows, _LEADING_ROWS)
    labels = {cells[0] for _, cells in others if len(cells) == len(first[1]) + 1}
    return chain([(first[0], ("row.names", *first[1])) if len(labels) == len(others) > 0 else first], others, rows)


def rows_naming(rows: Sequence[Row], wanted: set[str]) -> list[Row]:
    """The leading rows that hold every name wanted. Names that are all numbers may be places, and prove nothing."""
    if all(map(NUMBER.fullmatch, wanted)):
        return []
    return [row for row in _leading(rows) if wanted <= set(map(loosely, row[1]))]


def _header(rows: Sequence[Row], hints: Hints) -> Row | None:
    """The row with the names wanted; else the first full row of words, after any title set off by # or a blank row."""
    width = _usual_width(rows)
    if hints.header is False:
        return None
    if named := rows_naming(rows, hints.wanted):
        return next((row for row in named if len(row[1]) >= width), named[0])
    full = [row for row in rows if len(row[1]) >= width]
    if all(map(_is_value, full[0][1])):
        return full[0] if hints.header else None
    wordy = list(takewhile(lambda row: not any(map(_is_value, filter(None, row[1]))), full))
    set_off = [row for above, row in pairwise(wordy) if row[0] > above[0] + 1 or above[1][0].startswith("#")]
    return set_off[-1] if set_off and len(wordy) < len(full) else full[0]


def _refuse_doubtful_header(rows: Sequence[Row], header: Row | None, hints: Hints) -> None:
    """Unless the user has named a column or settled it, a first row that could be either is not guessed at."""
    if hints.header is not None or rows_naming(rows, hints.wanted):
        return
    number, cells = header or rows[0]
    if header is None:
        filled = list(cells[1:] if not cells[0] else cells)  # pandas numbers its columns from 0, after the index
        is_doubtful = filled == list(map(str, range(len(filled)))) or (
            len(filled) > 1 and filled == list(map(str, range(1, len(filled) + 1)))
        )
    else:
        columns = [[row[i] for at, row in rows if at >= number and i < len(row)] for i in range(len(cells))]
        recurs = all(column[0] in column[1:] or Cells("", column).are_flags() for column in columns)
        numeric = [bool(NUMBER.fullmatch(column[0])) for column in columns if NUMBER.fullmatch(column[-1])]
        is_doubtful = recurs or (any(numeric) and (all(numeric) or bool(hints.wanted)))
        is_doubtful = is_doubtful and all(map(NUMBER.fullmatch, hints.wanted))
    if is_doubtful:
        raise InvalidInput(
            f"row {number} may be the header or data; say which with --header or --no-header (header=True or False)"
        )


def table_in(
    rows: Iterable[Row], hints: Hints, dtype: Any, *, is_spaced: bool
) -> tuple[tuple[str, ...], Array, list[Array]]:
    """The names, the numbers of the rows, and the columns. Without a header the columns are named 1, 2, ..."""
    ahead, rows = tee(rows)
    leading = _leading(ahead)
    del ahead  # or every later row would be kept for it
    if not leading:
        raise InvalidInput("it is empty")
    header = _header(leading, hints)
    _refuse_doubtful_header(leading, header, hints)
    titles = header[1] if header else ("",) * _usual_width(leading)
    names = tuple(str(title or place + 1) for place, title in enumerate(titles))
    start = header[0] + 1 if header else leading[0][0]
    below = dropwhile(lambda row: row[0] < start, rows)
    numbers, blocks, count = [], [], 0
    while block := list(islice(below, 1 + BLOCK * 8 // (len(names) + 8))):
        check_time()
        body = _filled_rows(block, len(names), is_spaced)
        if (count := count + len(body)) * len(names) > MAX_CELLS:
            raise InvalidInput(f"it has more than {MAX_CELLS:,} cells; leave out the columns not needed")
        if body:
            numbers.append(np.array([number for number, _ in body]))
            blocks.append(np.array([cells + ("",) * (len(names) - len(cells)) for _, cells in body], dtype=dtype))
    if not count:
        raise InvalidInput("it has no data below its header")
    places, columns = np.concatenate(numbers), list(np.concatenate(blocks).T)
    _refuse_repeated_header(titles, places, columns)
    return names, places, columns


def _refuse_repeated_header(titles: Sequence[str], numbers: Array, columns: list[Array]) -> None:
    """As in files that were joined. A heading may be a label too, but then not in just the same rows as the others."""
    if len(titles) < 2 or all(map(_is_value, titles)) or not (repeats := columns[0] == titles[0]).any():
        return
    if all(np.array_equal(column == title, repeats) for column, title in zip(columns, titles, strict=True)):
        raise InvalidInput(f"row {numbers[repeats][0]} repeats the header; remove it")


def _filled_rows(rows: Sequence[Row], width: int, is_spaced: bool) -> list[Row]:
    for number, cells in rows:
        if len(cells) > width:
            raise InvalidInput(
                f"row {number} has {len(cells)} cells, but the table has {width} columns; name every column, "
                "and put quotation marks around a cell that holds the delimiter, as a decimal comma may be"
            )
        if is_spaced and 0 < len(cells) < width:
            raise InvalidInput(
                f"row {number} has {len(cells)} of {width} cells, and spaces do not show which is missing; "
                "write NA in its place"
            )
        if width == 1 and not cells:
            raise InvalidInput(
                f"row {number} is blank, which in a single column may be a missing value; fill it in, or remove the row"
            )
    return [row for row in rows if row[1]]
