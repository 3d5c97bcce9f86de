"""Many terms of one shape as one term over data columns.

Terms are taken apart side by side, a list of nodes at a time, so that the cost for each is a few list entries.
"""

from collections import defaultdict
from collections.abc import Hashable, Iterator, Sequence
from itertools import chain
from operator import attrgetter, itemgetter
from typing import Any

import numpy as np

from exactev.budget import check_time
from exactev.formula import algebra, stated
from exactev.formula.algebra import terms_of
from exactev.formula.graph import ONE, ROW_OPS, ZERO, Column, Node
from exactev.formula.rewrite import Rebuild, rebuild, restate

SMALLEST_STATED_GROUP = 8
SMALLEST_SMOOTH_GROUP = 3

# A shape is (key, the numbers taken out, skeleton), with one number for each term in each place. A skeleton is None
# for a number taken out, a node kept whole, or (a node whose operation to apply, skeletons of the arguments).
_Shape = tuple[str, list[Sequence[Node]], Any]
_SUM, _PRODUCT = Node("add"), Node("mul")
_OP, _ARGS = attrgetter("op"), attrgetter("args")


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
    """The bodies of the groups, with their numbers of rows, and the arguments that joined none."""
    shapes = _Shapes()
    members: dict[str, list[tuple[list[int], _Shape]]] = defaultdict(list)
    for places in _gathered(_outlines(node.args)):
        alike = [node.args[place] for place in places]
        shape = shapes.of_term(alike) if node.op == "add" else shapes.of(alike)
        members[shape[0]].append((places, shape))
    bodies, others = [], []
    for group in members.values():
        places = [place for part, _ in group for place in part]
        if len(places) >= smallest and node.args[places[0]].names:
            numbers = [list(chain(*parts)) for parts in zip(*[shape[1] for _, shape in group], strict=True)]
            body = _fill(group[0][1][2], _columns(numbers), build)
            if body.rows:
                bodies.append((body, len(places)))
                continue
        others += [node.args[place] for place in sorted(places)]
    return bodies, others


def _gathered(labels: Sequence[Hashable]) -> list[list[int]]:
    """The places of each label."""
    places: dict[Hashable, list[int]] = defaultdict(list)
    for place, label in enumerate(labels):
        places[label].append(place)
    return list(places.values())


def _is_kept_whole(node: Node) -> bool:
    return not node.args or node.op in ROW_OPS or node.data is not None


def _outlines(nodes: Sequence[Node]) -> Sequence[Hashable]:
    """Labels that are equal just for nodes that differ only in numbers other than exponents."""
    if len(nodes) == 1 or len(set(map(id, nodes))) == 1:
        return [0] * len(nodes)
    check_time()
    arguments_of = list(map(_ARGS, nodes))
    if len(set(map(_OP, nodes))) > 1 or len(set(map(len, arguments_of))) > 1:
        heads = list(zip(map(_OP, nodes), map(len, arguments_of), strict=True))
        labels: list[Hashable] = list(heads)
        for places in _gathered(heads):
            for place, label in zip(places, _outlines([nodes[place] for place in places]), strict=True):
                labels[place] = heads[place], label
        return labels
    if nodes[0].op == "number":
        return [0] * len(nodes)
    if _is_kept_whole(nodes[0]):
        return nodes
    arguments = list(zip(*arguments_of, strict=True))
    parts = list(map(_outlines, arguments))
    if nodes[0].op == "pow" and len(set(map(id, arguments[1]))) > 1:
        parts.append([exponent.op == "number" and exponent for exponent in arguments[1]])
    varying = [part for part in parts if len(set(part)) > 1]
    return list(zip(*varying, strict=True)) if varying else [0] * len(nodes)


def _arguments(nodes: Sequence[Node]) -> list[Sequence[Node]]:
    return list(zip(*map(_ARGS, nodes), strict=True))


def _columns(numbers: list[list[Node]]) -> Iterator[Node]:
    """A column for each place whose numbers vary. Rows are sorted, so that those on one side of a kink lie together."""
    floats = np.array([[value.rough for value in values] for values in numbers])
    order = np.lexsort(floats[::-1]).tolist() if numbers else []
    for values, rough in zip(numbers, floats, strict=True):
        if rough.min() == rough.max() and values.count(values[0]) == len(values):
            yield values[0]
        else:
            yield Node("column", (), Column([values[row].data for row in order], rough[order]))


def _fill(skeleton: Any, slots: Iterator[Node], build: Rebuild) -> Node:
    if skeleton is None:
        return next(slots)
    if isinstance(skeleton, Node):
        return skeleton
    return build(skeleton[0], [_fill(part, slots, build) for part in skeleton[1]])


class _Shapes:
    """Every sum gets a constant and every term a coefficient, so that x and 2x + 1 inside a sum are alike.

    Each method takes nodes of one outline.
    """

    def __init__(self) -> None:
        self._labels: dict[Node, str] = {}

    def _kept(self, node: Node) -> _Shape:
        return self._labels.setdefault(node, f"@{len(self._labels)}"), [], node

    def of(self, nodes: Sequence[Node]) -> _Shape:
        node = nodes[0]
        if node.op == "number":
            return "#", [nodes], None
        if _is_kept_whole(node):
            return self._kept(node)
        check_time()
        arguments = _arguments(nodes)
        if node.op == "pow" and node.args[1].op == "number":
            return _joined(node, [self.of(arguments[0]), self._kept(node.args[1])])
        if node.op == "add":
            constants = [terms for terms in arguments if terms[0].op == "number"] or [[ZERO] * len(nodes)]
            constant = constants[0] if len(constants) == 1 else list(map(stated.add, *constants))
            terms = sorted([self.of_term(terms) for terms in arguments if terms[0].op != "number"], key=itemgetter(0))
            return _joined(_SUM, [("#", [constant], None), *terms])
        return self._of_parts(node, arguments)

    def _of_parts(self, node: Node, arguments: list[Sequence[Node]]) -> _Shape:
        parts = list(map(self.of, arguments))
        return _joined(node, sorted(parts, key=itemgetter(0)) if node.op == "mul" else parts)

    def of_term(self, terms: Sequence[Node]) -> _Shape:
        term = terms[0]
        if term.op == "number":
            coefficients, shape = terms, self._kept(ONE)
        elif term.op == "mul" and term.args[0].op == "number":
            coefficients, *rest = _arguments(terms)
            shape = self.of(rest[0]) if len(rest) == 1 else self._of_parts(term, rest)
        else:
            coefficients, shape = [ONE] * len(terms), self.of(terms)
        return "*" + shape[0], [coefficients, *shape[1]], (_PRODUCT, (None, shape[2]))


def _joined(node: Node, parts: list[_Shape]) -> _Shape:
    keys, numbers, skeletons = zip(*parts, strict=True)
    return f"{node.op}({','.join(keys)})", [value for values in numbers for value in values], (node, skeletons)
