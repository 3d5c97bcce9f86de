"""Answers in symbols on the command line: --constants and --assuming."""

from __future__ import annotations

from argparse import ArgumentParser, Namespace
from typing import TYPE_CHECKING, Any, cast

from exactev.cli.arguments import add_text_option, text
from exactev.cli.likelihood_options import read_likelihood, read_sets
from exactev.cli.presenting import with_working
from exactev.errors import InvalidInput

if TYPE_CHECKING:
    from exactev.reports.report import Report
    from exactev.symbolic import SymbolicLikelihood

_NEEDING_NUMBERS = ("certificate", "model", "plot", "of")


def add_constant_options(parser: ArgumentParser) -> None:
    group = parser.add_argument_group("answer in symbols")
    group.add_argument(
        "--constants",
        type=text,
        action="append",
        metavar="SETS",
        help='symbols that are data, such as "n in 1..oo, k in 0..n"; repeat it, or use commas',
    )
    add_text_option(group, "--assuming", "CONDITION", 'a further condition on the constants, such as "a < b"')


def has_constants(options: Namespace) -> bool:
    return options.constants is not None or options.assuming is not None


def weigh_in_symbols(options: Namespace) -> Report:
    from exactev.reports.symbols import weight_report

    weight = _read(options).weight(options.hypothesis, options.against, given=options.given)
    return with_working(weight_report(weight), cast("Any", weight), options)


def maximum_in_symbols(options: Namespace) -> Report:
    from exactev.reports.symbols import supremum_report

    supremum = _read(options).supremum(options.hypothesis, given=options.given)
    return with_working(supremum_report(supremum), cast("Any", supremum), options)


def _read(options: Namespace) -> SymbolicLikelihood:
    if options.constants is None:
        raise InvalidInput('--assuming is a condition on constants; declare them, as in --constants "n in 1..oo"')
    if clash := next((key for key in _NEEDING_NUMBERS if getattr(options, key, None)), None):
        raise InvalidInput(f"--{clash} needs numbers; leave it out, or leave out --constants")
    constants = read_sets(options.constants)
    return cast("SymbolicLikelihood", read_likelihood(options, constants=constants, assuming=options.assuming))
