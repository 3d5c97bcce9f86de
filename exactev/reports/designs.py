"""What a design offers at one size, as a report."""

from __future__ import annotations

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

from exactev.errors import Undecided
from exactev.reports.answers import hypothesis_line
from exactev.reports.report import Math, Report, Row, labelled
from exactev.reports.values import Figures
from exactev.writing.text import to_text

if TYPE_CHECKING:
    from exactev.design import Design

_SHOWN_LINES = 40
_LABELS = {"strong": "Strong for", "weak": "Weak", "against": "Strong against"}
_CHANCE = Math("P", "P")


def design_report(
    design: Design, asked: Mapping[str, Any], size: Mapping[str, Any], at: Any, least: str | None, digits: int
) -> Report:
    """`asked` holds the hypotheses and the level. `least` names the size that was found."""
    region = design.region(**asked, **size)
    lines, (first, second) = list(region.lines()), region.event.hypotheses
    sizes = {name: str(value) for name, value in size.items()}
    record: dict[str, Any] = {"for": to_text(first), "against": to_text(second), "size": sizes, "region": lines}
    rows: list[Row] = [("For", hypothesis_line(first)), ("Against", hypothesis_line(second))]
    if least is not None:
        record["sample_size"] = size[least]
    if size:
        rows.append(("Least size" if least else "Size", [", ".join(f"{x} = {value}" for x, value in sizes.items())]))
    shown = lines[:_SHOWN_LINES] + ["... (all are in the JSON format)"] * (len(lines) > _SHOWN_LINES)
    rows += labelled("Region", [[line] for line in shown])
    values = {} if at is None else design.chances(**asked, at=at, **size)._asdict()
    chances = {kind: Figures.of(value, digits) for kind, value in values.items()}
    for kind, figures in chances.items():
        rows.append((_LABELS[kind], [*figures.equation(_CHANCE), " at ", ", ".join(map(" = ".join, at.items()))]))
    if chances:
        record["chances"] = {kind: figures.json for kind, figures in chances.items()}
    statuses = {figures.status for figures in chances.values()}
    try:
        figures = Figures.of(region.supremum(second), digits)
    except Undecided as reason:
        if at is None:
            raise
        record["misleading_undecided"] = str(reason)
        rows.append(("Misleading", [f"undecided: {reason}"]))
    else:
        record["misleading"] = figures.json
        rows.append(("Misleading", [*figures.equation(Math("sup P", r"\sup P")), " where the rival holds"]))
        statuses.add(figures.status)
    return Report({"status": "certified" if "certified" in statuses else "exact", **record}, rows)
