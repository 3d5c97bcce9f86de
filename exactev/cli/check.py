"""Judge the claims in a problem file."""

from __future__ import annotations

from argparse import ArgumentParser, Namespace
from typing import TYPE_CHECKING

from exactev.cli.files import path

if TYPE_CHECKING:
    from exactev.reports.report import Report

EXAMPLE = "exactev check fits.toml"


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("file", type=path, metavar="FILE", help="a .json or .toml problem file")


def run(options: Namespace) -> Report:
    from exactev.problems import check_file
    from exactev.problems.summaries import claims_report

    return claims_report(check_file(options.file, timeout=options.timeout))
