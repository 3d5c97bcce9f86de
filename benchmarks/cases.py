"""Decide the fits in a case file, and time them beside MAiNGO: python -m benchmarks.cases FILE...

A file is a JSON list of cases, each with an `id`, a `loglik`, a `space`, perhaps a `where`, and `data`: columns over
whose rows `loglik` is summed, or null. MAiNGO gets the cases whose space is a closed box.
"""

import argparse
import json
import statistics
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import sympy

from benchmarks.peers import PEERS
from benchmarks.problems import DIGITS, Problem
from benchmarks.report import Ratio, Report, duration, figure, in_the_mean, milliseconds, on_each, speed_up
from benchmarks.timing import MOST_RUNS, Answer, Measurement, Status, measure
from exactev import Likelihood, models

Case = dict[str, Any]
_SYMPY_NAMES = {"piecewise": sympy.Piecewise, "otherwise": True}


def likelihood(case: Case, timeout: float) -> Likelihood:
    options = {"where": case.get("where"), "timeout": timeout}
    if case["data"] is None:
        return Likelihood.from_log(case["loglik"], case["space"], **options)
    return models.iid(case["loglik"], case["data"], case["space"], log=True, **options)


def _supremum(case: Case, timeout: float) -> Answer:
    return [likelihood(case, timeout).supremum().value.log().bounds(DIGITS)]


def _weight(case: Case, timeout: float) -> Answer:
    """Of the first parameter's being above a point a little below its estimate."""
    f = likelihood(case, timeout)
    variable, estimate = f.names[0], float(case["point"][f.names[0]])
    return [f.weight(f"{variable} > {estimate - abs(estimate) / 10 - 1e-6:.6g}").bounds(DIGITS)]


def _profile_set(case: Case, timeout: float) -> Answer:
    f = likelihood(case, timeout)
    return [piece.upper.bounds(DIGITS) for piece in f.likelihood_set(8, of=f.names[0]).pieces]


def _as_problem(case: Case) -> Problem | None:
    """The case in sympy, if its space is a closed box. The file is trusted, as sympy evaluates its text."""
    if case.get("where") or not all(text.startswith("[") and text.endswith("]") for text in case["space"].values()):
        return None
    symbols = {name: sympy.Symbol(name, real=True) for name in (*case["space"], *(case["data"] or ()))}
    body, data = sympy.sympify(case["loglik"], _SYMPY_NAMES | symbols), case["data"] or {}
    rows = [
        dict(zip(map(symbols.get, data), map(sympy.Float, row), strict=True))
        for row in zip(*data.values(), strict=True)
    ]
    box = tuple(tuple(sympy.sympify(text)) for text in case["space"].values())
    formula = sympy.Add(*[body.xreplace(row) for row in rows]) if rows else body
    return Problem(formula, dict.fromkeys(symbols[name] for name in case["space"]), box)


def _run(report: Report, path: Path, options: argparse.Namespace) -> None:
    def own(question: Callable[[Case, float], Answer], case: Case) -> Measurement:
        return measure(partial(question, case, options.timeout), 2 * options.timeout, most_runs=options.runs)

    cases = [case for case in json.loads(path.read_text(encoding="utf-8")) if report.wants(case["id"])]
    rows, times, ratios = [], [], dict[str, Ratio]()
    for case in cases:
        found, problem = own(_supremum, case), _as_problem(case) if options.maingo else None
        peer = Measurement(Status.UNSUITED) if problem is None else PEERS["MAiNGO"].measure(problem, options.timeout)
        times += [found.seconds] * found.answered
        if found.answered and peer.answered and (ratio := speed_up(peer, found)):
            ratios[case["id"]] = ratio
        later = [own(question, case) for question in (_weight, _profile_set) if options.follow and found.answered]
        rows.append([case["id"], duration(found), duration(peer), *map(duration, later), "", ""][:5])
    report.table(path.name, ["case", "supremum", "MAiNGO", "weight", "profile set"], rows)
    spread = (
        [milliseconds(statistics.quantiles(times, n=10)[place]) for place in (4, 8)] if len(times) > 1 else ["", ""]
    )
    share = f"{len(times)} of {len(cases)} ({figure(100 * len(times) / max(len(cases), 1))}%)"
    report.table(f"{path.name}, decided", ["cases", "median", "nine in ten"], [[share, *spread]])
    if ratios:
        targets = [in_the_mean("geometric mean", ratios, 3), on_each("on each", ratios, 2)]
        report.table(
            f"{path.name}, where both answer", ["MAiNGO over exactev", "at least", "reached", "verdict"], targets
        )


def main(arguments: list[str] | None = None) -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.cases", description=__doc__)
    parser.add_argument("files", nargs="+", type=Path)
    parser.add_argument("--only", nargs="+", default=[], metavar="ID")
    parser.add_argument("--timeout", type=float, default=10, help="in seconds, for both solvers")
    parser.add_argument("--runs", type=int, default=MOST_RUNS, help="the most runs of exactev; the best counts")
    parser.add_argument("--maingo", action="store_true", help="time MAiNGO too")
    parser.add_argument("--follow", action="store_true", help="time a weight and a profile set of each decided case")
    options = parser.parse_args(arguments)
    report = Report(0, options.only, [])
    models.cauchy([0, 1, 5, 7]).supremum().value.bounds()  # loads what is imported on first use
    for path in options.files:
        _run(report, path, options)
    print(report.markdown())


if __name__ == "__main__":
    main()
