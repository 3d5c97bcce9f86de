"""Find the likelihood set: where the likelihood is at least 1/k of its supremum."""

from __future__ import annotations

from argparse import ArgumentParser, Namespace
from typing import TYPE_CHECKING

from exactev.cli.arguments import add_given_option, add_text_option
from exactev.cli.asking import ask
from exactev.cli.likelihood_options import add_likelihood_options
from exactev.cli.presenting import add_presenting_options, with_plot
from exactev.errors import InvalidInput

if TYPE_CHECKING:
    from exactev.evidence import Likelihood, LikelihoodSet
    from exactev.reports.report import Report

EXAMPLE = 'exactev interval "p^9*(1-p)^8" --space "p in [0,1]" --level 8'
DEFAULT_LEVEL = 8


def add_arguments(parser: ArgumentParser) -> None:
    add_likelihood_options(parser)
    group = parser.add_argument_group("question")
    cut_off = group.add_mutually_exclusive_group()
    add_text_option(cut_off, "--level", "K", f"k itself (default: {DEFAULT_LEVEL})")
    add_text_option(cut_off, "--support", "M", "units of support: k = exp(M)")
    add_text_option(cut_off, "--confidence", "C", "k from the chi-square cut-off at this confidence, such as 0.95")
    add_text_option(group, "--of", "FORMULA", 'the parameter or function of them to profile, such as "p1 - p2"')
    add_given_option(group)
    add_presenting_options(parser, explains=False)


def run(options: Namespace) -> Report:
    from exactev.reports.answers import likelihood_set_report

    def question(likelihood: Likelihood) -> LikelihoodSet:
        if options.of is None and len(likelihood.names) > 1:
            raise InvalidInput(f"an interval is for one quantity; choose it, as in --of {likelihood.names[0]}")
        level = DEFAULT_LEVEL if options.level is options.support is options.confidence is None else options.level
        return likelihood.likelihood_set(
            level, support=options.support, confidence=options.confidence, of=options.of, given=options.given
        )

    def report(likelihood: Likelihood, likely: LikelihoodSet) -> Report:
        return with_plot(likelihood_set_report(likely, options.digits), likelihood, options, levels=[likely.level])

    return ask(options, question, report)
