"""Each bound of the search holds the formula's values, which Arb gives at random points."""

import math
import random
from fractions import Fraction

import numpy as np
import pytest
from flint import arb, fmpq

from exactev.arithmetic.intervals import Intervals
from exactev.budget import answering
from exactev.formula.algebra import add, exp, log, mul, negate, power, scale, subtract, total
from exactev.formula.functions import apply
from exactev.formula.graph import ONE, column, name, number
from exactev.formula.programs import Program
from exactev.interval.boxes import Boxes
from exactev.interval.expansion import Expansion
from exactev.interval.majorant import Majorant
from exactev.interval.tails.bounds import row_terms, tail_bound
from exactev.interval.tails.growth import Batch
from exactev.interval.tails.monomials import Monomial, values
from tests.interval.formulas import DATA, NAMES, objective, value_at

SEEDS = range(8)
A, B, C = map(name, NAMES)


def boxes(rng, count=6):
    lo = np.array([[rng.uniform(-3, 3) for _ in NAMES] for _ in range(count)])
    return lo, lo + np.array([[10 ** rng.uniform(-4, 0.5) for _ in NAMES] for _ in range(count)])


def points(rng, lo, hi, count=6):
    """Corners too, and along an unbounded side at all scales."""

    def coordinate(low, high):
        if np.isinf(high - low):
            distance = rng.choice([0.0, 10 ** rng.uniform(-2, 0), 10 ** rng.uniform(0, 1.5)])
            return low + distance if np.isfinite(low) else high - distance
        return rng.choice([low, high, rng.uniform(low, high)])

    return [[coordinate(*side) for side in zip(lo, hi, strict=True)] for _ in range(count)]


@pytest.mark.parametrize("seed", SEEDS)
def test_taylor_models_hold_the_values(seed):
    rng, tight = random.Random(seed), 0
    with answering():
        for formula in [objective(rng) for _ in range(8)]:
            lo, hi = boxes(rng)
            (found,) = Expansion([formula], NAMES).ranges(lo, hi)
            tight += np.count_nonzero(found.hi - found.lo < 1)
            for place in range(len(lo)):
                for point in points(rng, lo[place], hi[place]):
                    value = value_at(formula, point)
                    assert not (value < found.lo[place] or value > found.hi[place]), (formula, point)
    assert tight


