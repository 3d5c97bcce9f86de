"""The data of a regression: its columns by name."""

from typing import Any

from exactev.errors import InvalidInput
from exactev.models.cells import Cells, as_cells, named_columns
from exactev.models.numbers import Numbers, read_flags, read_numbers
from exactev.models.sample import check_lengths
from exactev.reading.names import did_you_mean, listed, shorten


class Table:
    """Only the columns that are asked for are read, so the others may hold anything."""

    def __init__(self, data: Any) -> None:
        self.columns = {str(key): column for key, column in named_columns("data", data).items()}
        self._first: Cells | None = None

    def cells(self, name: str) -> Cells:
        if name not in self.columns:
            raise InvalidInput(
                f"the data have no column {shorten(name)!r}; they have {listed(self.columns) or 'none'}"
                + did_you_mean(name, self.columns)
            )
        return self._fitting(as_cells(name, self.columns[name]))

    def given(self, argument: str, column: Any) -> Cells:
        """An argument that is a column's name, or else its values, or one value for all rows."""
        if isinstance(column, str):
            return self.cells(column)
        return self._fitting(as_cells(argument, column))

    def numbers(self, argument: str, column: Any) -> Numbers:
        return column if isinstance(column, Numbers) else read_numbers(argument, self.given(argument, column))

    def flags(self, argument: str, column: Any) -> Numbers:
        return read_flags(argument, self.given(argument, column))

    def _fitting(self, cells: Cells) -> Cells:
        if not cells.is_single:
            self._first = self._first or cells
            check_lengths(self._first, cells)
        return cells

    def declared_levels(self, name: str, *, ordered: bool = False) -> list[Any] | None:
        """The order of a categorical column's labels, where its maker chose one."""
        column = self.columns[name]
        if not self.cells(name).is_categorical:
            return None
        kind: Any = getattr(column, "dtype", None)
        if type(kind).__name__ == "Enum" or (hasattr(kind, "ordered") and (kind.ordered or not ordered)):
            return list(kind.categories)  # of polars or pandas
        if getattr(getattr(column, "type", None), "ordered", False):  # of Arrow
            return list((column.combine_chunks() if hasattr(column, "chunks") else column).dictionary.to_pylist())
        return None
