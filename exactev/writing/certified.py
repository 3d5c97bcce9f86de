"""A sympy number for a constant that has no closed form."""

from typing import Any

import sympy
from mpmath.libmp import from_man_exp

from exactev.budget import answering
from exactev.constants import enclose, sign
from exactev.formula.graph import Node
from exactev.writing.decimals import decimal_text

_SHOWN_DIGITS = 15


class Certified(sympy.AtomicExpr):  # type: ignore[misc]
    """A real number that `evalf` gives to any number of proved digits, and that exactev reads back exactly."""

    __slots__ = ("node",)
    is_number = is_commutative = is_real = True
    node: Node

    def __new__(cls, node: Node) -> Any:
        number = super().__new__(cls)
        number.node = node
        return number

    def __getnewargs__(self) -> tuple[Node]:
        return (self.node,)

    def _hashable_content(self) -> tuple[int]:
        return (self.node.digest,)  # sympy sorts by this, and nodes have no order

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Certified) and self.node == other.node

    def __hash__(self) -> int:
        return self.node.digest

    def _ball(self, bits: int) -> Any:
        with answering():
            working = bits + 16
            while (ball := enclose(self.node, working)).rel_accuracy_bits() < bits + 4 or not ball.is_finite():
                if sign(self.node) == 0:
                    return ball.mid() * 0
                working *= 2
            return ball

    def _eval_evalf(self, bits: int) -> Any:
        return sympy.Float._new(from_man_exp(*map(int, self._ball(bits).mid().man_exp()), bits, "n"), bits)

    def _sympystr(self, printer: Any) -> str:
        with answering():
            figures, mark, exponent = decimal_text(self._ball(4 * _SHOWN_DIGITS), _SHOWN_DIGITS).partition("e")
        return f"{figures}...{mark}{exponent}"

    def _latex(self, printer: Any) -> str:
        figures, _, exponent = self._sympystr(printer).partition("...")
        return rf"{figures}\ldots" + (rf" \cdot 10^{{{int(exponent[1:])}}}" if exponent else "")

    _sympyrepr = _sympystr
