"""Each feature by each route, and the targets that are stated in seconds."""

import sys
from functools import partial
from typing import Any

from benchmarks import extras, routes
from benchmarks.checks import around
from benchmarks.families import generator
from benchmarks.problems import DIGITS, Problem, stored_cases, stored_problem
from benchmarks.report import Report, duration, figure, milliseconds, verdict
from benchmarks.timing import Answer, Measurement, Status, measure, run_program

MOST_SECONDS = {
    "cauchy_loc_500": 0.1,
    "two_binom_diff": 0.02,
    "two_binom_or": 0.02,
    "challenger": 0.05,
    "logistic_5": 0.05,
    "budworm_slope": 0.5,
    "mixture_20": 1.0,
}
STORED_TOLERANCE = 1e-28  # the shortest stored answers have 30 digits
README_COMMAND = [routes.EXECUTABLE, "weigh", "p^9*(1-p)^8", "--space", "p in [0,1]", "--for", "p > 0.2"]
README_ANSWER = "75668064257812500000000/827240261886336764177"
NAMES = [*routes.SUBJECTS, *extras.TASKS, *MOST_SECONDS, "start_up"]


def run(report: Report) -> None:
    rows = [row for name in routes.SUBJECTS if report.wants(name) for row in _feature_rows(report, name)]
    report.table("Each feature by each route", ["likelihood", "feature", *routes.ROUTES], rows)
    rows = [_extra_row(report, name) for name in extras.TASKS if report.wants(name)]
    report.table("Other features, by the number of trials or labels", ["feature", *map(str, extras.SIZES)], rows)
    rows = [_stored_row(report, name) for name in MOST_SECONDS if report.wants(name)]
    rows += _start_up_rows(report) if report.wants("start_up") else []
    report.table("Targets in seconds", ["task", "time", "at most", "time over target", "verdict"], rows)


def _feature_rows(report: Report, name: str) -> list[list[str]]:
    subject, rows = routes.SUBJECTS[name](generator(report.seed, name)), []
    for feature in routes.FEATURES:
        if results := {route: measure(work) for route, work in routes.works(subject, feature).items()}:
            report.check(f"{name} {feature}", results)
            cells = [duration(results.get(route, Measurement(Status.UNSUITED))) for route in routes.ROUTES]
            rows.append([name, feature, *cells])
    return rows


def _extra_row(report: Report, name: str) -> list[str]:
    row = [name]
    for size in extras.SIZES:
        ask, truth = extras.TASKS[name](size)
        result = measure(partial(_bounds_of, ask))
        report.check(f"{name} {size}", {"exactev": result}, [around(str(truth.evalf(50)), 1e-45)])
        row.append(duration(result))
    return row


def _bounds_of(ask: extras.Ask) -> Answer:
    return [ask().bounds(DIGITS)]


def _ask(case: dict[str, Any], problem: Problem) -> Answer:
    if case["ask"] == "weight":
        return [problem.likelihood().weight(problem.hypothesis).bounds(DIGITS)]
    if case["ask"] == "set":
        found = problem.likelihood().likelihood_set(confidence=case["confidence"], of=case["of"])
        return [end.bounds(DIGITS) for end in routes.set_ends(found)]
    return problem.solve()


def _stored_row(report: Report, name: str) -> list[str]:
    case = (stored_cases("benchmark.json") | stored_cases("several_parameters.json"))[name]
    result = measure(partial(_ask, case, stored_problem(case)))
    expected = [end for piece in case["answer"] for end in piece] if case["ask"] == "set" else [case["answer"]]
    report.check(f"stored {name}", {"exactev": result}, [around(text, STORED_TOLERANCE) for text in expected])
    return _row(name, result, MOST_SECONDS[name])


def _expect(command: list[str], text: str = "") -> Answer:
    if text not in run_program(command):
        raise ValueError(f"the output lacks {text}")
    return []


def _start_up_rows(report: Report) -> list[list[str]]:
    results = {
        "import sympy": measure(partial(_expect, [sys.executable, "-c", "import sympy"])),
        "weigh": measure(partial(_expect, README_COMMAND, README_ANSWER)),
        "help": measure(partial(_expect, [routes.EXECUTABLE, "--help"], "weigh")),
    }
    report.check("start_up", results)
    baseline = results["import sympy"]
    label = f"`exactev weigh`, against `import sympy` ({duration(baseline)}) plus 200 ms"
    return [_row(label, results["weigh"], baseline.seconds + 0.2), _row("`exactev --help`", results["help"], 0.15)]


def _row(label: str, result: Measurement, most: float) -> list[str]:
    ratio = f"{figure(result.seconds / most)}×" if result.answered else ""
    return [label, duration(result), milliseconds(most), ratio, verdict(result.answered and result.seconds <= most)]
