"""sympy objects for numbers that are too large to expand or to print."""

from typing import Any

import sympy
from flint import fmpz
from mpmath.libmp import prec_to_dps

GUARD_BITS = 32
MOST_GUARD_BITS = 4096


class Held(sympy.UnevaluatedExpr):  # type: ignore[misc]
    """Prints and evaluates as its argument, but hides it from sympy's automatic expansion until `doit()`."""

    is_commutative = True

    def _eval_evalf(self, bits: int) -> Any:
        # sympy rounds a function's argument to the precision asked for, which costs gamma(10^12/3) a dozen digits.
        sizes = [number.p.bit_length() for number in self.atoms(sympy.Rational)]
        guard = min(2 * max(sizes, default=0), MOST_GUARD_BITS) + GUARD_BITS
        return self.args[0].evalf(prec_to_dps(bits + guard))

    def _sympystr(self, printer: Any) -> str:
        (content,) = self.args
        return str(fmpz(content.p) if content.is_Integer else printer._print(content))  # Python stops at 4300 digits

    _latex = _sympystr
