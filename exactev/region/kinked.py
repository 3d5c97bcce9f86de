"""log f as one formula on a region where it is continuous, though it has kinks."""

from contextlib import suppress

from flint import fmpq

from exactev.errors import Unable
from exactev.formula import stated
from exactev.formula.algebra import (
    NoValue,
    add,
    divide,
    exp,
    factors_of,
    log,
    mul,
    power,
    scale,
    split_exponent,
    subtract,
)
from exactev.formula.graph import TRUE, Node, number
from exactev.formula.place import MixedRows
from exactev.formula.rational import factored
from exactev.formula.rewrite import restate, transform
from exactev.formula.signs import NULL, POSITIVE
from exactev.region.cell import Cell
from exactev.region.first_cell import sole_cell
from exactev.region.sign_oracle import SignOracle
from exactev.region.unsplit import Unsplit

_HALF = fmpq(1, 2)


class _Kinked(Unsplit):
    """Notes only the parts at whose zeros the formula may fail to be log f."""

    def _read(self, node: Node) -> Node:
        if node.op != "piecewise":
            return super()._read(node)
        condition, *branches = node.args[:2] + node.args[3:]
        if node.args[2:-1] == (TRUE,) and condition.op in ("<", "<=") and condition.names and condition.rows:
            sides = list(map(self._value, condition.args))
            gaps = [subtract(*sides)]
            if all(self._region.signs(side) == POSITIVE for side in sides):
                gaps.append(subtract(*map(self._in_logarithms, sides)))
            if (value := self._joined(gaps, *map(self._value, branches))) is not None:
                return value
            if (logarithm := self._joined(gaps, *map(self._logarithm, branches))) is not None:
                return exp(logarithm)
        raise Unable("the formula may jump")

    def _joined(self, gaps: list[Node], below: Node, above: Node) -> Node | None:
        """Branches for u < 0 and u > 0 that differ by k u are their mean less k |u| / 2."""
        for gap in gaps:
            slope = factored(divide(subtract(below, above), gap))
            powers = map(split_exponent, factors_of(slope))
            if not any(degree < 0 and self._region.signs(base) & NULL for base, degree in powers):
                return scale(_HALF, subtract(add(below, above), mul(slope, self._kink(gap))))
        return None

    def _kink(self, node: Node) -> Node:
        """A positive factor that all rows share is taken out, so that it can leave their total too."""
        if self._is_nonnegative(node):
            return node
        factors = factors_of(factored(node)) if node.rows and len(node.names) > 1 else ()
        shared = [x for x in factors if x.names and not x.rows and self._region.signs(x) == POSITIVE]
        rest = mul(*[x for x in factors if x not in shared]) if shared else node
        return mul(*shared, power(power(rest, 2), _HALF))

    def _in_logarithms(self, node: Node) -> Node:
        """The logarithm of a positive formula, factor by factor if each is positive."""
        factors = factors_of(node)
        return add(*map(log, factors)) if all(self._region.signs(x) == POSITIVE for x in factors) else log(node)

    def _power(self, base: Node, exponent: Node) -> Node:
        if exponent.names and self._region.signs(base) == POSITIVE:
            return exp(mul(exponent, self._in_logarithms(base)))
        is_continuous = exponent.op == "number" and exponent.data > 0 and self._is_nonnegative(base)
        return power(base, exponent.data) if is_continuous else super()._power(base, exponent)


def read_kinked(formula: Node, region: SignOracle) -> Node | None:
    """log f throughout the region, with |x| as the square root of x^2."""
    with suppress(Unable, NoValue, MixedRows):
        read = _Kinked(formula, region)
        is_positive = all(region.signs(part) == POSITIVE for part in read.positive)
        if is_positive and not any(region.signs(part) & NULL for part in read.nonzero):
            return read.logarithm
    return None


def kinked_cell(formula: Node, condition: Node, integers: frozenset[str]) -> tuple[Cell, Node] | None:
    """The region and log f on it, if that is one cell and the rows may have kinks."""
    if not (formula.has("abs", "min", "max", "piecewise") and formula.has("total", "product")):
        return None
    cell = sole_cell(condition, integers)
    return None if cell is None or (objective := read_kinked(formula, cell)) is None else (cell, objective)


def with_sizes(node: Node) -> Node:
    """A fractional power of a square as one of an absolute value, which is read by its sign."""

    def sized(part: Node) -> Node:
        root, degree = split_exponent(part)
        base, inner_degree = split_exponent(root)
        is_size = degree.q != 1 and inner_degree == 2
        return stated.power(Node("abs", (base,)), number(2 * degree)) if is_size else part

    return transform(node, sized, within=lambda part: part.names and part.has("pow"), build=restate)
