"""The series of a formula at an end, where the variable is X, -X or end + side / X."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from itertools import islice

from flint import fmpq

from exactev import budget
from exactev.asymptotics import elementary, special
from exactev.asymptotics.coefficients import RowsDiffer, from_node
from exactev.asymptotics.monomials import RECIPROCAL, UNIT, X
from exactev.asymptotics.order import Order
from exactev.asymptotics.series import Lost, Ring, Series, TooLong
from exactev.errors import Unable
from exactev.formula.algebra import NoValue
from exactev.formula.graph import Node, name, walk
from exactev.formula.rational import expand
from exactev.formula.rows import columns_of, outer_rows_apart, row_count, unroll

LENGTHS = (1, 2, 4, 8, 16)
SMALL_FORMULA = 100  # nodes
_MANY_ROWS = 24
_OUTER_ROWS = 3


class _Expansion:
    """`points` has the series of each name that varies."""

    def __init__(self, ring: Ring, points: dict[str, Series], work: int = 1, unrolls: bool = True) -> None:
        self._ring, self._points, self._work, self._unrolls = ring, points, work, unrolls
        self._varying = frozenset(points)
        self._known: dict[Node, Series] = {}

    def of(self, node: Node) -> Series:
        if self._is_constant(node) and not node.has("series"):
            return self._ring.term(from_node(node))
        series = self._known.get(node)
        if series is None:
            budget.check_time()
            self._ring.nodes += self._work
            series = self._known[node] = self._build(node)
        return series

    def _is_constant(self, node: Node) -> bool:
        return self._varying.isdisjoint(node.names)

    def _build(self, node: Node) -> Series:
        op = node.op
        if op == "name":
            return self._points[node.data]
        if op == "add":
            return self._ring.sum(map(self.of, node.args))
        if op == "mul":
            return self._product(node.args)
        if op == "total":
            return self.of(unroll(node)) if self._unrolls else self._total(node)
        if op == "pow":
            return elementary.power(self.of(node.args[0]), node.args[1].data)
        if op == "exp":
            return elementary.exp(self.of(node.args[0]))
        if op == "log":
            return elementary.log(self.of(node.args[0]))
        if op == "series":
            return special.truncated(*map(self.of, node.args))
        # A record writes its expansion in new names, so that each argument is expanded once.
        varying = {f" {at}": self.of(x) for at, x in enumerate(node.args) if not self._is_constant(x)}
        args = tuple([name(f" {at}") if f" {at}" in varying else x for at, x in enumerate(node.args)])
        found = special.expanded(Node(op, args, node.data), varying, self._ring)
        return found if isinstance(found, Series) else _Expansion(self._ring, varying, 0).of(found)

    def _total(self, node: Node) -> Series:
        """One series serves all rows, but for the few whose exponentials may outgrow the others."""
        body = node.args[0]
        self._ring.nodes += node.data
        own = walk(body, into=lambda part: part.rows)  # a total inside has rows of its own
        exponents = [part for part in own if part.op == "exp" and part.names and part.rows]
        columns = columns_of(*exponents)
        parts = outer_rows_apart(body, columns, _OUTER_ROWS)
        counts = [1] * (len(parts) - 1) + [node.data - len(parts) + 1]
        return self._ring.sum([self.of(part).over_rows(count) for part, count in zip(parts, counts, strict=True)])

    def _product(self, factors: tuple[Node, ...]) -> Series:
        """By halves, so that the bounds of a long product are not nested deeply."""
        half = len(factors) // 2
        return self._product(factors[:half]) * self._product(factors[half:]) if half else self.of(factors[0])


def expansions(
    formula: Node, variable: str, end: Node, side: int, sign: Callable[[Node], int] | None = None
) -> Iterator[Series]:
    """Yield series of the formula, the cheapest first."""
    order = Order(sign)
    if formula.names == {variable} and not end.names and row_count(formula) > _MANY_ROWS:
        with suppress(RowsDiffer, Unable):
            yield from _lengthening(formula, variable, end, side, order, unrolls=False)
    yield from _lengthening(formula, variable, end, side, order)
    # No length shows what is left when rational parts cancel exactly, as in 1/(1 + 1/x) - x/(x + 1) + exp(-x).
    if len(list(islice(walk(formula), SMALL_FORMULA))) < SMALL_FORMULA and (cancelled := expand(formula)) != formula:
        yield from _lengthening(cancelled, variable, end, side, order)


def _point(ring: Ring, end: Node, side: int) -> Series:
    if end.op == "infinity":
        return ring.term(fmpq(end.data), X)
    point = ring.term(fmpq(side), RECIPROCAL)
    point.terms.update(ring.term(from_node(end), UNIT).terms)
    return point


def _lengthening(
    formula: Node, variable: str, end: Node, side: int, order: Order, unrolls: bool = True
) -> Iterator[Series]:
    for length in LENGTHS:
        try:
            ring = Ring(order, length)
            yield _Expansion(ring, {variable: _point(ring, end, side)}, unrolls=unrolls).of(formula)
        except Lost:
            continue
        except TooLong:
            return
        except NoValue as error:
            raise Unable(f"the formula has no value near an end: {error}") from None
