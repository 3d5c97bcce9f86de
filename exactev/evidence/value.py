"""A proved number."""

from __future__ import annotations

import math
import numbers
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from decimal import Decimal
from functools import cached_property
from typing import Any

from flint import arb, fmpq

from exactev.analysis.places import AtPoint, at_point
from exactev.arithmetic.rationals import nearest_float
from exactev.budget import DEFAULT_TIMEOUT, answering, precision
from exactev.constants import compare, enclose, sign
from exactev.constants.closed_form import closed_form
from exactev.constants.ties import log_of_size
from exactev.errors import InvalidInput, Undecided, Undefined
from exactev.evidence.immutable import Immutable
from exactev.formula import algebra
from exactev.formula.algebra import NoValue
from exactev.formula.graph import INFINITY, MINUS_INFINITY, ONE, ZERO, Node, is_integer, number, walk
from exactev.reading import read_number
from exactev.writing.decimals import decimal_text, outward_mpf
from exactev.writing.text import to_text

MOST_DIGITS = 1_000_000
_MOST_EXTRA_BITS = 1 << 20
_GLANCE_SECONDS = 0.3
_SHOWN_CHARACTERS = 200
_BRIEF_CHARACTERS = 30


class Value(Immutable):
    """An exact or certified real number, or an infinity. `Value(x)` takes a number, text or a sympy constant."""

    __hash__ = None  # type: ignore[assignment]  # equality is proved, and may be undecided

    def __init__(self, value: Any, *, timeout: float = DEFAULT_TIMEOUT) -> None:
        self._timeout = timeout
        self._given = value.node if isinstance(value, Value) else _constant(value, timeout)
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
        with suppress(Undecided), answering(_GLANCE_SECONDS):
            ball = self._enclose(40)
            if ball.is_finite() or self.node.op == "infinity":
                return self._mpf_bounds(ball)
        return float_pair(0.0 if self._is_logarithm else -math.inf, math.inf)

    def _enclose(self, bits: int) -> arb:
        if not self._is_logarithm or self._given.op == "infinity":
            return enclose(self.node, bits)
        with precision(bits):
            return enclose(self._given, bits).exp()

    def _mpf_bounds(self, ball: arb) -> tuple[Any, Any]:
        return float_pair(*[self.node.data * math.inf] * 2) if self._is_infinite else outward_mpf(ball)

    @property
    def _is_infinite(self) -> bool:
        return self._given == INFINITY or (self._given == MINUS_INFINITY and not self._is_logarithm)

    def _ball(self, digits: int, *, signed: bool = False) -> arb:
        """A ball of this relative width. Unless `signed`, one that holds zero need only have this absolute width."""
        if isinstance(digits, bool) or not isinstance(digits, numbers.Integral) or not 1 <= digits <= MOST_DIGITS:
            raise InvalidInput(f"digits must be a whole number from 1 to {MOST_DIGITS:,}, not {digits!r}")
        wanted = math.ceil(digits * math.log2(10)) + 3
        extra, known_nonzero = 16, False
        with self._working():
            while not self._is_infinite:
                ball = self._enclose(wanted + extra)
                with precision(wanted + extra):
                    if ball.is_finite() and (ball.is_exact() or ball.rel_accuracy_bits() >= wanted):
                        return ball
                    is_tiny = ball.contains(0) and ball.rad() * arb(2) ** wanted < 1
                if is_tiny and not (known_nonzero or self._is_logarithm):
                    if not signed:
                        return ball
                    if sign(self.node) == 0:
                        return arb(0)
                    known_nonzero = True
                missing = wanted - ball.rel_accuracy_bits() if ball.is_finite() and not ball.contains(0) else wanted
                extra = max(2 * extra, extra + missing + 16)
                if extra > _MOST_EXTRA_BITS + wanted:
                    raise Undecided("too many digits cancel for the number to be enclosed")
        return arb(0)

    def bounds(self, digits: int = 30) -> tuple[Any, Any]:
        """Two `mpmath.mpf` around the number, of relative width at most 10^-digits (absolute if they hold 0)."""
        ball = self._ball(digits)
        with answering(), precision(4 * digits + 64):
            return self._mpf_bounds(ball)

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

    def __bool__(self) -> bool:
        return self != 0

    def _sympy_(self) -> Any:
        raise TypeError("a Value does not enter sympy as a float; use its .exact, or its .bounds()")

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
        return self._order(other) == 0 if _is_number(other) else NotImplemented

    def __lt__(self, other: Any) -> bool:
        return self._order(other) < 0

    def __le__(self, other: Any) -> bool:
        return self._order(other) <= 0

    def __gt__(self, other: Any) -> bool:
        return self._order(other) > 0

    def __ge__(self, other: Any) -> bool:
        return self._order(other) >= 0

    def _combined(self, other: Any, operation: Callable[[Node, Node], Node]) -> Value:
        if not _is_number(other):
            return NotImplemented  # type: ignore[no-any-return]
        theirs = Value(other, timeout=self._timeout)
        try:
            with answering(self._timeout):
                return Value(operation(self.node, theirs.node), timeout=self._timeout)
        except NoValue as reason:
            raise Undefined(f"the result has no value: {reason}") from None

    def __add__(self, other: Any) -> Value:
        return self._combined(other, _add)

    def __sub__(self, other: Any) -> Value:
        return self._combined(other, lambda mine, theirs: _add(mine, _multiply(number(-1), theirs)))

    def __rsub__(self, other: Any) -> Value:
        return (-self).__add__(other)

    def __mul__(self, other: Any) -> Value:
        return self._combined(other, _multiply)

    def __truediv__(self, other: Any) -> Value:
        return self._combined(other, _divide)

    def __rtruediv__(self, other: Any) -> Value:
        return self._combined(other, lambda mine, theirs: _divide(theirs, mine))

    def __pow__(self, other: Any) -> Value:
        return self._combined(other, _power)

    def __rpow__(self, other: Any) -> Value:
        return self._combined(other, lambda mine, theirs: _power(theirs, mine))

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
        return format(Decimal(self.decimal(50).replace("oo", "inf")), specification) if specification else str(self)

    def __str__(self) -> str:
        """The exact form if it is short and at hand, and a decimal. It never raises."""
        shown = []
        with suppress(Undecided), answering(_GLANCE_SECONDS):
            shown.append(self.decimal(10))
            is_at_hand = "closed_form" in self.__dict__ or all(part.op != "root" for part in walk(self.node))
            form = self.closed_form if is_at_hand else None
            if form is not None and len(text := to_text(form)) <= _SHOWN_CHARACTERS:
                shown = [text] if form.op == "infinity" or is_integer(form) else [text, *shown]
        return " ≈ ".join(shown) or "undecided"

    def brief(self) -> str:
        """The exact form if it is very short, else a decimal."""
        forms = str(self).split(" ≈ ")
        return forms[0] if len(forms[0]) <= _BRIEF_CHARACTERS else forms[-1]

    def __repr__(self) -> str:
        return f"{type(self).__name__}({self})"


