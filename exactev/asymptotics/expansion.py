"""The series of a formula at an end, where the variable is X, -X or end + side / X."""

from collections.abc import Callable, Iterator
from itertools import islice

from flint import fmpq

from exactev import budget
from exactev.asymptotics import elementary, special
from exactev.asymptotics.coefficients import from_node
from exactev.asymptotics.monomials import RECIPROCAL, UNIT, X
from exactev.asymptotics.order import Order
from exactev.asymptotics.series import Lost, Ring, Series, TooLong
from exactev.errors import Unable
from exactev.formula.algebra import NoValue
from exactev.formula.graph import Node, walk
from exactev.formula.rational import expand
from exactev.formula.rows import unroll

LENGTHS = (1, 2, 4, 8, 16)
SMALL_FORMULA = 100  # nodes


class _Expansion:
    def __init__(self, ring: Ring, variable: str, end: Node, side: int) -> None:
        self._ring = ring
        self._variable = variable
        self._known: dict[Node, Series] = {}
        if end.op == "infinity":
            self._point = ring.term(fmpq(end.data), X)
        else:
            self._point = ring.term(fmpq(side), RECIPROCAL)
            self._point.terms.update(ring.term(from_node(end), UNIT).terms)

    def of(self, node: Node) -> Series:
        if self._variable not in node.names:
            return self._ring.term(from_node(node))
        series = self._known.get(node)
        if series is None:
            budget.check_time()
            self._ring.nodes += 1
            series = self._known[node] = self._build(node)
        return series

    def _build(self, node: Node) -> Series:
        op = node.op
        if op == "name":
            return self._point
        if op == "add":
            return self._ring.sum(map(self.of, node.args))
        if op == "mul":
            return self._product(node.args)
        if op == "total":
            return self.of(unroll(node))
        argument = self.of(node.args[0])
        if op == "pow":
            return elementary.power(argument, node.args[1].data)
        if op == "exp":
            return elementary.exp(argument)
        if op == "log":
            return elementary.log(argument)
        return special.apply(op, argument, node.data)

    def _product(self, factors: tuple[Node, ...]) -> Series:
        """By halves, so that the bounds of a long product are not nested deeply."""
        half = len(factors) // 2
        return self._product(factors[:half]) * self._product(factors[half:]) if half else self.of(factors[0])


def expansions(
    formula: Node, variable: str, end: Node, side: int, sign: Callable[[Node], int] | None = None
) -> Iterator[Series]:
    """Yield series of the formula, the cheapest first."""
    order = Order(sign)
    yield from _lengthening(formula, variable, end, side, order)
    # No length shows what is left when rational parts cancel exactly, as in 1/(1 + 1/x) - x/(x + 1) + exp(-x).
    if len(list(islice(walk(formula), SMALL_FORMULA))) < SMALL_FORMULA and (cancelled := expand(formula)) != formula:
        yield from _lengthening(cancelled, variable, end, side, order)


def _lengthening(formula: Node, variable: str, end: Node, side: int, order: Order) -> Iterator[Series]:
    for length in LENGTHS:
        try:
            yield _Expansion(Ring(order, length), variable, end, side).of(formula)
        except Lost:
            continue
        except TooLong:
            return
        except NoValue as error:
            raise Unable(f"the formula has no value near an end: {error}") from None
