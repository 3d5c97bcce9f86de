"""Answers in symbols as reports for the command line."""

from typing import Any

from exactev.formula.graph import TRUE, Node
from exactev.reports.report import EQUALS, SUPREMUM, Line, Math, Report, Row, W, labelled
from exactev.symbolic.answers import SymbolicSupremum, SymbolicValue, SymbolicWeight
from exactev.writing.text import to_text


def weight_report(weight: SymbolicWeight) -> Report:
    first, second = weight.hypotheses
    return _report(weight, "weight", W, {"for": first, "against": second, "given": weight.given})


def supremum_report(supremum: SymbolicSupremum) -> Report:
    conditions = {"for": supremum.hypothesis, "given": supremum.given}
    return _report(supremum, "supremum", SUPREMUM, conditions)


def _report(answer: SymbolicValue, key: str, subject: Math, conditions: dict[str, Node]) -> Report:
    conditions = {**conditions, "assuming": answer.domain}
    cases: list[dict[str, Any]] = []
    lines: list[Line] = []
    for condition, outcome in answer.rules:
        when: Line = ["  if ", condition] if condition != TRUE else ["  otherwise"] if lines else []
        if isinstance(outcome, str):
            cases.append({"if": _json(condition), "exact": None, "undefined": outcome})
            lines.append([f"undefined ({outcome})", *when])
        else:
            cases.append({"if": _json(condition), "exact": to_text(outcome, rows=None)})
            lines.append([subject, EQUALS, outcome, *when])
    rows: list[Row] = [(label.title(), [condition]) for label, condition in conditions.items() if condition != TRUE]
    json = {"status": "exact", **{label: _json(each) for label, each in conditions.items()}, key: {"cases": cases}}
    return Report(json, [*rows, *labelled(key.title(), lines), ("Answer", ["exact"])])


def _json(condition: Node) -> str | None:
    return None if condition == TRUE else to_text(condition, rows=None)
