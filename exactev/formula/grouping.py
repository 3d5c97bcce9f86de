"""Many terms of one shape as one term over data columns.

Terms that differ only in their numbers are first laid side by side, as one term with columns. Such terms are then
merged where they have one shape, as x - 3, x and 2x + 1 do.
"""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import suppress
from operator import attrgetter, itemgetter
from typing import Any

import numpy as np

from exactev.budget import check_time
from exactev.formula import algebra, stated
from exactev.formula.algebra import terms_of
from exactev.formula.graph import LONG, MANY_ARGUMENTS, ONE, ROW_OPS, ZERO, Column, Node, is_integer
from exactev.formula.outlines import Allowance, TooLarge, Trees
from exactev.formula.rewrite import Rebuild, rebuild, restate

SMALLEST_STATED_GROUP = MANY_ARGUMENTS
SMALLEST_SMOOTH_GROUP = 3

Alike = tuple[list[int], Node]  # the places of some terms, and the one term over columns that they make
# A shape is (key, the numbers and columns taken out, skeleton). A skeleton is None for one taken out, a node kept
# whole, or (a node whose operation to apply, skeletons of the arguments).
_Shape = tuple[str, list[Node], Any]
_SUM, _PRODUCT = Node("add"), Node("mul")
_DATA = ("number", "column")


def _is_opened(node: Node) -> bool:
    return bool(node.args) and node.op not in ROW_OPS and node.data is None


_NODES = Trees(attrgetter("op"), attrgetter("args"), _is_opened)


def group_stated(formula: Node) -> Node:
    """Turn each long sum or product of like terms in a stated formula into a total or product over columns."""
    done: dict[Node, Node] = {}

    def visit(node: Node) -> Node:
        if not node.names or node.op in ROW_OPS or not node.has(LONG):
            return node
        if node not in done:
            done[node] = regrouped(node)
        return done[node]

    def regrouped(node: Node) -> Node:
        if node.op in ("add", "mul") and len(node.args) >= SMALLEST_STATED_GROUP and not node.rows:
            grouped, others = over_rows(node.op, _alike(node.args))
            parts = grouped + [visit(node.args[place]) for place in others]
            return stated.add(*parts) if node.op == "add" else stated.mul(*parts)
        args = tuple(map(visit, node.args))
        return node if args == node.args else Node(node.op, args, node.data)

    return visit(formula)


def over_rows(op: str, terms: list[Alike]) -> tuple[list[Node], list[int]]:
    """The totals ("add") or products ("mul") that stated terms make, and the places of those that joined none."""
    bodies, others = _merged(op, terms, SMALLEST_STATED_GROUP, restate)
    return [Node("total" if op == "add" else "product", (body,)) for body, _ in bodies], others


def group_smooth(node: Node) -> Node:
    """Turn the like terms of a smooth sum into totals over columns."""
    terms = terms_of(node)
    if len(terms) < SMALLEST_SMOOTH_GROUP:
        return node
    bodies, others = _merged("add", _alike(terms), SMALLEST_SMOOTH_GROUP, rebuild)
    totals = [algebra.total(body, rows) for body, rows in bodies]
    return algebra.add(*totals, *[terms[place] for place in others]) if bodies else node


def _alike(terms: Sequence[Node]) -> list[Alike]:
    return [(places, _side_by_side([terms[place] for place in places])) for places in _NODES.classes(terms)]


def _side_by_side(nodes: Sequence[Node]) -> Node:
    node = nodes[0]
    if len(set(map(id, nodes))) == 1 or not (node.op == "number" or _is_opened(node)):
        return node
    if node.op != "number":
        return Node(node.op, tuple(map(_side_by_side, _NODES.arguments(nodes))))
    floats = np.array([each.rough for each in nodes])
    if floats.min() == floats.max() and nodes.count(node) == len(nodes):
        return node
    return Node("column", (), Column([each.data for each in nodes], floats))


