"""Models for counts in categories."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from flint import fmpq

from exactev.errors import InvalidInput
from exactev.formula import stated
from exactev.formula.graph import ONE, ZERO, Node, name, number
from exactev.models.cells import (
    Cells,
    as_cells,
    has_named_columns,
    is_column,
    levels,
    named_columns,
    refuse_summary_names,
    suffixes,
)
from exactev.models.margins import has_margins, marked_rows
from exactev.models.model import (
    CONDITIONAL,
    POSITIVE,
    PROBABILITY,
    Model,
    all_equal,
    build,
    check_parameter_count,
    formula,
    opposed,
    ready,
)
from exactev.models.numbers import Numbers, read_numbers
from exactev.models.sample import Sample, check_lengths
from exactev.reading import read_formula, read_space
from exactev.writing.text import to_text

MAX_CONDITIONAL_TABLES = 2_000


def _whole_numbers(label: str, data: Any) -> list[int]:
    return list(read_numbers(label, data).whole().numerators.tolist())


def _multinomial(counts: Sequence[int], cells: Sequence[Node]) -> Node:
    ways = [stated.binomial(number(sum(counts[: i + 1])), number(count)) for i, count in enumerate(counts)]
    return stated.mul(*ways, *[stated.power(cell, number(count)) for cell, count in zip(cells, counts, strict=True)])


def _sum_to_one(cells: Sequence[Node]) -> Node:
    return stated.equal(stated.add(*cells), ONE)


@ready
def multinomial(counts: Any, cells: Any = None, space: Mapping[Any, Any] | None = None, **options: Any) -> Model:
    """Counts in categories whose probabilities are free, or are the formulas `cells` on a space."""
    labels = suffixes(list(counts)) if isinstance(counts, Mapping) else None
    observed = _whole_numbers("counts", list(counts.values()) if labels else counts)
    check_parameter_count(len(observed))
    if labels:
        refuse_summary_names("counts", list(counts), observed)
    if len(observed) < 2:
        raise InvalidInput("counts must hold two categories or more")
    if (cells is None) != (space is None):
        raise InvalidInput('cells and space go together, as in cells=["t", "1 - t"], space={"t": "[0, 1]"}')
    if space is not None:
        return _with_cells(observed, as_cells("cells", cells), space, options)
    names = [f"p_{label}" for label in labels] if labels else [f"p{i + 1}" for i in range(len(observed))]
    shares = list(map(name, names))
    return build(
        _multinomial(observed, shares),
        dict.fromkeys(names, PROBABILITY),
        options,
        cuts=[_sum_to_one(shares)],
        named=opposed("equal probabilities", "unequal probabilities", all_equal(names)),
    )


def _with_cells(counts: list[int], cells: Cells, space: Mapping[Any, Any], options: Mapping[str, Any]) -> Model:
    """The space is cut to where no cell is negative."""
    check_lengths(Cells("counts", counts), cells)
    read = read_space(space)
    readings = [read_formula(cell, read.names) for cell in cells]
    shares = [reading.node for reading in readings]
    sets = dict(zip(read.names, read.conditions, strict=True))
    assumptions = (*read.assumptions, *[found for reading in readings for found in reading.assumptions])
    # Fixed values are put into named hypotheses, so that a flat model can test the cells.
    tests = {str(i): stated.less(share, ZERO) for i, share in enumerate(shares)}
    flat = build(ONE, sets, options, named={**tests, "sum": stated.opposite(_sum_to_one(shares))})
    if not flat.is_empty("sum"):
        raise InvalidInput(
            f"the cells must add up to 1 throughout the space, but {to_text(stated.add(*shares))} does not"
        )
    cuts = [stated.opposite(negative) for label, negative in tests.items() if not flat.is_empty(label)]
    return build(_multinomial(counts, shares), sets, options, cuts=cuts, assumptions=assumptions)


def _rows_of(table: Any) -> list[list[int]]:
    """From a list of rows, a two-dimensional array, or named columns, the first of which may label the rows."""
    if by_columns := has_named_columns(table):
        named = named_columns("table", table)
        parts = [as_cells(f"{label} of the table", part) for label, part in named.items()]
        if parts and parts[0].are_words():
            labels, *parts = parts
            for part in parts:
                check_lengths(labels, part)
                part.refuse_summaries([marked_rows(labels)])
    elif is_column(table) and all(map(is_column, table := list(table))):
        parts = [as_cells(f"line {i + 1} of the table", row) for i, row in enumerate(table)]
    else:
        raise InvalidInput("a table is a list of rows of counts, such as [[2, 7], [8, 2]]")
    lines = [_whole_numbers(part.name, part) for part in parts]
    _check_shape(lines)
    if by_columns:
        refuse_summary_names("the table", list(named)[-len(lines) :], list(map(sum, lines)))
    if has_margins(lines):
        raise InvalidInput(
            "the last row and column of the table add up the others, so they may be its margins; remove them, "
            "or if they are counts, put another row last"
        )
    return [list(row) for row in zip(*lines, strict=True)] if by_columns else lines


def _check_shape(lines: list[list[int]]) -> None:
    if len(lines) < 2 or len(lines[0]) < 2 or any(len(line) != len(lines[0]) for line in lines):
        raise InvalidInput("a table needs two or more rows, all of one length, and two or more columns")


def _crossed(row: Cells, column: Cells, frequencies: Any) -> tuple[list[list[int]], list[str], list[str]]:
    check_lengths(row, column)
    sample = Sample.of(frequencies, row=Numbers(row, np.zeros(len(row), np.int64)))
    rows, columns = ({label: set(places) for label, places in levels(each).items()} for each in (row, column))
    check_parameter_count(len(rows) * len(columns))
    table = [[sample.only(list(mine & theirs)).size for theirs in columns.values()] for mine in rows.values()]
    _check_shape(table)
    for cells, labels, lines in ((row, rows, table), (column, columns, list(zip(*table, strict=True)))):
        for label, line in zip(labels, lines, strict=True):
            is_sum = len(lines) > 2 and all(2 * own == sum(each) for own, *each in zip(line, *lines, strict=True))
            if is_sum and marked_rows([label.replace("_", " ")]):
                raise InvalidInput(f"{label!r} in {cells.name} adds up the others, so it is a margin; remove its rows")
    return table, list(rows), list(columns)


@ready
def contingency(table: Any = None, *, row: Any = None, column: Any = None, counts: Any = None, **options: Any) -> Model:
    """A table of counts, or two columns of labels; each row is multinomial, given its total."""
    if table is None and row is not None and column is not None:
        observed, rows, columns = _crossed(as_cells("row", row), as_cells("column", column), counts)
    elif table is not None and row is column is counts is None:
        observed = _rows_of(table)
        rows, columns = ([str(i + 1) for i in range(len(each))] for each in (observed, observed[0]))
        check_parameter_count(len(rows) * len(columns))
    else:
        raise InvalidInput("give either a table of counts, or the labels row= and column= with any counts=")
    names = crossed_names("p", rows, columns)
    shares = [list(map(name, line)) for line in names]
    same_rows = stated.all_of(*map(all_equal, list(zip(*names, strict=True))[:-1]))
    return build(
        stated.mul(*map(_multinomial, observed, shares)),
        {parameter: PROBABILITY for line in names for parameter in line},
        options,
        kind=CONDITIONAL,
        cuts=map(_sum_to_one, shares),
        named=opposed("independence", "association", same_rows),
    )


def crossed_names(stem: str, rows: Sequence[str], columns: Sequence[str]) -> list[list[str]]:
    """Such as p_1_2. Labels give way to places if, joined, two would be the same."""
    names = [[f"{stem}_{row}_{column}" for column in columns] for row in rows]
    if len({each for line in names for each in line}) < len(rows) * len(columns):
        return [[f"{stem}_{i + 1}_{j + 1}" for j in range(len(columns))] for i in range(len(rows))]
    return names


@ready
def conditional_odds_ratio(table: Any, **options: Any) -> Model:
    """The odds ratio of a 2 by 2 table, given all its margins."""
    rows = _rows_of(table)
    if (len(rows), len(rows[0])) != (2, 2):
        raise InvalidInput(f"the table must be 2 by 2, not {len(rows)} by {len(rows[0])}")
    (a, b), (c, d) = rows
    below, above = min(a, d), min(b, c)
    if below + above >= MAX_CONDITIONAL_TABLES:
        raise InvalidInput(
            f"more than {MAX_CONDITIONAL_TABLES:,} tables have these margins; use two_binomials, "
            "whose profile of the odds ratio is nearly the same at this size"
        )
    weights = [fmpq(1)]
    for step in range(-below, above):
        weights.append(weights[-1] * (b - step) * (c - step) / ((a + step + 1) * (d + step + 1)))
    terms = [formula("w * psi^j", w=weight / weights[below], j=j) for j, weight in enumerate(weights)]
    likelihood = formula("psi^j / tables", j=below, tables=stated.add(*terms))
    return build(likelihood, {"psi": POSITIVE}, options, kind=CONDITIONAL)
