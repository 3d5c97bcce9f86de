"""Weigh the evidence for one hypothesis against another."""

from __future__ import annotations

from argparse import ArgumentParser, Namespace
from typing import TYPE_CHECKING

from exactev.cli.arguments import add_given_option, add_text_option
from exactev.cli.asking import ask
from exactev.cli.likelihood_options import add_likelihood_options
from exactev.cli.presenting import add_presenting_options, with_plot, with_working
from exactev.cli.symbols import add_constant_options, has_constants, weigh_in_symbols

if TYPE_CHECKING:
    from exactev.evidence import Likelihood, Weight
    from exactev.reports.report import Report

EXAMPLE = 'exactev weigh "p^9*(1-p)^8" --space "p in [0,1]" --for "p > 0.2"'


def add_arguments(parser: ArgumentParser) -> None:
    add_likelihood_options(parser)
    group = parser.add_argument_group("question")
    add_text_option(group, "--for", "H1", 'the hypothesis, such as "p > 0.2"', dest="hypothesis", required=True)
    add_text_option(group, "--against", "H2", "its rival (default: the complement of H1)")
    add_given_option(group)
    add_constant_options(parser)
    add_presenting_options(parser, explains=True)


def run(options: Namespace) -> Report:
    from exactev.reports.answers import weight_report

    if has_constants(options):
        return weigh_in_symbols(options)

    def report(likelihood: Likelihood, weight: Weight) -> Report:
        found = with_working(weight_report(weight, options.digits), weight, options)
        return with_plot(found, likelihood, options, hypothesis=options.hypothesis, against=options.against)

    return ask(options, lambda f: f.weight(options.hypothesis, options.against, given=options.given), report)
