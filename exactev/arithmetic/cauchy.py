"""Partial derivatives of an analytic function from its values: finite differences, with Cauchy's bound on the error."""

import math
from collections.abc import Callable, Sequence
from itertools import product

from flint import acb, arb, ctx

from exactev.arithmetic.balls import two_to
from exactev.budget import check_time, precision

Orders = tuple[int, ...]  # how many derivatives in each argument


def by_differences(
    function: Callable[..., arb], orders: Orders, point: Sequence[arb], radii: Sequence[arb], size: arb
) -> arb:
    """The derivative at an exact point, to about the working precision times `size` over the radii to their orders.

    `size` bounds the function on the complex polydisc with these radii, whose signs say which way to step.
    The quotient of differences is a mean of the derivative over the cell that its points span.
    """
    total = sum(orders)
    fraction = two_to(-ctx.prec - 4 * total - 8)
    with precision((total + 2) * (ctx.prec + 4 * total + 8)):  # Arb loses one share beside a whole order
        difference = arb(0)
        for steps in product(*[range(order + 1) for order in orders]):
            check_time()
            weight = (-1) ** (total - sum(steps)) * math.prod(map(math.comb, orders, steps))
            moved = [x + step * fraction * radius for x, step, radius in zip(point, steps, radii, strict=True)]
            difference += weight * function(*moved)
        scaled = difference / fraction**total + _drift(orders, size, fraction * max(orders))
        return scaled / math.prod(map(pow, radii, orders))


def _drift(orders: Orders, size: arb, reach: arb) -> arb:
    """A ball for the change of the derivative within `reach` of the centre of a unit polydisc.

    By Cauchy no Taylor coefficient exceeds `size`. With n derivatives in m arguments, the terms of degree d in the
    derivative's series add up to at most size (n + d)^n (m reach)^d, and each such bound is under half the last.
    """
    total, share = sum(orders), len(orders) * reach
    return arb(0, 1) * (2 * size * (total + 1) ** total * share) if share * 2 ** (total + 1) < 1 else arb.nan()


def holomorphic_derivative(function: Callable[..., acb], orders: Orders, args: Sequence[arb]) -> arb:
    """On real balls, for a function that is real there and finite only on complex balls where it is holomorphic."""
    centre, reach = [x.mid() for x in args], max(x.rad() for x in args)
    for bits in (2, 5, 10, 20, 40):
        radius = two_to(-bits)
        if not reach < radius:
            break
        # An exact argument with no derivative stays fixed, so Arb's limiting formulas for whole parameters still serve.
        reaches = [radius if order or not x.is_exact() else 0 for x, order in zip(args, orders, strict=True)]
        value = function(*[acb(arb(x, each), arb(0, each)) for x, each in zip(centre, reaches, strict=True)])
        if value.is_finite():
            size, radii = value.abs_upper(), [radius] * len(args)
            at_centre = by_differences(lambda *xs: function(*map(acb, xs)).real, orders, centre, radii, size)
            return at_centre + _drift(orders, size, reach / radius) / radius ** sum(orders)
    return arb.nan()
