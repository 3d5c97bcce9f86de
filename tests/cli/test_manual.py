"""The manual's commands run as written and print what it shows, and its map leaves out no command or option."""

import re
import shutil
from pathlib import Path

import pytest

from exactev.cli.commands import COMMANDS

ROOT = Path(__file__).parents[2]
PAGES = ("command-line", "tutorial", "data-files", "explaining", "plots", "symbols", "belief")
TEXTS = {page: (ROOT / "docs" / f"{page}.md").read_text(encoding="utf-8") for page in PAGES}
SESSION = re.compile(r"^\$ exactev (.*)\n((?:[^$`].*\n)*)", re.MULTILINE)


@pytest.mark.parametrize("page", PAGES)
def test_commands_print_what_is_shown(page, exactev, tmp_path, monkeypatch):
    shutil.copytree(ROOT / "examples" / "gallery", tmp_path / "examples" / "gallery")
    monkeypatch.chdir(tmp_path)
    sessions = SESSION.findall(TEXTS[page])
    assert sessions
    for line, shown in sessions:
        code, out, err = exactev(line)
        assert (code, err) == (0, "") and shown in (out, ""), line


@pytest.mark.parametrize("command", COMMANDS)
def test_the_map_is_complete(command, exactev):
    options = set(re.findall(r"--[a-z][a-z-]*", exactev(f"{command} --help").out))
    assert f"`{command}" in TEXTS["command-line"]
    assert options <= set(re.findall(r"--[a-z][a-z-]*", TEXTS["command-line"]))
