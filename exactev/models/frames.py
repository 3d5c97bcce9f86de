"""Columns and tables of pandas, polars and Arrow, all read through narwhals so that they agree."""

import sys
from typing import Any, NamedTuple

from exactev.errors import InvalidInput

_LIBRARIES = ("pandas", "polars", "pyarrow", "modin", "cudf", "narwhals")


class FrameColumn(NamedTuple):
    """A null is None. `row_labels` holds each level of a pandas index that may hold words."""

    entries: Any
    is_categorical: bool
    row_labels: list[list[Any]]


def _wrapped(data: Any) -> Any:
    """The narwhals series or frame, or None for anything else. Lists and arrays never pay for its import."""
    library = next(
        filter(_LIBRARIES.__contains__, (kind.__module__.split(".")[0] for kind in type(data).__mro__)), None
    )
    if library is None:
        return None
    import narwhals

    module = sys.modules[library]
    if library == "pyarrow" and isinstance(data, module.Array | module.RecordBatch):
        data = module.chunked_array([data]) if isinstance(data, module.Array) else module.table(data)
    elif library == "pandas" and isinstance(data, module.Index | module.api.extensions.ExtensionArray):
        data = module.Series(data.to_flat_index() if isinstance(data, module.Index) else data)
    try:
        found = narwhals.from_native(data, allow_series=True, pass_through=True)
    except narwhals.exceptions.DuplicateError:
        raise InvalidInput("two columns of the table have the same name; rename one") from None
    if isinstance(found, narwhals.LazyFrame):
        raise InvalidInput("a lazy frame holds no data yet; pass its .collect()")
    return found if isinstance(found, narwhals.Series | narwhals.DataFrame) else None


def frame_columns(data: Any) -> dict[Any, Any] | None:
    """The columns of a data frame by name, or None if this is none."""
    frame = _wrapped(data)
    if not hasattr(frame, "iter_columns"):
        return None
    return {key: column.to_native() for key, column in zip(frame.columns, frame.iter_columns(), strict=True)}


def frame_column(data: Any) -> FrameColumn | None:
    """None if this is no column of a data frame."""
    series = _wrapped(data)
    if series is None or hasattr(series, "iter_columns"):
        return None
    import narwhals

    kind, nulls = series.dtype, series.is_null().to_numpy()
    if (kind.is_integer() or kind.is_float()) and not nulls.any() and kind not in (narwhals.Int128, narwhals.UInt128):
        entries = series.to_numpy()  # a list would widen float32, and so change its shortest decimals
    else:
        entries = [None if is_null else entry for entry, is_null in zip(series.to_list(), nulls, strict=True)]
    index = narwhals.maybe_get_index(series)
    levels = [] if index is None else map(index.get_level_values, range(index.nlevels))
    labels = [level.tolist() for level in levels if level.dtype.kind in "OU"]
    return FrameColumn(entries, kind in (narwhals.Categorical, narwhals.Enum), labels)
