"""The rows of cells in a text file or a workbook."""

import csv
import io
import os
import zipfile
from collections.abc import Callable, Iterator
from typing import IO, Any

from exactev.common.extras import needing_extra
from exactev.errors import InvalidInput
from exactev.reading.names import listed

Source = str | os.PathLike[str] | IO[bytes] | IO[str]
Row = tuple[int, tuple[str, ...]]  # its number in the file, and its cells up to the last that is filled

STANDARD_INPUT = "-"
MAX_BYTES = 1 << 28
_WORKBOOK, _OLD_WORKBOOK = b"PK\x03\x04", b"\xd0\xcf\x11\xe0"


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
        text: str | None = content if isinstance(content, str) else content.decode(encoding or "utf-8")
    except UnicodeError:
        text = None
    except (LookupError, ValueError):
        raise InvalidInput(f"{encoding!r} is no encoding; give one such as utf-16 or cp1252") from None
    if text is None or "\0" in text:
        raise InvalidInput(
            f"this is not {encoding or 'UTF-8'} text; save it as UTF-8, or name its encoding, "
            "as in --encoding utf-16 or --encoding cp1252"
        )
    return text.lstrip("\ufeff")


def _check_size(size: int) -> None:
    if size > MAX_BYTES:
        raise InvalidInput(f"it is larger than the limit of {MAX_BYTES >> 20} MiB; leave out the columns not needed")


def _trimmed(cells: list[str]) -> tuple[str, ...]:
    """A tuple, which the garbage collector soon stops visiting."""
    while cells and not cells[-1]:
        cells.pop()
    return tuple(cells)


def text_rows(text: str, delimiter: str | None, *, strict: bool = True) -> Iterator[Row]:
    """With no delimiter, each line is one cell. Unless `strict`, a quotation mark may be left open."""
    reader = csv.reader(
        io.StringIO(text, newline=""), delimiter=delimiter or "\0", skipinitialspace=True, strict=strict
    )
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
        book = openpyxl.load_workbook(io.BytesIO(content), read_only=True, data_only=True)
        pages = [page for page in book.worksheets if sheet is None or page.title.casefold() == sheet.casefold()]
        filled = {page.title: rows for page in pages if (rows := _sheet_rows(page))}
    except InvalidInput:
        raise
    except Exception as error:  # openpyxl lets through whatever its XML and zip readers raise
        raise InvalidInput(f"this is no readable .xlsx workbook ({error}); save it again, as .xlsx or CSV") from None
    filled = {title: rows for title, rows in filled.items() if is_wanted(rows)} or filled
    if not pages or len(filled) > 1:
        raise InvalidInput(f"choose one of its sheets with --sheet: {listed(filled or book.sheetnames)}")
    return next(iter(filled.values()), [])


def _sheet_rows(page: Any) -> list[Row]:
    """A number in a workbook is a double, so it counts as its shortest decimal."""
    page.reset_dimensions()  # some writers state a wrong size, which would cut the sheet short
    rows = [
        (number, _trimmed(["" if value is None else str(value).strip() for value in values]))
        for number, values in enumerate(page.iter_rows(values_only=True), 1)
    ]
    while rows and not rows[-1][1]:
        rows.pop()
    return rows
