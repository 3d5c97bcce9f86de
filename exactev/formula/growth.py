"""Sums of exponentials with their largest term taken out, so that floats can hold them."""

from exactev.formula.algebra import add, exp, mul, power, scale, subtract, terms_of
from exactev.formula.derivative import derivative
from exactev.formula.graph import ZERO, Node, name
from exactev.formula.programs import Program
from exactev.formula.rewrite import rebuild, substitute
from exactev.formula.rows import extreme_rows


class Growth:
    """Formulas in one variable t, as exp(rate t) times a rest in which no sum grows exponentially as t goes to `way`
    times infinity. Any rate gives an identity, so floats may choose it."""

    def __init__(self, variable: str, way: int) -> None:
        self._t, self._way = name(variable), way
        self._done: dict[Node, tuple[Node, Node]] = {}

    def rest(self, node: Node) -> Node:
        """A formula of the same sign."""
        return self._parts(node)[1]

    def whole(self, node: Node) -> Node:
        """An equal formula."""
        return add(*map(self._joined, terms_of(node)))

    def _parts(self, node: Node) -> tuple[Node, Node]:
        if not (node.names and node.has("exp")):
            return ZERO, node
        if node not in self._done:
            self._done[node] = self._split(node)
        return self._done[node]

    def _split(self, node: Node) -> tuple[Node, Node]:
        if node.op == "exp":
            slope = derivative(node.args[0], self._t.data)
            if slope.names:
                return ZERO, node
            rate = self._fastest(list(extreme_rows(slope)) or [slope])
            return rate, exp(add(mul(subtract(slope, rate), self._t), substitute(node.args[0], {self._t.data: ZERO})))
        if node.op not in ("add", "mul", "total", "pow") or (node.op == "pow" and node.rows and node.args[1].data < 0):
            # The largest row's rate would leave the other rows too small to divide by.
            return ZERO, node if node.rows else rebuild(node, [self._joined(argument) for argument in node.args])
        rates, rests = zip(*map(self._parts, node.args), strict=True)
        if node.op == "add":
            rate = self._fastest(list(rates))
            gaps = [exp(mul(subtract(each, rate), self._t)) for each in rates]
            return rate, add(*map(mul, gaps, rests))
        if node.op == "pow":
            return scale(node.args[1].data, rates[0]), power(rests[0], node.args[1].data)
        return add(*rates), rebuild(node, rests)

    def _joined(self, node: Node) -> Node:
        rate, rest = self._parts(node)
        return mul(exp(mul(rate, self._t)), rest)

    def _fastest(self, rates: list[Node]) -> Node:
        return max(dict.fromkeys(rates), key=lambda rate: self._way * Program([rate], []).row_range([], [])[0])
