"""Many terms of one shape as one term over data columns, and back."""

from collections import defaultdict
from collections.abc import Iterator
from operator import itemgetter
from typing import Any

from flint import fmpq

from exactev.budget import check_time
from exactev.formula import algebra, stated
from exactev.formula.algebra import split_coefficient, terms_of
from exactev.formula.graph import ONE, ROW_OPS, Node, column, number, walk
from exactev.formula.rewrite import Rebuild, rebuild, restate, transform

SMALLEST_STATED_GROUP = 8
SMALLEST_SMOOTH_GROUP = 3

# A shape is (key, the numbers taken out, skeleton). A skeleton is None for a number taken out, a node kept whole,
# or (a node whose operation to apply, skeletons of the arguments).
_Shape = tuple[str, list[fmpq], Any]
_SUM, _PRODUCT = Node("add"), Node("mul")
_NOTHING = fmpq(0)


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
    return max(
        (part.args[0].rows for part in walk(node, into=lambda part: part.has(*ROW_OPS)) if part.op in ROW_OPS),
        default=0,
    )


def group_stated(node: Node) -> Node:
    """Turn each long sum or product of like terms in a stated formula into a total or product over columns."""
    if node.op in ("add", "mul") and len(node.args) >= SMALLEST_STATED_GROUP and not node.rows:
        bodies, others = _groups(node, SMALLEST_STATED_GROUP, restate)
        over_rows = "total" if node.op == "add" else "product"
        parts = [Node(over_rows, (body,)) for body, _ in bodies] + [group_stated(other) for other in others]
        return stated.add(*parts) if node.op == "add" else stated.mul(*parts)
    if not node.names or not node.args or node.op in ROW_OPS:
        return node
    args = tuple([group_stated(argument) for argument in node.args])
    return node if args == node.args else Node(node.op, args, node.data)


def group_smooth(node: Node) -> Node:
    """Turn the like terms of a smooth sum into totals over columns."""
    if len(terms_of(node)) < SMALLEST_SMOOTH_GROUP:
        return node
    bodies, others = _groups(node, SMALLEST_SMOOTH_GROUP, rebuild)
    return algebra.add(*[algebra.total(body, rows) for body, rows in bodies], *others) if bodies else node


def _groups(node: Node, smallest: int, build: Rebuild) -> tuple[list[tuple[Node, int]], list[Node]]:
    """The bodies of the groups, with their numbers of rows, and the arguments that joined none.

    Rows are sorted, so that those on one side of a kink lie together.
    """
    shapes = _Shapes()
    members: dict[str, list[tuple[Node, _Shape]]] = defaultdict(list)
    for argument in node.args:
        check_time()
        shape = shapes.of_term(argument) if node.op == "add" else shapes.of(argument)
        members[shape[0]].append((argument, shape))
    bodies, others = [], []
    for group in members.values():
        if len(group) >= smallest and group[0][0].names:
            slots = map(_column_or_number, zip(*sorted([shape[1] for _, shape in group]), strict=True))
            body = _fill(group[0][1][2], slots, build)
            if body.rows:
                bodies.append((body, len(group)))
                continue
        others += [argument for argument, _ in group]
    return bodies, others


def _column_or_number(values: tuple[fmpq, ...]) -> Node:
    return number(values[0]) if all(value == values[0] for value in values) else column(values)


def _fill(skeleton: Any, slots: Iterator[Node], build: Rebuild) -> Node:
    if skeleton is None:
        return next(slots)
    if isinstance(skeleton, Node):
        return skeleton
    return build(skeleton[0], [_fill(part, slots, build) for part in skeleton[1]])


class _Shapes:
    """Every sum gets a constant and every term a coefficient, so that x and 2x + 1 inside a sum are alike."""

    def __init__(self) -> None:
        self._labels: dict[Node, str] = {}

    def _kept(self, node: Node) -> _Shape:
        return self._labels.setdefault(node, f"@{len(self._labels)}"), [], node

    def of(self, node: Node) -> _Shape:
        op = node.op
        if op == "number":
            return "#", [node.data], None
        if not node.args or op in ROW_OPS or node.data is not None:
            return self._kept(node)
        if op == "pow" and node.args[1].op == "number":
            return _joined(node, [self.of(node.args[0]), self._kept(node.args[1])])
        if op == "add":
            constant = sum([term.data for term in node.args if term.op == "number"], _NOTHING)
            terms = sorted([self.of_term(term) for term in node.args if term.op != "number"], key=itemgetter(0))
            return _joined(_SUM, [("#", [constant], None), *terms])
        parts = [self.of(argument) for argument in node.args]
        return _joined(node, sorted(parts, key=itemgetter(0)) if op == "mul" else parts)

    def of_term(self, term: Node) -> _Shape:
        coefficient, rest = split_coefficient(term)
        key, numbers, skeleton = self._kept(ONE) if rest is ONE else self.of(rest)
        return "*" + key, [coefficient, *numbers], (_PRODUCT, (None, skeleton))


def _joined(node: Node, parts: list[_Shape]) -> _Shape:
    keys, numbers, skeletons = zip(*parts, strict=True)
    return f"{node.op}({','.join(keys)})", [value for values in numbers for value in values], (node, skeletons)
