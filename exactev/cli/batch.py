"""Answer many independent problems in parallel. Run it again to resume."""

from __future__ import annotations

from argparse import ArgumentParser, BooleanOptionalAction, Namespace
from contextlib import nullcontext
from typing import TYPE_CHECKING, Any

from exactev.cli.files import check_outputs, path
from exactev.cli.table_options import add_table_options, table_settings
from exactev.errors import InvalidInput

if TYPE_CHECKING:
    from exactev.reports.report import Report

EXAMPLE = "exactev batch gene.toml --table genes.csv --output results.jsonl --csv results.csv"


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument(
        "file", type=path, metavar="FILE", help="a problem file, or a .jsonl with one problem to a line"
    )
    parser.add_argument("--output", type=path, required=True, metavar="PATH", help="the results, as JSON Lines")
    parser.add_argument("--csv", type=path, metavar="PATH", help="at the end, write the results as a table too")
    parser.add_argument(
        "--full", action="store_true", help="add to each weight its suprema, and to each maximum its errors"
    )
    table = parser.add_argument_group("table")
    table.add_argument("--table", type=path, metavar="PATH", help="run FILE's one problem on each row, as $column")
    add_table_options(table)
    group = parser.add_argument_group("running")
    group.add_argument("--jobs", type=int, metavar="N", help="processes (default: one for each core)")
    group.add_argument("--dask", metavar="ADDRESS", help="run on the Dask cluster that has this scheduler")
    group.add_argument("--limit", type=float, metavar="SECONDS", help="for one problem (default: 4 timeouts + 10)")
    group.add_argument("--progress", action=BooleanOptionalAction, help="(default: on a terminal)")


def run(options: Namespace) -> Report:
    from exactev.problems import Batch, results_to_csv
    from exactev.problems.cluster import dask_executor
    from exactev.problems.sources import batch_data_files
    from exactev.problems.summaries import batch_report
    from exactev.reports.answers import with_data_read

    problems = _problems(options)
    check_outputs(options, batch_data_files(options.file))
    if options.output.suffix.lower() == ".csv":
        raise InvalidInput("--output is written as JSON Lines; name it .jsonl, and add --csv PATH for a table")
    with dask_executor(options.dask) if options.dask else nullcontext((None, None)) as (executor, workers):
        settings = {key: getattr(options, key) for key in ("digits", "timeout", "limit", "full", "progress")}
        jobs = workers if options.jobs is None else options.jobs
        counts = Batch(executor=executor, jobs=jobs, folder=options.file.parent, **settings).write(
            problems, options.output
        )
    if not counts:
        raise InvalidInput(f"{options.file} holds no problem")
    if options.csv:
        results_to_csv(options.output, options.csv)
    return with_data_read(batch_report(counts, options.output), problems.data if options.table else None)


def _problems(options: Namespace) -> Any:
    from exactev.problems import TableProblems, read_batch, read_problems, read_table
    from exactev.problems.parsing import at, in_file
    from exactev.problems.placeholders import columns_in

    if options.table is None:
        return read_batch(options.file)
    template, *others = read_problems(options.file)
    if others:
        raise InvalidInput(f"with --table, {options.file} must hold one problem, not {len(others) + 1}")
    table = read_table(options.table, columns=columns_in(template), **table_settings(options))
    with in_file(options.file), at("problems", 0):
        return TableProblems(template, table)
