"""Digests by which a resumed batch knows that its earlier rows still answer its problems."""

import hashlib
import json
import pickle
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import Any

from exactev.errors import InvalidInput
from exactev.models.cells import Cells
from exactev.models.frames import frame_column, frame_columns

_digest = partial(hashlib.blake2b, digest_size=8)


def fingerprint(value: Any) -> str:
    with suppress(TypeError, ValueError, RecursionError):
        return _digest(json.dumps(value, default=_plain).encode()).hexdigest()
    with suppress(Exception):  # equal values may pickle differently, which errs on the side of refusing to resume
        return _digest(pickle.dumps(value)).hexdigest()
    return "unsent"  # what cannot be pickled never reaches a worker, so it has no answer that could go stale


def _plain(value: Any) -> Any:
    """What stands for a value: the same in every run, and never abridged."""
    if isinstance(value, partial):
        return [value.func, value.args, value.keywords]
    if isinstance(value, Cells):
        spelt = value.entries
        with suppress(InvalidInput):  # labels may look like doubtful numbers
            spelt = value.respelt()
        return {"entries": value.entries, "numbers": spelt, "title": value.title}
    if (columns := frame_columns(value)) is not None:
        return {"columns": [[str(key), column] for key, column in columns.items()]}
    if (column := frame_column(value)) is not None:
        return {"categories": column.entries} if column.is_categorical else column.entries
    for method in ("tolist", "to_dict"):
        if hasattr(value, method):
            return getattr(value, method)()
    return getattr(value, "__qualname__", None) or str(value)


def file_fingerprint(path: Path) -> str | None:
    """None if there is no such file to read."""
    with suppress(OSError, ValueError):
        if path.is_file():
            with path.open("rb") as file:
                return hashlib.file_digest(file, _digest).hexdigest()
    return None
