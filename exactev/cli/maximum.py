"""Find the supremum of a likelihood, and where it lies."""

from __future__ import annotations

import re
from argparse import ArgumentParser, Namespace
from typing import TYPE_CHECKING

from exactev.cli.arguments import add_given_option, add_text_option, text
from exactev.cli.asking import ask
from exactev.cli.likelihood_options import add_likelihood_options
from exactev.cli.model_options import name_and_value
from exactev.cli.presenting import add_presenting_options, with_plot, with_working
from exactev.cli.symbols import add_constant_options, has_constants, maximum_in_symbols
from exactev.errors import InvalidInput

if TYPE_CHECKING:
    from exactev.evidence import Likelihood, Supremum
    from exactev.evidence.local_maximum import LocalMaximum
    from exactev.reports.report import Report

EXAMPLE = 'exactev maximum "x^3*exp(-x)" --space "x in [0,oo)"'


def add_arguments(parser: ArgumentParser) -> None:
    add_likelihood_options(parser)
    group = parser.add_argument_group("question")
    add_text_option(group, "--for", "H", "the hypothesis to search (default: the whole space)", dest="hypothesis")
    add_given_option(group)
    group.add_argument("--local", action="store_true", help="prove a local maximum, which is quicker and says less")
    group.add_argument(
        "--near", type=text, nargs="+", action="extend", metavar="NAME=NUMBER", help="where --local starts to climb"
    )
    add_constant_options(parser)
    add_presenting_options(parser, explains=True)


def run(options: Namespace) -> Report:
    from exactev.reports.estimates import maximum_report, unanswered_maximum_report

    if options.local:
        return _local(options)
    if options.near:
        raise InvalidInput("--near is the start for a local maximum; add --local")
    if has_constants(options):
        return maximum_in_symbols(options)

    def report(likelihood: Likelihood, supremum: Supremum) -> Report:
        found = with_working(maximum_report(supremum, options.digits), supremum, options)
        return with_plot(found, likelihood, options, hypothesis=options.hypothesis)

    return ask(
        options, lambda f: f.supremum(options.hypothesis, given=options.given), report, unanswered_maximum_report
    )


def _local(options: Namespace) -> Report:
    from exactev.reports.estimates import local_maximum, local_maximum_report

    if clash := next((key for key in ("constants", "assuming", "explain", "handout") if getattr(options, key)), None):
        raise InvalidInput(f"--{clash} is for a supremum; leave it out, or leave out --local")

    def report(likelihood: Likelihood, local: LocalMaximum) -> Report:
        found = local_maximum_report(local, options.digits)
        return with_plot(found, likelihood, options, hypothesis=options.hypothesis)

    near = _start(options.near) if options.near else None
    return ask(options, lambda f: local_maximum(f, near, options.hypothesis, options.given), report)


def _start(arguments: list[str]) -> dict[str, str]:
    """From a=1 b=2, or from a=1,b=2."""
    parts = [part for argument in arguments for part in re.split(r",(?=[^,=]*=)", argument.rstrip(", "))]
    pairs = [name_and_value("--near", "shape=2", part) for part in parts]
    if len(dict(pairs)) < len(pairs):
        raise InvalidInput("--near gives a parameter twice; give each once")
    return dict(pairs)
