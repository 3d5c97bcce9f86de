"""Answers as files that other languages read: JSON, or CSV with one number to a row."""

import csv
import json
import re
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from typing import Any

from exactev.common.outputs import File, replacing

COLUMNS = ("problem", "question", "quantity", "status", "exact", "decimal", "lower", "upper", "verdict", "note", "read")
_LOCAL = ("local_maximum", "log_local_maximum")
_RESIDUALS = ("residual_sum_of_squares", "residual_standard_deviation")
_FORMULA_START = re.compile(r"[\t\r]|\s*[-+=@]")
_NEGATIVE_NUMBER = re.compile(r"-(?:inf|[0-9]+(?:\.[0-9]*)?(?:e[-+]?[0-9]+)?)")


class References(dict[str, Any]):
    """Answers as plain data, which remember the files that they came from so as never to be written over one."""

    inputs: tuple[Path, ...] = ()


def quantities(entry: Mapping[str, Any]) -> Iterator[tuple[str, Mapping[str, Any]]]:
    """The name and figures of each number in an answer."""
    for key in dict.fromkeys((entry.get("ask", ""), "log_weight", "supremum", "log_supremum", *_LOCAL)):
        if entry.get(key):
            yield key, entry[key]
    for place, point in enumerate(entry.get("maximizers") or (), 1):
        if isinstance(point, dict):
            yield from ((f"maximizer{place}.{parameter}", figures) for parameter, figures in point.items())
    for key in ("point", "standard_errors", "gauss_newton_errors"):
        yield from ((f"{key}.{parameter}", figures) for parameter, figures in (entry.get(key) or {}).items())
    yield from ((key, entry[key]) for key in _RESIDUALS if entry.get(key))
    for place, piece in enumerate(entry.get("pieces", ()), 1):
        yield from ((f"piece{place}.{end}", piece[end]) for end in ("lower", "upper"))


def note(entry: Mapping[str, Any]) -> str:
    """What the numbers of an answer do not say."""
    if "local_maximum" in entry:
        return "local only: f may be higher elsewhere"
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
    shared["read"] = entry.get("read", {}).get("summary")
    for quantity, figures in list(quantities(entry)) or [(entry.get("ask", ""), entry.get("bounds") or {})]:
        row = {**shared, "quantity": quantity, **figures}
        if "exact" in figures:
            row["status"] = "certified" if figures["exact"] is None else "exact"
        yield {key: _as_text(row.get(key)) for key in COLUMNS}


def _as_text(cell: str | None) -> str | None:
    """A spreadsheet runs a cell that starts with a sign as a formula, unless it is a plain number."""
    return f"'{cell}" if cell and _FORMULA_START.match(cell) and not _NEGATIVE_NUMBER.fullmatch(cell) else cell


def write_csv(entries: Iterable[Mapping[str, Any]], path: str | Path, inputs: Iterable[File]) -> None:
    with replacing(Path(path), inputs) as file:
        writer = csv.DictWriter(file, COLUMNS)
        writer.writeheader()
        writer.writerows(row for entry in entries for row in _rows(entry))


def write_references(references: Mapping[str, Any], path: str | Path) -> None:
    """Write what `solve_file` gives: as CSV if the name ends in .csv, else as JSON."""
    inputs = references.inputs if isinstance(references, References) else ()
    if Path(path).suffix.lower() == ".csv":
        write_csv(references["answers"], path, inputs)
    else:
        with replacing(Path(path), inputs) as file:
            file.write(json.dumps(references, indent=2) + "\n")
