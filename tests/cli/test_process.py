"""What only a process of its own can show: imports, encodings, pipes and ways of ending."""

import os
import shlex
import subprocess
import sys

import pytest

from exactev.cli.commands import COMMANDS

WEIGH = 'weigh "p^9*(1-p)^8" --space "p in [0,1]" --for "p > 0.2"'


def run(line, *flags, environment=None, **streams):
    command = [sys.executable, *flags, "-m", "exactev", *shlex.split(line)]
    streams = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, **streams}
    return subprocess.run(command, env={**os.environ, **(environment or {})}, timeout=60, check=False, **streams)


def imported(line):
    process = run(line, "-X", "importtime")
    assert process.returncode == 0
    return {row.rpartition("|")[2].strip() for row in process.stderr.decode().splitlines()}


def test_help_loads_no_engine():
    modules = imported("--help")
    assert "exactev.cli" in modules
    assert not modules & {"numpy", "flint", "sympy", "mpmath", "exactev.evidence"}


def test_weighing_text_loads_no_sympy():
    modules = imported(WEIGH)
    assert "flint" in modules
    assert "sympy" not in modules


def test_a_piped_formula_and_an_ascii_terminal():
    line = 'maximum - --space "ж in [0,1]"'
    process = run(line, input="ж^2*(1 − ж)\n".encode(), environment={"PYTHONIOENCODING": "ascii"})
    assert (process.returncode, process.stderr) == (0, b"")
    assert rb"\u0436 = 2/3 ~ 0.666" in process.stdout


@pytest.mark.skipif(os.name != "posix", reason="Windows reports a closed pipe as another error")
def test_a_closed_pipe_is_silent():
    reading, writing = os.pipe()
    os.close(reading)
    process = run("--version", stdout=writing)
    os.close(writing)
    assert (process.returncode, process.stderr) == (141, b"")


@pytest.mark.skipif(sys.flags.dev_mode, reason="development mode asks for the traceback")
@pytest.mark.parametrize(
    ("error", "code", "word"), [(KeyboardInterrupt, 130, "interrupted"), (KeyError, 70, "KeyError")]
)
def test_no_traceback(exactev, monkeypatch, error, code, word):
    def fail(options):
        raise error

    monkeypatch.setattr(COMMANDS["weigh"], "run", fail)
    outcome = exactev(WEIGH)
    assert (outcome.code, outcome.out) == (code, "")
    assert word in outcome.err
    assert outcome.err.count("\n") == 1
