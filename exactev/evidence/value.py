"""A proved number."""

from __future__ import annotations

import math
import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from decimal import Decimal
from fractions import Fraction
from functools import cached_property
from operator import index
from typing import Any

from flint import arb, fmpq, fmpz

from exactev.analysis.places import AtPoint, ceiling, floor
from exactev.arithmetic.rationals import nearest_float
from exactev.budget import DEFAULT_TIMEOUT, answering, precision
from exactev.constants import compare, enclose, sign
from exactev.constants.closed_form import closed_form
from exactev.constants.enclosure import looks_simple
from exactev.constants.order import log_of_size
from exactev.errors import Undecided, Undefined
from exactev.evidence import operands
from exactev.evidence.digits import MOST_DIGITS, check_digits, check_interruptible, enclosure, narrow_ball
from exactev.evidence.immutable import Sealed
from exactev.evidence.showing import GLANCE_SECONDS, Glance
from exactev.formula import algebra
from exactev.formula.algebra import NoValue
from exactev.formula.graph import INFINITY, MINUS_INFINITY, ZERO, Node, walk
from exactev.writing.decimals import decimal_text, outward_mpf

_FORMATTED_DIGITS = 50
_FLOAT_PLACES = 400  # beyond these, rounding changes no float
_SPECIFICATION = re.compile(r"(.*?)(?:\.(\d+))?([eEfFgG%]?)", re.DOTALL)


