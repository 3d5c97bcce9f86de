"""The rows of cells in a text file or a workbook."""

import csv
import io
import os
import re
import zipfile
from collections.abc import Callable, Iterator
from typing import IO, Any

from exactev.budget import check_time
from exactev.common.extras import needing_extra
from exactev.errors import ExactevError, InvalidInput
from exactev.models.cells import UNSAVED
from exactev.reading.names import listed

Source = str | os.PathLike[str] | IO[bytes] | IO[str]
Row = tuple[int, tuple[str, ...]]  # its number in the file, and its cells up to the last that is filled

STANDARD_INPUT = "-"
MAX_BYTES = 1 << 28
MAX_ROWS = 5_000_000
_SPARE_LINES = 1_000  # for titles and the header
_LINE = re.compile(r"[^\r\n]*+(?:\r\n?|\n)|[^\r\n]+")
_FORMULA, _UNCALCULATED = re.compile(rb"<(?:\w+:)?f[ >/]"), re.compile(rb'fullCalcOnLoad="(?:1|true)"')
_RANGE_IN_A_COLUMN = re.compile(r"(?<![!\w$])\$?([A-Z]+)\$?\d+:\$?\1\$?\d")  # of the same sheet
_TABLE_TOTAL = re.compile(r"=SUBTOTAL\(\d+,[^!\[]*\[[^@\[\]]+\]\)")  # as Excel writes in the total row of a table
_WORKBOOK, _OLD_WORKBOOK = b"PK\x03\x04", b"\xd0\xcf\x11\xe0"


class StoredNumber(str):
    """The shortest decimal of a workbook's double, which no decimal mark can put in doubt."""

    __slots__ = ()


def source_name(source: Source) -> str:
    if source == STANDARD_INPUT:
        return "standard input"
    return os.fspath(source) if isinstance(source, str | os.PathLike) else str(getattr(source, "name", "the data"))


def read_content(source: Source, encoding: str | None) -> str | bytes:
    """The text, or the bytes of a workbook."""
    try:
        if isinstance(source, str | os.PathLike):
            with open(0 if source == STANDARD_INPUT else source, "rb", closefd=source != STANDARD_INPUT) as file:
                content: str | bytes = file.read(MAX_BYTES + 1)
        else:
            content = source.read(MAX_BYTES + 1)
    except (OSError, ValueError) as error:  # ValueError: a closed file, a null in a path, or an open file's decoding
        raise InvalidInput(f"cannot be read: {getattr(error, 'strerror', None) or error}") from None
    _check_size(len(content))
    if isinstance(content, bytes) and content.startswith(_WORKBOOK):
        return content
    if content[:4] == _OLD_WORKBOOK:
        raise InvalidInput("this is an old or encrypted Excel file; save it as .xlsx or CSV, with no password")
    try:
        text: str | None = (
            content.encode().decode() if isinstance(content, str) else content.decode(encoding or "utf-8")
        )
    except UnicodeError:
        text = None
    except (LookupError, ValueError):
        raise InvalidInput(f"{encoding!r} is no encoding; give one such as utf-16 or cp1252") from None
    if text is None or "\0" in text:
        raise InvalidInput(
            f"this is not {encoding or 'UTF-8'} text; save it as UTF-8, or name its encoding, "
            "as in --encoding utf-16 or --encoding cp1252"
        )
    _check_lines(text)
    return text.lstrip("\ufeff")


def _check_size(size: int) -> None:
    if size > MAX_BYTES:
        raise InvalidInput(f"it is larger than the limit of {MAX_BYTES >> 20} MiB; leave out the columns not needed")


def _trimmed(cells: list[str]) -> tuple[str, ...]:
    """A tuple, which the garbage collector soon stops visiting."""
    while cells and not cells[-1]:
        cells.pop()
    return tuple(cells)


def text_lines(text: str) -> Iterator[str]:
    """With their endings, and with no copy of the whole text."""
    return (line[0] for line in _LINE.finditer(text))


