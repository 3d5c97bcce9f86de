"""Single numbers, written out or held by Python, as exact rationals."""

import numbers
import re
from decimal import Decimal
from typing import Any

import numpy as np
from flint import fmpq, fmpz

from exactev.arithmetic.rationals import bit_size
from exactev.errors import InvalidInput
from exactev.reading.limits import MAX_CONSTANT_BITS, MAX_DIGITS
from exactev.reading.names import kind_of, shorten

FLOAT_DIGITS = 12
FLOATS = (float, np.floating)
TOO_LONG = (
    f"an exact constant needs more than {MAX_CONSTANT_BITS:,} bits; write it as a power such as 10^(10^9), "
    "drop constant factors, or give the log-likelihood"
)

_DIGITS = r"[0-9]+(?:_[0-9]+)*"
DECIMAL = rf"(?:{_DIGITS}(?:\.(?!\.)[0-9]*)?|\.[0-9]+)(?:[eE][-+−]?[0-9]+)?"
_RATIO = re.compile(rf"\s*([-+−]?)\s*({DECIMAL})\s*(?:/\s*({DECIMAL})\s*)?".replace(r"\s*", r"\s*+"))
_TEN = fmpq(10)


def from_decimal(text: str) -> fmpq:
    """The value of text that matches `DECIMAL`. FLINT reads the digits, as Python's int stops at 4300."""
    mantissa, _, exponent = text.replace("_", "").replace("−", "-").lower().partition("e")
    whole, _, fraction = mantissa.partition(".")
    shift = fmpz(exponent.lstrip("+")) if 0 < len(exponent) <= MAX_DIGITS else 0
    if len(text) > MAX_DIGITS or abs(shift) > MAX_DIGITS:
        raise InvalidInput(
            f"the number {shorten(text)} has more than {MAX_DIGITS:,} digits; round it, or write a power such as "
            "10^(10^9)"
        )
    return fmpz(whole + fraction) * _TEN ** int(shift - len(fraction))


def from_text(text: str) -> fmpq:
    """A decimal or a ratio of two. Arithmetic is refused: in a data cell, 2020-01-02 is not 2017."""
    match = _RATIO.fullmatch(text)
    if match is None:
        raise InvalidInput(f"{shorten(text)!r} is not a finite number; write it like 3, -0.25, 2e-3 or 1/3")
    sign, numerator, denominator = match.groups()
    value = from_decimal(numerator)
    if denominator:
        divisor = from_decimal(denominator)
        if not divisor:
            raise InvalidInput(f"{shorten(text)!r} divides by zero; give a finite number")
        value /= divisor
    return -value if sign in ("-", "−") else value


def checked(value: fmpq) -> fmpq:
    if bit_size(value) > MAX_CONSTANT_BITS:
        raise InvalidInput(TOO_LONG)
    return value


def from_ratio(numerator: int, denominator: int) -> fmpq:
    if numerator.bit_length() > MAX_CONSTANT_BITS or denominator.bit_length() > MAX_CONSTANT_BITS:
        raise InvalidInput(TOO_LONG)
    return fmpq(numerator, denominator)


def from_binary(parts: tuple[int, int, int, int]) -> fmpq:
    """The exact value of one of mpmath's (sign, mantissa, exponent, bits) tuples."""
    sign, mantissa, exponent, _ = parts
    if not mantissa and exponent:
        raise InvalidInput("an infinity or nan stands where a finite number is needed")
    if abs(exponent) > MAX_CONSTANT_BITS:
        raise InvalidInput(TOO_LONG)
    return checked((-1) ** sign * fmpz(int(mantissa)) * fmpq(2) ** int(exponent))


def from_python(value: Any) -> fmpq:
    """A float is its shortest decimal, in its own precision."""
    if isinstance(value, float):
        return from_text(float.__repr__(value))
    if isinstance(value, int | np.bool_):
        return from_ratio(int(value), 1)
    if isinstance(value, np.floating):
        return from_text(np.format_float_scientific(value))
    if isinstance(value, str | Decimal):
        return from_text(str(value))
    if isinstance(value, fmpq | fmpz):
        return checked(fmpq(value))
    if isinstance(value, numbers.Rational) and not isinstance(value, np.timedelta64):
        return from_ratio(int(value.numerator), int(value.denominator))
    if hasattr(value, "_mpf_"):
        return from_binary(value._mpf_)
    raise InvalidInput(f'{kind_of(value)} is not a real number; give an int, a float, a Fraction or text such as "1/3"')


def check_unrounded(decimal: str) -> None:
    """Refuse a float in a formula or hypothesis whose shortest decimal is too long to be what was typed."""
    if len(decimal.partition("e")[0].replace(".", "").strip("-0")) > FLOAT_DIGITS:
        raise InvalidInput(
            f"the float {shorten(decimal)} has more than {FLOAT_DIGITS} significant digits, so it has been rounded "
            'already; give the exact number, as in Rational(1, 3), or use text such as "1/3", where decimals are exact'
        )
