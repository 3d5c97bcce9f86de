"""python -m tests.campaign --seed S --count N --jobs J; add --index I to repeat one problem."""

import argparse
import itertools
import sys
import time

from tests.campaign.problems import generate
from tests.campaign.runner import run
from tests.campaign.summary import summary
from tests.campaign.trial import FAULTS, run_trial


def main():
    parser = argparse.ArgumentParser(prog="python -m tests.campaign", description=__doc__)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--count", type=int, default=1000)
    parser.add_argument("--jobs", type=int, default=1)
    parser.add_argument("--timeout", type=float, default=3, help="CPU seconds for each question")
    parser.add_argument("--minutes", type=float, default=float("inf"), help="start no problem after this long")
    parser.add_argument("--parameters", type=int, choices=(1, 2, 3), help="only problems of this size")
    parser.add_argument("--index", type=int, help="only this problem, with all its notes")
    parser.add_argument("--verbose", action="store_true", help="print all notes, not only faults")
    options = parser.parse_args()
    run_trial(generate(0, 0, 1), 1)  # loads what the engine imports on first use, once for all processes
    end = time.monotonic() + 60 * options.minutes
    indices = itertools.takewhile(lambda _: time.monotonic() < end, range(options.count))
    is_single = options.index is not None
    reports = []
    for index, report in run(
        options.seed, [options.index] if is_single else indices, options.jobs, options.timeout, options.parameters
    ):
        reports.append(report)
        for kind, cause, detail in report.notes:
            if kind in (*FAULTS, "unconfirmed") or is_single or (options.verbose and kind != "undecided hurried"):
                print(f"{kind} | {options.seed}/{index} | {report.parameters} | {cause} | {detail}", flush=True)
    print(summary(reports))
    return int(any(report.faults for report in reports))


sys.exit(main())
