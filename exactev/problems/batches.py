"""Batches of independent problems, answered in order on any executor."""

import math
from collections import Counter, deque
from collections.abc import Callable, Generator, Iterable, Iterator, Mapping
from concurrent.futures import Executor
from contextlib import closing, suppress
from functools import lru_cache, partial
from pathlib import Path
from typing import Any

from exactev.budget import DEFAULT_TIMEOUT
from exactev.common.arguments import check_count
from exactev.common.outputs import check_destination
from exactev.errors import InvalidInput, Undecided
from exactev.evidence import Value
from exactev.evidence.checks import checked_timeout
from exactev.problems.fingerprints import file_fingerprint, fingerprint
from exactev.problems.likelihoods import data_files
from exactev.problems.progress import Progress
from exactev.problems.references import write_csv
from exactev.problems.results import Record, ResultsFile, appending, read_results
from exactev.problems.scheduling import run_in_order
from exactev.problems.solving import DEFAULT_DIGITS, Problem, Settings, solve_problem, status_of, worst
from exactev.problems.validation import validate_problem
from exactev.problems.workers import Lost

Source = Problem | Callable[[], Problem]  # a function is called in the worker


class Batch:
    """How to answer many problems, each written as in a problem file.

    `jobs` is the number of local processes, one for each core by default, or the number of workers that `executor` has.
    `timeout` is for each question, and `limit` is the seconds after which a problem's process is ended. `full` adds its
    two suprema to each weight. `folder` is where data files are. Progress is shown on a terminal by default.
    """

    def __init__(
        self,
        *,
        executor: Executor | None = None,
        jobs: int | None = None,
        digits: int = DEFAULT_DIGITS,
        timeout: float | None = DEFAULT_TIMEOUT,
        limit: float | None = None,
        full: bool = False,
        folder: str | Path = ".",
        progress: bool | None = None,
    ) -> None:
        if jobs is not None:
            check_count("jobs", jobs, 1)
        if limit is not None and not limit > 0:
            raise InvalidInput(f"limit must be a positive number of seconds, not {limit!r}")
        if executor is not None and not isinstance(executor, Executor):
            raise InvalidInput("executor must be a concurrent.futures.Executor; for Dask, pass client.get_executor()")
        Value(1).decimal(digits)  # refused here, not once in every row
        self._settings = Settings(digits, checked_timeout(timeout), Path(folder).absolute(), full)
        self._limit = limit or 4 * (self._settings.timeout or math.inf) + 10
        self._executor, self._jobs, self._progress = executor, jobs, progress

    def results(self, problems: Iterable[Source]) -> Iterator[Record]:
        """A record for each problem, in order, as they come."""
        with closing(Progress(problems, 0, self._progress)) as progress:
            yield from self._records(_each(problems), 0, progress)

    def write(self, problems: Iterable[Source], output: str | Path) -> Counter[str]:
        """Append each record to a JSON Lines file, after those that an earlier run left. Counts the rows by status."""
        sources = _each(problems)
        check_destination(
            Path(output), data_files(problems, self._settings.folder) if isinstance(problems, list) else ()
        )
        with appending(Path(output)) as file:
            counts = self._resume(sources, file, output)
            with (
                closing(Progress(problems, counts.total(), self._progress)) as progress,
                closing(self._records(sources, counts.total(), progress)) as records,
            ):
                for record in records:
                    file.append(record)
                    counts[record["status"]] += 1
        return counts

    def _resume(self, sources: Iterator[Source], file: ResultsFile, output: str | Path) -> Counter[str]:
        counts: Counter[str] = Counter()
        digest_of = lru_cache(lambda name: file_fingerprint(self._settings.folder / name))
        for record in file.earlier():
            is_stale = any(digest_of(name) != digest for name, digest in record.get("data", {}).items())
            if is_stale or record["fingerprint"] != self._fingerprint(next(sources, "no more problems")):
                raise InvalidInput(
                    f"row {record['row']} of {output} answers another problem, or with other data or settings; "
                    "name another output file, or delete this one to start again"
                )
            counts[record["status"]] += 1
        file.drop_torn_line()
        return counts

    def _records(self, sources: Iterator[Source], done: int, progress: Progress) -> Generator[Record, None, None]:
        waiting: deque[tuple[Source, str]] = deque()

        def calls() -> Iterator[Callable[[], Record]]:
            for source in sources:
                waiting.append((source, self._fingerprint(source)))
                yield partial(_solve, source, self._settings)

        outcomes = run_in_order(calls(), limit=self._limit, executor=self._executor, jobs=self._jobs)
        with closing(outcomes):
            for row, outcome in enumerate(outcomes, done + 1):
                source, digest = waiting.popleft()
                if isinstance(outcome, Lost):
                    status = "undecided" if outcome.hung else "crashed"
                    outcome = {**_name(source), "status": status, "reason": outcome.reason, "answers": []}
                progress.advance()
                yield {"row": row, "id": str(row), **outcome, "fingerprint": digest}

    def _fingerprint(self, source: Any) -> str:
        return fingerprint([source, self._settings.digits, self._settings.full])


def _each(problems: Iterable[Source]) -> Iterator[Source]:
    if isinstance(problems, str | Path | Mapping):
        raise InvalidInput("a batch takes a list or other iterable of problems; for a file, pass read_batch(path)")
    return iter(problems)


def _name(source: Any) -> Record:
    with suppress(AttributeError, KeyError, TypeError):
        return {"id": str(source.keywords["id"] if isinstance(source, partial) else source["id"])}
    return {}


def _solve(source: Source, settings: Settings) -> Record:
    data = {}
    try:
        source = source() if callable(source) else source
        validate_problem(source)
        if files := data_files([source], Path()):
            data = {"data": {str(file): file_fingerprint(settings.folder / file) for file in files}}
        answers = solve_problem(source, settings)
    except (InvalidInput, Undecided) as error:
        status = "undecided" if isinstance(error, Undecided) else "invalid"
        return {**_name(source), "status": status, "reason": str(error), "answers": [], **data}
    return {**_name(source), "status": worst(map(status_of, answers)), "answers": answers, **data}


def results_to_csv(results: str | Path, path: str | Path) -> None:
    """Write a batch's results as a table with one number to a row."""
    # A record names its data from a folder that is not known here, so they are told by their content.
    content = file_fingerprint(Path(path))
    is_data = content and any(content in record.get("data", {}).values() for record in read_results(results))
    entries = (
        {"problem": record["id"], **entry}
        for record in read_results(results)
        for entry in record["answers"] or [record]
    )
    write_csv(entries, path, [results, path] if is_data else [results])
