"""A condition on every row, stated as one: that the count of rows which breach it is zero."""

from exactev.formula import stated
from exactev.formula.algebra import factors_of
from exactev.formula.graph import ONE, TRUE, ZERO, Node


def breach(condition: Node) -> Node:
    return stated.piecewise((condition, ZERO), (TRUE, ONE))


def on_every_row(condition: Node) -> Node | None:
    """The relation on each row, if this says that a total of its breaches, with positive weights, is at most 0."""
    if condition.op != "<=" or condition.args[1] != ZERO:
        return None
    count = _only_varying_factor(condition.args[0])
    body = _only_varying_factor(count.args[0]) if count is not None and count.op == "total" else None
    return body.args[0] if body is not None and body.op == "piecewise" and body == breach(body.args[0]) else None


def _only_varying_factor(node: Node) -> Node | None:
    others = [factor for factor in factors_of(node) if not _is_positive_weight(factor)]
    return others[0] if len(others) == 1 else None


def _is_positive_weight(node: Node) -> bool:
    return bool(node.data.floats.min() > 0 if node.op == "column" else node.op == "number" and node.data > 0)
