"""What the commands check, solve and batch print."""

from collections import Counter
from collections.abc import Mapping
from itertools import islice
from pathlib import Path
from typing import Any

from exactev.problems.references import note, quantities
from exactev.problems.results import Record, read_results
from exactev.problems.solving import STATUSES, status_of, worst
from exactev.reports.report import ABOUT, EQUALS, Line, Report, Row, decimal, labelled

SHOWN_ROWS = 5
_ANSWERED = ("exact", "certified", "passed")
_LONGEST_SHOWN_FORM = 60


def _label(entry: Mapping[str, Any]) -> str:
    return _printable(f"{entry['problem']}/{entry['question']}")


def _printable(name: str) -> str:
    """A line break or a terminal's escape code in a name could pass for a verdict."""
    return "".join(character if character.isprintable() else repr(character)[1:-1] for character in name)


def _tally(counts: Mapping[str, int]) -> str:
    return ", ".join(f"{counts[status]:,} {status}" for status in reversed(STATUSES) if status in counts)


def _verdict_text(entry: Mapping[str, Any]) -> str:
    return f"{entry['verdict']['kind']}: {entry['verdict']['message']}"


def claims_report(checked: dict[str, Any]) -> Report:
    rows: list[Row] = [(_label(claim), [_verdict_text(claim)]) for claim in checked["claims"]]
    return Report(checked, [*rows, ("Claims", [_tally(Counter(map(status_of, checked["claims"])))])])


def answers_report(references: dict[str, Any]) -> Report:
    rows = []
    for entry in references["answers"]:
        lines = [_equation(*quantity) for quantity in quantities(entry)]
        if remark := note(entry):
            lines.append([remark if lines else f"{entry['status']}: {remark}"])
        rows += labelled(_label(entry), lines or [["the set is empty"]])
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
        (f"Row {record['row']}", [f"{_printable(record['id'])}: {_trouble(record)}"])
        for record in islice(troubled, shown)
    ]
    return Report({"status": worst(counts), "output": str(output), "counts": dict(counts)}, rows)


def _trouble(record: Record) -> str:
    entry = next((entry for entry in record["answers"] if status_of(entry) == record["status"]), record)
    return _verdict_text(entry) if "verdict" in entry else f"{entry['status']}: {entry['reason']}"
