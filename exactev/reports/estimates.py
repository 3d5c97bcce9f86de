"""The reports of a maximum: global or local, with its standard errors."""

from __future__ import annotations

from dataclasses import replace
from typing import TYPE_CHECKING, Any

from exactev.budget import answering
from exactev.errors import Undecided, Undefined
from exactev.formula.graph import name
from exactev.reports.answers import Extras, as_one, equation_rows, hypothesis_line, point_report, supremum_report
from exactev.reports.failures import failure_report
from exactev.reports.report import Line, Math, Report, Row, joined, labelled
from exactev.reports.values import LONGEST_MAIN_FORM, Figures
from exactev.writing.latex import to_latex
from exactev.writing.text import to_text

if TYPE_CHECKING:
    from exactev.evidence import Likelihood, Supremum
    from exactev.evidence.information import Estimate
    from exactev.evidence.local_maximum import LocalMaximum

_PLACES = {"boundary": "on a boundary or a constraint", "kink": "at a kink", "whole numbers": "among whole numbers"}


def local_maximum(f: Likelihood, near: Any, hypothesis: Any, given: Any) -> LocalMaximum:
    return f.local_maximum(near, hypothesis if given is None else f.hypothesis(hypothesis) & f.hypothesis(given))


def maximum_report(supremum: Supremum, digits: int) -> Report:
    report = supremum_report(supremum, digits)
    if supremum.frame.labels is not None or len(report.json["maximizers"] or ()) != 1:
        return replace(report, json={**report.json, "standard_errors": None})
    extras = Extras(digits)
    errors = _errors(supremum, extras)
    place = next(place for place, (label, _) in enumerate(report.rows) if label == "Answer")
    return extras.report(report.json | errors.json, report.rows[:place] + errors.rows + report.rows[place:])


def local_maximum_report(local: LocalMaximum, digits: int) -> Report:
    extras = Extras(digits)
    figures = Figures.of(local.value, digits)
    logarithm = extras.figures("log_local_maximum", local.value.log)
    point, line = point_report(local.point, digits)
    kind = extras.attempt("kind", lambda: local.kind)
    errors = _errors(local, extras)
    json = {
        "status": figures.status,
        "for": to_text(local.hypothesis),
        "local_maximum": figures.json,
        "log_local_maximum": logarithm and logarithm.json,
        "point": point,
        "kind": kind,
        "method": local.method,
        **errors.json,
    }
    rows: list[Row] = [
        ("For", hypothesis_line(local.hypothesis)),
        ("Local maximum", figures.equation(Math("f", "f"), LONGEST_MAIN_FORM)),
        *equation_rows(Math("log f", r"\log f"), logarithm),
        ("Where", [*line, *([f", {_PLACES[kind]}"] if kind in _PLACES else [])]),
        *errors.rows,
        ("Answer", [*figures.proof, "; local only: f may be higher elsewhere"]),
        ("Method", [local.method]),
    ]
    return extras.report(json, rows)


def unanswered_maximum_report(error: Undecided | Undefined, digits: int) -> Report:
    """With the best local maximum, if the search has proved one."""
    report, extras = failure_report(error, digits), Extras(digits)
    if not isinstance(error, Undecided) or error.local is None:
        return report
    best = extras.attempt("best_local_maximum", lambda: local_maximum_report(error.local, digits))
    rows = [] if best is None else as_one("Best found", best.rows[1:])
    return extras.report({**report.json, "best_local_maximum": best and best.json}, report.rows + rows)


def _errors(estimate: Estimate, extras: Extras) -> Report:
    """Standard errors, which are null where they have no meaning; for a curve, its least-squares figures too."""
    parts = {"standard_errors": ("Std errors", "se")}
    if estimate.frame.residual is not None:
        parts["gauss_newton_errors"] = ("Gauss-Newton", "sd")
        parts |= {"residual_sum_of_squares": ("Residuals", "RSS"), "residual_standard_deviation": ("", "s")}
    json: dict[str, Any] = {}
    rows: list[Row] = []
    with answering(estimate.frame.timeout):
        for key, (label, sign) in parts.items():
            json[key], line = _part(estimate, key, sign, extras)
            rows += labelled(label, [line] if line else [])
    return Report(json, rows)


def _part(estimate: Estimate, key: str, sign: str, extras: Extras) -> tuple[Any, Line]:
    def written() -> tuple[Any, Line]:
        found = getattr(estimate, key)
        if not isinstance(found, dict):
            single = Figures.of(found, extras.digits)
            return single.json, single.equation(Math(sign, rf"\mathrm{{{sign}}}"))
        figures = {x: Figures.of(value, extras.digits) for x, value in found.items()}
        subjects = {x: Math(f"{sign}({x})", rf"\mathrm{{{sign}}}({to_latex(name(x))})") for x in figures}
        lines = [own.equation(subjects[x]) for x, own in figures.items()]
        return {x: own.json for x, own in figures.items()}, joined(", ", lines)

    try:
        return extras.attempt(key, written) or (None, [])
    except Undefined:
        return None, []
