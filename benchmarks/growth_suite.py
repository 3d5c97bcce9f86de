"""How exactev's cost grows with data, digits, counts, and the size and number of questions."""

from collections.abc import Callable
from functools import partial
from operator import attrgetter
from typing import Any

import numpy as np
from numpy.random import Generator
from sympy import Interval, N, Rational, Union

from benchmarks import families, references
from benchmarks.checks import around, is_sharp
from benchmarks.problems import DIGITS, Problem
from benchmarks.report import Report, at_most, duration, figure
from benchmarks.timing import Answer, Measurement, Work, measure
from exactev import Likelihood, models

SMALL_PROBLEMS = [
    "binom_7_10",
    "linkage",
    "cauchy_loc_5",
    "bvn_corr",
    "normal_mu_le_c",
    "two_binom_or",
    "abo",
    "gamma_20",
]
MANY = 1000
SAME_COST = 1.5  # leaves room for the noise of timing
REUSED = MANY / 10  # a tenth of what the questions would cost if each began afresh
NO_TIMEOUT = 3600  # tracing memory can outlast the default; the harness's own cut-off still holds
REFERENCE_TOLERANCE = 1e-9
SECONDS, BYTES = attrgetter("seconds"), attrgetter("peak_bytes")


def _log_suprema(f: Likelihood, hypotheses: list[Any]) -> Answer:
    return [f.supremum(hypothesis).value.log().bounds(DIGITS) for hypothesis in hypotheses]


def cauchy_fit(rng: Generator, size: int) -> tuple[Work, float]:
    data = (2 + rng.standard_cauchy(size)).round(6)  # with few decimals, ties would make a large sample cheap
    return lambda: _log_suprema(models.cauchy(data, scale=1, timeout=NO_TIMEOUT), [None]), references.cauchy_maximum(
        data
    )


def logistic_fit(rng: Generator, size: int) -> tuple[Work, float]:
    outcomes, design = families.logistic_sample(rng, size, 4)
    columns = {f"x{index}": design[:, index] for index in range(1, 4)}
    return lambda: _log_suprema(
        models.logistic(outcomes, columns, timeout=NO_TIMEOUT), [None]
    ), references.logistic_maximum(outcomes, design)


FITS: dict[str, tuple[Callable[[Generator, int], tuple[Work, float]], list[int]]] = {
    "cauchy_data": (cauchy_fit, [500, 5_000, 50_000]),
    "logistic_data": (logistic_fit, [1_000, 10_000, 100_000]),
}


def _data_rows(report: Report, name: str) -> list[list[str]]:
    fit, sizes = FITS[name]
    rows, previous = [], None
    for size in sizes:
        work, reference = fit(families.generator(report.seed, name), size)
        result = measure(work, memory=True)
        report.check(f"{name} {size}", {"exactev": result}, [around(reference, REFERENCE_TOLERANCE)])
        time, memory = (at_most(12, result, previous, cost) if previous else [""] * 3 for cost in (SECONDS, BYTES))
        peak = f"{figure(result.peak_bytes / 1e6)} MB" if result.answered else ""
        rows.append([name, f"{size:,}", duration(result), *time, peak, *memory])
        previous = result
    return rows


def _row(label: str, small: Measurement, large: Measurement, most: float) -> list[str]:
    return [label, duration(small), duration(large), *at_most(most, large, small, SECONDS)]


def _digits(report: Report) -> list[list[str]]:
    rows = []
    for name in SMALL_PROBLEMS:
        problem = families.draw(name, report.seed)
        few, many = measure(problem.solve), measure(partial(problem.solve, MANY))
        report.check(f"digits {name}", {"30 digits": few, "1,000 digits": many})
        if not all(is_sharp(bounds, MANY) for bounds in many.answer):
            report.failures.append(f"digits {name}: fewer than 1,000 digits")
        rows.append(_row(f"digits: 1,000 against 30, {name}", few, many, 10))
    return rows


def _counts(report: Report) -> list[list[str]]:
    results = []
    for trials in (10, 10**12):
        counts = families.cell_counts(families.generator(report.seed, "counts"), trials, [0.7, 0.3])
        formula = families.multinomial_log(counts, [families.p, 1 - families.p])
        results.append(measure(Problem(formula, {families.p: families.UNIT}).solve))
        truth = N(families.multinomial_log(counts, [Rational(count, trials) for count in counts]), 50)
        report.check(f"counts {trials}", {"exactev": results[-1]}, [around(str(truth), 1e-45)])
    return [_row("counts: 10^12 trials against 10", results[0], results[1], SAME_COST)]


def _reuse(report: Report) -> list[list[str]]:
    data = families.cauchy_sample(families.generator(report.seed, "reuse"), 50)
    problem = families.cauchy_location_of(data)
    intervals = [Interval(Rational(2 * index, 200) - 3, Rational(2 * index + 1, 200) - 3) for index in range(MANY)]
    grids = np.array([np.linspace(float(each.start), float(each.end), 101) for each in intervals])
    maxima = references.cauchy_log(np.array(data, dtype=float), grids).max(axis=1)
    questions = {
        "1,000 intervals": ([Union(*intervals, evaluate=False)], [maxima.max()]),
        "1,000 questions": (intervals, maxima),
    }
    one, rows = measure(problem.solve), []
    for label, (hypotheses, expected) in questions.items():
        result = measure(partial(_ask_afresh, problem, hypotheses))
        report.check(f"reuse {label}", {"exactev": result}, [around(value, REFERENCE_TOLERANCE) for value in expected])
        rows.append(_row(f"reuse: {label} against one supremum, 50 Cauchy points", one, result, REUSED))
    return rows


def _ask_afresh(problem: Problem, hypotheses: list[Any]) -> Answer:
    return _log_suprema(problem.likelihood(), hypotheses)


COMPARISONS = {"digits": _digits, "counts": _counts, "reuse": _reuse}
NAMES = [*FITS, *COMPARISONS]


def run(report: Report) -> None:
    judged = ["ratio", "at most", "verdict"]
    rows = [row for name in FITS if report.wants(name) for row in _data_rows(report, name)]
    report.table("Ten times the data", ["model", "rows", "time", *judged, "memory", *judged], rows)
    rows = [row for name, compare in COMPARISONS.items() if report.wants(name) for row in compare(report)]
    report.table("Digits, counts and reuse", ["comparison", "small", "large", *judged], rows)
