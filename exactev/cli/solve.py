"""Answer the questions in a problem file, as reference values for other programs."""

from __future__ import annotations

from argparse import ArgumentParser, Namespace
from typing import TYPE_CHECKING

from exactev.cli.files import check_outputs, path
from exactev.errors import InvalidInput

if TYPE_CHECKING:
    from exactev.reports.report import Report

EXAMPLE = "exactev solve fits.toml --digits 30 --output reference.json"


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("file", type=path, metavar="FILE", help="a .json or .toml problem file")
    parser.add_argument("--output", type=path, metavar="PATH", help="write the values: as CSV to a .csv, else as JSON")
    parser.add_argument("--certificates", action="store_true", help="put a proof beside each value, in JSON")


def run(options: Namespace) -> Report:
    from exactev.problems import read_problems, solve_file, write_references
    from exactev.problems.likelihoods import data_files
    from exactev.problems.summaries import answers_report

    is_kept = options.output.suffix.lower() != ".csv" if options.output else options.format == "json"
    if options.certificates and not is_kept:
        raise InvalidInput("certificates are kept in JSON; add --output FILE.json, or --format json")
    if options.output:
        check_outputs(options, data_files(read_problems(options.file), options.file.parent))
    references = solve_file(
        options.file, digits=options.digits, timeout=options.timeout, certificates=options.certificates
    )
    if options.output:
        write_references(references, options.output)
    return answers_report(references)
