"""Answers in symbols as reports for the command line."""

from typing import Any

from exactev.errors import Undecided
from exactev.formula.graph import TRUE, Node, name
from exactev.reports.report import EQUALS, SUPREMUM, Line, Math, Report, Row, Span, W, labelled
from exactev.symbolic import SymbolicSupremum, SymbolicValue, SymbolicWeight
from exactev.writing.text import to_text


def weight_report(weight: SymbolicWeight) -> Report:
    first, second = weight.hypotheses
    return _report(weight, "weight", W, {"for": first, "against": second, "given": weight.given})


def supremum_report(supremum: SymbolicSupremum) -> Report:
    report = _report(supremum, "supremum", SUPREMUM, {"for": supremum.hypothesis, "given": supremum.given})
    try:
        points = [{x: _cases(value, name(x)) for x, value in point.items()} for point in supremum.maximizers]
    except Undecided:  # the value stands without them
        return Report({**report.json, "maximizers": None}, report.rows)
    rows = labelled("At", [line for point in points for _, lines in point.values() for line in lines])
    records = [{x: record for x, (record, _) in point.items()} for point in points]
    return Report({**report.json, "maximizers": records}, [*report.rows[:-1], *rows, report.rows[-1]])


def _report(answer: SymbolicValue, key: str, subject: Math, conditions: dict[str, Node]) -> Report:
    conditions = {**conditions, "assuming": answer.domain}
    record, lines = _cases(answer, subject)
    rows: list[Row] = [(label.title(), [condition]) for label, condition in conditions.items() if condition != TRUE]
    json = {"status": "exact", **{label: _json(each) for label, each in conditions.items()}, key: record}
    return Report(json, [*rows, *labelled(key.title(), lines), ("Answer", ["exact"])])


def _cases(answer: SymbolicValue, subject: Span) -> tuple[dict[str, Any], list[Line]]:
    cases: list[dict[str, Any]] = [
        {"if": _json(condition), "exact": None, "undefined": outcome}
        if isinstance(outcome, str)
        else {"if": _json(condition), "exact": to_text(outcome, rows=None)}
        for condition, outcome in answer.printed_rules()
    ]
    return {"cases": cases} | ({"where": answer.legend()} if answer.legend() else {}), case_lines(answer, subject)


def case_lines(answer: SymbolicValue, subject: Span) -> list[Line]:
    lines: list[Line] = []
    for condition, outcome in answer.printed_rules():
        value: Line = [f"undefined ({outcome})"] if isinstance(outcome, str) else [subject, EQUALS, outcome]
        when: Line = ["  if ", condition] if condition != TRUE else ["  otherwise"] if lines else []
        lines.append([*value, *when])
    lines += ([f"where {line}"] for line in answer.legend())
    return lines


def _json(condition: Node) -> str | None:
    return None if condition == TRUE else to_text(condition, rows=None)
