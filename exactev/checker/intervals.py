"""Closed intervals, as pairs of exact Arb numbers that may be infinite. Each result holds every possible value."""

from collections.abc import Sequence

from flint import arb, fmpq

Interval = tuple[arb, arb]
INFINITY, MINUS_INFINITY, NOUGHT = arb.pos_inf(), arb.neg_inf(), arb(0)
LINE = MINUS_INFINITY, INFINITY


def down(ball: arb) -> arb:
    return ball.lower() if ball.is_finite() else MINUS_INFINITY


def up(ball: arb) -> arb:
    return ball.upper() if ball.is_finite() else INFINITY


def around(ball: arb) -> Interval:
    return down(ball), up(ball)


def as_ball(x: Interval) -> arb:
    return x[0].union(x[1])


def meet(x: Interval, y: Interval) -> Interval:
    """If they are disjoint there is no value to hold, and any interval will do."""
    lower, upper = max(x[0], y[0]), min(x[1], y[1])
    return (lower, upper) if lower <= upper else y


def total(parts: Sequence[Interval]) -> Interval:
    lowers, uppers = zip(*parts, strict=True)
    return down(sum(lowers, NOUGHT)), up(sum(uppers, NOUGHT))


def negated(x: Interval) -> Interval:
    return down(-x[1]), up(-x[0])


def product(x: Interval, y: Interval) -> Interval:
    """By the signs of the ends. 0 times infinity is not finite, and so rounds outward to infinity."""
    (a, b), (c, d) = x, y
    if (a.is_zero() and b.is_zero()) or (c.is_zero() and d.is_zero()):
        return NOUGHT, NOUGHT
    if a >= NOUGHT:
        if c >= NOUGHT:
            return down(a * c), up(b * d)
        return down(b * c), up(a * d if d <= NOUGHT else b * d)
    if b <= NOUGHT:
        if d <= NOUGHT:
            return down(b * d), up(a * c)
        return down(a * d), up(b * c if c >= NOUGHT else a * c)
    if c >= NOUGHT or d <= NOUGHT:
        return product(y, x)
    return min(down(a * d), down(b * c)), max(up(a * c), up(b * d))


def magnitude(x: Interval) -> Interval:
    return x if x[0] >= NOUGHT else negated(x) if x[1] <= NOUGHT else (NOUGHT, max(up(-x[0]), x[1]))


def raised(x: Interval, exponent: fmpq) -> Interval:
    """The values of x^exponent, where it has any."""
    if x[0] < NOUGHT:
        if exponent.q != 1:
            x = meet(x, (NOUGHT, INFINITY))
        elif exponent.p % 2 == 0:
            x = magnitude(x)
        elif x[1] <= NOUGHT:
            return negated(raised(negated(x), exponent))
        elif exponent < 0:
            return LINE
        else:
            return down(-raised((NOUGHT, up(-x[0])), exponent)[1]), raised((NOUGHT, x[1]), exponent)[1]
    least, most = x if exponent > 0 else x[::-1]
    lower = down(least**exponent) if least.is_finite() and least > NOUGHT else NOUGHT
    if most.is_zero():
        return max(lower, NOUGHT), NOUGHT if exponent > 0 else INFINITY
    return max(lower, NOUGHT), up(most**exponent) if most.is_finite() else INFINITY
