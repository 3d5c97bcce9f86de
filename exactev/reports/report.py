"""A report, and its three formats."""

import json
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any, NamedTuple

from exactev.formula.graph import Node
from exactev.writing.latex import decimal_latex, escape_latex, for_pdflatex, to_latex
from exactev.writing.text import to_text


class Math(NamedTuple):
    """A number or a sign in both notations."""

    text: str
    latex: str


Span = str | Node | Math  # a plain string is prose
Line = list[Span]
Row = tuple[str, Line]

EQUALS, ABOUT = Math(" = ", " = "), Math(" ≈ ", r" \approx ")


@dataclass(frozen=True)
class Report:
    json: dict[str, Any]
    rows: list[Row]
    appendix: str = ""  # follows the rows, and is in their format already


def decimal(text: str) -> Math:
    return Math(text, decimal_latex(text))


def labelled(label: str, lines: Iterable[Line]) -> list[Row]:
    """Rows of which the first has the label."""
    return [("" if place else label, line) for place, line in enumerate(lines)]


def joined(separator: Span, lines: Iterable[Line]) -> Line:
    return [span for line in lines for span in (separator, *line)][1:]


def render(report: Report, output_format: str) -> str:
    """The report as "text", "json" or "latex"."""
    if output_format == "json":
        return json.dumps(report.json, indent=2)
    return "\n\n".join(filter(None, [_table(report, output_format), report.appendix]))


def _table(report: Report, output_format: str) -> str:
    if output_format == "latex":
        # The leading {} keeps a row that starts with [ or * from being read as an argument of \\.
        rows = [f"{escape_latex(label) or '{}'} & {_latex_line(line)} \\\\" for label, line in report.rows]
        return for_pdflatex("\n".join([r"\begin{tabular}{ll}", *rows, r"\end{tabular}"]))
    width = max(len(label) for label, _ in report.rows) + 2
    return "\n".join(f"{label and label + ':':<{width}}" + "".join(map(_text, line)) for label, line in report.rows)


def _text(span: Span) -> str:
    if isinstance(span, Node):
        return to_text(span)
    return span if isinstance(span, str) else span.text


def _latex_line(line: Line) -> str:
    written, in_math = [], False
    for span in line:
        if in_math == isinstance(span, str):
            written.append("$")
            in_math = not in_math
        if isinstance(span, str):
            written.append(escape_latex(span))
        else:
            written.append(to_latex(span) if isinstance(span, Node) else span.latex)
    return "".join(written) + "$" * in_math