@pytest.mark.parametrize("seed", SEEDS)
def test_a_contraction_keeps_the_points_that_reach_the_incumbent(seed):
    rng, shrunk = random.Random(seed), 0
    with answering():
        for formula in [objective(rng) for _ in range(8)]:
            majorants = Majorant.all_of(formula, NAMES)
            for lo, hi in zip(*boxes(rng, 3), strict=True):
                values = [(value_at(formula, point), point) for point in points(rng, lo, hi, 8)]
                values = sorted([(float(x.lower()), point) for x, point in values if abs(x) < 1e200])
                if not values:
                    continue
                level = values[len(values) // 2][0]
                left = rng.choice(majorants).contract(Boxes.of(lo, hi), np.nextafter(level, -np.inf))
                upper, (low,), (high,) = left.upper, left.lo, left.hi
                shrunk += (low > lo).any() or (high < hi).any()
                for value, point in values[len(values) // 2 :]:
                    assert np.nextafter(value, -np.inf) <= upper[0], (formula, point)
                    assert (low <= point).all() and (point <= high).all(), (formula, point)
    assert shrunk


@pytest.mark.parametrize("seed", SEEDS)
def test_tail_bounds_hold_the_values(seed):
    rng, finite = random.Random(seed), 0
    with answering():
        for formula in [scale(sign, x) for x in [objective(rng) for _ in range(8)] for sign in (1, -1)]:
            lo, hi = boxes(rng, rng.choice([1, 3]))
            directions = np.array(rng.sample([rng.choice([1, -1]), rng.choice([1, 0, -1]), 0], 3))
            shift = rng.choice([0, 3, 6]) * directions
            lo, hi = np.where(directions < 0, -np.inf, lo + shift), np.where(directions > 0, np.inf, hi + shift)
            reaches = np.tile([rng.choice([0.0, 2.0]) for _ in NAMES], (len(lo), 1))
            upper, _ = tail_bound(row_terms(formula), NAMES, lo, hi, directions, reaches)
            finite += np.count_nonzero(upper < np.inf)
            for place in np.flatnonzero(upper < np.inf):
                for point in points(rng, lo[place], hi[place], 10):
                    assert not value_at(formula, point) > upper[place], (formula, point, directions, reaches[0])
    assert finite


@pytest.mark.parametrize(
    "formula",
    [
        total(negate(power(subtract(power(add(A, DATA), -1), power(add(B, DATA), -1)), 2)), 5),
        add(negate(power(subtract(ONE, mul(A, power(add(A, ONE), -1))), 2)), negate(power(subtract(B, ONE), 2))),
    ],
    ids=["no rows", "no names"],
)
def test_a_residual_may_lose_its_rows_or_names_with_its_denominators(formula):
    lo, hi = np.array([2.0, 4.0, 0.0]), np.array([2.01, 4.01, 1.0])
    with answering():
        for majorant in Majorant.all_of(formula, NAMES):
            (upper,) = majorant.contract(Boxes.of(lo, hi), -1e3).upper
            assert upper - 0.1 < value_at(formula, [2.01, 4.0, 0.0]) < upper


@pytest.mark.parametrize(
    "formula",
    [
        add(total(apply("asinh", mul(column([fmpq(0)] * 5), C)), 5), number(3)),
        subtract(log(total(exp(mul(column(map(fmpq, (2, 1, 2, 0, 2))), add(C, A))), 5)), scale(2, C)),
    ],
    ids=["a column of zeros", "equal leading rows"],
)
def test_tail_bounds_are_sharp_on_degenerate_columns(formula):
    lo, hi = np.array([[1.0, 2.0, 9.0]]), np.array([[1.001, 2.001, np.inf]])
    with answering():
        (upper,), _ = tail_bound(
            row_terms(subtract(formula, exp(negate(C)))), NAMES, lo, hi, [0, 0, 1], np.zeros((1, 3))
        )
        assert upper - 0.5 < value_at(formula, [1.0, 2.0, 50.0]) < upper


def test_a_total_counts_every_row_though_its_column_cancels():
    formula = total(log(subtract(mul(exp(A), add(DATA, B)), mul(exp(A), DATA))), 5)
    with answering():
        found = Batch({"a": Intervals.point([[1.0]]), "b": Intervals.point([[2.0]])}, 1).range(formula)
    assert found.lo.item() < value_at(formula, [1.0, 2.0, 0.0]) < found.hi.item()


def test_a_narrow_box_holds_the_values():
    rng, tight = random.Random(1), 0
    with answering():
        for formula in [objective(rng) for _ in range(40)]:
            lo = boxes(rng, 1)[0]
            hi = lo + abs(lo) * 1e-12
            found = Program([formula], NAMES).narrow_intervals(lo, hi)[0, 0]
            tight += found.hi - found.lo < 1e-6
            for value in [value_at(formula, point) for point in points(rng, lo[0], hi[0])]:
                assert value is None or not (value < float(found.lo) or value > float(found.hi))
    assert tight > 20


@pytest.mark.parametrize("rate", [Fraction(1, 10**400), Fraction(1, 3), 10**400])
def test_a_monomial_holds_its_peak_at_any_rate(rate):
    monomial = Monomial((-rate,), (2,))  # exp(-rate L) L^2, which is greatest at L = 2/rate
    assert arb(float(values(monomial).hi)) > (2 * rate.denominator / (arb(rate.numerator) * arb(1).exp())) ** 2
    assert math.isfinite(monomial.weight)
