"""What the commands check, solve and batch print."""

from collections import Counter
from collections.abc import Callable, Mapping
from itertools import groupby, islice
from pathlib import Path
from typing import Any

from exactev.problems.references import note, quantities
from exactev.problems.results import Record, read_results
from exactev.problems.solving import STATUSES, status_of, worst
from exactev.reading.data_read import printable
from exactev.reports.report import ABOUT, EQUALS, Line, Report, Row, decimal, labelled

SHOWN_ROWS = 5
_ANSWERED = ("exact", "certified", "passed")
_LONGEST_SHOWN_FORM = 60


def _label(entry: Mapping[str, Any]) -> str:
    return printable(f"{entry['problem']}/{entry['question']}")


def _with_read(entries: list[dict[str, Any]], rows_of: Callable[[dict[str, Any]], list[Row]]) -> list[Row]:
    """The rows of each entry, after a row for what its problem has read."""
    rows: list[Row] = []
    for (problem, read), own in groupby(entries, lambda entry: (entry["problem"], entry.get("read"))):
        rows += [(printable(problem), [f"read {read['summary']}"])] if read else []
        rows += [row for entry in own for row in rows_of(entry)]
    return rows


def _tally(counts: Mapping[str, int]) -> str:
    return ", ".join(f"{counts[status]:,} {status}" for status in reversed(STATUSES) if status in counts)


def _verdict_text(entry: Mapping[str, Any]) -> str:
    return f"{entry['verdict']['kind']}: {entry['verdict']['message']}"


def claims_report(checked: dict[str, Any]) -> Report:
    rows = _with_read(checked["claims"], lambda claim: [(_label(claim), [_verdict_text(claim)])])
    return Report(checked, [*rows, ("Claims", [_tally(Counter(map(status_of, checked["claims"])))])])


def _answer_rows(entry: Mapping[str, Any]) -> list[Row]:
    lines = [_equation(*quantity) for quantity in quantities(entry)]
    if remark := note(entry):
        lines.append([remark if lines else f"{entry['status']}: {remark}"])
    return labelled(_label(entry), lines or [["the set is empty"]])


def answers_report(references: dict[str, Any]) -> Report:
    rows = _with_read(references["answers"], _answer_rows)
    return Report(references, [*rows, ("Answers", [_tally(Counter(map(status_of, references["answers"])))])])


def _equation(quantity: str, figures: Mapping[str, Any]) -> Line:
    exact = figures["exact"]
    if exact is None or len(exact) > _LONGEST_SHOWN_FORM:
        return [quantity, ABOUT, decimal(figures["decimal"])]
    is_plain = exact.lstrip("-").isdigit() or "inf" in figures["decimal"]
    return [quantity, EQUALS, exact, *([] if is_plain else [ABOUT, decimal(figures["decimal"])])]


def batch_report(counts: Counter[str], output: Path) -> Report:
    """The counts, and the first rows that have no answer or a failed claim."""
    troubled = (record for record in read_results(output) if record["status"] not in _ANSWERED)
    shown = min(SHOWN_ROWS, sum(count for status, count in counts.items() if status not in _ANSWERED))
    rows: list[Row] = [("Results", [str(output)]), ("Problems", [_tally(counts)])]
    rows += [
        (f"Row {record['row']}", [f"{printable(record['id'])}: {_trouble(record)}"])
        for record in islice(troubled, shown)
    ]
    return Report({"status": worst(counts), "output": str(output), "counts": dict(counts)}, rows)


def _trouble(record: Record) -> str:
    entry = next((entry for entry in record["answers"] if status_of(entry) == record["status"]), record)
    return _verdict_text(entry) if "verdict" in entry else f"{entry['status']}: {entry['reason']}"
