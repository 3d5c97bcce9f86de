"""Seeded random formulas: the error bounds, the signs and the limits, each held against mpmath."""

from contextlib import suppress
from itertools import islice
from random import Random

import mpmath
import pytest

from exactev.asymptotics import limit, settled_sign
from exactev.asymptotics.expansion import expansions
from exactev.errors import Unable
from tests.asymptotics.formulas import OutOfReach, point, random_problem, value

SEEDS = range(3)
PROBLEMS = 50


def monomial_value(monomial, large):
    logarithm = mpmath.mpf(0)
    for base, exponent in monomial.exponents.items():
        if isinstance(base, int):
            inner = large
            for _ in range(base + 1):
                inner = mpmath.log(inner)
        else:
            inner = monomial_value(base, large)
        logarithm += value(exponent) * inner
    if abs(logarithm) > 10**45:
        raise OutOfReach
    return mpmath.exp(logarithm)


def upper(ball):
    return mpmath.ldexp(*map(int, ball.upper().man_exp()))


def trusted_value(formula, end, side, large):
    """A value that the oracle repeats at a lower precision, so that it is not rounding noise."""
    fine = value(formula, point(end, side, large))
    with mpmath.workdps(mpmath.mp.dps - 40):
        coarse = value(formula, point(end, side, large))
    if not fine or abs(fine - coarse) > abs(fine) * mpmath.mpf(10) ** -60:
        raise OutOfReach
    return fine


def check_bounds(formula, end, side):
    checked = 0
    for series in islice(expansions(formula, "x", end, side), 3):
        for doublings, factor in ((1, 1), (2, 1.3), (3, 1), (5, 7), (10, 1)):
            tail, large = series.ring.tail(doublings), mpmath.mpf(2) ** doublings * factor
            bounds = {monomial: tail.size(bound) for monomial, bound in series.errors.items()}
            if tail.starts[series.ring.depth] > 0 and all(bound.is_finite() for bound in bounds.values()):
                with suppress(OutOfReach):
                    parts = [value(c) * monomial_value(m, large) for m, c in series.terms.items()]
                    parts.append(-trusted_value(formula, end, side, large))
                    allowed = mpmath.fsum(upper(bound) * monomial_value(m, large) for m, bound in bounds.items())
                    assert abs(mpmath.fsum(parts)) <= allowed + max(map(abs, parts)) * mpmath.mpf(10) ** -55
                    checked += 1
    return checked > 0


def check_sign(formula, end, side):
    sign, edge = settled_sign(formula, "x", end, side)
    start = value(edge) * end.data if end.op == "infinity" else side / (value(edge) - value(end))
    checked = 0
    for factor in (1, 1.1, 1.4, 2, 3.3, 10, 1000, 10**6):
        with suppress(OutOfReach):
            assert mpmath.sign(trusted_value(formula, end, side, start * factor)) == sign
            checked += 1
    return checked > 0


def check_limit(formula, end, side):
    """Convergence may be as slow as 1 / log X, so a value that is not close must at least be on its way."""
    found = limit(formula, "x", end, side)
    near, far = (trusted_value(formula, end, side, mpmath.mpf(10) ** digits) for digits in (3, 15))
    if found.op == "infinity":
        assert found.data * far > max(found.data * near, 0) or found.data * far > 1000
    else:
        assert abs(far - value(found)) <= max(abs(near - value(found)) * 0.95, 1e-4)
    return True


@pytest.mark.parametrize("seed", SEEDS)
@pytest.mark.parametrize(("check", "least"), [(check_bounds, 0.85), (check_sign, 0.8), (check_limit, 0.7)])
def test_random_formulas(check, least, seed):
    random, checked = Random(f"{check.__name__} {seed}"), 0
    for _ in range(PROBLEMS):
        text, formula, end, side = random_problem(random)
        print(text, end, side)
        with suppress(Unable, OutOfReach):
            checked += check(formula, end, side)
    assert checked >= least * PROBLEMS
