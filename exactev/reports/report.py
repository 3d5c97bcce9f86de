"""Lines of prose and mathematics, a report made of them, and its three formats."""

import json
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from itertools import groupby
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
IN, TENDS = Math(" in ", r" \in "), Math(" -> ", r" \to ")
W, SUPREMUM = Math("W", "W"), Math("sup f", r"\sup f")
SIDES = Math("H1", "H_1"), Math("H2", "H_2")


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


def plain(line: Line) -> str:
    return "".join(to_text(s) if isinstance(s, Node) else s.text if isinstance(s, Math) else s for s in line)


def in_math_mode(line: Line) -> str:
    """LaTeX for use between dollar signs."""
    return "".join(
        to_latex(s) if isinstance(s, Node) else s.latex if isinstance(s, Math) else rf"\text{{{escape_latex(s)}}}"
        for s in line
    )


def mixed(line: Line, escape: Callable[[str], str], restyle: Callable[[str], str] = str) -> str:
    """Prose, with each run of mathematics between dollar signs."""
    runs = [(is_prose, list(run)) for is_prose, run in groupby(line, key=lambda span: isinstance(span, str))]
    return "".join(
        escape(plain(run)) if is_prose else f"${restyle(in_math_mode(run).strip())}$" for is_prose, run in runs
    )


def render(report: Report, output_format: str) -> str:
    """The report as "text", "json" or "latex"."""
    if output_format == "json":
        return json.dumps(report.json, indent=2)
    return "\n\n".join(filter(None, [_table(report, output_format), report.appendix]))


def _table(report: Report, output_format: str) -> str:
    if output_format == "latex":
        # The leading {} keeps a row that starts with [ or * from being read as an argument of \\.
        rows = [f"{escape_latex(label)} & {mixed(line, escape_latex)} \\\\" for label, line in report.rows]
        rows = [f"{{}}{row}" if row.startswith((" ", "[", "*")) else row for row in rows]
        return for_pdflatex("\n".join([r"\begin{tabular}{ll}", *rows, r"\end{tabular}"]))
    width = max(len(label) for label, _ in report.rows) + 2
    return "\n".join(f"{label and label + ':':<{width}}" + plain(line) for label, line in report.rows)
