"""How a record states an expansion: as a formula in its arguments, whose "series" nodes carry the errors."""

from collections.abc import Callable, Sequence
from math import factorial
from typing import NamedTuple

from flint import fmpq

from exactev.formula.algebra import add, mul, power, scale, subtract
from exactev.formula.graph import ONE, Node, number

_LONGEST_SERIES = 8


class End(NamedTuple):
    """Where the arguments go."""

    limits: Sequence[Node]  # an infinity or a constant for each
    length: int  # about so many terms are wanted
    sign: Callable[[Node], int]  # of a constant

    def infinite(self, place: int) -> int:
        """The sign of an infinite limit, else 0."""
        return int(self.limits[place].data) if self.limits[place].op == "infinity" else 0

    def reaches(self, place: int, value: Node) -> bool:
        return not self.infinite(place) and not self.sign(subtract(self.limits[place], value))

    @property
    def terms(self) -> int:
        return min(self.length, _LONGEST_SERIES)


def series(first: Node, ratio: Node, coefficients: Sequence[Node], where: Node = ONE) -> Node:
    """The sum of c_k first ratio^k. The last term is left out, and bounds the error wherever `where` is positive."""
    return Node("series", (first, ratio, where, *coefficients))


def at_most(size: Node, where: Node = ONE) -> Node:
    """Some value no larger than this in size, wherever `where` is positive."""
    return series(size, ONE, [ONE], where)


def enveloping(end: End, first: Node, y: Node, coefficient: Callable[[int], fmpq]) -> Node:
    """A series in 1/y^2 whose error is at most the first term left out, for every positive y."""
    return series(first, power(y, -2), [number(coefficient(k)) for k in range((end.length + 1) // 2 + 1)])


def rising(x: Node, count: int) -> Node:
    return mul(ONE, *[add(x, number(step)) for step in range(count)])


def tricomi_series(count: int, p: Node, q: Node, z: Node, side: int) -> Node:
    """2F0(p, q; ; side/z) for large z, which is (-side z)^p U(p, p + 1 - q, -side z), or its real part on the cut.

    Olver bounds the error by 2 alpha C_n exp(2 alpha rho C_1/z) times the first term left out (DLMF 13.7.5). For
    z > 16 (1 + p^2 + q^2) and n <= 16, alpha < 1.13, C_n < 1.11 (n + 1) and the exponential is under 1.45.
    """
    terms = [scale(fmpq(side**k, factorial(k)), mul(rising(p, k), rising(q, k))) for k in range(count + 1)]
    terms[-1] = scale(4 * (count + 1), terms[-1])
    return series(ONE, power(z, -1), terms, subtract(z, scale(16, add(ONE, power(p, 2), power(q, 2)))))
