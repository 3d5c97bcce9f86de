"""Numbers as files spell them: with a decimal comma, or with their digits in groups."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

import numpy as np

from exactev.models.cells import GROUP_SPACES, Cells, blocks_of
from exactev.models.decimals import Array
from exactev.problems.data_sources import StoredNumber

MARKS = {".": "point", ",": "comma"}
_OTHER = {".": ",", ",": "."}
_SIGN = r"[-+−]?"
_EITHER_WAY = {mark: re.compile(rf"{_SIGN}[1-9][0-9]{{0,2}}[{mark}][0-9]{{3}}") for mark in MARKS}
_DECIMAL = {mark: re.compile(rf"{_SIGN}[0-9]*[{mark}][0-9]+(?:[eE][-+]?[0-9]+)?") for mark in MARKS}
_GROUPED = {
    mark: re.compile(
        rf"{_SIGN}[1-9][0-9]{{0,2}}([{other}{GROUP_SPACES}])[0-9]{{3}}(?:\1[0-9]{{3}})*(?:[{mark}][0-9]+)?"
    )
    for mark, other in _OTHER.items()
}
_UNUSUAL, _ANY_MARK = re.compile(f"[,{GROUP_SPACES}]"), re.compile("[.,]")
_SHOWING = {".": re.compile(r"\.|,[0-9]{3},"), ",": re.compile(r",|\.[0-9]{3}\.")}  # needed to show each mark


def having(pattern: re.Pattern[str], column: Array) -> bool:
    """Whether the pattern is found in any cell."""
    return any(pattern.search("\n".join(column[rows].tolist())) for rows in blocks_of(len(column)))


def is_spelt_with(mark: str, text: str) -> bool:
    """Whether this is a decimal, or a number with its digits in groups, where that is the decimal mark."""
    return bool(_DECIMAL[mark].fullmatch(text) or _GROUPED[mark].fullmatch(text))


@dataclass(frozen=True, eq=False)
class Spelling:
    """`mark` is the decimal mark, if the user has said it. `columns` are the whole file's.

    1.234 and 1,234 read two ways. The cells of the same column that read one way settle that. Where there are none,
    the delimiter suggests the mark, and no cell of the file may show the other; a comma needs a cell that shows it too.
    """

    mark: str | None
    has_semicolons: bool
    columns: list[Array]

    def respelt(self, place: int, cells: Cells) -> Array:
        """The cells, which are from the column at this place, with a decimal point and no groups."""
        column = self.columns[place]
        if not having(_UNUSUAL, column):
            if self.mark == "." or not having(_ANY_MARK, column):
                return np.asarray(cells.entries)
            if self.mark is None and self._mark_of(column) == "." and not _shows(",", column):
                return np.asarray(cells.entries)
        mark = self.mark or self._mark_of(column)
        # A number is taken to be in groups only if the user or the same column says so.
        is_grouped = self.mark is not None or (mark is not None and any(_groups(mark, text) for text in _texts(column)))
        doubtful = () if is_grouped else MARKS if mark is None else _OTHER[mark]
        respelt: Array = cells.entries.copy()
        for rows in blocks_of(len(cells)):
            texts = enumerate(cells.entries[rows].tolist(), rows.start)
            respelt[rows] = [_plain(cells, index, text, mark or ".", doubtful) for index, text in texts]
        return respelt

    def _mark_of(self, column: Array) -> str | None:
        if shown := next(filter(None, map(_shown_mark, _texts(column))), None):
            return shown
        usual = "," if self.has_semicolons else "."
        if any(_shows(_OTHER[usual], each) for each in self.columns):
            return None
        return usual if usual == "." or any(_shows(usual, each) for each in self.columns) else None


def _texts(column: Array) -> Iterator[str]:
    for rows in blocks_of(len(column)):
        yield from (text for text in column[rows].tolist() if not isinstance(text, StoredNumber))


def _shown_mark(text: str) -> str | None:
    """The decimal mark of a cell that reads one way only."""
    point, comma = is_spelt_with(".", text), is_spelt_with(",", text)
    return None if point == comma else "." if point else ","


def _shows(mark: str, column: Array) -> bool:
    return having(_SHOWING[mark], column) and mark in map(_shown_mark, _texts(column))


def _groups(mark: str, text: str) -> bool:
    return _OTHER[mark] in text and _shown_mark(text) == mark


def _plain(cells: Cells, index: int, text: str, mark: str, doubtful: Iterable[str]) -> str:
    if isinstance(text, StoredNumber):
        return text
    if any(_EITHER_WAY[each].fullmatch(text) for each in doubtful):
        raise cells.fault(
            index,
            f"{text} may be {text.replace(',', '.')} or {_ANY_MARK.sub('', text)}; "
            'say which mark is the decimal one, with --decimal point or --decimal comma (decimal="." or ",")',
        )
    if _DECIMAL[mark].fullmatch(text):
        return text.replace(mark, ".")
    if grouped := _GROUPED[mark].fullmatch(text):
        return text.replace(grouped[1], "").replace(mark, ".")
    if is_spelt_with(_OTHER[mark], text):
        raise cells.fault(
            index, f"{text} has a decimal {MARKS[_OTHER[mark]]}, but the file's mark is the {MARKS[mark]}; use one mark"
        )
    return text
