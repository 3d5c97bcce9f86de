"""Putting one question to the likelihood that the options state."""

from __future__ import annotations

import math
from argparse import Namespace
from collections.abc import Callable
from typing import TYPE_CHECKING, TypeVar

from exactev.cli.files import reads_standard_input
from exactev.cli.likelihood_options import read_likelihood
from exactev.cli.presenting import check_presenting_options
from exactev.errors import Undecided, Undefined

if TYPE_CHECKING:
    from exactev.evidence import Likelihood
    from exactev.reports.report import Report

_Answer = TypeVar("_Answer")


def ask(
    options: Namespace, question: Callable[[Likelihood], _Answer], report: Callable[[Likelihood, _Answer], Report]
) -> Report:
    """Reading, building and the question share one timeout, unless the input may keep them waiting."""
    from exactev.budget import answering
    from exactev.common.asking import LEAST_PREPARING_SECONDS
    from exactev.reports.answers import with_data_read
    from exactev.reports.failures import failure_report

    check_presenting_options(options)
    likelihood = None
    try:
        with answering(math.inf if reads_standard_input(options) else max(options.timeout, LEAST_PREPARING_SECONDS)):
            likelihood = read_likelihood(options)
            answer = question(likelihood)
        found = report(likelihood, answer)
    except (Undecided, Undefined) as error:
        found = failure_report(error, options.digits)
    return with_data_read(found, None if likelihood is None else likelihood.data)
