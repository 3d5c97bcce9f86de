"""Putting one question to the likelihood that the options state."""

from __future__ import annotations

import math
from argparse import Namespace
from collections.abc import Callable
from typing import TYPE_CHECKING, TypeVar

from exactev.cli.files import reads_standard_input
from exactev.cli.likelihood_options import read_likelihood
from exactev.cli.presenting import check_presenting_options, with_certificate
from exactev.errors import Undecided, Undefined

if TYPE_CHECKING:
    from exactev.evidence import Likelihood
    from exactev.reports.report import Report

_Answer = TypeVar("_Answer")


def ask(
    options: Namespace,
    question: Callable[[Likelihood], _Answer],
    report: Callable[[Likelihood, _Answer], Report],
    unanswered: Callable[[Undecided | Undefined, int], Report] | None = None,
) -> Report:
    """Reading, building and checking the likelihood share one timeout, unless standard input may keep them waiting."""
    from exactev.budget import check_time, preparing
    from exactev.reports.answers import with_data_read
    from exactev.reports.failures import failure_report

    check_presenting_options(options)
    likelihood = None
    try:
        with preparing("the likelihood was not built", math.inf if reads_standard_input(options) else options.timeout):
            likelihood = read_likelihood(options)
            check_time()  # if its validity has used up the time, the question would only try that again
        answer = question(likelihood)
        found = with_certificate(report(likelihood, answer), answer, options)
    except (Undecided, Undefined) as error:
        found = (unanswered or failure_report)(error, options.digits)
    return with_data_read(found, None if likelihood is None else likelihood.data)
