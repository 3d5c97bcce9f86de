"""Where the table lies in a file: its delimiter, its header and its rows of data."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from itertools import islice, pairwise, takewhile

from exactev.errors import InvalidInput
from exactev.models.cells import MISSING_WORDS, NUMBER_LIKE, TRUTH_WORDS, loosely
from exactev.problems.data_numbers import is_number
from exactev.problems.data_sources import Row, text_rows

DELIMITERS = "\t;,|"
MAX_CELLS = 50_000_000
_LEADING_ROWS = 200  # the delimiter and the header are told from these
_SUMMARY = re.compile(r"(grand |sub)?totals?:?|sum:?|mean:?|average:?", re.IGNORECASE)


def _leading(rows: Iterable[Row]) -> list[Row]:
    return list(islice((row for row in rows if row[1]), _LEADING_ROWS))


def _usual_width(rows: Sequence[Row]) -> int:
    widths = Counter(len(cells) for _, cells in rows)
    return max(widths, key=lambda width: (widths[width], width), default=0)


def _is_value(text: str) -> bool:
    return bool(NUMBER_LIKE.match(text)) or text.lower() in MISSING_WORDS or text.lower() in TRUTH_WORDS


def find_delimiter(text: str, wanted: set[str]) -> str | None:
    """The one that best splits both a header and the rows below it. None for a single column, as of 0,7 and 1,5."""
    ranks = {}
    for delimiter in filter(text.__contains__, DELIMITERS):
        if rows := _leading(text_rows(text, delimiter, strict=False)):
            top = rows.index(_header(rows, wanted) or rows[0])
            widest = max(len(cells) for _, cells in rows[top + 1 :] or rows[top:])
            if len(rows[top][1]) > 1 and widest > 1:
                ranks[delimiter] = 0 if _usual_width(rows[top:]) > 1 else 1
            elif widest == 1 and text.rstrip("\r\n").endswith(delimiter):  # one column, padded with empty cells
                ranks[delimiter] = 2
    return min(ranks, key=ranks.__getitem__, default=None)


def rows_naming(rows: Sequence[Row], wanted: set[str]) -> list[Row]:
    """The leading rows that hold every name wanted. Names that are all numbers may be places, and prove nothing."""
    if all(map(is_number, wanted)):
        return []
    return [row for row in _leading(rows) if wanted <= set(map(loosely, row[1]))]


def _header(rows: Sequence[Row], wanted: set[str]) -> Row | None:
    """The row with the names wanted; else the first full row of words, after any title set off by # or a blank row."""
    width = _usual_width(rows)
    if named := rows_naming(rows, wanted):
        return next((row for row in named if len(row[1]) >= width), named[0])
    full = [row for row in rows if len(row[1]) >= width]
    if all(map(_is_value, full[0][1])):
        return None
    wordy = list(takewhile(lambda row: not any(map(_is_value, filter(None, row[1]))), full))
    set_off = [row for above, row in pairwise(wordy) if row[0] > above[0] + 1 or above[1][0].startswith("#")]
    return set_off[-1] if set_off and len(wordy) < len(full) else full[0]


def _refuse_numbered_header(first: Row, header: Row | None, wanted: set[str]) -> None:
    """A column asked for by number may be a place or a name."""
    number, cells = header or first
    counts_up = len(cells) > 1 and all(text == str(place) for place, text in enumerate(cells, 1))
    if wanted and all(map(is_number, wanted)) and (counts_up or (header and any(map(is_number, cells)))):
        raise InvalidInput(f"row {number} may be the header or data; head each column with a name that is no number")


def header_and_body(rows: list[Row], wanted: set[str]) -> tuple[tuple[str, ...], list[Row]]:
    """Without a header the columns are named 1, 2, ..."""
    leading = _leading(rows)
    if not leading:
        raise InvalidInput("it is empty")
    header = _header(leading, wanted)
    _refuse_numbered_header(leading[0], header, wanted)
    titles = header[1] if header else ("",) * _usual_width(leading)
    names = tuple(title or str(place + 1) for place, title in enumerate(titles))
    below = rows[rows.index(header) + 1 :] if header else rows[rows.index(leading[0]) :]
    body = [row for row in below if row[1]]
    if not body:
        raise InvalidInput("it has no data below its header")
    if len(body) * len(names) > MAX_CELLS:
        raise InvalidInput(f"it has more than {MAX_CELLS:,} cells; leave out the columns not needed")
    _check_rows(body, len(names))
    if len(names) == 1:
        _refuse_gaps(below)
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
        if _SUMMARY.fullmatch(text) and sum(row[place : place + 1] == (text,) for _, row in body) == 1:
            raise InvalidInput(f"row {number} is labelled {text!r}, so it may be no observation; remove or relabel it")


def _refuse_gaps(rows: Sequence[Row]) -> None:
    for number, cells in rows:
        if not cells:
            raise InvalidInput(
                f"row {number} is blank, which in a single column may be a missing value; fill it in, or remove the row"
            )
