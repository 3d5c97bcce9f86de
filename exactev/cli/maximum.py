"""Find the supremum of a likelihood, and where it lies."""

from __future__ import annotations

from argparse import ArgumentParser, Namespace
from typing import TYPE_CHECKING

from exactev.cli.arguments import add_given_option, add_text_option
from exactev.cli.asking import ask
from exactev.cli.likelihood_options import add_likelihood_options
from exactev.cli.presenting import add_presenting_options, with_plot, with_working
from exactev.cli.symbols import add_constant_options, has_constants, maximum_in_symbols

if TYPE_CHECKING:
    from exactev.evidence import Likelihood, Supremum
    from exactev.reports.report import Report

EXAMPLE = 'exactev maximum "x^3*exp(-x)" --space "x in [0,oo)"'


def add_arguments(parser: ArgumentParser) -> None:
    add_likelihood_options(parser)
    group = parser.add_argument_group("question")
    add_text_option(group, "--for", "H", "the hypothesis to search (default: the whole space)", dest="hypothesis")
    add_given_option(group)
    add_constant_options(parser)
    add_presenting_options(parser, explains=True)


def run(options: Namespace) -> Report:
    from exactev.reports.answers import supremum_report

    if has_constants(options):
        return maximum_in_symbols(options)

    def report(likelihood: Likelihood, supremum: Supremum) -> Report:
        found = with_working(supremum_report(supremum, options.digits), supremum, options)
        return with_plot(found, likelihood, options, hypothesis=options.hypothesis)

    return ask(options, lambda f: f.supremum(options.hypothesis, given=options.given), report)
