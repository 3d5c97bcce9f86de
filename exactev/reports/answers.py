"""The report of each kind of answer.

A part that is worked out on first use may be undecided. It is then null in JSON, with the reason under "undecided".
"""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import replace
from typing import TYPE_CHECKING, Any, TypeVar

from exactev.errors import Undecided
from exactev.formula.graph import TRUE, Node, name
from exactev.reports.report import IN, SUPREMUM, Line, Math, Report, Row, W, joined, labelled
from exactev.reports.values import LONGEST_MAIN_FORM, Figures
from exactev.writing.text import to_text

if TYPE_CHECKING:
    from exactev.evidence import LikelihoodSet, Supremum, Value, Weight
    from exactev.reading.data_read import DataRead

SHOWN_MAXIMIZERS = 10
_Part = TypeVar("_Part")
_LOG_SUPREMUM = Math("log sup f", r"\log \sup f")


class Extras:
    """Works out the parts that an answer stands without, and keeps the reason for each that is undecided."""

    def __init__(self, digits: int) -> None:
        self.digits = digits
        self.reasons: dict[str, str] = {}

    def attempt(self, key: str, work: Callable[[], _Part]) -> _Part | None:
        try:
            return work()
        except Undecided as error:
            self.reasons[key] = str(error)
            return None

    def figures(self, key: str, value: Callable[[], Value]) -> Figures | None:
        return self.attempt(key, lambda: Figures.of(value(), self.digits))

    def report(self, json: dict[str, Any], rows: list[Row]) -> Report:
        lines: list[Line] = [[f"{key.replace('_', ' ')}: {reason}"] for key, reason in self.reasons.items()]
        reasons = json.get("undecided", {}) | self.reasons
        return Report({**json, "undecided": reasons} if lines else json, rows + labelled("Undecided", lines))


def with_data_read(report: Report, data: DataRead | None) -> Report:
    if data is None:
        return report
    return replace(report, json={**report.json, "read": data.json}, rows=[("Read", [str(data)]), *report.rows])


def weight_report(weight: Weight, digits: int) -> Report:
    extras = Extras(digits)
    figures = Figures.of(weight, digits)
    logarithm = extras.figures("log_weight", weight.log)
    grade = extras.attempt("grade", lambda: weight.grade.value)
    numerator, denominator = (_side(side, digits) for side in (weight.numerator, weight.denominator))
    json = {
        "status": figures.status,
        "for": to_text(weight.numerator.hypothesis),
        "against": to_text(weight.denominator.hypothesis),
        "given": _given_json(weight.numerator.given),
        "weight": figures.json,
        "log_weight": logarithm and logarithm.json,
        "grade": grade,
        "numerator": numerator.json,
        "denominator": denominator.json,
    }
    rows: list[Row] = [
        ("For", hypothesis_line(weight.numerator.hypothesis)),
        ("Against", hypothesis_line(weight.denominator.hypothesis)),
        *_given_rows(weight.numerator.given),
        ("Weight", figures.equation(W, LONGEST_MAIN_FORM)),
        *equation_rows(Math("log W", r"\log W"), logarithm),
        ("Grade", [grade or "undecided"]),
        ("Answer", figures.proof),
        *as_one("Best for", numerator.rows),
        *as_one("Best against", denominator.rows),
    ]
    return extras.report(json, rows)


def _side(supremum: Supremum, digits: int) -> Report:
    """One of the two suprema of a weight."""
    extras = Extras(digits)
    figures = extras.figures("supremum", lambda: supremum.value)
    location = _location(supremum, extras)
    json = {"supremum": figures and figures.json, **location.json}
    return extras.report(json, equation_rows(SUPREMUM, figures) + location.rows)


def as_one(label: str, rows: list[Row]) -> list[Row]:
    return labelled(label, [[f"{inner.lower()}: ", *line] if inner else line for inner, line in rows])


def supremum_report(supremum: Supremum, digits: int) -> Report:
    extras = Extras(digits)
    figures = Figures.of(supremum.value, digits)
    logarithm = extras.figures("log_supremum", supremum.value.log)
    location = _location(supremum, extras)
    json = {
        "status": figures.status,
        "for": to_text(supremum.hypothesis),
        "given": _given_json(supremum.given),
        "supremum": figures.json,
        "log_supremum": logarithm and logarithm.json,
        **location.json,
    }
    rows: list[Row] = [
        ("For", hypothesis_line(supremum.hypothesis)),
        *_given_rows(supremum.given),
        ("Supremum", figures.equation(SUPREMUM, LONGEST_MAIN_FORM)),
        *equation_rows(_LOG_SUPREMUM, logarithm),
        *labelled("Where", [line for _, line in location.rows]),
        ("Answer", figures.proof),
        ("Method", [supremum.method]),
    ]
    return extras.report(json, rows)


