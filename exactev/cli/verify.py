"""Check a certificate, with a small checker that shares nothing with the solver."""

from __future__ import annotations

from argparse import ArgumentParser, Namespace
from typing import TYPE_CHECKING, Any

from exactev.cli.files import path
from exactev.errors import InvalidInput

if TYPE_CHECKING:
    from exactev.reports.report import Report

EXAMPLE = "exactev verify proof.json"


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("file", type=path, metavar="FILE", help="a certificate, or the output of solve --certificates")


def run(options: Namespace) -> Report:
    from exactev import checker
    from exactev.reports.report import Report

    try:
        document = checker.read_file(options.file)
        if not (isinstance(document, dict) and isinstance(answers := document.get("answers"), list) and answers):
            verdict = _verdict(document, options.timeout)
            return Report(verdict, _rows(verdict))
        verdicts = [_of_answer(answer, place, options.timeout) for place, answer in enumerate(answers)]
    except checker.Malformed as error:
        raise InvalidInput(f"{options.file}: {error}") from None
    status = "verified" if all(verdict["status"] == "verified" for verdict in verdicts) else "failed"
    rows: list[Any] = [
        row for place, each in enumerate(verdicts, 1) for row in [("Answer", [str(place)]), *_rows(each)]
    ]
    return Report({"status": status, "answers": verdicts}, rows)


def _verdict(certificate: Any, timeout: float) -> dict[str, Any]:
    from exactev import checker

    try:
        return {"status": "verified", "statement": checker.verify_within(certificate, timeout)}
    except checker.Unproved as failure:
        return {"status": "failed", "reason": str(failure)}


def _of_answer(answer: Any, place: int, timeout: float) -> dict[str, Any]:
    from exactev.checker import Malformed

    if isinstance(answer, dict) and answer.get("certificate") is None:
        return {"status": "failed", "reason": "it has no certificate"}
    try:
        return _verdict(answer["certificate"] if isinstance(answer, dict) else answer, timeout)
    except Malformed as error:
        raise Malformed(f"answers[{place}].certificate: {error}") from None


def _rows(verdict: dict[str, Any]) -> list[Any]:
    from exactev.reports.report import labelled

    if "reason" in verdict:
        return [("Not verified", [verdict["reason"]])]
    problem, claim = verdict["statement"].split("\nVerified: ")
    parts = {"Problem": problem, "Verified": claim}
    return [row for label, text in parts.items() for row in labelled(label, ([line] for line in text.split("\n")))]
