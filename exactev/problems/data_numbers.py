"""Numbers as files spell them: with a decimal comma, or with their digits in groups."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from exactev.models.cells import Cells

MARKS = {".": "point", ",": "comma"}
_OTHER = {".": ",", ",": "."}
_SIGN = r"[-+−]?"
_SPACES = " \u00a0\u202f\u2009'’"
_EXPONENT = r"(?:[eE][-+]?[0-9]+)?"
_EITHER_WAY = re.compile(rf"{_SIGN}[1-9][0-9]{{0,2}}[.,][0-9]{{3}}")
_DECIMAL = {mark: re.compile(rf"{_SIGN}[0-9]*[{mark}][0-9]+{_EXPONENT}") for mark in MARKS}
_GROUPED = {
    mark: re.compile(rf"{_SIGN}[1-9][0-9]{{0,2}}([{other}{_SPACES}])[0-9]{{3}}(?:\1[0-9]{{3}})*(?:[{mark}][0-9]+)?")
    for mark, other in _OTHER.items()
}
_UNUSUAL = re.compile(f"[,{_SPACES}]")
_NUMBER = re.compile(rf"{_SIGN}[.,]?[0-9][0-9.,/{_SPACES}]*{_EXPONENT}")


def is_number(text: str) -> bool:
    """In any spelling."""
    return _NUMBER.fullmatch(text) is not None


@dataclass(frozen=True)
class Spelling:
    """`mark` is the decimal mark, if the user has said it. Semicolons between cells put a point in doubt."""

    mark: str | None
    has_semicolons: bool
    columns: Sequence[Sequence[str]]

    def __call__(self, cells: Cells) -> Sequence[str]:
        joined = "".join(cells)
        if self.mark != "," and not self.has_semicolons and not _UNUSUAL.search(joined):
            return list(cells)
        mark = self.mark or _shown_mark([cells]) or _shown_mark(self.columns)
        if self.mark is None and (mark is None or _OTHER[mark] in joined):
            self._refuse_doubt(cells, mark)
        mark = mark or "."
        return [
            text.replace(mark, ".") if _DECIMAL[mark].fullmatch(text) else _ungrouped(cells, index, mark)
            for index, text in enumerate(cells)
        ]

    def _refuse_doubt(self, cells: Cells, mark: str | None) -> None:
        """1,234 is read as a decimal where other cells show the comma to be the mark, and never guessed to be 1234."""
        for index, text in enumerate(cells):
            if (mark is None or _OTHER[mark] in text) and _EITHER_WAY.fullmatch(text):
                raise cells.fault(
                    index,
                    f"{text} may be {text.replace(',', '.')} or {re.sub('[.,]', '', text)}; "
                    'say which mark is the decimal one, with --decimal point or --decimal comma (decimal="." or ",")',
                )


def _shown_mark(columns: Iterable[Iterable[str]]) -> str | None:
    """The decimal mark of the first cell that can be read one way only."""
    for column in columns:
        for text in column:
            marks = [mark for mark in MARKS if _DECIMAL[mark].fullmatch(text) or _GROUPED[mark].fullmatch(text)]
            if len(marks) == 1:
                return marks[0]
    return None


def _ungrouped(cells: Cells, index: int, mark: str) -> str:
    text: str = cells[index]
    if grouped := _GROUPED[mark].fullmatch(text):
        return text.replace(grouped[1], "").replace(mark, ".")
    if _DECIMAL[_OTHER[mark]].fullmatch(text):
        raise cells.fault(
            index, f"{text} has a decimal {MARKS[_OTHER[mark]]}, but the file's mark is the {MARKS[mark]}; use one mark"
        )
    return text
