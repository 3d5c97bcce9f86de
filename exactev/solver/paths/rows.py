"""The rows on which a spike may stand, and how to set rows apart."""

from collections.abc import Sequence

import numpy as np

from exactev.formula import stated
from exactev.formula.graph import ROW_OPS, Node, column, kept_on_node, number
from exactev.formula.rewrite import restate, transform
from exactev.formula.rows import columns_of

MOST_SPECIAL_ROWS = 5


def extreme_rows(node: Node) -> list[int]:
    """The rows at which some column is least or greatest. Columns of few values, as counts are, come last."""
    columns = sorted([part.data.floats for part in columns_of(node)], key=lambda x: -len(np.unique(x[:100])))
    lowest, highest = ([int(pick(values)) for values in columns] for pick in (np.argmin, np.argmax))
    return list(dict.fromkeys([*lowest[:1], *highest, *lowest]))


@kept_on_node
def special_rows(total: Node) -> list[int]:
    return list(dict.fromkeys([*extreme_rows(total.args[0]), total.data // 2]))[:MOST_SPECIAL_ROWS]


def on_rows(body: Node, rows: Sequence[int]) -> Node:
    """A stated formula on some of its rows. A column that has one value in those becomes a number."""

    def entries(part: Node) -> Node:
        if part.op != "column":
            return part
        values = [part.data.values[row] for row in rows]
        return number(values[0]) if values.count(values[0]) == len(values) else column(values)

    return transform(body, entries, within=lambda part: part.rows, build=restate)


def parted(node: Node, parts: Sequence[Sequence[int]]) -> Node:
    """The stated formula, with each total or product of so many rows written as one for each part."""

    def split(total: Node) -> Node:
        if total.op not in ROW_OPS or total.data != sum(map(len, parts)):
            return total
        bodies = [(on_rows(total.args[0], rows), len(rows)) for rows in parts]
        pieces = [restate(Node(total.op, (body,), count), [body]) for body, count in bodies]
        return (stated.add if total.op == "total" else stated.mul)(*pieces)

    return transform(node, split, within=lambda part: part.has(*ROW_OPS), build=restate)
