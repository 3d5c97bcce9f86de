"""Certify the decided cases of some case files: python -m benchmarks.certificates FILE...

A file holds fits, as for `benchmarks.cases`, or questions as in tests/cases. sympy evaluates the text of the latter,
so use only files that you trust.
"""

import argparse
import json
import statistics
import sys
from functools import partial
from pathlib import Path
from typing import Any

import sympy

from benchmarks.cases import Case, likelihood
from benchmarks.report import Report, figure
from benchmarks.timing import Answer, GaveUp, measure
from exactev import Likelihood, Undefined, checker, models
from exactev.certificates import as_json

_NEVER = 1e6  # seconds on the clock, so that only CPU time counts


def _answer(case: Case) -> Any:
    if "ask" not in case:
        return likelihood(case, _NEVER).supremum()
    names = {name: sympy.Symbol(name, real=True) for name in case["space"]}

    def read(key: str) -> Any:
        return sympy.sympify(case[key], locals=dict(names)) if key in case else None

    space = {names[name]: sympy.sympify(text) for name, text in case["space"].items()}
    build, key = (Likelihood, "likelihood") if "likelihood" in case else (Likelihood.from_log, "loglikelihood")
    f = build(read(key), space, where=read("where"), timeout=_NEVER)
    if case["ask"] == "set":
        confidence = sympy.Rational(case["confidence"]) if "confidence" in case else None
        return f.likelihood_set(read("level"), confidence=confidence, of=read("of"))
    return f.weight(read("h1"), read("h2"), given=read("given")) if case["ask"] == "weight" else f.supremum(read("h1"))


def _decide(case: Case) -> Answer:
    try:
        str(_answer(case))
    except Undefined as undefined:
        raise GaveUp(str(undefined)) from None
    return []


def _certify(case: Case) -> Answer:
    return [(as_json(_answer(case).certificate()), None)]


def _check(text: str) -> Answer:
    checker.verify(json.loads(text))
    return []


def _spread(values: dict[str, float]) -> list[str]:
    worst = max(values, key=values.__getitem__)
    return [figure(statistics.median(values.values())), f"{figure(values[worst])} ({worst})"]


def main(arguments: list[str] | None = None) -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.certificates", description=__doc__)
    parser.add_argument("files", nargs="+", type=Path)
    parser.add_argument("--only", nargs="+", default=[], metavar="ID")
    parser.add_argument("--solve", type=float, default=5, help="the CPU seconds in which a case must be decided")
    parser.add_argument("--certify", type=float, default=30, help="those for its certificate")
    options = parser.parse_args(arguments)
    report = Report(0, options.only, [])
    models.cauchy([0, 1, 5, 7]).supremum().certificate()  # loads what is imported on first use
    once = partial(measure, most_runs=1)
    figures: dict[str, dict[str, float]] = {"building, s": {}, "checking, s": {}, "size, kB": {}}
    missing: list[list[str]] = []
    for path in options.files:
        for case in (case for case in json.loads(path.read_text(encoding="utf-8")) if report.wants(case["id"])):
            name, solved = f"{path.stem} {case['id']}", once(partial(_decide, case), options.solve)
            if not solved.answered:
                continue
            built = once(partial(_certify, case), solved.seconds + options.certify)
            print(name, built.status.value, figure(built.seconds), built.reason, sep="; ", file=sys.stderr)
            if not built.answered:
                missing.append([name, built.reason or built.status.value])
                continue
            text = built.answer[0][0]
            found = (
                max(0, built.seconds - solved.seconds),
                once(partial(_check, text), _NEVER).seconds,
                len(text) / 1000,
            )
            for values, value in zip(figures.values(), found, strict=True):
                values[name] = value
    certified = len(figures["size, kB"])
    report.table("Without a certificate", ["case", "reason"], missing)
    rows = [[what, *_spread(values)] for what, values in figures.items() if values]
    report.table(
        f"{certified} of {certified + len(missing)} decided cases are certified", ["", "median", "worst"], rows
    )
    print(report.markdown())


if __name__ == "__main__":
    main()
