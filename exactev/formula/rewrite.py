"""Rebuilding and substituting."""

from collections.abc import Callable, Mapping, Sequence

from exactev.budget import check_time
from exactev.formula import algebra, stated
from exactev.formula.functions import FUNCTIONS, apply
from exactev.formula.graph import ROW_OPS, Node, number

Rebuild = Callable[[Node, Sequence[Node]], Node]


def rebuild(node: Node, args: Sequence[Node]) -> Node:
    """The smooth node's operation on other arguments, simplified."""
    op = node.op
    if op == "add":
        return algebra.add(*args)
    if op == "mul":
        return algebra.mul(*args)
    if op == "pow":
        return algebra.real_power(*args)
    if op in FUNCTIONS:
        return apply(op, *args, data=node.data)
    if op == "total":
        return algebra.total(args[0], node.data)
    return Node(op, tuple(args), node.data)


def restate(node: Node, args: Sequence[Node]) -> Node:
    """The stated node's operation on other arguments, keeping every point without a value."""
    if node.op == "add":
        return stated.add(*args)
    if node.op == "mul":
        return stated.mul(*args)
    if node.op == "pow":
        return stated.power(*args)
    if node.op in ROW_OPS and not args[0].rows:
        return (stated.mul if node.op == "total" else stated.power)(args[0], number(node.data))
    return Node(node.op, tuple(args), node.data)


def transform(
    node: Node,
    change: Callable[[Node], Node],
    *,
    within: Callable[[Node], object] | None = None,
    build: Rebuild = rebuild,
) -> Node:
    """Apply `change` to each node after its arguments. Nodes that fail `within` are left whole."""
    done: dict[Node, Node] = {}

    def visit(part: Node) -> Node:
        if within is not None and not within(part):
            return part
        result = done.get(part)
        if result is None:
            args = tuple([visit(argument) for argument in part.args])
            if args:
                check_time()
            result = done[part] = change(part if args == part.args else build(part, args))
        return result

    return visit(node)


def rebuilt(node: Node) -> Node:
    """A stated formula through the simplifying constructors, which may fill in points that had no value."""
    return transform(node, lambda part: rebuild(part, part.args) if part.args else part)


def substitute(node: Node, values: Mapping[str, Node], *, build: Rebuild = rebuild) -> Node:
    """Put formulas for names, all at once. Pass `build=restate` for a stated formula or a condition."""
    wanted = frozenset(values)
    if wanted.isdisjoint(node.names):
        return node
    done: dict[Node, Node] = {}

    def visit(part: Node) -> Node:
        if wanted.isdisjoint(part.names):
            return part
        if part.op == "name":
            return values[part.data]
        result = done.get(part)
        if result is None:
            result = done[part] = build(part, list(map(visit, part.args)))
        return result

    return visit(node)


def replace(node: Node, replacements: Mapping[Node, Node], *, build: Rebuild = rebuild) -> Node:
    """Put formulas for whole subformulas, outermost first."""
    done = dict(replacements)

    def visit(part: Node) -> Node:
        result = done.get(part)
        if result is None:
            args = tuple([visit(argument) for argument in part.args])
            result = done[part] = part if args == part.args else build(part, args)
        return result

    return visit(node)
