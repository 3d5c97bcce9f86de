"""Set pooled evidence beside evidence combined by Dempster's rule."""

from __future__ import annotations

from argparse import ArgumentParser, Namespace
from typing import TYPE_CHECKING

from exactev.cli.arguments import add_text_option, text
from exactev.cli.likelihood_options import read_sets, typed_likelihood
from exactev.errors import InvalidInput

if TYPE_CHECKING:
    from exactev.evidence import Likelihood
    from exactev.reports.report import Report

EXAMPLE = 'exactev combine "p" "1-p" --space "p in {0.3, 0.9}" --for "p = 0.9" --for "p = 0.3"'


def add_arguments(parser: ArgumentParser) -> None:
    group = parser.add_argument_group("likelihoods")
    group.add_argument("parts", nargs="+", type=text, metavar="FORMULA", help="the likelihood of each part of the data")
    add_text_option(group, "--joint", "FORMULA", "the likelihood of all the data (default: the product of the parts)")
    group.add_argument("--log", action="store_true", help="the formulas are log-likelihoods")
    group.add_argument("--space", type=text, action="append", required=True, help='such as "p in [0,1]"')
    parser.add_argument_group("question").add_argument(
        "--for",
        type=text,
        action="append",
        required=True,
        dest="hypotheses",
        metavar="H",
        help="a hypothesis; repeat it for more rows",
    )


def run(options: Namespace) -> Report:
    from exactev.belief import compare_pooling
    from exactev.reports.pooling import pooling_report

    space = read_sets(options.space)

    def read(formula: str, role: str) -> Likelihood:
        try:
            return typed_likelihood(formula, space, options)
        except InvalidInput as error:
            raise InvalidInput(f"{role}: {error}") from None

    parts = [read(formula, f"part {place}") for place, formula in enumerate(options.parts, start=1)]
    joint = None if options.joint is None else read(options.joint, "--joint")
    table = compare_pooling(parts, options.hypotheses, joint=joint)
    return pooling_report(table, options.digits, as_array=options.format == "latex")