class Value(Sealed):
    """An exact or certified real number, or an infinity. `Value(x)` takes a number, text or a sympy constant."""

    __hash__ = None  # type: ignore[assignment]  # equality is proved, and may be undecided

    def __init__(self, value: Any, *, timeout: float | None = DEFAULT_TIMEOUT) -> None:
        self._timeout = math.inf if timeout is None else timeout
        self._given = operands.constant_of(value, self._timeout)
        self._is_logarithm = False

    @staticmethod
    def from_log(logarithm: Node, timeout: float) -> Value:
        """The number that has this constant, or an infinity, as its logarithm."""
        value = Value(logarithm, timeout=timeout)
        value._is_logarithm = True
        return value

    @cached_property
    def node(self) -> Node:
        """The number as a constant of the expression graph."""
        if not self._is_logarithm or self._given == INFINITY:
            return self._given
        return ZERO if self._given == MINUS_INFINITY else algebra.exp(self._given)

    @contextmanager
    def _working(self) -> Iterator[None]:
        try:
            with answering(self._timeout):
                yield
        except Undecided as undecided:
            raise Undecided(str(undecided), self._rough_bounds()) from None

    def _rough_bounds(self) -> tuple[Any, Any]:
        with suppress(Undecided), answering(GLANCE_SECONDS):
            ball = self._enclose(40)
            if ball.is_finite() or self.node.op == "infinity":
                return self._mpf_bounds(ball)
        return float_pair(0.0 if self._is_logarithm else -math.inf, math.inf)

    def _enclose(self, bits: int) -> arb:
        return (
            enclose(self.node, bits)
            if self._given.op == "infinity"
            else enclosure(self._given, bits, self._is_logarithm)
        )

    def _mpf_bounds(self, ball: arb) -> tuple[Any, Any]:
        return float_pair(*[self.node.data * math.inf] * 2) if self._is_infinite else outward_mpf(ball)

    @property
    def _is_infinite(self) -> bool:
        return self._given == INFINITY or (self._given == MINUS_INFINITY and not self._is_logarithm)

    def _ball(self, digits: int, *, signed: bool = False) -> arb:
        check_digits(digits)
        if self._given.op == "infinity":
            return arb(0)
        with self._working():
            if self._timeout < math.inf:
                check_interruptible(digits, self._given)
            return narrow_ball(self._given, digits, is_logarithm=self._is_logarithm, signed=signed)

    def bounds(self, digits: int = 30) -> tuple[Any, Any]:
        """Two `mpmath.mpf` around the number, of relative width at most 10^-digits (absolute if they hold 0)."""
        return self._mpf_bounds(self._ball(digits))

    def decimal(self, digits: int = 15) -> str:
        """So many significant digits, within one unit of the last."""
        ball = self._ball(digits + 2 if type(digits) is int and 0 < digits < MOST_DIGITS - 1 else digits, signed=True)
        return self._written(ball, digits, 0)

    def decimal_bounds(self, digits: int = 15) -> tuple[str, str]:
        """Decimals below and above the number."""
        ball = self._ball(digits)
        return self._written(ball, digits, -1), self._written(ball, digits, 1)

    def _written(self, ball: arb, digits: int, rounding: int) -> str:
        if self._is_infinite:
            return "oo" if self._given == INFINITY else "-oo"
        with answering(), precision(4 * digits + 64):
            return decimal_text(ball, digits, rounding)

    @cached_property
    def closed_form(self) -> Node | None:
        """The exact form as a node of the expression graph, or None."""
        with self._working():
            return closed_form(self.node)

    @cached_property
    def exact(self) -> Any:
        """The exact form as a sympy expression, or None if the engine has none."""
        from exactev.writing.to_sympy import to_sympy  # sympy loads only for those who ask for it

        form = self.closed_form
        with self._working():
            return None if form is None else to_sympy(form)

    def log(self) -> Value:
        """The natural logarithm; -oo for 0."""
        if self._is_logarithm:
            return Value(self._given, timeout=self._timeout)
        with self._working():
            side = sign(self.node)
            if side < 0:
                raise Undefined("a negative number has no real logarithm")
            result = MINUS_INFINITY if side == 0 else INFINITY if self._is_infinite else log_of_size(self.node)
        return Value(result, timeout=self._timeout)

    def is_whole(self) -> bool:
        with self._working():
            return not self._is_infinite and AtPoint().is_whole(self.node)

    def exp(self) -> Value:
        return Value.from_log(self.node, self._timeout)

    def __float__(self) -> float:
        if self._is_infinite:
            return float(self._given.data * math.inf)
        if self._given.op == "number" and not self._is_logarithm:
            result = nearest_float(self._given.data)
        else:
            try:
                result = float(self._ball(20, signed=True))
            except Undecided:
                result = float(self._ball(400))  # if that holds zero, every member rounds to it
        if math.isinf(result):
            raise OverflowError("the value is too large for a float; use .log(), .decimal() or .bounds()")
        return result

    def _whole(self, rounding: Callable[[Node], int]) -> int:
        if self._is_infinite:
            raise OverflowError("an infinite value has no whole part")
        if abs(self) > Value(MOST_DIGITS).exp():
            raise OverflowError("the value is too large to write out; use .log(), .decimal() or .bounds()")
        with self._working():
            return rounding(self.node)

    def __floor__(self) -> int:
        return self._whole(floor)

    def __ceil__(self) -> int:
        return self._whole(ceiling)

    def __int__(self) -> int:
        return math.floor(self) if self >= 0 else math.ceil(self)

    __trunc__ = __int__

    def __round__(self, places: int | None = None) -> Any:
        """Correctly rounded, with ties to even: an int, or with `places` a float."""
        if places is None:
            raised = self + fmpq(1, 2)
            nearest = math.floor(raised)
            return nearest - 1 if nearest % 2 and raised == nearest else nearest
        if self._is_infinite:
            return float(self)
        unit = Fraction(10) ** max(-_FLOAT_PLACES, min(index(places), _FLOAT_PLACES))
        return float(round(self * unit) / unit)

    def __bool__(self) -> bool:
        return self != 0

    def _sympy_(self) -> Any:
        raise operands.sympy_refusal()("a Value does not enter sympy as a float; use its .exact, or its .bounds()")

    def _order(self, other: Any) -> int:
        theirs = other if isinstance(other, Value) else Value(other, timeout=self._timeout)
        try:
            with answering(self._timeout):
                if self._is_logarithm and theirs._is_logarithm:
                    return compare(self._given, theirs._given)
                if self._is_logarithm and theirs.node.op == "number" and theirs.node.data > 0:
                    return compare(self._given, algebra.log(theirs.node))
                return compare(self.node, theirs.node)
        except Undecided as undecided:
            raise Undecided(f"the comparison is undecided: {undecided}", self._rough_bounds()) from None

    def __eq__(self, other: object) -> bool:
        if not _is_number(other):
            return NotImplemented
        real = other if isinstance(other, Value) else operands.real_part_only(other)
        return real is not None and self._order(real) == 0

    def __lt__(self, other: Any) -> bool:
        return NotImplemented if _is_in_symbols(other) else self._order(other) < 0

    def __le__(self, other: Any) -> bool:
        return NotImplemented if _is_in_symbols(other) else self._order(other) <= 0

    def __gt__(self, other: Any) -> bool:
        return NotImplemented if _is_in_symbols(other) else self._order(other) > 0

    def __ge__(self, other: Any) -> bool:
        return NotImplemented if _is_in_symbols(other) else self._order(other) >= 0

    def _combined(self, other: Any, operation: Callable[[Node, Node], Node]) -> Value:
        if not _is_number(other):
            return self._sympy_() if operands.is_sympy(other) else NotImplemented
        theirs = Value(other, timeout=self._timeout)
        try:
            with answering(self._timeout):
                return Value(operation(self.node, theirs.node), timeout=self._timeout)
        except NoValue as reason:
            raise Undefined(f"the result has no value: {reason}") from None

    def __add__(self, other: Any) -> Value:
        return self._combined(other, operands.add)

    def __sub__(self, other: Any) -> Value:
        return self._combined(other, operands.subtract)

    def __rsub__(self, other: Any) -> Value:
        return (-self).__add__(other)

    def __mul__(self, other: Any) -> Value:
        return self._combined(other, operands.multiply)

    def __truediv__(self, other: Any) -> Value:
        return self._combined(other, operands.divide)

    def __rtruediv__(self, other: Any) -> Value:
        return self._combined(other, lambda mine, theirs: operands.divide(theirs, mine))

    def __pow__(self, other: Any) -> Value:
        return self._combined(other, operands.power)

    def __rpow__(self, other: Any) -> Value:
        return self._combined(other, lambda mine, theirs: operands.power(theirs, mine))

    __radd__, __rmul__ = __add__, __mul__

    def __neg__(self) -> Value:
        return self * -1

    def __pos__(self) -> Value:
        return self

    def __abs__(self) -> Value:
        return self if self._is_logarithm or self >= 0 else -self

    def __getstate__(self) -> dict[str, Any]:
        return {key: value for key, value in self.__dict__.items() if key != "exact"}

    def __format__(self, specification: str) -> str:
        """As for a float, but from proved digits and with no limit on the exponent."""
        if not specification:
            return str(self)
        start, places, kind = _SPECIFICATION.fullmatch(specification).groups()  # type: ignore[union-attr]
        if places is None and not kind:
            return format(str(self), start)
        digits = _FORMATTED_DIGITS + int(places or 0)
        if kind in ("f", "F", "%") and not self._is_infinite:
            digits += len(str(fmpz(int(self)))) if abs(self) > 10**30 else 0
        shown = Decimal(self.decimal(digits).replace("oo", "inf"))
        is_general = kind in ("g", "G", "") and abs(shown.adjusted()) < 300 and int(places or 0) < 12
        if is_general or not shown.is_finite():  # a Decimal would keep its last zeros
            return format(float(shown), specification)
        return format(shown or shown.scaleb(-int(places or 6)), f"{start}.{places or 6}{kind}")

    def form_at_hand(self) -> Node | None:
        """The exact form, unless finding it means solving an equation for a number that does not look simple."""
        is_explicit = "closed_form" in self.__dict__ or all(part.op != "root" for part in walk(self.node))
        with self._working():
            return self.closed_form if is_explicit or looks_simple(self._enclose(96)) else None

    def __str__(self) -> str:
        return str(Glance.of(self))

    def brief(self) -> str:
        """The exact form if it is very short, else a decimal."""
        return Glance.of(self).brief()[1]

    def __repr__(self) -> str:
        return f"{type(self).__name__}({self})"


def float_pair(lower: float, upper: float) -> tuple[Any, Any]:
    """Two floats as `mpmath.mpf`, whatever mpmath's precision."""
    from mpmath import libmp, mp

    return mp.make_mpf(libmp.from_float(lower)), mp.make_mpf(libmp.from_float(upper))


def _is_number(value: object) -> bool:
    return isinstance(value, Value) or operands.is_number(value)


def _is_in_symbols(value: object) -> bool:
    """An answer in symbols makes the comparison itself."""
    return hasattr(value, "rules")
