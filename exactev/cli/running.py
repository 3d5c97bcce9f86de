"""Run a command: print its report, and turn every way of ending into an exit code."""

import atexit
import gc
import math
import os
import sys
from argparse import Namespace
from collections.abc import Sequence
from contextlib import nullcontext
from typing import TextIO

from exactev.cli.arguments import shield_minus_signs
from exactev.cli.commands import COMMANDS, build_parser
from exactev.cli.files import check_outputs, reads_standard_input
from exactev.cli.progress import showing_progress
from exactev.errors import ExactevError

ANSWERED, FAILED, INVALID, UNDECIDED, UNDEFINED = 0, 1, 2, 3, 4
INTERNAL_ERROR, OUTPUT_ERROR = 70, 74  # as in sysexits.h
INTERRUPTED, BROKEN_PIPE = 130, 141  # as a shell reports these signals
_NEW_OBJECTS = 100_000  # between collections: loading the engine makes about so many, and hardly any garbage
_ONE_QUESTION = ("weigh", "maximum", "interval", "design")  # the others have a timeout for each of many
_CODE_OF_STATUS = {  # a command that answers many questions reports the worst status
    "failed": FAILED,
    "invalid": INVALID,
    "undecided": UNDECIDED,
    "undefined": UNDEFINED,
    "crashed": INTERNAL_ERROR,
    "unwritable": OUTPUT_ERROR,
}


def main(arguments: Sequence[str] | None = None) -> int:
    """Run `exactev` with these arguments, or the process's own, and return the exit code."""
    if arguments is None:
        atexit.register(gc.freeze)  # the last collection would take a sixth of a short run, to free what exit frees
        gc.set_threshold(_NEW_OBJECTS)
    try:
        code, output = _answer(sys.argv[1:] if arguments is None else arguments)
        return _deliver(output) or code
    except KeyboardInterrupt:
        _complain("interrupted")
        return INTERRUPTED
    except MemoryError:
        _complain("error: the memory ran out; give less data, or run it where there is more")
        return INVALID
    except Exception as error:
        if sys.flags.dev_mode:
            raise
        _complain(f"internal error, {type(error).__name__}: {error} (set PYTHONDEVMODE=1 for the traceback)")
        return INTERNAL_ERROR


def _answer(arguments: Sequence[str]) -> tuple[int, str]:
    """The exit code, and the text for standard output."""
    parser = build_parser()
    try:
        options = parser.parse_args(shield_minus_signs(arguments))
        if options.command is None and not options.version:
            parser.error(f"give a command: {', '.join(COMMANDS)}")
    except SystemExit as stop:  # argparse has printed the help or the error
        return INVALID if stop.code else ANSWERED, ""
    if options.version:
        from importlib.metadata import version

        return ANSWERED, f"exactev {version('exactev')}\n"
    return _run(options)


def _run(options: Namespace) -> tuple[int, str]:
    from exactev.budget import sharing
    from exactev.reports.failures import failure_report
    from exactev.reports.report import render

    try:
        check_outputs(options)
        timeout = options.timeout if options.command in _ONE_QUESTION else math.inf
        with showing_progress() if _wants_progress(options) else nullcontext(), sharing(timeout):
            report = COMMANDS[options.command].run(options)
        code = _CODE_OF_STATUS.get(report.json.get("status", ""), ANSWERED)
        for file in report.json.get("files", []):
            if "reason" in file:
                _complain(f"no {file['kind']} was written to {file['path']}: {file['reason']}")
                code = _CODE_OF_STATUS[file["status"]]
    except ExactevError as error:
        report = failure_report(error, options.digits)
        code = _CODE_OF_STATUS[report.json["status"]]
        if code == INVALID:
            _complain(f"error: {error}")
            if options.format != "json":
                return code, ""
    return code, render(report, options.format) + "\n"


def _wants_progress(options: Namespace) -> bool:
    """Not for a command that shows its own, nor while the user may be typing the input."""
    is_typed = reads_standard_input(options) and sys.stdin is not None and sys.stdin.isatty()
    return "progress" not in options and not is_typed


def _deliver(output: str) -> int | None:
    """Write to standard output. Returns an exit code if that fails."""
    try:
        _write(sys.stdout, output)
    except OSError as error:
        # Python flushes once more as it exits, and would report the same failure with a traceback.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        if isinstance(error, BrokenPipeError):
            return BROKEN_PIPE
        _complain(f"cannot write the answer: {error.strerror}")
        return OUTPUT_ERROR
    return None


def _complain(message: str) -> None:
    _write(sys.stderr, f"exactev: {message}\n")


def _write(stream: TextIO | None, text: str) -> None:
    """Write in whatever encoding the stream has. It is None if it was closed when the process started."""
    if stream is not None:
        encoding = stream.encoding or "utf-8"
        if not "≈".encode(encoding, "ignore"):
            text = text.replace("≈", "~")
        stream.write(text.encode(encoding, "backslashreplace").decode(encoding))
        stream.flush()
