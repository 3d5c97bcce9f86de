"""How near a claimed number is to the truth. Every comparison is proved."""

import math
from contextlib import suppress
from decimal import Decimal
from fractions import Fraction
from typing import Any

import numpy as np

from exactev.budget import answering
from exactev.common.arguments import as_value
from exactev.errors import InvalidInput, Undecided
from exactev.evidence import Value
from exactev.formula.graph import notes_on

DEFAULT_RTOL = 1e-4
SHOWN_DIGITS = 12
_DOUBLE_DIGITS = 17
_ROUNDING = Fraction(1, 10**15)  # a few roundings to a double
_SECONDS_FOR_A_TIE = 2.0
_UNTOLD_DIGITS = 100  # two numbers that can be neither told apart nor proved equal agree to more than these


class Claim(Value):
    """A claimed number that was the `double`, or was worked out from doubles whose sizes add up to `magnitude`."""

    double: float | None
    magnitude: Value

    def __init__(self, value: Any, *, double: float | None = None, magnitude: Any = 0) -> None:
        super().__init__(value)
        self.double, self.magnitude = double, as_value(magnitude)

    def is_best_possible(self, truth: Value) -> bool:
        """Whether it is the double nearest to the truth, or misses it only by the rounding of what it came from."""
        if self.double is None:
            return _is_within(self, truth, self.magnitude * _ROUNDING)
        below, above = (math.nextafter(self.double, way) for way in (-math.inf, math.inf))
        if math.isinf(below) or math.isinf(above):
            return False
        return (Fraction(below) + Fraction(self.double)) / 2 <= truth <= (Fraction(above) + Fraction(self.double)) / 2


def read_claim(claimed: Any) -> Value | None:
    """A claimed number, or None for nan, which libraries return and which is never right."""
    if isinstance(claimed, np.ndarray) and claimed.size == 1:
        claimed = claimed.reshape(-1)[0]
    if isinstance(claimed, str | float | np.floating | Decimal) and str(claimed).strip().lower() == "nan":
        return None
    return Claim(claimed, double=float(claimed)) if _is_double(claimed) else as_value(claimed)


def _is_double(claimed: Any) -> bool:
    """Files hold a double as a short decimal."""
    if isinstance(claimed, Decimal):
        is_short = claimed.is_finite() and len(claimed.as_tuple().digits) <= _DOUBLE_DIGITS
        return is_short and Decimal(repr(float(claimed))) == claimed
    return isinstance(claimed, float) and math.isfinite(claimed)


def combined(*terms: tuple[Any, Any]) -> Any:
    """The sum of weight * claimed, which inherits the rounding of each term. It is nan unless all are finite."""
    if len(terms) == 1 and terms[0][0] == 1:
        return terms[0][1]
    claims = [(weight, read_claim(claimed)) for weight, claimed in terms]
    parts = [weight * claim for weight, claim in claims if claim is not None and not is_infinite(claim)]
    if len(parts) < len(terms):
        return math.nan
    return Claim(sum(parts, Value(0)), magnitude=sum(map(abs, parts), Value(0)))


def is_infinite(value: Value) -> bool:
    return value.node.op == "infinity"


def is_zero(value: Value) -> bool | None:
    """None if it can be neither told from 0 nor proved to be 0, as with some certified roots."""
    notes = notes_on(value.node)
    if is_zero not in notes:
        notes[is_zero] = _is_zero(value)
    return notes[is_zero]  # type: ignore[no-any-return]


def _is_zero(value: Value) -> bool | None:
    if any(not lower <= 0 <= upper for lower, upper in map(value.bounds, (SHOWN_DIGITS, _UNTOLD_DIGITS))):
        return False
    with suppress(Undecided), answering(_SECONDS_FOR_A_TIE):
        return value == 0
    return None


def size_of(value: Value) -> float:
    """The absolute value to a few digits, as a float that may be infinite."""
    if is_zero(value) is not False:
        return 0.0
    return abs(float(value.decimal(SHOWN_DIGITS).replace("oo", "inf")))


