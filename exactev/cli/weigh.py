"""Weigh the evidence for one hypothesis against another."""

from __future__ import annotations

from argparse import ArgumentParser, Namespace
from typing import TYPE_CHECKING

from exactev.cli.arguments import add_given_option, add_text_option
from exactev.cli.likelihood_options import add_likelihood_options, read_likelihood

if TYPE_CHECKING:
    from exactev.reports.report import Report

EXAMPLE = 'exactev weigh "p^9*(1-p)^8" --space "p in [0,1]" --for "p > 0.2"'


def add_arguments(parser: ArgumentParser) -> None:
    add_likelihood_options(parser)
    group = parser.add_argument_group("question")
    add_text_option(group, "--for", "H1", 'the hypothesis, such as "p > 0.2"', dest="hypothesis", required=True)
    add_text_option(group, "--against", "H2", "its rival (default: the complement of H1)")
    add_given_option(group)


def run(options: Namespace) -> Report:
    from exactev.reports.answers import weight_report

    weight = read_likelihood(options).weight(options.hypothesis, options.against, given=options.given)
    return weight_report(weight, options.digits)
