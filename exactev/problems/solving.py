"""A whole problem, or a file of them: answering the questions and judging the claims."""

import math
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from exactev.budget import DEFAULT_TIMEOUT
from exactev.errors import InvalidInput
from exactev.problems.likelihoods import data_files, likelihood_of
from exactev.problems.parsing import at, in_file, parse_file
from exactev.problems.questions import answer, judge
from exactev.problems.references import References
from exactev.problems.validation import FORMAT_VERSION, validate_outline, validate_problem
from exactev.testing import Diagnosis, Verdict

Problem = Mapping[str, Any]
DEFAULT_DIGITS = 15
STATUSES = ("failed", "invalid", "crashed", "undecided", "undefined", "passed", "certified", "exact")  # worst first


@dataclass(frozen=True)
class Settings:
    """`folder` is where data files are looked for. `full` adds its two suprema to each weight."""

    digits: int = DEFAULT_DIGITS
    timeout: float | None = DEFAULT_TIMEOUT
    folder: Path = Path()
    full: bool = True
    answers: bool = True
    verdicts: bool = True
    certificates: bool = False


def worst(statuses: Iterable[str]) -> str:
    return min(statuses, key=STATUSES.index)


def read_problems(path: str | Path) -> list[Problem]:
    """The problems of a JSON or TOML file, as plain values. Each is validated when it is solved."""
    with in_file(Path(path)):
        document = parse_file(Path(path))
        validate_outline(document)
    return list(document["problems"])


def solve_problem(problem: Problem, settings: Settings) -> list[dict[str, Any]]:
    """An entry for each question of a valid problem: its answer, its claim's verdict, or both."""
    asked = [pair for pair in enumerate(problem["questions"]) if settings.answers or "claim" in pair[1]]
    if not asked:
        return []
    f, entries = likelihood_of(problem, settings.timeout, settings.folder), []
    for place, question in asked:
        entry = {"question": str(question.get("id", place + 1)), "ask": question["ask"]}
        with at("questions", place):
            if settings.answers:
                entry |= answer(f, question, settings.digits, full=settings.full, certified=settings.certificates)
            if settings.verdicts and "claim" in question:
                entry["verdict"] = _verdict_json(judge(f, question))
        entries.append(entry if f.data is None else entry | {"read": f.data.json})
    return entries


def _verdict_json(verdict: Verdict) -> dict[str, Any]:
    status = "passed" if verdict else "undecided" if verdict.kind is Diagnosis.UNDECIDED else "failed"
    digits = None if verdict.digits is None else "inf" if math.isinf(verdict.digits) else f"{verdict.digits:.2f}"
    return {"status": status, "kind": verdict.kind.value, "message": verdict.message, "digits": digits}


def status_of(entry: Mapping[str, Any]) -> str:
    """A claim's verdict outranks the answer: one that is rightly said to be undefined has passed."""
    return str(entry.get("verdict", entry)["status"])


def _solve_file(path: str | Path, problems: list[Problem], settings: Settings) -> Iterator[dict[str, Any]]:
    with in_file(Path(path)):
        for place, problem in enumerate(problems):  # all of them first: a slip is reported before any long work
            with at("problems", place):
                validate_problem(problem)
        for place, problem in enumerate(problems):
            with at("problems", place):
                entries = solve_problem(problem, settings)
            yield from ({"problem": str(problem.get("id", place + 1)), **entry} for entry in entries)


def solve_file(
    path: str | Path,
    *,
    digits: int = DEFAULT_DIGITS,
    timeout: float | None = DEFAULT_TIMEOUT,
    certificates: bool = False,
) -> dict[str, Any]:
    """Reference values for every question in a problem file, each with its certificate if that is asked for."""
    problems, folder = read_problems(path), Path(path).parent
    answers = list(
        _solve_file(path, problems, Settings(digits, timeout, folder, verdicts=False, certificates=certificates))
    )
    status = worst(map(status_of, answers))
    references = References(version=FORMAT_VERSION, status=status, digits=digits, answers=answers)
    references.inputs = tuple(file.absolute() for file in (Path(path), *data_files(problems, folder)))
    return references


def check_file(path: str | Path, *, timeout: float | None = DEFAULT_TIMEOUT) -> dict[str, Any]:
    """The verdict on every claim in a problem file. Its "status" is "passed" only if all are proved correct."""
    settings = Settings(timeout=timeout, folder=Path(path).parent, answers=False)
    claims = list(_solve_file(path, read_problems(path), settings))
    if not claims:
        raise InvalidInput(f'{path} claims nothing; add a "claim" to a question, or use solve for the answers')
    return {"version": FORMAT_VERSION, "status": worst(map(status_of, claims)), "claims": claims}
