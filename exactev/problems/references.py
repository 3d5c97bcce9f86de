"""Answers as files that other languages read: JSON, or CSV with one number to a row."""

import csv
import json
import os
import secrets
import shutil
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any, TextIO

from exactev.errors import InvalidInput

COLUMNS = ("problem", "question", "quantity", "status", "exact", "decimal", "lower", "upper", "verdict", "note")
_USERS_TEXT = ("problem", "question", "quantity", "note")
_FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r")


def quantities(entry: Mapping[str, Any]) -> Iterator[tuple[str, Mapping[str, Any]]]:
    """The name and figures of each number in an answer."""
    for key in dict.fromkeys((entry.get("ask", ""), "log_weight", "supremum", "log_supremum")):
        if entry.get(key):
            yield key, entry[key]
    for place, point in enumerate(entry.get("maximizers") or (), 1):
        if isinstance(point, dict):
            yield from ((f"maximizer{place}.{parameter}", figures) for parameter, figures in point.items())
    for place, piece in enumerate(entry.get("pieces", ()), 1):
        yield from ((f"piece{place}.{end}", piece[end]) for end in ("lower", "upper"))


def note(entry: Mapping[str, Any]) -> str:
    """What the numbers of an answer do not say."""
    if entry.get("attained") is False:
        return "not attained" + (f"; approached as {entry['approach']}" if entry["approach"] else "")
    if labels := [point for point in entry.get("maximizers") or () if isinstance(point, str)]:
        return f"attained at {', '.join(labels)}"
    if entry.get("isolated") is False:
        return "a maximizer may stand for a plateau, ridge or periodic family"
    if any(piece["integers"] for piece in entry.get("pieces", ())):
        return "whole numbers only"
    reasons = [f"{part} is undecided: {reason}" for part, reason in entry.get("undecided", {}).items()]
    return str(entry.get("reason", "; ".join(reasons)))


def _rows(entry: Mapping[str, Any]) -> Iterator[dict[str, Any]]:
    shared = {**entry, "verdict": entry.get("verdict", {}).get("kind"), "note": note(entry)}
    for quantity, figures in list(quantities(entry)) or [(entry.get("ask", ""), entry.get("bounds") or {})]:
        row = {**shared, "quantity": quantity, **figures}
        if "exact" in figures:
            row["status"] = "certified" if figures["exact"] is None else "exact"
        # A spreadsheet would run such a cell as a formula.
        yield row | {key: f"'{row[key]}" for key in _USERS_TEXT if row.get(key, "").startswith(_FORMULA_STARTS)}


def write_csv(entries: Iterable[Mapping[str, Any]], path: str | Path) -> None:
    with _replacing(Path(path)) as file:
        writer = csv.DictWriter(file, COLUMNS, extrasaction="ignore")
        writer.writeheader()
        writer.writerows(row for entry in entries for row in _rows(entry))


def write_references(references: Mapping[str, Any], path: str | Path) -> None:
    """Write what `solve_file` gives: as CSV if the name ends in .csv, else as JSON."""
    if Path(path).suffix.lower() == ".csv":
        write_csv(references["answers"], path)
    else:
        with _replacing(Path(path)) as file:
            file.write(json.dumps(references, indent=2) + "\n")


def check_destination(path: Path, *sources: Path | None) -> None:
    """Refuse, before any work, an output that cannot be written or that would replace an input."""
    if any(source is not None and _is_same(source, path) for source in sources):
        raise InvalidInput(f"{path} is in use by this command and would be lost; name another output file")
    if not path.parent.is_dir():
        raise InvalidInput(f"cannot write {path}: there is no folder {path.parent}")
    if path.exists() and not path.is_file():
        raise InvalidInput(f"cannot write {path}: it is not an ordinary file")


def _is_same(first: Path, second: Path) -> bool:
    try:
        return first.samefile(second)
    except (OSError, ValueError):  # one of them does not exist
        return os.path.abspath(first) == os.path.abspath(second)


@contextmanager
def _replacing(path: Path) -> Iterator[TextIO]:
    """Write beside the file and rename, so that a reader sees the old content or the new, never a part."""
    check_destination(path)
    target = path.resolve()
    draft = target.with_name(f".{secrets.token_hex(8)}.tmp")
    try:
        with draft.open("x", encoding="utf-8", errors="backslashreplace", newline="") as file:
            yield file
            file.flush()
            os.fsync(file.fileno())
        with suppress(FileNotFoundError):
            shutil.copymode(target, draft)
        draft.replace(target)
    except OSError as error:
        raise InvalidInput(f"cannot write {path}: {error.strerror}") from None
    finally:
        draft.unlink(missing_ok=True)
