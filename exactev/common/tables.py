"""Tables of answers, one row for each hypothesis, as aligned text and as HTML."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from contextlib import suppress
from html import escape

from exactev.errors import Undecided
from exactev.evidence import Value
from exactev.writing.text import to_text

SHOWN_DIGITS = 6
LONGEST_SHOWN_FRACTION = 15


class Table(ABC):
    @abstractmethod
    def _cells(self) -> list[list[str]]:
        """The headings, then the rows."""

    @abstractmethod
    def _notes(self) -> list[str]:
        """Lines to go under the table."""

    def __repr__(self) -> str:
        return "\n".join([*aligned(self._cells()), *self._notes()])

    def _repr_html_(self) -> str:
        headings, *rows = self._cells()
        lines = [_html_row("th", headings), *[_html_row("td", row) for row in rows]]
        return f"<table>{''.join(lines)}</table>" + "".join(f"<p>{escape(note)}</p>" for note in self._notes())


def _html_row(tag: str, cells: Sequence[str]) -> str:
    return "<tr>" + "".join(f"<{tag}>{escape(cell)}</{tag}>" for cell in cells) + "</tr>"


def aligned(rows: Sequence[Sequence[str]]) -> list[str]:
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    return ["  ".join(map(str.ljust, row, widths)).rstrip() for row in rows]


def cell(value: Value | None) -> str:
    """A short fraction as it is, and any other number as a decimal. None stands for an undefined quantity."""
    if value is None:
        return "undefined"
    if value.node.op == "number" and len(text := to_text(value.node)) <= LONGEST_SHOWN_FRACTION:
        return text
    with suppress(Undecided):
        return value.decimal(SHOWN_DIGITS)
    return "undecided"
