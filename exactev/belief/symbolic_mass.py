"""An answer of a belief function whose masses hold symbols."""

from __future__ import annotations

import operator
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any


def _on_exact(operation: Callable[[Any, Any], Any], *, reflected: bool = False) -> Callable[[SymbolicMass, Any], Any]:
    def method(self: SymbolicMass, other: Any) -> Any:
        return operation(other, self.exact) if reflected else operation(self.exact, other)

    return method


@dataclass(frozen=True, eq=False)
class SymbolicMass:
    """`exact` is a sympy expression, for which this can stand. It holds where no mass is negative and the conflict is
    not total. Arithmetic and `==` are sympy's."""

    exact: Any

    def subs(self, *values: Any) -> SymbolicMass:
        return SymbolicMass(self.exact.subs(*values))

    __add__ = __radd__ = _on_exact(operator.add)
    __mul__ = __rmul__ = _on_exact(operator.mul)
    __sub__, __rsub__ = _on_exact(operator.sub), _on_exact(operator.sub, reflected=True)
    __truediv__, __rtruediv__ = _on_exact(operator.truediv), _on_exact(operator.truediv, reflected=True)

    def __eq__(self, other: object) -> bool:
        return bool(self.exact == other)

    def __float__(self) -> float:
        return float(self.exact)

    def _sympy_(self) -> Any:
        return self.exact

    def _repr_latex_(self) -> Any:
        return self.exact._repr_latex_()

    def __repr__(self) -> str:
        return repr(self.exact)
