"""Balls as decimal text and as mpmath numbers, with every rounding in a known direction."""

from typing import Any

from flint import arb, fmpq, fmpz

from exactev.arithmetic.rationals import MAX_EXACT_BITS
from exactev.budget import precision
from exactev.formula.graph import Node

GUARD_BITS = 64
SMALLEST_PLAIN_EXPONENT = -5
_LONGEST_EXPONENT = 4  # characters; a longer one is not multiplied out


def decimal_text(ball: arb, digits: int, rounding: int = 0) -> str:
    """Significant digits of the midpoint (0), the lower end rounded down (-1) or the upper end rounded up (1)."""
    point = _point(ball, rounding)
    if point.is_zero():
        return "0"
    if not point.is_finite():
        return str(float(point))
    mantissa, exponent = _round(point, digits, rounding)
    return ("-" if mantissa < 0 else "") + _place_point(str(abs(mantissa)), exponent)


def terminating(form: Node, decimal: str) -> str | None:
    """The decimal without its last zeros, if it is exactly the number."""
    figures, mark, exponent = decimal.partition("e")
    if form.op != "number" or len(exponent) > _LONGEST_EXPONENT:
        return None
    whole, _, fraction = figures.partition(".")
    if form.data * fmpq(10) ** (len(fraction) - int(exponent or 0)) != fmpz(whole + fraction):
        return None
    return f"{whole}.{fraction}".rstrip("0").rstrip(".") + mark + exponent


def outward_mpf(ball: arb) -> tuple[Any, Any]:
    """The ends of the ball as two `mpmath.mpf`, whatever mpmath's own precision is."""
    return _as_mpf(_point(ball, -1)), _as_mpf(_point(ball, 1))


def _as_mpf(point: arb) -> Any:
    import mpmath

    if not point.is_finite():
        return mpmath.mp.inf if point > 0 else mpmath.mp.ninf
    return mpmath.mp.make_mpf(mpmath.libmp.from_man_exp(*map(int, point.man_exp())))


def _point(ball: arb, side: int) -> arb:
    """The midpoint or an end. An end is exact, unless that takes millions of bits; then it is rounded outward."""
    if not side or (ball.is_exact() and not ball.is_nan()):
        return ball.mid()
    if not ball.is_finite():
        return arb.pos_inf() if side > 0 else arb.neg_inf()
    gap = 0 if ball.mid().is_zero() else min(abs(ball.rel_accuracy_bits()), MAX_EXACT_BITS)
    with precision(ball.bits() + gap + GUARD_BITS):
        return ball.upper() if side > 0 else ball.lower()


def _round(point: arb, digits: int, rounding: int) -> tuple[fmpz, int]:
    """An integer of exactly `digits` digits, and the power of ten of its first digit."""
    guard = GUARD_BITS + 2 * int(point.man_exp()[1]).bit_length()
    with precision(guard):
        exponent = int((abs(point).log() / arb(10).log()).lower().floor().unique_fmpz())  # never too large
    # At this precision a point with a short decimal form is scaled exactly, so it is not rounded outward in vain.
    with precision(point.bits() + 4 * digits + guard):
        while True:
            shift = digits - 1 - exponent
            scale = arb(10) ** abs(shift)
            mantissa = _to_integer(point * scale if shift >= 0 else point / scale, rounding)
            if abs(mantissa) < fmpz(10) ** digits:
                return mantissa, exponent
            exponent += 1


def _to_integer(ball: arb, rounding: int) -> fmpz:
    value = _point(ball, rounding).fmpq()
    if rounding:
        return value.ceil() if rounding > 0 else value.floor()
    nearest = (abs(value) + fmpq(1, 2)).floor()
    return nearest if value > 0 else -nearest


def _place_point(figures: str, exponent: int) -> str:
    # Zeros are never padded on the right, as they would pass for significant digits.
    if not SMALLEST_PLAIN_EXPONENT <= exponent < len(figures):
        return f"{_place_point(figures, 0)}e{'-' if exponent < 0 else '+'}{fmpz(abs(exponent))}"
    if exponent < 0:
        return "0." + "0" * (-exponent - 1) + figures
    return f"{figures[: exponent + 1]}.{figures[exponent + 1 :]}".rstrip(".")
