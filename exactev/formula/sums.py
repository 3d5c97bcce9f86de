"""A formula as a sum of as many terms as its weights allow, however the rows and brackets were written."""

from exactev.formula.algebra import add, factors_of, mul, terms_of, total
from exactev.formula.graph import Node, kept_on_node


@kept_on_node
def distributed(node: Node) -> Node:
    """Constant weights multiplied into the sums that they weigh, and each total taken term by term."""
    if not node.names:
        return node
    if node.op == "add":
        return add(*map(distributed, node.args))
    if node.op == "total":
        return total(distributed(node.args[0]), node.data)
    varying = [factor for factor in factors_of(node) if factor.names]
    if node.op != "mul" or len(varying) > 1:
        return node
    weights = [factor for factor in node.args if not factor.names]
    return add(*[mul(*weights, term) for term in terms_of(distributed(varying[0]))])
