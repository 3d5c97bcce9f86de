"""The rows of a formula over data columns, one by one or in parts."""

from collections.abc import Iterator

from exactev.budget import check_time
from exactev.formula import algebra
from exactev.formula.graph import ROW_OPS, Node, number, walk
from exactev.formula.rewrite import Rebuild, rebuild, transform


def rows_of(body: Node, *, build: Rebuild = rebuild) -> Iterator[Node]:
    """The body of a total or product, once for each row."""
    for index in range(body.rows):
        yield _slice(body, index, index + 1, build)


def middle_row(body: Node, build: Rebuild) -> Node:
    return _slice(body, body.rows // 2, body.rows // 2 + 1, build)


def halves(body: Node, build: Rebuild) -> tuple[Node, Node]:
    return _slice(body, 0, body.rows // 2, build), _slice(body, body.rows // 2, body.rows, build)


def _slice(node: Node, start: int, stop: int, build: Rebuild) -> Node:
    """The body on some of its rows. A single row has numbers in place of columns."""
    if not node.rows:
        return node
    if node.op == "column":
        return number(node.data.values[start]) if stop - start == 1 else Node("column", (), node.data.part(start, stop))
    check_time()
    return build(node, [_slice(argument, start, stop, build) for argument in node.args])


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
