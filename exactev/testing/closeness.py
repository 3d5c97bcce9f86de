"""How near a claimed number is to the truth. Every comparison is proved."""

import math
from decimal import Decimal
from typing import Any

import numpy as np

from exactev.common.arguments import as_value
from exactev.errors import InvalidInput
from exactev.evidence import Value

DEFAULT_RTOL = 1e-4
SHOWN_DIGITS = 12
ZERO_DIGITS = 60


def read_claim(claimed: Any) -> Value | None:
    """A claimed number, or None for nan, which libraries return and which is never right."""
    if isinstance(claimed, np.ndarray) and claimed.size == 1:
        claimed = claimed.reshape(-1)[0]
    if isinstance(claimed, str | float | np.floating | Decimal) and str(claimed).strip().lower() == "nan":
        return None
    return as_value(claimed)


def is_infinite(value: Value) -> bool:
    return value.node.op == "infinity"


def vanishes(value: Value) -> bool:
    """Whether it is 0 to 60 places. A certified root at 0 is often not proved to be exactly 0."""
    lower, upper = value.bounds(ZERO_DIGITS)
    return bool(lower <= 0 <= upper)


def shown(value: Value | None) -> str:
    if value is None:
        return "nan"
    if vanishes(value):
        return "0"
    mantissa, e, exponent = value.decimal(SHOWN_DIGITS).partition("e")
    return (mantissa.rstrip("0").rstrip(".") if "." in mantissa else mantissa) + e + exponent


def digits_text(digits: float) -> str:
    return "every digit correct" if digits == math.inf else f"{math.floor(digits * 10) / 10} correct digits"


def correct_digits(claimed: Any, value: Any) -> float:
    """-log10 of the relative error, or of the absolute error if the value is 0. From 0 to inf, which means equal."""
    claim, truth = read_claim(claimed), as_value(value)
    if claim is None:
        return 0.0
    if is_infinite(claim) or is_infinite(truth):
        return math.inf if claim == truth else 0.0
    error = abs(claim if vanishes(truth) else claim / truth - 1)
    return 0.0 if error >= 1 else -float(error.log()) / math.log(10)


class Tolerance:
    """An error of up to max(rtol |truth|, atol). Without `atol`, a truth of 0 allows an error of `rtol`."""

    def __init__(self, rtol: Any, atol: Any = None) -> None:
        self.rtol = read_limit("rtol", rtol)
        self.atol = None if atol is None else read_limit("atol", atol)

    def allows(self, claim: Value, truth: Value, *, as_zero: bool = False) -> bool:
        """`as_zero` says that the truth is as good as 0."""
        if is_infinite(claim) or is_infinite(truth):
            return claim == truth
        is_zero = vanishes(truth)
        floor = self.atol if self.atol is not None else self.rtol if is_zero or as_zero else 0
        return claim - floor <= truth <= claim + floor or (not is_zero and abs(claim / truth - 1) <= self.rtol)

    @property
    def slack(self) -> Value:
        """The limit on an error as the likelihood sees it: rtol alone misses much at a narrow peak far from 0."""
        return max(Value("1/100"), 100 * self.rtol, 100 * (self.atol or Value(0)))

    def __str__(self) -> str:
        return f"rtol {shown(self.rtol)}" + ("" if self.atol is None else f", atol {shown(self.atol)}")


def read_limit(name: str, given: Any) -> Value:
    limit = read_claim(given)
    if limit is None or limit < 0 or is_infinite(limit):
        raise InvalidInput(f"{name} must be finite and not negative, such as 1e-6, not {shown(limit)}")
    return limit


def is_rounding(claim: Value, truth: Value) -> bool:
    """Whether they differ by no more than a few roundings to a float."""
    return Tolerance("1e-15", 0).allows(claim, truth) if not vanishes(truth) else vanishes(claim)