def shown(value: Value | None) -> str:
    if value is None:
        return "nan"
    if is_zero(value) is not False:
        return "0" if is_zero(value) else "about 0"
    mantissa, e, exponent = value.decimal(SHOWN_DIGITS).partition("e")
    return (mantissa.rstrip("0").rstrip(".") if "." in mantissa else mantissa) + e + exponent


def digits_text(digits: float) -> str:
    return "every digit correct" if digits == math.inf else f"{floored(digits)} correct digits"


def floored(digits: float) -> float:
    return math.floor(digits * 10) / 10


def correct_digits(claimed: Any, value: Any) -> float:
    """-log10 of the relative error, or of the absolute error if the value is 0. From 0 to inf, which means equal."""
    claim, truth = read_claim(claimed), as_value(value)
    if claim is not None and is_zero(truth) is None:
        raise Undecided("the value can be neither told from 0 nor proved to be 0, so a relative error has no digits")
    return agreeing_digits(claim, truth)


def agreeing_digits(claim: Value | None, truth: Value) -> float:
    """The `digits` of a verdict. They decide nothing, so a truth that cannot be told from 0 counts as 0."""
    if claim is None:
        return 0.0
    if is_infinite(claim) or is_infinite(truth):
        return math.inf if claim == truth else 0.0
    error = claim / truth - 1 if is_zero(truth) is False else claim - truth
    if is_zero(error) is not False:
        return math.inf if is_zero(error) else _UNTOLD_DIGITS
    return 0.0 if size_of(error) >= 1 else -float(abs(error).log()) / math.log(10)


def _is_within(claim: Value, truth: Value, radius: Any) -> bool:
    return bool(claim - radius <= truth <= claim + radius)


class Tolerance:
    """An error of up to max(rtol |truth|, atol). Without `atol`, a truth of 0 allows an error of `rtol`.

    No tolerance asks more of a double than to be the nearest one.
    """

    def __init__(self, rtol: Any, atol: Any = None) -> None:
        self.rtol = read_limit("rtol", rtol)
        self.atol = None if atol is None else read_limit("atol", atol)

    def allows(self, claim: Value, truth: Value, *, as_zero: bool = False) -> bool:
        """`as_zero` says that the truth is as good as 0."""
        if is_infinite(claim) or is_infinite(truth):
            return claim == truth
        if isinstance(claim, Claim) and claim.is_best_possible(truth):
            return True
        if self.atol is not None and _is_within(claim, truth, self.atol):
            return True
        if is_zero(truth) is False and _is_within(claim / truth, Value(1), self.rtol):
            return True
        if self.atol is not None or not (as_zero or is_zero(truth) is not False):
            return False
        is_small = _is_within(claim, truth, self.rtol)
        if is_small and not as_zero and is_zero(truth) is None:
            raise Undecided("the claim is right only if the value is exactly 0, which is not proved; give atol")
        return is_small

    @property
    def slack(self) -> Value:
        """The limit on an error as the likelihood sees it: rtol alone misses much at a narrow peak far from 0."""
        return max(Value("1/100"), 100 * self.rtol, 100 * (self.atol or Value(0)))

    def most_loss(self, max_loss: Any) -> Value:
        return self.slack if max_loss is None else read_limit("max_loss", max_loss)

    def __str__(self) -> str:
        return f"rtol {shown(self.rtol)}" + ("" if self.atol is None else f", atol {shown(self.atol)}")


def read_limit(name: str, given: Any) -> Value:
    limit = read_claim(given)
    if limit is None or limit < 0 or is_infinite(limit):
        raise InvalidInput(f"{name} must be finite and not negative, such as 1e-6, not {shown(limit)}")
    return limit


def is_rounding(claim: Value, truth: Value) -> bool:
    """Whether they differ by no more than a few roundings to a float."""
    return Tolerance(_ROUNDING, 0).allows(claim, truth)


def rounding_reach(claim: Value) -> Value:
    """No truth farther than this from the claim passes `is_rounding`."""
    return 2 * _ROUNDING * (abs(claim) + (claim.magnitude if isinstance(claim, Claim) else 0)) + math.ulp(0)
