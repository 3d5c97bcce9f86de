"""The manual's commands run as written and print what it shows, and its map leaves out no command or option."""

import re
import shutil
from pathlib import Path

import pytest

from exactev.cli.commands import COMMANDS

ROOT = Path(__file__).parents[2]
PAGES = (
    "command-line",
    "tutorial",
    "data-files",
    "explaining",
    "plots",
    "symbols",
    "belief",
    "answer-key",
    "prove-a-theorem",
)
SESSION = re.compile(r"^\$ exactev (.*)\n((?:[^$`].*\n)*)", re.MULTILINE)


def text_of(page):
    return (ROOT / "docs" / f"{page}.md").read_text(encoding="utf-8")


@pytest.mark.parametrize("page", PAGES)
def test_commands_print_what_is_shown(page, exactev, tmp_path, monkeypatch):
    shutil.copytree(ROOT / "examples" / "gallery", tmp_path / "examples" / "gallery")
    monkeypatch.chdir(tmp_path)
    sessions = SESSION.findall(text_of(page))
    assert sessions
    for line, shown in sessions:
        code, out, err = exactev(line)
        assert (code, err) == (0, "") and shown in (out, ""), line


@pytest.mark.parametrize("command", COMMANDS)
def test_the_example_in_each_help_runs(command, exactev, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name, page in ("fits.toml", "problem-files"), ("gene.toml", "batches"):
        Path(name).write_text(re.search(r"```toml\n(.*?)```", text_of(page), re.DOTALL)[1], encoding="utf-8")
    Path("genes.csv").write_text("gene,k1,n1,k2,n2\nabc,28,29,6,10\n")
    example = COMMANDS[command].EXAMPLE
    if command == "verify":
        exactev('maximum p --space "p in [0,1]" --certificate proof.json')
    assert example in exactev(f"{command} --help").out
    # One of the claims on the page of problem files is wrong on purpose.
    assert exactev(example.removeprefix("exactev ")).code == (1 if command == "check" else 0)


@pytest.mark.parametrize("command", COMMANDS)
def test_the_map_is_complete(command, exactev):
    options = set(re.findall(r"--[a-z][a-z-]*", exactev(f"{command} --help").out))
    assert f"`{command}" in text_of("command-line")
    assert options <= set(re.findall(r"--[a-z][a-z-]*", text_of("command-line")))
