"""A record's formula at a point as a `Value`, whose digits do not wait for its exact form."""

import math
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from flint import arb, fmpq

from exactev.budget import WORKING_BITS, answering, precision
from exactev.constants import enclose
from exactev.constants.closed_form import closed_form
from exactev.distributions.exact import Values, resolved
from exactev.distributions.numeric import Number, is_narrow, narrowed
from exactev.errors import Unable, Undecided
from exactev.evidence import Value
from exactev.evidence.digits import check_digits, check_interruptible
from exactev.formula.functions import FUNCTIONS
from exactev.formula.graph import Node, number
from exactev.integrals.refinable import Refinable

MOST_LOST_BITS = 2400  # enough for the square of the least double
_MOST_LOST_ELEMENTARY = 1 << 15
_FEW_BITS = 24
_COSTLY = ("series", "integral", "gamma", *[op for op, facts in FUNCTIONS.items() if facts.cost > 1])


@dataclass(frozen=True)
class Evaluated(Refinable):
    """A stated formula with constants for its names."""

    formula: Node
    values: Values

    def number(self, bits: int) -> Number:
        is_costly = self.formula.has(*_COSTLY) or any(value.has("certified") for _, value in self.values)
        return narrowed(self.formula, self.values, bits, MOST_LOST_BITS if is_costly else _MOST_LOST_ELEMENTARY)

    def compute(self, bits: int) -> arb:
        with precision(bits + _FEW_BITS):
            return arb(self.number(bits))

    def form(self) -> Node | None:
        """The same number as a smooth constant, if it can be written as one."""
        values = tuple((key, _settled(value)) for key, value in self.values)
        if type(rational := narrowed(self.formula, values, _FEW_BITS, 0)) is fmpq:
            return number(rational)
        with suppress(Unable):
            return resolved(self.formula, values)
        return None

    def constant(self) -> Node:
        """The form, which can prove ties, unless its digits cancel where those of the formula do not."""
        form = self.form()
        if form is not None:
            tried = [WORKING_BITS] if form.has("certified") else [WORKING_BITS, MOST_LOST_BITS]
            if form.op == "infinity" or any(is_narrow(enclose(form, bits), _FEW_BITS) for bits in tried):
                return form
            if not is_narrow(self.enclose(WORKING_BITS), _FEW_BITS):
                return form
        return Node("certified", (), self)


def _settled(value: Node) -> Node:
    """A quantile is replaced by the rational that it is, if any."""
    is_quantile = value.op == "certified" and hasattr(value.data, "as_rational")
    return (is_quantile and value.data.as_rational()) or value


class DeferredValue(Value):
    """A Value whose constant is built only when something other than digits is asked for."""

    def __init__(self, source: Evaluated, timeout: float) -> None:
        self.__dict__.update(_source=source, _timeout=timeout, _is_logarithm=False)

    @cached_property
    def _given(self) -> Node:  # type: ignore[override]
        with answering(self._timeout):
            return self._source.constant()

    _source: Evaluated
    _is_finite = False  # whether a finite ball has shown it

    @property
    def _is_infinite(self) -> bool:
        return not self._is_finite and super()._is_infinite

    def _direct(self, digits: int) -> arb | None:
        bits = math.ceil(digits * math.log2(10)) + 3
        with self._working():
            if self._timeout < math.inf:
                check_interruptible(digits, self._source.formula)
            ball = self._source.compute(bits)
        if not is_narrow(ball, bits):
            return None
        self._is_finite = True
        return ball

    def _ball(self, digits: int, *, signed: bool = False) -> arb:
        check_digits(digits)
        ball = self._direct(digits)
        return super()._ball(digits, signed=signed) if ball is None else ball

    def _rough_bounds(self) -> tuple[Any, Any]:
        with suppress(Undecided):
            return super()._rough_bounds()
        return Value(0)._mpf_bounds(arb.nan())

    def __float__(self) -> float:
        ball = self._direct(20)
        if ball is not None:
            with precision(WORKING_BITS):
                lower, upper = float(ball.lower()), float(ball.upper())
            if lower == upper and math.isfinite(lower):
                return lower
        return super().__float__()

    @cached_property
    def closed_form(self) -> Node | None:
        with self._working():
            form = self._source.form() if self.node.op == "certified" else self.node
            return form and closed_form(form)

    def __repr__(self) -> str:
        return f"Value({self})"
