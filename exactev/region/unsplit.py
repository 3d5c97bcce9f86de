"""log f as one formula on the whole region, though it has kinks or poles there."""

from contextlib import suppress
from functools import reduce

from flint import fmpq

from exactev.analysis.places import at_point
from exactev.errors import Unable
from exactev.formula import algebra
from exactev.formula.algebra import NoValue, add, mul, power, scale, subtract, total
from exactev.formula.forms import as_product
from exactev.formula.functions import FUNCTIONS, apply, margins
from exactev.formula.graph import Node, is_integer
from exactev.formula.place import MixedRows
from exactev.formula.signs import NEGATIVE
from exactev.region.sign_oracle import SignOracle


def _constant(node: Node) -> Node:
    if (value := at_point({}).value(node)).op == "infinity":
        raise Unable("a constant is infinite")
    return value


def _size(node: Node) -> Node:
    return power(power(node, 2), fmpq(1, 2))


class Unsplit:
    """`logarithm` is analytic, and is log f, wherever those in `positive` are positive and those in `nonzero` are not
    zero. At other points log f has no value, or is held by the closed intervals that hold `logarithm` nearby, with
    0 * oo = 0. Raises `Unable` for a formula that may jump.
    """

    def __init__(self, formula: Node, region: SignOracle) -> None:
        self._region = region
        self.positive: dict[Node, None] = {}
        self.nonzero: dict[Node, None] = {}
        self._bases: list[Node] = []
        self._done: dict[Node, Node] = {}
        self.logarithm = self._logarithm(formula)
        if not all(base in self.positive or self._is_nonnegative(base) for base in self._bases):
            raise Unable("a negative number may have a power where the exponent is an integer")
        self.positive |= dict.fromkeys(self._bases)

    def _is_nonnegative(self, node: Node) -> bool:
        return not self._region.may_have(node, NEGATIVE)

    def _logarithm(self, node: Node) -> Node:
        if node.op == "exp":
            return self._value(node.args[0])
        parts = node.args if node.op in ("mul", "product") else ()
        if parts and all(self._is_nonnegative(self._value(part)) for part in parts):
            logarithms = add(*map(self._logarithm, parts))
            return logarithms if node.op == "mul" else total(logarithms, node.data)
        self.positive[value := self._value(node)] = None
        return algebra.log(value)

    def _value(self, node: Node) -> Node:
        if node not in self._done:
            self._done[node] = node if not node.args else self._read(node) if node.names else _constant(node)
        return self._done[node]

    def _read(self, node: Node) -> Node:
        op = node.op
        if op == "log":
            return self._logarithm(node.args[0])
        if op not in ("add", "mul", "total", "pow", "abs", "min", "max") and (
            op not in FUNCTIONS or FUNCTIONS[op].definition
        ):
            raise Unable("the formula may jump")
        args = list(map(self._value, node.args))
        if op in ("add", "mul"):
            return self._signed(add(*args)) if op == "add" else mul(*args)
        if op == "total":
            return total(args[0], node.data)
        if op == "pow":
            return self._power(*args)
        if op == "abs":
            return self._kink(args[0])
        if op in ("min", "max"):
            sign = 1 if op == "max" else -1
            return reduce(lambda a, b: scale(fmpq(1, 2), add(a, b, scale(sign, self._kink(subtract(a, b))))), args)
        for margin in margins(op, args, node.data):
            (self.nonzero if margin.relation == "!=" else self.positive)[margin.formula] = None
        return apply(op, *args, data=node.data)

    def _signed(self, node: Node) -> Node:
        """A sum such as 1 - exp(u)/(1 + exp(u)) as a product, if only that shows its sign."""
        if not node.has(*FUNCTIONS) or (product := as_product(node)) == node:
            return node
        return product if self._is_nonnegative(product) and not self._is_nonnegative(node) else node

    def _kink(self, node: Node) -> Node:
        if self._is_nonnegative(node):
            return node
        self.nonzero[node] = None
        return _size(node)

    def _power(self, base: Node, exponent: Node) -> Node:
        if exponent.op != "number":
            self._bases.append(base)
        elif not is_integer(exponent):
            self.positive[base] = None
        elif exponent.data < 0:
            self.nonzero[base] = None
        return algebra.real_power(base, exponent)


def read_unsplit(formula: Node, region: SignOracle) -> Unsplit | None:
    with suppress(Unable, NoValue, MixedRows):
        return Unsplit(formula, region)
    return None
