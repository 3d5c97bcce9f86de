"""Fresh problems from a seed: one family for each case of tests/cases/benchmark.json."""

from collections.abc import Callable, Iterable
from functools import partial
from typing import Any
from zlib import crc32

import numpy as np
from numpy.random import Generator
from sympy import Add, And, Interval, Mul, Rational, ceiling, exp, floor, log, loggamma, oo, symbols

from benchmarks.problems import Problem

a, b, k, m, p, q, r, s, t, w = symbols("a b k m p q r s t w", real=True)
REALS, POSITIVE, UNIT = Interval(-oo, oo), Interval(0, oo), Interval(0, 1)
HALF, TINY = Rational(1, 2), Rational(1, 10**6)
INSIDE_UNIT, SCALES = (TINY, 1 - TINY), (Rational(1, 100), 100)


def generator(seed: int, name: str) -> Generator:
    """A stream for each name, so that a problem's data do not depend on which others are run."""
    return np.random.default_rng([seed, crc32(name.encode())])


def hundredths(values: Iterable[float]) -> list[Any]:
    return [Rational(round(100 * value), 100) for value in values]


def positive_hundredths(values: Iterable[float]) -> list[Any]:
    return hundredths(max(value, 0.01) for value in values)


def cell_counts(rng: Generator, total: int, chances: list[float]) -> list[int]:
    """Multinomial counts, none of them 0, which keeps the maximizer inside the peers' box."""
    return [1 + int(count) for count in rng.multinomial(total - len(chances), chances)]


def multinomial_log(counts: list[int], cells: list[Any]) -> Any:
    return Add(*(count * log(cell) for count, cell in zip(counts, cells, strict=True)))


def span(data: list[Any]) -> tuple[Any, Any]:
    return floor(min(data)), ceiling(max(data))


def binomial(rng: Generator, trials: int, chance: float) -> Problem:
    formula = multinomial_log(cell_counts(rng, trials, [chance, 1 - chance]), [p, 1 - p])
    return Problem(formula, {p: Interval(0, HALF)}, ((TINY, HALF),), start=(0.25,))


def linkage(rng: Generator) -> Problem:
    formula = multinomial_log(cell_counts(rng, 197, [0.65, 0.19, 0.16]), [2 + t, 1 - t, t])
    return Problem(formula, {t: UNIT}, (INSIDE_UNIT,), start=(0.5,))


def cauchy_sample(rng: Generator, size: int) -> list[Any]:
    return hundredths(2 + 2 * rng.standard_cauchy(size))


def cauchy_location_of(data: list[Any]) -> Problem:
    return Problem(Add(*(-log(1 + (t - x) ** 2) for x in data)), {t: REALS}, (span(data),))


def cauchy_location(rng: Generator, size: int) -> Problem:
    return cauchy_location_of(cauchy_sample(rng, size))


def correlation(rng: Generator) -> Problem:
    first, noise = rng.normal(size=(2, 10))
    pairs = list(zip(hundredths(first), hundredths(0.8 * noise - 0.6 * first), strict=True))
    squares, products = sum(x**2 + y**2 for x, y in pairs), sum(x * y for x, y in pairs)
    formula = -5 * log(1 - r**2) - (squares - 2 * products * r) / (2 * (1 - r**2))
    return Problem(formula, {r: Interval(-1, 1)}, ((Rational(-999, 1000), Rational(999, 1000)),))


def bounded_normal_mean(rng: Generator) -> Problem:
    data = hundredths(rng.normal(2, 2, 20))
    mean = sum(data) / 20
    formula = -20 * log(s) - (sum((x - mean) ** 2 for x in data) + 20 * (m - mean) ** 2) / (2 * s**2)
    return Problem(formula, {m: Interval(-oo, 1), s: POSITIVE}, ((-10, 1), SCALES), start=(0, 1))


def two_binomials(rng: Generator, hypothesis: Any) -> Problem:
    counts = cell_counts(rng, 50, [0.6, 0.4]) + cell_counts(rng, 50, [0.24, 0.76])
    formula = multinomial_log(counts, [p, 1 - p, q, 1 - q])
    return Problem(formula, {p: UNIT, q: UNIT}, (INSIDE_UNIT,) * 2, hypothesis, start=(0.5, 0.5))