def _merged(op: str, terms: list[Alike], smallest: int, build: Rebuild) -> tuple[list[tuple[Node, int]], list[int]]:
    """The bodies of the groups, with their numbers of rows, and the places of the terms that joined none."""
    shapes = _Shapes()
    members: dict[str, list[tuple[list[int], _Shape]]] = defaultdict(list)
    others: list[int] = []
    for places, term in terms:
        check_time()
        shape = shapes.of_argument(op, term)
        members[shape[0]].append((places, shape))
    bodies = []
    for key, group in members.items():
        counts = [len(places) for places, _ in group]
        if key and sum(counts) >= smallest:
            slots = list(zip(*[shape[1] for _, shape in group], strict=True))
            body = _fill(group[0][1][2], _columns(slots, counts), build)
            if body.rows:
                bodies.append((body, sum(counts)))
                continue
        others += sorted([place for places, _ in group for place in places])
    return bodies, others


def _columns(slots: list[tuple[Node, ...]], counts: list[int]) -> Iterator[Node]:
    """A column for each slot that varies. Rows are sorted, so that those on one side of a kink lie together."""
    columns: dict[int, tuple[list[Any], list[float]]] = {}
    for place, parts in enumerate(slots):
        if parts[0].op == "column" or parts.count(parts[0]) < len(parts):
            values, floats = columns[place] = [], []
            for part, count in zip(parts, counts, strict=True):
                values += part.data.values if part.rows else [part.data] * count
                floats += part.data.floats.tolist() if part.rows else [part.rough] * count
    table = np.array([floats for _, floats in columns.values()])
    order = np.lexsort(table[::-1]) if columns else table
    rows, ordered = order.tolist(), iter(table)
    for place, parts in enumerate(slots):
        if place in columns:
            yield Node("column", (), Column(map(columns[place][0].__getitem__, rows), next(ordered)[order]))
        else:
            yield parts[0]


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
        self._allowance = Allowance(1)

    def of_argument(self, op: str, node: Node) -> _Shape:
        """The key is empty for one that is to join no group."""
        self._allowance = Allowance(1)
        with suppress(TooLarge):
            if node.names:
                return self.of_term(node) if op == "add" else self.of(node)
        return "", [], None

    def _kept(self, node: Node) -> _Shape:
        return self._labels.setdefault(node, f"@{len(self._labels)}"), [], node

    def of(self, node: Node) -> _Shape:
        self._allowance.spend(1)
        if node.op in _DATA:
            return "#", [node], None
        if not _is_opened(node):
            return self._kept(node)
        if node.op == "pow" and node.args[1].op == "number":
            is_polynomial = is_integer(node.args[1]) and node.args[1].rough > 0
            base = self._of_operand(node.args[0]) if is_polynomial else self.of(node.args[0])
            return _joined(node, [base, self._kept(node.args[1])])
        if node.op == "add":
            return self._of_sum(node.args)
        if node.op == "mul":
            return self._of_product(node.args)
        return _joined(node, list(map(self._of_operand if node.op in ("exp", "abs") else self.of, node.args)))

    def _of_operand(self, node: Node) -> _Shape:
        """A name, or a multiple of one, is what is left of a sum when a datum is 0."""
        is_multiple = node.op == "mul" and len(node.args) == 2 and node.args[0].op in _DATA
        return self._of_sum([node]) if (node.args[1] if is_multiple else node).op == "name" else self.of(node)

    def _of_sum(self, arguments: Sequence[Node]) -> _Shape:
        terms = sorted(arguments, key=lambda term: term.op not in _DATA)
        constant = terms.pop(0) if terms[0].op in _DATA else ZERO
        return _joined(_SUM, [("#", [constant], None), *sorted(map(self.of_term, terms), key=itemgetter(0))])

    def _of_product(self, factors: Sequence[Node]) -> _Shape:
        return _joined(_PRODUCT, sorted(map(self.of, factors), key=itemgetter(0)))

    def of_term(self, term: Node) -> _Shape:
        if term.op in _DATA:
            coefficient, shape = term, self._kept(ONE)
        elif term.op == "mul" and term.args[0].op in _DATA:
            coefficient, *rest = term.args
            shape = self.of(rest[0]) if len(rest) == 1 else self._of_product(rest)
        else:
            coefficient, shape = ONE, self.of(term)
        return "*" + shape[0], [coefficient, *shape[1]], (_PRODUCT, (None, shape[2]))


def _joined(node: Node, parts: list[_Shape]) -> _Shape:
    keys, numbers, skeletons = zip(*parts, strict=True)
    return f"{node.op}({','.join(keys)})", [value for values in numbers for value in values], (node, skeletons)