def _location(supremum: Supremum, extras: Extras) -> Report:
    """The maximizers, or how the supremum is approached."""
    attained = extras.attempt("attained", lambda: supremum.attained)
    json: dict[str, Any] = dict.fromkeys(("attained", "maximizers", "isolated", "approach"))
    json |= {"attained": attained, "method": supremum.method}
    lines: list[Line] = []
    if attained:
        points = extras.attempt(
            "maximizers", lambda: [point_report(point, extras.digits) for point in supremum.maximizers]
        )
        lines = [["attained"]] if points is None else _maximizer_lines(points, supremum.isolated)
        if points is not None:
            json |= {"maximizers": [record for record, _ in points], "isolated": supremum.isolated}
    elif attained is not None:
        approach = extras.attempt("approach", lambda: supremum.approach)
        json |= {"maximizers": [], "approach": approach}
        way = f"approached as {approach}" if approach else "no point of the space is in the hypothesis"
        lines = [["not attained" if "approach" in extras.reasons else f"not attained; {way}"]]
    return Report(json, labelled("", lines))


def _maximizer_lines(points: list[tuple[Any, Line]], isolated: bool) -> list[Line]:
    lines: list[Line] = [["attained at ", *line] for _, line in points[:SHOWN_MAXIMIZERS]]
    if len(points) > SHOWN_MAXIMIZERS:
        lines.append([f"and at {len(points) - SHOWN_MAXIMIZERS} more points, which are in the JSON format"])
    if not isolated:
        lines.append(["a point may stand for a whole plateau, ridge or periodic family"])
    return lines


def point_report(point: Any, digits: int) -> tuple[Any, Line]:
    if not isinstance(point, dict):  # a label of a finite frame
        return str(point), [str(point)]
    coordinates = {parameter: Figures.of(value, digits) for parameter, value in point.items()}
    line = joined(", ", [figures.equation(name(parameter)) for parameter, figures in coordinates.items()])
    return {parameter: figures.json for parameter, figures in coordinates.items()}, line


def equation_rows(subject: Math, figures: Figures | None) -> list[Row]:
    return [("", figures.equation(subject))] if figures else []


def hypothesis_line(condition: Node) -> Line:
    return ["the whole space" if condition == TRUE else condition]


def _given_json(condition: Node) -> str | None:
    return None if condition == TRUE else to_text(condition)


def _given_rows(condition: Node) -> list[Row]:
    return [] if condition == TRUE else [("Given", [condition])]


def likelihood_set_report(likely: LikelihoodSet, digits: int) -> Report:
    """A likelihood set in one dimension."""
    level = Figures.of(likely.level, digits)
    pieces = [(piece, Figures.of(piece.lower, digits), Figures.of(piece.upper, digits)) for piece in likely.pieces]
    ends = [end for _, *both in pieces for end in both]
    status = "exact" if all(end.form for end in ends) else "certified"
    json = {
        "status": status,
        "variable": likely.variable,
        "level": level.json,
        "pieces": [_piece_json(*piece) for piece in pieces],
    }
    subject = likely.subject or likely.variable
    union = joined(Math(" or ", r" \cup "), [piece_line(*piece) for piece in pieces])
    rows: list[Row] = [
        ("Level", [Math("L >= 1/k", r"L \ge 1/k"), " with ", *level.equation(name("k"))]),
        ("Set", [subject, IN, *union] if pieces else ["empty"]),
        *labelled("Ends", [end.equation(subject) for end in dict.fromkeys(ends) if _says_more(end)]),
        ("Answer", [status]),
    ]
    reasons = dict.fromkeys(end.unsettled for end in ends if end.unsettled)
    return Report(json, rows + labelled("Undecided", [[f"an end's exact form: {reason}"] for reason in reasons]))


def _says_more(end: Figures) -> bool:
    return end.form is not None and end.brief != end.form


def _piece_json(piece: Any, lower: Figures, upper: Figures) -> dict[str, Any]:
    flags = {"lower_open": piece.lower_open, "upper_open": piece.upper_open, "integers": piece.integers}
    return {"lower": lower.json, "upper": upper.json, **flags}


def piece_line(piece: Any, lower: Figures, upper: Figures) -> Line:
    if lower.form is not None and lower.form == upper.form:
        return [Math("{", r"\{"), lower.brief, Math("}", r"\}")]
    if piece.integers:
        return [Math("", r"\{"), lower.brief, Math("..", r", \ldots, "), upper.brief, Math("", r"\}")]
    opening, closing = "(" if piece.lower_open else "[", ")" if piece.upper_open else "]"
    return [
        Math(opening, rf"\left{opening}"),
        lower.brief,
        Math(", ", ", "),
        upper.brief,
        Math(closing, rf"\right{closing}"),
    ]