def _check_lines(text: str) -> None:
    if max(text.count("\n"), text.count("\r")) > MAX_ROWS + _SPARE_LINES:
        raise InvalidInput(
            f"it has more than the limit of {MAX_ROWS:,} rows; give each distinct row once, with a column of counts"
        )


def text_rows(text: str, delimiter: str | None, *, strict: bool = True) -> Iterator[Row]:
    """With no delimiter, each line is one cell. Unless `strict`, a quotation mark may be left open."""
    reader = csv.reader(text_lines(text), delimiter=delimiter or "\0", skipinitialspace=True, strict=strict)
    line = 1
    try:
        for cells in reader:
            yield line, _trimmed(list(map(str.strip, cells)))
            line = reader.line_num + 1
    except csv.Error as error:
        raise InvalidInput(f"row {line}: {error}; check its quotation marks") from None


def workbook_rows(content: bytes, sheet: str | None, is_wanted: Callable[[list[Row]], bool]) -> list[Row]:
    """Of the sheet named, else of the only one that is filled, else of the only one that is wanted."""
    with needing_extra("xlsx", "reading .xlsx"):
        import openpyxl
    try:
        with zipfile.ZipFile(io.BytesIO(content)) as archive:
            _check_size(sum(member.file_size for member in archive.infolist()))
            has_formulas, is_uncalculated = (
                any(mark.search(archive.read(member)) for member in archive.namelist() if member.endswith(".xml"))
                for mark in (_FORMULA, _UNCALCULATED)
            )
        book = openpyxl.load_workbook(io.BytesIO(content), read_only=True, data_only=True)
        formulas = openpyxl.load_workbook(io.BytesIO(content), read_only=True) if has_formulas else None
        pages = [page for page in book.worksheets if sheet is None or page.title.casefold() == sheet.casefold()]
        sheets = {page.title: _sheet_rows(page, formulas and formulas[page.title], is_uncalculated) for page in pages}
    except (ExactevError, MemoryError):
        raise
    except Exception as error:  # openpyxl lets through whatever its XML and zip readers raise
        raise InvalidInput(f"this is no readable .xlsx workbook ({error}); save it again, as .xlsx or CSV") from None
    filled = {title: rows for title, rows in sheets.items() if rows}
    filled = {title: rows for title, rows in filled.items() if is_wanted(rows)} or filled
    if not pages or len(filled) > 1:
        raise InvalidInput(f"choose one of its sheets with --sheet: {listed(filled or book.sheetnames)}")
    return next(iter(filled.values()), [])


def _sheet_rows(page: Any, formulas: Any, is_uncalculated: bool) -> list[Row]:
    """`formulas` is the same sheet with its formulas in place of their saved values, if the workbook has any."""
    sides = [page] if formulas is None else [page, formulas]
    for side in sides:
        side.reset_dimensions()  # some writers state a wrong size, which would cut the sheet short
    rows = []
    for number, both in enumerate(zip(*[side.iter_rows() for side in sides], strict=True), 1):
        check_time()
        pairs = zip(both[0], both[-1], strict=True)
        rows.append((number, _trimmed([_cell_text(saved, typed, is_uncalculated) for saved, typed in pairs])))
    while rows and not rows[-1][1]:
        rows.pop()
    return rows


def _cell_text(saved: Any, typed: Any, is_uncalculated: bool) -> str:
    value = saved.value
    if typed.data_type == "f":
        # A program that cannot calculate saves no value, or else 0 with a request to calculate on opening.
        if (value is None and saved.data_type != "str") or (value == 0 and is_uncalculated):
            return UNSAVED
        if typed.column_letter in _RANGE_IN_A_COLUMN.findall(text := str(typed.value)) or _TABLE_TOTAL.fullmatch(text):
            return f"{text} (a summary of its column)"
    if isinstance(value, int | float) and not isinstance(value, bool):
        return StoredNumber(value)
    return "" if value is None else str(value).strip()
