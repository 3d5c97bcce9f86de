"""The rows of a formula over data columns, one by one or in parts."""

import math
from collections.abc import Iterator, Sequence

from exactev.arithmetic.rationals import rational_sign
from exactev.budget import check_time
from exactev.formula import algebra
from exactev.formula.graph import ROW_OPS, Column, Node, kept_on_node, number, walk
from exactev.formula.rational import factored
from exactev.formula.rewrite import Rebuild, rebuild, transform


def rows_of(body: Node, *, build: Rebuild = rebuild) -> Iterator[Node]:
    """The body of a total or product, once for each row."""
    for index in range(body.rows):
        yield on_rows(body, [index], build)


def middle_row(body: Node, build: Rebuild) -> Node:
    return on_rows(body, [body.rows // 2], build)


def extreme_rows(body: Node) -> Iterator[Node]:
    """The body in the rows where one of its columns is least or greatest."""
    for index in dict.fromkeys(index for part in columns_of(body) for index in _extremes(part)):
        yield on_rows(body, [index], rebuild)


@kept_on_node
def bounding_rows(body: Node) -> list[Node] | None:
    """Its least and greatest row, in either order, if the body is affine in its only column."""
    if _degree_in_columns(body) != 1 or len(columns_of(body)) != 1:
        return None
    return [factored(row) if row.has("pow") else row for row in extreme_rows(body)]


def _degree_in_columns(node: Node) -> float:
    if not node.rows or node.op == "column":
        return bool(node.rows)
    if node.op not in ("add", "mul"):
        return math.inf
    degrees = map(_degree_in_columns, node.args)
    return max(degrees) if node.op == "add" else sum(degrees)


@kept_on_node
def _extremes(column: Node) -> list[int]:
    """Rounding is monotone, so each is among the rows that are extreme in floats."""
    floats, exact = column.data.floats, column.data.values.__getitem__
    return [
        pick((floats == end).nonzero()[0].tolist(), key=exact)
        for pick, end in ((min, floats.min()), (max, floats.max()))
    ]


def halves(body: Node, build: Rebuild) -> tuple[Node, Node]:
    return on_rows(body, range(body.rows // 2), build), on_rows(body, range(body.rows // 2, body.rows), build)


def by_sign(body: Node, polynomial: Node, build: Rebuild) -> list[Node]:
    """The body on the rows where a rational polynomial in columns is negative, zero and positive, if there are any."""
    groups: dict[int, list[int]] = {}
    for index, row in enumerate(rows_of(polynomial)):
        groups.setdefault(rational_sign(row.data), []).append(index)
    return [on_rows(body, rows, build) for rows in groups.values()]


def outer_rows_apart(body: Node, columns: list[Node], count: int) -> list[Node]:
    """The body in each of the rows that are among so many least or greatest of some column, and on all the others."""
    orders = [column.data.floats.argsort().tolist() for column in columns]
    outer = {row for order in orders for row in (*order[:count], *order[-count:])}
    groups = [[row] for row in sorted(outer)] + [[row for row in range(body.rows) if row not in outer]]
    return [on_rows(body, rows, rebuild) for rows in groups if rows] if outer else [body]


def on_rows(node: Node, rows: Sequence[int], build: Rebuild = rebuild) -> Node:
    """The body on some of its rows. A single row has numbers in place of columns."""
    if not node.rows:
        return node
    if node.op == "column":
        values = [node.data.values[row] for row in rows]
        return number(values[0]) if len(rows) == 1 else Node("column", (), Column(values, node.data.floats[rows]))
    check_time()
    return build(node, [on_rows(argument, rows, build) for argument in node.args])


def unroll(node: Node) -> Node:
    """Write out each total of a smooth formula term by term."""
    return transform(
        node,
        lambda part: algebra.add(*rows_of(part.args[0])) if part.op == "total" else part,
        within=lambda part: part.has("total"),
    )


def row_count(node: Node) -> int:
    """The most rows that any total or product in the formula has."""
    if not node.has(*ROW_OPS):
        return 0
    return max(
        (part.data for part in walk(node, into=lambda part: part.has(*ROW_OPS)) if part.op in ROW_OPS),
        default=0,
    )


def columns_of(*nodes: Node) -> list[Node]:
    """Those that are not yet summed over."""
    return [part for part in walk(*nodes, into=lambda part: part.rows) if part.op == "column"]
