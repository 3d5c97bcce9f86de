"""Functions of hypergeometric type on balls, in ways that keep their digits and heed the deadline."""

import math
from collections.abc import Sequence
from typing import Any

from flint import acb, arb, ctx

from exactev.arithmetic.balls import two_to
from exactev.budget import check_time, precision

_QUADRATURE_BITS = 400
_LARGE = 100  # with a larger parameter Arb's choice of method may fail, or take many seconds
_LARGEST_ORDER = 10**12  # of Bessel K; at some larger ones Arb takes seconds at any precision
_MOST_TERMS = 200_000
_TERMS_BETWEEN_CHECKS = 32


def special(method: str, x: Any, *parameters: Any, **options: int) -> Any:
    """A method of hypergeometric type that both `arb` and `acb` have, where its value is real.

    Where a series loses digits Arb may turn to quadrature, which takes minutes at a high precision and cannot be
    interrupted. It does so only on the real line, so x is widened off it. Parameters larger than the precision need
    the quadrature, and get fewer bits.
    """
    if method == "bessel_k" and abs(parameters[0]) > _LARGEST_ORDER:
        return acb(arb.nan(), arb.nan()) if isinstance(x, acb) else arb.nan()
    bits = ctx.prec
    if isinstance(x, acb) or bits <= _QUADRATURE_BITS:
        return getattr(x, method)(*parameters, **options)
    attempts = [(bits, bits), (2 * bits + 200, _QUADRATURE_BITS)]
    for working, least in attempts if all(abs(parameter) < bits for parameter in parameters) else ():
        check_time()
        with precision(working):
            value = _without_quadrature(method, acb(x), *parameters, **options)
        if value.imag.contains(0) and value.is_finite() and value.real.rel_accuracy_bits() >= min(bits - 30, least):
            return value.real
    with precision(_QUADRATURE_BITS):
        return getattr(x, method)(*parameters, **options)


def _without_quadrature(method: str, z: acb, *parameters: arb, **options: int) -> acb:
    if z.real > 0 or method.startswith("hypgeom"):  # away from a branch cut
        z *= acb(1, arb(0, 1) * two_to(-2 * ctx.prec))
    if method != "bessel_k":
        return getattr(z, method)(*parameters, **options)
    (order,) = parameters  # DLMF 10.39.6
    return arb.pi().sqrt() * (2 * z) ** order * (-z).exp() * (2 * z).hypgeom_u(order + 0.5, 2 * order + 1)


def hypergeometric(upper: Sequence[arb], lower: arb, x: arb) -> arb:
    """0F1, 1F1 or 2F1. With large parameters a series of positive terms is summed here, if it is short enough."""
    size = sum(upper, lower)
    if size > _LARGE and x > 0 and all(each > 0 for each in (*upper, lower)):
        is_asymptotic = len(upper) < 2 and (x if upper else x.sqrt()) > 16 * size * size + ctx.prec
        if not is_asymptotic and _ratio_bound(upper, lower, x, _MOST_TERMS) < 1 - ctx.prec / _MOST_TERMS:
            return _summed(upper, lower, x)
    value: arb = special(f"hypgeom_{len(upper)}f1", x, *upper, lower)
    return value


def _ratio_bound(upper: Sequence[arb], lower: arb, x: arb, start: int) -> arb:
    """Of each term to the one before, from this one on. Each (a + k)/(b + k) moves monotonically towards 1."""
    below = [arb(start + 1), lower + start]
    for a in sorted(upper, key=float):
        x *= ((a + start) / below.pop(0)).max(arb(1))
    return x / math.prod(below)


def _summed(upper: Sequence[arb], lower: arb, x: arb) -> arb:
    total, term = arb(0), arb(1)
    for k in range(2 * _MOST_TERMS):
        total += term
        term *= x / ((lower + k) * (k + 1))
        for a in upper:
            term *= a + k
        if k % _TERMS_BETWEEN_CHECKS == 0:
            check_time()
            ratio = _ratio_bound(upper, lower, x, k + 1)
            if ratio < 1 and (rest := term / (1 - ratio)) < total * two_to(-ctx.prec):
                return total + arb(0).union(rest)
    return arb.nan()


def gamma_tail(a: arb, x: arb) -> tuple[arb, bool]:
    """The regularized incomplete gamma function on the side of x away from the mean, and whether that is the lower."""
    if x > a:
        return special("gamma_upper", x, a, regularized=1), False
    return (a * x.log() - x - (a + 1).lgamma()).exp() * hypergeometric([arb(1)], a + 1, x), True


def beta_tail(a: arb, b: arb, x: arb) -> tuple[arb, bool]:
    """The same for the beta function (DLMF 8.17.8)."""
    is_lower = not x * (a + b + 2) > a + 1
    p, q, y, rest = (a, b, x, 1 - x) if is_lower else (b, a, 1 - x, x)
    factor = p * y.log() + q * rest.log() + (p + q).lgamma() - (p + 1).lgamma() - q.lgamma()
    return factor.exp() * hypergeometric([p + q, arb(1)], p + 1, y), is_lower