def float_pair(lower: float, upper: float) -> tuple[Any, Any]:
    """Two floats as `mpmath.mpf`, whatever mpmath's precision."""
    from mpmath import libmp, mp

    return mp.make_mpf(libmp.from_float(lower)), mp.make_mpf(libmp.from_float(upper))


def _is_number(value: object) -> bool:
    is_sympy_constant = type(value).__module__.startswith("sympy") and getattr(value, "is_number", False)
    return isinstance(value, Value | numbers.Number | fmpq) or is_sympy_constant


def _constant(value: Any, timeout: float) -> Node:
    if isinstance(value, Node):
        return value
    if isinstance(value, fmpq):
        return number(value)
    stated = read_number(value, infinite=True)
    try:
        with answering(timeout):
            return at_point({}).value(stated)
    except NoValue as reason:
        raise InvalidInput(f"{to_text(stated)} is not a real number: {reason}") from None


def _add(first: Node, second: Node) -> Node:
    return (
        at_point({}).value(Node("add", (first, second)))
        if "infinity" in (first.op, second.op)
        else algebra.add(first, second)
    )


def _multiply(first: Node, second: Node) -> Node:
    if "infinity" not in (first.op, second.op):
        return algebra.mul(first, second)
    side = sign(first) * sign(second)
    if side == 0:
        raise NoValue("0 times an infinity")
    return INFINITY if side > 0 else MINUS_INFINITY


def _divide(first: Node, second: Node) -> Node:
    """By the conventions for ratios of suprema: 0/0 is 1, x/0 is oo, x/oo is 0, and oo/oo has no value."""
    if second.op == "infinity":
        if first.op == "infinity":
            raise NoValue("oo/oo")
        return ZERO
    if sign(second) == 0:
        return ONE if sign(first) == 0 else _multiply(first, INFINITY)
    return _multiply(first, algebra.power(second, -1))


def _power(base: Node, exponent: Node) -> Node:
    if "infinity" in (base.op, exponent.op):
        return at_point({}).value(Node("pow", (base, exponent)))
    side = sign(base)
    if side > 0:
        return algebra.real_power(base, exponent)
    if side < 0 and is_integer(exponent):
        return algebra.power(base, exponent.data)
    return at_point({}).value(Node("pow", (base, exponent)))
