"""The report of `exactev combine`."""

from exactev.belief.pooling import HEADINGS, VERDICTS, PoolingRow, PoolingTable
from exactev.common.tables import aligned
from exactev.reports.report import Line, Math, Report, in_math_mode, labelled, plain
from exactev.reports.values import Figures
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
    cells: list[Line] = [list(HEADINGS)]
    cells += [[hypothesis, *[own.brief for own in row]] for hypothesis, row in zip(hypotheses, figures, strict=True)]
    if as_array:
        body = r" \\ {}".join(" & ".join(in_math_mode([cell]) for cell in row) for row in cells)
        lines = [Math("", rf"\begin{{array}}[t]{{lllll}} {body} \end{{array}}")]
    else:
        lines = [Math(line, "") for line in aligned([[plain([cell]) for cell in row] for row in cells])]
    is_exact = all(own.form is not None for row in [[conflict], *figures] for own in row)
    status = "exact" if is_exact else "certified"
    rows = labelled("Support", [[line] for line in lines])
    rows += [
        ("Conflict", conflict.equation(Math("K", "K"))),
        ("Check", [VERDICTS[table.factorises]]),
        ("Answer", [status]),
    ]
    return Report({"status": status, "rows": records, "conflict": conflict.json, "factorises": table.factorises}, rows)
