"""What python-flint's `arb` lacks, or does badly on balls that hold zero."""

from collections.abc import Callable
from math import factorial, inf

from flint import acb, arb, arb_series, ctx, fmpq, fmpz

from exactev.arithmetic.rationals import MAX_EXACT_BITS
from exactev.errors import Unable

_NEGLIGIBLE_BITS = 1 << 16
_LARGEST_ZETA = 100_000  # past this size of s, one call of Arb can outlast any timeout
UNKNOWN = acb("nan", "nan")
Complex = Callable[[acb], acb]


def ball_power(base: arb, exponent: fmpq) -> arb:
    """A rational power. For a fractional one, only the part of the ball that is not negative counts."""
    whole = exponent.q == 1
    if not base.is_finite():
        return arb.nan()
    if base > 0 or (whole and base < 0):
        return base.sqrt() if 2 * exponent == 1 else base ** (arb(exponent.p) if whole else arb(exponent))
    if exponent < 0:
        return arb.nan()
    if base.is_zero():
        return base
    reach = base.abs_upper() ** arb(exponent)
    return reach.union(-reach if whole and exponent.p % 2 else arb(0))


def ball_polygamma(order: int, argument: arb) -> arb:
    if order == 0:
        return argument.digamma()
    return (-1) ** (order + 1) * factorial(order) * arb(order + 1).zeta(argument)


def ball_zeta(order: int, s: arb, a: arb) -> arb:
    """Hurwitz's zeta function, differentiated this many times in s."""
    if not (a > 0 and s.is_finite()):
        return arb.nan()
    if abs(s).upper() > _LARGEST_ZETA and not (order == 0 and a == 1):
        if order or not s > 1:
            return arb.nan()
        return a**-s + arb(0).union((a + 1) ** -s * (1 + (a + 1) / (s - 1)))  # two terms, and the integral of the rest
    if order == 0:
        return s.zeta(a)
    saved, ctx.cap = ctx.cap, order + 1
    try:
        return arb_series([s, 1], prec=order + 1).zeta(a)[order] * factorial(order)
    finally:
        ctx.cap = saved


def analytic_log(z: acb) -> acb:
    return z.log(analytic=True)


def in_strip(function: Complex, lower: float, upper: float = inf) -> Complex:
    """For a function whose cuts lie on the real axis, outside these ends."""
    return lambda z: function(z) if lower < z.real < upper else UNKNOWN


def off_imaginary_cuts(function: Complex) -> Complex:
    return lambda z: function(z) if abs(z.imag) < 1 or not z.real.contains(0) else UNKNOWN


def ball_sign(value: arb) -> int | None:
    """The sign that every point of the ball has, or None."""
    if value > 0:
        return 1
    if value < 0:
        return -1
    return 0 if value.is_zero() else None


def exact_rational(point: arb) -> fmpq:
    """The value of a finite ball of radius zero."""
    mantissa, exponent = point.man_exp()
    if abs(exponent) > MAX_EXACT_BITS:
        raise Unable("a number is too large or too small to be written out exactly")
    return fmpq(mantissa) * fmpq(2) ** int(exponent)


def rational_ends(value: arb) -> tuple[fmpq, fmpq]:
    """Rationals below and above the ball."""
    if not value.is_finite():
        raise Unable("a number could not be enclosed")
    negligible = two_to(-ctx.prec - _NEGLIGIBLE_BITS)
    parts = [part if part.is_zero() or abs(part) > negligible else None for part in (value.mid(), value.rad())]
    centre, radius = (fmpq(0) if part is None else exact_rational(part) for part in parts)
    radius += 2 * exact_rational(negligible) if any(part is None for part in parts) else 0
    return centre - radius, centre + radius


def two_to(exponent: int) -> arb:
    return arb((fmpz(1), fmpz(exponent)))