def blood_groups(rng: Generator) -> Problem:
    *counts, group_o = cell_counts(rng, 502, [0.42, 0.2, 0.08, 0.3])
    cells = [p * (2 - p - 2 * q), q * (2 - q - 2 * p), 2 * p * q, 1 - p - q]
    formula = multinomial_log([*counts, 2 * group_o], cells)
    return Problem(formula, {p: UNIT, q: UNIT}, (INSIDE_UNIT,) * 2, where=p + q <= 1, start=(0.3, 0.3), floor_logs=True)


def gamma(rng: Generator) -> Problem:
    data = positive_hundredths(rng.gamma(3, 0.4, 20))
    formula = 20 * a * log(b) - 20 * loggamma(a) + (a - 1) * log(Mul(*data)) - sum(data) * b
    return Problem(formula, {a: POSITIVE, b: POSITIVE}, (SCALES,) * 2, start=(1, 1))


def weibull(rng: Generator) -> Problem:
    data = positive_hundredths(1.6 * rng.weibull(1.6, 20))
    powers = Add(*(exp(k * (log(x) - log(s))) for x in data))
    formula = 20 * log(k) - 20 * k * log(s) + (k - 1) * log(Mul(*data)) - powers
    return Problem(formula, {k: POSITIVE, s: POSITIVE}, ((Rational(1, 10), 10), (Rational(1, 10), 20)), start=(1, 1))


def cauchy_location_and_scale(rng: Generator) -> Problem:
    data = cauchy_sample(rng, 20)
    formula = 20 * log(s) - Add(*(log(s**2 + (m - x) ** 2) for x in data))
    return Problem(formula, {m: REALS, s: POSITIVE}, (span(data), SCALES))


def logistic_sample(rng: Generator, rows: int, parameters: int) -> tuple[Any, Any]:
    """Outcomes, and a design of two decimals whose first column is 1."""
    design = np.column_stack([np.ones(rows), rng.normal(size=(rows, parameters - 1)).round(2)])
    chances = 1 / (1 + np.exp(-design @ rng.uniform(-0.8, 0.8, parameters)))
    return rng.binomial(1, chances), design


def logistic(rng: Generator, parameters: int) -> Problem:
    names = symbols(f"b:{parameters}", real=True)
    terms = []
    for outcome, row in zip(*logistic_sample(rng, 50, parameters), strict=True):
        signed = hundredths(-row if outcome else row)
        terms.append(-log(1 + exp(Add(*(x * name for x, name in zip(signed, names, strict=True))))))
    return Problem(Add(*terms), dict.fromkeys(names, REALS), ((-10, 10),) * parameters, start=(0,) * parameters)


def mixture(rng: Generator) -> Problem:
    data = hundredths(rng.normal(rng.choice([-1.5, 1.5], 20, p=[0.4, 0.6])))
    formula = Add(*(log(w * exp(-((a - x) ** 2) / 2) + (1 - w) * exp(-((b - x) ** 2) / 2)) for x in data))
    space = {w: Interval(0, HALF), a: REALS, b: REALS}
    return Problem(formula, space, ((0, HALF), span(data), span(data)), floor_logs=True)


def ordered_multinomial(rng: Generator) -> Problem:
    formula = multinomial_log(cell_counts(rng, 100, [0.1, 0.25, 0.18, 0.47]), [p, q, r, 1 - p - q - r])
    order, space = And(p <= q, q <= r, p + q + 2 * r <= 1), dict.fromkeys((p, q, r), UNIT)
    return Problem(formula, space, (INSIDE_UNIT,) * 3, order, p + q + r <= 1, (0.1, 0.2, 0.3), floor_logs=True)


FAMILIES: dict[str, Callable[[Generator], Problem]] = {
    "binom_7_10": partial(binomial, trials=10, chance=0.7),
    "binom_5130_10000": partial(binomial, trials=10_000, chance=0.513),
    "linkage": linkage,
    **{f"cauchy_loc_{size}": partial(cauchy_location, size=size) for size in (5, 50, 500)},
    "bvn_corr": correlation,
    "normal_mu_le_c": bounded_normal_mean,
    "two_binom_diff": partial(two_binomials, hypothesis=p - q <= Rational(1, 10)),
    "two_binom_or": partial(two_binomials, hypothesis=p * (1 - q) <= 2 * q * (1 - p)),
    "abo": blood_groups,
    "gamma_20": gamma,
    "weibull_20": weibull,
    "cauchy_locscale_20": cauchy_location_and_scale,
    **{f"logistic_{count}": partial(logistic, parameters=count) for count in (2, 3, 5)},
    "mixture_20": mixture,
    "multinom_order": ordered_multinomial,
}


def draw(name: str, seed: int) -> Problem:
    return FAMILIES[name](generator(seed, name))
