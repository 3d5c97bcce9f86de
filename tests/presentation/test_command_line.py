import io
import json
import sys
import time

import pytest

from exactev.cli import main, progress, weigh

COIN = ["p^9*(1-p)^8", "--space", "p in [0,1]"]
WEIGH = ["weigh", *COIN, "--for", "p > 0.2"]


@pytest.fixture(autouse=True)
def in_a_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.mark.parametrize("command", [WEIGH, ["maximum", *COIN]])
def test_the_working_follows_the_answer_in_each_format(command, capsys):
    assert main([*command, "--explain", "--digits", "4"]) == 0
    text = capsys.readouterr().out
    assert text.startswith("For:") and "The score is zero at p = 9/17 ≈ 0.5294." in text
    main([*command, "--explain", "--digits", "4", "--format", "json"])
    assert text.endswith(json.loads(capsys.readouterr().out)["explanation"] + "\n")
    main([*command, "--explain", "--format", "latex"])
    assert "\\end{tabular}\n\n\\subsection*{The problem}" in capsys.readouterr().out


@pytest.mark.parametrize(
    "arguments, start",
    [
        ([*WEIGH, "--plot", "a.PNG"], b"\x89PNG"),
        (["maximum", *COIN, "--of", "p/(1-p)", "--given", "p < 0.9", "--plot", "a.pdf"], b"%PDF"),
        (["interval", *COIN, "--confidence", "0.95", "--plot", "a.svg"], b"<?xml"),
        ([*WEIGH, "--handout", "a.tex"], b"\\documentclass"),
        ([*WEIGH, "--title", "Sheet 3", "--handout", "a.md"], b"# Sheet 3\n\n### The problem"),
    ],
)
def test_files_are_written_by_their_ending(arguments, start, tmp_path):
    assert main(arguments) == 0
    assert (tmp_path / arguments[-1]).read_bytes().startswith(start)


@pytest.mark.parametrize(
    "extra, message",
    [(["--plot", "a.csv"], ".png"), (["--plot", "no/a.png"], "no folder"), (["--of", "p"], "add --plot")],
)
def test_a_file_that_cannot_be_made_is_refused_first(extra, message, capsys):
    assert main([*WEIGH, *extra]) == 2
    out, err = capsys.readouterr()
    assert not out and message in err


def test_a_handout_never_replaces_the_input(tmp_path):
    (tmp_path / "f.txt").write_text(COIN[0])
    assert main(["maximum", "--formula-file", "f.txt", *COIN[1:], "--handout", "./f.txt"]) == 2
    assert (tmp_path / "f.txt").read_text() == COIN[0]


def test_the_answer_and_an_old_picture_survive_a_plot_that_fails(tmp_path, capsys):
    (tmp_path / "a.png").write_text("old")
    assert main(["weigh", "1/x", "--space", "x in (0,1]", "--for", "x < 1/2", "--plot", "a.png"]) == 4
    out, err = capsys.readouterr()
    assert "W = oo" in out and "no plot was written to a.png: the likelihood is unbounded" in err
    assert (tmp_path / "a.png").read_text() == "old"


def test_the_missing_extra_is_named(monkeypatch, capsys):
    monkeypatch.setitem(sys.modules, "matplotlib.figure", None)
    assert main([*WEIGH, "--plot", "a.png"]) == 2
    assert "exactev[plot]" in capsys.readouterr().err


@pytest.mark.parametrize(
    "is_terminal, quiet_seconds, shown", [(True, 0.01, True), (True, 60, False), (False, 0.01, False)]
)
def test_progress_shows_only_for_slow_work_on_a_terminal(is_terminal, quiet_seconds, shown, monkeypatch, capsys):
    stream, run = io.StringIO(), weigh.run
    stream.isatty = lambda: is_terminal
    monkeypatch.setattr(sys, "stderr", stream)
    monkeypatch.setattr(progress, "_QUIET_SECONDS", quiet_seconds)
    monkeypatch.setattr(weigh, "run", lambda options: time.sleep(0.3) or run(options))
    assert main(WEIGH) == 0
    assert "working" not in capsys.readouterr().out
    assert ("working, 0 s" in stream.getvalue() and stream.getvalue().endswith("  \r")) == shown
    assert bool(stream.getvalue()) == shown
