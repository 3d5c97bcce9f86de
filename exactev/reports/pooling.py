"""The report of `exactev combine`."""

from exactev.belief.pooling import HEADINGS, VERDICTS, PoolingRow, PoolingTable
from exactev.reports.report import Math, Report, Row
from exactev.reports.values import Figures
from exactev.tables import aligned
from exactev.writing.latex import decimal_latex, to_latex
from exactev.writing.text import to_text


def pooling_report(table: PoolingTable, digits: int, *, as_array: bool) -> Report:
    """With `as_array` the table is one LaTeX array; otherwise it is a line of text for each row."""
    conflict = Figures.of(table.conflict, digits)
    figures = [[Figures.of(value, digits) for value in row[1:]] for row in table.rows]
    hypotheses = [row.hypothesis.condition for row in table.rows]
    records = [
        {"for": to_text(hypothesis), **{key: own.json for key, own in zip(PoolingRow._fields[1:], row, strict=True)}}
        for hypothesis, row in zip(hypotheses, figures, strict=True)
    ]
    cells = [[Math(heading, rf"\text{{{heading}}}") for heading in HEADINGS]]
    cells += [[Math(to_text(h), to_latex(h)), *map(_cell, row)] for h, row in zip(hypotheses, figures, strict=True)]
    if as_array:
        body = r" \\ {}".join(" & ".join(cell.latex for cell in row) for row in cells)
        lines = [Math("", rf"\begin{{array}}[t]{{lllll}} {body} \end{{array}}")]
    else:
        lines = [Math(line, "") for line in aligned([[cell.text for cell in row] for row in cells])]
    is_exact = all(own.form is not None for row in [[conflict], *figures] for own in row)
    status = "exact" if is_exact else "certified"
    rows: list[Row] = [("" if place else "Support", [line]) for place, line in enumerate(lines)]
    rows += [
        ("Conflict", conflict.equation(Math("K", "K"))),
        ("Check", [VERDICTS[table.factorises]]),
        ("Answer", [status]),
    ]
    return Report({"status": status, "rows": records, "conflict": conflict.json, "factorises": table.factorises}, rows)


def _cell(figures: Figures) -> Math:
    if figures.form is not None and figures.brief is figures.form:
        return Math(to_text(figures.form), to_latex(figures.form))
    return Math(figures.decimal, decimal_latex(figures.decimal))
