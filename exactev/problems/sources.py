"""The problems of a batch, from a problem file, from JSON Lines, or from one problem and a table.

A line or a row is handed on as a function that gives its problem, so that a bad one costs only its own row.
"""

import json
from collections.abc import Iterator, Mapping
from contextlib import suppress
from functools import partial
from itertools import islice
from pathlib import Path
from typing import Any

from exactev.errors import InvalidInput
from exactev.models.numbers import read_numbers
from exactev.problems.batches import Source
from exactev.problems.data import Table
from exactev.problems.likelihoods import data_files
from exactev.problems.parsing import MAX_CHARACTERS, in_file, open_text, parse_text
from exactev.problems.placeholders import PLACEHOLDER, column_of, columns_in, map_texts
from exactev.problems.solving import Problem, read_problems
from exactev.problems.validation import validate_problem
from exactev.reading.data_read import ColumnRead, DataRead, note, noted, noting
from exactev.reading.literals import from_text

_MOST_TEXTS = 20
_NAMES = ("id", "description")


def read_batch(path: str | Path) -> list[Problem] | Iterator[Source]:
    """The problems of a .json or .toml file; or of a .jsonl file, with one to a line, which is read as it is needed."""
    if Path(path).suffix.lower() != ".jsonl":
        return read_problems(path)
    with in_file(Path(path)), open_text(Path(path)) as file:
        while block := file.read(1 << 20):  # a file in another encoding is refused whole, before any row is written
            if "\0" in block:
                raise InvalidInput("it is not UTF-8 text; save it as UTF-8")
    return (partial(parse_text, line) for line in _lines(Path(path)))


def batch_data_files(path: Path) -> set[Path]:
    """The data files that the problems of a batch name, whether or not they are valid."""
    problems = map(_loosely_parsed, _lines(path)) if path.suffix.lower() == ".jsonl" else read_problems(path)
    return data_files(problems, path.parent)


def _loosely_parsed(line: str) -> Any:
    with suppress(ValueError, RecursionError):
        return json.loads(line, parse_int=str, strict=False)
    return None


def _lines(path: Path) -> Iterator[str]:
    with in_file(path), open_text(path) as file:
        for line in iter(partial(file.readline, MAX_CHARACTERS + 1), ""):
            rest = line
            while rest and not rest.endswith("\n"):
                rest = file.readline(MAX_CHARACTERS)
            if line.strip():
                yield line if len(line) > MAX_CHARACTERS else line.strip()


class TableProblems:
    """One problem for each row of a table. In the template, $column stands for the row's cell."""

    def __init__(self, template: Problem, table: Table) -> None:
        validate_problem(template)
        if "data" in template:
            raise InvalidInput('with a table, $column stands for one cell, so the problem cannot have "data" too')
        self._name = str(template.get("id", ""))
        self._template = {key: value for key, value in template.items() if key not in _NAMES}
        self._names = {column: table[column] for column in columns_in(self._name)}
        used = {column: table[column] for column in columns_in(self._template)}
        self._used, self._columns = list(used.values()), {column: cells.respelt() for column, cells in used.items()}
        self._length = len(table)
        if not self._columns:
            raise InvalidInput('the problem uses no column of the table; name one as in k = "$successes"')

    @property
    def data(self) -> DataRead | None:
        """The columns that the problems use. One that is not all numbers is given by its texts."""
        with noting():
            for cells in self._used:
                try:
                    read_numbers(cells.name, cells)
                except InvalidInput:
                    texts = tuple(islice(dict.fromkeys(cells), _MOST_TEXTS))
                    note(ColumnRead(cells.title, len(cells), labels=texts, source=cells.source))
            return noted()

    def __len__(self) -> int:
        return self._length

    def __iter__(self) -> Iterator[Source]:
        return map(self._problem, range(self._length))

    def _problem(self, row: int) -> Source:
        name = PLACEHOLDER.sub(lambda match: self._names[column_of(match)][row], self._name)
        cells = {column: str(texts[row]) for column, texts in self._columns.items()}
        return partial(_filled, self._template, cells, id=name if self._names else row + 1)


def _filled(template: Problem, cells: Mapping[str, str], **name: Any) -> Problem:
    def number(column: str) -> str:
        try:
            return f"({from_text(cells[column])})"  # as one number, whatever stands beside it
        except InvalidInput as error:
            raise InvalidInput(f"column {column!r}: {error}") from None

    def fill(text: str) -> str:
        if whole := PLACEHOLDER.fullmatch(text):
            return cells[column_of(whole)]
        return PLACEHOLDER.sub(lambda match: number(column_of(match)), text)

    return {**name, **map_texts(template, fill)}
