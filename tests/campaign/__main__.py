"""python -m tests.campaign --seed S --count N --jobs J; add --index I to repeat one problem."""

import argparse
import gc
import math
import sys
import time

from tests.campaign.fits import generate_fit
from tests.campaign.problems import STYLES, TIMETABLE, generate
from tests.campaign.runner import run
from tests.campaign.summary import summary
from tests.campaign.trial import FAULTS, run_trial


def _options():
    parser = argparse.ArgumentParser(prog="python -m tests.campaign", description=__doc__)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--count", type=int, default=1000)
    parser.add_argument("--jobs", type=int, default=1)
    parser.add_argument("--timeout", type=float, default=3, help="CPU seconds for each question")
    parser.add_argument("--minutes", type=float, default=math.inf, help="start no problem after this long")
    parser.add_argument("--parameters", type=int, choices=(1, 2, 3), help="only problems of this size")
    parser.add_argument("--style", choices=sorted({*STYLES, *TIMETABLE.values()}), help="only problems of this style")
    parser.add_argument("--fits", action="store_true", help="samples from the distribution and regression families")
    parser.add_argument("--index", type=int, help="only this problem, with all its notes")
    parser.add_argument("--verbose", action="store_true", help="print every undecided question too")
    return parser.parse_args()


def _problems(options):
    end = time.monotonic() + 60 * options.minutes
    for index in range(options.count) if options.index is None else [options.index]:
        if time.monotonic() > end:
            return
        if options.fits:
            yield index, generate_fit(options.seed, index)
        else:
            yield index, generate(options.seed, index, options.parameters, options.style)


def main():
    options = _options()
    run_trial(generate(0, 0, 1), 1)  # loads what the engine imports on first use, once for all processes
    gc.freeze()  # or each process would copy the pages of all that it inherits
    is_verbose = options.verbose or options.index is not None
    reports, faulty = [], []
    for index, report in run(_problems(options), options.jobs, options.timeout):
        reports.append(report)
        faulty += [index] * bool(report.faults)
        for kind, cause, detail in report.notes:
            if kind in (*FAULTS, "unconfirmed") or (is_verbose and kind != "undecided hurried"):
                print(f"{kind} | {options.seed}/{index} | {report.parameters} | {cause} | {detail}", flush=True)
    print(summary(reports))
    if faulty:
        print("their indices:", *sorted(faulty))
    return int(bool(faulty))


sys.exit(main())
